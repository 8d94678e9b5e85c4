// Cuts a grid of units into pieces that a GPU driver takes in one launch.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TW_SPLIT_MAX_YZ = 65535,
    TW_SPLIT_MAX_UNITS = INT32_MAX, // in a piece: drivers count them in 32 bits
};

// for (tw_split piece = tw_split_first(units, max_x); !piece.done; tw_split_next(&piece)) covers each unit once.
typedef struct {
    int64_t origin[3], count[3];
    int64_t units[3], step[3];
    bool done;
} tw_split;

static inline int64_t tw_split_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

// Each of `units` is at least 1, and `max_x` lies between 1 and TW_SPLIT_MAX_UNITS.
static inline tw_split tw_split_first(const int64_t units[3], int64_t max_x)
{
    int64_t x = tw_split_min(units[0], max_x);
    int64_t y = tw_split_min(units[1], TW_SPLIT_MAX_YZ);
    int64_t z = tw_split_min(units[2], TW_SPLIT_MAX_YZ);
    if (x * y * z > TW_SPLIT_MAX_UNITS) {
        y = tw_split_min(y, TW_SPLIT_MAX_UNITS / x);
        z = tw_split_min(z, TW_SPLIT_MAX_UNITS / (x * y));
    }
    tw_split piece; // an initialiser would clear it first, which is slow
    for (int d = 0; d < 3; d++) {
        piece.origin[d] = 0;
        piece.count[d] = piece.step[d] = d == 0 ? x : d == 1 ? y : z;
        piece.units[d] = units[d];
    }
    piece.done = false;
    return piece;
}

static inline void tw_split_next(tw_split *piece)
{
    for (int d = 0; d < 3; d++) {
        piece->origin[d] += piece->step[d];
        bool wraps = piece->origin[d] >= piece->units[d];
        if (wraps)
            piece->origin[d] = 0;
        piece->count[d] = tw_split_min(piece->step[d], piece->units[d] - piece->origin[d]);
        if (!wraps)
            return;
    }
    piece->done = true;
}
