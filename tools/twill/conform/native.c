// `twill conform --native`: puts the same questions to each vendor's compiler, with its default flags, and to Twill.
// The vendors' code goes straight to the backends, in child processes, since some of the answers are crashes.
#include "conform.h"
#include "device/probe_list.h"
#include "support/embedded.h"
#include "workers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const tw_embedded_file tw_embedded_probes[]; // device/probe_list.h, then device/probes.c

#define LABEL(label, expression) label,
static const char *const labels[] = {TW_PROBES(LABEL)};

enum { PROBE_COUNT = TW_COUNT(labels), CELL_COUNT = 4, LABEL_WIDTH = 32, ANSWER_WIDTH = 13 };

typedef struct {
    char text[24];
    char failure[232]; // if it is no answer
} answer;

// The probes, loaded on a device. A child keeps them until it exits.
typedef struct {
    const tw_backend *backend;
    tw_module *module;
    tw_queue *queue;
    tw_memory cells;
} loaded_probes;

typedef struct {
    tw_arena *arena;
    tw_code code;
    TW_LIST(const tw_column *) columns; // the last is NULL, for Twill
    answer (*answers)[PROBE_COUNT];     // shared
    loaded_probes loaded[TW_MAX_COLUMNS];
    size_t column, probe; // of the job in hand
} survey;

typedef struct {
    tw_abi_header header;
    uint64_t cells;
} probe_arguments;

static const tw_param cells_param = {.name = "cells", .kind = TW_PARAM_POINTER, .rank = 1};
static const tw_signature signature = {
    .name = "probe", .params = &cells_param, .param_count = 1, .args_size = sizeof(probe_arguments)};
static const tw_plan_info plan = {.signature = &signature, .group = {1, 1, 1}};

static loaded_probes load(tw_scope *scope, const tw_code *code, const tw_device_info *info)
{
    loaded_probes l = {.backend = tw_backend_named(info->backend)};
    const char *colon = strchr(info->selector, ':');
    int index = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
    tw_device_traits traits = {0};
    tw_device *device;
    tw_blob binary;
    int count;
    tw_require(scope, l.backend->device_count(&count)); // which loads the driver
    tw_require(scope, l.backend->device_describe(index, &traits));
    tw_require(scope, l.backend->device_open(index, &device));
    tw_require(scope, l.backend->compile(device, &traits.target, code, &binary));
    tw_scope_own_with(scope, binary.data, free);
    tw_require(scope, l.backend->module_load(device, code, &binary, &l.module));
    tw_require(scope, l.backend->queue_new(device, &l.queue));
    tw_require(scope, l.backend->memory_new(device, CELL_COUNT * sizeof(int64_t), &l.cells));
    return l;
}

static void ask_vendor(tw_scope *scope, survey *s, int64_t cells[CELL_COUNT])
{
    loaded_probes *l = &s->loaded[s->column];
    if (!l->backend)
        *l = load(scope, &s->code, &s->columns.items[s->column]->info);
    probe_arguments arguments = {.cells = l->cells.address};
    const tw_memory *views[] = {&l->cells};
    tw_dispatch dispatch = {
        .module = l->module, .code = &s->code, .args = &arguments, .units = {1, 1, 1}, .views = views};
    tw_require(scope, l->backend->write(l->queue, &l->cells, 0, cells, CELL_COUNT * sizeof *cells, true));
    tw_require(scope, l->backend->launch(l->queue, &dispatch));
    tw_require(scope, l->backend->read(l->queue, cells, &l->cells, 0, CELL_COUNT * sizeof *cells, true));
}

static void ask_twill(tw_scope *scope, const survey *s, int64_t cells[CELL_COUNT])
{
    tw_accel *accel = tw_scope_own(scope, tw_accel_open("reference"));
    tw_program *program =
        tw_scope_own(scope, tw_program_compile(accel, "probes.c", s->code.text, TW_OPTIONS("-DTW_PROBE_TWILL")));
    tw_buffer *buffer = tw_scope_own(scope, tw_buffer_wrap(accel, cells, int64_t, CELL_COUNT));
    tw_require(scope, tw_launch(tw_accel_stream(accel), tw_program_kernel(program, "probe"), TW_GRID(1), buffer));
    tw_require(scope, tw_sync(tw_accel_stream(accel)));
}

static void ask(tw_scope *scope, void *data)
{
    survey *s = data;
    int64_t *cells =
        tw_arena_copy(s->arena, (int64_t[CELL_COUNT]){(int64_t)s->probe, 1, 1}, CELL_COUNT * sizeof *cells);
    if (s->columns.items[s->column])
        ask_vendor(scope, s, cells);
    else
        ask_twill(scope, s, cells);
    answer *a = &s->answers[s->column][s->probe];
    snprintf(a->text, sizeof a->text, "%" PRId64, cells[CELL_COUNT - 1]);
}

static bool run_job(void *context, size_t job)
{
    survey *s = context;
    s->column = job / PROBE_COUNT;
    s->probe = job % PROBE_COUNT;
    answer *a = &s->answers[s->column][s->probe];
    tw_status status = tw_scope_run(s->arena, ask, s);
    if (status)
        strcpy(a->text, status == TW_ERR_FAULT ? "a fault" : "failed");
    if (status && status != TW_ERR_FAULT)
        snprintf(a->failure, sizeof a->failure, "%s", tw_last_error()->message);
    return true;
}

static void note_crash(void *context, size_t job, const char *reason)
{
    (void)reason;
    strcpy(((survey *)context)->answers[job / PROBE_COUNT][job % PROBE_COUNT].text, "a crash");
}

static const char *column_name(const survey *s, size_t column)
{
    return s->columns.items[column] ? s->columns.items[column]->info.selector : "Twill";
}

static void print_table(const survey *s)
{
    printf("\n%-*s", LABEL_WIDTH, "");
    for (size_t column = 0; column < s->columns.count; column++)
        printf("%*s", ANSWER_WIDTH, column_name(s, column));
    for (size_t probe = 0; probe < PROBE_COUNT; probe++) {
        printf("\n%-*s", LABEL_WIDTH, labels[probe]);
        for (size_t column = 0; column < s->columns.count; column++)
            printf("%*s", ANSWER_WIDTH, s->answers[column][probe].text);
    }
    puts("\n\nA device's column is its vendor's own language and default flags. Twill's holds on every device.");
}

static tw_exit report_failures(const survey *s)
{
    tw_exit status = TW_EXIT_FINE;
    for (size_t column = 0; column < s->columns.count; column++)
        for (size_t probe = 0; probe < PROBE_COUNT; probe++)
            if (*s->answers[column][probe].failure) {
                printf("%s failed: %s\n", column_name(s, column), s->answers[column][probe].failure);
                status = TW_EXIT_FINDING;
                break;
            }
    return status;
}

tw_exit tw_conform_native(tw_scope *scope, const tw_columns *columns)
{
    const char *text = tw_arena_format(scope->arena, "%s%s", tw_embedded_probes[0].text, tw_embedded_probes[1].text);
    survey s = {
        .arena = scope->arena,
        .code = {.text = text,
                 .text_size = strlen(text),
                 .entry = "probe",
                 .level = 2,
                 .vendor_defaults = true,
                 .tile = {1, 1, 1},
                 .threads = 1,
                 .plan = &plan},
    };
    for (const tw_column *column = columns->items; column < columns->items + columns->count; column++) {
        if (strcmp(column->info.backend, "reference") == 0)
            continue;
        tw_column_describe(stdout, column);
        if (!*column->absence)
            TW_PUSH(s.arena, s.columns, column);
    }
    TW_PUSH(s.arena, s.columns, NULL);
    s.answers = tw_shared_memory(scope, s.columns.count * sizeof *s.answers);
    tw_workers_run(scope, &(tw_jobs){.queue_count = s.columns.count,
                                     .queue_length = PROBE_COUNT,
                                     .worker_count = s.columns.count,
                                     .context = &s,
                                     .run = run_job,
                                     .lost = note_crash});
    print_table(&s);
    return report_failures(&s);
}
