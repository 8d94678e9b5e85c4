// Sums and scans have one order, so floats get the same bits everywhere, in groups of one warp, a few and many.
// run: --grid 3 -DG=3 -DT=float in=[1.5,-2,4] out=zeros:3x7 --print out
// expect: 3.5 -2 4 1.5 4 4 1 3.5 -2 4 -0.5 4 -2 1 3.5 -2 4 3.5 4 1.5 1
// run: --grid 3 -DG=3 -DT=float in=[-0.0,-0.0,-0.0] out=zeros:3x7 --print out
// expect: -0*6 0 -0*6 0 -0*6 0
// run: --grid 200 -DG=100 -DT=double in=random:200 out=zeros:200x7
// like: reference
// run: --grid 704 -DG=352 -DT=float in=random:704 out=zeros:704x7
// like: reference
// run: --grid 128 -DG=64 -DT=uint64_t in=random:128 out=zeros:128x7
// like: reference
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(G) void combine(int n, const T in[n], T out[n][7])
{
    int64_t i = tw_global_id(0);
    T value = in[i];
    out[i][0] = tw_group_sum(value);
    out[i][1] = tw_group_min(value);
    out[i][2] = tw_group_max(value);
    out[i][3] = tw_group_scan(value);
    out[i][4] = tw_group_broadcast(value, G - 1);
    out[i][5] = tw_group_broadcast(value, G - 1 - tw_local_id(0));
    out[i][6] = (T)(tw_group_any(value < 0) + 2 * tw_group_all(value > 0));
}
