// The one C printer.
#pragma once

#include "compiler/ir/ir.h"

// Prints a mapped function in the target's dialect. Reads the code's `level` and `fast_math`; sets its text, entry,
// shared_size, scratch_size and tables, in the context's arena.
void tw_emit(tw_context *context, const ir_function *function, const tw_target *target, tw_code *code);
