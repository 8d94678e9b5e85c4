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
    TW_PORTABLE_SHARED_SIZE = 32 << 10,
    TW_TEAM_BYTES = 120, // of group memory for each item, which leaves a little of that
};

// The largest odd number up to `count`, or 1. Items that each own so many neighbours in group memory share no bank.
#define TW_ODD(count) ((count) > 1 ? ((int)(count)-1) | 1 : 1)

// ---- Segments ----

// The host cannot know how long segments are. So a first launch lists those that are too long for it, as *pieces*, and
// later launches share out the list. Its *tally* has the number of pieces, and the most that one segment has.
typedef struct {
    int64_t segment, number;
} tw_piece;

enum { TW_LISTED, TW_MOST_OF_ONE, TW_TALLY_WORDS };

// ---- Reductions: these fix the order of a floating sum, so they must not depend on the device ----

// A row of items reads a batch at a time, as four lines of columns, and each item owns four of the columns.
enum { TW_OWN_COLUMNS = 4, TW_COLUMNS = TW_OWN_COLUMNS * TW_LANES, TW_BATCH = 4 * TW_COLUMNS };

enum { TW_STREAMS = 4 }; // the groups' shares that a CPU reads at once, which has no bearing on the order

// A segment's pieces have at least so many elements, the last aside, and there are at most so many.
enum { TW_LEAST_PIECE = 8 * TW_BATCH, TW_MOST_PIECES = 2048 };

// ---- Scans: likewise ----

// The neighbours that one item combines, for partial results of `size` bytes.
#define TW_SCAN_RUN(size) TW_ODD(TW_TEAM_BYTES / ((size) < 4 ? 4 : (int)(size)) - 1)
#define TW_SCAN_IN_TEAMS(size) ((TW_SCAN_RUN(size) + 1) * (int)(size) <= TW_TEAM_BYTES)

// In a chained scan, groups post the totals of the nodes of a tree over the tiles. Each 32 bits of one take a word.
// A post has 64 bytes to itself, since a store is slow to land where many groups are looking for other posts.
enum { TW_SCAN_LEVELS = 4, TW_POST_WORDS = 8 };
#define TW_POSTS_BELOW(level, tiles, run) ((level) == 0 ? 0 : (tiles) + ((level)-1) * ((tiles) / (run) + 1))

// ---- Sorts ----

enum { TW_DIGIT_BITS = 8, TW_DIGIT_VALUES = 1 << TW_DIGIT_BITS };
enum { TW_VARYING_WORDS = 2 }; // of 32 bits, for the bits in which some keys differ

// A power of four, so that one item's passes over a tile end where they began.
enum { TW_SERIAL_MERGE_TILE = 1024 };

// A team holds a *span* of pairs of `size` bytes twice, and sorts the short segments that start in its *window*.
#define TW_SPAN_OF(size) (TW_TEAM_ITEMS * TW_TEAM_BYTES / 2 / ((size) < 4 ? 4 : (int)(size)))
#define TW_SHORT_OF(size) (TW_SPAN_OF(size) < 3 * 512 ? TW_SPAN_OF(size) / 3 : 512)
#define TW_WINDOW_OF(size) ((TW_SPAN_OF(size) - TW_SHORT_OF(size)) / 32 * 32)

// ---- Searches; see search.c ----

enum { TW_NODE_BITS = 4, TW_NODE = 1 << TW_NODE_BITS };
#define TW_LEVEL_KEYS(count, level) ((count) >> (level)*TW_NODE_BITS)
#define TW_LEVEL_ROOM(count, level) ((TW_LEVEL_KEYS(count, level) + TW_NODE - 1) & -TW_NODE)

// ---- Histograms ----

enum { TW_SAMPLES_AT_ONCE = 8 };
enum { TW_TEAM_BINS = 4096 }; // the most that a team counts in group memory

// One item counts in copies of the bins by turns, or each sample would wait for the one before if they share a bin.
#define TW_BIN_COPIES(bins) ((bins) <= 1024 ? 4 : 1)
