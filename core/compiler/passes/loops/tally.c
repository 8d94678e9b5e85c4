// Integer atomics whose results go unused, on a view that the kernel touches in no other way: counters and histograms.
// Nothing can tell when they happen, so a thread tallies the view's first cells in its own memory, and hands the
// tallies over when it has run its units.
#include "compiler/passes/loops/loops.h"

enum { TALLIED_CELLS = 1024 };

typedef struct {
    const ir_inst *model; // one of the view's atomics
    bool refused;
    uint32_t object; // the tallies
} tally;

typedef struct {
    ir_rewriter r;
    tally *tallies; // by object
} tallier;

static bool can_wait(const ir_inst *inst, const tally *t, const bool *is_used)
{
    uint32_t size = tw_ir_cell_size(inst->access.cell);
    return inst->op == IR_ATOMIC && !is_used[inst->id] && inst->imm < IR_COMBINE_EXCHANGE &&
           ir_is_integer(inst->args[2]->type) && inst->access.scale == size &&
           inst->access.offset % (int32_t)size == 0 &&
           (!t->model || (t->model->imm == inst->imm && t->model->access.cell == inst->access.cell));
}

// Returns whether any view can be tallied.
static bool find_tallies(tally *tallies, const ir_function *function, tw_arena *arena)
{
    bool *is_used = TW_NEW_ARRAY(arena, bool, function->inst_count);
    IR_WALK(inst, &function->body) {
        if (inst->op == IR_FENCE || inst->op == IR_RETURN)
            return false;
        for (unsigned i = 0; i < inst->arg_count; i++)
            is_used[inst->args[i]->id] = true;
    }
    IR_WALK(inst, &function->body) {
        if (!ir_is(inst, IR_READS | IR_WRITES))
            continue;
        const tw_object *object = &function->objects.items[inst->args[0]->imm];
        tally *t = &tallies[inst->args[0]->imm];
        t->refused |= object->space != TW_SPACE_GLOBAL || !object->unaliased || !can_wait(inst, t, is_used);
        t->model = t->refused ? NULL : inst;
    }
    for (size_t i = 0; i < function->objects.count; i++)
        if (tallies[i].model)
            return true;
    return false;
}

static ir_inst *identity_of(ir_builder *b, const tally *t)
{
    ir_type type = t->model->args[2]->type;
    return tw_ir_const(b, type, tw_ir_combine_identity((ir_combine)t->model->imm, type));
}

static ir_access cell_of(const tally *t)
{
    return (ir_access){.cell = t->model->access.cell, .scale = t->model->access.scale};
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
    const tally *t = old->op == IR_ATOMIC ? &((tallier *)r)->tallies[old->args[0]->imm] : NULL;
    if (!t || !t->model)
        return tw_ir_copy(r, old);
    ir_builder *b = &r->b;
    ir_inst *cell =
        tw_ir_binary_int(b, IR_ADD, tw_ir_mapped(r, old->args[1]), old->access.offset / (int32_t)old->access.scale);
    tw_ir_open_if(b, tw_ir_binary_int(b, IR_ULT, cell, TALLIED_CELLS));
    combine_into(b, t, t->object, cell, tw_ir_mapped(r, old->args[2]));
    tw_ir_else(b);
    tw_ir_copy(r, old);
    tw_ir_close(b);
    return NULL;
}

// Clears the tallies, or hands them over. A cell that is past the view's end has never been touched.
static void sweep(ir_builder *b, const tally *t, bool hands_over)
{
    const tw_param *view =
        &b->function->kernel.signature->params[b->function->objects.items[t->model->args[0]->imm].param];
    ir_inst *end = tw_ir_int(b, IR_I64, TALLIED_CELLS), *tallies = tw_ir_int(b, IR_OBJ, t->object);
    // The offset of the view's last byte, if its strides are positive, and otherwise more.
    ir_inst *reach = tw_ir_int(b, IR_I64, (int64_t)view->layout->size);
    for (int d = 0; d < view->rank; d++) {
        size_t dim = view->offset + offsetof(tw_abi_view, dims) + (size_t)d * 2 * sizeof(int64_t);
        ir_inst *last = tw_ir_binary_int(b, IR_SUB, tw_ir_arg(b, IR_CELL_I64, dim), 1);
        ir_inst *stride = tw_ir_unary(b, IR_ABS, tw_ir_arg(b, IR_CELL_I64, dim + sizeof(int64_t)));
        reach = tw_ir_binary(
            b, IR_ADD, reach,
            tw_ir_binary_int(b, IR_MUL, tw_ir_binary(b, IR_MUL, last, stride), (int64_t)view->layout->align));
    }
    end = tw_ir_binary(b, IR_UMIN, end, tw_ir_binary_int(b, IR_UDIV, reach, t->model->access.scale));
    loops_range cells = tw_loops_open_range(b, tw_ir_int(b, IR_I64, 0), end, 1);
    if (hands_over) {
        ir_inst *value = tw_ir_load(b, cell_of(t), tallies, cells.value);
        tw_ir_open_if(b, tw_ir_binary(b, IR_NE, value, identity_of(b, t)));
        combine_into(b, t, t->model->args[0]->imm, cells.value, value);
        tw_ir_close(b);
    } else {
        tw_ir_store(b, cell_of(t), tallies, cells.value, identity_of(b, t));
    }
    tw_loops_close_range(b, cells);
}

ir_function *tw_loops_tally(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    tw_arena *arena = tw_arena_new(p->context);
    tallier t = {.tallies = TW_NEW_ARRAY(arena, tally, old->objects.count)};
    ir_function *result = NULL;
    if (find_tallies(t.tallies, old, arena)) {
        tw_ir_rewrite_begin(&t.r, p->context, old, IR_FOLD_ALL, visit);
        for (tally *view = t.tallies; view < t.tallies + old->objects.count; view++) {
            if (!view->model)
                continue;
            size_t size = view->model->access.scale;
            view->object = tw_ir_add_object(t.r.b.function, (tw_object){.space = TW_SPACE_SHARED,
                                                                        .name = "tallies",
                                                                        .size = TALLIED_CELLS * size,
                                                                        .align = size,
                                                                        .small = true});
            sweep(&t.r.b, view, false);
        }
        tw_ir_rewrite_region(&t.r, &old->body);
        for (tally *view = t.tallies; view < t.tallies + old->objects.count; view++)
            if (view->model)
                sweep(&t.r.b, view, true);
        result = tw_ir_rewrite_end(&t.r);
    }
    tw_arena_free(arena);
    return result;
}
