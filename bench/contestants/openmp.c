// The peers as OpenMP loops, with and without `omp simd`, with either type of index, on a static and a dynamic
// schedule.
#include "bench.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void loops(const bench_value *arguments, const int size[3]);

enum { SCHEDULE_STATIC = 1, SCHEDULE_DYNAMIC = 2 }; // as in omp_sched_t

static void *libraries[2];
static void (*set_schedule)(int kind, int chunk);
static loops *forms[4];
static bench_value values[BENCH_MAX_ARGS];

static void open_openmp(const bench_contestant *contestant, char *description, size_t size)
{
    (void)contestant;
    // Two unbound threads that wake on one core spin for each other until the scheduler's next tick.
    setenv("OMP_PROC_BIND", "true", false);
    libraries[0] = dlopen(BENCH_BINARY_DIR "/openmp_int.so", RTLD_NOW);
    libraries[1] = dlopen(BENCH_BINARY_DIR "/openmp_long.so", RTLD_NOW);
    if (!libraries[0] || !libraries[1])
        bench_fail("the C compiler has no OpenMP (%s)", dlerror());
    int (*thread_count)(void) = (int (*)(void))dlsym(libraries[0], "omp_get_max_threads");
    set_schedule = (void (*)(int, int))dlsym(libraries[0], "omp_set_schedule");
    snprintf(description, size, "%s, %d threads", BENCH_OPENMP_COMMAND, thread_count());
}

static loops *find(void *library, const char *form, const char *kernel)
{
    char name[64];
    snprintf(name, sizeof name, "%s_%s", form, kernel);
    return (loops *)dlsym(library, name);
}

static int load(const bench_job *job)
{
    for (size_t i = 0; i < TW_COUNT(forms); i++)
        forms[i] = find(libraries[i / 2], i % 2 ? "simd" : "plain", job->name);
    if (!forms[0])
        return 0;
    for (int i = 0; i < job->arg_count; i++) {
        values[i] = job->args[i].value;
        if (job->args[i].rank > 0 && posix_memalign(&values[i].pointer, 64, job->args[i].size) != 0)
            bench_fail("out of memory");
    }
    return 2 * (int)TW_COUNT(forms);
}

static void unload(const bench_job *job)
{
    for (int i = 0; i < job->arg_count; i++)
        if (job->args[i].rank > 0)
            free(values[i].pointer);
}

static void upload(int arg, const void *host, size_t size)
{
    memcpy(values[arg].pointer, host, size);
}

static void download(void *host, int arg, size_t size)
{
    memcpy(host, values[arg].pointer, size);
}

static void launch(const bench_job *job, int way, int count)
{
    set_schedule(way % 2 == 0 ? SCHEDULE_STATIC : SCHEDULE_DYNAMIC, 0);
    for (int i = 0; i < count; i++)
        forms[way / 2](values, job->grid);
}

static void wait_for_all(void)
{
}

const bench_runtime bench_openmp = {open_openmp, NULL, load, unload, upload, download, launch, NULL, wait_for_all};
