// Lower and upper bounds.
#include "function.h"

static tw_status search(tw_stream *stream, const char *name, tw_view indices_view, tw_view sorted_view,
                        tw_view queries_view, const tw_function *order, bool is_upper)
{
    tw_call call;
    tw_call_begin(&call, stream, name);
    tw_row sorted = tw_call_input(&call, sorted_view, "'sorted'"),
           queries = tw_call_input(&call, queries_view, "'queries'");
    tw_row indices = tw_call_output_over(&call, indices_view, "'indices'", queries);
    tw_want_same_type(&call, queries, sorted);
    tw_want_count(&call, indices, queries.count);
    tw_want_integers(&call, indices, sorted.count);
    tw_recipe recipe;
    tw_recipe_begin(&recipe, TW_DEVICE_FILE("search.c"));
    uint64_t flip = tw_use_order(&call, &recipe, order, sorted);
    indices = tw_row_as_words(indices);
    tw_recipe_type(&recipe, "TW_OUT", indices.view.element);
    tw_call_launch(&call, tw_call_program(&call, &recipe), "tw_find_bounds", queries.count,
                   TW_CALL_ARGS(is_upper, flip, indices, tw_keys_for(order, sorted), tw_keys_for(order, queries)));
    return tw_call_end(&call);
}

tw_status(tw_lower_bound)(tw_stream *stream, tw_view indices, tw_view sorted, tw_view queries, const tw_function *order)
{
    return search(stream, __func__, indices, sorted, queries, order, false);
}

tw_status(tw_upper_bound)(tw_stream *stream, tw_view indices, tw_view sorted, tw_view queries, const tw_function *order)
{
    return search(stream, __func__, indices, sorted, queries, order, true);
}
