// Vectors for any processor, in the vector extensions of gcc and clang. sse2.h, avx2.h and avx512.h each come before it
// and before one another, and replace what their instructions do better.
//
// A vector of 32-bit lanes is native. One of 64-bit lanes is a pair of native halves, `lo` and `hi`, and tw_vOP_TYPE of
// a 64-bit type works on one half. A conversion, tw_vOP_TO_FROM, takes both halves when it narrows, and takes the low
// lanes when it widens. What has no function here is printed as a loop over the lanes.

// ---- Types ----

// Scalar code borrows the narrowest vectors for math.h.
#define TW_WIDTH (TW_LANES < 4 ? 4 : TW_LANES)
#define TW_ALL_LANES ((1u << TW_WIDTH) - 1)
#define TW_ALL_HALF ((1u << TW_WIDTH / 2) - 1)

// For what is too large to repeat, but may run too often to be compiled for size.
#define TW_APART static __attribute__((noinline))
#define TW_USUALLY(condition) __builtin_expect(!!(condition), 1)

#define TW_NATIVE __attribute__((vector_size(TW_WIDTH * 4)))
#define TW_DEFINE_NATIVE(name, lane) typedef lane name TW_NATIVE;
TW_DEFINE_NATIVE(vu8, u8)
TW_DEFINE_NATIVE(vi16, short)
TW_DEFINE_NATIVE(vu16, u16)
TW_DEFINE_NATIVE(vi32, int)
TW_DEFINE_NATIVE(vu32, u32)
TW_DEFINE_NATIVE(vf32, f32)
TW_DEFINE_NATIVE(hi64, long long)
TW_DEFINE_NATIVE(hu64, u64)
TW_DEFINE_NATIVE(hf64, f64)

#define TW_DEFINE_PAIR(name, half) \
    typedef struct { \
        half lo, hi; \
    } name;
TW_DEFINE_PAIR(vu64, hu64)
TW_DEFINE_PAIR(vf64, hf64)

// For reaching lanes by number, in a copy, so that the vector itself can stay in a register.
#define TW_DEFINE_LANES(name, vector, lane) \
    typedef union { \
        vector all; \
        lane at[TW_WIDTH]; \
    } name;
TW_DEFINE_LANES(tw_lanes_vu32, vu32, u32)
TW_DEFINE_LANES(tw_lanes_vf32, vf32, f32)
TW_DEFINE_LANES(tw_lanes_vu64, vu64, u64)
TW_DEFINE_LANES(tw_lanes_vf64, vf64, f64)

// TW_EACH(f, x) is f(x, 0), f(x, 1), ... for each lane of a vector, and TW_EACH_HALF for each lane of a half.
#define TW_EACH_2(f, x) f(x, 0), f(x, 1)
#define TW_EACH_4(f, x) TW_EACH_2(f, x), f(x, 2), f(x, 3)
#define TW_EACH_8(f, x) TW_EACH_4(f, x), f(x, 4), f(x, 5), f(x, 6), f(x, 7)
#define TW_EACH_16(f, x) TW_EACH_8(f, x), f(x, 8), f(x, 9), f(x, 10), f(x, 11), f(x, 12), f(x, 13), f(x, 14), f(x, 15)
#if TW_WIDTH == 16
#define TW_BY_WIDTH(four, eight, sixteen) sixteen
#define TW_EACH TW_EACH_16
#define TW_EACH_HALF TW_EACH_8
#elif TW_WIDTH == 8
#define TW_BY_WIDTH(four, eight, sixteen) eight
#define TW_EACH TW_EACH_8
#define TW_EACH_HALF TW_EACH_4
#else
#define TW_BY_WIDTH(four, eight, sixteen) four
#define TW_EACH TW_EACH_4
#define TW_EACH_HALF TW_EACH_2
#endif
#define TW_SAME(x, lane) (x)
#define TW_PLUS_LANE(x, lane) ((x) + (lane))
#define TW_PLUS_TWICE_LANE(x, lane) ((x) + 2 * (lane))
#define TW_LANE_OF(x, lane) (x)[lane]

#define tw_vsplat_i32(x) ((vu32){TW_EACH(TW_SAME, x)})
#define tw_vsplat_f32(x) ((vf32){TW_EACH(TW_SAME, x)})
#define tw_vsplat_i64(x) ((hu64){TW_EACH_HALF(TW_SAME, x)})
#define tw_vsplat_f64(x) ((hf64){TW_EACH_HALF(TW_SAME, x)})
// A splat of a constant.
#define tw_vconstant_i32 tw_vsplat_i32
#define tw_vconstant_i64 tw_vsplat_i64
#define tw_viota ((vu32){TW_EACH(TW_PLUS_LANE, 0)})

// ---- Moving lanes ----

// `indices` is the integer vector of the same shape.
#ifdef __clang__
#define TW_SHUFFLE(indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define TW_SHUFFLE(indices, a, b, ...) __builtin_shuffle(a, b, (indices){__VA_ARGS__})
#endif

// Its low lanes are the high lanes of `a`.
TW_FUNCTION vu32 tw_vupper(vu32 a)
{
    return TW_SHUFFLE(vi32, a, a, TW_EACH(TW_PLUS_LANE, TW_WIDTH / 2));
}

// The low lanes of `a`, and then those of `b`.
TW_FUNCTION vu32 tw_vjoin(vu32 a, vu32 b)
{
    return TW_SHUFFLE(vi32, a, b, TW_EACH_HALF(TW_PLUS_LANE, 0), TW_EACH_HALF(TW_PLUS_LANE, TW_WIDTH));
}

TW_FUNCTION vu32 tw_vtrunc_i32_i64(hu64 lo, hu64 hi)
{
    return TW_SHUFFLE(vi32, (vu32)lo, (vu32)hi, TW_EACH(TW_PLUS_TWICE_LANE, 0));
}

TW_FUNCTION hu64 tw_vzext_i64_i32(vu32 a)
{
    return (hu64){TW_EACH_HALF(TW_LANE_OF, a)};
}

TW_FUNCTION hu64 tw_vsext_i64_i32(vu32 a)
{
    return (hu64){TW_EACH_HALF(TW_LANE_OF, (vi32)a)};
}

// ---- Masks: a lane is all ones or all zeros. An hbool is the mask of a half. ----

typedef vi32 vbool;
typedef hi64 hbool;

#define tw_vsplat_bool(x) ((vbool){TW_EACH(TW_SAME, -(int)(x))})
#define tw_vnot_bool(m) (~(m))
#define tw_vlow_bool(m) ((hbool)tw_vsext_i64_i32((vu32)(m)))
#define tw_vhigh_bool(m) ((hbool)tw_vsext_i64_i32(tw_vupper((vu32)(m))))
#define tw_vjoin_bool(lo, hi) ((vbool)tw_vtrunc_i32_i64((hu64)(lo), (hu64)(hi)))

#define TW_DEFINE_BITS(name, mask, lanes) \
    TW_FUNCTION u32 name(mask m) \
    { \
        u32 bits = 0; \
        for (int l = 0; l < (lanes); l++) \
            bits |= m[l] & 1 << l; \
        return bits; \
    }
TW_DEFINE_BITS(tw_vbits, vbool, TW_WIDTH)
TW_DEFINE_BITS(tw_vbits_half, hbool, TW_WIDTH / 2)

#define tw_veq_i32(a, b) ((vbool)((a) == (b)))
#define tw_vne_i32(a, b) ((vbool)((a) != (b)))
#define tw_vlt_i32(a, b) ((vbool)((vi32)(a) < (vi32)(b)))
#define tw_vle_i32(a, b) ((vbool)((vi32)(a) <= (vi32)(b)))
#define tw_vult_i32(a, b) ((vbool)((a) < (b)))
#define tw_vule_i32(a, b) ((vbool)((a) <= (b)))
#define tw_veq_f32(a, b) ((vbool)((a) == (b)))
#define tw_vne_f32(a, b) ((vbool)((a) != (b)))
#define tw_vlt_f32(a, b) ((vbool)((a) < (b)))
#define tw_vle_f32(a, b) ((vbool)((a) <= (b)))
#define tw_veq_i64(a, b) ((hbool)((a) == (b)))
#define tw_vne_i64(a, b) ((hbool)((a) != (b)))
#define tw_vlt_i64(a, b) ((hbool)((hi64)(a) < (hi64)(b)))
#define tw_vle_i64(a, b) ((hbool)((hi64)(a) <= (hi64)(b)))
#define tw_vult_i64(a, b) ((hbool)((a) < (b)))
#define tw_vule_i64(a, b) ((hbool)((a) <= (b)))
#define tw_veq_f64(a, b) ((hbool)((a) == (b)))
#define tw_vne_f64(a, b) ((hbool)((a) != (b)))
#define tw_vlt_f64(a, b) ((hbool)((a) < (b)))
#define tw_vle_f64(a, b) ((hbool)((a) <= (b)))

#define TW_DEFINE_SELECT(name, type, mask) \
    TW_FUNCTION type name(mask m, type a, type b) \
    { \
        return (type)((m & (mask)a) | (~m & (mask)b)); \
    }
TW_DEFINE_SELECT(tw_vselect_i32, vu32, vbool)
TW_DEFINE_SELECT(tw_vselect_f32, vf32, vbool)
TW_DEFINE_SELECT(tw_vselect_i64, hu64, hbool)
TW_DEFINE_SELECT(tw_vselect_f64, hf64, hbool)
#define tw_vselect_bool(m, a, b) (((m) & (a)) | (~(m) & (b)))

// A selection between `a` and zero.
#define tw_vkeep_i32(m, a) ((vu32)(m) & (a))
#define tw_vkeep_f32(m, a) ((vf32)((m) & (vbool)(a)))
#define tw_vkeep_i64(m, a) ((hu64)(m) & (a))
#define tw_vkeep_f64(m, a) ((hf64)((m) & (hbool)(a)))

// ---- Memory ----

typedef vu32 __attribute__((may_alias, aligned(1))) any_vu32;

#define tw_vload_i32(p) ((vu32) * (const any_vu32 *)(p))
#define tw_vload_i64(p) ((hu64)tw_vload_i32(p))
#define tw_vstore_i32(p, a) (*(any_vu32 *)(p) = (a))
#define tw_vstore_i64(p, a) tw_vstore_i32(p, (vu32)(a))

// Each 16 bytes of a vector at a place of their own. A narrow vector needs only the first places.
#define tw_vload_blocks(a, b, c, d) tw_vload_i32(a)
#define tw_vstore_blocks(a, b, c, d, v) tw_vstore_i32(a, v)

#define TW_DEFINE_NARROW_LOAD(name, cell) \
    TW_FUNCTION vu32 name(const void *p) \
    { \
        typedef cell cells __attribute__((vector_size(TW_WIDTH * sizeof(cell)), may_alias, aligned(1))); \
        return __builtin_convertvector(*(const cells *)p, vu32); \
    }
TW_DEFINE_NARROW_LOAD(tw_vload_i8, i8)
TW_DEFINE_NARROW_LOAD(tw_vload_u8, u8)
TW_DEFINE_NARROW_LOAD(tw_vload_i16, i16)
TW_DEFINE_NARROW_LOAD(tw_vload_u16, u16)

// A vector of bytes that lie `step` apart.
TW_FUNCTION vu32 tw_vload_spaced(const void *p, u32 step)
{
    vu8 bytes;
    for (u32 i = 0; i < sizeof bytes; i++)
        bytes[i] = ((const u8 *)p)[i * step];
    return (vu32)bytes;
}

// The low three bytes of each lane, one after another.
TW_FUNCTION void tw_vstore_triples(void *p, vu32 a)
{
    for (int l = 0; l < TW_WIDTH; l++)
        __builtin_memcpy((u8 *)p + 3 * l, &(u32){a[l]}, l < TW_WIDTH - 1 ? 4 : 3);
}

#define TW_DEFINE_NARROW_STORE(name, cell) \
    TW_FUNCTION void name(void *p, vu32 a) \
    { \
        typedef cell cells __attribute__((vector_size(TW_WIDTH * sizeof(cell)), may_alias, aligned(1))); \
        *(cells *)p = __builtin_convertvector(a, cells); \
    }
TW_DEFINE_NARROW_STORE(tw_vstore_u8, u8)
TW_DEFINE_NARROW_STORE(tw_vstore_u16, u16)

#define TW_EACH_LANE(lane) _Pragma("GCC unroll 16") for (u32 lane = 0; lane < TW_WIDTH; lane++)
#define TW_EACH_BIT(lane, bits) \
    for (u32 tw_left = (bits), lane; tw_left && (lane = __builtin_ctz(tw_left), 1); tw_left &= tw_left - 1)

// A load that stays within the page of an active lane's cell cannot fault.
#define TW_DEFINE_MASKED_LOAD(name, type, mask, bits, cell, whole) \
    TW_FUNCTION type name(const void *p, mask m) \
    { \
        if (TW_USUALLY(bits(m) && (u64)p % 4096 <= 4096 - sizeof m / sizeof m[0] * sizeof(cell))) \
            return whole(p); \
        type a = {0}; \
        TW_EACH_BIT(l, bits(m)) \
            a[l] = ((const cell *)p)[l]; \
        return a; \
    }
TW_DEFINE_MASKED_LOAD(tw_vload_masked_i8, vu32, vbool, tw_vbits, any_i8, tw_vload_i8)
TW_DEFINE_MASKED_LOAD(tw_vload_masked_u8, vu32, vbool, tw_vbits, any_u8, tw_vload_u8)
TW_DEFINE_MASKED_LOAD(tw_vload_masked_i16, vu32, vbool, tw_vbits, any_i16, tw_vload_i16)
TW_DEFINE_MASKED_LOAD(tw_vload_masked_u16, vu32, vbool, tw_vbits, any_u16, tw_vload_u16)
TW_DEFINE_MASKED_LOAD(tw_vload_masked_i32, vu32, vbool, tw_vbits, any_u32, tw_vload_i32)
TW_DEFINE_MASKED_LOAD(tw_vload_masked_i64, hu64, hbool, tw_vbits_half, any_u64, tw_vload_i64)

#define TW_DEFINE_MASKED_STORE(name, type, mask, bits, cell, whole) \
    TW_FUNCTION void name(void *p, type a, mask m) \
    { \
        if (TW_USUALLY(bits(m) == (1u << sizeof m / sizeof m[0]) - 1)) { \
            whole(p, a); \
            return; \
        } \
        type lanes = a; \
        TW_EACH_BIT(l, bits(m)) \
            ((cell *)p)[l] = lanes[l]; \
    }
TW_DEFINE_MASKED_STORE(tw_vstore_masked_u8, vu32, vbool, tw_vbits, any_u8, tw_vstore_u8)
TW_DEFINE_MASKED_STORE(tw_vstore_masked_u16, vu32, vbool, tw_vbits, any_u16, tw_vstore_u16)
TW_DEFINE_MASKED_STORE(tw_vstore_masked_i32, vu32, vbool, tw_vbits, any_u32, tw_vstore_i32)
TW_DEFINE_MASKED_STORE(tw_vstore_masked_i64, hu64, hbool, tw_vbits_half, any_u64, tw_vstore_i64)

// Keeps lanes in memory, from where each takes one instruction to fetch.
#define TW_SPILL(lanes) __asm__("" : "+m"(lanes))

// Computes a vector here. gcc would put off a long sum until all its terms are known, and spill them meanwhile.
#define TW_SETTLE(a)
