// Kernels for the failures that portable GPU layers are known for; see classic.c.
#include <stdbool.h>
#include <twill/kernel.h>

TW_KERNEL void after_two_flags(TW_SPECIALIZED bool twice, TW_SPECIALIZED bool negate, int32_t *values, int32_t bias)
{
    int32_t value = values[tw_global_id(0)] * (twice ? 2 : 1);
    values[tw_global_id(0)] = (negate ? -value : value) + bias;
}

TW_KERNEL void invert(bool *flags)
{
    flags[tw_global_id(0)] = !flags[tw_global_id(0)];
}

TW_KERNEL void classify(const int32_t *in, int32_t *out)
{
    int64_t i = tw_global_id(0);
    switch (in[i] % 5) {
    case 0: out[i] = 100; break;
    case 1: out[i] = 200; // falls through
    case 2: out[i] += 30; break;
    case 4: return;
    default: out[i] = -in[i];
    }
    out[i] += 1;
}

#ifndef WIDTH
#define WIDTH 1
#endif

TW_KERNEL TW_GROUP(WIDTH) void geometry(int32_t *out)
{
    if (tw_global_id(0) < tw_global_size(0))
        out[tw_global_id(0)] = (int32_t)(100 * tw_local_size(0) + tw_group_id(0));
}
