#include "tiles.h"

#include <string.h>

enum {
    LARGEST_POSTED = 24, // bytes of a partial result
    LONE_TILES = 2,      // a second thread would not make up for totalling so few first
};

typedef struct {
    tw_program *program;
    tw_element partial;
    int64_t run, tiles;
} tiling;

static tiling cut_into_tiles(tw_call *call, tw_recipe *recipe, int64_t count)
{
    tiling t = {.program = tw_call_program(call, recipe), .run = 1};
    if (!t.program)
        return t;
    t.partial = tw_layout_element(tw_kernel_signature(tw_program_kernel(t.program, "tw_total_tiles"))->params->layout);
    t.run = TW_SCAN_RUN(t.partial.size);
    t.tiles = tw_pieces(count, t.run * TW_TEAM_ITEMS);
    return t;
}

// Whether a check is left in a user's function.
static bool user_may_fault(const tiling *t, const tw_arg *args, size_t arg_count)
{
    tw_geometry geometry;
    if (tw_kernel_geometry(tw_program_kernel(t->program, "tw_total_tiles"), args, arg_count, &geometry) != TW_OK)
        return true;
    const char *own_folder = TW_DEVICE_FILE("");
    for (size_t i = 0; i < geometry.plan->site_count; i++)
        if (geometry.plan->may_fault[i] &&
            strncmp(geometry.plan->sites[i].where.source->name, own_folder, strlen(own_folder)) != 0)
            return true;
    return false;
}

// A group that has stopped at a fault would keep all later ones waiting.
static bool can_chain(const tw_call *call, const tw_recipe *recipe, const tiling *t, const tw_arg *args,
                      size_t arg_count)
{
    return tw_call_ok(call) && call->in_teams && call->device->forward_progress && t->partial.size <= LARGEST_POSTED &&
           t->tiles <= TW_LANES * t->run * TW_TEAM_ITEMS && !(recipe->user && user_may_fault(t, args, arg_count));
}

static void scan_chained(tw_call *call, const tiling *t, tw_arg *args, size_t arg_count)
{
    int64_t words = TW_POSTS_BELOW(TW_SCAN_LEVELS, t->tiles, t->run) * TW_POST_WORDS(t->partial.size);
    tw_row posts = tw_call_scratch(call, TW_ELEMENT(uint64_t), words);
    if (t->tiles > 1)
        tw_call_zero(call, posts);
    args[0] = tw_arg_row(posts);
    tw_call_launch(call, t->program, "tw_scan_chained", t->tiles, args, arg_count);
}

void tw_tiles_scan(tw_call *call, tw_recipe *recipe, int64_t count, bool needs_total, tw_arg *args, size_t arg_count)
{
    tiling t = cut_into_tiles(call, recipe, count);
    if (!needs_total && can_chain(call, recipe, &t, args, arg_count)) {
        scan_chained(call, &t, args, arg_count);
        return;
    }
    if (!needs_total && !call->in_teams && t.tiles <= tw_clamp(LONE_TILES, 1, t.run)) {
        args[0] = tw_arg_row(tw_row_none());
        tw_call_launch(call, t.program, "tw_scan_tiles", 1, args, arg_count);
        return;
    }
    args[0] = tw_arg_row(tw_call_scratch(call, t.partial, t.tiles + 1));
    if (needs_total || t.tiles > 1) {
        tw_call_launch(call, t.program, "tw_total_tiles", t.tiles, args, arg_count);
        tw_call_launch(call, t.program, "tw_scan_totals", 1, args, arg_count);
    }
    tw_call_launch(call, t.program, "tw_scan_tiles", t.tiles, args, arg_count);
}

tw_row tw_tiles_total(tw_call *call, tw_recipe *recipe, int64_t count, tw_arg *args, size_t arg_count)
{
    tiling t = cut_into_tiles(call, recipe, count);
    tw_row totals = tw_call_scratch(call, t.partial, t.tiles + 1);
    args[0] = tw_arg_row(totals);
    tw_call_launch(call, t.program, "tw_total_tiles", t.tiles, args, arg_count);
    if (t.tiles == 1)
        return tw_row_slice(totals, 0, 1);
    tw_call_launch(call, t.program, "tw_scan_totals", 1, args, arg_count);
    return tw_row_slice(totals, t.tiles, 1);
}
