// The part of merge.h in which one item takes a tile. It loads the keys of both sides and chooses one, since a branch
// would go wrong half of the time.
//
// If TW_STAGES, it first copies the pairs to group memory, where an index needs no check, and a key becomes its rank.
#pragma once

enum { TW_ITEMS = 1, TW_FIRST_RUN = 4, TW_SHORT_RUN = 32, TW_WAYS = 2, TW_LARGE_PAIR = 256 };
enum { TW_RANKS = TW_STAGES && TW_RANK_KEEPS_KEY };

#if TW_STAGES
TW_SHARED tw_key tw_keys[2][TW_TILE];
TW_SHARED tw_value tw_values[2][TW_HAS_VALUES ? TW_TILE : 1];
#define tw_stage(number) ((tw_side){tw_keys[number], tw_values[number]})
#else
#define tw_stage(number) ((tw_side){0})
#endif

// ---- Pairs ----

static tw_pair tw_get(tw_side side, int64_t i)
{
    return tw_pair_at(side, TW_STAGES ? i & (TW_TILE - 1) : i);
}

static void tw_put(tw_side side, int64_t i, tw_pair pair)
{
    tw_put_pair(side, TW_STAGES ? i & (TW_TILE - 1) : i, pair);
}

// With a `flip`, it turns keys into ranks or back.
static void tw_copy(tw_side out, int64_t to, tw_side in, tw_range range, uint64_t flip)
{
    int64_t first = range.first, count = range.end - first;
    assert(0 <= to && to <= tw_len(out.keys) && 0 <= first && first <= tw_len(in.keys));
    for (int64_t i = 0; i < TW_LESSER(count, TW_LESSER(tw_len(out.keys) - to, tw_len(in.keys) - first)); i++)
        out.keys[to + i] = TW_RANKS ? tw_rank(in.keys[first + i], flip) : in.keys[first + i];
    for (int64_t i = 0; TW_HAS_VALUES && i < count; i++)
        out.values[to + i] = in.values[first + i];
}

// For any type that fits a word. A C compiler makes no branch of one choice between integers, but may of two.
#define TW_CHOOSE(condition, a, b) (TW_HAS_VALUES ? TW_EITHER(uint64_t, condition, a, b) : (condition) ? (a) : (b))
#define TW_DEFINE_CHOICE(name, T) \
    static T name(T a, T b, bool takes_b) \
    { \
        if (sizeof(T) > sizeof(uint64_t)) \
            return takes_b ? b : a; \
        union { \
            uint64_t bits; \
            T whole; \
        } first = {0}, second = {0}; \
        first.whole = a; \
        second.whole = b; \
        first.bits = TW_CHOOSE(takes_b, second.bits, first.bits); \
        return first.whole; \
    }
#if TW_RANK_KEEPS_KEY
TW_DEFINE_CHOICE(tw_either_key, tw_key)
#else // it would also make a branch after the long comparison of floats
#define tw_either_key(a, b, takes_b) TW_EITHER(tw_key, takes_b, b, a)
#endif
TW_DEFINE_CHOICE(tw_either_value, tw_value)

static tw_pair tw_either(tw_pair a, tw_pair b, bool takes_b)
{
    return (tw_pair){tw_either_key(a.key, b.key, takes_b), tw_either_value(a.value, b.value, takes_b)};
}

// ---- Merging ----

typedef struct {
    tw_side out, a, b;
} tw_sides;

// What is left of a merge.
typedef struct {
    tw_range a, b;
    int64_t to;
} tw_merging;

static int64_t tw_size(tw_merging m)
{
    return (m.a.end - m.a.first) + (m.b.end - m.b.first);
}

static int64_t tw_shorter(tw_merging m)
{
    return TW_LESSER(m.a.end - m.a.first, m.b.end - m.b.first);
}

static bool tw_interleaves(tw_sides s, tw_merging m, uint64_t flip)
{
    return tw_shorter(m) > 0 && tw_precedes(s.b.keys[m.b.first], s.a.keys[m.a.end - 1], flip);
}

// Where the ends of a merge are after some steps. The places in the other runs follow from the number of those.
typedef struct {
    int64_t first_of_b, last_of_a;
} tw_ends;

static void tw_take_first(tw_sides s, tw_merging m, int64_t step, tw_ends *ends, uint64_t flip)
{
    tw_pair a = tw_get(s.a, m.a.first + m.b.first + step - ends->first_of_b), b = tw_get(s.b, ends->first_of_b);
    bool takes_b = tw_precedes(b.key, a.key, flip);
    tw_put(s.out, m.to + step, tw_either(a, b, takes_b));
    ends->first_of_b += takes_b;
}

static void tw_take_last(tw_sides s, tw_merging m, int64_t step, tw_ends *ends, uint64_t flip)
{
    tw_pair a = tw_get(s.a, ends->last_of_a), b = tw_get(s.b, m.a.end + m.b.end - 2 - step - ends->last_of_a);
    bool takes_a = tw_precedes(b.key, a.key, flip);
    tw_put(s.out, m.to + tw_size(m) - 1 - step, tw_either(b, a, takes_a));
    ends->last_of_a -= takes_a;
}

// Each step must wait for the one before, so it works on several merges and from both their ends at once. No run may
// be shorter than `steps`. If the order contradicts itself, ends may pass each other: then it gives false, and leaves
// the merges to be done again.
static bool tw_merge_from_ends(tw_sides s, tw_merging *merges, int ways, int64_t steps, uint64_t flip)
{
    tw_ends ends[TW_WAYS];
#pragma unroll
    for (int w = 0; w < ways; w++)
        ends[w] = (tw_ends){merges[w].b.first, merges[w].a.end - 1};
    for (int64_t step = 0; step < steps; step++) {
#pragma unroll
        for (int w = 0; w < ways; w++) {
            tw_take_first(s, merges[w], step, &ends[w], flip);
            tw_take_last(s, merges[w], step, &ends[w], flip);
        }
    }
    tw_merging rest[TW_WAYS];
    bool holds = true;
#pragma unroll
    for (int w = 0; w < ways; w++) {
        tw_merging m = merges[w];
        rest[w] = (tw_merging){{m.a.first + m.b.first + steps - ends[w].first_of_b, ends[w].last_of_a + 1},
                               {ends[w].first_of_b, m.a.end + m.b.end - 1 - steps - ends[w].last_of_a},
                               m.to + steps};
        holds &= tw_shorter(rest[w]) >= 0;
    }
#pragma unroll
    for (int w = 0; w < ways; w++)
        if (holds)
            merges[w] = rest[w];
    return holds;
}

static void tw_copy_both(tw_sides s, tw_merging m, uint64_t flip)
{
    tw_copy(s.out, m.to, s.a, m.a, flip);
    tw_copy(s.out, m.to + (m.a.end - m.a.first), s.b, m.b, flip);
}

static void tw_merge_one(tw_sides s, tw_merging m, uint64_t flip)
{
    if (tw_interleaves(s, m, flip)) {
        while (TW_STAGES && tw_shorter(m) > 0 && tw_merge_from_ends(s, &m, 1, tw_shorter(m), flip))
            continue;
        // A loop here crashes Intel's compiler for CPUs, and a larger pair would take too much private memory.
        if (!TW_STAGES && sizeof(tw_pair) <= TW_LARGE_PAIR)
            tw_merge_from_ends(s, &m, 1, tw_shorter(m), flip);
        for (tw_ends ends = {m.b.first}; tw_shorter(m) > 0; m.to++, m.b.first = ends.first_of_b) {
            tw_take_first(s, m, 0, &ends, flip);
            m.a.first += ends.first_of_b == m.b.first;
        }
    }
    tw_copy_both(s, m, 0);
}

static void tw_merge_two(tw_sides s, tw_merging first, tw_merging second, uint64_t flip)
{
    tw_merging both[] = {first, second};
    if (TW_STAGES && (tw_interleaves(s, first, flip) | tw_interleaves(s, second, flip)))
        tw_merge_from_ends(s, both, TW_WAYS, TW_LESSER(tw_shorter(first), tw_shorter(second)), flip);
    first = both[0];
#pragma unroll 1
    for (int left = tw_size(first) + tw_size(both[1]) > 0 ? TW_WAYS : 0; left > 0; left--, first = both[1])
        tw_merge_one(s, first, flip);
}

// Of the first `end` staged pairs, which are two runs.
static void tw_merge_staged(int64_t middle, int64_t end, uint64_t flip)
{
    int64_t half = end / 2;
    int64_t cut =
        tw_cut((tw_run){tw_stage(0).keys, .end = middle}, (tw_run){tw_stage(0).keys, .first = middle, end}, half, flip);
    tw_merge_two((tw_sides){tw_stage(1), tw_stage(0), tw_stage(0)},
                 (tw_merging){{0, cut}, {middle, middle + half - cut}, 0},
                 (tw_merging){{cut, middle}, {middle + half - cut, end}, half}, flip);
}

#if TW_NETWORK
#include "merge_network.h"
#else
#define tw_merge_by_network(out, to, a, b, flip) false
#endif

static void tw_merge_parts(tw_key *out, tw_value *out_values, int64_t to, tw_run a, tw_run b, uint64_t flip)
{
    tw_sides s = {
        {out, out_values}, {(tw_key *)a.keys, (tw_value *)a.values}, {(tw_key *)b.keys, (tw_value *)b.values}};
    tw_merging m = {{a.first, a.end}, {b.first, b.end}, to};
    if (!TW_STAGES) {
        tw_merge_one(s, m, flip);
    } else if (!tw_interleaves(s, m, flip)) {
        tw_copy_both(s, m, 0);
    } else if (!tw_merge_by_network(out, to, a, b, flip)) {
        tw_copy_both((tw_sides){tw_stage(0), s.a, s.b}, (tw_merging){m.a, m.b, 0}, flip);
        tw_merge_staged(a.end - a.first, tw_size(m), TW_RANKS ? 0 : flip);
        tw_copy(s.out, to, tw_stage(1), (tw_range){0, tw_size(m)}, flip);
    }
}

// ---- Sorting ----

static tw_merging tw_pair_of_runs(int64_t first, int64_t end, int width)
{
    first = TW_LESSER(first, end);
    int64_t middle = TW_LESSER(first + width, end);
    return (tw_merging){{first, middle}, {middle, TW_LESSER(middle + width, end)}, first};
}

static void tw_merge_pairs_of_runs(tw_side out, tw_side in, tw_range all, int width, uint64_t flip)
{
    tw_sides s = {out, in, in};
    int64_t first = all.first;
    // Short runs take longer to look at than to merge.
    for (; TW_STAGES && width < TW_SHORT_RUN && first + 4 * width <= all.end; first += 4 * width) {
        tw_merging both[] = {tw_pair_of_runs(first, INT64_MAX, width),
                             tw_pair_of_runs(first + 2 * width, INT64_MAX, width)};
        if (!tw_merge_from_ends(s, both, TW_WAYS, width, flip))
            break;
    }
    for (; first < all.end; first += 4 * width)
        tw_merge_two(s, tw_pair_of_runs(first, all.end, width), tw_pair_of_runs(first + 2 * width, all.end, width),
                     flip);
}

static void tw_order_two(tw_pair *two, uint64_t flip)
{
    tw_pair a = two[0], b = two[1];
    bool swaps = tw_precedes(b.key, a.key, flip);
    two[0] = tw_either(a, b, swaps);
    two[1] = tw_either(b, a, swaps);
}

// It only ever swaps neighbours, so it is stable.
static void tw_sort_first_run(tw_side own, int64_t first, int count, uint64_t flip)
{
    tw_pair pairs[TW_FIRST_RUN];
#pragma unroll
    for (int k = 0; k < TW_FIRST_RUN; k++)
        pairs[k] = tw_get(own, first + TW_LESSER(k, count - 1));
#pragma unroll
    for (int round = 0; round < TW_FIRST_RUN; round++)
#pragma unroll
        for (int k = round % 2; k + 1 < TW_FIRST_RUN; k += 2)
            if (k + 1 < count)
                tw_order_two(&pairs[k], flip);
#pragma unroll
    for (int k = 0; k < TW_FIRST_RUN; k++)
        if (k < count)
            tw_put(own, first + k, pairs[k]);
}

static void tw_sort_range(tw_side own, tw_side spare, tw_range all, uint64_t flip)
{
    for (int64_t first = all.first; first < all.end; first += TW_FIRST_RUN)
        tw_sort_first_run(own, first, (int)(all.end - first), flip);
    for (int width = TW_FIRST_RUN; width < all.end - all.first; width *= 4) {
        tw_merge_pairs_of_runs(spare, own, all, width, flip);
        tw_merge_pairs_of_runs(own, spare, all, 2 * width, flip);
    }
}

static void tw_sort_part(tw_key *keys, tw_value *values, tw_key *spare_keys, tw_value *spare_values, int64_t first,
                         int count, uint64_t flip)
{
    tw_side own = {keys, values};
    int in_order = 1;
    while (in_order < count && !tw_precedes(keys[first + in_order], keys[first + in_order - 1], flip))
        in_order++;
    if (in_order == count)
        return;
    if (!TW_STAGES) {
        tw_sort_range(own, (tw_side){spare_keys, spare_values}, (tw_range){first, first + count}, flip);
        return;
    }
    tw_copy(tw_stage(0), 0, own, (tw_range){first, first + count}, flip);
    tw_sort_range(tw_stage(0), tw_stage(1), (tw_range){0, count}, TW_RANKS ? 0 : flip);
    tw_copy(own, first, tw_stage(0), (tw_range){0, count}, flip);
}
