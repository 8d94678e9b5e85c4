// What every handle begins with: a count of references, and the process that made it.
//
// The user's handle is one reference. An object has one on each object that it was made from, and a stream has one on
// whatever its queued work uses (see holds.h). That is why anything can be released at any time.
#pragma once

#include "failure.h"
#include "support/fork.h"

#include <stdatomic.h>

typedef struct tw_resource tw_resource;

struct tw_resource {
    atomic_size_t references;
    _Atomic uint64_t held_in; // the batch of holds that took it last
    unsigned process;         // tw_process_number when it was made
    bool borrowed;            // tw_release ignores it
    // Optional: at tw_release, lets go of the things that it owns and that refer back to it.
    void (*close)(tw_resource *resource);
    void (*destroy)(tw_resource *resource);
};

// Handles below this are no addresses: NULL, TW_SUM and the like.
enum { TW_CONSTANT_HANDLES = 256 };

// A zeroed object that begins with a tw_resource and has one reference, or NULL and a failure.
void *tw_resource_new(size_t size, void (*destroy)(tw_resource *));

static inline void tw_retain(tw_resource *resource)
{
    atomic_fetch_add_explicit(&resource->references, 1, memory_order_relaxed);
}

static inline void tw_drop(tw_resource *resource)
{
    if (atomic_fetch_sub_explicit(&resource->references, 1, memory_order_acq_rel) == 1)
        resource->destroy(resource);
}

void tw_refuse_handle(const void *handle, const char *call, const char *noun);

// Whether `call` may use a handle. If not, the thread's latest failure says why.
static inline bool tw_usable(const void *handle, const char *call, const char *noun)
{
    if (handle && ((const tw_resource *)handle)->process == tw_process_number)
        return true;
    tw_refuse_handle(handle, call, noun);
    return false;
}

// The status of the step that has just failed.
static inline tw_status tw_failed(void)
{
    tw_status status = tw_last_error()->status;
    return status == TW_OK ? TW_ERR_ARGUMENT : status;
}
