// Gathers and scatters of elements of type TW_IN, by indices of type TW_INDEX.
#include <twill/kernel.h>

typedef TW_IN tw_in;

TW_KERNEL void tw_gather(tw_in *out, const tw_in *in, const TW_INDEX *indices)
{
    out[tw_global_id(0)] = in[indices[tw_global_id(0)]];
}

TW_KERNEL void tw_scatter(tw_in *out, const tw_in *in, const TW_INDEX *indices)
{
    out[indices[tw_global_id(0)]] = in[tw_global_id(0)];
}
