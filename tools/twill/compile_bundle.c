#include "compile_bundle.h"

#include "bundle_algorithms.h"
#include "file.h"
#include "variant.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COMBINATIONS = 1024 };

static const char name_characters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

// ---- Targets ----

static void add_target(tw_bundle_writer *writer, const tw_backend *backend, const char *name)
{
    tw_bundle_target target = {backend, tw_target_of(writer->scope, backend, name)};
    TW_PUSH(writer->scope->arena, writer->targets, target);
}

static void add_named_target(tw_bundle_writer *writer, const char *name)
{
    for (const tw_backend *const *backend = tw_backends; *backend; backend++) {
        tw_target target;
        if ((*backend)->bundle_targets && (*backend)->target_named(name, &target) == TW_OK) {
            add_target(writer, *backend, name);
            return;
        }
    }
    TW_REFUSE(writer->scope->arena, "--target wants instruction sets such as sse2,avx2,avx512,sm_75; got '%.40s'",
              name);
}

static void add_targets(tw_bundle_writer *writer, const tw_request *request)
{
    const tw_strings *lists = &request->options[TW_OPTION_TARGET];
    tw_arena *arena = writer->scope->arena;
    tw_strings names = tw_strings_split(arena, tw_strings_join(arena, lists, ","), ",");
    for (size_t i = 0; i < names.count; i++)
        add_named_target(writer, names.items[i]);
    for (const tw_backend *const *backend = tw_backends; *backend && names.count == 0; backend++) {
        char compiler[TW_COMPILER_IDENTITY_SIZE];
        if (!(*backend)->bundle_targets)
            continue;
        if ((*backend)->compiler_identity(NULL, compiler, sizeof compiler) != TW_OK) {
            fprintf(stderr, "twill: left out the code for %s: %s\n", (*backend)->name, tw_last_error()->message);
            continue;
        }
        for (const char *const *name = (*backend)->bundle_targets; *name; name++)
            add_target(writer, *backend, *name);
    }
}

// ---- Specialised values ----

// Every value that the request lists for a parameter, whether as NAME=1,2 or as NAME=1 NAME=2.
static tw_strings values_of(tw_arena *arena, const tw_request *request, const tw_param *param)
{
    tw_strings lists = {0};
    for (size_t i = 0; i < request->values.count; i++)
        if (strcmp(tw_setting_name(arena, request->values.items[i]), param->name) == 0)
            TW_PUSH(arena, lists, tw_setting_value(request->values.items[i]));
    return tw_strings_split(arena, tw_strings_join(arena, &lists, ","), ",");
}

static void add_combinations(tw_bundle_writer *writer, const tw_request *request, const tw_unit *unit,
                             const tw_signature *kernel)
{
    tw_arena *arena = writer->scope->arena;
    tw_strings values[TW_ABI_MAX_PARAMS] = {{0}};
    size_t combinations = 1;
    for (size_t p = 0; p < kernel->param_count; p++) {
        const tw_param *param = &kernel->params[p];
        if (!param->specialized)
            continue;
        values[p] = values_of(arena, request, param);
        if (values[p].count == 0)
            fprintf(stderr, "twill: '%s' will need a compiler when it runs, unless you list values as %s=VALUE,...\n",
                    kernel->name, param->name);
        combinations *= values[p].count;
        if (combinations > MAX_COMBINATIONS)
            TW_REFUSE(arena, "the values listed for '%s' make more than %d combinations", kernel->name,
                      MAX_COMBINATIONS);
    }
    for (size_t c = 0; c < combinations; c++) {
        tw_request one = {.file = request->file};
        for (size_t p = 0, rest = c; p < kernel->param_count; p++) {
            if (values[p].count == 0)
                continue;
            const char *value = values[p].items[rest % values[p].count];
            TW_PUSH(arena, one.values, tw_arena_format(arena, "%s=%s", kernel->params[p].name, value));
            rest /= values[p].count;
        }
        tw_bundle_add_kernel(writer, writer->identity, unit, kernel, tw_arguments_read(arena, kernel, &one)->block);
    }
}

static bool is_specialized(const tw_unit *unit, const char *name)
{
    for (size_t k = 0; k < tw_unit_kernel_count(unit); k++) {
        const tw_signature *kernel = tw_unit_kernel(unit, k);
        for (size_t p = 0; p < kernel->param_count; p++)
            if (kernel->params[p].specialized && strcmp(kernel->params[p].name, name) == 0)
                return true;
    }
    return false;
}

static void add_kernels(tw_bundle_writer *writer, const tw_request *request, const tw_unit *unit)
{
    tw_arena *arena = writer->scope->arena;
    for (size_t i = 0; i < request->values.count; i++) {
        const char *name = tw_setting_name(arena, request->values.items[i]);
        if (!is_specialized(unit, name))
            TW_REFUSE(arena, "no kernel of %s has a specialised parameter '%.60s'", request->file, name);
    }
    if (request->kernel)
        add_combinations(writer, request, unit, tw_kernel_choose(arena, unit, request));
    for (size_t k = 0; !request->kernel && k < tw_unit_kernel_count(unit); k++)
        add_combinations(writer, request, unit, tw_unit_kernel(unit, k));
}

// ---- Output ----

// "kernels/box-blur.c" gives box_blur_bundle.
static const char *symbol_name(tw_arena *arena, const tw_request *request)
{
    const char *given = tw_request_option(request, TW_OPTION_NAME);
    if (given && (!*given || given[strspn(given, name_characters)] || strspn(given, "0123456789")))
        TW_REFUSE(arena, "--name wants a C identifier, got '%.60s'", given);
    if (given)
        return given;
    const char *slash = strrchr(request->file, '/'), *base = slash ? slash + 1 : request->file;
    const char *dot = strrchr(base, '.');
    int length = (int)(dot ? (size_t)(dot - base) : strlen(base));
    char *name = tw_arena_format(arena, "%s%.*s_bundle", strspn(base, "0123456789") ? "_" : "", length, base);
    for (char *c = name; *(c += strspn(c, name_characters));)
        *c = '_';
    return name;
}

static tw_text bundle_as_c(tw_arena *arena, const char *symbol, tw_text bundle)
{
    tw_text c = {.arena = arena};
    tw_text_format(&c, "// Made by `twill compile`, version %s. Do not edit.\n#include <twill/twill.h>\n\n",
                   tw_version());
    tw_text_format(&c, "static const uint64_t %s_words[] = {", symbol);
    for (size_t i = 0; i < bundle.length / sizeof(uint64_t); i++) {
        uint64_t word;
        memcpy(&word, bundle.data + i * sizeof word, sizeof word);
        tw_text_format(&c, "%s%#" PRIx64 ",", i % 6 ? "" : "\n", word);
    }
    tw_text_format(&c, "\n};\n\nextern const tw_bundle %s;\n", symbol);
    tw_text_format(&c, "const tw_bundle %s = {%s_words, sizeof %s_words};\n", symbol, symbol, symbol);
    return c;
}

static void put_make_path(tw_text *rule, const char *path)
{
    for (; *path; path++)
        tw_text_format(rule, "%s%c", *path == '$' ? "$" : *path == ' ' || *path == '#' ? "\\" : "", *path);
}

static tw_text dependency_rule(tw_arena *arena, const char *output, const tw_unit *unit)
{
    tw_text rule = {.arena = arena};
    put_make_path(&rule, output);
    tw_text_put(&rule, ":");
    size_t count;
    const tw_unit_file *files = tw_unit_files(unit, &count);
    for (size_t i = 0; i < count; i++) {
        char whole[PATH_MAX];
        tw_text_put(&rule, " \\\n  ");
        put_make_path(&rule, realpath(files[i].path, whole) ? whole : files[i].path);
    }
    tw_text_put(&rule, "\n");
    return rule;
}

static void protect_sources(tw_arena *arena, const tw_unit *unit, const char *output)
{
    char target[PATH_MAX], source[PATH_MAX];
    size_t count;
    const tw_unit_file *files = tw_unit_files(unit, &count);
    for (size_t i = 0; output && i < count; i++)
        if (realpath(output, target) && realpath(files[i].path, source) && strcmp(source, target) == 0)
            TW_REFUSE(arena, "writing %s would overwrite the kernel's own source", output);
}

void tw_compile_bundle(tw_scope *scope, const tw_request *request)
{
    tw_arena *arena = scope->arena;
    tw_request_forbid(arena, request, TW_TAKES_LAUNCH | TW_TAKES(EMIT), "does not go with -o");
    const char *output = tw_request_option(request, TW_OPTION_OUTPUT);
    const char *depfile = tw_request_option(request, TW_OPTION_DEPFILE), *symbol = symbol_name(arena, request);
    const tw_unit *unit = tw_unit_for_request(scope, request);
    protect_sources(arena, unit, output);
    protect_sources(arena, unit, depfile);

    const char *const *options = tw_request_program_options(arena, request, tw_request_level(arena, request));
    tw_bundle_writer writer = tw_bundle_begin(scope, request->file, options, unit);
    add_targets(&writer, request);
    add_kernels(&writer, request, unit);
    tw_bundle_add_algorithms(&writer, request, options);
    tw_bundle_add_own_program(&writer, TW_PROBE_PATH, false);
    tw_bundle_add_own_program(&writer, TW_COPY_PATH, true);

    tw_text c = bundle_as_c(arena, symbol, tw_bundle_end(&writer));
    if (depfile) {
        tw_text rule = dependency_rule(arena, output, unit);
        tw_file_replace(arena, depfile, &rule, 1);
    }
    tw_file_replace(arena, output, &c, 1);
}
