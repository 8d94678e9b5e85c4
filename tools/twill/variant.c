#include "variant.h"

#include <stdlib.h>

static void free_unit(void *unit)
{
    tw_unit_free(unit);
}

static void free_plan(void *plan)
{
    tw_plan_free(plan);
}

static void free_code(void *code)
{
    tw_code_free(code);
}

const tw_unit *tw_scope_own_unit(tw_scope *scope, tw_unit *unit)
{
    return tw_scope_own_with(scope, unit, free_unit);
}

const tw_unit *tw_unit_for_request(tw_scope *scope, const tw_request *request)
{
    int level = tw_request_level(scope->arena, request);
    const char *const *options = tw_request_program_options(scope->arena, request, level);
    return tw_scope_own_unit(scope, tw_unit_from_options((tw_unit_input){.name = request->file}, options));
}

tw_variant tw_variant_new(tw_scope *scope, const tw_unit *unit, const tw_signature *kernel, const void *block)
{
    tw_problem problem;
    tw_plan *plan = tw_plan_new(unit, kernel, block, &problem);
    tw_require_compiled(scope, plan, &problem);
    tw_scope_own_with(scope, plan, free_plan);
    return (tw_variant){plan, TW_NEW_ARRAY(scope->arena, uint64_t, tw_plan_describe(plan)->fact_words)};
}

// The variant that a typical launch runs, given the specialised values.
static tw_variant typical_variant(tw_scope *scope, const tw_unit *unit, const tw_signature *kernel,
                                  const tw_request *request)
{
    const tw_arguments *arguments = tw_arguments_read(scope->arena, kernel, request);
    tw_arguments_require(scope->arena, arguments, true);
    tw_variant variant = tw_variant_new(scope, unit, kernel, arguments->block);
    tw_plan_likely_facts(variant.plan, 0, variant.facts);
    return variant;
}

tw_variant tw_variant_of_trial(const tw_trial *trial, const tw_program *program)
{
    const void *block = tw_trial_block(trial);
    tw_variant variant = tw_variant_new(trial->scope, tw_program_unit(program), trial->arguments->kernel, block);
    tw_plan_prove(variant.plan, block, variant.facts);
    return variant;
}

static bool lacks_specialized_value(const tw_signature *kernel, const tw_request *request)
{
    for (size_t i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].specialized && !tw_settings_find(&request->values, kernel->params[i].name))
            return true;
    return false;
}

// Of a file's many kernels, each takes the values that name its own parameters.
static tw_request values_for(tw_arena *arena, const tw_request *request, const tw_signature *kernel)
{
    tw_request own = *request;
    own.values = (tw_strings){0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const char *value = tw_settings_find(&request->values, kernel->params[i].name);
        if (value && kernel->params[i].specialized)
            TW_PUSH(arena, own.values, tw_arena_format(arena, "%s=%s", kernel->params[i].name, value));
    }
    return own;
}

static void visit_every_kernel(tw_scope *scope, const tw_request *request, const tw_unit *unit,
                               tw_variant_visitor *visit)
{
    size_t visited = 0, count = tw_unit_kernel_count(unit);
    for (size_t i = 0; i < count; i++) {
        const tw_signature *kernel = tw_unit_kernel(unit, i);
        tw_request own = values_for(scope->arena, request, kernel);
        if (lacks_specialized_value(kernel, &own) && (visited || i + 1 < count)) {
            fprintf(stderr, "twill: left out '%s', whose specialised parameters need NAME=VALUE\n", kernel->name);
            continue;
        }
        visit(scope, request, typical_variant(scope, unit, kernel, &own), ++visited);
    }
}

// The reference device checks the launch and lays out its arguments, and needs no driver or compiler to do so.
static tw_variant variant_of_launch(tw_scope *scope, const tw_request *request)
{
    int level = tw_request_level(scope->arena, request);
    tw_accel *accel = tw_scope_own(scope, tw_accel_open("reference"));
    tw_program *program = tw_program_for_request(scope, accel, request, NULL, level);
    return tw_variant_of_trial(tw_trial_new(scope, accel, program, request, false), program);
}

void tw_variants_visit(tw_scope *scope, const tw_request *request, tw_variant_visitor *visit)
{
    if (tw_request_option(request, TW_OPTION_GRID)) {
        visit(scope, request, variant_of_launch(scope, request), 0);
        return;
    }
    tw_request_forbid(scope->arena, request, TW_TAKES_LAUNCH, "needs --grid");
    const tw_unit *unit = tw_unit_for_request(scope, request);
    if (!request->kernel && tw_unit_kernel_count(unit) > 1)
        visit_every_kernel(scope, request, unit, visit);
    else
        visit(scope, request, typical_variant(scope, unit, tw_kernel_choose(scope->arena, unit, request), request), 0);
}

tw_target tw_target_of(tw_scope *scope, const tw_backend *backend, const char *name)
{
    tw_require_handle(scope, backend);
    tw_target target;
    tw_require(scope, backend->target_named(name, &target));
    return target;
}

const tw_code *tw_variant_code(tw_scope *scope, tw_variant variant, const tw_target *target)
{
    tw_problem problem;
    tw_code *code = tw_code_new(variant.plan, variant.facts, target, &problem);
    tw_require_compiled(scope, code, &problem);
    return tw_scope_own_with(scope, code, free_code);
}

tw_blob tw_code_compile(tw_scope *scope, const tw_backend *backend, const tw_target *target, const tw_code *code)
{
    tw_blob binary = {0};
    tw_require(scope, backend->compile(NULL, target, code, &binary));
    tw_scope_own_with(scope, binary.data, free);
    return binary;
}
