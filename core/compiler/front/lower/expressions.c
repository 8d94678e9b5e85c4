// Expressions, from left to right.
#include "compiler/front/lower/lower.h"

static c_value number(ir_inst *value)
{
    return (c_value){.number = value};
}

static c_value pointer(const c_pointer *value)
{
    return (c_value){.pointer = value};
}

// ---- Expressions that go on from the value of operand 0 ----

static ir_inst *lower_op(lowerer *l, const c_expr *e, ir_inst *first)
{
    ir_inst *args[3] = {first, first, first};
    for (uint32_t i = 1; i < e->count; i++)
        args[i - e->is_rotated] = tw_lower_value(l, e->operands[i]).number;
    tw_lower_locate(l, e->where);
    if (is_integer_division(e))
        tw_lower_check(l, TW_SITE_DIVIDE, NULL, op_const(l, IR_NE, args[1], 0), NULL, NULL, NULL);
    return tw_ir_op(l->b, e->op, tw_type_in_ir(e->type), e->imm, e->count, args);
}

static c_value lower_conversion(lowerer *l, const c_type *from, const c_type *to, c_value value)
{
    if (to->kind == TYPE_VOID || to->kind == TYPE_RECORD)
        return value;
    if (from->kind != TYPE_POINTER)
        return number(tw_lower_convert(l, value.number, from, to));
    if (to->kind == TYPE_POINTER)
        return pointer(tw_pointer_retype(l, value.pointer, to->base));
    if (to->kind == TYPE_BOOL)
        return number(tw_pointer_is_set(l, value.pointer));
    return number(tw_lower_convert(l, tw_pointer_address(l, value.pointer), tw_type_basic(TYPE_ULONG), to));
}

static c_value lower_pointer_op(lowerer *l, const c_expr *e, c_value first)
{
    c_value second = tw_lower_value(l, e->operands[1]);
    c_value left = e->is_rotated ? second : first, right = e->is_rotated ? first : second;
    tw_lower_locate(l, e->where);
    if (e->kind == EXPR_OFFSET)
        return pointer(tw_pointer_add(l, left.pointer, right.number));
    return number(tw_pointer_relate(l, e->op, left.pointer, right.pointer));
}

static ir_inst *lower_logical(lowerer *l, const c_expr *e, ir_inst *first)
{
    bool is_and = e->kind == EXPR_AND;
    if (first->op == IR_CONST)
        return (first->imm != 0) == is_and ? tw_lower_value(l, e->operands[1]).number : first;
    uint32_t result = tw_ir_variable(l->b, IR_BOOL);
    tw_ir_set(l->b, result, bool_const(l, !is_and));
    tw_ir_open_if(l->b, first);
    if (!is_and)
        tw_ir_else(l->b);
    tw_ir_set(l->b, result, tw_lower_value(l, e->operands[1]).number);
    tw_ir_close(l->b);
    return tw_ir_get(l->b, result);
}

static void lower_side(lowerer *l, const c_expr *side, const c_home *result)
{
    c_value value = tw_lower_value(l, side);
    if (result)
        tw_home_write(l, result, side->type, value);
}

static c_value lower_choice(lowerer *l, const c_expr *e, ir_inst *condition)
{
    if (condition->op == IR_CONST)
        return tw_lower_value(l, e->operands[condition->imm ? 1 : 2]);
    c_home *result = e->type->kind == TYPE_VOID ? NULL : tw_lower_temporary(l, e->type);
    tw_ir_open_if(l->b, condition);
    lower_side(l, e->operands[1], result);
    tw_ir_else(l->b);
    lower_side(l, e->operands[2], result);
    tw_ir_close(l->b);
    return result ? tw_home_read(l, result, e->type) : (c_value){0};
}

static c_value lower_link(lowerer *l, const c_expr *e, c_value first)
{
    switch (e->kind) {
    case EXPR_OP: return number(lower_op(l, e, first.number));
    case EXPR_CONVERT: return lower_conversion(l, e->operands[0]->type, e->type, first);
    case EXPR_REINTERPRET: return pointer(tw_pointer_reinterpret(l, first.pointer, e->type->base));
    case EXPR_AND:
    case EXPR_OR: return number(lower_logical(l, e, first.number));
    case EXPR_COMMA: return tw_lower_value(l, e->operands[1]);
    case EXPR_CHOICE: return lower_choice(l, e, first.number);
    default: return lower_pointer_op(l, e, first);
    }
}

// ---- The others ----

static c_value lower_assignment(lowerer *l, const c_expr *e)
{
    c_place *target = tw_lower_place(l, e->operands[0]);
    c_value old = {0};
    if (e->kind != EXPR_ASSIGN)
        old = l->old = tw_place_read(l, target);
    c_value value = tw_lower_value(l, e->operands[1]);
    tw_lower_locate(l, e->where);
    value = tw_place_write(l, target, value);
    return e->kind == EXPR_POSTFIX ? old : value;
}

static c_value lower_start(lowerer *l, const c_expr *e)
{
    if (e->is_constant)
        return number(tw_ir_const(l->b, tw_type_in_ir(e->type), e->bits));
    tw_lower_locate(l, e->where);
    switch (e->kind) {
    case EXPR_LOAD: return tw_place_read(l, tw_lower_place(l, e->operands[0]));
    case EXPR_ADDRESS: return pointer(tw_lower_address(l, e->operands[0]));
    case EXPR_DECAY: return pointer(tw_pointer_decay(l, tw_lower_address(l, e->operands[0])));
    case EXPR_ASSIGN:
    case EXPR_UPDATE:
    case EXPR_POSTFIX: return lower_assignment(l, e);
    case EXPR_OLD: return l->old;
    case EXPR_CALL: return tw_lower_call(l, e);
    case EXPR_BUILTIN: return tw_lower_builtin(l, e);
    case EXPR_COUNT: return number(tw_lower_count(l, e->measured));
    case EXPR_BLOCK:
        tw_lower_block(l, e->block, e->block->children.count);
        return e->count ? tw_lower_value(l, e->operands[0]) : (c_value){0};
    default: return tw_lower_zero_value(l, e->type);
    }
}

c_value tw_lower_value(lowerer *l, const c_expr *e)
{
    size_t outer = l->chain.count;
    tw_lower_descend(l);
    for (; e->kind >= EXPR_OP && !e->is_constant; e = e->operands[0])
        TW_PUSH(l->scratch, l->chain, e);
    tw_lower_spend(l, l->chain.count - outer);
    c_value value = lower_start(l, e);
    while (l->chain.count > outer)
        value = lower_link(l, l->chain.items[--l->chain.count], value);
    tw_lower_ascend(l);
    return value;
}
