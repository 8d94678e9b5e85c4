// Rules for arithmetic on integers.
#include "compiler/ir/fold.h"

static uint64_t possible_bits(const ir_inst *value, int depth)
{
    uint64_t all = all_bits(value->type);
    if (constant_in(value))
        return constant_in(value)->imm;
    if (value->op == IR_ARG || ir_is(value, IR_READS))
        return value->access.cell == IR_CELL_U8 ? UINT8_MAX : value->access.cell == IR_CELL_U16 ? UINT16_MAX : all;
    if (depth == 0)
        return all;
    ir_inst *const *args = value->args;
    switch (value->op) {
    case IR_AND: return possible_bits(args[0], depth - 1) & possible_bits(args[1], depth - 1);
    case IR_OR:
    case IR_XOR: return possible_bits(args[0], depth - 1) | possible_bits(args[1], depth - 1);
    case IR_SELECT: return possible_bits(args[1], depth - 1) | possible_bits(args[2], depth - 1);
    case IR_ZEXT: return possible_bits(args[0], depth - 1);
    case IR_TRUNC: return possible_bits(args[0], depth - 1) & all;
    case IR_SHL:
    case IR_SHR: {
        if (!constant_in(args[1]))
            return all;
        uint64_t bits = possible_bits(args[0], depth - 1), count = constant_in(args[1])->imm % bit_width(value->type);
        return value->op == IR_SHL ? bits << count & all : bits >> count;
    }
    default: return all;
    }
}

uint64_t tw_fold_possible_bits(const ir_inst *value)
{
    return possible_bits(value, 3);
}

static ir_inst *with_constant(ir_builder *b, ir_op op, ir_inst *x, uint64_t bits)
{
    return tw_ir_binary_int(b, op, x, (int64_t)bits);
}

static ir_inst *zero_like(ir_builder *b, const ir_inst *model)
{
    return constant_like(b, model, model->type, 0);
}

// (x op c) op d is x op (c op d).
static ir_inst *fold_associative(ir_builder *b, const ir_inst *model)
{
    ir_inst *inner = model->args[0];
    if (!constant_in(model->args[1]) || !constant_operand(inner, model->op))
        return NULL;
    return tw_ir_binary(b, model->op, inner->args[0], tw_ir_binary(b, model->op, inner->args[1], model->args[1]));
}

static ir_inst *fold_add(ir_builder *b, const ir_inst *model)
{
    if (equals(model->args[1], 0))
        return model->args[0];
    for (int side = 0; side < 2; side++) {
        ir_inst *x = model->args[side], *y = model->args[1 - side];
        if (x->op == IR_NEG)
            return tw_ir_binary(b, IR_SUB, y, x->args[0]);
        if (x->op == IR_SUB && x->args[1] == y)
            return x->args[0];
    }
    return fold_associative(b, model);
}

static ir_inst *fold_subtract(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0], *y = model->args[1];
    if (x == y)
        return zero_like(b, model);
    if (constant_in(y))
        return with_constant(b, IR_ADD, x, -constant_in(y)->imm);
    // Rounding down to a multiple, in the forms whose range the proof knows.
    if ((y->op == IR_REM || y->op == IR_UREM) && y->args[0] == x && constant_in(y->args[1]))
        return tw_ir_binary(b, IR_MUL, tw_ir_binary(b, y->op == IR_REM ? IR_DIV : IR_UDIV, x, y->args[1]), y->args[1]);
    if (y->op == IR_AND && y->args[0] == x && constant_in(y->args[1]))
        return with_constant(b, IR_AND, x, ~constant_in(y->args[1])->imm);
    if (equals(x, 0))
        return tw_ir_unary(b, IR_NEG, y);
    if (y->op == IR_NEG)
        return tw_ir_binary(b, IR_ADD, x, y->args[0]);
    for (int side = 0; side < 2; side++) {
        if (x->op == IR_ADD && x->args[side] == y)
            return x->args[1 - side];
        if (y->op == IR_ADD && y->args[side] == x)
            return tw_ir_unary(b, IR_NEG, y->args[1 - side]);
        if (x->op == IR_ADD && y->op == IR_ADD && x->args[side] == y->args[side])
            return tw_ir_binary(b, IR_SUB, x->args[1 - side], y->args[1 - side]);
    }
    return NULL;
}

static ir_inst *fold_multiply(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0], *y = model->args[1];
    if (equals(y, 0) || equals(y, 1))
        return equals(y, 0) ? y : x;
    return equals(y, -1) ? tw_ir_unary(b, IR_NEG, x) : fold_associative(b, model);
}

// Other constants wait for tw_pass_divide, since ranges are easier to find before it.
static ir_inst *fold_divide(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0], *y = model->args[1];
    const ir_inst *divisor = constant_in(y);
    bool is_signed = model->op == IR_DIV || model->op == IR_REM;
    bool is_quotient = model->op == IR_DIV || model->op == IR_UDIV;
    if (equals(x, 0) || equals(y, 0))
        return zero_like(b, model);
    if (equals(y, 1) || (is_signed && equals(y, -1)))
        return is_quotient ? tw_ir_binary(b, IR_MUL, x, y) : zero_like(b, model);
    if (is_signed || !divisor || !is_power_of_two(divisor->imm))
        return NULL;
    return is_quotient ? tw_ir_binary_int(b, IR_SHR, x, __builtin_ctzll(divisor->imm))
                       : with_constant(b, IR_AND, x, divisor->imm - 1);
}

// C makes a condition an integer: 1 or 0.
static ir_inst *condition_in(const ir_inst *value)
{
    return value->op == IR_SELECT && equals(value->args[1], 1) && equals(value->args[2], 0) ? value->args[0] : NULL;
}

static ir_inst *fold_bitwise(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0], *y = model->args[1];
    ir_op op = model->op;
    if (x == y)
        return op == IR_XOR ? zero_like(b, model) : x;
    if (equals(y, 0))
        return op == IR_AND ? y : x;
    if (equals(y, -1))
        return op == IR_AND ? x : op == IR_OR ? y : tw_ir_unary(b, IR_NOT, x);
    if (condition_in(x) && condition_in(y))
        return tw_ir_ternary(b, IR_SELECT, tw_ir_binary(b, op, x->args[0], y->args[0]), x->args[1], x->args[2]);
    if (op == IR_AND && constant_in(y)) {
        uint64_t mask = constant_in(y)->imm, bits = tw_fold_possible_bits(x);
        if (!(bits & ~mask) || !(bits & mask))
            return bits & mask ? x : zero_like(b, model);
        for (int side = 0; side < 2 && x->op == IR_OR; side++)
            if (!(tw_fold_possible_bits(x->args[side]) & mask))
                return tw_ir_binary(b, IR_AND, x->args[1 - side], y);
    }
    return fold_associative(b, model);
}

static ir_inst *fold_shift_pair(ir_builder *b, const ir_inst *model, uint64_t count)
{
    ir_inst *x = model->args[0];
    unsigned width = bit_width(model->type);
    const ir_inst *same = constant_operand(x, model->op), *left = constant_operand(x, IR_SHL);
    if (same && same->imm + count < width)
        return with_constant(b, model->op, x->args[0], same->imm + count);
    if (!left || left->imm != count)
        return NULL;
    if (model->op == IR_SHR)
        return with_constant(b, IR_AND, x->args[0], all_bits(model->type) >> count);
    ir_inst *narrow = x->args[0];
    bool is_extended =
        (narrow->op == IR_LOAD || narrow->op == IR_ARG) &&
        ((narrow->access.cell == IR_CELL_I8 && count <= 24) || (narrow->access.cell == IR_CELL_I16 && count <= 16));
    bool is_small = tw_fold_possible_bits(narrow) >> (width - count - 1) == 0;
    return model->op == IR_SAR && (is_extended || is_small) ? narrow : NULL;
}

static ir_inst *fold_shift(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0], *y = model->args[1];
    unsigned width = bit_width(model->type);
    const ir_inst *mask = constant_operand(y, IR_AND);
    if (equals(x, 0) || equals(y, 0))
        return x;
    if (mask && mask->imm % width == width - 1)
        return tw_ir_binary(b, model->op, x, y->args[0]);
    if (!constant_in(y))
        return NULL;
    uint64_t count = constant_in(y)->imm;
    if (count >= width)
        return with_constant(b, model->op, x, count % width);
    if (model->op == IR_SHL && constant_operand(x, IR_AND) &&
        !(~constant_in(x->args[1])->imm << count & all_bits(x->type)))
        return tw_ir_binary(b, IR_SHL, x->args[0], y);
    if (model->op == IR_SHR && tw_fold_possible_bits(x) >> count == 0)
        return zero_like(b, model);
    for (int side = 0; side < 2 && model->op == IR_SHR && x->op == IR_OR; side++)
        if (tw_fold_possible_bits(x->args[side]) >> count == 0)
            return tw_ir_binary(b, IR_SHR, x->args[1 - side], y);
    return fold_shift_pair(b, model, count);
}

ir_inst *tw_fold_integer(ir_builder *b, const ir_inst *model)
{
    ir_inst *x = model->args[0];
    switch (model->op) {
    case IR_ADD: return fold_add(b, model);
    case IR_SUB: return fold_subtract(b, model);
    case IR_MUL: return fold_multiply(b, model);
    case IR_DIV:
    case IR_UDIV:
    case IR_REM:
    case IR_UREM: return fold_divide(b, model);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return fold_bitwise(b, model);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return fold_shift(b, model);
    case IR_MIN:
    case IR_MAX:
    case IR_UMIN:
    case IR_UMAX: return x == model->args[1] ? x : fold_associative(b, model);
    case IR_NEG:
    case IR_NOT:
    case IR_BSWAP: return x->op == model->op ? x->args[0] : NULL;
    case IR_ABS: return x->op == IR_NEG || x->op == IR_ABS ? tw_ir_unary(b, IR_ABS, x->args[0]) : NULL;
    default: return NULL;
    }
}
