// Seeded random numbers (SplitMix64), the same with every C library.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline size_t random_below(uint64_t *state, size_t limit)
{
    return limit ? random_bits(state) % limit : 0;
}

// Both ends are included.
static inline int random_between(uint64_t *state, int least, int most)
{
    return least + (int)random_below(state, (size_t)(most - least) + 1);
}

static inline bool random_chance(uint64_t *state, unsigned percent)
{
    return random_below(state, 100) < percent;
}

#define RANDOM_ITEM(state, array) ((array)[random_below(state, sizeof(array) / sizeof *(array))])
