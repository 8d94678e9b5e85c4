// Keeping what queued work uses until that work has ended.
#include "graph.h"
#include "stream.h"

static void rename_batch(tw_holds *holds)
{
    static _Atomic uint64_t latest_name;
    holds->name = atomic_fetch_add_explicit(&latest_name, 1, memory_order_relaxed) + 1;
}

static tw_batch *open_batch(tw_holds *holds)
{
    return &holds->batches[(holds->oldest + holds->sealed) % TW_BATCH_COUNT];
}

static void empty_batch(const tw_stream *stream, tw_batch *batch)
{
    if (batch->marker)
        stream->backend->marker_free(batch->marker);
    batch->marker = NULL;
    while (batch->count > 0)
        tw_drop(batch->items[--batch->count]);
}

static void drop_oldest(tw_stream *stream)
{
    tw_holds *holds = &stream->holds;
    empty_batch(stream, &holds->batches[holds->oldest]);
    holds->oldest = (holds->oldest + 1) % TW_BATCH_COUNT;
    holds->sealed--;
}

static tw_status drop_finished(tw_stream *stream)
{
    tw_holds *holds = &stream->holds;
    for (bool done = true; done && holds->sealed > 0;) {
        TW_TRY(stream->backend->marker_done(holds->batches[holds->oldest].marker, &done));
        if (done)
            drop_oldest(stream);
    }
    return TW_OK;
}

static bool is_ring_full(const tw_holds *holds)
{
    return holds->sealed == TW_BATCH_COUNT - 1;
}

static tw_status seal(tw_stream *stream)
{
    tw_holds *holds = &stream->holds;
    if (is_ring_full(holds)) {
        TW_TRY(stream->backend->marker_sync(holds->batches[holds->oldest].marker));
        drop_oldest(stream);
    }
    tw_marker *marker = NULL;
    TW_TRY(stream->backend->marker_record(stream->queue, false, &marker));
    open_batch(holds)->marker = marker;
    holds->sealed++;
    rename_batch(holds);
    return drop_finished(stream);
}

tw_status tw_holds_reserve(tw_stream *stream, size_t count)
{
    if (stream->recording)
        return tw_graph_reserve_holds(stream->recording, count);
    return open_batch(&stream->holds)->count + count <= TW_BATCH_SIZE ? TW_OK : seal(stream);
}

void tw_hold_taking(tw_stream *stream, tw_resource *resource)
{
    atomic_store_explicit(&resource->held_in, stream->holds.name, memory_order_relaxed);
    if (stream->recording) {
        tw_graph_hold(stream->recording, resource);
    } else {
        tw_batch *batch = open_batch(&stream->holds);
        batch->items[batch->count++] = resource;
    }
}

void tw_hold(tw_stream *stream, tw_resource *resource)
{
    if (tw_is_held(&stream->holds, resource))
        return;
    tw_retain(resource);
    tw_hold_taking(stream, resource);
}

void tw_holds_keep_scratch(tw_holds *holds, tw_resource *scratch)
{
    if (holds->scratch_count == TW_KEPT_SCRATCH)
        tw_holds_start_afresh(holds);
    tw_retain(scratch);
    holds->scratch[holds->scratch_count++] = scratch;
}

void tw_holds_start_afresh(tw_holds *holds)
{
    rename_batch(holds);
    while (holds->scratch_count > 0)
        tw_drop(holds->scratch[--holds->scratch_count]);
}

void tw_holds_poll(tw_stream *stream)
{
    // A queue that fails here fails again at its next sync, where the user hears of it.
    if (drop_finished(stream) == TW_OK && open_batch(&stream->holds)->count > 0 && !is_ring_full(&stream->holds))
        seal(stream);
}

void tw_holds_drop_all(tw_stream *stream)
{
    tw_holds_start_afresh(&stream->holds);
    while (stream->holds.sealed > 0)
        drop_oldest(stream);
    empty_batch(stream, open_batch(&stream->holds));
}
