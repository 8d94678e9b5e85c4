// math.h on halves of doubles, in the manner of math_float.h.

#define TW_D(constant) TW_LIKE((hf64){0}, constant)
#define TW_POLYNOMIAL_D(x, ...) TW_HORNER(tw_vfma_f64, x, __VA_ARGS__)
#define TW_INFINITY_D TW_D(__builtin_inf())
#define TW_NAN_D TW_D(__builtin_nan(""))
#define tw_vflip_f64(x, sign) ((hf64)((hu64)(x) ^ (sign)))

// A NaN stays one.
TW_FUNCTION hf64 tw_vclamp_f64(hf64 x, f64 low, f64 high)
{
    return tw_vquick_min_f64(tw_vsplat_f64(high), tw_vquick_max_f64(tw_vsplat_f64(low), x));
}

// A long polynomial in x, from the four polynomials in x^4 that hold every fourth term.
TW_FUNCTION hf64 tw_vweave_f64(hf64 x, hf64 a, hf64 b, hf64 c, hf64 d)
{
    return tw_vfma_f64(tw_vfma_f64(tw_vfma_f64(d, x, c), x, b), x, a);
}

// ---- Exponentials ----

// Adding it rounds a value to a whole number n, and leaves n + 2046 in the low bits.
#define TW_ROUNDER_D (0x1.8p52 + 2046)

// x * 2^n, for n from -2046 to 2046.
TW_FUNCTION hf64 tw_vscale_f64(hf64 x, hf64 n_and_rounder)
{
    hu64 first = (hu64)n_and_rounder >> 1 << 52;
    return x * (hf64)first * (hf64)(((hu64)n_and_rounder << 52) - first);
}

// x - n ln 2, for the nearest n.
TW_FUNCTION hf64 tw_vreduce_ln2_f64(hf64 x, hf64 *n_and_rounder)
{
    *n_and_rounder = tw_vfma_f64(x, TW_D(0x1.71547652b82fep0), TW_D(TW_ROUNDER_D));
    hf64 n = *n_and_rounder - TW_ROUNDER_D;
    return tw_vfma_f64(n, TW_D(-0x1.abc9e3b39803fp-56), tw_vfma_f64(n, TW_D(-0x1.62e42fefa39efp-1), x));
}

// e^r - 1 - r + rest
TW_FUNCTION hf64 tw_vexp_tail_f64(hf64 r, hf64 rest)
{
    hf64 z = r * r;
    hf64 even = TW_POLYNOMIAL_D(z, 0x1.0000000000005p-1, 0x1.5555555552261p-5, 0x1.6c16c17ef4252p-10,
                                0x1.a019a720528dp-16, 0x1.28a232e658dep-22);
    hf64 odd = TW_POLYNOMIAL_D(z, 0x1.5555555555539p-3, 0x1.111111111909ep-7, 0x1.a01a0174daab1p-13,
                               0x1.71de884aa689fp-19, 0x1.ae6baa826e72bp-26);
    return tw_vfma_f64(tw_vfma_f64(odd, r, even), z, rest);
}

TW_FUNCTION hf64 tw_vreduced_expm1_f64(hf64 r)
{
    return tw_vexp_tail_f64(r, r);
}

TW_FUNCTION hf64 tw_vexp_f64(hf64 x)
{
    hf64 n, r = tw_vreduce_ln2_f64(tw_vclamp_f64(x, -1418, 710), &n);
    return tw_vscale_f64(1 + tw_vreduced_expm1_f64(r), n);
}

TW_FUNCTION hf64 tw_vexp2_f64(hf64 x)
{
    x = tw_vclamp_f64(x, -2046, 1025);
    hf64 n = x + TW_ROUNDER_D;
    return tw_vscale_f64(1 + tw_vreduced_expm1_f64((x - (n - TW_ROUNDER_D)) * 0x1.62e42fefa39efp-1), n);
}

// (e^x - 1) / 2^shift, for x from -40 to 710.
TW_FUNCTION hf64 tw_vshifted_expm1_f64(hf64 x, u32 shift)
{
    hf64 n, r = tw_vreduce_ln2_f64(x, &n), power = (hf64)(((hu64)n - (1023 + shift)) << 52);
    return tw_vfma_f64(tw_vreduced_expm1_f64(r), power, power - (shift ? 0.5 : 1.0));
}

TW_FUNCTION hf64 tw_vexpm1_f64(hf64 x)
{
    hf64 result = 2 * tw_vshifted_expm1_f64(tw_vclamp_f64(x, -40, 710), 1);
    return tw_vselect_f64(tw_vlt_f64(tw_vabs_f64(x), TW_D(0x1p-60)), x, result);
}

TW_FUNCTION hf64 tw_vtanh_f64(hf64 x)
{
    hf64 e = tw_vshifted_expm1_f64(tw_vquick_min_f64(TW_D(40.0), tw_vabs_f64(x + x)), 0);
    return tw_vflip_f64(e / (e + 2), tw_vsign_f64(x));
}

// Past 709, the exponential overflows before these do.
TW_DEFINE_REPAIR(tw_vrepair_sinh_f64, hf64, tw_libm_sinh(x[l]))
TW_DEFINE_REPAIR(tw_vrepair_cosh_f64, hf64, tw_libm_cosh(x[l]))

TW_FUNCTION hf64 tw_vsinh_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), half = tw_vshifted_expm1_f64(size, 1);
    hf64 result = tw_vflip_f64(half + half / tw_vfma_f64(half, TW_D(2.0), TW_D(1.0)), tw_vsign_f64(x));
    result = tw_vselect_f64(tw_vlt_f64(size, TW_D(0x1p-60)), x, result);
    u32 huge = tw_vbits_half(tw_vlt_f64(TW_D(709.0), size));
    return TW_RARELY(huge) ? tw_vrepair_sinh_f64(result, huge, x, x) : result;
}

TW_FUNCTION hf64 tw_vcosh_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), e = tw_vexp_f64(size), result = tw_vfma_f64(e, TW_D(0.5), 0.5 / e);
    u32 huge = tw_vbits_half(tw_vlt_f64(TW_D(709.0), size));
    return TW_RARELY(huge) ? tw_vrepair_cosh_f64(result, huge, x, x) : result;
}

// ---- Logarithms ----

// The r for which a positive, normal x is 2^e (1 + r), with 1 + r within a factor of root 2 of 1.
TW_FUNCTION hf64 tw_vreduce_log_f64(hf64 x, hf64 *e)
{
    hu64 moved = (hu64)x + (0x3ff0000000000000 - 0x3fe6a09e667f3bcd);
    *e = (hf64)(moved >> 52 | TW_TWO_TO_52) - (0x1p52 + 1023);
    return (hf64)((moved & 0xfffffffffffff) + 0x3fe6a09e667f3bcd) - 1;
}

// The logarithm of x / 2^shift to base 2, 10, or e for 0. log(1 + r) is 2 atanh(s), and 2s is r - rs.
TW_FUNCTION hf64 tw_vnormal_log_f64(hf64 x, hf64 shift, int base)
{
    hf64 e, r = tw_vreduce_log_f64(x, &e), s = r / (2 + r), z = s * s, w = z * z;
    hf64 even =
        TW_POLYNOMIAL_D(w, 0x1.5555555555592p-1, 0x1.24924941e24cp-2, 0x1.74663d2526a9p-3, 0x1.2f03ffb196e01p-3);
    hf64 odd = TW_POLYNOMIAL_D(w, 0x1.999999997ff0dp-2, 0x1.c71c521361affp-3, 0x1.39a1e287d8108p-3);
    hf64 natural = tw_vfma_f64(s, tw_vfma_f64(tw_vfma_f64(odd, z, even), z, -r), r);
    e -= shift;
    if (base == 10)
        return tw_vfma_f64(e, TW_D(0x1.34413509f79ffp-2),
                           tw_vfma_f64(natural, TW_D(0x1.bcb7b1526e50ep-2), e * -0x1.9dc1da994fd21p-59));
    return base ? tw_vfma_f64(natural, TW_D(0x1.71547652b82fep0), e)
                : tw_vfma_f64(e, TW_D(0x1.62e42fefa39efp-1), natural);
}

TW_APART hf64 tw_vany_log_f64(hf64 x, int base)
{
    hbool tiny = tw_vlt_f64(x, TW_D(0x1p-1022));
    hf64 result = tw_vnormal_log_f64(tw_vselect_f64(tiny, x * 0x1p52, x), tw_vkeep_f64(tiny, TW_D(52.0)), base);
    hf64 below = tw_vselect_f64(tw_veq_f64(x, TW_D(0.0)), -TW_INFINITY_D, TW_NAN_D);
    result = tw_vselect_f64(tw_vlt_f64(x, TW_INFINITY_D), result, x);
    return tw_vselect_f64(tw_vle_f64(x, TW_D(0.0)), below, result);
}

TW_FUNCTION hf64 tw_vlogarithm_f64(hf64 x, int base)
{
    if (TW_RARELY(tw_vbits_half(tw_vle_f64(TW_D(0x1p-1022), x) & tw_vlt_f64(x, TW_INFINITY_D)) != TW_ALL_HALF))
        return tw_vany_log_f64(x, base);
    return tw_vnormal_log_f64(x, (hf64){0}, base);
}

#define tw_vlog_f64(x) tw_vlogarithm_f64(x, 0)
#define tw_vlog2_f64(x) tw_vlogarithm_f64(x, 2)
#define tw_vlog10_f64(x) tw_vlogarithm_f64(x, 10)

// Makes up for what the sum has rounded away.
static inline hf64 tw_vlog1p_f64(hf64 x)
{
    hf64 sum = 1 + x, lost = (x - (sum - 1)) / sum;
    hf64 result = tw_vlog_f64(sum) + tw_vkeep_f64(tw_veq_f64(lost, lost), lost);
    return tw_vselect_f64(tw_veq_f64(sum, TW_D(1.0)), x, result);
}

// log(1 + x), or log(2 size) where the square of `size` in x may have overflowed.
TW_FUNCTION hf64 tw_varea_f64(hf64 size, hf64 x)
{
    hbool huge = tw_vlt_f64(TW_D(0x1p100), size);
    return tw_vlog1p_f64(tw_vselect_f64(huge, size, x)) + tw_vkeep_f64(huge, TW_D(0x1.62e42fefa39efp-1));
}

TW_FUNCTION hf64 tw_vasinh_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), root = tw_vsqrt_f64(tw_vfma_f64(x, x, TW_D(1.0)));
    return tw_vflip_f64(tw_varea_f64(size, tw_vfma_f64(size, size / (1 + root), size)), tw_vsign_f64(x));
}

TW_FUNCTION hf64 tw_vacosh_f64(hf64 x)
{
    hf64 t = x - 1, result = tw_varea_f64(x, t + tw_vsqrt_f64(tw_vfma_f64(t, t, t + t)));
    return tw_vselect_f64(tw_vlt_f64(x, TW_D(1.0)), TW_NAN_D, result);
}

TW_FUNCTION hf64 tw_vatanh_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), twice = size + size;
    hf64 result = 0.5 * tw_vlog1p_f64(tw_vfma_f64(twice, size / (1 - size), twice));
    return tw_vflip_f64(tw_vselect_f64(tw_vlt_f64(TW_D(1.0), size), TW_NAN_D, result), tw_vsign_f64(x));
}

// ---- Good to 34 bits, for float functions that need more than a float holds on the way ----

// x is positive and normal.
TW_FUNCTION hf64 tw_vshort_log2(hf64 x)
{
    hf64 e, r = tw_vreduce_log_f64(x, &e), s = r / (2 + r), z = s * s, w = z * z;
    hf64 even = TW_POLYNOMIAL_D(w, 0x1.71547652befa2p1, 0x1.27778175c983ap-1, 0x1.5cf63fa5800ep-2);
    return tw_vfma_f64(s, tw_vfma_f64(TW_POLYNOMIAL_D(w, 0x1.ec709d10c0e4bp-1, 0x1.a58ccb93f35fbp-2), z, even), e);
}

TW_FUNCTION hf64 tw_vshort_exp2(hf64 x)
{
    x = tw_vclamp_f64(x, -1023, 129);
    hf64 n = x + (0x1.8p52 + 1023), r = x - (n - (0x1.8p52 + 1023)), z = r * r, power = (hf64)((hu64)n << 52);
    hf64 even =
        TW_POLYNOMIAL_D(z, 0x1.62e42ff0e1906p-1, 0x1.c6b08ac053121p-5, 0x1.5d8a863f77631p-10, 0x1.fde58e2c7859p-17);
    hf64 odd = TW_POLYNOMIAL_D(z, 0x1.ebfbe0777b9bap-3, 0x1.3b29f3a94fd34p-7, 0x1.445c79ebc633ep-13);
    return tw_vfma_f64(tw_vfma_f64(odd, r, even), r * power, power);
}

#define tw_vshort_cbrt(x) tw_vshort_exp2(tw_vshort_log2(x) * (1.0 / 3))

// Near 0 the difference would cancel.
TW_FUNCTION hf64 tw_vshort_sinh(hf64 x)
{
    hf64 size = tw_vabs_f64(x), half = tw_vshort_exp2(tw_vfma_f64(size, TW_D(0x1.71547652b82fep0), TW_D(-1.0)));
    hf64 z = x * x, series = x * TW_POLYNOMIAL_D(z, 1.0, 1.0 / 6, 1.0 / 120);
    return tw_vselect_f64(tw_vlt_f64(size, TW_D(0.0625)), series, tw_vflip_f64(half - 0.25 / half, tw_vsign_f64(x)));
}

TW_FUNCTION hf64 tw_vshort_cosh(hf64 x)
{
    hf64 half = tw_vshort_exp2(tw_vfma_f64(tw_vabs_f64(x), TW_D(0x1.71547652b82fep0), TW_D(-1.0)));
    return half + 0.25 / half;
}

// ---- Circular functions ----

#define tw_vhuge_angles_f64(size) tw_vbits_half(tw_vlt_f64(TW_D(0x1p30), size))
TW_DEFINE_REPAIR(tw_vrepair_sin_f64, hf64, tw_libm_sin(x[l]))
TW_DEFINE_REPAIR(tw_vrepair_cos_f64, hf64, tw_libm_cos(x[l]))
TW_DEFINE_REPAIR(tw_vrepair_tan_f64, hf64, tw_libm_tan(x[l]))

// x - n pi
TW_FUNCTION hf64 tw_vreduce_pi_f64(hf64 x, hf64 n)
{
    x = tw_vfma_f64(n, TW_D(-0x1.1a62633145c07p-53), tw_vfma_f64(n, TW_D(-0x1.921fb54442d18p1), x));
    return tw_vfma_f64(n, TW_D(0x1.f1976b7ed8fbcp-109), x);
}

// sin(x - n pi), never above 1 in size.
TW_FUNCTION hf64 tw_vreduced_sin_f64(hf64 x, hf64 n)
{
    hf64 r = tw_vreduce_pi_f64(x, n), z = r * r, w = z * z;
    hf64 even =
        TW_POLYNOMIAL_D(w, 0x1.11111111110c8p-7, 0x1.71de3a52a081cp-19, 0x1.6123ccfb1b593p-33, 0x1.8832246907ed8p-49);
    hf64 odd = TW_POLYNOMIAL_D(w, -0x1.a01a01a014d6cp-13, -0x1.ae6454d4515d2p-26, -0x1.ae438069f437p-41);
    hf64 rest = tw_vfma_f64(tw_vfma_f64(odd, z, even), z, TW_D(-0x1.5555555555555p-3));
    return tw_vclamp_f64(tw_vfma_f64(r * z, rest, r), -1, 1);
}

TW_FUNCTION hf64 tw_vsin_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), turns = tw_vfma_f64(size, TW_D(0x1.45f306dc9c883p-2), TW_D(0x1.8p52));
    hf64 result = tw_vflip_f64(tw_vreduced_sin_f64(size, turns - 0x1.8p52), (hu64)turns << 63 ^ tw_vsign_f64(x));
    u32 huge = tw_vhuge_angles_f64(size);
    return TW_RARELY(huge) ? tw_vrepair_sin_f64(result, huge, x, x) : result;
}

TW_FUNCTION hf64 tw_vcos_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), turns = tw_vfma_f64(size, TW_D(0x1.45f306dc9c883p-2), TW_D(0.5)) + 0x1.8p52;
    hf64 result = tw_vflip_f64(tw_vreduced_sin_f64(size, turns - 0x1.8p52 - 0.5), (hu64)turns << 63);
    u32 huge = tw_vhuge_angles_f64(size);
    return TW_RARELY(huge) ? tw_vrepair_cos_f64(result, huge, x, x) : result;
}

// Nine steps of Lambert's continued fraction, as one quotient.
TW_FUNCTION hf64 tw_vtan_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), quarters = tw_vfma_f64(size, TW_D(0x1.45f306dc9c883p-1), TW_D(0x1.8p52));
    hf64 r = tw_vreduce_pi_f64(size, (quarters - 0x1.8p52) * 0.5), z = r * r;
    hf64 above = tw_vfma_f64(r * z, TW_POLYNOMIAL_D(z, -7.0 / 51, 1.0 / 255, -2.0 / 69615, 1.0 / 34459425), r);
    hf64 below = TW_POLYNOMIAL_D(z, 1.0, -8.0 / 17, 7.0 / 255, -4.0 / 9945, 1.0 / 765765);
    hbool even = tw_veq_i64((hu64)quarters << 63, (hu64){0});
    hf64 result =
        tw_vflip_f64(tw_vselect_f64(even, above, -below) / tw_vselect_f64(even, below, above), tw_vsign_f64(x));
    u32 huge = tw_vhuge_angles_f64(size);
    return TW_RARELY(huge) ? tw_vrepair_tan_f64(result, huge, x, x) : result;
}

#define TW_HALF_PI_D 0x1.921fb54442d18p0

static inline hf64 tw_vatan2_f64(hf64 y, hf64 x)
{
    hf64 across = tw_vabs_f64(x), up = tw_vabs_f64(y);
    hf64 t = tw_vquick_min_f64(across, up) / tw_vquick_max_f64(up, across);
    t = tw_vselect_f64(tw_veq_f64(across, up), tw_vkeep_f64(tw_vne_f64(up, TW_D(0.0)), TW_D(1.0)), t);
    hf64 z = t * t, w = z * z * (z * z);
    hf64 rest = tw_vweave_f64(z,
                              TW_POLYNOMIAL_D(w, -0x1.5555555555526p-2, -0x1.745d11ab4158dp-4, -0x1.ae5e48876820dp-5,
                                              -0x1.e9f29537cba6dp-6, -0x1.7a24158a1a4cap-9),
                              TW_POLYNOMIAL_D(w, 0x1.999999999555p-3, 0x1.3b136679313e3p-4, 0x1.82da51f877006p-5,
                                              0x1.683403fddbfedp-6, 0x1.b3dd56d99eec3p-11),
                              TW_POLYNOMIAL_D(w, -0x1.249249237e3d7p-3, -0x1.110e5034c5c9p-4, -0x1.59a2b605d2e53p-5,
                                              -0x1.c77ff185cc1fep-7, -0x1.3f1d837ab7869p-13),
                              TW_POLYNOMIAL_D(w, 0x1.c71c717f99a0ep-4, 0x1.e1bb9c26738d3p-5, 0x1.2c2be2a51cf42p-5,
                                              0x1.d7a385eecec6bp-8, 0x1.bbc6f6e3a5479p-17));
    hf64 angle = tw_vfma_f64(t * z, rest, t);
    angle = tw_vselect_f64(tw_vlt_f64(across, up), TW_HALF_PI_D - angle, angle);
    angle = tw_vselect_f64(tw_vlt_i64((hu64)x, (hu64){0}), 2 * TW_HALF_PI_D - angle, angle);
    return tw_vflip_f64(angle, tw_vsign_f64(y));
}

#define tw_vatan_f64(x) tw_vatan2_f64(x, TW_D(1.0))

// asin(size) up to a half; from there on, which `steep` tells, half of acos(size).
TW_FUNCTION hf64 tw_vreduced_asin_f64(hf64 size, hbool steep)
{
    hf64 z = tw_vselect_f64(steep, tw_vfma_f64(size, TW_D(-0.5), TW_D(0.5)), size * size), w = z * z * (z * z);
    hf64 s = tw_vselect_f64(steep, tw_vsqrt_f64(z), size);
    hf64 rest = tw_vweave_f64(z, TW_POLYNOMIAL_D(w, 0x1.555555555539p-3, 0x1.6e89f42772dccp-6, 0x1.abc1ff03d5d64p-8),
                              TW_POLYNOMIAL_D(w, 0x1.333333336e83cp-4, 0x1.1c6be34fe059dp-6, 0x1.3fffc0e3be012p-6),
                              TW_POLYNOMIAL_D(w, 0x1.6db6db4277c8fp-5, 0x1.c6fd9a14b0ad5p-7, -0x1.09e7d7fde229fp-6),
                              TW_POLYNOMIAL_D(w, 0x1.f1c72c39eb5fap-6, 0x1.8ec43db0c7fc4p-7, 0x1.0575af1ae8cbep-5));
    return tw_vfma_f64(s * z, rest, s);
}

static inline hf64 tw_vasin_f64(hf64 x)
{
    hbool steep = tw_vlt_f64(TW_D(0.5), tw_vabs_f64(x));
    hf64 angle = tw_vreduced_asin_f64(tw_vabs_f64(x), steep);
    angle = tw_vselect_f64(steep, tw_vfma_f64(angle, TW_D(-2.0), TW_D(TW_HALF_PI_D)), angle);
    return tw_vflip_f64(angle, tw_vsign_f64(x));
}

static inline hf64 tw_vacos_f64(hf64 x)
{
    hbool steep = tw_vlt_f64(TW_D(0.5), tw_vabs_f64(x));
    hf64 angle = tw_vflip_f64(tw_vreduced_asin_f64(tw_vabs_f64(x), steep), tw_vsign_f64(x));
    hf64 start = tw_vkeep_f64(tw_vlt_f64(x, TW_D(0.0)), TW_D(2 * TW_HALF_PI_D));
    return tw_vselect_f64(steep, tw_vfma_f64(angle, TW_D(2.0), start), TW_HALF_PI_D - angle);
}

// ---- The error function ----

// erfc(a) (1 + 2a) e^(a^2) stays near 1, and is a polynomial in a / (a + 4).
static inline hf64 tw_verfc_f64(hf64 x)
{
    hf64 a = tw_vquick_min_f64(TW_D(27.3), tw_vabs_f64(x)), t = a / (a + 4);
    hf64 u = tw_vfma_f64(t, TW_D(2.0), TW_D(-1.0)), w = u * u * (u * u);
    hf64 rest = tw_vweave_f64(u,
                              TW_POLYNOMIAL_D(w, 0x1.dd2c8b74febf6p-2, 0x1.c0398cb6f1c74p-2, 0x1.63f26055d787ep-7,
                                              -0x1.1ed351e5b8d64p-16, -0x1.a673f46a84109p-20, -0x1.f34f3837f11d4p-26),
                              TW_POLYNOMIAL_D(w, -0x1.7d8f1c4524743p-1, -0x1.00428c8fe9ef8p-2, -0x1.a2bede93918b5p-11,
                                              -0x1.09f161afdbb68p-15, -0x1.51684957344b5p-24, 0x1.dfe3520955bd4p-31),
                              TW_POLYNOMIAL_D(w, 0x1.8d4ecb405c5fap-1, 0x1.e1a95642ffe69p-4, -0x1.77d659b961738p-11,
                                              0x1.36aa2d2e5c3b9p-17, 0x1.e6881b59303d9p-23, 0x1.4493b3830d9c2p-29),
                              TW_POLYNOMIAL_D(w, -0x1.47938f4c730ccp-1, -0x1.625ed09847c97p-5, 0x1.4dcd9f44fbd75p-12,
                                              0x1.22323734470abp-19, -0x1.8184845150292p-28));
    hf64 ratio = tw_vfma_f64(rest, t, TW_D(1.0)) / tw_vfma_f64(a, TW_D(2.0), TW_D(1.0));
    hf64 square = a * a, n, r = tw_vreduce_ln2_f64(-square, &n) - tw_vfma_f64(a, a, -square);
    hf64 result = tw_vscale_f64(tw_vfma_f64(tw_vreduced_expm1_f64(r), ratio, ratio), n);
    return tw_vselect_f64(tw_vlt_f64(x, TW_D(0.0)), 2 - result, result);
}

static inline hf64 tw_verf_f64(hf64 x)
{
    hf64 size = tw_vquick_min_f64(TW_D(6.0), tw_vabs_f64(x)), z = size * size, w = z * z * (z * z);
    hf64 rest =
        tw_vweave_f64(z, TW_POLYNOMIAL_D(w, 0x1.06eba8214db68p-3, 0x1.565bcceed8426p-8, 0x1.b96b4be54d4a4p-20),
                      TW_POLYNOMIAL_D(w, -0x1.812746b03799dp-2, -0x1.c02daeb698bc4p-11, -0x1.5b8c1b6e25358p-23),
                      TW_POLYNOMIAL_D(w, 0x1.ce2f21a03f8b8p-4, 0x1.f9a296a74b6a1p-14, 0x1.d3db34487b4b3p-27),
                      TW_POLYNOMIAL_D(w, -0x1.b82ce311a9741p-6, -0x1.f4c82e06b7ff5p-17, -0x1.a235f64d1158fp-31));
    hf64 result = tw_vfma_f64(size, rest, size);
    hbool far = tw_vle_f64(TW_D(1.0), size);
    if (tw_vbits_half(far))
        result = tw_vselect_f64(far, 1 - tw_verfc_f64(size), result);
    return tw_vflip_f64(result, tw_vsign_f64(x));
}
