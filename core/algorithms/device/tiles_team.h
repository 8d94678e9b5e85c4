// The part of tiles.h in which a team takes a tile. Each warp moves a row through group memory, where each of its
// items owns a run.
#pragma once

// A user's operator may be long, so its loops stay loops.
#if TW_PADS
#define TW_UNROLLED _Pragma("unroll")
#else
#define TW_UNROLLED
#endif

TW_SHARED tw_partial tw_stage[TW_IN_TEAMS ? TW_TILE : 1], tw_runs[TW_ITEMS], tw_rows[TW_IN_TEAMS ? TW_TEAM_ROWS : 1];

typedef struct {
    tw_stretch earlier_rows, earlier_runs; // than the item's own, in its tile and in its row
    tw_stretch total;
} tw_survey;

// The total of the first `count` partial results, where `most` is a constant that bounds it.
static tw_stretch tw_fold(const tw_job *job, const tw_partial *partials, int count, int most)
{
    tw_stretch total = tw_empty(job);
    TW_UNROLLED
    for (int i = 0; i < most; i++)
        if (i < count)
            total = tw_then(total, tw_whole(partials[i]));
    return total;
}

// The place of an item's `k`th load or store.
static int tw_striped(int k)
{
    unsigned item = (unsigned)tw_local_id(0);
    return (int)(item / TW_LANES * TW_ROW + item % TW_LANES) + k * TW_LANES;
}

static int tw_staged_count(const tw_tile *tile)
{
    return TW_PADS ? TW_TILE : tile->count;
}

static void tw_team_load(const tw_tile *tile)
{
    if (tw_tile_has(tile, TW_TILE - 1)) {
#pragma unroll
        for (int k = 0; k < TW_RUN; k++)
            tw_stage[tw_striped(k)] = tw_tile_load(tile, tw_striped(k));
    } else {
        TW_UNROLLED
        for (int k = 0; k < TW_RUN; k++)
            tw_stage[tw_striped(k)] =
                tw_tile_has(tile, tw_striped(k)) ? tw_tile_load(tile, tw_striped(k)) : tw_nothing(tile->job);
    }
    tw_warp_barrier();
}

static tw_survey tw_team_survey(const tw_tile *tile)
{
    const tw_job *job = tile->job;
    int item = (int)tw_local_id(0), lane = item % TW_LANES, row = item / TW_LANES, count = tw_staged_count(tile);
    int runs = (count + TW_RUN - 1) / TW_RUN, rows = (count + TW_ROW - 1) / TW_ROW;
    tw_team_load(tile);
    tw_stretch run = tw_fold(job, tw_stage + item * TW_RUN, TW_PADS ? TW_RUN : count - item * TW_RUN, TW_RUN);
    tw_runs[item] = run.value;
    tw_warp_barrier();
    int elders = TW_PADS ? lane : TW_LESSER(lane, runs - row * TW_LANES);
    tw_survey survey = {.earlier_runs = tw_fold(job, tw_runs + row * TW_LANES, elders, TW_LANES - 1)};
    if (lane == TW_LANES - 1)
        tw_rows[row] = tw_then(survey.earlier_runs, run).value;
    tw_barrier();
    survey.earlier_rows = tw_fold(job, tw_rows, TW_LESSER(row, rows), TW_TEAM_ROWS - 1);
    survey.total = tw_fold(job, tw_rows, rows, TW_TEAM_ROWS);
    return survey;
}

static void tw_team_store(const tw_tile *tile)
{
    tw_warp_barrier();
    if (tw_tile_has(tile, TW_TILE - 1)) {
#pragma unroll
        for (int k = 0; k < TW_RUN; k++)
            tw_tile_store(tile, tw_striped(k), tw_stage[tw_striped(k)]);
    } else {
        for (int k = 0; k < TW_RUN && tw_tile_has(tile, tw_striped(k)); k++)
            tw_tile_store(tile, tw_striped(k), tw_stage[tw_striped(k)]);
    }
}

static void tw_team_finish(const tw_tile *tile, const tw_survey *survey, tw_stretch outside_tile)
{
    tw_stretch outside = tw_then(tw_then(outside_tile, survey->earlier_rows), survey->earlier_runs);
    tw_stretch run = tw_empty(tile->job), before = outside;
    int first = (int)tw_local_id(0) * TW_RUN;
    TW_UNROLLED
    for (int k = 0; k < TW_RUN; k++) {
        if (TW_PADS || first + k < tile->count) {
            run = tw_then(run, tw_whole(tw_stage[first + k]));
            tw_stretch through = tw_then(outside, run);
            tw_stage[first + k] = tw_tile_outcome(tile, before, through);
            before = through;
        }
    }
    tw_team_store(tile);
}
