// Keys, and the values that move with them. TW_VALUE, the type of the values, is defined only if there are any.
#pragma once

#include "order.h"

#ifdef TW_VALUE
enum { TW_HAS_VALUES = 1 };
typedef TW_VALUE tw_value;
#else
enum { TW_HAS_VALUES = 0 };
typedef uint8_t tw_value;
#endif

typedef struct {
    tw_key key;
    tw_value value;
} tw_pair;

typedef struct {
    tw_key *keys;
    tw_value *values;
} tw_side;

static tw_pair tw_pair_at(tw_side side, int64_t i)
{
    tw_pair pair = {side.keys[i]};
    if (TW_HAS_VALUES)
        pair.value = side.values[i];
    return pair;
}

static void tw_put_pair(tw_side side, int64_t i, tw_pair pair)
{
    side.keys[i] = pair.key;
    if (TW_HAS_VALUES)
        side.values[i] = pair.value;
}

static int64_t tw_pairs_length(const tw_key *keys, const tw_value *values)
{
    return TW_HAS_VALUES ? TW_LESSER(tw_len(keys), tw_len(values)) : tw_len(keys);
}
