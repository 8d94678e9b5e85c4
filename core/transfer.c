// Transfers: between the host and a view, and between two views. Backends move dense bytes, so a strided view goes
// through scratch memory on its own device.
#include "copy.h"
#include "element.h"

#include <inttypes.h>
#include <stdlib.h>

enum { RELAY_SIZE = 32 << 20 }; // of the host memory between two accelerators

typedef struct {
    const char *call;
    enum { TO_DEVICE, TO_HOST } direction;
    void *host;
    bool wait;
} transfer;

static tw_status move_bytes(tw_stream *stream, const transfer *t, tw_storage *storage, size_t offset, size_t size)
{
    TW_TRY(tw_stream_lock_live(stream, t->call));
    tw_status status = tw_holds_reserve(stream, 1);
    if (status == TW_OK) {
        tw_hold(stream, &storage->resource);
        status = t->direction == TO_DEVICE
                     ? stream->backend->write(stream->queue, &storage->memory, offset, t->host, size, t->wait)
                     : stream->backend->read(stream->queue, t->host, &storage->memory, offset, size, t->wait);
    }
    tw_stream_unlock(stream);
    return status;
}

static tw_status move_region(tw_stream *stream, const transfer *t, const tw_region *region)
{
    size_t size = tw_view_size(&region->view);
    if (size == 0)
        return TW_OK;
    if (tw_view_is_dense(&region->view))
        return move_bytes(stream, t, region->storage, (size_t)region->view.offset, size);
    tw_region scratch;
    TW_TRY(tw_region_scratch(stream, &region->view, &scratch));
    tw_status status = t->direction == TO_HOST ? tw_copy_regions(stream, &scratch, region) : TW_OK;
    if (status == TW_OK)
        status = move_bytes(stream, t, scratch.storage, 0, size);
    if (status == TW_OK && t->direction == TO_DEVICE)
        status = tw_copy_regions(stream, region, &scratch);
    tw_region_close_scratch(&scratch);
    return status;
}

// The host's side of a transfer: `count` elements, or bytes if `element` is NULL.
static tw_status check_host(const transfer *t, const tw_view *view, const tw_element *element, int64_t count)
{
    if (element && element->kind != TW_ELEMENT_VOID && !tw_same_element(*element, view->element))
        return tw_fail(TW_ERR_ARGUMENT, "%s: the view holds %s, but the host memory holds %s", t->call,
                       tw_element_phrase(view->element).text, tw_element_phrase(*element).text);
    int64_t wanted = element ? tw_view_elements(view) : (int64_t)tw_view_size(view);
    if (count != wanted)
        return tw_fail(TW_ERR_ARGUMENT, "%s: the view has %" PRId64 " %s, but the count is %" PRId64, t->call, wanted,
                       element ? "elements" : "bytes", count);
    if (!t->host && count > 0)
        return tw_fail(TW_ERR_ARGUMENT, "%s: the host pointer is NULL", t->call);
    return TW_OK;
}

static tw_status check_live(tw_stream *stream, const char *call)
{
    TW_TRY(tw_stream_lock_live(stream, call));
    tw_stream_unlock(stream);
    return TW_OK;
}

static tw_status run_transfer(tw_stream *stream, transfer t, const tw_view *view, const tw_element *element,
                              int64_t count)
{
    TW_TRY(check_live(stream, t.call));
    tw_region region;
    TW_TRY(tw_region_open(view, t.call, "the view", &region));
    tw_status status = tw_region_is_on(&region, stream, t.call) ? check_host(&t, view, element, count) : tw_failed();
    if (status == TW_OK)
        status = move_region(stream, &t, &region);
    tw_region_close(&region);
    return status == TW_OK && t.direction == TO_HOST && t.wait ? tw_sync(stream) : status;
}

tw_status tw_write_typed(tw_stream *stream, tw_view view, const void *host, tw_element element, int64_t count)
{
    return run_transfer(stream, (transfer){"tw_write", TO_DEVICE, (void *)host, true}, &view, &element, count);
}

tw_status tw_read_typed(tw_stream *stream, void *host, tw_view view, tw_element element, int64_t count)
{
    return run_transfer(stream, (transfer){"tw_read", TO_HOST, host, true}, &view, &element, count);
}

tw_status(tw_write_bytes)(tw_stream *stream, tw_view view, const void *host, size_t size)
{
    return run_transfer(stream, (transfer){__func__, TO_DEVICE, (void *)host, true}, &view, NULL, (int64_t)size);
}

tw_status(tw_read_bytes)(tw_stream *stream, void *host, tw_view view, size_t size)
{
    return run_transfer(stream, (transfer){__func__, TO_HOST, host, true}, &view, NULL, (int64_t)size);
}

tw_status tw_write_typed_async(tw_stream *stream, tw_view view, const void *host, tw_element element, int64_t count)
{
    return run_transfer(stream, (transfer){"tw_write_async", TO_DEVICE, (void *)host, false}, &view, &element, count);
}

tw_status tw_read_typed_async(tw_stream *stream, void *host, tw_view view, tw_element element, int64_t count)
{
    return run_transfer(stream, (transfer){"tw_read_async", TO_HOST, host, false}, &view, &element, count);
}

// ---- Between accelerators ----

// One end of a copy: a stream of the region's accelerator, and the region or dense scratch that stands in for it.
typedef struct {
    tw_stream *stream;
    tw_region dense;
    bool is_scratch;
} end;

static tw_status open_end(tw_stream *stream, const tw_region *region, end *end)
{
    tw_accel *accel = region->storage->accel;
    end->stream = accel == stream->accel ? stream : accel->service;
    end->dense = *region;
    if (accel != stream->accel)
        TW_TRY(tw_accel_settle(accel));
    if (tw_view_is_dense(&region->view))
        return TW_OK;
    TW_TRY(tw_region_scratch(end->stream, &region->view, &end->dense));
    end->is_scratch = true;
    return TW_OK;
}

static tw_status close_end(end *end, tw_status status)
{
    if (end->is_scratch)
        tw_region_close_scratch(&end->dense);
    tw_status waited = end->stream ? tw_stream_wait_idle(end->stream) : TW_OK;
    return waited == TW_OK ? status : waited;
}

static tw_status relay(const end *to, const end *from)
{
    size_t size = tw_view_size(&to->dense.view), piece = size < RELAY_SIZE ? size : RELAY_SIZE;
    transfer out = {"tw_copy", TO_HOST, malloc(piece), true}, in = {"tw_copy", TO_DEVICE, out.host, true};
    tw_status status = out.host ? TW_OK : tw_fail_no_memory();
    for (size_t done = 0; status == TW_OK && done < size; done += piece) {
        piece = piece < size - done ? piece : size - done;
        status = move_bytes(from->stream, &out, from->dense.storage, (size_t)from->dense.view.offset + done, piece);
        if (status == TW_OK)
            status = move_bytes(to->stream, &in, to->dense.storage, (size_t)to->dense.view.offset + done, piece);
    }
    free(out.host);
    return status;
}

// Between two devices of one backend, on the caller's stream. It is done on return, so the stream need hold nothing.
static tw_status copy_directly(tw_stream *stream, const end *to, const end *from)
{
    const tw_storage *target = to->dense.storage, *source = from->dense.storage;
    if (from->stream != stream)
        TW_TRY(tw_stream_wait_idle(from->stream));
    TW_TRY(tw_stream_lock_live(stream, "tw_copy"));
    tw_status status = stream->backend->copy_between(
        stream->queue, target->accel->device, &target->memory, (size_t)to->dense.view.offset, source->accel->device,
        &source->memory, (size_t)from->dense.view.offset, tw_view_size(&to->dense.view));
    if (status == TW_OK)
        status = tw_stream_settle(stream);
    tw_stream_unlock(stream);
    return status;
}

static tw_status copy_across(tw_stream *stream, const tw_region *to, const tw_region *from)
{
    TW_TRY(check_live(stream, "tw_copy"));
    end target = {0}, source = {0};
    tw_status status = open_end(stream, from, &source);
    if (status == TW_OK)
        status = open_end(stream, to, &target);
    if (status == TW_OK && source.is_scratch)
        status = tw_copy_regions(source.stream, &source.dense, from);
    bool direct = to->storage->accel->backend == from->storage->accel->backend && stream->backend->copy_between;
    if (status == TW_OK)
        status = direct ? copy_directly(stream, &target, &source) : relay(&target, &source);
    if (status == TW_OK && target.is_scratch)
        status = tw_copy_regions(target.stream, to, &target.dense);
    return close_end(&target, close_end(&source, status));
}

static tw_status copy_checked(tw_stream *stream, const tw_region *to, const tw_region *from)
{
    if (!tw_same_element(to->view.element, from->view.element))
        return tw_fail(TW_ERR_ARGUMENT, "tw_copy: the destination holds %s, but the source holds %s",
                       tw_element_phrase(to->view.element).text, tw_element_phrase(from->view.element).text);
    int64_t count = tw_view_elements(&to->view);
    if (count != tw_view_elements(&from->view))
        return tw_fail(TW_ERR_ARGUMENT,
                       "tw_copy: the destination has %" PRId64 " elements, but the source has %" PRId64, count,
                       tw_view_elements(&from->view));
    if (to->storage->accel != stream->accel && !tw_region_is_on(from, stream, "tw_copy"))
        return tw_failed();
    if (count == 0)
        return TW_OK;
    return to->storage->accel == from->storage->accel ? tw_copy_regions(stream, to, from)
                                                      : copy_across(stream, to, from);
}

tw_status(tw_copy)(tw_stream *stream, tw_view to, tw_view from)
{
    if (!tw_usable(stream, __func__, "stream"))
        return tw_failed();
    tw_region target, source;
    TW_TRY(tw_region_open(&to, __func__, "the destination", &target));
    tw_status status = tw_region_open(&from, __func__, "the source", &source);
    if (status == TW_OK) {
        status = copy_checked(stream, &target, &source);
        tw_region_close(&source);
    }
    tw_region_close(&target);
    return status;
}
