// Maps items to the threads of a block. With TW_GROUP a block runs a group; without, a tile of the grid. A thread that
// takes several items runs them as a gang.
#include "compiler/passes/attempt.h"
#include "compiler/passes/optimise/optimise.h"
#include "compiler/passes/threads/threads.h"
#include "compiler/passes/widen.h"

typedef struct {
    ir_rewriter r;
    const threads_plan *plan;
    ir_inst *first_local[3], *first_global[3]; // the ids of the thread's first item, the global ones as id_type
    ir_inst *local_ids[3], *global_ids[3], *local_index;
    ir_inst *item_end; // what an item leaves to return; NULL if it has its thread to itself
    tw_attempt attempt;
} mapper;

static void end_item(mapper *m)
{
    if (m->item_end)
        tw_ir_break(&m->r.b, m->item_end);
    else
        tw_ir_return(&m->r.b);
}

static void check(mapper *m, const ir_inst *old)
{
    if (tw_open_report(&m->r, old, m->global_ids)) {
        end_item(m);
        tw_ir_close(&m->r.b);
    }
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    mapper *m = (mapper *)r;
    if (tw_attempt_visit(&m->attempt, r, old))
        return NULL;
    switch (old->op) {
    case IR_GLOBAL_ID: return m->global_ids[old->imm];
    case IR_LOCAL_ID: return m->local_ids[old->imm];
    case IR_GROUP_ID: return tw_ir_leaf(&r->b, IR_UNIT_ID, old->imm);
    case IR_LOCAL_INDEX: return m->local_index;
    case IR_RETURN: end_item(m); return NULL;
    case IR_CHECK: check(m, old); return NULL;
    case IR_REPORT:
    case IR_PRINT: tw_copy_record(r, old, m->global_ids); return NULL;
    default: return tw_ir_copy(r, old);
    }
}

static ir_type id_type(const mapper *m)
{
    return m->r.old->kernel.small_grid ? IR_I32 : IR_I64;
}

// `faster` is the product of the threads along the dimensions that vary faster.
static ir_inst *first_local_id(mapper *m, threads_split split, uint32_t faster)
{
    ir_builder *b = &m->r.b;
    if (split.threads == 1)
        return tw_ir_int(b, IR_I32, 0);
    ir_inst *thread = tw_ir_binary_int(b, IR_UDIV, tw_ir_leaf(b, IR_THREAD_ID, 0), faster);
    if (faster * split.threads < m->plan->threads)
        thread = tw_ir_binary_int(b, IR_UREM, thread, split.threads);
    return tw_ir_binary_int(b, IR_MUL, thread, split.adjacent ? split.parts : 1);
}

static void find_first_item(mapper *m)
{
    ir_builder *b = &m->r.b;
    uint32_t faster = 1;
    for (int i = 0; i < 3; i++) {
        int d = i < 2 ? i ^ m->plan->along : i;
        m->first_local[d] = first_local_id(m, m->plan->splits[d], faster);
        faster *= m->plan->splits[d].threads;
        ir_inst *unit = tw_ir_resize(b, id_type(m), tw_ir_leaf(b, IR_UNIT_ID, (uint64_t)d));
        m->first_global[d] = tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, unit, b->function->kernel.tile[d]),
                                          tw_ir_resize(b, id_type(m), m->first_local[d]));
    }
}

// Sets the ids to those of one of a thread's items. Its columns run along the warp.
static void find_ids(mapper *m, ir_inst *column, ir_inst *row)
{
    ir_builder *b = &m->r.b;
    const threads_plan *plan = m->plan;
    const uint32_t *tile = b->function->kernel.tile;
    ir_inst *index = tw_ir_int(b, IR_I32, 0);
    for (int d = 2; d >= 0; d--) {
        threads_split split = plan->splits[d];
        ir_inst *part = split.parts == 1 ? tw_ir_int(b, IR_I32, 0) : d == plan->along ? column : row;
        // It is added last, so that it folds with a kernel's own steps, and neighbours find that they share loads.
        ir_inst *step = tw_ir_binary_int(b, IR_MUL, part, split.adjacent ? 1 : split.threads);
        m->local_ids[d] = tw_ir_binary(b, IR_ADD, m->first_local[d], step);
        m->global_ids[d] =
            tw_ir_resize(b, IR_I64, tw_ir_binary(b, IR_ADD, m->first_global[d], tw_ir_resize(b, id_type(m), step)));
        index = tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, index, tile[d]), m->local_ids[d]);
    }
    m->local_index = threads_parts(plan) > 1 ? index : tw_ir_leaf(b, IR_THREAD_ID, 0);
}

static ir_inst *is_in_grid(mapper *m)
{
    ir_builder *b = &m->r.b;
    ir_inst *inside = tw_ir_int(b, IR_BOOL, true);
    for (int d = 0; d < 3; d++) {
        if (b->function->kernel.tile[d] == 1)
            continue;
        ir_inst *id = tw_ir_resize(b, id_type(m), m->global_ids[d]);
        ir_inst *size = tw_ir_resize(b, id_type(m), tw_ir_grid_size(b, d));
        inside = tw_ir_binary(b, IR_AND, inside, tw_ir_binary(b, IR_LT, id, size));
    }
    return inside;
}

// At the grid's edge, only for an item inside.
static void run_kernel(mapper *m, ir_inst *column, ir_inst *row, bool at_edge)
{
    find_ids(m, column, row);
    if (at_edge)
        tw_ir_open_if(&m->r.b, is_in_grid(m));
    tw_ir_rewrite_region(&m->r, &m->r.old->body);
    if (at_edge)
        tw_ir_close(&m->r.b);
}

// `attempt` is what the gang may leave to give up, or NULL.
static void run_together(mapper *m, tw_gang_shape shape, ir_inst *attempt)
{
    ir_builder *b = &m->r.b;
    m->item_end = tw_ir_open(b, IR_GANG, tw_gang_shape_bits(shape));
    if (attempt)
        tw_attempt_begin(&m->attempt, b, attempt, m->plan->guesses);
    run_kernel(m, tw_ir_leaf(b, IR_GANG_ID, 0), tw_ir_leaf(b, IR_GANG_ID, 1), shape.compact);
    m->attempt.construct = NULL;
    tw_ir_close(b);
}

static void run_edge_in_turn(mapper *m, tw_gang_shape shape)
{
    ir_builder *b = &m->r.b;
    ir_range parts = tw_ir_open_range(b, tw_ir_int(b, IR_I32, 0), tw_ir_int(b, IR_I32, threads_parts(m->plan)), 1);
    ir_inst *part = parts.value;
    m->item_end = tw_ir_open(b, IR_BLOCK, 0);
    run_kernel(m, tw_ir_binary_int(b, IR_UREM, part, shape.parts_x), tw_ir_binary_int(b, IR_UDIV, part, shape.parts_x),
               true);
    tw_ir_close(b);
    tw_ir_close_range(b, parts);
}

static void run_gang(mapper *m)
{
    ir_builder *b = &m->r.b;
    const threads_plan *plan = m->plan;
    uint32_t columns = plan->splits[plan->along].parts, rows = threads_parts(plan) / columns;
    tw_gang_shape shape = {.parts_x = (uint8_t)columns, .parts_y = (uint8_t)rows, .turned = plan->along == 1};
    if (b->function->kernel.signature->has_group) {
        run_together(m, shape, NULL);
        return;
    }
    m->attempt = tw_attempt_plan(m->r.arena, m->r.old);
    find_ids(m, tw_ir_int(b, IR_I32, columns - 1), tw_ir_int(b, IR_I32, rows - 1));
    ir_inst *done = tw_ir_open(b, IR_BLOCK, 0), *attempt = tw_ir_open(b, IR_BLOCK, 0);
    tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, is_in_grid(m)), attempt);
    run_together(m, shape, attempt);
    tw_ir_break(b, done);
    tw_ir_close(b);
    shape.compact = true;
    if (plan->has_long_items)
        run_together(m, shape, NULL);
    else
        run_edge_in_turn(m, shape);
    tw_ir_close(b);
}

static ir_function *map_items(const tw_pipeline *p, const threads_plan *plan)
{
    mapper m = {.plan = plan};
    ir_builder *b = &m.r.b;
    tw_ir_rewrite_begin(&m.r, p->context, p->function, pipeline_folding(p), visit);
    ir_kernel *kernel = &b->function->kernel;
    for (int d = 0; d < 3; d++)
        kernel->tile[d] = plan->splits[d].threads * plan->splits[d].parts;
    kernel->threads = plan->threads;
    kernel->lanes = 1;
    find_first_item(&m);
    if (threads_parts(plan) > 1)
        run_gang(&m);
    else
        run_kernel(&m, NULL, NULL, !kernel->signature->has_group);
    return tw_ir_rewrite_end(&m.r);
}

// An item of a gang cannot leave without its thread, so only a thread with one item may leave before a barrier.
static void lower_groups(tw_pipeline *p, threads_plan *plan)
{
    const tw_target *target = p->target;
    uint32_t parts = threads_parts(plan);
    if (TW_RUN(p, tw_pass_lower_checks)) {
        TW_RUN(p, tw_pass_promote);
        TW_RUN(p, tw_pass_raise_alarms);
    }
    plan->threads =
        tw_lower_groups(p, (tw_group_lowering){target->has_warps, target->exits_arrive && parts == 1}) / parts;
    if (plan->threads > target->max_threads)
        tw_raise(p->context, TW_PROBLEM_UNSUPPORTED, "kernel '%s' needs groups of %u items, and the device takes %u",
                 p->function->kernel.signature->name, plan->threads, target->max_threads);
}

static void join_accesses(tw_pipeline *p)
{
    TW_RUN(p, tw_pass_addresses);
    if (TW_RUN(p, tw_pass_join_accesses))
        TW_RUN(p, tw_pass_promote);
}

// Whether items meet under a branch, in a loop, or after some may have left.
static bool meets_conditionally(const ir_function *function)
{
    bool may_have_left = false;
    IR_WALK(inst, &function->body) {
        may_have_left |= inst->op == IR_RETURN || inst->op == IR_CHECK;
        if (ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE) && (inst->region->owner || may_have_left))
            return true;
    }
    return false;
}

void tw_map_to_threads(tw_pipeline *p, tw_grid_hints hints)
{
    if (p->target->shuns_nested_barriers && meets_conditionally(p->function)) {
        tw_map_group_to_thread(p);
        return;
    }
    threads_plan plan = tw_threads_choose(p, hints);
    uint32_t parts = threads_parts(&plan);
    if (threads_are_tuned(p) && TW_RUN(p, tw_pass_merge_bounds))
        TW_RUN(p, tw_pass_promote);
    if (threads_are_tuned(p) && tw_pipeline_take(p, tw_threads_batch_loads(p, parts, hints), "tw_threads_batch_loads"))
        TW_RUN(p, tw_pass_promote);
    if (threads_are_tuned(p) && parts == 1 && TW_RUN(p, tw_pass_try_rounds))
        TW_RUN(p, tw_pass_promote);
    if (p->function->kernel.signature->has_group)
        lower_groups(p, &plan);
    tw_pipeline_take(p, map_items(p, &plan), "map_items");
    if (plan.tallies)
        TW_RUN(p, tw_pass_tally);
    if (parts > 1) {
        tw_tidy(p);
        TW_RUN(p, tw_pass_widen);
    }
    TW_RUN(p, tw_pass_expand_warps);
    tw_tidy(p);
    if (threads_are_tuned(p))
        join_accesses(p);
    if (p->target->joins_need_barriers)
        TW_RUN(p, tw_pass_rejoin_at_barriers);
    if (p->target->misjudges_negations && tw_ir_region_has(&p->function->body, IR_GROUP_WIDE | IR_WARP_WIDE))
        TW_RUN(p, tw_pass_hide_negations);
}
