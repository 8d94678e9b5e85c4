// What every x86-64 processor does better than vector.h can say. These instructions come in every width, so the later
// sets use them too.
//
// Most are written as assembly, which is the same for gcc and clang and for each width, where their builtins are not.
// immintrin.h would take several times as long to parse as a kernel takes to compile.

// Given the choice, clang puts an operand in memory; and SSE wants memory aligned.
#if defined(__clang__) || !defined(__AVX__)
#define TW_REGISTER_OR_MEMORY "v"
#else
#define TW_REGISTER_OR_MEMORY "vm"
#endif

#ifdef __AVX__
#define TW_VEX "v"
#define TW_BINARY(instruction, r, a, b) \
    __asm__("v" instruction " %2, %1, %0" : "=v"(r) : "v"(a), TW_REGISTER_OR_MEMORY(b))
#else
#define TW_VEX ""
#define TW_BINARY(instruction, r, a, b) __asm__(instruction " %2, %0" : "=x"(r) : "0"(a), "x"(b))
#endif

// Before an operand's number: the register that is its low half.
#define TW_HALF TW_BY_WIDTH("%x", "%x", "%t")

#define TW_DEFINE_UNARY(name, result, type, instruction) \
    TW_FUNCTION result name(type a) \
    { \
        result r; \
        __asm__(TW_VEX instruction : "=v"(r) : "v"(a)); \
        return r; \
    }
#define TW_DEFINE_BINARY(name, type, instruction) \
    TW_FUNCTION type name(type a, type b) \
    { \
        type r; \
        TW_BINARY(instruction, r, a, b); \
        return r; \
    }

#define tw_vbits(m) ((u32)TW_BY_WIDTH(__builtin_ia32_movmskps, __builtin_ia32_movmskps256, )((vf32)(m)))
#define tw_vbits_half(m) ((u32)TW_BY_WIDTH(__builtin_ia32_movmskpd, __builtin_ia32_movmskpd256, )((hf64)(m)))

TW_DEFINE_BINARY(tw_vumul32, hu64, "pmuludq")
TW_DEFINE_BINARY(tw_vumin_i8, vu8, "pminub")
TW_DEFINE_BINARY(tw_vumax_i8, vu8, "pmaxub")
TW_DEFINE_BINARY(tw_vmin_i16, vu16, "pminsw")
TW_DEFINE_BINARY(tw_vmax_i16, vu16, "pmaxsw")
TW_DEFINE_BINARY(tw_vfma_i16, vu16, "pmaddwd")
TW_DEFINE_BINARY(tw_vumulhi_i16, vu16, "pmulhuw")
// gcc would make a multiplication by a constant into a longer chain of shifts.
TW_DEFINE_BINARY(tw_vmul_i16, vu16, "pmullw")
TW_DEFINE_BINARY(tw_vquick_min_f32, vf32, "minps")
TW_DEFINE_BINARY(tw_vquick_max_f32, vf32, "maxps")
TW_DEFINE_BINARY(tw_vquick_min_f64, hf64, "minpd")
TW_DEFINE_BINARY(tw_vquick_max_f64, hf64, "maxpd")
TW_DEFINE_UNARY(tw_vsqrt_f32, vf32, vf32, "sqrtps %1, %0")
TW_DEFINE_UNARY(tw_vsqrt_f64, hf64, hf64, "sqrtpd %1, %0")

// The instruction is right unless the two are equal or one is a NaN. With a constant, the compiler finds it itself.
#define TW_DEFINE_SCALAR_EXTREME(name, F, instruction, wins, wants_positive) \
    TW_FUNCTION F name(F a, F b) \
    { \
        if (__builtin_constant_p(b) && b != 0 && b == b) \
            return a wins b ? a : b; \
        if (TW_RARELY(!__builtin_islessgreater(a, b))) \
            return b != b ? a : a != a ? b : !__builtin_signbit(a) == wants_positive ? a : b; \
        TW_BINARY(instruction, a, a, b); \
        return a; \
    }
TW_DEFINE_SCALAR_EXTREME(tw_min_f32, f32, "minss", <, 0)
TW_DEFINE_SCALAR_EXTREME(tw_min_f64, f64, "minsd", <, 0)
TW_DEFINE_SCALAR_EXTREME(tw_max_f32, f32, "maxss", >, 1)
TW_DEFINE_SCALAR_EXTREME(tw_max_f64, f64, "maxsd", >, 1)

// ---- Conversions. One to an integer that cannot hold the value gives the least integer. ----

TW_DEFINE_UNARY(tw_vitof_f64_i32, hf64, vu32, "cvtdq2pd " TW_HALF "1, %0")
TW_DEFINE_UNARY(tw_vfconv_f64_f32, hf64, vf32, "cvtps2pd " TW_HALF "1, %0")
TW_DEFINE_UNARY(tw_vchop_f32, vu32, vf32, "cvttps2dq %1, %0")
TW_DEFINE_UNARY(tw_cvtpd2ps, vu32, hf64, "cvtpd2ps %1, " TW_HALF "0")
TW_DEFINE_UNARY(tw_cvttpd2dq, vu32, hf64, "cvttpd2dq %1, " TW_HALF "0")
#define tw_vfconv_f32_f64(lo, hi) ((vf32)tw_vjoin(tw_cvtpd2ps(lo), tw_cvtpd2ps(hi)))
#define tw_vchop_f64(lo, hi) tw_vjoin(tw_cvttpd2dq(lo), tw_cvttpd2dq(hi))

#define TW_DEFINE_SCALAR_CHOP(name, U, F, instruction) \
    TW_FUNCTION U name(F x) \
    { \
        U r, least = ~(~(U)0 >> 1); \
        __asm__(TW_VEX instruction " %1, %0" : "=r"(r) : "x"(x)); \
        return TW_RARELY(r == least) ? (x > 0 ? ~least : x < 0 ? least : 0) : r; \
    }
TW_DEFINE_SCALAR_CHOP(tw_ftoi_i32_f32, u32, f32, "cvttss2si")
TW_DEFINE_SCALAR_CHOP(tw_ftoi_i32_f64, u32, f64, "cvttsd2si")
TW_DEFINE_SCALAR_CHOP(tw_ftoi_i64_f32, u64, f32, "cvttss2si")
TW_DEFINE_SCALAR_CHOP(tw_ftoi_i64_f64, u64, f64, "cvttsd2si")

TW_FUNCTION vu32 tw_vftoi_i32_f32(vf32 a)
{
    return tw_vkeep_i32(a == a, tw_vchop_f32(a) ^ (vu32)(a >= 0x1p31f));
}

TW_FUNCTION vu32 tw_vdiv_i32(vu32 a, vu32 b)
{
    hf64 lo = tw_vitof_f64_i32(a) / tw_vitof_f64_i32(b);
    hf64 hi = tw_vitof_f64_i32(tw_vupper(a)) / tw_vitof_f64_i32(tw_vupper(b));
    return tw_vkeep_i32(tw_vne_i32(b, (vu32){0}), tw_vchop_f64(lo, hi));
}

// ---- A fused multiply-add without the instruction ----

TW_COLD vf32 tw_vfma_by_lane(vf32 a, vf32 b, vf32 c)
{
    for (int l = 0; l < TW_WIDTH; l++)
        a[l] = __builtin_fmaf(a[l], b[l], c[l]);
    return a;
}

// The product is exact in double. Rounding the sum to double and then to float can go wrong only where the double lies
// halfway between two floats, which below the normal floats is at other bits.
static vf32 tw_vfma_f32(vf32 a, vf32 b, vf32 c)
{
    vf32 a_hi = (vf32)tw_vupper((vu32)a), b_hi = (vf32)tw_vupper((vu32)b), c_hi = (vf32)tw_vupper((vu32)c);
    hf64 lo = tw_vfconv_f64_f32(a) * tw_vfconv_f64_f32(b) + tw_vfconv_f64_f32(c);
    hf64 hi = tw_vfconv_f64_f32(a_hi) * tw_vfconv_f64_f32(b_hi) + tw_vfconv_f64_f32(c_hi);
    vu32 low = tw_vtrunc_i32_i64((hu64)lo, (hu64)hi);
    vi32 high = (vi32)tw_vtrunc_i32_i64((hu64)lo >> 32, (hu64)hi >> 32) & 0x7fffffff;
    if (TW_RARELY(tw_vbits((low << 3 == 0x80000000u) | ((high > 0) & (high < (1023 - 126) << 20)))))
        return tw_vfma_by_lane(a, b, c);
    return tw_vfconv_f32_f64(lo, hi);
}

// ---- Memory ----

// The store bypasses the cache if it lies `phase` bytes into a line. Other threads see it after the locked instruction
// with which each ends its work.
TW_FUNCTION void tw_vstream(void *p, vu32 a, u32 phase)
{
    if (phase % sizeof a || TW_RARELY(((u64)p - phase) % 64))
        tw_vstore_i32(p, a);
    else
        __asm__(TW_VEX "movntps %1, %0" : "=m"(*(any_vu32 *)p) : "v"(a));
}

#define TW_SETTLE(a) __asm__("" : "+v"(a))
