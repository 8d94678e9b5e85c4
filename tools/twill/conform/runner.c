#include "runner.h"

#include "clock.h"
#include "outcome.h"
#include "variant.h"

#include <string.h>
#include <unistd.h>

enum { RUN_LIMIT_SECONDS = 180 };

typedef struct {
    const tw_runner *runner;
    const tw_case *c;
    int level;
    tw_result *results;
    bool is_spoilt;
    tw_station station, reference, literal; // the last is the same device at -O0
    tw_strings compiled;                    // the code that has been through the backend's compiler
    const tw_case_run *run;
    tw_result *result;
} execution;

void tw_result_set(tw_result *result, tw_verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->reason, sizeof result->reason, format, arguments);
    va_end(arguments);
    result->verdict = verdict;
}

// Where `seen` parts from the same run at another station, or NULL if it does not.
static const char *compare_with(execution *e, const tw_observation *seen, tw_station *other, const char *name)
{
    tw_arena *arena = other->scope->arena;
    tw_observation theirs = tw_observe(other, &e->run->request, NULL);
    if (!theirs.arguments)
        return tw_arena_format(arena, "%s gives: %s", name, theirs.message);
    tw_difference difference = tw_arguments_compare(seen->arguments, theirs.arguments, 0);
    if (!difference.count)
        return NULL;
    return tw_arena_format(arena, "%s is %s, and %s gives %s (%zu elements differ)",
                           tw_difference_place(arena, seen->arguments, difference),
                           tw_difference_value(arena, seen->arguments, difference), name,
                           tw_difference_value(arena, theirs.arguments, difference), difference.count);
}

static const char *judge_likeness(execution *e, const tw_observation *seen, const char *like)
{
    if (strcmp(like, "reference") == 0)
        return compare_with(e, seen, &e->reference, "the reference");
    if (strcmp(like, "-O0") == 0)
        return e->level ? compare_with(e, seen, &e->literal, "-O0") : NULL;
    return "'like' takes 'reference' or '-O0'";
}

static const char *judge(tw_arena *arena, execution *e, const tw_observation *seen)
{
    const tw_case_run *run = e->run;
    const char *complaint = tw_judge_status(arena, run, seen->status, seen->message);
    if (complaint || !seen->arguments)
        return complaint;
    if (seen->overrun)
        return tw_arena_format(arena, "it wrote outside '%s'", seen->overrun);
    complaint = tw_judge_values(arena, run, seen->arguments);
    if (complaint && run->outcomes[TW_OUTCOME_DIGEST]) {
        // A digest cannot say which value is wrong, but the reference can.
        const char *place = compare_with(e, seen, &e->reference, "the reference");
        return tw_arena_format(arena, "%s; %s", complaint, place ? place : "the reference has the same values");
    }
    if (!complaint)
        complaint = tw_judge_output(arena, run, seen->output.data);
    if (!complaint && run->outcomes[TW_OUTCOME_LIKE])
        complaint = judge_likeness(e, seen, run->outcomes[TW_OUTCOME_LIKE]);
    return complaint;
}

static void run_on_device(tw_scope *scope, void *data)
{
    execution *e = data;
    tw_observation seen = tw_observe(&e->station, &e->run->request, NULL);
    e->is_spoilt |= seen.status == TW_ERR_DRIVER;
    if (seen.status == TW_ERR_UNSUPPORTED) {
        tw_result_set(e->result, TW_VERDICT_SKIPPED, "%s", seen.message);
        return;
    }
    const char *complaint = judge(scope->arena, e, &seen);
    tw_result_set(e->result, complaint ? TW_VERDICT_FAILED : TW_VERDICT_PASSED, "%s", complaint ? complaint : "");
}

static void compile_launch(tw_scope *scope, void *data)
{
    execution *e = data;
    tw_program *program = tw_station_program(&e->station, &e->run->request);
    tw_trial *trial = tw_trial_new(scope, e->station.accel, program, &e->run->request, true);
    tw_target target = tw_target_of(scope, e->runner->backend, NULL);
    const tw_code *code = tw_variant_code(scope, tw_variant_of_trial(trial, program), &target);
    for (size_t i = 0; i < e->compiled.count; i++)
        if (strcmp(e->compiled.items[i], code->text) == 0)
            return;
    tw_code_compile(scope, e->runner->backend, &target, code);
    TW_PUSH(scope->arena, e->compiled, tw_arena_copy(scope->arena, code->text, code->text_size));
}

static void compile_only(tw_scope *scope, void *data)
{
    execution *e = data;
    tw_status status = e->run->outcomes[TW_OUTCOME_REFUSE] ? TW_OK : tw_scope_run(scope->arena, compile_launch, e);
    if (status)
        tw_result_set(e->result, status == TW_ERR_UNSUPPORTED ? TW_VERDICT_SKIPPED : TW_VERDICT_FAILED, "%s",
                      tw_last_error()->message);
    else
        tw_result_set(e->result, TW_VERDICT_SKIPPED, "compiled but not run: %s", e->runner->absence);
}

static void execute_runs(tw_scope *scope, void *data)
{
    execution *e = data;
    const tw_runner *runner = e->runner;
    tw_accel *accel = runner->accel ? runner->accel : runner->reference;
    e->station = (tw_station){.scope = scope, .accel = accel, .level = e->level, .source = e->c->source};
    e->literal = (tw_station){.scope = scope, .accel = accel, .source = e->c->source};
    e->reference = (tw_station){.scope = scope, .accel = runner->reference, .source = e->c->source};
    for (size_t i = 0; i < e->c->runs.count; i++) {
        e->run = &e->c->runs.items[i];
        e->result = &e->results[i];
        double start = tw_clock_seconds();
        alarm(RUN_LIMIT_SECONDS);
        if (tw_scope_run(scope->arena, runner->accel ? run_on_device : compile_only, e))
            tw_result_set(e->result, TW_VERDICT_FAILED, "%s", tw_last_error()->message);
        e->result->seconds = (float)(tw_clock_seconds() - start);
    }
}

static void execute_check(tw_scope *scope, void *data)
{
    execution *e = data;
    const tw_runner *runner = e->runner;
    if (!runner->accel) {
        tw_result_set(e->results, TW_VERDICT_SKIPPED, "%s", runner->absence);
        return;
    }
    double start = tw_clock_seconds();
    alarm(RUN_LIMIT_SECONDS);
    tw_status status =
        tw_check_run(scope->arena, e->c->check, (tw_subject){runner->accel, runner->reference, TW_DEPTH_THOROUGH});
    tw_verdict verdict = status == TW_ERR_UNSUPPORTED ? TW_VERDICT_SKIPPED : TW_VERDICT_FAILED;
    tw_result_set(e->results, status ? verdict : TW_VERDICT_PASSED, "%s", status ? tw_last_error()->message : "");
    e->results->seconds = (float)(tw_clock_seconds() - start);
    e->is_spoilt = status != TW_OK;
}

bool tw_case_execute(const tw_runner *runner, const tw_case *c, int level, tw_result *results)
{
    execution e = {.runner = runner, .c = c, .level = level, .results = results};
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    if (context)
        tw_scope_run(context->arena, c->check ? execute_check : execute_runs, &e);
    tw_context_free(context);
    alarm(0);
    return !e.is_spoilt;
}
