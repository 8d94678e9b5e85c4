// A group may have any shape. The grid is rounded up to whole groups, and keeps the size that the host asked for.
// run: --grid 10,3,4 X=3 Y=2 Z=3 out=zeros:13 --print out
// expect: 288 0 3 2 3 4 2 2 10 3 4 41328 18
// run: --grid 1025 X=1024 Y=1 Z=1 out=zeros:13 --print out
// expect: 2048 0 1024 1 1 2 1 1 1025 1 1 2096128 1024
// run: --grid 0 X=3 Y=2 Z=3 out=zeros:13 --print out
// expect: 0*13
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(X, Y, Z) void census(TW_SPECIALIZED int X, TW_SPECIALIZED int Y, TW_SPECIALIZED int Z, int *out)
{
    int64_t number = 0;
    for (int d = 2; d >= 0; d--) {
        number = number * tw_group_count(d) * tw_local_size(d) + tw_global_id(d);
        if (tw_global_id(d) != tw_group_id(d) * tw_local_size(d) + tw_local_id(d))
            tw_atomic_add(&out[1], 1);
    }
    if (tw_lane() != ((tw_local_id(2) * Y + tw_local_id(1)) * X + tw_local_id(0)) % 32)
        tw_atomic_add(&out[1], 1);
    int members = tw_group_sum(1);
    tw_atomic_add(&out[0], 1);
    tw_atomic_add(&out[11], (int)number);
    if (number == 0) {
        for (int d = 0; d < 3; d++) {
            out[2 + d] = tw_local_size(d);
            out[5 + d] = (int)tw_group_count(d);
            out[8 + d] = (int)tw_global_size(d);
        }
        out[12] = members;
    }
}
