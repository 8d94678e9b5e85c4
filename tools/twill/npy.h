// NumPy's .npy format: versions 1 to 3, C or Fortran order, either byte order, and structured types.
#pragma once

#include "value.h"

// Reads the bytes of a file whose elements must be of type `layout`. The result may share them, and they may be
// changed. Raises TW_PROBLEM_ARGUMENT with what is wrong.
tw_value tw_npy_decode(tw_arena *arena, const tw_layout *layout, unsigned char *bytes, size_t size);
// What comes before the value's data in its file.
tw_text tw_npy_header(tw_arena *arena, const tw_value *value);

#define TW_NPY_MAGIC "\x93NUMPY"
// NumPy's letter for a kind of scalar.
char tw_npy_kind(const tw_layout *layout);
