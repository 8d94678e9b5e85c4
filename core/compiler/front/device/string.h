// The part of <string.h> that kernels have.
#pragma once

#include <twill_size.h>

void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
