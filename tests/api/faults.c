// How faults and printed text reach the host.
#include "fixture.h"

#include "private.h"

#include <criterion/redirect.h>
#include <stdio.h>

enum { FINE, BOUNDS, ALIGN, DIVIDE, ASSERTION };

static void check_fields(device *d, tw_kernel *stumble, tw_buffer *data)
{
    static const struct {
        tw_fault_kind kind;
        int line;
        const char *words;
    } cases[] = {
        [BOUNDS] = {TW_FAULT_BOUNDS, 10,
                    ": index 105 is out of bounds for 'data' (length 4) in kernel 'stumble', item (5,2,1)"},
        [ALIGN] = {TW_FAULT_ALIGN, 12, "misaligned"},
        [DIVIDE] = {TW_FAULT_DIVIDE, 14, "division by zero"},
        [ASSERTION] = {TW_FAULT_ASSERT, 15, "assertion 'how != 4' failed"},
    };
    for (int how = BOUNDS; how <= ASSERTION; how++) {
        OK(tw_launch(d->q, stumble, TW_GRID(7, 3, 2), how, 5, 2, 1, data));
        FAILS(tw_sync(d->q), TW_ERR_FAULT, cases[how].words);
        tw_fault fault = tw_last_error()->fault;
        cr_assert(fault.kind == cases[how].kind && fault.line == cases[how].line && fault.column > 0, "case %d", how);
        cr_assert(fault.item[0] == 5 && fault.item[1] == 2 && fault.item[2] == 1);
        cr_assert(fault.index == (how == BOUNDS ? 105 : 0) && fault.length == (how == BOUNDS ? 4 : 0));
        cr_assert_str_eq(fault.file, KERNEL_FOLDER "/faults.c");
        cr_assert_str_eq(fault.kernel, "stumble");
        OK(tw_sync(d->q));
    }
    REFUSED(tw_sync(NULL), "assertion");
    cr_assert_eq(tw_last_error()->fault.kind, TW_FAULT_NONE);
}

static void check_earliest_wins(device *d, tw_kernel *stumble, tw_buffer *data)
{
    OK(tw_launch(d->q, stumble, TW_GRID(9), FINE, 0, 0, 0, data));
    OK(tw_launch(d->q, stumble, TW_GRID(9), BOUNDS, 8, 0, 0, data));
    OK(tw_launch(d->q, stumble, TW_GRID(9), DIVIDE, 0, 0, 0, data));
    for (int width = 1; width < 300; width++) // more shapes than a stream remembers
        OK(tw_launch(d->q, stumble, TW_GRID(width, 2), ASSERTION, 0, 0, 0, data));
    OK(tw_fill(d->q, data, 6));

    tw_stream *other = tw_stream_new(d->accel);
    tw_event *event = tw_event_record(d->q);
    OK(tw_event_sync(event));
    OK(tw_sync(other));
    int32_t got[4];
    FAILS(tw_read(d->q, got, data, 4), TW_ERR_FAULT, "index 108 is out of bounds");
    cr_assert(got[3] == 6 && tw_last_error()->fault.item[0] == 8);
    OK(tw_sync(d->q));
    tw_release(event);
    tw_release(other);
}

// Each replay of a graph faults at another item, and the later one at a lower.
static void check_in_graph(device *d)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_buffer *table = counting(d->accel, 4), *indices = counting(d->accel, 4), *out = counting(d->accel, 4);
    OK(tw_graph_begin(d->q));
    OK(tw_launch(d->q, tw_program_kernel(program, "gather"), TW_GRID(4), out, table, indices));
    OK(tw_fill(d->q, indices, 50));
    tw_graph *graph = MADE(tw_graph_end(d->q));
    tw_release(program);
    tw_stream *streams[] = {d->q, tw_stream_new(d->accel)};
    for (size_t i = 0; i < LENGTH(streams); i++) {
        OK(tw_write(streams[i], indices, ((int32_t[]){0, 1, 2, 70}), 4));
        OK(tw_graph_launch(streams[i], graph));
        OK(tw_graph_launch(streams[i], graph));
        FAILS(tw_sync(streams[i]), TW_ERR_FAULT,
              "index 70 is out of bounds for 'table' (length 4) in kernel 'gather', item (3,");
        OK(tw_sync(streams[1 - i]));
    }
    void *handles[] = {graph, streams[1], table, indices, out};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

DEVICE_TEST(faults, are_reported_once_for_the_earliest_launch)
{
    tw_program *program = load(d->accel, "faults.c", TW_OPTIONS("-O0"));
    tw_kernel *stumble = tw_program_kernel(program, "stumble");
    tw_buffer *data = counting(d->accel, 4);
    check_fields(d, stumble, data);
    check_earliest_wins(d, stumble, data);
    check_in_graph(d);

    OK(tw_launch(d->q, stumble, TW_GRID(1), DIVIDE, 0, 0, 0, data));
    tw_release(program);
    tw_release(data);
    FAILS(tw_sync(d->q), TW_ERR_FAULT, "division by zero in kernel 'stumble'");
}

typedef struct {
    char start[256];
    size_t size;
} printed;

static void keep_text(void *context, const char *text, size_t size)
{
    printed *out = context;
    size_t used = strlen(out->start);
    snprintf(out->start + used, sizeof out->start - used, "%.*s", (int)size, text);
    out->size += size;
}

#define LINE(start) start "  2.50|ab  |0xff|z|-56%\n"

DEVICE_TEST(printing, comes_at_the_next_sync_in_the_order_of_launches_and_items)
{
    printed out = {0};
    tw_stream *q = tw_stream_new(d->accel);
    tw_stream_print_to(q, keep_text, &out);
    tw_program *program = load(d->accel, "basics.c", TW_OPTIONS("-O0"));
    tw_kernel *greet = tw_program_kernel(program, "greet");
    OK(tw_launch(q, greet, TW_GRID(2), 1, 2.5));
    OK(tw_graph_begin(q));
    OK(tw_launch(q, greet, TW_GRID(2), 2, 2.5));
    tw_graph *graph = tw_graph_end(q);
    OK(tw_graph_launch(q, graph));
    OK(tw_graph_launch(q, graph));
    cr_assert_eq(out.size, 0);
    OK(tw_sync(q));
    cr_assert_str_eq(out.start, LINE("1:00") LINE("1:01") LINE("2:00") LINE("2:01") LINE("2:00") LINE("2:01"));

    OK(tw_launch(q, greet, TW_GRID(120000), 3, 2.5));
    FAILS(tw_sync(q), TW_ERR_MEMORY, "some printf output was lost");
    cr_assert_gt(out.size, 100000 * strlen(LINE("3:00")));

    out = (printed){0};
    OK(tw_launch(q, greet, TW_GRID(1), 4, 2.5));
    tw_release(q);
    cr_assert_str_eq(out.start, LINE("4:00"), "releasing a stream prints what is left");
    tw_release(graph);
    tw_release(program);
}

Test(printing, goes_to_standard_output, .init = cr_redirect_stdout)
{
    tw_accel *accel = tw_accel_open("cpu");
    tw_program *program = load(accel, "basics.c", TW_OPTIONS("-O0"));
    OK(tw_launch(tw_accel_stream(accel), tw_program_kernel(program, "greet"), TW_GRID(1), 5, 2.5));
    OK(tw_sync(tw_accel_stream(accel)));
    cr_assert_stdout_eq_str(LINE("5:00"));
    tw_release(program);
    tw_release(accel);
}
