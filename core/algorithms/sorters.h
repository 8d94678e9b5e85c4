// The two ways to sort. Each takes at least two keys that have passed through tw_keys_for, values that are words or
// TW_NONE, and a recipe that has the order and TW_VALUE but no path yet.
#pragma once

#include "function.h"

typedef struct {
    tw_row keys, values;
} tw_pairs;

// radix.c: for the built-in orders.
void tw_radix_sort(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs);

// merge.c: for any.
void tw_merge_sort(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs);

static inline tw_pairs tw_spare_pairs(tw_call *call, tw_pairs pairs)
{
    tw_row keys = tw_call_scratch_like(call, pairs.keys);
    return (tw_pairs){keys, tw_call_scratch_like(call, pairs.values)};
}
