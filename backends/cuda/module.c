// CUDA kernels: loading and launching them.
#include "private.h"

#include "backends/common/guard.h"
#include "backends/common/split.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tw_status tw_cuda_image_load(const cuda_device *device, const void *image, const char *name, tw_status blame,
                             CUmodule *module)
{
    char log[1024] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    tw_guard guard;
    tw_guard_enter(&guard);
    cuda_scope scope = tw_cuda_enter(device);
    CUDA_CALL(scope, cuModuleLoadDataEx, module, image, TW_COUNT(options), options, values);
    tw_guard_leave(&guard);
    char action[256];
    snprintf(action, sizeof action, "load kernel '%.200s'", name);
    tw_status status = tw_cuda_leave(&scope, action);
    bool bad_image = scope.result == CUDA_ERROR_INVALID_PTX || scope.result == CUDA_ERROR_INVALID_IMAGE;
    return bad_image ? tw_fail(blame, "CUDA could not %s: %s", action, *log ? log : "it is no valid PTX or cubin")
                     : status;
}

static tw_status prepare(const cuda_device *device, const tw_code *code, cuda_module *self)
{
    int max_threads = 0, static_size = 0, architecture = 0;
    cuda_scope scope = tw_cuda_enter(device);
    CUDA_CALL(scope, cuModuleGetFunction, &self->function, self->module, code->entry);
    CUDA_CALL(scope, cuFuncGetAttribute, &max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, self->function);
    CUDA_CALL(scope, cuFuncGetAttribute, &static_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, self->function);
    CUDA_CALL(scope, cuFuncGetAttribute, &architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, self->function);
    // Older drivers cannot record such a launch in a graph.
    self->starts_early = architecture >= 90 && !code->vendor_defaults && tw_cuda_driver_version() >= 12030;
    bool fits = code->threads <= (uint32_t)max_threads && code->shared_size <= device->traits.max_shared_size;
    if (fits && code->shared_size > (size_t)static_size) {
        self->dynamic_shared_size = (unsigned)(code->shared_size - (size_t)static_size);
        CUDA_CALL(scope, cuFuncSetAttribute, self->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  (int)self->dynamic_shared_size);
    }
    if (code->tables_size) {
        CUDA_CALL(scope, cuMemAlloc, &self->tables, code->tables_size);
        CUDA_CALL(scope, cuMemcpyHtoDAsync, self->tables, code->tables, code->tables_size, device->service);
        CUDA_CALL(scope, cuStreamSynchronize, device->service);
    }
    tw_status status = tw_cuda_leave(&scope, "load a kernel");
    if (status || fits)
        return status;
    return tw_fail(TW_ERR_UNSUPPORTED,
                   "kernel '%s' has groups of %u items and %zu bytes of group memory, but %s can give it %d and %zu",
                   code->plan->signature->name, code->threads, code->shared_size, device->traits.name, max_threads,
                   device->traits.max_shared_size);
}

tw_status tw_cuda_module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module)
{
    const char *name = code->plan->signature->name;
    cuda_module *self = calloc(1, sizeof *self);
    if (!self)
        return tw_fail(TW_ERR_MEMORY, "out of memory loading kernel '%s'", name);
    tw_status status = tw_cuda_image_load((cuda_device *)device, binary->data, name, TW_ERR_DRIVER, &self->module);
    if (!status)
        status = prepare((cuda_device *)device, code, self);
    if (status)
        tw_cuda_module_free(device, (tw_module *)self);
    else
        *module = (tw_module *)self;
    return status;
}

void tw_cuda_module_free(tw_device *device, tw_module *module)
{
    cuda_module *self = (cuda_module *)module;
    cuda_scope scope = tw_cuda_enter((cuda_device *)device);
    if (self->tables)
        CUDA_CALL(scope, cuMemFree, self->tables);
    if (self->module)
        CUDA_CALL(scope, cuModuleUnload, self->module);
    tw_cuda_leave(&scope, NULL);
    free(self);
}

tw_status tw_cuda_launch(tw_queue *queue, const tw_dispatch *dispatch)
{
    const cuda_queue *self = (cuda_queue *)queue;
    cuda_module *module = (cuda_module *)dispatch->module;
    void *params[] = {dispatch->args, &module->tables};
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {.blockDimX = dispatch->code->threads,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .sharedMemBytes = module->dynamic_shared_size,
                             .hStream = self->stream,
                             .attrs = &early,
                             .numAttrs = module->starts_early};
    cuda_scope scope = tw_cuda_enter(self->device);
    tw_split piece = tw_split_first(dispatch->units, TW_SPLIT_MAX_UNITS);
    for (; !piece.done && !scope.result; tw_split_next(&piece)) {
        memcpy(((tw_abi_header *)dispatch->args)->origin, piece.origin, sizeof piece.origin);
        config.gridDimX = (unsigned)piece.count[0];
        config.gridDimY = (unsigned)piece.count[1];
        config.gridDimZ = (unsigned)piece.count[2];
        CUDA_CALL(scope, cuLaunchKernelEx, &config, module->function, params, NULL);
    }
    return tw_cuda_leave(&scope, "launch a kernel");
}
