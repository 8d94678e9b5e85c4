// The kernels of a scan, which selections and the algorithms by key share. The includer defines:
//
//   tw_partial, tw_join   a partial result, and the one for two stretches that follow each other
//   TW_PADS, tw_nothing   the partial result of no elements, and whether tw_join may be given it
//   tw_job, TW_OPERANDS   its operands, as a struct and as the kernels' parameters; TW_JOB fills the one from the other
//   TW_LENGTH             the number of a job's elements
//   tw_load               the partial result of one element
//   tw_outcome, tw_store  what an element needs of the results before it and through it, and what is done with that
//   tw_conclude           what one item does with the result of all elements
//
// For a tile that one item takes, it also defines:
//
//   TW_SPARSE             whether some elements store nothing; tw_is_stored says which do
//   tw_total_alone        the tile's total
//   tw_scan_alone         scans the tile, and gives what lies before the next
//
// The last two follow this file, and take the fastest of the ways in tiles_serial.h that gives the tree's result.
//
// The order of joining is a tree that depends on nothing but the size of a partial result. Elements make runs, 32 runs
// a row, and 8 rows a tile; the tiles' totals make runs, rows and tiles again. A node's total is its children's, joined
// from left to right, and what lies before a child is what lies before the node, joined to the total of its elders.
#pragma once

#include "common.h"

enum {
    TW_RUN = TW_SCAN_RUN(sizeof(tw_partial)),
    TW_ROW = TW_RUN * TW_LANES,
    TW_TILE = TW_RUN * TW_TEAM_ITEMS,
    TW_IN_TEAMS = TW_ON_GPU && (TW_RUN + 1) * sizeof(tw_partial) <= TW_TEAM_BYTES,
    TW_ITEMS = TW_IN_TEAMS ? TW_TEAM_ITEMS : 1,
};

_Static_assert((int)TW_RUN <= (int)TW_LANES, "a warp waits for a run of tiles");

// ---- Stretches that may be empty ----

typedef struct {
    tw_partial value; // tw_nothing if there is no element
    bool has_any;
} tw_stretch;

static tw_stretch tw_empty(const tw_job *job)
{
    return (tw_stretch){tw_nothing(job), false};
}

static tw_stretch tw_whole(tw_partial value)
{
    return (tw_stretch){value, true};
}

static tw_stretch tw_then(tw_stretch a, tw_stretch b)
{
    if (TW_PADS || (a.has_any && b.has_any))
        return tw_whole(tw_join(a.value, b.value));
    return a.has_any ? a : b;
}

// ---- A tile: of the operands' elements, or of other tiles' totals, which it replaces by what lies before each ----

typedef struct {
    const tw_job *job;
    tw_partial *totals;
    bool is_of_totals;
    int64_t first, length; // of all the tiles
    int count;
} tw_tile;

static bool tw_tile_has(const tw_tile *tile, int at)
{
    return tile->first + at < tile->length;
}

static tw_partial tw_tile_load(const tw_tile *tile, int at)
{
    return tile->is_of_totals ? tile->totals[tile->first + at] : tw_load(tile->job, tile->first + at);
}

static tw_partial tw_tile_outcome(const tw_tile *tile, tw_stretch before, tw_stretch through)
{
    return tile->is_of_totals ? before.value : tw_outcome(tile->job, before.value, through.value);
}

static void tw_tile_store(const tw_tile *tile, int at, tw_partial outcome)
{
    if (tile->is_of_totals)
        tile->totals[tile->first + at] = outcome;
    else
        tw_store(tile->job, tile->first + at, outcome);
}

static tw_tile tw_tile_from(const tw_job *job, int64_t first)
{
    int64_t length = TW_LENGTH(job);
    return (tw_tile){job, .first = first, length, tw_tile_count(length, first, TW_TILE)};
}

static tw_tile tw_own_tile(const tw_job *job)
{
    return tw_tile_from(job, tw_group_id(0) * TW_TILE);
}

static void tw_conclude_if_last(const tw_tile *tile, tw_stretch outside, tw_stretch total)
{
    if (tw_local_id(0) == 0 && !tw_tile_has(tile, TW_TILE))
        tw_conclude(tile->job, tw_then(outside, total).value);
}

#include "tiles_serial.h"
#include "tiles_team.h"

static tw_partial tw_total_alone(const tw_tile *tile);
static tw_partial tw_scan_alone(const tw_tile *tile, tw_stretch outside);

// Gives the tile's total. With `stores`, it also scans the tile, before which lies `outside`.
static tw_stretch tw_sweep(const tw_tile *tile, tw_stretch outside, bool stores)
{
    if (!TW_IN_TEAMS)
        return stores ? tw_sweep_tree(tile, 0, outside, true) : tw_whole(tw_total_alone(tile));
    tw_survey survey = tw_team_survey(tile);
    if (stores)
        tw_team_finish(tile, &survey, outside);
    return survey.total;
}

// ---- A scan in three launches. `totals` has an element for each tile, and one more for all of them. ----

TW_KERNEL TW_GROUP(TW_ITEMS) void tw_total_tiles(tw_partial *totals, TW_OPERANDS)
{
    tw_job job = TW_JOB;
    tw_tile tile = tw_own_tile(&job);
    if (!TW_IN_TEAMS && !tw_tile_has(&tile, 0))
        return;
    tw_stretch total = tw_sweep(&tile, tw_empty(&job), false);
    if (tw_local_id(0) == 0 && tw_group_id(0) < tw_len(totals))
        totals[tw_group_id(0)] = total.value;
}

// One group.
TW_KERNEL TW_GROUP(TW_ITEMS) void tw_scan_totals(tw_partial *totals, TW_OPERANDS)
{
    tw_job job = TW_JOB;
    int64_t tiles = tw_len(totals) - 1;
    tw_stretch earlier = tw_empty(&job);
    for (int64_t first = 0; first < tiles; first += TW_TILE) {
        tw_tile tile = {&job, totals, true, first, tiles, tw_tile_count(tiles, first, TW_TILE)};
        earlier = tw_then(earlier, tw_sweep(&tile, earlier, true));
        if (TW_IN_TEAMS)
            tw_barrier();
    }
    if (tw_local_id(0) == 0 && tiles >= 0)
        totals[tiles] = earlier.value;
}

// The last group takes all the tiles that are left. They must lie in one run of tiles.
static void tw_scan_tiles_alone(const tw_job *job, const tw_partial *totals)
{
    tw_stretch outside =
        tw_group_id(0) > 0 && tw_group_id(0) < tw_len(totals) ? tw_whole(totals[tw_group_id(0)]) : tw_empty(job);
    int64_t first = tw_group_id(0) * TW_TILE, length = TW_LENGTH(job);
    bool is_last = tw_group_id(0) + 1 == tw_group_count(0);
    for (int64_t end = TW_LESSER(is_last ? length : first + 1, length); first < end; first += TW_TILE) {
        tw_tile tile = tw_tile_from(job, first);
        outside = tw_whole(tw_scan_alone(&tile, outside));
    }
    if (is_last)
        tw_conclude(job, outside.value);
}

TW_KERNEL TW_GROUP(TW_ITEMS) void tw_scan_tiles(tw_partial *totals, TW_OPERANDS)
{
    tw_job job = TW_JOB;
    if (!TW_IN_TEAMS) {
        tw_scan_tiles_alone(&job, totals);
        return;
    }
    tw_tile tile = tw_own_tile(&job);
    if (tw_group_id(0) >= tw_len(totals))
        return;
    tw_stretch outside = tw_group_id(0) > 0 ? tw_whole(totals[tw_group_id(0)]) : tw_empty(&job);
    tw_conclude_if_last(&tile, outside, tw_sweep(&tile, outside, true));
}

#include "tiles_chained.h"
