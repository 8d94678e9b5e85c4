// Counts bytes in group memory, and then adds each group's counts to the total.
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(256) void histogram(int n, const uint8_t *data, uint32_t counts[256])
{
    TW_SHARED uint32_t bins[256];
    int item = tw_local_id(0);
    bins[item] = 0;
    tw_barrier();
    for (int64_t i = tw_global_id(0); i < n; i += tw_global_size(0))
        tw_atomic_add(&bins[data[i]], 1);
    tw_barrier();
    tw_atomic_add(&counts[item], bins[item]);
}
