// Handing work to a backend.
#include "work.h"

#include "graph.h"

#include <string.h>

static tw_status run_launch(tw_stream *stream, const tw_launch_work *launch)
{
    tw_reports *reports = &stream->reports;
    tw_dispatch dispatch = launch->dispatch;
    dispatch.status = &reports->block;
    tw_abi_header *header = dispatch.args;
    header->status = reports->block.address;
    header->ticket = tw_reports_ticket(reports, launch->origin.id);
    if (stream->findings.report)
        return stream->backend->examine(stream->queue, &dispatch, stream->findings);
    return stream->backend->launch(stream->queue, &dispatch);
}

// With a constant `run`, the compiler turns the memcpy into one move.
static inline void copy_row_on_host(char *to, const char *from, tw_walk_dim row, size_t run)
{
    for (int64_t i = 0; i < row.length; i++)
        memcpy(to + i * row.to_stride, from + i * row.from_stride, run);
}

static tw_status copy_row(tw_stream *stream, const tw_copy_work *copy, int64_t to, int64_t from)
{
    tw_walk_dim row = copy->walk.dims[0];
    if (!stream->accel->traits.host_memory) {
        for (int64_t i = 0; i < row.length; i++)
            TW_TRY(stream->backend->copy(stream->queue, copy->to, (size_t)(to + i * row.to_stride), copy->from,
                                         (size_t)(from + i * row.from_stride), copy->run));
        return TW_OK;
    }
    char *host_to = (char *)(uintptr_t)copy->to->address + to;
    const char *host_from = (const char *)(uintptr_t)copy->from->address + from;
    switch (copy->run) {
    case 1: copy_row_on_host(host_to, host_from, row, 1); break;
    case 2: copy_row_on_host(host_to, host_from, row, 2); break;
    case 4: copy_row_on_host(host_to, host_from, row, 4); break;
    case 8: copy_row_on_host(host_to, host_from, row, 8); break;
    default: copy_row_on_host(host_to, host_from, row, copy->run);
    }
    return TW_OK;
}

static tw_status copy_dims(tw_stream *stream, const tw_copy_work *copy, int64_t dim, int64_t to, int64_t from)
{
    if (dim == 0)
        return copy_row(stream, copy, to, from);
    tw_walk_dim outer = copy->walk.dims[dim];
    for (int64_t i = 0; i < outer.length; i++)
        TW_TRY(copy_dims(stream, copy, dim - 1, to + i * outer.to_stride, from + i * outer.from_stride));
    return TW_OK;
}

static tw_status run_copy(tw_stream *stream, const tw_copy_work *copy)
{
    const tw_walk *walk = &copy->walk;
    if (walk->rank == 0)
        return stream->backend->copy(stream->queue, copy->to, (size_t)walk->to_offset, copy->from,
                                     (size_t)walk->from_offset, copy->run);
    if (stream->accel->traits.host_memory)
        TW_TRY(stream->backend->queue_sync(stream->queue));
    return copy_dims(stream, copy, walk->rank - 1, walk->to_offset, walk->from_offset);
}

tw_status tw_work_run(tw_stream *stream, const tw_work *work)
{
    if (work->kind == TW_WORK_LAUNCH)
        return run_launch(stream, &work->launch);
    if (work->kind == TW_WORK_COPY)
        return run_copy(stream, &work->copy);
    const tw_fill_work *fill = &work->fill;
    return stream->backend->fill(stream->queue, fill->to, fill->offset, fill->size, &fill->pattern, fill->pattern_size);
}

tw_status tw_work_submit(tw_stream *stream, tw_work *work)
{
    if (stream->recording)
        return tw_graph_append(stream->recording, work);
    if (work->kind == TW_WORK_LAUNCH) {
        tw_launch_work *launch = &work->launch;
        TW_TRY(tw_reports_prepare(stream, launch->reports && launch->origin.plan->prints));
        if (launch->reports)
            launch->origin.id = tw_reports_watch_launch(&stream->reports, launch->plan, &launch->origin);
    }
    return tw_work_run(stream, work);
}

tw_status tw_work_submit_on(tw_stream *stream, tw_work *work, tw_storage *first, tw_storage *second)
{
    pthread_mutex_lock(&stream->lock);
    tw_status status = tw_holds_reserve(stream, 2);
    if (status == TW_OK) {
        tw_hold(stream, &first->resource);
        tw_hold(stream, &second->resource);
        status = tw_work_submit(stream, work);
    }
    tw_stream_unlock(stream);
    return status;
}
