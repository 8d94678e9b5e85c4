// Sorting, and what is made of it: indices in sorted order, the first few keys, and sorted segments.
#include "sorters.h"

static void want_order(tw_call *call, const tw_function *order, tw_row keys)
{
    tw_recipe unused;
    tw_recipe_begin(&unused, NULL);
    tw_use_order(call, &unused, order, keys);
}

static tw_row counting(tw_call *call, int64_t count)
{
    tw_row indices = tw_call_scratch(call, tw_index_element(count), count);
    TW_STEP(call, tw_sequence(call->stream, indices.view, 0, 1));
    return indices;
}

// Puts the element at origins[i] at i.
static void permute(tw_call *call, tw_row row, tw_row origins)
{
    if (tw_row_is_none(row))
        return;
    tw_row copy = tw_call_copy_of(call, row);
    TW_STEP(call, tw_gather(call->stream, row.view, copy.view, origins.view));
}

static void sort_words(tw_call *call, tw_row keys, tw_row values, const tw_function *order)
{
    tw_recipe recipe;
    tw_recipe_begin(&recipe, NULL);
    uint64_t flip = tw_use_order(call, &recipe, order, keys);
    if (!tw_call_ok(call) || keys.count < 2)
        return;
    tw_pairs pairs = {tw_keys_for(order, keys), tw_row_as_words(values)};
    if (!tw_row_is_none(values))
        tw_recipe_type(&recipe, "TW_VALUE", pairs.values.view.element);
    (tw_is_built_in(order) ? tw_radix_sort : tw_merge_sort)(call, &recipe, flip, pairs);
}

static tw_status sort(tw_stream *stream, const char *name, tw_view keys_view, tw_view values_view, bool needs_values,
                      const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, name);
    tw_row keys = tw_call_output(&call, keys_view, "'keys'");
    tw_row values = (needs_values ? tw_call_output : tw_call_optional_output)(&call, values_view, "'values'");
    tw_want_count(&call, values, keys.count);
    if (tw_is_word(values.view.element)) {
        sort_words(&call, keys, values, order);
    } else {
        // A larger value moves only once.
        want_order(&call, order, keys);
        tw_row origins = counting(&call, keys.count);
        sort_words(&call, keys, origins, order);
        permute(&call, values, origins);
    }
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

// Gives a sorted copy of the keys, and fills `origins`, unless it is TW_NONE, with where each came from.
static tw_row sort_copy(tw_call *call, tw_row origins, tw_row keys, const tw_function *order)
{
    if (!tw_row_is_none(origins))
        TW_STEP(call, tw_sequence(call->stream, origins.view, 0, 1));
    tw_row copy = tw_call_copy_of(call, keys);
    sort_words(call, copy, origins, order);
    return copy;
}

tw_status(tw_argsort)(tw_stream *stream, tw_view indices_view, tw_view keys_view, const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_row keys = tw_call_input(&call, keys_view, "'keys'"), indices = tw_call_output(&call, indices_view, "'indices'");
    tw_want_count(&call, indices, keys.count);
    tw_want_integers(&call, indices, keys.count ? keys.count - 1 : 0);
    want_order(&call, order, keys);
    sort_copy(&call, indices, keys, order);
    return tw_call_end(&call);
}

tw_status(tw_top_k)(tw_stream *stream, tw_view out_view, tw_view indices_view, tw_view keys_view,
                    const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_row keys = tw_call_input(&call, keys_view, "'keys'"), out = tw_call_output(&call, out_view, "'out'");
    tw_row indices = tw_call_optional_output(&call, indices_view, "'indices'");
    if (out.count > keys.count)
        tw_call_refuse(&call, "'out' wants %lld keys, but there are only %lld", (long long)out.count,
                       (long long)keys.count);
    tw_want_same_type(&call, out, keys);
    tw_want_count(&call, indices, out.count);
    tw_want_integers(&call, indices, keys.count ? keys.count - 1 : 0);
    want_order(&call, order, keys);
    tw_row origins = tw_row_is_none(indices) ? indices : tw_call_scratch(&call, indices.view.element, keys.count);
    tw_call_copy(&call, out, tw_row_slice(sort_copy(&call, origins, keys, order), 0, out.count));
    tw_call_copy(&call, indices, tw_row_slice(origins, 0, out.count));
    return tw_call_end(&call);
}

// Sorts all keys, and then stably by their segments.
static void sort_segments(tw_call *call, tw_row keys, tw_row values, tw_row offsets, const tw_function *order)
{
    if (!tw_call_ok(call) || offsets.count < 2)
        return;
    tw_row origins = tw_call_scratch(call, tw_index_element(keys.count), keys.count);
    TW_STEP(call, tw_argsort(call->stream, origins.view, keys.view, order));
    tw_row labels = tw_call_scratch_like(call, origins);
    tw_recipe recipe;
    tw_recipe_begin(&recipe, TW_DEVICE_FILE("label.c"));
    tw_use_order(call, &recipe, TW_ASCENDING, offsets);
    tw_recipe_type(&recipe, "TW_INDEX", tw_index_element(keys.count));
    tw_call_launch(call, tw_call_program(call, &recipe), "tw_label_segments",
                   tw_clamp(keys.count, offsets.count, INT64_MAX),
                   TW_CALL_ARGS(labels, origins, tw_row_as_words(offsets)));
    TW_STEP(call, tw_sort_pairs(call->stream, labels.view, origins.view));
    permute(call, keys, origins);
    permute(call, values, origins);
}

tw_status(tw_sort_segments)(tw_stream *stream, tw_view keys_view, tw_view values_view, tw_view offsets_view,
                            const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_row offsets = tw_call_input(&call, offsets_view, "'offsets'"), keys = tw_call_output(&call, keys_view, "'keys'");
    tw_row values = tw_call_optional_output(&call, values_view, "'values'");
    tw_want_count(&call, values, keys.count);
    tw_want_integers(&call, offsets, 0);
    want_order(&call, order, keys);
    sort_segments(&call, keys, values, offsets, order);
    return tw_call_end(&call);
}
