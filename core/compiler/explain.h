// What in a kernel's optimised code costs time, by place in the source.
#pragma once

#include "compiler/compiler.h"

typedef enum {
    TW_REMARK_CHECK,
    TW_REMARK_GATHER, // a load whose address neighbouring items compute each in its own way
    TW_REMARK_SCATTER,
    TW_REMARK_STRIDED,
    TW_REMARK_ATOMIC,
    TW_REMARK_PRIVATE_MEMORY, // a private array that stays in memory
    TW_REMARK_DIVERGENT_BRANCH,
    TW_REMARK_DIVERGENT_LOOP,
    TW_REMARK_DIVISION, // of integers, by something other than a constant
    TW_REMARK_DOUBLE,   // a float that is computed on as a double
} tw_remark_kind;

// Remarks that differ only in their column count as one.
typedef struct {
    tw_remark_kind kind;
    tw_location where;
    const char *object; // the name of what is accessed or indexed, or NULL
    tw_site_kind check;
    int64_t stride; // in bytes, from one item to the next
} tw_remark;

typedef struct {
    size_t checks, checks_kept; // places in the source
    size_t count;
    tw_remark remarks[]; // in the order of files and lines
} tw_explanation;

// The caller frees the result, which must not outlive the plan.
tw_explanation *tw_plan_explain(const tw_plan *plan, const uint64_t *facts, tw_problem *problem);
