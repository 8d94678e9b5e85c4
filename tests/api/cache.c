// The disk cache gives the right code or none, whatever has happened to it.
#include "fixture.h"

#include "core/cache.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_up(void)
{
    setenv("TWILL_CACHE", scratch_path("deep/cache"), true);
    write_file(scratch_path("kernel.c"),
               "#include <twill/kernel.h>\n#include \"value.h\"\nTW_KERNEL void k(int *p) { *p = VALUE; }\n");
    write_file(scratch_path("value.h"), "#define VALUE 1\n");
    start_log();
}

TestSuite(cache, .init = set_up);

// What the kernel stores, from a new accelerator, or -1.
static int32_t run_kernel(void)
{
    tw_accel *accel = tw_accel_open("cpu");
    tw_stream *q = tw_accel_stream(accel);
    tw_program *program = tw_program_load(accel, scratch_path("kernel.c"), NULL);
    tw_buffer *out = tw_buffer_new(accel, int32_t, 1);
    int32_t value = -1;
    if (tw_launch(q, tw_program_kernel(program, "k"), TW_GRID(1), out) || tw_read(q, &value, out, 1))
        value = -1;
    tw_release(out);
    tw_release(program);
    tw_release(accel);
    return value;
}

static glob_t list_cache(void)
{
    glob_t files = {0};
    glob(scratch_path("deep/cache/*"), 0, NULL, &files);
    return files;
}

static struct stat about(const char *path)
{
    struct stat result = {0};
    cr_assert_eq(stat(path, &result), 0, "%s", path);
    return result;
}

Test(cache, is_private_and_spares_the_compiler)
{
    cr_assert(run_kernel() == 1 && run_kernel() == 1);
    cr_assert(logged("compiled kernel 'k'") == 1 && logged("cache hit for kernel 'k'") == 1 &&
              logged("opened cpu") == 2);
    cr_assert_eq(about(scratch_path("deep/cache")).st_mode & 0777, 0700);

    unsetenv("TWILL_CACHE");
    setenv("XDG_CACHE_HOME", scratch_path("xdg"), true);
    cr_assert_eq(run_kernel(), 1);
    cr_assert(S_ISDIR(about(scratch_path("xdg/twill")).st_mode));
}

Test(cache, sees_a_header_change_that_keeps_size_and_time)
{
    cr_assert_eq(run_kernel(), 1);
    struct stat before = about(scratch_path("value.h"));
    write_file(scratch_path("value.h"), "#define VALUE 2\n");
    cr_assert_eq(utimensat(AT_FDCWD, scratch_path("value.h"), (struct timespec[]){before.st_atim, before.st_mtim}, 0),
                 0);
    cr_assert_eq(run_kernel(), 2);
}

Test(cache, rebuilds_damaged_entries)
{
    cr_assert_eq(run_kernel(), 1);
    glob_t files = list_cache();
    cr_assert_eq(files.gl_pathc, 1);
    const char *entry = files.gl_pathv[0];
    off_t size = about(entry).st_size, places[] = {0, size / 2};
    for (size_t i = 0; i < LENGTH(places); i++) {
        cr_assert(truncate(entry, places[i]) == 0 && run_kernel() == 1);
        int file = open(entry, O_RDWR);
        unsigned char byte = 0;
        cr_assert_eq(pread(file, &byte, 1, places[i]), 1);
        byte ^= 4;
        cr_assert_eq(pwrite(file, &byte, 1, places[i]), 1);
        close(file);
        cr_assert_eq(run_kernel(), 1);
    }
    cr_assert(logged("is damaged") == 4 && logged("cache hit") == 0);
    globfree(&files);
}

Test(cache, is_not_read_if_another_user_could_have_written_it)
{
    cr_assert_eq(run_kernel(), 1);
    const mode_t modes[] = {0770, 01707};
    for (size_t i = 0; i < LENGTH(modes); i++)
        cr_assert(chmod(scratch_path("deep/cache"), modes[i]) == 0 && run_kernel() == 1);
    cr_assert_geq(logged("another user can write"), 2);
    glob_t files = list_cache();
    cr_assert(chmod(scratch_path("deep/cache"), 0700) == 0 && chmod(files.gl_pathv[0], 0666) == 0 && run_kernel() == 1);
    cr_assert_eq(logged("cache hit"), 0);
    globfree(&files);
}

Test(cache, that_cannot_be_written_only_costs_time)
{
    setenv("TWILL_CACHE", scratch_path("value.h/cache"), true);
    cr_assert_eq(run_kernel(), 1);
    cr_assert(logged("cannot use the cache") == 1 && tw_last_error()->status == TW_OK);
}

static bool runs_right(void *unused)
{
    (void)unused;
    return run_kernel() == 1;
}

Test(cache, is_filled_by_eight_processes_at_once)
{
    int children[8];
    for (size_t i = 0; i < LENGTH(children); i++)
        children[i] = start_child(runs_right, NULL);
    for (size_t i = 0; i < LENGTH(children); i++)
        cr_assert(child_passed(children[i]));
    glob_t files = list_cache();
    int hits = logged("cache hit");
    cr_assert(files.gl_pathc == 1 && run_kernel() == 1 && logged("cache hit") == hits + 1);
    globfree(&files);
}

static char payload[300 << 10];

static bool store_forever(void *unused)
{
    (void)unused;
    for (unsigned char round = 0;; round++) {
        memset(payload, round, sizeof payload);
        tw_cache_store((tw_hash){{1}}, &(tw_blob){payload, sizeof payload});
    }
    return false;
}

Test(cache, survives_killed_writers)
{
    tw_cache_store((tw_hash){{1}}, &(tw_blob){payload, sizeof payload});
    for (unsigned round = 0; round < 8; round++) {
        int writer = start_child(store_forever, NULL);
        usleep(3000 + 700 * round);
        kill(writer, SIGKILL);
        cr_assert_not(child_passed(writer));
        tw_blob entry;
        cr_assert(tw_cache_load((tw_hash){{1}}, &entry));
        cr_assert(entry.size == sizeof payload && memcmp(entry.data, (char *)entry.data + 1, entry.size - 1) == 0);
        free(entry.data);
    }
}

Test(cache, stays_within_its_limit_and_removes_only_its_own_files)
{
    setenv("TWILL_CACHE_SIZE", "1", true);
    tw_blob entry = {payload, sizeof payload}, loaded;
    for (uint64_t key = 0; key < 10; key++) {
        tw_cache_store((tw_hash){{key}}, &entry);
        if (key == 0)
            write_file(scratch_path("deep/cache/notes.txt"), "mine");
        usleep(20000); // files' times are coarse
        cr_assert(tw_cache_load((tw_hash){{0}}, &loaded), "an entry that is in use stays");
        free(loaded.data);
    }
    glob_t files = list_cache();
    cr_assert(files.gl_pathc == 4 && about(scratch_path("deep/cache/notes.txt")).st_size == 4);
    globfree(&files);
}
