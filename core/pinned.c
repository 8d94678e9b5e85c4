// Host memory that a device moves at full speed. Where a backend has no such thing, plain memory is as good.
#include "accel.h"

#include <stdlib.h>

enum { ALIGNMENT = 256 };

struct tw_pinned {
    tw_resource resource;
    tw_accel *accel;
    void *data;
};

static void destroy_pinned(tw_resource *resource)
{
    tw_pinned *pinned = (tw_pinned *)resource;
    tw_accel *accel = pinned->accel;
    tw_accel_settle(accel); // transfers see only addresses, so any of them may be using it
    if (accel->backend->pinned_free)
        accel->backend->pinned_free(accel->device, pinned->data);
    else
        free(pinned->data);
    tw_drop(&accel->resource);
    free(pinned);
}

static tw_status allocate(tw_accel *accel, size_t size, void **data)
{
    if (accel->backend->pinned_new)
        return accel->backend->pinned_new(accel->device, size, data);
    return posix_memalign(data, ALIGNMENT, size) == 0 ? TW_OK : tw_fail_no_memory();
}

tw_pinned *tw_pinned_new(tw_accel *accel, size_t size)
{
    if (!tw_usable(accel, __func__, "accelerator"))
        return NULL;
    tw_pinned *pinned = tw_resource_new(sizeof *pinned, destroy_pinned);
    if (!pinned || allocate(accel, size ? size : 1, &pinned->data) != TW_OK) {
        free(pinned);
        return NULL;
    }
    pinned->accel = accel;
    tw_retain(&accel->resource);
    return pinned;
}

void *tw_pinned_data(const tw_pinned *pinned)
{
    return tw_usable(pinned, __func__, "pinned memory") ? pinned->data : NULL;
}
