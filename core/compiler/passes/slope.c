// Follows an index back to the ids. A factor that only the launch knows is taken to be near 1 if it is a float, as in
// resampling, and the length of a row if it is an integer.
#include "compiler/passes/slope.h"

#include <math.h>

enum { MOST_STEPS = 64, ROW_LENGTH = 1024 };

typedef struct {
    const tw_variances *variances;
    int steps;
} climber;

static double factor_of(const ir_inst *value)
{
    if (value->op != IR_CONST)
        return ir_is_float(value->type) ? 1 : ROW_LENGTH;
    return ir_is_float(value->type) ? tw_ir_const_real(value) : (double)ir_const_value(value);
}

static bool is_level(const climber *c, const ir_inst *value)
{
    return !(tw_variance_of(c->variances, value).axes & TW_AXIS_X);
}

static double climb(climber *c, const ir_inst *value);

static double product(climber *c, const ir_inst *x, const ir_inst *y)
{
    if (is_level(c, x))
        return climb(c, y) * factor_of(x);
    return is_level(c, y) ? climb(c, x) * factor_of(y) : NAN;
}

// Of an operation whose second operand is the same along the row.
static double by_level(ir_op op, double slope, const ir_inst *y)
{
    double width = y->type == IR_I64 ? 0x1p64 : 0x1p32;
    switch (op) {
    case IR_DIV:
    case IR_UDIV: return slope / factor_of(y);
    case IR_MULHI:
    case IR_UMULHI: return y->op == IR_CONST ? slope * (double)y->imm / width : slope / ROW_LENGTH;
    case IR_SHL: return y->op == IR_CONST ? ldexp(slope, (int)(y->imm % 64)) : NAN;
    case IR_SHR:
    case IR_SAR: return y->op == IR_CONST ? ldexp(slope, -(int)(y->imm % 64)) : slope;
    case IR_REM:
    case IR_UREM:
    case IR_AND:
    case IR_OR: return slope;
    default: return NAN;
    }
}

// NAN if there is none.
static double climb(climber *c, const ir_inst *value)
{
    tw_variance variance = tw_variance_of(c->variances, value);
    if (variance.kind == TW_STRIDE_EXACT)
        return (double)variance.stride;
    if (!ir_is(value, IR_ARITH) || ++c->steps > MOST_STEPS)
        return NAN;
    const ir_inst *x = value->args[value->op == IR_SELECT], *y = value->args[value->arg_count - 1];
    if ((value->op >= IR_SEXT && value->op <= IR_FCONV) || (value->op >= IR_FLOOR && value->op <= IR_RINT))
        return climb(c, x);
    switch (value->op) {
    case IR_ADD: return climb(c, x) + climb(c, y);
    case IR_SUB: return climb(c, x) - climb(c, y);
    case IR_MUL: return product(c, x, y);
    case IR_FMA: return product(c, x, value->args[1]) + climb(c, y);
    case IR_SELECT:
    case IR_MIN:
    case IR_MAX:
    case IR_UMIN:
    case IR_UMAX: {
        double first = climb(c, x), second = climb(c, y);
        return isnan(first) || fabs(first) > fabs(second) ? first : second;
    }
    default: return is_level(c, y) ? by_level(value->op, climb(c, x), y) : NAN;
    }
}

double tw_slope_of(const tw_variances *variances, const ir_inst *value)
{
    double slope = climb(&(climber){variances, 0}, value);
    return isnan(slope) ? INFINITY : fabs(slope);
}
