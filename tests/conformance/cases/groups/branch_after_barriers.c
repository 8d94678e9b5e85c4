// After a branch with barriers in it, items may part ways again. Left to itself, PoCL loses all the stores here.
// run: --grid 14 swap=true out=zeros:14 --print out
// expect: 1 0 3 2 5 4 6 8 7 10 9 12 11 13
// run: --grid 14 swap=false out=zeros:14 --print out
// expect: 0 1 2 3 4 5 6 7 8 9 10 11 12 13
#include <stdbool.h>
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(7) void swap_pairs(bool swap, int *out)
{
    TW_SHARED int tile[7];
    int own = tw_local_id(0), value = tw_global_id(0);
    if (swap) {
        tile[own] = value;
        tw_warp_barrier();
        value = tile[tw_warp_shuffle_xor(own, 1)];
        tw_warp_barrier();
    }
    out[tw_global_id(0)] = value;
}
