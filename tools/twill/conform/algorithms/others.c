// Histograms, gathers, scatters and sequences, and what holds of all calls.
#include "rig.h"

__extension__ typedef __int128 wide;

static array new_counts(tw_rig *d, int64_t bins)
{
    array counts = NEW_ARRAY(d, uint32_t, bins);
    for (int64_t bin = 0; bin < bins; bin++)
        AT(uint32_t, counts, bin) = 0;
    return counts;
}

// Floating samples must be whole or beyond the bounds, and their bins a power of two wide.
static void check_even_bins(tw_rig *d, array samples, int64_t bins, double low, double high)
{
    array counts = new_counts(d, bins);
    OK(tw_histogram(d->q, counts.view, samples.view, low, high));
    for (int64_t i = 0; i < samples.count; i++)
        if (get(&samples, i) >= low && get(&samples, i) < high)
            AT(uint32_t, counts, (int64_t)(((wide)get(&samples, i) - (wide)low) * bins / ((wide)high - (wide)low)))++;
    FINISH(counts);
    FINISH(samples);
}

static void histogram_even_bins(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 2048, large_size(d, 1 << 22, 16384))
        check_even_bins(d, new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, -600, 600), 7, -500, 501);
    if (!is_thorough(d))
        return;
    check_even_bins(d, new_numbers(d, TW_ELEMENT(int32_t), 20000, DENSE, -600, 600), 5000, -500, 500);
    check_even_bins(d, new_keys(d, TW_ELEMENT(int32_t), 20000, DENSE), 1999, -0x1p31, 0x1p31);
    check_even_bins(d, new_keys(d, TW_ELEMENT(int32_t), 2000, DENSE), 77, -0x1p32, 0x1p30);
    check_even_bins(d, new_keys(d, TW_ELEMENT(uint8_t), 20000, BACKWARD), 100, -44, 300);
    check_even_bins(d, new_keys(d, TW_ELEMENT(uint8_t), 100, DENSE), 3, 256, 300);
    check_even_bins(d, new_numbers(d, TW_ELEMENT(float), 20000, DENSE, -600, 600), 256, -512, 512);
    check_even_bins(d, new_numbers(d, TW_ELEMENT(double), 2000, DENSE, -600, 600), 64, -512, 512);
}

static void histogram_is_exact_at_the_edges_of_wide_bins(tw_rig *d)
{
    enum { BINS = 1001 };
    array samples = NEW_ARRAY(d, int64_t, 2 * BINS);
    wide width = (wide)3 << 62;
    for (int64_t i = 0; i < samples.count; i++)
        AT(int64_t, samples, i) = (int64_t)(INT64_MIN + (width * (i / 2 + 1) + BINS - 1) / BINS - i % 2);
    upload(&samples);
    check_even_bins(d, samples, BINS, -0x1p63, 0x1p62);
}

static void histogram_given_edges(tw_rig *d)
{
    static const float bounds[] = {-1e30f, -1, -0.0f, 1e-40f, 1e-40f, 2, 3e38f};
    array samples = new_keys(d, TW_ELEMENT(float), 20000, DENSE), edges = NEW_ARRAY(d, float, TW_COUNT(bounds));
    array counts = new_counts(d, edges.count - 1);
    memcpy(at(&edges, 0), bounds, sizeof bounds);
    upload(&edges);
    OK(tw_histogram_edges(d->q, counts.view, samples.view, edges.view));
    for (int64_t i = 0; i < samples.count; i++)
        for (int64_t bin = 0; bin < counts.count; bin++)
            AT(uint32_t, counts, bin) +=
                AT(float, samples, i) >= bounds[bin] && AT(float, samples, i) < bounds[bin + 1];
    FINISH(counts);
    FINISH(edges);
    FINISH(samples);
}

static void move_a_scatter_undoes_a_gather(tw_rig *d)
{
    enum { N = 1001 };
    array in = new_spans(d, N, BACKWARD, 1000), indices = NEW_ARRAY(d, uint16_t, N);
    array gathered = NEW_ARRAY(d, span, N), scattered = NEW_ARRAY(d, span, N);
    for (int64_t i = 0; i < N; i++) {
        AT(uint16_t, indices, i) = (uint16_t)(i * 10 % N);
        AT(span, gathered, i) = AT(span, in, i * 10 % N);
        AT(span, scattered, i) = AT(span, in, i);
    }
    upload(&indices);
    OK(tw_gather(d->q, gathered.view, in.view, indices.view));
    OK(tw_scatter(d->q, scattered.view, gathered.view, indices.view));
    FINISH(scattered);
    FINISH(gathered);
    FINISH(indices);
    FINISH(in);
}

// A CPU gives so many to one thread if their indices jump about, and a bad index must still name its item.
static void move_scatters_near_and_far(tw_rig *d)
{
    enum { N = 16387, BAD = 9000 };
    for (int64_t step = 1; step < N; step *= 1000) {
        array in = new_keys(d, TW_ELEMENT(int32_t), N, DENSE), indices = NEW_ARRAY(d, int32_t, N);
        array out = NEW_ARRAY(d, int32_t, N);
        for (int64_t i = 0; i < N; i++) {
            AT(int32_t, indices, i) = (int32_t)(i * step % N);
            AT(int32_t, out, i * step % N) = AT(int32_t, in, i);
        }
        upload(&indices);
        OK(tw_scatter(d->q, out.view, in.view, indices.view));
        OK(tw_sync(d->q));
        AT(int32_t, indices, BAD) = N;
        upload(&indices);
        tw_buffer *spoilt = MADE(tw_buffer_new(d->accel, int32_t, N));
        OK(tw_scatter(d->q, spoilt, in.view, indices.view));
        FAULTS("index 16387 is out of bounds for 'out' (length 16387) in kernel 'tw_scatter', item (9000,0,0)");
        tw_release(spoilt);
        FINISH(out);
        FINISH(indices);
        FINISH(in);
    }
}

static void move_sequences(tw_rig *d)
{
    for (size_t t = 0; t < scalar_count(d, 3); t++) {
        array out = new_array(d, scalars[t], 300, t == 1 ? BACKWARD : DENSE);
        OK(tw_sequence(d->q, out.view, 1, -3));
        for (int64_t i = 0; i < out.count; i++)
            set(&out, i, (long double)(1 - 3 * i));
        FINISH(out);
    }
}

// One segment is short, and the other has several pieces.
static void check_segments_of_crates(tw_rig *d, const tw_op *stack, const tw_function *is_lighter)
{
    enum { N = 4200, CUT = 50 };
    array a = NEW_ARRAY(d, crate, N), out = NEW_ARRAY(d, crate, 2), offsets = NEW_ARRAY(d, int32_t, 3);
    memcpy(at(&offsets, 0), (int32_t[]){0, CUT, N}, 3 * sizeof(int32_t));
    for (int32_t i = 0; i < N; i++) {
        crate own = AT(crate, a, i) = (crate){{i, i + 1, (uint32_t)i}, {[29] = -i}};
        if (i != 0 && i != CUT)
            own.own = joined(AT(crate, out, i >= CUT).own, own.own);
        AT(crate, out, i >= CUT) = own;
    }
    upload(&a);
    upload(&offsets);
    OK(tw_reduce_segments(d->q, out.view, a.view, offsets.view, stack));
    OK(tw_sort_segments(d->q, a.view, TW_NONE, offsets.view, is_lighter));
    for (int32_t i = 0; i < N; i++)
        AT(crate, a, (i < CUT ? CUT : CUT + N) - 1 - i) = (crate){{i, i + 1, (uint32_t)i}, {[29] = -i}};
    FINISH(out);
    FINISH(a);
    FINISH(offsets);
}

static void calls_take_large_elements(tw_rig *d)
{
    enum { N = 2500, WEIGHTS = 7 };
    tw_program *program = load_functions(d);
    crate nothing = {.own = no_span};
    tw_op *stack = MADE(tw_op_new(program, "stack", nothing));
    tw_function *is_lighter = MADE(tw_function_new(program, "is_lighter"));
    array in = NEW_ARRAY(d, crate, N), out = NEW_ARRAY(d, crate, N);
    for (int32_t i = 0; i < N; i++)
        AT(crate, in, i) = (crate){{i, i + 1, (uint32_t)i}, {[29] = (int32_t)next_random(d, WEIGHTS)}};
    upload(&in);
    OK(tw_scan_inclusive(d->q, out.view, in.view, stack));
    OK(tw_sort_by(d->q, out.view, TW_NONE, is_lighter));
    for (int64_t weight = 0, next = 0; weight < WEIGHTS; weight++) {
        crate through = AT(crate, in, 0);
        for (int64_t i = 0; i < N; i++) {
            span own = i ? joined(through.own, AT(crate, in, i).own) : through.own;
            through = AT(crate, in, i);
            through.own = own;
            if (through.cargo[29] == weight)
                AT(crate, out, next++) = through;
        }
    }
    FINISH(out);
    FINISH(in);
    if (is_thorough(d))
        check_segments_of_crates(d, stack, is_lighter);
    tw_release(is_lighter);
    tw_release(stack);
    tw_release(program);
}

static void calls_a_fault_names_its_line_and_hangs_nothing(tw_rig *d)
{
    tw_program *program = load_functions(d);
    tw_op *op = MADE(tw_op_new(program, "share", 1));
    tw_buffer *numbers = MADE(tw_buffer_new(d->accel, int32_t, 20000));
    OK(tw_fill(d->q, numbers, 1));
    OK(tw_fill(d->q, tw_view_index(numbers, 0, 9000), 0));
    OK(tw_scan_inclusive(d->q, numbers, numbers, op));
    FAULTS("functions.c:");
    REQUIRE(tw_last_error()->fault.kind == TW_FAULT_DIVIDE);

    tw_view two = tw_view_slice(numbers, 0, 0, 2), next = tw_view_slice(numbers, 0, 4, 2);
    OK(tw_write(d->q, two, ((int32_t[]){1, 2}), 2));
    OK(tw_gather(d->q, tw_view_slice(numbers, 0, 8, 2), next, two));
    FAULTS("index 2 is out of bounds for 'in' (length 2) in kernel 'tw_gather', item (1,0,0)");
    OK(tw_reduce_segments(d->q, tw_view_index(numbers, 0, 8), tw_view_index(next, 0, 0), two, TW_SUM));
    FAULTS("next_offset <= length");
    OK(tw_sort_segments(d->q, tw_view_index(next, 0, 0), TW_NONE, two, TW_ASCENDING));
    FAULTS("next_offset <= length");
    // Offsets that fall give long segments that overlap, and so more pieces than there is room for.
    tw_view falling = tw_view_slice(numbers, 0, 0, 8), rest = tw_view_slice(numbers, 0, 100, 19000);
    OK(tw_write(d->q, falling, ((int32_t[]){0, 19000, 0, 19000, 0, 19000, 0, 19000}), 8));
    OK(tw_reduce_segments(d->q, tw_view_slice(numbers, 0, 8, 7), rest, falling, TW_SUM));
    FAULTS("offset <= next_offset");
    if (is_thorough(d) && !d->interprets) { // which would report that the segments race
        OK(tw_sort_segments(d->q, rest, TW_NONE, falling, TW_ASCENDING));
        FAULTS("offset <= next_offset");
    }
    OK(tw_write(d->q, two, ((int32_t[]){1, 2}), 2));
    OK(tw_unique(d->q, tw_view_index(numbers, 0, 8), tw_view_index(numbers, 0, 9), two));
    FAULTS("out_has_room");
    OK(tw_run_lengths(d->q, tw_view_slice(numbers, 0, 10, 2), tw_view_index(numbers, 0, 8),
                      tw_view_index(numbers, 0, 9), two));
    FAULTS("out_has_room");
    tw_release(numbers);
    tw_release(op);
    tw_release(program);
}

static void calls_a_graph_replays_them_on_new_data(tw_rig *d)
{
    enum { N = 9000 };
    array keys = NEW_ARRAY(d, uint32_t, N), sums = NEW_ARRAY(d, uint32_t, N), total = NEW_ARRAY(d, uint32_t, 1);
    OK(tw_graph_begin(d->q));
    OK(tw_sort(d->q, keys.view));
    OK(tw_scan_exclusive(d->q, sums.view, keys.view, TW_SUM));
    OK(tw_reduce(d->q, total.view, keys.view, TW_SUM));
    tw_graph *graph = MADE(tw_graph_end(d->q));
    for (uint32_t step = 1; step < 1000; step *= 999) {
        for (uint32_t i = 0; i < N; i++)
            AT(uint32_t, keys, i) = i * 37 % N * step / 2;
        upload(&keys);
        OK(tw_graph_launch(d->q, graph));
        download(&sums);
        download(&total);
        uint32_t sum = 0;
        for (uint32_t i = 0; i < N; sum += i++ * step / 2)
            REQUIRE(AT(uint32_t, sums, i) == sum);
        REQUIRE(AT(uint32_t, total, 0) == sum);
    }
    tw_release(graph);
    download(&keys);
    FINISH(keys);
    FINISH(sums);
    FINISH(total);
}

const tw_check other_checks[] = {
    CHECK(histogram_even_bins),
    CHECK(histogram_is_exact_at_the_edges_of_wide_bins),
    CHECK(histogram_given_edges),
    CHECK(move_a_scatter_undoes_a_gather),
    CHECK(move_scatters_near_and_far),
    CHECK(move_sequences),
    CHECK(calls_take_large_elements),
    CHECK(calls_a_fault_names_its_line_and_hangs_nothing),
    CHECK(calls_a_graph_replays_them_on_new_data),
    {0},
};
