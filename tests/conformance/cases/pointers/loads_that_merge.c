// An item sees its own store where one branch reads it back and the other reads a view that nothing writes to.
// NVIDIA's OpenCL merges the two loads, and could send both through the read-only cache.
// run: --grid 4 n=2 other=iota:8 all=[0,0,0,0,0,0,0,0] --print all
// expect: 0 1 4294967296 0 4 5 12884901888 0
#include <twill/kernel.h>

TW_KERNEL void patch(int n, const uint64_t *other, uint64_t *all)
{
    int64_t i = tw_global_id(0);
    uint32_t *halves = (uint32_t *)&all[2 * i];
    for (int round = 0; round < n; round++)
        halves[1] = (uint32_t)(i * round);
    const uint64_t *from = i % 2 ? &all[2 * i] : &other[2 * i];
    uint64_t first = from[0], second = from[1];
    *(uint16_t *)halves = (uint16_t)first;
    halves[1] = (uint32_t)(first >> 32);
    halves[2] = (uint32_t)second;
}
