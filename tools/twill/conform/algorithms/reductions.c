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
    EACH_SIZE(n, d, 9, 288, 2304, 4096, large_size(d, 2304 * 2304, 2304 * 10)) {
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

static void check_segment_sums(tw_rig *d, int64_t n, array offsets)
{
    array in = new_operands(d, TW_SUM, TW_ELEMENT(int32_t), n, DENSE), out = NEW_ARRAY(d, int64_t, offsets.count - 1);
    OK(tw_reduce_segments(d->q, out.view, in.view, offsets.view, TW_SUM));
    for (int64_t s = 0; s < out.count; s++) {
        AT(int64_t, out, s) = 0;
        for (int64_t i = AT(int32_t, offsets, s); i < AT(int32_t, offsets, s + 1); i++)
            AT(int64_t, out, s) += AT(int32_t, in, i);
    }
    FINISH(out);
    FINISH(offsets);
    FINISH(in);
}

// The edges are the longest segments that an item, a row, a team and a thread take whole, and those of pieces.
static void reduce_segments(tw_rig *d)
{
    for (size_t k = 0; k < (is_thorough(d) ? TW_COUNT(average_lengths) : 1); k++)
        check_segment_sums(d, 21 * average_lengths[k], new_offsets(d, 21, 1, 21 * average_lengths[k] - 1));
    int64_t n;
    array offsets = new_offsets_around(d, (int64_t[]){8192, 5, 0}, 700, &n);
    check_segment_sums(d, n, offsets);
    if (!is_thorough(d))
        return;
    offsets = new_offsets_around(d, (int64_t[]){256, 4096, 5, real_size(d, 1 << 17, 8192), 0}, 60, &n);
    check_segment_sums(d, n, offsets);
    offsets = new_offsets_around(d, (int64_t[]){65536, large_size(d, 2048 * 4096, 1), 0}, INT32_MAX, &n);
    check_segment_sums(d, n, offsets);
}

static void check_segment_spans(tw_rig *d, const tw_op *op, int64_t n, array offsets)
{
    array in = new_spans(d, n, DENSE, UINT32_MAX), out = NEW_ARRAY(d, span, offsets.count - 1);
    OK(tw_reduce_segments(d->q, out.view, in.view, offsets.view, op));
    for (int64_t s = 0; s < out.count; s++) {
        AT(span, out, s) = no_span;
        for (int64_t first = AT(int32_t, offsets, s), i = first; i < AT(int32_t, offsets, s + 1); i++)
            AT(span, out, s) = i == first ? AT(span, in, i) : joined(AT(span, out, s), AT(span, in, i));
    }
    FINISH(out);
    FINISH(offsets);
    FINISH(in);
}

static void reduce_segments_with_a_users_operator(tw_rig *d)
{
    tw_op *op = span_operator(d);
    for (size_t k = 0; k < (is_thorough(d) ? TW_COUNT(average_lengths) : 1); k++)
        check_segment_spans(d, op, 11 * average_lengths[k], new_offsets(d, 11, 0, 11 * average_lengths[k]));
    for (int64_t n, average = 60; average <= 600 && is_thorough(d); average *= 10) {
        array offsets = new_offsets_around(d, (int64_t[]){256, 8192, 0}, average, &n);
        check_segment_spans(d, op, n, offsets);
    }
    tw_release(op);
}

static array sum_segments_of_fractions(tw_rig *d, int64_t average)
{
    int64_t n;
    array offsets = new_offsets_around(d, (int64_t[]){9, 256, real_size(d, 65536, 8192), 0}, average, &n);
    array in = NEW_ARRAY(d, float, n), out = NEW_ARRAY(d, float, offsets.count - 1);
    d->random = 0;
    for (int64_t i = 0; i < n; i++)
        AT(float, in, i) = (float)next_random(d, 1 << 24) / (1 << 24);
    upload(&in);
    OK(tw_reduce_segments(d->q, out.view, in.view, offsets.view, TW_SUM));
    download(&out);
    for (int64_t s = 0; s < out.count; s++) {
        double exact = 0;
        for (int64_t i = AT(int32_t, offsets, s); i < AT(int32_t, offsets, s + 1); i++)
            exact += AT(float, in, i);
        REQUIRE(fabs(AT(float, out, s) - exact) <= 6e-7 * exact);
    }
    FINISH(offsets);
    FINISH(in);
    return out;
}

static void reduce_segments_to_the_same_bits_everywhere(tw_rig *d)
{
    tw_rig witness = new_rig(d->scope, (tw_subject){d->witness, .depth = d->depth});
    witness.interprets = d->interprets; // for the same sizes
    for (int64_t average = 60; average <= (d->depth == TW_DEPTH_WIDE ? 6000 : 60) && is_thorough(d); average *= 10) {
        array wanted = sum_segments_of_fractions(&witness, average), got = sum_segments_of_fractions(d, average);
        memcpy(got.image, wanted.image, wanted.image_size);
        FINISH(got);
        FINISH(wanted);
    }
}

const tw_check reduction_checks[] = {
    CHECK(reduce_sums_at_every_edge),
    CHECK(reduce_operators_types_and_layouts),
    CHECK(reduce_a_users_operator_gets_only_neighbours_in_order),
    CHECK(reduce_with_a_map),
    CHECK(reduce_to_the_index_of_the_first_extreme),
    CHECK(reduce_segments),
    CHECK(reduce_segments_with_a_users_operator),
    CHECK(reduce_segments_to_the_same_bits_everywhere),
    {0},
};
