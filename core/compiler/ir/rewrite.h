// The frame of a pass: copies a function through a builder, and lets the pass replace what it cares about.
#pragma once

#include "compiler/ir/build.h"

typedef struct ir_rewriter ir_rewriter;

// Builds the new form of `old`, and returns its value, or NULL if it has none. The default is tw_ir_copy.
// It is also called for a leaf, at each use.
typedef ir_inst *ir_visitor(ir_rewriter *r, const ir_inst *old);

// To give a pass state of its own, make this the first member of a larger struct.
struct ir_rewriter {
    ir_builder b;
    const ir_function *old;
    ir_visitor *visit;
    ir_inst **map;   // by old id: the new value, or for a construct the new target of its BREAKs
    tw_arena *arena; // for the pass's side tables; freed by tw_ir_rewrite_end
};

// The new function starts with the old one's kernel, objects and variables, under the same indices.
void tw_ir_rewrite_begin(ir_rewriter *r, tw_context *context, const ir_function *old, ir_folding folding,
                         ir_visitor *visit);
// Visits each instruction of an old region, appending at the builder. A region may be visited more than once.
void tw_ir_rewrite_region(ir_rewriter *r, const ir_region *region);
// Visits one instruction, and maps it to the result.
ir_inst *tw_ir_rewrite_inst(ir_rewriter *r, const ir_inst *old);
ir_function *tw_ir_rewrite_end(ir_rewriter *r);
// Likewise, but gives NULL unless the pass has changed something.
ir_function *tw_ir_rewrite_end_if(ir_rewriter *r, bool changed);

// All three steps, for a pass that needs no side table.
ir_function *tw_ir_rewrite(ir_rewriter *r, tw_context *context, const ir_function *old, ir_folding folding,
                           ir_visitor *visit);

// The new value of an old one.
ir_inst *tw_ir_mapped(ir_rewriter *r, const ir_inst *old);
// Copies one instruction, visiting what is nested in it. Of an IF on a constant, only the side that is taken.
ir_inst *tw_ir_copy(ir_rewriter *r, const ir_inst *old);
