// A shuffle from outside the warp, or from an item that takes no part, gives the caller's own value.
// run: --grid 34 n=1 absent=-1 out=zeros:4x34 --print out
// expect: 1*32 33 33
// expect: 0 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 32 32
// expect: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 31 33 33
// expect: 1 0 3 2 5 4 7 6 9 8 11 10 13 12 15 14 17 16 19 18 21 20 23 22 25 24 27 26 29 28 31 30 33 32
// run: --grid 34 n=5 absent=5 out=zeros:4x34
// like: reference
// run: --grid 34 n=33 absent=-1 out=zeros:4x34
// like: reference
// run: --grid 34 n=-2 absent=9 out=zeros:4x34
// like: reference
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(34) void exchange(int n, int absent, int out[4][34])
{
    int me = tw_local_id(0);
    if (me == absent)
        return;
    out[0][me] = tw_warp_shuffle(me, n);
    out[1][me] = (int)tw_warp_shuffle_up((float)me, n);
    out[2][me] = (int)tw_warp_shuffle_down((double)me, n);
    out[3][me] = (int)(tw_warp_shuffle_xor((int64_t)me << 30, n) >> 30);
}
