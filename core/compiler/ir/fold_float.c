// Rules for floating-point arithmetic, and for conversions. They keep every bit of a result that is not a NaN, unless
// the kernel has fast_math.
#include "compiler/ir/fold.h"

#include <math.h>
#include <string.h>

static uint64_t convert_bits(ir_type to, ir_type from, uint64_t bits)
{
    return tw_ir_eval(IR_FCONV, to, from, 0, (uint64_t[3]){bits});
}

// NaN if it is no constant.
double tw_ir_const_real(const ir_inst *constant)
{
    uint64_t bits = convert_bits(IR_F64, constant->type, constant->imm);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static double real_value(const ir_inst *value)
{
    return constant_in(value) ? tw_ir_const_real(constant_in(value)) : NAN;
}

static ir_inst *real_like(ir_builder *b, const ir_inst *model, double real)
{
    return constant_like(b, model, model->type, tw_ir_float(b, model->type, real)->imm);
}

static bool is_zero(const ir_inst *value, bool negative)
{
    return real_value(value) == 0 && !signbit(real_value(value)) == !negative;
}

static bool has_exact_reciprocal(const ir_inst *value)
{
    int exponent;
    double fraction = frexp(fabs(real_value(value)), &exponent);
    return fraction == 0.5 && exponent > -120 && exponent < 120;
}

static ir_inst *times_reciprocal(ir_builder *b, const ir_inst *model)
{
    return tw_ir_binary(b, IR_MUL, model->args[0], tw_ir_binary(b, IR_DIV, real_like(b, model, 1), model->args[1]));
}

static ir_inst *fold_exactly(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0], *y = model->args[model->arg_count > 1];
    switch (model->op) {
    case IR_ADD:
    case IR_SUB:
        if (y->op == IR_NEG)
            return tw_ir_binary(b, model->op == IR_ADD ? IR_SUB : IR_ADD, x, y->args[0]);
        return is_zero(y, model->op == IR_ADD) ? x : NULL;
    case IR_MUL: return real_value(y) == 1 ? x : NULL;
    case IR_DIV: return has_exact_reciprocal(y) ? times_reciprocal(b, model) : NULL;
    case IR_FMA:
        if (fabs(real_value(y)) == 1)
            return tw_ir_binary(b, real_value(y) > 0 ? IR_ADD : IR_SUB, model->args[2], x);
        return is_zero(model->args[2], true) ? tw_ir_binary(b, IR_MUL, x, y) : NULL;
    case IR_NEG: return x->op == IR_NEG ? x->args[0] : NULL;
    case IR_ABS: return x->op == IR_NEG || x->op == IR_ABS ? tw_ir_unary(b, IR_ABS, x->args[0]) : NULL;
    case IR_MIN:
    case IR_MAX: return x == y ? x : NULL;
    default: return NULL;
    }
}

static ir_inst *reciprocal_root(ir_builder *b, ir_inst *x)
{
    return tw_ir_emit(
        b, &(ir_inst){
               .op = IR_MATH, .type = x->type, .vector = x->vector, .imm = IR_MATH_RSQRT, .arg_count = 1, .args = &x});
}

static ir_inst *fold_power(ir_builder *b, const ir_inst *model)
{
    enum { MAX_EXPONENT = 32 };
    ir_inst *x = model->args[0];
    double exponent = real_value(model->args[1]), magnitude = fabs(exponent);
    if (magnitude == 0.5)
        return exponent > 0 ? tw_ir_unary(b, IR_SQRT, x) : reciprocal_root(b, x);
    if (!(magnitude <= MAX_EXPONENT) || magnitude != floor(magnitude))
        return NULL;
    ir_inst *one = real_like(b, model, 1), *power = one;
    for (unsigned rest = (unsigned)magnitude; rest; rest /= 2, x = tw_ir_binary(b, IR_MUL, x, x))
        if (rest % 2)
            power = tw_ir_binary(b, IR_MUL, power, x);
    return exponent < 0 ? tw_ir_binary(b, IR_DIV, one, power) : power;
}

static ir_inst *fold_fast(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0], *y = model->args[model->arg_count > 1];
    ir_op op = model->op;
    if ((op == IR_ADD || op == IR_MUL) && constant_in(y) && constant_operand(x, op))
        return tw_ir_binary(b, op, x->args[0], tw_ir_binary(b, op, x->args[1], y));
    switch (op) {
    case IR_ADD:
        if (x->op == IR_MUL || y->op == IR_MUL) {
            ir_inst *product = x->op == IR_MUL ? x : y;
            return tw_ir_ternary(b, IR_FMA, product->args[0], product->args[1], product == x ? y : x);
        }
        return real_value(y) == 0 ? x : NULL;
    case IR_SUB: return real_value(y) == 0 ? x : NULL;
    case IR_MUL: return real_value(y) == 0 ? y : NULL;
    case IR_FMA:
        if (real_value(y) == 0)
            return model->args[2];
        return real_value(model->args[2]) == 0 ? tw_ir_binary(b, IR_MUL, x, y) : NULL;
    case IR_DIV:
        if (y->op == IR_SQRT && model->type == IR_F32)
            return tw_ir_binary(b, IR_MUL, x, reciprocal_root(b, y->args[0]));
        // A divisor from outside the region is likely to serve many divisions.
        return real_value(x) != 1 && y->region != b->region ? times_reciprocal(b, model) : NULL;
    case IR_MATH: return model->imm == IR_MATH_POW ? fold_power(b, model) : NULL;
    default: return NULL;
    }
}

ir_inst *tw_fold_float(ir_builder *b, const ir_inst *model)
{
    ir_inst *exact = fold_exactly(b, model);
    return exact || !b->function->kernel.fast_math ? exact : fold_fast(b, model);
}

static bool is_single(const ir_inst *value)
{
    const ir_inst *constant = constant_in(value);
    if (!constant)
        return value->op == IR_FCONV;
    return convert_bits(IR_F64, IR_F32, convert_bits(IR_F32, IR_F64, constant->imm)) == constant->imm;
}

ir_inst *tw_fold_as_single(ir_builder *b, ir_inst *value)
{
    return is_single(value) ? tw_ir_convert(b, IR_FCONV, IR_F32, value) : NULL;
}

// A double has over twice a float's digits, so one of these on floats rounds alike with or without a stop at double.
static ir_inst *fold_narrowing(ir_builder *b, const ir_inst *wide)
{
    switch (wide->op) {
    case IR_FCONV: return wide->args[0];
    case IR_NEG:
    case IR_ABS:
    case IR_SQRT:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_RINT:
        return is_single(wide->args[0]) ? tw_ir_unary(b, wide->op, tw_fold_as_single(b, wide->args[0])) : NULL;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_DIV:
    case IR_MIN:
    case IR_MAX:
        if (!is_single(wide->args[0]) || !is_single(wide->args[1]))
            return NULL;
        ir_inst *first = tw_fold_as_single(b, wide->args[0]);
        return tw_ir_binary(b, wide->op, first, tw_fold_as_single(b, wide->args[1]));
    default: return NULL;
    }
}

ir_inst *tw_fold_conversion(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0];
    if (x->op == IR_SELECT && constant_in(x->args[1]) && constant_in(x->args[2])) {
        ir_inst *chosen = tw_ir_convert(b, model->op, model->type, x->args[1]);
        return tw_ir_ternary(b, IR_SELECT, x->args[0], chosen, tw_ir_convert(b, model->op, model->type, x->args[2]));
    }
    bool lacks_sign = ir_is_integer(x->type) && tw_fold_possible_bits(x) <= all_bits(x->type) / 2;
    switch (model->op) {
    case IR_TRUNC:
        for (int side = 0; side < 2 && x->op == IR_OR; side++)
            if ((uint32_t)tw_fold_possible_bits(x->args[side]) == 0)
                return tw_ir_resize(b, IR_I32, x->args[1 - side]);
        return x->op == IR_SEXT || x->op == IR_ZEXT ? x->args[0] : NULL;
    case IR_ZEXT: return lacks_sign ? tw_ir_convert(b, IR_SEXT, IR_I64, x) : NULL;
    case IR_ITOF:
        if (x->op == IR_SEXT || x->op == IR_ZEXT)
            return tw_ir_convert(b, x->op == IR_SEXT ? IR_ITOF : IR_UTOF, model->type, x->args[0]);
        return NULL;
    case IR_UTOF: return lacks_sign ? tw_ir_convert(b, IR_ITOF, model->type, x) : NULL;
    case IR_FTOI:
    case IR_FTOU:
        return x->op == IR_FTRUNC || (x->op == IR_FCONV && x->type == IR_F64)
                   ? tw_ir_convert(b, model->op, model->type, x->args[0])
                   : NULL;
    case IR_FCONV: return model->type == IR_F32 ? fold_narrowing(b, x) : NULL;
    case IR_BITCAST: return x->op == IR_BITCAST ? x->args[0] : NULL;
    default: return NULL;
    }
}
