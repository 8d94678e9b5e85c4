// The forms of `twill conform` other than the suite.
#pragma once

#include "columns.h"
#include "command.h"

// Runs the user's kernel in every column and at every level, and shows where they part.
tw_exit tw_conform_kernel(tw_scope *scope, const tw_request *request, const tw_columns *columns);
// Shows how the vendors' own languages differ, beside Twill's answer.
tw_exit tw_conform_native(tw_scope *scope, const tw_columns *columns);
