// The columns of a conformance matrix: each device, and each backend that has none.
#pragma once

#include "request.h"
#include "scope.h"

enum { TW_MAX_COLUMNS = 32 };

// It holds no pointer, since it passes between processes.
typedef struct {
    tw_device_info info; // of a backend with no device, only `selector` and `backend`, which are the same
    char absence[256];   // why there is no device; else empty
    bool compiles;       // there is no device, but the backend's compiler is there
} tw_column;

typedef struct {
    size_t count;
    tw_column items[TW_MAX_COLUMNS];
} tw_columns;

// Those that `selectors` lists, all of which must be there, or for NULL all of them. The selector "ptx" stands for
// CUDA's compiler with no device. It looks from a child process, so that the caller loads no driver and may still fork.
tw_columns *tw_columns_find(tw_scope *scope, const char *selectors);
// A line that names the device and its driver, or says why there is none.
void tw_column_describe(FILE *file, const tw_column *column);
