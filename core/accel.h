// An open device, and what the objects made from it share. Thread-safe.
//
// Locks are taken in this order: the accelerator's list of streams, a stream, a kernel, the pool, the buffer slots.
#pragma once

#include "memory_pool.h"
#include "resource.h"

#include <pthread.h>

enum { TW_NOTES_SIZE = 2048 };

typedef struct tw_shipment tw_shipment; // see bundle.c

struct tw_accel {
    tw_resource resource;
    const tw_backend *backend;
    int index; // of the device, among the backend's
    tw_device *device;
    tw_device_traits traits;
    tw_device_info info;
    char passed_over[TW_NOTES_SIZE];
    tw_memory_pool pool;

    // These streams and programs are parts of the accelerator, and have no reference on it.
    tw_stream *stream;
    tw_stream *service; // for work that the user gave no stream for; whoever uses it waits for it
    pthread_mutex_t programs_lock;
    tw_program *programs;
    _Atomic(tw_shipment *) shipments; // added to under programs_lock

    pthread_mutex_t streams_lock;
    tw_stream *streams; // all of them
};

// As tw_accel_open_on. If `context` is not NULL, it is the driver's own, and it chooses the device.
tw_accel *tw_accel_open_in(const tw_backend *backend, int index, void *context);

// Waits for the work of every stream, so that what only that work held is let go. The caller has no stream locked.
tw_status tw_accel_settle(tw_accel *accel);

// Likewise for the work that has ended already, without waiting for any work or lock.
void tw_accel_poll(tw_accel *accel);
