#include "parsed.h"

#include "compiler/stages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static parsed latest;
static tw_context *lowering;

const parsed *parse_source(const char *source)
{
    tw_context_free(lowering);
    lowering = NULL;
    tw_unit_free((tw_unit *)latest.unit);
    char *text;
    int size = asprintf(&text, "#include <twill/kernel.h>\n#line 1\n%s", source);
    cr_assert(size >= 0);
    latest = (parsed){0};
    latest.unit =
        tw_unit_new(&(tw_unit_input){.name = "k.c", .source = text, .source_size = (size_t)size}, &latest.problem);
    free(text);
    size_t count = latest.unit ? tw_unit_kernel_count(latest.unit) : 0;
    latest.kernel = count ? tw_unit_kernel(latest.unit, count - 1) : NULL;
    return &latest;
}

static void lower_latest(tw_context *context, void *args)
{
    const ir_function *function = tw_lower(context, latest.unit->syntax, latest.kernel, args, false);
    tw_ir_verify(function, "tw_lower");
    latest.function = function;
}

const parsed *lower_source(const char *source, int64_t specialized)
{
    const tw_signature *kernel = parse_source(source)->kernel;
    if (!kernel)
        return &latest;
    char args[TW_ABI_MAX_ARGS_SIZE] = {0};
    for (const tw_param *param = kernel->params; param < kernel->params + kernel->param_count; param++)
        if (param->specialized)
            memcpy(args + param->offset, &specialized, param->layout->size);
    lowering = tw_stage_run(lower_latest, args, &latest.problem);
    return &latest;
}

// Returns the source without its @, and sets `place` to how a message about that point starts.
static char *unmark(const char *marked, char place[static 64])
{
    const char *mark = strchr(marked, '@'), *line_start = marked;
    cr_assert(mark, "no @ in %s", marked);
    int line = 1;
    for (const char *c = marked; c < mark; c++) {
        line += *c == '\n';
        line_start = *c == '\n' ? c + 1 : line_start;
    }
    snprintf(place, 64, "k.c:%d:%d: error: ", line, (int)(mark - line_start) + 1);
    char *source;
    cr_assert(asprintf(&source, "%.*s%s", (int)(mark - marked), marked, mark + 1) >= 0);
    return source;
}

static void expect_message(const char *marked, const char *place, const char *reason)
{
    const char *message = latest.problem.kind == TW_PROBLEM_SOURCE ? latest.problem.message : "no refusal";
    cr_expect(strncmp(message, place, strlen(place)) == 0 && strstr(message, reason), "%s\nwanted %s%s\ngot %s", marked,
              place, reason, message);
}

void expect_parse_refusal(const char *marked, const char *reason)
{
    char place[64], *source = unmark(marked, place);
    parse_source(source);
    free(source);
    expect_message(marked, place, reason);
}

void expect_lower_refusal(const char *marked, int64_t specialized, const char *reason)
{
    char place[64], *source = unmark(marked, place);
    cr_expect(lower_source(source, specialized)->unit, "%s", latest.problem.message);
    free(source);
    expect_message(marked, place, reason);
}

void expect_accepted(const char *source)
{
    cr_expect(lower_source(source, 4)->problem.kind == TW_PROBLEM_NONE, "%.300s\n%s", source, latest.problem.message);
}

static void put_numbered(FILE *out, const char *text, int count)
{
    for (int i = 0; i < count; i++) {
        for (const char *c = text; *c; c++) {
            if (*c == '$' || *c == '`')
                fprintf(out, "%d", i + (*c == '`'));
            else
                fputc(*c, out);
        }
    }
}

const char *repeated_source(const char *before, const char *open, const char *middle, const char *close,
                            const char *after, int count)
{
    static char *text;
    free(text);
    size_t size;
    FILE *out = open_memstream(&text, &size);
    cr_assert(out);
    fputs(before, out);
    put_numbered(out, open, count);
    fputs(middle, out);
    put_numbered(out, close, count);
    fputs(after, out);
    cr_assert(fclose(out) == 0);
    return text;
}
