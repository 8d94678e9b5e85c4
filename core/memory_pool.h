// Device memory that no buffer and no work uses, kept because drivers are slow to allocate. Thread-safe.
#pragma once

#include "private.h"

#include <pthread.h>
#include <stdatomic.h>

enum { TW_POOL_BLOCKS = 256 };

typedef struct {
    pthread_mutex_t lock;
    tw_memory blocks[TW_POOL_BLOCKS]; // the oldest first
    size_t count, size;
    bool closed;             // it keeps nothing more
    atomic_size_t lingering; // bytes of released buffers that work or a graph still holds
} tw_memory_pool;

// At least `size` bytes, which is not 0. It may wait for work, so the caller has no stream locked.
tw_status tw_memory_pool_take(tw_accel *accel, size_t size, tw_memory *memory);
void tw_memory_pool_give(tw_accel *accel, tw_memory memory);
void tw_memory_pool_empty(tw_accel *accel);
void tw_memory_pool_close(tw_accel *accel);
