// Kernels that come as PTX or a cubin. The driver tells the size of each parameter, and no more.
#include "private.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

// The driver is not told an image's size, so it would read past the end of a short file. A cubin's tables come last.
static bool is_cut_short(const tw_blob *code)
{
    Elf64_Ehdr header;
    if (code->size < SELFMAG || memcmp(code->data, ELFMAG, SELFMAG) != 0)
        return false;
    if (code->size < sizeof header)
        return true;
    memcpy(&header, code->data, sizeof header);
    return header.e_shoff > code->size || (size_t)header.e_shnum * header.e_shentsize > code->size - header.e_shoff ||
           header.e_phoff > code->size || (size_t)header.e_phnum * header.e_phentsize > code->size - header.e_phoff;
}

static tw_status find_kernel(const cuda_device *device, const char *entry, cuda_module *self,
                             tw_native_signature *signature)
{
    int static_size = 0;
    cuda_scope scope = tw_cuda_enter(device);
    bool missing = CUDA_CALL(scope, cuModuleGetFunction, &self->function, self->module, entry) == CUDA_ERROR_NOT_FOUND;
    CUDA_CALL(scope, cuFuncGetAttribute, &static_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, self->function);
    CUDA_CALL(scope, cuFuncSetAttribute, self->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              (int)device->traits.max_shared_size - static_size);
    size_t count = 0, offset = 0, size = 0;
    for (; !scope.result && !tw_cu.cuFuncGetParamInfo(self->function, count, &offset, &size); count++)
        if (count < TW_MAX_ARGS)
            signature->params[count] = (tw_native_param){.kind = TW_NATIVE_UNKNOWN, .element.size = size};
    signature->param_count = count;
    tw_status status = tw_cuda_leave(&scope, "load a kernel");
    return missing
               ? tw_fail(TW_ERR_ARGUMENT, "the code has no kernel '%s'; in CUDA C++, declare it extern \"C\"", entry)
               : status;
}

tw_status tw_cuda_native_load(tw_device *device, const tw_blob *code, const char *entry, tw_native_signature *signature,
                              tw_module **module)
{
    if (!tw_cu.cuFuncGetParamInfo)
        return tw_fail(TW_ERR_UNSUPPORTED, "native kernels need a driver for CUDA 12.4 or later");
    if (is_cut_short(code))
        return tw_fail(TW_ERR_COMPILE, "the cubin for kernel '%s' is cut short at %zu bytes", entry, code->size);
    cuda_module *self = calloc(1, sizeof *self);
    if (!self)
        return tw_fail(TW_ERR_MEMORY, "out of memory loading kernel '%s'", entry);
    tw_status status = tw_cuda_image_load((cuda_device *)device, code->data, entry, TW_ERR_COMPILE, &self->module);
    if (!status)
        status = find_kernel((cuda_device *)device, entry, self, signature);
    if (status)
        tw_cuda_module_free(device, (tw_module *)self);
    else
        *module = (tw_module *)self;
    return status;
}

tw_status tw_cuda_native_launch(tw_queue *queue, const tw_native_dispatch *dispatch)
{
    const cuda_queue *self = (cuda_queue *)queue;
    CUdeviceptr addresses[TW_MAX_ARGS];
    void *params[TW_MAX_ARGS];
    for (size_t i = 0; i < dispatch->arg_count; i++) {
        const tw_native_arg *arg = &dispatch->args[i];
        addresses[i] = arg->memory ? arg->memory->address + arg->offset : 0;
        params[i] = arg->value ? (void *)arg->value : &addresses[i];
    }
    const uint32_t *groups = dispatch->groups, *group = dispatch->group;
    cuda_scope scope = tw_cuda_enter(self->device);
    CUDA_CALL(scope, cuLaunchKernel, ((cuda_module *)dispatch->module)->function, groups[0], groups[1], groups[2],
              group[0], group[1], group[2], (unsigned)dispatch->shared_size, self->stream, params, NULL);
    return tw_cuda_leave(&scope, "launch a native kernel with that grid, group and group memory");
}
