// What the files of folding rules share. Each rule takes a model whose constant, if its operands commute, is the
// second, and returns an equal value or NULL. The rules hold for vectors too.
#pragma once

#include "compiler/ir/build.h"

ir_inst *tw_fold_integer(ir_builder *b, const ir_inst *model);
ir_inst *tw_fold_float(ir_builder *b, const ir_inst *model);
ir_inst *tw_fold_conversion(ir_builder *b, const ir_inst *model);
ir_inst *tw_fold_comparison(ir_builder *b, const ir_inst *model);
ir_inst *tw_fold_logic(ir_builder *b, const ir_inst *model);
ir_inst *tw_fold_select(ir_builder *b, const ir_inst *model);

// The bits of an integer that may be set.
uint64_t tw_fold_possible_bits(const ir_inst *value);
// The IR_F32 that an IR_F64 is known to equal, or NULL.
ir_inst *tw_fold_as_single(ir_builder *b, ir_inst *value);

// The constant that a value is in every lane, or NULL.
static inline const ir_inst *constant_in(const ir_inst *value)
{
    const ir_inst *scalar = value->op == IR_SPLAT ? value->args[0] : value;
    return scalar->op == IR_CONST ? scalar : NULL;
}

static inline bool equals(const ir_inst *value, int64_t number)
{
    return constant_in(value) && ir_const_value(constant_in(value)) == number;
}

// The constant that is the second operand of an `op`, or NULL if the value is something else.
static inline const ir_inst *constant_operand(const ir_inst *value, ir_op op)
{
    return value->op == op ? constant_in(value->args[1]) : NULL;
}

// A constant that is a vector if `shape` is.
static inline ir_inst *constant_like(ir_builder *b, const ir_inst *shape, ir_type type, uint64_t bits)
{
    ir_inst *constant = tw_ir_const(b, type, bits);
    return shape->vector ? tw_ir_unary(b, IR_SPLAT, constant) : constant;
}

static inline unsigned bit_width(ir_type type)
{
    return ir_is_wide(type) ? 64 : 32;
}

static inline uint64_t all_bits(ir_type type)
{
    return ir_is_wide(type) ? UINT64_MAX : UINT32_MAX;
}

static inline bool is_power_of_two(uint64_t x)
{
    return x && !(x & (x - 1));
}
