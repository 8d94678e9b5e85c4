// Atomics whose order does not matter and whose results go unused, on a view that the kernel touches in no other way:
// counters, extremes and histograms. Nothing can tell when they happen, so they go to *tallies* in group memory, which
// are handed over at the end. On a CPU a thread has its own, for the view's first cells. On a GPU a block has, if the
// view is short.
#include "compiler/passes/passes.h"
#include "compiler/passes/proof/layout.h"

enum { CPU_TALLIES = 1024, MOST_VIEWS_IN_BLOCK = 4 };

typedef struct {
    const ir_inst *model; // one of the view's atomics
    bool refused;
    uint32_t object; // the tallies
} tally;

typedef struct {
    ir_rewriter r;
    tally *tallies; // by object
    ir_inst *work;  // the block around the old code
    bool in_blocks; // threads share the tallies
} tallier;

static bool can_wait(const ir_function *function, const ir_inst *inst, const tally *t, const bool *is_used)
{
    uint32_t size = tw_ir_cell_size(inst->access.cell);
    return inst->op == IR_ATOMIC && !is_used[inst->id] && ir_combines_in_any_order(function, inst) &&
           inst->access.scale == size && inst->access.offset % (int32_t)size == 0 &&
           (!t->model || (t->model->imm == inst->imm && t->model->access.cell == inst->access.cell));
}

// By object, or NULL if no view can be tallied.
static tally *find_tallies(const tw_pipeline *p, tw_arena *arena)
{
    const ir_function *function = p->function;
    bool *is_used = TW_NEW_ARRAY(arena, bool, function->inst_count), on_cpu = p->target->model == TW_TARGET_LOOPS;
    IR_WALK(inst, &function->body) {
        if (inst->op == IR_FENCE)
            return NULL;
        for (unsigned i = 0; i < inst->arg_count; i++)
            is_used[inst->args[i]->id] = true;
    }
    tally *tallies = TW_NEW_ARRAY(arena, tally, function->objects.count);
    IR_WALK(inst, &function->body) {
        if (!ir_is(inst, IR_READS | IR_WRITES))
            continue;
        const tw_object *object = &function->objects.items[inst->args[0]->imm];
        tally *t = &tallies[inst->args[0]->imm];
        t->refused |= object->space != TW_SPACE_GLOBAL || !object->unaliased || !(on_cpu || object->is_short) ||
                      !can_wait(function, inst, t, is_used);
        t->model = t->refused ? NULL : inst;
    }
    size_t count = 0;
    for (size_t i = 0; i < function->objects.count; i++)
        count += tallies[i].model != NULL;
    bool fit = on_cpu || (count <= MOST_VIEWS_IN_BLOCK && count * TW_SHORT_VIEW < p->target->max_shared_size);
    return count > 0 && fit ? tallies : NULL;
}

bool tw_has_tallies(const tw_pipeline *p)
{
    tw_arena *arena = tw_arena_new(p->context);
    bool has = find_tallies(p, arena);
    tw_arena_free(arena);
    return has;
}

static ir_access cell_of(const tally *t)
{
    return (ir_access){.cell = t->model->access.cell, .scale = t->model->access.scale};
}

static uint32_t count_cells(const tallier *all, const tally *t)
{
    return all->in_blocks ? TW_SHORT_VIEW / cell_of(t).scale : CPU_TALLIES;
}

static void combine_into(ir_builder *b, const tally *t, uint64_t object, ir_inst *cell, ir_inst *value)
{
    ir_inst model = *t->model;
    model.access = cell_of(t);
    model.args = (ir_inst *[]){tw_ir_const(b, IR_OBJ, object), cell, value};
    tw_ir_emit(b, &model);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    const tallier *all = (tallier *)r;
    ir_builder *b = &r->b;
    if (old->op == IR_RETURN) {
        tw_ir_break(b, all->work);
        return NULL;
    }
    const tally *t = old->op == IR_ATOMIC ? &all->tallies[old->args[0]->imm] : NULL;
    if (!t || !t->model)
        return tw_ir_copy(r, old);
    ir_inst *cell =
        tw_ir_binary_int(b, IR_ADD, tw_ir_mapped(r, old->args[1]), old->access.offset / (int32_t)old->access.scale);
    if (!all->in_blocks)
        tw_ir_open_if(b, tw_ir_binary_int(b, IR_ULT, cell, CPU_TALLIES));
    combine_into(b, t, t->object, cell, tw_ir_mapped(r, old->args[2]));
    if (!all->in_blocks) {
        tw_ir_else(b);
        tw_ir_copy(r, old);
        tw_ir_close(b);
    }
    return NULL;
}

// IR_I32: the tallies that can be in use. A cell that is past the view's end is never touched.
static ir_inst *count_used_cells(tallier *all, const tally *t)
{
    ir_builder *b = &all->r.b;
    const tw_param *view =
        &b->function->kernel.signature->params[b->function->objects.items[t->model->args[0]->imm].param];
    // The offset of the view's last byte, if its strides are positive, and otherwise more.
    ir_inst *reach = tw_ir_int(b, IR_I64, (int64_t)view->layout->size);
    for (int d = 0; d < view->rank; d++) {
        ir_inst *last = tw_ir_binary_int(b, IR_SUB, tw_ir_arg(b, IR_CELL_I64, view_length_offset(view, d)), 1);
        ir_inst *stride = tw_ir_unary(b, IR_ABS, tw_ir_arg(b, IR_CELL_I64, view_stride_offset(view, d)));
        reach = tw_ir_binary(
            b, IR_ADD, reach,
            tw_ir_binary_int(b, IR_MUL, tw_ir_binary(b, IR_MUL, last, stride), (int64_t)view->layout->align));
    }
    ir_inst *cells = tw_ir_binary_int(b, IR_UDIV, reach, cell_of(t).scale);
    return tw_ir_resize(b, IR_I32, tw_ir_binary_int(b, IR_UMIN, cells, count_cells(all, t)));
}

// Clears one view's tallies, or hands them over.
static void sweep(tallier *all, const tally *t, bool hands_over)
{
    ir_builder *b = &all->r.b;
    ir_type type = t->model->args[2]->type, bits = ir_is_wide(type) ? IR_I64 : IR_I32;
    uint64_t identity = tw_ir_combine_identity((ir_combine)t->model->imm, type);
    ir_inst *first = all->in_blocks ? tw_ir_leaf(b, IR_THREAD_ID, 0) : tw_ir_int(b, IR_I32, 0);
    ir_inst *tallies = tw_ir_int(b, IR_OBJ, t->object);
    ir_range cells =
        tw_ir_open_range(b, first, count_used_cells(all, t), all->in_blocks ? b->function->kernel.threads : 1);
    if (hands_over) {
        ir_inst *value = tw_ir_load(b, cell_of(t), tallies, cells.value);
        ir_inst *found = ir_is_float(type) ? tw_ir_convert(b, IR_BITCAST, bits, value) : value;
        tw_ir_open_if(b, tw_ir_binary(b, IR_NE, found, tw_ir_const(b, bits, identity)));
        combine_into(b, t, t->model->args[0]->imm, cells.value, value);
        tw_ir_close(b);
    } else {
        tw_ir_store(b, cell_of(t), tallies, cells.value, tw_ir_const(b, type, identity));
    }
    tw_ir_close_range(b, cells);
}

static void wait_for_block(tallier *all)
{
    if (all->in_blocks)
        tw_ir_op(&all->r.b, IR_BARRIER, IR_VOID, 0, 0, NULL);
}

static ir_function *tally_views(tallier *all, const tw_pipeline *p)
{
    ir_builder *b = &all->r.b;
    tw_ir_rewrite_begin(&all->r, p->context, p->function, IR_FOLD_ALL, visit);
    tally *end = all->tallies + p->function->objects.count;
    for (tally *t = all->tallies; t < end; t++) {
        if (!t->model)
            continue;
        size_t size = cell_of(t).scale;
        tw_object tallies = {.space = TW_SPACE_SHARED,
                             .name = "tallies",
                             .size = count_cells(all, t) * size,
                             .align = size,
                             .small = true};
        t->object = tw_ir_add_object(b->function, tallies);
        sweep(all, t, false);
    }
    wait_for_block(all);
    all->work = tw_ir_open(b, IR_BLOCK, 0);
    tw_ir_rewrite_region(&all->r, &p->function->body);
    tw_ir_close(b);
    wait_for_block(all);
    for (const tally *t = all->tallies; t < end; t++)
        if (t->model)
            sweep(all, t, true);
    return tw_ir_rewrite_end(&all->r);
}

ir_function *tw_pass_tally(const tw_pipeline *p)
{
    tw_arena *arena = tw_arena_new(p->context);
    tallier all = {.tallies = find_tallies(p, arena), .in_blocks = p->target->model == TW_TARGET_THREADS};
    ir_function *result = all.tallies ? tally_views(&all, p) : NULL;
    tw_arena_free(arena);
    return result;
}
