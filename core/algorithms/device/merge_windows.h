// The part of merge_segments.c in which teams sort the short segments, whatever their number and lengths.
//
// A first launch marks the *heads*, a bit for each key at which a segment starts or ends. A team then takes all the
// short segments that start in its window. It cuts them into short runs, which items sort in registers. If any has
// several, it merges those in pairs, where each key finds its place by a search of the other.
#pragma once

enum {
    TW_PAIR_SIZE = sizeof(tw_key) + (TW_HAS_VALUES ? sizeof(tw_value) : 0),
    TW_SHORT = TW_SHORT_OF(TW_PAIR_SIZE),
    TW_WINDOW = TW_WINDOW_OF(TW_PAIR_SIZE),
    TW_SPAN = TW_WINDOW + TW_SHORT,
    TW_HEAD_WORDS = (TW_SPAN - 1) / 32 + 1,
    // As many as registers hold.
    TW_RUN = TW_PAIR_SIZE > 16 ? 2 : 8 << (TW_PAIR_SIZE <= 4),
    TW_STRIDE = TW_RUN - 1, // an item takes the runs that start among so many keys
    TW_HELD = TW_STRIDE + TW_RUN - 1,
    TW_FAR = 2 * TW_SPAN, // from any segment that a team takes
};
_Static_assert((int)TW_HEAD_WORDS <= (int)TW_ITEMS, "an item for each word");

// An item for each segment. `heads` is all zero at first.
TW_KERNEL void tw_mark_heads(int64_t length, uint32_t *heads, TW_LIST_OPERANDS, const tw_offset *offsets)
{
    tw_range segment = tw_segment_at(offsets, tw_global_id(0), length);
    if (segment.end > segment.first)
        tw_atomic_or(&heads[segment.first / 32], 1u << segment.first % 32);
    if (tw_global_id(0) + 2 == tw_len(offsets))
        tw_atomic_or(&heads[segment.end / 32], 1u << segment.end % 32);
    if (segment.end - segment.first > TW_SHORT)
        tw_list_tiles((tw_list){tally, pieces}, tw_global_id(0), segment);
}

typedef struct {
    int first, end;
} tw_part;

// The heads of a word, and the nearest outside it.
typedef struct {
    uint32_t bits;
    int16_t before, after;
} tw_heads;

TW_SHARED tw_heads tw_span_heads[TW_HEAD_WORDS];
TW_SHARED tw_key tw_span_keys[2 * TW_SPAN];
TW_SHARED tw_value tw_span_values[TW_HAS_VALUES ? 2 * TW_SPAN : 1];
TW_SHARED int tw_longest[1]; // of the short segments that have several runs, or 0
// Under a doubted order: a bit for each place, which every pass flips, so that no two keys take one place.
TW_SHARED uint32_t tw_flips[TW_HEAD_WORDS];

static tw_key tw_span_key(int at)
{
    return tw_span_keys[tw_within_tile((uint32_t)at, 2 * TW_SPAN)];
}

static tw_pair tw_span_pair(int at)
{
    return tw_pair_at((tw_side){tw_span_keys, tw_span_values}, tw_within_tile((uint32_t)at, 2 * TW_SPAN));
}

static void tw_put_in_span(int at, tw_pair pair)
{
    tw_put_pair((tw_side){tw_span_keys, tw_span_values}, tw_within_tile((uint32_t)at, 2 * TW_SPAN), pair);
}

static void tw_load_heads(const uint32_t *heads)
{
    int item = (int)tw_local_id(0), before = item - 1, after = item + 1;
    int64_t word = tw_group_id(0) * (TW_WINDOW / 32) + item;
    if (item < TW_HEAD_WORDS)
        tw_span_heads[item].bits = word < tw_len(heads) ? heads[word] : 0;
    if (item == 0)
        tw_longest[0] = 0;
    if (TW_DOUBTS_ORDER && item < TW_HEAD_WORDS)
        tw_flips[item] = 0;
    tw_clear_contradictions();
    tw_barrier();
    if (item < TW_HEAD_WORDS) {
        uint32_t earlier = 0, later = 0;
        while (before >= 0 && !(earlier = tw_span_heads[tw_within_tile((uint32_t)before, TW_HEAD_WORDS)].bits))
            before--;
        while (after < TW_HEAD_WORDS && !(later = tw_span_heads[tw_within_tile((uint32_t)after, TW_HEAD_WORDS)].bits))
            after++;
        tw_span_heads[item].before = (int16_t)(earlier ? 32 * before + 31 - __builtin_clz(earlier) : -TW_FAR);
        tw_span_heads[item].after = (int16_t)(later ? 32 * after + __builtin_ctz(later) : TW_FAR);
    }
    tw_barrier();
}

static tw_part tw_segment_around(int at)
{
    tw_heads heads = tw_span_heads[tw_within_tile((uint32_t)at / 32, TW_HEAD_WORDS)];
    uint32_t earlier = heads.bits << (31 - (uint32_t)at % 32), later = heads.bits >> (uint32_t)at % 32 >> 1;
    return (tw_part){earlier ? at - __builtin_clz(earlier) : heads.before,
                     later ? at + 1 + __builtin_ctz(later) : heads.after};
}

// ---- Runs ----

// The heads from `at` on.
static uint32_t tw_heads_from(int at)
{
    uint32_t word = tw_within_tile((uint32_t)at / 32, TW_HEAD_WORDS);
    uint64_t low = tw_span_heads[word].bits, high = word + 1 < TW_HEAD_WORDS ? tw_span_heads[word + 1].bits : 0;
    return (uint32_t)((high << 32 | low) >> (uint32_t)at % 32);
}

typedef struct {
    tw_key rank; // see tw_rank
    tw_pair pair;
} tw_held;

// Swaps neighbours that are out of order, from the `first`, where `links` has a bit for each that shares a run with the
// next. No rank is above `last`.
static void tw_swap_neighbours(tw_held *held, int first, uint32_t links, uint64_t last)
{
#pragma unroll
    for (int k = first; k + 1 < TW_HELD; k += 2) {
        tw_held a = held[k], b = held[k + 1];
#ifdef TW_ORDER
        bool swaps = links & 1u << k && tw_outranks(b.rank, a.rank);
#else
        tw_key rival = links & 1u << k ? b.rank : (tw_key)last;
        bool swaps = rival < a.rank;
#endif
        held[k] = swaps ? b : a;
        held[k + 1] = swaps ? a : b;
#ifndef TW_ORDER // the same in fewer steps
        held[k].rank = TW_LESSER(a.rank, rival);
        held[k + 1].rank = a.rank ^ b.rank ^ held[k].rank;
#endif
    }
}

// Sorts the runs that start in the stride from `base` and in the team's part.
static void tw_sort_runs(int base, tw_part part, uint64_t flip)
{
    tw_part segment = tw_segment_around(base);
    uint32_t heads = tw_heads_from(base), starts = heads & ((1u << TW_STRIDE) - 1);
    int cut = (segment.first - base) & (TW_RUN - 1);
    if (cut < TW_STRIDE && segment.first < base && base + cut < segment.end &&
        segment.end - segment.first <= TW_SHORT) {
        starts |= 1u << cut;
        tw_atomic_max(&tw_longest[0], segment.end - segment.first);
    }
    if (part.end - base < TW_STRIDE)
        starts &= (1u << (part.end - base)) - 1;
    if (!starts)
        return;
    int last = 31 - __builtin_clz(starts), end = last + 1 + __builtin_ctz(heads >> last >> 1 | 1u << (TW_RUN - 1));
    uint32_t owned = (1u << end) - (starts & -starts), links = owned & (owned & ~heads) >> 1;
    tw_held held[TW_HELD];
#pragma unroll
    for (int k = 0; k < TW_HELD; k++) {
        tw_pair pair = {0};
        if (owned & 1u << k)
            pair = tw_pair_at((tw_side){tw_span_keys, tw_span_values}, tw_within_tile((uint32_t)base, TW_SPAN) + k);
        held[k] = (tw_held){tw_rank(pair.key, flip), pair};
    }
    // The vendor's compiler must not see that these stay as they are, or it would give each bit a register, or take
    // three steps to test it.
    uint64_t last_rank = UINT64_MAX - (base < 0);
    // A run needs a round for each of its keys, so `left` loses a link of each in each.
#pragma unroll 1
    for (uint32_t left = links, goes_on = links; goes_on; goes_on = left &= left >> 1, left &= left >> 1) {
        links |= left;
        owned |= left;
        tw_swap_neighbours(held, 0, links, last_rank);
        tw_swap_neighbours(held, 1, links, last_rank);
    }
#pragma unroll
    for (int k = 0; k < TW_HELD; k++) {
        if (TW_RANK_KEEPS_KEY)
            held[k].pair.key = tw_rank(held[k].rank, flip);
        if (owned & 1u << k)
            tw_put_pair((tw_side){tw_span_keys, tw_span_values}, tw_within_tile((uint32_t)base, TW_SPAN) + k,
                        held[k].pair);
    }
}

// ---- Merging them ----

// Where a key goes when the runs of `width` are merged. They lie in the span from `side`.
static int tw_merged_place(int at, int width, int side, uint64_t flip)
{
    tw_part segment = tw_segment_around(at);
    int own = at - segment.first, other = segment.first + ((own & -width) ^ width);
    if (other >= segment.end || segment.end - segment.first > TW_SHORT)
        return at;
    tw_key key = tw_span_key(side + at);
    int low = side + other;
    for (int high = side + TW_LESSER(other + width, segment.end); low < high;) {
        int middle = (low + high) >> 1;
        bool is_past = tw_goes_past(tw_span_key(middle), key, own & width, flip);
        low = is_past ? middle + 1 : low;
        high = is_past ? high : middle;
    }
    return at - (own & width) + low - side - other;
}

// The side changes with every pass, as the bits do.
static bool tw_claim_place(int place, int side)
{
    uint32_t bit = 1u << (uint32_t)place % 32, *word = &tw_flips[tw_within_tile((uint32_t)place / 32, TW_HEAD_WORDS)];
    bool is_free = (side ? tw_atomic_and(word, ~bit) : ~tw_atomic_or(word, bit)) & bit;
    if (!is_free)
        tw_note_contradiction();
    return is_free;
}

// A group for each window. What it does to a long segment that lies between short ones keeps equal keys in order.
TW_KERNEL TW_GROUP(TW_ITEMS) void tw_sort_windows(uint64_t flip, const uint32_t *heads, tw_key *keys, tw_value *values)
{
    tw_load_heads(heads);
    int64_t base = tw_group_id(0) * TW_WINDOW;
    tw_part head = tw_segment_around(0), tail = tw_segment_around(TW_WINDOW - 1);
    tw_part part = {head.first == 0 ? 0 : head.end, tail.end - tail.first <= TW_SHORT ? tail.end : tail.first};
    if (part.first >= part.end || base >= tw_pairs_length(keys, values))
        return;
    part.end = TW_LESSER(part.end, (int)TW_LESSER(tw_len(keys) - base, TW_SPAN));
    if (TW_HAS_VALUES)
        part.end = TW_LESSER(part.end, (int)TW_LESSER(tw_len(values) - base, TW_SPAN));
    int item = (int)tw_local_id(0), side = 0;
    tw_side user = {keys, values};
#pragma unroll
    for (int k = 0; k < TW_SPAN; k += TW_ITEMS)
        if (part.first <= k + item && k + item < part.end &&
            (!TW_HAS_VALUES || tw_is_within(base + k + item, tw_len(keys))))
            tw_put_in_span(k + item, tw_pair_at(user, base + k + item));
    tw_barrier();
#pragma unroll 1
    for (int at = part.first + item * TW_STRIDE; at < part.end; at += TW_ITEMS * TW_STRIDE)
        tw_sort_runs(at, part, flip);
    tw_barrier();
    for (int width = TW_RUN, longest = tw_longest[0]; width < longest; width *= 2, side = TW_SPAN - side) {
#pragma unroll 1
        for (int at = part.first + item; at < part.end; at += TW_ITEMS) {
            int place = tw_merged_place(at, width, side, flip);
            if (!TW_DOUBTS_ORDER || tw_claim_place(place, side))
                tw_put_in_span(TW_SPAN - side + place, tw_span_pair(side + at));
        }
        tw_barrier();
        if (tw_is_contradicted())
            break;
        if (TW_DOUBTS_ORDER)
            tw_barrier();
    }
#pragma unroll 1
    for (int at = TW_GREATER(part.first, 0) + item; at < part.end; at += TW_ITEMS)
        tw_put_pair(user, base + at, tw_span_pair(side + at));
}
