// Expressions for arithmetic on scalars. What C's operators do not say exactly is a call of the prelude.
#include "compiler/emit/printer.h"

#include <math.h>

static const char *signed_type(ir_type type)
{
    return type == IR_I64 ? "i64" : "i32";
}

const char *tw_print_operator(ir_op op, ir_type operands)
{
    switch (op) {
    case IR_ADD: return "+";
    case IR_SUB: return "-";
    case IR_MUL: return "*";
    case IR_AND: return "&";
    case IR_OR: return "|";
    case IR_XOR: return "^";
    case IR_EQ: return "==";
    case IR_NE: return "!=";
    case IR_ULT: return "<";
    case IR_ULE: return "<=";
    case IR_DIV: return ir_is_float(operands) ? "/" : NULL;
    case IR_LT: return ir_is_float(operands) ? "<" : NULL;
    case IR_LE: return ir_is_float(operands) ? "<=" : NULL;
    default: return NULL;
    }
}

static const char *call(tw_printer *p, const char *name, const char *type, size_t count, const char *const *operands)
{
    tw_text text = {.arena = p->arena};
    tw_text_format(&text, "tw_%s_%s(", name, type);
    for (size_t i = 0; i < count; i++)
        tw_text_format(&text, "%s%s", i ? ", " : "", operands[i]);
    tw_text_put(&text, ")");
    return text.data;
}

static const char *shift(tw_printer *p, const ir_inst *inst, const char *const *x)
{
    unsigned last_bit = inst->type == IR_I64 ? 63 : 31;
    const ir_inst *count = inst->args[1];
    const char *by = count->op == IR_CONST ? tw_arena_format(p->arena, "%u", (unsigned)count->imm & last_bit)
                                           : tw_arena_format(p->arena, "(%s & %u)", x[1], last_bit);
    if (inst->op == IR_SAR)
        return tw_arena_format(p->arena, "(%s)((%s)%s >> %s)", tw_print_type(inst->type, false),
                               signed_type(inst->type), x[0], by);
    return tw_arena_format(p->arena, "%s %s %s", x[0], inst->op == IR_SHL ? "<<" : ">>", by);
}

static const char *conversion(tw_printer *p, const ir_inst *inst, const char *x)
{
    ir_type from = inst->args[0]->type;
    const char *to = tw_print_type(inst->type, false);
    switch (inst->op) {
    case IR_SEXT:
    case IR_ITOF: return tw_arena_format(p->arena, "(%s)(%s)%s", to, signed_type(from), x);
    case IR_FTOI:
    case IR_FTOU:
        return tw_arena_format(p->arena, "tw_%s_%s_%s(%s)", tw_ir_ops[inst->op].name, tw_ir_type_name(inst->type),
                               tw_ir_type_name(from), x);
    case IR_FCONV:
        if (inst->type == IR_F32 && tw_prelude_has(p->prelude, "tw_narrow"))
            return tw_arena_format(p->arena, "tw_narrow(%s)", x);
        return tw_arena_format(p->arena, "(%s)%s", to, x);
    case IR_BITCAST:
        if (ir_is_float(from) == ir_is_float(inst->type))
            return x;
        if (ir_is_float(from))
            return tw_arena_format(p->arena, "tw_%s_bits(%s)", tw_ir_type_name(from), x);
        return tw_arena_format(p->arena, "tw_%s_from(%s)", to, x);
    default: return tw_arena_format(p->arena, "(%s)%s", to, x);
    }
}

const char *tw_print_operation(tw_printer *p, ir_op op, ir_type type, const char *const *operands)
{
    const char *symbol = tw_print_operator(op, type);
    if (symbol)
        return tw_arena_format(p->arena, "%s %s %s", operands[0], symbol, operands[1]);
    return call(p, tw_ir_ops[op].name, tw_ir_type_name(type), (size_t)tw_ir_ops[op].operands, operands);
}

static bool is_inverse_of_root(const ir_inst *inst)
{
    const int64_t one = 0x3f800000;
    return inst->op == IR_DIV && inst->type == IR_F32 && ir_is_const(inst->args[0], one) &&
           inst->args[1]->op == IR_SQRT;
}

// Or it has an inverse, with which it can share steps.
static bool is_one_of_several_roots(const ir_inst *inst)
{
    if (inst->op != IR_SQRT || inst->type != IR_F32)
        return false;
    const ir_inst *before = inst->prev, *after = inst->next;
    while (before && before->op != IR_SQRT)
        before = before->prev;
    while (after && after->op != IR_SQRT && !is_inverse_of_root(after))
        after = after->next;
    return before || after;
}

// The least that a sum of squares and constants can be, or NAN if the value is not one.
static double least_of(const ir_inst *x, int depth)
{
    bool squares = (x->op == IR_MUL || x->op == IR_FMA) && x->args[0] == x->args[1];
    if (x->op == IR_CONST || depth == 0)
        return x->op == IR_CONST && tw_ir_const_real(x) >= 0 ? tw_ir_const_real(x) : NAN;
    if (x->op == IR_ADD)
        return least_of(x->args[0], depth - 1) + least_of(x->args[1], depth - 1);
    return !squares ? NAN : x->op == IR_FMA ? least_of(x->args[2], depth - 1) : 0;
}

// A sum with a constant, as in `variance + 1e-5f`, is zero or not far below that constant.
static const char *root_of(tw_printer *p, const char *name, const ir_inst *x)
{
    enum { DEPTH = 6 };
    const ir_inst *term = x->op == IR_ADD || x->op == IR_FMA ? x->args[x->arg_count - 1] : x;
    bool may_be_tiny = !(least_of(term, 0) > 0x1p-44) && !(least_of(x, DEPTH) > 0x1p-44);
    return tw_arena_format(p->arena, "tw_%s_sqrt_f32(%s, %d)", name, tw_print_value(p, x), may_be_tiny);
}

const char *tw_print_arith(tw_printer *p, const ir_inst *inst, const char *const *operands)
{
    ir_type from = inst->args[0]->type;
    if (inst->op >= IR_SEXT && inst->op <= IR_BITCAST)
        return conversion(p, inst, operands[0]);
    if ((inst->op == IR_LT || inst->op == IR_LE) && !ir_is_float(from))
        return tw_arena_format(p->arena, "(%s)%s %s (%s)%s", signed_type(from), operands[0],
                               inst->op == IR_LT ? "<" : "<=", signed_type(from), operands[1]);
    if (is_inverse_of_root(inst) && tw_prelude_has(p->prelude, "tw_inverse_sqrt_f32"))
        return root_of(p, "inverse", inst->args[1]->args[0]);
    if (inst->op == IR_SQRT && inst->imm == IR_SQRT_QUICK && tw_prelude_has(p->prelude, "tw_quick_sqrt_f32"))
        return call(p, "quick_sqrt", "f32", 1, operands);
    if (is_one_of_several_roots(inst) && tw_prelude_has(p->prelude, "tw_overlapping_sqrt_f32"))
        return root_of(p, "overlapping", inst->args[0]);
    if ((inst->op == IR_DIV || inst->op == IR_REM) && from == IR_I32 && inst->args[1]->op != IR_CONST &&
        tw_prelude_has(p->prelude, "tw_div_by_variable_i32"))
        return call(p, inst->op == IR_DIV ? "div_by_variable" : "rem_by_variable", "i32", 2, operands);
    switch (inst->op) {
    case IR_NEG: return tw_arena_format(p->arena, "-%s", operands[0]);
    case IR_NOT: return tw_arena_format(p->arena, "%c%s", from == IR_BOOL ? '!' : '~', operands[0]);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return shift(p, inst, operands);
    case IR_SELECT: return tw_arena_format(p->arena, "%s ? %s : %s", operands[0], operands[1], operands[2]);
    case IR_MATH: return call(p, tw_ir_maths[inst->imm].name, tw_ir_type_name(from), inst->arg_count, operands);
    default: return tw_print_operation(p, inst->op, from, operands);
    }
}
