// Group memory takes atomics and may be large, and private arrays live across barriers.
// run: atomics --grid 128 counts=zeros:3 sums=zeros:2 wide=zeros:1 --print counts --print sums --print wide
// expect: 128 -126 -2 64 126 274877906944
// run: large --grid 128 WORDS=8192 out=zeros:2 --print out
// expect: 33550336*2
// run: large --grid 64 WORDS=20000 out=zeros:1 --print out
// expect: 199990000
// run: keeps --grid 40 step=7 out=zeros:40
// like: reference
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(64) void atomics(int *counts, float *sums, int64_t *wide)
{
    TW_SHARED int count, least;
    TW_SHARED uint32_t most;
    TW_SHARED float sum, top;
    TW_SHARED int64_t big;
    int me = tw_local_id(0);
    if (me == 0)
        count = least = 0, most = 0, sum = 0, top = -1, big = 0;
    tw_barrier();
    tw_atomic_add(&count, 1);
    tw_atomic_min(&least, -me);
    tw_atomic_max(&most, (uint32_t)-me);
    tw_atomic_add(&sum, 0.5f);
    tw_atomic_max(&top, (float)me);
    tw_atomic_add(&big, INT64_C(1) << 31);
    tw_barrier();
    if (me == 63) {
        tw_atomic_add(&counts[0], count);
        tw_atomic_add(&counts[1], least);
        tw_atomic_add(&counts[2], (int)most);
        tw_atomic_add(&sums[0], sum);
        tw_atomic_add(&sums[1], top);
        tw_atomic_add(wide, big);
    }
}

TW_KERNEL TW_GROUP(64) void large(TW_SPECIALIZED int WORDS, int *out)
{
    TW_SHARED int words[WORDS];
    for (int i = tw_local_id(0); i < WORDS; i += 64)
        words[i] = i;
    tw_barrier();
    int sum = 0;
    for (int i = WORDS - 1 - tw_local_id(0); i >= 0; i -= 64)
        sum += words[i];
    tw_atomic_add(&out[tw_group_id(0)], sum);
}

TW_KERNEL TW_GROUP(20) void keeps(int step, int *out)
{
    int own[4096];
    for (int i = 0; i < 4096; i++)
        own[i] = i * (int)tw_global_id(0);
    tw_barrier();
    int sum = 0;
    for (int i = tw_local_id(0); i < 4096; i += step)
        sum += own[i];
    out[tw_global_id(0)] = sum;
}
