// A group that did not return early lets one item finish. Left to itself, PoCL has every item do so.
// run: --grid 96 wanted=[1,0,1] x=iota:96 out=[7,7,7] --print out
// expect: 496 7 2544
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(32) void sum_some(const int *wanted, const int *x, int *out)
{
    TW_SHARED int tile[32];
    if (!wanted[tw_group_id(0)])
        return;
    int sum = tile[tw_local_id(0)] = x[tw_global_id(0)];
    tw_barrier();
    if (tw_local_id(0) == 0) {
        for (int i = 1; i < 32; i++)
            sum += tile[i];
        out[tw_group_id(0)] = sum;
    }
}
