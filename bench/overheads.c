// The table of what surrounds a kernel: launches, graphs, transfers, the start of a process, and the use of many cores.
#include "bench.h"

#include <ftw.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TINY = 32, TRANSFERRED_FLOATS = 1 << 26, ROUNDS = 5, LAUNCH_ROUNDS = 21 };

typedef struct {
    const char *unit;
    double scale; // from seconds or kilobytes
} unit;

static const unit microseconds = {"us", 1e6}, milliseconds = {"ms", 1e3}, megabytes = {"MB", 1.0 / 1024};

static bool sound = true;

static void print_row(const char *measure, unit in, double twill, const char *peer_name, double peer)
{
    printf("| %-38s | %2s |", measure, in.unit);
    printf(isnan(twill) ? "   skipped |" : " %9.3f |", twill * in.scale);
    printf(" %-14s |", peer_name);
    printf(isnan(peer) ? "   skipped |" : " %9.3f |", peer * in.scale);
    printf(isnan(peer / twill) ? "        - |\n" : " %7.2fx |\n", peer / twill);
    bench_record("overheads", measure, "", "twill", twill * in.scale, in.unit);
    bench_record("overheads", measure, "", peer_name, peer * in.scale, in.unit);
}

// Twill and one peer, taking turns at a job.
typedef struct {
    bench_worker workers[2];
    bool opened; // Twill did, so that a later failure is its own
    int kernel, n;
} duel;

static duel duel_start(bench_contestant twill, bench_contestant peer)
{
    duel self = {0};
    bench_worker_start(&self.workers[0], &twill);
    bench_worker_start(&self.workers[1], &peer);
    bench_worker_receive(&self.workers[0]);
    bench_worker_receive(&self.workers[1]);
    self.opened = self.workers[0].alive;
    return self;
}

static void duel_load(duel *self, const char *kernel, int n)
{
    bench_job job = bench_job_of(bench_kernel_named(kernel), n);
    if (self->opened)
        bench_make_input(&job);
    for (int i = 0; i < 2; i++) {
        if (self->n)
            bench_worker_ask(&self->workers[i], (bench_order){.verb = BENCH_UNLOAD, self->kernel, self->n});
        bench_worker_ask(&self->workers[i], (bench_order){.verb = BENCH_LOAD, bench_kernel_named(kernel), n});
    }
    self->kernel = bench_kernel_named(kernel);
    self->n = n;
}

static void duel_time(duel *self, const char *measure, unit in, bench_verb twill_verb, bench_verb peer_verb)
{
    double times[2][LAUNCH_ROUNDS];
    int rounds = self->n == TINY ? LAUNCH_ROUNDS : ROUNDS;
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < 2; i++)
            times[i][round] = bench_worker_ask(
                &self->workers[i], (bench_order){.verb = i == 0 ? twill_verb : peer_verb, self->kernel, self->n});
    print_row(measure, in, bench_median(times[0], rounds), self->workers[1].contestant.name,
              bench_median(times[1], rounds));
}

static void duel_end(duel *self)
{
    if (self->opened && !self->workers[0].alive) {
        fprintf(stderr, "twill failed: %s\n", self->workers[0].words);
        sound = false;
    }
    bench_worker_stop(&self->workers[0]);
    bench_worker_stop(&self->workers[1]);
}

static const bench_contestant twill_cpu = {"twill", &bench_twill, .selector = "cpu"};

// The first OpenCL runtime that was named, else the system's.
static bench_contestant cpu_peer(void)
{
    return bench_settings.prefix_count ? bench_opencl_in(bench_settings.prefixes[0])
                                       : (bench_contestant){"opencl", .runtime = &bench_opencl};
}

static void cpu_rows(void)
{
    duel launches = duel_start(twill_cpu, cpu_peer());
    duel_load(&launches, "saxpy", TINY);
    duel_time(&launches, "CPU: tiny launch and wait", microseconds, BENCH_TIME_WAIT, BENCH_TIME_WAIT);
    duel_end(&launches);

    duel scaling = duel_start(twill_cpu, (bench_contestant){"one core", &bench_twill, "cpu", .one_thread = true});
    duel_load(&scaling, "mandelbrot", 2048);
    duel_time(&scaling, "CPU: Mandelbrot on every core", milliseconds, BENCH_TIME_LAUNCH, BENCH_TIME_LAUNCH);
    duel_end(&scaling);
}

static void cuda_rows(void)
{
    duel cuda = duel_start((bench_contestant){"twill", &bench_twill, "cuda", .on_gpu = true},
                           (bench_contestant){"CUDA driver", &bench_cuda, .on_gpu = true});
    duel_load(&cuda, "saxpy", TINY);
    duel_time(&cuda, "CUDA: tiny launch", microseconds, BENCH_TIME_LAUNCH, BENCH_TIME_LAUNCH);
    duel_time(&cuda, "CUDA: tiny launch and wait", microseconds, BENCH_TIME_WAIT, BENCH_TIME_WAIT);
    duel_time(&cuda, "CUDA: in a graph, against a launch", microseconds, BENCH_TIME_GRAPH, BENCH_TIME_LAUNCH);
    duel_load(&cuda, "saxpy", TRANSFERRED_FLOATS);
    duel_time(&cuda, "CUDA: 256 MB from pageable memory", milliseconds, BENCH_TIME_UPLOAD, BENCH_TIME_UPLOAD);
    duel_time(&cuda, "CUDA: 256 MB to pageable memory", milliseconds, BENCH_TIME_DOWNLOAD, BENCH_TIME_DOWNLOAD);
    duel_end(&cuda);
}

// ---- From the start of a process to its first result ----

void bench_first_result(const char *contestant)
{
    bench_contestant chosen = strcmp(contestant, "twill") == 0 ? twill_cpu : cpu_peer();
    bench_job job = bench_job_of(bench_kernel_named("saxpy"), 1024);
    bench_make_input(&job);
    bench_run_once(&chosen, &job);
    // The peak that wait4 gives would count the parent's and the compiler's memory too.
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            fputs(line + 6, stdout);
    fflush(stdout);
    _exit(0);
}

typedef struct {
    double seconds, kilobytes;
} start_cost;

static start_cost time_process(char *contestant)
{
    char *argv[] = {"bench",
                    "--first-result",
                    contestant,
                    bench_settings.prefix_count ? "--runtime" : NULL,
                    (char *)bench_settings.prefixes[0],
                    NULL};
    int ends[2];
    if (pipe(ends) != 0)
        bench_fail("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t process = 0;
    char output[64] = "";
    double start = bench_wall_time();
    int error = posix_spawn(&process, "/proc/self/exe", &actions, NULL, argv, environ);
    close(ends[1]);
    bool answered = !error && read(ends[0], output, sizeof output - 1) > 0;
    double seconds = bench_wall_time() - start;
    if (!error)
        waitpid(process, NULL, 0);
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    return answered ? (start_cost){seconds, strtod(output, NULL)} : (start_cost){NAN, NAN};
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

// With empty caches, and then with what that run left in them.
static void time_starts(char *contestant, start_cost *cold, start_cost *cached)
{
    double seconds[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        char cache[] = "/tmp/twill-bench-XXXXXX";
        if (!mkdtemp(cache))
            bench_fail("cannot make a folder in /tmp");
        setenv("TWILL_CACHE", cache, true);
        setenv("POCL_CACHE_DIR", cache, true);
        *cold = time_process(contestant);
        *cached = time_process(contestant);
        nftw(cache, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
        if (isnan(cold->seconds) || isnan(cached->seconds) || bench_settings.quick)
            return;
        seconds[0][round] = cold->seconds;
        seconds[1][round] = cached->seconds;
    }
    cold->seconds = bench_median(seconds[0], ROUNDS);
    cached->seconds = bench_median(seconds[1], ROUNDS);
}

static void start_rows(void)
{
    bench_contestant peer = cpu_peer();
    start_cost cold[2], cached[2];
    time_starts("twill", &cold[0], &cached[0]);
    time_starts("peer", &cold[1], &cached[1]);
    sound &= !isnan(cached[0].seconds);
    print_row("CPU: start to first result, cold", milliseconds, cold[0].seconds, peer.name, cold[1].seconds);
    print_row("CPU: start to first result, cached", milliseconds, cached[0].seconds, peer.name, cached[1].seconds);
    print_row("CPU: peak resident memory, cached", megabytes, cached[0].kilobytes, peer.name, cached[1].kilobytes);
}

bool bench_overheads(void)
{
    bool cuda = bench_listed(bench_settings.tables, "cuda-overheads");
    bool cpu = bench_listed(bench_settings.tables, "cpu-overheads");
    if (cpu || cuda)
        printf("\n## overheads\n\n| %-38s |    |     twill | against        |           | speed-up |\n"
               "|----------------------------------------|----|----------:|----------------|----------:|---------:|\n",
               "measure");
    if (cuda)
        cuda_rows();
    if (cpu) {
        cpu_rows();
        start_rows(); // last, since it moves the caches
    }
    return sound;
}
