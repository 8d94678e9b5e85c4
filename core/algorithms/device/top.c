// Narrows the search for the first few keys in an order. TW_INDEX is the type of their indices.
//
// Each *block* of keys has a best. If a key's block is not among the first k by their bests, k keys come before it.
#include "order.h"

typedef TW_INDEX tw_index;

// A group for each stretch of blocks.
TW_KERNEL TW_GROUP(1) void tw_find_bests(uint64_t flip, int64_t block, int64_t stretch, tw_key *bests,
                                         const tw_key *keys)
{
    for (int64_t b = tw_group_id(0) * stretch; b < TW_LESSER((tw_group_id(0) + 1) * stretch, tw_len(bests)); b++)
        bests[b] = tw_best_of(keys, (tw_range){b * block, (b + 1) * block}, flip);
}

// A group for each stretch of the chosen blocks copies their keys, and unless `origins` is null, where they are. The
// keys after the last whole block count as one more chosen block.
TW_KERNEL TW_GROUP(1) void tw_collect_blocks(int64_t block, int64_t stretch, tw_key *out, tw_index *origins,
                                             const tw_key *keys, const int64_t *chosen)
{
    for (int64_t c = tw_group_id(0) * stretch; c < TW_LESSER((tw_group_id(0) + 1) * stretch, tw_len(chosen) + 1); c++) {
        int64_t first = (c < tw_len(chosen) ? chosen[c] : tw_len(keys) / block) * block;
        for (int64_t k = 0; k < TW_LESSER(block, tw_len(keys) - first); k++) {
            out[c * block + k] = keys[first + k];
            if (tw_len(origins))
                origins[c * block + k] = (tw_index)(first + k);
        }
    }
}
