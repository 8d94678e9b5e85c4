// The shapes that the optimiser leaves, each also run beside its literal translation.
#include "launch_rig.h"

#include <criterion/criterion.h>

#define K "TW_KERNEL void k"
#define I "int i = tw_global_id(0);"

static launch_rig rig;

static void close_rig(void)
{
    rig_close(&rig);
}

TestSuite(optimiser, .fini = close_rig);

// Views lie apart in the rig's memory.
static void optimise(const char *source, const char *settings)
{
    rig_open(&rig, source, 2);
    rig_set(&rig, settings);
    const tw_signature *kernel = rig.plan->info.signature;
    for (size_t i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].rank)
            rig_view(&rig, kernel->params[i].name)->address += i * 4096;
    rig_compare(&rig);
}

#define EXPECT_COUNT(op, count) cr_expect_eq(rig_count(&rig, op), count, #op "\n%s", rig_dump(&rig))

static int count_in_loops(ir_op op)
{
    const ir_function *variant = rig_variant(&rig);
    int count = 0;
    IR_WALK(inst, &variant->body) {
        const ir_inst *around = inst->region->owner;
        while (around && around->op != IR_LOOP)
            around = around->region->owner;
        count += around && inst->op == op;
    }
    return count;
}

static void expect_nothing_wide(void)
{
    const ir_function *variant = rig_variant(&rig);
    IR_WALK(inst, &variant->body)
        cr_assert_neq(inst->type, IR_I64, "%s", rig_dump(&rig));
}

Test(optimiser, flattens_conditions_clamps_and_early_exits)
{
    optimise("static int clamp(int x) { if (x < 2) return 2; if (x > 9) return 9; return x; }" K "(int *a) {" I
             "int x = a[i]; a[i] = x > 3 && x != 7 || x == 0 ? clamp(x * 2 - 1) : -x; }",
             "grid=40 a=40");
    EXPECT_COUNT(IR_IF, 0);
    EXPECT_COUNT(IR_BLOCK, 0);
    EXPECT_COUNT(IR_MIN, 1);
    EXPECT_COUNT(IR_MAX, 1);
}

Test(optimiser, turns_continue_into_else)
{
    optimise(K "(int n, int *a) { for (int j = 0; j < n; j++) { if (a[j] < 3) continue; a[j] = j; } }", "n=9 a=9");
    EXPECT_COUNT(IR_BLOCK, 0);
    EXPECT_COUNT(IR_BREAK, 1);
}

Test(optimiser, keeps_structs_and_small_arrays_in_variables)
{
    optimise("struct v { float x, y; }; struct span { const int *p; int n; };"
             "static struct v twice(struct v a) { return (struct v){a.x * 2, a.y * 2}; }"
             "static int at(struct span s, int j) { return s.p[j]; }" K "(const int *a, float *b) {"
             "int own[12]; struct span s = {a, 12};"
             "for (int j = 0; j < 12; j++) own[j] = at(s, j);"
             "struct v total = {0}; for (int j = 0; j < 12; j += 2) { total.x += own[j]; total = twice(total); }"
             "b[0] = total.x + total.y; }",
             "a=12 b=1");
    EXPECT_COUNT(IR_LOOP, 0);
    EXPECT_COUNT(IR_LOAD, 6);
    EXPECT_COUNT(IR_STORE, 1);
}

Test(optimiser, splits_a_union_that_is_read_in_other_sizes)
{
    optimise(K "(int *a, int64_t *b) { union { int64_t all; float f[2]; int8_t c[8]; uint16_t h[4]; } u;"
               "u.all = a[0] * 0x123456789abLL; u.c[2] = -a[1]; u.f[1] = a[2] - 0.5f; u.h[3] ^= 0x8001;"
               "b[0] = u.all; b[1] = u.c[2] + u.c[7] + u.h[1]; b[2] = u.f[1] * 8; }",
             "a=3 b=3");
    EXPECT_COUNT(IR_LOAD, 3);
    EXPECT_COUNT(IR_STORE, 3);
}

Test(optimiser, obeys_unroll_pragmas)
{
    optimise(K "(int *a) {\n#pragma unroll\nfor (int j = 0; j < 100; j++) a[j] = j;\n"
               "#pragma unroll 1\nfor (int j = 0; j < 2; j++) a[j + 100] = j; }",
             "a=102");
    EXPECT_COUNT(IR_LOOP, 1);
    EXPECT_COUNT(IR_STORE, 101);
}

Test(optimiser, gives_neighbours_one_narrow_index)
{
    optimise(K "(const float *a, float *b) { int64_t i = tw_global_id(0) + 1; b[i] = a[i - 1] + a[i] + a[i + 1]; }",
             "grid=8 a=10 b=10");
    expect_nothing_wide();
    const ir_function *variant = rig_variant(&rig);
    const ir_inst *index = variant->body.last->args[1];
    IR_WALK(inst, &variant->body)
        if (ir_is(inst, IR_READS | IR_WRITES))
            cr_expect(inst->args[1] == index && inst->access.scale == sizeof(float), "%s", rig_dump(&rig));
}

Test(optimiser, narrows_counters_comparisons_and_divisions)
{
    optimise(K "(int64_t n, const float *a, float *b) { size_t i = tw_global_id(0); float sum = i;"
               "for (int64_t j = i % 3; j < n; j += 2) sum += a[(i + j) / n]; b[i] = sum; }",
             "grid=8 n=5 a=3 b=8");
    expect_nothing_wide();
}

Test(optimiser, keeps_an_index_right_when_its_parts_wrap)
{
    optimise(K "(int j, unsigned u, int64_t w, int *a) { a[4 * j] = 1; a[u * 3] = 2; a[w * 3 + 1] = 3;"
               "a[j * 2 - INT32_MAX + 2] = 4; }",
             "j=1073741824 u=2863311531 w=-6148914691236517205 a=4");
    EXPECT_COUNT(IR_CHECK, 0);
}

static const char accumulating[] =
    K "(int n, const int *a, const int *scale, int *b) {" I "for (int j = 0; j < n; j++) b[i] += a[j] * *scale; }";

Test(optimiser, keeps_a_sum_in_a_variable_unless_views_overlap)
{
    optimise(accumulating, "grid=3 n=5 a=5 scale=1 b=3");
    cr_expect_eq(count_in_loops(IR_LOAD), 1, "%s", rig_dump(&rig));
    cr_expect_eq(count_in_loops(IR_STORE), 0, "%s", rig_dump(&rig));
    rig_view(&rig, "scale")->address = rig_view(&rig, "b")->address;
    rig_compare(&rig);
    cr_expect_eq(count_in_loops(IR_STORE), 1, "%s", rig_dump(&rig));
}

Test(optimiser, touches_nothing_for_a_loop_that_makes_no_round)
{
    optimise(accumulating, "grid=3 n=0 a=0 scale=0 b=0");
    EXPECT_COUNT(IR_CHECK, 0);
}

Test(optimiser, reuses_loads_until_something_may_store_there)
{
    optimise(K "(int *a, int *b) { a[0] = 5; a[0] += a[1]; b[0] = a[1]; b[1] = a[0] + a[1]; }", "a=2 b=2");
    EXPECT_COUNT(IR_LOAD, 1);
    EXPECT_COUNT(IR_STORE, 3);
    rig_view(&rig, "b")->address = rig_view(&rig, "a")->address;
    rig_compare(&rig);
    EXPECT_COUNT(IR_LOAD, 3);
}

Test(optimiser, loads_again_after_a_barrier)
{
    rig_open(&rig,
             "TW_KERNEL TW_GROUP(2) void k(const int *a, int *b) { TW_SHARED int s[2];" I
             "s[i & 1] = a[0]; int x = s[0] + b[0]; tw_barrier(); b[i] = x + s[0] + b[0] + a[0]; }",
             2);
    rig_set(&rig, "grid=2 a=1 b=2");
    EXPECT_COUNT(IR_LOAD, 5);
}

Test(optimiser, steps_a_wide_index_through_a_loop)
{
    rig_open(&rig, K "(int n, int *a) {" I "for (int j = n; j > 0; j--) a[j * n + i] += j; }", 2);
    rig.last_pass = tw_pass_stride;
    rig_set(&rig, "grid=3 n=5 a=28");
    rig_compare(&rig);
    const ir_function *variant = rig_variant(&rig);
    IR_WALK(inst, &variant->body)
        if (ir_is(inst, IR_READS | IR_WRITES))
            cr_expect_eq(inst->args[1]->type, IR_I64, "%s", rig_dump(&rig));
}

Test(optimiser, stores_once_what_both_sides_store)
{
    optimise(K "(const int *a, int *b, int *c) {" I "int x = a[i]; c[i] = x;"
               "if (x > 9) { b[i] = 9; c[i] = -x; } else if (x > 3) b[i] = x; else b[i] = 0; }",
             "grid=40 a=40 b=40 c=40");
    EXPECT_COUNT(IR_IF, 0);
    EXPECT_COUNT(IR_STORE, 2);
}

Test(optimiser, adds_no_store_where_an_item_makes_none)
{
    optimise(K "(int *a) {" I "if (a[i] > 3) a[i] = 0; }", "grid=40 a=40");
    EXPECT_COUNT(IR_IF, 1);
}

Test(optimiser, wraps_an_index_around_an_edge_without_dividing)
{
    optimise(K "(int n, const int *a, int *b) {" I "b[i] = a[(i + n - 1) % n] - a[(i + n + 1) % n]; }",
             "grid=7 n=7 a=7 b=7");
    EXPECT_COUNT(IR_REM, 0);
    EXPECT_COUNT(IR_UREM, 0);
    rig_set(&rig, "n=2");
    rig_compare(&rig);
    cr_expect_gt(rig_count(&rig, IR_UREM), 0);
}

Test(optimiser, sorts_bytes_with_minima_and_maxima)
{
    optimise(K "(uint8_t *a) { uint8_t v[4] = {a[0], a[4], a[8], a[12]};"
               "for (int i = 0; i < 3; i++) for (int j = i + 1; j < 4; j++)"
               "if (v[j] < v[i]) { uint8_t t = v[i]; v[i] = v[j]; v[j] = t; } a[1] = v[1]; a[2] = v[2]; }",
             "a=16");
    EXPECT_COUNT(IR_SELECT, 0);
    EXPECT_COUNT(IR_AND, 0);
}

Test(optimiser, shows_that_a_row_is_a_multiple_of_16_bytes_only_where_it_is)
{
    optimise(K "(int w, int *a) { a[tw_global_id(1) * w + tw_global_id(0)] = 1; }", "grid=8x2 w=8 a=32");
    EXPECT_COUNT(IR_SAR, 1);
    rig_set(&rig, "w=10");
    rig_compare(&rig);
    EXPECT_COUNT(IR_SAR, 0);
}

static const char rounding[] =
    K "(float d, float *a) { a[0] = a[0] / d + 0.0f; a[1] = powf(a[1], 3) / sqrtf(a[2]); a[3] = a[3] / 4 * 0.5; }";

Test(optimiser, changes_floating_point_only_where_the_bits_stay)
{
    rig_open(&rig, rounding, 2);
    rig_set(&rig, "a=4");
    EXPECT_COUNT(IR_DIV, 2);
    EXPECT_COUNT(IR_ADD, 1);
    EXPECT_COUNT(IR_SQRT, 1);
    EXPECT_COUNT(IR_FCONV, 0);
}

Test(optimiser, gives_up_the_bits_for_fast_math)
{
    rig_open_with(&rig, rounding, (tw_unit_input){.level = 2, .fast_math = true});
    rig_set(&rig, "a=4");
    EXPECT_COUNT(IR_DIV, 1);
    EXPECT_COUNT(IR_ADD, 0);
    EXPECT_COUNT(IR_SQRT, 0);
    EXPECT_COUNT(IR_MATH, 1);
}

Test(optimiser, computes_in_64_bits_from_the_first_value_that_needs_them)
{
    static const char *const edges[] = {"x=2147483646 y=1",   "x=2147483647 y=1", "x=-2147483647 y=-1",
                                        "x=-2147483648 y=-1", "x=4294967294 y=7", "x=4294967295 y=7"};
    optimise(K "(int64_t x, int64_t y, int64_t a[][4]) { int64_t i = tw_global_id(0), v = x + i;"
               "a[i][0] = v / y; a[i][1] = v < y; a[i][2] = (uint64_t)v >> 3; a[i][3] = (float)v; }",
             "grid=2 y=1 a=2x4");
    for (size_t i = 0; i < TW_COUNT(edges); i++) {
        rig_set(&rig, edges[i]);
        rig_compare(&rig);
    }
}

Test(optimiser, stores_a_sum_before_a_check_that_may_fail)
{
    optimise(K "(int n, const int *a, int *b) { for (int j = 0; j < n; j++) { b[0] += 5; b[1] = a[j]; } }",
             "n=9 a=4 b=2");
    cr_expect_eq(rig_compare(&rig).outcome, RUN_FAULTED);
    cr_expect_eq(count_in_loops(IR_STORE), 2, "%s", rig_dump(&rig));
}

Test(optimiser, loads_again_what_an_earlier_round_may_have_stored)
{
    optimise(K "(int n, int *a) { a[2] = 7; for (int j = 0; j < n; j++) a[j] = a[2] + j; }", "n=9 a=9");
    cr_expect_eq(count_in_loops(IR_LOAD), 1, "%s", rig_dump(&rig));
}
