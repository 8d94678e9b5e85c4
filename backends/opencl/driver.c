#include "driver.h"

#include "backends/common/guard.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 128 };

tw_opencl_functions tw_cl;

// Drivers are never unloaded: they leave threads and exit handlers behind.
static struct {
    pthread_once_t once;
    cl_device_id devices[MAX_DEVICES];
    int device_count;
    char failure[512]; // why there may be no device
} driver = {.once = PTHREAD_ONCE_INIT};

static const char *error_name(cl_int error)
{
#define NAMED(code) \
    case code: return #code;
    switch (error) {
        NAMED(CL_DEVICE_NOT_FOUND)
        NAMED(CL_DEVICE_NOT_AVAILABLE)
        NAMED(CL_COMPILER_NOT_AVAILABLE)
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        NAMED(CL_OUT_OF_RESOURCES)
        NAMED(CL_OUT_OF_HOST_MEMORY)
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE)
        NAMED(CL_MEM_COPY_OVERLAP)
        NAMED(CL_BUILD_PROGRAM_FAILURE)
        NAMED(CL_LINK_PROGRAM_FAILURE)
        NAMED(CL_MAP_FAILURE)
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET)
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
        NAMED(CL_INVALID_VALUE)
        NAMED(CL_INVALID_PLATFORM)
        NAMED(CL_INVALID_DEVICE)
        NAMED(CL_INVALID_CONTEXT)
        NAMED(CL_INVALID_QUEUE_PROPERTIES)
        NAMED(CL_INVALID_COMMAND_QUEUE)
        NAMED(CL_INVALID_MEM_OBJECT)
        NAMED(CL_INVALID_BINARY)
        NAMED(CL_INVALID_BUILD_OPTIONS)
        NAMED(CL_INVALID_PROGRAM)
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE)
        NAMED(CL_INVALID_KERNEL_NAME)
        NAMED(CL_INVALID_KERNEL)
        NAMED(CL_INVALID_ARG_INDEX)
        NAMED(CL_INVALID_ARG_VALUE)
        NAMED(CL_INVALID_ARG_SIZE)
        NAMED(CL_INVALID_KERNEL_ARGS)
        NAMED(CL_INVALID_WORK_GROUP_SIZE)
        NAMED(CL_INVALID_WORK_ITEM_SIZE)
        NAMED(CL_INVALID_EVENT_WAIT_LIST)
        NAMED(CL_INVALID_EVENT)
        NAMED(CL_INVALID_OPERATION)
        NAMED(CL_INVALID_BUFFER_SIZE)
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE)
        NAMED(CL_PLATFORM_NOT_FOUND_KHR)
    default: return "an error of the driver's own";
    }
#undef NAMED
}

tw_status tw_opencl_check(cl_int error, const char *action)
{
    if (error == CL_SUCCESS)
        return TW_OK;
    bool memory =
        error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY || error == CL_INVALID_BUFFER_SIZE;
    return tw_fail(memory ? TW_ERR_MEMORY : TW_ERR_DRIVER, "OpenCL could not %s: %s (%d)", action, error_name(error),
                   error);
}

// A driver starts its threads when it lists its devices or makes a context, and gives them the process's default
// stack. That is widened meanwhile, which costs only address space.
typedef struct {
    tw_guard guard;
    pthread_attr_t attributes;
    size_t stack_size; // 0 if the default was left alone
} driver_start;

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

static void set_default_stack(pthread_attr_t *attributes, size_t size)
{
    pthread_attr_setstacksize(attributes, size);
    pthread_setattr_default_np(attributes);
}

static void begin_start(driver_start *start)
{
    pthread_mutex_lock(&start_lock);
    tw_guard_enter(&start->guard);
    start->stack_size = 0;
    if (pthread_getattr_default_np(&start->attributes) != 0)
        return;
    pthread_attr_getstacksize(&start->attributes, &start->stack_size);
    if (start->stack_size < TW_OPENCL_THREAD_STACK)
        set_default_stack(&start->attributes, TW_OPENCL_THREAD_STACK);
}

static void end_start(driver_start *start)
{
    if (start->stack_size) {
        set_default_stack(&start->attributes, start->stack_size);
        pthread_attr_destroy(&start->attributes);
    }
    tw_guard_leave(&start->guard);
    pthread_mutex_unlock(&start_lock);
}

static bool open_loader(void)
{
#define X(function) TW_SYMBOL(tw_opencl_functions, function)
    static const tw_symbol symbols[] = {TW_OPENCL_FUNCTIONS(X)};
#undef X
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(driver.failure, sizeof driver.failure, "the OpenCL loader is not installed (%s)", dlerror());
        return false;
    }
    const char *missing = tw_symbols_load(library, symbols, TW_COUNT(symbols), &tw_cl);
    if (missing)
        snprintf(driver.failure, sizeof driver.failure, "libOpenCL.so.1 lacks %s: Twill needs OpenCL 1.2", missing);
    return !missing;
}

// NULL if Twill can use the device.
static const char *objection_to(cl_device_id device)
{
    cl_bool available = CL_FALSE, compiles = CL_FALSE, little_endian = CL_FALSE;
    char version[256] = "", profile[64] = "";
    if (tw_cl.clGetDeviceInfo(device, CL_DEVICE_AVAILABLE, sizeof available, &available, NULL) ||
        tw_cl.clGetDeviceInfo(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles, NULL) ||
        tw_cl.clGetDeviceInfo(device, CL_DEVICE_ENDIAN_LITTLE, sizeof little_endian, &little_endian, NULL) ||
        tw_cl.clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL) ||
        tw_cl.clGetDeviceInfo(device, CL_DEVICE_PROFILE, sizeof profile, profile, NULL))
        return "does not describe itself";
    if (!available)
        return "is not available";
    if (!compiles)
        return "has no compiler";
    if (!little_endian)
        return "is big-endian";
    if (strncmp(version, "OpenCL 1.0", 10) == 0 || strncmp(version, "OpenCL 1.1", 10) == 0)
        return "is older than OpenCL 1.2";
    return strcmp(profile, "FULL_PROFILE") == 0 ? NULL : "has only the embedded profile";
}

// A platform that fails is passed over, so that one broken driver does not hide the others.
static void add_devices(cl_platform_id platform, cl_device_type types)
{
    char name[256] = "";
    tw_cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = 0;
    cl_int error = tw_cl.clGetDeviceIDs(platform, types, MAX_DEVICES, devices, &count);
    if (error && error != CL_DEVICE_NOT_FOUND) {
        snprintf(driver.failure, sizeof driver.failure, "the OpenCL driver '%s' could not list its devices: %s (%d)",
                 name, error_name(error), error);
        tw_log("%s", driver.failure);
    }
    for (cl_uint i = 0; !error && i < count && i < MAX_DEVICES && driver.device_count < MAX_DEVICES; i++) {
        const char *objection = objection_to(devices[i]);
        if (objection) {
            snprintf(driver.failure, sizeof driver.failure, "a device of the OpenCL driver '%s' %s", name, objection);
            tw_log("%s", driver.failure);
        } else {
            driver.devices[driver.device_count++] = devices[i];
        }
    }
}

static void list_devices(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_int error = tw_cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (error || count == 0) {
        snprintf(driver.failure, sizeof driver.failure,
                 "no OpenCL driver is installed, or none of those in /etc/OpenCL/vendors or $OCL_ICD_VENDORS loads: %s",
                 error_name(error ? error : CL_PLATFORM_NOT_FOUND_KHR));
        return;
    }
    snprintf(driver.failure, sizeof driver.failure, "the installed OpenCL drivers have no device");
    static const cl_device_type order[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU};
    for (size_t kind = 0; kind < TW_COUNT(order); kind++)
        for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
            add_devices(platforms[i], order[kind]);
}

static void load(void)
{
    driver_start start;
    begin_start(&start);
    if (open_loader())
        list_devices();
    end_start(&start);
}

tw_status tw_opencl_devices(const cl_device_id **devices, int *count)
{
    pthread_once(&driver.once, load);
    if (driver.device_count == 0)
        return tw_fail(TW_ERR_UNAVAILABLE, "%s", driver.failure);
    *devices = driver.devices;
    *count = driver.device_count;
    return TW_OK;
}

cl_context tw_opencl_context_new(cl_device_id device, cl_int *error)
{
    cl_platform_id platform = NULL;
    *error = tw_cl.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    if (*error)
        return NULL;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    driver_start start;
    begin_start(&start);
    cl_context context = tw_cl.clCreateContext(properties, 1, &device, NULL, NULL, error);
    end_start(&start);
    return context;
}

// Each object of a driver begins with a pointer to that driver's functions, which the loader would call through.
// Bytes are compared one by one, since `object` may be a short array of the caller's.
bool tw_opencl_same_driver(const void *object, const void *known)
{
    for (size_t i = 0; i < sizeof(void *); i++)
        if (((const char *)object)[i] != ((const char *)known)[i])
            return false;
    return true;
}
