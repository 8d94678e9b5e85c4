// Reading and writing files from inside someone else's program.
#pragma once

#include <stddef.h>

// Writes all the bytes at `offset`, and leaves the file's position alone. Returns 0 or an errno value: EFBIG past the
// process's limit on file size, where a plain write would raise SIGXFSZ and so end the program.
int tw_file_write(int file, size_t offset, const void *data, size_t size);

// Reads `*size` bytes at `offset`, or as many as there are, and leaves their number there. Returns 0 or an errno value.
int tw_file_read_at(int file, size_t offset, void *data, size_t *size);
