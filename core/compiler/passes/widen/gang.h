// The state of tw_pass_widen, shared by its files.
//
// An old value has one of three new forms, by its variance: one scalar; for an exact stride, a scalar for the first
// item of each row; or a value for each part. Part p is column p % parts_x of row p / parts_x.
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/proof/interval.h"
#include "compiler/passes/variance.h"
#include "compiler/passes/widen.h"

enum { GANG_MAX_LANES = 16, GANG_MAX_INTERLEAVED = 4 };

// The items that are active.
typedef struct {
    bool full; // all of them, as is known while compiling; `parts` is unset then
    ir_inst *parts[TW_GANG_MAX_PARTS];
} gang_mask;

// What control.c knows of an old construct.
typedef struct {
    uint32_t size;             // the instructions in it
    bool gains_if_full;        // it holds an access that is cheaper without a mask
    bool has_left;             // `left` is in use
    uint32_t left;             // the first of the variables that hold the items which have broken out of it
    TW_LIST(uint32_t) blended; // the variables that items set in it at different times
} gang_construct;

typedef struct gang_block gang_block;

typedef struct {
    ir_rewriter r;
    const tw_variances *variances;
    const tw_interval *ranges;   // by old id
    ir_inst ***forms;            // by old id: the rows or parts
    ir_inst ***words;            // by old id: of a narrow load, its cells as packed.c wants them, or NULL
    uint32_t *variables;         // by old variable: 1 + the first of its new ones
    gang_construct **constructs; // by old id
    gang_block **blocks;         // by the old id of an access
    bool *is_used;               // by old id
    bool *ran_in_full;           // by the old id of a load: it had no mask in the copy being made
    bool *is_loaded_early;       // likewise: chunks.c has made it with one before it
    uint8_t *guess_depths;       // by old id: not 0 if guess.c can test its stride; then its parts are made where used
    bool *is_written;            // by object
    bool *is_read;               // by object
    uint32_t lanes;
    bool on_cpu;       // vector accesses need no alignment, and few threads compete for an atomic
    uint32_t exchange; // the object through which lanes swap values, or 0

    // Of the gang being widened:
    tw_gang_shape shape;
    uint32_t parts;
    gang_mask mask;
    uint32_t mask_variables;                   // the first of those that also hold `mask`, across jumps
    ir_inst *attempt;                          // the new construct that it leaves if it is not regular
    ir_inst *waiting;                          // the innermost new construct at whose end other items wait
    uint32_t budget;                           // old instructions that may still be copied for a mask-free path
    const ir_inst *held[GANG_MAX_INTERLEAVED]; // strided stores that wait for their neighbours
    uint32_t held_count;
} gang;

static inline tw_variance gang_variance(const gang *g, const ir_inst *old)
{
    return tw_variance_of(g->variances, old);
}

// The rows in which a value differs: all, or 1.
static inline uint32_t gang_rows(const gang *g, tw_variance variance)
{
    return variance.axes & TW_AXIS_Y ? g->shape.parts_y : 1;
}

// ---- values.c ----

// Of a value with an exact stride: its scalar in the first item of a row.
ir_inst *tw_gang_base(gang *g, const ir_inst *old, uint32_t row);
// Of any value: one part.
ir_inst *tw_gang_part(gang *g, const ir_inst *old, uint32_t part);
void tw_gang_define_base(gang *g, const ir_inst *old, uint32_t row, ir_inst *value);
void tw_gang_define_part(gang *g, const ir_inst *old, uint32_t part, ir_inst *value);

// A scalar in every lane of a part.
ir_inst *tw_gang_spread(gang *g, ir_inst *scalar);
// A part from a scalar for each lane.
ir_inst *tw_gang_pack(gang *g, ir_inst **lanes);
// A part whose lanes count from `first`, in steps of `stride`.
ir_inst *tw_gang_steps(gang *g, ir_type type, int64_t first, int64_t stride);
// Lane l of the result is lane from[l] of the sources' lanes, taken one after another.
ir_inst *tw_gang_permute(gang *g, ir_inst *const *sources, const uint32_t *from);
// `count` new variables, each of a part or of a scalar. Returns the first.
uint32_t tw_gang_new_variables(gang *g, ir_type type, bool of_parts, uint32_t count);
// `pieces` is IR_HALVES or IR_QUARTERS.
ir_inst *tw_gang_within_lanes(gang *g, ir_op pieces, ir_op op, ir_inst *x, ir_inst *y);
// Copies `old` with other operands.
ir_inst *tw_gang_emit(gang *g, const ir_inst *old, ir_inst **args, bool vector);

void tw_gang_compute(gang *g, const ir_inst *old); // a pure instruction, or GANG_ID
void tw_gang_get(gang *g, const ir_inst *old);
void tw_gang_set(gang *g, const ir_inst *old);
void tw_gang_clear_variable(gang *g, uint32_t old_variable);

// ---- arithmetic.c ----

ir_inst *tw_gang_compute_part(gang *g, const ir_inst *old, uint32_t part);

// ---- guess.c ----

// If `holds`, a row begins at `first` and has the value's likely stride.
typedef struct {
    ir_inst *first, *holds;
} gang_guess;

// Returns whether a pure instruction's stride can be tested, and notes that in guess_depths.
bool tw_gang_note_guess(gang *g, const ir_inst *old);
gang_guess tw_gang_guess(gang *g, const ir_inst *old, uint32_t row);
// Of a value whose stride is assumed: the first item of a row.
ir_inst *tw_gang_assumed_base(gang *g, const ir_inst *old, uint32_t row);
// Leaves for `attempt` unless the comparison is the same all along a row.
void tw_gang_test_parallel(gang *g, const ir_inst *compare, uint32_t row);
void tw_gang_test_assumptions(gang *g, const ir_inst *old); // GANG_IS_REGULAR

// ---- masks.c ----

ir_inst *tw_gang_mask_part(gang *g, const gang_mask *mask, uint32_t part);
// The items of `mask` in which `condition` is `truth`.
gang_mask tw_gang_mask_where(gang *g, const gang_mask *mask, const ir_inst *condition, bool truth);
gang_mask tw_gang_mask_union(gang *g, const gang_mask *a, const gang_mask *b);
gang_mask tw_gang_mask_none(gang *g);
gang_mask tw_gang_mask_load(gang *g, uint32_t variables);
void tw_gang_mask_store(gang *g, uint32_t variables, const gang_mask *mask);
// Scalar tests of `count` parts.
ir_inst *tw_gang_any(gang *g, ir_inst *const *parts, uint32_t count);
ir_inst *tw_gang_all(gang *g, ir_inst *const *parts, uint32_t count);
// Whether `condition` is `truth` in any item of `mask`, which has one at least.
ir_inst *tw_gang_any_where(gang *g, const gang_mask *mask, const ir_inst *condition, bool truth);
// IR_I32: a bit for each lane.
ir_inst *tw_gang_bits(gang *g, ir_inst *part);
// A test without vectors that holds only if `condition` is `truth` in all items, or NULL if there is none.
ir_inst *tw_gang_surely(gang *g, const ir_inst *condition, bool truth);
// Opens an IF on a scalar that is seldom false.
void tw_gang_open_if_usual(gang *g, ir_inst *condition);

// ---- control.c ----

void tw_gang_survey(gang *g, const ir_region *region, gang_construct *around);
void tw_gang_run(gang *g, const ir_inst *old); // a whole GANG

// ---- memory.c ----

void tw_gang_load(gang *g, const ir_inst *old);
// One active item's value, loaded again, which is quicker than taking it out of a vector; or NULL if it cannot be.
ir_inst *tw_gang_reload(gang *g, const ir_inst *old, uint32_t part, uint32_t lane);
// Loads, or stores if `words` is not NULL, one vector of the cells of a row, packed.
ir_inst *tw_gang_access_words(gang *g, const ir_inst *old, uint32_t row, uint32_t vector, ir_inst *words);

// ---- records.c ----

void tw_gang_store(gang *g, const ir_inst *old);
// Carries out the held stores, unless `next`, which may be NULL, can go before them.
void tw_gang_release_stores(gang *g, const ir_inst *next);

// ---- blocks.c ----

// Notes the block, if there is one, whose first access in the order of the text is `first`.
void tw_gang_find_block(gang *g, const ir_inst *first);
// Returns whether the access is done with, as part of a block.
bool tw_gang_move_block(gang *g, const ir_inst *old);

// ---- chunks.c ----

// Whether an access should go through the two below where it has a mask.
bool tw_gang_moves_chunks(const gang *g, const ir_inst *access);
// Also makes the loads of neighbouring cells that follow it.
void tw_gang_load_chunks(gang *g, const ir_inst *first);
void tw_gang_store_chunks(gang *g, const ir_inst *store, uint32_t rows);

// ---- packed.c ----

// Loads a narrow access in packed form too, where it can; whichever form goes unused is dead code.
void tw_gang_load_packed(gang *g, const ir_inst *old);
// Returns whether it could.
bool tw_gang_store_packed(gang *g, const ir_inst *old);

// ---- lanes.c ----

// Runs an instruction for each active item in turn.
void tw_gang_each_item(gang *g, const ir_inst *old);
void tw_gang_atomic(gang *g, const ir_inst *old);
// Combines lane l with lane l ^ n, for n from half of all the lanes down to 1. Overwrites `parts`.
ir_inst *tw_gang_reduce(gang *g, ir_op op, ir_inst **parts, uint32_t count);

// ---- warps.c ----

void tw_gang_warp(gang *g, const ir_inst *old);
