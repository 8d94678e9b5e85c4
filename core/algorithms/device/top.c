// Narrows the search for the first few keys in an order. TW_INDEX and TW_OFFSET hold any index, and TW_OUT is the
// type of the indices that the user gets.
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

// Unless `origins` is null, it also gets where the key was.
static void tw_copy_key(tw_key *out, TW_OUT *origins, int64_t to, const tw_key *keys, int64_t from)
{
    out[to] = keys[from];
    if (tw_len(origins))
        origins[to] = (TW_OUT)from;
}

// For a GPU: a group for each chosen block copies its keys. Those after the last whole block count as one more.
TW_KERNEL TW_GROUP(TW_LANES) void tw_collect_blocks(int64_t block, tw_key *out, TW_OUT *origins, const tw_key *keys,
                                                    const tw_index *chosen)
{
    int64_t c = tw_group_id(0), first = (c < tw_len(chosen) ? (int64_t)chosen[c] : tw_len(keys) / block) * block;
    for (int64_t k = tw_local_id(0); k < TW_LESSER(block, tw_len(keys) - first); k += TW_LANES)
        tw_copy_key(out, origins, c * block + k, keys, first + k);
}

// For a CPU: one item copies the keys that come before the last of the k `leaders` among the bests, and the first k
// that tie with it. `ends` gets the offsets of the segment that they make, which has at least k keys even if the
// order contradicts itself.
TW_KERNEL TW_GROUP(1) void tw_collect_keys(uint64_t flip, int64_t block, TW_OFFSET *ends, tw_key *out, TW_OUT *origins,
                                           const tw_key *keys, const tw_key *bests, const tw_key *leaders)
{
    int64_t wanted = tw_len(leaders), count = 0, ties = 0;
    tw_key bar = leaders[wanted - 1];
    for (int64_t b = 0; b <= tw_len(bests); b++) {
        tw_range own = tw_clip_range((tw_range){b * block, (b + 1) * block}, tw_len(keys));
        bool takes_all = tw_len(keys) - own.end < wanted - count;
        if (!takes_all && b < tw_len(bests) &&
            (ties < wanted ? tw_outranks(bar, bests[b]) : !tw_outranks(bests[b], bar)))
            continue;
        for (int64_t i = own.first; i < own.end; i++) {
            tw_key rank = tw_rank(keys[i], flip);
            if (tw_outranks(bar, rank) && !takes_all)
                continue;
            if ((takes_all || tw_outranks(rank, bar) || ties++ < wanted) && count < tw_len(out))
                tw_copy_key(out, origins, count++, keys, i);
        }
    }
    ends[0] = 0;
    ends[1] = (TW_OFFSET)count;
}
