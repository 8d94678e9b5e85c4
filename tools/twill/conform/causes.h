// What in a kernel may rightly give other results on another device.
#pragma once

#include "compiler/compiler.h"

typedef struct {
    // Each names the first such operation and its place, or is NULL.
    const char *math;           // a function that is right only to within some ULP
    const char *float_atomic;   // an atomic sum, whose rounding depends on the order
    const char *ordered_atomic; // an atomic whose outcome depends on the order, whatever its type
    bool fast_math;
    bool inexact_float; // one of the inexact operations is on `float`, and not only on `double`
    bool has_group;
} tw_causes;

tw_causes tw_causes_find(tw_arena *arena, const tw_plan_info *plan);
