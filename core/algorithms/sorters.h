// The ways to sort. Each takes keys, at least two unless in segments, that have passed through tw_keys_for, values that
// are words or TW_NONE, and a recipe that has the order and TW_VALUE but no path yet.
#pragma once

#include "function.h"

typedef struct {
    tw_row keys, values;
} tw_pairs;

// radix_team.c and radix_serial.c: for the built-in orders. The latter sorts each segment, unless `offsets` is TW_NONE.
void tw_radix_sort_in_teams(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs);
void tw_radix_sort_serially(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs, tw_row offsets);

// merge.c: for any.
void tw_merge_sort(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs);
void tw_merge_sort_segments(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs, tw_row offsets);

static inline tw_pairs tw_spare_pairs(tw_call *call, tw_pairs pairs)
{
    tw_row keys = tw_call_scratch_like(call, pairs.keys);
    return (tw_pairs){keys, tw_call_scratch_like(call, pairs.values)};
}
