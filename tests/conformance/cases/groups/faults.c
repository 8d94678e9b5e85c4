// A fault near a barrier is reported and hangs nothing, even where only the fault ends a loop.
// run: before --grid 96 d=[1,2,4] out=zeros:96 --print out
// expect: 24*32 12*32 6*32
// run: before --grid 96 d=[1,0,4] out=zeros:96
// fault: division by zero | @divide | item (37,0,0)
// run: endless --grid 64 x=iota:1000 out=zeros:64
// fault: out of bounds | @walk | length 1000
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(32) void before(const int *d, int *out)
{
    TW_SHARED int quotient;
    if (tw_local_id(0) == 5)
        quotient = 24 / d[tw_group_id(0)]; // @divide
    tw_barrier();
    out[tw_global_id(0)] = quotient;
}

TW_KERNEL TW_GROUP(64) void endless(const int *x, int *out)
{
    for (int64_t round = 0;; round++) {
        for (int64_t at = 0; at >= 0; at += 64) {
            int value = x[at + tw_local_id(0)]; // @walk
            out[tw_local_id(0)] = tw_group_sum(value);
        }
        tw_barrier();
    }
}
