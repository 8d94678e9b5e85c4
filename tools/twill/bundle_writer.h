// Compiles kernels ahead of time, and lays them out as core/bundle_format.h says.
#pragma once

#include "scope.h"

#include "bundle_format.h"

typedef struct {
    const tw_backend *backend;
    tw_target target;
} tw_bundle_target;

// Code that the bundle needs a binary of. Entries with the same code share one.
typedef struct {
    tw_bundle_target to;
    const tw_code *code;
    tw_hash hash;
} tw_bundle_code;

typedef struct {
    tw_scope *scope;
    TW_LIST(tw_bundle_target) targets;
    tw_text source, entries;
    TW_LIST(tw_bundle_code) codes;
    size_t entry_count;
    tw_hash identity; // of the user's program
} tw_bundle_writer;

// Starts a bundle of the file `name`, which `options` made into `unit`. It has no targets yet.
tw_bundle_writer tw_bundle_begin(tw_scope *scope, const char *name, const char *const *options, const tw_unit *unit);

// Adds the likely variants of a kernel, with the specialised values in `block`, for every target.
void tw_bundle_add_kernel(tw_bundle_writer *writer, tw_hash program, const tw_unit *unit, const tw_signature *kernel,
                          const void *block);

// Adds each kernel of one of the library's own programs, none of them specialised, in the one variant that is
// right for every launch.
void tw_bundle_add_own_program(tw_bundle_writer *writer, const char *path, bool gpus_only);

// Compiles the code, on all processors, and returns the bundle's bytes: a whole number of words.
tw_text tw_bundle_end(const tw_bundle_writer *writer);
