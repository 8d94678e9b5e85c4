// CUDA devices: what each can do, opening one, and entering its context.
#include "private.h"

#include "backends/common/guard.h"
#include "compiler/emit/dialect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_ARCHITECTURE = 70, // Volta: generated code counts on independent threads in a warp
    MAX_PRIVATE_SIZE = 256 << 10,
    MAX_SHARED_SIZE = 227 << 10, // of any architecture so far
    MAX_PARAMS_SIZE = 32764,
};

cuda_scope tw_cuda_enter(const cuda_device *device)
{
    cuda_scope scope = {CUDA_SUCCESS, false};
    // A reset leaves every stream and event dangling, and the driver would crash on them.
    unsigned long long id = 0;
    if (!CUDA_CALL(scope, cuCtxGetId, device->context, &id) && id != device->context_id)
        scope.result = CUDA_ERROR_CONTEXT_IS_DESTROYED;
    CUcontext current = NULL;
    if (!CUDA_CALL(scope, cuCtxGetCurrent, &current) && current != device->context)
        scope.pushed = !CUDA_CALL(scope, cuCtxPushCurrent, device->context);
    return scope;
}

tw_status tw_cuda_leave(const cuda_scope *scope, const char *action)
{
    CUcontext popped = NULL;
    if (scope->pushed)
        tw_cu.cuCtxPopCurrent(&popped);
    return action ? tw_cuda_check(scope->result, action) : TW_OK;
}

int tw_cuda_architecture(const char *name)
{
    if (strncmp(name, "sm_", 3) != 0)
        return 0;
    size_t digits = strspn(name + 3, "0123456789");
    return digits <= 3 && name[3 + digits] == '\0' ? (int)strtol(name + 3, NULL, 10) : 0;
}

tw_status tw_cuda_target_named(const char *name, tw_target *target)
{
    int architecture = tw_cuda_architecture(name ? name : "sm_75");
    if (architecture < OLDEST_ARCHITECTURE)
        return tw_fail(TW_ERR_ARGUMENT, "CUDA has no target '%s': choose sm_70 or later, such as sm_90", name);
    *target = (tw_target){
        .dialect = &tw_cuda_dialect,
        .model = TW_TARGET_THREADS,
        .max_threads = TW_ABI_MAX_GROUP_ITEMS,
        .max_shared_size = MAX_SHARED_SIZE,
        .max_params_size = MAX_PARAMS_SIZE,
        .is_gpu = true,
        .has_warps = true,
        .is_nvidia = true,
        .exits_arrive = true,
        .has_double = true,
        .has_atomics64 = true,
    };
    snprintf(target->name, sizeof target->name, "sm_%d", architecture);
    return TW_OK;
}

// Needs no context, which takes a third of a second to start.
static tw_status describe(CUdevice id, tw_device_traits *traits)
{
    *traits = (tw_device_traits){
        .is_gpu = true,
        .max_group_items = TW_ABI_MAX_GROUP_ITEMS,
        .max_private_size = MAX_PRIVATE_SIZE,
        .has_double = true,
        .has_atomics64 = true,
        .has_fence = true,
        .exact_float = true,
        .forward_progress = true,
    };
    int major = 0, minor = 0, units = 0, shared_size = 0;
    size_t memory_size = 0;
    cuda_scope calls = {CUDA_SUCCESS, false};
    CUDA_CALL(calls, cuDeviceGetName, traits->name, (int)sizeof traits->name, id);
    CUDA_CALL(calls, cuDeviceTotalMem, &memory_size, id);
    CUDA_CALL(calls, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, id);
    CUDA_CALL(calls, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, id);
    CUDA_CALL(calls, cuDeviceGetAttribute, &units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, id);
    CUDA_CALL(calls, cuDeviceGetAttribute, &shared_size, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, id);
    if (calls.result)
        return tw_cuda_check(calls.result, "describe a device");

    char name[32];
    snprintf(name, sizeof name, "sm_%d", 10 * major + minor);
    if (10 * major + minor < OLDEST_ARCHITECTURE)
        return tw_fail(TW_ERR_UNAVAILABLE, "%s is %s, and Twill needs sm_70 or later on CUDA", traits->name, name);
    int version = tw_cuda_driver_version();
    snprintf(traits->driver, sizeof traits->driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    traits->compute_units = (uint32_t)units;
    traits->memory_size = traits->max_buffer_size = memory_size;
    tw_status status = tw_cuda_target_named(name, &traits->target);
    traits->max_shared_size = traits->target.max_shared_size = (size_t)shared_size;
    return status;
}

tw_status tw_cuda_device_describe(int index, tw_device_traits *traits)
{
    CUdevice id = 0;
    tw_status status = tw_cuda_check(tw_cu.cuDeviceGet(&id, index), "find a device");
    return status ? status : describe(id, traits);
}

// In the caller's context if it has one, else in the primary context of device `index`.
static tw_status start(cuda_device *self, int index)
{
    cuda_scope calls = {CUDA_SUCCESS, false};
    if (!self->context) {
        CUDA_CALL(calls, cuDeviceGet, &self->id, index);
        self->retained = !CUDA_CALL(calls, cuDevicePrimaryCtxRetain, &self->context, self->id);
    }
    if (CUDA_CALL(calls, cuCtxGetId, self->context, &self->context_id))
        return tw_cuda_check(calls.result, "start a context");
    cuda_scope scope = tw_cuda_enter(self);
    CUDA_CALL(scope, cuCtxGetDevice, &self->id);
    CUDA_CALL(scope, cuStreamCreate, &self->service, CU_STREAM_NON_BLOCKING);
    tw_status status = tw_cuda_leave(&scope, "make a stream");
    return status ? status : describe(self->id, &self->traits);
}

static tw_status open_in(CUcontext context, int index, tw_device **device)
{
    cuda_device *self = malloc(sizeof *self);
    if (!self)
        return tw_fail(TW_ERR_MEMORY, "out of memory opening a CUDA device");
    *self = (cuda_device){
        .context = context, .marker_lock = PTHREAD_MUTEX_INITIALIZER, .stager_lock = PTHREAD_MUTEX_INITIALIZER};
    tw_guard guard;
    tw_guard_enter(&guard);
    tw_status status = start(self, index);
    tw_guard_leave(&guard);
    if (status)
        tw_cuda_device_close((tw_device *)self);
    else
        *device = (tw_device *)self;
    return status;
}

tw_status tw_cuda_device_open(int index, tw_device **device)
{
    return open_in(NULL, index, device);
}

tw_status tw_cuda_device_wrap(void *context, int *index, tw_device **device)
{
    int count = 0;
    tw_status status = tw_cuda_device_count(&count);
    if (!status && !(status = open_in(context, 0, device)))
        *index = ((cuda_device *)*device)->id;
    return status;
}

void *tw_cuda_device_native(tw_device *device)
{
    return ((cuda_device *)device)->context;
}

void tw_cuda_device_close(tw_device *device)
{
    cuda_device *self = (cuda_device *)device;
    if (self->service) {
        tw_cuda_stager_free(self);
        tw_cuda_spare_markers_free(self);
        cuda_scope scope = tw_cuda_enter(self);
        CUDA_CALL(scope, cuStreamDestroy, self->service);
        tw_cuda_leave(&scope, NULL);
    }
    if (self->retained)
        tw_cu.cuDevicePrimaryCtxRelease(self->id);
    pthread_mutex_destroy(&self->marker_lock);
    pthread_mutex_destroy(&self->stager_lock);
    free(self);
}
