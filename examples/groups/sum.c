// A reduction in three steps: each item sums a share of the input, each group sums its items, and one atomic for each
// group adds that to the total. Any grid will do.
//
//   twill run sum.c --grid 1024 values=iota:100000 total=zeros:1 --print total
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(256) void sum(const int32_t *values, int64_t *total)
{
    int64_t items = tw_group_count(0) * tw_local_size(0), share = 0;
    for (int64_t i = tw_global_id(0); i < tw_len(values); i += items)
        share += values[i];

    int64_t of_group = tw_group_sum(share);
    if (tw_local_id(0) == 0)
        tw_atomic_add(total, of_group);
}
