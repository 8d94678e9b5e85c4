// From the code of one item to the code of a CPU thread. The best gang is tried first, and smaller ones follow while
// the result would keep the C compiler busy for too long.
#include "compiler/passes/loops/loops.h"

// In instructions, of which the C compiler gets through about 4,000 a second.
enum { BUDGET_FOR_PARTS = 3000, BUDGET_FOR_COPIES = 4500, BUDGET_FOR_VECTORS = 12000 };

static uint32_t weigh(const ir_function *function)
{
    uint32_t size = 0;
    IR_WALK(inst, &function->body) {
        if (inst->op == IR_GATHER || inst->op == IR_SCATTER)
            size += (inst->access.in_blocks ? 1 : 3) * function->kernel.lanes;
        else if (inst->op == IR_MATH)
            size += LOOPS_MATH_SIZE;
        else if (inst->op == IR_VLOAD || inst->op == IR_VSTORE)
            size += inst->arg_count > (inst->op == IR_VLOAD ? 2 : 3)
                        ? (tw_ir_cell_size(inst->access.cell) == 8 ? 20 : 10)
                        : 1;
        else if (inst->op != IR_GET && inst->op != IR_SET)
            size += inst->vector && ir_is_wide(inst->type) ? 2 : 1;
    }
    return size;
}

static loops_plan map_within(tw_pipeline *p, tw_grid_hints hints, loops_limits limits)
{
    loops_plan plan;
    if (p->function->kernel.signature->has_group) {
        uint32_t count = tw_lower_groups(p, (tw_group_lowering){.native_warps = limits.parts > 0});
        tw_tidy(p);
        plan = tw_loops_choose(p, hints, limits);
        tw_pipeline_take(p, tw_loops_cut(p, &plan, count), "tw_loops_cut");
    } else {
        plan = tw_loops_choose(p, hints, limits);
        if (plan.lanes == 1 && limits.parts > 0 && p->level > 1 && TW_RUN(p, tw_loops_make_versions))
            tw_tidy(p);
        tw_pipeline_take(p, tw_loops_tile(p, &plan), "tw_loops_tile");
    }
    if (hints.large)
        TW_RUN(p, tw_pass_tally);
    tw_tidy(p);
    if (plan.lanes > 1) {
        if (TW_RUN(p, tw_loops_join_walks))
            tw_tidy(p);
        TW_RUN(p, tw_pass_widen);
        tw_tidy(p);
    }
    return plan;
}

// Returns false if code of this size will do.
static bool tighten(loops_limits *limits, const loops_plan *plan, uint32_t size)
{
    uint32_t parts = (uint32_t)plan->shape.parts_x * plan->shape.parts_y;
    if (plan->lanes == 1)
        return false;
    if (plan->retries) {
        limits->retries = false;
        return size > BUDGET_FOR_PARTS;
    }
    if (limits->compact) {
        limits->parts = 0;
        return size > BUDGET_FOR_VECTORS;
    }
    if (parts > 1 && !plan->is_warp) {
        limits->parts = parts > 2 && size > 2 * BUDGET_FOR_PARTS ? parts / 3 : parts / 2;
        return size > BUDGET_FOR_PARTS;
    }
    limits->compact = true;
    return size > BUDGET_FOR_COPIES;
}

void tw_map_to_loops(tw_pipeline *p, tw_grid_hints hints)
{
    const ir_kernel *kernel = &p->function->kernel;
    bool is_alone = kernel->signature->has_group && kernel->group[0] * kernel->group[1] * kernel->group[2] == 1;
    bool in_gangs = p->level > 0 && !is_alone && weigh(p->function) <= BUDGET_FOR_VECTORS / 2;
    loops_limits limits = {.parts = in_gangs ? TW_GANG_MAX_PARTS : 0, .retries = true};
    if (in_gangs) {
        TW_RUN(p, tw_loops_join_neighbours);
        TW_RUN(p, tw_loops_gather_fields);
    }
    for (;;) {
        tw_pipeline attempt = *p;
        attempt.owned = NULL;
        loops_plan plan = map_within(&attempt, hints, limits);
        if (!tighten(&limits, &plan, weigh(attempt.function))) {
            tw_pipeline_take(p, attempt.owned, "map_within");
            break;
        }
        tw_ir_function_free(attempt.owned);
    }
    TW_RUN(p, tw_pass_stride);
}

void tw_map_group_to_thread(tw_pipeline *p)
{
    map_within(p, (tw_grid_hints){0}, (loops_limits){.parts = 0});
}
