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

static const form *choose_form(tw_arena *arena, const tw_request *request)
{
    const char *name = tw_request_option(request, TW_OPTION_EMIT);
    if (!name)
        TW_REFUSE(arena, "'twill compile' needs --emit FORM or -o OUT.c; see 'twill compile --help'");
    for (size_t i = 0; i < TW_COUNT(forms); i++)
        if (strcmp(forms[i].name, name) == 0)
            return &forms[i];
    TW_REFUSE(arena, "--emit wants ir, cuda, ptx, opencl or cpu, got '%.40s'", name);
}

static void emit(tw_scope *scope, const tw_request *request, tw_variant variant, size_t place)
{
    const form *f = choose_form(scope->arena, request);
    if (place)
        printf("%s// ---- kernel '%s' ----\n", place > 1 ? "\n" : "", tw_plan_describe(variant.plan)->signature->name);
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

static tw_exit compile(tw_scope *scope, const tw_request *request)
{
    if (tw_request_option(request, TW_OPTION_OUTPUT)) {
        tw_compile_bundle(scope, request);
        return TW_EXIT_FINE;
    }
    tw_request_forbid(scope->arena, request, TW_TAKES_BUNDLE, "needs -o");
    choose_form(scope->arena, request);
    tw_variants_visit(scope, request, emit);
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
