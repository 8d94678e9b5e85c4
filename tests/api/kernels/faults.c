// One kernel that can fault in each way. The tests know its lines.
#include <assert.h>
#include <twill/kernel.h>

TW_KERNEL void stumble(int how, int64_t x, int64_t y, int64_t z, int32_t *data)
{
    if (tw_global_id(0) < x || tw_global_id(1) < y || tw_global_id(2) < z)
        return;
    if (how == 1)
        data[x + 100] = 1;
    if (how == 2)
        data[0] = *(const int32_t *)((const char *)data + how);
    if (how == 3)
        data[0] = 100 / (how - 3);
    assert(how != 4);
}
