// Merging a tile of the output from two sorted runs, and sorting a tile.
//
//   TW_PER_ITEM       the keys that each item of a team takes, or 0 if one item takes a whole tile
//   TW_STAGES         1 if that item should work in group memory, which has room for the tile twice
//   TW_NETWORK        1 if it should also try merge_network.h
//   TW_DOUBTS_ORDER   1 if the order may contradict itself, as `a < b` does among NaNs. No key may be lost even then
//
// A `width` of 0 merges all of `a` with all of `b`. In a sort both are the same range, whose sorted runs of `width`
// tiles, a power of two, are merged in pairs.
//
// No check is left in a team's kernels, since a team that may fault must watch for that in each of its loops.
#pragma once

#include "pairs.h"

enum { TW_TILE = TW_PER_ITEM ? TW_PER_ITEM * TW_TEAM_ITEMS : TW_SERIAL_MERGE_TILE };

typedef struct {
    const tw_key *keys;
    const tw_value *values;
    int64_t first, end;
} tw_run;

// Whether the key at a place of `a` is among the first `count` of a merge. Neither view may be empty.
static bool tw_is_taken(tw_run a, tw_run b, int64_t count, int64_t place, uint64_t flip)
{
    return !tw_precedes(b.keys[tw_within(b.first + count - 1 - place, tw_len(b.keys))],
                        a.keys[tw_within(a.first + place, tw_len(a.keys))], flip);
}

// How many of the first `count` keys of a merge come from `a`.
static int64_t tw_cut(tw_run a, tw_run b, int64_t count, uint64_t flip)
{
    int64_t low = TW_GREATER(count - (b.end - b.first), 0), high = TW_LESSER(count, a.end - a.first);
    if (!TW_ON_GPU && low < high && tw_is_taken(a, b, count, high - 1, flip)) // as it is of keys in order
        return high;
    while (low < high && tw_len(a.keys) > 0 && tw_len(b.keys) > 0) {
        int64_t middle = (low + high) >> 1;
        bool is_taken = tw_is_taken(a, b, count, middle, flip);
        low = is_taken ? middle + 1 : low;
        high = is_taken ? high : middle;
    }
    return low;
}

// Narrows whole ranges to the runs that merge into a tile, and gives how much of their merge lies before it.
static int64_t tw_find_runs(tw_run *a, tw_run *b, int64_t width, int64_t tile)
{
    if (width == 0)
        return tile * TW_TILE;
    int64_t skipped = (tile & -2 * width) * TW_TILE;
    a->first += skipped;
    a->end = b->first = TW_LESSER(a->first + width * TW_TILE, b->end);
    b->end = TW_LESSER(b->first + width * TW_TILE, b->end);
    return tile * TW_TILE - skipped;
}

static int64_t tw_cut_before(tw_run a, tw_run b, int64_t width, int64_t tile, uint64_t flip)
{
    int64_t before = tw_find_runs(&a, &b, width, tile);
    return tw_cut(a, b, before, flip);
}

// From `cuts`, which has one for each tile, or by a search if it is NULL.
static int64_t tw_get_cut(const int64_t *cuts, tw_run a, tw_run b, int64_t width, int64_t tile, uint64_t flip)
{
    return cuts ? cuts[tw_within(tile, tw_len(cuts))] : tw_cut_before(a, b, width, tile, flip);
}

// The cuts before a tile and before the next, if there is one.
static tw_range tw_own_cuts(const int64_t *cuts, tw_run a, tw_run b, int64_t width, int64_t tile, uint64_t flip)
{
    return (tw_range){tw_get_cut(cuts, a, b, width, tile, flip), tw_get_cut(cuts, a, b, width, tile + 1, flip)};
}

// Under a doubted order those may cross other tiles' cuts. So this halves the merge again and again, and keeps each cut
// between the two that it has so far, as every tile between those does.
static tw_range tw_agreed_cuts(const int64_t *cuts, tw_run a, tw_run b, int64_t width, int64_t tile, uint64_t flip)
{
    tw_run own_a = a, own_b = b;
    int64_t before = tw_find_runs(&own_a, &own_b, width, tile);
    tw_range from_a = {0, own_a.end - own_a.first}, from_b = {0, own_b.end - own_b.first};
    int64_t count = from_a.end + from_b.end, own = width ? tile & (2 * width - 1) : tile;
    for (int64_t half = (int64_t)1 << (63 - __builtin_clzll((uint64_t)(count - 1) / TW_TILE | 1)); half > 0;
         half >>= 1) {
        int64_t middle = (own & -2 * half) + half, place = middle * TW_TILE;
        if (place >= count)
            continue;
        int64_t cut = tw_get_cut(cuts, a, b, width, tile - own + middle, flip);
        cut = TW_GREATER(cut, TW_GREATER(from_a.first, place - from_b.end));
        cut = TW_LESSER(cut, TW_LESSER(from_a.end, place - from_b.first));
        if (place <= before)
            from_a.first = cut, from_b.first = place - cut;
        else
            from_a.end = cut, from_b.end = place - cut;
    }
    return from_a;
}

static tw_range tw_seek_cuts(tw_run a, tw_run b, int64_t width, int64_t tile, uint64_t flip)
{
    return TW_DOUBTS_ORDER ? tw_agreed_cuts(0, a, b, width, tile, flip) : tw_own_cuts(0, a, b, width, tile, flip);
}

static tw_run tw_clip(tw_run run)
{
    tw_range range = tw_clip_range((tw_range){run.first, run.end}, tw_len(run.keys));
    return (tw_run){run.keys, run.values, range.first, range.end};
}

// Narrows whole ranges to what merges into a tile, given the cuts around it. If those cross, as they may in keys that
// are not sorted, tiles take some keys twice.
static void tw_find_parts(tw_run *a, tw_run *b, int64_t width, int64_t tile, tw_range cuts)
{
    int64_t before = tw_find_runs(a, b, width, tile);
    a->first += cuts.first;
    b->first += before - cuts.first;
    if ((a->end - a->first) + (b->end - b->first) > TW_TILE) {
        int64_t least = TW_GREATER(TW_TILE - (b->end - b->first), 0);
        int64_t from_a = TW_GREATER(TW_LESSER(cuts.end - cuts.first, TW_TILE), least);
        a->end = a->first + from_a;
        b->end = b->first + TW_TILE - from_a;
    }
    *a = tw_clip(*a);
    *b = tw_clip(*b);
}

#if TW_PER_ITEM
#include "merge_team.h"
#else
#include "merge_serial.h"
#endif
