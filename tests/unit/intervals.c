// Interval arithmetic against tw_ir_eval, and bounds on linear sums against trying every value.
#include "compiler/passes/proof/linear.h"
#include "seeded.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static int64_t in_type(ir_type type, uint64_t bits)
{
    return type == IR_I32 ? (int32_t)(uint32_t)bits : (int64_t)bits;
}

static tw_interval random_interval(uint64_t *seed, ir_type type)
{
    int64_t a = in_type(type, (uint64_t)seeded_integer(seed));
    uint64_t near = (uint64_t)a + (seeded_below(seed, 2) ? 0 : random_bits(seed) % 40);
    int64_t b = in_type(type, seeded_below(seed, 2) ? near : (uint64_t)seeded_integer(seed));
    return a < b ? (tw_interval){a, b} : (tw_interval){b, a};
}

static int64_t random_member(uint64_t *seed, tw_interval x)
{
    int64_t special = seeded_integer(seed);
    if (special >= x.low && special <= x.high && seeded_below(seed, 2))
        return special;
    uint64_t span = (uint64_t)x.high - (uint64_t)x.low;
    uint64_t step = seeded_below(seed, 2) ? random_bits(seed) % 2 : random_bits(seed);
    step = span == UINT64_MAX ? step : step % (span + 1);
    return (int64_t)(seeded_below(seed, 2) ? (uint64_t)x.low + step : (uint64_t)x.high - step);
}

static void try_operation(uint64_t *seed, ir_op op, ir_type type, ir_type from)
{
    uint64_t mask = from == IR_I32 ? UINT32_MAX : UINT64_MAX;
    for (int trial = 0; trial < 3000; trial++) {
        tw_interval x = random_interval(seed, from), y = random_interval(seed, from);
        tw_interval result = tw_interval_eval(op, type, from, x, y);
        for (int sample = 0; sample < 12; sample++) {
            int64_t a = random_member(seed, x), b = random_member(seed, y);
            uint64_t operands[3] = {(uint64_t)a & mask, (uint64_t)b & mask};
            int64_t value = in_type(type, tw_ir_eval(op, type, from, 0, operands));
            if (value < result.low || value > result.high)
                cr_assert_fail("%s.%s of %" PRId64 " and %" PRId64 " is %" PRId64 ", outside [%" PRId64 ", %" PRId64
                               "]",
                               tw_ir_ops[op].name, tw_ir_type_name(from), a, b, value, result.low, result.high);
        }
    }
}

Test(intervals, hold_every_result)
{
    uint64_t seed = 1;
    for (ir_op op = IR_ADD; op <= IR_BSWAP; op++) {
        try_operation(&seed, op, IR_I32, IR_I32);
        try_operation(&seed, op, IR_I64, IR_I64);
    }
    try_operation(&seed, IR_SEXT, IR_I64, IR_I32);
    try_operation(&seed, IR_ZEXT, IR_I64, IR_I32);
    try_operation(&seed, IR_TRUNC, IR_I32, IR_I64);
}

Test(intervals, are_tight_at_the_edges)
{
    static const struct {
        ir_op op;
        tw_interval x, y, expected;
    } cases[] = {
        {IR_ADD, {0, INT32_MAX - 1}, {1, 1}, {1, INT32_MAX}},
        {IR_ADD, {0, INT32_MAX}, {1, 1}, {INT32_MIN, INT32_MAX}},
        {IR_DIV, {INT32_MIN, 0}, {-1, -1}, {INT32_MIN, INT32_MAX}},
        {IR_DIV, {10, 20}, {0, 5}, {0, 20}},
        {IR_REM, {-100, 100}, {8, 8}, {-7, 7}},
        {IR_UREM, {-100, 100}, {8, 8}, {0, 7}},
        {IR_ABS, {INT32_MIN, 0}, {0, 0}, {INT32_MIN, INT32_MAX}},
        {IR_AND, {INT32_MIN, INT32_MAX}, {255, 255}, {0, 255}},
        {IR_AND, {5, 70}, {-16, -16}, {0, 64}},
        {IR_XOR, {0, 255}, {1, 128}, {0, 255}},
        {IR_SHR, {-1, 1}, {24, 24}, {0, 255}},
        {IR_SHL, {1, 3}, {33, 33}, {2, 6}},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_interval found = tw_interval_eval(cases[i].op, IR_I32, IR_I32, cases[i].x, cases[i].y);
        cr_expect(found.low == cases[i].expected.low && found.high == cases[i].expected.high,
                  "case %zu gives [%" PRId64 ", %" PRId64 "]", i, found.low, found.high);
    }
}

enum { UNKNOWNS = 4, LOW = -2, VALUES = 6, POINTS = VALUES * VALUES * VALUES * VALUES };

static tw_sum random_sum(uint64_t *seed, const tw_sum *unknowns)
{
    tw_sum sum = sum_of_constant(seeded_below(seed, 16) - 4);
    for (int i = 0; i < UNKNOWNS; i++)
        tw_sum_combine(&sum, 1, &sum, seeded_below(seed, 3) ? seeded_below(seed, 9) - 4 : 0, &unknowns[i]);
    return sum;
}

static int64_t value_at(const tw_sum *sum, int point)
{
    static const int weights[UNKNOWNS] = {1, VALUES, VALUES * VALUES, VALUES * VALUES * VALUES};
    int64_t value = (int64_t)sum->constant;
    for (uint32_t i = 0; i < sum->count; i++)
        value += sum->factors[i] * (LOW + point / weights[sum->unknowns[i]] % VALUES);
    return value;
}

static void try_inequalities(uint64_t *seed, tw_knowledge *known, const tw_sum *unknowns)
{
    bool excluded[POINTS] = {0};
    for (int step = 0; step < 5; step++) {
        tw_sum assumed = random_sum(seed, unknowns), asked = random_sum(seed, unknowns);
        bool possible = tw_knowledge_assume(known, &assumed);
        tw_interval bounds = tw_knowledge_bounds(known, &asked, interval_of_type(IR_I64));
        for (int point = 0; point < POINTS; point++) {
            excluded[point] |= value_at(&assumed, point) < 0;
            int64_t value = value_at(&asked, point);
            if (!excluded[point] && (!possible || value < bounds.low || value > bounds.high))
                cr_assert_fail("step %d rules out point %d", step, point);
        }
    }
}

static void try_knowledge(tw_context *context, void *unused)
{
    (void)unused;
    tw_knowledge known;
    tw_knowledge_init(&known, context->arena, UNKNOWNS, 4);
    tw_sum unknowns[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++)
        unknowns[i] = tw_knowledge_add_unknown(&known, (tw_interval){LOW, LOW + VALUES - 1});
    tw_knowledge_mark start = known.used;
    for (uint64_t trial = 0, seed = 2; trial < 400; trial++) {
        try_inequalities(&seed, &known, unknowns);
        tw_knowledge_forget(&known, start);
    }
}

Test(intervals, of_linear_sums_hold_every_solution)
{
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    cr_assert(tw_context_try(context, try_knowledge, NULL, &problem), "%s", problem.message);
    tw_context_free(context);
}
