// Arithmetic on intervals of integers. A value counts as signed, and one that may wrap has its type's whole range.
#pragma once

#include "compiler/ir/ir.h"

// Holds any sum or product of two values.
__extension__ typedef __int128 tw_wide;

// Both ends are included. It is empty if `low` is above `high`.
typedef struct {
    int64_t low, high;
} tw_interval;

#define TW_EMPTY_INTERVAL ((tw_interval){INT64_MAX, INT64_MIN})

static inline tw_interval interval_of_type(ir_type type)
{
    if (type == IR_BOOL)
        return (tw_interval){0, 1};
    return type == IR_I32 ? (tw_interval){INT32_MIN, INT32_MAX} : (tw_interval){INT64_MIN, INT64_MAX};
}

static inline tw_interval interval_hull(tw_interval a, tw_interval b)
{
    return (tw_interval){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static inline tw_interval interval_meet(tw_interval a, tw_interval b)
{
    return (tw_interval){a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
}

static inline bool interval_within(tw_interval inner, tw_interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

tw_interval tw_interval_of_cell(ir_cell cell);

// Holds what tw_ir_eval gives for every choice of operands from `x` and `y`, which are not empty and have the integer
// type `from`. An operation with one operand ignores `y`. Not for comparisons.
tw_interval tw_interval_eval(ir_op op, ir_type type, ir_type from, tw_interval x, tw_interval y);

// By instruction id: what holds of each integer value in every launch, from cells, constants and arithmetic alone.
const tw_interval *tw_interval_of_values(tw_arena *arena, const ir_function *function);
