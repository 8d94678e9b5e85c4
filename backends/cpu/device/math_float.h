// math.h on vectors of floats, from exact operations alone. Each polynomial is the minimax fit on the range that its
// argument is reduced to.

#define TW_F(constant) TW_LIKE((vf32){0}, constant)
#define TW_POLYNOMIAL_F(x, ...) TW_HORNER(tw_vfma_f32, x, __VA_ARGS__)
#define TW_INFINITY_F TW_F(__builtin_inff())
#define TW_NAN_F TW_F(__builtin_nanf(""))
#define tw_vflip_f32(x, sign) ((vf32)((vu32)(x) ^ (sign)))
#define tw_vlow_doubles(x) tw_vfconv_f64_f32(x)
#define tw_vhigh_doubles(x) tw_vfconv_f64_f32((vf32)tw_vupper((vu32)(x)))
// Applies a function of doubles to each half.
#define TW_IN_DOUBLE(function, x) tw_vfconv_f32_f64(function(tw_vlow_doubles(x)), function(tw_vhigh_doubles(x)))

// A NaN stays one.
TW_FUNCTION vf32 tw_vclamp_f32(vf32 x, f32 low, f32 high)
{
    return tw_vquick_min_f32(tw_vsplat_f32(high), tw_vquick_max_f32(tw_vsplat_f32(low), x));
}

// ---- Exponentials ----

// Adding it rounds a value to a whole number n, and leaves n + 254 in the low bits.
#define TW_ROUNDER_F (0x1.8p23f + 254)

// x * 2^n, for n from -254 to 254. Two factors reach both the subnormals and infinity with one rounding.
TW_FUNCTION vf32 tw_vscale_f32(vf32 x, vf32 n_and_rounder)
{
    vu32 first = (vu32)n_and_rounder >> 1 << 23;
    return x * (vf32)first * (vf32)(((vu32)n_and_rounder << 23) - first);
}

// x - n ln 2, for the nearest n.
TW_FUNCTION vf32 tw_vreduce_ln2_f32(vf32 x, vf32 *n_and_rounder)
{
    *n_and_rounder = tw_vfma_f32(x, TW_F(0x1.715476p0f), TW_F(TW_ROUNDER_F));
    vf32 n = *n_and_rounder - TW_ROUNDER_F;
    return tw_vfma_f32(n, TW_F(0x1.05c61p-29f), tw_vfma_f32(n, TW_F(-0x1.62e43p-1f), x));
}

TW_FUNCTION vf32 tw_vreduced_expm1_f32(vf32 r)
{
    vf32 z = r * r;
    vf32 even = TW_POLYNOMIAL_F(z, 0x1.fffffep-2f, 0x1.555674p-5f, 0x1.6bec56p-10f);
    return tw_vfma_f32(tw_vfma_f32(TW_POLYNOMIAL_F(z, 0x1.5554bp-3f, 0x1.1227eep-7f), r, even), z, r);
}

TW_FUNCTION vf32 tw_vexp_f32(vf32 x)
{
    vf32 n, r = tw_vreduce_ln2_f32(tw_vclamp_f32(x, -176, 89), &n);
    return tw_vscale_f32(1 + tw_vreduced_expm1_f32(r), n);
}

TW_FUNCTION vf32 tw_vexp2_f32(vf32 x)
{
    x = tw_vclamp_f32(x, -254, 129);
    vf32 n = x + TW_ROUNDER_F, r = x - (n - TW_ROUNDER_F), z = r * r;
    vf32 even = TW_POLYNOMIAL_F(z, 0x1.62e43p-1f, 0x1.c6aee8p-5f, 0x1.5f3e42p-10f);
    vf32 odd = TW_POLYNOMIAL_F(z, 0x1.ebfbdcp-3f, 0x1.3b2d4cp-7f, 0x1.41fbf6p-13f);
    return tw_vscale_f32(tw_vfma_f32(tw_vfma_f32(odd, r, even), r, TW_F(1.0f)), n);
}

// (e^x - 1) / 2^shift, for x from -20 to 89. The shift, 0 or 1, keeps the greatest power of two finite.
TW_FUNCTION vf32 tw_vshifted_expm1_f32(vf32 x, u32 shift)
{
    vf32 n, r = tw_vreduce_ln2_f32(x, &n), power = (vf32)(((vu32)n - (127 + shift)) << 23);
    return tw_vfma_f32(tw_vreduced_expm1_f32(r), power, power - (shift ? 0.5f : 1.0f));
}

TW_FUNCTION vf32 tw_vexpm1_f32(vf32 x)
{
    vf32 result = 2 * tw_vshifted_expm1_f32(tw_vclamp_f32(x, -20, 89), 1);
    return tw_vselect_f32(tw_vlt_f32(tw_vabs_f32(x), TW_F(0x1p-30f)), x, result);
}

TW_FUNCTION vf32 tw_vtanh_f32(vf32 x)
{
    vf32 e = tw_vshifted_expm1_f32(tw_vquick_min_f32(TW_F(20.0f), tw_vabs_f32(x + x)), 0);
    return tw_vflip_f32(e / (e + 2), tw_vsign_f32(x));
}

#define tw_vshort_exp10(x) tw_vshort_exp2((x)*0x1.a934f0979a371p1)
#define tw_vexp10_f32(x) TW_IN_DOUBLE(tw_vshort_exp10, x)
#define tw_vsinh_f32(x) TW_IN_DOUBLE(tw_vshort_sinh, x)
#define tw_vcosh_f32(x) TW_IN_DOUBLE(tw_vshort_cosh, x)

// ---- Logarithms ----

// `result` where x is positive and finite.
TW_FUNCTION vf32 tw_vlog_limits_f32(vf32 x, vf32 result)
{
    vf32 below = tw_vselect_f32(tw_veq_f32(x, TW_F(0.0f)), -TW_INFINITY_F, TW_NAN_F);
    result = tw_vselect_f32(tw_vlt_f32(x, TW_INFINITY_F), result, x);
    return tw_vselect_f32(tw_vle_f32(x, TW_F(0.0f)), below, result);
}

// The logarithm of x * 2^shift, for a positive, normal x = 2^e (1 + r), with 1 + r within a factor of root 2 of 1.
TW_FUNCTION vf32 tw_vnormal_log_f32(vf32 x, vu32 shift, bool base_two)
{
    vu32 moved = (vu32)x - 0x3f3504f3;
    vf32 e = tw_vitof_f32_i32((vu32)((vi32)moved >> 23) + shift);
    vf32 r = (vf32)((moved & 0x7fffff) + 0x3f3504f3) - 1, z = r * r;
    vf32 even = TW_POLYNOMIAL_F(z, -0x1.fffffap-2f, -0x1.00049ap-2f, -0x1.535d52p-3f, -0x1.25034ap-3f);
    vf32 odd = TW_POLYNOMIAL_F(z, 0x1.5556f4p-2f, 0x1.98d2c8p-3f, 0x1.318504p-3f, 0x1.65c458p-4f);
    vf32 natural = tw_vfma_f32(tw_vfma_f32(odd, r, even), z, r);
    return base_two ? tw_vfma_f32(natural, TW_F(0x1.715476p0f), e) : tw_vfma_f32(e, TW_F(0x1.62e43p-1f), natural);
}

TW_APART vf32 tw_vany_log_f32(vf32 x, bool base_two)
{
    vbool tiny = tw_vlt_f32(x, TW_F(0x1p-126f));
    vu32 shift = tw_vkeep_i32(tiny, tw_vsplat_i32(-23));
    return tw_vlog_limits_f32(x, tw_vnormal_log_f32(tw_vselect_f32(tiny, x * 0x1p23f, x), shift, base_two));
}

TW_FUNCTION vf32 tw_vlogarithm_f32(vf32 x, bool base_two)
{
    // The sum makes infinity, NaN and most negative values negative, and leaves the rest that are not normal small.
    if (TW_RARELY(tw_vbits(tw_vlt_i32((vu32)x + 0x00800000, tw_vsplat_i32(0x01000000)))))
        return tw_vany_log_f32(x, base_two);
    return tw_vnormal_log_f32(x, (vu32){0}, base_two);
}

#define tw_vlog_f32(x) tw_vlogarithm_f32(x, 0)
#define tw_vlog2_f32(x) tw_vlogarithm_f32(x, 1)

#define tw_vshort_log10(x) (tw_vshort_log2(x) * 0x1.34413509f79ffp-2)
#define tw_vlog10_f32(x) tw_vlog_limits_f32(x, TW_IN_DOUBLE(tw_vshort_log10, x))

#define tw_vshort_log1p(x) (tw_vshort_log2(1 + (x)) * 0x1.62e42fefa39efp-1)
static inline vf32 tw_vlog1p_f32(vf32 x)
{
    vf32 result = tw_vlog_limits_f32(1 + x, TW_IN_DOUBLE(tw_vshort_log1p, x));
    return tw_vselect_f32(tw_vlt_f32(tw_vabs_f32(x), TW_F(0x1p-26f)), x, result);
}

#define tw_vasinh_f32(x) TW_IN_DOUBLE(tw_vasinh_f64, x)
#define tw_vacosh_f32(x) TW_IN_DOUBLE(tw_vacosh_f64, x)
#define tw_vatanh_f32(x) TW_IN_DOUBLE(tw_vatanh_f64, x)

// ---- Powers and roots. Going through double makes exact what can be, such as 10 cubed. ----

// `result` is right for the magnitude of x, where that and y are finite and x is not 0.
TW_APART vf32 tw_vpow_limits_f32(vf32 x, vf32 y, vf32 result)
{
    vf32 size = tw_vabs_f32(x);
    vbool zero = tw_veq_f32(x, TW_F(0.0f)), infinite = tw_veq_f32(size, TW_INFINITY_F);
    vbool fraction = tw_vne_f32(tw_vrint_f32(y), y);
    vbool odd = tw_vne_f32(tw_vrint_f32(y * 0.5f), y * 0.5f) & tw_vnot_bool(fraction);
    result = tw_vselect_f32(zero | infinite, tw_vkeep_f32(zero ^ tw_vlt_f32(TW_F(0.0f), y), TW_INFINITY_F), result);
    result = tw_vselect_f32(tw_veq_f32(size, TW_F(1.0f)), size, result);
    result = tw_vflip_f32(result, tw_vkeep_i32(odd, tw_vsign_f32(x)));
    vbool complex = tw_vlt_f32(x, TW_F(0.0f)) & fraction & tw_vnot_bool(infinite);
    result = tw_vselect_f32(complex | tw_vne_f32(x, x) | tw_vne_f32(y, y), TW_NAN_F, result);
    return tw_vselect_f32(tw_veq_f32(x, TW_F(1.0f)) | tw_veq_f32(y, TW_F(0.0f)), TW_F(1.0f), result);
}

static inline vf32 tw_vpow_f32(vf32 x, vf32 y)
{
    vf32 size = tw_vabs_f32(x);
    hf64 lo = tw_vshort_log2(tw_vlow_doubles(size)) * tw_vlow_doubles(y);
    hf64 hi = tw_vshort_log2(tw_vhigh_doubles(size)) * tw_vhigh_doubles(y);
    vf32 result = tw_vfconv_f32_f64(tw_vshort_exp2(lo), tw_vshort_exp2(hi));
    vbool usual = tw_vlt_f32(TW_F(0.0f), x) & tw_vlt_f32(x + tw_vabs_f32(y), TW_INFINITY_F);
    return TW_USUALLY(tw_vbits(usual) == TW_ALL_LANES) ? result : tw_vpow_limits_f32(x, y, result);
}

static inline vf32 tw_vcbrt_f32(vf32 x)
{
    vf32 size = tw_vabs_f32(x), root = tw_vflip_f32(TW_IN_DOUBLE(tw_vshort_cbrt, size), tw_vsign_f32(x));
    return tw_vselect_f32(tw_vlt_f32(TW_F(0.0f), size) & tw_vlt_f32(size, TW_INFINITY_F), root, x);
}

TW_FUNCTION hf64 tw_vshort_hypot(hf64 x, hf64 y)
{
    return tw_vsqrt_f64(tw_vfma_f64(x, x, y * y));
}

TW_FUNCTION vf32 tw_vhypot_f32(vf32 x, vf32 y)
{
    vf32 length = tw_vfconv_f32_f64(tw_vshort_hypot(tw_vlow_doubles(x), tw_vlow_doubles(y)),
                                    tw_vshort_hypot(tw_vhigh_doubles(x), tw_vhigh_doubles(y)));
    vbool infinite = tw_veq_f32(tw_vabs_f32(x), TW_INFINITY_F) | tw_veq_f32(tw_vabs_f32(y), TW_INFINITY_F);
    return tw_vselect_f32(infinite, TW_INFINITY_F, length);
}

#define tw_vrsqrt_f32(x) (1 / tw_vsqrt_f32(x))

TW_DEFINE_FMOD(tw_vfmod_f32, vf32, vu32, tw_vabs_f32, tw_vsign_f32, tw_vfloor_f32, tw_vfma_f32, tw_vkeep_f32,
               tw_vlt_f32, tw_vbits, TW_ALL_LANES, 0x1p23f)

// ---- Circular functions ----

// Three floats hold enough of pi for smaller angles.
#define tw_vhuge_angles_f32(size) tw_vbits(tw_vlt_f32(TW_F(0x1p17f), size))
TW_DEFINE_REPAIR(tw_vrepair_sin_f32, vf32, tw_libm_sin(x[l]))
TW_DEFINE_REPAIR(tw_vrepair_cos_f32, vf32, tw_libm_cos(x[l]))
TW_DEFINE_REPAIR(tw_vrepair_tan_f32, vf32, tw_libm_tan(x[l]))

// x - n pi
TW_FUNCTION vf32 tw_vreduce_pi_f32(vf32 x, vf32 n)
{
    x = tw_vfma_f32(n, TW_F(0x1.777a5cp-24f), tw_vfma_f32(n, TW_F(-0x1.921fb6p1f), x));
    return tw_vfma_f32(n, TW_F(0x1.ee59dap-49f), x);
}

// Never above 1 in size.
TW_FUNCTION vf32 tw_vreduced_sin_f32(vf32 r)
{
    vf32 z = r * r, rest = TW_POLYNOMIAL_F(z, -0x1.55554ap-3f, 0x1.110e86p-7f, -0x1.9f613ap-13f, 0x1.5ce724p-19f);
    return tw_vclamp_f32(tw_vfma_f32(r * z, rest, r), -1, 1);
}

TW_FUNCTION vf32 tw_vsin_f32(vf32 x)
{
    vf32 size = tw_vabs_f32(x), turns = tw_vfma_f32(size, TW_F(0x1.45f306p-2f), TW_F(0x1.8p23f));
    vf32 result = tw_vreduced_sin_f32(tw_vreduce_pi_f32(size, turns - 0x1.8p23f));
    result = tw_vflip_f32(result, (vu32)turns << 31 ^ tw_vsign_f32(x));
    u32 huge = tw_vhuge_angles_f32(size);
    return TW_RARELY(huge) ? tw_vrepair_sin_f32(result, huge, x, x) : result;
}

TW_FUNCTION vf32 tw_vcos_f32(vf32 x)
{
    vf32 size = tw_vabs_f32(x), turns = tw_vfma_f32(size, TW_F(0x1.45f306p-2f), TW_F(0.5f)) + 0x1.8p23f;
    vf32 result = tw_vreduced_sin_f32(tw_vreduce_pi_f32(size, turns - 0x1.8p23f - 0.5f));
    result = tw_vflip_f32(result, (vu32)turns << 31);
    u32 huge = tw_vhuge_angles_f32(size);
    return TW_RARELY(huge) ? tw_vrepair_cos_f32(result, huge, x, x) : result;
}

TW_FUNCTION vf32 tw_vtan_f32(vf32 x)
{
    vf32 size = tw_vabs_f32(x), quarters = tw_vfma_f32(size, TW_F(0x1.45f306p-1f), TW_F(0x1.8p23f));
    vf32 r = tw_vreduce_pi_f32(size, (quarters - 0x1.8p23f) * 0.5f), z = r * r;
    vf32 rest = TW_POLYNOMIAL_F(z, 0x1.5554b8p-2f, 0x1.11359ep-3f, 0x1.b485e4p-5f, 0x1.978edp-6f, 0x1.3b747ep-9f,
                                0x1.415786p-7f);
    vf32 result = tw_vfma_f32(r * z, rest, r);
    result = tw_vselect_f32(tw_veq_i32((vu32)quarters << 31, (vu32){0}), result, -1 / result);
    result = tw_vflip_f32(result, tw_vsign_f32(x));
    u32 huge = tw_vhuge_angles_f32(size);
    return TW_RARELY(huge) ? tw_vrepair_tan_f32(result, huge, x, x) : result;
}

#define TW_HALF_PI_F 0x1.921fb6p0f

TW_FUNCTION vf32 tw_vatan2_f32(vf32 y, vf32 x)
{
    vf32 across = tw_vabs_f32(x), up = tw_vabs_f32(y);
    vf32 t = tw_vquick_min_f32(across, up) / tw_vquick_max_f32(up, across);
    // Two zeros or two infinities have no quotient.
    t = tw_vselect_f32(tw_veq_f32(across, up), tw_vkeep_f32(tw_vne_f32(up, TW_F(0.0f)), TW_F(1.0f)), t);
    vf32 z = t * t, w = z * z;
    vf32 even = TW_POLYNOMIAL_F(w, -0x1.5554dcp-2f, -0x1.230ab4p-3f, -0x1.3554d2p-4f, -0x1.0c282cp-6f);
    vf32 odd = TW_POLYNOMIAL_F(w, 0x1.9978eep-3f, 0x1.b4e02p-4f, 0x1.61fa12p-5f, 0x1.7ecbb6p-9f);
    vf32 angle = tw_vfma_f32(t * z, tw_vfma_f32(odd, z, even), t);
    angle = tw_vselect_f32(tw_vlt_f32(across, up), TW_HALF_PI_F - angle, angle);
    angle = tw_vselect_f32(tw_vlt_i32((vu32)x, (vu32){0}), 2 * TW_HALF_PI_F - angle, angle);
    return tw_vflip_f32(angle, tw_vsign_f32(y));
}

#define tw_vatan_f32(x) tw_vatan2_f32(x, TW_F(1.0f))

// asin(size) up to a half; from there on, which `steep` tells, half of acos(size).
TW_FUNCTION vf32 tw_vreduced_asin_f32(vf32 size, vbool steep)
{
    vf32 z = tw_vselect_f32(steep, tw_vfma_f32(size, TW_F(-0.5f), TW_F(0.5f)), size * size);
    vf32 s = tw_vselect_f32(steep, tw_vsqrt_f32(z), size);
    vf32 rest = TW_POLYNOMIAL_F(z, 0x1.5555c8p-3f, 0x1.330204p-4f, 0x1.747bbep-5f, 0x1.8c3ddcp-6f, 0x1.595ce8p-5f);
    return tw_vfma_f32(s * z, rest, s);
}

TW_FUNCTION vf32 tw_vasin_f32(vf32 x)
{
    vbool steep = tw_vlt_f32(TW_F(0.5f), tw_vabs_f32(x));
    vf32 angle = tw_vreduced_asin_f32(tw_vabs_f32(x), steep);
    angle = tw_vselect_f32(steep, tw_vfma_f32(angle, TW_F(-2.0f), TW_F(TW_HALF_PI_F)), angle);
    return tw_vflip_f32(angle, tw_vsign_f32(x));
}

TW_FUNCTION vf32 tw_vacos_f32(vf32 x)
{
    vbool steep = tw_vlt_f32(TW_F(0.5f), tw_vabs_f32(x));
    vf32 angle = tw_vflip_f32(tw_vreduced_asin_f32(tw_vabs_f32(x), steep), tw_vsign_f32(x));
    vf32 start = tw_vkeep_f32(tw_vlt_f32(x, TW_F(0.0f)), TW_F(2 * TW_HALF_PI_F));
    return tw_vselect_f32(steep, tw_vfma_f32(angle, TW_F(2.0f), start), TW_HALF_PI_F - angle);
}

// ---- The error function ----

TW_FUNCTION vf32 tw_verf_f32(vf32 x)
{
    vf32 size = tw_vquick_min_f32(TW_F(4.0f), tw_vabs_f32(x)), z = size * size, w = z * z;
    vf32 even = TW_POLYNOMIAL_F(w, 0x1.06eba8p-3f, 0x1.ce2ce6p-4f, 0x1.53f224p-8f, 0x1.4771fcp-14f);
    vf32 odd = TW_POLYNOMIAL_F(w, -0x1.81273ep-2f, -0x1.b7f71ap-6f, -0x1.a3515ep-11f);
    vf32 near = tw_vfma_f32(size, tw_vfma_f32(odd, z, even), size);
    // From 1 on, the polynomial is log2(erfc).
    vf32 t = size - 1, u = t * t;
    even = TW_POLYNOMIAL_F(u, -0x1.558eaep1f, -0x1.376612p0f, 0x1.c93ac2p-7f, 0x1.9e1d98p-13f);
    odd = TW_POLYNOMIAL_F(u, -0x1.e75308p1f, -0x1.e9145ep-5f, -0x1.3864bcp-9f);
    vf32 far = 1 - tw_vexp2_f32(tw_vfma_f32(odd, t, even));
    return tw_vflip_f32(tw_vselect_f32(tw_vlt_f32(size, TW_F(1.0f)), near, far), tw_vsign_f32(x));
}

// erfc(a) (1 + 2a) e^(a^2) stays near 1, and is a polynomial in a / (a + 2).
TW_FUNCTION vf32 tw_verfc_f32(vf32 x)
{
    vf32 a = tw_vquick_min_f32(TW_F(10.1f), tw_vabs_f32(x)), t = a / (a + 2), z = t * t;
    vf32 rest = tw_vfma_f32(TW_POLYNOMIAL_F(z, 0x1.67907ep-5f, 0x1.9f00f8p-1f, 0x1.9e61f8p-6f), t,
                            TW_POLYNOMIAL_F(z, -0x1.fa69a6p-2f, -0x1.40dbb6p-1f, -0x1.422a92p-2f));
    rest = tw_vfma_f32(tw_vfma_f32(rest, t, TW_F(0x1.1c9446p-1f)), t, TW_F(0x1.ab4524p0f));
    rest = tw_vfma_f32(tw_vfma_f32(rest, t, TW_F(-0x1.a44f9ep1f)), t, TW_F(0x1.be44f4p0f));
    vf32 ratio = tw_vfma_f32(rest, t, TW_F(1.0f)) / tw_vfma_f32(a, TW_F(2.0f), TW_F(1.0f));
    vf32 square = a * a, n, r = tw_vreduce_ln2_f32(-square, &n) - tw_vfma_f32(a, a, -square);
    vf32 result = tw_vscale_f32(tw_vfma_f32(tw_vreduced_expm1_f32(r), ratio, ratio), n);
    return tw_vselect_f32(tw_vlt_f32(x, TW_F(0.0f)), 2 - result, result);
}
