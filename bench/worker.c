// A contestant's process, which carries out orders from a socket and does the timing, and the other end of that socket.
#include "bench.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SAMPLES = 101, MAX_BATCH = 1000, MAX_PRECOMPILED = 256 };

typedef struct {
    bool failed;
    double value;
    char words[sizeof((bench_worker *)0)->words];
} answer;

// This process's part.
static struct {
    int socket; // 0 unless it is a worker
    const bench_runtime *runtime;
    bool on_gpu;
    bench_job job;
    int ways, way;
    bench_job precompiled[MAX_PRECOMPILED];
    size_t precompiled_count;
} self;

void bench_fail(const char *format, ...)
{
    answer last = {.failed = true};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last.words, sizeof last.words, format, arguments);
    va_end(arguments);
    fflush(stdout);
    if (!self.socket || send(self.socket, &last, sizeof last, MSG_NOSIGNAL) < 0)
        fprintf(stderr, "bench: %s\n", last.words);
    _exit(2);
}

// ---- Timing ----

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double bench_wall_time(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void perform(bench_verb verb, int count)
{
    const bench_runtime *runtime = self.runtime;
    int last = self.job.arg_count - 1;
    const bench_arg *arg = &self.job.args[last];
    static void *pageable; // the shared areas are not the memory that a program would have
    if (verb >= BENCH_TIME_UPLOAD && !pageable && (pageable = malloc(arg->size)))
        memset(pageable, 1, arg->size);
    if (verb == BENCH_TIME_LAUNCH)
        runtime->launch(&self.job, self.way, count);
    for (int i = 0; i < count && verb != BENCH_TIME_LAUNCH; i++) {
        if (verb == BENCH_TIME_GRAPH) {
            runtime->launch_graph(&self.job);
        } else if (verb == BENCH_TIME_UPLOAD) {
            runtime->upload(last, pageable, arg->size);
        } else if (verb == BENCH_TIME_DOWNLOAD) {
            runtime->download(pageable, last, arg->size);
        } else {
            runtime->launch(&self.job, self.way, 1);
            runtime->sync();
        }
    }
    runtime->sync();
}

static double time_batch(bench_verb verb, int count)
{
    clockid_t clock = bench_settings.cpu_time && !self.on_gpu ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
    double start = seconds_on(clock);
    perform(verb, count);
    return seconds_on(clock) - start;
}

// Batches last about a millisecond, which hides the clock and the final wait. Sizing them is the warm-up.
static double time_one(bench_verb verb, double budget)
{
    const double batch_time = 1e-3;
    int batch = 1;
    while (time_batch(verb, batch) < batch_time / 2 && batch < MAX_BATCH)
        batch *= 3;
    double samples[MAX_SAMPLES], spent = 0;
    int count = 0;
    do {
        samples[count] = time_batch(verb, batch);
        spent += samples[count++];
    } while (count < MAX_SAMPLES && spent < budget);
    return bench_median(samples, count) / batch / (verb == BENCH_TIME_GRAPH ? BENCH_GRAPH_NODES : 1);
}

static double time_budget(void)
{
    return (self.on_gpu ? 0.004 : 0.04) / (bench_settings.quick ? 2 : 1);
}

static void choose_way(void)
{
    double best_time = INFINITY;
    int best = 0;
    for (self.way = 0; self.way < self.ways && self.ways > 1; self.way++) {
        perform(BENCH_TIME_LAUNCH, 1); // it may compile
        double time = time_one(BENCH_TIME_LAUNCH, time_budget() / 4);
        if (time < best_time) {
            best_time = time;
            best = self.way;
        }
    }
    self.way = best;
}

// ---- The worker's side ----

static void precompile(void *context, size_t i)
{
    (void)context;
    self.runtime->precompile(&self.precompiled[i]);
}

static void load(const bench_job *job)
{
    bench_in_parallel(self.precompiled_count, precompile, NULL);
    self.precompiled_count = 0;
    self.job = *job;
    self.way = 0;
    self.ways = self.runtime->load(job);
    for (int i = 0; i < job->arg_count && self.ways > 0; i++)
        if (job->args[i].content != BENCH_UNSET)
            self.runtime->upload(i, bench_data(BENCH_INPUT, &job->args[i]), job->args[i].size);
    if (self.ways > 0)
        perform(BENCH_TIME_LAUNCH, 1);
}

static void fetch(bench_area area)
{
    for (int i = 0; i < self.job.arg_count; i++)
        if (self.job.args[i].is_result)
            self.runtime->download(bench_data(area, &self.job.args[i]), i, self.job.args[i].size);
}

static double obey(const bench_order *order)
{
    bench_job job = bench_job_of(order->kernel, order->n);
    if (order->verb == BENCH_PRECOMPILE && self.runtime->precompile && self.precompiled_count < MAX_PRECOMPILED)
        self.precompiled[self.precompiled_count++] = job;
    if (order->verb == BENCH_LOAD)
        load(&job);
    if (self.ways == 0)
        return NAN;
    switch (order->verb) {
    case BENCH_PRECOMPILE:
    case BENCH_LOAD: return 0;
    case BENCH_FETCH: fetch(order->area); return 0;
    case BENCH_CHOOSE: choose_way(); return 0;
    case BENCH_UNLOAD: self.runtime->unload(&job); return 0;
    default: return time_one(order->verb, time_budget());
    }
}

// Twill and OpenMP size their pools by the affinity mask. PoCL and Intel's runtime must be told.
static void keep_to_one_core(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    setenv("POCL_MAX_PTHREAD_COUNT", "1", true);
    setenv("POCL_CPU_MAX_CU_COUNT", "1", true);
    setenv("DPCPP_CPU_NUM_CUS", "1", true);
}

static void open_contestant(const bench_contestant *contestant, answer *reply)
{
    self.runtime = contestant->runtime;
    self.on_gpu = contestant->on_gpu;
    if (contestant->one_thread || (bench_settings.cpu_time && !self.on_gpu))
        keep_to_one_core();
    if (!self.runtime->open)
        bench_fail("this build of the benchmark left it out");
    self.runtime->open(contestant, reply->words, sizeof reply->words);
}

static _Noreturn void serve(const bench_contestant *contestant)
{
    answer reply = {0};
    open_contestant(contestant, &reply);
    bench_order order;
    while (send(self.socket, &reply, sizeof reply, MSG_NOSIGNAL) > 0 && recv(self.socket, &order, sizeof order, 0) > 0)
        reply.value = obey(&order);
    _exit(0);
}

void bench_run_once(const bench_contestant *contestant, const bench_job *job)
{
    answer ignored;
    open_contestant(contestant, &ignored);
    load(job);
    fetch(BENCH_ACTUAL);
}

// ---- The other side ----

void bench_worker_start(bench_worker *worker, const bench_contestant *contestant)
{
    int ends[2];
    fflush(NULL);
    pid_t process = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (process < 0)
        bench_fail("cannot start a process for %s", contestant->name);
    close(ends[process == 0 ? 0 : 1]);
    if (process == 0) {
        self.socket = ends[1];
        serve(contestant);
    }
    *worker = (bench_worker){.contestant = *contestant, .process = process, .socket = ends[0], .alive = true};
}

void bench_worker_stop(bench_worker *worker)
{
    shutdown(worker->socket, SHUT_RDWR); // later workers have inherited it, so closing would not be felt
    close(worker->socket);
    waitpid(worker->process, NULL, 0);
}

void bench_worker_send(bench_worker *worker, bench_order order)
{
    if (worker->alive)
        send(worker->socket, &order, sizeof order, MSG_NOSIGNAL);
}

double bench_worker_receive(bench_worker *worker)
{
    if (!worker->alive)
        return NAN;
    answer reply;
    if (recv(worker->socket, &reply, sizeof reply, 0) != sizeof reply)
        reply = (answer){.failed = true, .words = "its process crashed"};
    memcpy(worker->words, reply.words, sizeof reply.words);
    worker->alive = !reply.failed;
    return worker->alive ? reply.value : NAN;
}

double bench_worker_ask(bench_worker *worker, bench_order order)
{
    bench_worker_send(worker, order);
    return bench_worker_receive(worker);
}
