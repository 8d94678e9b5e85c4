// `twill conform`
#include "conform.h"

#include "file.h"
#include "suite.h"
#include "value.h"
#include "workers.h"

#include <unistd.h>

#define SUITE_OPTIONS (TW_TAKES(ONLY) | TW_TAKES(CASES) | TW_TAKES(JUNIT) | TW_TAKES(JOBS))
#define KERNEL_OPTIONS (TW_TAKES_LAUNCH | (TW_TAKES_SOURCE & ~TW_TAKES(LEVEL)) | TW_TAKES(TOLERANCE))

enum { MAX_JOBS = 256, MAX_DEFAULT_JOBS = 16 }; // each job may hold a context on the GPU

static void show_progress(void *context, size_t done, size_t count)
{
    (void)context;
    if (done < count)
        fprintf(stderr, "\rRunning the suite: %zu of %zu", done, count);
    else
        fputs("\r\033[K", stderr);
}

static size_t job_count(tw_arena *arena, const tw_request *request)
{
    const char *text = tw_request_option(request, TW_OPTION_JOBS);
    if (!text)
        return tw_core_count() < MAX_DEFAULT_JOBS ? tw_core_count() : MAX_DEFAULT_JOBS;
    int64_t count;
    if (!tw_integers_parse(text, ',', &count, 1) || count < 1 || count > MAX_JOBS)
        TW_REFUSE(arena, "--jobs wants a number from 1 to %d, got '%.40s'", MAX_JOBS, text);
    return (size_t)count;
}

static tw_exit run_suite(tw_scope *scope, const tw_request *request)
{
    tw_arena *arena = scope->arena;
    tw_suite suite = {
        .cases = tw_cases_load(arena, &request->options[TW_OPTION_CASES], &request->options[TW_OPTION_ONLY]),
        .levels = tw_request_levels(arena, request),
        .jobs = job_count(arena, request),
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
    };
    suite.columns = tw_columns_find(scope, tw_request_option(request, TW_OPTION_ON));
    tw_suite_run(scope, &suite);
    size_t failures = tw_suite_report(arena, &suite, stdout);
    const char *junit = tw_request_option(request, TW_OPTION_JUNIT);
    if (junit) {
        tw_text xml = tw_suite_junit(arena, &suite);
        tw_file_replace(arena, junit, &xml, 1);
    }
    return failures ? TW_EXIT_FINDING : TW_EXIT_FINE;
}

static tw_exit conform(tw_scope *scope, const tw_request *request)
{
    if (request->file) {
        tw_request_forbid(scope->arena, request, SUITE_OPTIONS | TW_TAKES(NATIVE), "does not go with a kernel file");
        return tw_conform_kernel(scope, request, tw_columns_find(scope, tw_request_option(request, TW_OPTION_ON)));
    }
    tw_request_forbid(scope->arena, request, KERNEL_OPTIONS, "needs a kernel file");
    if (!tw_request_option(request, TW_OPTION_NATIVE))
        return run_suite(scope, request);
    tw_request_forbid(scope->arena, request, SUITE_OPTIONS | TW_TAKES(LEVEL), "does not go with --native");
    return tw_conform_native(scope, tw_columns_find(scope, tw_request_option(request, TW_OPTION_ON)));
}

const tw_command tw_conform_command = {
    .name = "conform",
    .summary = "check that devices agree, on the built-in suite or on your kernel",
    .usage =
        "Usage: twill conform [OPTION...]\n"
        "       twill conform FILE [KERNEL] --grid X[,Y[,Z]] NAME=VALUE... [OPTION...]\n"
        "       twill conform --native [--on SELECTOR]\n\n"
        "The first form runs the built-in suite on every device at every level, and prints a matrix. A cell is\n"
        "ok, FAIL, skip, or part where some runs were skipped and the rest passed. The algorithms\n"
        "exist only at -O2.\n\n"
        "The second does so for your kernel, with values as 'twill run' takes them. It shows where the devices\n"
        "part, and reports data races, divergent barriers and reads of unwritten memory.\n\n"
        "The third runs small probes in CUDA, OpenCL C and the host's C, to show how they differ without Twill.\n\n"
        "--on checks every device of its list, and -O only that level.\n",
    .takes = SUITE_OPTIONS | KERNEL_OPTIONS | TW_TAKES(LEVEL) | TW_TAKES(ON) | TW_TAKES(NATIVE),
    .run = conform,
};
