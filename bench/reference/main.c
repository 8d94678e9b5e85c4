// Times the reference backend's search for races beside Oclgrind's, in processor time, and compares their outputs.
// It must run under `oclgrind --data-races`, which the build target bench_reference does.
#include "private.h"
#include "support/embedded.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { N = 96, TILE = 16, COUNT = N * N, ROUNDS = 3 }; // N and TILE as in device/kernels.h

extern const tw_embedded_file bench_reference_files[];
enum { KERNELS_FILE, OPENCL_FILE, TWILL_FILE };

static float input[2][COUNT], twill_output[COUNT], oclgrind_output[COUNT];

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void check(tw_status status)
{
    require(!status, tw_last_error()->message);
}

static double processor_milliseconds(void)
{
    return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

static void refuse_finding(void *context, const tw_finding *finding)
{
    (void)context;
    require(false, finding->message);
}

static double time_twill(const char *name)
{
    char *source;
    require(
        asprintf(&source, "%s%s", bench_reference_files[TWILL_FILE].text, bench_reference_files[KERNELS_FILE].text) > 0,
        "out of memory");
    tw_accel *accel = tw_accel_open("reference");
    tw_stream *stream = tw_accel_stream(accel);
    tw_program *program = tw_program_compile(accel, "kernels.c", source, NULL);
    tw_buffer *a = tw_buffer_wrap(accel, input[0], float, COUNT), *b = tw_buffer_wrap(accel, input[1], float, COUNT);
    tw_buffer *out = tw_buffer_new(accel, float, COUNT);
    check(tw_stream_examine(stream, (tw_finding_sink){.report = refuse_finding}));
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = processor_milliseconds();
        check(tw_launch(stream, tw_program_kernel(program, name), TW_GRID(N, N), a, b, out));
        check(tw_read(stream, twill_output, out, COUNT));
        best = fmin(best, processor_milliseconds() - start);
    }
    void *handles[] = {a, b, out, program, accel};
    for (size_t i = 0; i < TW_COUNT(handles); i++)
        tw_release(handles[i]);
    free(source);
    return best;
}

typedef struct {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
} oclgrind;

static oclgrind open_oclgrind(void)
{
    cl_platform_id platform;
    cl_device_id device = NULL;
    char name[128] = "";
    require(!clGetPlatformIDs(1, &platform, NULL) &&
                !clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL) &&
                strcmp(name, "Oclgrind") == 0 && getenv("OCLGRIND_DATA_RACES") &&
                !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
            "run this under `oclgrind --data-races`");
    oclgrind peer = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    peer.queue = clCreateCommandQueue(peer.context, device, 0, NULL);
    const char *sources[] = {bench_reference_files[OPENCL_FILE].text, bench_reference_files[KERNELS_FILE].text};
    peer.program = clCreateProgramWithSource(peer.context, 2, sources, NULL, NULL);
    require(!clBuildProgram(peer.program, 1, &device, "", NULL, NULL), "Oclgrind cannot build the kernels");
    return peer;
}

static double time_oclgrind(const oclgrind *peer, const char *name)
{
    cl_kernel kernel = clCreateKernel(peer->program, name, NULL);
    memset(oclgrind_output, 0, sizeof oclgrind_output);
    float *arrays[] = {input[0], input[1], oclgrind_output};
    cl_mem buffers[TW_COUNT(arrays)];
    for (cl_uint i = 0; i < TW_COUNT(arrays); i++) {
        cl_mem_flags flags =
            CL_MEM_COPY_HOST_PTR | (arrays[i] == oclgrind_output ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
        buffers[i] = clCreateBuffer(peer->context, flags, sizeof oclgrind_output, arrays[i], NULL);
        require(!clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "Oclgrind refuses an argument");
    }
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = processor_milliseconds();
        require(!clEnqueueNDRangeKernel(peer->queue, kernel, 2, NULL, (size_t[]){N, N}, (size_t[]){TILE, TILE}, 0, NULL,
                                        NULL) &&
                    !clEnqueueReadBuffer(peer->queue, buffers[2], CL_TRUE, 0, sizeof oclgrind_output, oclgrind_output,
                                         0, NULL, NULL),
                "Oclgrind cannot run a kernel");
        best = fmin(best, processor_milliseconds() - start);
    }
    for (size_t i = 0; i < TW_COUNT(buffers); i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    return best;
}

int main(void)
{
    static const char *const names[] = {"scale_add", "stencil", "collatz", "product", "tiled_product", "tree_sum"};
    // Small integers, whose sums are exact in any order.
    for (int i = 0; i < COUNT; i++) {
        input[0][i] = (float)(i % 13);
        input[1][i] = (float)(i % 7);
    }
    oclgrind peer = open_oclgrind();
    double log_sum = 0;
    printf("%-16s %14s %14s %8s\n", "kernel", "reference, ms", "Oclgrind, ms", "ratio");
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        double own = time_twill(names[i]), theirs = time_oclgrind(&peer, names[i]);
        for (int at = 0; at < COUNT; at++)
            require(twill_output[at] == oclgrind_output[at], "the outputs differ");
        printf("%-16s %14.1f %14.1f %8.1f\n", names[i], own, theirs, theirs / own);
        log_sum += log(theirs / own);
    }
    size_t count = TW_COUNT(names);
    printf("%-46s %8.1f\n", "geometric mean", exp(log_sum / (double)count));
    return EXIT_SUCCESS;
}
