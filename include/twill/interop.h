// Twill beside other libraries, without copies: the driver's own handles, DLPack, and kernels in a vendor's language.
// It needs no header of CUDA, OpenCL or DLPack. The rules at the top of <twill/twill.h> hold here too.
//
//            CUDA                       OpenCL              cpu and reference
//   context  CUcontext                  cl_context          none
//   stream   CUstream, or cudaStream_t  cl_command_queue    none
//   memory   a device pointer           cl_mem, and offset  a plain pointer
#ifndef TW_INTEROP_H
#define TW_INTEROP_H

#include "twill.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Handles out. They are borrowed ----

// The accelerator's context. tw_accel_open takes CUDA's primary one, which the CUDA runtime and its libraries use too.
TW_API TW_CHECKED tw_status tw_accel_native(tw_accel *accel, void **context);

// The driver's stream. What others queue on it is in order with Twill's work, and tw_sync waits for it too.
TW_API TW_CHECKED tw_status tw_stream_native(tw_stream *stream, void **native);

// Where element 0 of a view lies. The view's own `shape` and `strides` say where the others do.
typedef struct tw_native_view {
    void *memory;  // NULL if the buffer has no elements
    size_t offset; // in bytes; 0 wherever `memory` is a pointer
} tw_native_view;

// Does not wait for any work. The buffer may be released while others' work on it is queued, but none may follow.
TW_API TW_CHECKED tw_status tw_view_native(tw_view view, tw_native_view *native);
#define tw_view_native(view, native) tw_view_native(TW_VIEW(view), native)

// ---- Handles in. They stay yours, and must outlast what is made from them. For memory, see tw_buffer_wrap ----

// An accelerator in your own context. `backend` is "cuda", or "opencl", which takes the context's first device.
TW_API tw_accel *tw_accel_wrap(const char *backend, void *context);

// A stream whose work goes to your own, which must be of the accelerator's context and run in order.
// On CUDA, NULL is the default stream, which cannot launch a graph. On OpenCL, events are timed only if it profiles.
TW_API tw_stream *tw_stream_wrap(tw_accel *accel, void *native);

// ---- DLPack ----

struct DLManagedTensor; // of <dlpack/dlpack.h>

// A tensor that shares the elements of a view of scalars, made once the accelerator's queued work has ended.
// It keeps the memory, even if the buffer is released, until its deleter is called.
TW_API struct DLManagedTensor *tw_view_to_dlpack(tw_view view);
#define tw_view_to_dlpack(view) tw_view_to_dlpack(TW_VIEW(view))

// A view that shares the elements of a tensor on the accelerator's device, of any strides. Release its `buffer`:
// Twill then calls the tensor's deleter. After a failure the view is invalid, and the tensor is still yours.
TW_API tw_view tw_view_from_dlpack(tw_accel *accel, struct DLManagedTensor *tensor);

// ---- Native kernels. Twill checks their arguments as far as the driver describes them, and nothing that they do ----

typedef struct tw_native_kernel tw_native_kernel;

// Loads the kernel `name` from `size` bytes of PTX or a cubin on CUDA, or of OpenCL C on OpenCL.
TW_API tw_native_kernel *tw_native_load(tw_accel *accel, const void *code, size_t size, const char *name);

// tw_native_launch(stream, kernel, grid, group, shared_size, args...) queues a native kernel. `grid` counts items, and
// is rounded up to whole groups. `shared_size` is the bytes of CUDA's dynamic shared memory, and else 0.
// A view must be dense, and is passed as a pointer to its element 0. A graph cannot record this call.
TW_API TW_CHECKED tw_status tw_native_launch_args(tw_stream *stream, tw_native_kernel *kernel, tw_grid grid,
                                                  tw_grid group, size_t shared_size, const tw_arg *args, size_t count);
#define tw_native_launch(stream, kernel, grid, group, shared_size, ...) \
    tw_native_launch_args(stream, kernel, grid, group, shared_size, TW_ARRAY(tw_arg, TW_EACH(TW_ARG, __VA_ARGS__)), \
                          TW_HOW_MANY(__VA_ARGS__))

#ifdef __cplusplus
}
#endif

#endif
