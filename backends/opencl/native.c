// Kernels that come as OpenCL C. The driver tells each parameter's address space, and its type by name.
#include "private.h"

#include "backends/common/guard.h"

#include <stdlib.h>
#include <string.h>

// Vectors, structs and the kernel's own typedefs are not known.
static tw_element element_named(const char *type)
{
    static const struct {
        const char *name;
        tw_element_kind kind;
        uint32_t size;
    } scalars[] = {
        {"char", TW_ELEMENT_INT, 1},     {"uchar", TW_ELEMENT_UINT, 1}, {"short", TW_ELEMENT_INT, 2},
        {"ushort", TW_ELEMENT_UINT, 2},  {"int", TW_ELEMENT_INT, 4},    {"uint", TW_ELEMENT_UINT, 4},
        {"long", TW_ELEMENT_INT, 8},     {"ulong", TW_ELEMENT_UINT, 8}, {"float", TW_ELEMENT_FLOAT, 4},
        {"double", TW_ELEMENT_FLOAT, 8},
    };
    size_t length = strcspn(type, "*");
    for (size_t i = 0; i < TW_COUNT(scalars); i++)
        if (strlen(scalars[i].name) == length && strncmp(type, scalars[i].name, length) == 0)
            return (tw_element){scalars[i].kind, scalars[i].size, scalars[i].size};
    return (tw_element){.kind = TW_ELEMENT_VOID};
}

static tw_status describe_param(cl_kernel kernel, const char *entry, cl_uint index, tw_native_param *param)
{
    cl_kernel_arg_address_qualifier space = 0;
    char type[512] = "";
    cl_int error = tw_cl.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    if (!error)
        error = tw_cl.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL);
    if (error)
        return tw_opencl_check(error, "describe a kernel's parameters");
    bool is_value = space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return tw_fail(TW_ERR_UNSUPPORTED, "parameter %u of '%s' is __local: declare that array inside the kernel",
                       index + 1, entry);
    if (is_value ? strcmp(type, "sampler_t") == 0 : !strchr(type, '*'))
        return tw_fail(TW_ERR_UNSUPPORTED, "parameter %u of '%s' is %s, which Twill cannot pass", index + 1, entry,
                       type);
    *param = (tw_native_param){is_value ? TW_NATIVE_VALUE : TW_NATIVE_MEMORY, element_named(type)};
    return TW_OK;
}

static tw_status build(opencl_module *self, const char *text, const char *entry)
{
    cl_int error = CL_SUCCESS;
    self->program = tw_cl.clCreateProgramWithSource(self->device->context, 1, &text, NULL, &error);
    if (!error)
        error = tw_cl.clBuildProgram(self->program, 1, &self->device->id, "-cl-kernel-arg-info", NULL, NULL);
    if (error == CL_BUILD_PROGRAM_FAILURE) {
        char *log = tw_opencl_build_log(self->device, self->program);
        tw_status status =
            tw_fail(TW_ERR_COMPILE, "the OpenCL C for kernel '%s' does not build:\n%s", entry, log ? log : "");
        free(log);
        return status;
    }
    if (!error)
        self->kernel = tw_cl.clCreateKernel(self->program, entry, &error);
    if (error == CL_INVALID_KERNEL_NAME)
        return tw_fail(TW_ERR_ARGUMENT, "the code has no kernel '%s'", entry);
    return tw_opencl_check(error, "load a kernel");
}

static tw_status describe(cl_kernel kernel, const char *entry, tw_native_signature *signature)
{
    cl_uint count = 0;
    cl_int error = tw_cl.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    tw_status status = tw_opencl_check(error, "describe a kernel");
    signature->param_count = count;
    for (cl_uint i = 0; i < count && i < TW_MAX_ARGS && !status; i++)
        status = describe_param(kernel, entry, i, &signature->params[i]);
    return status;
}

tw_status tw_opencl_native_load(tw_device *device, const tw_blob *code, const char *entry,
                                tw_native_signature *signature, tw_module **module)
{
    opencl_module *self = malloc(sizeof *self);
    if (!self)
        return tw_fail(TW_ERR_MEMORY, "out of memory loading kernel '%s'", entry);
    *self = (opencl_module){.device = (opencl_device *)device, .lock = PTHREAD_MUTEX_INITIALIZER};
    tw_guard guard;
    tw_guard_enter(&guard);
    tw_status status = tw_opencl_require_linker(self->device);
    if (!status)
        status = build(self, code->data, entry);
    tw_guard_leave(&guard);
    if (!status)
        status = describe(self->kernel, entry, signature);
    if (status)
        tw_opencl_module_free(device, (tw_module *)self);
    else
        *module = (tw_module *)self;
    return status;
}

// A view that starts inside its buffer travels as a sub-buffer, which is left in `part` for the caller to release.
static tw_status set_argument(const opencl_module *self, cl_uint index, const tw_native_arg *arg, cl_mem *part)
{
    cl_int error = CL_SUCCESS;
    cl_mem handle = arg->memory ? arg->memory->handle : NULL;
    if (handle && arg->offset) {
        cl_uint bits = 0;
        tw_cl.clGetDeviceInfo(self->device->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL);
        if (bits >= 8 && arg->offset % (bits / 8) != 0) // not every driver refuses it
            return tw_fail(TW_ERR_ARGUMENT,
                           "argument %u starts %zu bytes into its buffer, but OpenCL C needs a multiple of %u",
                           index + 1, arg->offset, bits / 8);
        cl_buffer_region region = {arg->offset, arg->size};
        handle = *part = tw_cl.clCreateSubBuffer(handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    }
    if (!error)
        error = arg->value ? tw_cl.clSetKernelArg(self->kernel, index, arg->size, arg->value)
                           : tw_cl.clSetKernelArg(self->kernel, index, sizeof handle, &handle);
    if (error == CL_INVALID_ARG_SIZE)
        return tw_fail(TW_ERR_ARGUMENT, "argument %u has %zu bytes, and its parameter has not", index + 1, arg->size);
    return tw_opencl_check(error, "pass an argument");
}

tw_status tw_opencl_native_launch(tw_queue *queue, const tw_native_dispatch *dispatch)
{
    opencl_module *self = (opencl_module *)dispatch->module;
    if (dispatch->shared_size)
        return tw_fail(TW_ERR_ARGUMENT, "only CUDA takes group memory at launch; declare it inside the kernel");
    size_t global[3], local[3];
    for (int d = 0; d < 3; d++) {
        local[d] = dispatch->group[d];
        global[d] = local[d] * dispatch->groups[d];
    }
    cl_mem parts[TW_MAX_ARGS] = {NULL};
    tw_status status = TW_OK;
    pthread_mutex_lock(&self->lock);
    for (cl_uint i = 0; i < dispatch->arg_count && !status; i++)
        status = set_argument(self, i, &dispatch->args[i], &parts[i]);
    if (!status)
        status = tw_opencl_check(tw_opencl_enqueue(queue, self, global, local),
                                 "launch a native kernel with that grid and group");
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < dispatch->arg_count; i++)
        if (parts[i])
            tw_cl.clReleaseMemObject(parts[i]);
    return status;
}
