// Merging, and the drivers of the merge sorts.
#include "pieces.h"
#include "sorters.h"

enum {
    // Long tiles spare passes. Short ones leave registers for values, and fewer items idle on a segment's last tile.
    MOST_PER_ITEM = 19,
    FEWER_PER_ITEM = 11,
    LARGEST_STAGED = 32,    // bytes of a pair
    LARGEST_IN_NETWORK = 4, // few CPUs have a minimum of wider integers
    GROUPS_PER_UNIT = 12,
    FEW_TILES = 16,         // for which a group of one item finds its own cuts, sooner than a launch would
    LEAST_STRETCH = 1 << 9, // keys in the segments that a group of one item takes
};

typedef struct {
    tw_program *program;
    uint64_t flip;
    bool in_teams, doubts_order;
    int64_t tile, tiles;
    tw_row cuts;   // one for each tile, or TW_NONE
    tw_row agreed; // likewise, under a doubted order
} merger;

static merger compile(tw_call *call, tw_recipe *recipe, const char *path, uint64_t flip, tw_pairs pairs,
                      int most_per_item)
{
    int fitting = (int)(TW_TEAM_BYTES / (pairs.keys.element.size + sizeof(uint16_t)));
    int per_item = call->in_teams && fitting ? TW_ODD(tw_clamp(fitting, 1, most_per_item)) : 0;
    size_t size = pairs.keys.element.size + pairs.values.element.size;
    bool doubts_order = recipe->user;
    recipe->path = path;
    tw_recipe_number(recipe, "TW_DOUBTS_ORDER", doubts_order);
    bool stages = !call->in_teams && size <= LARGEST_STAGED &&
                  (2 * size + 1) * TW_SERIAL_MERGE_TILE <= call->device->max_shared_size;
    tw_recipe_number(recipe, "TW_STAGES", stages);
    tw_recipe_number(recipe, "TW_NETWORK",
                     stages && !doubts_order && tw_row_is_none(pairs.values) && size <= LARGEST_IN_NETWORK);
    tw_recipe_number(recipe, "TW_PER_ITEM", (unsigned)per_item);
    return (merger){.program = tw_call_program(call, recipe),
                    .flip = flip,
                    .in_teams = per_item > 0,
                    .doubts_order = doubts_order,
                    .tile = per_item ? per_item * TW_TEAM_ITEMS : TW_SERIAL_MERGE_TILE};
}

static merger prepare(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs out)
{
    merger m = compile(call, recipe, TW_DEVICE_FILE("merge.c"), flip, out,
                       tw_row_is_none(out.values) ? MOST_PER_ITEM : FEWER_PER_ITEM);
    m.tiles = tw_pieces(out.keys.count, m.tile);
    m.cuts = m.in_teams || m.tiles > FEW_TILES ? tw_call_scratch(call, TW_ELEMENT(int64_t), m.tiles) : tw_row_none();
    m.agreed = m.doubts_order && m.cuts.count > 0 ? tw_call_scratch(call, TW_ELEMENT(int64_t), m.tiles) : tw_row_none();
    return m;
}

// `width` is as in device/merge.h.
static void merge_runs(tw_call *call, const merger *m, int64_t width, tw_pairs out, tw_pairs a, tw_pairs b)
{
    tw_call_launch(call, m->program, "tw_find_cuts", m->cuts.count,
                   TW_CALL_ARGS(m->flip, width, &m->cuts, &a.keys, &b.keys));
    tw_call_launch(call, m->program, "tw_agree_on_cuts", m->agreed.count,
                   TW_CALL_ARGS(width, &m->agreed, &m->cuts, &a.keys, &b.keys));
    const tw_row *cuts = tw_row_is_none(m->agreed) ? &m->cuts : &m->agreed;
    tw_call_launch(call, m->program, "tw_merge", m->tiles,
                   TW_CALL_ARGS(m->flip, width, cuts, &out.keys, &out.values, &a.keys, &a.values, &b.keys, &b.values));
}

void tw_merge_sort(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs)
{
    merger m = prepare(call, recipe, flip, pairs);
    tw_pairs sides[] = {pairs, tw_spare_pairs(call, pairs)};
    tw_call_launch(call, m.program, "tw_sort_tiles", m.tiles,
                   TW_CALL_ARGS(flip, &pairs.keys, &pairs.values, &sides[1].keys, &sides[1].values));
    int side = 0;
    for (int64_t width = 1; width < m.tiles; width *= 2, side = !side)
        merge_runs(call, &m, width, sides[!side], sides[side], sides[side]);
    if (side) {
        tw_call_copy(call, pairs.keys, sides[1].keys);
        tw_call_copy(call, pairs.values, sides[1].values);
    }
}

// ---- Sorting segments; see device/merge_segments.c ----

#define SEGMENT_OPERANDS(from, to) \
    m->flip, &list.tally, &list.pieces, &offsets, &(from).keys, &(from).values, &(to).keys, &(to).values

// A zero bit for each key, and one more. They borrow the spare keys, which only long segments use, and only later.
static tw_row new_heads(tw_call *call, tw_row spare_keys)
{
    tw_row heads = {.element = TW_ELEMENT(uint32_t), .count = spare_keys.count / 32 + 1};
    heads = spare_keys.count < (int64_t)sizeof(uint32_t) ? tw_call_scratch_like(call, heads)
                                                         : tw_row_within(spare_keys, spare_keys.offset, heads);
    tw_call_zero(call, heads);
    return heads;
}

static tw_piece_list sort_short_in_teams(tw_call *call, const merger *m, const tw_pairs *sides, tw_row offsets)
{
    tw_pairs pairs = sides[0];
    tw_row heads = new_heads(call, sides[1].keys);
    size_t size = pairs.keys.element.size + pairs.values.element.size;
    int64_t count = pairs.keys.count;
    tw_piece_list list = tw_call_piece_list(call, count, TW_SHORT_OF(size), m->tile);
    tw_call_launch(call, m->program, "tw_mark_heads", offsets.count - 1,
                   TW_CALL_ARGS(count, &heads, &list.tally, &list.pieces, &offsets));
    tw_call_launch(call, m->program, "tw_sort_windows", tw_pieces(count, TW_WINDOW_OF(size)),
                   TW_CALL_ARGS(m->flip, &heads, &pairs.keys, &pairs.values));
    return list;
}

static tw_piece_list sort_short_alone(tw_call *call, const merger *m, const tw_pairs *sides, tw_row offsets)
{
    int64_t count = sides[0].keys.count, segments = offsets.count - 1;
    int64_t stretch = tw_pieces(segments, tw_lone_groups(call, count + segments, LEAST_STRETCH));
    tw_piece_list list = tw_call_piece_list(call, count, m->tile, m->tile);
    tw_call_launch(call, m->program, "tw_sort_short_segments", tw_pieces(segments, stretch),
                   TW_CALL_ARGS(stretch, SEGMENT_OPERANDS(sides[0], sides[1])));
    return list;
}

static void sort_long(tw_call *call, const merger *m, tw_piece_list list, const tw_pairs *sides, tw_row offsets)
{
    int64_t groups = tw_groups_for_list(call, list, GROUPS_PER_UNIT);
    tw_row cuts = tw_call_scratch(call, TW_ELEMENT(tw_range), list.pieces.count);
    tw_call_launch(call, m->program, "tw_sort_pieces", groups, TW_CALL_ARGS(SEGMENT_OPERANDS(sides[0], sides[1])));
    // A segment that takes one pass of two takes the other as well, so that it ends where it began.
    for (int64_t done = 1; done * m->tile < sides[0].keys.count; done *= 4)
        for (int side = 0; side < 2; side++)
            tw_call_launch(call, m->program, "tw_merge_pieces", groups,
                           TW_CALL_ARGS(done << side, done, &cuts, SEGMENT_OPERANDS(sides[side], sides[!side])));
}

void tw_merge_sort_segments(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs, tw_row offsets)
{
    tw_recipe_type(recipe, "TW_OFFSET", offsets.element);
    merger m = compile(call, recipe, TW_DEVICE_FILE("merge_segments.c"), flip, pairs, FEWER_PER_ITEM);
    tw_pairs sides[] = {pairs, tw_spare_pairs(call, pairs)};
    tw_piece_list list = (m.in_teams ? sort_short_in_teams : sort_short_alone)(call, &m, sides, offsets);
    if (list.pieces.count > 0)
        sort_long(call, &m, list, sides, offsets);
}

// ---- Merging two views ----

static tw_pairs for_kernels(const tw_function *order, tw_pairs pairs)
{
    return (tw_pairs){.keys = tw_keys_for(order, pairs.keys), .values = tw_row_as_words(pairs.values)};
}

static void merge(tw_call *call, tw_pairs out, tw_pairs a, tw_pairs b, const tw_function *order)
{
    tw_want_same_type(call, b.keys, a.keys);
    tw_want_same_type(call, out.keys, a.keys);
    tw_want_count(call, out.keys, a.keys.count + b.keys.count);
    tw_recipe recipe;
    tw_recipe_begin(&recipe, NULL);
    uint64_t flip = tw_use_order(call, &recipe, order, a.keys);
    if (!tw_call_ok(call) || out.keys.count == 0)
        return;
    out = for_kernels(order, out);
    if (!tw_row_is_none(out.values))
        tw_recipe_type(&recipe, "TW_VALUE", out.values.element);
    merger m = prepare(call, &recipe, flip, out);
    merge_runs(call, &m, 0, out, for_kernels(order, a), for_kernels(order, b));
}

tw_status(tw_merge)(tw_stream *stream, tw_view out, tw_view a, tw_view b, const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_pairs first = {.keys = tw_call_input(&call, &a, "'a'"), .values = tw_row_none()};
    tw_pairs second = {.keys = tw_call_input(&call, &b, "'b'"), .values = tw_row_none()};
    merge(&call, (tw_pairs){.keys = tw_call_output(&call, &out, "'out'"), .values = tw_row_none()}, first, second,
          order);
    return tw_call_end(&call);
}

tw_status(tw_merge_pairs)(tw_stream *stream, tw_view out, tw_view out_values, tw_view a, tw_view a_values, tw_view b,
                          tw_view b_values, const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_pairs first, second, merged;
    first.keys = tw_call_input(&call, &a, "'a'");
    first.values = tw_call_input(&call, &a_values, "'a_values'");
    second.keys = tw_call_input(&call, &b, "'b'");
    second.values = tw_call_input(&call, &b_values, "'b_values'");
    merged.keys = tw_call_output(&call, &out, "'out'");
    merged.values = tw_call_output(&call, &out_values, "'out_values'");
    tw_want_count(&call, first.values, first.keys.count);
    tw_want_count(&call, second.values, second.keys.count);
    tw_want_count(&call, merged.values, merged.keys.count);
    tw_want_same_type(&call, second.values, first.values);
    tw_want_same_type(&call, merged.values, first.values);
    merge(&call, merged, first, second, order);
    return tw_call_end(&call);
}
