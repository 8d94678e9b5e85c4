// What holds of every call: refusals, lifetimes and sizes.
#include "api/fixture.h"
#include "conform/algorithms/device/span.h"

#include <pthread.h>
#include <stdlib.h>
#include <twill/algorithm.h>

static tw_program *load_functions(const device *d)
{
    return load(d->accel, "functions.c", TW_OPTIONS("-DSCALE=3"));
}

static void calls_refusals(device *d)
{
    tw_stream *q = d->q;
    tw_buffer *ints = counting(d->accel, 300), *floats = MADE(tw_buffer_new(d->accel, float, 300));
    tw_buffer *spans = MADE(tw_buffer_new(d->accel, span, 300)), *byte = MADE(tw_buffer_new(d->accel, int8_t, 1));
    tw_view one = tw_view_slice(ints, 0, 0, 1), one_float = tw_view_slice(floats, 0, 0, 1);
    REFUSED(tw_reduce(q, ints, ints, TW_SUM), "tw_reduce: 'out' must have 1 element, got 300");
    REFUSED(tw_reduce(q, one, floats, TW_SUM), "'in' holds float, which does not convert to the int32_t of 'out'");
    REFUSED(tw_reduce(q, byte, ints, TW_MIN), "does not convert");
    REFUSED(tw_reduce(q, one_float, floats, TW_BIT_OR), "TW_BIT_OR works on integers");
    REFUSED(tw_reduce(q, one, ints, NULL), "operator is NULL");
    REFUSED(tw_reduce(NULL, one, ints, TW_SUM), "stream is NULL");
    REFUSED(tw_reduce(q, one, TW_NONE, TW_SUM), "'in' is TW_NONE");
    REFUSED(tw_reduce_map(q, one, ints, NULL, TW_SUM), "the map is NULL");
    REFUSED(tw_reduce_map(q, one, ints, TW_ASCENDING, TW_SUM), "this constant is no map");
    REFUSED(tw_reduce_segments(q, one, ints, one, TW_SUM), "'offsets' must have 2 elements");
    REFUSED(tw_scan_inclusive(q, spans, spans, TW_SUM), "'out' must hold integers, floats or doubles");
    REFUSED(tw_scan_exclusive(q, one, ints, TW_SUM), "'out' must have 300 elements, got 1");
    REFUSED(tw_sort(q, spans), "'keys' must hold integers, floats or doubles");
    REFUSED(tw_sort_pairs(q, ints, one_float), "'values' must have 300 elements");
    REFUSED(tw_sort_pairs(q, ints, TW_NONE), "'values' is TW_NONE");
    REFUSED(tw_argmax(q, byte, ints), "'index' must be able to hold 299, got int8_t");
    REFUSED(tw_argsort(q, floats, ints, TW_ASCENDING), "'indices' must hold integers");
    REFUSED(tw_top_k(q, ints, TW_NONE, one, TW_ASCENDING), "there are only 1");
    REFUSED(tw_merge(q, ints, ints, floats, TW_ASCENDING), "'b' must hold what 'a' does");
    REFUSED(tw_unique(q, floats, one, ints), "'out' must hold what 'in' does");
    REFUSED(tw_histogram(q, ints, floats, 1, 1), "'low' the lower");
    REFUSED(tw_histogram(q, one, ints, 0.5, 2), "must be whole");
    REFUSED(tw_sequence(q, byte, 200, 1), "'first' must fit int8_t");
    REFUSED(tw_sequence(q, ints, 0, 0.5), "'step' must fit");
    tw_release(floats);
    REFUSED(tw_sort(q, one_float), "'keys' belongs to a buffer that has been released");
    HOLDS(q, tw_view_slice(ints, 0, 0, 3), 0, 1, 2);
    tw_release(ints);
    tw_release(spans);
    tw_release(byte);
}
TEST_ON(mock, calls, refusals)

static void calls_refusals_of_functions(device *d)
{
    tw_program *program = load_functions(d);
    NOT_MADE(tw_op_new(program, "missing", 0), TW_ERR_ARGUMENT, "'missing' is not defined");
    NOT_MADE(tw_op_new(program, "by_pointer", 0), TW_ERR_ARGUMENT, "by value");
    NOT_MADE(tw_op_new(program, "with_group", 0), TW_ERR_ARGUMENT, "uses a group");
    NOT_MADE(tw_op_new(program, "is_less", 0), TW_ERR_ARGUMENT, "must take two of what it returns");
    NOT_MADE(tw_op_new(program, "job", 0), TW_ERR_ARGUMENT, "the identity of 'job' must be span");
    NOT_MADE(tw_op_new(program, "later", 40000), TW_ERR_ARGUMENT, "must be int16_t");
    NOT_MADE(tw_function_new(NULL, "in"), TW_ERR_ARGUMENT, "program is NULL");

    tw_op *op = MADE(tw_op_new(program, "job", (span){0}));
    tw_program *again = load_functions(d);
    tw_function *add = MADE(tw_function_new(program, "add")), *map = MADE(tw_function_new(again, "in"));
    tw_buffer *floats = MADE(tw_buffer_new(d->accel, float, 1)), *spans = MADE(tw_buffer_new(d->accel, span, 1));
    REFUSED(tw_reduce(d->q, floats, spans, op), "the operator 'job' gives span, but 'out' holds float");
    REFUSED(tw_reduce_map(d->q, spans, spans, map, op), "must be of the same program");
    REFUSED(tw_reduce_map(d->q, floats, floats, map, TW_SUM), "the map 'in' takes int16_t, but 'in' holds float");
    REFUSED(tw_sort_by(d->q, floats, TW_NONE, add), "the order 'add' must return bool");
    REFUSED(tw_sort_by(d->q, floats, TW_NONE, map), "must have two parameters");
    tw_accel *other = open_again(d);
    REFUSED(tw_sort(tw_accel_stream(other), floats), "another accelerator");
    void *handles[] = {other, program, again, op, add, map, floats, spans, TW_SUM, TW_ASCENDING};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}
TEST_ON(mock, calls, refusals_of_functions)

static void check_byte(device *d, tw_buffer *bytes, int64_t i, int wanted)
{
    uint8_t byte;
    OK(tw_read(d->q, &byte, tw_view_index(bytes, 0, i), 1));
    cr_assert_eq(byte, wanted);
}

static int64_t read_number(device *d, tw_buffer *number)
{
    int64_t value;
    OK(tw_read(d->q, &value, number, 1));
    return value;
}

static void calls_more_than_2_to_the_31_elements(device *d)
{
    int64_t n = ((int64_t)1 << 31) + 4096, each = n / 256;
    if (!getenv("TWILL_TEST_WIDE") || (strcmp(d->info.backend, "opencl") == 0 && !d->info.is_gpu)) {
        d->unfit = "it takes 6 GiB, so it needs TWILL_TEST_WIDE=1 and a GPU or the CPU";
        return;
    }
    tw_buffer *bytes = MADE(tw_buffer_new(d->accel, uint8_t, n)), *number = MADE(tw_buffer_new(d->accel, int64_t, 1));
    tw_buffer *out = MADE(tw_buffer_new(d->accel, uint8_t, n));
    OK(tw_sequence(d->q, bytes, 0, 1));
    OK(tw_reduce(d->q, number, bytes, TW_SUM));
    cr_assert_eq(read_number(d, number), each * 255 * 128);
    OK(tw_unique(d->q, out, number, bytes));
    cr_assert_eq(read_number(d, number), n);
    check_byte(d, out, n - 2, 254);
    OK(tw_scan_inclusive(d->q, out, bytes, TW_SUM));
    check_byte(d, out, n - 512 + 5, 15);
    OK(tw_sort(d->q, bytes));
    check_byte(d, bytes, 255 * each - 1, 254);
    check_byte(d, bytes, 255 * each, 255);
    tw_view shorts = tw_view_cast(out, uint16_t);
    OK(tw_sequence(d->q, shorts, 0, 1));
    OK(tw_sort(d->q, shorts));
    int64_t first_of_last = n / 2 - (n / 2 >> 16);
    check_byte(d, out, 2 * first_of_last - 2, 254);
    check_byte(d, out, 2 * first_of_last, 255);
    check_byte(d, out, 2 * first_of_last + 1, 255);
    OK(tw_unique(d->q, tw_view_cast(tw_view_slice(bytes, 0, 0, 2 << 16), uint16_t), number, shorts));
    cr_assert_eq(read_number(d, number), 1 << 16);
    OK(tw_fill(d->q, tw_view_slice(bytes, 0, 0, n - 3), 0));
    OK(tw_argmax(d->q, number, bytes));
    cr_assert_eq(read_number(d, number), n - 3);
    tw_release(bytes);
    tw_release(out);
    tw_release(number);
}
TEST_ON(cpu, calls, more_than_2_to_the_31_elements)
TEST_ON(cuda, calls, more_than_2_to_the_31_elements)
TEST_ON(opencl, calls, more_than_2_to_the_31_elements)

typedef struct {
    tw_stream *q;
    tw_graph *graph;
} replayer;

static void *replay_often(void *data)
{
    const replayer *r = data;
    for (int i = 0; i < 200; i++)
        OK(tw_graph_launch(r->q, r->graph));
    OK(tw_sync(r->q));
    return NULL;
}

// Every replay writes the same sums, so only their scratch could set them against each other.
static void calls_a_graph_runs_on_two_streams_at_once(device *d)
{
    enum { N = 60000 };
    tw_buffer *ones = MADE(tw_buffer_new(d->accel, int32_t, N)), *sums = MADE(tw_buffer_new(d->accel, int32_t, N));
    tw_buffer *totals = MADE(tw_buffer_new(d->accel, int32_t, 2));
    OK(tw_fill(d->q, ones, 1));
    OK(tw_sync(d->q));
    OK(tw_graph_begin(d->q));
    OK(tw_scan_inclusive(d->q, sums, ones, TW_SUM));
    OK(tw_copy(d->q, tw_view_slice(totals, 0, 0, 1), tw_view_slice(sums, 0, N - 1, 1)));
    OK(tw_reduce(d->q, tw_view_slice(totals, 0, 1, 1), totals, TW_MAX));
    replayer first = {d->q, MADE(tw_graph_end(d->q))}, second = {MADE(tw_stream_new(d->accel)), first.graph};
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, replay_often, &second), 0);
    replay_often(&first);
    pthread_join(thread, NULL);
    HOLDS(d->q, totals, N, N);
    void *handles[] = {first.graph, second.q, ones, sums, totals};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}
TEST_ON(cpu, calls, a_graph_runs_on_two_streams_at_once)
TEST_ON(cuda, calls, a_graph_runs_on_two_streams_at_once)

// A CPU reads a long input in streams, unless there is a map.
static void calls_a_sum_has_the_same_bits_in_streams(device *d)
{
    enum { N = (2 << 22) + 54321 };
    tw_program *program = load_functions(d);
    tw_function *itself = MADE(tw_function_new(program, "itself"));
    tw_buffer *terms = MADE(tw_buffer_new(d->accel, float, N)), *sums = MADE(tw_buffer_new(d->accel, float, 2));
    // Terms of either sign and of many sizes, so that any other order rounds differently.
    uint32_t *bits = MADE(malloc(N * sizeof *bits));
    for (uint32_t i = 0, random = 1; i < N; i++, random = random * 1664525 + 1013904223)
        bits[i] = (random & 0x87ffffff) | 0x38000000;
    OK(tw_write_bytes(d->q, terms, bits, N * sizeof *bits));
    for (int64_t n = N; n > 100000; n /= 3) {
        OK(tw_reduce(d->q, tw_view_index(sums, 0, 0), tw_view_slice(terms, 0, 0, n), TW_SUM));
        OK(tw_reduce_map(d->q, tw_view_index(sums, 0, 1), tw_view_slice(terms, 0, 0, n), itself, TW_SUM));
        OK(tw_read_bytes(d->q, bits, sums, 2 * sizeof *bits));
        cr_assert_eq(bits[0], bits[1], "%ld terms", (long)n);
    }
    free(bits);
    void *handles[] = {terms, sums, itself, program};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}
TEST_ON(cpu, calls, a_sum_has_the_same_bits_in_streams)

// A call finds its program by what its functions and types are, whichever stream or handle asked first.
static void calls_functions_of_one_name_keep_their_own_programs(device *d)
{
    tw_buffer *two = MADE(tw_buffer_new(d->accel, int16_t, 1)), *out = MADE(tw_buffer_new(d->accel, int64_t, 1));
    OK(tw_fill(d->q, two, 2));
    for (int round = 0; round < 4; round++) {
        tw_program *program = load(d->accel, "functions.c", TW_OPTIONS(round % 2 ? "-DSCALE=5" : "-DSCALE=3"));
        tw_function *map = MADE(tw_function_new(program, "in"));
        tw_release(program);
        OK(tw_reduce_map(d->q, out, two, map, TW_SUM));
        tw_release(map);
        cr_assert_eq(read_number(d, out), round % 2 ? 20 : 12);
    }
    tw_release(two);
    tw_release(out);
}
TEST_ON(cpu, calls, functions_of_one_name_keep_their_own_programs)

static void calls_move_long_doubles(device *d)
{
    tw_buffer *keys = MADE(tw_buffer_new(d->accel, int32_t, 3)),
              *values = MADE(tw_buffer_new(d->accel, long double, 3));
    long double numbers[] = {0.1L, 0.2L, 0.3L};
    OK(tw_write_bytes(d->q, values, numbers, sizeof numbers));
    OK(tw_sequence(d->q, keys, 2, -1));
    OK(tw_sort_pairs(d->q, keys, values));
    OK(tw_read_bytes(d->q, numbers, values, sizeof numbers));
    cr_assert(numbers[0] == 0.3L && numbers[1] == 0.2L && numbers[2] == 0.1L);
    tw_release(keys);
    tw_release(values);
}
TEST_ON(cpu, calls, move_long_doubles)

static void check_merge_of_records(device *d, size_t words)
{
    enum { N = 3, MOST_WORDS = 500 };
    static int32_t records[2 * N * MOST_WORDS];
    for (size_t i = 0; i < N; i++)
        records[(i + 1) * words - 1] = 10 + (int32_t)i;
    tw_element record = {TW_ELEMENT_STRUCT, sizeof(int32_t), words * sizeof(int32_t)};
    tw_buffer *keys = counting(d->accel, N), *values = MADE(tw_buffer_new_shaped(d->accel, record, 1, &(int64_t){N}));
    tw_buffer *out = MADE(tw_buffer_new(d->accel, int32_t, 2 * N)),
              *out_values = MADE(tw_buffer_new_shaped(d->accel, record, 1, &(int64_t){2 * N}));
    OK(tw_write_bytes(d->q, values, records, N * record.size));
    OK(tw_merge_pairs(d->q, out, out_values, keys, values, keys, values, TW_ASCENDING));
    OK(tw_read_bytes(d->q, records, out_values, 2 * N * record.size));
    for (size_t i = 0; i < 2 * N; i++)
        cr_assert_eq(records[(i + 1) * words - 1], 10 + (int32_t)i / 2);
    void *handles[] = {keys, values, out, out_values};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

// OpenCL allows the least private memory.
static void calls_merge_large_values(device *d)
{
    check_merge_of_records(d, 500);
}
TEST_ON(cpu, calls, merge_large_values)
TEST_ON(opencl, calls, merge_large_values)

// These are merged from both ends but not staged, which in a loop would crash Intel's compiler for CPUs.
static void calls_merge_values_too_large_to_stage(device *d)
{
    check_merge_of_records(d, 10);
}
TEST_ON(cpu, calls, merge_values_too_large_to_stage)
TEST_ON(opencl, calls, merge_values_too_large_to_stage)
