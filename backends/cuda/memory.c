// CUDA memory: buffers, pinned host memory, and moving bytes. A tw_memory has a handle only if Twill allocated it.
#include "private.h"

#include <stdio.h>
#include <string.h>

tw_status tw_cuda_memory_new(tw_device *device, size_t size, tw_memory *memory)
{
    CUdeviceptr address = 0;
    cuda_scope scope = tw_cuda_enter((cuda_device *)device);
    if (CUDA_CALL(scope, cuMemAlloc, &address, size) != CUDA_ERROR_OUT_OF_MEMORY) {
        *memory = (tw_memory){.handle = (void *)address, .address = address, .size = size};
        return tw_cuda_leave(&scope, "allocate memory");
    }
    size_t available = 0, total = 0;
    tw_cu.cuMemGetInfo(&available, &total);
    char action[128];
    snprintf(action, sizeof action, "allocate %zu bytes, with %zu of %zu free", size, available, total);
    return tw_cuda_leave(&scope, action);
}

tw_status tw_cuda_memory_wrap(tw_device *device, void *native, size_t size, tw_memory *memory)
{
    const cuda_device *self = (cuda_device *)device;
    unsigned type = 0;
    int ordinal = 0;
    CUdeviceptr address = 0, start = 0;
    size_t range = 0;
    unsigned long long managed = 0;
    CUpointer_attribute questions[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,     CU_POINTER_ATTRIBUTE_IS_MANAGED,
    };
    void *answers[] = {&type, &ordinal, &address, &start, &range, &managed};
    cuda_scope scope = tw_cuda_enter(self);
    CUDA_CALL(scope, cuPointerGetAttributes, TW_COUNT(questions), questions, answers, (CUdeviceptr)native);
    tw_status status = tw_cuda_leave(&scope, "look at the memory to wrap");
    if (status)
        return status;
    if (type == CU_MEMORYTYPE_DEVICE && !managed && ordinal != self->id)
        return tw_fail(TW_ERR_ARGUMENT, "the memory to wrap is on cuda:%d, not cuda:%d", ordinal, self->id);
    if (!type || !address)
        return tw_fail(TW_ERR_ARGUMENT,
                       "on CUDA, memory to wrap must be device, managed or pinned memory, and %p is not", native);
    size_t offset = (CUdeviceptr)native - start;
    if (offset <= range && size > range - offset)
        return tw_fail(TW_ERR_ARGUMENT, "the memory to wrap ends after %zu bytes, but its shape needs %zu",
                       range - offset, size);
    *memory = (tw_memory){.address = address, .size = size};
    return TW_OK;
}

void tw_cuda_memory_free(tw_device *device, tw_memory *memory)
{
    cuda_scope scope = tw_cuda_enter((cuda_device *)device);
    if (memory->handle)
        CUDA_CALL(scope, cuMemFree, memory->address);
    tw_cuda_leave(&scope, NULL);
}

tw_status tw_cuda_pinned_new(tw_device *device, size_t size, void **host)
{
    cuda_scope scope = tw_cuda_enter((cuda_device *)device);
    CUDA_CALL(scope, cuMemHostAlloc, host, size, CU_MEMHOSTALLOC_PORTABLE);
    char action[64];
    snprintf(action, sizeof action, "pin %zu bytes of host memory", size);
    return tw_cuda_leave(&scope, action);
}

void tw_cuda_pinned_free(tw_device *device, void *host)
{
    cuda_scope scope = tw_cuda_enter((cuda_device *)device);
    CUDA_CALL(scope, cuMemFreeHost, host);
    tw_cuda_leave(&scope, NULL);
}

static tw_status move(const cuda_queue *queue, const cuda_transfer *transfer, bool wait)
{
    cuda_scope scope = tw_cuda_enter(queue->device);
    if (!tw_cuda_stage(&scope, queue, transfer)) {
        if (transfer->upload)
            CUDA_CALL(scope, cuMemcpyHtoDAsync, transfer->address, transfer->host, transfer->size, queue->stream);
        else
            CUDA_CALL(scope, cuMemcpyDtoHAsync, transfer->host, transfer->address, transfer->size, queue->stream);
        if (wait)
            CUDA_CALL(scope, cuStreamSynchronize, queue->stream);
    }
    return tw_cuda_leave(&scope, transfer->upload ? "write to a buffer" : "read from a buffer");
}

tw_status tw_cuda_write(tw_queue *queue, const tw_memory *to, size_t offset, const void *host, size_t size, bool wait)
{
    cuda_transfer transfer = {.upload = true, .host = (char *)host, .address = to->address + offset, .size = size};
    return move((cuda_queue *)queue, &transfer, wait);
}

tw_status tw_cuda_read(tw_queue *queue, void *host, const tw_memory *from, size_t offset, size_t size, bool wait)
{
    cuda_transfer transfer = {.host = host, .address = from->address + offset, .size = size};
    return move((cuda_queue *)queue, &transfer, wait);
}

tw_status tw_cuda_copy(tw_queue *queue, const tw_memory *to, size_t to_offset, const tw_memory *from,
                       size_t from_offset, size_t size)
{
    const cuda_queue *self = (cuda_queue *)queue;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuMemcpyDtoDAsync, to->address + to_offset, from->address + from_offset, size, self->stream);
    return tw_cuda_leave(&scope, "copy between buffers");
}

tw_status tw_cuda_copy_between(tw_queue *queue, tw_device *to_device, const tw_memory *to, size_t to_offset,
                               tw_device *from_device, const tw_memory *from, size_t from_offset, size_t size)
{
    const cuda_queue *self = (cuda_queue *)queue;
    const cuda_device *target = (cuda_device *)to_device, *source = (cuda_device *)from_device;
    const cuda_device *other = target == self->device ? source : target;
    int reachable = 0;
    cuda_scope scope = tw_cuda_enter(self->device);
    // Where this fails, or the devices have no link, the driver copies through the host.
    if (!scope.result && other->id != self->device->id &&
        !tw_cu.cuDeviceCanAccessPeer(&reachable, self->device->id, other->id) && reachable)
        tw_cu.cuCtxEnablePeerAccess(other->context, 0);
    CUDA_CALL(scope, cuMemcpyPeerAsync, to->address + to_offset, target->context, from->address + from_offset,
              source->context, size, self->stream);
    return tw_cuda_leave(&scope, "copy between devices");
}

// CUDA has no 64-bit fill. Two slow strided ones lay the first elements, and fast copies double them.
static void fill_pairs(cuda_scope *scope, CUstream stream, CUdeviceptr address, size_t size, const uint32_t words[2])
{
    const size_t seed = 256 << 10;
    size_t filled = size < seed ? size : seed;
    CUDA_CALL(*scope, cuMemsetD2D32Async, address, 8, words[0], 1, filled / 8, stream);
    CUDA_CALL(*scope, cuMemsetD2D32Async, address + 4, 8, words[1], 1, filled / 8, stream);
    for (; filled < size; filled *= 2)
        CUDA_CALL(*scope, cuMemcpyDtoDAsync, address + filled, address, filled < size - filled ? filled : size - filled,
                  stream);
}

tw_status tw_cuda_fill(tw_queue *queue, const tw_memory *to, size_t offset, size_t size, const void *pattern,
                       size_t pattern_size)
{
    const cuda_queue *self = (cuda_queue *)queue;
    CUdeviceptr address = to->address + offset;
    uint32_t words[2] = {0};
    memcpy(words, pattern, pattern_size);
    cuda_scope scope = tw_cuda_enter(self->device);
    if (pattern_size == 1 || (words[0] == 0 && words[1] == 0))
        CUDA_CALL(scope, cuMemsetD8Async, address, (uint8_t)words[0], size, self->stream);
    else if (pattern_size == 2)
        CUDA_CALL(scope, cuMemsetD16Async, address, (uint16_t)words[0], size / 2, self->stream);
    else if (pattern_size == 4 || words[0] == words[1])
        CUDA_CALL(scope, cuMemsetD32Async, address, words[0], size / 4, self->stream);
    else
        fill_pairs(&scope, self->stream, address, size, words);
    return tw_cuda_leave(&scope, "fill a buffer");
}
