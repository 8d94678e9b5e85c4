// What the fuzzers of values and of .npy files share.
#pragma once

#include "fuzz.h"
#include "value.h"

// Takes the first byte off the input, and gives the type of element that it chooses. Raises if there is no byte.
const tw_layout *fuzz_take_layout(tw_context *context, fuzz_input *input);
// Requires that the value survives being printed and read, and being saved and loaded.
void fuzz_round_trips(tw_context *context, const tw_value *value);
