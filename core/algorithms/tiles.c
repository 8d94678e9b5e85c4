#include "tiles.h"

typedef struct {
    tw_program *program;
    tw_element partial;
    int64_t run, tiles;
} tiling;

static tiling cut_into_tiles(tw_call *call, tw_recipe *recipe, int64_t count)
{
    tw_recipe_text(recipe, "TW_ON_GPU", call->in_teams ? "1" : "0");
    tiling t = {.program = tw_call_program(call, recipe)};
    if (!t.program)
        return t;
    t.partial = tw_layout_element(tw_kernel_signature(tw_program_kernel(t.program, "tw_total_tiles"))->params->layout);
    t.run = TW_SCAN_RUN(t.partial.size);
    t.tiles = tw_pieces(count, t.run * TW_TEAM_ITEMS);
    return t;
}

// A user's function may fault, and a group that has stopped would keep all later ones waiting.
static bool can_chain(const tw_call *call, const tw_recipe *recipe, const tiling *t)
{
    return call->in_teams && call->device->forward_progress && !recipe->user &&
           t->tiles <= TW_LANES * t->run * TW_TEAM_ITEMS;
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
    if (!needs_total && can_chain(call, recipe, &t)) {
        scan_chained(call, &t, args, arg_count);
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
