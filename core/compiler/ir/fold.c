// Simplifies one instruction as it is built: picks the rules for it, and holds those for memory.
#include "compiler/ir/fold.h"

static bool comes_second(const ir_inst *x, const ir_inst *y)
{
    if (!constant_in(x) != !constant_in(y))
        return constant_in(x) != NULL;
    return x->id > y->id;
}

// A load from a table or from the argument block, at a known place.
static ir_inst *fold_load(ir_builder *b, const ir_inst *load)
{
    if (load->args[0]->op != IR_CONST || load->args[1]->op != IR_CONST)
        return NULL;
    const tw_object *object = &b->function->objects.items[load->args[0]->imm];
    ir_cell cell = load->access.cell;
    uint64_t size = tw_ir_cell_size(cell);
    uint64_t at = (uint64_t)ir_const_value(load->args[1]) * load->access.scale + (uint64_t)(int64_t)load->access.offset;
    if (object->size < size || at > object->size - size || at % size)
        return NULL;
    if (object->space == TW_SPACE_ARGS)
        return tw_ir_arg(b, cell, at);
    if (object->space != TW_SPACE_TABLE)
        return NULL;
    return tw_ir_const(b, load->type, tw_ir_cell_read(cell, (const char *)object->data + at));
}

// Takes off what only changes bits above the low `bits`.
static ir_inst *low_part(ir_inst *value, unsigned bits)
{
    const ir_inst *mask = constant_operand(value, IR_AND), *count = constant_operand(value, IR_SAR);
    if (mask && !(~mask->imm << (64 - bits)))
        return value->args[0];
    if (count && count->imm <= 32 - bits && constant_operand(value->args[0], IR_SHL) == count)
        return value->args[0]->args[0];
    return value;
}

// An operation on values that are the same in every lane is done once.
static ir_inst *fold_splats(ir_builder *b, const ir_inst *model)
{
    ir_inst *args[3], scalar = *model;
    for (unsigned i = 0; i < model->arg_count; i++) {
        if (model->args[i]->vector && model->args[i]->op != IR_SPLAT)
            return NULL;
        args[i] = model->args[i]->vector ? model->args[i]->args[0] : model->args[i];
    }
    scalar.args = args;
    scalar.vector = false;
    return tw_ir_unary(b, IR_SPLAT, tw_ir_emit(b, &scalar));
}

static ir_inst *fold_arithmetic(ir_builder *b, const ir_inst *model)
{
    ir_inst *once = model->vector && model->op != IR_MATH ? fold_splats(b, model) : NULL;
    if (once)
        return once;
    if (model->op == IR_SELECT)
        return tw_fold_select(b, model);
    if (ir_is(model, IR_COMPARES))
        return tw_fold_comparison(b, model);
    if (model->op >= IR_SEXT && model->op <= IR_BITCAST)
        return tw_fold_conversion(b, model);
    if (model->type == IR_BOOL)
        return tw_fold_logic(b, model);
    return ir_is_float(model->type) ? tw_fold_float(b, model) : tw_fold_integer(b, model);
}

ir_inst *tw_ir_fold(ir_builder *b, ir_inst *model)
{
    ir_inst **args = model->args;
    if (ir_is(model, IR_COMMUTES) && comes_second(args[0], args[1])) {
        ir_inst *first = args[0];
        args[0] = args[1];
        args[1] = first;
    }
    switch (model->op) {
    case IR_LOAD: return fold_load(b, model);
    case IR_STORE:
        if (tw_ir_cell_size(model->access.cell) < sizeof(uint32_t))
            args[2] = low_part(args[2], 8 * tw_ir_cell_size(model->access.cell));
        return NULL;
    // A check has no value, so any result drops it.
    case IR_CHECK: return ir_is_const(args[0], true) ? args[0] : NULL;
    case IR_SHADOW:
        return args[0]->op == IR_CONST ? tw_ir_const(b, IR_OBJ, b->function->objects.items[args[0]->imm].shadow) : NULL;
    case IR_EXTRACT: return args[0]->op == IR_SPLAT ? args[0]->args[0] : NULL;
    default: return ir_is(model, IR_ARITH) ? fold_arithmetic(b, model) : NULL;
    }
}
