// Runs scalar IR from any stage of the compiler, one item at a time, and tests every access against its object's
// extent. It has no barriers or collectives.
#pragma once

#include "compiler/ir/ir.h"

// The bytes from `start + low` up to `start + high` may be touched.
typedef struct {
    char *start;
    int64_t low, high;
} ir_memory;

typedef struct {
    enum { RUN_ENDED, RUN_FAULTED, RUN_STRAYED, RUN_TOO_LONG } outcome;
    uint64_t site, object; // of a fault
    int64_t index, length;
} ir_run;

// `views` is by parameter.
ir_run ir_run_item(const ir_function *function, const void *args, const ir_memory *views, const int64_t item[3]);
