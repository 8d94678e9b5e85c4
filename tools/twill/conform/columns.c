#include "columns.h"

#include "workers.h"

#include <string.h>

typedef struct {
    tw_columns columns;
    tw_status status;
    char message[1024];
} findings;

typedef struct {
    tw_arena *arena;
    const char *selectors;
    findings *found; // shared
} search;

static tw_column *add_column(const search *s)
{
    tw_columns *columns = &s->found->columns;
    if (columns->count == TW_MAX_COLUMNS)
        TW_REFUSE(s->arena, "there are more than %d devices; choose among them with --on", TW_MAX_COLUMNS);
    return &columns->items[columns->count++];
}

static const tw_column *add_absence(const search *s, const char *name, const char *reason)
{
    tw_column *column = add_column(s);
    snprintf(column->info.selector, sizeof column->info.selector, "%s", name);
    snprintf(column->info.backend, sizeof column->info.backend, "%s", name);
    snprintf(column->absence, sizeof column->absence, "%s", reason);
    // Only CUDA's compiler stands apart from its driver.
    const tw_backend *cuda = strcmp(name, "cuda") == 0 ? tw_backend_named(name) : NULL;
    char identity[256];
    column->compiles = cuda && cuda->compiler_identity(NULL, identity, sizeof identity) == TW_OK;
    return column;
}

static void add_all(tw_scope *scope, const search *s)
{
    for (int i = 0, count = tw_device_count(); i < count; i++)
        tw_require(scope, tw_device_info(i, &add_column(s)->info));
    tw_strings absences = tw_strings_split(s->arena, tw_device_absences(), "\n");
    for (size_t i = 0; i < absences.count; i++) {
        const char *line = absences.items[i];
        size_t length = strcspn(line, ":");
        add_absence(s, tw_arena_copy(s->arena, line, length), line + length + strspn(line + length, ": "));
    }
}

static void add_selected(tw_scope *scope, const search *s, const char *selector)
{
    if (strcmp(selector, "ptx") == 0) {
        if (!add_absence(s, "cuda", "only PTX was asked for")->compiles)
            tw_require(scope, TW_ERR_UNAVAILABLE);
        return;
    }
    tw_accel *accel = tw_scope_own(scope, tw_accel_open(selector));
    tw_require(scope, tw_accel_info(accel, &add_column(s)->info));
}

static void look(tw_scope *scope, void *data)
{
    const search *s = data;
    if (!s->selectors) {
        add_all(scope, s);
        return;
    }
    tw_strings selectors = tw_strings_split(s->arena, s->selectors, ", ");
    if (!selectors.count)
        TW_REFUSE(s->arena, "--on wants a selector, such as cpu");
    for (size_t i = 0; i < selectors.count; i++)
        add_selected(scope, s, selectors.items[i]);
}

static bool look_from_child(void *context, size_t job)
{
    (void)job;
    search *s = context;
    s->found->status = tw_scope_run(s->arena, look, s);
    snprintf(s->found->message, sizeof s->found->message, "%s", tw_last_error()->message);
    return true;
}

static void note_crash(void *context, size_t job, const char *reason)
{
    (void)job;
    search *s = context;
    s->found->status = TW_ERR_DRIVER;
    snprintf(s->found->message, sizeof s->found->message, "while looking for devices, %s", reason);
}

tw_columns *tw_columns_find(tw_scope *scope, const char *selectors)
{
    search s = {scope->arena, selectors, tw_shared_memory(scope, sizeof(findings))};
    tw_workers_run(scope, &(tw_jobs){.queue_count = 1,
                                     .queue_length = 1,
                                     .worker_count = 1,
                                     .context = &s,
                                     .run = look_from_child,
                                     .lost = note_crash});
    if (s.found->status)
        tw_require(scope, tw_fail(s.found->status, "%s", s.found->message));
    return &s.found->columns;
}

void tw_column_describe(FILE *file, const tw_column *column)
{
    if (*column->absence)
        fprintf(file, "%-10s no device: %s\n", column->info.selector, column->absence);
    else
        fprintf(file, "%-10s %s (%s)\n", column->info.selector, column->info.name, column->info.driver);
}
