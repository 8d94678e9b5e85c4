// What ranges.c, which walks a function, shares with loops.c, which finds what holds in every round of a loop.
#pragma once

#include "compiler/passes/proof/values.h"

// A walk supposes things of each loop at its start, and confirms them at the end of its body. If one is refuted, it
// is weakened, and the walk's findings are void. A walk that confirms them all has proved them, by induction. One
// more walk then starts each loop from what was found at its end, which is often tighter.
typedef enum { TW_WALK_SUPPOSING, TW_WALK_TIGHTENING } tw_walk_phase;

typedef struct tw_loop tw_loop;

// For the relevant integers that a loop carries. Returns NULL if there are none.
tw_loop *tw_loop_new(tw_arena *arena, const tw_values *values, const ir_inst *loop);
// Starts from the boldest suppositions, or gives up all of them.
void tw_loop_reset(tw_loop *loop, bool bold);

void tw_loop_enter(tw_loop *loop, tw_values *values, tw_walk_phase phase);
// Called after it is assumed that an exit, directly in the loop's body, is not taken.
void tw_loop_pass_exit(tw_loop *loop, const tw_values *values);
// Called at the end of the body while supposing. Returns false if it has weakened something.
bool tw_loop_confirm(tw_loop *loop, tw_values *values);
