// Narrows the search for the first few keys in an order. TW_INDEX holds any index, and TW_OUT is the type of the
// indices that the user gets.
//
// Each *block* of keys has a best. If a key's block is not among the first k by their bests, k keys come before it.
#include "order.h"

typedef TW_INDEX tw_index;

enum { TW_ITEMS = TW_ON_GPU && sizeof(tw_key) <= TW_TEAM_BYTES ? TW_TEAM_ITEMS : 1 };

// A team for each stretch of blocks, a power of two of them, which share out its items.
static void tw_find_bests_in_team(uint64_t flip, int block, int stretch, tw_key *bests, const tw_key *keys)
{
    TW_SHARED tw_key found[TW_ITEMS];
    int item = (int)tw_local_id(0), lanes = TW_ITEMS >> __builtin_ctz((unsigned)stretch), lane = item & (lanes - 1);
    int64_t b = tw_group_id(0) * stretch + (item >> __builtin_ctz((unsigned)lanes));
    if (b < tw_len(bests))
        found[item] = tw_best_of(keys, (tw_range){b * block + lane, (b + 1) * block}, (uint8_t)(lanes - 1) + 1, flip);
    for (int gap = lanes / 2; gap > 0; gap /= 2) {
        tw_barrier();
        if (b < tw_len(bests) && lane < gap)
            found[item] = tw_better(found[item], found[tw_within_tile((uint32_t)(item + gap), TW_ITEMS)]);
    }
    if (b < tw_len(bests) && lane == 0)
        bests[b] = found[item];
}

// A group for each stretch of blocks.
TW_KERNEL TW_GROUP(TW_ITEMS) void tw_find_bests(uint64_t flip, int64_t block, int64_t stretch, tw_key *bests,
                                                const tw_key *keys)
{
    if (TW_ITEMS > 1) {
        tw_find_bests_in_team(flip, (int)block, (int)stretch, bests, keys);
        return;
    }
    for (int64_t b = tw_group_id(0) * stretch; b < TW_LESSER((tw_group_id(0) + 1) * stretch, tw_len(bests)); b++)
        bests[b] = tw_best_of(keys, (tw_range){b * block, (b + 1) * block}, 1, flip);
}

// A group for each stretch of the chosen blocks copies their keys, and unless `origins` is null, where they are. The
// keys after the last whole block count as one more chosen block.
TW_KERNEL TW_GROUP(TW_ON_GPU ? TW_LANES : 1) void tw_collect_blocks(int64_t block, int64_t stretch, tw_key *out,
                                                                    TW_OUT *origins, const tw_key *keys,
                                                                    const tw_index *chosen)
{
    for (int64_t c = tw_group_id(0) * stretch; c < TW_LESSER((tw_group_id(0) + 1) * stretch, tw_len(chosen) + 1); c++) {
        int64_t first = (c < tw_len(chosen) ? (int64_t)chosen[c] : tw_len(keys) / block) * block;
        for (int64_t k = tw_local_id(0); k < TW_LESSER(block, tw_len(keys) - first); k += tw_local_size(0)) {
            out[c * block + k] = keys[first + k];
            if (tw_len(origins))
                origins[c * block + k] = (TW_OUT)(first + k);
        }
    }
}
