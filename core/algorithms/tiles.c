#include "tiles.h"

#include <string.h>

enum {
    LONG_RUNS_SHARED_SIZE = 48 << 10,
    LARGEST_POSTED = 24,       // bytes of a partial result
    LONE_TILES = 2,            // a second thread would not make up for totalling so few first
    LONE_TEAM_ELEMENTS = 4096, // nor a second launch for so few
};

typedef struct {
    tw_program *program;
    tw_recipe *with_short_runs; // if its own are long, which leave no room for the counts of totals
    tw_element partial;
    int64_t count, run, tiles;
} tiling;

// With a `value_size`, runs are long; see device/tiles.h.
static tiling cut_into_tiles(tw_call *call, tw_recipe *recipe, int64_t count, size_t value_size)
{
    tw_recipe_number(recipe, "TW_LONG_RUNS", value_size > 0);
    tiling t = {.program = tw_call_program(call, recipe), .count = count, .run = 1};
    if (!t.program)
        return t;
    t.partial = tw_layout_element(tw_kernel_signature(tw_program_kernel(t.program, "tw_total_tiles"))->params->layout);
    t.run = TW_SCAN_RUN(value_size ? value_size : t.partial.size);
    t.tiles = tw_pieces(count, t.run * TW_TEAM_ITEMS);
    return t;
}

// Whether a check is left in a user's function.
static bool user_may_fault(const tiling *t)
{
    tw_geometry geometry;
    if (tw_kernel_geometry(tw_program_kernel(t->program, "tw_total_tiles"), NULL, &geometry) != TW_OK)
        return true;
    const char *own_folder = TW_DEVICE_FILE("");
    for (size_t i = 0; i < geometry.plan->site_count; i++)
        if (geometry.plan->may_fault[i] &&
            strncmp(geometry.plan->sites[i].where.source->name, own_folder, strlen(own_folder)) != 0)
            return true;
    return false;
}

// A group that has stopped at a fault would keep all later ones waiting.
static bool can_chain(const tw_call *call, const tw_recipe *recipe, const tiling *t)
{
    return tw_call_ok(call) && call->may_chain && t->partial.size <= LARGEST_POSTED &&
           t->tiles <= TW_LANES * t->run * TW_TEAM_ITEMS && !(recipe->user && user_may_fault(t));
}

static void scan_chained(tw_call *call, const tiling *t, tw_call_arg *args, size_t arg_count)
{
    int64_t words = TW_POSTS_BELOW(TW_SCAN_LEVELS, t->tiles, t->run) * TW_POST_WORDS;
    tw_row posts = tw_call_scratch(call, TW_ELEMENT(uint64_t), words);
    tw_call_zero(call, posts);
    args[0] = tw_pass_row(&posts);
    tw_call_launch(call, t->program, "tw_scan_chained", t->tiles, args, arg_count);
}

static bool takes_one_group(const tw_call *call, const tiling *t)
{
    if (t->tiles <= 1)
        return true;
    return t->tiles <= t->run && (call->in_teams ? t->count <= LONE_TEAM_ELEMENTS : t->tiles <= LONE_TILES);
}

static void run(tw_call *call, const tw_recipe *recipe, tiling t, tw_tiles_task task, tw_call_arg *args,
                size_t arg_count)
{
    if (task != TW_TILES_SCAN_AFTER_TOTAL && takes_one_group(call, &t)) {
        tw_call_launch(call, t.program, call->in_teams && t.tiles > 1 ? "tw_scan_few_tiles" : "tw_scan_tiles", 1, args,
                       arg_count);
        return;
    }
    if (task == TW_TILES_SCAN && can_chain(call, recipe, &t)) {
        scan_chained(call, &t, args, arg_count);
        return;
    }
    // In place of a chain over few tiles, each team joins the totals before its own sooner than a launch would.
    bool teams_join = task == TW_TILES_SCAN && call->in_teams && !call->may_chain && TW_SCAN_IN_TEAMS(t.partial.size) &&
                      t.tiles <= t.run * TW_LANES;
    tw_row totals = tw_call_scratch(call, t.partial, t.tiles + !teams_join);
    args[0] = tw_pass_row(&totals);
    tw_call_launch(call, t.program, "tw_total_tiles", t.tiles, args, arg_count);
    if (!teams_join)
        tw_call_launch(call, t.with_short_runs ? cut_into_tiles(call, t.with_short_runs, 0, 0).program : t.program,
                       "tw_scan_totals", 1, args, arg_count);
    if (task != TW_TILES_TOTAL)
        tw_call_launch(call, t.program, "tw_scan_tiles", t.tiles, args, arg_count);
}

tw_program *tw_tiles_run(tw_call *call, tw_recipe *recipe, int64_t count, tw_tiles_task task, tw_call_arg *args,
                         size_t arg_count)
{
    tiling t = cut_into_tiles(call, recipe, count, 0);
    run(call, recipe, t, task, args, arg_count);
    return t.program;
}

tw_program *tw_tiles_scan_exactly(tw_call *call, tw_recipe *recipe, int64_t count, size_t value_size, tw_call_arg *args,
                                  size_t arg_count)
{
    if (!call->in_teams || call->device->max_shared_size < LONG_RUNS_SHARED_SIZE)
        return tw_tiles_run(call, recipe, count, TW_TILES_SCAN, args, arg_count);
    tw_recipe with_short_runs = *recipe;
    tiling t = cut_into_tiles(call, recipe, count, value_size);
    t.with_short_runs = &with_short_runs;
    run(call, recipe, t, TW_TILES_SCAN, args, arg_count);
    return t.program;
}
