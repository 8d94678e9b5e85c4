// <stddef.h> for kernels.
#pragma once

#include <twill_size.h>

typedef long ptrdiff_t;
typedef int wchar_t;
typedef struct {
    _Alignas(16) char __bytes[32];
} max_align_t;

#define offsetof(type, member) __builtin_offsetof(type, member)
