// Runs kernel source through the front end, for its tests.
#pragma once

#include "compiler/front/front.h"

#include <criterion/criterion.h>

// The source is the file k.c, with <twill/kernel.h> included before its line 1.
typedef struct {
    const tw_unit *unit;         // NULL if it was refused
    const tw_signature *kernel;  // the last one
    const ir_function *function; // of that kernel, once it is lowered
    tw_problem problem;
} parsed;

// What these return lasts until the next call of either.
const parsed *parse_source(const char *source);
// Also lowers the last kernel and verifies the IR, with `specialized` as the value of each specialised integer.
const parsed *lower_source(const char *source, int64_t specialized);

// `marked` has an @ before the place at which it must be refused, with a message that holds `reason`.
void expect_parse_refusal(const char *marked, const char *reason);
// Likewise, for a file that parses.
void expect_lower_refusal(const char *marked, int64_t specialized, const char *reason);
void expect_accepted(const char *source);

// `before`, then `count` of `open`, then `middle`, then `count` of `close`, then `after`. Each $ in `open` and `close`
// becomes the number of the repetition, and each ` that number plus one. Lasts until the next call.
const char *repeated_source(const char *before, const char *open, const char *middle, const char *close,
                            const char *after, int count);
