// Source files that the build copies into the binary; see cmake/Embed.cmake.
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; // from the root of the repository; NULL ends a table
    const char *text; // ends in a zero byte
    size_t size;
} tw_embedded_file;

// The headers that kernels include, and every file in a folder named `device` under core/ and backends/.
extern const tw_embedded_file tw_embedded_files[];

// Returns NULL if tw_embedded_files has no such file.
const tw_embedded_file *tw_embedded_find(const char *path);
