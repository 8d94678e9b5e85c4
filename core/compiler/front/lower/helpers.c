// Small things that all of lowering uses: limits, checks, arithmetic and counted loops.
#include "compiler/front/lower/lower.h"

// Of statements, expressions and calls within each other, once every call is inlined.
enum { MAX_DEPTH = 4 * SYNTAX_MAX_NESTING };

void tw_lower_locate(lowerer *l, tw_location where)
{
    if (where.source && !where.source->built_in)
        l->b->where = where;
}

void tw_lower_spend(lowerer *l, size_t work)
{
    l->work += work;
    if (l->work > SYNTAX_MAX_INLINED || l->function->inst_count > SYNTAX_MAX_INLINED ||
        l->context->bytes > (size_t)SYNTAX_MAX_MEMORY_MIB << 20)
        REFUSE(l, "the kernel '%s' is too large once its calls are inlined: the limit is %d operations",
               l->function->kernel.signature->name, SYNTAX_MAX_INLINED);
}

void tw_lower_descend(lowerer *l)
{
    tw_lower_spend(l, 1);
    if (++l->depth > MAX_DEPTH)
        REFUSE(l, "this is nested too deeply once calls are inlined: the limit is %d", MAX_DEPTH);
}

void tw_lower_ascend(lowerer *l)
{
    l->depth--;
}

uint32_t tw_lower_site(lowerer *l, tw_site_kind kind, const char *text)
{
    TW_PUSH(l->context->arena, l->sites, (tw_site){kind, l->b->where, text});
    return (uint32_t)l->sites.count - 1;
}

void tw_lower_check(lowerer *l, tw_site_kind kind, const char *text, ir_inst *holds, ir_inst *index, ir_inst *length,
                    ir_inst *object)
{
    if (ir_is_const(holds, true))
        return;
    ir_inst *args[] = {holds, index ? index : long_const(l, 0), length ? length : long_const(l, 0),
                       object ? object : tw_ir_int(l->b, IR_OBJ, IR_NULL_OBJECT)};
    tw_ir_op(l->b, IR_CHECK, IR_VOID, tw_lower_site(l, kind, text), TW_COUNT(args), args);
}

// `x op y`, if the constant `y` makes that one of its operands; else NULL.
static ir_inst *absorb(ir_op op, ir_inst *x, ir_inst *y)
{
    if (y->op != IR_CONST)
        return NULL;
    bool is_zero = y->imm == 0, is_truth = y->type == IR_BOOL;
    switch (op) {
    case IR_ADD:
    case IR_SUB:
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return is_zero ? x : NULL;
    case IR_MUL: return is_zero ? y : y->imm == 1 ? x : NULL;
    case IR_DIV: return y->imm == 1 ? x : NULL;
    case IR_AND: return is_zero ? y : is_truth ? x : NULL;
    case IR_OR: return is_zero ? x : is_truth ? y : NULL;
    default: return NULL;
    }
}

ir_inst *tw_lower_op(lowerer *l, ir_op op, ir_inst *x, ir_inst *y)
{
    if (op == IR_EQ && x == y)
        return bool_const(l, true);
    ir_inst *result = absorb(op, x, y);
    if (!result && (tw_ir_ops[op].flags & IR_COMMUTES))
        result = absorb(op, y, x);
    return result ? result : tw_ir_binary(l->b, op, x, y);
}

ir_inst *tw_lower_select(lowerer *l, ir_inst *condition, ir_inst *x, ir_inst *y)
{
    return x == y ? x : tw_ir_ternary(l->b, IR_SELECT, condition, x, y);
}

ir_inst *tw_lower_convert(lowerer *l, ir_inst *x, const c_type *from, const c_type *to)
{
    c_step steps[MAX_CONVERSION_STEPS];
    size_t count = tw_conversion_steps(from, to, steps);
    for (const c_step *step = steps; step < steps + count; step++) {
        if (step->op == IR_SELECT)
            x = tw_lower_select(l, x, tw_ir_const(l->b, step->type, step->bits), tw_ir_const(l->b, step->type, 0));
        else if (tw_ir_ops[step->op].operands == 2)
            x = tw_ir_binary(l->b, step->op, x, tw_ir_const(l->b, x->type, step->bits));
        else
            x = tw_ir_convert(l->b, step->op, step->type, x);
    }
    return x;
}

c_counter tw_lower_open_count(lowerer *l, ir_inst *count)
{
    c_counter counter = {.variable = tw_ir_variable(l->b, IR_I64)};
    tw_ir_set(l->b, counter.variable, long_const(l, 0));
    ir_inst *loop = tw_ir_open(l->b, IR_LOOP, 0);
    counter.index = tw_ir_get(l->b, counter.variable);
    tw_ir_break_if(l->b, tw_ir_unary(l->b, IR_NOT, tw_ir_binary(l->b, IR_LT, counter.index, count)), loop);
    return counter;
}

void tw_lower_close_count(lowerer *l, c_counter counter)
{
    tw_ir_set(l->b, counter.variable, op_const(l, IR_ADD, counter.index, 1));
    tw_ir_close(l->b);
}
