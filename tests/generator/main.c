// Long runs of generated kernels. Each job is a process, so that a crash or a hang costs one seed and names it.
#include "run/run.h"

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
    "usage: twill_generate [OPTION]...\n"
    "Runs random kernels on devices, and compares each with the reference backend.\n"
    "  --seed N       the first seed (0); each seed gives a module of several kernels\n"
    "  --modules N    how many seeds (30)\n"
    "  --stride N     between seeds (1); with 3, all are plain, of groups or of edges, as --seed is 0, 1 or 2\n"
    "  --bodies N     kernels in a module (8)\n"
    "  --on LIST      selectors, 'cc' for the host's compiler, 'passes' for optimised IR (passes,cc,cpu)\n"
    "  --levels 012   optimisation levels; without it each module takes one\n"
    "  --jobs N       processes (1)\n"
    "  --seconds N    start no module after so long\n"
    "  --show         print the first module, and run nothing\n"
    "  --reduce       shrink the first module, which fails\n";

enum { MAX_JOBS = 256, SECONDS_FOR_A_MODULE = 300, EXIT_USAGE = 64 };

typedef struct {
    uint64_t seed, modules, stride, bodies, jobs, seconds;
    const char *devices;
    unsigned levels;
    bool show, reduce;
    time_t began;
} options;

// What a job shares with its parent.
typedef struct {
    gen_tally tally;
    uint64_t module, failures;
    pid_t process;
} job;

typedef struct {
    const options *options;
    job *job;
    gen_module *module; // of a reduction
    int status;         // likewise: how the module's process ends
    bool is_quiet;
} task;

static bool parse_options(int argc, char **argv, options *o)
{
    static const struct option known[] = {{"seed", 1, NULL, 0},
                                          {"modules", 1, NULL, 0},
                                          {"stride", 1, NULL, 0},
                                          {"bodies", 1, NULL, 0},
                                          {"jobs", 1, NULL, 0},
                                          {"seconds", 1, NULL, 0},
                                          {"on", 1, NULL, 'o'},
                                          {"levels", 1, NULL, 'l'},
                                          {"show", 0, NULL, 's'},
                                          {"reduce", 0, NULL, 'r'},
                                          {0}};
    uint64_t *const numbers[] = {&o->seed, &o->modules, &o->stride, &o->bodies, &o->jobs, &o->seconds};
    for (int index, letter; (letter = getopt_long(argc, argv, "", known, &index)) != -1;) {
        char *end = "";
        switch (letter) {
        case 0: *numbers[index] = strtoull(optarg, &end, 10); break;
        case 'o': o->devices = optarg; break;
        case 'l':
            for (end = optarg; *end >= '0' && *end < '0' + GEN_LEVELS; end++)
                o->levels |= 1u << (*end - '0');
            break;
        case 's': o->show = true; break;
        case 'r': o->reduce = true; break;
        default: return false;
        }
        if (*end)
            return false;
    }
    return optind == argc && o->bodies >= 1 && o->bodies <= 1000 && o->jobs >= 1 && o->jobs <= MAX_JOBS;
}

static void run_in_context(void (*work)(tw_context *, void *), task *t)
{
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    if (!context || !tw_context_try(context, work, t, &problem)) {
        fprintf(stderr, "%s\n", problem.message);
        exit(EXIT_USAGE);
    }
    tw_context_free(context);
}

// Returns 0 in the child, as fork does.
static pid_t start_process(void)
{
    fflush(stdout);
    pid_t process = fork();
    if (process < 0) {
        perror("fork");
        exit(EXIT_USAGE);
    }
    return process;
}

static gen_bench open_bench(tw_context *context, const options *o)
{
    gen_bench bench = {.levels = o->levels};
    if (!gen_bench_open(&bench, tw_arena_format(context->arena, "%s", o->devices)))
        tw_raise(context, TW_PROBLEM_ARGUMENT, "%s", tw_last_error()->message);
    return bench;
}

static gen_verdict try_module(tw_arena *arena, const gen_bench *bench, const task *t, const gen_module *module)
{
    tw_text report = {.arena = arena};
    alarm(SECONDS_FOR_A_MODULE);
    gen_verdict verdict = gen_try(bench, module, &t->job->tally, &report);
    if (verdict && !t->is_quiet)
        fputs(report.data, stdout);
    fflush(stdout);
    return verdict;
}

// ---- Many seeds ----

static void run_job(tw_context *context, void *data)
{
    const task *t = data;
    const options *o = t->options;
    gen_bench bench = open_bench(context, o);
    for (; t->job->module < o->modules; t->job->module += o->jobs) {
        if (o->seconds && (uint64_t)(time(NULL) - o->began) >= o->seconds)
            break;
        tw_arena *arena = tw_arena_new(context);
        gen_module module = gen_module_new(arena, o->seed + t->job->module * o->stride, (int)o->bodies);
        t->job->failures += try_module(arena, &bench, t, &module) != VERDICT_AGREED;
        tw_arena_free(arena);
    }
    gen_bench_close(&bench);
}

static volatile sig_atomic_t is_stopping;

static void note_stop(int signal_number)
{
    (void)signal_number;
    is_stopping = 1;
}

// Without SA_RESTART, so that the handler ends a wait.
static void handle_stops(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void start_job(const options *o, job *j)
{
    pid_t process = start_process();
    if (!process) {
        handle_stops(SIG_DFL);
        run_in_context(run_job, &(task){.options = o, .job = j});
        exit(EXIT_SUCCESS);
    }
    j->process = process;
}

// Returns false if a job could not be set up. SIGINT and SIGTERM end the jobs, and leave their counts as they stand.
static bool run_jobs(const options *o, job *jobs)
{
    handle_stops(note_stop);
    for (uint64_t i = 0; i < o->jobs; i++) {
        jobs[i].module = i;
        start_job(o, &jobs[i]);
    }
    bool could_run = true;
    int status;
    for (pid_t process; !is_stopping && (process = wait(&status)) > 0;) {
        job *j = jobs;
        while (j->process != process)
            j++;
        j->process = 0;
        bool gave_up = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_USAGE;
        could_run = could_run && !gave_up;
        if (!status || gave_up || is_stopping)
            continue;
        printf("seed %" PRIu64 " fails in body %d on device %d of the list at -O%d: %s; see it with --show\n",
               o->seed + j->module * o->stride, j->tally.body, j->tally.device + 1, j->tally.level,
               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "its process gave up");
        j->failures++;
        j->module += o->jobs;
        if (j->module < o->modules)
            start_job(o, j);
    }
    for (uint64_t i = 0; i < o->jobs; i++)
        if (jobs[i].process)
            kill(jobs[i].process, SIGTERM);
    return could_run;
}

static uint64_t print_totals(const options *o, const job *jobs)
{
    job all = {0};
    for (const job *j = jobs; j < jobs + o->jobs; j++) {
        all.failures += j->failures;
        all.module += j->module / o->jobs;
        all.tally.generated += j->tally.generated;
        all.tally.faulting += j->tally.faulting;
        all.tally.launches += j->tally.launches;
        for (size_t device = 0; device < GEN_MAX_DEVICES; device++)
            for (size_t level = 0; level < GEN_LEVELS; level++)
                all.tally.agreed[device][level] += j->tally.agreed[device][level];
    }
    printf("%" PRIu64 " modules, %" PRIu64 " failed; %" PRIu64 " kernels, of which %" PRIu64 " fault; %" PRIu64
           " launches\n%-20s %8s %8s %8s\n",
           all.module, all.failures, all.tally.generated, all.tally.faulting, all.tally.launches, "kernels that agreed",
           "-O0", "-O1", "-O2");
    const char *name = o->devices;
    for (size_t device = 0; *name; device++, name += *name == ',') {
        const uint64_t *agreed = all.tally.agreed[device];
        int length = (int)strcspn(name, ",");
        printf("%-20.*s %8" PRIu64 " %8" PRIu64 " %8" PRIu64 "\n", length, name, agreed[0], agreed[1], agreed[2]);
        name += length;
    }
    return all.failures;
}

// ---- One seed ----

static void exit_with_verdict(tw_context *context, void *data)
{
    const task *t = data;
    gen_bench bench = open_bench(context, t->options);
    _exit((int)try_module(context->arena, &bench, t, t->module));
}

static int status_of(task t, gen_module module)
{
    t.module = &module;
    pid_t process = start_process();
    if (!process)
        run_in_context(exit_with_verdict, &t);
    int status = 0;
    waitpid(process, &status, 0);
    return status;
}

static bool still_fails(const gen_module *module, void *data)
{
    const task *t = data;
    return status_of(*t, *module) == t->status;
}

static void keep_only_body(gen_module *module, int body)
{
    size_t kept = 0;
    for (size_t i = 0; i < module->launches.count; i++)
        if (module->launches.items[i].arguments[P_ONLY].value == body)
            module->launches.items[kept++] = module->launches.items[i];
    module->launches.count = kept;
}

static void show_or_reduce(tw_context *context, void *data)
{
    task *t = data;
    gen_module module = gen_module_new(context->arena, t->options->seed, (int)t->options->bodies);
    if (t->options->reduce) {
        t->is_quiet = true;
        t->status = status_of(*t, module);
        if (!t->status)
            tw_raise(context, TW_PROBLEM_ARGUMENT, "this module does not fail");
        keep_only_body(&module, t->job->tally.body);
        gen_reduce(context->arena, &module, still_fails, t);
        t->is_quiet = false;
        if (WIFEXITED(status_of(*t, module)))
            return;
    }
    fputs(gen_full_source(context->arena, &module), stdout);
}

int main(int argc, char **argv)
{
    options o = {.modules = 30, .stride = 1, .bodies = 8, .jobs = 1, .devices = "passes,cc,cpu", .began = time(NULL)};
    if (!parse_options(argc, argv, &o)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    job *jobs = mmap(NULL, o.jobs * sizeof *jobs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (jobs == MAP_FAILED) {
        perror("mmap");
        return EXIT_USAGE;
    }
    if (o.show || o.reduce) {
        run_in_context(show_or_reduce, &(task){.options = &o, .job = jobs});
        return EXIT_SUCCESS;
    }
    if (!run_jobs(&o, jobs))
        return EXIT_USAGE;
    return print_totals(&o, jobs) ? EXIT_FAILURE : EXIT_SUCCESS;
}
