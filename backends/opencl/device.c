// OpenCL devices: what each can do, and opening one.
#include "private.h"

#include "compiler/emit/dialect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PRIVATE_SIZE = 64 << 10, // OpenCL does not tell
    NVIDIA_VOLTA = 7,            // the first with independent threads in a warp
};

// Older headers, such as those that come with CUDA, may lack it.
#ifndef CL_DEVICE_SUB_GROUP_SIZES_INTEL
#define CL_DEVICE_SUB_GROUP_SIZES_INTEL 0x4108
#endif

// Asks a device one question after another, and keeps the first error.
typedef struct {
    cl_device_id device;
    cl_int error;
} query;

static void ask(query *q, cl_device_info what, void *answer, size_t size)
{
    if (!q->error)
        q->error = tw_cl.clGetDeviceInfo(q->device, what, size, answer, NULL);
}

// For an unsigned answer of any width: the host is little-endian, like every device that is listed.
static uint64_t ask_number(query *q, cl_device_info what)
{
    uint64_t answer = 0;
    ask(q, what, &answer, sizeof answer);
    return answer;
}

// The caller frees it. NULL after an error.
static char *ask_text(query *q, cl_device_info what)
{
    size_t size = 0;
    if (!q->error)
        q->error = tw_cl.clGetDeviceInfo(q->device, what, 0, NULL, &size);
    char *text = q->error ? NULL : calloc(size + 1, 1);
    if (text)
        ask(q, what, text, size);
    else if (!q->error)
        q->error = CL_OUT_OF_HOST_MEMORY;
    return text;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void describe_names(query *q, tw_device_traits *traits)
{
    char *name = ask_text(q, CL_DEVICE_NAME), *driver = ask_text(q, CL_DRIVER_VERSION);
    cl_platform_id platform = NULL;
    char platform_name[64] = "";
    ask(q, CL_DEVICE_PLATFORM, &platform, sizeof platform);
    if (!q->error && name && driver) {
        tw_cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
        snprintf(traits->name, sizeof traits->name, "%s", name + strspn(name, " "));
        snprintf(traits->driver, sizeof traits->driver, "%s %.60s", platform_name, driver);
    }
    free(name);
    free(driver);
}

static void describe_limits(query *q, tw_device_traits *traits)
{
    size_t item_sizes[16] = {0};
    ask(q, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes, sizeof item_sizes);
    uint64_t items = smaller(ask_number(q, CL_DEVICE_MAX_WORK_GROUP_SIZE), item_sizes[0]);
    traits->max_group_items = (uint32_t)smaller(items, TW_ABI_MAX_GROUP_ITEMS);
    traits->compute_units = (uint32_t)ask_number(q, CL_DEVICE_MAX_COMPUTE_UNITS);
    traits->memory_size = ask_number(q, CL_DEVICE_GLOBAL_MEM_SIZE);
    traits->max_buffer_size = ask_number(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    traits->max_shared_size = ask_number(q, CL_DEVICE_LOCAL_MEM_SIZE);
    traits->max_private_size = MAX_PRIVATE_SIZE;
}

static bool is_pocl(const tw_device_traits *traits)
{
    return strstr(traits->driver, "Portable Computing Language");
}

static long driver_version(const tw_device_traits *traits)
{
    return strtol(traits->driver + strcspn(traits->driver, "0123456789"), NULL, 10);
}

static bool has_subgroups_of_32(const query *q, const char *extensions)
{
    size_t sizes[16] = {0};
    if (!strstr(extensions, "cl_intel_subgroups") || !strstr(extensions, "cl_intel_required_subgroup_size") ||
        tw_cl.clGetDeviceInfo(q->device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL) != CL_SUCCESS)
        return false;
    for (size_t i = 0; i < TW_COUNT(sizes); i++)
        if (sizes[i] == TW_ABI_WARP)
            return true;
    return false;
}

static void describe_features(query *q, tw_device_traits *traits)
{
    char *extensions = ask_text(q, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return;
    const uint64_t exact = CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    uint64_t type = ask_number(q, CL_DEVICE_TYPE);
    bool takes_ptx = strstr(extensions, "cl_nv_device_attribute_query") &&
                     ask_number(q, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= NVIDIA_VOLTA;
    traits->is_gpu = type & CL_DEVICE_TYPE_GPU;
    traits->has_double = strstr(extensions, "cl_khr_fp64");
    traits->has_atomics64 =
        strstr(extensions, "cl_khr_int64_base_atomics") && strstr(extensions, "cl_khr_int64_extended_atomics");
    // OpenCL 1.2's own fence orders accesses only within a group.
    traits->has_fence = takes_ptx || (type & CL_DEVICE_TYPE_CPU);
    // OpenCL does not promise it, but NVIDIA's hardware starts groups in the same order as under CUDA.
    traits->forward_progress = takes_ptx;
    traits->exact_float = (ask_number(q, CL_DEVICE_SINGLE_FP_CONFIG) & exact) == exact;
    bool has_subgroups = has_subgroups_of_32(q, extensions);
    free(extensions);

    tw_target *target = &traits->target;
    if (tw_opencl_target_named(takes_ptx ? "opencl-nvidia" : has_subgroups ? "opencl-intel" : NULL, target))
        return;
    target->max_threads = traits->max_group_items;
    target->max_shared_size = traits->max_shared_size;
    target->max_params_size = ask_number(q, CL_DEVICE_MAX_PARAMETER_SIZE);
    // With this set, a machine without a GPU can test the code that one would get.
    target->is_gpu = !(type & CL_DEVICE_TYPE_CPU) || getenv("TWILL_OPENCL_AS_GPU");
    target->shuns_nested_barriers = is_pocl(traits) && !target->is_gpu;
    target->has_double = traits->has_double;
    target->has_atomics64 = traits->has_atomics64;
}

static tw_status describe(cl_device_id device, tw_device_traits *traits)
{
    query q = {.device = device};
    *traits = (tw_device_traits){0};
    describe_names(&q, traits);
    describe_limits(&q, traits);
    describe_features(&q, traits);
    return tw_opencl_check(q.error, "describe a device");
}

tw_status tw_opencl_target_named(const char *name, tw_target *target)
{
    bool nvidia = name && strcmp(name, "opencl-nvidia") == 0;
    bool intel = name && strcmp(name, "opencl-intel") == 0;
    if (name && !nvidia && !intel && strcmp(name, "opencl") != 0)
        return tw_fail(TW_ERR_ARGUMENT, "OpenCL has no target '%s': choose opencl, opencl-nvidia or opencl-intel",
                       name);
    *target = (tw_target){
        .dialect = &tw_opencl_dialect,
        .model = TW_TARGET_THREADS,
        .max_threads = TW_ABI_MAX_GROUP_ITEMS,
        .max_shared_size = 48 << 10,
        .max_params_size = nvidia ? 4352 : 1024,
        .is_gpu = true,
        .has_warps = nvidia || intel,
        .is_nvidia = nvidia,
        .exits_arrive = nvidia,
        .joins_need_barriers = !nvidia,
        .misjudges_negations = intel,
        .has_double = true,
        .has_atomics64 = true,
    };
    snprintf(target->name, sizeof target->name, "%s", name ? name : "opencl");
    return TW_OK;
}

tw_status tw_opencl_device_count(int *count)
{
    const cl_device_id *devices = NULL;
    return tw_opencl_devices(&devices, count);
}

tw_status tw_opencl_device_describe(int index, tw_device_traits *traits)
{
    const cl_device_id *devices = NULL;
    int count = 0;
    tw_status status = tw_opencl_devices(&devices, &count);
    return status ? status : describe(devices[index], traits);
}

// Takes over a reference to `context`, even if it fails.
static tw_status open_in(cl_context context, cl_device_id id, tw_device **device)
{
    opencl_device *self = malloc(sizeof *self);
    if (!self) {
        tw_cl.clReleaseContext(context);
        return tw_fail(TW_ERR_MEMORY, "out of memory opening an OpenCL device");
    }
    *self = (opencl_device){.id = id, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    cl_int error = CL_SUCCESS;
    self->service = tw_cl.clCreateCommandQueue(context, id, 0, &error);
    tw_status status = error ? tw_opencl_check(error, "make a queue") : describe(id, &self->traits);
    self->is_nvidia = strstr(self->traits.driver, "NVIDIA");
    self->is_pocl = is_pocl(&self->traits);
    self->skips_silently = self->is_pocl && driver_version(&self->traits) >= 7;
    if (status)
        tw_opencl_device_close((tw_device *)self);
    else
        *device = (tw_device *)self;
    return status;
}

tw_status tw_opencl_device_open(int index, tw_device **device)
{
    const cl_device_id *devices = NULL;
    int count = 0;
    tw_status status = tw_opencl_devices(&devices, &count);
    if (status)
        return status;
    cl_int error = CL_SUCCESS;
    cl_context context = tw_opencl_context_new(devices[index], &error);
    return error ? tw_opencl_check(error, "make a context") : open_in(context, devices[index], device);
}

tw_status tw_opencl_device_wrap(void *context, int *index, tw_device **device)
{
    const cl_device_id *devices = NULL;
    int count = 0;
    tw_status status = tw_opencl_devices(&devices, &count);
    for (int i = 0; i < count; i++) {
        cl_device_id members[64] = {NULL};
        if (!tw_opencl_same_driver(context, devices[i]) ||
            tw_cl.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof members, members, NULL) ||
            members[0] != devices[i])
            continue;
        *index = i;
        status = tw_opencl_check(tw_cl.clRetainContext(context), "keep a context");
        return status ? status : open_in(context, devices[i], device);
    }
    return status ? status
                  : tw_fail(TW_ERR_ARGUMENT, "the context to wrap is no cl_context of a device that Twill can use");
}

void *tw_opencl_device_native(tw_device *device)
{
    return ((opencl_device *)device)->context;
}

void tw_opencl_device_close(tw_device *device)
{
    opencl_device *self = (opencl_device *)device;
    if (self->service)
        tw_cl.clReleaseCommandQueue(self->service);
    tw_cl.clReleaseContext(self->context);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
