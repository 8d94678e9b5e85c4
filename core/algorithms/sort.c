// Sorting, and what is made of it: indices in sorted order, and sorted segments.
#include "sorters.h"

static void want_order(tw_call *call, const tw_function *order, tw_row keys)
{
    tw_recipe unused;
    tw_recipe_begin(&unused, NULL);
    tw_use_order(call, &unused, order, keys);
}

void tw_sort_together(tw_call *call, tw_pairs pairs, tw_row offsets, const tw_function *order)
{
    tw_recipe recipe;
    tw_recipe_begin(&recipe, NULL);
    uint64_t flip = tw_use_order(call, &recipe, order, pairs.keys);
    if (!tw_call_ok(call) || (pairs.keys.count < 2 && tw_row_is_none(offsets)))
        return;
    pairs.keys = tw_keys_for(order, pairs.keys);
    pairs.values = tw_row_as_words(pairs.values);
    if (!tw_row_is_none(pairs.values))
        tw_recipe_type(&recipe, "TW_VALUE", pairs.values.element);
    if (tw_is_built_in(order) && !call->in_teams)
        tw_radix_sort_serially(call, &recipe, flip, pairs, offsets);
    else if (!tw_row_is_none(offsets))
        tw_merge_sort_segments(call, &recipe, flip, pairs, offsets);
    else
        (tw_is_built_in(order) ? tw_radix_sort_in_teams : tw_merge_sort)(call, &recipe, flip, pairs);
}

// It sorts the values' indices, and then gathers the values from a copy, which takes the place of the spare pairs.
static void sort_by_origins(tw_call *call, tw_row keys, tw_row values, tw_row offsets, const tw_function *order)
{
    want_order(call, order, keys);
    tw_row origins = tw_call_scratch(call, tw_index_element(keys.count), keys.count);
    int64_t spare_size = tw_room_for_keys(keys) + keys.count * (int64_t)origins.element.size;
    tw_row room = tw_call_scratch(call, TW_ELEMENT(uint8_t),
                                  tw_clamp(values.count * (int64_t)values.element.size, spare_size, INT64_MAX));
    tw_row copy = tw_row_within(room, 0, values);
    TW_STEP(call, tw_sequence(call->stream, tw_row_view(origins), 0, 1));
    tw_sort_together(call, (tw_pairs){.keys = keys, .values = origins, .room = room}, offsets, order);
    tw_call_copy(call, copy, values);
    TW_STEP(call, tw_gather(call->stream, tw_row_view(values), tw_row_view(copy), tw_row_view(origins)));
}

// A large value moves only once, unless that would take much more scratch than a copy of the pair.
static bool moves_once(tw_row keys, tw_row values)
{
    enum { SMALL_VALUE = 8, SLACK = 16 };
    size_t key = keys.element.size, value = values.element.size, origin = tw_index_element(keys.count).size;
    return value > SMALL_VALUE &&
           origin + (value > key + origin ? value : key + origin) <= key + value + (key + value) / SLACK;
}

static void sort_rows(tw_call *call, tw_row keys, tw_row values, tw_row offsets, const tw_function *order)
{
    if (moves_once(keys, values))
        sort_by_origins(call, keys, values, offsets, order);
    else
        tw_sort_together(call, (tw_pairs){.keys = keys, .values = values}, offsets, order);
}

static tw_status sort(tw_stream *stream, const char *name, tw_view keys_view, tw_view values_view, bool needs_values,
                      const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, name);
    tw_row keys = tw_call_output(&call, &keys_view, "'keys'");
    tw_row values = (needs_values ? tw_call_output : tw_call_optional_output)(&call, &values_view, "'values'");
    tw_want_count(&call, values, keys.count);
    sort_rows(&call, keys, values, tw_row_none(), order);
    return tw_call_end(&call);
}

tw_status(tw_sort)(tw_stream *stream, tw_view keys)
{
    return sort(stream, __func__, keys, TW_NONE, false, TW_ASCENDING);
}

tw_status(tw_sort_pairs)(tw_stream *stream, tw_view keys, tw_view values)
{
    return sort(stream, __func__, keys, values, true, TW_ASCENDING);
}

tw_status(tw_sort_by)(tw_stream *stream, tw_view keys, tw_view values, const tw_function *order)
{
    return sort(stream, __func__, keys, values, false, order);
}

tw_status(tw_argsort)(tw_stream *stream, tw_view indices_view, tw_view keys_view, const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_row keys = tw_call_input(&call, &keys_view, "'keys'"),
           indices = tw_call_output(&call, &indices_view, "'indices'");
    tw_want_count(&call, indices, keys.count);
    tw_want_integers(&call, indices, keys.count ? keys.count - 1 : 0);
    want_order(&call, order, keys);
    TW_STEP(&call, tw_sequence(stream, tw_row_view(indices), 0, 1));
    tw_sort_together(&call, (tw_pairs){.keys = tw_call_copy_of(&call, keys), .values = indices}, tw_row_none(), order);
    return tw_call_end(&call);
}

tw_status(tw_sort_segments)(tw_stream *stream, tw_view keys_view, tw_view values_view, tw_view offsets_view,
                            const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_row offsets = tw_call_input(&call, &offsets_view, "'offsets'"),
           keys = tw_call_output(&call, &keys_view, "'keys'");
    tw_row values = tw_call_optional_output(&call, &values_view, "'values'");
    tw_want_count(&call, values, keys.count);
    tw_want_integers(&call, offsets, 0);
    want_order(&call, order, keys);
    if (tw_call_ok(&call) && offsets.count >= 2)
        sort_rows(&call, keys, values, offsets, order);
    return tw_call_end(&call);
}
