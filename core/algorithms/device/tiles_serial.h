// The part of tiles.h in which one item takes a tile.
#pragma once

static tw_stretch tw_sweep_run(const tw_tile *tile, int first, int end, tw_stretch outside, bool stores)
{
    tw_stretch run = tw_empty(tile->job), before = outside;
    for (int at = first; at < end; at++) {
        run = tw_then(run, tw_whole(tw_tile_load(tile, at)));
        if (stores) {
            tw_stretch through = tw_then(outside, run);
            tw_tile_store(tile, at, tw_tile_outcome(tile, before, through));
            before = through;
        }
    }
    return run;
}

static tw_stretch tw_sweep_alone(const tw_tile *tile, tw_stretch outside, bool stores)
{
    tw_stretch rows = tw_empty(tile->job);
    for (int row = 0; row < tile->count; row += TW_ROW) {
        tw_stretch runs = tw_empty(tile->job), before_row = tw_then(outside, rows);
        int row_end = TW_LESSER(row + TW_ROW, tile->count);
        for (int run = row; run < row_end; run += TW_RUN) {
            int run_end = TW_LESSER(run + TW_RUN, row_end);
            runs = tw_then(runs, tw_sweep_run(tile, run, run_end, tw_then(before_row, runs), stores));
        }
        rows = tw_then(rows, runs);
    }
    return rows;
}
