// An item that has returned counts as arrived at every barrier, and takes no part in group operations.
// run: waits --grid 70 rounds=3 stay=[3,0,1,2] out=zeros:70 --print out
// expect: 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3 60 0*3
// expect: 60 0*3 60 0*3 60 0*3 60 0
// run: waits --grid 70 rounds=4000000000000 stay=[3,0,1,2] out=zeros:70 --print out
// expect: 0*70
// run: combines --grid 10 in=[4,0,9,1,0,0,0,0,0,0] out=zeros:10x4 --print out
// expect: 14 9 4 4 0*4 14 9 13 9 14 9 14 1 0*24
// run: combines --grid 7 in=[0,2,0,0,5,3,8] out=zeros:7x4 --print out
// expect: 0*4 7 5 2 2 0*8 7 5 7 2 11 8 3 8 11 8 11 8
#include <twill/kernel.h>

// Each group counts the rounds that its items stay for.
TW_KERNEL TW_GROUP(40) void waits(int64_t rounds, const int stay[4], int out[70])
{
    TW_SHARED int count;
    int me = tw_local_id(0);
    if (me == 0)
        count = 0;
    tw_barrier();
    for (int64_t round = 0; round < rounds; round++) {
        if (round == stay[me % 4])
            return;
        tw_atomic_add(&count, 1);
        tw_barrier();
    }
    if (tw_global_id(0) < 70)
        out[tw_global_id(0)] = count;
}

TW_KERNEL TW_GROUP(5) void combines(int n, const int in[n], int out[n][4])
{
    int64_t i = tw_global_id(0);
    if (i >= n || in[i] == 0)
        return;
    out[i][0] = tw_group_sum(in[i]);
    out[i][1] = tw_group_max(in[i]);
    out[i][2] = tw_group_scan(in[i]);
    out[i][3] = tw_group_broadcast(in[i], 1);
}
