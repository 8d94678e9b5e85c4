// What the files of tw_lower_groups share.
//
// A *meeting* is a group- or warp-wide operation. After lowering, all the items that a meeting is for run it together,
// so those that the source would have elsewhere tag along, *inactive*. They follow the *skeleton*: the meetings, the
// constructs around them, and the exits that all of those items take together. Of what lies between, they run only
// what has no effect. Any other exit from a construct with a meeting is *deferred*: the item turns inactive until the
// skeleton reaches the exit's target.
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

// ---- uniformity.c ----

// Among which items a value may differ, counting the inactive ones too.
typedef enum { TW_SAME_IN_GROUP, TW_SAME_IN_WARP, TW_VARIES } tw_spread;

typedef struct {
    // Of a value. Of a construct: how items may differ in the side that they take, or in where and when they leave it.
    tw_spread spread;
    // The most that a meeting, or a construct with meetings, can bear of that; TW_VARIES for all else.
    tw_spread tolerance;
    bool masked;   // some items may be inactive when it starts
    bool skeleton; // see above
    bool deferred; // of a BREAK or RETURN
    bool leaks;    // it is a deferred exit, or holds one whose target is outside it
    bool is_short; // of a LOOP: it ends within a few rounds, whatever the arguments and the data
} tw_convergence;

typedef struct {
    const ir_inst *owner; // the construct that it is a phi of
    bool is_carried;      // from one round of a loop to the next, rather than out of its owner
    tw_spread spread;
} tw_phi;

typedef struct {
    tw_convergence *insts; // by id
    tw_phi *phis;          // by variable
} tw_uniformity;

// Needs normal form. With `returns_are_free`, no RETURN is deferred.
tw_uniformity tw_find_uniformity(tw_arena *arena, const ir_function *function, bool native_warps,
                                 bool returns_are_free);

// Whether items part ways in a construct whose meetings need them together.
static inline bool convergence_is_lost(const tw_convergence *construct)
{
    return construct->spread > construct->tolerance;
}

// Whether a round of a loop may start with inactive items.
static inline bool convergence_masks_rounds(const tw_convergence *loop)
{
    return loop->masked || loop->leaks || convergence_is_lost(loop);
}

// ---- short_loops.c ----

// `values` and `known` are scratch space, by id; `known` is all false before and after.
bool tw_loop_is_short(const ir_inst *loop, int most_rounds, uint64_t *values, bool *known);

// ---- meetings.c: a meeting, for items that all run it together ----

typedef struct {
    ir_builder *b;
    bool native_warps;
    uint32_t items;                            // with those that pad the last warp
    uint32_t round;                            // a variable that counts the exchanges through group memory
    uint32_t buffers[3][sizeof(uint64_t) + 1]; // objects, by use and by size of cell; 0 until needed
    bool warps_are_gangs;                      // so what the items of one share is computed once
} tw_meetings;

// At the start of the function.
tw_meetings tw_meetings_begin(ir_builder *b, bool native_warps, uint32_t items);
// Builds the meeting `old` on new operands. `index_is_uniform` is about the second operand of a broadcast.
ir_inst *tw_meet(tw_meetings *m, const ir_inst *old, ir_inst *const *operands, ir_inst *active, bool index_is_uniform);
// The same in all items of the group or warp: true if any is active, and seldom otherwise.
ir_inst *tw_vote(tw_meetings *m, tw_spread among, ir_inst *active);
// The lane that a shuffle reads from; 32 or more, unsigned, if it lies outside the warp.
ir_inst *tw_shuffle_source(ir_builder *b, ir_shuffle shuffle, ir_inst *lane, ir_inst *n);

// ---- converge.c ----

ir_function *tw_converge(const tw_pipeline *p, const tw_uniformity *uniformity, bool native_warps, uint32_t items);
