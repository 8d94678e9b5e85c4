// Runs the cases as `twill conform` does: a test for each backend and topic, on all of its devices at every level.
#include "conform/suite.h"
#include "conform/workers.h"

#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TOPICS = 64 };

typedef struct {
    char name[32];
} topic;

typedef struct {
    const char *backend;
    const topic *topic;
    size_t counts[TW_VERDICT_COUNT];
    char skip_reason[sizeof(tw_result)];
} attempt;

static struct criterion_test_params list_topics(void)
{
    static topic topics[MAX_TOPICS];
    size_t count = 0;
    for (const tw_embedded_file *file = tw_embedded_cases; file->path && count < MAX_TOPICS; file++)
        if (sscanf(file->path, "tests/conformance/cases/%31[^/]", topics[count].name) == 1 &&
            (!count || strcmp(topics[count].name, topics[count - 1].name) != 0))
            count++;
    return cr_make_param_array(topic, topics, count);
}

static bool needs_driver(const char *backend)
{
    return strcmp(backend, "cpu") != 0 && strcmp(backend, "reference") != 0;
}

static const tw_columns *columns_of(tw_scope *scope, const char *backend)
{
    tw_columns *columns = tw_columns_find(scope, needs_driver(backend) ? NULL : backend);
    size_t kept = 0;
    for (size_t i = 0; i < columns->count; i++)
        if (strcmp(columns->items[i].info.backend, backend) == 0)
            columns->items[kept++] = columns->items[i];
    columns->count = kept;
    cr_assert_gt(kept, 0, "%s has neither a device nor a reason for having none", backend);
    return columns;
}

static void check_entry(attempt *a, tw_entry entry)
{
    const tw_result *result = entry.result;
    bool may_skip = needs_driver(a->backend);
    a->counts[result->verdict]++;
    cr_expect(result->verdict == TW_VERDICT_PASSED || (result->verdict == TW_VERDICT_SKIPPED && may_skip),
              "%s:%d on %s -O%d: %s", entry.c->path, entry.run->line, entry.column->info.selector, entry.level,
              result->reason);
    if (result->verdict == TW_VERDICT_SKIPPED)
        snprintf(a->skip_reason, sizeof a->skip_reason, "%s", result->reason);
}

static void run_topic(tw_scope *scope, void *data)
{
    attempt *a = data;
    const char *pattern = tw_arena_format(scope->arena, "%s/*", a->topic->name);
    tw_suite suite = {
        .cases = tw_cases_load(scope->arena, &(tw_strings){0}, &(tw_strings){.items = &pattern, .count = 1}),
        .columns = columns_of(scope, a->backend),
        .levels = {0, TW_LEVEL_COUNT - 1},
        .jobs = 1 + tw_core_count() / 8, // Criterion runs a test on each core already
    };
    tw_suite_run(scope, &suite);
    for (size_t i = 0; i < tw_suite_entry_count(&suite); i++)
        check_entry(a, tw_suite_entry(&suite, i));
}

static void check_topic(const char *backend, const topic *t)
{
    attempt a = {.backend = backend, .topic = t};
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    cr_assert_not_null(context);
    tw_status status = tw_scope_run(context->arena, run_topic, &a);
    tw_context_free(context);
    cr_assert_eq(status, TW_OK, "%s", tw_last_error()->message);
    if (!a.counts[TW_VERDICT_PASSED] && !a.counts[TW_VERDICT_FAILED])
        cr_skip_test("%s", a.skip_reason);
    if (a.counts[TW_VERDICT_SKIPPED])
        fprintf(stderr, "%s on %s: %zu runs were skipped: %s\n", t->name, backend, a.counts[TW_VERDICT_SKIPPED],
                a.skip_reason);
}

#define TEST_BACKEND(backend) \
    ParameterizedTestParameters(backend, conforms) \
    { \
        return list_topics(); \
    } \
    ParameterizedTest(topic *t, backend, conforms) \
    { \
        check_topic(#backend, t); \
    }

TEST_BACKEND(reference)
TEST_BACKEND(cpu)
TEST_BACKEND(opencl)
TEST_BACKEND(cuda)

// The code for a GPU differs from that for OpenCL on a CPU, and must be tested on machines that have only the latter.
Test(opencl_as_gpu, threads)
{
    setenv("TWILL_OPENCL_AS_GPU", "1", true);
    check_topic("opencl", &(topic){"threads"});
}
