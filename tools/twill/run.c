// `twill run`
#include "clock.h"
#include "command.h"
#include "file.h"
#include "npy.h"
#include "trial.h"

#include <stdlib.h>

enum { MIN_REPEATS = 5, MAX_REPEATS = 1001 };
static const double timing_seconds = 0.5;

static void discard_output(void *context, const char *text, size_t size)
{
    (void)context, (void)text, (void)size;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// Each repeat starts from the same data, so it does the same work and leaves the results of a single launch.
static void time_launches(const tw_trial *trial, tw_accel *accel)
{
    tw_scope *scope = trial->scope;
    tw_stream *stream = tw_scope_own(scope, tw_stream_new(accel));
    tw_stream_print_to(stream, discard_output, NULL);
    double times[MAX_REPEATS], deadline = tw_clock_seconds() + timing_seconds;
    size_t count = 0;
    while (count < MIN_REPEATS || (count < MAX_REPEATS && tw_clock_seconds() < deadline)) {
        tw_trial_upload(trial, stream, false);
        tw_event *start = tw_scope_own(scope, tw_event_record(stream));
        tw_trial_launch(trial, stream);
        tw_event *end = tw_scope_own(scope, tw_event_record(stream));
        tw_require(scope, tw_event_elapsed(start, end, &times[count++]));
        tw_require(scope, tw_sync(stream));
    }
    qsort(times, count, sizeof *times, compare_times);
    fprintf(stderr, "median %.4f ms (%zu launches on %s)\n", times[count / 2], count, tw_accel_selector(accel));
}

static void check_outputs(const tw_trial *trial, const tw_strings *prints, const tw_strings *saves)
{
    tw_arena *arena = trial->scope->arena;
    for (size_t i = 0; i < prints->count; i++)
        tw_trial_value(trial, prints->items[i]);
    for (size_t i = 0; i < saves->count; i++) {
        if (!*tw_setting_value(saves->items[i]))
            TW_REFUSE(arena, "--save wants NAME=FILE.npy, got '%.60s'", saves->items[i]);
        tw_trial_value(trial, tw_setting_name(arena, saves->items[i]));
    }
}

static void save(const tw_trial *trial, const char *setting)
{
    tw_arena *arena = trial->scope->arena;
    const tw_value *value = tw_trial_value(trial, tw_setting_name(arena, setting));
    tw_text parts[] = {tw_npy_header(arena, value), {.data = (char *)value->data, .length = tw_value_size(value)}};
    tw_file_replace(arena, tw_setting_value(setting), parts, TW_COUNT(parts));
}

static tw_exit run(tw_scope *scope, const tw_request *request)
{
    const tw_strings *prints = &request->options[TW_OPTION_PRINT], *saves = &request->options[TW_OPTION_SAVE];
    int level = tw_request_level(scope->arena, request);
    tw_accel *accel = tw_scope_own(scope, tw_accel_open(tw_request_option(request, TW_OPTION_ON)));
    tw_program *program = tw_program_for_request(scope, accel, request, NULL, level);
    tw_trial *trial = tw_trial_new(scope, accel, program, request, false);
    check_outputs(trial, prints, saves);

    tw_stream *stream = tw_accel_stream(accel);
    tw_trial_upload(trial, stream, true);
    tw_trial_launch(trial, stream);
    tw_require(scope, tw_sync(stream));
    if (tw_request_option(request, TW_OPTION_TIME))
        time_launches(trial, accel);
    if (prints->count || saves->count)
        tw_trial_download(trial, stream);
    for (size_t i = 0; i < saves->count; i++)
        save(trial, saves->items[i]);
    for (size_t i = 0; i < prints->count; i++)
        tw_value_print(scope->arena, stdout, tw_trial_value(trial, prints->items[i]));
    return TW_EXIT_FINE;
}

const tw_command tw_run_command = {
    .name = "run",
    .summary = "run a kernel with no host program",
    .usage = "Usage: twill run FILE [KERNEL] --grid X[,Y[,Z]] NAME=VALUE... [OPTION...]\n\n"
             "Runs a kernel once, on the best device and at -O2 unless told otherwise. For example:\n"
             "  twill run saxpy.c --grid 3 a=2 'x=[1,2,3]' y=zeros:3 --print y\n\n"
             "A VALUE has the type of its parameter, and an extent that is left out comes from its array:\n"
             "  2.5  -inf  nan  true     a scalar\n"
             "  '{1,2.5,{3,4}}'          a struct\n"
             "  [1,2,3]  [[1,2],[3,4]]   an array\n"
             "  zeros:N  iota:RxC        an array of that shape, holding zeros or 0, 1, 2, ...\n"
             "  random:N[:SEED]          likewise, holding any integers, or floats from 0 up to 1\n"
             "  @FILE.npy                what NumPy saved\n"
             "  OTHER  OTHER[START:END]  a view of the array that was given to an earlier NAME\n"
             "  none                     a null pointer\n",
    .takes = TW_TAKES_LAUNCH | TW_TAKES_SOURCE | TW_TAKES(ON) | TW_TAKES(PRINT) | TW_TAKES(SAVE) | TW_TAKES(TIME),
    .needs_file = true,
    .run = run,
};
