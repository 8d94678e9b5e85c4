// The host as a device, with its queues and markers. A tw_device is a tw_pool.
#include "backends/host/host.h"
#include "backends/host/machine.h"

#include <stdlib.h>

enum { MAX_SHARED_SIZE = 4 << 20, MAX_PRIVATE_SIZE = 1 << 20 };

typedef struct {
    tw_pool *pool;
    tw_scratch scratch; // for whichever thread calls
} host_queue;

typedef struct {
    uint64_t nanoseconds;
} host_marker;

static tw_status count_threads(uint32_t *threads)
{
    *threads = tw_host_thread_count();
    if (!*threads)
        return tw_fail(TW_ERR_ARGUMENT, "TWILL_THREADS is '%s', but must be a number from 1 to %d",
                       getenv("TWILL_THREADS"), TW_HOST_MAX_THREADS);
    return TW_OK;
}

tw_status tw_host_describe(tw_device_traits *traits)
{
    uint64_t memory_size = tw_host_memory_size();
    *traits = (tw_device_traits){
        .host_memory = true,
        .memory_size = memory_size,
        .max_buffer_size = memory_size,
        .max_group_items = TW_ABI_MAX_GROUP_ITEMS,
        .max_shared_size = MAX_SHARED_SIZE,
        .max_private_size = MAX_PRIVATE_SIZE,
        .has_double = true,
        .has_atomics64 = true,
        .has_fence = true,
        .exact_float = true,
        .forward_progress = true,
    };
    return count_threads(&traits->compute_units);
}

tw_status tw_host_device_count(int *count)
{
    *count = 1;
    return TW_OK;
}

tw_status tw_host_device_open(int index, tw_device **device)
{
    (void)index;
    uint32_t threads;
    tw_status status = count_threads(&threads);
    if (status)
        return status;
    *device = (tw_device *)tw_pool_new(threads);
    return *device ? TW_OK : tw_fail(TW_ERR_MEMORY, "out of memory for a pool of %u threads", threads);
}

void tw_host_device_close(tw_device *device)
{
    tw_pool_free((tw_pool *)device);
}

tw_status tw_host_queue_new(tw_device *device, tw_queue **queue)
{
    host_queue *made = malloc(sizeof *made);
    if (!made)
        return tw_fail(TW_ERR_MEMORY, "out of memory for a stream");
    *made = (host_queue){.pool = (tw_pool *)device};
    *queue = (tw_queue *)made;
    return TW_OK;
}

void tw_host_queue_free(tw_queue *queue)
{
    free(((host_queue *)queue)->scratch.data);
    free(queue);
}

tw_status tw_host_run(tw_queue *queue, const tw_job *job)
{
    host_queue *self = (host_queue *)queue;
    if (!tw_scratch_reserve(&self->scratch, job->scratch_size))
        return tw_fail(TW_ERR_MEMORY, "out of memory for the %zu bytes of group and private memory that a thread needs",
                       job->scratch_size);
    tw_pool_run(self->pool, job, self->scratch.data);
    return TW_OK;
}

tw_status tw_host_queue_sync(tw_queue *queue)
{
    (void)queue;
    return TW_OK;
}

tw_status tw_host_queue_wait(tw_queue *queue, tw_marker *marker)
{
    (void)queue;
    (void)marker;
    return TW_OK;
}

tw_status tw_host_marker_record(tw_queue *queue, bool timed, tw_marker **marker)
{
    (void)queue;
    host_marker *made = malloc(sizeof *made);
    if (!made)
        return tw_fail(TW_ERR_MEMORY, "out of memory for an event");
    made->nanoseconds = timed ? tw_host_nanoseconds() : 0;
    *marker = (tw_marker *)made;
    return TW_OK;
}

tw_status tw_host_marker_done(tw_marker *marker, bool *done)
{
    (void)marker;
    *done = true;
    return TW_OK;
}

tw_status tw_host_marker_sync(tw_marker *marker)
{
    (void)marker;
    return TW_OK;
}

tw_status tw_host_marker_elapsed(tw_marker *start, tw_marker *end, double *milliseconds)
{
    *milliseconds = (double)(int64_t)(((host_marker *)end)->nanoseconds - ((host_marker *)start)->nanoseconds) / 1e6;
    return TW_OK;
}

void tw_host_marker_free(tw_marker *marker)
{
    free(marker);
}
