// Changes floats' signs in ways that a driver's compiler cannot take for a negation; see tw_target.misjudges_negations.
// It would also make negations of its own, from `x * -1`, `-0.0f - x` or a change to the bits of a float.
#include "compiler/passes/threads/threads.h"

#include <math.h>

// No grid has a negative size, which only Twill knows.
static ir_inst *hidden_zero(ir_builder *b, ir_type type)
{
    return tw_ir_resize(b, type, tw_ir_binary_int(b, IR_SAR, tw_ir_grid_size(b, 0), 63));
}

static ir_inst *negate(ir_builder *b, ir_inst *x)
{
    ir_type bits = ir_is_wide(x->type) ? IR_I64 : IR_I32;
    ir_inst *place = tw_ir_binary_int(b, IR_ADD, hidden_zero(b, bits), bits == IR_I64 ? 63 : 31);
    ir_inst *sign = tw_ir_binary(b, IR_SHL, tw_ir_int(b, bits, 1), place);
    return tw_ir_convert(b, IR_BITCAST, x->type, tw_ir_binary(b, IR_XOR, tw_ir_convert(b, IR_BITCAST, bits, x), sign));
}

static ir_inst *hide_sign(ir_builder *b, ir_inst *x)
{
    bool is_negative = x->op == IR_CONST && ir_is_float(x->type) && signbit(tw_ir_const_real(x));
    return is_negative ? negate(b, tw_ir_unary(b, IR_NEG, x)) : x;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    ir_builder *b = &r->b;
    if (old->op == IR_BITCAST && ir_is_float(old->args[0]->type) && !ir_is_float(old->type))
        return tw_ir_binary(b, IR_XOR, tw_ir_copy(r, old), hidden_zero(b, old->type));
    if (old->op == IR_NEG && ir_is_float(old->type))
        return negate(b, tw_ir_mapped(r, old->args[0]));
    if (!ir_is(old, IR_ARITH) || !ir_is_float(old->type) || old->op == IR_MATH)
        return tw_ir_copy(r, old);
    ir_inst *args[3] = {0}, model = *old;
    model.args = args;
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i] = hide_sign(b, tw_ir_mapped(r, old->args[i]));
    return tw_ir_emit(b, &model);
}

ir_function *tw_pass_hide_negations(const tw_pipeline *p)
{
    return tw_ir_rewrite(&(ir_rewriter){0}, p->context, p->function, IR_FOLD_CONSTANTS, visit);
}
