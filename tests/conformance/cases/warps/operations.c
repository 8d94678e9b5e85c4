// A warp is 32 consecutive items, x first, and its sums and scans have one order.
// run: whole --grid 8,8 in=iota:64 sums=zeros:64x3 votes=zeros:64 --print votes
// expect: 1227133514*32 2454267027*32
// like: reference
// run: whole --grid 8,8 in=random:64 sums=zeros:64x3 votes=zeros:64
// like: reference
// run: parted --grid 192 limit=150 in=random:192 out=zeros:192
// like: reference
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(8, 8) void whole(const float *in, float sums[64][3], uint32_t *votes)
{
    int me = tw_local_id(1) * 8 + tw_local_id(0);
    float value = in[me];
    sums[me][0] = tw_warp_sum(value);
    sums[me][1] = tw_warp_scan(value);
    sums[me][2] = tw_warp_max(value) - tw_warp_min(value) + tw_warp_shuffle_down(value, 3);
    votes[me] = tw_warp_ballot(me % 3 == 0) + tw_warp_any(me % 32 == 7) + 2 * tw_warp_all(me % 32 != 7);
}

// Warps part from each other, and then lanes do.
TW_KERNEL TW_GROUP(96) void parted(int limit, const uint32_t *in, uint32_t *out)
{
    TW_SHARED uint32_t notes[96];
    int me = tw_local_id(0);
    int64_t i = tw_global_id(0);
    uint32_t hash = in[i] * 2654435761u >> 9;
    if (me < 64)
        hash += tw_warp_min((int)hash - 100000);
    for (int round = 0; round < me / 32; round++) {
        notes[me] = hash;
        tw_warp_barrier();
        hash += notes[me ^ 5];
        tw_warp_barrier();
    }
    if (i >= limit)
        return;
    while (hash % 4)
        hash =
            hash / 3 + (hash & 8 ? tw_warp_sum(hash) % 16 : (uint32_t)__builtin_popcount(tw_warp_ballot(hash & 1)) % 2);
    out[i] = hash + tw_warp_max(hash);
}
