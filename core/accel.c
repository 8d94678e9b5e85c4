// Opening and closing a device.
#include "accel.h"

#include "program.h"
#include "registry.h"
#include "stream.h"

#include <stdlib.h>

// The work of the accelerator's own stream holds buffers and programs, which refer back to the accelerator.
static void close_accel(tw_resource *resource)
{
    tw_accel *accel = (tw_accel *)resource;
    if (accel->stream)
        tw_stream_finish(accel->stream);
    if (accel->service)
        tw_stream_finish(accel->service);
    tw_memory_pool_close(accel);
}

static void destroy_accel(tw_resource *resource)
{
    tw_accel *accel = (tw_accel *)resource;
    if (accel->stream)
        tw_drop(&accel->stream->resource);
    if (accel->service)
        tw_drop(&accel->service->resource);
    tw_accel_drop_programs(accel);
    tw_accel_free_bundles(accel);
    if (accel->device)
        accel->backend->device_close(accel->device);
    pthread_mutex_destroy(&accel->pool.lock);
    pthread_mutex_destroy(&accel->programs_lock);
    pthread_mutex_destroy(&accel->streams_lock);
    free(accel);
}

static tw_status open_device(tw_accel *accel, int index, void *context)
{
    const tw_backend *backend = accel->backend;
    int count = 0;
    TW_TRY(tw_backend_device_count(backend, &count));
    if (index < 0 || index >= count)
        return tw_fail(TW_ERR_UNAVAILABLE, "there is no device %d, since %s has %d", index, backend->name, count);
    if (context)
        TW_TRY(backend->device_wrap(context, &index, &accel->device));
    accel->index = index;
    TW_TRY(backend->device_describe(index, &accel->traits));
    tw_describe_device(backend, index, &accel->traits, &accel->info);
    tw_device *device = accel->device;
    if (!context)
        TW_TRY(backend->device_open(index, &device));
    accel->device = device;
    accel->stream = tw_stream_open(accel, true);
    accel->service = accel->stream ? tw_stream_open(accel, true) : NULL;
    return accel->service ? TW_OK : tw_failed();
}

tw_accel *tw_accel_open_on(const tw_backend *backend, int index)
{
    return tw_accel_open_in(backend, index, NULL);
}

tw_accel *tw_accel_open_in(const tw_backend *backend, int index, void *context)
{
    tw_accel *accel = tw_resource_new(sizeof *accel, destroy_accel);
    if (!accel)
        return NULL;
    accel->resource.close = close_accel;
    accel->backend = backend;
    pthread_mutex_init(&accel->pool.lock, NULL);
    pthread_mutex_init(&accel->programs_lock, NULL);
    pthread_mutex_init(&accel->streams_lock, NULL);
    if (open_device(accel, index, context) == TW_OK)
        return accel;
    tw_release(accel);
    return NULL;
}

tw_status tw_accel_settle(tw_accel *accel)
{
    tw_status status = TW_OK;
    pthread_mutex_lock(&accel->streams_lock);
    for (tw_stream *stream = accel->streams; stream; stream = stream->next) {
        pthread_mutex_lock(&stream->lock);
        if (tw_stream_settle(stream) != TW_OK)
            status = tw_failed();
        pthread_mutex_unlock(&stream->lock);
    }
    pthread_mutex_unlock(&accel->streams_lock);
    return status;
}

void tw_accel_poll(tw_accel *accel)
{
    if (pthread_mutex_trylock(&accel->streams_lock) != 0)
        return;
    for (tw_stream *stream = accel->streams; stream; stream = stream->next) {
        if (pthread_mutex_trylock(&stream->lock) != 0)
            continue;
        tw_holds_poll(stream);
        pthread_mutex_unlock(&stream->lock);
    }
    pthread_mutex_unlock(&accel->streams_lock);
}

void tw_accel_trim(tw_accel *accel)
{
    if (!tw_usable(accel, __func__, "accelerator"))
        return;
    tw_accel_poll(accel);
    tw_memory_pool_empty(accel);
}

tw_stream *tw_accel_stream(tw_accel *accel)
{
    return tw_usable(accel, __func__, "accelerator") ? accel->stream : NULL;
}

const char *tw_accel_selector(const tw_accel *accel)
{
    return tw_usable(accel, __func__, "accelerator") ? accel->info.selector : "";
}

const char *tw_accel_passed_over(const tw_accel *accel)
{
    return tw_usable(accel, __func__, "accelerator") ? accel->passed_over : "";
}

tw_status tw_accel_info_sized(const tw_accel *accel, tw_device_info *info, size_t size)
{
    return tw_usable(accel, "tw_accel_info", "accelerator") ? tw_hand_over_info(&accel->info, info, size) : tw_failed();
}
