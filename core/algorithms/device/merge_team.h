// The part of merge.h in which a team takes a tile. The keys move in group memory, and each remembers where it began,
// so that its value moves only once.
#pragma once

enum { TW_ITEMS = TW_TEAM_ITEMS };

TW_SHARED tw_key tw_keys[TW_TILE];
TW_SHARED uint16_t tw_origins[TW_TILE];
TW_SHARED uint16_t tw_starts[TW_ITEMS]; // of each item in the first run, under a doubted order

// ---- Whether a doubted order has contradicted itself. From then on the team leaves its keys as they are. ----

TW_SHARED int tw_contradictions[1];

static void tw_clear_contradictions(void)
{
    if (TW_DOUBTS_ORDER && tw_local_id(0) == 0)
        tw_contradictions[0] = 0;
}

static void tw_note_contradiction(void)
{
    tw_atomic_or(&tw_contradictions[0], 1);
}

static bool tw_is_contradicted(void)
{
    return TW_DOUBTS_ORDER && tw_contradictions[0];
}

// ---- A tile ----

static tw_key tw_key_at(int at)
{
    return tw_keys[tw_within_tile((uint32_t)at, TW_TILE)];
}

static uint16_t tw_origin_at(int at)
{
    return TW_HAS_VALUES ? tw_origins[tw_within_tile((uint32_t)at, TW_TILE)] : 0;
}

static void tw_put(int at, tw_key key, uint16_t origin)
{
    tw_keys[tw_within_tile((uint32_t)at, TW_TILE)] = key;
    if (TW_HAS_VALUES)
        tw_origins[tw_within_tile((uint32_t)at, TW_TILE)] = origin;
}

static int tw_striped(int k)
{
    return k * TW_ITEMS + (int)tw_local_id(0);
}

static int tw_own_first(void)
{
    return (int)tw_local_id(0) * TW_PER_ITEM;
}

// Stages `a` and then `b`. A load from either by choice would take a branch.
static void tw_stage_runs(tw_run a, tw_run b)
{
    tw_key from_a[TW_PER_ITEM] = {0}, from_b[TW_PER_ITEM] = {0};
#pragma unroll
    for (int k = 0; k < TW_PER_ITEM; k++) {
        if (a.first + tw_striped(k) < a.end)
            from_a[k] = a.keys[a.first + tw_striped(k)];
        if (b.first + tw_striped(k) < b.end)
            from_b[k] = b.keys[b.first + tw_striped(k)];
    }
#pragma unroll
    for (int k = 0; k < TW_PER_ITEM; k++) {
        int in_b = (int)(a.end - a.first) + tw_striped(k);
        if (a.first + tw_striped(k) < a.end)
            tw_put(tw_striped(k), from_a[k], (uint16_t)tw_striped(k));
        if (b.first + tw_striped(k) < b.end)
            tw_put(in_b, from_b[k], (uint16_t)in_b);
    }
    tw_clear_contradictions();
    tw_barrier();
}

// As tw_cut, among the staged keys.
static int tw_staged_cut(int first, int middle, int end, int count, uint64_t flip)
{
    int low = TW_GREATER(count - (end - middle), 0), high = TW_LESSER(count, middle - first);
    while (low < high) {
        int cut = (low + high) >> 1;
        bool is_taken = !tw_precedes(tw_key_at(middle + count - 1 - cut), tw_key_at(first + cut), flip);
        low = is_taken ? cut + 1 : low;
        high = is_taken ? high : cut;
    }
    return low;
}

// Gives this item's keys of the merge of two staged runs that follow each other, and where it ends in the first.
static int tw_merge_own(tw_key *keys, uint16_t *origins, int first, int middle, int end, uint64_t flip)
{
    int before = tw_own_first() - first;
    int a = first + tw_staged_cut(first, middle, end, before, flip), b = middle + before - (a - first);
    if (TW_DOUBTS_ORDER)
        tw_starts[tw_local_id(0)] = (uint16_t)a;
    tw_key a_key = tw_key_at(TW_LESSER(a, end - 1)), b_key = tw_key_at(TW_LESSER(b, end - 1));
#pragma unroll
    for (int k = 0; k < TW_PER_ITEM; k++) {
        bool takes_b = b < end && (a >= middle || tw_precedes(b_key, a_key, flip));
        int taken = takes_b ? b++ : a++;
        tw_key next = tw_key_at(TW_LESSER(taken + 1, end - 1));
        keys[k] = takes_b ? b_key : a_key;
        origins[k] = tw_origin_at(TW_LESSER(taken, end - 1));
        a_key = takes_b ? a_key : next;
        b_key = takes_b ? next : b_key;
    }
    return a;
}

// Each item names the runs that its own keys lie in.
static void tw_merge_staged(int first, int middle, int end, uint64_t flip)
{
    tw_key keys[TW_PER_ITEM] = {0}; // or they would last from one round of a loop to the next
    uint16_t origins[TW_PER_ITEM] = {0};
    int last = tw_own_first() < end ? tw_merge_own(keys, origins, first, middle, end, flip) : 0;
    tw_barrier();
    if (TW_DOUBTS_ORDER) { // each item must end where the next starts
        if (tw_own_first() + TW_PER_ITEM < end && last != tw_starts[tw_within(tw_local_id(0) + 1, TW_ITEMS)])
            tw_note_contradiction();
        tw_barrier();
    }
    if (tw_own_first() < end && !tw_is_contradicted())
#pragma unroll
        for (int k = 0; k < TW_PER_ITEM; k++)
            tw_put(tw_own_first() + k, keys[k], origins[k]);
    tw_barrier();
}

static int tw_staged_count(tw_run a, tw_run b)
{
    return tw_tile_count((a.end - a.first) + (b.end - b.first), 0, TW_TILE);
}

static void tw_store_staged(tw_key *out, tw_value *out_values, int64_t to, tw_run a, tw_run b)
{
    to = TW_LESSER(TW_GREATER(to, 0), tw_len(out));
    int64_t end = TW_LESSER(to + tw_staged_count(a, b), tw_len(out));
#pragma unroll
    for (int k = 0; k < TW_PER_ITEM; k++) {
        int64_t i = to + tw_striped(k), in_a = a.first + tw_origin_at(tw_striped(k)), in_b = b.first + (in_a - a.end);
        if (i >= end)
            continue;
        out[i] = tw_keys[tw_striped(k)];
        tw_value value = {0};
        if (TW_HAS_VALUES && in_a < a.end && tw_is_within(in_a, tw_len(a.values)))
            value = a.values[in_a];
        else if (TW_HAS_VALUES && tw_is_within(in_b, tw_len(b.values)))
            value = b.values[in_b];
        if (TW_HAS_VALUES && tw_is_within(i, tw_len(out_values)))
            out_values[i] = value;
    }
}

static void tw_merge_parts(tw_key *out, tw_value *out_values, int64_t to, tw_run a, tw_run b, uint64_t flip)
{
    tw_stage_runs(a, b);
    tw_merge_staged(0, (int)(a.end - a.first), tw_staged_count(a, b), flip);
    tw_store_staged(out, out_values, to, a, b);
}

// Sorts this item's own staged keys, by insertion.
static void tw_sort_own(int count, uint64_t flip)
{
    int first = tw_own_first();
    for (int next = first + 1; next < TW_LESSER(first + TW_PER_ITEM, count); next++) {
        tw_key key = tw_key_at(next);
        int at = next;
        for (; at > first && tw_precedes(key, tw_key_at(at - 1), flip); at--)
            tw_put(at, tw_key_at(at - 1), tw_origin_at(at - 1));
        tw_put(at, key, (uint16_t)next);
    }
    tw_barrier();
}

static void tw_sort_part(tw_key *keys, tw_value *values, tw_key *spare_keys, tw_value *spare_values, int64_t first,
                         int count, uint64_t flip)
{
    tw_run all = tw_clip((tw_run){keys, spare_values, first, first + count}), none = {keys, spare_values};
    for (int64_t i = all.first + tw_striped(0); TW_HAS_VALUES && i < all.end; i += TW_ITEMS)
        if (tw_is_within(i, tw_len(values)) && tw_is_within(i, tw_len(spare_values)))
            spare_values[i] = values[i];
    tw_stage_runs(all, none);
    tw_sort_own(count, flip);
    for (int items = 1; items * TW_PER_ITEM < count; items *= 2) {
        int width = items * TW_PER_ITEM, start = TW_LESSER(((int)tw_local_id(0) & -2 * items) * TW_PER_ITEM, count);
        tw_merge_staged(start, TW_LESSER(start + width, count), TW_LESSER(start + 2 * width, count), flip);
    }
    tw_store_staged(keys, values, first, all, none);
}
