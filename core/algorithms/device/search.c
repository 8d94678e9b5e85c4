// Lower and upper bounds. TW_OUT is the type of the results.
#include "order.h"

TW_KERNEL void tw_find_bounds(TW_SPECIALIZED bool is_upper, uint64_t flip, TW_OUT *indices, const tw_key *sorted,
                              const tw_key *queries)
{
    indices[tw_global_id(0)] = (TW_OUT)tw_search(sorted, queries[tw_global_id(0)], is_upper, flip);
}
