// Chooses the gang for a kernel: which way its lanes run, and how many parts keep the processor busy without
// spilling its registers.
#include "compiler/passes/loops/loops.h"

enum { CACHE_LINE_ITEMS = 16 };

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

// A power of two.
static uint32_t count_parts(const tw_target *target, const loops_profile *profile, bool has_rows, loops_limits limits)
{
    bool shares = has_rows && profile->rows_share;
    uint32_t most = shares ? target->vector_registers / 2 : 4;
    // Rows that lie a power of two apart compete for the few ways of one set of the cache.
    if (!shares && profile->walks && profile->side_by_side < 3)
        most = 1;
    // Spilling registers pays only where the processor would otherwise wait.
    uint32_t registers = shares || profile->has_divergent_loop || profile->side_by_side > 3
                             ? target->vector_registers
                             : target->vector_registers * 2 / 3;
    if (profile->carried)
        most = smaller(most, registers / profile->carried);
    most = smaller(most, limits.parts);
    return most > 1 ? 1u << (31 - __builtin_clz(most)) : 1;
}

static uint32_t largest_divisor(uint32_t number, uint32_t most)
{
    while (most > 1 && number % most)
        most--;
    return most ? most : 1;
}

static void set_parts(loops_plan *plan, uint32_t parts_x, uint32_t parts_y)
{
    plan->shape.parts_x = (uint8_t)parts_x;
    plan->shape.parts_y = (uint8_t)parts_y;
    plan->layout.width = plan->lanes * parts_x;
    plan->layout.height = parts_y;
}

static void fit_group(loops_plan *plan, const tw_pipeline *p, const loops_profile *profile, loops_limits limits)
{
    const uint32_t *size = p->function->kernel.group;
    uint32_t lanes = plan->lanes, parts = count_parts(p->target, profile, size[1] > 1, limits);
    plan->is_warp = profile->has_warps;
    while (lanes > 4 && size[0] % lanes)
        lanes /= 2;
    uint32_t rows = size[0] < TW_ABI_WARP ? TW_ABI_WARP / size[0] : 1;
    bool tiles_warps = size[0] * rows % TW_ABI_WARP == 0 && size[1] % rows == 0;
    // Idle lanes at the end of each row cost less than vectors that span rows, all of whose accesses scatter.
    bool pads_rows = size[0] % lanes && size[0] > 4 && size[1] * size[2] > 1 && !profile->has_warps;
    if (pads_rows)
        lanes = smaller(plan->lanes, size[0] > 8 ? 16 : 8);
    plan->layout.flat = (size[0] % lanes && !pads_rows) || (profile->has_warps && !tiles_warps) ||
                        (size[1] * size[2] == 1 && lanes < plan->lanes && size[0] > plan->lanes);
    if (plan->layout.flat) {
        uint32_t vectors = (size[0] * size[1] * size[2] + plan->lanes - 1) / plan->lanes;
        set_parts(plan, profile->has_warps ? TW_ABI_WARP / plan->lanes : largest_divisor(vectors, parts), 1);
        return;
    }
    plan->lanes = lanes;
    uint32_t parts_x =
        largest_divisor((size[0] + lanes - 1) / lanes, profile->rows_share && size[1] > 1 ? smaller(parts, 2) : parts);
    if (profile->has_warps)
        set_parts(plan, TW_ABI_WARP / rows / lanes, rows);
    else
        set_parts(plan, parts_x, largest_divisor(size[1], parts / parts_x));
}

// A group of one dimension may work out a row and a column from its ids, as with `id / 16` and `id % 16`. Its gangs
// then have rows of that width, if that is much cheaper. Returns whether they do.
static bool fold_group(loops_plan *plan, const tw_pipeline *p, const loops_profile *straight, loops_limits limits)
{
    const uint32_t *size = p->function->kernel.group;
    uint64_t to_beat = straight->part_cost / plan->lanes * 2 / 3;
    bool folds = false;
    for (uint32_t width = TW_ABI_WARP / 2; width >= 4 && size[1] * size[2] == 1 && !straight->has_warps; width /= 2) {
        if (size[0] % width || size[0] == width)
            continue;
        loops_profile folded = tw_loops_profile_folded(p, width);
        uint32_t lanes = smaller(p->target->lanes, width), parts = count_parts(p->target, &folded, true, limits);
        if (folded.part_cost / lanes >= to_beat || width / lanes > parts)
            continue;
        to_beat = folded.part_cost / lanes * 2 / 3;
        plan->lanes = lanes;
        plan->layout.flat = folds = true;
        set_parts(plan, width / lanes, largest_divisor(size[0] / width, parts / (width / lanes)));
    }
    return folds;
}

static void fit_grid(loops_plan *plan, const tw_pipeline *p, const loops_profile *profile, tw_grid_hints hints,
                     loops_limits limits)
{
    bool has_rows = hints.has_rows && !hints.narrow;
    uint32_t parts = count_parts(p->target, profile, has_rows, limits);
    // A short launch does not earn back the time that more code takes to compile.
    // And parts that do little but load only spill each other's registers.
    bool spills = !profile->has_slow_steps && profile->loaded * parts > p->target->vector_registers;
    if ((!hints.large || hints.tiny_rows || spills) && !profile->has_loop && !profile->packs)
        parts = smaller(parts, 2);
    if (has_rows && profile->rows_share) {
        // The rows of a unit reuse from the cache what its first gang has loaded.
        set_parts(plan, smaller(parts, 2), parts / smaller(parts, 2));
        plan->gangs_y = hints.large ? 8 : 2;
    } else if (has_rows && profile->has_divergent_loop) {
        // Items that are near each other tend to make the same number of rounds.
        set_parts(plan, 1, parts);
    } else if (has_rows && profile->crosses && !profile->has_loop) {
        // As in a transposition, the next rows may well want the rest of the same cache lines.
        set_parts(plan, smaller(parts, CACHE_LINE_ITEMS / plan->lanes), 1);
        plan->gangs_y = 2 * CACHE_LINE_ITEMS;
        return;
    } else if (has_rows && profile->has_loop && !profile->packs) {
        // A grid that is narrower than the gang is all edge.
        uint32_t parts_x = smaller(parts, CACHE_LINE_ITEMS / plan->lanes);
        set_parts(plan, parts_x, parts / parts_x);
    } else {
        set_parts(plan, parts, 1);
        // Starting a row costs about as much as running a short one.
        plan->gangs_y = has_rows && hints.short_rows && !profile->has_loop ? 8 : 1;
    }
    // Units follow each other along the grid's x, so one that runs across it must itself be long enough for the
    // processor to fetch ahead. Those of a narrow grid share their cache lines instead.
    if (plan->layout.x_dimension && !profile->has_loop)
        plan->gangs_x = hints.narrow ? 8 : 128;
}

// Items that work in blocks, as with `x / 8`, may share much within a narrow row and nothing within a wide one. Returns
// the widest row that pays, and gives the profile for it.
static uint32_t find_widest_row(const tw_pipeline *p, const loops_plan *plan, bool has_rows, loops_profile *chosen)
{
    uint32_t widest = UINT32_MAX;
    for (uint32_t width = TW_ABI_WARP / 2; width >= plan->lanes && plan->lanes > 1 && !chosen->has_warps; width /= 2) {
        loops_profile narrow = tw_loops_profile(p, plan->layout.x_dimension, width, has_rows);
        if (8 * narrow.part_cost < 7 * chosen->part_cost)
            *chosen = narrow, widest = width;
    }
    return widest;
}

loops_plan tw_loops_choose(const tw_pipeline *p, tw_grid_hints hints, loops_limits limits)
{
    bool in_gangs = limits.parts > 0;
    bool has_group = p->function->kernel.signature->has_group;
    loops_plan plan = {.lanes = in_gangs ? p->target->lanes : 1, .layout.y_dimension = 1, .gangs_x = 1, .gangs_y = 1};
    loops_profile chosen = tw_loops_profile(p, 0, TW_ABI_WARP, true);
    if (in_gangs && !has_group && hints.has_rows) {
        loops_profile turned = tw_loops_profile(p, 1, TW_ABI_WARP, true);
        if (hints.narrow || 5 * turned.part_cost < 4 * chosen.part_cost) {
            chosen = turned;
            plan.layout = (tw_gang_layout){.x_dimension = 1, .y_dimension = 0};
        }
    }
    // A loop may make the same rounds all along a row, and others in the next.
    if (!has_group && chosen.has_divergent_loop) {
        loops_profile row = tw_loops_profile(p, plan.layout.x_dimension, TW_ABI_WARP, false);
        hints.has_rows &= row.has_divergent_loop;
        chosen = row.has_divergent_loop ? chosen : row;
    }
    uint32_t widest = find_widest_row(p, &plan, hints.has_rows, &chosen);
    // Where each lane must reach memory on its own, vectors only add work.
    if (!has_group && chosen.part_cost > chosen.item_cost * plan.lanes)
        plan = (loops_plan){.lanes = 1, .layout.y_dimension = 1, .gangs_x = 1, .gangs_y = 1};
    if (plan.lanes == 1)
        set_parts(&plan, 1, 1);
    else if (!has_group)
        fit_grid(&plan, p, &chosen, hints, limits);
    else if (!fold_group(&plan, p, &chosen, limits))
        fit_group(&plan, p, &chosen, limits);
    if (plan.layout.width > widest)
        set_parts(&plan, largest_divisor(plan.shape.parts_x, widest / plan.lanes), plan.shape.parts_y);
    plan.retries = chosen.has_edges && plan.shape.parts_x > 1 && limits.retries;
    // An edge has a single part, which in a loop mostly waits for itself.
    plan.shuns_edges = chosen.has_loop || (hints.tiny_rows && !hints.streaming);
    plan.shape.compact = limits.compact;
    plan.shape.turned = plan.layout.x_dimension != 0;
    plan.shape.streaming = hints.streaming;
    uint64_t cost = plan.lanes > 1 ? chosen.part_cost : chosen.item_cost;
    plan.gang_cost = chosen.has_loop ? UINT32_MAX : (cost / 2 + 1) * plan.shape.parts_x * plan.shape.parts_y;
    return plan;
}
