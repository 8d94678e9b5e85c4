// The driver's own contexts, streams and memory, handed out and taken in.
#include "registry.h"
#include "stream.h"

#include <twill/interop.h>

static tw_status check_has_handles(const tw_backend *backend, const char *call)
{
    if (backend->device_native)
        return TW_OK;
    return tw_fail(TW_ERR_UNSUPPORTED, "%s: %s has no driver, and so no contexts or streams", call, backend->name);
}

static tw_status check_result(const void *result, const char *call)
{
    return result ? TW_OK : tw_fail(TW_ERR_ARGUMENT, "%s: the place for the result is NULL", call);
}

tw_status tw_accel_native(tw_accel *accel, void **context)
{
    if (!tw_usable(accel, __func__, "accelerator"))
        return tw_failed();
    TW_TRY(check_result(context, __func__));
    TW_TRY(check_has_handles(accel->backend, __func__));
    *context = accel->backend->device_native(accel->device);
    return TW_OK;
}

tw_status tw_stream_native(tw_stream *stream, void **native)
{
    if (!tw_usable(stream, __func__, "stream"))
        return tw_failed();
    TW_TRY(check_result(native, __func__));
    TW_TRY(check_has_handles(stream->backend, __func__));
    *native = stream->backend->queue_native(stream->queue);
    return TW_OK;
}

tw_status(tw_view_native)(tw_view view, tw_native_view *native)
{
    TW_TRY(check_result(native, __func__));
    tw_region region;
    TW_TRY(tw_region_open(&view, __func__, "the view", &region));
    const tw_memory *memory = &region.storage->memory;
    size_t offset = (size_t)view.offset;
    *native = memory->address ? (tw_native_view){(void *)(uintptr_t)(memory->address + offset), 0}
                              : (tw_native_view){memory->handle, offset};
    region.storage->exposed = true;
    tw_region_close(&region);
    return TW_OK;
}

tw_accel *tw_accel_wrap(const char *backend, void *context)
{
    if (!backend || !context) {
        tw_fail(TW_ERR_ARGUMENT, "%s: the %s is NULL", __func__, backend ? "context" : "backend's name");
        return NULL;
    }
    const tw_backend *found = tw_backend_named(backend);
    return found && check_has_handles(found, __func__) == TW_OK ? tw_accel_open_in(found, 0, context) : NULL;
}

tw_stream *tw_stream_wrap(tw_accel *accel, void *native)
{
    tw_queue *queue = NULL;
    if (!tw_usable(accel, __func__, "accelerator") || check_has_handles(accel->backend, __func__) != TW_OK ||
        accel->backend->queue_wrap(accel->device, native, &queue) != TW_OK)
        return NULL;
    return tw_stream_open_on(accel, queue, false);
}
