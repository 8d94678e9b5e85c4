// The scalar functions of math.h. One that has vector code, in math_float.h or math_double.h, runs that code on a
// single value, so it gives the same bits however a kernel is vectorised. The others are the C library's, which vector
// code calls for each lane. docs/math.md gives their bounds.

#define TW_DEFINE_MATH(name, type, vector) \
    static inline type name(type x) \
    { \
        return vector(TW_REPEAT(x))[0]; \
    }
#define TW_DEFINE_MATH2(name, type, vector) \
    static inline type name(type x, type y) \
    { \
        return vector(TW_REPEAT(x), TW_REPEAT(y))[0]; \
    }
#define TW_REPEAT(x) _Generic(x, f32 : tw_vsplat_f32(x), f64 : tw_vsplat_f64(x))

// Under a name of Twill's, the compiler cannot put its own answer for a constant in place of the library's.
#define TW_DEFINE_LIBM(name, type, symbol, ...) type name(__VA_ARGS__) __asm__(symbol) __attribute__((const));

TW_DEFINE_MATH(tw_exp_f32, f32, tw_vexp_f32)
TW_DEFINE_MATH(tw_exp2_f32, f32, tw_vexp2_f32)
TW_DEFINE_MATH(tw_exp10_f32, f32, tw_vexp10_f32)
TW_DEFINE_MATH(tw_expm1_f32, f32, tw_vexpm1_f32)
TW_DEFINE_MATH(tw_log_f32, f32, tw_vlog_f32)
TW_DEFINE_MATH(tw_log2_f32, f32, tw_vlog2_f32)
TW_DEFINE_MATH(tw_log10_f32, f32, tw_vlog10_f32)
TW_DEFINE_MATH(tw_log1p_f32, f32, tw_vlog1p_f32)
TW_DEFINE_MATH2(tw_pow_f32, f32, tw_vpow_f32)
TW_DEFINE_MATH(tw_cbrt_f32, f32, tw_vcbrt_f32)
TW_DEFINE_MATH2(tw_hypot_f32, f32, tw_vhypot_f32)
TW_DEFINE_MATH(tw_rsqrt_f32, f32, tw_vrsqrt_f32)
TW_DEFINE_MATH(tw_sin_f32, f32, tw_vsin_f32)
TW_DEFINE_MATH(tw_cos_f32, f32, tw_vcos_f32)
TW_DEFINE_MATH(tw_tan_f32, f32, tw_vtan_f32)
TW_DEFINE_MATH(tw_asin_f32, f32, tw_vasin_f32)
TW_DEFINE_MATH(tw_acos_f32, f32, tw_vacos_f32)
TW_DEFINE_MATH(tw_atan_f32, f32, tw_vatan_f32)
TW_DEFINE_MATH2(tw_atan2_f32, f32, tw_vatan2_f32)
TW_DEFINE_MATH(tw_sinh_f32, f32, tw_vsinh_f32)
TW_DEFINE_MATH(tw_cosh_f32, f32, tw_vcosh_f32)
TW_DEFINE_MATH(tw_tanh_f32, f32, tw_vtanh_f32)
TW_DEFINE_MATH(tw_asinh_f32, f32, tw_vasinh_f32)
TW_DEFINE_MATH(tw_acosh_f32, f32, tw_vacosh_f32)
TW_DEFINE_MATH(tw_atanh_f32, f32, tw_vatanh_f32)
TW_DEFINE_MATH(tw_erf_f32, f32, tw_verf_f32)
TW_DEFINE_MATH(tw_erfc_f32, f32, tw_verfc_f32)
TW_DEFINE_MATH2(tw_fmod_f32, f32, tw_vfmod_f32)

TW_DEFINE_MATH(tw_exp_f64, f64, tw_vexp_f64)
TW_DEFINE_MATH(tw_exp2_f64, f64, tw_vexp2_f64)
TW_DEFINE_MATH(tw_expm1_f64, f64, tw_vexpm1_f64)
TW_DEFINE_MATH(tw_log_f64, f64, tw_vlog_f64)
TW_DEFINE_MATH(tw_log2_f64, f64, tw_vlog2_f64)
TW_DEFINE_MATH(tw_rsqrt_f64, f64, tw_vrsqrt_f64)
TW_DEFINE_MATH(tw_sin_f64, f64, tw_vsin_f64)
TW_DEFINE_MATH(tw_cos_f64, f64, tw_vcos_f64)
TW_DEFINE_MATH(tw_asin_f64, f64, tw_vasin_f64)
TW_DEFINE_MATH(tw_acos_f64, f64, tw_vacos_f64)
TW_DEFINE_MATH(tw_atan_f64, f64, tw_vatan_f64)
TW_DEFINE_MATH2(tw_atan2_f64, f64, tw_vatan2_f64)
TW_DEFINE_MATH(tw_erf_f64, f64, tw_verf_f64)
TW_DEFINE_MATH(tw_erfc_f64, f64, tw_verfc_f64)
TW_DEFINE_MATH(tw_tanh_f64, f64, tw_vtanh_f64)
TW_DEFINE_MATH(tw_exp10_f64, f64, tw_vexp10_f64)
TW_DEFINE_MATH(tw_log10_f64, f64, tw_vlog10_f64)
TW_DEFINE_MATH(tw_log1p_f64, f64, tw_vlog1p_f64)
TW_DEFINE_MATH2(tw_pow_f64, f64, tw_vpow_f64)
TW_DEFINE_MATH(tw_cbrt_f64, f64, tw_vcbrt_f64)
TW_DEFINE_MATH2(tw_hypot_f64, f64, tw_vhypot_f64)
TW_DEFINE_MATH(tw_tan_f64, f64, tw_vtan_f64)
TW_DEFINE_MATH(tw_sinh_f64, f64, tw_vsinh_f64)
TW_DEFINE_MATH(tw_cosh_f64, f64, tw_vcosh_f64)
TW_DEFINE_MATH(tw_asinh_f64, f64, tw_vasinh_f64)
TW_DEFINE_MATH(tw_acosh_f64, f64, tw_vacosh_f64)
TW_DEFINE_MATH(tw_atanh_f64, f64, tw_vatanh_f64)
TW_DEFINE_MATH2(tw_fmod_f64, f64, tw_vfmod_f64)

TW_DEFINE_LIBM(tw_tgamma_f64, f64, "tgamma", f64)
TW_DEFINE_LIBM(tw_remainder_f64, f64, "remainder", f64, f64)
TW_DEFINE_LIBM(tw_ldexp_f64, f64, "ldexp", f64, i32)

// lgamma itself writes the global signgam.
f64 tw_lgamma_r(f64, int *) __asm__("lgamma_r");
#define tw_lgamma_f64(x) tw_lgamma_r(x, &(int){0})

// Computed in double, these are within an ulp with any C library.
#define tw_tgamma_f32(x) ((f32)tw_tgamma_f64(x))
#define tw_remainder_f32(x, y) ((f32)tw_remainder_f64(x, y))
#define tw_lgamma_f32(x) ((f32)tw_lgamma_f64(x))
#define tw_ldexp_f32(x, y) ((f32)tw_ldexp_f64(x, y))

// For the lanes that vector code leaves to the library.
TW_DEFINE_LIBM(tw_libm_sin, f64, "sin", f64)
TW_DEFINE_LIBM(tw_libm_cos, f64, "cos", f64)
TW_DEFINE_LIBM(tw_libm_tan, f64, "tan", f64)
TW_DEFINE_LIBM(tw_libm_sinh, f64, "sinh", f64)
TW_DEFINE_LIBM(tw_libm_cosh, f64, "cosh", f64)
TW_DEFINE_LIBM(tw_libm_cbrt, f64, "cbrt", f64)
TW_DEFINE_LIBM(tw_libm_pow, f64, "pow", f64, f64)
TW_DEFINE_LIBM(tw_libm_hypot, f64, "hypot", f64, f64)
TW_DEFINE_LIBM(tw_libm_fmod, f64, "fmod", f64, f64)

// ---- What the vector code of both types shares ----

// A constant in each lane of a vector like `like`.
#define TW_LIKE(like, constant) ((constant) - (__typeof__(like)){0})

// TW_HORNER(fma, x, c0, c1, ...) is c0 + x * (c1 + ...), for up to six constants. A longer polynomial is split into its
// even and odd terms, whose two chains run side by side.
#define TW_HORNER(fma, x, ...) \
    TW_SEVENTH(__VA_ARGS__, TW_HORNER6, TW_HORNER5, TW_HORNER4, TW_HORNER3, TW_HORNER2, )(fma, x, __VA_ARGS__)
#define TW_SEVENTH(a, b, c, d, e, f, seventh, ...) seventh
#define TW_HORNER2(fma, x, c, last) fma(TW_LIKE(x, last), x, TW_LIKE(x, c))
#define TW_HORNER3(fma, x, c, ...) fma(TW_HORNER2(fma, x, __VA_ARGS__), x, TW_LIKE(x, c))
#define TW_HORNER4(fma, x, c, ...) fma(TW_HORNER3(fma, x, __VA_ARGS__), x, TW_LIKE(x, c))
#define TW_HORNER5(fma, x, c, ...) fma(TW_HORNER4(fma, x, __VA_ARGS__), x, TW_LIKE(x, c))
#define TW_HORNER6(fma, x, c, ...) fma(TW_HORNER5(fma, x, __VA_ARGS__), x, TW_LIKE(x, c))

// Replaces the lanes of `result` that `bits` names. The others stay, so no lane's answer depends on its neighbours.
#define TW_DEFINE_REPAIR(name, type, exact) \
    TW_COLD type name(type result, u32 bits, type x, type y) \
    { \
        TW_EACH_BIT(l, bits) \
            result[l] = exact; \
        return result; \
    }

// A quotient that was rounded up to a whole number leaves a remainder that is too small by one divisor.
#define TW_DEFINE_FMOD(name, type, bits, magnitude, sign, floor, fma, keep, less, bits_of, all, limit) \
    TW_DEFINE_REPAIR(name##_repair, type, tw_libm_fmod(x[l], y[l])) \
    TW_FUNCTION type name(type x, type y) \
    { \
        type a = magnitude(x), b = magnitude(y), quotient = floor(a / b), rest = fma(-quotient, b, a); \
        rest = (type)((bits)(rest + keep(less(rest, (type){0}), b)) | sign(x)); \
        u32 hard = bits_of(less(quotient + (b - b), TW_LIKE(x, limit))) ^ all; \
        return TW_RARELY(hard) ? name##_repair(rest, hard, x, y) : rest; \
    }
