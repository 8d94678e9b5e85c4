// Histograms, gathers, scatters and sequences.
#include "rig.h"

__extension__ typedef __int128 wide;

static array new_counts(device *d, int64_t bins)
{
    array counts = NEW_ARRAY(d, uint32_t, bins);
    for (int64_t bin = 0; bin < bins; bin++)
        AT(uint32_t, counts, bin) = 0;
    return counts;
}

// Floating samples must be whole or beyond the bounds, and their bins a power of two wide.
static void check_even_bins(device *d, array samples, int64_t bins, double low, double high)
{
    array counts = new_counts(d, bins);
    OK(tw_histogram(d->q, counts.view, samples.view, low, high));
    for (int64_t i = 0; i < samples.count; i++)
        if (get(&samples, i) >= low && get(&samples, i) < high)
            AT(uint32_t, counts, (int64_t)(((wide)get(&samples, i) - (wide)low) * bins / ((wide)high - (wide)low)))++;
    FINISH(counts);
    FINISH(samples);
}

ALGORITHM_TEST(histogram, even_bins)
{
    int64_t n;
    EACH_SIZE(n, d, 2048, large_size(d, 1 << 22, 16384))
        check_even_bins(d, new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, -600, 600), 7, -500, 501);
    if (!is_thorough(d))
        return;
    check_even_bins(d, new_numbers(d, TW_ELEMENT(int32_t), 20000, DENSE, -600, 600), 5000, -500, 500);
    check_even_bins(d, new_keys(d, TW_ELEMENT(uint8_t), 20000, BACKWARD), 100, -44, 300);
    check_even_bins(d, new_keys(d, TW_ELEMENT(uint8_t), 100, DENSE), 3, 256, 300);
    check_even_bins(d, new_numbers(d, TW_ELEMENT(float), 20000, DENSE, -600, 600), 256, -512, 512);
}

ALGORITHM_TEST(histogram, is_exact_at_the_edges_of_wide_bins)
{
    enum { BINS = 1001 };
    array samples = NEW_ARRAY(d, int64_t, 2 * BINS);
    wide width = (wide)3 << 62;
    for (int64_t i = 0; i < samples.count; i++)
        AT(int64_t, samples, i) = (int64_t)(INT64_MIN + (width * (i / 2 + 1) + BINS - 1) / BINS - i % 2);
    send(&samples);
    check_even_bins(d, samples, BINS, -0x1p63, 0x1p62);
}

ALGORITHM_TEST(histogram, given_edges)
{
    static const float bounds[] = {-1e30f, -1, -0.0f, 1e-40f, 1e-40f, 2, 3e38f};
    array samples = new_keys(d, TW_ELEMENT(float), 20000, DENSE), edges = NEW_ARRAY(d, float, LENGTH(bounds));
    array counts = new_counts(d, edges.count - 1);
    memcpy(at(&edges, 0), bounds, sizeof bounds);
    send(&edges);
    OK(tw_histogram_edges(d->q, counts.view, samples.view, edges.view));
    for (int64_t i = 0; i < samples.count; i++)
        for (int64_t bin = 0; bin < counts.count; bin++)
            AT(uint32_t, counts, bin) +=
                AT(float, samples, i) >= bounds[bin] && AT(float, samples, i) < bounds[bin + 1];
    FINISH(counts);
    FINISH(edges);
    FINISH(samples);
}

ALGORITHM_TEST(move, a_scatter_undoes_a_gather)
{
    enum { N = 1001 };
    array in = new_spans(d, N, BACKWARD, 1000), indices = NEW_ARRAY(d, uint16_t, N);
    array gathered = NEW_ARRAY(d, span, N), scattered = NEW_ARRAY(d, span, N);
    for (int64_t i = 0; i < N; i++) {
        AT(uint16_t, indices, i) = (uint16_t)(i * 10 % N);
        AT(span, gathered, i) = AT(span, in, i * 10 % N);
        AT(span, scattered, i) = AT(span, in, i);
    }
    send(&indices);
    OK(tw_gather(d->q, gathered.view, in.view, indices.view));
    OK(tw_scatter(d->q, scattered.view, gathered.view, indices.view));
    FINISH(scattered);
    FINISH(gathered);
    FINISH(indices);
    FINISH(in);
}

ALGORITHM_TEST(move, sequences)
{
    for (size_t t = 0; t < scalar_count(d, 3); t++) {
        array out = new_array(d, scalars[t], 300, t == 1 ? BACKWARD : DENSE);
        OK(tw_sequence(d->q, out.view, 1, -3));
        for (int64_t i = 0; i < out.count; i++)
            set(&out, i, (long double)(1 - 3 * i));
        FINISH(out);
    }
}
