// Counters and histograms over a large grid add up, in the first cells of a view and in far ones, at any stride.
// run: --grid 140001 keys=random:140001 bins=iota:3000 least=[4000000000,7,4000000000] total=[5] --print bins
// and: --print least --print total
// digest: 9f515769c913134f
// run: --grid 140001 keys=random:140001 bins=iota:3000 least=[4000000000,7,4000000000] total=[5] --step bins=-2
// and: --step least=3
// like: reference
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
