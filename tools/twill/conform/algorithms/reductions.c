#include "serial.h"

static void check_reduce(tw_rig *d, const tw_op *op, tw_element to, tw_element from, int64_t n, layout how)
{
    array in = new_operands(d, op, from, n, how), out = new_array(d, to, 1, DENSE);
    OK(tw_reduce(d->q, out.view, in.view, op));
    long double result = serial_identity(op, to);
    for (int64_t i = 0; i < n; i++)
        result = serial_apply(op, result, get(&in, i));
    set(&out, 0, result);
    FINISH(out);
    FINISH(in);
}

static void reduce_sums_at_every_edge(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 128, 512, 4096, 16384, 20480, large_size(d, 1 << 22, 40960))
        check_reduce(d, TW_SUM, TW_ELEMENT(float), TW_ELEMENT(float), n, DENSE);
}

static void reduce_operators_types_and_layouts(tw_rig *d)
{
    static const tw_op *const ops[] = {TW_MIN, TW_MAX, TW_BIT_XOR, TW_BIT_AND, TW_PRODUCT, TW_BIT_OR, TW_SUM};
    for (size_t t = 0; t < scalar_count(d, TW_COUNT(ops)); t++) {
        check_reduce(d, ops[t % TW_COUNT(ops)], scalars[t], scalars[t], 0, DENSE);
        check_reduce(d, ops[t % TW_COUNT(ops)], scalars[t], scalars[t], 9000, DENSE);
    }
    if (!is_thorough(d))
        return;
    check_reduce(d, TW_SUM, TW_ELEMENT(int64_t), TW_ELEMENT(uint8_t), 20001, BACKWARD);
    check_reduce(d, TW_MAX, TW_ELEMENT(double), TW_ELEMENT(float), 600, TRANSPOSED);
}

static void reduce_a_users_operator_gets_only_neighbours_in_order(tw_rig *d)
{
    tw_op *op = span_operator(d);
    int64_t n;
    EACH_SIZE(n, d, 9, 288, 2304, large_size(d, 2304 * 2304, 2304 * 10)) {
        array in = new_spans(d, n, DENSE, UINT32_MAX), out = NEW_ARRAY(d, span, 1);
        OK(tw_reduce(d->q, out.view, in.view, op));
        AT(span, out, 0) = n ? AT(span, in, 0) : no_span;
        for (int64_t i = 1; i < n; i++)
            AT(span, out, 0) = joined(AT(span, out, 0), AT(span, in, i));
        FINISH(out);
        FINISH(in);
    }
    tw_release(op);
}

static void reduce_with_a_map(tw_rig *d)
{
    tw_function *map = function_named(d, "in");
    array in = new_numbers(d, TW_ELEMENT(int16_t), 17001, DENSE, -30000, 30000), out = NEW_ARRAY(d, int64_t, 1);
    OK(tw_reduce_map(d->q, out.view, in.view, map, TW_SUM));
    tw_release(map);
    AT(int64_t, out, 0) = 0;
    for (int64_t i = 0; i < in.count; i++)
        AT(int64_t, out, 0) += 3 * (int64_t)AT(int16_t, in, i) * AT(int16_t, in, i);
    FINISH(out);
    FINISH(in);
}

static void check_extremes(tw_rig *d, tw_element element, int64_t n)
{
    array in = new_keys(d, element, n, DENSE), least = NEW_ARRAY(d, int64_t, 1), greatest = NEW_ARRAY(d, int64_t, 1);
    OK(tw_argmin(d->q, least.view, in.view));
    OK(tw_argmax(d->q, greatest.view, in.view));
    int64_t low = n ? 0 : -1, high = low;
    for (int64_t i = 1; i < n; i++) {
        long double x = get(&in, i);
        low = x < get(&in, low) || (isnan(get(&in, low)) && !isnan(x)) ? i : low;
        high = x > get(&in, high) || (isnan(get(&in, high)) && !isnan(x)) ? i : high;
    }
    AT(int64_t, least, 0) = low;
    AT(int64_t, greatest, 0) = high;
    FINISH(least);
    FINISH(greatest);
    FINISH(in);
}

static void reduce_to_the_index_of_the_first_extreme(tw_rig *d)
{
    int64_t n;
    for (size_t t = 0; t < scalar_count(d, 2); t++)
        EACH_SIZE(n, d, 256, 16384, large_size(d, 1 << 20, 20480))
            check_extremes(d, scalars[t], n);
}

// Each average length has a kernel of its own.
static const int64_t average_lengths[] = {700, 9, 5000};

static void reduce_segments(tw_rig *d)
{
    for (size_t k = 0; k < (is_thorough(d) ? TW_COUNT(average_lengths) : 1); k++) {
        int64_t segments = 21, n = segments * average_lengths[k];
        array in = new_operands(d, TW_SUM, TW_ELEMENT(int32_t), n, DENSE), offsets = new_offsets(d, segments, 1, n - 1);
        array out = NEW_ARRAY(d, int64_t, segments);
        OK(tw_reduce_segments(d->q, out.view, in.view, offsets.view, TW_SUM));
        for (int64_t s = 0; s < segments; s++) {
            AT(int64_t, out, s) = 0;
            for (int64_t i = AT(int32_t, offsets, s); i < AT(int32_t, offsets, s + 1); i++)
                AT(int64_t, out, s) += AT(int32_t, in, i);
        }
        FINISH(out);
        FINISH(offsets);
        FINISH(in);
    }
}

static void reduce_segments_with_a_users_operator(tw_rig *d)
{
    tw_op *op = span_operator(d);
    for (size_t k = 0; k < (is_thorough(d) ? TW_COUNT(average_lengths) : 1); k++) {
        int64_t segments = 11, n = segments * average_lengths[k];
        array in = new_spans(d, n, DENSE, UINT32_MAX), offsets = new_offsets(d, segments, 0, n);
        array out = NEW_ARRAY(d, span, segments);
        OK(tw_reduce_segments(d->q, out.view, in.view, offsets.view, op));
        for (int64_t s = 0; s < segments; s++) {
            AT(span, out, s) = no_span;
            for (int64_t first = AT(int32_t, offsets, s), i = first; i < AT(int32_t, offsets, s + 1); i++)
                AT(span, out, s) = i == first ? AT(span, in, i) : joined(AT(span, out, s), AT(span, in, i));
        }
        FINISH(out);
        FINISH(offsets);
        FINISH(in);
    }
    tw_release(op);
}

const tw_check reduction_checks[] = {
    CHECK(reduce_sums_at_every_edge),
    CHECK(reduce_operators_types_and_layouts),
    CHECK(reduce_a_users_operator_gets_only_neighbours_in_order),
    CHECK(reduce_with_a_map),
    CHECK(reduce_to_the_index_of_the_first_extreme),
    CHECK(reduce_segments),
    CHECK(reduce_segments_with_a_users_operator),
    {0},
};
