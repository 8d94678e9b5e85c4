// The references that a stream has on whatever its queued work uses. The stream is locked for all of these.
//
// They are kept in a ring of batches. A full batch is sealed with a marker, and dropped once the queue has passed that.
// A resource remembers the batch that took it last, so using it again, as most launches do, costs one comparison.
#pragma once

#include "resource.h"

enum { TW_BATCH_SIZE = 128, TW_BATCH_COUNT = 16, TW_KEPT_SCRATCH = 16 };

typedef struct {
    tw_resource *items[TW_BATCH_SIZE];
    size_t count;
    tw_marker *marker; // once it is sealed
} tw_batch;

typedef struct {
    uint64_t name; // of the open batch; no other batch in the process has had it
    size_t oldest, sealed;
    tw_batch batches[TW_BATCH_COUNT];
    // Scratch buffers that the stream may use again before its work has ended.
    tw_resource *scratch[TW_KEPT_SCRATCH];
    size_t scratch_count;
} tw_holds;

// Makes room for `count` holds, which then last until the next work to be queued has ended. It may wait for old work.
// While the stream records a graph, holds go to the graph instead.
tw_status tw_holds_reserve(tw_stream *stream, size_t count);

static inline bool tw_is_held(const tw_holds *holds, const tw_resource *resource)
{
    return atomic_load_explicit(&resource->held_in, memory_order_relaxed) == holds->name;
}

// Holds a resource: with a new reference, or by taking over the caller's.
void tw_hold(tw_stream *stream, tw_resource *resource);
void tw_hold_taking(tw_stream *stream, tw_resource *resource);

void tw_holds_keep_scratch(tw_holds *holds, tw_resource *scratch);

// From here on, nothing counts as held already and no earlier scratch is used again.
void tw_holds_start_afresh(tw_holds *holds);

// Drops what finished work held, without waiting.
void tw_holds_poll(tw_stream *stream);

// Drops everything, once the queue is idle.
void tw_holds_drop_all(tw_stream *stream);
