// The launch that a request describes, on one accelerator. It lasts as long as its scope.
#pragma once

#include "placement.h"

typedef struct {
    tw_scope *scope;
    tw_kernel *kernel;
    tw_grid grid;
    tw_arguments *arguments;
    tw_arg args[TW_MAX_ARGS];
    tw_placement placements[TW_MAX_ARGS]; // by parameter; only an array with data of its own has a buffer
} tw_trial;

// Loads the request's file, or `source` under that name if it is not NULL. The scope owns the program.
tw_program *tw_program_for_request(tw_scope *scope, tw_accel *accel, const tw_request *request, const char *source,
                                   int level);

// Reads the arguments and makes their buffers. See tw_placement_new for `guarded`.
tw_trial *tw_trial_new(tw_scope *scope, tw_accel *accel, tw_program *program, const tw_request *request, bool guarded);
// Gives the buffers their first contents. Call it no later than tw_trial_download.
void tw_trial_upload(const tw_trial *trial, tw_stream *stream, bool constants_too);
// Queues the launch.
void tw_trial_launch(const tw_trial *trial, tw_stream *stream);
// Reads the buffers back into the arguments. Returns the name of one whose guards have changed, or NULL.
const char *tw_trial_download(const tw_trial *trial, tw_stream *stream);
// The argument block that the launch would have, once it has passed the launch's checks.
const void *tw_trial_block(const tw_trial *trial);
// The value of a parameter that a --print or --save names.
const tw_value *tw_trial_value(const tw_trial *trial, const char *name);
