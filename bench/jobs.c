// The kernels' grids, arguments and sizes. To add one, write kernels/NAME.c and peers/NAME.cl, and describe it here.
#include "bench.h"

#include <string.h>

#define SHAPE(...) .rank = (int)TW_COUNT(((int64_t[]){__VA_ARGS__})), .shape = {__VA_ARGS__}
#define RANDOM(from, to) .content = BENCH_RANDOM, .low = (from), .high = (to)
#define INT(number) add(job, (bench_arg){BENCH_I32, .value.i = (number)})
#define FLOAT(number) add(job, (bench_arg){BENCH_F32, .value.f = (number)})
#define INPUT(...) add(job, (bench_arg){__VA_ARGS__})
#define RESULT(...) add(job, (bench_arg){__VA_ARGS__, .is_result = true})

static void add(bench_job *job, bench_arg arg)
{
    const size_t page = 4096;
    if (arg.rank > 0)
        arg.size = bench_type_size(arg.type) * (size_t)(arg.fields ? arg.fields : 1);
    for (int d = 0; d < arg.rank; d++)
        arg.size *= (size_t)arg.shape[d];
    if (job->arg_count > 0) {
        const bench_arg *before = &job->args[job->arg_count - 1];
        arg.offset = (before->offset + before->size + page - 1) / page * page;
    }
    job->args[job->arg_count++] = arg;
}

static int pieces(int n, int size)
{
    return (n + size - 1) / size;
}

static void saxpy(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}, .tolerance = 1e-6};
    FLOAT(0.5f);
    INPUT(BENCH_F32, SHAPE(n), RANDOM(-1, 1));
    RESULT(BENCH_F32, SHAPE(n), RANDOM(-1, 1));
}

static void mandelbrot(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, n, 1}, .strays = 0.01};
    INT(n);
    INT(n);
    INT(256);
    RESULT(BENCH_I32, SHAPE(n, n));
}

static void nbody(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}, .tolerance = 1e-4};
    INT(n);
    INPUT(BENCH_F32, SHAPE(n), .fields = 4, RANDOM(0, 1));
    RESULT(BENCH_F32, SHAPE(n), .fields = 3);
}

static void matmul(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, n, 1}, .tolerance = 1e-5};
    INT(n);
    INPUT(BENCH_F32, SHAPE(n, n), RANDOM(-1, 1));
    INPUT(BENCH_F32, SHAPE(n, n), RANDOM(-1, 1));
    RESULT(BENCH_F32, SHAPE(n, n));
}

static void stencil2d(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, n, 1}, .tolerance = 1e-6};
    INT(n);
    INT(n);
    INPUT(BENCH_F32, SHAPE(n, n), RANDOM(0, 1));
    RESULT(BENCH_F32, SHAPE(n, n));
}

static void math_map(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}, .tolerance = 2e-6};
    INPUT(BENCH_F32, SHAPE(n), RANDOM(0, 10));
    RESULT(BENCH_F32, SHAPE(n));
}

static void matmul_tiled(bench_job *job, int n)
{
    matmul(job, n);
    memcpy(job->group, (int[]){16, 16, 1}, sizeof job->group);
}

static void transpose(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 8 * pieces(n, 32), 1}, .group = {32, 8, 1}};
    INT(n);
    INPUT(BENCH_F32, SHAPE(n, n), RANDOM(0, 1));
    RESULT(BENCH_F32, SHAPE(n, n));
}

static void reduce(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}, .group = {256, 1, 1}};
    INT(n);
    INPUT(BENCH_F32, SHAPE(n), RANDOM(0, 1));
    RESULT(BENCH_F32, SHAPE(pieces(n, 256)));
}

static void softmax(bench_job *job, int n)
{
    *job = (bench_job){.grid = {256, n, 1}, .group = {256, 1, 1}, .tolerance = 1e-5};
    INT(n);
    INT(n);
    INPUT(BENCH_F32, SHAPE(n, n), RANDOM(-4, 4));
    RESULT(BENCH_F32, SHAPE(n, n));
}

static void histogram(bench_job *job, int n)
{
    *job = (bench_job){.grid = {256 * pieces(n, 256 * 64), 1, 1}, .group = {256, 1, 1}};
    INT(n);
    INPUT(BENCH_U8, SHAPE(n), RANDOM(0, 256));
    RESULT(BENCH_U32, SHAPE(256), RANDOM(0, 0));
}

static void options(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}, .tolerance = 1e-13};
    INPUT(BENCH_F64, SHAPE(n), RANDOM(20, 80));
    INPUT(BENCH_F64, SHAPE(n), RANDOM(20, 80));
    INPUT(BENCH_F64, SHAPE(n), RANDOM(0.25, 10));
    RESULT(BENCH_F64, SHAPE(n));
}

static void blend(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}};
    INT(96);
    INPUT(BENCH_U8, SHAPE(n), RANDOM(0, 256));
    INPUT(BENCH_U8, SHAPE(n), RANDOM(0, 256));
    RESULT(BENCH_U8, SHAPE(n));
}

static void grey(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}};
    INPUT(BENCH_U8, SHAPE(n, 3), RANDOM(0, 256));
    RESULT(BENCH_U8, SHAPE(n));
}

static void convolve(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, n, 1}, .tolerance = 2e-6};
    INT(n);
    INT(n);
    INPUT(BENCH_F32, SHAPE(5, 5), RANDOM(0, 0.08));
    INPUT(BENCH_F32, SHAPE(n, n), RANDOM(0, 1));
    RESULT(BENCH_F32, SHAPE(n, n));
}

static void particles(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}, .tolerance = 1e-6, .strays = 1e-6};
    FLOAT(0.01f);
    RESULT(BENCH_F32, SHAPE(n), .fields = 6, RANDOM(0, 1));
}

static void spmv(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}, .tolerance = 2e-6};
    int entries = (n + 1) * BENCH_ROW_LENGTH;
    INPUT(BENCH_I32, SHAPE(n + 1), .content = BENCH_ROW_STARTS);
    INPUT(BENCH_I32, SHAPE(entries), .content = BENCH_COLUMNS, .high = n);
    INPUT(BENCH_F32, SHAPE(entries), RANDOM(-1, 1));
    INPUT(BENCH_F32, SHAPE(n), RANDOM(-1, 1));
    RESULT(BENCH_F32, SHAPE(n));
}

static void hash(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, 1, 1}};
    INT(8);
    INPUT(BENCH_U32, SHAPE(n), RANDOM(0, 0x1p32));
    RESULT(BENCH_U32, SHAPE(n));
}

static void stencil3d(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, n, n}, .tolerance = 1e-6};
    INT(n);
    INPUT(BENCH_F32, SHAPE(n, n, n), RANDOM(0, 1));
    RESULT(BENCH_F32, SHAPE(n, n, n));
}

static void raymarch(bench_job *job, int n)
{
    *job = (bench_job){.grid = {n, n, 1}, .tolerance = 1e-3, .strays = 0.002};
    INT(n);
    INT(n);
    RESULT(BENCH_F32, SHAPE(n, n));
}

#define KERNEL(name) #name, name

// Small jobs fit the caches. Large ones do not, or else take milliseconds of arithmetic.
const bench_kernel bench_kernels[] = {
    {KERNEL(saxpy), {1 << 16, 1 << 24}, {1 << 21, 1 << 25}},
    {KERNEL(mandelbrot), {128, 768}, {512, 4096}},
    {KERNEL(nbody), {512, 4096}, {4096, 1 << 16}},
    {KERNEL(matmul), {128, 512}, {512, 2048}},
    {KERNEL(stencil2d), {256, 4096}, {1536, 6144}},
    {KERNEL(math_map), {1 << 15, 1 << 22}, {1 << 21, 1 << 25}},
    {KERNEL(matmul_tiled), {128, 512}, {512, 2048}},
    {KERNEL(transpose), {256, 3072}, {1536, 6144}},
    {KERNEL(reduce), {1 << 16, 1 << 23}, {1 << 21, 1 << 25}},
    {KERNEL(softmax), {256, 2048}, {1024, 6144}},
    {KERNEL(histogram), {1 << 17, 1 << 23}, {1 << 22, 1 << 27}},
    {KERNEL(options), {1 << 13, 1 << 20}, {1 << 19, 1 << 23}},
    {KERNEL(blend), {1 << 18, 1 << 25}, {1 << 22, 1 << 26}},
    {KERNEL(grey), {1 << 17, 1 << 24}, {1 << 22, 1 << 26}},
    {KERNEL(convolve), {192, 1536}, {1024, 4096}},
    {KERNEL(particles), {1 << 14, 1 << 22}, {1 << 19, 1 << 23}},
    {KERNEL(spmv), {1 << 12, 1 << 19}, {1 << 17, 1 << 21}},
    {KERNEL(hash), {1 << 15, 1 << 22}, {1 << 21, 1 << 25}},
    {KERNEL(stencil3d), {48, 256}, {128, 320}},
    {KERNEL(raymarch), {96, 512}, {512, 2048}},
};
const int bench_kernel_count = (int)TW_COUNT(bench_kernels);

int bench_kernel_named(const char *name)
{
    for (int i = 0; i < bench_kernel_count; i++)
        if (strcmp(bench_kernels[i].name, name) == 0)
            return i;
    return -1;
}

bench_job bench_job_of(int kernel, int n)
{
    bench_job job;
    bench_kernels[kernel].describe(&job, n);
    job.name = bench_kernels[kernel].name;
    return job;
}

bool bench_gpu_group(const bench_job *job, int way, int group[3])
{
    static const int lines[][3] = {{256, 1, 1}, {64, 1, 1}, {128, 1, 1}, {512, 1, 1}, {1024, 1, 1}};
    static const int tiles[][3] = {{32, 8, 1}, {32, 4, 1},  {16, 16, 1}, {8, 8, 1},
                                   {64, 4, 1}, {128, 1, 1}, {128, 2, 1}, {32, 16, 1}};
    bool is_line = job->grid[1] == 1;
    if (way >= (job->group[0] ? 1 : (int)(is_line ? TW_COUNT(lines) : TW_COUNT(tiles))))
        return false;
    memcpy(group, job->group[0] ? job->group : is_line ? lines[way] : tiles[way], sizeof job->group);
    return true;
}
