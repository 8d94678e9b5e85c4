// Streams, events and graphs.
#include "fixture.h"
#include "mock.h"

#include <stdlib.h>

static void check_events(device *d, tw_program *program)
{
    tw_stream *other = MADE(tw_stream_new(d->accel));
    cr_assert_eq(tw_stream_accel(other), d->accel);
    tw_buffer *from = counting(d->accel, 4), *to = tw_buffer_new(d->accel, int32_t, 4);
    tw_event *start = MADE(tw_event_record(other));
    OK(tw_launch(other, tw_program_kernel(program, "slow_copy"), TW_GRID(4), to, from, interprets(d) ? 1000 : 3000000));
    tw_event *end = MADE(tw_event_record(other));
    OK(tw_stream_wait(d->q, end));
    HOLDS(d->q, to, 0, 1, 2, 3);
    cr_assert(tw_event_done(end));
    tw_release(other);
    double milliseconds = -1;
    OK(tw_event_elapsed(start, end, &milliseconds));
    cr_assert_gt(milliseconds, 0);

    tw_accel *second = MADE(tw_accel_open("reference"));
    tw_event *foreign = tw_event_record(tw_accel_stream(second));
    OK(tw_stream_wait(d->q, foreign));
    REFUSED(tw_event_elapsed(start, foreign, &milliseconds), "different accelerators");
    void *handles[] = {second, foreign, start, end, from, to};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

static tw_graph *record_steps(device *d, tw_kernel *add, tw_buffer *values)
{
    tw_buffer *spare = tw_buffer_new(d->accel, int32_t, 4);
    int32_t host[4];
    OK(tw_graph_begin(d->q));
    OK(tw_launch(d->q, add, TW_GRID(4), 10, values));
    OK(tw_copy(d->q, spare, tw_view_step(values, 0, -1)));
    OK(tw_copy(d->q, values, spare));
    OK(tw_copy(d->q, tw_view_slice(values, 0, 1, 2), tw_view_slice(values, 0, 0, 2)));
    REFUSED(tw_launch(d->q, add, TW_GRID(4), 1.5, values), "got a floating value");
    REFUSED(tw_read(d->q, host, values, 4), "the stream is recording a graph");
    REFUSED(tw_write(d->q, values, host, 4), "the stream is recording a graph");
    REFUSED(tw_sync(d->q), "the stream is recording a graph");
    REFUSED(tw_graph_begin(d->q), "the stream is recording a graph");
    NOT_MADE(tw_event_record(d->q), TW_ERR_ARGUMENT, "the stream is recording a graph");
    tw_release(spare);
    return MADE(tw_graph_end(d->q));
}

static void check_graphs(device *d, tw_program *program)
{
    tw_buffer *values = counting(d->accel, 4);
    tw_graph *graph = record_steps(d, tw_program_kernel(program, "add"), values);
    NOT_MADE(tw_graph_end(d->q), TW_ERR_ARGUMENT, "the stream is not recording");
    HOLDS(d->q, values, 0, 1, 2, 3);
    OK(tw_graph_launch(d->q, graph));
    HOLDS(d->q, values, 13, 13, 12, 10);

    OK(tw_graph_begin(d->q));
    OK(tw_fill(d->q, tw_view_step(values, 0, 3), 0));
    OK(tw_graph_launch(d->q, graph));
    tw_graph *outer = MADE(tw_graph_end(d->q));
    tw_release(graph);
    for (int i = 0; i < 12; i++) { // on more streams than a graph keeps replays for
        tw_stream *q = tw_stream_new(d->accel);
        OK(tw_write(q, values, ((int32_t[]){1, 2, i, 4}), 4));
        OK(tw_graph_launch(q, outer));
        HOLDS(q, values, 10, 10, 10 + i, 10);
        tw_release(q);
    }
    tw_accel *second = MADE(tw_accel_open("reference"));
    REFUSED(tw_graph_launch(tw_accel_stream(second), outer), "belongs to another accelerator");
    OK(tw_graph_begin(d->q));
    tw_graph *empty = MADE(tw_graph_end(d->q));
    OK(tw_graph_launch(d->q, empty));
    void *handles[] = {second, outer, empty, values};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

DEVICE_TEST(streams, are_ordered_by_events_and_replay_graphs)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    check_events(d, program);
    check_graphs(d, program);
    cr_assert(strcmp(d->info.backend, "mock") != 0 || mock.replays > 0);
    tw_release(program);
}

enum { CHAIN_LENGTH = 50 };

// Each launch reads what other threads of the one before have written, and overwrites what they have read.
static void launch_chain(device *d, tw_program *program, tw_buffer *first, tw_buffer *second)
{
    tw_grid grid = TW_GRID(tw_view_count(first));
    for (int i = 0; i < CHAIN_LENGTH; i++)
        OK(tw_launch(d->q, tw_program_kernel(program, "mirror_and_count"), grid, i % 2 ? first : second,
                     i % 2 ? second : first));
}

DEVICE_TEST(streams, a_launch_sees_all_that_the_last_one_did)
{
    const int64_t sizes[] = {100, d->info.is_gpu ? 200000 : 2000, d->info.is_gpu ? 3000000 : 0};
    tw_program *program = load(d->accel, "basics.c", NULL);
    for (size_t size = 0; size < LENGTH(sizes); size++) {
        int64_t count = sizes[size], wrong = 0;
        tw_buffer *first = counting(d->accel, count), *second = tw_buffer_new(d->accel, int32_t, count);
        launch_chain(d, program, first, second);
        OK(tw_graph_begin(d->q));
        launch_chain(d, program, first, second);
        tw_graph *graph = MADE(tw_graph_end(d->q));
        OK(tw_graph_launch(d->q, graph));
        launch_chain(d, program, first, second);
        int32_t *host = MADE(calloc((size_t)count + 1, sizeof *host));
        OK(tw_read(d->q, host, first, count));
        for (int64_t i = 0; i < count; i++)
            wrong += host[i] != i + 3 * (int64_t)CHAIN_LENGTH;
        cr_assert_eq(wrong, 0);
        free(host);
        void *handles[] = {graph, first, second};
        for (size_t i = 0; i < LENGTH(handles); i++)
            tw_release(handles[i]);
    }
    tw_release(program);
}

static void count_calls(device *d)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_kernel *nothing = tw_program_kernel(program, "nothing");
    OK(tw_launch(d->q, nothing, TW_GRID(1)));
    int before = mock.calls;
    for (int i = 0; i < 1000; i++)
        OK(tw_launch(d->q, nothing, TW_GRID(1)));
    cr_assert_eq(mock.calls - before, 1000, "a launch is one call of the driver");

    before = mock.allocations;
    for (int i = 0; i < 100; i++) {
        tw_buffer *scratch = MADE(tw_buffer_scratch(d->q, TW_ELEMENT(int32_t), 1000 - i));
        tw_buffer *plain = tw_buffer_new(d->accel, int32_t, 5000 + i);
        OK(tw_fill(d->q, scratch, i));
        OK(tw_fill(d->q, plain, i));
        tw_release(scratch);
        tw_release(plain);
    }
    cr_assert_leq(mock.allocations - before, 3, "memory is used again, though the stream is never waited for");
    tw_release(program);
}

Test(streams, spare_the_driver)
{
    on_each_device("mock", count_calls);
}
