// What the compiler's entry points have in common.
#include "compiler/stages.h"

#include "compiler/ir/rewrite.h"
#include "support/thread.h"

#include <fenv.h>
#include <stdlib.h>

// The limits on nesting keep the compiler's recursion within this, even in a build with sanitisers.
enum { STACK_NEEDED = 4 << 20 };

typedef struct {
    tw_context *context;
    void (*job)(tw_context *, void *);
    void *data;
    tw_problem *problem;
} stage;

static void *run_stage(void *data)
{
    const stage *s = data;
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    tw_context_try(s->context, s->job, s->data, s->problem);
    fesetenv(&callers);
    return NULL;
}

tw_context *tw_stage_run(void (*job)(tw_context *, void *), void *data, tw_problem *problem)
{
    tw_context *context = tw_context_new(problem);
    if (!context)
        return NULL;
    tw_call_with_stack(STACK_NEEDED, run_stage, &(stage){context, job, data, problem});
    if (problem->kind == TW_PROBLEM_NONE)
        return context;
    tw_context_free(context);
    return NULL;
}

void *tw_stage_result(tw_context *context, size_t size)
{
    void *result = malloc(size);
    if (!result)
        tw_raise(context, TW_PROBLEM_MEMORY, "out of host memory while compiling");
    return result;
}

tw_pipeline tw_stage_pipeline(tw_context *context, const ir_function *function, int level)
{
    return (tw_pipeline){
        .context = context, .function = function, .level = level, .trace = getenv("TWILL_TRACE") != NULL};
}

static ir_inst *without_checks(ir_rewriter *r, const ir_inst *old)
{
    return old->op == IR_CHECK ? NULL : tw_ir_copy(r, old);
}

static ir_function *drop_checks(const tw_pipeline *p)
{
    ir_rewriter r;
    return tw_ir_rewrite(&r, p->context, p->function, IR_FOLD_CONSTANTS, without_checks);
}

static ir_inst *without_shows(ir_rewriter *r, const ir_inst *old)
{
    return old->op == IR_SHOW ? NULL : tw_ir_copy(r, old);
}

static ir_function *drop_shows(const tw_pipeline *p)
{
    ir_rewriter r;
    return tw_ir_rewrite(&r, p->context, p->function, IR_FOLD_CONSTANTS, without_shows);
}

tw_pipeline tw_stage_variant(tw_context *context, const tw_plan *plan, const uint64_t *facts, const tw_target *target)
{
    tw_pipeline p = tw_stage_pipeline(context, plan->function, plan->info.level);
    p.target = target;
    tw_pipeline_take(&p, tw_prover_apply(plan->prover, &p, facts), "tw_prover_apply");
    if (plan->unit->unchecked)
        TW_RUN(&p, drop_checks);
    if (p.level == 0 && !(target && target->model == TW_TARGET_LOOPS)) // only the host's code meets a debugger
        TW_RUN(&p, drop_shows);
    tw_optimise_variant(&p);
    return p;
}
