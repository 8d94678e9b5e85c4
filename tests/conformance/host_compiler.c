// Checks each digest in the cases against the host's C compiler, so that none rests on Twill's own output.
#include "conform/outcome.h"
#include "file.h"

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void entry_point(void *const *args, const int64_t *grid);

typedef struct {
    tw_scope *scope;
    const char *folder;
    tw_accel *reference; // only parses the cases, for the types of their parameters
    const char *source;  // of the latest build, with its options
    entry_point *entry;
    size_t build_count;
} builder;

static const char *driver_for(tw_arena *arena, const tw_case *c, const tw_signature *kernel)
{
    tw_strings args = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const tw_param *param = &kernel->params[i];
        const char *cast = param->rank ? "" : tw_arena_format(arena, "*(%s *)", param->layout->name);
        TW_PUSH(arena, args, tw_arena_format(arena, "%stw_args[%zu]", cast, i));
    }
    tw_text text = {.arena = arena};
    tw_text_format(&text, "%s\n#include <stdbool.h>\n", c->source);
    tw_text_put(&text, "void tw_run(void *const *tw_args, const int64_t *tw_grid) {\n");
    tw_text_put(&text, "memcpy(tw_host_size, tw_grid, sizeof tw_host_size);\n");
    for (int d = 2; d >= 0; d--)
        tw_text_format(&text, "for (tw_host_id[%d] = 0; tw_host_id[%d] < tw_grid[%d]; tw_host_id[%d]++)\n", d, d, d, d);
    tw_text_format(&text, "%s(%s);\n}\n", kernel->name, tw_strings_join(arena, &args, ", "));
    return text.data;
}

static bool succeeds(const char *const *words)
{
    pid_t child;
    int status;
    cr_assert_eq(posix_spawn(&child, words[0], NULL, NULL, (char **)words, environ), 0);
    return waitpid(child, &status, 0) == child && status == 0;
}

static void run_compiler(tw_arena *arena, const char *input, const char *output, const char *const *options)
{
    static const char *const fixed[] = {HOST_CC,
                                        "-w",
                                        "-shared",
                                        "-fPIC",
                                        "-fwrapv",
                                        "-fsigned-char",
                                        "-fno-strict-aliasing",
                                        "-ffp-contract=off",
                                        "-I",
                                        HOST_HEADERS};
    tw_strings words = {0};
    for (size_t i = 0; i < TW_COUNT(fixed); i++)
        TW_PUSH(arena, words, fixed[i]);
    for (; *options; options++)
        TW_PUSH(arena, words, *options);
    const char *const last[] = {input, "-o", output, "-lm", NULL};
    for (size_t i = 0; i < TW_COUNT(last); i++)
        TW_PUSH(arena, words, last[i]);
    cr_assert(succeeds(words.items), "%s could not compile %s", HOST_CC, input);
}

static entry_point *build(builder *b, const char *driver, const char *const *options)
{
    tw_arena *arena = b->scope->arena;
    const char *source = driver;
    for (const char *const *option = options; *option; option++)
        source = tw_arena_format(arena, "%s// %s\n", source, *option);
    if (b->source && strcmp(b->source, source) == 0)
        return b->entry;
    const char *input = tw_arena_format(arena, "%s/%zu.c", b->folder, b->build_count++);
    const char *output = tw_arena_format(arena, "%s.so", input);
    tw_file_replace(arena, input, &(tw_text){.data = (char *)source, .length = strlen(source)}, 1);
    run_compiler(arena, input, output, options);
    void *library = dlopen(output, RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    unlink(input);
    unlink(output);
    b->source = source;
    return b->entry = (entry_point *)dlsym(library, "tw_run");
}

static void check_run(builder *b, const tw_case *c, const tw_case_run *run)
{
    tw_arena *arena = b->scope->arena;
    tw_program *program = tw_program_for_request(b->scope, b->reference, &run->request, c->source, 0);
    const tw_signature *kernel = tw_kernel_choose(arena, tw_program_unit(program), &run->request);
    tw_arguments *arguments = tw_arguments_read(arena, kernel, &run->request);
    tw_arguments_require(arena, arguments, false);
    void *args[TW_MAX_ARGS];
    for (size_t i = 0; i < kernel->param_count; i++)
        args[i] = arguments->items[i].value.data;
    int64_t grid[3];
    tw_request_grid(arena, &run->request, grid);

    build(b, driver_for(arena, c, kernel), tw_request_program_options(arena, &run->request, -1))(args, grid);
    const char *complaint = tw_judge_values(arena, run, arguments);
    cr_expect_null(complaint, "%s:%d: with the host's compiler, %s", c->path, run->line, complaint);
}

static void check_cases(tw_scope *scope, void *folder)
{
    builder b = {.scope = scope, .folder = folder, .reference = tw_scope_own(scope, tw_accel_open("reference"))};
    tw_cases cases = tw_cases_load(scope->arena, &(tw_strings){0}, &(tw_strings){0});
    for (const tw_case *c = cases.items; c < cases.items + cases.count; c++)
        for (const tw_case_run *run = c->runs.items; run < c->runs.items + c->runs.count; run++)
            if (run->outcomes[TW_OUTCOME_DIGEST])
                check_run(&b, c, run);
    cr_assert_gt(b.build_count, 0);
}

Test(host_compiler, agrees_with_every_digest)
{
    char folder[] = SCRATCH_FOLDER "/host-XXXXXX";
    cr_assert_not_null(mkdtemp(folder));
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    cr_assert_not_null(context);
    cr_expect_eq(tw_scope_run(context->arena, check_cases, folder), TW_OK, "%s", tw_last_error()->message);
    tw_context_free(context);
    rmdir(folder);
}

Test(host_compiler, checks_a_kernel_whose_names_the_c_library_also_has)
{
    static const char headers[] = "-I" HOST_HEADERS "/../../../include";
    static const char kernel[] = HOST_HEADERS "/../cases/arguments/vendors_words_as_names.c";
    cr_expect(succeeds((const char *[]){HOST_CC, "-std=c11", "-fsyntax-only", "-w", headers, kernel, NULL}));
}
