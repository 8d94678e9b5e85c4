// A libcuda.so.1 with one device, whose memory is the host's and whose kernels do nothing. As on a real one, calls need
// a current context, and a copy does not happen until something waits for it.
#include "fake_cuda.h"

#include "compiler/abi.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fake_cuda_state fake_cuda;

enum { MAX_DEPTH = 8, MAX_PENDING = 1024, MEMORY_SIZE = 1 << 30 };

static char primary;
static _Thread_local CUcontext contexts[MAX_DEPTH];
static _Thread_local int depth;

static struct {
    pthread_mutex_t lock;
    struct {
        void *to;
        const void *from;
        size_t size;
    } copies[MAX_PENDING];
    size_t queued, done;
} bus = {.lock = PTHREAD_MUTEX_INITIALIZER};

static CUresult count_call(void)
{
    return ++fake_cuda.calls == fake_cuda.fail_at ? fake_cuda.failure : fake_cuda.dead;
}

static bool has_context(void)
{
    return contexts[depth] == (CUcontext)&primary;
}

// Each is the body of a function: one that needs no context, and one that does.
#define ANYWHERE(effect) \
    CUresult result = count_call(); \
    if (!result) \
        (void)(effect); \
    return result
#define IN_CONTEXT(effect) \
    if (!has_context()) \
        return CUDA_ERROR_INVALID_CONTEXT; \
    ANYWHERE(effect)

static void *make(size_t size)
{
    fake_cuda.objects++;
    return aligned_alloc(256, (size + 255) / 256 * 256);
}

static CUresult destroy(void *object)
{
    if (!has_context())
        return CUDA_ERROR_INVALID_CONTEXT;
    fake_cuda.objects--;
    free(object);
    return CUDA_SUCCESS;
}

static void finish_copies(size_t end)
{
    pthread_mutex_lock(&bus.lock);
    for (; bus.done < end && bus.done < bus.queued; bus.done++) {
        size_t i = bus.done % MAX_PENDING;
        memcpy(bus.copies[i].to, bus.copies[i].from, bus.copies[i].size);
    }
    pthread_mutex_unlock(&bus.lock);
}

// Returns how many copies have been queued. One of no bytes only asks.
static size_t queue_copy(void *to, const void *from, size_t size)
{
    pthread_mutex_lock(&bus.lock);
    if (size > 0) {
        size_t i = bus.queued++ % MAX_PENDING;
        bus.copies[i].to = to;
        bus.copies[i].from = from;
        bus.copies[i].size = size;
        fake_cuda.copies++;
    }
    size_t queued = bus.queued;
    pthread_mutex_unlock(&bus.lock);
    return queued;
}

static void set(CUdeviceptr to, size_t pitch, uint32_t value, size_t size, size_t count)
{
    finish_copies(SIZE_MAX);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)to + i * pitch, &value, size);
}

static int attribute_value(CUdevice_attribute attribute)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 9;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 96 << 10;
    default: return 0;
    }
}

static void record(fake_launch launch, const tw_abi_header *header)
{
    memcpy(launch.origin, header->origin, sizeof launch.origin);
    if (fake_cuda.launch_count < FAKE_MAX_LAUNCHES)
        fake_cuda.launches[fake_cuda.launch_count++] = launch;
}

// clang-format off
CUresult cuInit(unsigned flags) { ANYWHERE(0); }
CUresult cuDriverGetVersion(int *version) { ANYWHERE(*version = CUDA_VERSION); }
CUresult cuGetErrorName(CUresult error, const char **name) { *name = "FAKE_ERROR"; return 0; }
CUresult cuGetErrorString(CUresult error, const char **words) { *words = "the fake driver's words"; return 0; }
CUresult cuDeviceGetCount(int *count) { ANYWHERE(*count = 1); }
CUresult cuDeviceGet(CUdevice *device, int index) { ANYWHERE(*device = index); }
CUresult cuDeviceGetName(char *name, int size, CUdevice d) { ANYWHERE(snprintf(name, (size_t)size, "Fake GPU")); }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute a, CUdevice d) { ANYWHERE(*value = attribute_value(a)); }
CUresult cuDeviceTotalMem(size_t *size, CUdevice d) { ANYWHERE(*size = MEMORY_SIZE); }
CUresult cuDeviceCanAccessPeer(int *can, CUdevice from, CUdevice to) { ANYWHERE(*can = 0); }

CUresult cuDevicePrimaryCtxRetain(CUcontext *c, CUdevice d) { ANYWHERE((fake_cuda.objects++, *c = (void *)&primary)); }
CUresult cuDevicePrimaryCtxRelease(CUdevice d) { fake_cuda.objects--; return 0; }
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) { *id = fake_cuda.context_id; return 0; }
CUresult cuCtxGetCurrent(CUcontext *context) { *context = contexts[depth]; return 0; }
CUresult cuCtxPushCurrent(CUcontext context) { fake_cuda.pushes++; contexts[++depth] = context; return 0; }
CUresult cuCtxPopCurrent(CUcontext *context) { *context = contexts[depth--]; return 0; }
CUresult cuCtxGetDevice(CUdevice *device) { IN_CONTEXT(*device = 0); }
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) { return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED; }

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values)
    { IN_CONTEXT(*module = make(1)); }
CUresult cuModuleUnload(CUmodule module) { return destroy(module); }
CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) { IN_CONTEXT(*f = (void *)module); }
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute a, CUfunction f)
    { IN_CONTEXT(*value = a == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0); }
CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute a, int value) { IN_CONTEXT(0); }
CUresult cuLaunchKernel(CUfunction f, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned one, unsigned also,
                        unsigned shared_size, CUstream s, void **params, void **extra)
    { IN_CONTEXT(record((fake_launch){{0}, {x, y, z}, threads, shared_size}, params[0])); }
CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction f, void **params, void **extra)
    { return cuLaunchKernel(f, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, 1, 1, c->sharedMemBytes, c->hStream, params, extra); }

CUresult cuMemGetInfo(size_t *available, size_t *total) { IN_CONTEXT(*available = *total = MEMORY_SIZE); }
CUresult cuMemAlloc(CUdeviceptr *address, size_t size) { IN_CONTEXT(*address = (CUdeviceptr)make(size)); }
CUresult cuMemFree(CUdeviceptr address) { finish_copies(SIZE_MAX); return destroy((void *)address); }
CUresult cuMemHostAlloc(void **host, size_t size, unsigned flags) { IN_CONTEXT(*host = make(size)); }
CUresult cuMemFreeHost(void *host) { finish_copies(SIZE_MAX); return destroy(host); }
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *a, void **answers, CUdeviceptr p) { ANYWHERE(0); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream s)
    { IN_CONTEXT(queue_copy((void *)to, from, size)); }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream s)
    { IN_CONTEXT(queue_copy(to, (void *)from, size)); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream s)
    { IN_CONTEXT(queue_copy((void *)to, (void *)from, size)); }
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext t, CUdeviceptr from, CUcontext f, size_t size, CUstream s)
    { IN_CONTEXT(queue_copy((void *)to, (void *)from, size)); }
CUresult cuMemsetD8Async(CUdeviceptr to, uint8_t value, size_t n, CUstream s) { IN_CONTEXT(set(to, 1, value, 1, n)); }
CUresult cuMemsetD16Async(CUdeviceptr to, uint16_t value, size_t n, CUstream s) { IN_CONTEXT(set(to, 2, value, 2, n)); }
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t n, CUstream s) { IN_CONTEXT(set(to, 4, value, 4, n)); }
CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t one, size_t rows, CUstream s)
    { IN_CONTEXT(set(to, pitch, value, 4, rows)); }

CUresult cuStreamCreate(CUstream *stream, unsigned flags) { IN_CONTEXT(*stream = make(1)); }
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuStreamGetCtx(CUstream s, CUcontext *context) { IN_CONTEXT(*context = (void *)&primary); }
CUresult cuStreamSynchronize(CUstream s) { finish_copies(SIZE_MAX); IN_CONTEXT(0); }
CUresult cuStreamWaitEvent(CUstream s, CUevent event, unsigned flags) { IN_CONTEXT(0); }
CUresult cuStreamBeginCapture(CUstream s, CUstreamCaptureMode mode) { IN_CONTEXT(0); }
CUresult cuStreamEndCapture(CUstream s, CUgraph *graph) { IN_CONTEXT(*graph = make(1)); }

#undef cuEventElapsedTime
CUresult cuEventCreate(CUevent *event, unsigned flags) { IN_CONTEXT(*event = make(sizeof(size_t))); }
CUresult cuEventDestroy(CUevent event) { return destroy(event); }
CUresult cuEventRecord(CUevent event, CUstream s) { IN_CONTEXT(*(size_t *)event = queue_copy(NULL, NULL, 0)); }
CUresult cuEventQuery(CUevent event) { IN_CONTEXT(finish_copies(*(size_t *)event)); }
CUresult cuEventSynchronize(CUevent event) { IN_CONTEXT(finish_copies(*(size_t *)event)); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) { IN_CONTEXT(*milliseconds = 1); }

CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph g, unsigned long long f) { IN_CONTEXT(*ready = make(1)); }
CUresult cuGraphLaunch(CUgraphExec ready, CUstream s) { IN_CONTEXT(0); }
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }
CUresult cuGraphExecDestroy(CUgraphExec ready) { return destroy(ready); }
// clang-format on
