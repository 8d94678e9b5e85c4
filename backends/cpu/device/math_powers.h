// Powers, roots and remainders of doubles. A result that a double can hold, such as 10 cubed, comes out exact, since
// these work with sums of two doubles on the way.

typedef struct {
    hf64 high, low;
} tw_vlong;

// `a` is 0, or no less in size than `b`.
TW_FUNCTION tw_vlong tw_vlong_sum(hf64 a, hf64 b, hf64 rest)
{
    hf64 sum = a + b;
    return (tw_vlong){sum, a - sum + b + rest};
}

TW_FUNCTION tw_vlong tw_vlong_product(hf64 a, hf64 b, hf64 rest)
{
    hf64 product = a * b;
    return (tw_vlong){product, tw_vfma_f64(a, b, -product) + rest};
}

// Good to 64 bits, for a positive, normal x. With s = r / (2 + r), log(1 + r) is 2s + s^3 (2/3 + 2/5 s^2 + ...).
TW_FUNCTION tw_vlong tw_vlong_log(hf64 x)
{
    hf64 e, r = tw_vreduce_log_f64(x, &e);
    tw_vlong divisor = tw_vlong_sum(TW_D(2.0), r, -TW_D(0.0));
    hf64 inverse = 1 / divisor.high, s = r * inverse;
    hf64 s_low = tw_vfma_f64(-s, divisor.low, tw_vfma_f64(-s, divisor.high, r)) * inverse;
    tw_vlong square = tw_vlong_product(s, s, -TW_D(0.0)), cube = tw_vlong_product(square.high, s, square.low * s);
    hf64 z = square.high, w = z * z * (z * z);
    hf64 rest = tw_vweave_f64(
        z, TW_POLYNOMIAL_D(w, 2.0 / 5, 2.0 / 13, 2.0 / 21), TW_POLYNOMIAL_D(w, 2.0 / 7, 2.0 / 15, 2.0 / 23),
        TW_POLYNOMIAL_D(w, 2.0 / 9, 2.0 / 17, 2.0 / 25), TW_POLYNOMIAL_D(w, 2.0 / 11, 2.0 / 19, 2.0 / 27));
    tw_vlong factor = tw_vlong_sum(TW_D(2.0 / 3), z * rest, TW_D(0x1p-53 / 3));
    tw_vlong tail =
        tw_vlong_product(cube.high, factor.high, tw_vfma_f64(cube.low, factor.high, cube.high * factor.low));
    // The slope of the whole series is 2 / (1 - s^2).
    hf64 low = tw_vfma_f64(s_low, TW_POLYNOMIAL_D(z, 2.0, 2.0, 2.0), tail.low);
    tw_vlong series = tw_vlong_sum(s + s, tail.high, tw_vfma_f64(e, TW_D(0x1.ef35793c7673p-45), low));
    // The first part of ln 2 is so short that its product is exact.
    return tw_vlong_sum(e * 0x1.62e42fefa38p-1, series.high, series.low);
}

// e to the power of x times y.
TW_FUNCTION hf64 tw_vlong_exp(tw_vlong x, hf64 y)
{
    tw_vlong power = tw_vlong_product(x.high, y, x.low * y);
    hf64 high = tw_vclamp_f64(power.high, -1418, 710), low = tw_vkeep_f64(tw_veq_f64(high, power.high), power.low);
    hf64 rounded = tw_vfma_f64(high, TW_D(0x1.71547652b82fep0), TW_D(TW_ROUNDER_D)), n = rounded - TW_ROUNDER_D;
    tw_vlong r = tw_vlong_sum(tw_vfma_f64(n, TW_D(-0x1.62e42fefa39efp-1), high),
                              tw_vfma_f64(n, TW_D(-0x1.abc9e3b39803fp-56), low), -TW_D(0.0));
    tw_vlong sum = tw_vlong_sum(TW_D(1.0), r.high, tw_vexp_tail_f64(r.high, tw_vfma_f64(r.low, r.high, r.low)));
    return tw_vscale_f64(sum.high + sum.low, rounded);
}

TW_FUNCTION hf64 tw_vexp10_f64(hf64 x)
{
    return tw_vlong_exp((tw_vlong){TW_D(0x1.26bb1bbb55516p1), TW_D(-0x1.f48ad494ea3e9p-53)}, x);
}

TW_DEFINE_REPAIR(tw_vrepair_pow_f64, hf64, tw_libm_pow(x[l], y[l]))

// `result` is right for the magnitude of x, where that is normal and y is finite.
TW_APART hf64 tw_vpow_limits_f64(hf64 x, hf64 y, hf64 result)
{
    hf64 size = tw_vabs_f64(x);
    hbool negative = tw_vlt_f64(x, TW_D(0.0)), vanishes = tw_veq_f64(x, TW_D(0.0)) & tw_vlt_f64(TW_D(0.0), y);
    hbool fraction = tw_vne_f64(tw_vrint_f64(y), y);
    hbool odd = tw_veq_f64(tw_vrint_f64(y), y) & tw_vne_f64(tw_vrint_f64(y * 0.5), y * 0.5);
    result = tw_vflip_f64(tw_vselect_f64(vanishes, size, result), tw_vkeep_i64(odd, tw_vsign_f64(x)));
    result = tw_vselect_f64(negative & fraction, TW_NAN_D, result);
    hbool normal = tw_vle_f64(TW_D(0x1p-1022), size) & tw_vlt_f64(size + tw_vabs_f64(y), TW_INFINITY_D);
    u32 hard = tw_vbits_half(normal | vanishes) ^ TW_ALL_HALF;
    return TW_RARELY(hard) ? tw_vrepair_pow_f64(result, hard, x, y) : result;
}

static inline hf64 tw_vpow_f64(hf64 x, hf64 y)
{
    hf64 result = tw_vlong_exp(tw_vlong_log(tw_vabs_f64(x)), y);
    hbool usual = tw_vle_f64(TW_D(0x1p-1022), x) & tw_vlt_f64(x + tw_vabs_f64(y), TW_INFINITY_D);
    return TW_USUALLY(tw_vbits_half(usual) == TW_ALL_HALF) ? result : tw_vpow_limits_f64(x, y, result);
}

TW_DEFINE_REPAIR(tw_vrepair_cbrt_f64, hf64, tw_libm_cbrt(x[l]))

// One step of Newton's method, for a size from which a power of 8 is taken out.
static inline hf64 tw_vcbrt_f64(hf64 x)
{
    hf64 size = tw_vabs_f64(x), e;
    tw_vreduce_log_f64(size, &e);
    hu64 third = (hu64)tw_vfma_f64(e, TW_D(1.0 / 3), TW_D(0x1.8p52)) << 52;
    hf64 small = (hf64)((hu64)size - 3 * third), root = tw_vshort_cbrt(small);
    tw_vlong square = tw_vlong_product(root, root, -TW_D(0.0));
    root += tw_vfma_f64(-square.low, root, tw_vfma_f64(-square.high, root, small)) / (3 * square.high);
    hbool zero = tw_veq_f64(x, TW_D(0.0));
    root = tw_vselect_f64(zero, x, tw_vflip_f64((hf64)((hu64)root + third), tw_vsign_f64(x)));
    u32 hard =
        tw_vbits_half(zero | (tw_vle_f64(TW_D(0x1p-1022), size) & tw_vlt_f64(size, TW_INFINITY_D))) ^ TW_ALL_HALF;
    return TW_RARELY(hard) ? tw_vrepair_cbrt_f64(root, hard, x, x) : root;
}

TW_DEFINE_REPAIR(tw_vrepair_hypot_f64, hf64, tw_libm_hypot(x[l], y[l]))

// The library has the lanes whose squares overflow or lose bits.
TW_FUNCTION hf64 tw_vhypot_f64(hf64 x, hf64 y)
{
    hf64 a = tw_vabs_f64(x), b = tw_vabs_f64(y), large = tw_vquick_max_f64(a, b), small = tw_vquick_min_f64(b, a);
    hf64 sum = tw_vfma_f64(large, large, small * small), length = tw_vsqrt_f64(sum);
    hbool usual = (tw_vle_f64(TW_D(0x1p-900), sum) & tw_vlt_f64(sum, TW_INFINITY_D)) | tw_veq_f64(a + b, TW_D(0.0));
    u32 hard = tw_vbits_half(usual) ^ TW_ALL_HALF;
    return TW_RARELY(hard) ? tw_vrepair_hypot_f64(length, hard, x, y) : length;
}

#define tw_vrsqrt_f64(x) (1 / tw_vsqrt_f64(x))

TW_DEFINE_FMOD(tw_vfmod_f64, hf64, hu64, tw_vabs_f64, tw_vsign_f64, tw_vfloor_f64, tw_vfma_f64, tw_vkeep_f64,
               tw_vlt_f64, tw_vbits_half, TW_ALL_HALF, 0x1p52)
