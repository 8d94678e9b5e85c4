// The part of merge.h in which one item takes a tile. It loads the keys of both sides and chooses one, since a branch
// would go wrong half of the time.
#pragma once

enum { TW_ITEMS = 1, TW_FIRST_RUN = 4 };

static tw_pair tw_run_at(tw_run run, int64_t i)
{
    return tw_pair_at((tw_side){(tw_key *)run.keys, (tw_value *)run.values}, i);
}

static void tw_copy_run(tw_side out, int64_t to, tw_run run)
{
    int64_t count = run.end - run.first, first = run.first;
    assert(0 <= to && to <= tw_len(out.keys) && 0 <= first && first <= tw_len(run.keys));
    assert(0 <= count && count <= tw_len(out.keys) - to && count <= tw_len(run.keys) - first);
    for (int64_t i = 0; i < count; i++)
        out.keys[to + i] = run.keys[first + i];
    for (int64_t i = 0; TW_HAS_VALUES && i < count; i++)
        out.values[to + i] = run.values[first + i];
}

// TW_EITHER for any type that fits a word.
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
        first.bits = TW_EITHER(uint64_t, takes_b, second.bits, first.bits); \
        return first.whole; \
    }
TW_DEFINE_CHOICE(tw_either_key, tw_key)
TW_DEFINE_CHOICE(tw_either_value, tw_value)

static tw_pair tw_either(tw_pair a, tw_pair b, bool takes_b)
{
    return (tw_pair){tw_either_key(a.key, b.key, takes_b), tw_either_value(a.value, b.value, takes_b)};
}

static void tw_take_first(tw_side out, int64_t to, tw_run *a, tw_run *b, uint64_t flip)
{
    tw_pair from_a = tw_run_at(*a, a->first), from_b = tw_run_at(*b, b->first);
    bool takes_b = tw_precedes(from_b.key, from_a.key, flip);
    tw_put_pair(out, to, tw_either(from_a, from_b, takes_b));
    a->first += 1 - (int64_t)takes_b;
    b->first += takes_b;
}

static void tw_take_last(tw_side out, int64_t to, tw_run *a, tw_run *b, uint64_t flip)
{
    tw_pair from_a = tw_run_at(*a, a->end - 1), from_b = tw_run_at(*b, b->end - 1);
    bool takes_a = tw_precedes(from_b.key, from_a.key, flip);
    tw_put_pair(out, to, tw_either(from_b, from_a, takes_a));
    a->end -= takes_a;
    b->end -= 1 - (int64_t)takes_a;
}

// Each step must wait for the one before, so it works from both ends at once, for as long as neither run can run out.
// The ends pass each other only if the order contradicts itself. Then it goes on from one end alone.
static void tw_merge_runs(tw_side out, int64_t to, tw_run a, tw_run b, uint64_t flip)
{
    bool overlap = a.first < a.end && b.first < b.end && tw_precedes(b.keys[b.first], a.keys[a.end - 1], flip);
    for (int64_t steps; overlap && (steps = TW_LESSER(a.end - a.first, b.end - b.first)) > 0; to += steps) {
        tw_run a_left = a, b_left = b;
        int64_t last = to + (a.end - a.first) + (b.end - b.first) - 1;
        for (int64_t step = 0; step < steps; step++) {
            tw_take_first(out, to + step, &a_left, &b_left, flip);
            tw_take_last(out, last - step, &a_left, &b_left, flip);
        }
        if (a_left.first > a_left.end || b_left.first > b_left.end)
            break;
        a = a_left;
        b = b_left;
    }
    while (overlap && a.first < a.end && b.first < b.end)
        tw_take_first(out, to++, &a, &b, flip);
    tw_copy_run(out, to, a);
    tw_copy_run(out, to + (a.end - a.first), b);
}

static void tw_merge_parts(tw_key *out, tw_value *out_values, int64_t to, tw_run a, tw_run b, uint64_t flip)
{
    tw_merge_runs((tw_side){out, out_values}, to, a, b, flip);
}

static void tw_merge_pairs_of_runs(tw_side out, tw_side in, tw_range all, int width, uint64_t flip)
{
    for (int64_t first = all.first; first < all.end; first += 2 * width) {
        int64_t middle = TW_LESSER(first + width, all.end), end = TW_LESSER(middle + width, all.end);
        tw_merge_runs(out, first, (tw_run){in.keys, in.values, first, middle},
                      (tw_run){in.keys, in.values, middle, end}, flip);
    }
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
        pairs[k] = tw_pair_at(own, first + TW_LESSER(k, count - 1));
#pragma unroll
    for (int round = 0; round < TW_FIRST_RUN; round++)
#pragma unroll
        for (int k = round % 2; k + 1 < TW_FIRST_RUN; k += 2)
            if (k + 1 < count)
                tw_order_two(&pairs[k], flip);
#pragma unroll
    for (int k = 0; k < TW_FIRST_RUN; k++)
        if (k < count)
            tw_put_pair(own, first + k, pairs[k]);
}

static void tw_sort_part(tw_key *keys, tw_value *values, tw_key *spare_keys, tw_value *spare_values, int64_t first,
                         int count, uint64_t flip)
{
    tw_side own = {keys, values}, spare = {spare_keys, spare_values};
    int in_order = 1;
    while (in_order < count && !tw_precedes(keys[first + in_order], keys[first + in_order - 1], flip))
        in_order++;
    if (in_order == count)
        return;
    for (int at = 0; at < count; at += TW_FIRST_RUN)
        tw_sort_first_run(own, first + at, count - at, flip);
    for (int width = TW_FIRST_RUN; width < count; width *= 4) {
        tw_merge_pairs_of_runs(spare, own, (tw_range){first, first + count}, width, flip);
        tw_merge_pairs_of_runs(own, spare, (tw_range){first, first + count}, 2 * width, flip);
    }
}
