// Compiles a kernel as far as optimised IR for launches that need no device, and runs it beside its literal IR.
#pragma once

#include "compiler/stages.h"
#include "ir_runner.h"

enum { RIG_MEMORY = 1 << 16, RIG_MAX_FACT_WORDS = 64 };

typedef struct {
    const char *source;
    tw_unit *unit;
    tw_plan *plan;
    uint64_t args[TW_ABI_MAX_ARGS_SIZE / sizeof(uint64_t)];
    uint64_t facts[RIG_MAX_FACT_WORDS]; // of the variant
    tw_pass *last_pass;                 // NULL, or one more to run on it
    tw_context *variant_context;
    const ir_function *variant;
} launch_rig;

// `source` is one kernel, without the #include. Views start dense, empty, aligned and apart.
void rig_open(launch_rig *rig, const char *source, int level);
void rig_open_with(launch_rig *rig, const char *source, tw_unit_input options);
void rig_close(launch_rig *rig);

// Sets the grid, integers and shapes, as in "grid=8x4 n=8 image=4x8".
void rig_set(launch_rig *rig, const char *settings);
tw_abi_view *rig_view(launch_rig *rig, const char *name);

// The optimised IR for the launch as it is set now.
const ir_function *rig_variant(launch_rig *rig);
const char *rig_dump(launch_rig *rig);
int rig_count(launch_rig *rig, ir_op op);

// Fails the test unless every item does the same in both forms. Views must lie within RIG_MEMORY bytes, by their
// addresses. Returns the first item's run that did not simply end, if there is one.
ir_run rig_compare(launch_rig *rig);
