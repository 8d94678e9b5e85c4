// Programs, and the checks and arguments of a launch.
#include "fixture.h"
#include "mock.h"

#include "kernels/types.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

static void check_scalars(device *d, tw_program *program)
{
    struct {
        unsigned small : 9;
        int tiny : 4;
        bool flag : 1;
    } fields = {300, -8, true};
    const struct padded padded = {'p', 6};
    tw_kernel *scalars = tw_program_kernel(program, "scalars");
    tw_buffer *out = tw_buffer_new(d->accel, int64_t, 9), *optional = counting(d->accel, 3);
    int64_t got[9], evaluations = 0;
    OK(tw_launch(d->q, scalars, TW_GRID(++evaluations), out, fields.flag, fields.tiny, fields.small, DARK, UINT64_MAX,
                 2.5, TW_STRUCT(padded), TW_NONE));
    OK(tw_read(d->q, got, out, 9));
    cr_assert_arr_eq(got, ((int64_t[]){1, -8, 300, 7, -1, 10, 'p', 6, -1}), sizeof got);
    OK(tw_launch(d->q, scalars, TW_GRID(1, 1, 1), tw_view_of(out), false, 'a', evaluations++, LIGHT, 5U, 3,
                 TW_STRUCT((struct padded){.tag = 1, .weight = -2}), tw_view_step(optional, 0, -1)));
    OK(tw_read(d->q, got, out, 9));
    cr_assert_arr_eq(got, ((int64_t[]){0, 'a', 1, 0, 5, 12, 1, -2, 2}), sizeof got);
    cr_assert_eq(evaluations, 2);
    tw_release(out);
    tw_release(optional);
}

static void check_unusual_types(device *d, tw_program *program)
{
    tw_buffer *buffers[] = {tw_buffer_new(d->accel, int, 6),          tw_buffer_new(d->accel, enum shade, 2),
                            tw_buffer_new(d->accel, struct tight, 3), tw_buffer_new(d->accel, struct aligned, 2),
                            tw_buffer_new(d->accel, int64_t, 2),      tw_buffer_new(d->accel, char, 2)};
    tw_view tights = tw_view_step(buffers[2], 0, -2);
    OK(tw_fill(d->q, buffers[1], DARK));
    OK(tw_fill(d->q, tights, (struct tight){1, 2}));
    OK(tw_fill(d->q, buffers[3], (struct aligned){4}));
    OK(tw_fill(d->q, buffers[4], 5));
    OK(tw_write(d->q, buffers[5], "a\xfa", 2));
    OK(tw_launch(d->q, tw_program_kernel(program, "unusual"), TW_GRID(1), buffers[0], buffers[1], tights,
                 TW_STRUCT((struct aligned){3}), buffers[3], buffers[4], buffers[5]));
    HOLDS(d->q, buffers[0], DARK, 2, 3, 4, 5, -6);
    for (size_t i = 0; i < LENGTH(buffers); i++)
        tw_release(buffers[i]);
}

DEVICE_TEST(launches, pass_every_kind_of_argument)
{
    tw_program *program = load(d->accel, "parameters.c", NULL);
    check_scalars(d, program);
    check_unusual_types(d, program);
    tw_buffer *out = tw_buffer_new(d->accel, int32_t, 7), *table = tw_buffer_new(d->accel, int32_t, 3, 2);
    OK(tw_launch(d->q, tw_program_kernel(program, "thirty_two"), TW_GRID(1), 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0,
                 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 99, out));
    HOLDS(d->q, out, 1, 2, 3, 4, 5, 15, 99);
    OK(tw_launch(d->q, tw_program_kernel(program, "number"), TW_GRID(3, 2), 2, 3, tw_view_transpose(table, 0, 1)));
    HOLDS(d->q, table, 0, 10, 1, 11, 2, 12);
    tw_release(out);
    tw_release(table);
    tw_release(program);
}

HOST_TEST(launches, refuse_wrong_values)
{
    tw_program *program = load(d->accel, "parameters.c", NULL);
    tw_kernel *k = tw_program_kernel(program, "scalars");
    tw_buffer *out = tw_buffer_new(d->accel, int64_t, 9);
    tw_arg padded = TW_STRUCT((struct padded){0}), body = TW_STRUCT((struct body){0});
    tw_grid one = TW_GRID(1);
    REFUSED(tw_launch(d->q, k, one), "argument 1 'out' of 'scalars' is missing: the kernel takes 9 arguments, got 0");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 0, 0, 0, 0, padded, TW_NONE, 0), "takes 9 arguments, got 10");
    REFUSED(tw_launch(d->q, k, one, out, 2, 0, 0, 0, 0, 0, padded, TW_NONE), "argument 2 'flag'");
    REFUSED(tw_launch(d->q, k, one, out, 0, 128, 0, 0, 0, 0, padded, TW_NONE),
            "got the integer 128, which does not fit");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 0, 0, -1, 0, padded, TW_NONE), "argument 6 'large'");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 1.0f, 0, 0, 0, padded, TW_NONE), "got a floating value");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 0, 0, 0, out, padded, TW_NONE), "wants float, got a buffer");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 0, 0, 0, 0, body, TW_NONE),
            "wants struct padded (size 16, alignment 8), got a struct of size 12 and alignment 4");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 0, 0, 0, 0, padded, 0),
            "argument 9 'optional' of 'scalars' wants a view");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 0, 0, 0, 0, padded, NULL), "is an invalid view or a NULL buffer");
    REFUSED(tw_launch(d->q, k, one, out, 0, 0, 0, 0, 0, 0, padded, (void *)&one), "is a plain pointer");
    REFUSED(tw_launch(d->q, k, TW_GRID(0), out, 2, 0, 0, 0, 0, 0, padded, TW_NONE), "argument 2 'flag'");
    REFUSED(tw_launch(d->q, k, TW_GRID(1, -1), out, 0, 0, 0, 0, 0, 0, padded, TW_NONE), "has a negative size");
    REFUSED(tw_launch(d->q, k, TW_GRID(1 << 24, 1 << 24), out, 0, 0, 0, 0, 0, 0, padded, TW_NONE), "is too large");
    REFUSED(tw_launch(d->q, k, TW_GRID(INT64_MAX, INT64_MAX, 4), out, 0, 0, 0, 0, 0, 0, padded, TW_NONE),
            "is too large");
    OK(tw_launch(d->q, k, TW_GRID(INT64_MAX, 0, INT64_MAX), out, 1, 0, 0, 0, 0, 0, padded, TW_NONE));
    HOLDS(d->q, tw_view_cast(tw_view_slice(out, 0, 0, 1), int32_t), 0, 0);
    tw_release(out);
    tw_release(program);
}

HOST_TEST(launches, refuse_wrong_views)
{
    tw_program *program = load(d->accel, "parameters.c", NULL);
    tw_kernel *number = tw_program_kernel(program, "number"), *bytes = tw_program_kernel(program, "first_byte");
    tw_buffer *words = counting(d->accel, 12);
    tw_view table = tw_view_reshape(words, 3, 4);
    tw_grid one = TW_GRID(1);
    REFUSED(tw_launch(d->q, number, one, 3, 4, tw_view_cast(table, float)), "got a view of float");
    REFUSED(tw_launch(d->q, number, one, 3, 4, tw_view_cast(table, uint32_t)), "got a view of uint32_t");
    REFUSED(tw_launch(d->q, number, one, 4, 3, table),
            "argument 3 'table' of 'number' wants the shape [4][3], got [3][4]");
    REFUSED(tw_launch(d->q, number, one, 3, 4, words), "wants a view of rank 2, got one of rank 1");
    REFUSED(tw_launch(d->q, number, one, 3, 4, TW_NONE), "is TW_NONE");
    REFUSED(tw_launch(d->q, number, one, 3, 4, tw_view_step(table, 0, 0)), "the step is 0");
    REFUSED(tw_launch(d->q, tw_program_kernel(program, "ratio"), one, 0, words), "an extent that divides by zero");
    REFUSED(tw_launch(d->q, tw_program_kernel(program, "move"), one, tw_view_cast(words, struct padded)),
            "wants struct body (size 12, alignment 4), got a view of a struct of size 16");
    REFUSED(tw_launch(d->q, bytes, one, words, tw_view_transpose(table, 0, 1)), "wants a dense view or one of rank 1");
    REFUSED(tw_launch(d->q, bytes, one, tw_view_step(words, 0, 2), words), "the kernel reads it as another type");
    OK(tw_launch(d->q, bytes, one, tw_view_slice(table, 0, 1, 2), tw_view_step(words, 0, 2)));
    HOLDS(d->q, tw_view_slice(words, 0, 0, 1), 4);

    tw_accel *other = open_again(d);
    tw_buffer *foreign = counting(other, 12);
    REFUSED(tw_launch(d->q, bytes, one, words, foreign),
            "argument 2 'out' of 'first_byte' belongs to another accelerator");
    REFUSED(tw_launch(tw_accel_stream(other), bytes, one, foreign, foreign), "kernel 'first_byte' belongs to another");
    tw_release(words);
    REFUSED(tw_launch(d->q, number, one, 3, 4, table), "has been released");
    tw_release(foreign);
    tw_release(other);
    tw_release(program);
}

HOST_TEST(launches, see_that_two_wrapped_buffers_overlap)
{
    tw_program *program = load(d->accel, "parameters.c", NULL);
    tw_kernel *kernel = tw_program_kernel(program, "store_then_load");
    int32_t array[4] = {0, 1, 2, 3}, apart[1] = {4};
    tw_buffer *whole = tw_buffer_wrap(d->accel, array, int32_t, 4),
              *tail = tw_buffer_wrap(d->accel, array + 1, int32_t, 3);
    tw_buffer *other = tw_buffer_wrap(d->accel, apart, int32_t, 1), *seen = counting(d->accel, 1);
    OK(tw_launch(d->q, kernel, TW_GRID(1), whole, tail, seen));
    HOLDS(d->q, seen, 51);
    OK(tw_launch(d->q, kernel, TW_GRID(1), whole, other, seen));
    HOLDS(d->q, seen, 8);
    void *handles[] = {whole, tail, other, seen, program};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

HOST_TEST(launches, tell_specialised_values_apart)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_buffer *out = tw_buffer_new(d->accel, float, 1);
    float values[600] = {1, 2, 1, 0.0f, -0.0f, 0.0f};
    size_t count = interprets(d) ? LENGTH(values) : 6; // more than a kernel keeps, twice over
    for (size_t i = 6; i < count; i++)
        values[i] = (float)(i % 297);
    for (size_t i = 0; i < count; i++) {
        float got;
        OK(tw_launch(d->q, tw_program_kernel(program, "constant"), TW_GRID(1), values[i], out));
        OK(tw_read(d->q, &got, out, 1));
        cr_assert(got == values[i] && signbit(got) == signbit(values[i]), "value %zu", i);
    }
    tw_release(out);
    tw_release(program);
}

// Slices and grids in many relations give many sets of facts, which have to share a bounded number of variants.
HOST_TEST(launches, stay_right_past_the_limit_on_variants)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_buffer *indices = counting(d->accel, 64), *memory = counting(d->accel, 256);
    uint64_t seed = 3;
    start_log();
    for (int round = 0; round < 200; round++) {
        int64_t step = 1 + (int64_t)random_below(&seed, 2), shift = (int64_t)random_below(&seed, 2);
        int64_t out_start = 128 + (int64_t)random_below(&seed, 2), out_step = 1 + (int64_t)random_below(&seed, 2);
        tw_view out = tw_view_slice(tw_view_step(tw_view_slice(memory, 0, out_start, 100), 0, out_step), 0, 0, 8);
        tw_view table = tw_view_step(random_below(&seed, 2) ? memory : indices, 0, step);
        tw_view picks = tw_view_step(tw_view_slice(indices, 0, shift, 16), 0, 1 + shift);
        OK(tw_launch(d->q, tw_program_kernel(program, "gather"), TW_GRID(8), out, table, picks));
        HOLDS(d->q, tw_view_slice(out, 0, 7, 1), (int32_t)((shift + 7 * (1 + shift)) * step));
    }
    cr_assert_leq(logged("kernel 'gather'"), 13);
    tw_release(indices);
    tw_release(memory);
    tw_release(program);
}

static void check_limits(device *d)
{
    tw_program *program = load(d->accel, "demanding.c", NULL);
    tw_kernel *wide = tw_program_kernel(program, "wide_group");
    tw_buffer *out = tw_buffer_new(d->accel, int32_t, 256);
    tw_grid one = TW_GRID(1);
    OK(tw_launch(d->q, wide, one, 256, 256, out));
    FAILS(tw_launch(d->q, wide, one, 257, 257, out), TW_ERR_UNSUPPORTED,
          "needs 257 items in a group, but mock:0 allows 256");
    FAILS(tw_launch(d->q, wide, one, 8, 513, out), TW_ERR_UNSUPPORTED,
          "2052 bytes of group memory, but mock:0 allows 2048");
    FAILS(tw_launch(d->q, wide, one, 1025, 1025, out), TW_ERR_COMPILE, "1024");
    FAILS(tw_launch(d->q, tw_program_kernel(program, "deep"), one, out), TW_ERR_UNSUPPORTED, "bytes of private memory");
    FAILS(tw_launch(d->q, tw_program_kernel(program, "precise"), one, tw_view_cast(out, double)), TW_ERR_UNSUPPORTED,
          "uses double");
    FAILS(tw_launch(d->q, tw_program_kernel(program, "tally"), one, tw_view_cast(out, int64_t)), TW_ERR_UNSUPPORTED,
          "uses 64-bit atomics");
    FAILS(tw_launch(d->q, tw_program_kernel(program, "fenced"), one, out), TW_ERR_UNSUPPORTED, "uses tw_fence");
    tw_release(out);
    tw_release(program);
}

Test(launches, name_what_a_device_lacks)
{
    mock.limits = &(tw_device_traits){.max_group_items = 256, .max_shared_size = 2048, .max_private_size = 1024};
    on_each_device("mock", check_limits);
}

HOST_TEST(programs, take_options_and_explain_what_is_wrong)
{
    const char *folder = "odd \"name\" $(x) é";
    char include[4200];
    cr_assert_eq(mkdir(scratch_path(folder), 0700), 0);
    snprintf(include, sizeof include, "%s/seven.h", scratch_path(folder));
    write_file(include, "\xef\xbb\xbf// sept\r\n#define SEVEN 7");
    snprintf(include, sizeof include, "-I%s", scratch_path(folder));
    const char *source = "#include <twill/kernel.h>\n#include <seven.h>\nTW_KERNEL void k(int *p) { *p = SEVEN * N; }";
    tw_program *program =
        MADE(tw_program_compile(d->accel, folder, source, TW_OPTIONS(include, "-DN=6", "-ffast-math")));
    tw_buffer *out = counting(d->accel, 1);
    OK(tw_launch(d->q, tw_program_kernel(program, "k"), TW_GRID(1), out));
    HOLDS(d->q, out, 42);

    NOT_MADE(tw_program_kernel(program, "kay"), TW_ERR_ARGUMENT, "there is no kernel 'kay'; the program has 'k'");
    NOT_MADE(tw_program_compile(d->accel, "a.c", source, TW_OPTIONS(include)), TW_ERR_COMPILE, "a.c:3:");
    NOT_MADE(tw_program_compile(d->accel, "a.c", source, TW_OPTIONS("-O3")), TW_ERR_ARGUMENT, "unknown option '-O3'");
    NOT_MADE(tw_program_compile(d->accel, "a.c", source, TW_OPTIONS("-D")), TW_ERR_ARGUMENT, "-D needs a value");
    NOT_MADE(tw_program_compile(d->accel, "a.c", NULL, NULL), TW_ERR_ARGUMENT, "the source is NULL");
    NOT_MADE(tw_program_load(d->accel, "absent.c", NULL), TW_ERR_COMPILE, "absent.c");
    tw_release(out);
    tw_release(program);
}
