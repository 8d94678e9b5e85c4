// The jobs' data, in memory that every contestant's process shares: making the input, and comparing the results.
#include "bench.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { AREA_SIZE = 1 << 30, BLOCK = 1 << 16, MAX_THREADS = 64, BAND = 1 << 14 };

static char *areas;

void bench_map_areas(void)
{
    areas = mmap(NULL, (size_t)BENCH_AREAS * AREA_SIZE, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (areas == MAP_FAILED)
        bench_fail("cannot map memory for the data");
}

void *bench_data(bench_area area, const bench_arg *arg)
{
    return areas + (size_t)area * AREA_SIZE + arg->offset;
}

size_t bench_type_size(bench_type type)
{
    return type == BENCH_U8 ? 1 : type == BENCH_F64 ? 8 : 4;
}

typedef struct {
    void (*work)(void *context, size_t i);
    void *context;
    size_t count;
    atomic_size_t next;
} loop;

static void *run_loop(void *data)
{
    loop *self = data;
    for (size_t i; (i = self->next++) < self->count;)
        self->work(self->context, i);
    return NULL;
}

void bench_in_parallel(size_t count, void (*work)(void *context, size_t i), void *context)
{
    loop shared = {work, context, count, 0};
    cpu_set_t cores;
    size_t wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1, started = 0;
    pthread_t threads[MAX_THREADS];
    while (started + 1 < wanted && started + 1 < count && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, run_loop, &shared) == 0)
        started++;
    run_loop(&shared);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

static size_t scalar_count(const bench_arg *arg)
{
    return arg->size / bench_type_size(arg->type);
}

static size_t block_end(const bench_arg *arg, size_t block)
{
    return (block + 1) * BLOCK < scalar_count(arg) ? (block + 1) * BLOCK : scalar_count(arg);
}

static void for_each_block(const bench_arg *arg, void (*work)(void *context, size_t block), void *context)
{
    bench_in_parallel((scalar_count(arg) + BLOCK - 1) / BLOCK, work, context);
}

static double get(bench_type type, const void *data, size_t i)
{
    switch (type) {
    case BENCH_U8: return ((const uint8_t *)data)[i];
    case BENCH_I32: return ((const int32_t *)data)[i];
    case BENCH_U32: return ((const uint32_t *)data)[i];
    case BENCH_F32: return ((const float *)data)[i];
    default: return ((const double *)data)[i];
    }
}

static void set(bench_type type, void *data, size_t i, double value)
{
    switch (type) {
    case BENCH_U8: ((uint8_t *)data)[i] = (uint8_t)value; break;
    case BENCH_I32: ((int32_t *)data)[i] = (int32_t)value; break;
    case BENCH_U32: ((uint32_t *)data)[i] = (uint32_t)value; break;
    case BENCH_F32: ((float *)data)[i] = (float)value; break;
    default: ((double *)data)[i] = value;
    }
}

// From 0 up to 1, by the finaliser of SplitMix64.
static double random_at(uint64_t position)
{
    uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

static double input_at(const bench_arg *arg, size_t i)
{
    double random = random_at(arg->offset + i);
    if (arg->content == BENCH_ROW_STARTS)
        return ((double)i + random) * BENCH_ROW_LENGTH;
    if (arg->content == BENCH_COLUMNS)
        return (uint32_t)(i / BENCH_ROW_LENGTH + (size_t)(random * BAND)) % (uint32_t)arg->high;
    return arg->low + random * (arg->high - arg->low);
}

static void make_block(void *context, size_t block)
{
    const bench_arg arg = *(const bench_arg *)context;
    void *data = bench_data(BENCH_INPUT, &arg);
    for (size_t i = block * BLOCK, end = block_end(&arg, block); i < end; i++)
        set(arg.type, data, i, input_at(&arg, i));
}

void bench_make_input(const bench_job *job)
{
    for (int i = 0; i < job->arg_count; i++)
        if (job->args[i].content != BENCH_UNSET)
            for_each_block(&job->args[i], make_block, (void *)&job->args[i]);
}

typedef struct {
    const bench_arg *arg;
    double tolerance;
    atomic_size_t strays;
} comparison;

static void compare_block(void *context, size_t block)
{
    comparison *self = context;
    bench_type type = self->arg->type;
    const char *expected = bench_data(BENCH_EXPECTED, self->arg), *actual = bench_data(BENCH_ACTUAL, self->arg);
    size_t start = block * BLOCK, end = block_end(self->arg, block), width = bench_type_size(type), strays = 0;
    if (memcmp(expected + start * width, actual + start * width, (end - start) * width) == 0)
        return;
    double largest = 0;
    for (size_t i = start; i < end; i++) {
        double size = fabs(get(type, expected, i));
        largest = size > largest && isfinite(size) ? size : largest;
    }
    for (size_t i = start; i < end; i++)
        strays += !(fabs(get(type, expected, i) - get(type, actual, i)) <= self->tolerance * largest);
    self->strays += strays;
}

bool bench_results_agree(const bench_job *job)
{
    for (int i = 0; i < job->arg_count; i++) {
        comparison result = {&job->args[i], job->tolerance, 0};
        if (job->args[i].is_result)
            for_each_block(&job->args[i], compare_block, &result);
        if ((double)result.strays > job->strays * (double)scalar_count(&job->args[i]))
            return false;
    }
    return true;
}
