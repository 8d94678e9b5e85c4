// Lower and upper bounds. TW_OUT is the type of the results.
//
// Many searches of many keys go down a tree, whose nodes each lie in one line of the cache. The keys are its level 0,
// and each further level has the last key of each node of the one below. The *tree* holds those, the lowest first.
#include "order.h"

TW_KERNEL void tw_find_bounds(TW_SPECIALIZED bool is_upper, uint64_t flip, TW_OUT *indices, const tw_key *sorted,
                              const tw_key *queries)
{
    indices[tw_global_id(0)] = (TW_OUT)tw_search(sorted, queries[tw_global_id(0)], is_upper, flip);
}

// An item for each key of level 1 writes it to every level that has it.
TW_KERNEL void tw_grow_tree(tw_key *tree, const tw_key *sorted)
{
    int64_t through = tw_global_id(0) + 1, first = 0;
    tw_key key = sorted[through * TW_NODE - 1];
    for (int level = 1;; level++, through /= TW_NODE) {
        tree[first + through - 1] = key;
        first += TW_LEVEL_ROOM(tw_len(sorted), level);
        if (through % TW_NODE != 0)
            break;
    }
}

// How many of a level's `count` keys from `first` a search goes past, given how many of the level above.
static int64_t tw_search_node(const tw_key *keys, int64_t first, int64_t count, int64_t above, tw_key key,
                              bool is_upper, uint64_t flip)
{
    int64_t low = above * TW_NODE;
#pragma unroll
    for (int step = TW_NODE / 2; step > 0; step /= 2) {
        tw_key other = keys[tw_within(first + TW_LESSER(low + step, count) - 1, tw_len(keys))];
        low += tw_goes_past(other, key, is_upper, flip) & (low + step <= count) ? step : 0;
    }
    return low;
}

TW_KERNEL void tw_find_bounds_in_tree(TW_SPECIALIZED bool is_upper, uint64_t flip, int levels, TW_OUT *indices,
                                      const tw_key *tree, const tw_key *sorted, const tw_key *queries)
{
    if (tw_len(tree) < 1 || tw_len(sorted) < 1)
        return;
    tw_key key = queries[tw_global_id(0)];
    int64_t past = 0, first = tw_len(tree);
    for (int level = levels; level > 0; level--) {
        first -= TW_LEVEL_ROOM(tw_len(sorted), level);
        past = tw_search_node(tree, first, TW_LEVEL_KEYS(tw_len(sorted), level), past, key, is_upper, flip);
    }
    indices[tw_global_id(0)] = (TW_OUT)tw_search_node(sorted, 0, tw_len(sorted), past, key, is_upper, flip);
}
