// Judges what a run of a case did against its outcomes. Each returns NULL if all is well, else what is wrong.
#pragma once

#include "case.h"
#include "observe.h"

// Its status, and the words of its message.
const char *tw_judge_status(tw_arena *arena, const tw_case_run *run, tw_status status, const char *message);
// The values that it prints: `expect`, `near`, `digest` and `ulp`.
const char *tw_judge_values(tw_arena *arena, const tw_case_run *run, tw_arguments *arguments);
// What printf wrote.
const char *tw_judge_output(tw_arena *arena, const tw_case_run *run, const char *output);

// Measures row k of `results` against the kth "FUNCTION BOUND" of `bounds`, which the host's libm computes in long
// double from row k of `first` and `second`.
const char *tw_judge_ulps(tw_arena *arena, const char *bounds, const tw_value *first, const tw_value *second,
                          const tw_value *results);
