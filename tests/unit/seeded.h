// Repeatable random choices for property tests.
#pragma once

#include <stdint.h>
#include <stdlib.h>

// How many seeds a test tries: TWILL_TEST_EFFORT=100 makes it a hundred times as many.
static inline uint64_t seeded_count(uint64_t usual)
{
    const char *effort = getenv("TWILL_TEST_EFFORT");
    return usual * (effort ? strtoull(effort, NULL, 10) : 1);
}

// SplitMix64.
static inline uint64_t seeded_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline int seeded_below(uint64_t *state, int count)
{
    return (int)(seeded_bits(state) % (uint64_t)count);
}

#define SEEDED_PICK(state, array) ((array)[seeded_below(state, (int)(sizeof(array) / sizeof *(array)))])

// Small, or near a power of two, or of any size; of either sign.
static inline int64_t seeded_integer(uint64_t *state)
{
    static const int edges[] = {0, 0, 0, 1, 3, 4, 8, 16, 30, 31, 31, 32, 32, 62, 63, 63};
    uint64_t value = seeded_below(state, 4) ? ((uint64_t)1 << SEEDED_PICK(state, edges)) + seeded_bits(state) % 5 - 2
                                            : seeded_bits(state) >> seeded_below(state, 64);
    return (int64_t)(seeded_below(state, 4) ? value : -value);
}
