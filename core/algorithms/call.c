#include "call.h"

#include "copy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void tw_call_begin(tw_call *call, tw_stream *stream, const char *name)
{
    call->stream = stream;
    call->name = name;
    call->view_count = call->scratch_count = 0;
    call->status = tw_usable(stream, name, "stream") ? TW_OK : tw_failed();
    const tw_device_traits *device = call->device = tw_call_ok(call) ? &stream->accel->traits : NULL;
    call->in_teams = device && device->is_gpu && device->max_group_items >= TW_TEAM_ITEMS &&
                     device->max_shared_size >= TW_PORTABLE_SHARED_SIZE;
    call->may_chain = call->in_teams && device->forward_progress;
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

tw_row tw_call_scratch(tw_call *call, tw_element element, int64_t count)
{
    tw_buffer *buffer = tw_call_ok(call) ? tw_buffer_scratch(call->stream, element, count) : NULL;
    if (!buffer) {
        TW_STEP(call, tw_failed());
        return (tw_row){0};
    }
    call->scratch[call->scratch_count++] = buffer;
    return (tw_row){buffer, element, 0, (int64_t)element.size, count, "scratch"};
}

tw_row tw_call_scratch_like(tw_call *call, tw_row row)
{
    return tw_row_is_none(row) ? row : tw_call_scratch(call, row.element, row.count);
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
        TW_STEP(call, tw_copy(call->stream, tw_row_view(to), tw_row_view(from)));
}

void tw_call_zero(tw_call *call, tw_row integers)
{
    TW_STEP(call, tw_fill(call->stream, tw_row_view(integers), 0));
}

// Sets the row's stride, if one reaches all the elements of its view.
static bool flatten(tw_row *row, const tw_view *view)
{
    int64_t covered = 1;
    for (int64_t d = view->rank - 1; d >= 0 && row->count > 0; d--) {
        if (view->shape[d] == 1)
            continue;
        if (covered == 1)
            row->stride = view->strides[d];
        else if (view->strides[d] != row->stride * covered)
            return false;
        covered *= view->shape[d];
    }
    return true;
}

static tw_row open_view(tw_call *call, const tw_view *view, const char *name)
{
    tw_region *region = &call->views[call->view_count].region;
    TW_STEP(call, tw_region_open(view, call->name, name, region));
    if (!tw_call_ok(call))
        return (tw_row){0};
    call->views[call->view_count++].stand_in = NULL;
    if (!tw_region_is_on(region, call->stream, call->name))
        call->status = tw_failed();
    return (tw_row){view->buffer,           view->element, view->offset, (int64_t)view->element.size,
                    tw_view_elements(view), name};
}

// `row` is what open_view has made of the view.
static tw_row copy_of_view(tw_call *call, const tw_view *view, tw_row row)
{
    tw_row copy = tw_call_scratch_like(call, row);
    TW_STEP(call, tw_copy(call->stream, tw_row_view(copy), *view));
    copy.name = row.name;
    return copy;
}

tw_row tw_call_input(tw_call *call, const tw_view *view, const char *name)
{
    tw_row row = open_view(call, view, name);
    return !tw_call_ok(call) || flatten(&row, view) ? row : copy_of_view(call, view, row);
}

static bool has_same_places(const tw_row *a, const tw_row *b)
{
    return a->buffer == b->buffer && a->offset == b->offset && a->stride == b->stride &&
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
        if (!allowed || !has_same_places(latest, allowed))
            return true;
        allowed = NULL;
    }
    return false;
}

static tw_row open_output(tw_call *call, const tw_view *view, const char *name, const tw_row *allowed)
{
    tw_row row = open_view(call, view, name);
    if (!tw_call_ok(call) || (flatten(&row, view) && !overlaps_earlier(call, &row, allowed)))
        return row;
    tw_row stand_in = copy_of_view(call, view, row);
    call->views[call->view_count - 1].stand_in = stand_in.buffer;
    return stand_in;
}

tw_row tw_call_output(tw_call *call, const tw_view *view, const char *name)
{
    return open_output(call, view, name, NULL);
}

tw_row tw_call_output_over(tw_call *call, const tw_view *view, const char *name, tw_row input)
{
    return open_output(call, view, name, &input);
}

tw_row tw_call_optional_output(tw_call *call, const tw_view *view, const char *name)
{
    return view->buffer == TW_NONE_HANDLE ? tw_row_none() : tw_call_output(call, view, name);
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
    tw_element element = row.element;
    if (!tw_is_scalar(element))
        tw_call_refuse(call, "%s must hold integers, floats or doubles, got %s", row.name,
                       tw_element_phrase(element).text);
}

void tw_want_integers(tw_call *call, tw_row row, int64_t most)
{
    tw_element element = row.element;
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
    if (tw_call_ok(call) && !tw_same_element(row.element, other.element))
        tw_call_refuse(call, "%s must hold what %s does, %s; got %s", row.name, other.name,
                       tw_element_phrase(other.element).text, tw_element_phrase(row.element).text);
}

// ---- Launches ----

tw_call_arg tw_pass_element(const void *bytes, tw_element element)
{
    if (element.kind == TW_ELEMENT_STRUCT)
        return (tw_call_arg){TW_ARG_STRUCT, (uint16_t)element.align, (uint32_t)element.size, .data = bytes};
    tw_call_arg arg = tw_pass_uint(0);
    memcpy(&arg.bits, bytes, element.size);
    size_t unused = 64 - 8 * element.size;
    if (element.kind == TW_ELEMENT_INT)
        return tw_pass_int((int64_t)(arg.bits << unused) >> unused);
    if (element.kind == TW_ELEMENT_FLOAT)
        arg.kind = element.size == sizeof(float) ? TW_ARG_FLOAT : TW_ARG_DOUBLE;
    return arg;
}

// It sets only the fields that a launch reads.
static void expand(tw_arg *arg, const tw_call_arg *from)
{
    static const tw_row none = {.buffer = TW_NONE_HANDLE};
    arg->kind = from->kind;
    if (from->kind == TW_ARG_VIEW) {
        const tw_row *row = from->row ? from->row : &none;
        arg->as.view.buffer = row->buffer;
        arg->as.view.element = row->element;
        arg->as.view.offset = row->offset;
        arg->as.view.rank = 1;
        arg->as.view.shape[0] = row->count;
        arg->as.view.strides[0] = row->stride;
    } else if (from->kind == TW_ARG_STRUCT) {
        *arg = tw_arg_struct(from->data, from->size, from->align);
    } else {
        arg->as.u = from->bits;
    }
}

void tw_call_launch(tw_call *call, tw_program *program, const char *name, int64_t count, const tw_call_arg *passed,
                    size_t arg_count)
{
    if (!tw_call_ok(call) || count == 0)
        return;
    tw_arg args[TW_MAX_ARGS];
    for (size_t i = 0; i < arg_count; i++)
        expand(&args[i], &passed[i]);
    tw_kernel *kernel = tw_program_kernel(program, name);
    tw_geometry geometry;
    TW_STEP(call, tw_kernel_geometry(kernel, args, &geometry));
    TW_STEP(call, tw_launch_args(call->stream, kernel, TW_GRID(count * geometry.group[0], geometry.group[1]), args,
                                 arg_count));
    if (call->status == TW_ERR_UNAVAILABLE && call->stream->accel->shipments)
        tw_fail(TW_ERR_UNAVAILABLE,
                "%s: no bundle has code for this call: add it to 'twill compile' with --algorithm. Without that, %s",
                call->name, tw_last_error()->message);
}
