// The part of <stdio.h> that kernels have.
#pragma once

#include <twill_size.h>

// The host prints the text at the stream's next sync. Returns 0.
int printf(const char *, ...);
