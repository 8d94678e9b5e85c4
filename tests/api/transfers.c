// Reads, writes, copies and fills.
#include "fixture.h"
#include "mock.h"

#include "kernels/types.h"

#include <stdlib.h>

static void check_host_types(device *d)
{
    float image[2][3] = {{1, 2, 3}, {4, 5, 6}}, turned[3][2];
    tw_buffer *floats = tw_buffer_new(d->accel, float, 2, 3);
    OK(tw_write(d->q, floats, image, 6));
    OK(tw_read(d->q, &turned, tw_view_transpose(floats, 0, 1), 6));
    cr_assert_arr_eq(turned, ((float[]){1, 4, 2, 5, 3, 6}), sizeof turned);
    OK(tw_write_bytes(d->q, floats, turned, sizeof turned));
    OK(tw_read(d->q, (void *)image, floats, 6));
    cr_assert_arr_eq(image, turned, sizeof image);

    const double doubles[1][2][3] = {{{0}}};
    float *rows[] = {image[0], image[1]};
    struct body bodies[2] = {{0}};
    REFUSED(tw_write(d->q, floats, doubles, 6), "the view holds float, but the host memory holds double");
    REFUSED(tw_write(d->q, floats, rows, 6), "the host memory holds a struct of size 8");
    REFUSED(tw_read(d->q, bodies, floats, 6), "the host memory holds a struct of size 12 and alignment 4");
    REFUSED(tw_write(d->q, floats, image, 5), "the view has 6 elements, but the count is 5");
    REFUSED(tw_read_bytes(d->q, image, floats, 6), "the view has 24 bytes, but the count is 6");
    REFUSED(tw_read(d->q, (float *)NULL, floats, 6), "the host pointer is NULL");
    REFUSED(tw_copy(d->q, floats, tw_view_cast(floats, int32_t)),
            "the destination holds float, but the source holds int32_t");
    REFUSED(tw_copy(d->q, floats, tw_view_index(floats, 0, 0)), "the destination has 6 elements, but the source has 3");
    tw_release(floats);
}

static void check_empty(device *d)
{
    tw_buffer *empty = MADE(tw_buffer_new(d->accel, float, 3, 0));
    OK(tw_write(d->q, empty, NULL, 0));
    OK(tw_fill(d->q, tw_view_step(empty, 0, -1), 1));
    OK(tw_copy(d->q, empty, tw_view_transpose(empty, 0, 1)));
    OK(tw_read(d->q, NULL, empty, 0));
    tw_release(empty);
}

static void check_fills(device *d)
{
    tw_buffer *bodies = tw_buffer_new(d->accel, struct body, 7), *bytes = tw_buffer_new(d->accel, uint8_t, 4);
    struct body got[7], one = {1, 2, 3};
    OK(tw_fill(d->q, bodies, one));
    OK(tw_fill(d->q, tw_view_step(bodies, 0, 3), TW_STRUCT((struct body){4, 5, 6})));
    OK(tw_read(d->q, got, bodies, 7));
    for (int i = 0; i < 7; i++)
        cr_assert(got[i].id == (i % 3 ? 3 : 6) && got[i].x == (i % 3 ? 1 : 4), "body %d", i);

    int next = 7;
    OK(tw_fill(d->q, tw_view_slice(bytes, 0, 1, 3), next++));
    cr_assert_eq(next, 8);
    HOLDS(d->q, tw_view_cast(bytes, int32_t), 0x07070700);
    OK(tw_fill(d->q, tw_view_cast(bytes, float), 2));
    HOLDS(d->q, tw_view_cast(bytes, int32_t), 0x40000000);
    REFUSED(tw_fill(d->q, bytes, 256), "the view wants uint8_t, got the integer 256");
    REFUSED(tw_fill(d->q, bytes, 1.0), "the view wants uint8_t, got a floating value");
    REFUSED(tw_fill(d->q, bodies, 0), "the view wants a struct of size 12");
    REFUSED(tw_fill(d->q, bodies, (struct padded){0}), "got a struct of size 16 and alignment 8");
    tw_release(bodies);
    tw_release(bytes);
}

static void check_asynchronous(device *d)
{
    enum { COUNT = 1 << 16 };
    tw_pinned *pinned = MADE(tw_pinned_new(d->accel, 2 * COUNT * sizeof(int32_t)));
    int32_t *sent = tw_pinned_data(pinned), *returned = sent + COUNT;
    for (int32_t i = 0; i < COUNT; i++)
        sent[i] = i;
    tw_buffer *buffer = tw_buffer_new(d->accel, int32_t, COUNT);
    OK(tw_write_async(d->q, buffer, sent, COUNT));
    OK(tw_read_async(d->q, returned, buffer, COUNT));
    tw_release(buffer);
    tw_event *event = tw_event_record(d->q);
    OK(tw_event_sync(event));
    cr_assert_arr_eq(returned, sent, COUNT * sizeof *sent);
    tw_release(event);
    tw_release(pinned);
}

static void check_between_accelerators(device *d)
{
    tw_accel *other = MADE(tw_accel_open("reference"));
    tw_buffer *here = counting(d->accel, 6), *there = tw_buffer_new(other, int32_t, 2, 3);
    OK(tw_copy(d->q, tw_view_transpose(there, 0, 1), tw_view_step(here, 0, -1)));
    HOLDS(tw_accel_stream(other), there, 5, 3, 1, 4, 2, 0);
    OK(tw_fill(d->q, tw_view_slice(here, 0, 0, 2), 9));
    OK(tw_copy(tw_accel_stream(other), there, here));
    HOLDS(tw_accel_stream(other), there, 9, 9, 2, 3, 4, 5);
    OK(tw_copy(d->q, tw_view_slice(here, 0, 3, 3), tw_view_index(there, 0, 0)));
    HOLDS(d->q, here, 9, 9, 2, 9, 9, 2);
    REFUSED(tw_fill(d->q, there, 1), "belongs to another accelerator (reference)");
    REFUSED(tw_copy(d->q, there, there), "belongs to another accelerator");
    tw_release(other);
    tw_release(here);
    tw_release(there);
}

DEVICE_TEST(transfers, move_what_they_are_given_and_refuse_the_rest)
{
    check_host_types(d);
    check_empty(d);
    check_fills(d);
    check_asynchronous(d);
    check_between_accelerators(d);
}

// ---- Random views, against a model of the buffer on the host ----

enum { SIDE = 6, CELLS = SIDE * SIDE * SIDE * SIDE, ROUNDS = 150 };

// A view of a 6 x 6 x 6 x 6 buffer whose dimensions have these lengths in some order.
static tw_view random_view(tw_buffer *buffer, const int64_t lengths[4], uint64_t *seed)
{
    tw_view view = tw_view_of(buffer);
    for (int d = 0; d < 4; d++) {
        int64_t step = lengths[d] <= SIDE / 2 && random_below(seed, 3) == 0 ? 2 : 1;
        view = tw_view_step(view, d, random_below(seed, 4) == 0 ? -step : step);
        int64_t start = (int64_t)random_below(seed, (uint64_t)(tw_view_dim(view, d) - lengths[d] + 1));
        view = tw_view_slice(view, d, start, lengths[d]);
    }
    return random_below(seed, 2) ? view : tw_view_transpose(view, random_below(seed, 4), random_below(seed, 4));
}

static char *element_at(char *model, const tw_view *view, int64_t index)
{
    int64_t offset = view->offset;
    for (int64_t d = view->rank - 1; d >= 0; index /= view->shape[d--])
        offset += index % view->shape[d] * view->strides[d];
    return model + offset;
}

static void transfer_at_random(device *d, tw_buffer *buffer, char *model, uint64_t *seed)
{
    int64_t lengths[4];
    for (int i = 0; i < 4; i++)
        lengths[i] = random_below(seed, 3) == 0 ? SIDE : 1 + (int64_t)random_below(seed, SIDE);
    tw_view to = random_view(buffer, lengths, seed), from = random_view(buffer, lengths, seed);
    size_t size = to.element.size, count = (size_t)tw_view_count(to);
    char *values = MADE(malloc(count * size));
    uint64_t kind = random_below(seed, 3);
    for (size_t i = 0; i < count * size; i++)
        values[i] = kind == 0 && i >= size ? values[i % size] : (char)random_below(seed, 256);
    if (kind == 0) {
        OK(tw_fill_arg(d->q, to, tw_arg_struct(values, size, to.element.align)));
    } else if (kind == 1) {
        OK(tw_write_bytes(d->q, to, values, count * size));
    } else {
        OK(tw_read_bytes(d->q, values, from, count * size));
        for (size_t i = 0; i < count; i++)
            if (memcmp(values + i * size, element_at(model, &from, (int64_t)i), size) != 0)
                cr_assert_fail("element %zu was read wrongly", i);
        OK(tw_copy(d->q, to, from));
    }
    for (size_t i = 0; i < count; i++)
        memcpy(element_at(model, &to, (int64_t)i), values + i * size, size);
    free(values);
}

static void check_random_views(device *d, uint32_t align, size_t size)
{
    const int64_t shape[] = {SIDE, SIDE, SIDE, SIDE};
    tw_buffer *buffer = MADE(tw_buffer_new_shaped(d->accel, (tw_element){TW_ELEMENT_STRUCT, align, size}, 4, shape));
    char *model = MADE(calloc(CELLS, size)), *got = MADE(malloc(CELLS * size));
    uint64_t seed = size;
    for (int round = 0; round < ROUNDS; round++) {
        transfer_at_random(d, buffer, model, &seed);
        OK(tw_read_bytes(d->q, got, buffer, CELLS * size));
        cr_assert_eq(memcmp(got, model, CELLS * size), 0, "elements of %zu bytes, round %d", size, round);
    }
    free(model);
    free(got);
    tw_release(buffer);
}

DEVICE_TEST(transfers, of_random_views_match_a_model)
{
    check_random_views(d, 4, 12);
    if (strcmp(d->info.backend, "opencl") != 0 || d->info.is_gpu) { // each width of word costs PoCL seconds
        check_random_views(d, 1, 3);
        check_random_views(d, 2, 2);
    }
}

static void without_compiler(device *d)
{
    check_fills(d);
    check_random_views(d, 4, 4);
}

Test(transfers, need_no_compiler)
{
    setenv("TWILL_CC", scratch_path("no-such-cc"), true);
    on_each_device("cpu", without_compiler);
    mock.has_no_compiler = true;
    on_each_device("mock", without_compiler);
    cr_assert_eq(mock.launches, 0);
}
