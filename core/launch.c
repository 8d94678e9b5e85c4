// A launch: pack the arguments, find the variant for them, and submit it.
//
// With the variant at hand, all of it runs under the stream's lock and allocates nothing. Otherwise the lock is let go
// while the compiler works, so that other threads can use the stream, and the launch starts again.
#include "pack.h"
#include "program.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    tw_stream *stream;
    tw_kernel *kernel;
    tw_grid grid;
    const tw_arg *args;
    size_t count;
    tw_packed *packed;
    tw_instance *instance;
    const tw_variant *variant;
} launch;

static bool is_empty(tw_grid grid)
{
    return grid.size[0] == 0 || grid.size[1] == 0 || grid.size[2] == 0;
}

// Both are at least 1.
static int64_t pieces(int64_t size, uint32_t piece)
{
    bool must_divide = piece > 2 && (piece & (piece - 1));
    return (must_divide ? (size - 1) / piece : (size - 1) >> __builtin_ctz(piece)) + 1;
}

static tw_status refuse_grid(const launch *l, const char *reason)
{
    const int64_t *size = l->grid.size;
    return tw_fail(TW_ERR_ARGUMENT, "the grid (%" PRId64 ",%" PRId64 ",%" PRId64 ") of kernel '%s' %s", size[0],
                   size[1], size[2], l->kernel->signature->name, reason);
}

static tw_status pack(launch *l)
{
    l->packed->strided = 0;
    if (l->kernel->program->accel != l->stream->accel)
        return tw_fail(TW_ERR_ARGUMENT, "kernel '%s' belongs to another accelerator (%s) than the stream (%s)",
                       l->kernel->signature->name, l->kernel->program->accel->info.selector,
                       l->stream->accel->info.selector);
    if ((l->grid.size[0] | l->grid.size[1] | l->grid.size[2]) < 0)
        return refuse_grid(l, "has a negative size");
    TW_TRY(tw_holds_reserve(l->stream, l->kernel->signature->param_count + 1));
    TW_TRY(tw_pack_arguments(l->stream, l->kernel->signature, l->args, l->count, l->packed));
    memcpy(l->packed->block + offsetof(tw_abi_header, size), l->grid.size, sizeof l->grid.size);
    return TW_OK;
}

// The checks that depend on the specialised values.
static tw_status check_against_plan(const launch *l)
{
    const tw_plan_info *plan = l->instance->info;
    uint32_t refused = plan->needs_dense & l->packed->strided;
    if (refused)
        return tw_refuse_argument(plan->signature, (size_t)__builtin_ctz(refused),
                                  "wants a dense view, since the kernel reads it as another type or by memcpy; got a "
                                  "strided view");
    int64_t items = 1;
    for (int d = 0; d < 3 && !is_empty(l->grid); d++)
        if (__builtin_mul_overflow(items, pieces(l->grid.size[d], plan->group[d]), &items) ||
            __builtin_mul_overflow(items, plan->group[d], &items) || items >> TW_ABI_ITEM_BITS)
            return refuse_grid(l, "is too large: it has 2^48 items or more");
    return TW_OK;
}

// Leaves `variant` NULL if there is something to compile first, or nothing to run.
static tw_status find_code(launch *l)
{
    tw_status status = TW_OK;
    pthread_mutex_lock(&l->kernel->lock);
    l->instance = tw_instance_find(l->kernel, l->packed->block);
    if (l->instance)
        status = check_against_plan(l);
    if (l->instance && status == TW_OK && !is_empty(l->grid))
        l->variant = tw_variant_find(l->instance, l->packed->block);
    if (l->variant)
        tw_hold(l->stream, &l->instance->resource);
    pthread_mutex_unlock(&l->kernel->lock);
    return status;
}

static tw_status submit(const launch *l)
{
    const tw_code *code = l->variant->code;
    const tw_plan_info *plan = l->instance->info;
    const int64_t *size = l->grid.size;
    tw_work work; // an initialiser would also clear the rest of the union
    work.kind = TW_WORK_LAUNCH;
    work.launch = (tw_launch_work){
        .dispatch = {.module = l->variant->module,
                     .code = code,
                     .args = l->packed->block,
                     .units = {pieces(size[0], code->tile[0]), pieces(size[1], code->tile[1]),
                               pieces(size[2], code->tile[2])},
                     .views = l->packed->views},
        .args_size = plan->signature->args_size,
        .param_count = plan->signature->param_count,
        .reports = code->reports,
        .origin = {.plan = plan, .width = INT64_MAX, .height = 1}, // so all grids of one row have the same origin
        .plan = &l->instance->resource};
    if (code->reports && (size[1] > 1 || size[2] > 1 || plan->group[1] > 1 || plan->group[2] > 1)) {
        work.launch.origin.width = pieces(size[0], plan->group[0]) * plan->group[0];
        work.launch.origin.height = pieces(size[1], plan->group[1]) * plan->group[1];
    }
    return tw_work_submit(l->stream, &work);
}

static tw_status compile_and_submit(launch *l)
{
    TW_TRY(check_against_plan(l));
    if (is_empty(l->grid))
        return TW_OK;
    l->variant = tw_variant_get(l->instance, l->packed->block);
    if (!l->variant)
        return tw_failed();
    pthread_mutex_lock(&l->stream->lock);
    tw_status status = pack(l); // the first attempt's holds may be gone, and its buffers with them
    if (status == TW_OK) {
        tw_hold(l->stream, &l->instance->resource);
        status = submit(l);
    }
    tw_stream_unlock(l->stream);
    return status;
}

tw_status tw_launch_args(tw_stream *stream, tw_kernel *kernel, tw_grid grid, const tw_arg *args, size_t count)
{
    if (!tw_usable(stream, "tw_launch", "stream") || !tw_usable(kernel, "tw_launch", "kernel"))
        return tw_failed();
    tw_packed packed;
    launch l = {stream, kernel, grid, args, count, &packed, NULL, NULL};
    pthread_mutex_lock(&stream->lock);
    tw_status status = pack(&l);
    if (status == TW_OK)
        status = find_code(&l);
    if (status == TW_OK && l.variant)
        status = submit(&l);
    tw_stream_unlock(stream);
    if (status != TW_OK || l.variant)
        return status;

    l.instance = tw_instance_get(kernel, packed.block);
    if (!l.instance)
        return tw_failed();
    status = compile_and_submit(&l);
    tw_drop(&l.instance->resource);
    return status;
}

tw_status tw_kernel_pack(tw_kernel *kernel, tw_grid grid, const tw_arg *args, size_t count, void *block)
{
    if (!tw_usable(kernel, __func__, "kernel"))
        return tw_failed();
    tw_packed packed;
    launch l = {kernel->program->accel->service, kernel, grid, args, count, &packed, NULL, NULL};
    pthread_mutex_lock(&l.stream->lock);
    tw_status status = pack(&l), settled = tw_stream_settle(l.stream);
    tw_stream_unlock(l.stream);
    TW_TRY(status == TW_OK ? settled : status);
    memcpy(block, packed.block, kernel->signature->args_size);
    l.instance = tw_instance_get(kernel, block);
    if (!l.instance)
        return tw_failed();
    status = check_against_plan(&l);
    tw_drop(&l.instance->resource);
    return status;
}

tw_status tw_kernel_geometry(tw_kernel *kernel, const tw_arg *args, tw_geometry *geometry)
{
    if (!tw_usable(kernel, __func__, "kernel"))
        return tw_failed();
    tw_packed packed;
    memset(packed.block, 0, kernel->signature->args_size);
    for (uint32_t left = kernel->specialized; left; left &= left - 1) {
        size_t i = (size_t)__builtin_ctz(left);
        TW_TRY(tw_pack_value(kernel->signature, i, &args[i], packed.block));
    }
    tw_instance *instance = tw_instance_get(kernel, packed.block);
    if (!instance)
        return tw_failed();
    memcpy(geometry->group, instance->info->group, sizeof geometry->group);
    geometry->plan = instance->info;
    geometry->shared_size = instance->info->shared_size;
    tw_drop(&instance->resource);
    return TW_OK;
}
