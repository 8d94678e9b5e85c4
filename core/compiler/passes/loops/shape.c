// Chooses the gang for a kernel: which way its lanes run, and how many parts keep the processor busy without
// spilling its registers.
#include "compiler/passes/loops/loops.h"

#include <stdlib.h>

enum {
    ROUNDS = 16, // that a loop is taken to make
    DEEPEST_LOOP = 3,
    FLOAT_LATENCY = 6,
    CACHE_LINE_ITEMS = 16,
    PLAIN_GAIN = 4,
    TRIAL_ROWS = 4,
};

// What a kernel looks like under one layout. Costs count machine instructions, roughly, with loops weighted.
typedef struct {
    uint64_t part_cost, item_cost; // in vectors, and an item at a time
    bool has_loop, has_divergent_loop, has_warps;
    bool crosses;        // its items reach for cells that lie far apart
    bool walks;          // see tw_loops_walks
    bool packs;          // it stores narrow cells side by side
    uint32_t carried;    // registers that a part carries around its most deeply nested loop
    uint32_t carried_at; // that loop's depth
    bool rows_share;     // loops load vectors that all rows share
} profile;

typedef struct {
    const tw_variances *variances;
    uint32_t lanes;
    profile profile;
} profiler;

// Where an instruction stands.
typedef struct {
    uint64_t rounds;      // that an item makes
    uint64_t gang_rounds; // that a gang makes, which waits for its slowest item
    uint32_t depth;       // in loops
    bool masked;
    bool is_plain; // directly in a loop that the C compiler can vectorise for one item
} setting;

static uint32_t cost_of(const ir_inst *inst)
{
    switch (inst->op) {
    case IR_GET:
    case IR_SET:
    case IR_BREAK: return 0;
    case IR_MATH: return LOOPS_MATH_SIZE;
    case IR_CHECK: return 3;
    default: return ir_is_wide(inst->type) ? 2 : 1;
    }
}

static uint32_t access_cost(const profiler *p, const ir_inst *access, bool masked)
{
    uint32_t by_lane = 2 * p->lanes, indexed = by_lane + p->lanes / 2;
    int64_t step = tw_variance_of(p->variances, access->args[1]).stride * access->access.scale;
    uint32_t cells = (uint32_t)llabs(step) / tw_ir_cell_size(access->access.cell);
    tw_access_pattern pattern = tw_variance_access(p->variances, access);
    if (access->op == IR_ATOMIC)
        return pattern == TW_ACCESS_SAME ? p->lanes : by_lane + p->lanes;
    if (tw_loops_walks(p->variances, access) && access->access.scale == sizeof(uint32_t))
        return p->lanes;
    switch (pattern) {
    case TW_ACCESS_SAME:
    case TW_ACCESS_CONSECUTIVE: return 1;
    case TW_ACCESS_MOSTLY_REGULAR: return 3;
    case TW_ACCESS_STRIDED: return masked ? indexed : cells <= 4 ? 3 * cells : by_lane;
    default: return indexed;
    }
}

static void profile_inst(profiler *p, const ir_inst *inst, setting at)
{
    profile *profile = &p->profile;
    bool is_vector = inst->type == IR_VOID || tw_variance_of(p->variances, inst).kind != TW_STRIDE_EXACT;
    uint32_t cost = is_vector ? cost_of(inst) : 0;
    if (ir_is(inst, IR_READS | IR_WRITES)) {
        cost = access_cost(p, inst, at.masked);
        profile->walks |= tw_loops_walks(p->variances, inst);
        profile->crosses |= cost >= 2 * p->lanes;
        // Stores that are far apart also keep more cache lines busy.
        cost += inst->op == IR_STORE && cost >= 2 * p->lanes ? p->lanes : 0;
        profile->packs |= inst->op == IR_STORE && tw_variance_packs(p->variances, inst);
        uint8_t axes = tw_variance_of(p->variances, inst->args[1]).axes & TW_AXES_IN_GANG;
        profile->rows_share |= at.depth && inst->op == IR_LOAD && axes == TW_AXIS_X;
    }
    profile->part_cost += at.gang_rounds * cost;
    profile->item_cost +=
        (at.is_plain ? at.rounds / PLAIN_GAIN : at.rounds) * (inst->op == IR_MATH ? LOOPS_MATH_SIZE : cost > 0);
    profile->has_warps |= ir_is(inst, IR_WARP_WIDE);
}

static void profile_loop(profiler *p, const ir_inst *loop, uint32_t depth)
{
    bool diverges = tw_variance_diverges(p->variances, loop);
    uint32_t carried = diverges ? 2 : 0; // a mask and a result
    for (const ir_inst *get = loop->body->first; get && get->op == IR_GET; get = get->next)
        if (tw_variance_of(p->variances, get).kind != TW_STRIDE_EXACT)
            carried += ir_is_wide(get->type) ? 2 : 1;
    profile *profile = &p->profile;
    profile->has_loop = true;
    profile->has_divergent_loop |= diverges;
    if (depth > profile->carried_at || (depth == profile->carried_at && carried > profile->carried))
        profile->carried = carried, profile->carried_at = depth;
}

static bool carries_float(const ir_inst *loop)
{
    for (const ir_inst *get = loop->body->first; get && get->op == IR_GET; get = get->next)
        if (ir_is_float(get->type))
            return true;
    return false;
}

static bool is_plain_loop(const profiler *p, const ir_inst *loop)
{
    int branches = 0, walks = 0;
    IR_EACH(inst, loop->body) {
        bool is_access = ir_is(inst, IR_READS | IR_WRITES);
        walks += tw_loops_walks(p->variances, inst);
        if (is_access ? !tw_loops_walks(p->variances, inst) && tw_variance_access(p->variances, inst) != TW_ACCESS_SAME
                      : inst->op == IR_MATH || inst->op == IR_CHECK || (ir_is(inst, IR_NESTS) && branches++))
            return false;
    }
    return walks && !carries_float(loop);
}

static void profile_region(profiler *p, const ir_region *region, setting at)
{
    IR_EACH(inst, region) {
        profile_inst(p, inst, at);
        if (!ir_is(inst, IR_NESTS))
            continue;
        bool diverges = tw_variance_diverges(p->variances, inst);
        setting inside = at;
        inside.masked |= diverges;
        inside.is_plain = inst->op == IR_LOOP && is_plain_loop(p, inst);
        if (inst->op == IR_LOOP) {
            profile_loop(p, inst, ++inside.depth);
            inside.rounds *= at.depth < DEEPEST_LOOP ? ROUNDS : 1;
            // One item at a time, a sum waits for its own last round.
            p->profile.item_cost += carries_float(inst) && !diverges ? inside.rounds * FLOAT_LATENCY : 0;
            inside.gang_rounds *= at.depth >= DEEPEST_LOOP ? 1 : diverges ? ROUNDS * 3 / 2 : ROUNDS;
        }
        profile_region(p, inst->body, inside);
        if (inst->orelse)
            profile_region(p, inst->orelse, inside);
    }
}

static profile profile_with(const tw_pipeline *p, int x_dimension)
{
    tw_arena *arena = tw_arena_new(p->context);
    tw_gang_layout trial = {x_dimension, !x_dimension, TW_ABI_WARP, TRIAL_ROWS, false};
    profiler profiler = {tw_variance_analyse(arena, p->function, &trial), p->target->lanes, {0}};
    profile_region(&profiler, &p->function->body, (setting){.rounds = 1, .gang_rounds = 1});
    tw_arena_free(arena);
    return profiler.profile;
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

// A power of two.
static uint32_t count_parts(const tw_target *target, const profile *profile, bool has_rows, loops_limits limits)
{
    uint32_t most = has_rows && profile->rows_share ? target->vector_registers / 2 : 4;
    // Rows that lie a power of two apart compete for the few ways of one set of the cache.
    if (profile->walks && !profile->rows_share)
        most = 1;
    if (profile->carried)
        most = smaller(most, target->vector_registers / profile->carried);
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

static void fit_group(loops_plan *plan, const tw_pipeline *p, const profile *profile, loops_limits limits)
{
    const uint32_t *size = p->function->kernel.group;
    uint32_t lanes = plan->lanes, parts = count_parts(p->target, profile, size[1] > 1, limits);
    plan->is_warp = profile->has_warps;
    while (lanes > 4 && size[0] % lanes)
        lanes /= 2;
    uint32_t rows = size[0] < TW_ABI_WARP ? TW_ABI_WARP / size[0] : 1;
    bool tiles_warps = size[0] * rows % TW_ABI_WARP == 0 && size[1] % rows == 0;
    plan->layout.flat = size[0] % lanes || (profile->has_warps && !tiles_warps) ||
                        (size[1] * size[2] == 1 && lanes < plan->lanes && size[0] > plan->lanes);
    if (plan->layout.flat) {
        uint32_t vectors = (size[0] * size[1] * size[2] + plan->lanes - 1) / plan->lanes;
        set_parts(plan, profile->has_warps ? TW_ABI_WARP / plan->lanes : largest_divisor(vectors, parts), 1);
        return;
    }
    plan->lanes = lanes;
    uint32_t parts_x = largest_divisor(size[0] / lanes, profile->rows_share && size[1] > 1 ? smaller(parts, 2) : parts);
    if (profile->has_warps)
        set_parts(plan, TW_ABI_WARP / rows / lanes, rows);
    else
        set_parts(plan, parts_x, largest_divisor(size[1], parts / parts_x));
}

static void fit_grid(loops_plan *plan, const tw_pipeline *p, const profile *profile, tw_grid_hints hints,
                     loops_limits limits)
{
    bool has_rows = hints.has_rows && !hints.narrow;
    uint32_t parts =
        hints.large || profile->has_loop || profile->packs ? count_parts(p->target, profile, has_rows, limits) : 1;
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
    } else {
        set_parts(plan, parts, 1);
    }
    // Units follow each other along the grid's x, so one that runs across it must itself cover whole cache lines.
    if (plan->layout.x_dimension && !profile->has_loop)
        plan->gangs_x = 8;
}

loops_plan tw_loops_choose(const tw_pipeline *p, tw_grid_hints hints, loops_limits limits)
{
    bool in_gangs = limits.parts > 0;
    bool has_group = p->function->kernel.signature->has_group;
    loops_plan plan = {.lanes = in_gangs ? p->target->lanes : 1, .layout.y_dimension = 1, .gangs_x = 1, .gangs_y = 1};
    profile chosen = profile_with(p, 0);
    if (in_gangs && !has_group && hints.has_rows) {
        profile turned = profile_with(p, 1);
        if (hints.narrow || 5 * turned.part_cost < 4 * chosen.part_cost) {
            chosen = turned;
            plan.layout = (tw_gang_layout){.x_dimension = 1, .y_dimension = 0};
        }
    }
    // Where each lane must reach memory on its own, vectors only add work.
    if (!has_group && chosen.part_cost > chosen.item_cost * plan.lanes)
        plan = (loops_plan){.lanes = 1, .layout.y_dimension = 1, .gangs_x = 1, .gangs_y = 1};
    if (plan.lanes == 1)
        set_parts(&plan, 1, 1);
    else if (has_group)
        fit_group(&plan, p, &chosen, limits);
    else
        fit_grid(&plan, p, &chosen, hints, limits);
    plan.shape.compact = limits.compact;
    plan.shape.turned = plan.layout.x_dimension != 0;
    plan.shape.streaming = hints.streaming;
    uint64_t cost = plan.lanes > 1 ? chosen.part_cost : chosen.item_cost;
    plan.gang_cost = chosen.has_loop ? UINT32_MAX : (cost / 2 + 1) * plan.shape.parts_x * plan.shape.parts_y;
    return plan;
}
