// What AVX2 and FMA add to sse2.h, for vectors of 4 or 8 lanes.

#define TW_DEFINE_BLEND(name, type, mask, instruction) \
    TW_FUNCTION type name(mask m, type a, type b) \
    { \
        type r; \
        __asm__(instruction " %3, %2, %1, %0" : "=x"(r) : "x"(b), TW_REGISTER_OR_MEMORY(a), "x"(m)); \
        return r; \
    }
TW_DEFINE_BLEND(tw_vselect_i32, vu32, vbool, "vblendvps")
TW_DEFINE_BLEND(tw_vselect_f32, vf32, vbool, "vblendvps")
TW_DEFINE_BLEND(tw_vselect_i64, hu64, hbool, "vblendvpd")
TW_DEFINE_BLEND(tw_vselect_f64, hf64, hbool, "vblendvpd")

// gcc would build an integer constant anew in a scalar register at each use, and make a product with one into a long
// chain of shifts. So it sees only a load.
#define TW_CONSTANT(type, lane, instruction, x) \
    ({ \
        static const lane tw_constant = x; \
        type tw_all; \
        __asm__(instruction " %1, %0" : "=v"(tw_all) : "m"(tw_constant)); \
        tw_all; \
    })
#define tw_vconstant_i32(x) TW_CONSTANT(vu32, u32, "vpbroadcastd", x)
#define tw_vconstant_i64(x) TW_CONSTANT(hu64, u64, "vpbroadcastq", x)

// ---- Moving lanes ----

#ifdef __AVX512VL__
#define TW_128_BITS "i32x4"
#else
#define TW_128_BITS "i128"
#endif

TW_DEFINE_UNARY(tw_vupper, vu32, vu32,
                TW_BY_WIDTH("pshufd $0xee, %1, %0", "extract" TW_128_BITS " $1, %1, %x0", "extracti64x4 $1, %1, %t0"))
TW_DEFINE_UNARY(tw_vsext_i64_i32, hu64, vu32, "pmovsxdq " TW_HALF "1, %0")
TW_DEFINE_UNARY(tw_vzext_i64_i32, hu64, vu32, "pmovzxdq " TW_HALF "1, %0")

TW_FUNCTION vu32 tw_vjoin(vu32 a, vu32 b)
{
    vu32 r;
    __asm__(TW_BY_WIDTH("vpunpcklqdq %2", "vinsert" TW_128_BITS " $1, %x2", "vinserti64x4 $1, %t2") ", %1, %0"
            : "=v"(r)
            : "v"(a), "v"(b));
    return r;
}

TW_FUNCTION vu32 tw_vtrunc_i32_i64(hu64 lo, hu64 hi)
{
    vu32 r;
#if TW_WIDTH == 16
    r = TW_SHUFFLE(vi32, (vu32)lo, (vu32)hi, TW_EACH(TW_PLUS_TWICE_LANE, 0));
#else
    __asm__("vshufps $0x88, %2, %1, %0" TW_BY_WIDTH("", "; vpermq $0xd8, %0, %0", ) : "=v"(r) : "v"(lo), "v"(hi));
#endif
    return r;
}

// Within each 16 bytes, byte i of the result is the byte that byte i of the second operand names.
TW_DEFINE_BINARY(tw_pshufb, vu32, "pshufb")

// ---- Arithmetic ----

TW_DEFINE_UNARY(tw_vabs_i32, vu32, vu32, "pabsd %1, %0")
TW_DEFINE_BINARY(tw_vmin_i32, vu32, "pminsd")
TW_DEFINE_BINARY(tw_vmax_i32, vu32, "pmaxsd")
TW_DEFINE_BINARY(tw_vumin_i32, vu32, "pminud")
TW_DEFINE_BINARY(tw_vumax_i32, vu32, "pmaxud")
TW_DEFINE_BINARY(tw_vumin_i16, vu16, "pminuw")
TW_DEFINE_BINARY(tw_vumax_i16, vu16, "pmaxuw")
TW_DEFINE_BINARY(tw_vmul32, hu64, "pmuldq")
TW_DEFINE_HIGH_PRODUCT(tw_vmulhi_i32, tw_vmul32)
#define tw_vbswap_i32(a) tw_pshufb(a, tw_viota % 4 * 0x04040404 + 0x00010203)

// gcc turns the mask operations on its own comparisons into slower blends.
#define TW_COMPARE_FLOATS(a, b, how) ((vbool)TW_BY_WIDTH(__builtin_ia32_cmpps, __builtin_ia32_cmpps256, )(a, b, how))
#define tw_vlt_f32(a, b) TW_COMPARE_FLOATS(a, b, 0x11)
#define tw_vle_f32(a, b) TW_COMPARE_FLOATS(a, b, 0x12)

// A builtin, so that the compiler can choose which operand to overwrite, and fold in signs and loads.
#if __has_builtin(__builtin_elementwise_fma)
#define TW_FMA(suffix, a, b, c) __builtin_elementwise_fma(a, b, c)
#elif TW_WIDTH == 16
#define TW_FMA(suffix, a, b, c) __builtin_ia32_vfmadd##suffix##512_mask(a, b, c, -1, 4)
#elif TW_WIDTH == 8
#define TW_FMA(suffix, a, b, c) __builtin_ia32_vfmadd##suffix##256(a, b, c)
#else
#define TW_FMA(suffix, a, b, c) __builtin_ia32_vfmadd##suffix(a, b, c)
#endif
#define tw_vfma_f32(a, b, c) TW_FMA(ps, a, b, c)
#define tw_vfma_f64(a, b, c) TW_FMA(pd, a, b, c)

#define TW_ROUND "round"
TW_DEFINE_UNARY(tw_vrint_f32, vf32, vf32, TW_ROUND "ps $8, %1, %0")
TW_DEFINE_UNARY(tw_vfloor_f32, vf32, vf32, TW_ROUND "ps $9, %1, %0")
TW_DEFINE_UNARY(tw_vceil_f32, vf32, vf32, TW_ROUND "ps $10, %1, %0")
TW_DEFINE_UNARY(tw_vftrunc_f32, vf32, vf32, TW_ROUND "ps $11, %1, %0")
TW_DEFINE_UNARY(tw_vrint_f64, hf64, hf64, TW_ROUND "pd $8, %1, %0")
TW_DEFINE_UNARY(tw_vfloor_f64, hf64, hf64, TW_ROUND "pd $9, %1, %0")
TW_DEFINE_UNARY(tw_vceil_f64, hf64, hf64, TW_ROUND "pd $10, %1, %0")
TW_DEFINE_UNARY(tw_vftrunc_f64, hf64, hf64, TW_ROUND "pd $11, %1, %0")

// ---- Memory ----

// The cells of a whole vector, as an operand.
#define TW_CELLS(p, size) (*(char(*)[TW_WIDTH * (size)])(p))

#define TW_DEFINE_EXTENDING_LOAD(name, size, instruction) \
    TW_FUNCTION vu32 name(const void *p) \
    { \
        vu32 r; \
        __asm__(instruction " %1, %0" : "=v"(r) : "m"(TW_CELLS(p, size))); \
        return r; \
    }
TW_DEFINE_EXTENDING_LOAD(tw_vload_i8, 1, "vpmovsxbd")
TW_DEFINE_EXTENDING_LOAD(tw_vload_u8, 1, "vpmovzxbd")
TW_DEFINE_EXTENDING_LOAD(tw_vload_i16, 2, "vpmovsxwd")
TW_DEFINE_EXTENDING_LOAD(tw_vload_u16, 2, "vpmovzxwd")

#define TW_BLOCK(p) (*(char(*)[16])(p))

TW_FUNCTION vu32 tw_vload_blocks(const void *a, const void *b, const void *c, const void *d)
{
    vu32 r;
    __asm__("vmovups %1, %x0" : "=v"(r) : "m"(TW_BLOCK(a)));
#if TW_WIDTH >= 8
    __asm__("vinsert" TW_128_BITS " $1, %1, %0, %0" : "+v"(r) : "m"(TW_BLOCK(b)));
#endif
#if TW_WIDTH == 16
    __asm__("vinserti32x4 $2, %1, %0, %0; vinserti32x4 $3, %2, %0, %0" : "+v"(r) : "m"(TW_BLOCK(c)), "m"(TW_BLOCK(d)));
#endif
    return r;
}

TW_FUNCTION void tw_vstore_blocks(void *a, void *b, void *c, void *d, vu32 v)
{
    __asm__("vmovups %x1, %0" : "=m"(TW_BLOCK(a)) : "v"(v));
#if TW_WIDTH >= 8
    __asm__("vextract" TW_128_BITS " $1, %1, %0" : "=m"(TW_BLOCK(b)) : "v"(v));
#endif
#if TW_WIDTH == 16
    __asm__("vextracti32x4 $2, %1, %0" : "=m"(TW_BLOCK(c)) : "v"(v));
    __asm__("vextracti32x4 $3, %1, %0" : "=m"(TW_BLOCK(d)) : "v"(v));
#endif
}

// Each 16 bytes of the result come from `step` pieces of 16 bytes. The last is loaded early, to end at the last cell.
#define TW_PIECE_START(piece) (16 * (piece) - ((piece) == step - 1 ? step - 1 : 0))
#define TW_PIECE_BYTE(cell) ((cell)*step / 16 == piece ? (cell)*step - TW_PIECE_START(piece) : 0x80u)
#define TW_PIECE_WORD(unused, lane) \
    (TW_PIECE_BYTE(lane % 4 * 4) | TW_PIECE_BYTE(lane % 4 * 4 + 1) << 8 | TW_PIECE_BYTE(lane % 4 * 4 + 2) << 16 | \
     TW_PIECE_BYTE(lane % 4 * 4 + 3) << 24)
TW_FUNCTION vu32 tw_vload_spaced(const void *p, u32 step)
{
    vu32 bytes = {0};
    _Pragma("GCC unroll 4") for (u32 piece = 0; piece < step; piece++)
    {
        const char *at = (const char *)p + TW_PIECE_START(piece);
        vu32 pieces = tw_vload_blocks(at, at + 16 * step, at + 32 * step, at + 48 * step);
        bytes |= tw_pshufb(pieces, (vu32){TW_EACH(TW_PIECE_WORD, 0)});
    }
    return bytes;
}

#define TW_THREE_OF_FOUR(unused, lane) (((lane) + (lane) / 3) % TW_WIDTH)
#define TW_TRIPLE_BYTES(unused, lane) ((lane) % 4 == 0 ? 0x04020100 : (lane) % 4 == 1 ? 0x09080605 : 0x0e0d0c0a)
TW_FUNCTION void tw_vstore_triples(void *p, vu32 a)
{
    a = tw_pshufb(a, (vu32){TW_EACH(TW_TRIPLE_BYTES, 0)});
    a = TW_SHUFFLE(vi32, a, a, TW_EACH(TW_THREE_OF_FOUR, 0));
    vu32 rest = tw_vupper(a);
    __builtin_memcpy(p, &a, sizeof a / 2);
    __builtin_memcpy((u8 *)p + sizeof a / 2, &rest, sizeof a / 4);
}

// The lanes of the second operand that the first names, modulo the width, which is 8 or 16.
TW_DEFINE_BINARY(tw_vpick, vu32, "permd")

// Reading past the cell at `p` cannot fault within its page.
#define TW_DEFINE_LOOKUP(name, cell, vectors, picked) \
    TW_COLD vu32 name##_by_lane(const void *p, vu32 at) \
    { \
        for (int l = 0; l < TW_WIDTH; l++) \
            at[l] = ((const cell *)p)[at[l]]; \
        return at; \
    } \
    TW_FUNCTION vu32 name(const void *p, vu32 at) \
    { \
        if (TW_RARELY((u64)p % 4096 > 4096 - (vectors) * sizeof at)) \
            return name##_by_lane(p, at); \
        return picked; \
    }
#define TW_NARROW_PICK(bits) (tw_vpick(at / (32 / (bits)), tw_vload_i32(p)) >> (at * (bits)&31))
TW_DEFINE_LOOKUP(tw_vlookup_u8, any_u8, 1, TW_NARROW_PICK(8) & 0xff)
TW_DEFINE_LOOKUP(tw_vlookup_i8, any_i8, 1, (vu32)((vi32)(TW_NARROW_PICK(8) << 24) >> 24))
TW_DEFINE_LOOKUP(tw_vlookup_u16, any_u16, 1, TW_NARROW_PICK(16) & 0xffff)
TW_DEFINE_LOOKUP(tw_vlookup_i16, any_i16, 1, (vu32)((vi32)(TW_NARROW_PICK(16) << 16) >> 16))
TW_DEFINE_LOOKUP(tw_vlookup_i32, any_u32, 2,
                 tw_vselect_i32(tw_vlt_i32(tw_vsplat_i32(TW_WIDTH - 1), at),
                                tw_vpick(at, tw_vload_i32((const vu32 *)p + 1)), tw_vpick(at, tw_vload_i32(p))))

// Each 16 bytes gather their cells at the place that they will have in memory, and are zero elsewhere.
TW_FUNCTION void tw_vstore_u8(void *p, vu32 a)
{
    a = tw_pshufb(a, (vu32){0x0c080400, -1, -1, -1, TW_BY_WIDTH(, TW_LIST_OF(-1, 0x0c080400, -1, -1), )});
    a |= TW_BY_WIDTH(a, tw_vupper(a), );
    __asm__(TW_BY_WIDTH("vmovd", "vmovq", ) " %x1, %0" : "=m"(TW_CELLS(p, 1)) : "x"(a));
}

TW_FUNCTION void tw_vstore_u16(void *p, vu32 a)
{
    a = tw_pshufb(a,
                  (vu32){0x05040100, 0x0d0c0908, -1, -1, TW_BY_WIDTH(, TW_LIST_OF(-1, -1, 0x05040100, 0x0d0c0908), )});
    a |= TW_BY_WIDTH(a, tw_vupper(a), );
    __asm__(TW_BY_WIDTH("vmovq", "vmovdqu", ) " %x1, %0" : "=m"(TW_CELLS(p, 2)) : "x"(a));
}
#define TW_LIST_OF(...) __VA_ARGS__

TW_FUNCTION vu32 tw_vload_masked_i32(const void *p, vbool m)
{
    vu32 r;
    __asm__("vmaskmovps %1, %2, %0" : "=x"(r) : "m"(TW_CELLS(p, 4)), "x"(m));
    return r;
}

// AMD's processors take dozens of cycles over a masked store, even with no lane on.
TW_FUNCTION void tw_vstore_masked_i32(void *p, vu32 a, vbool m)
{
    if (TW_USUALLY(tw_vbits(m) == TW_ALL_LANES))
        tw_vstore_i32(p, a);
    else if (tw_vbits(m))
        __asm__("vmaskmovps %1, %2, %0" : "+m"(TW_CELLS(p, 4)) : "x"(a), "x"(m));
}

#define tw_vload_masked_i64(p, m) ((hu64)tw_vload_masked_i32(p, (vbool)(m)))
#define tw_vstore_masked_i64(p, a, m) tw_vstore_masked_i32(p, (vu32)(a), (vbool)(m))
