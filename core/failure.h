// The calling thread's latest failure. tw_fail and tw_log, which backends use too, are in backend.h.
#pragma once

#include "private.h"

// Returns from the calling function if a step fails.
#define TW_TRY(step) \
    do { \
        tw_status tried = (step); \
        if (tried != TW_OK) \
            return tried; \
    } while (0)

// A failure with its strings, which can be copied.
typedef struct {
    tw_status status;
    tw_fault fault;      // its strings are the arrays below
    unsigned quotes;     // how many earlier failures the message quotes, each within the last
    size_t cause_offset; // where the first of those begins
    char message[4096], file[1024], kernel[256];
} tw_failure;

// A call that recovers from a failure puts the earlier one back, since the user never saw the new one.
void tw_failure_save(tw_failure *failure);
tw_status tw_failure_restore(const tw_failure *failure);

// Calls a step that runs a vendor's compiler, on a thread with a larger stack if the caller has too little for one.
// Its failure is the caller's either way.
tw_status tw_try_with_stack(tw_status (*step)(void *), void *data);

// Refuses what an earlier call failed to make, quoting the latest failure.
tw_status tw_fail_quoting(const char *format, ...) TW_PRINTF_LIKE(1, 2);
tw_status tw_fail_no_memory(void);
