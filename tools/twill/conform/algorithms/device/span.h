// A stretch of positions and a hash of what they hold, which the host and the kernels share.
#ifndef SPAN_H
#define SPAN_H

#include <stdint.h>

typedef struct {
    int32_t first, end;
    uint32_t hash;
} span;

// Too large for a team to stage in group memory.
typedef struct {
    span own;
    int32_t cargo[30];
} crate;

// It is associative and does not commute: the hash is a polynomial in 3, whose powers wrap after 2^30 steps.
static inline span joined(span a, span b)
{
    uint32_t power = 1;
    for (uint32_t base = 3, steps = (uint32_t)(b.end - b.first); steps; steps /= 2, base *= base)
        power *= steps % 2 ? base : 1;
    return (span){a.first, b.end, a.hash * power + b.hash};
}

// As joined, for an integer. Its upper half multiplies, always by an odd number, and its lower half adds.
static inline uint32_t composed(uint32_t a, uint32_t b)
{
    uint32_t factor = b >> 16 | 1;
    return ((a >> 16 | 1) * factor) << 16 | ((a * factor + b) & 0xffff);
}

#endif
