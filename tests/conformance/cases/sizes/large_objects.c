// An item may have 16 KiB of its own, and a table may be larger than a GPU's constant memory.
// run: --grid 67 step=61 out=zeros:67 --print out
// digest: 9c278adb96ffe56c
#include <twill/kernel.h>

static const int64_t sparse[9000] = {[0] = 3, [61] = 5, [4096] = 7, [8192] = 11, [8999] = 13};

TW_KERNEL void roomy(int step, int64_t *out)
{
    int i = tw_global_id(0), own[4096];
    for (int j = i % step; j < 4096; j += step)
        own[j] = i + j;
    own[4095] = -i;
    int64_t sum = own[4095];
    for (int j = i % step; j < 4096; j += 2 * step)
        sum = 3 * sum + own[j];
    out[i] = sum + sparse[i * step] + sparse[i % 3 * 4096] + sparse[8999 - i];
}
