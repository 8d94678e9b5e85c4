// What the `twill` command, the algorithms and the benchmarks use beyond <twill/twill.h>. None of it is exported.
// Failures are reported as the public calls report them. To launch from an array, use tw_launch_args.
#pragma once

#include "backend.h"

// ---- Backends ----

// The backends that this build has, in the order of preference, and then NULL.
extern const tw_backend *const tw_backends[];

// Fails with TW_ERR_UNAVAILABLE if this build has none of that name.
const tw_backend *tw_backend_named(const char *name);

// Opens a device of any backend, listed or not, without trying it.
tw_accel *tw_accel_open_on(const tw_backend *backend, int index);

// ---- Programs ----

// Turns the compiler's problem into the thread's latest failure.
tw_status tw_fail_problem(const tw_problem *problem);

// Parses with no device. `input` gives the name and perhaps the source, the files and the fields for tests; the rest
// comes from `options`, as tw_program_load takes them. Free the result with tw_unit_free.
tw_unit *tw_unit_from_options(tw_unit_input input, const char *const *options);
// Likewise, as the sequel of `before` unless that is NULL.
tw_unit *tw_unit_after(const tw_unit *before, tw_unit_input input, const char *const *options);

// A program that takes over `unit`, even if it fails.
tw_program *tw_program_from_unit(tw_accel *accel, tw_unit *unit);
const tw_unit *tw_program_unit(const tw_program *program);
const tw_signature *tw_kernel_signature(const tw_kernel *kernel);

// Checks a scalar or struct as a launch does, and stores it in an argument block.
tw_status tw_pack_value(const tw_signature *kernel, size_t index, const tw_arg *arg, void *block);

// Makes all of a launch's checks and fills its argument block, but compiles and queues nothing.
tw_status tw_kernel_pack(tw_kernel *kernel, tw_grid grid, const tw_arg *args, size_t count, void *block);

// What a view must hold to be passed for elements of this layout.
static inline tw_element tw_layout_element(const tw_layout *layout)
{
    static const tw_element_kind kinds[] = {
        [TW_LAYOUT_BOOL] = TW_ELEMENT_BOOL,     [TW_LAYOUT_INT] = TW_ELEMENT_INT,
        [TW_LAYOUT_UINT] = TW_ELEMENT_UINT,     [TW_LAYOUT_FLOAT] = TW_ELEMENT_FLOAT,
        [TW_LAYOUT_STRUCT] = TW_ELEMENT_STRUCT, [TW_LAYOUT_UNION] = TW_ELEMENT_STRUCT,
        [TW_LAYOUT_ARRAY] = TW_ELEMENT_STRUCT,  [TW_LAYOUT_VOID] = TW_ELEMENT_VOID,
    };
    return (tw_element){kinds[layout->kind], (uint32_t)layout->align, layout->size};
}

// What a launch with these arguments would run, compiled if need be. Only the specialised arguments are read.
typedef struct {
    uint32_t group[3];
    size_t shared_size;
    const tw_plan_info *plan; // for a kernel with no specialised parameter, it lasts as long as the program
} tw_geometry;
tw_status tw_kernel_geometry(tw_kernel *kernel, const tw_arg *args, tw_geometry *geometry);

// A program of the library's own, parsed once for each accelerator and set of options. `path` names an embedded file,
// which may include the others of its folder. Borrowed from the accelerator.
tw_program *tw_accel_program(tw_accel *accel, const char *path, const char *const *options);

// Likewise, but the file follows the user's program as tw_unit_input.sequel does, and its options are all -D.
// Borrowed from that program.
tw_program *tw_program_sequel(tw_program *program, const char *path, const char *const *options);

// ---- Buffers and streams ----

// A buffer of rank 1 with unspecified contents, for use on `stream` alone. Release it as soon as its work is queued:
// it returns to the pool in the stream's order, or stays with the graph that is being recorded.
tw_buffer *tw_buffer_scratch(tw_stream *stream, tw_element element, int64_t count);

// Sends what kernels print to `sink` instead of standard output. Call it before the stream is used.
typedef void tw_print_sink(void *context, const char *text, size_t size);
void tw_stream_print_to(tw_stream *stream, tw_print_sink *sink, void *context);

// Makes the stream's later launches report their findings to `sink`, on the launching thread; a zeroed sink ends that.
// Fails with TW_ERR_UNSUPPORTED on any backend but `reference`.
tw_status tw_stream_examine(tw_stream *stream, tw_finding_sink sink);
