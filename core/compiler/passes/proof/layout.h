// Facts about where a launch's views lie, and about the shape of its grid.
#pragma once

#include "compiler/ir/build.h"

// The first word of a set of facts begins with two bytes of these.
enum {
    TW_FACT_SMALL_GRID = 1 << 0,
    // See tw_grid_hints.
    TW_FACT_HAS_ROWS = 1 << 1,
    TW_FACT_NARROW = 1 << 2,
    TW_FACT_LARGE = 1 << 3,
    TW_FACT_STREAMING = 1 << 4,
    TW_FACT_HUGE = 1 << 5,
    TW_FACT_VAST = 1 << 6,
    TW_FACT_SHORT_ROWS = 1 << 7,
    TW_FACT_TINY_ROWS = 1 << 8,
    TW_FACT_TINY_PLANES = 1 << 9,
    TW_FACT_SPARSE_PLANES = 1 << 10,
    TW_FACT_FEW_ROWS = 1 << 11,
};

// A byte of these follows for each view that the kernel uses.
enum {
    TW_VIEW_DENSE = 1 << 0,  // the last stride is the element's size
    TW_VIEW_PACKED = 1 << 1, // the strides that constant extents give a dense array are the view's own
    // Its lengths, its strides and the distance to each of its bytes, in units of the element's alignment, are at
    // most 2^30.
    TW_VIEW_SMALL = 1 << 2,
    TW_VIEW_ALIGNED = 1 << 3,   // element 0, and each stride that the facts above leave open, to 16 bytes
    TW_VIEW_UNALIASED = 1 << 4, // see tw_object
    TW_VIEW_SHORT = 1 << 5,     // likewise
};

// After those comes a byte with a bit for each of a few *pitches*, the parameters that an index multiplies by, as
// `width` in `y * width + x`: that many elements make a multiple of 16 bytes.

typedef struct tw_layout_facts tw_layout_facts;

// `args` holds the specialised values.
tw_layout_facts *tw_layout_facts_new(tw_arena *arena, const ir_function *function, const void *args);
size_t tw_layout_facts_words(const tw_layout_facts *layout);
void tw_layout_facts_prove(const tw_layout_facts *layout, const void *args, uint64_t *facts);
// Sets the given facts of the grid, and of each view those of `view` that mean something for it. Pitches go with
// TW_VIEW_ALIGNED.
void tw_layout_facts_suppose(const tw_layout_facts *layout, unsigned grid, unsigned view, uint64_t *facts);

// Notes the facts in a function's kernel and objects.
void tw_layout_facts_describe(const tw_layout_facts *layout, const uint64_t *facts, ir_function *function);
// What the facts make of an IR_ARG, or NULL if they tell nothing of it.
ir_inst *tw_layout_facts_argument(const tw_layout_facts *layout, const uint64_t *facts, ir_builder *b,
                                  const ir_inst *arg);

static inline size_t view_length_offset(const tw_param *view, int dimension)
{
    return view->offset + offsetof(tw_abi_view, dims) + (size_t)dimension * 2 * sizeof(int64_t);
}

static inline size_t view_stride_offset(const tw_param *view, int dimension)
{
    return view_length_offset(view, dimension) + sizeof(int64_t);
}
