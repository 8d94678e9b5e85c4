// Events: points in a stream, for waiting and for timing.
#include "stream.h"

#include <stdlib.h>

struct tw_event {
    tw_resource resource;
    tw_accel *accel;
    tw_marker *marker;
};

static void destroy_event(tw_resource *resource)
{
    tw_event *event = (tw_event *)resource;
    event->accel->backend->marker_free(event->marker);
    tw_drop(&event->accel->resource);
    free(event);
}

tw_event *tw_event_record_locked(tw_stream *stream)
{
    if (tw_holds_reserve(stream, 1) != TW_OK)
        return NULL;
    tw_event *event = tw_resource_new(sizeof *event, destroy_event);
    if (!event || stream->backend->marker_record(stream->queue, true, &event->marker) != TW_OK) {
        free(event);
        return NULL;
    }
    event->accel = stream->accel;
    tw_retain(&event->accel->resource);
    tw_hold(stream, &event->resource);
    return event;
}

tw_event *tw_event_record(tw_stream *stream)
{
    if (tw_stream_lock_live(stream, __func__) != TW_OK)
        return NULL;
    tw_event *event = tw_event_record_locked(stream);
    tw_stream_unlock(stream);
    return event;
}

bool tw_event_done(tw_event *event)
{
    bool done = false;
    return !tw_usable(event, __func__, "event") || event->accel->backend->marker_done(event->marker, &done) != TW_OK ||
           done;
}

tw_status tw_event_sync(tw_event *event)
{
    return tw_usable(event, __func__, "event") ? event->accel->backend->marker_sync(event->marker) : tw_failed();
}

tw_status tw_event_elapsed(tw_event *start, tw_event *end, double *milliseconds)
{
    if (!tw_usable(start, __func__, "first event") || !tw_usable(end, __func__, "second event"))
        return tw_failed();
    if (!milliseconds)
        return tw_fail(TW_ERR_ARGUMENT, "%s: the place for the result is NULL", __func__);
    if (start->accel != end->accel)
        return tw_fail(TW_ERR_ARGUMENT, "%s: the events belong to different accelerators", __func__);
    TW_TRY(tw_event_sync(start));
    TW_TRY(tw_event_sync(end));
    return start->accel->backend->marker_elapsed(start->marker, end->marker, milliseconds);
}

tw_status tw_stream_wait_locked(tw_stream *stream, tw_event *event)
{
    if (event->accel != stream->accel)
        return tw_event_sync(event);
    TW_TRY(tw_holds_reserve(stream, 1));
    tw_hold(stream, &event->resource);
    return stream->backend->queue_wait(stream->queue, event->marker);
}

tw_status tw_stream_wait(tw_stream *stream, tw_event *event)
{
    TW_TRY(tw_stream_lock_live(stream, __func__));
    tw_status status = tw_usable(event, __func__, "event") ? tw_stream_wait_locked(stream, event) : tw_failed();
    tw_stream_unlock(stream);
    return status;
}
