// A kernel's argument in the host's memory: an array of any rank, or at rank 0 one scalar or struct.
#pragma once

#include "scalar.h"

#include <stdio.h>

typedef struct {
    const tw_layout *layout; // of an element
    int rank;
    int64_t shape[TW_ABI_MAX_RANK];
    size_t count;
    unsigned char *data; // dense, in C order
} tw_value;

// Sets `count` from the shape. Raises TW_PROBLEM_ARGUMENT if no memory could hold that many.
void tw_value_measure(tw_context *context, tw_value *value);
// Measures `value`, and gives it zeroed data.
void tw_value_allocate(tw_arena *arena, tw_value *value);
size_t tw_value_size(const tw_value *value);
tw_scalar tw_value_element(const tw_value *value, size_t index);
// Visits every scalar of every element, in C order.
void tw_value_each(const tw_value *value, void (*visit)(tw_scalar, void *), void *data);
// Where the element that is `index`th in C order lies, given the stride of each dimension.
int64_t tw_value_offset(const tw_value *value, const int64_t *strides, size_t index);
// An element's subscripts, as in "[2][0]".
const char *tw_value_subscripts(tw_arena *arena, const tw_value *value, size_t index);

// Appends a scalar, or a struct in braces, as tw_value_parse reads it.
void tw_element_format(tw_text *text, tw_scalar element);
// Writes a line for each row.
void tw_value_print(tw_arena *arena, FILE *file, const tw_value *value);

// Reads a VALUE of the command line, other than a file. Raises TW_PROBLEM_ARGUMENT with what is wrong.
tw_value tw_value_parse(tw_arena *arena, const tw_layout *layout, const char *text);
// Reads up to `capacity` integers that `separator` parts, and nothing else. Returns their count, or 0 if it cannot.
int tw_integers_parse(const char *text, char separator, int64_t *integers, int capacity);

// The next random number of SplitMix64.
uint64_t tw_split_mix(uint64_t *state);
