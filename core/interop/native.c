// Kernels in a vendor's own language: loading them, and checking a launch against what the driver tells of them.
#include "element.h"
#include "stream.h"
#include "support/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twill/interop.h>

struct tw_native_kernel {
    tw_resource resource;
    tw_accel *accel;
    tw_module *module;
    tw_native_signature signature;
    char name[];
};

static void destroy_kernel(tw_resource *resource)
{
    tw_native_kernel *kernel = (tw_native_kernel *)resource;
    tw_accel *accel = kernel->accel;
    if (kernel->module)
        accel->backend->module_free(accel->device, kernel->module);
    free(kernel);
    tw_drop(&accel->resource);
}

typedef struct {
    tw_native_kernel *kernel;
    tw_blob code;
} loading;

static tw_status ask_backend(void *data)
{
    const loading *l = data;
    tw_native_kernel *kernel = l->kernel;
    return kernel->accel->backend->native_load(kernel->accel->device, &l->code, kernel->name, &kernel->signature,
                                               &kernel->module);
}

static tw_status load(tw_native_kernel *kernel, const char *code, size_t size)
{
    const tw_accel *accel = kernel->accel;
    if (!accel->backend->native_load)
        return tw_fail(TW_ERR_UNSUPPORTED, "tw_native_load: %s has no language of its own; only CUDA and OpenCL do",
                       accel->info.selector);
    size_t skipped = tw_utf8_mark_size(code, size);
    tw_blob copy = {calloc(size - skipped + 1, 1), size - skipped};
    if (!copy.data)
        return tw_fail_no_memory();
    memcpy(copy.data, code + skipped, copy.size);
    tw_status status = tw_try_with_stack(ask_backend, &(loading){kernel, copy});
    free(copy.data);
    if (status == TW_OK && kernel->signature.param_count > TW_MAX_ARGS)
        return tw_fail(TW_ERR_UNSUPPORTED, "kernel '%s' has %zu parameters, and a launch passes %d at most",
                       kernel->name, kernel->signature.param_count, TW_MAX_ARGS);
    return status;
}

tw_native_kernel *tw_native_load(tw_accel *accel, const void *code, size_t size, const char *name)
{
    if (!tw_usable(accel, __func__, "accelerator"))
        return NULL;
    if (!code || size == 0 || size > INT32_MAX || !name) {
        tw_fail(TW_ERR_ARGUMENT, "%s: %s", __func__,
                name ? "the code is NULL, empty or over 2 GiB" : "the name is NULL");
        return NULL;
    }
    tw_native_kernel *kernel = tw_resource_new(sizeof *kernel + strlen(name) + 1, destroy_kernel);
    if (!kernel)
        return NULL;
    kernel->accel = accel;
    tw_retain(&accel->resource);
    memcpy(kernel->name, name, strlen(name) + 1);
    if (load(kernel, code, size) == TW_OK)
        return kernel;
    tw_release(kernel);
    return NULL;
}

// ---- Launches. The stream is locked ----

typedef struct {
    tw_stream *stream;
    tw_native_kernel *kernel;
    tw_native_arg args[TW_MAX_ARGS];
    uint64_t scalars[TW_MAX_ARGS];
} launch;

static tw_phrase wanted_phrase(const tw_native_param *param)
{
    tw_phrase phrase = {"a struct, or a vector or typedef as TW_STRUCT"};
    bool is_typed = param->element.kind != TW_ELEMENT_VOID;
    if (param->kind == TW_NATIVE_MEMORY)
        snprintf(phrase.text, sizeof phrase.text, "a dense view%s%.100s", is_typed ? " of " : "",
                 is_typed ? tw_element_phrase(param->element).text : "");
    else if (param->kind == TW_NATIVE_UNKNOWN)
        snprintf(phrase.text, sizeof phrase.text, "a value of %zu bytes%s", param->element.size,
                 param->element.size == sizeof(void *) ? " or a dense view" : "");
    else if (is_typed)
        phrase = tw_element_phrase(param->element);
    return phrase;
}

static tw_status refuse(const launch *l, size_t index, const char *prefix, const char *got)
{
    return tw_fail(TW_ERR_ARGUMENT, "argument %zu of '%s' wants %s, got %s%s", index + 1, l->kernel->name,
                   wanted_phrase(&l->kernel->signature.params[index]).text, prefix, got);
}

static tw_status pass_region(launch *l, size_t index, const tw_region *region)
{
    const tw_view *view = &region->view;
    tw_element wanted = l->kernel->signature.params[index].element;
    if (region->storage->accel != l->stream->accel)
        return refuse(l, index, "a view of another accelerator, ", region->storage->accel->info.selector);
    if (wanted.kind != TW_ELEMENT_VOID && !tw_same_element(wanted, view->element))
        return refuse(l, index, "a view of ", tw_element_phrase(view->element).text);
    if (!tw_view_is_dense(view))
        return refuse(l, index, "a strided view of shape ", tw_shape_phrase(view->rank, view->shape).text);
    tw_hold(l->stream, &region->storage->resource);
    if (tw_view_size(view) > 0)
        l->args[index] = (tw_native_arg){NULL, tw_view_size(view), &region->storage->memory, (size_t)view->offset};
    return TW_OK;
}

static tw_status pass_view(launch *l, size_t index, const tw_arg *arg)
{
    const tw_native_param *param = &l->kernel->signature.params[index];
    if (param->kind == TW_NATIVE_VALUE || (param->kind == TW_NATIVE_UNKNOWN && param->element.size != sizeof(void *)))
        return refuse(l, index, "", tw_arg_phrase(arg).text);
    tw_view view = arg->kind == TW_ARG_VIEW ? arg->as.view : tw_view_of(arg->as.buffer);
    if (view.buffer == TW_NONE_HANDLE)
        return TW_OK;
    tw_region region;
    TW_TRY(tw_region_open(&view, "tw_native_launch", "an argument", &region));
    tw_status status = pass_region(l, index, &region);
    tw_region_close(&region);
    return status;
}

// Where the driver tells only a size, the argument says whether it is an integer.
static tw_element scalar_type(const tw_native_param *param, const tw_arg *arg)
{
    if (param->kind != TW_NATIVE_UNKNOWN)
        return param->element;
    bool is_float = arg->kind == TW_ARG_FLOAT || arg->kind == TW_ARG_DOUBLE;
    tw_element_kind kind = is_float                                   ? TW_ELEMENT_FLOAT
                           : arg->kind == TW_ARG_INT && arg->as.i < 0 ? TW_ELEMENT_INT
                                                                      : TW_ELEMENT_UINT;
    return (tw_element){kind, (uint32_t)param->element.size, param->element.size};
}

static tw_status pass_value(launch *l, size_t index, const tw_arg *arg)
{
    const tw_native_param *param = &l->kernel->signature.params[index];
    bool fits = param->kind != TW_NATIVE_MEMORY;
    if (arg->kind == TW_ARG_STRUCT) {
        l->args[index] = (tw_native_arg){.value = arg->as.record.data, .size = arg->as.record.size};
        fits &= arg->as.record.data && param->element.kind == TW_ELEMENT_VOID &&
                (param->element.size == 0 || param->element.size == arg->as.record.size);
    } else {
        tw_element type = scalar_type(param, arg);
        l->args[index] = (tw_native_arg){.value = &l->scalars[index], .size = type.size};
        fits &= type.kind != TW_ELEMENT_VOID && tw_element_store(arg, type, &l->scalars[index]);
    }
    return fits ? TW_OK : refuse(l, index, "", tw_arg_phrase(arg).text);
}

static tw_status plan_geometry(const launch *l, tw_grid grid, tw_grid group, tw_native_dispatch *dispatch)
{
    const tw_device_traits *traits = &l->stream->accel->traits;
    int64_t items = 1;
    for (int d = 0; d < 3; d++) {
        if (group.size[d] < 1 || group.size[d] > traits->max_group_items ||
            (items *= group.size[d]) > traits->max_group_items)
            return tw_fail(TW_ERR_ARGUMENT, "the group %s of '%s' must have from 1 to %u items",
                           tw_shape_phrase(3, group.size).text, l->kernel->name, traits->max_group_items);
        int64_t groups = grid.size[d] / group.size[d] + (grid.size[d] % group.size[d] != 0);
        if (grid.size[d] < 0 || groups > INT32_MAX)
            return tw_fail(TW_ERR_ARGUMENT, "the grid %s of '%s' is negative, or has 2^31 groups or more along an axis",
                           tw_shape_phrase(3, grid.size).text, l->kernel->name);
        dispatch->groups[d] = (uint32_t)groups;
        dispatch->group[d] = (uint32_t)group.size[d];
    }
    if (dispatch->shared_size > traits->max_shared_size)
        return tw_fail(TW_ERR_UNSUPPORTED, "'%s' is given %zu bytes of group memory, but %s has %zu", l->kernel->name,
                       dispatch->shared_size, traits->name, traits->max_shared_size);
    return TW_OK;
}

static tw_status run(launch *l, tw_grid grid, tw_grid group, size_t shared_size, const tw_arg *args, size_t count)
{
    tw_native_kernel *kernel = l->kernel;
    if (kernel->accel != l->stream->accel)
        return tw_fail(TW_ERR_ARGUMENT, "kernel '%s' belongs to another accelerator (%s) than the stream (%s)",
                       kernel->name, kernel->accel->info.selector, l->stream->accel->info.selector);
    if (count != kernel->signature.param_count || (count > 0 && !args))
        return tw_fail(TW_ERR_ARGUMENT, "kernel '%s' takes %zu arguments, got %zu", kernel->name,
                       kernel->signature.param_count, args ? count : 0);
    tw_native_dispatch dispatch = {
        .module = kernel->module, .shared_size = shared_size, .args = l->args, .arg_count = count};
    TW_TRY(plan_geometry(l, grid, group, &dispatch));
    TW_TRY(tw_holds_reserve(l->stream, count + 1));
    tw_hold(l->stream, &kernel->resource);
    for (size_t i = 0; i < count; i++)
        TW_TRY((args[i].kind == TW_ARG_VIEW || args[i].kind == TW_ARG_BUFFER ? pass_view : pass_value)(l, i, &args[i]));
    bool is_empty = dispatch.groups[0] == 0 || dispatch.groups[1] == 0 || dispatch.groups[2] == 0;
    return is_empty ? TW_OK : l->stream->backend->native_launch(l->stream->queue, &dispatch);
}

tw_status tw_native_launch_args(tw_stream *stream, tw_native_kernel *kernel, tw_grid grid, tw_grid group,
                                size_t shared_size, const tw_arg *args, size_t count)
{
    if (!tw_usable(kernel, "tw_native_launch", "kernel"))
        return tw_failed();
    TW_TRY(tw_stream_lock_live(stream, "tw_native_launch"));
    launch l = {.stream = stream, .kernel = kernel};
    tw_status status = run(&l, grid, group, shared_size, args, count);
    tw_stream_unlock(stream);
    return status;
}
