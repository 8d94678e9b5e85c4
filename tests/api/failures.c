// Whatever fails beneath the library, the user gets its cause, and nothing leaks.
#include "allocations.h"
#include "fixture.h"
#include "mock.h"

#include "failure.h"
#include "resource.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

extern const tw_bundle shipped_bundle;

typedef struct {
    void *handles[16];
    size_t count;
} belongings;

static void *own(belongings *b, void *handle)
{
    return b->handles[b->count++] = handle;
}

static void discard(void *context, const char *text, size_t size)
{
    (void)context, (void)text, (void)size;
}

// A NULL handle is passed on, as a user may pass it, so that the next call has to quote its cause.
static tw_status use_everything(tw_accel *accel, belongings *b)
{
    int32_t host[80] = {0};
    double milliseconds;
    tw_stream *q = own(b, tw_stream_new(accel));
    TW_TRY(tw_sync(q));
    tw_stream_print_to(q, discard, NULL);
    tw_buffer *values = own(b, tw_buffer_new(accel, int32_t, 80));
    TW_TRY(tw_write(q, tw_view_step(values, 0, -1), host, 80));
    tw_program *program = own(b, tw_program_load(accel, KERNEL_FOLDER "/basics.c", NULL));
    TW_TRY(tw_launch(q, tw_program_kernel(program, "greet"), TW_GRID(1), 1, 1));
    tw_event *event = own(b, tw_event_record(q));
    TW_TRY(tw_stream_wait(q, event));
    TW_TRY(tw_event_elapsed(event, event, &milliseconds));
    TW_TRY(tw_graph_begin(q));
    TW_TRY(tw_fill(q, tw_view_step(values, 0, 40), 2));
    TW_TRY(tw_launch(q, tw_program_kernel(program, "add"), TW_GRID(80), 3, values));
    TW_TRY(tw_graph_launch(q, own(b, tw_graph_end(q))));
    tw_program *shipped = own(b, tw_program_from_bundle(accel, &shipped_bundle));
    TW_TRY(tw_launch(q, tw_program_kernel(shipped, "scale"), TW_GRID(1), 2, values));
    int32_t *pinned = tw_pinned_data(own(b, tw_pinned_new(accel, sizeof host)));
    if (!pinned)
        return tw_failed();
    TW_TRY(tw_read(q, pinned, values, 80));
    return pinned[0] == 1017 && pinned[1] == 3 && pinned[40] == 5 ? TW_OK : tw_fail(TW_ERR_FAULT, "a wrong result");
}

static tw_status use_and_release(tw_accel *accel)
{
    belongings b = {0};
    tw_status status = use_everything(accel, &b);
    for (size_t i = 0; i < b.count; i++)
        tw_release(b.handles[i]);
    return status;
}

static void fail_driver_call(int number, bool stays_dead)
{
    mock = (mock_state){.failing_call = number, .stays_dead = stays_dead};
    tw_accel *accel = mock_open();
    tw_status status = use_and_release(accel);
    const char *message = tw_last_error()->message;
    cr_assert(status == TW_OK || strstr(message, "planted"), "call %d: %s", number, message);
    mock.failing_call = stays_dead ? number : 0;
    if (accel && !stays_dead)
        cr_assert_eq(use_and_release(accel), TW_OK, "after call %d: %s", number, message);
    tw_release(accel);
    cr_assert_eq(mock.live_objects, 0, "call %d leaks", number);
}

Test(failures, of_each_driver_call_in_turn)
{
    tw_accel *accel = mock_open();
    OK(use_and_release(accel));
    tw_release(accel);
    int calls = mock.calls;
    cr_assert_gt(calls, 30);
    for (int number = 1; number <= calls; number++) {
        fail_driver_call(number, false);
        fail_driver_call(number, true);
    }
}

HOST_TEST(failures, of_each_allocation_in_turn)
{
    OK(use_and_release(d->accel)); // fills the cache, and the table of buffers
    size_t failures = 0;
    for (size_t number = 1;; number++) {
        watch_allocations(number);
        tw_accel *accel = tw_accel_open(d->info.selector);
        tw_status status = use_and_release(accel);
        tw_release(accel);
        allocation_counts counts = stop_watching_allocations();
        const char *message = tw_last_error()->message;
        cr_assert(status == TW_OK || strstr(message, "memory"), "allocation %zu: %s", number, message);
        cr_assert_eq(counts.leaked, 0, "allocation %zu leaks: %s", number, message);
        failures += status != TW_OK;
        if (counts.asked < number)
            break;
    }
    cr_assert_gt(failures, 30);
}

HOST_TEST(launches, allocate_nothing)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_buffer *values = counting(d->accel, 4);
    for (int round = 0; round < 2; round++) {
        watch_allocations(0);
        tw_status status = tw_launch(d->q, tw_program_kernel(program, "gather"), TW_GRID(4), values, values, values);
        OK(status == TW_OK ? tw_sync(d->q) : status);
        cr_assert(stop_watching_allocations().asked == 0 || round == 0 || interprets(d));
    }
    tw_release(values);
    tw_release(program);
}

static void run_out_of_memory(device *d)
{
    enum { MEGABYTE = 1 << 20 };
    for (int i = 0; i < 20; i++) { // neither the pool nor finished work may keep what a new buffer needs
        tw_buffer *buffer = MADE(tw_buffer_new(d->accel, char, (i % 2 ? 15 : 2) * MEGABYTE));
        OK(tw_fill(d->q, buffer, 1));
        tw_release(buffer);
    }
    cr_assert_eq(tw_last_error()->status, TW_OK);
    tw_buffer *first = MADE(tw_buffer_new(d->accel, char, 10 * MEGABYTE));
    NOT_MADE(tw_buffer_new(d->accel, char, 10 * MEGABYTE), TW_ERR_MEMORY, "the mock is out of memory");
    tw_release(first);
    tw_release(MADE(tw_buffer_new(d->accel, char, 10 * MEGABYTE)));
}

Test(failures, of_device_memory_leave_the_accelerator_usable)
{
    mock.memory_size = 16 << 20;
    on_each_device("mock", run_out_of_memory);
}

DEVICE_TEST(failures, of_a_buffer_larger_than_the_device)
{
    NOT_MADE(tw_buffer_new(d->accel, char, d->info.memory_size + 1), TW_ERR_MEMORY, "out of memory");
    tw_buffer *buffer = counting(d->accel, 2);
    HOLDS(d->q, buffer, 0, 1);
    tw_release(buffer);
}

static void use_compiler(const char *name, const char *script)
{
    write_file(scratch_path(name), script);
    cr_assert_eq(chmod(scratch_path(name), 0700), 0);
    setenv("TWILL_CC", scratch_path(name), true);
}

static void break_the_compiler(device *d)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_kernel *add = tw_program_kernel(program, "add");
    tw_buffer *values = counting(d->accel, 2);
    setenv("TWILL_CC", scratch_path("absent"), true);
    FAILS(tw_launch(d->q, add, TW_GRID(2), 1, values), TW_ERR_UNAVAILABLE, "needs a C compiler");
    use_compiler("crashing", "#!/bin/sh\nkill -KILL $$\n");
    FAILS(tw_launch(d->q, add, TW_GRID(2), 1, values), TW_ERR_DRIVER, "was killed by signal 9");
    use_compiler("full", "#!/bin/sh\necho 'No space left on device' >&2\nexit 1\n");
    FAILS(tw_launch(d->q, add, TW_GRID(2), 1, values), TW_ERR_DRIVER, "No space left on device");
    unsetenv("TWILL_CC");
    OK(tw_launch(d->q, add, TW_GRID(2), 1, values));
    HOLDS(d->q, values, 1, 2);
    tw_release(values);
    tw_release(program);
}

Test(failures, of_the_c_compiler_name_their_cause)
{
    on_each_device("cpu", break_the_compiler);
}

static void compile_in_a_bare_process(device *d)
{
    tw_program *program = load(d->accel, "basics.c", TW_OPTIONS("-O0"));
    tw_kernel *add = tw_program_kernel(program, "add");
    tw_buffer *values = counting(d->accel, 2);
    setenv("TWILL_CACHE", scratch_path("empty"), true);
    struct rlimit limit;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max}), 0);
    tw_status limited = tw_launch(d->q, add, TW_GRID(2), 1, values);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    FAILS(limited, TW_ERR_DRIVER, "File too large");

    if (access("/usr/bin/cc", X_OK) == 0)
        unsetenv("PATH");
    OK(tw_launch(d->q, add, TW_GRID(2), 1, values));
    HOLDS(d->q, values, 1, 2);
    tw_release(values);
    tw_release(program);
}

Test(failures, a_limit_on_file_size_is_an_error_but_an_unset_path_is_not)
{
    on_each_device("cpu", compile_in_a_bare_process);
}

// With only the scratch folder on PATH, a launch must either be refused in this way or be carried out, since some
// builds of PoCL bring their own linker.
static void launch_with_scratch_path(device *d, tw_status wanted, const char *words)
{
    char name[64], source[256]; // a kernel that PoCL's own cache has never seen
    snprintf(name, sizeof name, "new_%d_%ld", getpid(), (long)time(NULL));
    snprintf(source, sizeof source, "#include <twill/kernel.h>\nTW_KERNEL void %s(int *x) { x[1] = 7; }", name);
    tw_program *program = MADE(tw_program_compile(d->accel, "new.c", source, NULL));
    tw_kernel *kernel = tw_program_kernel(program, name);
    tw_buffer *values = counting(d->accel, 2);
    const char *old_path = getenv("PATH");
    char *path = strdup(old_path ? old_path : "/usr/bin:/bin");
    setenv("PATH", scratch_folder(), true);
    tw_status status = tw_launch(d->q, kernel, TW_GRID(1), values);
    OK(tw_sync(d->q));
    setenv("PATH", path, true);
    if (status) {
        FAILS(status, wanted, words);
        OK(tw_launch(d->q, kernel, TW_GRID(1), values));
    }
    HOLDS(d->q, values, 0, 7);
    free(path);
    tw_release(values);
    tw_release(program);
}

// 0 for any other driver.
static long pocl_version(const device *d)
{
    const char *name = "Portable Computing Language";
    return strncmp(d->info.driver, name, strlen(name)) == 0 ? strtol(d->info.driver + strlen(name), NULL, 10) : 0;
}

static void launch_without_a_linker(device *d)
{
    if (pocl_version(d))
        launch_with_scratch_path(d, TW_ERR_UNAVAILABLE, "'ld' on PATH");
    else
        d->unfit = "only PoCL runs a linker";
}

Test(failures, a_driver_that_lacks_its_linker_is_refused)
{
    on_each_device("opencl", launch_without_a_linker);
}

static void launch_with_a_broken_linker(device *d)
{
    if (pocl_version(d) < 7) {
        d->unfit = "only PoCL 7 and later outlive a linker's failure";
        return;
    }
    write_file(scratch_path("ld"), "#!/bin/sh\nexit 1\n");
    cr_assert_eq(chmod(scratch_path("ld"), 0700), 0);
    launch_with_scratch_path(d, TW_ERR_DRIVER, "CL_LINK_PROGRAM_FAILURE");
}

Test(failures, a_kernel_that_the_driver_fails_to_link_is_not_skipped_in_silence)
{
    on_each_device("opencl", launch_with_a_broken_linker);
}
