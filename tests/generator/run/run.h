// Runs modules on devices, and compares each with the reference backend.
#pragma once

#include "../module.h"
#include "private.h"

enum { GEN_MAX_DEVICES = 8, GEN_LEVELS = 3 };

// The memory of one argument. A view lies inside it, with other elements before, after and perhaps between its own.
typedef struct {
    unsigned char *bytes;
    int64_t shape[2]; // of the whole, which has one row unless the parameter is an array
} gen_image;

typedef struct {
    tw_status status;
    const char *message; // of a failure
    gen_image images[P_COUNT];
    tw_view views[P_COUNT]; // only their geometry is of use
} gen_outcome;

// ---- data.c ----

// The launch's random inputs, as an outcome that has yet to happen.
gen_outcome gen_inputs(tw_arena *arena, const tw_signature *kernel, const gen_launch *launch);
tw_view gen_view_in(tw_buffer *whole, const tw_param *param, const gen_launch *launch, gen_param index);
// Describes the first difference, or returns NULL. Padding is ignored, and so is which NaN a value is.
const char *gen_difference(tw_arena *arena, const tw_signature *kernel, const gen_outcome *expected,
                           const gen_outcome *actual);
const char *gen_describe_launch(tw_arena *arena, const tw_signature *kernel, const gen_launch *launch);

static inline size_t gen_image_size(const gen_image *image, const tw_param *param)
{
    return (size_t)(image->shape[0] * image->shape[1]) * param->layout->size;
}

// ---- launch.c ----

gen_outcome gen_launch_on(tw_arena *arena, tw_accel *accel, tw_kernel *kernel, const gen_launch *launch,
                          const gen_outcome *inputs);

// ---- native.c ----

// Builds a module with the host's C compiler. Returns a handle for dlclose, or NULL.
void *gen_native_build(tw_arena *arena, const gen_module *module);
// `views` are those of the same launch on any accelerator.
gen_outcome gen_native_launch(tw_arena *arena, void *library, const tw_signature *kernel, const gen_launch *launch,
                              const gen_outcome *inputs, const tw_view *views);

// ---- passes.c ----

// The reference interpreter, run on the IR that the optimiser and each launch's proofs leave. It tests those at a
// hundredth of the cost of compiling.
tw_accel *gen_open_passes(void);

// ---- trial.c ----

typedef struct {
    const char *name; // a selector, "passes" or "cc"
    tw_accel *accel;  // NULL for "cc"
} gen_device;

typedef struct {
    tw_accel *reference;
    gen_device devices[GEN_MAX_DEVICES];
    size_t device_count;
    unsigned levels; // a bit for each; with none, each module runs at one level that follows from its seed
} gen_bench;

// Counts of bodies, each of which is a kernel of its own but for the packing.
typedef struct {
    uint64_t generated, faulting, launches;
    uint64_t agreed[GEN_MAX_DEVICES][GEN_LEVELS];
    // What is being run, for the report of a crash.
    int body, device, level;
} gen_tally;

typedef enum {
    VERDICT_AGREED,
    VERDICT_ORACLE_FAILED, // the reference backend refused the module, found a race, or met a fault that was not meant
    VERDICT_DEVICE_FAILED, // with an error other than a fault
    VERDICT_DIFFERED,
} gen_verdict;

// `names` is a list with commas, which is cut up and kept. False, with tw_last_error() set, if a device is missing.
bool gen_bench_open(gen_bench *bench, char *names);
void gen_bench_close(gen_bench *bench);
// A file in device/.
const char *gen_file(const char *name);
const char *gen_full_source(tw_arena *arena, const gen_module *module);
// Stops at the first failure, and appends its seed, launch, difference and source to `report`.
gen_verdict gen_try(const gen_bench *bench, const gen_module *module, gen_tally *tally, tw_text *report);

// ---- reduce.c ----

// Removes lines, blocks and operands from the module's source for as long as `still_fails` holds.
void gen_reduce(tw_arena *arena, gen_module *module, bool (*still_fails)(const gen_module *, void *), void *data);
