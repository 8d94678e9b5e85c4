// `twill compile`
#include "command.h"
#include "compile_bundle.h"
#include "variant.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *backend; // NULL for the IR
    bool compiled;       // the output of the backend's compiler, not its input
} form;

static const form forms[] = {
    {"ir", NULL, false},         {"cuda", "cuda", false}, {"ptx", "cuda", true},
    {"opencl", "opencl", false}, {"cpu", "cpu", false},
};

static const form *choose_form(tw_arena *arena, const char *name)
{
    if (!name)
        TW_REFUSE(arena, "'twill compile' needs --emit FORM or -o OUT.c; see 'twill compile --help'");
    for (size_t i = 0; i < TW_COUNT(forms); i++)
        if (strcmp(forms[i].name, name) == 0)
            return &forms[i];
    TW_REFUSE(arena, "--emit wants ir, cuda, ptx, opencl or cpu, got '%.40s'", name);
}

static void emit(tw_scope *scope, const tw_request *request, const form *f, tw_variant variant)
{
    if (!f->backend) {
        tw_problem problem;
        char *text = tw_plan_dump(variant.plan, variant.facts, &problem);
        tw_require_compiled(scope, text, &problem);
        fputs(tw_scope_own_with(scope, text, free), stdout);
        return;
    }
    const tw_backend *backend = tw_backend_named(f->backend);
    tw_target target = tw_target_of(scope, backend, tw_request_option(request, TW_OPTION_TARGET));
    const tw_code *code = tw_variant_code(scope, variant, &target);
    if (f->compiled) {
        tw_blob binary = tw_code_compile(scope, backend, &target, code);
        fwrite(binary.data, 1, strnlen(binary.data, binary.size), stdout);
    } else {
        fwrite(code->text, 1, code->text_size, stdout);
    }
}

// The reference device checks the launch and lays out its arguments, and needs no driver or compiler to do so.
static void emit_launch(tw_scope *scope, const tw_request *request, const form *f)
{
    int level = tw_request_level(scope->arena, request);
    tw_accel *accel = tw_scope_own(scope, tw_accel_open("reference"));
    tw_program *program = tw_program_for_request(scope, accel, request, NULL, level);
    emit(scope, request, f, tw_variant_of_trial(tw_trial_new(scope, accel, program, request, false), program));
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

static void emit_every_kernel(tw_scope *scope, const tw_request *request, const form *f, const tw_unit *unit)
{
    size_t emitted = 0, count = tw_unit_kernel_count(unit);
    for (size_t i = 0; i < count; i++) {
        const tw_signature *kernel = tw_unit_kernel(unit, i);
        tw_request own = values_for(scope->arena, request, kernel);
        if (lacks_specialized_value(kernel, &own) && (emitted || i + 1 < count)) {
            fprintf(stderr, "twill: left out '%s', whose specialised parameters need NAME=VALUE\n", kernel->name);
            continue;
        }
        tw_variant variant = tw_variant_typical(scope, unit, kernel, &own);
        printf("%s// ---- kernel '%s' ----\n", emitted++ ? "\n" : "", kernel->name);
        emit(scope, request, f, variant);
    }
}

static tw_exit compile(tw_scope *scope, const tw_request *request)
{
    if (tw_request_option(request, TW_OPTION_OUTPUT)) {
        tw_compile_bundle(scope, request);
        return TW_EXIT_FINE;
    }
    tw_request_forbid(scope->arena, request, TW_TAKES_BUNDLE, "needs -o");
    const form *f = choose_form(scope->arena, tw_request_option(request, TW_OPTION_EMIT));
    if (tw_request_option(request, TW_OPTION_GRID)) {
        emit_launch(scope, request, f);
        return TW_EXIT_FINE;
    }
    tw_request_forbid(scope->arena, request, TW_TAKES_LAUNCH, "needs --grid");
    const tw_unit *unit = tw_unit_for_request(scope, request);
    if (!request->kernel && tw_unit_kernel_count(unit) > 1)
        emit_every_kernel(scope, request, f, unit);
    else
        emit(scope, request, f,
             tw_variant_typical(scope, unit, tw_kernel_choose(scope->arena, unit, request), request));
    return TW_EXIT_FINE;
}

const tw_command tw_compile_command = {
    .name = "compile",
    .summary = "show the code that Twill generates, or write it to a bundle",
    .usage = "Usage: twill compile FILE [KERNEL] --emit FORM [NAME=VALUE...] [OPTION...]\n"
             "       twill compile FILE [KERNEL] -o OUT.c [NAME=VALUE,...] [OPTION...]\n\n"
             "--emit prints the code that a typical launch runs, of one kernel or of each. It needs no device.\n"
             "Give NAME=VALUE for each specialised parameter. With --grid and a value for every parameter, as\n"
             "'twill run' takes them, it prints the code of exactly that launch.\n\n"
             "-o writes C that defines a tw_bundle: the source, and code for the CPU and CUDA that needs no compiler.\n"
             "List the values of each specialised parameter; the bundle gets every combination.\n",
    .takes = TW_TAKES_LAUNCH | TW_TAKES_SOURCE | TW_TAKES_BUNDLE | TW_TAKES(EMIT) | TW_TAKES(TARGET),
    .needs_file = true,
    .run = compile,
};
