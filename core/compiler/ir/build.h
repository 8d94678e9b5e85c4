// Appends instructions to a function. A builder folds what it is given and reuses an equal pure value that is in scope,
// so a call may return an older instruction or a constant. What follows a BREAK or RETURN in its region is dropped.
#pragma once

#include "compiler/ir/ir.h"

typedef enum {
    IR_FOLD_CONSTANTS, // evaluates operations on constants, and nothing more
    IR_FOLD_ALL,       // also simplifies by fold.c's rules, and reuses values
} ir_folding;

typedef struct {
    ir_function *function;
    ir_region *region; // where the next instruction goes
    tw_location where; // given to new instructions
    ir_folding folding;
    struct ir_value_table *values;
} ir_builder;

ir_builder tw_ir_builder(ir_function *function, ir_folding folding);

// The general form, for any opcode but those with regions. Reads op, type, vector, args, arg_count, imm and the union.
ir_inst *tw_ir_emit(ir_builder *b, const ir_inst *model);

ir_inst *tw_ir_const(ir_builder *b, ir_type type, uint64_t bits);
ir_inst *tw_ir_int(ir_builder *b, ir_type type, int64_t value); // IR_BOOL and IR_OBJ too
ir_inst *tw_ir_float(ir_builder *b, ir_type type, double value);
ir_inst *tw_ir_leaf(ir_builder *b, ir_op op, uint64_t imm); // an id
ir_inst *tw_ir_arg(ir_builder *b, ir_cell cell, size_t offset);
ir_inst *tw_ir_grid_size(ir_builder *b, int dimension);

// The result's type, and whether it is a vector, follow from the operands.
ir_inst *tw_ir_unary(ir_builder *b, ir_op op, ir_inst *x);
ir_inst *tw_ir_binary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y);
ir_inst *tw_ir_binary_int(ir_builder *b, ir_op op, ir_inst *x, int64_t y);
ir_inst *tw_ir_ternary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y, ir_inst *z);
ir_inst *tw_ir_convert(ir_builder *b, ir_op op, ir_type type, ir_inst *x);
// Sign-extends or truncates an integer, if its type is not `type` already.
ir_inst *tw_ir_resize(ir_builder *b, ir_type type, ir_inst *x);

// An operation that is named by its `imm`, with `count` operands; a scalar.
ir_inst *tw_ir_op(ir_builder *b, ir_op op, ir_type type, uint64_t imm, size_t count, ir_inst *const *args);

ir_inst *tw_ir_load(ir_builder *b, ir_access access, ir_inst *object, ir_inst *index);
void tw_ir_store(ir_builder *b, ir_access access, ir_inst *object, ir_inst *index, ir_inst *value);

uint32_t tw_ir_variable(ir_builder *b, ir_type type); // a new scalar one, without a name
ir_inst *tw_ir_get(ir_builder *b, uint32_t variable);
void tw_ir_set(ir_builder *b, uint32_t variable, ir_inst *value);

// Each `open` appends a construct and moves the builder into its body, until tw_ir_close. An IF on a constant stays.
ir_inst *tw_ir_open(ir_builder *b, ir_op op, uint64_t imm); // BLOCK, LOOP or GANG
ir_inst *tw_ir_open_if(ir_builder *b, ir_inst *condition);
void tw_ir_else(ir_builder *b);
void tw_ir_close(ir_builder *b);
void tw_ir_break(ir_builder *b, ir_inst *target);
void tw_ir_break_if(ir_builder *b, ir_inst *condition, ir_inst *target);
void tw_ir_return(ir_builder *b);

// A loop in which `value` goes from one bound up to another. With only `value` set it is no loop, and one round.
typedef struct {
    ir_inst *value;
    uint32_t variable;
    int64_t step;
} ir_range;

ir_range tw_ir_open_range(ir_builder *b, ir_inst *from, ir_inst *to, int64_t step);
void tw_ir_close_range(ir_builder *b, ir_range range);

// Whether the builder's region has ended in a BREAK or RETURN.
bool tw_ir_ended(const ir_builder *b);

// Puts a SET into any region, even a closed one: before `before`, or at the region's end if that is NULL.
void tw_ir_insert_set(ir_builder *b, ir_region *region, ir_inst *before, uint32_t variable, ir_inst *value);

// fold.c: a simpler value that equals `model`, or NULL. It may build instructions, and may reorder the model's
// operands.
ir_inst *tw_ir_fold(ir_builder *b, ir_inst *model);
