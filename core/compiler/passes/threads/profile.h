// What matters of a kernel in choosing its blocks, as seen with one dimension of the grid running along the warp.
#pragma once

#include "compiler/passes/threads/threads.h"

typedef struct {
    uint32_t size, registers; // of one item, leaving out what a gang shares
    bool has_warps;           // or group operations, which are made of them
    bool has_loop, has_divergent_loop;
    bool has_masked_loop; // in which only some items gather, scatter or do slow arithmetic
    bool has_checks;
    bool needs_own_thread; // no gang could run it, or none would gain

    // Of the accesses to views that differ between items. Those in loops are weighted.
    uint32_t accesses, stores;
    uint32_t scattered, scattered_stores; // a warp cannot make them at once
    bool has_guarded_loads;               // under a mask, where rows share none
    bool accesses_in_loop, stores_in_loop;
    bool searches;         // a loop ends by what it loads
    bool walks_own_memory; // a loop steps through cells that lie far from those of the next item

    bool rows_share, columns_share; // a loop loads a cell for a whole column of items, or for a whole row

    // Of the accesses in which the cells of neighbouring items are near each other:
    uint32_t finest;        // the least power of two in the bytes from one item to the next
    uint32_t widest;        // the most such bytes
    uint32_t most_adjacent; // items, before a thread's accesses cover too wide a span
    bool is_aligned;        // adjacent items could join theirs
    bool has_clamps;        // or other loads whose cells are near each other only in most gangs
} threads_profile;

// Needs normal form. With `may_guess`, it counts on the gang to take clamped indices for plain ones. That pays only
// where few threads lie at an edge.
threads_profile tw_threads_profile(const tw_pipeline *p, int along, bool may_guess);
