// Gathers, scatters and sequences.
#include "recipe.h"

enum {
    // A CPU tries a scatter on one thread if it has enough elements for several, and they share the lines of a cache.
    LEAST_SHARED = 1 << 14,
    LARGEST_SHARING = 8,
    CACHE_SIZE = 256 << 10,
};

static void gather(tw_call *call, tw_program *program, tw_row out, tw_row in, tw_row indices)
{
    tw_call_launch(call, program, "tw_gather", indices.count, TW_CALL_ARGS(&out, &in, &indices));
}

static void scatter(tw_call *call, tw_program *program, tw_row out, tw_row in, tw_row indices)
{
    bool tries_alone = !call->device->is_gpu && in.count >= LEAST_SHARED && out.element.size <= LARGEST_SHARING &&
                       out.count * (int64_t)out.element.size <= CACHE_SIZE;
    tw_row is_done = tries_alone ? tw_call_scratch(call, TW_ELEMENT(bool), 1) : tw_row_none();
    tw_call_launch(call, program, "tw_scatter_alone", tries_alone, TW_CALL_ARGS(&is_done, &out, &in, &indices));
    tw_call_launch(call, program, "tw_scatter", indices.count, TW_CALL_ARGS(&is_done, &out, &in, &indices));
}

static tw_status move(tw_stream *stream, const char *name, tw_view out_view, tw_view in_view, tw_view indices_view,
                      bool is_gather)
{
    tw_call call;
    tw_call_begin(&call, stream, name);
    tw_row in = tw_call_input(&call, &in_view, "'in'"), indices = tw_call_input(&call, &indices_view, "'indices'");
    tw_row out = tw_call_output(&call, &out_view, "'out'");
    tw_want_same_type(&call, out, in);
    tw_want_integers(&call, indices, 0);
    tw_want_count(&call, indices, is_gather ? out.count : in.count);
    in = tw_row_as_words(in);
    out = tw_row_as_words(out);
    tw_recipe recipe;
    tw_recipe_begin(&recipe, TW_DEVICE_FILE("move.c"));
    tw_recipe_type(&recipe, "TW_IN", in.element);
    tw_recipe_type(&recipe, "TW_INDEX", indices.element);
    (is_gather ? gather : scatter)(&call, tw_call_program(&call, &recipe), out, in, indices);
    return tw_call_end(&call);
}

tw_status(tw_gather)(tw_stream *stream, tw_view out, tw_view in, tw_view indices)
{
    return move(stream, __func__, out, in, indices, true);
}

tw_status(tw_scatter)(tw_stream *stream, tw_view out, tw_view in, tw_view indices)
{
    return move(stream, __func__, out, in, indices, false);
}

static tw_call_arg pass_value(tw_call *call, const char *name, tw_arg value, tw_element element)
{
    uint64_t bits = 0;
    if (tw_call_ok(call) && !tw_element_store(&value, element, &bits))
        tw_call_refuse(call, "'%s' must fit %s, got %s", name, tw_element_phrase(element).text,
                       tw_arg_phrase(&value).text);
    return tw_call_ok(call) ? tw_pass_element(&bits, element) : tw_pass_int(0);
}

tw_status tw_sequence_args(tw_stream *stream, tw_view out_view, tw_arg first, tw_arg step)
{
    tw_call call;
    tw_call_begin(&call, stream, "tw_sequence");
    tw_row out = tw_call_output(&call, &out_view, "'out'");
    tw_element element = out.element, step_element = element.kind == TW_ELEMENT_FLOAT ? element : TW_ELEMENT(int64_t);
    tw_want_scalars(&call, out);
    tw_call_arg start = pass_value(&call, "first", first, element);
    tw_call_arg gap = pass_value(&call, "step", step, step_element);
    tw_recipe recipe;
    tw_recipe_begin(&recipe, TW_DEVICE_FILE("sequence.c"));
    tw_recipe_type(&recipe, "TW_OUT", element);
    tw_recipe_type(&recipe, "TW_STEP", step_element);
    tw_call_launch(&call, tw_call_program(&call, &recipe), "tw_sequence", out.count, TW_CALL_ARGS(&out, start, gap));
    return tw_call_end(&call);
}
