// Linear sums over unknown integers, and what is known of them: an interval for each unknown, and inequalities between
// them. All of it is exact arithmetic, in which nothing wraps. Knowledge is added and taken back like a stack, and
// what does not fit is not learnt, so nothing here allocates after tw_knowledge_init.
#pragma once

#include "compiler/passes/proof/interval.h"

enum { TW_MAX_TERMS = 8 };

// constant + the sum of factors[i] * unknowns[i], with the unknowns in rising order and no factor 0.
typedef struct {
    tw_wide constant;
    int64_t factors[TW_MAX_TERMS];
    uint32_t unknowns[TW_MAX_TERMS];
    uint32_t count;
} tw_sum;

static inline tw_sum sum_of_constant(tw_wide constant)
{
    tw_sum sum;
    sum.constant = constant;
    sum.count = 0;
    return sum;
}

static inline tw_sum sum_of_unknown(uint32_t unknown)
{
    return (tw_sum){.factors = {1}, .unknowns = {unknown}, .count = 1};
}

// result = a * x + b * y, which may overwrite either. False, with `result` unchanged, if that is too large to hold.
bool tw_sum_combine(tw_sum *result, int64_t a, const tw_sum *x, int64_t b, const tw_sum *y);

typedef struct {
    uint32_t unknowns, inequalities, refinements;
} tw_knowledge_mark;

typedef struct {
    struct tw_unknown *unknowns;
    struct tw_inequality *inequalities;
    struct tw_refinement *refinements;
    tw_knowledge_mark used, capacity;
} tw_knowledge;

// The caller must never have more than `unknowns` at once.
void tw_knowledge_init(tw_knowledge *known, tw_arena *arena, uint32_t unknowns, uint32_t inequalities);
// Goes back to an earlier value of `known->used`.
void tw_knowledge_forget(tw_knowledge *known, tw_knowledge_mark mark);

// A new unknown in an interval that is not empty, as a sum.
tw_sum tw_knowledge_add_unknown(tw_knowledge *known, tw_interval interval);
// Learns that a sum is not negative. Returns false, having learnt nothing, if that is known to be impossible.
bool tw_knowledge_assume(tw_knowledge *known, const tw_sum *sum);

// Whether a sum is certainly at most, or at least, `limit`.
bool tw_knowledge_at_most(const tw_knowledge *known, const tw_sum *sum, tw_wide limit);
bool tw_knowledge_at_least(const tw_knowledge *known, const tw_sum *sum, tw_wide limit);
// For a sum that is known to lie in `within`. The result is never empty.
tw_interval tw_knowledge_bounds(const tw_knowledge *known, const tw_sum *sum, tw_interval within);
