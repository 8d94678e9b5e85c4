#include "suite.h"

#include "workers.h"

// A job is a case in one column at one level.
typedef struct {
    const tw_case *c;
    size_t column;
    int level;
    tw_result *results;
} job;

// Each worker process has a copy of its own, and opens the accelerators that its jobs need.
typedef struct {
    const tw_suite *suite;
    tw_accel *reference, *accel;
    size_t column; // of `accel`
} worker;

static size_t level_count(const tw_suite *suite)
{
    return (size_t)(suite->levels.last - suite->levels.first) + 1;
}

static size_t run_count(const tw_suite *suite)
{
    return suite->first_runs[suite->cases.count];
}

size_t tw_suite_entry_count(const tw_suite *suite)
{
    return suite->columns->count * level_count(suite) * run_count(suite);
}

// Jobs are in the order of the entries. So each column is a queue, and a case's later levels
// come late enough to find in the cache what they share with the earlier.
static job job_at(const tw_suite *suite, size_t index)
{
    size_t c = index % suite->cases.count, pass = index / suite->cases.count;
    return (job){&suite->cases.items[c], pass / level_count(suite),
                 suite->levels.first + (int)(pass % level_count(suite)),
                 &suite->results[pass * run_count(suite) + suite->first_runs[c]]};
}

tw_entry tw_suite_entry(const tw_suite *suite, size_t index)
{
    size_t run = index % run_count(suite), c = 0;
    while (suite->first_runs[c + 1] <= run)
        c++;
    job j = job_at(suite, index / run_count(suite) * suite->cases.count + c);
    return (tw_entry){j.c, &j.c->runs.items[run - suite->first_runs[c]], &suite->columns->items[j.column], j.level,
                      &suite->results[index]};
}

const char *tw_entry_label(tw_arena *arena, tw_entry entry, const char *name)
{
    return entry.c->check ? name : tw_arena_format(arena, "%s:%d", name, entry.run->line);
}

static void settle_pending(job j, tw_verdict verdict, const char *first_reason, const char *later_reason)
{
    const char *reason = first_reason;
    for (size_t i = 0; i < j.c->runs.count; i++)
        if (j.results[i].verdict == TW_VERDICT_PENDING) {
            tw_result_set(&j.results[i], verdict, "%s", reason);
            reason = later_reason;
        }
}

static bool open_accelerators(worker *w, size_t index)
{
    const tw_column *column = &w->suite->columns->items[index];
    if (w->column != index) {
        tw_release(w->accel);
        w->accel = NULL;
        w->column = index;
    }
    if (!w->reference && !(w->reference = tw_accel_open("reference")))
        return false;
    return column->compiles || w->accel || (w->accel = tw_accel_open(column->info.selector));
}

static bool run_job(void *context, size_t index)
{
    worker *w = context;
    job j = job_at(w->suite, index);
    const tw_column *column = &w->suite->columns->items[j.column];
    // The algorithms are always compiled at the highest level.
    if (j.c->check && j.level != TW_LEVEL_COUNT - 1) {
        settle_pending(j, TW_VERDICT_MOOT, "", "");
        return true;
    }
    if (*column->absence && !column->compiles) {
        settle_pending(j, TW_VERDICT_SKIPPED, column->absence, column->absence);
        return true;
    }
    bool healthy = open_accelerators(w, j.column);
    if (healthy) {
        tw_runner runner = {w->accel, w->reference, tw_backend_named(column->info.backend), column->absence};
        healthy = tw_case_execute(&runner, j.c, j.level, j.results);
    }
    settle_pending(j, TW_VERDICT_FAILED, tw_last_error()->message, tw_last_error()->message);
    return healthy;
}

static void lose_job(void *context, size_t index, const char *reason)
{
    const worker *w = context;
    job j = job_at(w->suite, index);
    tw_result *last = &j.results[j.c->runs.count - 1];
    if (last->verdict != TW_VERDICT_PENDING)
        tw_result_set(last, TW_VERDICT_FAILED, "after the case's last run, %s", reason);
    settle_pending(j, TW_VERDICT_FAILED, reason, "an earlier run of the case ended the process");
}

void tw_suite_run(tw_scope *scope, tw_suite *suite)
{
    suite->first_runs = TW_NEW_ARRAY(scope->arena, size_t, suite->cases.count + 1);
    for (size_t i = 0; i < suite->cases.count; i++)
        suite->first_runs[i + 1] = suite->first_runs[i] + suite->cases.items[i].runs.count;
    suite->results = tw_shared_memory(scope, tw_suite_entry_count(suite) * sizeof(tw_result));
    worker w = {.suite = suite};
    tw_workers_run(scope, &(tw_jobs){
                              .queue_count = suite->columns->count,
                              .queue_length = level_count(suite) * suite->cases.count,
                              .worker_count = suite->jobs,
                              .context = &w,
                              .run = run_job,
                              .lost = lose_job,
                              .progress = suite->progress,
                          });
}
