// Pairs the NAME=VALUE words of a request with a kernel's parameters.
#pragma once

#include "request.h"
#include "value.h"

typedef struct tw_argument {
    const tw_param *param;
    enum {
        TW_GIVEN_NOT,
        TW_GIVEN_VALUE,
        TW_GIVEN_NONE,  // a null pointer
        TW_GIVEN_SLICE, // rows of another argument, whose data it shares
    } given;
    tw_value value;
    const struct tw_argument *whole; // of a slice
    int64_t first_row;               // of a slice
} tw_argument;

typedef struct {
    const tw_signature *kernel;
    tw_argument items[TW_ABI_MAX_PARAMS];
    unsigned char *block; // an argument block that holds the scalars and structs, and nothing else
} tw_arguments;

// The kernel that the request names, or else the file's only one.
const tw_signature *tw_kernel_choose(tw_arena *arena, const tw_unit *unit, const tw_request *request);

// Reads the values, and works out the extents that were left out. Others that were left out stay TW_GIVEN_NOT.
tw_arguments *tw_arguments_read(tw_arena *arena, const tw_signature *kernel, const tw_request *request);
// Refuses unless every parameter has a value, or every specialised one.
void tw_arguments_require(tw_arena *arena, const tw_arguments *arguments, bool specialized_only);
// Refuses if the kernel has no such parameter.
tw_argument *tw_arguments_find(tw_arena *arena, tw_arguments *arguments, const char *name);
