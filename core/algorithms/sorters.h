// The ways to sort. Each takes keys, at least two unless in segments, that have passed through tw_keys_for, values that
// have passed through tw_row_as_words or are TW_NONE, and a recipe that has the order and TW_VALUE but no path yet.
#pragma once

#include "function.h"

typedef struct {
    tw_row keys, values;
    tw_row room;      // optional: bytes of scratch that the spare pairs are to lie in
    int64_t expected; // optional: there is one segment, which is likely to have about so many of the keys
} tw_pairs;

// sort.c: prepares the pairs and chooses a way. `offsets` may be TW_NONE.
void tw_sort_together(tw_call *call, tw_pairs pairs, tw_row offsets, const tw_function *order);

// radix_team.c and radix_serial.c: for the built-in orders. The latter sorts each segment, unless `offsets` is TW_NONE.
void tw_radix_sort_in_teams(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs);
void tw_radix_sort_serially(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs, tw_row offsets);

// merge.c: for any.
void tw_merge_sort(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs);
void tw_merge_sort_segments(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs, tw_row offsets);

// Where the spare values start in a room.
static inline int64_t tw_room_for_keys(tw_row keys)
{
    enum { ALIGNMENT = 256 };
    return tw_pieces(keys.count * (int64_t)keys.element.size, ALIGNMENT) * ALIGNMENT;
}

static inline tw_pairs tw_spare_pairs(tw_call *call, tw_pairs pairs)
{
    if (pairs.room.buffer)
        return (tw_pairs){.keys = tw_row_within(pairs.room, 0, pairs.keys),
                          .values = tw_row_within(pairs.room, tw_room_for_keys(pairs.keys), pairs.values)};
    tw_row keys = tw_call_scratch_like(call, pairs.keys);
    return (tw_pairs){.keys = keys, .values = tw_call_scratch_like(call, pairs.values)};
}
