// The part of tiles.h in which one item takes a tile.
#pragma once

enum {
    TW_AT_ONCE = 4, // elements for each round of a loop
    TW_UNROLLS =
        !TW_ON_GPU && (TW_PADS || sizeof(tw_partial) <= sizeof(uint64_t)), // a user's operator on structs may be long
};

typedef struct {
    tw_stretch outside, run; // before the run, and of it so far
    tw_stretch before;       // the next element
} tw_progress;

// ---- In the order of the tree ----

static void tw_take_element(const tw_tile *tile, tw_progress *progress, int at, bool stores)
{
    tw_partial element = tw_tile_load(tile, at);
    tw_stretch earlier = progress->run;
    progress->run = tw_then(earlier, tw_whole(element));
    if (!stores)
        return;
    if (TW_SPARSE && !tile->is_of_totals) {
        if (tw_is_stored(tile->job, tile->first + at))
            tw_tile_store(
                tile, at,
                tw_tile_outcome(tile, tw_then(progress->outside, earlier), tw_then(progress->outside, progress->run)));
        return;
    }
    tw_stretch through = tw_then(progress->outside, progress->run);
    tw_tile_store(tile, at, tw_tile_outcome(tile, progress->before, through));
    progress->before = through;
}

// The first element stands apart, so that the loops need not ask whether the run has any yet.
static tw_stretch tw_sweep_run(const tw_tile *tile, int first, tw_stretch outside, bool stores)
{
    tw_progress progress = {outside, tw_empty(tile->job), outside};
    tw_take_element(tile, &progress, first, stores);
    progress.run.has_any = true;
    if (TW_UNROLLS && !tile->is_of_totals && (TW_PADS || !stores || outside.has_any) &&
        tw_tile_has(tile, first + TW_RUN - 1)) {
        progress.outside.has_any = true;
#pragma unroll
        for (int k = 1; k < TW_RUN; k++)
            tw_take_element(tile, &progress, first + k, stores);
    } else {
        for (int k = 1; k < TW_RUN && tw_tile_has(tile, first + k); k++)
            tw_take_element(tile, &progress, first + k, stores);
    }
    return progress.run;
}

// It leaves out the runs that end before `from`.
static tw_stretch tw_sweep_tree(const tw_tile *tile, int from, tw_stretch outside, bool stores)
{
    tw_stretch rows = tw_empty(tile->job);
    for (int row = 0; row < tile->count; row += TW_ROW) {
        tw_stretch runs = tw_empty(tile->job), before_row = tw_then(outside, rows);
        for (int run = row; run < row + TW_ROW && tw_tile_has(tile, run) && row + TW_ROW > from; run += TW_RUN)
            if (run + TW_RUN > from)
                runs = tw_then(runs, tw_sweep_run(tile, run, tw_then(before_row, runs), stores));
        rows = tw_then(rows, runs);
    }
    return rows;
}

static tw_partial tw_scan_tree(const tw_tile *tile, tw_stretch outside)
{
    return tw_then(outside, tw_sweep_tree(tile, 0, outside, true)).value;
}

// ---- From left to right, where any order gives the same ----

static int64_t tw_tile_end(const tw_tile *tile)
{
    return TW_LESSER(tile->first + TW_TILE, tile->length);
}

// A loop that a C compiler can vectorise.
static tw_partial tw_total_in_line(const tw_tile *tile)
{
    tw_partial total = tw_load(tile->job, tile->first);
    for (int64_t i = tile->first + 1; i < tw_tile_end(tile); i++)
        total = tw_join(total, tw_load(tile->job, i));
    return total;
}

static void tw_take_in_line(const tw_job *job, int64_t i, tw_partial *before)
{
    tw_partial through = tw_join(*before, tw_load(job, i));
    tw_store(job, i, tw_outcome(job, *before, through));
    *before = through;
}

// Scans the tile's first element, the only one that may have nothing before it.
static tw_partial tw_take_first(const tw_tile *tile, tw_stretch outside)
{
    tw_progress progress = {outside, tw_empty(tile->job), outside};
    tw_take_element(tile, &progress, 0, true);
    return tw_then(outside, progress.run).value;
}

static tw_partial tw_scan_in_line(const tw_tile *tile, tw_stretch outside)
{
    tw_partial before = tw_take_first(tile, outside);
    int at = 1;
    for (; at + TW_AT_ONCE <= TW_TILE && tw_tile_has(tile, at + TW_AT_ONCE - 1); at += TW_AT_ONCE)
#pragma unroll
        for (int k = 0; k < TW_AT_ONCE; k++)
            tw_take_in_line(tile->job, tile->first + at + k, &before);
    for (; at < TW_TILE && tw_tile_has(tile, at); at++)
        tw_take_in_line(tile->job, tile->first + at, &before);
    return before;
}

// Where only some elements are stored, a branch on that would often go wrong. So a loop that can be vectorised marks
// those of a block, and the caller goes from mark to mark.
enum { TW_BLOCK = 64 };

static uint64_t tw_mark_whole_block(const tw_tile *tile, int64_t first)
{
    enum { HALF = TW_BLOCK / 2 };
    uint32_t low = 0, high = 0;
#pragma unroll 1
    for (int bit = 0; bit < HALF; bit++) {
        low |= -(uint32_t)tw_is_stored(tile->job, first + bit) & 1u << bit;
        high |= -(uint32_t)tw_is_stored(tile->job, first + HALF + bit) & 1u << bit;
    }
    return (uint64_t)high << HALF | low;
}

// `first` is at least 1.
static uint64_t tw_mark_block(const tw_tile *tile, int64_t first)
{
    if (first >= 1 && first <= tile->length - TW_BLOCK)
        return tw_mark_whole_block(tile, first) &
               UINT64_MAX >> TW_GREATER(first + TW_BLOCK - (tile->first + TW_TILE), 0);
    uint64_t marks = 0, bit = 0;
    for (int64_t i = TW_GREATER(first, 1); i < tw_tile_end(tile); i++)
        marks |= (uint64_t)tw_is_stored(tile->job, i) << bit++;
    return marks;
}
