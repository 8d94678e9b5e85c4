#include "driver.h"

#include "backends/common/guard.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

tw_cuda_functions tw_cu;

// The driver is never unloaded: it leaves threads and exit handlers behind.
static struct {
    pthread_once_t once;
    int version, device_count;
    char failure[512]; // why there is no device
} driver = {.once = PTHREAD_ONCE_INIT};

static void describe(CUresult result, char *text, size_t size)
{
    const char *name = NULL, *meaning = NULL;
    if (tw_cu.cuGetErrorName(result, &name) || tw_cu.cuGetErrorString(result, &meaning))
        snprintf(text, size, "error %d", (int)result);
    else
        snprintf(text, size, "%s (%s)", meaning, name);
}

static const char *explanation(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_LAUNCH_FAILED:
        return ". A kernel has killed the CUDA context, which the whole process shares. Checked kernels never trap: "
               "look at other CUDA libraries, native kernels, and wrapped memory that was freed";
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
        return ". Other code in this process has reset the device: release this accelerator and open another";
    case CUDA_ERROR_LAUNCH_TIMEOUT: return ". A GPU that drives a display stops kernels that run for seconds";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return ". The driver is older than the toolkit that compiled the kernel";
    default: return "";
    }
}

tw_status tw_cuda_check(CUresult result, const char *action)
{
    if (result == CUDA_SUCCESS)
        return TW_OK;
    char words[256];
    describe(result, words, sizeof words);
    return tw_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? TW_ERR_MEMORY : TW_ERR_DRIVER, "CUDA could not %s: %s%s",
                   action, words, explanation(result));
}

static bool open_library(void)
{
#define X(function) TW_SYMBOL(tw_cuda_functions, function)
    static const tw_symbol symbols[] = {TW_CUDA_FUNCTIONS(X)};
    static const tw_symbol optional[] = {X(cuFuncGetParamInfo)};
#undef X
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(driver.failure, sizeof driver.failure, "NVIDIA's driver is not installed (%s)", dlerror());
        return false;
    }
    const char *missing = tw_symbols_load(library, symbols, TW_COUNT(symbols), &tw_cu);
    if (missing)
        snprintf(driver.failure, sizeof driver.failure,
                 "NVIDIA's driver lacks %s: Twill needs one for CUDA 12 or later", missing);
    tw_symbols_load(library, optional, TW_COUNT(optional), &tw_cu);
    return !missing;
}

static void count_devices(void)
{
    CUresult result = tw_cu.cuInit(0);
    if (!result)
        result = tw_cu.cuDriverGetVersion(&driver.version);
    if (!result)
        result = tw_cu.cuDeviceGetCount(&driver.device_count);
    if (!result && driver.device_count > 0)
        return;
    char words[256];
    describe(result ? result : CUDA_ERROR_NO_DEVICE, words, sizeof words);
    snprintf(driver.failure, sizeof driver.failure, "NVIDIA's driver did not start: %s", words);
    driver.device_count = 0;
}

static void load(void)
{
    tw_guard guard;
    tw_guard_enter(&guard);
    if (open_library())
        count_devices();
    tw_guard_leave(&guard);
}

tw_status tw_cuda_device_count(int *count)
{
    pthread_once(&driver.once, load);
    if (driver.device_count == 0)
        return tw_fail(TW_ERR_UNAVAILABLE, "%s", driver.failure);
    *count = driver.device_count;
    return TW_OK;
}

int tw_cuda_driver_version(void)
{
    return driver.version;
}
