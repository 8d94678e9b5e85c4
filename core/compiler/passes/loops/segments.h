// Divides a kernel with a group at its barriers.
//
// The *spine* is the function's body and the constructs that decide whether a barrier is reached. It runs once for a
// group. Each stretch of it between barriers and such constructs is a *segment*, which runs once for each gang.
#pragma once

#include "compiler/passes/variance.h"

// Where an instruction that stands directly in a region of the spine is carried out.
typedef enum {
    HOME_SEGMENT,  // in its segment; so is everything nested in it
    HOME_SPINE,    // once, before its segment: it is the same for the whole group. Also what ends a segment
    HOME_ANYWHERE, // anew in each segment that uses it, which is cheaper than keeping it
    HOME_VARIABLE, // a GET or SET of a variable that a construct of the spine hands on
} segment_home;

typedef struct {
    segment_home home;
    uint32_t segment;
    bool kept;   // HOME_SEGMENT: the spine or another segment uses it
    bool steers; // it is the condition of an IF of the spine
} segment_place;

// By instruction id. Needs the result of tw_lower_groups, in normal form.
const segment_place *tw_segments_find(tw_arena *arena, const ir_function *function, const tw_variances *variances);

static inline bool segment_ends_at(const segment_place *places, const ir_inst *inst)
{
    return places[inst->id].home == HOME_SPINE && ir_is(inst, IR_EFFECT);
}
