// Files and child processes, for running a compiler from inside someone else's program.
// Functions that return an int other than a descriptor give 0 or an errno value.
#pragma once

#include "backend.h"

#include <limits.h>

// A file with no name that holds the bytes, or -1 with errno set. Its descriptor is above those of the standard
// streams, even where the program has closed them.
int tw_cpu_memory_file(const char *label, const void *data, size_t size);
// Reads from its start. A zero byte follows the data.
int tw_cpu_read_file(int file, tw_blob *contents);
// Makes a new file for its owner alone, whose name replaces the last six X's in `path`, before ".so".
int tw_cpu_write_library(char *path, const tw_blob *contents);

// $TMPDIR, else /tmp.
const char *tw_cpu_temporary_folder(void);

enum { TW_CPU_ENDING_UNKNOWN = -1 };

// Runs arguments[0], a path, to its end, reading `input` and writing both its other streams to `output`. `ending` is a
// status for WIFEXITED and its kin, or unknown if the program ignores SIGCHLD or has reaped the child itself.
int tw_cpu_run_program(const char *const *arguments, int input, int output, int *ending);
