#include "rig.h"

#include <math.h>
#include <stdlib.h>

typedef bool precedes(const array *keys, int64_t a, int64_t b);

static bool ascending(const array *keys, int64_t a, int64_t b)
{
    return get(keys, a) < get(keys, b) || (isnan(get(keys, b)) && !isnan(get(keys, a)));
}

static bool descending(const array *keys, int64_t a, int64_t b)
{
    return get(keys, a) > get(keys, b) || (isnan(get(keys, b)) && !isnan(get(keys, a)));
}

static bool by_hash(const array *keys, int64_t a, int64_t b)
{
    return AT(span, *keys, a).hash < AT(span, *keys, b).hash;
}

static bool by_tens(const array *keys, int64_t a, int64_t b)
{
    return AT(int32_t, *keys, a) / 10 > AT(int32_t, *keys, b) / 10;
}

typedef struct {
    const array *keys;
    precedes *order;
} comparison;

static int compare_places(const void *first, const void *second, void *data)
{
    const comparison *c = data;
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return c->order(c->keys, a, b) ? -1 : c->order(c->keys, b, a) ? 1 : (a > b) - (a < b);
}

// Where each key comes from once those from `first` up to `end` are sorted stably. The caller frees it.
static int64_t *sorted_places(const array *keys, int64_t first, int64_t end, precedes *order)
{
    int64_t *places = new_memory(keys->d, (size_t)(end - first) * sizeof *places);
    for (int64_t i = first; i < end; i++)
        places[i - first] = i;
    qsort_r(places, (size_t)(end - first), sizeof *places, compare_places, &(comparison){keys, order});
    return places;
}

static void permute(array *a, int64_t first, int64_t end, const int64_t *places)
{
    size_t size = a->view.element.size;
    char *moved = new_memory(a->d, (size_t)(end - first) * size);
    for (int64_t i = first; i < end; i++)
        memcpy(moved + (size_t)(i - first) * size, at(a, places[i - first]), size);
    for (int64_t i = first; i < end; i++)
        memcpy(at(a, i), moved + (size_t)(i - first) * size, size);
    free(moved);
}

static void expect_sorted(array *keys, array *values, int64_t first, int64_t end, precedes *order)
{
    int64_t *places = sorted_places(keys, first, end, order);
    permute(keys, first, end, places);
    if (values)
        permute(values, first, end, places);
    free(places);
}

static void check_keys(tw_rig *d, array keys)
{
    OK(tw_sort(d->q, keys.view));
    expect_sorted(&keys, NULL, 0, keys.count, ascending);
    FINISH(keys);
}

static void check_pairs(tw_rig *d, array keys, array values, const tw_function *order, precedes *serial)
{
    OK(order == TW_ASCENDING ? tw_sort_pairs(d->q, keys.view, values.view)
                             : tw_sort_by(d->q, keys.view, values.view, order));
    expect_sorted(&keys, &values, 0, keys.count, serial);
    FINISH(keys);
    FINISH(values);
}

static array new_values(tw_rig *d, int64_t n)
{
    return new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, 0, INT32_MAX);
}

// Multiples of `step`, from 0.
static array new_sequence(tw_rig *d, int64_t n, int64_t step)
{
    array a = NEW_ARRAY(d, int32_t, n);
    for (int64_t i = 0; i < n; i++)
        AT(int32_t, a, i) = (int32_t)(i * step);
    upload(&a);
    return a;
}

// The edges are those of teams with 32 and 48 KiB of group memory, of the CPU, and when wide, of few tiles on 132
// units.
static void sort_floats_at_every_edge(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 4, 16, 32, 256, 1024, 3584, 4096, 7168, 8192, 16384, large_size(d, 8192 * 264, 32768))
        check_keys(d, new_keys(d, TW_ELEMENT(float), n, DENSE));
}

static void sort_pairs_at_every_edge(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 4, 16, 256, 1024, 3584, 4096, 8192, large_size(d, 8192 * 264, 16384))
        check_pairs(d, new_keys(d, TW_ELEMENT(int32_t), n, DENSE), new_values(d, n), TW_ASCENDING, ascending);
}

static void sort_types_directions_and_layouts(tw_rig *d)
{
    for (size_t t = 0; t < scalar_count(d, 3); t++) {
        int64_t n = t % 3 == 1 ? 1000 : 7000;
        check_pairs(d, new_keys(d, scalars[t], n, DENSE), new_values(d, n), TW_DESCENDING, descending);
    }
    if (!is_thorough(d))
        return;
    check_keys(d, new_keys(d, TW_ELEMENT(double), 5000, BACKWARD));
    check_pairs(d, new_keys(d, TW_ELEMENT(int32_t), 5000, TRANSPOSED), new_spans(d, 5000, BACKWARD, 9), TW_ASCENDING,
                ascending);
}

// A GPU only counts bytes that have no values, and small structs move with their keys.
static void sort_narrow_keys(tw_rig *d)
{
    array keys = new_numbers(d, TW_ELEMENT(int8_t), 17001, DENSE, -128, 100);
    OK(tw_sort_by(d->q, keys.view, TW_NONE, TW_DESCENDING));
    expect_sorted(&keys, NULL, 0, keys.count, descending);
    FINISH(keys);
    if (!is_thorough(d))
        return;
    check_keys(d, new_keys(d, TW_ELEMENT(int8_t), real_size(d, 140000, 8193), BACKWARD));
    check_pairs(d, new_keys(d, TW_ELEMENT(int16_t), 7000, DENSE), new_spans(d, 7000, DENSE, 9), TW_ASCENDING,
                ascending);
}

// With 32 KiB of group memory a tile has 512 of these, which is so few that a team takes two.
static void sort_bytes_with_long_values(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 512, 1024, 2560) {
        array values = new_array(d, (tw_element){TW_ELEMENT_STRUCT, 4, 20}, n, DENSE);
        for (int64_t i = 0; i < n; i++)
            AT(int32_t, values, i) = (int32_t)i;
        upload(&values);
        check_pairs(d, new_keys(d, TW_ELEMENT(int8_t), n, DENSE), values, TW_ASCENDING, ascending);
    }
}

static void sort_skips_the_digits_that_all_keys_share(tw_rig *d)
{
    static const uint32_t masks[] = {0xff00ffff, 0, 0xff, 0xffff, 0xff00, 0x80000000, 0x00100100};
    for (size_t m = 0; m < (is_thorough(d) ? TW_COUNT(masks) : 1); m++) {
        array keys = new_keys(d, TW_ELEMENT(int32_t), real_size(d, 5000 + 4000 * (int64_t)m, 5000), DENSE);
        for (int64_t i = 0; i < keys.count; i++)
            AT(uint32_t, keys, i) = (AT(uint32_t, keys, i) & masks[m]) ^ 0x12345678;
        upload(&keys);
        check_pairs(d, keys, new_values(d, keys.count), TW_ASCENDING, ascending);
    }
}

// Most keys share their high digits with many others, and a few lie far off.
static array new_skewed_keys(tw_rig *d, tw_element element, int64_t n)
{
    array keys = new_keys(d, element, n, DENSE);
    for (int64_t i = 0; i < n; i++) {
        uint64_t bits = next_random(d, UINT64_MAX) >> (64 - 8 * element.size + next_random(d, 8 * element.size));
        memcpy(at(&keys, i), &bits, element.size);
    }
    upload(&keys);
    return keys;
}

static void sort_skewed_and_ordered_keys(tw_rig *d)
{
    int64_t n = real_size(d, 150000, 2000);
    check_pairs(d, new_skewed_keys(d, TW_ELEMENT(int32_t), n), new_values(d, n), TW_ASCENDING, ascending);
    if (!is_thorough(d) || d->interprets)
        return;
    check_pairs(d, new_skewed_keys(d, TW_ELEMENT(int64_t), n), new_values(d, n), TW_DESCENDING, descending);
    // In order, but for a step down at one of the CPU's tile edges.
    for (int64_t step = 16383; step <= 16385; step++) {
        array keys = NEW_ARRAY(d, int32_t, 20000);
        for (int64_t i = 0; i < keys.count; i++)
            set(&keys, i, (long double)(i < step ? i : i - 2));
        upload(&keys);
        check_pairs(d, keys, new_values(d, keys.count), TW_ASCENDING, ascending);
    }
}

static void sort_by_a_users_order(tw_rig *d)
{
    tw_function *tens = function_named(d, "by_tens"), *hash = function_named(d, "by_hash");
    int64_t n;
    EACH_SIZE(n, d, 4, 11, 1024, 2816, large_size(d, 2816 * 128, 8448))
        check_pairs(d, new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, -9000, 9000), new_values(d, n), tens, by_tens);
    if (is_thorough(d)) {
        array keys = new_spans(d, 9001, BACKWARD, 500);
        OK(tw_sort_by(d->q, keys.view, TW_NONE, hash));
        expect_sorted(&keys, NULL, 0, keys.count, by_hash);
        FINISH(keys);
    }
    tw_release(tens);
    tw_release(hash);
}

static void sort_indices(tw_rig *d)
{
    array keys = new_keys(d, TW_ELEMENT(int32_t), 5000, DENSE), indices = NEW_ARRAY(d, int32_t, keys.count);
    OK(tw_argsort(d->q, indices.view, keys.view, TW_DESCENDING));
    int64_t *places = sorted_places(&keys, 0, keys.count, descending);
    for (int64_t i = 0; i < keys.count; i++)
        AT(int32_t, indices, i) = (int32_t)places[i];
    free(places);
    FINISH(indices);
    FINISH(keys);
}

static void check_top(tw_rig *d, array keys, int64_t k, bool has_indices, const tw_function *order, precedes *serial)
{
    array top = new_array(d, keys.view.element, k, DENSE), indices = NEW_ARRAY(d, int32_t, k);
    OK(tw_top_k(d->q, top.view, has_indices ? indices.view : TW_NONE, keys.view, order));
    int64_t *places = sorted_places(&keys, 0, keys.count, serial);
    for (int64_t i = 0; i < k; i++) {
        memcpy(at(&top, i), at(&keys, places[i]), keys.view.element.size);
        if (has_indices)
            AT(int32_t, indices, i) = (int32_t)places[i];
    }
    free(places);
    FINISH(indices);
    FINISH(top);
    FINISH(keys);
}

static void sort_the_first_few(tw_rig *d)
{
    check_top(d, new_keys(d, TW_ELEMENT(int32_t), 5003, DENSE), 37, true, TW_DESCENDING, descending);
    if (!is_thorough(d))
        return;
    int64_t n;
    EACH_SIZE(n, d, 1024, real_size(d, 32768, 2048)) {
        array keys = new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, 0, n / 8 + 1);
        if (n % 2) // the first lies after the last whole block
            set(&keys, n - 1, -1);
        upload(&keys);
        check_top(d, keys, n < 2 ? n : 1 + n % 3 * (n / 100), true, TW_ASCENDING, ascending);
    }
    // From here a GPU narrows the keys too, by blocks that have many items, a few, and one.
    for (n = 65535; n <= 65537; n++)
        check_top(d, new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, 0, n % 2 ? 50 : n), 3, true, TW_DESCENDING,
                  descending);
    check_top(d, new_keys(d, TW_ELEMENT(float), large_size(d, 3000001, 66001), DENSE), 2000, false, TW_ASCENDING,
              ascending);
    check_top(d, new_keys(d, TW_ELEMENT(float), 5003, DENSE), 400, false, TW_ASCENDING, ascending);
    tw_function *tens = function_named(d, "by_tens");
    check_top(d, new_numbers(d, TW_ELEMENT(int32_t), 3001, DENSE, 0, 900), 50, true, tens, by_tens);
    check_top(d, new_numbers(d, TW_ELEMENT(int32_t), 66001, DENSE, 0, 9000), 50, true, tens, by_tens);
    tw_release(tens);
}

// Keys in order leave the most candidates, and equal keys the most ties.
static void sort_the_first_few_of_rising_and_equal_keys(tw_rig *d)
{
    enum { N = 5003, K = 60 };
    for (int64_t rise = 0; rise < 2; rise++) {
        for (int is_falling = 0; is_falling < 2; is_falling++) {
            array keys = new_sequence(d, N, rise);
            check_top(d, keys, K, true, is_falling ? TW_DESCENDING : TW_ASCENDING, is_falling ? descending : ascending);
        }
    }
}

static void check_segments(tw_rig *d, array keys, array *values, array offsets, const tw_function *order,
                           precedes *serial)
{
    OK(tw_sort_segments(d->q, keys.view, values ? values->view : TW_NONE, offsets.view, order));
    for (int64_t s = 0; s + 1 < offsets.count; s++)
        expect_sorted(&keys, values, AT(int32_t, offsets, s), AT(int32_t, offsets, s + 1), serial);
    FINISH(keys);
    if (values)
        FINISH(*values);
    FINISH(offsets);
}

static void sort_segments(tw_rig *d)
{
    int64_t n = large_size(d, 1 << 20, real_size(d, 40000, 6000));
    for (int64_t segments = 3; segments <= n; segments *= is_thorough(d) ? 40 : n + 1) {
        array keys =
            segments == 3 ? new_skewed_keys(d, TW_ELEMENT(int32_t), n) : new_keys(d, TW_ELEMENT(int32_t), n, DENSE);
        array values = new_values(d, n), offsets = new_offsets(d, segments, 40, n - 40);
        if (segments == 3) { // two long ones meet within a tile
            AT(int32_t, offsets, 1) = 90;
            AT(int32_t, offsets, 2) = (int32_t)n / 2;
            upload(&offsets);
        }
        check_segments(d, keys, &values, offsets, TW_ASCENDING, ascending);
    }
}

// The edges are those of first runs, of short segments, of the CPU's tiles, and of a team's with one to three passes.
static void sort_segments_at_every_edge(tw_rig *d)
{
    if (!is_thorough(d))
        return;
    int64_t n;
    array offsets = new_offsets_around(d, (int64_t[]){2, 8, 2816, 16, 512, 5632, large_size(d, 11264, 1), 0}, 100, &n);
    array values = new_values(d, n);
    check_segments(d, new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, -200, 200), &values, offsets, TW_ASCENDING,
                   ascending);
    tw_function *tens = function_named(d, "by_tens");
    offsets = new_offsets_around(d, (int64_t[]){4, 16, 32, 512, 1024, real_size(d, 4096, 1), 0}, INT32_MAX, &n);
    check_segments(d, new_numbers(d, TW_ELEMENT(int32_t), n, DENSE, -900, 900), NULL, offsets, tens, by_tens);
    tw_release(tens);
    // A short segment lies across the end of a team's window at each place, or stops at it.
    EACH_SIZE(n, d, 1408) {
        offsets = NEW_ARRAY(d, int32_t, 3);
        for (int64_t s = 0; s < 3; s++)
            set(&offsets, s, (long double)(s ? n + 512 * (s - 1) : n - n / 4));
        upload(&offsets);
        values = new_values(d, n + 512);
        check_segments(d, new_keys(d, TW_ELEMENT(int32_t), n + 512, DENSE), &values, offsets, TW_DESCENDING,
                       descending);
    }
    for (size_t t = 0; d->depth == TW_DEPTH_WIDE && t < 3; t++) {
        offsets = new_offsets_around(d, (int64_t[]){2, 8, 16, 320, 512, 2816, 9000, 0}, 100, &n);
        values = new_spans(d, n, DENSE, 9);
        check_segments(d, new_keys(d, scalars[t], n, BACKWARD), &values, offsets, TW_DESCENDING, descending);
    }
}

// A CPU leaves a batch alone if its keys fall only where segments begin. Here they do so at most beginnings, some of
// which are of empty segments too, and at one other place unless `spoilt` is past the end.
static void sort_segments_that_are_nearly_in_order(tw_rig *d)
{
    enum { SEGMENTS = 24, LENGTH = 10, N = SEGMENTS * 3 / 4 * LENGTH };
    static const int64_t spoilt[] = {1, LENGTH - 1, LENGTH + 1, N / 2 + 3, N - 1, N};
    for (size_t k = 0; k < (is_thorough(d) ? TW_COUNT(spoilt) : 1); k++) {
        array offsets = NEW_ARRAY(d, int32_t, SEGMENTS + 1), keys = NEW_ARRAY(d, int32_t, N);
        for (int32_t s = 0; s <= SEGMENTS; s++)
            AT(int32_t, offsets, s) = s * 3 / 4 * LENGTH;
        for (int32_t i = 0; i < N; i++)
            AT(int32_t, keys, i) = i == spoilt[k] ? -1 : i % LENGTH + i / LENGTH % 5 / 4 * LENGTH;
        upload(&offsets);
        upload(&keys);
        array values = new_values(d, N);
        check_segments(d, keys, &values, offsets, TW_ASCENDING, ascending);
    }
}

// A CPU sorts batches of short segments, from 128 keys to below 1024, and `longest` passes its limit for each type.
static void sort_many_short_segments(tw_rig *d)
{
    for (size_t kind = 0; kind < 2 * scalar_count(d, 4); kind++) {
        bool has_values = kind % 2;
        for (int64_t longest = 1; longest < 200; longest = 3 * longest + 2) {
            enum { SEGMENTS = 150 };
            array offsets = NEW_ARRAY(d, int32_t, SEGMENTS + 1);
            int64_t n = AT(int32_t, offsets, 0) = 3;
            for (int64_t s = 1; s <= SEGMENTS; s++)
                AT(int32_t, offsets, s) = (int32_t)(n += (int64_t)next_random(d, (uint64_t)longest + 2));
            upload(&offsets);
            array values = new_values(d, n + 2);
            check_segments(d, new_keys(d, scalars[kind / 2], n + 2, DENSE), has_values ? &values : NULL, offsets,
                           TW_DESCENDING, descending);
            if (!has_values)
                FINISH(values);
        }
    }
}

// A GPU first keeps a bit for each key in the spare keys, if there are enough of those.
static void sort_segments_of_bytes(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 4, 32, 6000)
        check_segments(d, new_keys(d, TW_ELEMENT(int8_t), n, DENSE), NULL, new_offsets(d, 5, 0, n), TW_ASCENDING,
                       ascending);
}

// Each key is its own first index and has that for a value, so sorting again must give back the sequence.
static void check_no_loss(tw_rig *d, const tw_function *order, int64_t n, const array *offsets)
{
    array keys = new_sequence(d, n, 1), values = new_sequence(d, n, 1);
    OK(offsets ? tw_sort_segments(d->q, keys.view, values.view, offsets->view, order)
               : tw_sort_by(d->q, keys.view, values.view, order));
    OK(tw_sort_pairs(d->q, keys.view, values.view));
    FINISH(keys);
    FINISH(values);
}

static void check_no_loss_in_merge(tw_rig *d, const tw_function *order, int64_t n)
{
    array keys = new_sequence(d, n, 1), out = NEW_ARRAY(d, int32_t, n);
    memcpy(out.image, keys.image, keys.image_size);
    OK(tw_merge(d->q, out.view, tw_view_slice(keys.view, 0, 0, n / 3), tw_view_slice(keys.view, 0, n / 3, n - n / 3),
                order));
    OK(tw_sort(d->q, out.view));
    FINISH(out);
    FINISH(keys);
}

// Each key is its own index, and no two of the first may be the same.
static void check_top_invents_nothing(tw_rig *d, const tw_function *order)
{
    enum { N = 9001, K = 200 };
    array keys = new_sequence(d, N, 1), top = NEW_ARRAY(d, int32_t, K), indices = NEW_ARRAY(d, int32_t, K);
    OK(tw_top_k(d->q, top.view, indices.view, keys.view, order));
    OK(tw_sort_pairs(d->q, top.view, indices.view));
    download(&top);
    for (int64_t i = 0; i < K; i++) {
        REQUIRE(AT(int32_t, top, i) > (i ? AT(int32_t, top, i - 1) : -1) && AT(int32_t, top, i) < N);
        AT(int32_t, indices, i) = AT(int32_t, top, i);
    }
    FINISH(indices);
    FINISH(top);
    FINISH(keys);
}

static void sort_loses_nothing_by_an_order_that_contradicts_itself(tw_rig *d)
{
    if (!is_thorough(d))
        return;
    static const char *const names[] = {"by_chance", "mostly_rising"};
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        tw_function *order = function_named(d, names[i]);
        int64_t n;
        check_no_loss(d, order, 1000, NULL);
        check_no_loss(d, order, 9001, NULL);
        check_no_loss(d, order, real_size(d, 200003, 17500), NULL);
        check_no_loss_in_merge(d, order, 9001);
        check_no_loss_in_merge(d, order, 33333);
        check_top_invents_nothing(d, order);
        array offsets = new_offsets_around(d, (int64_t[]){9, 40, 500, real_size(d, 30000, 3000), 0}, INT32_MAX, &n);
        check_no_loss(d, order, n, &offsets);
        FINISH(offsets);
        tw_release(order);
    }
}

static void merge_is_stable_at_every_edge(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 11, 1024, 2816, large_size(d, 2816 * 128, 5632)) {
        int64_t cut = n % 3 == 0 ? n : n / 3;
        array keys = new_keys(d, TW_ELEMENT(float), n, DENSE), values = new_values(d, n);
        array out = NEW_ARRAY(d, float, n), out_values = NEW_ARRAY(d, int32_t, n);
        expect_sorted(&keys, NULL, 0, cut, descending);
        expect_sorted(&keys, NULL, cut, n, descending);
        upload(&keys);
        OK(tw_merge_pairs(d->q, out.view, out_values.view, tw_view_slice(keys.view, 0, 0, cut),
                          tw_view_slice(values.view, 0, 0, cut), tw_view_slice(keys.view, 0, cut, n - cut),
                          tw_view_slice(values.view, 0, cut, n - cut), TW_DESCENDING));
        memcpy(out.image, keys.image, keys.image_size);
        memcpy(out_values.image, values.image, values.image_size);
        expect_sorted(&out, &out_values, 0, n, descending);
        FINISH(out);
        FINISH(out_values);
        FINISH(keys);
        FINISH(values);
    }
}

// With no values a team's tiles are longer. A CPU merges integers as their ranks, and many tiles' cuts take a launch.
static void merge_keys_alone_at_every_edge(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 19, 4864, real_size(d, 16384, 9728)) {
        int64_t cut = n / 3;
        array keys = new_keys(d, TW_ELEMENT(int16_t), n, DENSE), out = NEW_ARRAY(d, int16_t, n);
        expect_sorted(&keys, NULL, 0, cut, descending);
        expect_sorted(&keys, NULL, cut, n, descending);
        upload(&keys);
        OK(tw_merge(d->q, out.view, tw_view_slice(keys.view, 0, 0, cut), tw_view_slice(keys.view, 0, cut, n - cut),
                    TW_DESCENDING));
        memcpy(out.image, keys.image, keys.image_size);
        expect_sorted(&out, NULL, 0, n, descending);
        FINISH(out);
        FINISH(keys);
    }
}

// A CPU merges floats by their ordinals, but for the tiles that have a -0 or a NaN.
static void merge_floats_alone(tw_rig *d)
{
    for (int is_falling = 0; is_falling < 2; is_falling++) {
        precedes *serial = is_falling ? descending : ascending;
        int64_t n = 8000 + 900 * is_falling, cut = n / 3;
        array keys = new_keys(d, TW_ELEMENT(float), n, DENSE), out = NEW_ARRAY(d, float, n);
        expect_sorted(&keys, NULL, 0, cut, serial);
        expect_sorted(&keys, NULL, cut, n, serial);
        upload(&keys);
        OK(tw_merge(d->q, out.view, tw_view_slice(keys.view, 0, 0, cut), tw_view_slice(keys.view, 0, cut, n - cut),
                    is_falling ? TW_DESCENDING : TW_ASCENDING));
        memcpy(out.image, keys.image, keys.image_size);
        expect_sorted(&out, NULL, 0, n, serial);
        FINISH(out);
        FINISH(keys);
    }
}

static void merge_in_place_by_a_users_order(tw_rig *d)
{
    tw_function *hash = function_named(d, "by_hash");
    array keys = new_spans(d, 5000, DENSE, 100);
    expect_sorted(&keys, NULL, 0, 3000, by_hash);
    expect_sorted(&keys, NULL, 3000, 5000, by_hash);
    upload(&keys);
    OK(tw_merge(d->q, keys.view, tw_view_slice(keys.view, 0, 0, 3000), tw_view_slice(keys.view, 0, 3000, 2000), hash));
    expect_sorted(&keys, NULL, 0, 5000, by_hash);
    FINISH(keys);
    tw_release(hash);
}

static void search_lower_and_upper_bounds(tw_rig *d)
{
    enum { QUERIES = 200 };
    int64_t n;
    EACH_SIZE(n, d, 4, 512) {
        array all = new_keys(d, TW_ELEMENT(float), n + QUERIES, DENSE);
        array lower = NEW_ARRAY(d, int32_t, QUERIES), upper = NEW_ARRAY(d, int32_t, QUERIES);
        expect_sorted(&all, NULL, QUERIES, all.count, ascending);
        upload(&all);
        tw_view queries = tw_view_slice(all.view, 0, 0, QUERIES), sorted = tw_view_slice(all.view, 0, QUERIES, n);
        OK(tw_lower_bound(d->q, lower.view, sorted, queries, TW_ASCENDING));
        OK(tw_upper_bound(d->q, upper.view, sorted, queries, TW_ASCENDING));
        for (int64_t q = 0; q < QUERIES; q++) {
            AT(int32_t, lower, q) = AT(int32_t, upper, q) = 0;
            for (int64_t i = QUERIES; i < all.count; i++) {
                AT(int32_t, lower, q) += ascending(&all, i, q);
                AT(int32_t, upper, q) += !ascending(&all, q, i);
            }
        }
        FINISH(lower);
        FINISH(upper);
        FINISH(all);
    }
}

// From 2^18 keys, a GPU searches a tree. The queries rise, so one walk answers them all.
static void search_many_keys(tw_rig *d)
{
    for (int64_t more = -1; more <= 1 && is_thorough(d); more++) {
        int64_t n = (more < 1 ? 1 << 18 : large_size(d, 1 << 22, 1 << 18) + 4096 + 256 + 16) + more;
        array sorted = NEW_ARRAY(d, int32_t, n), queries = NEW_ARRAY(d, int32_t, n / 30);
        array lower = NEW_ARRAY(d, int32_t, queries.count), upper = NEW_ARRAY(d, int32_t, queries.count);
        int32_t key = 0;
        for (int64_t i = 0; i < n; i++)
            AT(int32_t, sorted, i) = key += next_random(d, 16) ? 0 : 1 + (int32_t)next_random(d, 2);
        for (int64_t q = 0; q < queries.count; q++)
            AT(int32_t, queries, q) = (int32_t)((key + 8) * q / queries.count - 1);
        upload(&sorted);
        upload(&queries);
        OK(tw_lower_bound(d->q, lower.view, sorted.view, queries.view, TW_ASCENDING));
        OK(tw_upper_bound(d->q, upper.view, sorted.view, queries.view, TW_ASCENDING));
        for (int32_t q = 0, before = 0, through = 0; q < queries.count; q++) {
            while (before < n && AT(int32_t, sorted, before) < AT(int32_t, queries, q))
                before++;
            while (through < n && AT(int32_t, sorted, through) <= AT(int32_t, queries, q))
                through++;
            AT(int32_t, lower, q) = before;
            AT(int32_t, upper, q) = through;
        }
        FINISH(lower);
        FINISH(upper);
        FINISH(queries);
        FINISH(sorted);
    }
}

const tw_check sort_checks[] = {
    CHECK(sort_floats_at_every_edge),
    CHECK(sort_pairs_at_every_edge),
    CHECK(sort_types_directions_and_layouts),
    CHECK(sort_narrow_keys),
    CHECK(sort_bytes_with_long_values),
    CHECK(sort_skips_the_digits_that_all_keys_share),
    CHECK(sort_skewed_and_ordered_keys),
    CHECK(sort_by_a_users_order),
    CHECK(sort_indices),
    CHECK(sort_the_first_few),
    CHECK(sort_the_first_few_of_rising_and_equal_keys),
    CHECK(sort_segments),
    CHECK(sort_segments_at_every_edge),
    CHECK(sort_segments_that_are_nearly_in_order),
    CHECK(sort_many_short_segments),
    CHECK(sort_segments_of_bytes),
    CHECK(sort_loses_nothing_by_an_order_that_contradicts_itself),
    CHECK(merge_is_stable_at_every_edge),
    CHECK(merge_keys_alone_at_every_edge),
    CHECK(merge_floats_alone),
    CHECK(merge_in_place_by_a_users_order),
    CHECK(search_lower_and_upper_bounds),
    CHECK(search_many_keys),
    {0},
};
