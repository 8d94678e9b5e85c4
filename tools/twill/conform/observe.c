#include "observe.h"

#include <math.h>
#include <string.h>

tw_program *tw_station_program(tw_station *station, const tw_request *request)
{
    tw_arena *arena = station->scope->arena;
    const char *options = "";
    for (const char *const *option = tw_request_program_options(arena, request, station->level); *option; option++)
        options = tw_arena_format(arena, "%s%s\n", options, *option);
    for (size_t i = 0; i < station->loaded.count; i++)
        if (strcmp(station->loaded.items[i].options, options) == 0)
            return station->loaded.items[i].program;
    tw_program *program =
        tw_program_for_request(station->scope, station->accel, request, station->source, station->level);
    TW_PUSH(arena, station->loaded, (tw_loaded){options, program});
    return program;
}

typedef struct {
    tw_station *station;
    const tw_request *request;
    const tw_finding_sink *findings;
    tw_observation seen;
} watch;

static void keep_output(void *context, const char *text, size_t size)
{
    tw_text_append(context, text, size);
}

static void launch(tw_scope *scope, void *data)
{
    watch *w = data;
    tw_accel *accel = w->station->accel;
    tw_trial *trial = tw_trial_new(scope, accel, tw_station_program(w->station, w->request), w->request, true);
    tw_stream *stream = tw_scope_own(scope, tw_stream_new(accel));
    tw_stream_print_to(stream, keep_output, &w->seen.output);
    if (w->findings)
        tw_require(scope, tw_stream_examine(stream, *w->findings));
    tw_trial_upload(trial, stream, true);
    tw_trial_launch(trial, stream);
    tw_status status = tw_sync(stream);
    if (status != TW_ERR_FAULT)
        tw_require(scope, status);
    w->seen.overrun = tw_trial_download(trial, stream);
    w->seen.arguments = trial->arguments;
    tw_require(scope, status);
}

tw_observation tw_observe(tw_station *station, const tw_request *request, const tw_finding_sink *findings)
{
    tw_arena *arena = station->scope->arena;
    watch w = {station, request, findings, {.output = {.arena = arena}}};
    tw_text_put(&w.seen.output, "");
    w.seen.status = tw_scope_run(arena, launch, &w);
    w.seen.message = tw_arena_format(arena, "%s", w.seen.status ? tw_last_error()->message : "");
    return w.seen;
}

bool tw_words_agree(const tw_layout *layout, uint64_t a, uint64_t b, double tolerance)
{
    if (a == b || layout->kind != TW_LAYOUT_FLOAT)
        return a == b;
    double x = tw_word_to_real(layout, a), y = tw_word_to_real(layout, b);
    if (!isfinite(x) || !isfinite(y))
        return isnan(x) && isnan(y);
    return tolerance > 0 && fabs(x - y) <= tolerance * fmax(1, fmax(fabs(x), fabs(y)));
}

static bool elements_agree(tw_scalar a, tw_scalar b, double tolerance)
{
    if (tw_layout_is_scalar(a.layout))
        return tw_words_agree(a.layout, tw_scalar_load(a), tw_scalar_load(b), tolerance);
    for (size_t i = 0; i < tw_layout_member_count(a.layout); i++)
        if (!elements_agree(tw_layout_member(a, i), tw_layout_member(b, i), tolerance))
            return false;
    return true;
}

tw_difference tw_arguments_compare(const tw_arguments *a, const tw_arguments *b, double tolerance)
{
    tw_difference difference = {0};
    for (size_t i = 0; i < a->kernel->param_count; i++) {
        const tw_value *first = &a->items[i].value, *second = &b->items[i].value;
        for (size_t j = 0; a->items[i].given == TW_GIVEN_VALUE && j < first->count; j++)
            if (!elements_agree(tw_value_element(first, j), tw_value_element(second, j), tolerance) &&
                !difference.count++) {
                difference.argument = i;
                difference.element = j;
            }
    }
    return difference;
}

const char *tw_difference_place(tw_arena *arena, const tw_arguments *arguments, tw_difference difference)
{
    const tw_argument *argument = &arguments->items[difference.argument];
    return tw_arena_format(arena, "%s%s", argument->param->name,
                           tw_value_subscripts(arena, &argument->value, difference.element));
}

const char *tw_difference_value(tw_arena *arena, const tw_arguments *arguments, tw_difference difference)
{
    tw_text text = {.arena = arena};
    tw_element_format(&text, tw_value_element(&arguments->items[difference.argument].value, difference.element));
    return text.data;
}
