// What the files of the CPU backend share.
#pragma once

#include "backend.h"

// ---- targets.c ----

// The best target that this processor runs, or the lesser one that TWILL_CPU names.
tw_status tw_cpu_target_here(tw_target *target);
tw_status tw_cpu_target_named(const char *name, tw_target *target);
extern const char *const tw_cpu_bundle_targets[];
int tw_cpu_target_rank(const char *name);
// What a C compiler needs to hear of the target, ended by NULL.
const char *const *tw_cpu_target_flags(const tw_target *target);
void tw_cpu_processor_name(char *name, size_t size);

// ---- compile.c ----

// TWILL_CC, else "cc".
const char *tw_cpu_compiler(void);
tw_status tw_cpu_compiler_identity(tw_device *device, char *identity, size_t size);
tw_status tw_cpu_compile(tw_device *device, const tw_target *target, const tw_code *code, tw_blob *binary);

// ---- module.c ----

typedef struct {
    tw_abi_cpu_entry *entry;
    void *library;
    int file; // that holds the library, or -1
} tw_cpu_module;

// Whether the bytes are a whole shared object.
bool tw_cpu_is_library(const tw_blob *binary);
tw_status tw_cpu_module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module);
void tw_cpu_module_free(tw_device *device, tw_module *module);

// ---- launch.c ----

tw_status tw_cpu_launch(tw_queue *queue, const tw_dispatch *dispatch);
