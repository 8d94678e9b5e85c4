// The kernels of most tests. Each is compiled only if it is launched.
#include "types.h"

#include <inttypes.h>
#include <twill/kernel.h>

#ifndef STEP
#define STEP 1
#endif

TW_KERNEL void add(int32_t amount, int32_t *values)
{
    values[tw_global_id(0)] += STEP * amount;
}

TW_KERNEL void gather(int32_t *out, const int32_t *table, const int32_t *indices)
{
    int64_t i = tw_global_id(0);
    out[i] = table[indices[i]];
}

TW_KERNEL void divide(int32_t *values, int32_t numerator)
{
    values[tw_global_id(0)] = numerator / values[tw_global_id(0)];
}

TW_KERNEL void mirror_and_count(int32_t *to, const int32_t *from)
{
    int64_t i = tw_global_id(0);
    to[i] = from[tw_len(from) - 1 - i] + 1;
}

// Copies, but only after a wait that the compiler cannot shorten.
TW_KERNEL void slow_copy(int32_t *to, const int32_t *from, uint32_t rounds)
{
    uint32_t state = (uint32_t)tw_global_id(0) + 1;
    for (uint32_t i = 0; i < rounds; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    if (state != 0)
        to[tw_global_id(0)] = from[tw_global_id(0)];
}

TW_KERNEL void constant(TW_SPECIALIZED float value, float *out)
{
    *out = value;
}

TW_KERNEL void nothing(void)
{
}

TW_KERNEL void greet(int32_t round, double real)
{
    printf("%d:%02" PRId64 " %5.2f|%-4s|%#x|%c|%hhd%%\n", round, tw_global_id(0), real, "ab", 255u, 'z', 200);
}

TW_KERNEL void arithmetic(float *values)
{
    values[0] = values[0] * 0.5f;
    values[1] = values[1] + 0x1p-30f;
    values[2] = values[2] / 3.0f;
}
