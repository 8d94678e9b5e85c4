// The order of keys.
//
//   TW_KEY        the type that a user's order takes, or else the unsigned integer that holds a scalar's bits
//   TW_ORDER      optional: a user's function
//   TW_FLOATING   1 if the bits are those of a float or a double
//
// `flip` has the bits to invert so that keys rise as unsigned integers. It is an argument, so signed and unsigned keys
// in either direction share their code.
#pragma once

#include "common.h"

typedef TW_KEY tw_key;

#ifdef TW_ORDER

static bool tw_precedes(tw_key tw_a, tw_key tw_b, uint64_t tw_flip)
{
    return TW_ORDER(tw_a, tw_b);
}

#else

static tw_key tw_ordinal(tw_key bits, uint64_t flip)
{
    if (!TW_FLOATING)
        return bits ^ (tw_key)flip;
    const tw_key sign = (tw_key)1 << (8 * sizeof bits - 1);
    const tw_key infinity = (tw_key)(sizeof bits == sizeof(float) ? 0x7f800000 : 0x7ff0000000000000);
    tw_key magnitude = bits & (sign - 1), negative = -(bits >> (8 * sizeof bits - 1));
    if (!TW_ON_GPU) // as TW_EITHER would, in fewer steps
        return ((sign + (magnitude ^ negative) - negative) ^ (tw_key)flip) | -(tw_key)(magnitude > infinity);
    tw_key ordinal = bits & sign ? sign - magnitude : sign + magnitude;
    return magnitude > infinity ? (tw_key)-1 : ordinal ^ (tw_key)flip;
}

// A key that comes before no other.
static tw_key tw_last_key(uint64_t flip)
{
    return TW_FLOATING ? (tw_key)-1 : (tw_key)~flip;
}

static bool tw_precedes(tw_key a, tw_key b, uint64_t flip)
{
    return tw_ordinal(a, flip) < tw_ordinal(b, flip);
}

#endif

// The first of the keys in a range that is not empty; in a built-in order, its ordinal.
static tw_key tw_best_of(const tw_key *keys, tw_range range, uint64_t flip)
{
#ifdef TW_ORDER
    tw_key best = keys[range.first];
    for (int64_t i = TW_GREATER(range.first + 1, 0); i < TW_LESSER(range.end, tw_len(keys)); i++)
        best = tw_precedes(keys[i], best, flip) ? keys[i] : best;
#else
    tw_key best = (tw_key)-1;
    for (int64_t i = TW_GREATER(range.first, 0); i < TW_LESSER(range.end, tw_len(keys)); i++)
        best = TW_LESSER(best, tw_ordinal(keys[i], flip));
#endif
    return best;
}

// The number of sorted keys that come before `key`, or with `past_equals`, that do not come after it. All searches of
// the same keys take the same number of steps.
static int64_t tw_search(const tw_key *sorted, tw_key key, bool past_equals, uint64_t flip)
{
    int64_t low = 0;
    for (int64_t places = tw_len(sorted) + 1; places > 1; places -= places / 2) {
        int64_t middle = low + places / 2;
        tw_key other = sorted[middle - 1];
        bool is_past = past_equals ? !tw_precedes(key, other, flip) : tw_precedes(other, key, flip);
        low = is_past ? middle : low;
    }
    return low;
}
