// Places in the user's files, and errors that point at them.
#pragma once

#include "support/context.h"

#include <stdint.h>

typedef struct tw_source tw_source;

// Lines and columns count from 1, columns in characters. A NULL source is no place.
typedef struct {
    const tw_source *source;
    uint32_t line, column;
} tw_location;

struct tw_source {
    const char *name; // as the user wrote it, or as #line set it
    const char *text; // the whole file, for the line above a caret
    size_t size;
    int32_t line_shift;      // a location's line, less its line in `text`; only #line makes it non-zero
    bool built_in;           // one of Twill's own headers: faults and errors name the user's line instead
    tw_location included_at; // of a built-in header: the user's #include that first brought it in
};

// Raises TW_PROBLEM_SOURCE with "FILE:LINE:COLUMN: error: ...", the line, and a caret.
_Noreturn void tw_raise_at(tw_context *context, tw_location where, const char *format, ...) TW_PRINTF_LIKE(3, 4);
