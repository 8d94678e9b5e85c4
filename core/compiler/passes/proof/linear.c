// Bounds on a linear sum: from the intervals of its unknowns, and by using inequalities to replace one unknown after
// another with earlier ones.
#include "compiler/passes/proof/linear.h"

// These keep every bound far inside a tw_wide.
#define MAX_FACTOR ((tw_wide)1 << 56)
#define MAX_CONSTANT ((tw_wide)1 << 100)
#define NO_TARGET (-((tw_wide)1 << 126))

// The effort of one question: inequalities tried for one unknown, and in all.
enum { MAX_TRIED = 8, MAX_STEPS = 32 };
// The effort of one assumption.
enum { MAX_COMBINED = 4, CONSEQUENCE_DEPTH = 2 };

struct tw_unknown {
    tw_interval interval;
    uint32_t inequality; // 1 + the latest in which it is the last unknown
};

struct tw_inequality {
    tw_sum sum;       // is not negative
    uint32_t earlier; // 1 + the one before with the same last unknown
};

struct tw_refinement {
    uint32_t unknown;
    tw_interval was;
};

static tw_wide absolute(tw_wide x)
{
    return x < 0 ? -x : x;
}

// Rounds down. The divisor is positive.
static tw_wide divide_down(tw_wide x, int64_t divisor)
{
    return divisor <= 1 ? x : x / divisor - (x % divisor < 0);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b && a != 1) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool scales(tw_wide constant, int64_t factor)
{
    bool both_small = absolute(constant) <= INT64_MAX && absolute(factor) <= INT32_MAX;
    return both_small || factor == 0 || absolute(constant) <= MAX_CONSTANT / absolute(factor);
}

bool tw_sum_combine(tw_sum *result, int64_t a, const tw_sum *x, int64_t b, const tw_sum *y)
{
    if (!scales(x->constant, a) || !scales(y->constant, b))
        return false;
    tw_sum sum = sum_of_constant(a * x->constant + b * y->constant);
    for (uint32_t i = 0, j = 0; i < x->count || j < y->count;) {
        bool in_x = i < x->count && (j == y->count || x->unknowns[i] <= y->unknowns[j]);
        bool in_y = j < y->count && (i == x->count || y->unknowns[j] <= x->unknowns[i]);
        uint32_t unknown = in_x ? x->unknowns[i] : y->unknowns[j];
        tw_wide factor = (in_x ? (tw_wide)a * x->factors[i++] : 0) + (in_y ? (tw_wide)b * y->factors[j++] : 0);
        if (factor == 0)
            continue;
        if (sum.count == TW_MAX_TERMS || absolute(factor) > MAX_FACTOR)
            return false;
        sum.unknowns[sum.count] = unknown;
        sum.factors[sum.count++] = (int64_t)factor;
    }
    *result = sum;
    return true;
}

void tw_knowledge_init(tw_knowledge *known, tw_arena *arena, uint32_t unknowns, uint32_t inequalities)
{
    tw_knowledge_mark capacity = {unknowns, inequalities, 4 * inequalities};
    *known = (tw_knowledge){.unknowns = TW_NEW_ARRAY(arena, struct tw_unknown, capacity.unknowns),
                            .inequalities = TW_NEW_ARRAY(arena, struct tw_inequality, capacity.inequalities),
                            .refinements = TW_NEW_ARRAY(arena, struct tw_refinement, capacity.refinements),
                            .capacity = capacity};
}

static struct tw_unknown *last_unknown(const tw_knowledge *known, const tw_sum *sum)
{
    return &known->unknowns[sum->unknowns[sum->count - 1]];
}

void tw_knowledge_forget(tw_knowledge *known, tw_knowledge_mark mark)
{
    while (known->used.refinements > mark.refinements) {
        const struct tw_refinement *refinement = &known->refinements[--known->used.refinements];
        known->unknowns[refinement->unknown].interval = refinement->was;
    }
    while (known->used.inequalities > mark.inequalities) {
        const struct tw_inequality *inequality = &known->inequalities[--known->used.inequalities];
        last_unknown(known, &inequality->sum)->inequality = inequality->earlier;
    }
    known->used.unknowns = mark.unknowns;
}

tw_sum tw_knowledge_add_unknown(tw_knowledge *known, tw_interval interval)
{
    if (interval.low == interval.high)
        return sum_of_constant(interval.low);
    tw_sum sum = sum_of_unknown(known->used.unknowns);
    known->unknowns[known->used.unknowns++] = (struct tw_unknown){interval, 0};
    return sum;
}

// In these, `sign` is 1 for the sum itself and -1 for its negation.
static tw_wide interval_maximum(const tw_knowledge *known, const tw_sum *sum, int sign)
{
    tw_wide maximum = sign > 0 ? sum->constant : -sum->constant;
    for (uint32_t i = 0; i < sum->count; i++) {
        const tw_interval *interval = &known->unknowns[sum->unknowns[i]].interval;
        int64_t factor = sign * sum->factors[i];
        maximum += (tw_wide)factor * (factor > 0 ? interval->high : interval->low);
    }
    return maximum;
}

// Adds positive multiples of `sign * sum` and `slack` so that a term of the one cancels the last of the other. Returns
// the first multiple, or 0 if there are none.
static int64_t eliminate(tw_sum *result, const tw_sum *sum, int sign, uint32_t term, const tw_sum *slack)
{
    int64_t mine = sign * sum->factors[term], theirs = slack->factors[slack->count - 1];
    if ((mine > 0) == (theirs > 0))
        return 0;
    mine = (int64_t)absolute(mine);
    theirs = (int64_t)absolute(theirs);
    int64_t divisor = common_divisor(theirs, mine), multiple = theirs / divisor;
    return tw_sum_combine(result, sign * multiple, sum, mine / divisor, slack) ? multiple : 0;
}

// An upper bound that only replaces unknowns below `ceiling`. It stops once it has reached `target`.
static tw_wide search_maximum(const tw_knowledge *known, const tw_sum *sum, int sign, uint32_t ceiling, tw_wide target,
                              int *steps)
{
    tw_wide best = interval_maximum(known, sum, sign);
    for (uint32_t term = sum->count; term-- > 0 && best > target;) {
        uint32_t unknown = sum->unknowns[term];
        uint32_t next = unknown < ceiling ? known->unknowns[unknown].inequality : 0;
        for (int tried = 0; next && tried < MAX_TRIED && best > target && *steps < MAX_STEPS; tried++) {
            const tw_sum *slack = &known->inequalities[next - 1].sum;
            next = known->inequalities[next - 1].earlier;
            tw_sum larger; // since what is added is not negative
            int64_t multiple = eliminate(&larger, sum, sign, term, slack);
            if (!multiple)
                continue;
            ++*steps;
            tw_wide bound = search_maximum(known, &larger, 1, unknown, multiple == 1 ? target : NO_TARGET, steps);
            bound = divide_down(bound, multiple);
            best = bound < best ? bound : best;
        }
    }
    return best;
}

static tw_wide maximum(const tw_knowledge *known, const tw_sum *sum, int sign, tw_wide target)
{
    int steps = 0;
    if (!sum->count || !known->used.inequalities)
        return interval_maximum(known, sum, sign);
    return search_maximum(known, sum, sign, UINT32_MAX, target, &steps);
}

bool tw_knowledge_at_most(const tw_knowledge *known, const tw_sum *sum, tw_wide limit)
{
    return maximum(known, sum, 1, limit) <= limit;
}

bool tw_knowledge_at_least(const tw_knowledge *known, const tw_sum *sum, tw_wide limit)
{
    return maximum(known, sum, -1, -limit) <= -limit;
}

static int64_t clamp(tw_wide x, tw_interval limits)
{
    return x < limits.low ? limits.low : x > limits.high ? limits.high : (int64_t)x;
}

tw_interval tw_knowledge_bounds(const tw_knowledge *known, const tw_sum *sum, tw_interval within)
{
    int64_t low = clamp(-maximum(known, sum, -1, NO_TARGET), within);
    int64_t high = clamp(maximum(known, sum, 1, NO_TARGET), within);
    // Bounds cross only where nothing can happen, and there any answer is true.
    return (tw_interval){low, high < low ? low : high};
}

// Divides by the factors' common divisor. Rounding the constant down is what tells that a multiple of 16 below 64 is
// at most 48.
static tw_sum in_lowest_terms(const tw_sum *sum)
{
    int64_t divisor = (int64_t)absolute(sum->factors[0]);
    for (uint32_t i = 1; i < sum->count; i++)
        divisor = common_divisor(divisor, (int64_t)absolute(sum->factors[i]));
    tw_sum result = *sum;
    result.constant = divide_down(result.constant, divisor);
    for (uint32_t i = 0; divisor > 1 && i < result.count; i++)
        result.factors[i] /= divisor;
    return result;
}

// No term may fall further below its maximum than the whole sum can spare.
static void refine_intervals(tw_knowledge *known, const tw_sum *sum)
{
    tw_wide spare = interval_maximum(known, sum, 1);
    for (uint32_t i = 0; i < sum->count && spare >= 0 && known->used.refinements < known->capacity.refinements; i++) {
        tw_interval *interval = &known->unknowns[sum->unknowns[i]].interval;
        tw_wide reach = divide_down(spare, (int64_t)absolute(sum->factors[i]));
        if (reach >= (tw_wide)interval->high - interval->low)
            continue;
        known->refinements[known->used.refinements++] = (struct tw_refinement){sum->unknowns[i], *interval};
        if (sum->factors[i] > 0)
            interval->low = (int64_t)(interval->high - reach);
        else
            interval->high = (int64_t)(interval->low + reach);
    }
}

static bool assume(tw_knowledge *known, const tw_sum *sum, int depth);

// A search reaches an inequality only through its last unknown, so what it implies of the others is noted now: from
// `i < m` and `m <= n - first`, that `i < n - first`.
static void assume_consequences(tw_knowledge *known, const tw_sum *sum, uint32_t next, int depth)
{
    for (int tried = 0; next && tried < MAX_COMBINED; tried++, next = known->inequalities[next - 1].earlier) {
        tw_sum consequence;
        if (eliminate(&consequence, sum, 1, sum->count - 1, &known->inequalities[next - 1].sum))
            assume(known, &consequence, depth);
    }
}

static bool assume(tw_knowledge *known, const tw_sum *sum, int depth)
{
    if (tw_knowledge_at_least(known, sum, 0))
        return true;
    if (tw_knowledge_at_most(known, sum, -1))
        return false;
    tw_sum reduced = in_lowest_terms(sum);
    refine_intervals(known, &reduced);
    if (reduced.count == 1 || known->used.inequalities == known->capacity.inequalities)
        return true;
    struct tw_unknown *last = last_unknown(known, &reduced);
    uint32_t earlier = last->inequality;
    known->inequalities[known->used.inequalities++] = (struct tw_inequality){reduced, earlier};
    last->inequality = known->used.inequalities;
    if (depth > 0)
        assume_consequences(known, &reduced, earlier, depth - 1);
    return true;
}

bool tw_knowledge_assume(tw_knowledge *known, const tw_sum *sum)
{
    return assume(known, sum, CONSEQUENCE_DEPTH);
}
