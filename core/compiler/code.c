// From a plan and some facts to text: C for a target, or IR for people.
#include "compiler/emit/emit.h"
#include "compiler/stages.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_CODE = 300 };

typedef struct {
    const tw_plan *plan;
    const uint64_t *facts;
    const tw_target *target;
    void *result;
} code_job;

static const void *pack(char **cursor, const void *data, size_t size)
{
    if (!data)
        return NULL;
    char *copy = memcpy(*cursor, data, size);
    *cursor += size;
    return copy;
}

// One block that holds the code and all that it points to, since it outlives the far larger context that made it.
static tw_code *detach(tw_context *context, const tw_code *code)
{
    size_t entry_size = code->entry ? strlen(code->entry) + 1 : 0;
    tw_code *copy = tw_stage_result(context, sizeof *copy + code->tables_size + code->text_size + 1 + entry_size);
    char *cursor = (char *)(copy + 1);
    *copy = *code;
    copy->tables = pack(&cursor, code->tables, code->tables_size);
    copy->text = pack(&cursor, code->text, code->text_size + 1);
    copy->entry = pack(&cursor, code->entry, entry_size);
    return copy;
}

// Short rows are mostly edge, and a GPU that a grid does not fill waits for the items at the edge anyway.
static bool has_wide_interior(const tw_pipeline *p, tw_grid_hints hints)
{
    bool is_busy = p->target->model == TW_TARGET_LOOPS || (p->target->is_gpu && hints.large);
    return p->level > 0 && is_busy && !hints.short_rows;
}

static void compile(tw_context *context, const code_job *job, tw_code *code)
{
    tw_pipeline p = tw_stage_variant(context, job->plan, job->facts, job->target);
    tw_grid_hints hints = tw_prover_hints(job->plan->prover, job->facts);
    if (job->plan->unit->as_if_vast) {
        hints.large = hints.huge = hints.vast = true;
        hints.short_rows = false;
    }
    if (has_wide_interior(&p, hints) && TW_RUN(&p, tw_pass_split_interior))
        tw_tidy(&p);
    if (job->target->model == TW_TARGET_LOOPS)
        tw_map_to_loops(&p, hints);
    else
        tw_map_to_threads(&p, hints);

    const ir_kernel *kernel = &p.function->kernel;
    memcpy(code->tile, kernel->tile, sizeof code->tile);
    code->threads = kernel->threads;
    code->unit_cost = kernel->unit_cost;
    code->is_roomy = kernel->is_roomy;
    code->by_item = kernel->lanes == 1;
    code->reports = false;
    size_t loops = 0;
    IR_WALK(inst, &p.function->body) {
        code->reports |= inst->op == IR_REPORT || inst->op == IR_PRINT;
        loops += inst->op == IR_LOOP;
    }
    // An item's own loop is left out of vectors when its rounds are few and uneven, and those are slower unrolled.
    code->unrolls = p.function->inst_count <= SHORT_CODE && (loops == 1 || kernel->signature->has_group);
    tw_emit(context, p.function, job->target, code);
}

static void build_code(tw_context *context, void *data)
{
    code_job *job = data;
    const tw_plan_info *plan = &job->plan->info;
    tw_code code = {.level = plan->level, .fast_math = job->plan->unit->fast_math, .reports = true, .plan = plan};
    memcpy(code.tile, plan->group, sizeof code.tile);
    if (job->target->dialect)
        compile(context, job, &code);
    job->result = detach(context, &code);
}

tw_code *tw_code_new(const tw_plan *plan, const uint64_t *facts, const tw_target *target, tw_problem *problem)
{
    code_job job = {plan, facts, target, NULL};
    tw_context_free(tw_stage_run(build_code, &job, problem));
    return job.result;
}

void tw_code_free(tw_code *code)
{
    free(code);
}

static void build_dump(tw_context *context, void *data)
{
    code_job *job = data;
    tw_text text = {.arena = context->arena};
    tw_ir_dump(&text, tw_stage_variant(context, job->plan, job->facts, NULL).function);
    job->result = memcpy(tw_stage_result(context, text.length + 1), text.data, text.length + 1);
}

char *tw_plan_dump(const tw_plan *plan, const uint64_t *facts, tw_problem *problem)
{
    code_job job = {plan, facts, NULL, NULL};
    tw_context_free(tw_stage_run(build_dump, &job, problem));
    return job.result;
}
