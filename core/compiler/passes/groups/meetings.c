// Builds group and warp operations, in the order that ops.h gives, from barriers, group memory and what the target has
// of warps. All items run them, and an inactive one gives the identity.
//
// Items swap values in an *exchange*: they write to a buffer, meet at a barrier, and read. Exchanges take the two
// halves of each buffer in turn, so that one barrier is enough: by the time a half is written again, the barrier of
// the exchange between has seen its readers out.
#include "compiler/passes/groups/groups.h"

enum {
    LANE_BITS = 5,
    LAST_LANE = TW_ABI_WARP - 1,
    FEW_WARPS = 8, // reading a word from each costs less than shuffling them
};

typedef enum { FOR_VOTES, FOR_WARPS, FOR_ITEMS } buffer_use;

typedef struct {
    ir_inst *object, *half;
    ir_access access;
} buffer;

tw_meetings tw_meetings_begin(ir_builder *b, bool native_warps, uint32_t items)
{
    tw_meetings m = {.b = b, .native_warps = native_warps, .items = items, .round = tw_ir_variable(b, IR_I32)};
    tw_ir_set(b, m.round, tw_ir_int(b, IR_I32, 0));
    return m;
}

static ir_inst *number(tw_meetings *m, int64_t value)
{
    return tw_ir_int(m->b, IR_I32, value);
}

static ir_inst *item(tw_meetings *m)
{
    return tw_ir_leaf(m->b, IR_LOCAL_INDEX, 0);
}

static ir_inst *lane(tw_meetings *m)
{
    return tw_ir_binary_int(m->b, IR_AND, item(m), LAST_LANE);
}

static ir_inst *warp(tw_meetings *m)
{
    return tw_ir_binary_int(m->b, IR_SHR, item(m), LANE_BITS);
}

static ir_inst *first_item_of_warp(tw_meetings *m)
{
    return tw_ir_binary_int(m->b, IR_AND, item(m), ~LAST_LANE);
}

static uint32_t warp_count(const tw_meetings *m)
{
    return m->items / TW_ABI_WARP;
}

static ir_inst *choose(tw_meetings *m, ir_inst *condition, ir_inst *yes, ir_inst *no)
{
    return tw_ir_ternary(m->b, IR_SELECT, condition, yes, no);
}

static ir_inst *identity(tw_meetings *m, ir_combine combine, ir_type type)
{
    return tw_ir_const(m->b, type, tw_ir_combine_identity(combine, type));
}

static ir_inst *is_not_zero(tw_meetings *m, ir_inst *x)
{
    return tw_ir_binary_int(m->b, IR_NE, x, 0);
}

static void barrier(tw_meetings *m)
{
    tw_ir_op(m->b, IR_BARRIER, IR_VOID, 0, 0, NULL);
}

// ---- Exchanges ----

static ir_inst *next_round(tw_meetings *m)
{
    ir_inst *round = tw_ir_binary_int(m->b, IR_ADD, tw_ir_get(m->b, m->round), 1);
    tw_ir_set(m->b, m->round, round);
    return round;
}

static buffer buffer_for(tw_meetings *m, buffer_use use, ir_cell cell, ir_inst *round)
{
    uint32_t size = tw_ir_cell_size(cell), cells = use == FOR_VOTES ? 1 : use == FOR_WARPS ? warp_count(m) : m->items;
    uint32_t *object = &m->buffers[use][size];
    if (!*object)
        *object = tw_ir_add_object(m->b->function, (tw_object){.space = TW_SPACE_SHARED,
                                                               .name = "exchange",
                                                               .size = 2 * cells * size,
                                                               .align = size,
                                                               .small = true,
                                                               .unaliased = true});
    return (buffer){tw_ir_int(m->b, IR_OBJ, *object),
                    tw_ir_binary_int(m->b, IR_MUL, tw_ir_binary_int(m->b, IR_AND, round, 1), cells),
                    {.cell = cell, .scale = size}};
}

static void put(tw_meetings *m, buffer to, ir_inst *index, ir_inst *value)
{
    tw_ir_store(m->b, to.access, to.object, tw_ir_binary(m->b, IR_ADD, to.half, index), value);
}

static void put_if(tw_meetings *m, ir_inst *condition, buffer to, ir_inst *index, ir_inst *value)
{
    tw_ir_open_if(m->b, condition);
    put(m, to, index, value);
    tw_ir_close(m->b);
}

static ir_inst *take(tw_meetings *m, buffer from, ir_inst *index, uint32_t further)
{
    from.access.offset = (int32_t)(further * from.access.scale);
    return tw_ir_load(m->b, from.access, from.object, tw_ir_binary(m->b, IR_ADD, from.half, index));
}

static buffer exchange_among_items(tw_meetings *m, ir_inst *value)
{
    buffer cells = buffer_for(m, FOR_ITEMS, tw_ir_type_cell(value->type), next_round(m));
    put(m, cells, item(m), value);
    barrier(m);
    return cells;
}

// Of the last lanes' values.
static buffer exchange_among_warps(tw_meetings *m, ir_inst *value)
{
    buffer cells = buffer_for(m, FOR_WARPS, tw_ir_type_cell(value->type), next_round(m));
    put_if(m, tw_ir_binary_int(m->b, IR_EQ, lane(m), LAST_LANE), cells, warp(m), value);
    barrier(m);
    return cells;
}

// ---- Reductions ----

typedef struct {
    buffer cells;
    ir_inst *first;
    uint32_t count;
    ir_combine combine;
} row_of_cells;

// What lane `at` holds once it has combined with the lanes 16, 8, ... `distance` away.
static ir_inst *reduce_cells(tw_meetings *m, const row_of_cells *row, uint32_t at, uint32_t distance)
{
    if (distance == TW_ABI_WARP)
        return take(m, row->cells, row->first, at);
    ir_inst *own = reduce_cells(m, row, at, 2 * distance);
    if (at + distance >= row->count)
        return own;
    return tw_ir_binary(m->b, tw_ir_combine_op(row->combine), own, reduce_cells(m, row, at + distance, 2 * distance));
}

static ir_inst *warp_reduce(tw_meetings *m, ir_combine combine, ir_inst *value)
{
    if (m->native_warps)
        return tw_ir_op(m->b, IR_WARP_REDUCE, value->type, combine, 1, &value);
    const uint32_t *group = m->b->function->kernel.group;
    uint32_t count = warp_count(m) == 1 ? group[0] * group[1] * group[2] : TW_ABI_WARP;
    buffer cells = exchange_among_items(m, value);
    return reduce_cells(m, &(row_of_cells){cells, first_item_of_warp(m), count, combine}, 0, 1);
}

// Cell `index` of a buffer for warps, or the identity if there is no such warp.
static ir_inst *take_warp_cell(tw_meetings *m, buffer cells, ir_inst *index, ir_combine combine)
{
    ir_inst *value = take(m, cells, tw_ir_binary_int(m->b, IR_UMIN, index, warp_count(m) - 1), 0);
    return choose(m, tw_ir_binary_int(m->b, IR_ULT, index, warp_count(m)), value, identity(m, combine, value->type));
}

static ir_inst *group_reduce(tw_meetings *m, ir_combine combine, ir_inst *value)
{
    value = warp_reduce(m, combine, value);
    if (warp_count(m) == 1)
        return value;
    buffer cells = exchange_among_warps(m, value);
    if (m->native_warps && warp_count(m) > FEW_WARPS)
        return warp_reduce(m, combine, take_warp_cell(m, cells, lane(m), combine));
    return reduce_cells(m, &(row_of_cells){cells, number(m, 0), warp_count(m), combine}, 0, 1);
}

static ir_inst *ballot(tw_meetings *m, ir_inst *vote)
{
    if (m->native_warps)
        return tw_ir_op(m->b, IR_WARP_BALLOT, IR_I32, 0, 1, &vote);
    ir_inst *bit = tw_ir_binary(m->b, IR_SHL, number(m, 1), lane(m));
    return warp_reduce(m, IR_COMBINE_OR, choose(m, vote, bit, number(m, 0)));
}

// No cell is ever cleared: an active item writes the round's number, and what a cell held before is unlikely to be
// that.
ir_inst *tw_vote(tw_meetings *m, tw_spread among, ir_inst *active)
{
    if (among == TW_SAME_IN_WARP)
        return is_not_zero(m, ballot(m, active));
    ir_inst *round = next_round(m);
    buffer cell = buffer_for(m, FOR_VOTES, IR_CELL_I32, round);
    put_if(m, active, cell, number(m, 0), round);
    barrier(m);
    return tw_ir_binary(m->b, IR_EQ, take(m, cell, number(m, 0), 0), round);
}

// ---- Scans ----

static ir_inst *native_shuffle(tw_meetings *m, ir_shuffle shuffle, ir_inst *value, ir_inst *n)
{
    return tw_ir_op(m->b, IR_WARP_SHUFFLE, value->type, shuffle, 2, (ir_inst *[]){value, n});
}

// Right for the first `count` lanes.
static ir_inst *scan_by_shuffles(tw_meetings *m, ir_inst *value, uint32_t count)
{
    for (uint32_t distance = 1; distance < count; distance *= 2) {
        ir_inst *sum = tw_ir_binary(m->b, IR_ADD, value, native_shuffle(m, IR_SHUFFLE_UP, value, number(m, distance)));
        value = choose(m, tw_ir_binary_int(m->b, IR_ULT, lane(m), distance), value, sum);
    }
    return value;
}

// The sum of the `width` cells that end `back` before cell `last`, without those before the row's start.
static ir_inst *scan_cells(tw_meetings *m, const row_of_cells *row, ir_inst *last, uint32_t back, uint32_t width)
{
    if (width == 1) {
        ir_inst *at = tw_ir_binary_int(m->b, IR_SUB, last, back);
        ir_inst *index = tw_ir_binary(m->b, IR_ADD, row->first, tw_ir_binary_int(m->b, IR_MAX, at, 0));
        ir_inst *value = take(m, row->cells, index, 0);
        return choose(m, tw_ir_binary_int(m->b, IR_LT, at, 0), identity(m, IR_COMBINE_ADD, value->type), value);
    }
    ir_inst *near = scan_cells(m, row, last, back, width / 2);
    if (back + width / 2 >= row->count)
        return near;
    return tw_ir_binary(m->b, IR_ADD, near, scan_cells(m, row, last, back + width / 2, width / 2));
}

static ir_inst *warp_scan(tw_meetings *m, ir_inst *value)
{
    const uint32_t *group = m->b->function->kernel.group;
    uint32_t count = warp_count(m) == 1 ? group[0] * group[1] * group[2] : TW_ABI_WARP;
    if (m->native_warps)
        return scan_by_shuffles(m, value, count);
    buffer cells = exchange_among_items(m, value);
    return scan_cells(m, &(row_of_cells){cells, first_item_of_warp(m), count, IR_COMBINE_ADD}, lane(m), 0, TW_ABI_WARP);
}

static ir_inst *group_scan(tw_meetings *m, ir_inst *value)
{
    value = warp_scan(m, value);
    if (warp_count(m) == 1)
        return value;
    buffer cells = exchange_among_warps(m, value);
    ir_inst *earlier, *before = tw_ir_binary_int(m->b, IR_SUB, warp(m), 1);
    if (m->native_warps && !m->warps_are_gangs) {
        ir_inst *sums = scan_by_shuffles(m, take_warp_cell(m, cells, lane(m), IR_COMBINE_ADD), warp_count(m) - 1);
        earlier = native_shuffle(m, IR_SHUFFLE_INDEX, sums, tw_ir_binary_int(m->b, IR_AND, before, LAST_LANE));
    } else {
        const row_of_cells row = {cells, number(m, 0), warp_count(m) - 1, IR_COMBINE_ADD};
        earlier = scan_cells(m, &row, before, 0, TW_ABI_WARP);
    }
    return choose(m, is_not_zero(m, warp(m)), tw_ir_binary(m->b, IR_ADD, value, earlier), value);
}

// ---- Reading another item's value ----

ir_inst *tw_shuffle_source(ir_builder *b, ir_shuffle shuffle, ir_inst *lane, ir_inst *n)
{
    static const ir_op ops[] = {[IR_SHUFFLE_UP] = IR_SUB, [IR_SHUFFLE_DOWN] = IR_ADD, [IR_SHUFFLE_XOR] = IR_XOR};
    return shuffle == IR_SHUFFLE_INDEX ? n : tw_ir_binary(b, ops[shuffle], lane, n);
}

// Through group memory. A `source` that all items share writes alone, so it needs no cell for each item.
static ir_inst *read_item(tw_meetings *m, ir_inst *value, ir_inst *source, ir_inst *active, bool is_shared)
{
    ir_builder *b = m->b;
    buffer_use use = is_shared ? FOR_WARPS : FOR_ITEMS;
    bool is_masked = !ir_is_const(active, true);
    ir_inst *round = next_round(m), *own_cell = is_shared ? number(m, 0) : item(m);
    buffer values = buffer_for(m, use, tw_ir_type_cell(value->type), round);
    buffer flags = is_masked ? buffer_for(m, use, IR_CELL_U8, round) : (buffer){0};

    tw_ir_open_if(b, is_shared ? tw_ir_binary(b, IR_EQ, item(m), source) : tw_ir_const(b, IR_BOOL, true));
    put(m, values, own_cell, value);
    if (is_masked)
        put(m, flags, own_cell, choose(m, active, number(m, 1), number(m, 0)));
    tw_ir_close(b);
    barrier(m);

    ir_inst *found = tw_ir_binary_int(b, IR_ULT, source, m->items);
    ir_inst *cell = is_shared ? own_cell : choose(m, found, source, own_cell);
    if (is_masked)
        found = tw_ir_binary(b, IR_AND, found, is_not_zero(m, take(m, flags, cell, 0)));
    return choose(m, found, take(m, values, cell, 0), value);
}

static ir_inst *shuffle(tw_meetings *m, ir_shuffle kind, ir_inst *value, ir_inst *n, ir_inst *active)
{
    ir_builder *b = m->b;
    ir_inst *source = tw_shuffle_source(b, kind, lane(m), n);
    if (!m->native_warps) {
        source = choose(m, tw_ir_binary_int(b, IR_ULT, source, TW_ABI_WARP), source, lane(m));
        return read_item(m, value, tw_ir_binary(b, IR_ADD, first_item_of_warp(m), source), active, false);
    }
    ir_inst *read = native_shuffle(m, kind, value, n);
    if (ir_is_const(active, true))
        return read;
    // For a source outside the warp this tests some other lane, but then both choices are `value`.
    ir_inst *takes_part = tw_ir_binary_int(b, IR_AND, tw_ir_binary(b, IR_SHR, ballot(m, active), source), 1);
    return choose(m, is_not_zero(m, takes_part), read, value);
}

ir_inst *tw_meet(tw_meetings *m, const ir_inst *old, ir_inst *const *operands, ir_inst *active, bool index_is_uniform)
{
    ir_inst *value = operands[0];
    bool reduces = old->op == IR_WARP_REDUCE || old->op == IR_GROUP_REDUCE;
    ir_combine combine = reduces ? (ir_combine)old->imm : IR_COMBINE_ADD;
    if (old->arg_count == 1)
        value = choose(m, active, value, identity(m, combine, value->type));
    switch (old->op) {
    case IR_WARP_REDUCE: return warp_reduce(m, combine, value);
    case IR_GROUP_REDUCE: return group_reduce(m, combine, value);
    case IR_WARP_SCAN: return warp_scan(m, value);
    case IR_GROUP_SCAN: return group_scan(m, value);
    case IR_WARP_BALLOT: return ballot(m, value);
    case IR_WARP_SHUFFLE: return shuffle(m, (ir_shuffle)old->imm, value, operands[1], active);
    case IR_GROUP_BROADCAST:
        if (m->native_warps && warp_count(m) == 1)
            return shuffle(m, IR_SHUFFLE_INDEX, value, operands[1], active);
        return read_item(m, value, operands[1], active, index_is_uniform);
    default: return tw_ir_op(m->b, m->native_warps ? old->op : IR_BARRIER, IR_VOID, 0, 0, NULL);
    }
}
