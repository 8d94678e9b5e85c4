// Repeatable random choices for property tests.
#pragma once

#include "../random.h"

#include <stdlib.h>

// How many seeds a test tries: TWILL_TEST_EFFORT=100 makes it a hundred times as many.
static inline uint64_t seeded_count(uint64_t usual)
{
    const char *effort = getenv("TWILL_TEST_EFFORT");
    return usual * (effort ? strtoull(effort, NULL, 10) : 1);
}

static inline int seeded_below(uint64_t *state, int count)
{
    return (int)random_below(state, (size_t)count);
}

// Small, or near a power of two, or of any size; of either sign.
static inline int64_t seeded_integer(uint64_t *state)
{
    static const int edges[] = {0, 0, 0, 1, 3, 4, 8, 16, 30, 31, 31, 32, 32, 62, 63, 63};
    uint64_t value = seeded_below(state, 4) ? ((uint64_t)1 << RANDOM_ITEM(state, edges)) + random_bits(state) % 5 - 2
                                            : random_bits(state) >> seeded_below(state, 64);
    return (int64_t)(seeded_below(state, 4) ? value : -value);
}
