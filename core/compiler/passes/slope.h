// How fast a value is likely to rise or fall from one item of a row to the next. It is a guess, for choosing between
// ways of which any is right.
#pragma once

#include "compiler/passes/variance.h"

// INFINITY if it may as well jump about, as a value from memory does.
double tw_slope_of(const tw_variances *variances, const ir_inst *value);
