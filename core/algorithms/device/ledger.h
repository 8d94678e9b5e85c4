// What the kernels of radix_serial.c tell each other about a tile. The host shares it.
#pragma once

#include "shapes.h"

#include <stdbool.h>

enum { TW_MOST_ROUNDS = 3, TW_SHARES_PER_TILE = 8 };

// What one look at some keys finds.
typedef struct {
    uint64_t least, most; // of their ordinals
    bool has_descent;
} tw_spread;

typedef struct {
    tw_range splits[TW_MOST_ROUNDS]; // for each round: the range being split that holds the tile's first key, if any
    tw_spread spread;
    int64_t counts[TW_DIGIT_VALUES];
    int64_t starts[TW_DIGIT_VALUES + 1]; // of the buckets of the whole range
} tw_ledger;
