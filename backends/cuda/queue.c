// CUDA streams, the events that order and time them, and the graphs that they record.
#include "private.h"

#include <stdlib.h>

struct cuda_marker {
    cuda_device *device;
    CUevent event;
    bool timed;
    cuda_marker *next_spare;
};

tw_status tw_cuda_queue_new(tw_device *device, tw_queue **queue)
{
    cuda_queue *self = malloc(sizeof *self);
    if (!self)
        return tw_fail(TW_ERR_MEMORY, "out of memory making a stream");
    *self = (cuda_queue){.device = (cuda_device *)device};
    cuda_scope scope = tw_cuda_enter(self->device);
    if (CUDA_CALL(scope, cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING))
        free(self);
    else
        *queue = (tw_queue *)self;
    return tw_cuda_leave(&scope, "make a stream");
}

tw_status tw_cuda_queue_wrap(tw_device *device, void *native, tw_queue **queue)
{
    cuda_queue wrapper = {.device = (cuda_device *)device, .stream = native, .wrapped = true};
    if (native == CU_STREAM_PER_THREAD)
        return tw_fail(TW_ERR_ARGUMENT, "the per-thread stream cannot be wrapped, since any thread may use a stream");
    CUcontext context = NULL;
    cuda_scope scope = tw_cuda_enter(wrapper.device);
    CUDA_CALL(scope, cuStreamGetCtx, wrapper.stream, &context);
    tw_status status = tw_cuda_leave(&scope, "look at the stream to wrap");
    if (status)
        return status;
    if (context != wrapper.device->context)
        return tw_fail(TW_ERR_ARGUMENT, "the stream to wrap belongs to another CUDA context than the accelerator's");
    cuda_queue *self = malloc(sizeof *self);
    if (!self)
        return tw_fail(TW_ERR_MEMORY, "out of memory wrapping a stream");
    *self = wrapper;
    *queue = (tw_queue *)self;
    return TW_OK;
}

void *tw_cuda_queue_native(tw_queue *queue)
{
    return ((cuda_queue *)queue)->stream;
}

void tw_cuda_queue_free(tw_queue *queue)
{
    cuda_queue *self = (cuda_queue *)queue;
    cuda_scope scope = tw_cuda_enter(self->device);
    if (!self->wrapped)
        CUDA_CALL(scope, cuStreamDestroy, self->stream);
    tw_cuda_leave(&scope, NULL);
    free(self);
}

tw_status tw_cuda_queue_sync(tw_queue *queue)
{
    const cuda_queue *self = (cuda_queue *)queue;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuStreamSynchronize, self->stream);
    return tw_cuda_leave(&scope, "finish a stream's work");
}

tw_status tw_cuda_queue_wait(tw_queue *queue, tw_marker *marker)
{
    const cuda_queue *self = (cuda_queue *)queue;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuStreamWaitEvent, self->stream, ((cuda_marker *)marker)->event, 0);
    return tw_cuda_leave(&scope, "make a stream wait for an event");
}

// ---- Markers ----

// A spare one, or a new one whose event is NULL.
static cuda_marker *take_marker(cuda_device *device, bool timed)
{
    pthread_mutex_lock(&device->marker_lock);
    cuda_marker *self = device->spare_markers[timed];
    if (self)
        device->spare_markers[timed] = self->next_spare;
    pthread_mutex_unlock(&device->marker_lock);
    if (!self && (self = malloc(sizeof *self)))
        *self = (cuda_marker){.device = device, .timed = timed};
    return self;
}

tw_status tw_cuda_marker_record(tw_queue *queue, bool timed, tw_marker **marker)
{
    const cuda_queue *on = (cuda_queue *)queue;
    cuda_marker *self = take_marker(on->device, timed);
    if (!self)
        return tw_fail(TW_ERR_MEMORY, "out of memory recording an event");
    cuda_scope scope = tw_cuda_enter(on->device);
    if (!self->event)
        CUDA_CALL(scope, cuEventCreate, &self->event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
    if (CUDA_CALL(scope, cuEventRecord, self->event, on->stream))
        tw_cuda_marker_free((tw_marker *)self);
    else
        *marker = (tw_marker *)self;
    return tw_cuda_leave(&scope, "record an event");
}

tw_status tw_cuda_marker_done(tw_marker *marker, bool *done)
{
    const cuda_marker *self = (cuda_marker *)marker;
    cuda_scope scope = tw_cuda_enter(self->device);
    *done = CUDA_CALL(scope, cuEventQuery, self->event) != CUDA_ERROR_NOT_READY;
    return tw_cuda_leave(&scope, *done ? "finish the work before an event" : NULL);
}

tw_status tw_cuda_marker_sync(tw_marker *marker)
{
    const cuda_marker *self = (cuda_marker *)marker;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuEventSynchronize, self->event);
    return tw_cuda_leave(&scope, "finish the work before an event");
}

tw_status tw_cuda_marker_elapsed(tw_marker *start, tw_marker *end, double *milliseconds)
{
    const cuda_marker *from = (cuda_marker *)start, *to = (cuda_marker *)end;
    float elapsed = 0;
    cuda_scope scope = tw_cuda_enter(from->device);
    CUDA_CALL(scope, cuEventElapsedTime, &elapsed, from->event, to->event);
    *milliseconds = elapsed;
    return tw_cuda_leave(&scope, "time two events");
}

// Recording an event again does not disturb a stream that already waits for it, so it is spare at once.
void tw_cuda_marker_free(tw_marker *marker)
{
    cuda_marker *self = (cuda_marker *)marker;
    cuda_device *device = self->device;
    pthread_mutex_lock(&device->marker_lock);
    self->next_spare = device->spare_markers[self->timed];
    device->spare_markers[self->timed] = self;
    pthread_mutex_unlock(&device->marker_lock);
}

void tw_cuda_spare_markers_free(cuda_device *device)
{
    cuda_scope scope = tw_cuda_enter(device);
    for (size_t timed = 0; timed < TW_COUNT(device->spare_markers); timed++) {
        for (cuda_marker *self = device->spare_markers[timed], *next; self; self = next) {
            next = self->next_spare;
            if (self->event)
                CUDA_CALL(scope, cuEventDestroy, self->event);
            free(self);
        }
    }
    tw_cuda_leave(&scope, NULL);
}

// ---- Graphs. A tw_replay is a CUgraphExec ----

// In the stricter modes, an allocation or a module load elsewhere in the process would spoil the recording.
tw_status tw_cuda_replay_begin(tw_queue *queue)
{
    const cuda_queue *self = (cuda_queue *)queue;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuStreamBeginCapture, self->stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    return tw_cuda_leave(&scope, "begin a graph");
}

tw_status tw_cuda_replay_end(tw_queue *queue, tw_replay **replay)
{
    const cuda_queue *self = (cuda_queue *)queue;
    CUgraph graph = NULL;
    CUgraphExec ready = NULL;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuStreamEndCapture, self->stream, &graph);
    CUDA_CALL(scope, cuGraphInstantiateWithFlags, &ready, graph, 0);
    if (graph)
        tw_cu.cuGraphDestroy(graph);
    *replay = (tw_replay *)ready;
    return tw_cuda_leave(&scope, "end a graph");
}

tw_status tw_cuda_replay_launch(tw_queue *queue, tw_replay *replay)
{
    const cuda_queue *self = (cuda_queue *)queue;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuGraphLaunch, (CUgraphExec)replay, self->stream);
    return tw_cuda_leave(&scope, "launch a graph");
}

void tw_cuda_replay_free(tw_device *device, tw_replay *replay)
{
    cuda_scope scope = tw_cuda_enter((cuda_device *)device);
    CUDA_CALL(scope, cuGraphExecDestroy, (CUgraphExec)replay);
    tw_cuda_leave(&scope, NULL);
}
