// A backend for tests alone: the reference backend, given the optimised IR of each launch in place of the literal one.
#include "run.h"

#include "compiler/stages.h"

extern const tw_backend tw_reference_backend;

static tw_status module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module)
{
    (void)device, (void)binary;
    *module = (tw_module *)((const char *)code->plan - offsetof(tw_plan, info));
    return TW_OK;
}

static void module_free(tw_device *device, tw_module *module)
{
    (void)device, (void)module;
}

typedef struct {
    const tw_dispatch *dispatch;
    tw_plan_info info;
} variant;

static void optimise(tw_context *context, void *data)
{
    variant *v = data;
    tw_plan *plan = (tw_plan *)v->dispatch->module;
    uint64_t *facts = TW_NEW_ARRAY(context->arena, uint64_t, plan->info.fact_words);
    tw_plan_prove(plan, v->dispatch->args, facts);
    const ir_function *function = tw_stage_variant(context, plan, facts, NULL).function;
    v->info = plan->info;
    v->info.literal = function;
    v->info.objects = function->objects.items;
    v->info.object_count = function->objects.count;
}

static tw_status launch(tw_queue *queue, const tw_dispatch *dispatch)
{
    variant v = {.dispatch = dispatch};
    tw_problem problem;
    tw_context *context = tw_stage_run(optimise, &v, &problem);
    if (!context)
        return tw_fail_problem(&problem);
    tw_dispatch inner = *dispatch;
    tw_status status = tw_reference_backend.module_load(NULL, &(tw_code){.plan = &v.info}, NULL, &inner.module);
    if (!status) {
        status = tw_reference_backend.launch(queue, &inner);
        tw_reference_backend.module_free(NULL, inner.module);
    }
    tw_context_free(context);
    return status;
}

tw_accel *gen_open_passes(void)
{
    static tw_backend backend;
    backend = tw_reference_backend;
    backend.name = "passes";
    backend.module_load = module_load;
    backend.module_free = module_free;
    backend.launch = launch;
    backend.examine = NULL;
    return tw_accel_open_on(&backend, 0);
}
