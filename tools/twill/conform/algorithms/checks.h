// The suite's topic "algorithms": checks that compare each algorithm with a serial loop, at sizes around the edges of
// its tiles. They are host programs, so they are compiled into the command, where the other cases are kernel files.
#pragma once

#include "scope.h"

typedef enum {
    TW_DEPTH_BRIEF,    // one case of each kernel, for a device on which each costs a second of compiling
    TW_DEPTH_THOROUGH, // every edge, and several types and layouts
    TW_DEPTH_WIDE,     // every type, and sizes that fill a GPU
} tw_depth;

// What a check runs on.
typedef struct {
    tw_accel *accel;
    tw_accel *witness; // another, which must give the same bits
    tw_depth depth;
} tw_subject;

typedef struct tw_rig tw_rig;

typedef struct {
    const char *name;
    void (*body)(tw_rig *);
} tw_check;

// NULL past the last.
const tw_check *tw_check_at(size_t index);

// TW_ERR_UNSUPPORTED means that the device lacks something. A check that fails leaves its buffers unreleased.
tw_status tw_check_run(tw_arena *arena, const tw_check *check, tw_subject subject);
