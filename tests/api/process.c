// The library lives in someone else's process, and neither depends on its state nor changes it.
#include "fixture.h"

#include "private.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static bool adds_up(tw_accel *accel, int64_t count)
{
    tw_program *program = tw_program_load(accel, KERNEL_FOLDER "/basics.c", NULL);
    tw_buffer *values = tw_buffer_new(accel, int32_t, count);
    int32_t last = 0;
    bool right =
        tw_launch(tw_accel_stream(accel), tw_program_kernel(program, "add"), TW_GRID(count), 7, values) == TW_OK &&
        tw_read(tw_accel_stream(accel), &last, tw_view_index(values, 0, count - 1), 1) == TW_OK && last == 7;
    tw_release(values);
    tw_release(program);
    return right;
}

typedef struct {
    device *d;
    tw_program *program;
    tw_kernel *add;
    tw_buffer *values;
    tw_event *event;
} inheritance;

static bool unavailable(bool failed)
{
    return failed && tw_last_error()->status == TW_ERR_UNAVAILABLE && strstr(tw_last_error()->message, "fork");
}

static bool live_as_child(void *data)
{
    const inheritance *old = data;
    bool refused = unavailable(tw_sync(old->d->q)) && unavailable(!tw_buffer_new(old->d->accel, int, 1)) &&
                   unavailable(!tw_program_kernel(old->program, "add")) && unavailable(tw_event_sync(old->event));
    bool had_driver = strchr(old->d->info.selector, ':') && !interprets(old->d);
    refused &= !had_driver || unavailable(!tw_accel_open(old->d->info.selector));

    tw_accel *accel = tw_accel_open("cpu");
    tw_stream *q = tw_accel_stream(accel);
    refused &=
        unavailable(tw_fill(q, old->values, 1)) && unavailable(tw_launch(q, old->add, TW_GRID(1), 1, old->values));
    void *handles[] = {old->values, old->event, old->program, old->d->accel};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
    bool works = adds_up(accel, 4);
    tw_release(accel);
    return refused && works;
}

DEVICE_TEST(process, a_child_is_refused_what_it_inherits_and_opens_the_cpu_anew)
{
    inheritance old = {d, load(d->accel, "basics.c", NULL), NULL, counting(d->accel, 4), tw_event_record(d->q)};
    old.add = tw_program_kernel(old.program, "add");
    OK(tw_launch(d->q, old.add, TW_GRID(4), 1, old.values));
    OK(tw_sync(d->q));
    tw_release(MADE(tw_accel_open(interprets(d) ? "cpu" : d->info.selector)));
    cr_assert(child_passed(start_child(live_as_child, &old)));
    OK(tw_launch(d->q, old.add, TW_GRID(4), 1, old.values));
    HOLDS(d->q, old.values, 2, 3, 4, 5);
    tw_release(old.values);
    tw_release(old.event);
    tw_release(old.program);
}

static bool opens_the_cpu_and_adds(void *unused)
{
    (void)unused;
    tw_accel *accel = tw_accel_open("cpu");
    bool right = adds_up(accel, 4);
    tw_release(accel);
    return right;
}

// Each round makes and frees a buffer, and loads and unloads a kernel's code.
static void *add_until_stopped(void *stop)
{
    while (!*(atomic_bool *)stop)
        if (!opens_the_cpu_and_adds(NULL))
            return stop;
    return NULL;
}

Test(process, a_child_may_be_forked_while_other_threads_load_kernels)
{
    cr_assert(opens_the_cpu_and_adds(NULL));
    atomic_bool stop = false;
    pthread_t threads[2];
    for (size_t i = 0; i < LENGTH(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, add_until_stopped, &stop), 0);
    for (int i = 0; i < 100; i++)
        cr_assert(child_passed(start_child(opens_the_cpu_and_adds, NULL)), "child %d", i);
    stop = true;
    for (size_t i = 0; i < LENGTH(threads); i++) {
        void *failed = NULL;
        cr_assert(pthread_join(threads[i], &failed) == 0 && !failed);
    }
}

// ---- A process in an unusual state ----

typedef struct {
    void (*handlers[NSIG])(int);
    sigset_t blocked;
    struct rlimit stack, files;
    int rounding, raised;
    bool flushes;
    char point;
} state;

static bool flushes_to_zero(void)
{
    fenv_t mode;
    fegetenv(&mode);
    volatile float tiny = 0x1p-126f, half = tiny / 2;
    bool flushes = half == 0;
    fesetenv(&mode);
    return flushes;
}

static void take_state(state *s)
{
    memset(s, 0, sizeof *s);
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction action = {0};
        sigaction(signal, NULL, &action);
        s->handlers[signal] = action.sa_handler;
    }
    pthread_sigmask(SIG_BLOCK, NULL, &s->blocked);
    getrlimit(RLIMIT_STACK, &s->stack);
    getrlimit(RLIMIT_NOFILE, &s->files);
    s->rounding = fegetround();
    s->flushes = flushes_to_zero();
    s->point = *localeconv()->decimal_point;
}

static void ignore(int signal)
{
    (void)signal;
}

static void become_unusual(void)
{
    signal(SIGFPE, ignore);
    signal(SIGCHLD, SIG_IGN);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); // flush results, and take subnormal operands for zero
#endif
}

static void keep_line(void *line, const char *text, size_t size)
{
    snprintf(line, 64, "%.*s", (int)size, text);
}

static void check_results(device *d)
{
    char line[64] = "";
    tw_stream_print_to(d->q, keep_line, line);
    tw_program *program = load(d->accel, "basics.c", NULL);
    tw_buffer *values = tw_buffer_new(d->accel, float, 4);
    OK(tw_fill(d->q, tw_view_index(values, 0, 0), 0x1p-140));
    OK(tw_fill(d->q, tw_view_slice(values, 0, 1, 2), 1));
    OK(tw_launch(d->q, tw_program_kernel(program, "arithmetic"), TW_GRID(1), values));
    OK(tw_fill(d->q, tw_view_index(values, 0, 3), 0x1.0000001p0));
    OK(tw_launch(d->q, tw_program_kernel(program, "greet"), TW_GRID(1), 0, 1.121));
    HOLDS(d->q, tw_view_cast(values, int32_t), 0x100, 0x3f800000, 0x3eaaaaab, 0x3f800000);
    cr_assert_str_eq(line, "0:00  1.12|ab  |0xff|z|-56%\n");
    tw_release(values);
    tw_release(program);
}

// The state is set before the driver loads, and the cache is empty so that the compiler runs in it too.
static void check_state_is_kept(const char *backend)
{
    setenv("TWILL_CACHE", scratch_folder(), true);
    state before, after;
    take_state(&before);
    on_each_device(backend, check_results);
    take_state(&after);
    cr_assert_arr_eq(&before, &after, sizeof before);
}

// Few systems have such a locale installed, so the test compiles one that has only numbers.
static void use_decimal_comma(void)
{
    write_file(scratch_path("comma.txt"),
               "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    char *words[] = {
        "localedef", "--quiet", "--force", "-i", (char *)scratch_path("comma.txt"), (char *)scratch_path("comma"),
        NULL};
    pid_t process;
    if (posix_spawnp(&process, words[0], NULL, NULL, words, environ) == 0)
        child_passed(process); // it complains of the categories that are left out
    setenv("LOCPATH", scratch_folder(), true);
    if (!setlocale(LC_NUMERIC, "comma"))
        cr_skip_test("localedef could not make a locale with a decimal comma");
    cr_assert_eq(*localeconv()->decimal_point, ',');
}

#define STATE_TESTS(backend) \
    Test(process, signals_and_float_mode_are_kept_on_##backend) \
    { \
        become_unusual(); \
        check_state_is_kept(#backend); \
    } \
    Test(process, a_decimal_comma_is_kept_on_##backend) \
    { \
        use_decimal_comma(); \
        check_state_is_kept(#backend); \
    }
STATE_TESTS(cuda)
STATE_TESTS(opencl)
STATE_TESTS(cpu)
STATE_TESTS(reference)

static double processor_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

Test(process, an_idle_accelerator_uses_no_processor_time)
{
    tw_accel *accel = tw_accel_open("cpu");
    cr_assert(adds_up(accel, 1 << 22));
    usleep(100000);
    double before = processor_seconds();
    usleep(300000);
    cr_assert_lt(processor_seconds() - before, 0.01);
    tw_release(accel);
}

// ---- Exit ----

static void *leftovers[3];

static void release_leftovers(void)
{
    for (size_t i = 0; i < LENGTH(leftovers); i++)
        tw_release(leftovers[i]);
    _exit(tw_last_error()->status != TW_OK);
}

// The handler is registered first, so it runs after any that the driver registers.
static bool exit_with_work_in_flight(void *selector)
{
    atexit(release_leftovers);
    tw_accel *accel = leftovers[0] = tw_accel_open(selector);
    if (!accel)
        _exit(0);
    tw_program *program = leftovers[1] = tw_program_load(accel, KERNEL_FOLDER "/basics.c", NULL);
    tw_buffer *values = leftovers[2] = tw_buffer_new(accel, int32_t, 4);
    tw_kernel *slow_copy = tw_program_kernel(program, "slow_copy");
    tw_stream *q = tw_accel_stream(accel);
    if (tw_launch(q, slow_copy, TW_GRID(4), values, values, 1) || tw_sync(q) ||
        tw_launch(q, slow_copy, TW_GRID(4), values, values, 1000000))
        return false;
    exit(1);
}

static void nothing_more(device *d)
{
    (void)d;
}

#define EXIT_TEST(backend) \
    Test(process, release_from_atexit_on_##backend) \
    { \
        cr_assert(child_passed(start_child(exit_with_work_in_flight, #backend))); \
        on_each_device(#backend, nothing_more); /* skips, if the child found no device */ \
    }
EXIT_TEST(cuda)
EXIT_TEST(opencl)
EXIT_TEST(cpu)
