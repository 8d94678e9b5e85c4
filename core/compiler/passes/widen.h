// Widening: from the code of one item to the code of a gang of items that one thread runs.
//
// The body of an IR_GANG runs for `lanes * parts_x` by `parts_y` items, where `lanes` is ir_kernel.lanes, and GANG_ID
// tells them apart. A part is one vector of items, or one item if `lanes` is 1. All that lies outside a GANG is the
// same for all of them. Inside:
//   - a BREAK whose target is the GANG ends one item, but a RETURN, or a BREAK to further out, ends all of them;
//   - no variable is set that is read outside, and private objects are the thread's, not an item's;
//   - of the items that reach a REPORT together, only the lowest need make it;
//   - a BARRIER or FENCE runs once for the whole gang;
//   - a warp operation needs a gang of exactly one warp, row by row, in vectors, with all items taking part; or,
//     if `lanes` is 1, items that have one lane in different warps of the hardware.
#pragma once

#include "compiler/passes/passes.h"

enum {
    TW_GANG_MAX_PARTS = 32,
    TW_GANG_BLOCK_CELLS = 4, // neighbouring 32-bit cells that an item moves at once on a CPU
};

// A GANG's `imm`.
typedef struct {
    uint8_t parts_x, parts_y;
    bool compact;   // prefer less code: make no mask-free copies of divergent code
    bool streaming; // mark whole-vector stores to views that the kernel never reads as streaming
    bool turned;    // its columns, not its rows, come first in the order of items
} tw_gang_shape;

static inline uint64_t tw_gang_shape_bits(tw_gang_shape shape)
{
    return (uint64_t)(shape.parts_x | shape.parts_y << 8 | shape.compact << 16 | shape.streaming << 17 |
                      shape.turned << 18);
}

static inline tw_gang_shape tw_gang_shape_of(const ir_inst *gang)
{
    return (tw_gang_shape){(uint8_t)gang->imm, (uint8_t)(gang->imm >> 8), gang->imm >> 16 & 1, gang->imm >> 17 & 1,
                           gang->imm >> 18 & 1};
}

// Needs normal form and no CHECK. Leaves no GANG and no normal form: run tw_tidy next.
// Values that all items share stay scalar, consecutive accesses become vector accesses, and divergent control flow runs
// under masks. An item that is masked off stores nothing and reads nothing that could fault, and a shared access
// happens only if some item is active.
tw_pass tw_pass_widen;
