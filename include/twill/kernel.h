// What a kernel file includes. docs/kernel-language.md describes the language.
//
// Twill's compiler knows the built-ins by itself, and defines __TWILL__. Any other compiler gets declarations with the
// same types, so that editors and linters can check a kernel, and so that host code can share a header with it.
#ifndef TW_KERNEL_H
#define TW_KERNEL_H

#include <stdint.h>

#ifdef __TWILL__

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TW_KERNEL __twill_kernel
#define TW_GROUP __twill_group
#define TW_SHARED __twill_shared
#define TW_SPECIALIZED __twill_specialized

#else

#include "detail/kernel_host.h"

#endif
#endif
