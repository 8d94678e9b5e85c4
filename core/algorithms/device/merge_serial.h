// The part of merge.c in which one item takes a tile.
#pragma once

enum { TW_ITEMS = 1 };

static void tw_copy_run(tw_key *out, tw_value *out_values, int64_t to, tw_run run)
{
    for (int64_t i = run.first; i < run.end; i++, to++) {
        out[to] = run.keys[i];
        if (TW_HAS_VALUES)
            out_values[to] = run.values[i];
    }
}

static void tw_merge_parts(tw_key *out, tw_value *out_values, int64_t to, tw_run a, tw_run b, uint64_t flip)
{
    // Both sides are loaded and one is chosen, since a branch would go wrong half of the time.
    for (; a.first < a.end && b.first < b.end; to++) {
        tw_key a_key = a.keys[a.first], b_key = b.keys[b.first];
        bool takes_b = tw_precedes(b_key, a_key, flip);
        out[to] = takes_b ? b_key : a_key;
        if (TW_HAS_VALUES) {
            tw_value a_value = a.values[a.first], b_value = b.values[b.first];
            out_values[to] = takes_b ? b_value : a_value;
        }
        a.first += !takes_b;
        b.first += takes_b;
    }
    tw_copy_run(out, out_values, to, a);
    tw_copy_run(out, out_values, to, b);
}

static void tw_merge_pairs_of_runs(tw_key *out, tw_value *out_values, tw_run all, int width, uint64_t flip)
{
    for (int64_t first = all.first; first < all.end; first += 2 * width) {
        int64_t middle = TW_LESSER(first + width, all.end), end = TW_LESSER(middle + width, all.end);
        tw_merge_parts(out, out_values, first, (tw_run){all.keys, all.values, first, middle},
                       (tw_run){all.keys, all.values, middle, end}, flip);
    }
}

static void tw_sort_part(tw_key *keys, tw_value *values, tw_key *spare_keys, tw_value *spare_values, int64_t first,
                         int count, uint64_t flip)
{
    for (int width = 1; width < count; width *= 4) {
        tw_merge_pairs_of_runs(spare_keys, spare_values, (tw_run){keys, values, first, first + count}, width, flip);
        tw_merge_pairs_of_runs(keys, values, (tw_run){spare_keys, spare_values, first, first + count}, 2 * width, flip);
    }
}
