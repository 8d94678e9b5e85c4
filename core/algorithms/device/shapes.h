// How the algorithms cut up their work. The host and the kernels share it.
//
// A *tile* is the part of the input that one group takes. On a GPU that group is a *team* of items that share the tile
// through group memory. On a CPU, and for elements too large for group memory, it is one item with a plain loop.
#pragma once

#include <stdint.h>

typedef struct {
    int64_t first, end;
} tw_range;

enum {
    TW_LANES = 32,
    TW_TEAM_ROWS = 8,
    TW_TEAM_ITEMS = TW_TEAM_ROWS * TW_LANES,
    TW_TEAM_BYTES = 120, // of group memory for each item, which leaves a little of the portable 32 KiB
};

// The largest odd number up to `count`, or 1. Items that each own so many neighbours in group memory share no bank.
#define TW_ODD(count) ((count) > 1 ? ((int)(count)-1) | 1 : 1)

// ---- Reductions: these fix the order of a floating sum, so they must not depend on the device ----

// A row of items reads a batch at a time, as four lines of columns, and each item owns four of the columns.
enum { TW_OWN_COLUMNS = 4, TW_COLUMNS = TW_OWN_COLUMNS * TW_LANES, TW_BATCH = 4 * TW_COLUMNS };

// ---- Scans: likewise ----

// The neighbours that one item combines, for partial results of `size` bytes.
#define TW_SCAN_RUN(size) TW_ODD(TW_TEAM_BYTES / ((size) < 4 ? 4 : (int)(size)) - 1)

// In a chained scan, groups post the totals of the nodes of a tree over the tiles. Each 32 bits of one take a word.
enum { TW_SCAN_LEVELS = 4 };
#define TW_POST_WORDS(size) (((int)(size) + 3) / 4)
#define TW_POSTS_BELOW(level, tiles, run) ((level) == 0 ? 0 : (tiles) + ((level)-1) * ((tiles) / (run) + 1))

// ---- Sorts ----

enum { TW_DIGIT_BITS = 8, TW_DIGIT_VALUES = 1 << TW_DIGIT_BITS };
enum { TW_VARYING_WORDS = 2 }; // of 32 bits, for the bits in which some keys differ

// A power of four, so that one item's passes over a tile end where they began.
enum { TW_SERIAL_MERGE_TILE = 1024 };

// ---- Histograms ----

enum { TW_SAMPLES_AT_ONCE = 8 };
enum { TW_TEAM_BINS = 4096 }; // the most that a team counts in group memory

// One item counts in copies of the bins by turns, or each sample would wait for the one before if they share a bin.
#define TW_BIN_COPIES(bins) ((bins) <= 1024 ? 4 : 1)
