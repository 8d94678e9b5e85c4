// The reference backend: an interpreter of the IR as the front end left it. It needs no compiler and shares no pass
// with the other backends, so they are tested against it. A module is a decoded program.
#include "backends/host/float_mode.h"
#include "backends/host/host.h"
#include "backends/reference/examine.h"

#include <stdio.h>

enum { CYCLES_PER_STEP = 8 };

static tw_status target_named(const char *name, tw_target *target)
{
    (void)name;
    *target = (tw_target){.name = "reference", .model = TW_TARGET_LOOPS, .has_double = true, .has_atomics64 = true};
    return TW_OK;
}

static tw_status describe(int index, tw_device_traits *traits)
{
    (void)index;
    tw_status status = tw_host_describe(traits);
    if (status)
        return status;
    snprintf(traits->name, sizeof traits->name, "Reference interpreter");
    snprintf(traits->driver, sizeof traits->driver, "built in");
    return target_named(NULL, &traits->target);
}

static tw_status module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module)
{
    (void)device;
    (void)binary;
    tw_problem problem;
    *module = (tw_module *)tw_ref_decode(code->plan, &problem);
    return *module ? TW_OK : tw_fail(TW_ERR_MEMORY, "%s", problem.message);
}

static void module_free(tw_device *device, tw_module *module)
{
    (void)device;
    tw_context_free(((ref_program *)module)->context);
}

static tw_status check_contained(const ref_launch *launch)
{
    const ir_inst *access = atomic_load(launch->escaped);
    if (!access)
        return TW_OK;
    return tw_fail(TW_ERR_DRIVER,
                   "internal error: no check stopped an access outside its object on line %u of kernel '%s'",
                   access->where.line, launch->program->plan->signature->name);
}

static void run_batches(const void *launch, void *scratch, uint64_t begin, uint64_t end)
{
    ref_machine *m = tw_ref_machine(launch, scratch);
    for (uint64_t batch = begin; batch < end; batch++)
        tw_ref_run_batch(m, batch);
}

static tw_status launch(tw_queue *queue, const tw_dispatch *dispatch)
{
    const ref_program *program = (const ref_program *)dispatch->module;
    _Atomic(const ir_inst *) escaped = NULL;
    ref_launch shared = tw_ref_launch(program, dispatch);
    shared.escaped = &escaped;
    tw_job job = {.run = run_batches,
                  .data = &shared,
                  .count = shared.batch_count,
                  .step_cost = (uint64_t)CYCLES_PER_STEP * program->steps.count * program->width,
                  .scratch_size = tw_ref_machine_size(program)};
    tw_status status = tw_host_run(queue, &job);
    return status ? status : check_contained(&shared);
}

typedef struct {
    ref_launch launch;
    tw_finding_sink sink;
} examination;

static void examine_batches(tw_context *context, void *data)
{
    const examination *job = data;
    void *scratch = tw_arena_alloc(context->arena, tw_ref_machine_size(job->launch.program), 1);
    ref_machine *m = tw_ref_machine(&job->launch, scratch);
    m->examiner = tw_ref_examiner(context, m, job->sink);
    for (uint64_t batch = 0; batch < job->launch.batch_count; batch++)
        tw_ref_run_batch(m, batch);
}

static tw_status examine(tw_queue *queue, const tw_dispatch *dispatch, tw_finding_sink sink)
{
    (void)queue;
    _Atomic(const ir_inst *) escaped = NULL;
    examination job = {tw_ref_launch((const ref_program *)dispatch->module, dispatch), sink};
    job.launch.escaped = &escaped;
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    tw_float_mode callers = tw_float_mode_enter();
    bool finished = context && tw_context_try(context, examine_batches, &job, &problem);
    tw_float_mode_leave(callers);
    tw_context_free(context);
    if (!finished)
        return tw_fail(TW_ERR_MEMORY, "out of memory while looking for races, which takes up to 48 bytes for each "
                                      "element that is written; try smaller buffers");
    return check_contained(&job.launch);
}

const tw_backend tw_reference_backend = {
    .name = "reference",
    .device_describe = describe,
    .target_named = target_named,
    .module_load = module_load,
    .module_free = module_free,
    .launch = launch,
    .examine = examine,
    TW_HOST_SLOTS,
};
