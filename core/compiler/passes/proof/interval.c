// The interval of each integer operation.
#include "compiler/passes/proof/interval.h"

__extension__ typedef unsigned __int128 unsigned_wide;

// An interval that no type limits.
typedef struct {
    tw_wide low, high;
} span;

tw_interval tw_interval_of_cell(ir_cell cell)
{
    switch (cell) {
    case IR_CELL_I8: return (tw_interval){INT8_MIN, INT8_MAX};
    case IR_CELL_U8: return (tw_interval){0, UINT8_MAX};
    case IR_CELL_I16: return (tw_interval){INT16_MIN, INT16_MAX};
    case IR_CELL_U16: return (tw_interval){0, UINT16_MAX};
    default: return interval_of_type(tw_ir_cell_type(cell));
    }
}

static tw_wide least(tw_wide a, tw_wide b)
{
    return a < b ? a : b;
}

static tw_wide most(tw_wide a, tw_wide b)
{
    return a > b ? a : b;
}

static int width_of(ir_type type)
{
    return type == IR_I64 ? 64 : 32;
}

static tw_wide power_of_two(tw_wide exponent)
{
    return (tw_wide)1 << exponent;
}

static span corners(tw_wide a, tw_wide b, tw_wide c, tw_wide d)
{
    return (span){least(least(a, b), least(c, d)), most(most(a, b), most(c, d))};
}

static tw_wide magnitude(span x)
{
    return most(-x.low, x.high);
}

// Wraps a span into the type, which keeps it whole only if it crosses no edge.
static tw_interval wrap(ir_type type, span x)
{
    int width = width_of(type);
    tw_wide turns = (x.low + power_of_two(width - 1)) >> width, shift = turns * power_of_two(width);
    if (x.high - shift >= power_of_two(width - 1))
        return interval_of_type(type);
    return (tw_interval){(int64_t)(x.low - shift), (int64_t)(x.high - shift)};
}

static span as_unsigned(ir_type type, span x)
{
    tw_wide modulus = power_of_two(width_of(type));
    return x.low >= 0 ? x : x.high < 0 ? (span){x.low + modulus, x.high + modulus} : (span){0, modulus - 1};
}

static span product(span x, span y)
{
    return corners(x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high);
}

// A divisor of 0 gives 0.
static span quotient(span x, span y)
{
    if (y.low < 0)
        return (span){-magnitude(x), magnitude(x)};
    tw_wide low = most(y.low, 1), high = most(y.high, 1);
    span q = corners(x.low / low, x.low / high, x.high / low, x.high / high);
    return y.low == 0 ? (span){least(q.low, 0), most(q.high, 0)} : q;
}

static span remainder_of(span x, span y)
{
    if (x.low >= 0 && x.high < y.low)
        return x;
    tw_wide limit = most(magnitude(y) - 1, 0);
    return (span){least(most(x.low, -limit), 0), most(least(x.high, limit), 0)};
}

static span high_product(span x, span y, int width)
{
    return (span){(tw_wide)((unsigned_wide)x.low * (unsigned_wide)y.low >> width),
                  (tw_wide)((unsigned_wide)x.high * (unsigned_wide)y.high >> width)};
}

// The least 2^n - 1 that is at least `x`, which is not negative.
static tw_wide ones_over(tw_wide x)
{
    return x ? power_of_two(64 - __builtin_clzll((uint64_t)x)) - 1 : 0;
}

static bool clears_low_bits(span mask)
{
    return mask.low == mask.high && mask.low < 0 && (-mask.low & (-mask.low - 1)) == 0;
}

static span bitwise(ir_op op, span x, span y, span whole)
{
    if (op == IR_AND) {
        if (clears_low_bits(y))
            return (span){x.low & y.low, x.high & y.low};
        if (x.low < 0 && y.low < 0)
            return whole;
        return (span){0, x.low < 0 ? y.high : y.low < 0 ? x.high : least(x.high, y.high)};
    }
    if (x.low < 0 || y.low < 0)
        return whole;
    tw_wide high = least(x.high | ones_over(y.high), y.high | ones_over(x.high));
    return (span){op == IR_OR ? most(x.low, y.low) : 0, least(high, x.high + y.high)};
}

static span shift_counts(span count, int width)
{
    if (count.low == count.high)
        return (span){count.low & (width - 1), count.low & (width - 1)};
    return count.low >= 0 && count.high < width ? count : (span){0, width - 1};
}

static span shifted_left(span x, span count)
{
    return product(x, (span){power_of_two(count.low), power_of_two(count.high)});
}

static span shifted_right(span x, span count)
{
    return corners(x.low >> count.low, x.low >> count.high, x.high >> count.low, x.high >> count.high);
}

static span evaluate(ir_op op, ir_type from, span x, span y, span whole)
{
    int width = width_of(from);
    span ux = as_unsigned(from, x), uy = as_unsigned(from, y);
    switch (op) {
    case IR_ADD: return (span){x.low + y.low, x.high + y.high};
    case IR_SUB: return (span){x.low - y.high, x.high - y.low};
    case IR_MUL: return product(x, y);
    case IR_DIV: return quotient(x, y);
    case IR_UDIV: return quotient(ux, uy);
    case IR_REM: return remainder_of(x, y);
    case IR_UREM: return remainder_of(ux, uy);
    case IR_UMULHI: return high_product(ux, uy, width);
    case IR_NEG: return (span){-x.high, -x.low};
    case IR_NOT: return (span){~x.high, ~x.low};
    case IR_ABS: return (span){most(most(x.low, -x.high), 0), magnitude(x)};
    case IR_MIN: return (span){least(x.low, y.low), least(x.high, y.high)};
    case IR_MAX: return (span){most(x.low, y.low), most(x.high, y.high)};
    case IR_UMIN: return (span){least(ux.low, uy.low), least(ux.high, uy.high)};
    case IR_UMAX: return (span){most(ux.low, uy.low), most(ux.high, uy.high)};
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(op, x, y, whole);
    case IR_SHL: return shifted_left(x, shift_counts(y, width));
    case IR_SHR: return shifted_right(ux, shift_counts(y, width));
    case IR_SAR: return shifted_right(x, shift_counts(y, width));
    case IR_POPCOUNT: return (span){0, width};
    case IR_CLZ:
    case IR_CTZ: return (span){0, ux.low > 0 ? width - 1 : width};
    case IR_SEXT:
    case IR_TRUNC: return x;
    case IR_ZEXT: return ux;
    default: return whole;
    }
}

tw_interval tw_interval_eval(ir_op op, ir_type type, ir_type from, tw_interval x, tw_interval y)
{
    tw_interval whole = interval_of_type(type);
    return wrap(type, evaluate(op, from, (span){x.low, x.high}, (span){y.low, y.high}, (span){whole.low, whole.high}));
}

static tw_interval interval_of_value(const tw_interval *known, const ir_inst *value)
{
    if (value->op == IR_CONST)
        return (tw_interval){ir_const_value(value), ir_const_value(value)};
    if (value->op == IR_LOAD || value->op == IR_ARG)
        return tw_interval_of_cell(value->access.cell);
    const ir_inst *last = ir_is(value, IR_ARITH) ? value->args[value->arg_count - 1] : NULL;
    if (!last || !ir_is_integer(last->type))
        return interval_of_type(value->type);
    if (value->op == IR_SELECT)
        return interval_hull(known[value->args[1]->id], known[last->id]);
    return tw_interval_eval(value->op, value->type, last->type, known[value->args[0]->id], known[last->id]);
}

const tw_interval *tw_interval_of_values(tw_arena *arena, const ir_function *function)
{
    tw_interval *known = TW_NEW_ARRAY(arena, tw_interval, function->inst_count);
    IR_WALK(inst, &function->body) {
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (ir_is(inst->args[i], IR_LEAF) && ir_is_integer(inst->args[i]->type))
                known[inst->args[i]->id] = interval_of_value(known, inst->args[i]);
        if (ir_is_integer(inst->type))
            known[inst->id] = interval_of_value(known, inst);
    }
    return known;
}
