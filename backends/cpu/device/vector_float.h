// Exact floating-point operations and conversions on vectors, for any processor; see vector.h.

#define tw_vabs_f32(a) ((vf32)((vu32)(a)&0x7fffffffu))
#define tw_vabs_f64(a) ((hf64)((hu64)(a)&0x7fffffffffffffffu))
#define tw_vsign_f32(a) ((vu32)(a)&0x80000000u)
#define tw_vsign_f64(a) ((hu64)(a)&0x8000000000000000u)

#define TW_DEFINE_FMA(name, type, scalar) \
    TW_FUNCTION type name(type a, type b, type c) \
    { \
        _Pragma("GCC unroll 4") for (unsigned l = 0; l < sizeof a / sizeof a[0]; l++) a[l] = scalar(a[l], b[l], c[l]); \
        return a; \
    }
TW_DEFINE_FMA(tw_vfma_f32, vf32, __builtin_fmaf)
TW_DEFINE_FMA(tw_vfma_f64, hf64, __builtin_fma)

#define TW_DEFINE_BY_LANE(name, kind, result, type, scalar) \
    kind result name(type a) \
    { \
        result r; \
        for (unsigned l = 0; l < sizeof a / sizeof a[0]; l++) \
            r[l] = scalar(a[l]); \
        return r; \
    }
TW_DEFINE_BY_LANE(tw_vsqrt_f32, TW_FUNCTION, vf32, vf32, __builtin_sqrtf)
TW_DEFINE_BY_LANE(tw_vsqrt_f64, TW_FUNCTION, hf64, hf64, __builtin_sqrt)

// ---- Least and greatest ----

// The quick forms give `b` when the two are equal or either is a NaN.
TW_DEFINE_CHOICE(tw_vquick_min_f32, vf32, tw_vselect_f32, tw_vlt_f32(a, b))
TW_DEFINE_CHOICE(tw_vquick_max_f32, vf32, tw_vselect_f32, tw_vlt_f32(b, a))
TW_DEFINE_CHOICE(tw_vquick_min_f64, hf64, tw_vselect_f64, tw_vlt_f64(a, b))
TW_DEFINE_CHOICE(tw_vquick_max_f64, hf64, tw_vselect_f64, tw_vlt_f64(b, a))

// Of two equal values, only zeros differ, and in the sign alone.
#define TW_DEFINE_VECTOR_EXTREME(name, type, mask, select, quick, with_zeros) \
    TW_FUNCTION type name(type a, type b) \
    { \
        mask result = (mask)select((mask)(b == b), quick(a, b), a), equal = (mask)(a == b); \
        return (type)(with_zeros); \
    }
TW_DEFINE_VECTOR_EXTREME(tw_vmin_f32, vf32, vbool, tw_vselect_f32, tw_vquick_min_f32, result | (equal & (vbool)a))
TW_DEFINE_VECTOR_EXTREME(tw_vmax_f32, vf32, vbool, tw_vselect_f32, tw_vquick_max_f32, result & ~(equal & ~(vbool)a))
TW_DEFINE_VECTOR_EXTREME(tw_vmin_f64, hf64, hbool, tw_vselect_f64, tw_vquick_min_f64, result | (equal & (hbool)a))
TW_DEFINE_VECTOR_EXTREME(tw_vmax_f64, hf64, hbool, tw_vselect_f64, tw_vquick_max_f64, result & ~(equal & ~(hbool)a))

// ---- Rounding ----

// From `whole` on every value is a whole number, so adding it rounds away the fraction of a smaller one.
#define TW_DEFINE_RINT(name, type, bits, magnitude, sign, select, whole) \
    TW_FUNCTION type name(type a) \
    { \
        type size = magnitude(a); \
        return select(size < whole, (type)((bits)(size + whole - whole) | sign(a)), a); \
    }
TW_DEFINE_RINT(tw_vrint_f32, vf32, vu32, tw_vabs_f32, tw_vsign_f32, tw_vselect_f32, 0x1p23f)
TW_DEFINE_RINT(tw_vrint_f64, hf64, hu64, tw_vabs_f64, tw_vsign_f64, tw_vselect_f64, 0x1p52)

#define TW_DEFINE_FLOOR(name, type, rint, select) \
    TW_FUNCTION type name(type a) \
    { \
        type nearest = rint(a); \
        return select(a < nearest, nearest - 1, nearest); \
    }
TW_DEFINE_FLOOR(tw_vfloor_f32, vf32, tw_vrint_f32, tw_vselect_f32)
TW_DEFINE_FLOOR(tw_vfloor_f64, hf64, tw_vrint_f64, tw_vselect_f64)

#define tw_vceil_f32(a) (-tw_vfloor_f32(-(a)))
#define tw_vceil_f64(a) (-tw_vfloor_f64(-(a)))
#define tw_vftrunc_f32(a) ((vf32)((vu32)tw_vfloor_f32(tw_vabs_f32(a)) | tw_vsign_f32(a)))
#define tw_vftrunc_f64(a) ((hf64)((hu64)tw_vfloor_f64(tw_vabs_f64(a)) | tw_vsign_f64(a)))

// ---- Between float and double ----

TW_FUNCTION hf64 tw_vfconv_f64_f32(vf32 a)
{
    return (hf64){TW_EACH_HALF(TW_LANE_OF, a)};
}

TW_FUNCTION vf32 tw_vfconv_f32_f64(hf64 lo, hf64 hi)
{
    vf32 narrow = {TW_EACH_HALF(TW_LANE_OF, lo), TW_EACH_HALF(TW_LANE_OF, hi)};
    TW_KEEP_NARROW(narrow);
    return narrow;
}

// ---- From integers ----

#define tw_vitof_f32_i32(a) __builtin_convertvector((vi32)(a), vf32)
#define tw_vutof_f32_i32(a) __builtin_convertvector(a, vf32)
#define tw_vutof_f64_i32(a) tw_vsmall_utof(tw_vzext_i64_i32(a))

// A whole number below 2^52 is the fraction of the double that is 2^52 more.
#define TW_TWO_TO_52 ((hu64)tw_vsplat_f64(0x1p52))
#define tw_vsmall_utof(a) ((hf64)((a) | TW_TWO_TO_52) - 0x1p52)
#define tw_vsmall_ftou(a) ((hu64)(tw_vfloor_f64(a) + 0x1p52) ^ TW_TWO_TO_52)

TW_FUNCTION hf64 tw_vitof_f64_i32(vu32 a)
{
    return (hf64){TW_EACH_HALF(TW_LANE_OF, (vi32)a)};
}

// Each word converts exactly, so only their sum is rounded. `bias` makes the high word of a signed lane positive.
#define TW_DEFINE_WIDE_TO_DOUBLE(name, bias) \
    TW_FUNCTION hf64 name(hu64 a) \
    { \
        hf64 high = (hf64)(a >> 32 ^ ((hu64)tw_vsplat_f64(0x1p84) | (bias))); \
        return high - (0x1p84 + 0x1p52 + (bias)*0x1p32) + (hf64)((a & 0xffffffff) | TW_TWO_TO_52); \
    }
TW_DEFINE_WIDE_TO_DOUBLE(tw_vitof_f64_i64, 0x80000000u)
TW_DEFINE_WIDE_TO_DOUBLE(tw_vutof_f64_i64, 0u)

// Going through double would round twice. Most such values are indices, which fit 32 bits.
#define TW_DEFINE_WIDE_TO_FLOAT(name, lane, bias, narrow) \
    TW_COLD vf32 name##_large(hu64 lo, hu64 hi) \
    { \
        return (vf32){TW_EACH_HALF(TW_LANE_OF, (lane)lo), TW_EACH_HALF(TW_LANE_OF, (lane)hi)}; \
    } \
    TW_FUNCTION vf32 name(hu64 lo, hu64 hi) \
    { \
        if (TW_RARELY(tw_vbits_half(tw_veq_i64(((lo + (bias)) | (hi + (bias))) >> 32, (hu64){0})) != TW_ALL_HALF)) \
            return name##_large(lo, hi); \
        return narrow(tw_vtrunc_i32_i64(lo, hi)); \
    }
TW_DEFINE_WIDE_TO_FLOAT(tw_vitof_f32_i64, hi64, 0x80000000u, tw_vitof_f32_i32)
TW_DEFINE_WIDE_TO_FLOAT(tw_vutof_f32_i64, hu64, 0u, tw_vutof_f32_i32)

// ---- To integers ----

// For lanes whose value the integer type can hold. The others give anything.
TW_FUNCTION vu32 tw_vchop_f32(vf32 a)
{
    vf32 size = tw_vabs_f32(a); // as in TW_DEFINE_TO_SIGNED, no small negative value reaches the conversion
    return (vu32) __builtin_convertvector(tw_vkeep_f32((size >= 1.0f) & (size < 0x1p31f), a), vi32);
}

TW_FUNCTION vu32 tw_vchop_f64(hf64 lo, hf64 hi)
{
    return (vu32)(vi32){TW_EACH_HALF(TW_LANE_OF, lo), TW_EACH_HALF(TW_LANE_OF, hi)};
}

TW_FUNCTION vu32 tw_vftoi_i32_f32(vf32 a)
{
    vu32 limit = 0x7fffffffu + ((vu32)a >> 31);
    return tw_vselect_i32(tw_vle_f32(tw_vsplat_f32(0x1p31f), tw_vabs_f32(a)), limit, tw_vchop_f32(a));
}

TW_FUNCTION vu32 tw_vftou_i32_f32(vf32 a)
{
    a = tw_vquick_max_f32(a, (vf32){0});
    vbool large = tw_vle_f32(tw_vsplat_f32(0x1p31f), a);
    vu32 rest = tw_vchop_f32(a - tw_vkeep_f32(large, tw_vsplat_f32(0x1p31f)));
    return rest | (vu32)large << 31 | (vu32)tw_vle_f32(tw_vsplat_f32(0x1p32f), a);
}

// `low` is not above 0, and a NaN gives 0.
TW_FUNCTION hf64 tw_vsaturate(hf64 a, f64 low, f64 high)
{
    a = low ? tw_vkeep_f64(tw_veq_f64(a, a), a) : a;
    return tw_vquick_min_f64(tw_vquick_max_f64(a, tw_vsplat_f64(low)), tw_vsplat_f64(high));
}

TW_FUNCTION vu32 tw_vftoi_i32_f64(hf64 lo, hf64 hi)
{
    return tw_vchop_f64(tw_vsaturate(lo, -0x1p31, 0x1p31 - 1), tw_vsaturate(hi, -0x1p31, 0x1p31 - 1));
}

TW_FUNCTION vu32 tw_vftou_i32_f64(hf64 lo, hf64 hi)
{
    lo = tw_vsaturate(lo, 0, 0x1p32 - 1);
    hi = tw_vsaturate(hi, 0, 0x1p32 - 1);
    return tw_vtrunc_i32_i64(tw_vsmall_ftou(lo), tw_vsmall_ftou(hi));
}

TW_DEFINE_BY_LANE(tw_vlarge_ftoi, TW_COLD, hu64, hf64, tw_ftoi_i64_f64)
TW_DEFINE_BY_LANE(tw_vlarge_ftou, TW_COLD, hu64, hf64, tw_ftou_i64_f64)

TW_FUNCTION hu64 tw_vftoi_i64_f64(hf64 a)
{
    if (TW_RARELY(tw_vbits_half(tw_vlt_f64(tw_vabs_f64(a), tw_vsplat_f64(0x1p51))) != TW_ALL_HALF))
        return tw_vlarge_ftoi(a);
    return (hu64)(tw_vftrunc_f64(a) + 0x1.8p52) - (hu64)tw_vsplat_f64(0x1.8p52);
}

TW_FUNCTION hu64 tw_vftou_i64_f64(hf64 a)
{
    a = tw_vquick_max_f64(a, (hf64){0});
    if (TW_RARELY(tw_vbits_half(tw_vle_f64(tw_vsplat_f64(0x1p52), a))))
        return tw_vlarge_ftou(a);
    return tw_vsmall_ftou(a);
}

#define tw_vftoi_i64_f32(a) tw_vftoi_i64_f64(tw_vfconv_f64_f32(a))
#define tw_vftou_i64_f32(a) tw_vftou_i64_f64(tw_vfconv_f64_f32(a))
