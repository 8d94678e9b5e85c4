// The part of <stdlib.h> that kernels have.
#pragma once

#include <twill_size.h>

int abs(int);
long labs(long);
long long llabs(long long);
