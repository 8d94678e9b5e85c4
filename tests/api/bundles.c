// Bundles, in this program. tests/package runs them in programs of their own.
#include "fixture.h"

#include <stdlib.h>

extern const tw_bundle shipped_bundle;

static void check_listed_values(device *d)
{
    tw_program *program = MADE(tw_program_from_bundle(d->accel, &shipped_bundle));
    tw_kernel *scale = tw_program_kernel(program, "scale");
    tw_buffer *values = counting(d->accel, 4);
    OK(tw_launch(d->q, scale, TW_GRID(4), 2, values));
    HOLDS(d->q, values, 1007, 1009, 1011, 1013);
    OK(tw_launch(d->q, scale, TW_GRID(2), -3, tw_view_step(values, 0, -2)));
    HOLDS(d->q, values, 1007, -2020, 1011, -2032);
    OK(tw_launch(d->q, scale, TW_GRID(5), 2, values));
    FAILS(tw_sync(d->q), TW_ERR_FAULT, "api/kernels/shipped.c:8:");
    tw_release(values);
    tw_release(program);
}

DEVICE_TEST(bundles, run_their_own_code_and_compile_the_rest)
{
    start_log();
    check_listed_values(d);
    if (strcmp(d->info.backend, "cpu") == 0 || strcmp(d->info.backend, "cuda") == 0)
        cr_assert(logged("from a bundle") >= 3 && logged("compiled") + logged("cache hit") == 0);
    tw_program *program = MADE(tw_program_from_bundle(d->accel, &shipped_bundle));
    tw_buffer *values = counting(d->accel, 2);
    OK(tw_launch(d->q, tw_program_kernel(program, "scale"), TW_GRID(2), 5, values));
    HOLDS(d->q, values, 1007, 1012);
    tw_release(values);
    tw_release(program);
}

static void check_without_compiler(device *d)
{
    check_listed_values(d);
    tw_program *program = MADE(tw_program_from_bundle(d->accel, &shipped_bundle));
    tw_buffer *values = counting(d->accel, 2);
    FAILS(tw_launch(d->q, tw_program_kernel(program, "scale"), TW_GRID(2), -5, values), TW_ERR_UNAVAILABLE,
          "add factor=-5 to 'twill compile'");
    tw_release(values);
    tw_release(program);
}

Test(bundles, need_no_compiler_and_no_writable_folder)
{
    write_file(scratch_path("file"), "");
    setenv("TWILL_CACHE", scratch_path("file/cache"), true);
    setenv("TMPDIR", scratch_path("file/tmp"), true);
    setenv("TWILL_CC", scratch_path("file/cc"), true);
    on_each_device("cpu", check_without_compiler);
#ifdef __x86_64__
    start_log();
    setenv("TWILL_CPU", "sse2", true);
    on_each_device("cpu", check_without_compiler);
    cr_assert(logged("as sse2") > 0 && logged("as avx") == 0);
#endif
    tw_accel *accel = MADE(tw_accel_open_for("cpu,reference", &shipped_bundle));
    cr_assert_str_eq(tw_accel_selector(accel), "cpu", "%s", tw_accel_passed_over(accel));
    tw_release(accel);
}

HOST_TEST(bundles, that_are_damaged_are_refused)
{
    char *copy = MADE(malloc(shipped_bundle.size));
    memcpy(copy, shipped_bundle.data, shipped_bundle.size);
    NOT_MADE(tw_program_from_bundle(d->accel, &(tw_bundle){copy, shipped_bundle.size - 8}), TW_ERR_ARGUMENT, "damaged");
    copy[shipped_bundle.size / 2] ^= 1;
    NOT_MADE(tw_program_from_bundle(d->accel, &(tw_bundle){copy, shipped_bundle.size}), TW_ERR_ARGUMENT, "damaged");
    NOT_MADE(tw_program_from_bundle(d->accel, &(tw_bundle){0}), TW_ERR_ARGUMENT, "damaged");
    NOT_MADE(tw_program_from_bundle(d->accel, NULL), TW_ERR_ARGUMENT, "the bundle is NULL");
    free(copy);
}
