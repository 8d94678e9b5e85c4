// A fault hangs nothing where the other items wait, in a loop, for what the faulting item was to do.
// run: queue --grid 128 first=0 sizes=[1,0,3,0] out=zeros:128 --print out
// expect: 1302*128
// run: queue --grid 128 first=0 sizes=[1,0,3] out=zeros:128
// fault: out of bounds | @take | index 3
// run: queue --grid 128 first=4 sizes=[1,0,3,0] out=zeros:128
// fault: out of bounds | @share | index 4
// run: chase --grid 64 next=[2,-1,1] out=zeros:64 --print out
// expect: 3*64
// run: chase --grid 64 next=[2,-1,7] out=zeros:64
// fault: out of bounds | @follow | index 7
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(64) void queue(int first, const int *sizes, int *out)
{
    TW_SHARED int step, taken;
    if (tw_local_id(0) == 0)
        step = sizes[first]; // @share
    tw_barrier();
    int rounds = 0;
    for (int i = 0; i < 1298; i += step)
        rounds++;
    for (; taken < 4; rounds++) {
        tw_barrier();
        if (tw_local_id(0) == 5 && sizes[taken] >= 0) // @take
            taken++;
        tw_barrier();
    }
    out[tw_global_id(0)] = rounds;
}

TW_KERNEL TW_GROUP(64) void chase(const int *next, int *out)
{
    int hops = 0;
    for (int at = 0; at >= 0; hops++) {
        if (tw_lane() == 0)
            at = next[at]; // @follow
        at = tw_warp_shuffle(at, 0);
    }
    out[tw_global_id(0)] = hops;
}
