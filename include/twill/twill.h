// Twill's host API, for C11 and C++11. Link with -ltwill.
//
// Errors     A call returns a tw_status, or a handle that is NULL on failure. tw_last_error() says what went wrong.
//            A NULL handle or an invalid view is refused, so a chain of calls may be checked once, at its end.
// Ownership  What a call opens, makes, loads or compiles is yours to give to tw_release, in any order and at any time.
//            A handle marked "borrowed" lasts until its owner is released.
// Threads    Any thread may use any object. Work on one stream runs in order, and only events order two streams.
// Macros     Each stands beside the plain function that it calls, and evaluates each argument once.
//            Those that take a view take a buffer too.
#ifndef TW_TWILL_H
#define TW_TWILL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TW_VERSION_MAJOR 0
#define TW_VERSION_MINOR 1
#define TW_VERSION_PATCH 3

// A static copy of Twill is built with this empty, so that it stays private to whatever links it.
#ifndef TW_API
#define TW_API __attribute__((visibility("default")))
#endif
#define TW_CHECKED __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_accel tw_accel;     // an open device
typedef struct tw_stream tw_stream;   // a queue of work on an accelerator
typedef struct tw_event tw_event;     // a point in a stream
typedef struct tw_graph tw_graph;     // recorded work, which can be launched many times
typedef struct tw_buffer tw_buffer;   // typed, shaped memory on an accelerator
typedef struct tw_pinned tw_pinned;   // host memory that an accelerator moves at full speed
typedef struct tw_program tw_program; // a kernel file, loaded for an accelerator
typedef struct tw_kernel tw_kernel;   // a TW_KERNEL function of a program

// The version of the library that is running, such as "0.1.0".
TW_API const char *tw_version(void);

// Gives up any handle. Work in flight keeps what it needs, and so do objects that were made from this one.
// Ignores NULL and borrowed handles.
TW_API void tw_release(void *handle);

// ---- Errors ----

// The outcome of a call.
typedef enum tw_status {
    TW_OK = 0,
    TW_ERR_ARGUMENT,    // the call was refused, and did nothing
    TW_ERR_COMPILE,     // a kernel file is unreadable or wrong
    TW_ERR_FAULT,       // a kernel faulted; see tw_error.fault
    TW_ERR_MEMORY,      // the host or the device has too little
    TW_ERR_UNAVAILABLE, // a device, driver or compiler is missing, or the object was inherited through fork
    TW_ERR_UNSUPPORTED, // the device lacks a feature or is too small
    TW_ERR_DRIVER       // a driver or the system failed; the message keeps its words
} tw_status;

// What a faulting item did.
typedef enum tw_fault_kind {
    TW_FAULT_NONE = 0,
    TW_FAULT_BOUNDS, // an access out of bounds
    TW_FAULT_ALIGN,  // a misaligned access through a cast
    TW_FAULT_DIVIDE, // an integer division by zero
    TW_FAULT_ASSERT  // a failed assert
} tw_fault_kind;

// Where a kernel faulted. After any other failure its numbers are 0 and its strings are empty.
typedef struct tw_fault {
    tw_fault_kind kind;
    int line, column; // from 1
    const char *file;
    const char *kernel;
    int64_t item[3];       // the global id of the item
    int64_t index, length; // of TW_FAULT_BOUNDS, in elements
} tw_fault;

// A failure. Later versions may add fields at the end.
typedef struct tw_error {
    tw_status status;
    const char *message; // never NULL
    tw_fault fault;
} tw_error;

// The calling thread's latest failure, which holds until its next. Never NULL; before any, its status is TW_OK.
TW_API const tw_error *tw_last_error(void);

// A status as it is spelled in C, such as "TW_ERR_FAULT".
TW_API const char *tw_status_name(tw_status status);

// ---- Devices and accelerators ----

// A device and its limits. Later versions may add fields at the end.
typedef struct tw_device_info {
    char selector[32]; // opens this device: "cuda:0", "opencl:1", "cpu", "reference"
    char backend[16];  // "cuda", "opencl", "cpu" or "reference"
    char name[128];
    char driver[128];
    uint64_t memory_size;      // in bytes, as are the next three
    uint64_t max_buffer_size;  // of one buffer
    uint64_t max_shared_size;  // of a group's TW_SHARED memory
    uint64_t max_private_size; // of an item's own arrays
    uint32_t max_group_items;
    uint32_t compute_units;
    bool is_gpu;
    bool has_double, has_atomics64, has_fence;
    bool exact_float; // false if its `float` flushes subnormals or rounds otherwise than IEEE 754 says
} tw_device_info;

// The number of usable devices. The first call loads the CUDA and OpenCL drivers, where there are any.
TW_API int tw_device_count(void);

// Describes device `index`, from 0. `size` is that of the caller's struct, and no more is written.
TW_API TW_CHECKED tw_status tw_device_info_sized(int index, tw_device_info *info, size_t size);
#define tw_device_info(index, info) tw_device_info_sized(TW_TO(int, index), info, sizeof(tw_device_info))

// A line for each backend that has no device, saying why. Empty if there is none such.
TW_API const char *tw_device_absences(void);

// Opens "cuda", "cuda:1", "opencl:0", "cpu" or "reference", or the first that works of a list such as "cuda,cpu".
// NULL means $TWILL_DEVICE, else the first CUDA or OpenCL GPU that can compile and run a kernel, else "cpu".
// A named device that is missing is TW_ERR_UNAVAILABLE. Opening "cpu" loads no driver.
TW_API tw_accel *tw_accel_open(const char *selector);

// The selector of the device that was opened. Borrowed.
TW_API const char *tw_accel_selector(const tw_accel *accel);

// A line for each device that tw_accel_open passed over, saying why. Empty if it took the first. Borrowed.
TW_API const char *tw_accel_passed_over(const tw_accel *accel);

// Describes an accelerator's device, as tw_device_info does.
TW_API TW_CHECKED tw_status tw_accel_info_sized(const tw_accel *accel, tw_device_info *info, size_t size);
#define tw_accel_info(accel, info) tw_accel_info_sized(accel, info, sizeof(tw_device_info))

// Gives the memory of released buffers, which is otherwise kept for new ones, back to the device.
TW_API void tw_accel_trim(tw_accel *accel);

// ---- Streams, events and graphs ----

// The accelerator's own stream. Borrowed.
TW_API tw_stream *tw_accel_stream(tw_accel *accel);

// A further stream, whose work may overlap that of the others.
TW_API tw_stream *tw_stream_new(tw_accel *accel);

// The accelerator that a stream belongs to. Borrowed.
TW_API tw_accel *tw_stream_accel(const tw_stream *stream);

// Waits for the stream's work, and writes what its kernels printed to standard output.
// Returns TW_ERR_FAULT, once, for the earliest launch that has faulted since the last tw_sync or tw_read.
TW_API TW_CHECKED tw_status tw_sync(tw_stream *stream);

// Makes the stream's later work wait for an event. For another accelerator's event, the caller waits instead.
TW_API TW_CHECKED tw_status tw_stream_wait(tw_stream *stream, tw_event *event);

// An event that is done when the work now in the stream is.
TW_API tw_event *tw_event_record(tw_stream *stream);

// Whether tw_event_sync would return at once: the work has ended, or there is a failure to report.
TW_API bool tw_event_done(tw_event *event);

// Waits for an event. Faults are left for the stream's next tw_sync or tw_read.
TW_API TW_CHECKED tw_status tw_event_sync(tw_event *event);

// Waits for two events of one accelerator, and gives the time from `start` to `end`.
TW_API TW_CHECKED tw_status tw_event_elapsed(tw_event *start, tw_event *end, double *milliseconds);

// From now until tw_graph_end, the stream records launches, copies, fills and graphs instead of running them.
// It refuses whatever involves the host meanwhile: reads, writes, events and tw_sync.
TW_API TW_CHECKED tw_status tw_graph_begin(tw_stream *stream);

// Ends the recording. The graph keeps the buffers and kernels that it uses, and the values of their arguments.
TW_API tw_graph *tw_graph_end(tw_stream *stream);

// Queues a graph's work on any stream of the accelerator that recorded it.
TW_API TW_CHECKED tw_status tw_graph_launch(tw_stream *stream, tw_graph *graph);

// ---- Buffers and views ----

enum { TW_MAX_RANK = 6, TW_MAX_ARGS = 32 };

// The kinds of element. `char` is signed, and an enum is the integer type that holds it.
typedef enum tw_element_kind {
    TW_ELEMENT_VOID = 0, // what a `void *` points to: it matches any view
    TW_ELEMENT_BOOL,
    TW_ELEMENT_INT,
    TW_ELEMENT_UINT,
    TW_ELEMENT_FLOAT,
    TW_ELEMENT_STRUCT // or a union
} tw_element_kind;

// The type of an element, as far as Twill checks it. TW_ELEMENT(T) is that of the C type T.
typedef struct tw_element {
    tw_element_kind kind;
    uint32_t align;
    size_t size;
} tw_element;

// Some or all of a buffer's elements. A view is a value that owns nothing, and is refused once its buffer is released.
// A call that cannot make a view returns an invalid one, as a zeroed view is. Read its fields, but do not set them.
typedef struct tw_view {
    tw_buffer *buffer;
    tw_element element;
    int64_t offset; // of element 0, in bytes
    int64_t rank;
    int64_t shape[TW_MAX_RANK];
    int64_t strides[TW_MAX_RANK]; // in bytes
} tw_view;

// tw_buffer_new(accel, T, dims...) makes a zeroed buffer of T, in C order, with 1 to 6 dimensions of any size from 0.
TW_API tw_buffer *tw_buffer_new_shaped(tw_accel *accel, tw_element element, int rank, const int64_t *shape);
#define tw_buffer_new(accel, T, ...) tw_buffer_new_shaped(accel, TW_ELEMENT(T), TW_SHAPE(__VA_ARGS__))

// tw_buffer_wrap(accel, memory, T, dims...) makes a buffer of memory that stays yours, without a copy: a plain array on
// the CPU, a device pointer on CUDA, a cl_mem on OpenCL. Releasing the buffer waits for the work that uses it.
TW_API tw_buffer *tw_buffer_wrap_shaped(tw_accel *accel, void *memory, tw_element element, int rank,
                                        const int64_t *shape);
#define tw_buffer_wrap(accel, memory, T, ...) tw_buffer_wrap_shaped(accel, memory, TW_ELEMENT(T), TW_SHAPE(__VA_ARGS__))

// The whole of a buffer. Through the macro, a view gives itself.
TW_API tw_view tw_view_of(const tw_buffer *buffer);
#define tw_view_of(buffer) TW_VIEW(buffer)

// The argument that a kernel sees as a null pointer.
TW_API tw_view tw_view_none(void);
#define TW_NONE tw_view_none()

// `count` elements of dimension `dim`, from `start`.
TW_API tw_view tw_view_slice(tw_view view, int dim, int64_t start, int64_t count);
#define tw_view_slice(view, dim, start, count) \
    tw_view_slice(TW_VIEW(view), TW_TO(int, dim), TW_TO(int64_t, start), TW_TO(int64_t, count))

// Every `step`th element of a dimension, rounding the count up: from the first, or if `step` is negative, the last.
TW_API tw_view tw_view_step(tw_view view, int dim, int64_t step);
#define tw_view_step(view, dim, step) tw_view_step(TW_VIEW(view), TW_TO(int, dim), TW_TO(int64_t, step))

// Fixes a dimension at `index`, which lowers the rank by one. A view of rank 0 has one element.
TW_API tw_view tw_view_index(tw_view view, int dim, int64_t index);
#define tw_view_index(view, dim, index) tw_view_index(TW_VIEW(view), TW_TO(int, dim), TW_TO(int64_t, index))

// Swaps two dimensions.
TW_API tw_view tw_view_transpose(tw_view view, int first, int second);
#define tw_view_transpose(view, first, second) tw_view_transpose(TW_VIEW(view), TW_TO(int, first), TW_TO(int, second))

// tw_view_reshape(view, dims...) is the same elements, in C order, in another shape. Refused if that needs a copy.
TW_API tw_view tw_view_reshape_to(tw_view view, int rank, const int64_t *shape);
#define tw_view_reshape(view, ...) tw_view_reshape_to(TW_VIEW(view), TW_SHAPE(__VA_ARGS__))

// tw_view_cast(view, T) is the same bytes as elements of T, which they must be aligned for.
// If T has another size, the last dimension must be dense, and is rescaled.
TW_API tw_view tw_view_cast_to(tw_view view, tw_element element);
#define tw_view_cast(view, T) tw_view_cast_to(TW_VIEW(view), TW_ELEMENT(T))

// Whether a view was made without failure and its buffer is still there. Leaves tw_last_error() alone.
TW_API bool tw_view_valid(tw_view view);
#define tw_view_valid(view) tw_view_valid(TW_VIEW(view))

// The number of dimensions, or -1 on failure.
TW_API int tw_view_rank(tw_view view);
#define tw_view_rank(view) tw_view_rank(TW_VIEW(view))

// The length of a dimension, or -1 on failure.
TW_API int64_t tw_view_dim(tw_view view, int dim);
#define tw_view_dim(view, dim) tw_view_dim(TW_VIEW(view), TW_TO(int, dim))

// The number of elements, or -1 on failure.
TW_API int64_t tw_view_count(tw_view view);
#define tw_view_count(view) tw_view_count(TW_VIEW(view))

// ---- Arguments ----

// Which member of a tw_arg holds its value.
typedef enum tw_arg_kind {
    TW_ARG_INT = 1,
    TW_ARG_UINT,
    TW_ARG_FLOAT,
    TW_ARG_DOUBLE,
    TW_ARG_STRUCT,
    TW_ARG_BUFFER,
    TW_ARG_VIEW
} tw_arg_kind;

// An argument of a launch or a fill. TW_ARG(x) makes one of any scalar, buffer or view.
// TW_STRUCT(value) makes one of a struct or union, which lasts for the enclosing block in C and the statement in C++.
typedef struct tw_arg {
    tw_arg_kind kind;
    union {
        int64_t i;
        uint64_t u;
        float f;
        double d;
        struct {
            const void *data;
            size_t size, align;
        } record;
        const tw_buffer *buffer;
        tw_view view;
    } as;
} tw_arg;

// ---- Transfers ----
// Elements travel in the view's C order. The host's element type and `count` must match the view. The host pointer may
// be an array of any rank.

// tw_write(stream, view, host, count) copies to a view. The host memory is done with on return.
TW_API TW_CHECKED tw_status tw_write_typed(tw_stream *stream, tw_view view, const void *host, tw_element element,
                                           int64_t count);
#define tw_write(stream, view, host, count) tw_write_typed(stream, TW_VIEW(view), host, TW_HOST(host, count))

// tw_read(stream, host, view, count) waits for the stream as tw_sync does, and copies from a view.
// When it returns TW_ERR_FAULT, the copy has been made too.
TW_API TW_CHECKED tw_status tw_read_typed(tw_stream *stream, void *host, tw_view view, tw_element element,
                                          int64_t count);
#define tw_read(stream, host, view, count) tw_read_typed(stream, host, TW_VIEW(view), TW_HOST(host, count))

// As tw_write, with no check of the type. `size` must be that of all the view's elements, in bytes.
TW_API TW_CHECKED tw_status tw_write_bytes(tw_stream *stream, tw_view view, const void *host, size_t size);
#define tw_write_bytes(stream, view, host, size) tw_write_bytes(stream, TW_VIEW(view), host, TW_TO(size_t, size))

// As tw_read, with no check of the type. `size` must be that of all the view's elements, in bytes.
TW_API TW_CHECKED tw_status tw_read_bytes(tw_stream *stream, void *host, tw_view view, size_t size);
#define tw_read_bytes(stream, host, view, size) tw_read_bytes(stream, host, TW_VIEW(view), TW_TO(size_t, size))

// As tw_write, but it may return first: leave the host memory alone until the stream has got this far.
TW_API TW_CHECKED tw_status tw_write_typed_async(tw_stream *stream, tw_view view, const void *host, tw_element element,
                                                 int64_t count);
#define tw_write_async(stream, view, host, count) \
    tw_write_typed_async(stream, TW_VIEW(view), host, TW_HOST(host, count))

// As tw_read, but it may return first, and reports no fault: the data is there once the stream has got this far.
TW_API TW_CHECKED tw_status tw_read_typed_async(tw_stream *stream, void *host, tw_view view, tw_element element,
                                                int64_t count);
#define tw_read_async(stream, host, view, count) tw_read_typed_async(stream, host, TW_VIEW(view), TW_HOST(host, count))

// Host memory of `size` bytes whose transfers are the fastest, and overlap other work when they are asynchronous.
// Releasing it waits for the accelerator's streams.
TW_API tw_pinned *tw_pinned_new(tw_accel *accel, size_t size);

// The memory itself, aligned to 256 bytes. Borrowed.
TW_API void *tw_pinned_data(const tw_pinned *pinned);

// Copies between views of the same element type and count, which may overlap. One of them may be on another
// accelerator than the stream: the copy then follows the work queued there, and is done on return.
TW_API TW_CHECKED tw_status tw_copy(tw_stream *stream, tw_view to, tw_view from);
#define tw_copy(stream, to, from) tw_copy(stream, TW_VIEW(to), TW_VIEW(from))

// tw_fill(stream, view, value) sets every element to a scalar or a struct, which is checked as a launch's argument is.
TW_API TW_CHECKED tw_status tw_fill_arg(tw_stream *stream, tw_view view, tw_arg value);
#define tw_fill(stream, view, ...) tw_fill_arg(stream, TW_VIEW(view), TW_VALUE((__VA_ARGS__)))

// ---- Programs and launches ----
// `options` is NULL, or strings up to a NULL, as TW_OPTIONS("-O1", "-DN=4", "-Iinclude") makes them.
// Those last for the enclosing block in C, and for the statement in C++.
// The options are -O0, -O1, -O2 (the default), -DNAME, -DNAME=VALUE, -IFOLDER and -ffast-math.

// Reads and checks a kernel file. A kernel's machine code is made, or found in the cache, when it is first launched.
TW_API tw_program *tw_program_load(tw_accel *accel, const char *path, const char *const *options);

// As tw_program_load, from a string. `name` stands for its path, in messages and for #include "...".
TW_API tw_program *tw_program_compile(tw_accel *accel, const char *name, const char *source,
                                      const char *const *options);

// A kernel file that was compiled ahead of time. `twill compile FILE -o OUT.c` writes its definition.
typedef struct tw_bundle {
    const void *data;
    size_t size;
} tw_bundle;

// Loads a bundle, of which the accelerator keeps a copy. It needs a compiler only for what the bundle lacks.
TW_API tw_program *tw_program_from_bundle(tw_accel *accel, const tw_bundle *bundle);

// As tw_accel_open, but a device with no compiler will do if the bundle has code for it.
TW_API tw_accel *tw_accel_open_for(const char *selector, const tw_bundle *bundle);

// The kernel of that name. Borrowed.
TW_API tw_kernel *tw_program_kernel(tw_program *program, const char *name);

// The items of a launch along x, y and z, where x varies fastest. TW_GRID(x), TW_GRID(x, y) and TW_GRID(x, y, z)
// make one. Each may be 0, and there may be up to 2^48 - 1 items in all.
typedef struct tw_grid {
    int64_t size[3];
} tw_grid;

// tw_launch(stream, kernel, grid, args...) checks up to 32 arguments against the kernel's parameters, and queues it.
// The arguments' values are copied. A fault is reported by the stream's next tw_sync or tw_read.
TW_API TW_CHECKED tw_status tw_launch_args(tw_stream *stream, tw_kernel *kernel, tw_grid grid, const tw_arg *args,
                                           size_t count);
#define tw_launch(stream, kernel, ...) TW_LAUNCH(stream, kernel, __VA_ARGS__)

#ifdef __cplusplus
}
#endif

#include "detail/macros.h"

#endif
