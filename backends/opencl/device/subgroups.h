// Warps as subgroups of 32, by cl_intel_subgroups and cl_intel_required_subgroup_size.

#define TW_WARP_ENTRY(threads) __attribute__((intel_reqd_sub_group_size(32))) TW_ENTRY(threads)

// The hint turns off vectorising across work-items. That can crash Intel's CPU compiler if there is only one, or if a
// loop hands on its variables.
#define TW_LONE_ENTRY(threads) __attribute__((vec_type_hint(float4))) TW_ENTRY(threads)

// Its own gives other bits in vectors than in scalars.
#define tw_rsqrt_f32(x) (1 / sqrt(x))

#define tw_warp_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define tw_ballot(word) sub_group_reduce_add((u32)((word) != 0) << get_sub_group_local_id())

TW_FUNCTION u32 tw_shuffle_index(u32 x, u32 source)
{
    return intel_sub_group_shuffle(x, source < 32 ? source : get_sub_group_local_id());
}

#define tw_shuffle_up(x, n) tw_shuffle_index(x, get_sub_group_local_id() - (n))
#define tw_shuffle_down(x, n) tw_shuffle_index(x, get_sub_group_local_id() + (n))
#define tw_shuffle_xor(x, n) tw_shuffle_index(x, get_sub_group_local_id() ^ (n))
