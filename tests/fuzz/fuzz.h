// What the fuzzers share. Any input may be refused. A finding is a crash, a leak, a hang, a sanitiser's report, an
// internal error, or a failed fuzz_require.
#pragma once

#include "compiler/compiler.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} fuzz_input;

// Each fuzzer defines this. It runs in a new context, and may raise.
void fuzz_one(tw_context *context, fuzz_input input);

void fuzz_require(bool holds, const char *what);
// Requires that a refusal has a message, and does not blame Twill itself.
void fuzz_judge(const tw_problem *problem);

// The input as a source file. It can include itself as "k.h", and nothing on the disk.
tw_unit_input fuzz_source(tw_arena *arena, fuzz_input input);
