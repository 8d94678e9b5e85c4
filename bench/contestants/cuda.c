// The peers as plain CUDA: compiled by nvcc, and launched straight through the driver.
#include "bench.h"

#ifdef TW_WITH_CUDA

#include "backends/cuda/driver.h"

#include <dlfcn.h>

static CUmodule module;
static CUstream stream;
static CUfunction function;
static bench_value values[BENCH_MAX_ARGS];
static __typeof__(cuMemcpy) *copy;

static void check(CUresult result)
{
    if (tw_cuda_check(result, "run the peer"))
        bench_fail("%s", tw_last_error()->message);
}

static void open_cuda(const bench_contestant *contestant, char *description, size_t size)
{
    (void)contestant;
    int count = 0;
    if (tw_cuda_device_count(&count))
        bench_fail("%s", tw_last_error()->message);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW); // for two calls that Twill does not make
    __typeof__(cuModuleLoad) *load_file = (__typeof__(cuModuleLoad) *)dlsym(driver, "cuModuleLoad");
    copy = (__typeof__(cuMemcpy) *)dlsym(driver, "cuMemcpy");
    CUdevice device = 0;
    CUcontext context = NULL;
    check(tw_cu.cuDeviceGet(&device, 0));
    check(tw_cu.cuDevicePrimaryCtxRetain(&context, device));
    check(tw_cu.cuCtxPushCurrent(context));
    check(tw_cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CUresult result = load_file(&module, BENCH_BINARY_DIR "/cuda_peers.cubin");
    if (result == CUDA_ERROR_FILE_NOT_FOUND)
        bench_fail("nvcc was not found when the benchmark was built");
    check(result);
    snprintf(description, size, "nvcc -O3 -arch=native");
}

static int load(const bench_job *job)
{
    check(tw_cu.cuModuleGetFunction(&function, module, job->name));
    for (int i = 0; i < job->arg_count; i++) {
        values[i] = job->args[i].value;
        CUdeviceptr address = 0;
        if (job->args[i].rank > 0) {
            check(tw_cu.cuMemAlloc(&address, job->args[i].size));
            values[i].pointer = (void *)address;
        }
    }
    int ways = 0;
    for (int group[3]; bench_gpu_group(job, ways, group);)
        ways++;
    return ways;
}

static void unload(const bench_job *job)
{
    for (int i = 0; i < job->arg_count; i++)
        if (job->args[i].rank > 0)
            check(tw_cu.cuMemFree((CUdeviceptr)values[i].pointer));
}

static void upload(int arg, const void *host, size_t size)
{
    check(copy((CUdeviceptr)values[arg].pointer, (CUdeviceptr)host, size));
    check(tw_cu.cuStreamSynchronize(NULL)); // the copy may return with its last piece on the bus
}

static void download(void *host, int arg, size_t size)
{
    check(copy((CUdeviceptr)host, (CUdeviceptr)values[arg].pointer, size));
}

static void launch(const bench_job *job, int way, int count)
{
    int group[3];
    bench_gpu_group(job, way, group);
    void *params[BENCH_MAX_ARGS + 3];
    unsigned blocks[3];
    for (int i = 0; i < job->arg_count; i++)
        params[i] = &values[i];
    for (int d = 0; d < 3; d++) {
        params[job->arg_count + d] = (void *)&job->grid[d];
        blocks[d] = (unsigned)((job->grid[d] + group[d] - 1) / group[d]);
    }
    for (int i = 0; i < count; i++)
        check(tw_cu.cuLaunchKernel(function, blocks[0], blocks[1], blocks[2], (unsigned)group[0], (unsigned)group[1],
                                   (unsigned)group[2], 0, stream, params, NULL));
}

static void wait_for_all(void)
{
    check(tw_cu.cuStreamSynchronize(stream));
}

const bench_runtime bench_cuda = {open_cuda, NULL, load, unload, upload, download, launch, NULL, wait_for_all};

#else
const bench_runtime bench_cuda = {0};
#endif
