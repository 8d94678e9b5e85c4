// What all the algorithms' kernels use.
//
// The host chooses types and functions with -D options. A file may be read after a user's, to call its functions, so
// every name at file scope begins with tw_ or TW_.
#pragma once

#include "shapes.h"

#include <stdbool.h>
#include <twill/kernel.h>

#define TW_LESSER(a, b) ((b) < (a) ? (b) : (a))
#define TW_GREATER(a, b) ((b) > (a) ? (b) : (a))

// An index that is below `length` by construction. The compiler can see that the result is, so no check is left, and
// items that cannot fault need no masks at the barriers that follow.
static inline uint32_t tw_within(uint32_t index, uint32_t length)
{
    return TW_LESSER(index, length - 1);
}

// How many of the `length` elements from `first` lie in a tile of `size`.
static inline int tw_tile_count(int64_t length, int64_t first, int size)
{
    return (int)TW_LESSER(length - first, size);
}
