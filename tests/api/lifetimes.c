// Anything can be released at any time.
#include "fixture.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static uint32_t rounds(const device *d)
{
    return interprets(d) ? 10 : 2000000;
}

static void check_reader_keeps_its_data(device *d, tw_kernel *slow_copy)
{
    tw_stream *reader = tw_stream_new(d->accel);
    tw_buffer *to = tw_buffer_new(d->accel, int32_t, 4), *from = tw_buffer_new(d->accel, int32_t, 4);
    int32_t source[] = {5, 6, 7, 8};
    OK(tw_launch(reader, slow_copy, TW_GRID(4), to, from, rounds(d)));
    OK(tw_write(reader, from, source, 4));
    memset(source, 0, sizeof source);
    OK(tw_launch(reader, slow_copy, TW_GRID(4), to, from, rounds(d)));
    tw_release(from);
    for (int i = 0; i < 8; i++) {
        tw_buffer *next = tw_buffer_new(d->accel, int32_t, 4);
        HOLDS(d->q, next, 0, 0, 0, 0);
        OK(tw_fill(d->q, next, -1));
        OK(tw_sync(d->q));
        tw_release(next);
    }
    HOLDS(reader, to, 5, 6, 7, 8);
    tw_release(to);
    tw_release(reader);
}

static void check_pool_shows_no_old_data(device *d)
{
    const int64_t sizes[] = {1, 255, 4099, 3 << 20};
    for (size_t i = 0; i < 2 * LENGTH(sizes); i++) {
        int64_t size = sizes[i / 2];
        uint8_t *got = MADE(malloc((size_t)size));
        tw_buffer *buffer = tw_buffer_new(d->accel, uint8_t, size);
        OK(tw_read(d->q, got, buffer, size));
        cr_assert(got[0] == 0 && memcmp(got, got + 1, (size_t)size - 1) == 0, "%ld bytes", size);
        OK(tw_fill(d->q, buffer, 0xab));
        tw_release(buffer);
        OK(tw_sync(d->q));
        free(got);
    }
    tw_accel_trim(d->accel);
}

DEVICE_TEST(lifetimes, memory_is_used_again_only_when_its_work_has_ended)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    check_reader_keeps_its_data(d, tw_program_kernel(program, "slow_copy"));
    check_pool_shows_no_old_data(d);
    tw_release(program);
}

enum { HANDLES = 9 };

// Makes one of everything, with work in flight on both streams, a fault not yet reported and a recording left open.
static void make_busy(const device *d, void *handles[HANDLES])
{
    tw_accel *accel = open_again(d);
    tw_stream *own = tw_accel_stream(accel), *q = tw_stream_new(accel);
    tw_program *program = load(accel, "basics.c", NULL);
    tw_kernel *slow_copy = tw_program_kernel(program, "slow_copy");
    tw_buffer *to = counting(accel, 4), *from = counting(accel, 4);
    tw_pinned *pinned = tw_pinned_new(accel, 4 * sizeof(int32_t));
    OK(tw_graph_begin(q));
    OK(tw_launch(q, slow_copy, TW_GRID(4), to, from, rounds(d) / 4));
    tw_graph *graph = tw_graph_end(q);
    OK(tw_graph_launch(own, graph));
    tw_event *event = tw_event_record(own);
    OK(tw_stream_wait(q, event));
    OK(tw_launch(q, slow_copy, TW_GRID(5), to, from, rounds(d) / 4));
    OK(tw_read_async(q, (int32_t *)tw_pinned_data(pinned), to, 4));
    OK(tw_graph_begin(own));
    OK(tw_fill(own, from, 1));
    tw_release(own);
    tw_release(slow_copy);
    memcpy(handles, (void *[]){accel, q, program, to, from, pinned, graph, event, NULL}, HANDLES * sizeof(void *));
}

static void *release_all(void *handles)
{
    for (int i = 0; i < HANDLES; i++)
        tw_release(((void **)handles)[i]);
    return NULL;
}

DEVICE_TEST(lifetimes, any_order_of_release_from_any_thread)
{
    uint64_t seed = 8;
    for (int round = 0; round < (interprets(d) ? 60 : 6); round++) {
        void *handles[HANDLES];
        make_busy(d, handles);
        for (uint64_t i = 1; round > 0 && i < HANDLES; i++) {
            void *moved = handles[i], **place = &handles[random_below(&seed, i + 1)];
            handles[i] = *place;
            *place = moved;
        }
        pthread_t thread;
        if (round % 2)
            cr_assert(pthread_create(&thread, NULL, release_all, handles) == 0 && pthread_join(thread, NULL) == 0);
        else
            release_all(handles);
        cr_assert_eq(tw_last_error()->status, TW_OK, "%s", tw_last_error()->message);
    }
}

HOST_TEST(lifetimes, objects_outlast_their_accelerators_handle)
{
    tw_stream *q = tw_stream_new(d->accel);
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_buffer *values = counting(d->accel, 3);
    tw_release(d->accel);
    d->accel = NULL;
    OK(tw_launch(q, tw_program_kernel(program, "add"), TW_GRID(3), 5, values));
    tw_release(program);
    HOLDS(q, tw_view_step(values, 0, -1), 7, 6, 5);
    tw_release(q);
    tw_release(values);
}

#define LOADED(library, function) ((__typeof__(function) *)MADE(dlsym(library, #function)))

// The fill is large enough to start the accelerator's threads, whose code must stay.
Test(lifetimes, objects_outlast_a_dlclose_of_the_library)
{
    const int64_t count = 1 << 22;
    void *library = MADE(dlopen(SHARED_LIBRARY, RTLD_NOW | RTLD_LOCAL));
    tw_accel *accel = MADE(LOADED(library, tw_accel_open)("cpu"));
    tw_stream *q = LOADED(library, tw_accel_stream)(accel);
    tw_buffer *values = MADE(LOADED(library, tw_buffer_new_shaped)(accel, TW_ELEMENT(int32_t), 1, &count));
    tw_view all = LOADED(library, tw_view_of)(values);
    cr_assert_eq(LOADED(library, tw_fill_arg)(q, all, TW_ARG(7)), TW_OK);
    cr_assert_eq(dlclose(library), 0);

    library = MADE(dlopen(SHARED_LIBRARY, RTLD_NOW | RTLD_LOCAL));
    int32_t last = 0;
    tw_view end = LOADED(library, tw_view_index)(all, 0, count - 1);
    cr_assert_eq(LOADED(library, tw_read_bytes)(q, &last, end, sizeof last), TW_OK);
    cr_assert_eq(last, 7);
    LOADED(library, tw_release)(accel);
    LOADED(library, tw_release)(values);
    cr_assert_eq(dlclose(library), 0);
}
