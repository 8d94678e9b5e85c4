// The insides of units and plans, for the compiler's own entry points.
#pragma once

#include "compiler/front/front.h"
#include "compiler/passes/passes.h"

struct tw_unit {
    tw_context *context;
    const tw_syntax *syntax;
    tw_unit_file *files;
    size_t file_count;
    int level;
    bool fast_math, unchecked, as_if_vast, proves_once;
    const char **defines, **include_folders;
    size_t define_count, include_folder_count;
};

struct tw_plan {
    tw_context *context;
    const tw_unit *unit;
    tw_plan_info info;
    const ir_function *function; // the one that facts are about
    tw_prover *prover;
};

// Runs `job` in a new context, in the default floating-point mode, with stack enough for the deepest source.
// Returns the context, or frees it and returns NULL.
tw_context *tw_stage_run(void (*job)(tw_context *, void *), void *data, tw_problem *problem);

// Memory from malloc, for a result that outlives its context. Nothing may raise after this.
void *tw_stage_result(tw_context *context, size_t size);

// A run of passes that begins with `function`.
tw_pipeline tw_stage_pipeline(tw_context *context, const ir_function *function, int level);

// A run that has taken the plan's function through the passes for every target, under `facts`.
tw_pipeline tw_stage_variant(tw_context *context, const tw_plan *plan, const uint64_t *facts, const tw_target *target);
