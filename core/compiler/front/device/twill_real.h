// The functions of <math.h> for one floating type; math.h includes this once for each.
// Those without a body are operations of the compiler, and the others are built on those. Their parameters and
// variables have names that no macro of a user can have.
#define TW_OWN(name) TW_NAMED(__builtin_##name)
#define TW_SIGN ((TW_BITS)1 << (8 * sizeof(TW_REAL) - 1))
#define TW_ONE(name) TW_NAMED(name)(TW_REAL)
#define TW_TWO(name) TW_NAMED(name)(TW_REAL, TW_REAL)

TW_REAL TW_ONE(fabs), TW_ONE(sqrt), TW_ONE(floor), TW_ONE(ceil), TW_ONE(trunc), TW_ONE(rint), TW_ONE(nearbyint);
TW_REAL TW_TWO(fmin), TW_TWO(fmax), TW_NAMED(fma)(TW_REAL, TW_REAL, TW_REAL), TW_NAMED(ldexp)(TW_REAL, int);
TW_REAL TW_ONE(exp), TW_ONE(exp2), TW_ONE(exp10), TW_ONE(expm1), TW_ONE(log), TW_ONE(log2), TW_ONE(log10);
TW_REAL TW_ONE(log1p), TW_ONE(cbrt), TW_TWO(hypot), TW_TWO(fmod), TW_TWO(remainder);
TW_REAL TW_ONE(sin), TW_ONE(cos), TW_ONE(tan), TW_ONE(asin), TW_ONE(acos), TW_ONE(atan), TW_TWO(atan2);
TW_REAL TW_ONE(sinh), TW_ONE(cosh), TW_ONE(tanh), TW_ONE(asinh), TW_ONE(acosh), TW_ONE(atanh);
TW_REAL TW_ONE(erf), TW_ONE(erfc), TW_ONE(tgamma), TW_ONE(lgamma);

// ---- Classes and signs ----

static inline int TW_NAMED(__twill_isnan)(TW_REAL __x)
{
    return __x != __x;
}

static inline int TW_NAMED(__twill_isinf)(TW_REAL __x)
{
    return TW_OWN(fabs)(__x) == INFINITY;
}

static inline int TW_NAMED(__twill_isfinite)(TW_REAL __x)
{
    return TW_OWN(fabs)(__x) < INFINITY;
}

static inline int TW_NAMED(__twill_signbit)(TW_REAL __x)
{
    return TW_BITS_OF(__x) >= TW_SIGN;
}

static inline int TW_NAMED(__twill_islessgreater)(TW_REAL __x, TW_REAL __y)
{
    return (__x < __y) | (__x > __y);
}

static inline int TW_NAMED(__twill_classify)(TW_REAL __x)
{
    TW_REAL __size = TW_OWN(fabs)(__x), __least = TW_FROM_BITS((TW_BITS)1 << TW_FRACTION_BITS);
    if (!(__size < INFINITY))
        return __x != __x ? FP_NAN : FP_INFINITE;
    return __size >= __least ? FP_NORMAL : __size > 0 ? FP_SUBNORMAL : FP_ZERO;
}

static inline TW_REAL TW_NAMED(copysign)(TW_REAL __x, TW_REAL __y)
{
    return TW_FROM_BITS((TW_BITS_OF(__x) & ~TW_SIGN) | (TW_BITS_OF(__y) & TW_SIGN));
}

static inline TW_REAL TW_NAMED(nan)(const char *__payload)
{
    return NAN;
}

// ---- Rounding ----

static inline TW_REAL TW_NAMED(round)(TW_REAL __x)
{
    // The largest value below a half, which leaves alone what only just falls short of one.
    TW_REAL __half = TW_FROM_BITS(TW_BITS_OF((TW_REAL)0.5f) - 1);
    return TW_OWN(trunc)(__x + TW_NAMED(copysign)(__half, __x));
}

static inline long TW_NAMED(lround)(TW_REAL __x)
{
    return TW_NAMED(round)(__x);
}

static inline long long TW_NAMED(llround)(TW_REAL __x)
{
    return TW_NAMED(round)(__x);
}

static inline long TW_NAMED(lrint)(TW_REAL __x)
{
    return TW_OWN(rint)(__x);
}

static inline long long TW_NAMED(llrint)(TW_REAL __x)
{
    return TW_OWN(rint)(__x);
}

static inline TW_REAL TW_NAMED(modf)(TW_REAL __x, TW_REAL *__whole)
{
    TW_REAL __part = TW_OWN(trunc)(__x);
    *__whole = __part;
    return TW_NAMED(copysign)(__x == __part ? 0 : __x - __part, __x);
}

static inline TW_REAL TW_NAMED(remquo)(TW_REAL __x, TW_REAL __y, int *__quotient)
{
    // The low three bits of the quotient come from long division, in which every step is exact.
    TW_REAL __result = TW_OWN(remainder)(__x, __y), __unit = TW_OWN(fabs)(__y);
    TW_REAL __left = TW_OWN(fmod)(TW_OWN(fabs)(__x), 8 * __unit);
    int __bits = 0;
    for (int __bit = 4; __bit; __bit >>= 1) {
        TW_REAL __part = __bit * __unit;
        __bits += __left >= __part ? __bit : 0;
        __left -= __left >= __part ? __part : 0;
    }
    __bits += __x < 0 ? __result > 0 : __result < 0;
    *__quotient = (__x < 0) != (__y < 0) ? -__bits : __bits;
    return __result;
}

// ---- Exponents ----

static inline TW_REAL TW_NAMED(frexp)(TW_REAL __x, int *__exponent)
{
    const TW_BITS __field = (TW_BITS)(2 * TW_BIAS + 1) << TW_FRACTION_BITS;
    int __is_plain = __x != 0 && TW_NAMED(__twill_isfinite)(__x), __shift = TW_BITS_OF(__x) & __field ? 0 : 62;
    TW_BITS __bits = TW_BITS_OF(__shift ? __x * 0x1p62f : __x);
    *__exponent = __is_plain ? (int)((__bits & __field) >> TW_FRACTION_BITS) - (TW_BIAS - 1) - __shift : 0;
    return __is_plain ? TW_FROM_BITS((__bits & ~__field) | TW_BITS_OF((TW_REAL)0.5f)) : __x;
}

static inline int TW_NAMED(ilogb)(TW_REAL __x)
{
    int __exponent;
    TW_NAMED(frexp)(__x, &__exponent);
    return TW_NAMED(__twill_isinf)(__x) ? 2147483647 : __x < 0 || __x > 0 ? __exponent - 1 : FP_ILOGB0;
}

static inline TW_REAL TW_NAMED(logb)(TW_REAL __x)
{
    return __x == 0 ? -INFINITY : TW_NAMED(__twill_isfinite)(__x) ? TW_NAMED(ilogb)(__x) : TW_OWN(fabs)(__x);
}

static inline TW_REAL TW_NAMED(scalbn)(TW_REAL __x, int __n)
{
    return TW_OWN(ldexp)(__x, __n);
}

static inline TW_REAL TW_NAMED(scalbln)(TW_REAL __x, long __n)
{
    return TW_OWN(ldexp)(__x, __n < -9999 ? -9999 : __n > 9999 ? 9999 : __n);
}

// ---- The rest ----

// A square is one correctly rounded product, on every device.
static inline TW_REAL TW_NAMED(pow)(TW_REAL __x, TW_REAL __y)
{
    TW_REAL __power = TW_OWN(pow)(__x, __y);
    return __y == 2 ? __x * __x : __power;
}

static inline TW_REAL TW_NAMED(fdim)(TW_REAL __x, TW_REAL __y)
{
    return __x <= __y ? 0 : __x - __y;
}

static inline TW_REAL TW_NAMED(nextafter)(TW_REAL __x, TW_REAL __y)
{
    if (!TW_NAMED(__twill_islessgreater)(__x, __y))
        return __x == __y ? __y : __x + __y;
    if (__x == 0)
        return TW_NAMED(copysign)(TW_FROM_BITS(1), __y);
    return TW_FROM_BITS((__x < __y) == (__x > 0) ? TW_BITS_OF(__x) + 1 : TW_BITS_OF(__x) - 1);
}

static inline void TW_NAMED(sincos)(TW_REAL __x, TW_REAL *__sine, TW_REAL *__cosine)
{
    *__sine = TW_OWN(sin)(__x);
    *__cosine = TW_OWN(cos)(__x);
}

#undef TW_REAL
#undef TW_NAMED
#undef TW_BITS
#undef TW_BITS_OF
#undef TW_FROM_BITS
#undef TW_FRACTION_BITS
#undef TW_BIAS
#undef TW_OWN
#undef TW_SIGN
#undef TW_ONE
#undef TW_TWO
