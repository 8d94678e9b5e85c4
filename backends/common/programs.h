// Finds the compilers and linkers that a backend or its driver runs.
#pragma once

#include <limits.h>
#include <stdbool.h>

#define TW_DEFAULT_PATH "/usr/bin:/bin"

// Finds a program as a shell would: in the folders of $PATH, or without it in those of TW_DEFAULT_PATH.
bool tw_find_program(const char *name, char path[PATH_MAX]);
