// A group's reduction of a range, with an operator that commutes. Each row of 32 items reads a stretch of its own, so
// that a GPU's warps and a CPU's vectors both read neighbours, and both combine them in one order.
//
// The includer defines tw_job, tw_partial, tw_nothing, tw_load and tw_join.
#pragma once

#include "common.h"

enum { TW_BATCH_LENGTH = TW_BATCH * TW_LANES };

TW_SHARED tw_partial tw_partials[TW_TEAM_ROWS][TW_LANES];

// This item's share of the batch at `first`.
static tw_partial tw_reduce_batch(const tw_job *job, int64_t first, int64_t end, bool is_whole)
{
    tw_partial partial = tw_nothing(job);
#pragma unroll
    for (int k = 0; k < TW_BATCH; k++) {
        int64_t i = first + k * TW_LANES + tw_local_id(0);
        partial = tw_join(partial, is_whole || i < end ? tw_load(job, i) : tw_nothing(job));
    }
    return partial;
}

// Each row gives its own stretch. Only item (0, 0) gets the result.
static tw_partial tw_reduce_rows(const tw_job *job, int64_t first, int64_t end)
{
    int64_t lane = tw_local_id(0), row = tw_local_id(1);
    tw_partial own = tw_nothing(job);
    for (; first <= end - TW_BATCH_LENGTH; first += TW_BATCH_LENGTH)
        own = tw_join(own, tw_reduce_batch(job, first, end, true));
    if (first < end)
        own = tw_join(own, tw_reduce_batch(job, first, end, false));
    tw_partials[row][lane] = own;
    tw_barrier();
    if (row == 0) {
        for (int other = 1; other < tw_local_size(1); other++)
            own = tw_join(own, tw_partials[other][lane]);
        tw_partials[0][lane] = own;
    }
    tw_barrier();
    if (row == 0 && lane == 0)
        for (int other = 1; other < TW_LANES; other++)
            own = tw_join(own, tw_partials[0][other]);
    return own;
}

// For a launch in which every row takes `stretch` of `length` elements.
static tw_partial tw_reduce_share(const tw_job *job, int64_t stretch, int64_t length)
{
    int64_t first = (tw_group_id(0) * TW_TEAM_ROWS + tw_local_id(1)) * stretch;
    return tw_reduce_rows(job, first, TW_LESSER(first + stretch, length));
}

static bool tw_is_first_item(void)
{
    return tw_local_id(0) == 0 && tw_local_id(1) == 0;
}
