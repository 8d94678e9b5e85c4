// The conformance suite: every run of every case, in each column and at each level.
#pragma once

#include "columns.h"
#include "runner.h"

typedef struct {
    tw_cases cases;
    const tw_columns *columns;
    tw_levels levels;
    size_t jobs; // processes
    // Optional. Is told how many of the pairings of a case with a column and a level are done.
    void (*progress)(void *context, size_t done, size_t count);

    tw_result *results; // these are set by tw_suite_run
    size_t *first_runs; // for each case, the runs in those before it; and last, the total
} tw_suite;

// One result, and its place in the suite.
typedef struct {
    const tw_case *c;
    const tw_case_run *run;
    const tw_column *column;
    int level;
    const tw_result *result;
} tw_entry;

// The results last until the scope ends. See workers.h for what the caller may have done before.
void tw_suite_run(tw_scope *scope, tw_suite *suite);
size_t tw_suite_entry_count(const tw_suite *suite);
// They are ordered by column, level, case and run.
tw_entry tw_suite_entry(const tw_suite *suite, size_t index);
// `name`, with the line of the entry's run if it has one.
const char *tw_entry_label(tw_arena *arena, tw_entry entry, const char *name);

// Prints the devices, the matrix of topics, the reasons for skips and failures, and last the totals.
// Returns the number of failures.
size_t tw_suite_report(tw_arena *arena, const tw_suite *suite, FILE *file);
tw_text tw_suite_junit(tw_arena *arena, const tw_suite *suite);
