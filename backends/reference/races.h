// Finds accesses to the same bytes that nothing puts in order.
//
// Time advances with each batch, barrier and fence. Two items' accesses are in order if both items have passed a
// barrier since the first access: any barrier if they share a warp, else a group's. They are also taken to be in order
// if the first one's batch has had a fence since, and the second one's an atomic. That is looser than tracing which
// atomic saw which, so a race may be missed there, but a correct hand-over is never reported.
#pragma once

#include "backends/reference/machine.h"

typedef struct {
    uint64_t batch : 48;
    uint64_t lane : 12;
    uint64_t writes : 1;
    uint64_t is_atomic : 1;
    uint32_t step;
    uint32_t time; // 0 for no access
} ref_access;

typedef struct ref_races ref_races;

ref_races *tw_ref_races(tw_arena *arena, const ref_machine *m);
void tw_ref_races_begin_batch(ref_races *races);
// For an IR_BARRIER, IR_WARP_BARRIER or IR_FENCE that the machine's active lanes have reached.
void tw_ref_races_order(ref_races *races, const ref_machine *m, ir_op op);
// Remembers an access, giving it its time. Returns an earlier one that it races with, else one whose time is 0.
ref_access tw_ref_races_note(ref_races *races, ref_access access, uint32_t object, const char *cell, uint32_t size);
