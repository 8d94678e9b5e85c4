// One part of a pure instruction, in a cheaper form where its operands' ranges or variances allow one.
#include "compiler/passes/widen/gang.h"

static bool fits_half(const gang *g, const ir_inst *old)
{
    return interval_within(g->ranges[old->id], (tw_interval){INT16_MIN, INT16_MAX});
}

// Processors multiply 16-bit factors twice as fast. One of them must have zeros in its high half.
static bool has_short_factors(const gang *g, const ir_inst *old)
{
    if (old->op != IR_MUL || old->type != IR_I32 || !g->on_cpu || !fits_half(g, old->args[0]) ||
        !fits_half(g, old->args[1]))
        return false;
    const ir_inst *y = old->args[1];
    return y->op == IR_CONST ? __builtin_popcountll(y->imm) > 1
                             : g->ranges[y->id].low >= 0 || g->ranges[old->args[0]->id].low >= 0;
}

static ir_inst *multiply_halves(gang *g, const ir_inst *old, uint32_t part)
{
    const ir_inst *y = old->args[1];
    ir_inst *second = y->op == IR_CONST ? tw_gang_spread(g, tw_ir_const(&g->r.b, IR_I32, y->imm & UINT16_MAX))
                                        : tw_gang_part(g, y, part);
    return tw_gang_within_lanes(g, IR_HALVES, IR_FMA, tw_gang_part(g, old->args[0], part), second);
}

// Multiplies by a reciprocal that falls just short, and so leaves the quotient at most 1 too small.
static ir_inst *divide_unsigned(gang *g, ir_inst *x, ir_inst *divisor, bool wants_quotient)
{
    ir_builder *b = &g->r.b;
    ir_inst *inverse = tw_ir_binary(b, IR_UDIV, tw_ir_int(b, IR_I32, -1), divisor), *y = tw_gang_spread(g, divisor);
    ir_inst *quotient = tw_ir_binary(b, IR_UMULHI, x, tw_gang_spread(g, inverse));
    ir_inst *rest = tw_ir_binary(b, IR_SUB, x, tw_ir_binary(b, IR_MUL, quotient, y));
    ir_inst *result = wants_quotient ? tw_ir_ternary(b, IR_SELECT, tw_ir_binary(b, IR_ULE, y, rest),
                                                     tw_ir_binary_int(b, IR_ADD, quotient, 1), quotient)
                                     : tw_ir_binary(b, IR_UMIN, rest, tw_ir_binary(b, IR_SUB, rest, y));
    ir_inst *kept =
        tw_ir_ternary(b, IR_SELECT, tw_ir_binary_int(b, IR_EQ, divisor, 0), divisor, tw_ir_int(b, IR_I32, -1));
    return tw_ir_binary(b, IR_AND, result, tw_gang_spread(g, kept));
}

static ir_inst *divide_by_scalar(gang *g, ir_op op, ir_inst *x, ir_inst *divisor)
{
    ir_builder *b = &g->r.b;
    if (op == IR_UDIV || op == IR_UREM)
        return divide_unsigned(g, x, divisor, op == IR_UDIV);
    ir_inst *size = divide_unsigned(g, tw_ir_unary(b, IR_ABS, x), tw_ir_unary(b, IR_ABS, divisor), op == IR_DIV);
    ir_inst *sign =
        tw_ir_binary_int(b, IR_SAR, op == IR_DIV ? tw_ir_binary(b, IR_XOR, x, tw_gang_spread(g, divisor)) : x, 31);
    return tw_ir_binary(b, IR_SUB, tw_ir_binary(b, IR_XOR, size, sign), sign);
}

ir_inst *tw_gang_compute_part(gang *g, const ir_inst *old, uint32_t part)
{
    if (has_short_factors(g, old))
        return multiply_halves(g, old, part);
    bool shifts = old->op == IR_SHL || old->op == IR_SHR || old->op == IR_SAR;
    bool divides = old->op >= IR_DIV && old->op <= IR_UREM && old->type == IR_I32 && g->lanes > 1;
    bool by_scalar = (shifts || divides) && !(gang_variance(g, old->args[1]).axes & TW_AXIS_X);
    ir_inst *args[3] = {0};
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i] = by_scalar && i == 1 ? tw_gang_base(g, old->args[i], part / g->shape.parts_x)
                                      : tw_gang_part(g, old->args[i], part);
    return divides && by_scalar ? divide_by_scalar(g, old->op, args[0], args[1])
                                : tw_gang_emit(g, old, args, g->lanes > 1);
}
