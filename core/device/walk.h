// A visit to the elements of two strided views in step. The host and the kernels of copy.c share it.
#pragma once

#include <stdint.h>

enum { TW_WALK_RANK = 7 }; // a view's dimensions, and one within its element

typedef struct {
    int64_t length, to_stride, from_stride;
} tw_walk_dim;

typedef struct {
    int64_t rank;
    int64_t to_offset, from_offset;
    tw_walk_dim dims[TW_WALK_RANK]; // the fastest first
} tw_walk;
