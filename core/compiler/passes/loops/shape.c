// Chooses the gang for a kernel: which way its lanes run, and how many parts keep the processor busy without
// spilling its registers or taking too long to compile.
#include "compiler/passes/loops/loops.h"

enum {
    LARGEST_FOR_GANGS = 6000, // instructions of one item
    CODE_BUDGET = 1200,       // instructions of all the parts of a gang
    ROUNDS = 16,              // that a loop is taken to make
    DEEPEST_LOOP = 3,
    MATH_SIZE = 24,
    TRIAL_ROWS = 4,
};

// What a kernel looks like under one layout. Costs are in rough cycles of one part, with loops weighted.
typedef struct {
    uint32_t size;
    uint64_t cost, access_cost;
    bool has_loop, has_divergent_loop, has_warps;
    uint32_t carried;    // registers that a part carries around its most deeply nested loop
    uint32_t carried_at; // that loop's depth
    bool rows_share;     // loops load vectors that all rows share
} profile;

typedef struct {
    const tw_variances *variances;
    profile profile;
} profiler;

static uint32_t size_of(const ir_inst *inst)
{
    if (inst->op == IR_GET || inst->op == IR_SET)
        return 0;
    return inst->op == IR_MATH                             ? MATH_SIZE
           : inst->op == IR_CHECK || inst->op == IR_ATOMIC ? 6
           : ir_is_wide(inst->type)                        ? 2
                                                           : 1;
}

static void profile_access(profiler *p, const ir_inst *access, uint64_t weight, uint32_t depth)
{
    static const uint8_t costs[] = {[TW_ACCESS_SAME] = 1,
                                    [TW_ACCESS_CONSECUTIVE] = 1,
                                    [TW_ACCESS_MOSTLY_REGULAR] = 3,
                                    [TW_ACCESS_STRIDED] = 6,
                                    [TW_ACCESS_SCATTERED] = 12};
    uint64_t cost = weight * costs[tw_variance_access(p->variances, access)] * (ir_is(access, IR_WRITES) ? 2 : 1);
    p->profile.access_cost += cost;
    p->profile.cost += cost;
    uint8_t axes = tw_variance_of(p->variances, access->args[1]).axes & TW_AXES_IN_GANG;
    p->profile.rows_share |= depth && access->op == IR_LOAD && axes == TW_AXIS_X;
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

static void profile_region(profiler *p, const ir_region *region, uint64_t weight, uint32_t depth)
{
    IR_EACH(inst, region) {
        bool is_vector = inst->type == IR_VOID || tw_variance_of(p->variances, inst).kind != TW_STRIDE_EXACT;
        p->profile.size += is_vector ? size_of(inst) : 0;
        p->profile.cost += is_vector ? weight * size_of(inst) : 0;
        p->profile.has_warps |= ir_is(inst, IR_WARP_WIDE);
        if (ir_is(inst, IR_READS | IR_WRITES))
            profile_access(p, inst, weight, depth);
        if (!ir_is(inst, IR_NESTS))
            continue;
        bool repeats = inst->op == IR_LOOP;
        if (repeats)
            profile_loop(p, inst, depth + 1);
        profile_region(p, inst->body, repeats && depth < DEEPEST_LOOP ? weight * ROUNDS : weight, depth + repeats);
        if (inst->orelse)
            profile_region(p, inst->orelse, weight, depth);
    }
}

static profile profile_with(const tw_pipeline *p, int x_dimension)
{
    tw_arena *arena = tw_arena_new(p->context);
    tw_gang_layout trial = {x_dimension, !x_dimension, TW_ABI_WARP, TRIAL_ROWS, false};
    profiler profiler = {tw_variance_analyse(arena, p->function, &trial), {0}};
    profile_region(&profiler, &p->function->body, 1, 0);
    tw_arena_free(arena);
    return profiler.profile;
}

bool tw_loops_use_gangs(const tw_pipeline *p)
{
    uint32_t size = 0;
    IR_WALK(inst, &p->function->body)
        size += size_of(inst);
    return p->level > 0 && size <= LARGEST_FOR_GANGS;
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

// A power of two.
static uint32_t count_parts(const tw_target *target, const profile *profile, bool has_rows)
{
    uint32_t most = has_rows && profile->rows_share ? target->vector_registers / 2 : 4;
    if (profile->carried)
        most = smaller(most, target->vector_registers / profile->carried);
    most = smaller(most, CODE_BUDGET / (profile->size + 1));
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

static void fit_group(loops_plan *plan, const tw_pipeline *p, const profile *profile)
{
    const uint32_t *size = p->function->kernel.group;
    uint32_t lanes = plan->lanes, parts = count_parts(p->target, profile, size[1] > 1);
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

static void fit_grid(loops_plan *plan, const tw_pipeline *p, const profile *profile, tw_grid_hints hints)
{
    bool has_rows = hints.has_rows && !hints.narrow;
    uint32_t parts = hints.large || profile->has_loop ? count_parts(p->target, profile, has_rows) : 1;
    if (has_rows && profile->rows_share) {
        // The rows of a unit reuse from the cache what its first gang has loaded.
        set_parts(plan, smaller(parts, 2), parts / smaller(parts, 2));
        plan->gangs_y = hints.large ? 8 : 2;
    } else if (has_rows && profile->has_divergent_loop) {
        // Items that are near each other tend to make the same number of rounds.
        set_parts(plan, 1, parts);
    } else {
        set_parts(plan, parts, 1);
    }
    // Units follow each other along the grid's x, so one that runs across it must itself cover whole cache lines.
    if (plan->layout.x_dimension && !profile->has_loop)
        plan->gangs_x = 8;
}

loops_plan tw_loops_choose(const tw_pipeline *p, tw_grid_hints hints, bool in_gangs)
{
    bool has_group = p->function->kernel.signature->has_group;
    loops_plan plan = {.lanes = in_gangs ? p->target->lanes : 1, .layout.y_dimension = 1, .gangs_x = 1, .gangs_y = 1};
    profile chosen = profile_with(p, 0);
    if (in_gangs && !has_group && hints.has_rows) {
        profile turned = profile_with(p, 1);
        if (hints.narrow || 3 * turned.access_cost < 2 * chosen.access_cost) {
            chosen = turned;
            plan.layout = (tw_gang_layout){.x_dimension = 1, .y_dimension = 0};
        }
    }
    if (!in_gangs)
        set_parts(&plan, 1, 1);
    else if (has_group)
        fit_group(&plan, p, &chosen);
    else
        fit_grid(&plan, p, &chosen, hints);
    plan.shape.streaming = hints.streaming;
    plan.gang_cost = chosen.has_loop ? UINT32_MAX : (chosen.cost + 1) * plan.shape.parts_x * plan.shape.parts_y;
    return plan;
}
