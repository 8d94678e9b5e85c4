// <math.h> for kernels. No function sets errno or raises a flag.
#pragma once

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

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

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
