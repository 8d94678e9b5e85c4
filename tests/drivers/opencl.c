// The OpenCL backend against a fake driver: one that is broken, and one whose device lacks things.
#ifdef TW_WITH_OPENCL

#include "support.h"

#include <signal.h>
#include <sys/resource.h>

static void list_only_fake(void)
{
    setenv("OCL_ICD_VENDORS", FAKE_OPENCL_VENDORS, true);
    unsetenv("OCL_ICD_FILENAMES");
    use_own_cache();
}

TestSuite(opencl, .init = list_only_fake, .timeout = 60);

static tw_accel *open_modest(void)
{
    tw_accel *accel = tw_accel_open_on(tw_backend_named("opencl"), 0);
    if (!accel && strstr(tw_last_error()->message, "loader is not installed"))
        cr_skip_test("%s", tw_last_error()->message);
    cr_assert(accel, "%s", tw_last_error()->message);
    return accel;
}

Test(opencl, a_broken_driver_does_not_hide_another)
{
    tw_accel *accel = open_modest();
    tw_device_info info;
    OK(tw_accel_info(accel, &info));
    cr_assert_str_eq(info.name, "Modest GPU");
    cr_assert(info.is_gpu && !info.has_double && !info.has_atomics64 && !info.has_fence && !info.exact_float);
    cr_assert_eq(info.max_group_items, 256);
    tw_release(accel);
}

Test(opencl, a_broken_driver_is_named)
{
    setenv("FAKE_OPENCL_ALL_BROKEN", "1", true);
    cr_assert_null(tw_accel_open("opencl"));
    if (strstr(tw_last_error()->message, "loader is not installed"))
        cr_skip_test("%s", tw_last_error()->message);
    FAILS(tw_last_error()->status, TW_ERR_UNAVAILABLE, "could not list its devices: CL_OUT_OF_RESOURCES");
}

Test(opencl, what_a_driver_changes_is_put_back)
{
    struct rlimit before, after;
    struct sigaction action;
    signal(SIGFPE, SIG_DFL);
    getrlimit(RLIMIT_NOFILE, &before);
    tw_release(open_modest());
    sigaction(SIGFPE, NULL, &action);
    getrlimit(RLIMIT_NOFILE, &after);
    cr_assert_eq(action.sa_handler, SIG_DFL);
    cr_assert_eq(after.rlim_cur, before.rlim_cur);
}

static void assert_launch_fails(const char *kernel, tw_status status, const char *words)
{
    char source[512];
    snprintf(source, sizeof source, "#include <twill/kernel.h>\nTW_KERNEL %s\n", kernel);
    tw_accel *accel = open_modest();
    tw_program *program = tw_program_compile(accel, "k.c", source, NULL);
    FAILS(tw_launch(tw_accel_stream(accel), tw_program_kernel(program, "k"), TW_GRID(1), TW_NONE), status, words);
    tw_release(program);
    tw_release(accel);
}

Test(opencl, what_the_device_lacks_is_named)
{
    assert_launch_fails("void k(double *p) { *p /= 3; }", TW_ERR_UNSUPPORTED, "double");
    assert_launch_fails("void k(int64_t *p) { tw_atomic_min(p, 1); }", TW_ERR_UNSUPPORTED, "64-bit atomics");
    assert_launch_fails("TW_GROUP(512) void k(int *p) { *p = 1; }", TW_ERR_UNSUPPORTED, "256");
}

Test(opencl, a_failed_build_keeps_the_compilers_words)
{
    assert_launch_fails("void k(int *p) { *p = 1; }", TW_ERR_DRIVER, "the fake compiler's words");
}

#endif
