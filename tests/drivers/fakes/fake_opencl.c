// An OpenCL driver for the ICD loader, with two platforms. The first cannot list its devices. The second has a GPU with
// no `double`, no 64-bit atomics and inexact `float`, whose compiler fails. Like PoCL, it takes over signals.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static cl_icd_dispatch dispatch;
static struct {
    const cl_icd_dispatch *dispatch;
} broken = {&dispatch}, modest = {&dispatch}, object = {&dispatch}; // `object` is the device and all that is made on it

static cl_int answer(const void *data, size_t size, size_t room, void *to, size_t *needed)
{
    if (needed)
        *needed = size;
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, data, size);
    return CL_SUCCESS;
}

#define TEXT(text) answer(text, strlen(text) + 1, room, to, needed)
#define NUMBER(type, value) answer(&(type){value}, sizeof(type), room, to, needed)

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t room, void *to, size_t *needed)
{
    switch (what) {
    case CL_PLATFORM_EXTENSIONS: return TEXT("cl_khr_icd");
    case CL_PLATFORM_VERSION: return TEXT("OpenCL 1.2 fake");
    default: return TEXT(platform == (void *)&broken ? "Broken" : "Modest");
    }
}

static void swallow(int signal)
{
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count)
{
    if (platform == (void *)&broken || getenv("FAKE_OPENCL_ALL_BROKEN"))
        return CL_OUT_OF_RESOURCES;
    signal(SIGFPE, swallow);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur--;
    setrlimit(RLIMIT_NOFILE, &files);
    if (!(type & CL_DEVICE_TYPE_GPU))
        return CL_DEVICE_NOT_FOUND;
    if (ids)
        *ids = (void *)&object;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *to, size_t *needed)
{
    switch (what) {
    case CL_DEVICE_NAME: return TEXT("Modest GPU");
    case CL_DRIVER_VERSION:
    case CL_DEVICE_VERSION: return TEXT("OpenCL 1.2 fake");
    case CL_DEVICE_PROFILE: return TEXT("FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS: return TEXT("cl_khr_int64_base_atomics");
    case CL_DEVICE_PLATFORM: return NUMBER(void *, &modest);
    case CL_DEVICE_TYPE: return NUMBER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_SINGLE_FP_CONFIG: return NUMBER(cl_device_fp_config, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return NUMBER(size_t, 256);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return NUMBER(size_t, 1024);
    case CL_DEVICE_LOCAL_MEM_SIZE: return NUMBER(cl_ulong, 32 << 10);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return NUMBER(cl_ulong, 1 << 28);
    default: return NUMBER(cl_uint, 1);
    }
}

static cl_int build_info(cl_program p, cl_device_id d, cl_program_build_info what, size_t room, void *to,
                         size_t *needed)
{
    return TEXT("the fake compiler's words");
}

static void *made(cl_int *error)
{
    *error = CL_SUCCESS;
    return &object;
}

static cl_context new_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                              void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *error)
{
    return made(error);
}

static cl_command_queue new_queue(cl_context c, cl_device_id d, cl_command_queue_properties properties, cl_int *error)
{
    return made(error);
}

static cl_program new_program(cl_context c, cl_uint count, const char **texts, const size_t *sizes, cl_int *error)
{
    return made(error);
}

// These two stand for functions of any parameters, which they do not read.
static cl_int succeed(void)
{
    return CL_SUCCESS;
}

static cl_int fail_to_build(void)
{
    return CL_BUILD_PROGRAM_FAILURE;
}

static cl_int platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    dispatch = (cl_icd_dispatch){
        .clGetPlatformInfo = platform_info,
        .clGetDeviceIDs = device_ids,
        .clGetDeviceInfo = device_info,
        .clCreateContext = new_context,
        .clCreateCommandQueue = new_queue,
        .clCreateProgramWithSource = new_program,
        .clGetProgramBuildInfo = build_info,
        .clBuildProgram = (void *)fail_to_build,
        .clReleaseProgram = (void *)succeed,
        .clReleaseCommandQueue = (void *)succeed,
        .clReleaseContext = (void *)succeed,
        .clFinish = (void *)succeed,
    };
    if (count)
        *count = 2;
    if (platforms && room >= 2) {
        platforms[0] = (void *)&broken;
        platforms[1] = (void *)&modest;
    }
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)platform_ids;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)platform_info : NULL;
}
