// The algorithms' benchmark: its inputs, the digest by which it compares outputs, and the functions that it passes.
#include "inputs.h"

#include <stdbool.h>
#include <twill/kernel.h>

static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
    return x ^ x >> 32;
}

static uint32_t bits_of(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

// The count of elements is a power of two.
TW_KERNEL void make(int kind, uint64_t seed, uint32_t *out)
{
    uint64_t i = (uint64_t)tw_global_id(0), n = (uint64_t)tw_len(out), salt = seed << 40;
    uint32_t random = (uint32_t)mix(i + salt), gap = (uint32_t)(((uint64_t)1 << 32) / n);
    switch (kind) {
    case BENCH_RANDOM: out[i] = random; break;
    case BENCH_SHORT: out[i] = random >> 16; break;
    case BENCH_FEW_ONES: out[i] = bits_of(random % 32 == 0); break;
    case BENCH_FRACTIONS: out[i] = bits_of((float)(random >> 8) * 0x1p-24f); break;
    case BENCH_BELL: out[i] = bits_of((float)((int64_t)random - (uint32_t)mix(random)) * 0x1p-32f); break;
    case BENCH_RUNS: out[i] = (uint32_t)(i / 8 * 2 + (i % 8 > mix(i / 8 + salt) % 16)); break;
    case BENCH_LONG_RUNS: out[i] = (uint32_t)(i / 2000 * 2 + (i % 2000 > mix(i / 2000 + salt) % 2000)); break;
    case BENCH_FEW_KEYS: out[i] = (uint32_t)mix(random % 16); break;
    case BENCH_SKEWED: out[i] = random >> mix(random) % 32; break;
    case BENCH_SORTED: out[i] = (uint32_t)i * gap + random % gap; break;
    case BENCH_SORTED_HALVES: out[i] = (uint32_t)i * gap * 2 + random % (gap * 2); break;
    default: out[i] = (uint32_t)(i * 0x9e3779b1 % n); break;
    }
}

TW_KERNEL void make_offsets(int length, bool is_uneven, uint64_t seed, int32_t *offsets)
{
    int64_t s = tw_global_id(0);
    bool is_end = s == 0 || s == tw_len(offsets) - 1;
    offsets[s] = (int32_t)(s * length - (is_end ? 0 : (int64_t)(mix((uint64_t)s + (seed << 40)) % (uint64_t)length)));
    if (is_uneven)
        offsets[s] = (int32_t)(s * length / (tw_len(offsets) - s));
}

TW_KERNEL TW_GROUP(256) void digest(uint64_t *sum, const uint32_t *elements)
{
    uint64_t own = 0;
    for (int64_t i = tw_global_id(0) / 256 * 4096 + tw_local_id(0), k = 0; k < 16; k++, i += 256)
        own += i < tw_len(elements) ? mix((uint64_t)i << 32 | elements[i]) : 0;
    own = tw_group_sum(own);
    if (tw_local_id(0) == 0)
        tw_atomic_add(sum, own);
}

uint32_t greater_of(uint32_t a, uint32_t b)
{
    return b > a ? b : a;
}

bool is_odd(uint32_t x)
{
    return x % 2;
}

bool is_less(uint32_t a, uint32_t b)
{
    return a < b;
}
