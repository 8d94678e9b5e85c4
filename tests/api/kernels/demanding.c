// Kernels that ask much of a device, and grids and buffers that 32 bits cannot count.
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(items) void wide_group(TW_SPECIALIZED int items, TW_SPECIALIZED int words, int32_t *out)
{
    TW_SHARED int32_t shared[words];
    shared[tw_local_id(0)] = 1;
    tw_barrier();
    out[tw_global_id(0)] = shared[0];
}

TW_KERNEL void deep(int32_t *out)
{
    int32_t own[1024] = {0};
    own[out[0]] = 1;
    out[0] = own[out[1]];
}

TW_KERNEL void precise(double *out)
{
    *out *= 3;
}

TW_KERNEL void tally(int64_t *total)
{
    tw_atomic_add(total, 1);
}

TW_KERNEL void fenced(int32_t *out)
{
    *out = 1;
    tw_fence();
}

// The items at the far corner write their ids.
TW_KERNEL void far_corner(int64_t *ids)
{
    if (tw_global_id(0) == tw_global_size(0) - 1 && tw_global_id(1) == tw_global_size(1) - 1 &&
        tw_global_id(2) == tw_global_size(2) - 1)
        for (int d = 0; d < 3; d++)
            ids[d] = tw_global_id(0) * (d == 0) + tw_global_id(1) * (d == 1) + tw_global_id(2) * (d == 2);
}

TW_KERNEL void gather_bytes(uint8_t *out, const uint8_t *table, const int64_t *indices)
{
    out[tw_global_id(0)] = table[indices[tw_global_id(0)]];
}
