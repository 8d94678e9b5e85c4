// Sums each group's elements by a tree in group memory.
#include <twill/kernel.h>

#define GROUP 256

TW_KERNEL TW_GROUP(GROUP) void reduce(int n, const float *in, float *sums)
{
    TW_SHARED float part[GROUP];
    int item = tw_local_id(0);
    int64_t i = tw_global_id(0);
    part[item] = i < n ? in[i] : 0;
    tw_barrier();
    for (int step = GROUP / 2; step > 0; step /= 2) {
        if (item < step)
            part[item] += part[item + step];
        tw_barrier();
    }
    if (item == 0)
        sums[tw_group_id(0)] = part[0];
}
