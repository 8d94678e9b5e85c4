// Making and releasing handles.
#include "resource.h"

#include "buffer.h"

#include <stdlib.h>

#define TEXT(x) #x
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *tw_version(void)
{
    return VERSION(TW_VERSION_MAJOR, TW_VERSION_MINOR, TW_VERSION_PATCH);
}

void *tw_resource_new(size_t size, void (*destroy)(tw_resource *))
{
    tw_resource *resource = calloc(1, size);
    if (!resource) {
        tw_fail_no_memory();
        return NULL;
    }
    atomic_init(&resource->references, 1);
    resource->process = tw_process_number;
    resource->destroy = destroy;
    return resource;
}

void tw_refuse_handle(const void *handle, const char *call, const char *noun)
{
    if (handle)
        tw_fail(TW_ERR_UNAVAILABLE, "%s: the %s was inherited through fork; open \"cpu\" anew in the child", call,
                noun);
    else
        tw_fail_quoting("%s: the %s is NULL", call, noun);
}

static void release(void *handle)
{
    if (tw_is_buffer(handle)) {
        tw_buffer_release(handle);
        return;
    }
    // What a child inherits may be locked by threads that it does not have, and its devices are the parent's.
    tw_resource *resource = handle;
    if ((uintptr_t)handle < TW_CONSTANT_HANDLES || resource->borrowed || resource->process != tw_process_number)
        return;
    if (resource->close)
        resource->close(resource);
    tw_drop(resource);
}

// Any handle may be the last to keep an accelerator open, and closing one whose driver has died sets failures.
void tw_release(void *handle)
{
    tw_failure earlier;
    tw_failure_save(&earlier);
    release(handle);
    tw_failure_restore(&earlier);
}
