#include "call.h"

#include "copy.h"

#include <inttypes.h>
#include <stdio.h>

enum { PORTABLE_SHARED_SIZE = 32 << 10 };

void tw_call_begin(tw_call *call, tw_stream *stream, const char *name)
{
    call->stream = stream;
    call->name = name;
    call->view_count = call->scratch_count = 0;
    call->status = tw_usable(stream, name, "stream") ? TW_OK : tw_failed();
    const tw_device_traits *device = call->device = tw_call_ok(call) ? &stream->accel->traits : NULL;
    call->in_teams = device && device->is_gpu && device->max_group_items >= TW_TEAM_ITEMS &&
                     device->max_shared_size >= PORTABLE_SHARED_SIZE;
}

tw_status tw_call_end(tw_call *call)
{
    for (size_t i = 0; i < call->view_count; i++) {
        if (call->views[i].stand_in)
            TW_STEP(call, tw_copy(call->stream, call->views[i].region.view, call->views[i].stand_in));
        tw_region_close(&call->views[i].region);
    }
    for (size_t i = 0; i < call->scratch_count; i++)
        tw_buffer_release(call->scratch[i]);
    return call->status;
}

void tw_call_refuse(tw_call *call, const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    TW_STEP(call, tw_fail(TW_ERR_ARGUMENT, "%s: %s", call->name, reason));
}

// ---- Rows ----

tw_row tw_row_none(void)
{
    return (tw_row){.view.buffer = TW_NONE_HANDLE};
}

tw_row tw_row_slice(tw_row row, int64_t start, int64_t count)
{
    row.view.offset += start * row.view.strides[0];
    row.view.shape[0] = row.count = count;
    return row;
}

tw_row tw_row_as_words(tw_row row)
{
    if (tw_is_word(row.view.element))
        row.view.element.kind = TW_ELEMENT_UINT;
    return row;
}

tw_element tw_index_element(int64_t most)
{
    return tw_unsigned_element(most <= UINT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t));
}

tw_row tw_call_scratch(tw_call *call, tw_element element, int64_t count)
{
    tw_buffer *buffer = tw_call_ok(call) ? tw_buffer_scratch(call->stream, element, count) : NULL;
    if (!buffer) {
        TW_STEP(call, tw_failed());
        return (tw_row){0};
    }
    call->scratch[call->scratch_count++] = buffer;
    return (tw_row){tw_view_of(buffer), count, "scratch"};
}

tw_row tw_call_scratch_like(tw_call *call, tw_row row)
{
    return tw_row_is_none(row) ? row : tw_call_scratch(call, row.view.element, row.count);
}

tw_row tw_call_copy_of(tw_call *call, tw_row row)
{
    tw_row copy = tw_call_scratch_like(call, row);
    tw_call_copy(call, copy, row);
    copy.name = row.name;
    return copy;
}

void tw_call_copy(tw_call *call, tw_row to, tw_row from)
{
    if (!tw_row_is_none(to))
        TW_STEP(call, tw_copy(call->stream, to.view, from.view));
}

void tw_call_zero(tw_call *call, tw_row integers)
{
    TW_STEP(call, tw_fill(call->stream, integers.view, 0));
}

// Gives the row's view rank 1, if one stride reaches all its elements.
static bool flatten(tw_row *row)
{
    const tw_view *view = &row->view;
    int64_t stride = (int64_t)view->element.size, covered = 1;
    for (int64_t d = view->rank - 1; d >= 0 && row->count > 0; d--) {
        if (view->shape[d] == 1)
            continue;
        if (covered == 1)
            stride = view->strides[d];
        else if (view->strides[d] != stride * covered)
            return false;
        covered *= view->shape[d];
    }
    row->view.rank = 1;
    row->view.shape[0] = row->count;
    row->view.strides[0] = stride;
    return true;
}

static tw_row open_view(tw_call *call, tw_view view, const char *name)
{
    tw_region *region = &call->views[call->view_count].region;
    TW_STEP(call, tw_region_open(&view, call->name, name, region));
    if (!tw_call_ok(call))
        return (tw_row){0};
    call->views[call->view_count++].stand_in = NULL;
    if (!tw_region_is_on(region, call->stream, call->name))
        call->status = tw_failed();
    return (tw_row){view, tw_view_elements(&view), name};
}

tw_row tw_call_input(tw_call *call, tw_view view, const char *name)
{
    tw_row row = open_view(call, view, name);
    return flatten(&row) ? row : tw_call_copy_of(call, row);
}

static bool has_same_places(const tw_view *a, const tw_view *b)
{
    return a->buffer == b->buffer && a->offset == b->offset && a->strides[0] == b->strides[0] &&
           a->element.size == b->element.size;
}

static bool overlaps_earlier(const tw_call *call, const tw_row *latest, const tw_row *allowed)
{
    const tw_region *own = &call->views[call->view_count - 1].region;
    for (size_t i = 0; i + 1 < call->view_count && latest->count > 0; i++) {
        const tw_region *other = &call->views[i].region;
        if (tw_view_elements(&other->view) == 0 || !tw_regions_may_overlap(own, other))
            continue;
        // Only the first view to overlap can be the allowed one.
        if (!allowed || !has_same_places(&latest->view, &allowed->view))
            return true;
        allowed = NULL;
    }
    return false;
}

static tw_row open_output(tw_call *call, tw_view view, const char *name, const tw_row *allowed)
{
    tw_row row = open_view(call, view, name);
    if (!tw_call_ok(call) || (flatten(&row) && !overlaps_earlier(call, &row, allowed)))
        return row;
    tw_row stand_in = tw_call_copy_of(call, row);
    call->views[call->view_count - 1].stand_in = stand_in.view.buffer;
    return stand_in;
}

tw_row tw_call_output(tw_call *call, tw_view view, const char *name)
{
    return open_output(call, view, name, NULL);
}

tw_row tw_call_output_over(tw_call *call, tw_view view, const char *name, tw_row input)
{
    return open_output(call, view, name, &input);
}

tw_row tw_call_optional_output(tw_call *call, tw_view view, const char *name)
{
    return view.buffer == TW_NONE_HANDLE ? tw_row_none() : tw_call_output(call, view, name);
}

// ---- Preconditions ----

void tw_want_count(tw_call *call, tw_row row, int64_t count)
{
    if (row.count != count && !tw_row_is_none(row))
        tw_call_refuse(call, "%s must have %" PRId64 " element%s, got %" PRId64, row.name, count, count == 1 ? "" : "s",
                       row.count);
}

void tw_want_scalars(tw_call *call, tw_row row)
{
    tw_element element = row.view.element;
    if (!tw_is_scalar(element))
        tw_call_refuse(call, "%s must hold integers, floats or doubles, got %s", row.name,
                       tw_element_phrase(element).text);
}

void tw_want_integers(tw_call *call, tw_row row, int64_t most)
{
    tw_element element = row.view.element;
    tw_arg largest = tw_arg_int(most);
    uint64_t bits;
    if (!tw_call_ok(call) || tw_row_is_none(row))
        return;
    if (element.kind != TW_ELEMENT_INT && element.kind != TW_ELEMENT_UINT)
        tw_call_refuse(call, "%s must hold integers, got %s", row.name, tw_element_phrase(element).text);
    else if (!tw_element_store(&largest, element, &bits))
        tw_call_refuse(call, "%s must be able to hold %" PRId64 ", got %s", row.name, most,
                       tw_element_phrase(element).text);
}

void tw_want_counter(tw_call *call, tw_row row, int64_t most)
{
    tw_want_count(call, row, 1);
    tw_want_integers(call, row, most);
}

void tw_want_same_type(tw_call *call, tw_row row, tw_row other)
{
    if (tw_call_ok(call) && !tw_same_element(row.view.element, other.view.element))
        tw_call_refuse(call, "%s must hold what %s does, %s; got %s", row.name, other.name,
                       tw_element_phrase(other.view.element).text, tw_element_phrase(row.view.element).text);
}

// ---- Launches ----

void tw_call_launch(tw_call *call, tw_program *program, const char *name, int64_t count, const tw_arg *args,
                    size_t arg_count)
{
    if (!tw_call_ok(call) || count == 0)
        return;
    tw_kernel *kernel = tw_program_kernel(program, name);
    tw_geometry geometry;
    TW_STEP(call, tw_kernel_geometry(kernel, args, arg_count, &geometry));
    TW_STEP(call, tw_launch_args(call->stream, kernel, TW_GRID(count * geometry.group[0], geometry.group[1]), args,
                                 arg_count));
    if (call->status == TW_ERR_UNAVAILABLE && call->stream->accel->shipments)
        tw_fail(TW_ERR_UNAVAILABLE,
                "%s: no bundle has code for this call: add it to 'twill compile' with --algorithm. Without that, %s",
                call->name, tw_last_error()->message);
}
