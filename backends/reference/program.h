// A kernel's unoptimised IR, decoded once into a flat list of steps over numbered registers.
#pragma once

#include "compiler/ir/ir.h"

typedef enum {
    STEP_INSTRUCTION, // any but the following; BLOCK, LOOP and IF only open their constructs
    STEP_ELSE,
    STEP_REPEAT, // ends a LOOP's body
    STEP_CLOSE,  // ends a BLOCK or an IF
} ref_step_kind;

typedef struct {
    ref_step_kind kind;
    const ir_inst *inst; // for the end of a region, its owner
    uint32_t *operands;  // registers
    uint32_t result;
    uint32_t region_end; // the step that ends the region around `inst`, where to go when no item is left
    uint32_t jump;       // of an IF, its ELSE; of an ELSE, its CLOSE; of a REPEAT, the first step of the body
    bool only_copies;    // of a LOAD and the STORE to private or group memory that is its only use
    bool only_merged;    // of a LOAD: some of its bits are stored back, as for a bit-field, and that is all
} ref_step;

typedef struct {
    const ir_inst *inst;
    uint32_t result;
} ref_leaf;

typedef struct {
    size_t offset; // in the group's memory, or in an item's
    bool is_shadow;
} ref_placement;

// The first registers are the IR's variables. A leaf that is the same for all items has a register of one lane, and
// those come last.
typedef struct {
    tw_context *context; // owns the program
    const tw_plan_info *plan;
    TW_LIST(ref_step) steps;
    TW_LIST(ref_leaf) item_leaves, launch_leaves;
    uint32_t wide_registers;
    uint32_t depth;            // of its deepest region
    ref_placement *placements; // by object
    size_t shared_size, private_size;
    uint32_t width; // the items of a batch: a group, or some consecutive items of a kernel without groups
} ref_program;

// The group's memory and that of so many items.
static inline size_t ref_memory_size(const ref_program *program, size_t items)
{
    return program->shared_size + items * program->private_size;
}

// Returns NULL, with `problem` set, when memory has run out. Free the result's context.
ref_program *tw_ref_decode(const tw_plan_info *plan, tw_problem *problem);
