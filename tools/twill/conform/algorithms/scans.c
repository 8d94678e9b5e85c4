#include "serial.h"

#include <stdlib.h>

enum { FLOAT_RUN = 29, FLOAT_TILE = 256 * FLOAT_RUN, SPAN_TILE = 256 * 9 };

static void expect_scan(array *out, const array *in, const tw_op *op, bool is_exclusive)
{
    long double before = serial_identity(op, out->view.element);
    for (int64_t i = 0; i < in->count; i++) {
        long double through = serial_apply(op, before, get(in, i));
        set(out, i, is_exclusive ? before : through);
        before = through;
    }
}

static void check_scan(tw_rig *d, const tw_op *op, tw_element to, tw_element from, int64_t n, layout how,
                       bool is_exclusive)
{
    array in = new_operands(d, op, from, n, how), out = new_array(d, to, n, how);
    OK(is_exclusive ? tw_scan_exclusive(d->q, out.view, in.view, op) : tw_scan_inclusive(d->q, out.view, in.view, op));
    expect_scan(&out, &in, op, is_exclusive);
    FINISH(out);
    FINISH(in);
}

static void scan_sums_at_every_edge(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, FLOAT_RUN, 32 * FLOAT_RUN, FLOAT_TILE, large_size(d, FLOAT_TILE * FLOAT_RUN, 2 * FLOAT_TILE))
        check_scan(d, TW_SUM, TW_ELEMENT(float), TW_ELEMENT(float), n, DENSE, false);
}

static void scan_operators_types_and_layouts(tw_rig *d)
{
    static const tw_op *const ops[] = {TW_MIN, TW_SUM, TW_BIT_XOR, TW_MAX, TW_PRODUCT, TW_BIT_AND, TW_BIT_OR};
    for (size_t t = 0; t < scalar_count(d, 3); t++)
        check_scan(d, ops[t % TW_COUNT(ops)], scalars[t], scalars[t], 9000, DENSE, t % 2 == 0);
    if (!is_thorough(d))
        return;
    check_scan(d, TW_SUM, TW_ELEMENT(int64_t), TW_ELEMENT(int8_t), 3328 * 14 + 1, BACKWARD, true);
    check_scan(d, TW_SUM, TW_ELEMENT(float), TW_ELEMENT(float), 600, TRANSPOSED, false);
}

static void scan_in_place_and_overlapping(tw_rig *d)
{
    array a = new_operands(d, TW_SUM, TW_ELEMENT(uint32_t), 2 * FLOAT_TILE + 5, DENSE);
    OK(tw_scan_exclusive(d->q, a.view, a.view, TW_SUM));
    expect_scan(&a, &a, TW_SUM, true);
    OK(tw_scan_exclusive(d->q, tw_view_slice(a.view, 0, 4, a.count - 4), tw_view_slice(a.view, 0, 0, a.count - 4),
                         TW_SUM));
    uint32_t sum = 0, waiting[4];
    memcpy(waiting, at(&a, 0), sizeof waiting);
    for (int64_t i = 4; i < a.count; i++) {
        uint32_t element = waiting[i % 4];
        waiting[i % 4] = AT(uint32_t, a, i);
        AT(uint32_t, a, i) = sum;
        sum += element;
    }
    FINISH(a);
}

static void expect_spans(array *out, const array *keys, const array *in, bool is_exclusive)
{
    span before = no_span;
    for (int64_t i = 0; i < in->count; i++) {
        bool begins = i == 0 || (keys && get(keys, i) != get(keys, i - 1));
        span through = begins ? AT(span, *in, i) : joined(before, AT(span, *in, i));
        AT(span, *out, i) = !is_exclusive ? through : begins ? no_span : before;
        before = through;
    }
}

static void scan_a_users_operator_gets_only_neighbours_in_order(tw_rig *d)
{
    tw_op *op = span_operator(d);
    int64_t n;
    EACH_SIZE(n, d, 9, 288, SPAN_TILE, 4096, large_size(d, SPAN_TILE * SPAN_TILE, SPAN_TILE * 10)) {
        array in = new_spans(d, n, DENSE, UINT32_MAX), out = NEW_ARRAY(d, span, n);
        bool is_exclusive = n % 3 != 0;
        OK(is_exclusive ? tw_scan_exclusive(d->q, out.view, in.view, op)
                        : tw_scan_inclusive(d->q, out.view, in.view, op));
        expect_spans(&out, NULL, &in, is_exclusive);
        FINISH(out);
        FINISH(in);
    }
    tw_release(op);
}

static void scan_a_users_scalar_operator_converts_and_keeps_its_identity(tw_rig *d)
{
    tw_program *program = load_functions(d);
    tw_op *op = MADE(tw_op_new(program, "later", -5));
    array in = new_numbers(d, TW_ELEMENT(int8_t), 700, DENSE, -1, 2), out = NEW_ARRAY(d, int32_t, in.count);
    array total = NEW_ARRAY(d, int32_t, 1);
    AT(int8_t, in, 0) = 9;
    upload(&in);
    OK(tw_scan_exclusive(d->q, out.view, in.view, op));
    OK(tw_reduce(d->q, total.view, in.view, op));
    AT(int32_t, total, 0) = -5;
    for (int64_t i = 0; i < in.count; i++) {
        AT(int32_t, out, i) = AT(int32_t, total, 0);
        if (get(&in, i) != 0)
            set(&total, 0, get(&in, i));
    }
    FINISH(total);
    FINISH(out);
    FINISH(in);
    tw_release(op);
    tw_release(program);
}

// Integers take other paths than structs, since their grouping is free.
static void scan_and_reduce_a_users_operator_on_integers(tw_rig *d)
{
    enum { IDENTITY = 1 << 16 };
    tw_program *program = load_functions(d);
    tw_op *op = MADE(tw_op_new(program, "composed", IDENTITY));
    int64_t n;
    EACH_SIZE(n, d, 4096, FLOAT_TILE, large_size(d, FLOAT_TILE * FLOAT_RUN, 2 * FLOAT_TILE)) {
        array in = new_numbers(d, TW_ELEMENT(uint32_t), n, DENSE, 0, UINT32_MAX), out = NEW_ARRAY(d, uint32_t, n),
              total = NEW_ARRAY(d, uint32_t, 1);
        OK(tw_scan_inclusive(d->q, out.view, in.view, op));
        OK(tw_reduce(d->q, total.view, in.view, op));
        for (int64_t i = 0; i < n; i++)
            AT(uint32_t, out, i) = i ? composed(AT(uint32_t, out, i - 1), AT(uint32_t, in, i)) : AT(uint32_t, in, 0);
        AT(uint32_t, total, 0) = n ? AT(uint32_t, out, n - 1) : IDENTITY;
        FINISH(total);
        FINISH(out);
        FINISH(in);
    }
    tw_release(op);
    tw_release(program);
}

// ---- Floating sums ----

// A scan of `n` fractions, their reduction, and that of their runs, by the built-in sum or a user's.
static array sum_fractions(tw_rig *d, int64_t n, bool is_users)
{
    enum { KEYED = 12000 };
    tw_program *program = load_functions(d);
    tw_op *op = is_users ? MADE(tw_op_new(program, "add", 0)) : TW_SUM;
    d->random = 0;
    array in = NEW_ARRAY(d, float, n), out = NEW_ARRAY(d, float, n + 1 + KEYED);
    for (int64_t i = 0; i < n; i++)
        AT(float, in, i) = (float)next_random(d, 1 << 24) / (1 << 24);
    upload(&in);
    OK(tw_scan_inclusive(d->q, tw_view_slice(out.view, 0, 0, n), in.view, op));
    OK(tw_reduce(d->q, tw_view_index(out.view, 0, n), in.view, op));
    if (is_thorough(d) && !is_users) {
        array keys = new_runs(d, KEYED, 900), count = NEW_ARRAY(d, int64_t, 1);
        OK(tw_reduce_by_key(d->q, keys.view, tw_view_slice(out.view, 0, n + 1, KEYED), count.view, keys.view,
                            tw_view_slice(in.view, 0, 0, KEYED), op));
        download(&keys);
        download(&count);
        FINISH(keys);
        FINISH(count);
    }
    download(&out);
    double exact = 0, worst = 0;
    for (int64_t i = 0; i <= n; i++) {
        exact += i < n ? AT(float, in, i) : 0;
        worst = fmax(worst, fabs(AT(float, out, i) - exact) / exact);
    }
    REQUIRE(worst < 6e-7); // a serial loop's is a hundred times that
    FINISH(in);
    tw_release(op);
    tw_release(program);
    return out;
}

static void check_same_bits(tw_rig *d, int64_t n, bool is_users)
{
    tw_rig witness = new_rig(d->scope, (tw_subject){d->witness, .depth = d->depth});
    array wanted = sum_fractions(&witness, n, is_users), got = sum_fractions(d, n, is_users);
    memcpy(got.image, wanted.image, wanted.image_size);
    FINISH(got);
    FINISH(wanted);
}

static void scan_floating_sums_have_the_same_bits_everywhere(tw_rig *d)
{
    // The large size reaches the top level of the tree.
    int64_t n = large_size(d, 2 * FLOAT_TILE * FLOAT_TILE + 77, FLOAT_TILE * (FLOAT_RUN + 1) + 77);
    check_same_bits(d, n, false);
    if (!is_thorough(d))
        return;
    check_same_bits(d, n, true);
    check_same_bits(d, 2 * FLOAT_TILE - 1, false); // a CPU takes these tiles in one pass
}

// ---- By key ----

// In place.
static void check_scan_of_runs(tw_rig *d, const array *keys, const tw_op *op, tw_element element, bool is_exclusive)
{
    array a = new_operands(d, op, element, keys->count, DENSE);
    OK(is_exclusive ? tw_scan_exclusive_by_key(d->q, a.view, keys->view, a.view, op)
                    : tw_scan_inclusive_by_key(d->q, a.view, keys->view, a.view, op));
    long double through = 0;
    for (int64_t i = 0; i < a.count; i++) {
        long double before = i > 0 && get(keys, i) == get(keys, i - 1) ? through : serial_identity(op, element);
        through = serial_apply(op, before, get(&a, i));
        set(&a, i, is_exclusive ? before : through);
    }
    FINISH(a);
}

static void by_key_scans(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 13, 3328, 4096, 7424, large_size(d, 3328 * 13 * 32 * 3, 3328 * 3)) {
        array keys = new_runs(d, n, n % 2 ? 5 : n / 2 + 1);
        check_scan_of_runs(d, &keys, TW_SUM, TW_ELEMENT(float), false);
        if (is_thorough(d))
            check_scan_of_runs(d, &keys, TW_SUM, TW_ELEMENT(int32_t), true);
        FINISH(keys);
    }
    if (!is_thorough(d))
        return;
    array keys = new_runs(d, 9000, 300);
    check_scan_of_runs(d, &keys, TW_SUM, TW_ELEMENT(uint8_t), false); // which wraps
    check_scan_of_runs(d, &keys, TW_MAX, TW_ELEMENT(int32_t), false);
    FINISH(keys);
}

// Doubles by key have the shortest tiles, so these reach the third row of them.
static void by_key_scans_cross_rows_of_tiles(tw_rig *d)
{
    if (!is_thorough(d) || d->interprets)
        return;
    int64_t n = 2 * 1280 * 5 * 32 + 1281;
    array keys = new_runs(d, n, 4 * n);
    check_scan_of_runs(d, &keys, TW_SUM, TW_ELEMENT(double), false);
    FINISH(keys);
}

static void by_key_scans_with_a_users_operator(tw_rig *d)
{
    tw_op *op = span_operator(d);
    int64_t n;
    EACH_SIZE(n, d, 5, 1280, 1280 * 6) {
        array keys = new_runs(d, n, n % 2 ? 5 : n / 2 + 1), in = new_spans(d, n, DENSE, UINT32_MAX),
              out = NEW_ARRAY(d, span, n);
        OK(tw_scan_exclusive_by_key(d->q, out.view, keys.view, in.view, op));
        expect_spans(&out, &keys, &in, true);
        FINISH(out);
        FINISH(in);
        FINISH(keys);
    }
    tw_release(op);
}

// `op` is TW_SUM, or gives the greater of two. Without `in`, it measures the runs.
static void check_runs(tw_rig *d, array keys, array *in, const tw_op *op)
{
    int64_t n = keys.count, runs = 0;
    array out_keys = NEW_ARRAY(d, int32_t, n), out = NEW_ARRAY(d, int32_t, n), count = NEW_ARRAY(d, int64_t, 1);
    for (int64_t i = 0; i < n; i++) {
        if (i == 0 || get(&keys, i) != get(&keys, i - 1)) {
            set(&out_keys, runs, get(&keys, i));
            set(&out, runs++, in && op != TW_SUM ? INT32_MIN : 0);
        }
        set(&out, runs - 1,
            serial_apply(in && op != TW_SUM ? TW_MAX : TW_SUM, get(&out, runs - 1), in ? get(in, i) : 1));
    }
    AT(int64_t, count, 0) = runs;
    int64_t room = n % 4 == 1 ? runs : n;
    tw_view key_room = tw_view_slice(out_keys.view, 0, 0, room), value_room = tw_view_slice(out.view, 0, 0, room);
    OK(in ? tw_reduce_by_key(d->q, key_room, value_room, count.view, keys.view, in->view, op)
          : tw_run_lengths(d->q, key_room, value_room, count.view, keys.view));
    FINISH(count);
    FINISH(out);
    FINISH(out_keys);
    FINISH(keys);
}

static void by_key_reductions_and_run_lengths(tw_rig *d)
{
    tw_program *program = load_functions(d);
    tw_op *greater = MADE(tw_op_new(program, "greater", INT32_MIN));
    int64_t n;
    EACH_SIZE(n, d, 13, 29, 65, 3328, 7424, large_size(d, 7424 * 29 * 32, 3328 * 3)) {
        array in = new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, -1000000, 1000);
        check_runs(d, new_runs(d, n, n % 2 ? 5 : n / 2 + 1), &in, n % 3 == 1 && is_thorough(d) ? greater : TW_MAX);
        if (is_thorough(d))
            check_runs(d, new_runs(d, n, n % 2 ? 40 : 5), &in, TW_SUM);
        FINISH(in);
        if (is_thorough(d))
            check_runs(d, new_runs(d, n, n % 2 ? n / 2 + 1 : 1), NULL, NULL);
    }
    tw_release(greater);
    tw_release(program);
}

const tw_check scan_checks[] = {
    CHECK(scan_sums_at_every_edge),
    CHECK(scan_operators_types_and_layouts),
    CHECK(scan_in_place_and_overlapping),
    CHECK(scan_a_users_operator_gets_only_neighbours_in_order),
    CHECK(scan_a_users_scalar_operator_converts_and_keeps_its_identity),
    CHECK(scan_and_reduce_a_users_operator_on_integers),
    CHECK(scan_floating_sums_have_the_same_bits_everywhere),
    CHECK(by_key_scans),
    CHECK(by_key_scans_cross_rows_of_tiles),
    CHECK(by_key_scans_with_a_users_operator),
    CHECK(by_key_reductions_and_run_lengths),
    {0},
};
