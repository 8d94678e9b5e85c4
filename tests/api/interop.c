// <twill/interop.h>: the driver's handles, DLPack and native kernels.
#include "fixture.h"

#include <dlpack/dlpack.h>
#include <stdio.h>
#include <twill/interop.h>

#define DRIVER_TEST(suite, name) \
    static void suite##_##name(device *d); \
    TEST_ON(cuda, suite, name) \
    TEST_ON(opencl, suite, name) \
    static void suite##_##name(device *d)
#define REAL_DEVICE_TEST(suite, name) \
    static void suite##_##name(device *d); \
    TEST_ON(cpu, suite, name) \
    DRIVER_TEST(suite, name)

static bool is_cuda(const device *d)
{
    return strcmp(d->info.backend, "cuda") == 0;
}

// ---- Handles ----

DRIVER_TEST(interop, handles_go_out_and_come_back)
{
    void *context = NULL, *queue = NULL, *again = NULL;
    tw_native_view native;
    tw_buffer *ours = counting(d->accel, 4);
    OK(tw_accel_native(d->accel, &context));
    OK(tw_stream_native(d->q, &queue));
    OK(tw_view_native(ours, &native));

    tw_accel *guest = MADE(tw_accel_wrap(d->info.backend, context));
    cr_assert_str_eq(tw_accel_selector(guest), d->info.selector);
    tw_stream *same = MADE(tw_stream_wrap(guest, queue));
    OK(tw_stream_native(same, &again));
    cr_assert_eq(again, queue);
    tw_buffer *theirs = MADE(tw_buffer_wrap(guest, native.memory, int32_t, 4));
    OK(tw_fill(same, tw_view_slice(theirs, 0, 1, 2), 9));
    HOLDS(d->q, ours, 0, 9, 9, 3);
    NOT_MADE(tw_buffer_wrap(guest, native.memory, int32_t, 1 << 28), TW_ERR_ARGUMENT, "its shape needs");

    tw_release(theirs);
    tw_release(same);
    tw_release(guest);
    OK(tw_fill(d->q, ours, 5)); // nothing that was lent has been freed
    HOLDS(d->q, ours, 5, 5, 5, 5);
    tw_release(ours);
}

DRIVER_TEST(interop, a_plain_array_is_not_device_memory)
{
    int32_t plain[4] = {0};
    NOT_MADE(tw_buffer_wrap(d->accel, plain, int32_t, 4), TW_ERR_ARGUMENT, "memory to wrap must be");
}

REAL_DEVICE_TEST(interop, a_native_view_starts_at_element_0)
{
    tw_buffer *buffer = counting(d->accel, 8);
    tw_native_view whole, reversed;
    OK(tw_view_native(buffer, &whole));
    OK(tw_view_native(tw_view_step(buffer, 0, -1), &reversed));
    cr_assert_eq(((uintptr_t)reversed.memory + reversed.offset) - (uintptr_t)whole.memory, 7 * sizeof(int32_t));
    tw_release(buffer);
    REFUSED(tw_view_native(buffer, &whole), "released");
}

HOST_TEST(interop, the_host_has_no_driver)
{
    void *handle = NULL;
    FAILS(tw_accel_native(d->accel, &handle), TW_ERR_UNSUPPORTED, "has no driver");
    NOT_MADE(tw_stream_wrap(d->accel, NULL), TW_ERR_UNSUPPORTED, "has no driver");
    NOT_MADE(tw_native_load(d->accel, "x", 1, "x"), TW_ERR_UNSUPPORTED, "only CUDA and OpenCL");
}

// ---- DLPack ----

REAL_DEVICE_TEST(dlpack, a_strided_view_goes_out_and_comes_back)
{
    tw_buffer *buffer = counting(d->accel, 12);
    tw_view view = tw_view_step(tw_view_transpose(tw_view_reshape(buffer, 3, 4), 0, 1), 0, -2);
    DLManagedTensor *tensor = MADE(tw_view_to_dlpack(view));
    const DLTensor *fields = &tensor->dl_tensor;
    cr_assert(fields->dtype.code == kDLInt && fields->dtype.bits == 32 && fields->ndim == 2);
    cr_assert(fields->shape[0] == 2 && fields->shape[1] == 3 && fields->strides[0] == -2 && fields->strides[1] == 4);
    tw_release(buffer); // the tensor keeps the memory
    tw_buffer *other = MADE(tw_buffer_new(d->accel, int32_t, 12));

    tw_view back = tw_view_from_dlpack(d->accel, tensor);
    HOLDS(d->q, back, 3, 7, 11, 1, 5, 9);
    tw_release(back.buffer);
    tw_release(other);
}

static void count_deletion(DLManagedTensor *tensor)
{
    ++*(int *)tensor->manager_ctx;
}

HOST_TEST(dlpack, the_deleter_runs_once_and_only_after_success)
{
    int deletions = 0;
    int32_t values[5] = {0, 1, 2, 3, 4};
    int64_t shape[] = {2, 2}, huge[] = {INT64_MAX / 2, 1};
    const DLManagedTensor good = {
        {values, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, NULL, 4}, &deletions, count_deletion};
    DLManagedTensor tensor = good;
    tensor.dl_tensor.dtype = (DLDataType){kDLFloat, 16, 1};
    NOT_MADE(tw_view_valid(tw_view_from_dlpack(d->accel, &tensor)), TW_ERR_UNSUPPORTED, "16 bits");
    tensor = good;
    tensor.dl_tensor.device.device_type = kDLCUDA;
    NO_VIEW(tw_view_from_dlpack(d->accel, &tensor), "device of DLPack type 2");
    tensor = good;
    tensor.dl_tensor.strides = huge;
    NO_VIEW(tw_view_from_dlpack(d->accel, &tensor), "overflows");
    tensor = good;
    tensor.dl_tensor.byte_offset = 1;
    NO_VIEW(tw_view_from_dlpack(d->accel, &tensor), "not aligned");
    cr_assert_eq(deletions, 0);

    tensor = good;
    tw_view view = tw_view_from_dlpack(d->accel, &tensor);
    OK(tw_fill(d->q, tw_view_index(view, 1, 1), -1));
    tw_release(view.buffer);
    cr_assert_eq(deletions, 1);
    cr_assert_arr_eq(values, ((int32_t[]){0, 1, -1, 3, -1}), sizeof values);
}

HOST_TEST(dlpack, empty_and_single_tensors_pass_but_structs_do_not)
{
    typedef struct {
        float x, y;
    } point;
    tw_buffer *buffer = counting(d->accel, 4), *empty = MADE(tw_buffer_new(d->accel, bool, 3, 0));
    tw_view single = tw_view_from_dlpack(d->accel, tw_view_to_dlpack(tw_view_index(buffer, 0, 2)));
    cr_assert_eq(tw_view_rank(single), 0);
    HOLDS(d->q, single, 2);
    tw_view nothing = tw_view_from_dlpack(d->accel, tw_view_to_dlpack(empty));
    cr_assert(tw_view_dim(nothing, 0) == 3 && tw_view_count(nothing) == 0 && nothing.element.kind == TW_ELEMENT_BOOL);
    NOT_MADE(tw_view_to_dlpack(tw_view_cast(buffer, point)), TW_ERR_ARGUMENT, "no structs");
    void *handles[] = {single.buffer, nothing.buffer, buffer, empty};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

// ---- Native kernels ----

static tw_native_kernel *load_scale(const device *d, const char *name)
{
    char code[2048];
    FILE *file = MADE(fopen(is_cuda(d) ? KERNEL_FOLDER "/scale.ptx" : KERNEL_FOLDER "/scale.cl", "r"));
    size_t size = fread(code, 1, sizeof code, file);
    fclose(file);
    return tw_native_load(d->accel, code, size, name);
}

DRIVER_TEST(native, a_kernel_runs_on_views)
{
    tw_native_kernel *scale = MADE(load_scale(d, "scale"));
    tw_buffer *buffer = counting(d->accel, 2048);
    OK(tw_native_launch(d->q, scale, TW_GRID(3), TW_GRID(2), 0, 3, -2, buffer));
    OK(tw_native_launch(d->q, scale, TW_GRID(2), TW_GRID(2), 0, 2, 2, tw_view_slice(buffer, 0, 1024, 2)));
    OK(tw_native_launch(d->q, scale, TW_GRID(2), TW_GRID(2), 0, 0, 2, TW_NONE));
    OK(tw_native_launch(d->q, scale, TW_GRID(0), TW_GRID(2), 0, 9, 0, buffer));
    tw_release(scale); // while its work is queued
    HOLDS(d->q, tw_view_slice(buffer, 0, 0, 4), 0, -2, -4, 3);
    HOLDS(d->q, tw_view_slice(buffer, 0, 1023, 4), 1023, 2048, 2050, 1026);
    tw_release(buffer);
}

DRIVER_TEST(native, wrong_launches_are_refused)
{
    tw_native_kernel *scale = MADE(load_scale(d, "scale"));
    tw_buffer *buffer = counting(d->accel, 4);
    const tw_grid one = TW_GRID(1);
    REFUSED(tw_native_launch(d->q, scale, one, one, 0, 1, buffer), "takes 3 arguments, got 2");
    REFUSED(tw_native_launch(d->q, scale, one, one, 0, buffer, 1, buffer), "argument 1 of 'scale' wants");
    REFUSED(tw_native_launch(d->q, scale, one, one, 0, 1, 1ll << 40, buffer), "got the integer 1099511627776");
    REFUSED(tw_native_launch(d->q, scale, one, one, 0, 1, 1, tw_view_step(buffer, 0, 2)), "got a strided view");
    REFUSED(tw_native_launch(d->q, scale, one, TW_GRID(64, 64), 0, 1, 1, buffer), "must have from 1 to");
    REFUSED(tw_native_launch(d->q, scale, TW_GRID(-1), one, 0, 1, 1, buffer), "is negative");
    if (!is_cuda(d)) {
        REFUSED(tw_native_launch(d->q, scale, one, one, 0, 1, 1.5f, buffer), "wants int32_t, got a floating value");
        REFUSED(tw_native_launch(d->q, scale, one, one, 0, 1, 1, tw_view_cast(buffer, float)), "got a view of float");
        REFUSED(tw_native_launch(d->q, scale, one, one, 0, 1, 1, tw_view_slice(buffer, 0, 1, 1)), "needs a multiple");
    }
    HOLDS(d->q, buffer, 0, 1, 2, 3);
    tw_release(scale);
    tw_release(buffer);
}

DRIVER_TEST(native, wrong_code_is_refused)
{
    NOT_MADE(load_scale(d, "absent"), TW_ERR_ARGUMENT, "no kernel 'absent'");
    NOT_MADE(tw_native_load(d->accel, "nonsense", 8, "k"), TW_ERR_COMPILE, "kernel 'k'");
    if (is_cuda(d))
        NOT_MADE(tw_native_load(d->accel, "\177ELF", 4, "k"), TW_ERR_COMPILE, "cut short");
}
