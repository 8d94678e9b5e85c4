#include "fixture.h"

#include "mock.h"
#include "unit/seeded.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// The tests neither depend on the user's settings nor fill the user's cache.
__attribute__((constructor)) static void isolate(void)
{
    setenv("TWILL_CACHE", BUILD_FOLDER "/cache", true);
    unsetenv("TWILL_DEVICE");
    unsetenv("TWILL_LOG");
}

static const char *run_on(tw_accel *accel, void (*body)(device *))
{
    device d = {.accel = accel, .q = tw_accel_stream(accel)};
    OK(tw_accel_info(accel, &d.info));
    body(&d);
    tw_release(d.accel);
    return d.unfit;
}

void on_each_device(const char *backend, void (*body)(device *))
{
    if (strcmp(backend, "mock") == 0) {
        run_on(MADE(mock_open()), body);
        cr_assert_eq(mock.live_objects, 0, "%d of the backend's objects were never freed", (int)mock.live_objects);
        return;
    }
    const tw_backend *found = tw_backend_named(backend);
    int count = 0;
    if (!found || found->device_count(&count) != TW_OK)
        cr_skip_test("%s", tw_last_error()->message);
    for (int i = 0, unfit_count = 0; i < count; i++) {
        const char *unfit = run_on(MADE(tw_accel_open_on(found, i)), body);
        if (unfit && ++unfit_count == count)
            cr_skip_test("%s", unfit);
        if (unfit)
            fprintf(stderr, "skipped %s:%d: %s\n", backend, i, unfit); // a warning would fail the whole program
    }
}

bool interprets(const device *d)
{
    return strcmp(d->info.backend, "reference") == 0 || strcmp(d->info.backend, "mock") == 0;
}

tw_accel *open_again(const device *d)
{
    return MADE(strcmp(d->info.backend, "mock") == 0 ? mock_open() : tw_accel_open(d->info.selector));
}

void check_ok(tw_status status, const char *call, int line)
{
    cr_assert_eq(status, TW_OK, "line %d: %s gave %s: %s", line, call, tw_status_name(status),
                 tw_last_error()->message);
}

void check_failure(tw_status got, tw_status wanted, const char *words, const char *call, int line)
{
    const tw_error *error = tw_last_error();
    cr_assert(got == wanted && error->status == wanted && strstr(error->message, words),
              "line %d: %s should give %s with \"%s\", but gave %s with \"%s\"", line, call, tw_status_name(wanted),
              words, tw_status_name(got), got == TW_OK ? "" : error->message);
}

void *check_made(void *handle, const char *call, int line)
{
    cr_assert_not_null(handle, "line %d: %s failed: %s", line, call, tw_last_error()->message);
    return handle;
}

void check_ints(tw_stream *q, tw_view view, const int32_t *wanted, size_t count, int line)
{
    int32_t got[64];
    cr_assert_leq(count, LENGTH(got));
    check_ok(tw_read(q, got, view, count), "tw_read", line);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(got[i], wanted[i], "line %d: element %zu is %d, not %d", line, i, got[i], wanted[i]);
}

tw_program *load(tw_accel *accel, const char *file, const char *const *options)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", KERNEL_FOLDER, file);
    return MADE(tw_program_load(accel, path, options));
}

tw_buffer *counting(tw_accel *accel, int64_t count)
{
    tw_buffer *buffer = MADE(tw_buffer_new(accel, int32_t, count));
    int32_t *values = MADE(calloc((size_t)count + 1, sizeof *values));
    for (int32_t i = 0; i < count; i++)
        values[i] = i;
    OK(tw_write(tw_accel_stream(accel), buffer, values, count));
    OK(tw_sync(tw_accel_stream(accel)));
    free(values);
    return buffer;
}

static char scratch[PATH_MAX];

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

__attribute__((destructor)) static void remove_scratch(void)
{
    if (*scratch)
        nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void)
{
    if (!*scratch) {
        snprintf(scratch, sizeof scratch, "%s/scratch-XXXXXX", BUILD_FOLDER);
        MADE(mkdtemp(scratch));
    }
    return scratch;
}

const char *scratch_path(const char *name)
{
    static char paths[4][2 * PATH_MAX];
    static size_t turn;
    char *path = paths[turn++ % LENGTH(paths)];
    snprintf(path, sizeof paths[0], "%s/%s", scratch_folder(), name);
    return path;
}

void write_file(const char *path, const char *text)
{
    FILE *file = MADE(fopen(path, "w"));
    fputs(text, file);
    cr_assert_eq(fclose(file), 0);
}

void start_log(void)
{
    int file = open(scratch_path("log"), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    cr_assert(file >= 0 && dup2(file, STDERR_FILENO) >= 0);
    close(file);
    setenv("TWILL_LOG", "1", true);
}

int logged(const char *words)
{
    FILE *file = MADE(fopen(scratch_path("log"), "r"));
    int count = 0;
    for (char line[2048]; fgets(line, sizeof line, file);)
        count += strstr(line, words) != NULL;
    fclose(file);
    return count;
}

int start_child(bool (*child)(void *), void *data)
{
    pid_t process = fork();
    if (process == 0) {
        alarm(120); // so that a hang is a failure
        bool passed = child(data);
        if (!passed)
            dprintf(STDOUT_FILENO, "the child's latest failure: %s\n", tw_last_error()->message);
        _exit(!passed);
    }
    cr_assert_gt(process, 0);
    return process;
}

bool child_passed(int process)
{
    int ending = 0;
    return waitpid(process, &ending, 0) == process && WIFEXITED(ending) && WEXITSTATUS(ending) == 0;
}
