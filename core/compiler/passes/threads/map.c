// Maps items to the threads of a block. With TW_GROUP a block runs a group; without, a tile of the grid. A thread that
// takes several items runs them as a gang.
#include "compiler/passes/threads/threads.h"
#include "compiler/passes/widen.h"

typedef struct {
    ir_rewriter r;
    const threads_plan *plan;
    ir_inst *local_ids[3], *global_ids[3], *local_index;
    ir_inst *gang; // or NULL
} mapper;

static ir_inst *with_item_number(mapper *m, const ir_inst *old)
{
    ir_inst **args = TW_NEW_ARRAY(m->r.arena, ir_inst *, old->arg_count + 1u);
    args[0] = tw_item_number(&m->r.b, m->global_ids);
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i + 1] = tw_ir_mapped(&m->r, old->args[i]);
    return tw_ir_op(&m->r.b, old->op, IR_VOID, old->imm, old->arg_count + 1u, args);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    mapper *m = (mapper *)r;
    if (old->op == IR_RETURN && m->gang) {
        tw_ir_break(&r->b, m->gang);
        return NULL;
    }
    switch (old->op) {
    case IR_GLOBAL_ID: return m->global_ids[old->imm];
    case IR_LOCAL_ID: return m->local_ids[old->imm];
    case IR_GROUP_ID: return tw_ir_leaf(&r->b, IR_UNIT_ID, old->imm);
    case IR_LOCAL_INDEX: return m->local_index;
    case IR_REPORT:
    case IR_PRINT: return with_item_number(m, old);
    default: return tw_ir_copy(r, old);
    }
}

// The gang's x axis runs along the warp.
static tw_gang_shape gang_shape(const threads_plan *plan)
{
    uint32_t parts = threads_parts(plan), along = plan->splits[plan->along].parts;
    return (tw_gang_shape){.parts_x = (uint8_t)along, .parts_y = (uint8_t)(parts / along)};
}

// The local id of a thread's first item. `faster` is the product of the threads along the dimensions that vary faster.
static ir_inst *first_item(mapper *m, threads_split split, uint32_t faster)
{
    ir_builder *b = &m->r.b;
    if (split.threads == 1)
        return tw_ir_int(b, IR_I32, 0);
    ir_inst *thread = tw_ir_binary_int(b, IR_UDIV, tw_ir_leaf(b, IR_THREAD_ID, 0), faster);
    if (faster * split.threads < m->plan->threads)
        thread = tw_ir_binary_int(b, IR_UREM, thread, split.threads);
    return tw_ir_binary_int(b, IR_MUL, thread, split.adjacent ? split.parts : 1);
}

// From a thread's first item to the one at hand.
static ir_inst *further(mapper *m, int dimension)
{
    threads_split split = m->plan->splits[dimension];
    if (split.parts == 1)
        return tw_ir_int(&m->r.b, IR_I32, 0);
    ir_inst *part = tw_ir_leaf(&m->r.b, IR_GANG_ID, dimension != m->plan->along);
    return tw_ir_binary_int(&m->r.b, IR_MUL, part, split.adjacent ? 1 : split.threads);
}

static ir_type id_type(const mapper *m)
{
    return m->r.old->kernel.small_grid ? IR_I32 : IR_I64;
}

static void compute_ids(mapper *m)
{
    ir_builder *b = &m->r.b;
    const uint32_t *tile = b->function->kernel.tile;
    uint32_t faster = 1;
    for (int i = 0; i < 3; i++) {
        int d = i < 2 ? i ^ m->plan->along : i;
        ir_inst *first = first_item(m, m->plan->splits[d], faster), *step = further(m, d);
        faster *= m->plan->splits[d].threads;
        m->local_ids[d] = tw_ir_binary(b, IR_ADD, first, step);
        // The step is added last, so that it folds with a kernel's own, and neighbours find that they share loads.
        ir_type type = id_type(m);
        ir_inst *id = tw_ir_binary_int(b, IR_MUL, tw_ir_resize(b, type, tw_ir_leaf(b, IR_UNIT_ID, (uint64_t)d)), tile[d]);
        id = tw_ir_binary(b, IR_ADD, id, tw_ir_resize(b, type, first));
        m->global_ids[d] = tw_ir_resize(b, IR_I64, tw_ir_binary(b, IR_ADD, id, tw_ir_resize(b, type, step)));
    }
    m->local_index = m->gang ? m->local_ids[2] : tw_ir_leaf(b, IR_THREAD_ID, 0);
    for (int d = 1; m->gang && d >= 0; d--)
        m->local_index = tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, m->local_index, tile[d]), m->local_ids[d]);
}

static ir_inst *is_in_grid(mapper *m)
{
    ir_builder *b = &m->r.b;
    ir_inst *inside = tw_ir_int(b, IR_BOOL, true);
    for (int d = 0; d < 3; d++) {
        ir_inst *id = tw_ir_resize(b, id_type(m), m->global_ids[d]);
        if (b->function->kernel.tile[d] > 1)
            inside = tw_ir_binary(b, IR_AND, inside, tw_ir_binary(b, IR_LT, id, tw_ir_resize(b, id_type(m), tw_ir_grid_size(b, d))));
    }
    return inside;
}

static ir_function *map_items(const tw_pipeline *p, const threads_plan *plan)
{
    mapper m = {.plan = plan};
    ir_builder *b = &m.r.b;
    tw_ir_rewrite_begin(&m.r, p->context, p->function, threads_folding(p), visit);
    ir_kernel *kernel = &b->function->kernel;
    for (int d = 0; d < 3; d++)
        kernel->tile[d] = plan->splits[d].threads * plan->splits[d].parts;
    kernel->threads = plan->threads;
    kernel->lanes = 1;

    if (threads_parts(plan) > 1)
        m.gang = tw_ir_open(b, IR_GANG, tw_gang_shape_bits(gang_shape(plan)));
    compute_ids(&m);
    if (!kernel->signature->has_group)
        tw_ir_open_if(b, is_in_grid(&m));
    tw_ir_rewrite_region(&m.r, &p->function->body);
    return tw_ir_rewrite_end(&m.r);
}

// An item of a gang cannot leave without its thread, so only a thread with one item may leave before a barrier.
static void lower_groups(tw_pipeline *p, threads_plan *plan)
{
    const tw_target *target = p->target;
    uint32_t parts = threads_parts(plan);
    plan->threads = tw_lower_groups(p, (tw_group_lowering){target->has_warps, target->exits_arrive && parts == 1}) / parts;
    if (plan->threads > target->max_threads)
        tw_raise(p->context, TW_PROBLEM_UNSUPPORTED, "kernel '%s' needs groups of %u items, and the device takes %u",
                 p->function->kernel.signature->name, plan->threads, target->max_threads);
}

void tw_map_to_threads(tw_pipeline *p, tw_grid_hints hints)
{
    threads_plan plan = tw_threads_choose(p, hints);
    bool tunes = p->level > 0 && p->target->is_gpu;
    if (tunes && threads_parts(&plan) == 1 && TW_RUN(p, tw_pass_batch_loads))
        TW_RUN(p, tw_pass_promote);
    TW_RUN(p, tw_pass_lower_checks);
    if (p->function->kernel.signature->has_group)
        lower_groups(p, &plan);
    tw_pipeline_take(p, map_items(p, &plan), "map_items");
    if (threads_parts(&plan) > 1) {
        tw_tidy(p);
        TW_RUN(p, tw_pass_widen);
    }
    TW_RUN(p, tw_pass_expand_warps);
    tw_tidy(p);
    if (tunes && TW_RUN(p, tw_pass_join_accesses))
        TW_RUN(p, tw_pass_promote);
}
