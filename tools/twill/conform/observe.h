// Runs launches with guards around every array, and keeps all that a user could observe of each.
#pragma once

#include "trial.h"

typedef struct {
    const char *options;
    tw_program *program;
} tw_loaded;

// One file on one accelerator at one level. Fill in the first four fields.
typedef struct {
    tw_scope *scope; // owns the programs, which the observations need
    tw_accel *accel;
    int level;
    const char *source; // NULL reads the request's file
    TW_LIST(tw_loaded) loaded;
} tw_station;

typedef struct {
    tw_status status;
    const char *message;     // of a failure
    tw_text output;          // of printf
    tw_arguments *arguments; // after the launch, even if it faulted; NULL if it did not run
    const char *overrun;     // an argument whose guards have changed, or NULL
} tw_observation;

// The program for the request's options, which is loaded only once.
tw_program *tw_station_program(tw_station *station, const tw_request *request);
// A failure is part of the result, so it raises nothing. `findings` is NULL unless the accelerator is the reference.
tw_observation tw_observe(tw_station *station, const tw_request *request, const tw_finding_sink *findings);

// How far apart two floating values may be: this much, or above 1, this much of the larger. 0 compares bits.
bool tw_words_agree(const tw_layout *layout, uint64_t a, uint64_t b, double tolerance);

typedef struct {
    size_t count;    // of the elements that differ, in all arguments
    size_t argument; // of the first
    size_t element;  // of the first
} tw_difference;

// Compares the arrays of two launches of one request.
tw_difference tw_arguments_compare(const tw_arguments *a, const tw_arguments *b, double tolerance);
// As in "out[2][0]", and the value there.
const char *tw_difference_place(tw_arena *arena, const tw_arguments *arguments, tw_difference difference);
const char *tw_difference_value(tw_arena *arena, const tw_arguments *arguments, tw_difference difference);
