// Programs, their kernels, and the code that launches have made of those. Thread-safe.
//
//   program -> kernel -> instance (one for each set of specialised values) -> variant (one for each set of facts)
//
// Queued work holds the instance, which holds the program.
#pragma once

#include "accel.h"
#include "bundle.h"

enum { TW_MAX_INSTANCES = 256, TW_MAX_VARIANTS = 12, TW_MAX_CHOICES = 32 };

typedef struct {
    const uint64_t *facts;
    tw_code *code;
    tw_module *module;
} tw_variant;

typedef struct tw_instance tw_instance;
struct tw_instance {
    tw_resource resource;
    tw_instance *next; // of its kernel's, the latest used first
    tw_kernel *kernel;
    tw_plan *plan;
    const tw_plan_info *info;
    uint64_t values[TW_MAX_ARGS]; // of the specialised parameters, in order
    tw_hash subject;              // see tw_bundle_subject

    // Under the kernel's build_lock. The variant that assumes nothing does not count toward the limit.
    tw_variant variants[TW_MAX_VARIANTS + 1];
    size_t variant_count;

    // Under the kernel's lock: the variants that were chosen for the facts of recent launches.
    const tw_variant *choices[TW_MAX_CHOICES];
    size_t choice_count; // ever made; the oldest is overwritten

    const tw_variant *latest; // for the latest argument block, since a launch in a loop often repeats it

    uint64_t facts[]; // rows of info->fact_words, and then that block; see instance.c
};

struct tw_kernel {
    tw_resource resource;
    tw_program *program;
    const tw_signature *signature;
    uint32_t specialized; // a bit for each such parameter

    pthread_mutex_t build_lock; // held while compiling; taken before `lock`, with no stream locked
    pthread_mutex_t lock;       // held briefly
    tw_instance *instances;     // with a reference on each
};

struct tw_program {
    tw_resource resource;
    tw_accel *accel;
    tw_unit *unit;
    tw_program *next;    // of the accelerator's own programs, or of a program's sequels
    tw_program *sequels; // under the accelerator's programs_lock
    tw_hash identity;    // by which bundles know it; zero unless it is the library's own or from a bundle
    bool from_bundle;
    size_t kernel_count;
    tw_kernel kernels[];
};

// ---- program.c ----

void tw_accel_drop_programs(tw_accel *accel);

// ---- instance.c ----

// The bits of the specialised parameters in an argument block, in order. Returns how many there are.
size_t tw_specialized_values(const tw_signature *kernel, const void *args, uint64_t *values);

// How many facts are assumed, or -1 if any of them is not known.
int tw_facts_used(const uint64_t *assumed, const uint64_t *known, size_t words);

// With the kernel's lock: the instance for the specialised values of an argument block, or NULL if there is none yet.
tw_instance *tw_instance_find(tw_kernel *kernel, const void *args);

// With the kernel's lock: the variant for a launch, or NULL if none has been chosen for its facts.
const tw_variant *tw_variant_find(tw_instance *instance, const void *args);

// These take the locks themselves, and compile what is missing. The caller gets a reference on the instance.
tw_instance *tw_instance_get(tw_kernel *kernel, const void *args);
const tw_variant *tw_variant_get(tw_instance *instance, const void *args);

// Drops a kernel's instances from `*link` on.
void tw_instances_drop(tw_instance **link);

// ---- module.c ----

// Makes and loads the code of a plan under `variant->facts`: from a bundle's entry for those, unless that is NULL, or
// else from the cache or the compiler. TW_ERR_UNAVAILABLE means that it needs a compiler, and there is none.
tw_status tw_variant_load(tw_accel *accel, const tw_plan *plan, const tw_bundle_entry *entry, tw_variant *variant);
