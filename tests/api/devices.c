// Listing devices, choosing one, and reading errors.
#include "fixture.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>

Test(devices, each_listed_device_opens_by_its_selector)
{
    int count = tw_device_count();
    cr_assert_geq(count, 2);
    tw_device_info listed, opened;
    for (int i = 0; i < count; i++) {
        OK(tw_device_info(i, &listed));
        tw_accel *accel = MADE(tw_accel_open(listed.selector));
        OK(tw_accel_info(accel, &opened));
        cr_assert_str_eq(tw_accel_selector(accel), listed.selector);
        cr_assert_str_eq(opened.name, listed.name);
        cr_assert_str_empty(tw_accel_passed_over(accel));
        cr_assert(listed.max_group_items >= 256 && listed.max_shared_size >= 32 << 10);
        tw_release(accel);
    }
    cr_assert_eq(tw_last_error()->status, TW_OK, "a backend with no device is no failure of the caller's");
    REFUSED(tw_device_info(count, &listed), "there is no device");
    REFUSED(tw_device_info(-1, &listed), "there is no device -1");
    REFUSED(tw_device_info(0, NULL), "is NULL");
}

Test(devices, info_fits_the_struct_of_an_older_or_newer_caller)
{
    struct {
        tw_device_info info;
        char newer[8];
    } larger;
    tw_accel *accel = MADE(tw_accel_open("cpu"));
    memset(&larger, 'x', sizeof larger);
    OK(tw_accel_info_sized(accel, &larger.info, offsetof(tw_device_info, name)));
    cr_assert(strcmp(larger.info.backend, "cpu") == 0 && larger.info.name[0] == 'x');
    OK(tw_accel_info_sized(accel, &larger.info, sizeof larger));
    cr_assert(larger.info.has_double && larger.newer[7] == 0);
    tw_release(accel);
}

Test(devices, a_missing_device_is_an_error_and_a_list_says_what_it_passed_over)
{
    NOT_MADE(tw_accel_open("cpu:1"), TW_ERR_UNAVAILABLE, "there is no device 1");
    NOT_MADE(tw_accel_open("cuda:99"), TW_ERR_UNAVAILABLE, "cuda:99");
    NOT_MADE(tw_accel_open("abacus"), TW_ERR_UNAVAILABLE, "there is no backend 'abacus'");
    NOT_MADE(tw_accel_open("abacus,cpu:7"), TW_ERR_UNAVAILABLE, "cpu:7: there is no device 7");
    const char *const malformed[] = {"", "cpu,", ",cpu", "cpu:", "cpu:-1", "cpu:x", "cpu:99999999999", "cpu reference"};
    for (size_t i = 0; i < LENGTH(malformed); i++)
        NOT_MADE(tw_accel_open(malformed[i]), TW_ERR_ARGUMENT, "is not a device selector");

    tw_accel *accel = MADE(tw_accel_open("cuda:99, reference, cpu"));
    cr_assert_str_eq(tw_accel_selector(accel), "reference");
    cr_assert_not_null(strstr(tw_accel_passed_over(accel), "cuda:99: "));
    cr_assert_not_null(strstr(tw_last_error()->message, "cpu reference"), "a success leaves the latest failure alone");
    tw_release(accel);
}

Test(devices, a_list_passes_over_a_device_that_cannot_compile)
{
    setenv("TWILL_CC", scratch_path("no-such-cc"), true);
    tw_accel *accel = MADE(tw_accel_open("cpu,reference"));
    cr_assert_str_eq(tw_accel_selector(accel), "reference");
    cr_assert_not_null(strstr(tw_accel_passed_over(accel), "no-such-cc"));
    tw_release(accel);
}

Test(devices, the_default_is_the_environments_or_a_gpu_or_the_cpu)
{
    tw_accel *accel = MADE(tw_accel_open(NULL));
    tw_device_info info;
    OK(tw_accel_info(accel, &info));
    cr_assert(info.is_gpu || (strcmp(info.selector, "cpu") == 0));
    tw_release(accel);

    setenv("TWILL_DEVICE", "reference", true);
    accel = MADE(tw_accel_open(NULL));
    cr_assert_str_eq(tw_accel_selector(accel), "reference");
    tw_release(accel);
    setenv("TWILL_DEVICE", "cpu:3", true);
    NOT_MADE(tw_accel_open(NULL), TW_ERR_UNAVAILABLE, "TWILL_DEVICE='cpu:3'");
}

static int is_driver(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size, (void)data;
    return strstr(library->dlpi_name, "libcuda") || strstr(library->dlpi_name, "libnvrtc") ||
           strstr(library->dlpi_name, "libOpenCL");
}

Test(devices, the_cpu_loads_no_driver)
{
    tw_accel *accel = MADE(tw_accel_open("cpu,opencl"));
    cr_assert_eq(dl_iterate_phdr(is_driver, NULL), 0);
    tw_release(accel);
}

Test(errors, a_chain_of_calls_on_null_keeps_its_cause)
{
    cr_assert(tw_last_error()->status == TW_OK && !*tw_last_error()->message && !*tw_last_error()->fault.file);
    tw_accel *accel = tw_accel_open("abacus");
    tw_stream *q = tw_accel_stream(accel);
    tw_kernel *kernel = tw_program_kernel(tw_program_load(accel, "none.c", NULL), "none");
    tw_buffer *buffer = tw_buffer_new(accel, float, 1);
    for (int i = 0; i < 200; i++) {
        REFUSED(tw_launch(q, kernel, TW_GRID(1), buffer), "tw_launch: the stream is NULL");
        REFUSED(tw_sync(q), "there is no backend 'abacus'");
    }
    float value = 0;
    double time = 0;
    REFUSED(tw_write(q, buffer, &value, 1), "tw_write: the stream is NULL");
    REFUSED(tw_read(q, &value, buffer, 1), "tw_read: the stream is NULL");
    REFUSED(tw_copy(q, buffer, buffer), "tw_copy: the stream is NULL");
    REFUSED(tw_fill(q, buffer, 1), "tw_fill: the stream is NULL");
    REFUSED(tw_stream_wait(q, tw_event_record(q)), "tw_stream_wait: the stream is NULL");
    REFUSED(tw_event_sync(NULL), "the event is NULL");
    REFUSED(tw_event_elapsed(NULL, NULL, &time), "the first event is NULL");
    REFUSED(tw_graph_begin(q), "the stream is NULL");
    REFUSED(tw_graph_launch(q, tw_graph_end(q)), "the stream is NULL");
    NO_VIEW(tw_view_slice(buffer, 0, 0, 1), "abacus");
    cr_assert(tw_event_done(NULL) && !tw_stream_new(accel) && !tw_pinned_data(tw_pinned_new(accel, 1)));
    tw_release(NULL);
}

static void *fail_elsewhere(void *status)
{
    *(tw_status *)status = tw_last_error()->status;
    return tw_accel_open("sundial");
}

Test(errors, each_thread_has_its_own)
{
    NOT_MADE(tw_accel_open("abacus"), TW_ERR_UNAVAILABLE, "abacus");
    pthread_t thread;
    tw_status seen = TW_ERR_DRIVER;
    cr_assert(pthread_create(&thread, NULL, fail_elsewhere, &seen) == 0 && pthread_join(thread, NULL) == 0);
    cr_assert_eq(seen, TW_OK);
    cr_assert_not_null(strstr(tw_last_error()->message, "abacus"));
}
