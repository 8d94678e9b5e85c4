// What the files of the CUDA backend share. A function that has no comment is the slot of tw_backend with its name.
#pragma once

#include "driver.h"

#include <pthread.h>

typedef struct cuda_marker cuda_marker;
typedef struct cuda_stager cuda_stager;

typedef struct {
    CUdevice id;
    CUcontext context; // unless wrapped, the primary one, which other CUDA libraries use too
    bool retained;
    unsigned long long context_id; // a reset of the device keeps the handle, and changes this
    CUstream service;              // for work that belongs to no stream
    tw_device_traits traits;
    pthread_mutex_t marker_lock;
    cuda_marker *spare_markers[2]; // by whether they are timed
    pthread_mutex_t stager_lock;   // held for a whole transfer
    cuda_stager *stager;           // made by the first large one
} cuda_device;

typedef struct {
    cuda_device *device;
    CUstream stream;
    bool wrapped;
} cuda_queue;

typedef struct {
    CUmodule module;
    CUfunction function;
    CUdeviceptr tables;
    unsigned dynamic_shared_size;
    bool starts_early; // its code waits for the kernel before it; see TW_BEGIN
} cuda_module;

// Driver calls stand between an enter and a leave, which make the device's context current if it is not, and then put
// the caller's back. `result` is the first error, and no call is made after it:
//
//     cuda_scope scope = tw_cuda_enter(device);
//     CUDA_CALL(scope, cuStreamSynchronize, stream);
//     return tw_cuda_leave(&scope, "finish a stream's work");
typedef struct {
    CUresult result;
    bool pushed;
} cuda_scope;

#define CUDA_CALL(scope, function, ...) ((scope).result = (scope).result ? (scope).result : tw_cu.function(__VA_ARGS__))

cuda_scope tw_cuda_enter(const cuda_device *device);
// Fails as tw_cuda_check does. Code that frees has nobody to tell, and passes NULL to leave the latest failure alone.
tw_status tw_cuda_leave(const cuda_scope *scope, const char *action);

// device.c
tw_status tw_cuda_device_describe(int index, tw_device_traits *traits);
tw_status tw_cuda_device_open(int index, tw_device **device);
void tw_cuda_device_close(tw_device *device);
tw_status tw_cuda_device_wrap(void *context, int *index, tw_device **device);
void *tw_cuda_device_native(tw_device *device);
tw_status tw_cuda_target_named(const char *name, tw_target *target);
// 90 for "sm_90"; 0 for what is no such name.
int tw_cuda_architecture(const char *name);

// nvrtc.c
tw_status tw_cuda_compiler_identity(tw_device *device, char *identity, size_t size);
tw_status tw_cuda_compile(tw_device *device, const tw_target *target, const tw_code *code, tw_blob *binary);

// module.c
// Loads a cubin, or PTX that ends in a zero byte. A bad image fails with the status `blame`.
tw_status tw_cuda_image_load(const cuda_device *device, const void *image, const char *name, tw_status blame,
                             CUmodule *module);
tw_status tw_cuda_module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module);
void tw_cuda_module_free(tw_device *device, tw_module *module);
tw_status tw_cuda_launch(tw_queue *queue, const tw_dispatch *dispatch);

// native.c
tw_status tw_cuda_native_load(tw_device *device, const tw_blob *code, const char *entry, tw_native_signature *signature,
                              tw_module **module);
tw_status tw_cuda_native_launch(tw_queue *queue, const tw_native_dispatch *dispatch);

// memory.c
tw_status tw_cuda_memory_new(tw_device *device, size_t size, tw_memory *memory);
tw_status tw_cuda_memory_wrap(tw_device *device, void *native, size_t size, tw_memory *memory);
void tw_cuda_memory_free(tw_device *device, tw_memory *memory);
tw_status tw_cuda_pinned_new(tw_device *device, size_t size, void **host);
void tw_cuda_pinned_free(tw_device *device, void *host);
tw_status tw_cuda_write(tw_queue *queue, const tw_memory *to, size_t offset, const void *host, size_t size, bool wait);
tw_status tw_cuda_read(tw_queue *queue, void *host, const tw_memory *from, size_t offset, size_t size, bool wait);
tw_status tw_cuda_copy(tw_queue *queue, const tw_memory *to, size_t to_offset, const tw_memory *from,
                       size_t from_offset, size_t size);
tw_status tw_cuda_copy_between(tw_queue *queue, tw_device *to_device, const tw_memory *to, size_t to_offset,
                               tw_device *from_device, const tw_memory *from, size_t from_offset, size_t size);
tw_status tw_cuda_fill(tw_queue *queue, const tw_memory *to, size_t offset, size_t size, const void *pattern,
                       size_t pattern_size);

// staging.c
typedef struct {
    bool upload;
    char *host;
    CUdeviceptr address;
    size_t size;
} cuda_transfer;

// Within a scope: makes a whole transfer and waits for it. Returns false, having done nothing, where the driver's own
// copy is the one to use.
bool tw_cuda_stage(cuda_scope *scope, const cuda_queue *queue, const cuda_transfer *transfer);
void tw_cuda_stager_free(cuda_device *device);

// queue.c
tw_status tw_cuda_queue_new(tw_device *device, tw_queue **queue);
void tw_cuda_queue_free(tw_queue *queue);
tw_status tw_cuda_queue_wrap(tw_device *device, void *native, tw_queue **queue);
void *tw_cuda_queue_native(tw_queue *queue);
tw_status tw_cuda_queue_sync(tw_queue *queue);
tw_status tw_cuda_queue_wait(tw_queue *queue, tw_marker *marker);
tw_status tw_cuda_marker_record(tw_queue *queue, bool timed, tw_marker **marker);
tw_status tw_cuda_marker_done(tw_marker *marker, bool *done);
tw_status tw_cuda_marker_sync(tw_marker *marker);
tw_status tw_cuda_marker_elapsed(tw_marker *start, tw_marker *end, double *milliseconds);
void tw_cuda_marker_free(tw_marker *marker);
// Destroys the markers that tw_cuda_marker_free kept for reuse.
void tw_cuda_spare_markers_free(cuda_device *device);
tw_status tw_cuda_replay_begin(tw_queue *queue);
tw_status tw_cuda_replay_end(tw_queue *queue, tw_replay **replay);
tw_status tw_cuda_replay_launch(tw_queue *queue, tw_replay *replay);
void tw_cuda_replay_free(tw_device *device, tw_replay *replay);
