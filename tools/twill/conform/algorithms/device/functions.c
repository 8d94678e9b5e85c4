// Functions for the algorithms, among names and macros that the algorithms' own kernels also use.
#ifndef SPAN_H // the command has no files, and puts its text first
#include "span.h"
#endif

#include <assert.h>
#include <stdbool.h>
#include <twill/kernel.h>

#define first_item 1
#define count 2
#define lane 3
typedef int tile, item, row;

// It faults unless it is given neighbours, in order, so it would on padding or on the identity.
span job(span a, span b)
{
    assert(a.first < a.end && a.end == b.first && b.first < b.end);
    return joined(a, b);
}

static crate stack(crate a, crate b)
{
    b.own = job(a.own, b.own);
    return b;
}

static bool is_lighter(crate a, crate b)
{
    return a.cargo[29] < b.cargo[29];
}

static float add(float a, float b)
{
    return a + b;
}

static float itself(float x)
{
    return x;
}

static bool by_chance(int32_t a, int32_t b)
{
    return ((uint32_t)a * 0x9e3779b1 + (uint32_t)b * 0x85ebca6b) >> 31;
}

// As `a < b` is among scattered floats, a few of which are NaNs.
static bool mostly_rising(int32_t a, int32_t b)
{
    return a % 997 && b % 997 && (uint32_t)a * 0x9e3779b1 < (uint32_t)b * 0x9e3779b1;
}

static int16_t later(int16_t a, int16_t b)
{
    return b ? b : a;
}

static int32_t share(int32_t a, int32_t b)
{
    return a / b;
}

static int64_t in(int16_t x)
{
    return (int64_t)x * x * SCALE;
}

static bool is_odd(span x)
{
    return x.hash % count;
}

static bool by_hash(span a, span b)
{
    return a.hash < b.hash;
}

static int by_tens(int32_t a, int32_t b)
{
    return a / 10 > b / 10;
}

static int32_t greater(int32_t a, int32_t b)
{
    return b > a ? b : a;
}

static bool is_less(float a, float b)
{
    return a < b;
}

static bool is_less_byte(uint8_t a, uint8_t b)
{
    return a < b;
}

static float by_pointer(const float *a, const float *b)
{
    return *a + *b;
}

static float with_group(float a, float b)
{
    return tw_group_sum(a + b);
}
