// The benchmark. A job is one kernel at one size. A contestant is Twill or a peer on one device; each runs in a process
// of its own, so that runtimes cannot disturb each other, and they take turns at each job.
#pragma once

#include "value.h"

#include "support/context.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

// ---- Jobs (jobs.c, data.c) ----

typedef enum { BENCH_U8, BENCH_I32, BENCH_U32, BENCH_F32, BENCH_F64 } bench_type;

typedef enum {
    BENCH_UNSET,      // the kernel writes all of it
    BENCH_RANDOM,     // evenly from `low` up to `high`
    BENCH_ROW_STARTS, // of a sparse matrix with BENCH_ROW_LENGTH entries to a row on average
    BENCH_COLUMNS,    // of the same, near the diagonal and below `high`
} bench_content;

enum { BENCH_ROW_LENGTH = 16 };

typedef struct {
    bench_type type;
    bench_value value; // of a scalar
    int rank;          // 0 for a scalar
    int64_t shape[3];
    int fields; // of an array of structs, whose fields all have `type`; else 0
    bench_content content;
    double low, high;
    bool is_result;
    size_t size, offset; // in bytes; see bench_area
} bench_arg;

typedef struct {
    const char *name;
    int grid[3];
    int group[3]; // zeros if each contestant may choose
    bench_arg args[BENCH_MAX_ARGS];
    int arg_count;
    double tolerance; // of a result's error, as a share of the largest result
    double strays;    // the share of results that may miss it, where the last bit of rounding decides a branch
} bench_job;

typedef struct {
    const char *name;
    void (*describe)(bench_job *job, int n);
    int cpu_sizes[2], gpu_sizes[2]; // n, small and large
} bench_kernel;

extern const bench_kernel bench_kernels[];
extern const int bench_kernel_count;

// -1 if there is none.
int bench_kernel_named(const char *name);
bench_job bench_job_of(int kernel, int n);

// Memory that all the processes share. A buffer lies at its `offset` in each area.
typedef enum { BENCH_INPUT, BENCH_EXPECTED, BENCH_ACTUAL, BENCH_AREAS } bench_area;

void bench_map_areas(void);
void *bench_data(bench_area area, const bench_arg *arg);
size_t bench_type_size(bench_type type);
void bench_make_input(const bench_job *job);
// Whether the actual results are the expected ones.
bool bench_results_agree(const bench_job *job);

// Calls work(context, i) for each i below `count`, on every core.
void bench_in_parallel(size_t count, void (*work)(void *context, size_t i), void *context);

// ---- Contestants (contestants/) ----

typedef struct bench_runtime bench_runtime;

typedef struct {
    char name[32];
    const bench_runtime *runtime;
    const char *selector; // Twill: the device
    bool unchecked;       // Twill: with no checks
    bool one_thread;
    bool on_gpu;
    const char *prefix; // OpenCL: where a runtime is installed, or NULL for the system's
    int device;         // OpenCL: which of the GPUs, or of the others
} bench_contestant;

// A process opens one runtime and holds one job at a time. Whatever fails calls bench_fail.
struct bench_runtime {
    void (*open)(const bench_contestant *contestant, char *description, size_t size);
    // Optional: compiles into a cache. Called from several threads.
    void (*precompile)(const bench_job *job);
    // Returns the number of ways in which it can launch the job, such as group sizes; 0 if it has no such kernel.
    int (*load)(const bench_job *job);
    void (*unload)(const bench_job *job);
    void (*upload)(int arg, const void *host, size_t size);
    void (*download)(void *host, int arg, size_t size);
    void (*launch)(const bench_job *job, int way, int count);
    // Optional: launches BENCH_GRAPH_NODES times, as one graph.
    void (*launch_graph)(const bench_job *job);
    void (*sync)(void);
};

enum { BENCH_GRAPH_NODES = 200 };

extern const bench_runtime bench_twill, bench_openmp, bench_opencl, bench_cuda;

// The groups that a GPU peer tries. Returns false once `way` is past the last.
bool bench_gpu_group(const bench_job *job, int way, int group[3]);

// ---- Workers: contestants' processes (worker.c) ----

typedef enum {
    BENCH_PRECOMPILE, // compiles the job, in the background of further such orders
    BENCH_LOAD,       // loads the job and its input, and runs it once
    BENCH_FETCH,      // copies the results to `area`
    BENCH_CHOOSE,     // finds the fastest way to launch
    BENCH_UNLOAD,
    // These answer with the median seconds of one:
    BENCH_TIME_LAUNCH, // launch, in a run of them
    BENCH_TIME_WAIT,   // launch and wait
    BENCH_TIME_GRAPH,  // launch, in a graph
    BENCH_TIME_UPLOAD, // transfer of the last argument
    BENCH_TIME_DOWNLOAD,
} bench_verb;

typedef struct {
    bench_verb verb;
    int kernel, n;
    bench_area area;
} bench_order;

typedef struct {
    bench_contestant contestant;
    pid_t process;
    int socket;
    bool alive;
    char words[1024]; // describes its device, or says why it stopped
} bench_worker;

void bench_worker_start(bench_worker *worker, const bench_contestant *contestant);
void bench_worker_stop(bench_worker *worker);
void bench_worker_send(bench_worker *worker, bench_order order);
// The answer to the start or to the latest order. NAN if it has stopped, or has no such kernel.
double bench_worker_receive(bench_worker *worker);
double bench_worker_ask(bench_worker *worker, bench_order order);
// Opens a contestant in this process and takes one job to its result.
void bench_run_once(const bench_contestant *contestant, const bench_job *job);

// Ends the process. A worker's reason goes to the table.
_Noreturn void bench_fail(const char *format, ...) TW_PRINTF_LIKE(1, 2);
double bench_wall_time(void);
// Sorts `values`.
double bench_median(double *values, int count);

// ---- Options (main.c) and tables (tables.c, overheads.c) ----

enum { BENCH_MAX_PREFIXES = 4, BENCH_MAX_CONTESTANTS = 12 };

typedef struct {
    const char *tables, *kernels, *sizes, *with; // lists with commas; NULL is all
    const char *prefixes[BENCH_MAX_PREFIXES];
    int prefix_count;
    bool quick, cpu_time;
    FILE *csv;
} bench_options;

extern bench_options bench_settings;

bool bench_listed(const char *list, const char *name);
// A row of the CSV file, if there is one.
void bench_record(const char *table, const char *row, const char *size, const char *contestant, double value,
                  const char *unit);
bench_contestant bench_opencl_in(const char *prefix);

// Each prints its tables, and returns false if Twill failed or a result differed.
bool bench_cpu_table(void);
bool bench_gpu_tables(void);
bool bench_overheads(void);
// The process that bench_overheads times from start to end.
void bench_first_result(const char *contestant);
