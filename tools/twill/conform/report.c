// The suite's results as text for a person.
#include "suite.h"

#include <string.h>

enum { TOPIC_WIDTH = 20, CELL_WIDTH = 5, COLUMN_GAP = 2 };

typedef struct {
    size_t counts[TW_VERDICT_COUNT];
} tally;

typedef struct {
    const char *topic;
    tally cells[TW_MAX_COLUMNS][TW_LEVEL_COUNT];
} matrix_row;

// Results with the same reason are told once.
typedef struct {
    tw_entry first;
    size_t count;
    tw_text places;
} note;

typedef TW_LIST(note) notes;

typedef struct {
    tw_arena *arena;
    const tw_suite *suite;
    TW_LIST(matrix_row *) rows;
    notes failures, skips;
    tally total;
} summary;

static matrix_row *row_of(summary *s, const char *topic)
{
    for (size_t i = 0; i < s->rows.count; i++)
        if (strcmp(s->rows.items[i]->topic, topic) == 0)
            return s->rows.items[i];
    matrix_row *row = TW_NEW(s->arena, matrix_row);
    row->topic = topic;
    TW_PUSH(s->arena, s->rows, row);
    return row;
}

// Failures go together if they are of one run, and skips if they are in one column.
static note *note_for(tw_arena *arena, notes *list, tw_entry entry)
{
    for (size_t i = 0; i < list->count; i++) {
        tw_entry first = list->items[i].first;
        bool related =
            entry.result->verdict == TW_VERDICT_FAILED ? first.run == entry.run : first.column == entry.column;
        if (related && strcmp(first.result->reason, entry.result->reason) == 0)
            return &list->items[i];
    }
    TW_PUSH(arena, *list, (note){.first = entry, .places = {.arena = arena}});
    return &list->items[list->count - 1];
}

static void add_entry(summary *s, tw_entry entry)
{
    tw_verdict verdict = entry.result->verdict;
    row_of(s, entry.c->topic)->cells[entry.column - s->suite->columns->items][entry.level].counts[verdict]++;
    s->total.counts[verdict]++;
    if (verdict == TW_VERDICT_SKIPPED)
        note_for(s->arena, &s->skips, entry)->count++;
    if (verdict == TW_VERDICT_FAILED) {
        note *n = note_for(s->arena, &s->failures, entry);
        tw_text_format(&n->places, "%s%s -O%d", n->count++ ? ", " : "", entry.column->info.selector, entry.level);
    }
}

static const char *cell_text(tally t)
{
    if (t.counts[TW_VERDICT_FAILED])
        return "FAIL";
    if (t.counts[TW_VERDICT_MOOT])
        return "-";
    if (!t.counts[TW_VERDICT_PASSED])
        return "skip";
    return t.counts[TW_VERDICT_SKIPPED] ? "part" : "ok";
}

static void print_line(FILE *file, tw_text *line)
{
    while (line->length && line->data[line->length - 1] == ' ')
        line->length--;
    fprintf(file, "%.*s\n", (int)line->length, line->data);
}

// Prints a row, or with none, the heading of levels.
static void print_row(const summary *s, const matrix_row *row, int column_width, FILE *file)
{
    static const char *const levels[TW_LEVEL_COUNT] = {"-O0", "-O1", "-O2"};
    tw_text line = {.arena = s->arena};
    tw_text_format(&line, "%-*s ", TOPIC_WIDTH, row ? row->topic : "topic");
    for (size_t i = 0; i < s->suite->columns->count; i++) {
        size_t start = line.length;
        for (int level = s->suite->levels.first; level <= s->suite->levels.last; level++)
            tw_text_format(&line, "%-*s", CELL_WIDTH, row ? cell_text(row->cells[i][level]) : levels[level]);
        tw_text_format(&line, "%*s", column_width - (int)(line.length - start), "");
    }
    print_line(file, &line);
}

static void print_matrix(const summary *s, FILE *file)
{
    const tw_columns *columns = s->suite->columns;
    int level_count = s->suite->levels.last - s->suite->levels.first + 1;
    int width = (level_count < 2 ? 2 : level_count) * CELL_WIDTH + COLUMN_GAP;
    tw_text heading = {.arena = s->arena};
    tw_text_format(&heading, "\n%*s ", TOPIC_WIDTH, "");
    for (size_t i = 0; i < columns->count; i++) {
        tw_column_describe(file, &columns->items[i]);
        tw_text_format(&heading, "%-*s", width, columns->items[i].info.selector);
    }
    print_line(file, &heading);
    print_row(s, NULL, width, file);
    for (size_t i = 0; i < s->rows.count; i++)
        print_row(s, s->rows.items[i], width, file);
}

size_t tw_suite_report(tw_arena *arena, const tw_suite *suite, FILE *file)
{
    summary s = {.arena = arena, .suite = suite};
    for (size_t i = 0; i < tw_suite_entry_count(suite); i++)
        add_entry(&s, tw_suite_entry(suite, i));
    print_matrix(&s, file);
    for (size_t i = 0; i < s.skips.count; i++) {
        const note *n = &s.skips.items[i];
        fprintf(file, "%sSkipped %zu on %s: %s\n", i ? "" : "\n", n->count, n->first.column->info.selector,
                n->first.result->reason);
    }
    for (size_t i = 0; i < s.failures.count; i++) {
        const note *n = &s.failures.items[i];
        fprintf(file, "\n%s: failed on %s\n  %s\n", tw_entry_label(arena, n->first, n->first.c->path), n->places.data,
                n->first.result->reason);
    }
    const size_t *counts = s.total.counts;
    fprintf(file, "\n%zu passed, %zu failed, %zu skipped\n", counts[TW_VERDICT_PASSED], counts[TW_VERDICT_FAILED],
            counts[TW_VERDICT_SKIPPED]);
    return counts[TW_VERDICT_FAILED];
}
