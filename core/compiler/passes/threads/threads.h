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
} threads_plan;

static inline uint32_t threads_parts(const threads_plan *plan)
{
    return plan->splits[0].parts * plan->splits[1].parts * plan->splits[2].parts;
}

// Needs normal form.
threads_plan tw_threads_choose(const tw_pipeline *p, tw_grid_hints hints);

// Needs normal form, with its checks, and does not leave it.
tw_pass tw_pass_batch_loads;

// Leaves only the warp operations that hardware has: ballots, barriers, shuffles of an IR_I32 by less than 32, and
// reductions of an IR_I32 if the dialect takes them. Needs THREAD_ID's low bits to be the lane.
tw_pass tw_pass_expand_warps;

// Joins a thread's accesses to neighbouring cells into aligned ones of up to 16 bytes. Keeps normal form.
tw_pass tw_pass_join_accesses;

static inline bool threads_may_alias(const tw_object *a, const tw_object *b)
{
    return a == b || (a->space == TW_SPACE_GLOBAL && b->space == TW_SPACE_GLOBAL && !a->unaliased && !b->unaliased);
}

static inline ir_folding threads_folding(const tw_pipeline *p)
{
    return p->level ? IR_FOLD_ALL : IR_FOLD_CONSTANTS;
}
