// From a kernel and its specialised values to optimised IR, and what that needs of a device.
#include "compiler/stages.h"

typedef struct {
    const tw_unit *unit;
    const tw_signature *kernel;
    const void *args;
    tw_plan *plan;
} plan_job;

static void measure_memory(tw_plan_info *info, const ir_function *literal, tw_arena *arena)
{
    bool *is_shadow = TW_NEW_ARRAY(arena, bool, literal->objects.count);
    for (size_t i = 0; i < literal->objects.count; i++)
        is_shadow[literal->objects.items[i].shadow] = true;
    for (size_t i = 0; i < literal->objects.count; i++) {
        const tw_object *object = &literal->objects.items[i];
        if (object->space == TW_SPACE_SHARED)
            info->shared_size += object->size;
        else if (object->space == TW_SPACE_PRIVATE && !is_shadow[i])
            info->private_size += object->size;
    }
}

static void note_needs(tw_plan_info *info, const ir_function *function, const ir_inst *inst)
{
    info->uses_double |= inst->type == IR_F64;
    for (unsigned i = 0; i < inst->arg_count; i++)
        info->uses_double |= inst->args[i]->type == IR_F64;
    info->uses_atomics64 |= inst->op == IR_ATOMIC && tw_ir_cell_size(inst->access.cell) == sizeof(uint64_t);
    info->uses_fence |= inst->op == IR_FENCE;
    info->prints |= inst->op == IR_PRINT;
    if (!ir_is(inst, IR_READS | IR_WRITES))
        return;
    const tw_object *object = &function->objects.items[inst->args[0]->imm];
    uint32_t view = object->space == TW_SPACE_GLOBAL ? (uint32_t)1 << object->param : 0;
    info->reads |= ir_is(inst, IR_READS) ? view : 0;
    info->writes |= ir_is(inst, IR_WRITES) ? view : 0;
}

static void build_plan(tw_context *context, void *data)
{
    plan_job *job = data;
    const tw_unit *unit = job->unit;
    ir_function *literal = tw_lower(context, unit->syntax, job->kernel, job->args, unit->level == 0);
    literal->kernel.fast_math = unit->fast_math;
    tw_ir_verify(literal, "tw_lower");
    tw_pipeline p = tw_stage_pipeline(context, literal, unit->level);
    tw_optimise_plan(&p);

    tw_plan *plan = job->plan = TW_NEW(context->arena, tw_plan);
    *plan = (tw_plan){.context = context,
                      .unit = unit,
                      .function = p.function,
                      .prover = tw_prover_new(context, p.function, unit->level, unit->proves_once, job->args)};
    const ir_kernel *kernel = &literal->kernel;
    plan->info = (tw_plan_info){.signature = job->kernel,
                                .level = unit->level,
                                .group = {kernel->group[0], kernel->group[1], kernel->group[2]},
                                .needs_dense = kernel->needs_dense,
                                .sites = kernel->sites,
                                .site_count = kernel->site_count,
                                .objects = literal->objects.items,
                                .object_count = literal->objects.count,
                                .fact_words = tw_prover_words(plan->prover),
                                .literal = literal};
    measure_memory(&plan->info, literal, context->arena);
    bool *may_fault = TW_NEW_ARRAY(context->arena, bool, kernel->site_count);
    plan->info.may_fault = may_fault;
    IR_WALK(inst, &p.function->body) {
        note_needs(&plan->info, p.function, inst);
        if (inst->op == IR_CHECK)
            may_fault[inst->imm] = true;
    }
}

tw_plan *tw_plan_new(const tw_unit *unit, const tw_signature *kernel, const void *args, tw_problem *problem)
{
    plan_job job = {unit, kernel, args, NULL};
    return tw_stage_run(build_plan, &job, problem) ? job.plan : NULL;
}

void tw_plan_free(tw_plan *plan)
{
    if (plan)
        tw_context_free(plan->context);
}

const tw_plan_info *tw_plan_describe(const tw_plan *plan)
{
    return &plan->info;
}

void tw_plan_prove(tw_plan *plan, const void *args, uint64_t *facts)
{
    tw_prover_prove(plan->prover, args, facts);
}

bool tw_plan_likely_facts(const tw_plan *plan, size_t index, uint64_t *facts)
{
    return tw_prover_likely(plan->prover, index, facts);
}
