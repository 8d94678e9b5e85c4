// What the files of tw_map_to_threads share.
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

enum { THREADS_WIDEST_ACCESS = 16 };

// How the threads of a block share out its items along one dimension of the grid.
typedef struct {
    uint32_t threads;
    uint32_t parts; // the items of each thread
    bool adjacent;  // those are neighbours; otherwise they lie `threads` apart
} threads_split;

typedef struct {
    threads_split splits[3]; // at most one besides `along` has several parts
    int along;               // the dimension in which consecutive threads differ: 0 or 1
    uint32_t threads;        // with any that pad the last warp
    bool has_long_items;     // a thread at the grid's edge that took them in turn would hold up the launch
    bool guesses;            // see tw_attempt_begin
    bool tallies;            // see tw_pass_tally
} threads_plan;

static inline uint32_t threads_parts(const threads_plan *plan)
{
    return plan->splits[0].parts * plan->splits[1].parts * plan->splits[2].parts;
}

// Needs normal form.
threads_plan tw_threads_choose(const tw_pipeline *p, tw_grid_hints hints);

// A pass, for threads that take `parts` items each. Needs normal form, with its checks, and does not leave it.
// Sets ir_kernel.is_roomy.
ir_function *tw_threads_batch_loads(const tw_pipeline *p, uint32_t parts, tw_grid_hints hints);

// Each needs normal form, and does not leave it.
tw_pass tw_pass_merge_bounds;
tw_pass tw_pass_try_rounds;

// Leaves only the warp operations that hardware has: ballots, barriers, shuffles of an IR_I32 by less than 32, and
// reductions of an IR_I32 if the dialect takes them. Needs THREAD_ID's low bits to be the lane.
tw_pass tw_pass_expand_warps;

// Joins a thread's accesses to neighbouring cells into aligned ones of up to 16 bytes. Keeps normal form.
tw_pass tw_pass_join_accesses;

// Folding would undo it, so no pass that folds may follow.
tw_pass tw_pass_hide_negations;

// See tw_target.joins_need_barriers. Does not leave normal form.
tw_pass tw_pass_rejoin_at_barriers;

static inline uint32_t threads_least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

// What an object's start is a multiple of. The printer aligns all group memory.
static inline uint64_t threads_alignment(const tw_object *object)
{
    return object->space == TW_SPACE_SHARED ? THREADS_WIDEST_ACCESS : object->align;
}

// Whether to spend code on what only a GPU gains from.
static inline bool threads_are_tuned(const tw_pipeline *p)
{
    return p->level > 0 && p->target->is_gpu;
}
