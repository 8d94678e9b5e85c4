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
    tw_key ordinal = (negative ? (tw_key)-bits : bits) | (~bits & sign);
    return magnitude > infinity ? (tw_key)-1 : ordinal ^ (tw_key)flip;
}

// The inverse, but for -0 and NaNs.
static tw_key tw_key_with(tw_key ordinal, uint64_t flip)
{
    const tw_key sign = (tw_key)1 << (8 * sizeof ordinal - 1);
    tw_key bits = ordinal ^ (tw_key)flip;
    return !TW_FLOATING ? bits : bits & sign ? bits - sign : -bits;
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

// A key's *rank* is what is compared: in a built-in order its ordinal, and else itself. Unless it is floating, the rank
// of its rank is the key again.
#ifdef TW_ORDER
#define TW_RANK_KEEPS_KEY 1
#define tw_rank(key, flip) (key)
#define tw_outranks(a, b) tw_precedes(a, b, 0)
#else
#define TW_RANK_KEEPS_KEY (!TW_FLOATING)
#define tw_rank tw_ordinal
#define tw_outranks(a, b) ((a) < (b))
#endif

static tw_key tw_better(tw_key a, tw_key b)
{
    return tw_outranks(b, a) ? b : a;
}

// The best rank of every `step`th key in a range that is not empty.
static tw_key tw_best_of(const tw_key *keys, tw_range range, int step, uint64_t flip)
{
    tw_key best = tw_rank(keys[range.first], flip);
    for (int64_t i = TW_GREATER(range.first, 0); i < TW_LESSER(range.end, tw_len(keys)); i += step)
        best = tw_better(best, tw_rank(keys[i], flip));
    return best;
}

// Whether a search for `key` goes past `other`: if that comes before it, or with `past_equals`, not after it.
static bool tw_goes_past(tw_key other, tw_key key, bool past_equals, uint64_t flip)
{
    return tw_precedes(past_equals ? key : other, past_equals ? other : key, flip) != past_equals;
}

// The number of sorted keys that a search goes past. All searches of the same keys take the same number of steps.
static int64_t tw_search(const tw_key *sorted, tw_key key, bool past_equals, uint64_t flip)
{
    int64_t low = 0;
    for (int64_t places = tw_len(sorted) + 1; places > 1; places -= places / 2) {
        int64_t middle = low + places / 2;
        low = tw_goes_past(sorted[middle - 1], key, past_equals, flip) ? middle : low;
    }
    return low;
}
