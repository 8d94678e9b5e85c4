// What the two files that print vector code share. backends/cpu/device/vector.h says how vectors are held.
#pragma once

#include "compiler/emit/printer.h"

enum { TW_MAX_LANES = 16 };

// A vector of 64-bit lanes is printed a half at a time.
typedef enum { TW_PART_LOW, TW_PART_HIGH, TW_PART_WHOLE } tw_part;

// The native vector for a part of a value: all of it, a half of a pair, the mask of a half, or a vector whose low lanes
// are that half of its 32-bit lanes. A scalar is the same in every part.
const char *tw_print_part(tw_printer *p, const ir_inst *value, tw_part part);
// The type of a native vector that holds lanes of `type`.
const char *tw_print_native_type(ir_type type);
// The vector whose lanes are the expressions.
const char *tw_print_pack(tw_printer *p, ir_type type, const char *const *lanes);
// Declares a copy of a vector, called `name`, whose lanes are name.at[l].
void tw_print_lanes(tw_printer *p, const char *name, const ir_inst *vector);

// vector_memory.c: VLOAD, VSTORE, GATHER and SCATTER.
void tw_print_vector_access(tw_printer *p, const ir_inst *access);
