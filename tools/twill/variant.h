// A variant of a kernel, and its code for any backend, made without that backend's device.
#pragma once

#include "trial.h"

typedef struct {
    tw_plan *plan;
    uint64_t *facts;
} tw_variant;

// Parses the request's file. The scope owns the result, as it does the others of this header.
const tw_unit *tw_unit_for_request(tw_scope *scope, const tw_request *request);
const tw_unit *tw_scope_own_unit(tw_scope *scope, tw_unit *unit);
// The variant that assumes nothing, given the specialised values in `block`.
tw_variant tw_variant_new(tw_scope *scope, const tw_unit *unit, const tw_signature *kernel, const void *block);
// The variant that exactly this launch runs.
tw_variant tw_variant_of_trial(const tw_trial *trial, const tw_program *program);

// `place` counts from 1 if the request is for each of several kernels, and is 0 otherwise.
typedef void tw_variant_visitor(tw_scope *scope, const tw_request *request, tw_variant variant, size_t place);
// Visits the variant of the launch that a request describes, or else the typical one of each kernel that it is for.
void tw_variants_visit(tw_scope *scope, const tw_request *request, tw_variant_visitor *visit);

// `name` may be NULL for the backend's typical target.
tw_target tw_target_of(tw_scope *scope, const tw_backend *backend, const char *name);
const tw_code *tw_variant_code(tw_scope *scope, tw_variant variant, const tw_target *target);
// Runs the backend's compiler ahead of time.
tw_blob tw_code_compile(tw_scope *scope, const tw_backend *backend, const tw_target *target, const tw_code *code);
