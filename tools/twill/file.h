// Whole files, read and replaced. Both raise TW_PROBLEM_ARGUMENT with the path and the system's reason.
#pragma once

#include "support/context.h"

tw_text tw_file_read(tw_arena *arena, const char *path);
// Writes `parts` one after another. If that fails, a file that was at `path` is left as it was.
void tw_file_replace(tw_arena *arena, const char *path, const tw_text *parts, size_t count);
