// The calling thread's latest failure, and the log.
#include "failure.h"

#include "support/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUOTES = 3, COMPILER_STACK = 4 << 20 };

// Plain arrays need no destructor, so a thread may outlive the library.
static _Thread_local tw_failure latest;
static _Thread_local tw_error shown;

void tw_failure_save(tw_failure *failure)
{
    *failure = latest;
}

tw_status tw_failure_restore(const tw_failure *failure)
{
    latest = *failure;
    shown = (tw_error){latest.status, latest.message, latest.fault};
    shown.fault.file = latest.file;
    shown.fault.kernel = latest.kernel;
    return latest.status;
}

typedef struct {
    tw_status (*step)(void *);
    void *data;
    tw_status status;
    tw_failure failure;
} errand;

static void *run_errand(void *data)
{
    errand *e = data;
    tw_failure_restore(&e->failure);
    e->status = e->step(e->data);
    tw_failure_save(&e->failure);
    return NULL;
}

tw_status tw_try_with_stack(tw_status (*step)(void *), void *data)
{
    errand e = {step, data, TW_OK, latest};
    tw_call_with_stack(COMPILER_STACK, run_errand, &e);
    tw_failure_restore(&e.failure);
    return e.status;
}

const tw_error *tw_last_error(void)
{
    if (!shown.message)
        shown = (tw_error){.message = latest.message, .fault = {.file = latest.file, .kernel = latest.kernel}};
    return &shown;
}

tw_status tw_fail(tw_status status, const char *format, ...)
{
    tw_failure failure = {.status = status}; // apart from `latest`, which may be among the arguments
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    return tw_failure_restore(&failure);
}

tw_status tw_fail_quoting(const char *format, ...)
{
    char refusal[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal, sizeof refusal, format, arguments);
    va_end(arguments);
    if (latest.status == TW_OK)
        return tw_fail(TW_ERR_ARGUMENT, "%s", refusal);

    // A long chain of refusals must not push the cause off the end of the message.
    static const char link[] = "; the latest failure was: ";
    size_t skipped = latest.quotes < MAX_QUOTES ? 0 : latest.cause_offset;
    size_t cause_offset = strlen(refusal) + strlen(link) + latest.cause_offset - skipped;
    unsigned quotes = skipped ? 1 : latest.quotes + 1;
    tw_fail(TW_ERR_ARGUMENT, "%s%s%s", refusal, link, latest.message + skipped);
    latest.quotes = quotes;
    latest.cause_offset = cause_offset;
    return TW_ERR_ARGUMENT;
}

tw_status tw_fail_no_memory(void)
{
    return tw_fail(TW_ERR_MEMORY, "out of host memory");
}

tw_status tw_fail_problem(const tw_problem *problem)
{
    switch (problem->kind) {
    case TW_PROBLEM_ARGUMENT: return tw_fail(TW_ERR_ARGUMENT, "%s", problem->message);
    case TW_PROBLEM_UNSUPPORTED: return tw_fail(TW_ERR_UNSUPPORTED, "%s", problem->message);
    case TW_PROBLEM_MEMORY: return tw_fail(TW_ERR_MEMORY, "%s", problem->message);
    default: return tw_fail(TW_ERR_COMPILE, "%s", problem->message);
    }
}

const char *tw_status_name(tw_status status)
{
    static const char *const names[] = {
        "TW_OK",         "TW_ERR_ARGUMENT",    "TW_ERR_COMPILE",     "TW_ERR_FAULT",
        "TW_ERR_MEMORY", "TW_ERR_UNAVAILABLE", "TW_ERR_UNSUPPORTED", "TW_ERR_DRIVER",
    };
    return (size_t)status < TW_COUNT(names) ? names[status] : "an unknown status";
}

void tw_log(const char *format, ...)
{
    const char *setting = getenv("TWILL_LOG");
    if (!setting || !*setting || strcmp(setting, "0") == 0)
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "twill: %s\n", line);
}
