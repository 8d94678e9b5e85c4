// A backend that passes for a discrete GPU, so that the core's code for one runs on any machine: the host may not touch
// its memory, and it has replays. Inside, it is the reference backend. It can be told to fail.
#pragma once

#include "private.h"

#include <stdatomic.h>

typedef struct {
    // The call with this number, counted from 1, fails with TW_ERR_DRIVER and the message "planted".
    int failing_call;
    bool stays_dead; // and so do all later ones
    bool has_no_compiler;
    size_t memory_size;       // 0 for plenty
    tw_device_traits *limits; // if not NULL, its limits and features stand in for the real ones

    atomic_int calls, live_objects, allocations, launches, replays;
    atomic_size_t memory_used;
} mock_state;

extern mock_state mock;

tw_accel *mock_open(void);
