// OpenCL memory: buffers, pinned host memory, and moving bytes.
#include "private.h"

#include <stdio.h>
#include <stdlib.h>

// OpenCL pins memory only as a buffer that stays mapped.
struct opencl_pinned {
    opencl_pinned *next;
    cl_mem buffer;
    void *host;
};

static tw_status check_allocation(cl_int error, size_t size, const char *kind)
{
    char action[80];
    snprintf(action, sizeof action, "allocate %zu bytes of %s memory", size, kind);
    return tw_opencl_check(error == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : error, action);
}

// A GPU's driver finds the memory for a buffer at its first use. Running out must show now, when the core can act.
static cl_int commit(opencl_device *self, cl_mem buffer)
{
    cl_int error = tw_cl.clEnqueueMigrateMemObjects(self->service, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
                                                    0, NULL, NULL);
    return error ? error : tw_cl.clFinish(self->service);
}

tw_status tw_opencl_memory_new(tw_device *device, size_t size, tw_memory *memory)
{
    opencl_device *self = (opencl_device *)device;
    cl_int error = CL_SUCCESS;
    cl_mem buffer = tw_cl.clCreateBuffer(self->context, CL_MEM_READ_WRITE, size, NULL, &error);
    if (!error && self->traits.is_gpu && (error = commit(self, buffer)))
        tw_cl.clReleaseMemObject(buffer);
    if (error)
        return check_allocation(error, size, "device");
    *memory = (tw_memory){.handle = buffer, .size = size};
    return TW_OK;
}

tw_status tw_opencl_memory_wrap(tw_device *device, void *native, size_t size, tw_memory *memory)
{
    opencl_device *self = (opencl_device *)device;
    cl_context context = NULL;
    size_t actual = 0;
    if (!tw_opencl_same_driver(native, self->context) ||
        tw_cl.clGetMemObjectInfo(native, CL_MEM_CONTEXT, sizeof context, &context, NULL) ||
        tw_cl.clGetMemObjectInfo(native, CL_MEM_SIZE, sizeof actual, &actual, NULL) || context != self->context)
        return tw_fail(TW_ERR_ARGUMENT, "on OpenCL, memory to wrap must be a cl_mem of the accelerator's context");
    if (actual < size)
        return tw_fail(TW_ERR_ARGUMENT, "the cl_mem to wrap has %zu bytes, but its shape needs %zu", actual, size);
    *memory = (tw_memory){.handle = native, .size = size};
    return tw_opencl_check(tw_cl.clRetainMemObject(native), "keep a buffer");
}

void tw_opencl_memory_free(tw_device *device, tw_memory *memory)
{
    (void)device;
    tw_cl.clReleaseMemObject(memory->handle);
}

tw_status tw_opencl_pinned_new(tw_device *device, size_t size, void **host)
{
    opencl_device *self = (opencl_device *)device;
    opencl_pinned *pinned = malloc(sizeof *pinned);
    if (!pinned)
        return check_allocation(CL_OUT_OF_HOST_MEMORY, size, "pinned");
    cl_int error = CL_SUCCESS;
    pinned->buffer = tw_cl.clCreateBuffer(self->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &error);
    if (!error) {
        pinned->host = tw_cl.clEnqueueMapBuffer(self->service, pinned->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                size, 0, NULL, NULL, &error);
        if (error)
            tw_cl.clReleaseMemObject(pinned->buffer);
    }
    if (error) {
        free(pinned);
        return check_allocation(error, size, "pinned");
    }
    *host = pinned->host;
    pthread_mutex_lock(&self->lock);
    pinned->next = self->pinned;
    self->pinned = pinned;
    pthread_mutex_unlock(&self->lock);
    return TW_OK;
}

void tw_opencl_pinned_free(tw_device *device, void *host)
{
    opencl_device *self = (opencl_device *)device;
    pthread_mutex_lock(&self->lock);
    opencl_pinned **link = &self->pinned;
    while ((*link)->host != host)
        link = &(*link)->next;
    opencl_pinned *pinned = *link;
    *link = pinned->next;
    pthread_mutex_unlock(&self->lock);

    tw_cl.clEnqueueUnmapMemObject(self->service, pinned->buffer, host, 0, NULL, NULL);
    tw_cl.clFinish(self->service);
    tw_cl.clReleaseMemObject(pinned->buffer);
    free(pinned);
}

// Work that nobody waits for yet is flushed, so that it runs beside the host.
static tw_status submit(tw_queue *queue, cl_int error, const char *action)
{
    return tw_opencl_check(error ? error : tw_cl.clFlush((cl_command_queue)queue), action);
}

tw_status tw_opencl_write(tw_queue *queue, const tw_memory *to, size_t offset, const void *host, size_t size, bool wait)
{
    cl_int error =
        tw_cl.clEnqueueWriteBuffer((cl_command_queue)queue, to->handle, wait, offset, size, host, 0, NULL, NULL);
    return submit(queue, error, "write to a buffer");
}

tw_status tw_opencl_read(tw_queue *queue, void *host, const tw_memory *from, size_t offset, size_t size, bool wait)
{
    cl_int error =
        tw_cl.clEnqueueReadBuffer((cl_command_queue)queue, from->handle, wait, offset, size, host, 0, NULL, NULL);
    return submit(queue, error, "read from a buffer");
}

tw_status tw_opencl_copy(tw_queue *queue, const tw_memory *to, size_t to_offset, const tw_memory *from,
                         size_t from_offset, size_t size)
{
    cl_int error = tw_cl.clEnqueueCopyBuffer((cl_command_queue)queue, from->handle, to->handle, from_offset, to_offset,
                                             size, 0, NULL, NULL);
    return submit(queue, error, "copy between buffers");
}

// NVIDIA's fill counts in 31 bits, and past them it writes out of bounds. So it sees a large buffer by windows.
tw_status tw_opencl_fill(tw_queue *queue, const tw_memory *to, size_t offset, size_t size, const void *pattern,
                         size_t pattern_size)
{
    const size_t window_size = (size_t)1 << 30;
    cl_int error = CL_SUCCESS;
    for (size_t end = offset + size; offset < end && !error;) {
        size_t start = offset / window_size * window_size;
        cl_buffer_region region = {start, end - start < window_size ? end - start : window_size};
        cl_mem window =
            start ? tw_cl.clCreateSubBuffer(to->handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error) : to->handle;
        if (error)
            break;
        error = tw_cl.clEnqueueFillBuffer((cl_command_queue)queue, window, pattern, pattern_size, offset - start,
                                          start + region.size - offset, 0, NULL, NULL);
        if (start)
            tw_cl.clReleaseMemObject(window); // the driver keeps it until the fill has run
        offset = start + region.size;
    }
    return submit(queue, error, "fill a buffer");
}
