// Hand-made layouts, and an arena whose refusals a test can read.
#pragma once

#include "value.h"

struct sample {
    int8_t tag;
    float weights[2];
    int16_t count;
};

struct flags {
    int low : 3;
    unsigned high : 11;
};

extern const tw_layout *const boolean, *const i8, *const u8, *const i16, *const i32, *const i64, *const u64;
extern const tw_layout *const f32, *const f64, *const sample, *const flags;

// Runs `read` in a context of its own. Gives the value as "SHAPE: ELEMENTS", or else the refusal.
// The text lasts until the next call.
const char *outcome_of(tw_value (*read)(tw_arena *, const void *), const void *input);
