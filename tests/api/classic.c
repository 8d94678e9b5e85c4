// Five failures that have broken other portable GPU layers, and that Twill exists to rule out.
#include "fixture.h"

#include <stdlib.h>

DEVICE_TEST(classic, specialised_bools_do_not_shift_later_arguments)
{
    tw_program *program = load(d->accel, "classic.c", NULL);
    tw_kernel *kernel = tw_program_kernel(program, "after_two_flags");
    tw_buffer *values = counting(d->accel, 3);
    OK(tw_launch(d->q, kernel, TW_GRID(3), true, false, values, 10));
    HOLDS(d->q, values, 10, 12, 14);
    OK(tw_launch(d->q, kernel, TW_GRID(3), false, true, values, 1));
    HOLDS(d->q, values, -9, -11, -13);
    tw_release(values);
    tw_release(program);
}

DEVICE_TEST(classic, bools_have_one_size_on_host_and_device)
{
    enum { COUNT = 200000 };
    static bool sent[COUNT], returned[COUNT];
    static uint8_t bytes[COUNT];
    static int32_t words[COUNT];
    for (int i = 0; i < COUNT; i++)
        sent[i] = i % 3 == 0;
    tw_program *program = load(d->accel, "classic.c", NULL);
    tw_buffer *flags = tw_buffer_new(d->accel, bool, COUNT);
    OK(tw_write(d->q, flags, sent, COUNT));
    OK(tw_launch(d->q, tw_program_kernel(program, "invert"), TW_GRID(COUNT), flags));
    OK(tw_read(d->q, returned, flags, COUNT));
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += returned[i] == sent[i];
    cr_assert_eq(wrong, 0);
    REFUSED(tw_write(d->q, flags, words, COUNT), "the view holds bool, but the host memory holds int32_t");
    REFUSED(tw_read(d->q, bytes, flags, COUNT), "the view holds bool, but the host memory holds uint8_t");
    tw_release(flags);
    tw_release(program);
}

DEVICE_TEST(classic, switch_stores_alike_at_every_level)
{
    const char *const levels[] = {"-O0", "-O1", "-O2"};
    for (size_t i = 0; i < LENGTH(levels); i++) {
        tw_program *program = load(d->accel, "classic.c", TW_OPTIONS(levels[i]));
        tw_buffer *in = counting(d->accel, 11), *out = tw_buffer_new(d->accel, int32_t, 11);
        OK(tw_launch(d->q, tw_program_kernel(program, "classify"), TW_GRID(11), in, out));
        HOLDS(d->q, out, 101, 231, 31, -2, 0, 101, 231, 31, -7, 0, 101);
        tw_release(in);
        tw_release(out);
        tw_release(program);
    }
}

DEVICE_TEST(classic, faults_are_reported_and_the_accelerator_lives_on)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_buffer *values = counting(d->accel, 4), *indices = counting(d->accel, 4);
    OK(tw_launch(d->q, tw_program_kernel(program, "divide"), TW_GRID(1), values, 100));
    FAILS(tw_sync(d->q), TW_ERR_FAULT, "division by zero in kernel 'divide', item (0,0,0)");
    HOLDS(d->q, values, 0, 1, 2, 3);

    tw_kernel *gather = tw_program_kernel(program, "gather");
    tw_buffer *out = tw_buffer_new(d->accel, int32_t, 4);
    OK(tw_fill(d->q, tw_view_slice(indices, 0, 2, 1), 2000000000));
    OK(tw_launch(d->q, gather, TW_GRID(4), out, values, indices));
    FAILS(tw_sync(d->q), TW_ERR_FAULT, "index 2000000000 is out of bounds for 'table' (length 4)");
    tw_release(indices);
    OK(tw_launch(d->q, gather, TW_GRID(4), out, values, values));
    HOLDS(d->q, out, 0, 1, 2, 3);
    tw_release(out);
    tw_release(values);
    tw_release(program);
}

DEVICE_TEST(classic, same_names_with_other_options_keep_their_own_geometry)
{
    tw_program *two = load(d->accel, "classic.c", TW_OPTIONS("-DWIDTH=2"));
    tw_program *three = load(d->accel, "classic.c", TW_OPTIONS("-D", "WIDTH=3", "-O1"));
    tw_buffer *out = tw_buffer_new(d->accel, int32_t, 5);
    for (int round = 0; round < 2; round++) {
        OK(tw_launch(d->q, tw_program_kernel(two, "geometry"), TW_GRID(5), out));
        HOLDS(d->q, out, 200, 200, 201, 201, 202);
        OK(tw_launch(d->q, tw_program_kernel(three, "geometry"), TW_GRID(5), out));
        HOLDS(d->q, out, 300, 300, 300, 301, 301);
    }
    tw_release(out);
    tw_release(two);
    tw_release(three);
}
