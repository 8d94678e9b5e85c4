// Gathers and scatters of elements of type TW_IN, by indices of type TW_INDEX.
#include "common.h"

typedef TW_IN tw_in;

TW_KERNEL void tw_gather(tw_in *out, const tw_in *in, const TW_INDEX *indices)
{
    out[tw_global_id(0)] = in[indices[tw_global_id(0)]];
}

// Whether most indices lie far from the one before, going by a few.
static bool tw_jumps_about(const TW_INDEX *indices)
{
    enum { SAMPLES = 8, NEAR = 1024 }; // bytes
    int jumps = 0;
    for (int k = 0; k < SAMPLES; k++) {
        int64_t i = (tw_len(indices) - 1) / SAMPLES * k;
        jumps += ((uint64_t)indices[i + 1] - (uint64_t)indices[i]) * sizeof(tw_in) + NEAR > 2 * NEAR;
    }
    return jumps > SAMPLES / 2;
}

// One item, for an output that fits the cache of a CPU's core. If the indices jump about, threads would spend their
// time on taking its lines from each other. It leaves other indices to tw_scatter, and a bad one too, to report.
TW_KERNEL TW_GROUP(1) void tw_scatter_alone(bool *is_done, tw_in *out, const tw_in *in, const TW_INDEX *indices)
{
    is_done[0] = false;
    if (!tw_jumps_about(indices))
        return;
    for (int64_t i = 0; i < TW_LESSER(tw_len(indices), tw_len(in)); i++) {
        if (!tw_is_within((int64_t)indices[i], tw_len(out)))
            return;
        out[indices[i]] = in[i];
    }
    is_done[0] = true;
}

// `is_done` may be null.
TW_KERNEL void tw_scatter(const bool *is_done, tw_in *out, const tw_in *in, const TW_INDEX *indices)
{
    if (TW_ON_GPU || tw_len(is_done) == 0 || !is_done[0])
        out[indices[tw_global_id(0)]] = in[tw_global_id(0)];
}
