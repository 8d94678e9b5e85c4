// The passes, and the order they run in.
#pragma once

#include "compiler/ir/rewrite.h"

// One run of passes over a function.
typedef struct {
    tw_context *context;
    const ir_function *function; // the latest
    ir_function *owned;          // the latest, unless that is the one the run began with
    int level;
    const tw_target *target; // NULL until the run is for one
    bool trace;              // prints the IR after each pass, on standard error
} tw_pipeline;

// A pass reads `p->function`, and returns a new function, or NULL if it has nothing to change.
typedef ir_function *tw_pass(const tw_pipeline *p);

// Makes `result`, if not NULL, the latest function, and frees the one before. Returns whether there was one.
bool tw_pipeline_take(tw_pipeline *p, ir_function *result, const char *pass);
#define TW_RUN(p, pass) tw_pipeline_take(p, pass(p), #pass)

// ---- optimise/: for every target ----

// From the front end's IR to the function that facts are about. At every level it leaves normal form, and accesses
// whose object is a constant.
void tw_optimise_plan(tw_pipeline *p);

// After facts are applied. From level 1 it leaves each access with the narrowest index that is right, IR_I32 if the
// object is small, and with constant factors and terms moved into its scale and offset.
void tw_optimise_variant(tw_pipeline *p);

// Normal form, folding, flat control flow where that is free, and no dead code. For use after any lowering, on vector
// code too. At level 0 it only gives normal form.
void tw_tidy(tw_pipeline *p);

// Needs nothing; leaves normal form.
tw_pass tw_pass_promote;

// For the very end, on vector code too: gives loops indices that a vendor's compiler can turn into moving pointers.
// Needs normal form, and keeps it.
tw_pass tw_pass_stride;

// ---- proof/: what is proved at launch ----

typedef struct tw_prover tw_prover;

// For the result of tw_optimise_plan, which must outlive it. At level 0 there are no facts, and at level 1 none that
// drop a check; see tw_unit_input.proves_once for `layout_only`. `args` holds the specialised values.
tw_prover *tw_prover_new(tw_context *context, const ir_function *function, int level, bool layout_only,
                         const void *args);
size_t tw_prover_words(const tw_prover *prover);
void tw_prover_prove(tw_prover *prover, const void *args, uint64_t *facts);
bool tw_prover_likely(const tw_prover *prover, size_t index, uint64_t *facts);
// `p->function` is the prover's own.
ir_function *tw_prover_apply(const tw_prover *prover, const tw_pipeline *p, const uint64_t *facts);

// The facts about the grid that choose how items are mapped. Each is only a hint: code is right for any grid.
typedef struct {
    bool has_rows;      // size[1] is at least 8
    bool narrow;        // size[0] is below 8, and size[1] is more
    bool short_rows;    // it has rows, of at most 128 items
    bool tiny_rows;     // it is large, with rows of at most 32 items
    bool tiny_planes;   // and size[1] is at most 32 too
    bool sparse_planes; // it is large, and size[0] * size[1] is below 2^11
    bool few_rows;      // it is large and has rows, but fewer than 16, or than 128 short ones
    bool large;         // there are at least 2^17 items
    bool huge;          // at least 2^20
    bool vast;          // at least 2^22
    bool streaming;     // the views that it writes span at least 32 MiB
} tw_grid_hints;

tw_grid_hints tw_prover_hints(const tw_prover *prover, const uint64_t *facts);

// ---- checks.c and groups/: barriers and collectives ----

// Turns each CHECK into an IF around a REPORT and a RETURN.
tw_pass tw_pass_lower_checks;
// After that, for a group of threads: lets items leave a loop that only a faulted item would have ended. Needs normal
// form, and does not keep it.
tw_pass tw_pass_raise_alarms;

typedef struct {
    // The target keeps WARP_REDUCE, WARP_BALLOT, WARP_SHUFFLE and WARP_BARRIER. Otherwise they become barriers and
    // group memory.
    bool native_warps;
    bool exits_arrive; // see tw_target
} tw_group_lowering;

// Rewrites a kernel with TW_GROUP so that the only group-wide operation is BARRIER, and all the items of a group reach
// each one together: every condition that decides whether one is reached has the same value in all of them, and no item
// returns before the last. The same holds of warp-wide operations within a warp. Leaves normal form.
// A CHECK that is still there is taken to stop the whole group.
// Returns the number of items that must run for each group: more than the group has, if it pads the last warp with
// items that have no effect. Those have a LOCAL_INDEX, but their other ids mean nothing.
uint32_t tw_lower_groups(tw_pipeline *p, tw_group_lowering how);

// ---- From the code of one item to the code of one thread ----

// Copies a REPORT or PRINT, and puts first the number of the item with those global ids.
void tw_copy_record(ir_rewriter *r, const ir_inst *record, ir_inst *const global[3]);
// Opens an IF for the failure of a CHECK, and reports it there. The caller ends the item and closes the IF. Returns
// false, and does nothing, if the check cannot fail.
bool tw_open_report(ir_rewriter *r, const ir_inst *check, ir_inst *const global[3]);

// interior/. Needs an item's code in normal form, and does not keep it.
tw_pass tw_pass_split_interior;

// tally.c. The pass needs a thread's code before it is widened, with no barrier on a THREADS target.
bool tw_has_tallies(const tw_pipeline *p);
tw_pass tw_pass_tally;

// Each takes the result of tw_optimise_variant, and leaves what the printer takes: no CHECK, no GANG, no ids but those
// of units and threads, and ir_kernel's geometry set. On a LOOPS target there are no barriers or warp operations
// either, and each group or private object stands for one piece of the thread's scratch memory.
void tw_map_to_threads(tw_pipeline *p, tw_grid_hints hints);
void tw_map_to_loops(tw_pipeline *p, tw_grid_hints hints);
// For a THREADS target: one thread runs a whole group, an item at a time, and needs no barrier.
void tw_map_group_to_thread(tw_pipeline *p);
