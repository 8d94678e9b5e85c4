// Buffers. Thread-safe.
//
// A `tw_buffer *` is not an address: it is an odd number that names a slot and that slot's generation. Slots are never
// freed while the library is in use, so a stale buffer or view is always caught, even as another thread releases it.
#pragma once

#include "accel.h"

// What a slot holds. It outlives its handle while work uses it.
typedef struct tw_storage tw_storage;
struct tw_storage {
    tw_resource resource;
    _Atomic uintptr_t handle; // 0 once it is released
    uint32_t slot, generation;
    tw_storage *next_free;

    tw_accel *accel;
    tw_memory memory; // of size 0 if it has no elements
    tw_view whole;
    enum { TW_STORAGE_POOLED, TW_STORAGE_SCRATCH, TW_STORAGE_WRAPPED } kind;
    size_t lingering; // what it has added to the pool's count of that name
    // Others may have queued work on it that no stream holds. The driver waits for that, and the pool would not.
    atomic_bool exposed;
    void (*give_back)(void *lender); // optional: told when wrapped memory is done with
    void *lender;
};

// ---- slots.c ----

static inline bool tw_is_buffer(const void *handle)
{
    return (uintptr_t)handle & 1;
}

// A free slot with no reference and no handle, or NULL and a failure.
tw_storage *tw_slot_take(void);
void tw_slot_free(tw_storage *storage);

// Gives a storage its next handle, which counts as a reference. From here on other threads can find it.
tw_buffer *tw_slot_publish(tw_storage *storage);

// The storage of a handle that has not been released, else NULL. Without a reference, only its atomics may be read.
tw_storage *tw_slot_find(const tw_buffer *buffer);

// As tw_slot_find, with a reference for the caller.
tw_storage *tw_slot_acquire(const tw_buffer *buffer);

// ---- buffer.c ----

void tw_buffer_release(tw_buffer *buffer);

// Says why tw_slot_find has found nothing. `subject` is what the message calls the buffer or view.
tw_status tw_refuse_buffer(const tw_buffer *buffer, const char *call, const char *subject);

// A view, with a reference on its storage.
typedef struct {
    tw_storage *storage;
    tw_view view;
} tw_region;

tw_status tw_region_open(const tw_view *view, const char *call, const char *subject, tw_region *region);
void tw_region_close(tw_region *region);

// Dense scratch memory with the shape and element of `like`; see tw_buffer_scratch.
tw_status tw_region_scratch(tw_stream *stream, const tw_view *like, tw_region *region);
void tw_region_close_scratch(tw_region *region);
