// Counters and histograms over a large grid add up, in the first cells of a view and in far ones, at any stride.
// run: count --grid 140001 keys=random:140001 bins=iota:3000 least=[4000000000,7,4000000000] total=[5] --print bins
// and: --print least --print total
// digest: 9f515769c913134f
// run: count --grid 140001 keys=random:140001 bins=iota:3000 least=[4000000000,7,4000000000] total=[5] --step bins=-2
// and: --step least=3
// like: reference
// run: short_views --grid 140001 keys=random:140001 bins=iota:4096 most=[-1,7,9e9] total=[5] --print bins
// and: --print most --print total
// digest: 632e27081808e155
// run: short_views --grid 140001 keys=random:140001 bins=iota:4097 most=[-0.0,nan,9e9] total=[5] --step most=-1
// and: --step total=2
// like: reference
// run: short_views --grid 140001 keys=iota:140001 bins=iota:4095 most=zeros:3 total=[5]
// fault: out of bounds | @bin | index 4095 | item (4095,0,0)
// run: pixels --grid 413,335 channels=3 image=random:335x413x3 bins=zeros:3x256 --print bins
// digest: c24ab7fb395f9335
// run: volume --grid 67,33,61 sums=zeros:4 --print sums
// expect: 4450743 2157936 4046130 134871
// run: volume --grid 1501,9,10 sums=zeros:4 --print sums
// expect: 101317500 540360 607905 135090
// run: halves --grid 140001 sums=[16777216,16777216] total=[0x1p54] --print sums
// expect: 16777216 16777216
// run: halves --grid 140001 -ffast-math sums=[0.25,0,0] total=[0] --print sums --print total
// expect: 35000.75 35000 0
// expect: 140001
#include <twill/kernel.h>

TW_KERNEL void count(const unsigned *keys, int *bins, unsigned *least, int64_t *total)
{
    unsigned key = keys[tw_global_id(0)];
    tw_atomic_add(&bins[key % 2999 + 1], 1);
    tw_atomic_add(&bins[0], -2);
    tw_atomic_min(&least[key % 3], key);
    if (key & 8)
        tw_atomic_add(total, key);
}

// A GPU's blocks tally a view of at most 16 KiB. Items leave early, and the last cell is hit.
TW_KERNEL void short_views(const unsigned *keys, unsigned *bins, float *most, int64_t *total)
{
    unsigned key = keys[tw_global_id(0)];
    tw_atomic_xor(&bins[key % 4096], key); // @bin
    if (key % 5 == 0)
        return;
    tw_atomic_max(&most[key % 3], key % 3 ? (float)key : 0);
    tw_atomic_add(total, key);
}

TW_KERNEL void pixels(int channels, const uint8_t image[335][413][channels], int bins[channels][256])
{
    for (int c = 0; c < channels; c++)
        tw_atomic_add(&bins[c][image[tw_global_id(1)][tw_global_id(0)][c]], 1);
}

// Planes of few rows get smaller blocks.
TW_KERNEL void volume(int *sums)
{
    for (int d = 0; d < 3; d++)
        tw_atomic_add(&sums[d], (int)tw_global_id(d));
    tw_atomic_add(&sums[3], 1);
}

// Floating sums are tallied only where their rounding is free.
TW_KERNEL void halves(float *sums, double *total)
{
    tw_atomic_add(&sums[tw_global_id(0) % 2], 0.5f);
    tw_atomic_add(total, 1);
}
