// <math.h> for kernels. No function sets errno or raises a flag.
#pragma once

#include <twill/detail/math_constants.h>

typedef float float_t;
typedef double double_t;

#define INFINITY __builtin_inff()
#define NAN __twill_nanf()
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)
#define FP_FAST_FMA 1
#define FP_FAST_FMAF 1

// Each function is written once, in terms of these.
#define TW_REAL float
#define TW_NAMED(name) name##f
#define TW_BITS unsigned
#define TW_BITS_OF __twill_float_bits
#define TW_FROM_BITS __twill_float_from
#define TW_FRACTION_BITS 23
#define TW_BIAS 127
#include <twill_real.h>

#define TW_REAL double
#define TW_NAMED(name) name
#define TW_BITS unsigned long
#define TW_BITS_OF __twill_double_bits
#define TW_FROM_BITS __twill_double_from
#define TW_FRACTION_BITS 52
#define TW_BIAS 1023
#include <twill_real.h>

#define __TWILL_BY_TYPE(name, x) _Generic((x), float : name##f, default : name)
#define fpclassify(x) __TWILL_BY_TYPE(__twill_classify, x)(x)
#define isnan(x) __TWILL_BY_TYPE(__twill_isnan, x)(x)
#define isinf(x) __TWILL_BY_TYPE(__twill_isinf, x)(x)
#define isfinite(x) __TWILL_BY_TYPE(__twill_isfinite, x)(x)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define signbit(x) __TWILL_BY_TYPE(__twill_signbit, x)(x)
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define islessgreater(x, y) __TWILL_BY_TYPE(__twill_islessgreater, (x) + (y))(x, y)
#define isunordered(x, y) (isnan(x) | isnan(y))
