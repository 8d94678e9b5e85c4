// Maps items to the threads of a block. With TW_GROUP a block is a group; without, it is a tile of the grid.
#include "compiler/passes/threads/threads.h"

enum { BLOCK_THREADS = 256 };

typedef struct {
    ir_rewriter r;
    ir_inst *local_ids[3], *global_ids[3];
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
    switch (old->op) {
    case IR_GLOBAL_ID: return m->global_ids[old->imm];
    case IR_LOCAL_ID: return m->local_ids[old->imm];
    case IR_GROUP_ID: return tw_ir_leaf(&r->b, IR_UNIT_ID, old->imm);
    case IR_LOCAL_INDEX: return tw_ir_leaf(&r->b, IR_THREAD_ID, 0);
    case IR_REPORT:
    case IR_PRINT: return with_item_number(m, old);
    default: return tw_ir_copy(r, old);
    }
}

static void compute_ids(mapper *m)
{
    ir_builder *b = &m->r.b;
    const ir_kernel *kernel = &b->function->kernel;
    ir_type type = kernel->small_grid ? IR_I32 : IR_I64;
    ir_inst *rest = tw_ir_leaf(b, IR_THREAD_ID, 0);
    for (int d = 0; d < 3; d++) {
        uint32_t size = kernel->tile[d];
        bool is_slowest = (d > 0 || kernel->tile[1] == 1) && (d > 1 || kernel->tile[2] == 1);
        m->local_ids[d] = size == 1 ? tw_ir_int(b, IR_I32, 0) : is_slowest ? rest : tw_ir_binary_int(b, IR_UREM, rest, size);
        rest = tw_ir_binary_int(b, IR_UDIV, rest, size);
        ir_inst *first = tw_ir_binary_int(b, IR_MUL, tw_ir_resize(b, type, tw_ir_leaf(b, IR_UNIT_ID, (uint64_t)d)), size);
        m->global_ids[d] = tw_ir_resize(b, IR_I64, tw_ir_binary(b, IR_ADD, first, tw_ir_resize(b, type, m->local_ids[d])));
    }
}

static void return_outside_grid(mapper *m)
{
    ir_builder *b = &m->r.b;
    ir_type type = b->function->kernel.small_grid ? IR_I32 : IR_I64;
    for (int d = 0; d < 3; d++) {
        if (b->function->kernel.tile[d] == 1)
            continue;
        ir_inst *size = tw_ir_resize(b, type, tw_ir_grid_size(b, d));
        tw_ir_open_if(b, tw_ir_binary(b, IR_LE, size, tw_ir_resize(b, type, m->global_ids[d])));
        tw_ir_return(b);
        tw_ir_close(b);
    }
}

static ir_function *map_items(const tw_pipeline *p, const uint32_t tile[3], uint32_t threads)
{
    mapper m;
    tw_ir_rewrite_begin(&m.r, p->context, p->function, threads_folding(p), visit);
    ir_kernel *kernel = &m.r.b.function->kernel;
    for (int d = 0; d < 3; d++)
        kernel->tile[d] = tile[d];
    kernel->threads = threads;
    kernel->lanes = 1;
    compute_ids(&m);
    if (!kernel->signature->has_group)
        return_outside_grid(&m);
    tw_ir_rewrite_region(&m.r, &p->function->body);
    return tw_ir_rewrite_end(&m.r);
}

static void map_groups(tw_pipeline *p)
{
    const tw_target *target = p->target;
    uint32_t threads = tw_lower_groups(p, (tw_group_lowering){target->has_warps, target->exits_arrive});
    if (threads > target->max_threads)
        tw_raise(p->context, TW_PROBLEM_UNSUPPORTED, "kernel '%s' needs groups of %u items, and the device takes %u",
                 p->function->kernel.signature->name, threads, target->max_threads);
    tw_pipeline_take(p, map_items(p, p->function->kernel.group, threads), "map_items");
    TW_RUN(p, tw_pass_expand_warps);
}

static void map_tiles(tw_pipeline *p, tw_grid_hints hints)
{
    uint32_t threads = BLOCK_THREADS;
    while (threads > p->target->max_threads)
        threads /= 2;
    uint32_t width = hints.narrow ? 2 : hints.has_rows ? TW_ABI_WARP : threads;
    width = width < threads ? width : threads;
    tw_pipeline_take(p, map_items(p, (uint32_t[]){width, threads / width, 1}, threads), "map_items");
}

void tw_map_to_threads(tw_pipeline *p, tw_grid_hints hints)
{
    TW_RUN(p, tw_pass_lower_checks);
    if (p->function->kernel.signature->has_group)
        map_groups(p);
    else
        map_tiles(p, hints);
    tw_tidy(p);
}
