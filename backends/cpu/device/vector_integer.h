// Integer arithmetic on vectors, for any processor; see vector.h. C's own operators do the rest.

// tw_vOP_TYPE, from the scalar function.
#define TW_DEFINE_BY_LANE2(name, kind, type, scalar) \
    kind type name(type a, type b) \
    { \
        for (unsigned l = 0; l < sizeof a / sizeof a[0]; l++) \
            a[l] = scalar(a[l], b[l]); \
        return a; \
    }

#define TW_DEFINE_ABS(name, type, with_sign) \
    TW_FUNCTION type name(type a) \
    { \
        type sign = (type)((with_sign)a < 0); \
        return (a ^ sign) - sign; \
    }
TW_DEFINE_ABS(tw_vabs_i32, vu32, vi32)
TW_DEFINE_ABS(tw_vabs_i64, hu64, hi64)

#define TW_DEFINE_CHOICE(name, type, select, a_wins) \
    TW_FUNCTION type name(type a, type b) \
    { \
        return select(a_wins, a, b); \
    }
TW_DEFINE_CHOICE(tw_vmin_i32, vu32, tw_vselect_i32, tw_vlt_i32(a, b))
TW_DEFINE_CHOICE(tw_vmax_i32, vu32, tw_vselect_i32, tw_vlt_i32(b, a))
TW_DEFINE_CHOICE(tw_vumin_i32, vu32, tw_vselect_i32, tw_vult_i32(a, b))
TW_DEFINE_CHOICE(tw_vumax_i32, vu32, tw_vselect_i32, tw_vult_i32(b, a))
TW_DEFINE_CHOICE(tw_vmin_i64, hu64, tw_vselect_i64, tw_vlt_i64(a, b))
TW_DEFINE_CHOICE(tw_vmax_i64, hu64, tw_vselect_i64, tw_vlt_i64(b, a))
TW_DEFINE_CHOICE(tw_vumin_i64, hu64, tw_vselect_i64, tw_vult_i64(a, b))
TW_DEFINE_CHOICE(tw_vumax_i64, hu64, tw_vselect_i64, tw_vult_i64(b, a))

// ---- Products ----

// Whole products of the low 32 bits of each lane, without and with their signs.
TW_FUNCTION hu64 tw_vumul32(hu64 a, hu64 b)
{
    return (a & 0xffffffff) * (b & 0xffffffff);
}

TW_FUNCTION hu64 tw_vmul32(hu64 a, hu64 b)
{
    return (hu64)((hi64)(a << 32) >> 32) * (hu64)((hi64)(b << 32) >> 32);
}

#define TW_ODD_OF_EACH(x, lane) ((lane) % 2 ? (x) + (lane) : (lane) + 1)
#define TW_DEFINE_HIGH_PRODUCT(name, multiply) \
    TW_FUNCTION vu32 name(vu32 a, vu32 b) \
    { \
        vu32 even = (vu32)multiply((hu64)a, (hu64)b), odd = (vu32)multiply((hu64)a >> 32, (hu64)b >> 32); \
        return TW_SHUFFLE(vi32, even, odd, TW_EACH(TW_ODD_OF_EACH, TW_WIDTH)); \
    }
TW_DEFINE_HIGH_PRODUCT(tw_vumulhi_i32, tw_vumul32)

TW_FUNCTION hu64 tw_vumulhi_i64(hu64 a, hu64 b)
{
    hu64 middle = tw_vumul32(a >> 32, b) + (tw_vumul32(a, b) >> 32);
    hu64 other = tw_vumul32(a, b >> 32) + (middle & 0xffffffff);
    return tw_vumul32(a >> 32, b >> 32) + (middle >> 32) + (other >> 32);
}

// Read without its sign, a negative factor is too large by the modulus.
#define TW_DEFINE_SIGNED_HIGH_PRODUCT(name, type, with_sign, without_sign) \
    TW_FUNCTION type name(type a, type b) \
    { \
        return without_sign(a, b) - ((type)((with_sign)a < 0) & b) - ((type)((with_sign)b < 0) & a); \
    }
TW_DEFINE_SIGNED_HIGH_PRODUCT(tw_vmulhi_i32, vu32, vi32, tw_vumulhi_i32)
TW_DEFINE_SIGNED_HIGH_PRODUCT(tw_vmulhi_i64, hu64, hi64, tw_vumulhi_i64)

// ---- Quotients. Below 2^52, a quotient in double never rounds up to the next whole number. ----

TW_FUNCTION vu32 tw_vudiv_i32(vu32 a, vu32 b)
{
    hf64 lo = tw_vutof_f64_i32(a) / tw_vutof_f64_i32(b);
    hf64 hi = tw_vutof_f64_i32(tw_vupper(a)) / tw_vutof_f64_i32(tw_vupper(b));
    return tw_vkeep_i32(tw_vne_i32(b, (vu32){0}), tw_vtrunc_i32_i64(tw_vsmall_ftou(lo), tw_vsmall_ftou(hi)));
}

TW_FUNCTION vu32 tw_vdiv_i32(vu32 a, vu32 b)
{
    vu32 sign = (vu32)((vi32)(a ^ b) >> 31);
    return (tw_vudiv_i32(tw_vabs_i32(a), tw_vabs_i32(b)) ^ sign) - sign;
}

TW_DEFINE_BY_LANE2(tw_vlarge_div_i64, TW_COLD, hu64, tw_div_i64)
TW_DEFINE_BY_LANE2(tw_vlarge_udiv_i64, TW_COLD, hu64, tw_udiv_i64)

#define TW_DEFINE_WIDE_QUOTIENT(name, large) \
    TW_FUNCTION hu64 name(hu64 a, hu64 b) \
    { \
        if (TW_RARELY(tw_vbits_half(tw_veq_i64((a | b) >> 52, (hu64){0})) != TW_ALL_HALF)) \
            return large(a, b); \
        return tw_vkeep_i64(tw_vne_i64(b, (hu64){0}), tw_vsmall_ftou(tw_vsmall_utof(a) / tw_vsmall_utof(b))); \
    }
TW_DEFINE_WIDE_QUOTIENT(tw_vdiv_i64, tw_vlarge_div_i64)
TW_DEFINE_WIDE_QUOTIENT(tw_vudiv_i64, tw_vlarge_udiv_i64)

#define TW_DEFINE_REMAINDER(name, type, divide, keep, differ) \
    TW_FUNCTION type name(type a, type b) \
    { \
        return keep(differ(b, (type){0}), a - divide(a, b) * b); \
    }
TW_DEFINE_REMAINDER(tw_vrem_i32, vu32, tw_vdiv_i32, tw_vkeep_i32, tw_vne_i32)
TW_DEFINE_REMAINDER(tw_vurem_i32, vu32, tw_vudiv_i32, tw_vkeep_i32, tw_vne_i32)
TW_DEFINE_REMAINDER(tw_vrem_i64, hu64, tw_vdiv_i64, tw_vkeep_i64, tw_vne_i64)
TW_DEFINE_REMAINDER(tw_vurem_i64, hu64, tw_vudiv_i64, tw_vkeep_i64, tw_vne_i64)

// ---- Bits ----

TW_FUNCTION vu32 tw_vpopcount_i32(vu32 a)
{
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    return ((a + (a >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

TW_FUNCTION hu64 tw_vpopcount_i64(hu64 a)
{
    hu64 words = (hu64)tw_vpopcount_i32((vu32)a);
    return (words + (words >> 32)) & 127;
}

// From the exponent of a float. With no two ones side by side, the conversion cannot round up to a power of two.
TW_FUNCTION vu32 tw_vclz_i32(vu32 a)
{
    vu32 exponent = (vu32)tw_vitof_f32_i32(a & ~(a >> 1)) >> 23;
    return tw_vmin_i32(158 - exponent, tw_vsplat_i32(32)) & ~(vu32)((vi32)a >> 31);
}

TW_FUNCTION hu64 tw_vclz_i64(hu64 a)
{
    hu64 words = (hu64)tw_vclz_i32((vu32)a), high = words >> 32;
    return high + (words & -(high >> 5) & 63);
}

TW_FUNCTION vu32 tw_vctz_i32(vu32 a)
{
    return 32 - tw_vclz_i32(~a & (a - 1));
}

TW_FUNCTION hu64 tw_vctz_i64(hu64 a)
{
    return 64 - tw_vclz_i64(~a & (a - 1));
}

TW_FUNCTION vu32 tw_vbswap_i32(vu32 a)
{
    return a << 24 | (a << 8 & 0xff0000) | (a >> 8 & 0xff00) | a >> 24;
}

TW_FUNCTION hu64 tw_vbswap_i64(hu64 a)
{
    return (hu64)tw_vbswap_i32((vu32)(a << 32 | a >> 32));
}

// ---- The 16-bit halves of lanes ----

#define tw_vadd_i16(a, b) (a + b)
#define tw_vsub_i16(a, b) (a - b)
#define tw_vmul_i16(a, b) (a * b)
#define tw_vshl_i16(a, count) (a << (int)count)
#define tw_vshr_i16(a, count) (a >> (int)count)
#define tw_vsar_i16(a, count) ((vi16)a >> (int)count)
#define tw_veq_i16(a, b) (a == b)
#define tw_vne_i16(a, b) (a != b)
#define tw_vlt_i16(a, b) ((vi16)a < (vi16)b)
#define tw_vle_i16(a, b) ((vi16)a <= (vi16)b)
#define tw_vult_i16(a, b) (a < b)
#define tw_vule_i16(a, b) (a <= b)

// Both products of a lane's signed halves, summed in the whole lane.
TW_FUNCTION vu16 tw_vfma_i16(vu16 a, vu16 b)
{
    vi32 low = ((vi32)((vu32)a << 16) >> 16) * ((vi32)((vu32)b << 16) >> 16);
    return (vu16)((vu32)low + (vu32)(((vi32)a >> 16) * ((vi32)b >> 16)));
}

#define TW_CHOOSE_HALVES(mask, a, b) (b ^ ((vu16)mask & (a ^ b)))
#define tw_vmin_i16(a, b) TW_CHOOSE_HALVES(tw_vlt_i16(a, b), a, b)
#define tw_vmax_i16(a, b) TW_CHOOSE_HALVES(tw_vlt_i16(b, a), a, b)
#define tw_vumin_i16(a, b) TW_CHOOSE_HALVES(tw_vult_i16(a, b), a, b)
#define tw_vumax_i16(a, b) TW_CHOOSE_HALVES(tw_vult_i16(b, a), a, b)

TW_FUNCTION vu16 tw_vumulhi_i16(vu16 a, vu16 b)
{
    vu32 low = ((vu32)a & 0xffff) * ((vu32)b & 0xffff), high = ((vu32)a >> 16) * ((vu32)b >> 16);
    return (vu16)(low >> 16 | (high & 0xffff0000));
}

// ---- The bytes of lanes ----

#define tw_vadd_i8(a, b) (a + b)
#define tw_vsub_i8(a, b) (a - b)
#define tw_veq_i8(a, b) (a == b)
#define tw_vne_i8(a, b) (a != b)
#define tw_vult_i8(a, b) (a < b)
#define tw_vule_i8(a, b) (a <= b)
#define tw_vumin_i8(a, b) (b ^ ((vu8)(a < b) & (a ^ b)))
#define tw_vumax_i8(a, b) (b ^ ((vu8)(b < a) & (a ^ b)))
