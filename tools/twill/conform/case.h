// Conformance cases: kernel files whose comments pair command lines with their outcomes.
// tests/conformance/README.md describes the format.
#pragma once

#include "algorithms/checks.h"
#include "request.h"
#include "support/embedded.h"

typedef enum {
    TW_OUTCOME_EXPECT,
    TW_OUTCOME_NEAR,
    TW_OUTCOME_DIGEST,
    TW_OUTCOME_ULP,
    TW_OUTCOME_LIKE,
    TW_OUTCOME_OUTPUT,
    TW_OUTCOME_FAULT,
    TW_OUTCOME_REFUSE,
    TW_OUTCOME_COUNT
} tw_outcome;

typedef struct {
    int line;
    tw_request request;
    // For each outcome, its lines joined by newlines with every @NAME replaced; NULL if the run has none.
    const char *outcomes[TW_OUTCOME_COUNT];
} tw_case_run;

typedef struct {
    const char *topic, *name; // its folder, and its file without ".c"
    const char *path, *source;
    TW_LIST(tw_case_run) runs;
    const tw_check *check; // instead of a source; it has one run, with nothing in it
} tw_case;

typedef TW_LIST(tw_case) tw_cases;

// The files of tests/conformance/cases.
extern const tw_embedded_file tw_embedded_cases[];

// These raise TW_PROBLEM_ARGUMENT, with the file and line, for a case that is malformed.
tw_case tw_case_parse(tw_arena *arena, const char *path, const char *source);
// The cases at `paths`, or the built-in ones if there are no paths, ordered by topic. With `patterns`, each a list of
// TOPIC, CASE or TOPIC/CASE, only those that match; a pattern that matches nothing is refused.
tw_cases tw_cases_load(tw_arena *arena, const tw_strings *paths, const tw_strings *patterns);
