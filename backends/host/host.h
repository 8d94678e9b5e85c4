// The slots that are the same for every backend whose device is the host itself. Work is done before the call that
// queues it returns, so a queue is always idle and a marker always done.
#pragma once

#include "backend.h"
#include "backends/host/pool.h"

// Fills in all but the name, the driver and the target.
tw_status tw_host_describe(tw_device_traits *traits);

// Runs a job on the device's pool. Fails only for want of scratch memory.
tw_status tw_host_run(tw_queue *queue, const tw_job *job);

tw_status tw_host_device_count(int *count);
tw_status tw_host_device_open(int index, tw_device **device);
void tw_host_device_close(tw_device *device);

tw_status tw_host_queue_new(tw_device *device, tw_queue **queue);
void tw_host_queue_free(tw_queue *queue);
tw_status tw_host_queue_sync(tw_queue *queue);
tw_status tw_host_queue_wait(tw_queue *queue, tw_marker *marker);

tw_status tw_host_marker_record(tw_queue *queue, bool timed, tw_marker **marker);
tw_status tw_host_marker_done(tw_marker *marker, bool *done);
tw_status tw_host_marker_sync(tw_marker *marker);
tw_status tw_host_marker_elapsed(tw_marker *start, tw_marker *end, double *milliseconds);
void tw_host_marker_free(tw_marker *marker);

tw_status tw_host_memory_new(tw_device *device, size_t size, tw_memory *memory);
tw_status tw_host_memory_wrap(tw_device *device, void *native, size_t size, tw_memory *memory);
void tw_host_memory_free(tw_device *device, tw_memory *memory);

tw_status tw_host_write(tw_queue *queue, const tw_memory *to, size_t offset, const void *host, size_t size, bool wait);
tw_status tw_host_read(tw_queue *queue, void *host, const tw_memory *from, size_t offset, size_t size, bool wait);
tw_status tw_host_copy(tw_queue *queue, const tw_memory *to, size_t to_offset, const tw_memory *from,
                       size_t from_offset, size_t size);
tw_status tw_host_fill(tw_queue *queue, const tw_memory *to, size_t offset, size_t size, const void *pattern,
                       size_t pattern_size);

// For the initialiser of a tw_backend, which adds its name, device_describe, target_named, the modules and launch.
#define TW_HOST_SLOTS \
    .device_count = tw_host_device_count, .device_open = tw_host_device_open, .device_close = tw_host_device_close, \
    .queue_new = tw_host_queue_new, .queue_free = tw_host_queue_free, .queue_sync = tw_host_queue_sync, \
    .queue_wait = tw_host_queue_wait, .marker_record = tw_host_marker_record, .marker_done = tw_host_marker_done, \
    .marker_sync = tw_host_marker_sync, .marker_elapsed = tw_host_marker_elapsed, .marker_free = tw_host_marker_free, \
    .memory_new = tw_host_memory_new, .memory_wrap = tw_host_memory_wrap, .memory_free = tw_host_memory_free, \
    .write = tw_host_write, .read = tw_host_read, .copy = tw_host_copy, .fill = tw_host_fill
