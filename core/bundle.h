// The bundles that an accelerator has been given. It keeps a copy of each until it is closed. Thread-safe.
#pragma once

#include "bundle_format.h"

typedef struct {
    tw_hash subject, code;
    const char *target;
    int rank; // of the target
    const uint64_t *facts;
    size_t fact_words;
    tw_blob binary;
} tw_bundle_entry;

// Makes a bundle's code known to the accelerator.
tw_status tw_accel_add_bundle(tw_accel *accel, const tw_bundle *bundle);
void tw_accel_free_bundles(tw_accel *accel);

// Of the entries for `subject` that assume no more than `facts`: one for the best target that assumes the most, or
// NULL.
const tw_bundle_entry *tw_bundle_find(const tw_accel *accel, tw_hash subject, const uint64_t *facts, size_t fact_words);
