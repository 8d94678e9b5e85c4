// Merging a tile of the output from two sorted runs, and sorting a tile.
//
//   TW_PER_ITEM   the keys that each item of a team takes, or 0 if one item takes a whole tile
//
// A `width` of 0 merges all of `a` with all of `b`. In a sort both are the same range, whose sorted runs of `width`, a
// multiple of the tile, are merged in pairs.
#pragma once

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

// Narrows whole ranges to the runs that merge into a tile, and gives how much of their merge lies before it.
static int64_t tw_find_runs(tw_run *a, tw_run *b, int64_t width, int64_t tile)
{
    if (width == 0)
        return tile * TW_TILE;
    int64_t skipped = tile * TW_TILE / (2 * width) * (2 * width);
    a->first += skipped;
    a->end = b->first = TW_LESSER(a->first + width, b->end);
    b->end = TW_LESSER(b->first + width, b->end);
    return tile * TW_TILE - skipped;
}

static int64_t tw_cut_before(tw_run a, tw_run b, int64_t width, int64_t tile, uint64_t flip)
{
    int64_t before = tw_find_runs(&a, &b, width, tile);
    return tw_cut(a, b, before, flip);
}

// Narrows whole ranges to what merges into a tile, given the cuts before it and before the next, if there is one. Keys
// that are not sorted may make it fault.
static void tw_find_parts(tw_run *a, tw_run *b, int64_t width, int64_t tile, int64_t cut, int64_t next_cut)
{
    int64_t before = tw_find_runs(a, b, width, tile);
    bool is_last = before + TW_TILE >= (a->end - a->first) + (b->end - b->first);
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
