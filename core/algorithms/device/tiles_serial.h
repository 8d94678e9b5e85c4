// The part of tiles.h in which one item takes a tile.
#pragma once

typedef struct {
    tw_stretch outside, run; // before the run, and of it so far
    tw_stretch before;       // the next element
} tw_progress;

static void tw_take_element(const tw_tile *tile, tw_progress *progress, int at, bool stores)
{
    progress->run = tw_then(progress->run, tw_whole(tw_tile_load(tile, at)));
    if (stores) {
        tw_stretch through = tw_then(progress->outside, progress->run);
        tw_tile_store(tile, at, tw_tile_outcome(tile, progress->before, through));
        progress->before = through;
    }
}

// The first element stands apart, so that the loops need not ask whether the run has any yet.
static tw_stretch tw_sweep_run(const tw_tile *tile, int first, tw_stretch outside, bool stores)
{
    tw_progress progress = {outside, tw_empty(tile->job), outside};
    tw_take_element(tile, &progress, first, stores);
    progress.run.has_any = true;
    if (tw_tile_has(tile, first + TW_RUN - 1)) {
#pragma unroll 4
        for (int k = 1; k < TW_RUN; k++)
            tw_take_element(tile, &progress, first + k, stores);
    } else {
        for (int k = 1; k < TW_RUN && tw_tile_has(tile, first + k); k++)
            tw_take_element(tile, &progress, first + k, stores);
    }
    return progress.run;
}

static tw_stretch tw_sweep_alone(const tw_tile *tile, tw_stretch outside, bool stores)
{
    tw_stretch rows = tw_empty(tile->job);
    for (int row = 0; row < tile->count; row += TW_ROW) {
        tw_stretch runs = tw_empty(tile->job), before_row = tw_then(outside, rows);
        for (int run = row; run < row + TW_ROW && tw_tile_has(tile, run); run += TW_RUN)
            runs = tw_then(runs, tw_sweep_run(tile, run, tw_then(before_row, runs), stores));
        rows = tw_then(rows, runs);
    }
    return rows;
}
