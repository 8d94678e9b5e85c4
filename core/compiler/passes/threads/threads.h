// What the files of tw_map_to_threads share.
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

// Leaves only the warp operations that hardware has: ballots, barriers, shuffles of an IR_I32 by less than 32, and
// reductions of an IR_I32 if the dialect takes them. Needs THREAD_ID's low bits to be the lane.
tw_pass tw_pass_expand_warps;

static inline ir_folding threads_folding(const tw_pipeline *p)
{
    return p->level ? IR_FOLD_ALL : IR_FOLD_CONSTANTS;
}
