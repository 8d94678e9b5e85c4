// A command line, parsed. Every subcommand, and every run of a conformance case, reads the same one.
#pragma once

#include "support/context.h"

#include <stdint.h>
#include <stdio.h>

// Each subcommand takes a set of these, as a mask of TW_TAKES.
typedef enum {
    TW_OPTION_GRID,
    TW_OPTION_ON,
    TW_OPTION_LEVEL,
    TW_OPTION_DEFINE,
    TW_OPTION_INCLUDE,
    TW_OPTION_FAST_MATH,
    TW_OPTION_PRINT,
    TW_OPTION_SAVE,
    TW_OPTION_TIME,
    TW_OPTION_STEP,
    TW_OPTION_TRANSPOSE,
    TW_OPTION_SHIFT,
    TW_OPTION_EMIT,
    TW_OPTION_OUTPUT,
    TW_OPTION_NAME,
    TW_OPTION_DEPFILE,
    TW_OPTION_ALGORITHM,
    TW_OPTION_TARGET,
    TW_OPTION_TOLERANCE,
    TW_OPTION_ONLY,
    TW_OPTION_CASES,
    TW_OPTION_JUNIT,
    TW_OPTION_JOBS,
    TW_OPTION_NATIVE,
    TW_OPTION_HELP,
    TW_OPTION_COUNT
} tw_option;

#define TW_TAKES(option) (UINT64_C(1) << TW_OPTION_##option)
#define TW_TAKES_SOURCE (TW_TAKES(LEVEL) | TW_TAKES(DEFINE) | TW_TAKES(INCLUDE) | TW_TAKES(FAST_MATH))
#define TW_TAKES_LAUNCH (TW_TAKES(GRID) | TW_TAKES(STEP) | TW_TAKES(TRANSPOSE) | TW_TAKES(SHIFT))

typedef TW_LIST(const char *) tw_strings;

enum { TW_LEVEL_COUNT = 3 };

typedef struct {
    int first, last;
} tw_levels;

typedef struct {
    const char *file, *kernel; // NULL if left out
    tw_strings values;         // NAME=VALUE
    // The arguments of each option, in order; an empty string for each use of one that takes none.
    tw_strings options[TW_OPTION_COUNT];
} tw_request;

// `words[0]` is the subcommand. Raises TW_PROBLEM_ARGUMENT. Not thread-safe, since getopt_long is not.
tw_request tw_request_parse(tw_arena *arena, uint64_t takes, int count, char **words);
void tw_options_describe(FILE *file, uint64_t takes);
// As the user writes it: "--grid", "-D".
const char *tw_option_name(tw_option option);

// The argument of the option's last use, or NULL if it was not given.
const char *tw_request_option(const tw_request *request, tw_option option);
// Raises TW_PROBLEM_ARGUMENT if any option in the mask was given; `why` follows its name in the message.
void tw_request_forbid(tw_arena *arena, const tw_request *request, uint64_t options, const char *why);
// These raise TW_PROBLEM_ARGUMENT if what was given is wrong, or the grid is missing. The level is -1 if not given.
void tw_request_grid(tw_arena *arena, const tw_request *request, int64_t grid[3]);
int tw_request_level(tw_arena *arena, const tw_request *request);
// That level, or all of them.
tw_levels tw_request_levels(tw_arena *arena, const tw_request *request);
// The -D, -I and -f options, and -O`level` unless that is -1, in the form that the library takes: NULL ends them.
const char *const *tw_request_program_options(tw_arena *arena, const tw_request *request, int level);

// Of "NAME=VALUE" or "NAME": the name, and the value or else "".
const char *tw_setting_name(tw_arena *arena, const char *setting);
const char *tw_setting_value(const char *setting);
// The value of the last setting of `name`, or NULL.
const char *tw_settings_find(const tw_strings *settings, const char *name);
// The non-empty pieces of `text` between any of the `separators`.
tw_strings tw_strings_split(tw_arena *arena, const char *text, const char *separators);
const char *tw_strings_join(tw_arena *arena, const tw_strings *strings, const char *separator);

// Refuses what the user asked for.
#define TW_REFUSE(arena, ...) tw_raise(tw_arena_context(arena), TW_PROBLEM_ARGUMENT, __VA_ARGS__)
