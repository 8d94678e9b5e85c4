// Merging, and sorting by it.
//
//   TW_PER_ITEM   the keys that each item of a team takes, or 0 if one item takes a whole tile
//
// A launch merges `a` with `b`, a tile of the output for each group. In a sort both are the same view, whose sorted
// runs of `width`, a multiple of the tile, are merged in pairs.
#include "pairs.h"

enum { TW_TILE = TW_PER_ITEM ? TW_PER_ITEM * TW_TEAM_ITEMS : TW_SERIAL_MERGE_TILE };

typedef struct {
    const tw_key *keys;
    const tw_value *values;
    int64_t first, end;
} tw_run;

// How many of the first `count` keys of a merge come from `a`.
static int64_t tw_cut(tw_run a, tw_run b, int64_t count, uint64_t flip)
{
    int64_t low = TW_GREATER(count - (b.end - b.first), 0), high = TW_LESSER(count, a.end - a.first);
    while (low < high) {
        int64_t middle = (low + high) >> 1;
        bool is_taken = !tw_precedes(b.keys[b.first + count - 1 - middle], a.keys[a.first + middle], flip);
        low = is_taken ? middle + 1 : low;
        high = is_taken ? high : middle;
    }
    return low;
}

// Narrows whole views to the runs that merge into a tile, and gives how much of their merge lies before it.
static int64_t tw_find_runs(tw_run *a, tw_run *b, int64_t width, int64_t tile)
{
    if (width == 0)
        return tile * TW_TILE;
    a->first = tile * TW_TILE / (2 * width) * (2 * width);
    a->end = b->first = TW_LESSER(a->first + width, b->end);
    b->end = TW_LESSER(b->first + width, b->end);
    return tile * TW_TILE - a->first;
}

// An item for each tile.
TW_KERNEL void tw_find_cuts(uint64_t flip, int64_t width, int64_t *cuts, const tw_key *a_keys, const tw_key *b_keys)
{
    tw_run a = {a_keys, .end = tw_len(a_keys)}, b = {b_keys, .end = tw_len(b_keys)};
    int64_t before = tw_find_runs(&a, &b, width, tw_global_id(0));
    cuts[tw_global_id(0)] = tw_cut(a, b, before, flip);
}

// Narrows whole views to what merges into this group's tile. Keys that are not sorted may make it fault.
static void tw_find_parts(tw_run *a, tw_run *b, int64_t width, const int64_t *cuts)
{
    int64_t tile = tw_group_id(0), before = tw_find_runs(a, b, width, tile);
    bool is_last = before + TW_TILE >= (a->end - a->first) + (b->end - b->first);
    int64_t cut = cuts[tile], next_cut = cuts[TW_LESSER(tile + 1, tw_len(cuts) - 1)];
    int64_t from_a = TW_GREATER(TW_LESSER(next_cut - cut, TW_TILE), 0);
    a->first += cut;
    b->first += before - cut;
    if (!is_last) {
        a->end = a->first + from_a;
        b->end = b->first + TW_TILE - from_a;
    }
    assert(0 <= a->first && a->first <= a->end && a->end <= tw_len(a->keys));
    assert(0 <= b->first && b->first <= b->end && b->end <= tw_len(b->keys));
}

#if TW_PER_ITEM
#include "merge_team.h"
#else
#include "merge_serial.h"
#endif

TW_KERNEL TW_GROUP(TW_ITEMS) void tw_merge(uint64_t flip, int64_t width, const int64_t *cuts, tw_key *out,
                                           tw_value *out_values, const tw_key *a_keys, const tw_value *a_values,
                                           const tw_key *b_keys, const tw_value *b_values)
{
    tw_run a = {a_keys, a_values, 0, tw_len(a_keys)}, b = {b_keys, b_values, 0, tw_len(b_keys)};
    assert(tw_group_id(0) * TW_TILE < tw_len(out));
    tw_find_parts(&a, &b, width, cuts);
    tw_merge_parts(out, out_values, tw_group_id(0) * TW_TILE, a, b, flip);
}

// Sorts each tile in place, and may change that part of the spare views.
TW_KERNEL TW_GROUP(TW_ITEMS) void tw_sort_tiles(uint64_t flip, tw_key *keys, tw_value *values, tw_key *spare_keys,
                                                tw_value *spare_values)
{
    int64_t first = tw_group_id(0) * TW_TILE;
    assert(first < tw_len(keys));
    tw_sort_part(keys, values, spare_keys, spare_values, first, (int)TW_LESSER(tw_len(keys) - first, TW_TILE), flip);
}
