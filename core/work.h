// A piece of checked work, which a stream hands to its backend or records in a graph.
#pragma once

#include "device/walk.h"
#include "stream.h"

enum { TW_BLOCK_ALIGNMENT = 256 }; // of an argument block

typedef struct {
    tw_dispatch dispatch; // its status block is filled in when it runs
    size_t args_size, param_count;
    bool reports;
    tw_origin origin;
    tw_resource *plan;
} tw_launch_work;

// Copies `run` bytes at each step of a walk whose offsets and strides are bytes.
typedef struct {
    const tw_memory *to, *from;
    tw_walk walk;
    size_t run;
} tw_copy_work;

typedef struct {
    const tw_memory *to;
    size_t offset, size;
    uint64_t pattern;
    size_t pattern_size;
} tw_fill_work;

typedef struct {
    enum { TW_WORK_LAUNCH, TW_WORK_COPY, TW_WORK_FILL } kind;
    union {
        tw_launch_work launch;
        tw_copy_work copy;
        tw_fill_work fill;
    };
} tw_work;

// Runs or records work. The stream is locked and holds what the work uses. A launch's block may be changed.
tw_status tw_work_submit(tw_stream *stream, tw_work *work);

// Locks the stream, holds the storages, and submits.
tw_status tw_work_submit_on(tw_stream *stream, tw_work *work, tw_storage *first, tw_storage *second);

// Hands work to the backend. For a launch, the stream's reports are prepared and watch its origin.
tw_status tw_work_run(tw_stream *stream, const tw_work *work);
