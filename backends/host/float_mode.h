// Kernels run in the default floating-point mode, whatever mode their caller is in, and leave the caller's as it was.
#pragma once

#if defined(__x86_64__)

// The SSE control word is all that matters here, and it is far cheaper to read than a whole fenv_t.
typedef unsigned tw_float_mode;

enum { TW_MXCSR_DEFAULT = 0x1f80, TW_MXCSR_FLAGS = 0x3f };

static inline tw_float_mode tw_float_mode_enter(void)
{
    tw_float_mode saved = __builtin_ia32_stmxcsr();
    if ((saved & ~(unsigned)TW_MXCSR_FLAGS) != TW_MXCSR_DEFAULT)
        __builtin_ia32_ldmxcsr(TW_MXCSR_DEFAULT);
    return saved;
}

static inline void tw_float_mode_leave(tw_float_mode saved)
{
    if (__builtin_ia32_stmxcsr() != saved)
        __builtin_ia32_ldmxcsr(saved);
}

#else

#include <fenv.h>

typedef fenv_t tw_float_mode;

static inline tw_float_mode tw_float_mode_enter(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void tw_float_mode_leave(tw_float_mode saved)
{
    fesetenv(&saved);
}

#endif
