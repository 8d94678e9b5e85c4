// What the files of the OpenCL backend share. Each function is the slot of tw_backend with the same name.
// A tw_queue is a cl_command_queue, a tw_marker a cl_event, and a tw_memory's handle a cl_mem.
#pragma once

#include "driver.h"

#include <pthread.h>

typedef struct opencl_pinned opencl_pinned;

typedef struct {
    cl_device_id id;
    cl_context context;
    cl_command_queue service; // for work that belongs to no stream
    tw_device_traits traits;
    bool is_pocl, is_nvidia;
    bool skips_silently;  // a kernel that it fails to link
    pthread_mutex_t lock; // guards `pinned`
    opencl_pinned *pinned;
} opencl_device;

typedef struct {
    opencl_device *device;
    cl_program program;
    cl_kernel kernel;
    cl_mem tables;
    pthread_mutex_t lock; // a cl_kernel holds its arguments, from the first that is set until it is queued
    bool has_run[2];      // on a narrow grid and on a wide one, if the device `skips_silently`; under the lock
} opencl_module;

// device.c
tw_status tw_opencl_device_count(int *count);
tw_status tw_opencl_device_describe(int index, tw_device_traits *traits);
tw_status tw_opencl_device_open(int index, tw_device **device);
void tw_opencl_device_close(tw_device *device);
tw_status tw_opencl_device_wrap(void *context, int *index, tw_device **device);
void *tw_opencl_device_native(tw_device *device);
tw_status tw_opencl_target_named(const char *name, tw_target *target);

// linker.c
// Refuses a driver that needs a linker and would find none.
tw_status tw_opencl_require_linker(const opencl_device *device);

// module.c
// The caller frees it. NULL if the driver has none to give.
char *tw_opencl_build_log(const opencl_device *device, cl_program program);
tw_status tw_opencl_compiler_identity(tw_device *device, char *identity, size_t size);
tw_status tw_opencl_compile(tw_device *device, const tw_target *target, const tw_code *code, tw_blob *binary);
tw_status tw_opencl_module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module);
void tw_opencl_module_free(tw_device *device, tw_module *module);
tw_status tw_opencl_launch(tw_queue *queue, const tw_dispatch *dispatch);

// native.c
tw_status tw_opencl_native_load(tw_device *device, const tw_blob *code, const char *entry,
                                tw_native_signature *signature, tw_module **module);
tw_status tw_opencl_native_launch(tw_queue *queue, const tw_native_dispatch *dispatch);

// memory.c
tw_status tw_opencl_memory_new(tw_device *device, size_t size, tw_memory *memory);
tw_status tw_opencl_memory_wrap(tw_device *device, void *native, size_t size, tw_memory *memory);
void tw_opencl_memory_free(tw_device *device, tw_memory *memory);
tw_status tw_opencl_pinned_new(tw_device *device, size_t size, void **host);
void tw_opencl_pinned_free(tw_device *device, void *host);
tw_status tw_opencl_write(tw_queue *queue, const tw_memory *to, size_t offset, const void *host, size_t size,
                          bool wait);
tw_status tw_opencl_read(tw_queue *queue, void *host, const tw_memory *from, size_t offset, size_t size, bool wait);
tw_status tw_opencl_copy(tw_queue *queue, const tw_memory *to, size_t to_offset, const tw_memory *from,
                         size_t from_offset, size_t size);
tw_status tw_opencl_fill(tw_queue *queue, const tw_memory *to, size_t offset, size_t size, const void *pattern,
                         size_t pattern_size);

// queue.c
tw_status tw_opencl_queue_new(tw_device *device, tw_queue **queue);
void tw_opencl_queue_free(tw_queue *queue);
tw_status tw_opencl_queue_wrap(tw_device *device, void *native, tw_queue **queue);
void *tw_opencl_queue_native(tw_queue *queue);
// Queues a kernel whose arguments are set. The caller holds the module's lock.
cl_int tw_opencl_enqueue(tw_queue *queue, opencl_module *module, const size_t global[3], const size_t local[3]);
tw_status tw_opencl_queue_sync(tw_queue *queue);
tw_status tw_opencl_queue_wait(tw_queue *queue, tw_marker *marker);
tw_status tw_opencl_marker_record(tw_queue *queue, bool timed, tw_marker **marker);
tw_status tw_opencl_marker_done(tw_marker *marker, bool *done);
tw_status tw_opencl_marker_sync(tw_marker *marker);
tw_status tw_opencl_marker_elapsed(tw_marker *start, tw_marker *end, double *milliseconds);
void tw_opencl_marker_free(tw_marker *marker);
