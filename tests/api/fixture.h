// What the host API's tests share. Criterion runs each test in a process of its own.
#pragma once

#include "../random.h"

#include <criterion/criterion.h>
#include <twill/twill.h>

#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

// An open accelerator and its stream. The fixture releases it, unless a test has set `accel` to NULL.
typedef struct {
    tw_accel *accel;
    tw_stream *q;
    tw_device_info info;
    const char *unfit; // a test that cannot run on the device sets this to the reason, and returns
} device;

// Runs `body` on each device of a backend, or on "mock" (see mock.h). Skips the test, saying why, if none is fit.
void on_each_device(const char *backend, void (*body)(device *));

#define TEST_ON(backend, suite, name) \
    Test(suite, name##_on_##backend, .timeout = 300) \
    { \
        on_each_device(#backend, suite##_##name); \
    }

// These begin the body of a test that is given `device *d`: on the CPU and the reference, and on every backend.
#define HOST_TEST(suite, name) \
    static void suite##_##name(device *d); \
    TEST_ON(cpu, suite, name) \
    TEST_ON(reference, suite, name) \
    static void suite##_##name(device *d)
#define DEVICE_TEST(suite, name) \
    static void suite##_##name(device *d); \
    TEST_ON(cuda, suite, name) \
    TEST_ON(opencl, suite, name) \
    TEST_ON(mock, suite, name) \
    HOST_TEST(suite, name)

// Whether a device interprets kernels, and is too slow for large grids.
bool interprets(const device *d);

// Another accelerator on the same device.
tw_accel *open_again(const device *d);

// ---- Assertions ----

void check_ok(tw_status status, const char *call, int line);
void check_failure(tw_status got, tw_status wanted, const char *words, const char *call, int line);
void *check_made(void *handle, const char *call, int line) __attribute__((returns_nonnull));

#define OK(call) check_ok(call, #call, __LINE__)
#define MADE(call) check_made(call, #call, __LINE__)
// The call fails with `status`, and a message that holds `words`, which say which rule refused it.
#define FAILS(call, status, words) check_failure(call, status, words, #call, __LINE__)
#define REFUSED(call, words) FAILS(call, TW_ERR_ARGUMENT, words)
#define NOT_MADE(call, wanted, words) \
    check_failure((call) ? TW_OK : tw_last_error()->status, wanted, words, #call, __LINE__)
#define NO_VIEW(call, words) NOT_MADE(tw_view_valid(call), TW_ERR_ARGUMENT, words)

void check_ints(tw_stream *q, tw_view view, const int32_t *wanted, size_t count, int line);

// Reads a buffer or view of int32_t, and compares it with the values that follow.
#define HOLDS(q, view, ...) \
    check_ints(q, TW_VIEW(view), (const int32_t[]){__VA_ARGS__}, LENGTH(((const int32_t[]){__VA_ARGS__})), __LINE__)

// ---- Things to test with ----

// Loads a file of kernels/.
tw_program *load(tw_accel *accel, const char *file, const char *const *options);

// A buffer of int32_t that holds 0, 1, 2, ...
tw_buffer *counting(tw_accel *accel, int64_t count);

// An empty folder of the test's own, which goes when the test ends.
const char *scratch_folder(void);
// The path of a file in it. The last few results stay valid.
const char *scratch_path(const char *name);
void write_file(const char *path, const char *text);

// Turns TWILL_LOG on, and counts the lines that hold `words` in what it has written since.
void start_log(void);
int logged(const char *words);

// Runs `child` in a child of this process, and returns its process id. It passes by returning true.
int start_child(bool (*child)(void *), void *data);
bool child_passed(int process);
