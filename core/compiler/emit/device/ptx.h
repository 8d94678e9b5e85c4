// The part of the prelude that is PTX, for any dialect that NVIDIA compiles.

// These instructions mean just what the IR does. The compiler's own functions promise less, and it folds them by what
// they promise.
#define TW_DEFINE_PTX_EXTREME(name, F, instruction, registers) \
    TW_FUNCTION F name(F a, F b) \
    { \
        F result; \
        asm(instruction " %0, %1, %2;" : "=" registers(result) : registers(a), registers(b)); \
        return result; \
    }
TW_DEFINE_PTX_EXTREME(tw_min_f32, f32, "min.f32", "f")
TW_DEFINE_PTX_EXTREME(tw_max_f32, f32, "max.f32", "f")
TW_DEFINE_PTX_EXTREME(tw_min_f64, f64, "min.f64", "d")
TW_DEFINE_PTX_EXTREME(tw_max_f64, f64, "max.f64", "d")

// Only these two give 0 for a NaN.
#define TW_DEFINE_PTX_CONVERSION(name, type) \
    TW_FUNCTION u32 name(f32 x) \
    { \
        u32 result; \
        asm("cvt.rzi." type ".f32 %0, %1;" : "=r"(result) : "f"(x)); \
        return result; \
    }
TW_DEFINE_PTX_CONVERSION(tw_ftoi_i32_f32, "s32")
TW_DEFINE_PTX_CONVERSION(tw_ftou_i32_f32, "u32")

// The compiler's exact square root and division each branch to a slow path, which keeps it from overlapping one with
// anything else. These take the same steps from the hardware's estimate, and scale and select for the rare operands.
#if TW_FAST_MATH
#define tw_overlapping_sqrt_f32 tw_sqrt_f32
#define tw_inverse_of_root_f32(root) (1.0f / (root))
#else
TW_FUNCTION f32 tw_overlapping_sqrt_f32(f32 x)
{
    bool is_tiny = x < 0x1p-100f;
    f32 inverse, scaled = is_tiny ? x * 0x1p64f : x;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(scaled));
    f32 guess = scaled * inverse;
    f32 root = tw_fma_f32(tw_fma_f32(-guess, guess, scaled), 0.5f * inverse, guess);
    root = is_tiny ? root * 0x1p-32f : root;
    return x == 2 * tw_abs_f32(x) ? x : root; // a zero, or infinity
}

// A root is never so large or small that it or its inverse is subnormal.
TW_FUNCTION f32 tw_inverse_of_root_f32(f32 root)
{
    f32 guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(root));
    f32 error = tw_fma_f32(-root, guess, 1.0f);
    return error == error ? tw_fma_f32(guess, error, guess) : guess;
}
#endif

// Given the word that a condition tests, rather than a bool, ptxas turns several of its bits into predicates at once.
TW_FUNCTION u32 tw_ballot(u32 word)
{
    u32 lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(lanes)
                 : "r"(word)
                 : "memory");
    return lanes;
}
