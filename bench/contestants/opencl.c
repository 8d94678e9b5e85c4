// The peers as plain OpenCL, built with each driver's default flags.
#include "bench.h"

#ifdef TW_WITH_OPENCL

#include "backends/opencl/driver.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The forms of a kernel's text; see peers/peer.h.
enum { EXACT_GRID = 1, LONG_INDEX = 2, FORMS = 4 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static bool on_gpu;
static cl_kernel kernels[FORMS]; // built when first launched
static cl_mem buffers[BENCH_MAX_ARGS];

static void check(cl_int error)
{
    if (tw_opencl_check(error, "run the peer"))
        bench_fail("%s", tw_last_error()->message);
}

// The loader then sees only that runtime, and the runtime finds its own linker.
static void use_runtime_in(const char *prefix)
{
    char vendors[PATH_MAX], *path = NULL;
    snprintf(vendors, sizeof vendors, "%s/etc/OpenCL/vendors", prefix);
    if (access(vendors, R_OK) != 0)
        bench_fail("it is not installed in %s; see bench/fetch-peers", prefix);
    setenv("OCL_ICD_VENDORS", vendors, true);
    const char *before = getenv("PATH");
    if (asprintf(&path, "%s/bin:%s", prefix, before ? before : "") >= 0)
        setenv("PATH", path, true);
    free(path);
}

static void open_opencl(const bench_contestant *contestant, char *description, size_t size)
{
    if (contestant->prefix)
        use_runtime_in(contestant->prefix);
    const cl_device_id *devices = NULL;
    int count = 0;
    if (tw_opencl_devices(&devices, &count))
        bench_fail("%s", tw_last_error()->message);
    on_gpu = contestant->on_gpu;
    for (int i = 0, passed = 0; i < count && !device; i++) {
        cl_device_type type = 0;
        check(tw_cl.clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL));
        if ((type & (on_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU)) && passed++ == contestant->device)
            device = devices[i];
    }
    if (!device)
        bench_fail("OpenCL has no %s", on_gpu ? "GPU" : "CPU");
    cl_int error = CL_SUCCESS;
    context = tw_opencl_context_new(device, &error);
    check(error);
    queue = tw_cl.clCreateCommandQueue(context, device, 0, &error);
    check(error);
    char name[256] = "", version[256] = "";
    tw_cl.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    tw_cl.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL);
    snprintf(description, size, "%s, driver %s", name, version);
}

static char *read_peer(const char *name, const char *extension)
{
    char path[PATH_MAX], *text = NULL;
    size_t capacity = 0;
    snprintf(path, sizeof path, "%s/peers/%s.%s", BENCH_SOURCE_DIR, name, extension);
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        bench_fail("cannot read %s", path);
    fclose(file);
    return text;
}

static cl_kernel build(const bench_job *job, int form)
{
    char *texts[] = {read_peer("peer", "h"), read_peer(job->name, "cl")};
    cl_int error = CL_SUCCESS;
    cl_program program = tw_cl.clCreateProgramWithSource(context, 2, (const char **)texts, NULL, &error);
    check(error);
    free(texts[0]);
    free(texts[1]);
    char options[64];
    snprintf(options, sizeof options, "-w -DINDEX=%s%s", form & LONG_INDEX ? "long" : "int",
             form & EXACT_GRID ? " -DEXACT_GRID" : "");
    if (tw_cl.clBuildProgram(program, 1, &device, options, NULL, NULL)) {
        static char log[1 << 16];
        tw_cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        bench_fail("the driver could not build %s: %s", job->name, log);
    }
    cl_kernel kernel = tw_cl.clCreateKernel(program, job->name, &error);
    check(error);
    tw_cl.clReleaseProgram(program);
    return kernel;
}

static void precompile(const bench_job *job)
{
    tw_cl.clReleaseKernel(build(job, 0));
}

// On a CPU, zeros leave the choice to the driver.
static bool choose_group(const bench_job *job, int way, int group[3])
{
    static const int lines[][3] = {{256, 1, 1}, {0}, {64, 1, 1}, {2048, 1, 1}};
    static const int tiles[][3] = {{64, 4, 1}, {0}, {16, 16, 1}, {256, 1, 1}};
    if (on_gpu || job->group[0])
        return bench_gpu_group(job, way, group);
    if (way >= (int)TW_COUNT(lines))
        return false;
    memcpy(group, job->grid[1] == 1 ? lines[way] : tiles[way], sizeof *lines);
    if (job->grid[0] < group[0])
        group[0] = job->grid[0];
    return true;
}

static int load(const bench_job *job)
{
    for (int i = 0; i < job->arg_count; i++) {
        cl_int error = CL_SUCCESS;
        if (job->args[i].rank > 0)
            buffers[i] = tw_cl.clCreateBuffer(context, CL_MEM_READ_WRITE, job->args[i].size, NULL, &error);
        check(error);
    }
    int ways = 0;
    for (int group[3]; choose_group(job, ways, group);)
        ways++;
    return on_gpu ? ways : 2 * ways;
}

static void unload(const bench_job *job)
{
    for (int i = 0; i < job->arg_count; i++)
        if (job->args[i].rank > 0)
            tw_cl.clReleaseMemObject(buffers[i]);
    for (size_t i = 0; i < TW_COUNT(kernels); i++) {
        if (kernels[i])
            tw_cl.clReleaseKernel(kernels[i]);
        kernels[i] = NULL;
    }
}

static void upload(int arg, const void *host, size_t size)
{
    check(tw_cl.clEnqueueWriteBuffer(queue, buffers[arg], CL_TRUE, 0, size, host, 0, NULL, NULL));
}

static void download(void *host, int arg, size_t size)
{
    check(tw_cl.clEnqueueReadBuffer(queue, buffers[arg], CL_TRUE, 0, size, host, 0, NULL, NULL));
}

static cl_kernel kernel_for(const bench_job *job, int form)
{
    if (kernels[form])
        return kernels[form];
    cl_kernel kernel = kernels[form] = build(job, form);
    for (int i = 0; i < job->arg_count; i++)
        check(job->args[i].rank > 0 ? tw_cl.clSetKernelArg(kernel, (cl_uint)i, sizeof(cl_mem), &buffers[i])
                                    : tw_cl.clSetKernelArg(kernel, (cl_uint)i, sizeof(int), &job->args[i].value));
    for (int d = 0; d < 3; d++)
        check(tw_cl.clSetKernelArg(kernel, (cl_uint)(job->arg_count + d), sizeof(int), &job->grid[d]));
    return kernel;
}

static void launch(const bench_job *job, int way, int count)
{
    int group[3] = {0};
    choose_group(job, on_gpu ? way : way / 2, group);
    size_t global[3], local[3];
    bool exact = !on_gpu; // a guard costs a GPU nothing, but can stop a CPU's driver from vectorising
    for (int d = 0; d < 3; d++) {
        local[d] = group[0] ? (size_t)group[d] : 1;
        global[d] = ((size_t)job->grid[d] + local[d] - 1) / local[d] * local[d];
        exact &= global[d] == (size_t)job->grid[d];
    }
    cl_kernel kernel = kernel_for(job, (exact ? EXACT_GRID : 0) | (!on_gpu && way % 2 ? LONG_INDEX : 0));
    cl_uint rank = job->grid[2] > 1 ? 3 : job->grid[1] > 1 ? 2 : 1;
    for (int i = 0; i < count; i++)
        check(tw_cl.clEnqueueNDRangeKernel(queue, kernel, rank, NULL, global, group[0] ? local : NULL, 0, NULL, NULL));
}

static void wait_for_all(void)
{
    check(tw_cl.clFinish(queue));
}

const bench_runtime bench_opencl = {open_opencl, precompile, load, unload,      upload,
                                    download,    launch,     NULL, wait_for_all};

#else
const bench_runtime bench_opencl = {0};
#endif
