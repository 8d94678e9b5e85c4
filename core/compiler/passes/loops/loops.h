// What the files of tw_map_to_loops share.
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/variance.h"
#include "compiler/passes/widen.h"

// ---- profile.c ----

// What a kernel looks like under one layout. Costs count machine instructions, roughly, with loops weighted.
typedef struct {
    uint64_t part_cost, item_cost; // in vectors, and an item at a time
    bool has_loop, has_divergent_loop, has_warps, has_slow_steps;
    bool crosses;          // its items reach for cells that lie far apart
    bool walks;            // along rows of words or more; see tw_loops_walks
    bool packs;            // it stores narrow cells side by side
    bool has_edges;        // where a clamp bites or an index wraps, and a whole gang gives up
    uint32_t loaded;       // registers that a part's loads fill
    uint32_t carried;      // registers that a part carries around its most deeply nested loop
    uint32_t carried_at;   // that loop's depth
    uint32_t side_by_side; // the parts that fill the time in which that loop waits for its own last round
    bool rows_share;       // loops load vectors that all rows share
} loops_profile;

loops_profile tw_loops_profile(const tw_pipeline *p, int x_dimension, uint32_t width, bool has_rows);
// Of a group of one dimension that is cut into rows of `width` items.
loops_profile tw_loops_profile_folded(const tw_pipeline *p, uint32_t width);

// ---- shape.c ----

// How the items of a unit fall into gangs.
typedef struct {
    uint32_t lanes; // 1 for an item at a time, with no GANG
    tw_gang_shape shape;
    tw_gang_layout layout;
    bool shuns_edges;          // it would rather have gangs overlap, though that hides their alignment
    bool retries;              // a gang that gives up tries again a vector at a time
    bool is_warp;              // warp operations fix the gang
    uint32_t gangs_x, gangs_y; // in a unit without a group
    uint64_t gang_cost;        // see tw_code.unit_cost
} loops_plan;

// What keeps the code small.
typedef struct {
    uint32_t parts; // at most, unless the gang must be a warp; 0 for an item at a time
    bool retries;   // see loops_plan
    bool compact;   // see tw_gang_shape
} loops_limits;

enum { LOOPS_MATH_SIZE = 24 }; // the instructions of a math function, roughly

loops_plan tw_loops_choose(const tw_pipeline *p, tw_grid_hints hints, loops_limits limits);

// ---- items.c ----

// A rewriter that puts the code of one item into a gang.
typedef struct {
    ir_rewriter r;
    const loops_plan *plan;
    uint32_t *granules; // by private object: the size of the pieces in which its items' copies are interleaved
    // Set by the caller for each gang:
    ir_inst *global[3], *group[3], *local[3], *local_index;
    ir_inst *gang_number; // IR_I32: which of the gangs that are alive at once this is
    // Set by tw_loops_open_gang:
    ir_inst *gang, *column, *row; // the last two are IR_I32
    ir_inst *slot;                // IR_I32: row * width + column
} loops_items;

// Makes room for the private objects of `gangs` gangs, and sets the new function's lanes.
void tw_loops_begin(loops_items *items, const tw_pipeline *p, const loops_plan *plan, uint32_t gangs,
                    ir_visitor *visit);
// Closed by tw_ir_close.
void tw_loops_open_gang(loops_items *items, tw_gang_shape shape);
// Replaces ids, checks, returns and private accesses, and copies the rest.
ir_inst *tw_loops_visit(ir_rewriter *r, const ir_inst *old);

// ---- walks.c ----

// Whether the items' cells lie apart, and each round of the loop directly around the access takes the next of them.
bool tw_loops_walks(const tw_variances *variances, const ir_inst *access);
// Needs a thread's code in normal form, before it is widened. Leaves no normal form.
tw_pass tw_loops_join_walks;

// ---- neighbours.c ----

// Whether two accesses lie so close that one block could hold both.
bool tw_loops_are_neighbours(const ir_inst *a, const ir_inst *b);
// Needs an item's code, with its checks.
tw_pass tw_loops_join_neighbours;

// ---- owners.c and fields.c ----

// The stores to one object. Unless they are mixed, each item makes them in a record of its own.
typedef struct {
    const ir_inst *first;
    int64_t low, high; // the offsets of the record's cells so far
    int64_t size;      // from one record to the next
    bool is_mixed;
} loops_owner;

// By object. Needs an item's code, without a group.
loops_owner *tw_loops_find_owners(tw_arena *arena, const ir_function *function);
// Adds an access's cell to the record, and returns true, if it can lie there.
bool tw_loops_own_cell(loops_owner *own, const ir_inst *access);
// Needs an item's code in normal form, and keeps it. Sets ir_access.is_owned and is_spare.
tw_pass tw_loops_gather_fields;

// ---- versions.c ----

// Needs an item's code in normal form, with its checks. Leaves no normal form.
tw_pass tw_loops_make_versions;

// ---- tile.c and cut.c: the whole of a thread's code, for a kernel without a group and for one with ----

ir_function *tw_loops_tile(const tw_pipeline *p, const loops_plan *plan);
// `count` is the result of tw_lower_groups.
ir_function *tw_loops_cut(const tw_pipeline *p, const loops_plan *plan, uint32_t count);
