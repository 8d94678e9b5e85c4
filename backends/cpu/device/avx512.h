// What AVX-512 (F, VL, BW, DQ and CD) adds to avx2.h, for vectors of 4, 8 or 16 lanes.

// ---- Masks: a bit for each lane, and the bits above them zero ----

#define vbool TW_BY_WIDTH(u8, u8, u16)
typedef u8 hbool;

#define tw_vsplat_bool(x) ((vbool)(-(u32)(x)&TW_ALL_LANES))
#define tw_vnot_bool(m) ((vbool)((m) ^ TW_ALL_LANES))
#define tw_vlow_bool(m) ((hbool)((m)&TW_ALL_HALF))
#define tw_vhigh_bool(m) ((hbool)((m) >> TW_WIDTH / 2))
#define tw_vbits(m) ((u32)(vbool)(m))
#define tw_vbits_half(m) ((u32)(hbool)(m))

#if TW_WIDTH == 16
#define tw_vjoin_bool(lo, hi) ((vbool)__builtin_ia32_kunpckhi(hi, lo))
#define TW_SIZED(before, after) __builtin_ia32_##before##512##after
#define TW_ROUNDING , 4
#elif TW_WIDTH == 8
#define tw_vjoin_bool(lo, hi) ((vbool)((lo) | (hi) << 4))
#define TW_SIZED(before, after) __builtin_ia32_##before##256##after
#define TW_ROUNDING
#else
#define tw_vjoin_bool(lo, hi) ((vbool)((lo) | (hi) << 2))
#define TW_SIZED(before, after) __builtin_ia32_##before##128##after
#define TW_ROUNDING
#endif

#define tw_veq_i32(a, b) TW_SIZED(cmpd, _mask)((vi32)(a), (vi32)(b), 0, -1)
#define tw_vne_i32(a, b) TW_SIZED(cmpd, _mask)((vi32)(a), (vi32)(b), 4, -1)
#define tw_vlt_i32(a, b) TW_SIZED(cmpd, _mask)((vi32)(a), (vi32)(b), 1, -1)
#define tw_vle_i32(a, b) TW_SIZED(cmpd, _mask)((vi32)(a), (vi32)(b), 2, -1)
#define tw_vult_i32(a, b) TW_SIZED(ucmpd, _mask)((vi32)(a), (vi32)(b), 1, -1)
#define tw_vule_i32(a, b) TW_SIZED(ucmpd, _mask)((vi32)(a), (vi32)(b), 2, -1)
#define tw_veq_i64(a, b) TW_SIZED(cmpq, _mask)((hi64)(a), (hi64)(b), 0, -1)
#define tw_vne_i64(a, b) TW_SIZED(cmpq, _mask)((hi64)(a), (hi64)(b), 4, -1)
#define tw_vlt_i64(a, b) TW_SIZED(cmpq, _mask)((hi64)(a), (hi64)(b), 1, -1)
#define tw_vle_i64(a, b) TW_SIZED(cmpq, _mask)((hi64)(a), (hi64)(b), 2, -1)
#define tw_vult_i64(a, b) TW_SIZED(ucmpq, _mask)((hi64)(a), (hi64)(b), 1, -1)
#define tw_vule_i64(a, b) TW_SIZED(ucmpq, _mask)((hi64)(a), (hi64)(b), 2, -1)
#define tw_veq_f32(a, b) TW_SIZED(cmpps, _mask)(a, b, 0, -1 TW_ROUNDING)
#define tw_vne_f32(a, b) TW_SIZED(cmpps, _mask)(a, b, 4, -1 TW_ROUNDING)
#define tw_vlt_f32(a, b) TW_SIZED(cmpps, _mask)(a, b, 1, -1 TW_ROUNDING)
#define tw_vle_f32(a, b) TW_SIZED(cmpps, _mask)(a, b, 2, -1 TW_ROUNDING)
#define tw_veq_f64(a, b) TW_SIZED(cmppd, _mask)(a, b, 0, -1 TW_ROUNDING)
#define tw_vne_f64(a, b) TW_SIZED(cmppd, _mask)(a, b, 4, -1 TW_ROUNDING)
#define tw_vlt_f64(a, b) TW_SIZED(cmppd, _mask)(a, b, 1, -1 TW_ROUNDING)
#define tw_vle_f64(a, b) TW_SIZED(cmppd, _mask)(a, b, 2, -1 TW_ROUNDING)

#ifdef __clang__
#define TW_SELECT(suffix, m, a, b) TW_SIZED(select##suffix##_, )(m, a, b)
#else
#define TW_SELECT(suffix, m, a, b) TW_SIZED(blendm##suffix##_, _mask)(b, a, m)
#endif
#define tw_vselect_i32(m, a, b) ((vu32)TW_SELECT(d, m, (vi32)(a), (vi32)(b)))
#define tw_vselect_i64(m, a, b) ((hu64)TW_SELECT(q, m, (hi64)(a), (hi64)(b)))
#define tw_vselect_f32(m, a, b) TW_SELECT(ps, m, a, b)
#define tw_vselect_f64(m, a, b) TW_SELECT(pd, m, a, b)
#define tw_vkeep_i32(m, a) tw_vselect_i32(m, a, (vu32){0})
#define tw_vkeep_i64(m, a) tw_vselect_i64(m, a, (hu64){0})
#define tw_vkeep_f32(m, a) tw_vselect_f32(m, a, (vf32){0})
#define tw_vkeep_f64(m, a) tw_vselect_f64(m, a, (hf64){0})

// ---- Arithmetic ----

#define TW_ROUND "rndscale"
TW_DEFINE_UNARY(tw_vabs_i64, hu64, hu64, "pabsq %1, %0")
TW_DEFINE_BINARY(tw_vmin_i64, hu64, "pminsq")
TW_DEFINE_BINARY(tw_vmax_i64, hu64, "pmaxsq")
TW_DEFINE_BINARY(tw_vumin_i64, hu64, "pminuq")
TW_DEFINE_BINARY(tw_vumax_i64, hu64, "pmaxuq")
TW_DEFINE_UNARY(tw_vclz_i32, vu32, vu32, "plzcntd %1, %0")
TW_DEFINE_UNARY(tw_vclz_i64, hu64, hu64, "plzcntq %1, %0")

// vrange orders the zeros and ignores a quiet NaN. The range of a value with itself makes a signalling NaN quiet.
#define TW_DEFINE_RANGE(name, type, instruction) \
    TW_DEFINE_BINARY(name##_range, type, instruction) \
    TW_FUNCTION type name(type a, type b) \
    { \
        return name##_range(name##_range(a, a), name##_range(b, b)); \
    }
TW_DEFINE_RANGE(tw_vmin_f32, vf32, "rangeps $4,")
TW_DEFINE_RANGE(tw_vmax_f32, vf32, "rangeps $5,")
TW_DEFINE_RANGE(tw_vmin_f64, hf64, "rangepd $4,")
TW_DEFINE_RANGE(tw_vmax_f64, hf64, "rangepd $5,")

// ---- Conversions. One to an unsigned integer that cannot hold the value gives the greatest. ----

TW_DEFINE_UNARY(tw_vutof_f32_i32, vf32, vu32, "cvtudq2ps %1, %0")
TW_DEFINE_UNARY(tw_vutof_f64_i32, hf64, vu32, "cvtudq2pd " TW_HALF "1, %0")
TW_DEFINE_UNARY(tw_vitof_f64_i64, hf64, hu64, "cvtqq2pd %1, %0")
TW_DEFINE_UNARY(tw_vutof_f64_i64, hf64, hu64, "cvtuqq2pd %1, %0")
TW_DEFINE_UNARY(tw_cvtqq2ps, vu32, hu64, "cvtqq2ps %1, " TW_HALF "0")
TW_DEFINE_UNARY(tw_cvtuqq2ps, vu32, hu64, "cvtuqq2ps %1, " TW_HALF "0")
TW_DEFINE_UNARY(tw_cvttps2udq, vu32, vf32, "cvttps2udq %1, %0")
TW_DEFINE_UNARY(tw_cvttpd2qq, hu64, hf64, "cvttpd2qq %1, %0")
TW_DEFINE_UNARY(tw_vsmall_ftou, hu64, hf64, "cvttpd2uqq %1, %0")
#define tw_vsmall_utof(a) tw_vutof_f64_i64(a)
#define tw_vitof_f32_i64(lo, hi) ((vf32)tw_vjoin(tw_cvtqq2ps(lo), tw_cvtqq2ps(hi)))
#define tw_vutof_f32_i64(lo, hi) ((vf32)tw_vjoin(tw_cvtuqq2ps(lo), tw_cvtuqq2ps(hi)))
#define tw_vftou_i32_f32(a) tw_cvttps2udq(tw_vquick_max_f32(a, (vf32){0}))
#define tw_vftou_i64_f64(a) tw_vsmall_ftou(tw_vquick_max_f64(a, (hf64){0}))

TW_FUNCTION vu32 tw_vftoi_i32_f32(vf32 a)
{
    vu32 chopped = tw_vkeep_i32(tw_veq_f32(a, a), tw_vchop_f32(a));
    return tw_vselect_i32(tw_vle_f32(tw_vsplat_f32(0x1p31f), a), tw_vsplat_i32(~0u >> 1), chopped);
}

TW_FUNCTION hu64 tw_vftoi_i64_f64(hf64 a)
{
    hu64 chopped = tw_vkeep_i64(tw_veq_f64(a, a), tw_cvttpd2qq(a));
    return tw_vselect_i64(tw_vle_f64(tw_vsplat_f64(0x1p63), a), tw_vsplat_i64(~0ul >> 1), chopped);
}

// ---- math.h ----

TW_DEFINE_BINARY(tw_scalefps, vf32, "scalefps")
TW_DEFINE_BINARY(tw_scalefpd, hf64, "scalefpd")
#define tw_vscale_f32(x, n_and_rounder) tw_scalefps(x, (n_and_rounder)-TW_ROUNDER_F)
#define tw_vscale_f64(x, n_and_rounder) tw_scalefpd(x, (n_and_rounder)-TW_ROUNDER_D)

// One Newton step from an estimate of 14 bits. The estimate is already right where the step gives a NaN.
TW_DEFINE_UNARY(tw_rsqrt14ps, vf32, vf32, "rsqrt14ps %1, %0")
TW_FUNCTION vf32 tw_vrsqrt_f32(vf32 x)
{
    vf32 estimate = tw_rsqrt14ps(x), error = tw_vfma_f32(x * estimate, -estimate, TW_F(1.0f));
    return tw_vselect_f32(tw_veq_f32(error, error), tw_vfma_f32(estimate * 0.5f, error, estimate), estimate);
}

// ---- Memory ----

#define TW_DEFINE_LOAD_UNDER_MASK(name, type, mask, size, instruction) \
    TW_FUNCTION type name(const void *p, mask m) \
    { \
        type r; \
        __asm__(instruction " %1, %0%{%2%}%{z%}" : "=v"(r) : "m"(TW_CELLS(p, size)), "Yk"(m)); \
        return r; \
    }
TW_DEFINE_LOAD_UNDER_MASK(tw_vload_masked_i8, vu32, vbool, 1, "vpmovsxbd")
TW_DEFINE_LOAD_UNDER_MASK(tw_vload_masked_u8, vu32, vbool, 1, "vpmovzxbd")
TW_DEFINE_LOAD_UNDER_MASK(tw_vload_masked_i16, vu32, vbool, 2, "vpmovsxwd")
TW_DEFINE_LOAD_UNDER_MASK(tw_vload_masked_u16, vu32, vbool, 2, "vpmovzxwd")
TW_DEFINE_LOAD_UNDER_MASK(tw_vload_masked_i32, vu32, vbool, 4, "vmovups")
TW_DEFINE_LOAD_UNDER_MASK(tw_vload_masked_i64, hu64, hbool, 4, "vmovupd")

#define TW_DEFINE_STORE_UNDER_MASK(name, type, mask, size, instruction) \
    TW_FUNCTION void name(void *p, type a, mask m) \
    { \
        __asm__(instruction " %1, %0%{%2%}" : "+m"(TW_CELLS(p, size)) : "v"(a), "Yk"(m)); \
    }
TW_DEFINE_STORE_UNDER_MASK(tw_vstore_masked_u8, vu32, vbool, 1, "vpmovdb")
TW_DEFINE_STORE_UNDER_MASK(tw_vstore_masked_u16, vu32, vbool, 2, "vpmovdw")
TW_DEFINE_STORE_UNDER_MASK(tw_vstore_masked_i32, vu32, vbool, 4, "vmovups")
TW_DEFINE_STORE_UNDER_MASK(tw_vstore_masked_i64, hu64, hbool, 4, "vmovupd")

#define TW_DEFINE_TRUNCATING_STORE(name, size, instruction) \
    TW_FUNCTION void name(void *p, vu32 a) \
    { \
        __asm__(instruction " %1, %0" : "=m"(TW_CELLS(p, size)) : "v"(a)); \
    }
TW_DEFINE_TRUNCATING_STORE(tw_vstore_u8, 1, "vpmovdb")
TW_DEFINE_TRUNCATING_STORE(tw_vstore_u16, 2, "vpmovdw")

// Intel's processors cannot forward the upper half of a 64-byte store to a load, so that half is stored again.
#if TW_WIDTH == 16
#define TW_SPILL(lanes) \
    _Pragma("GCC unroll 2") for (unsigned tw_v = 0; tw_v < sizeof(lanes) / 64; tw_v++) __asm__( \
        "vextracti64x4 $1, %2, %1" : "+m"(lanes), \
        "=m"(((char(*)[32]) & (lanes))[2 * tw_v + 1]) : "v"(((vu32 *)&(lanes))[tw_v]))
#else
#define TW_SPILL(lanes) __asm__("" : "+m"(lanes))
#endif

// tw_vgather_CELL_INDEX and tw_vscatter_CELL_INDEX, for a scale of 1, 2, 4 or 8. If either type has 64 bits they work
// on a half, and one of 32 bits is then in the low lanes. The instructions clear their mask. Unless it is volatile, gcc
// lifts a gather out of a loop that stores to its cells, whatever it clobbers.
#define TW_GATHER(instruction, cells, indices, base, index, scale, mask) \
    ({ \
        vu32 tw_cells = {0}; \
        vbool tw_mask = mask; \
        __asm__ volatile(instruction " (%2," indices "3,%c4), " cells "0%{%1%}" \
                         : "+&v"(tw_cells), "+Yk"(tw_mask) \
                         : "r"(base), "v"(index), "i"(scale) \
                         : "memory"); \
        tw_cells; \
    })
#define tw_vgather_i32_i32(...) TW_GATHER("vpgatherdd", "%", "%", __VA_ARGS__)
#define tw_vgather_i64_i32(...) TW_GATHER("vpgatherdq", "%", TW_HALF, __VA_ARGS__)
#define tw_vgather_i32_i64(...) TW_GATHER("vpgatherqd", TW_HALF, "%", __VA_ARGS__)
#define tw_vgather_i64_i64(...) TW_GATHER("vpgatherqq", "%", "%", __VA_ARGS__)

#define TW_SCATTER(instruction, cells, indices, base, index, scale, mask, a) \
    ({ \
        vbool tw_mask = mask; \
        __asm__ volatile(instruction " " cells "1, (%2," indices "3,%c4)%{%0%}" \
                         : "+Yk"(tw_mask) \
                         : "v"(a), "r"(base), "v"(index), "i"(scale) \
                         : "memory"); \
    })
#define tw_vscatter_i32_i32(...) TW_SCATTER("vpscatterdd", "%", "%", __VA_ARGS__)
#define tw_vscatter_i64_i32(...) TW_SCATTER("vpscatterdq", "%", TW_HALF, __VA_ARGS__)
#define tw_vscatter_i32_i64(...) TW_SCATTER("vpscatterqd", TW_HALF, "%", __VA_ARGS__)
#define tw_vscatter_i64_i64(...) TW_SCATTER("vpscatterqq", "%", "%", __VA_ARGS__)
