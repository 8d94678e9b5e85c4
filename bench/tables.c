// The tables of kernels: each job's time for Twill and for its peers on the same device, and the ratio to the fastest.
#include "bench.h"

#include <math.h>
#include <string.h>

enum { SMALL, LARGE, ODD, SIZES, ROUNDS = 3 };

static const char *const size_names[SIZES] = {"small", "large", "odd"};

// Ratios, kept for their geometric mean.
typedef struct {
    double log_sum, lowest;
    int count;
    char lowest_at[64];
} ratios;

// Its first contestant is Twill. The peers are those of other runtimes.
typedef struct {
    const char *name;
    bench_worker workers[BENCH_MAX_CONTESTANTS];
    int count;
    ratios speedups[SIZES + 1], check_costs; // by size, and then of all
    bool sound;
} table;

typedef struct {
    double seconds[BENCH_MAX_CONTESTANTS]; // NAN where it did not run
    bool differs[BENCH_MAX_CONTESTANTS];
} row;

static void enter(table *self, bench_contestant contestant)
{
    if (self->count < BENCH_MAX_CONTESTANTS && (self->count == 0 || bench_listed(bench_settings.with, contestant.name)))
        bench_worker_start(&self->workers[self->count++], &contestant);
}

static void enter_twill(table *self, const char *selector, bool on_gpu)
{
    enter(self, (bench_contestant){"twill", &bench_twill, selector, .on_gpu = on_gpu});
    enter(self, (bench_contestant){"unchecked", &bench_twill, selector, .unchecked = true, .on_gpu = on_gpu});
}

// Waits for the contestants to open, lists them, and drops those that did not. False if Twill is among these.
static bool introduce(table *self)
{
    printf("\n## %s\n\n", self->name);
    int kept = 0;
    for (int i = 0; i < self->count; i++) {
        bench_worker *worker = &self->workers[i];
        bench_worker_receive(worker);
        if (worker->alive || worker->contestant.device == 0)
            printf("- %s: %s%s\n", worker->contestant.name, worker->alive ? "" : "skipped: ", worker->words);
        if (worker->alive && (i == 0 || kept > 0))
            self->workers[kept++] = *worker;
        else
            bench_worker_stop(worker);
    }
    self->count = kept;
    return kept > 0;
}

// The n of a job, or 0 if it was not asked for.
static int job_size(const table *self, int kernel, int size)
{
    if (!bench_listed(bench_settings.kernels, bench_kernels[kernel].name) ||
        !bench_listed(bench_settings.sizes, size_names[size]))
        return 0;
    const int *sizes =
        self->workers[0].contestant.on_gpu ? bench_kernels[kernel].gpu_sizes : bench_kernels[kernel].cpu_sizes;
    return size == ODD ? sizes[LARGE] / 8 * 7 + 5 : sizes[size];
}

static void tell_all(table *self, bench_order order)
{
    for (int i = 0; i < self->count; i++)
        bench_worker_send(&self->workers[i], order);
    for (int i = 0; i < self->count; i++)
        bench_worker_receive(&self->workers[i]);
}

static row measure(table *self, int kernel, int n)
{
    row result = {0};
    bench_job job = bench_job_of(kernel, n);
    bench_make_input(&job);
    tell_all(self, (bench_order){.verb = BENCH_LOAD, kernel, n});
    for (int i = 0; i < self->count; i++) {
        bench_order fetch = {BENCH_FETCH, kernel, n, i == 0 ? BENCH_EXPECTED : BENCH_ACTUAL};
        if (!isnan(bench_worker_ask(&self->workers[i], fetch)) && i > 0 && self->workers[0].alive)
            result.differs[i] = !bench_results_agree(&job);
        bench_worker_ask(&self->workers[i], (bench_order){.verb = BENCH_CHOOSE, kernel, n});
    }
    // Taking turns spreads the machine's changes of pace over all of them.
    double times[BENCH_MAX_CONTESTANTS][ROUNDS];
    int rounds = bench_settings.quick ? 1 : ROUNDS;
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < self->count; i++)
            times[i][round] = bench_worker_ask(&self->workers[i], (bench_order){.verb = BENCH_TIME_LAUNCH, kernel, n});
    for (int i = 0; i < self->count; i++)
        result.seconds[i] = self->workers[i].alive ? bench_median(times[i], rounds) : NAN;
    tell_all(self, (bench_order){.verb = BENCH_UNLOAD, kernel, n});
    return result;
}

static void add_ratio(ratios *self, double ratio, const char *kernel, int size)
{
    if (isnan(ratio))
        return;
    if (self->count++ == 0 || ratio < self->lowest) {
        self->lowest = ratio;
        snprintf(self->lowest_at, sizeof self->lowest_at, "%s, %s", kernel, size_names[size]);
    }
    self->log_sum += log(ratio);
}

static double mean(const ratios *self)
{
    return exp(self->log_sum / self->count);
}

static void print_head(const table *self)
{
    printf("\n| %-12s | %-5s | %9s |", "kernel (µs)  ", "size", "n");
    for (int i = 0; i < self->count; i++)
        printf(" %10s |", self->workers[i].contestant.name);
    printf(" speed-up |\n|---------------|-------|----------:|");
    for (int i = 0; i < self->count; i++)
        printf("-----------:|");
    printf("---------:|\n");
}

static void print_row(table *self, int kernel, int size, const row *result)
{
    const char *name = bench_kernels[kernel].name;
    double best_peer = NAN, twill = result->seconds[0];
    printf("| %-13s | %-5s | %9d |", name, size_names[size], job_size(self, kernel, size));
    for (int i = 0; i < self->count; i++) {
        const bench_contestant *contestant = &self->workers[i].contestant;
        double seconds = result->seconds[i];
        if (isnan(seconds) || result->differs[i]) {
            printf(" %10s |", result->differs[i] ? "DIFFERS" : self->workers[i].alive ? "-" : "FAILED");
            self->sound &= !result->differs[i];
            continue;
        }
        printf(" %10.1f |", seconds * 1e6);
        bench_record(self->name, name, size_names[size], contestant->name, seconds * 1e6, "us");
        if (contestant->unchecked)
            add_ratio(&self->check_costs, twill / seconds, name, size);
        if (contestant->runtime != &bench_twill)
            best_peer = fmin(best_peer, seconds);
    }
    printf(isnan(best_peer / twill) ? "        - |\n" : " %7.2fx |\n", best_peer / twill);
    add_ratio(&self->speedups[size], best_peer / twill, name, size);
    add_ratio(&self->speedups[SIZES], best_peer / twill, name, size);
}

// A contestant that failed says why, and starts again for the next job.
static void revive(table *self)
{
    for (int i = 0; i < self->count; i++) {
        bench_worker *worker = &self->workers[i];
        if (worker->alive)
            continue;
        bench_contestant contestant = worker->contestant;
        fflush(stdout);
        fprintf(stderr, "%s failed: %s\n", contestant.name, worker->words);
        self->sound &= contestant.runtime != &bench_twill;
        bench_worker_stop(worker);
        bench_worker_start(worker, &contestant);
        bench_worker_receive(worker);
    }
}

static void print_summary(const table *self)
{
    const ratios *all = &self->speedups[SIZES];
    if (all->count > 0) {
        printf("\nSpeed-up over the fastest peer, geometric mean of %d jobs: %.2fx", all->count, mean(all));
        for (int size = 0; size < SIZES; size++)
            if (self->speedups[size].count > 0)
                printf(", %s %.2fx", size_names[size], mean(&self->speedups[size]));
        printf(". Lowest: %.2fx (%s).\n", all->lowest, all->lowest_at);
        bench_record(self->name, "speed-up", "all", "twill", mean(all), "ratio");
    }
    if (self->check_costs.count > 0) {
        printf("Cost of the checks, geometric mean: %.1f%%.\n", 100 * (mean(&self->check_costs) - 1));
        bench_record(self->name, "cost of checks", "all", "twill", mean(&self->check_costs), "ratio");
    }
}

static bool run_table(table *self)
{
    self->sound = true;
    if (!introduce(self))
        return true;
    // A GPU waits for its compiler far longer than for its kernels, so all are compiled first, on every core.
    for (int kernel = 0; kernel < bench_kernel_count && self->workers[0].contestant.on_gpu; kernel++)
        for (int size = 0, n; size < SIZES; size++)
            if ((n = job_size(self, kernel, size)))
                tell_all(self, (bench_order){.verb = BENCH_PRECOMPILE, kernel, n});
    print_head(self);
    for (int kernel = 0; kernel < bench_kernel_count; kernel++) {
        for (int size = 0, n; size < SIZES; size++) {
            if (!(n = job_size(self, kernel, size)))
                continue;
            row result = measure(self, kernel, n);
            print_row(self, kernel, size, &result);
            revive(self);
        }
    }
    print_summary(self);
    for (int i = 0; i < self->count; i++)
        bench_worker_stop(&self->workers[i]);
    return self->sound;
}

bench_contestant bench_opencl_in(const char *prefix)
{
    bench_contestant contestant = {.runtime = &bench_opencl, .prefix = prefix};
    snprintf(contestant.name, sizeof contestant.name, "%s", basename(prefix));
    return contestant;
}

bool bench_cpu_table(void)
{
    if (!bench_listed(bench_settings.tables, "cpu"))
        return true;
    table cpu = {.name = "cpu"};
    enter_twill(&cpu, "cpu", false);
    enter(&cpu, (bench_contestant){"openmp", .runtime = &bench_openmp});
    for (int i = 0; i < bench_settings.prefix_count; i++)
        enter(&cpu, bench_opencl_in(bench_settings.prefixes[i]));
    enter(&cpu, (bench_contestant){"opencl", .runtime = &bench_opencl});
    enter(&cpu, (bench_contestant){"opencl-2", &bench_opencl, .device = 1});
    return run_table(&cpu);
}

bool bench_gpu_tables(void)
{
    bool sound = true;
    if (bench_listed(bench_settings.tables, "cuda")) {
        table cuda = {.name = "cuda"};
        enter_twill(&cuda, "cuda", true);
        enter(&cuda, (bench_contestant){"nvcc", &bench_cuda, .on_gpu = true});
        sound &= run_table(&cuda);
    }
    if (bench_listed(bench_settings.tables, "opencl")) {
        table opencl = {.name = "opencl"};
        enter_twill(&opencl, "opencl", true);
        enter(&opencl, (bench_contestant){"opencl", &bench_opencl, .on_gpu = true});
        sound &= run_table(&opencl);
    }
    return sound;
}
