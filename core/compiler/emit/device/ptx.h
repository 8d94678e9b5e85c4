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

TW_FUNCTION bool tw_any_at_hand(bool condition)
{
    u32 any;
    asm volatile("{ .reg .pred p; .reg .b32 mask; setp.ne.u32 p, %1, 0; activemask.b32 mask;"
                 "vote.sync.any.pred p, p, mask; selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((u32)condition));
    return any;
}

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

// The hardware has no division. The compiler's own goes by magnitudes too, but would need a guard for a divisor of -1.
#define TW_DEFINE_DIVISION_BY_MAGNITUDES(name, U, I, operator, sign) \
    TW_FUNCTION U name(U a, U b) \
    { \
        U result = ((I)a < 0 ? -a : a) operator(!b ? 1 : (I)b < 0 ? -b : b); \
        return !b ? 0 : (I)(sign) < 0 ? -result : result; \
    }
TW_DEFINE_DIVISION_BY_MAGNITUDES(tw_div_by_variable_i32, u32, i32, /, a ^ b)
TW_DEFINE_DIVISION_BY_MAGNITUDES(tw_rem_by_variable_i32, u32, i32, %, a)

// The compiler's exact square root and division each branch to a slow path, which keeps it from overlapping one with
// anything else. These take the same steps from the hardware's estimate, and scale and select for the rare operands.
#if TW_FAST_MATH
#define tw_quick_sqrt_f32 tw_sqrt_f32
#define tw_overlapping_sqrt_f32(x, may_be_tiny) tw_sqrt_f32(x)
#define tw_inverse_sqrt_f32(x, may_be_tiny) (1.0f / tw_sqrt_f32(x))
#else
#define TW_IS_TINY(x) (may_be_tiny && (x) < 0x1p-100f)

TW_FUNCTION f32 tw_estimate_inverse_sqrt(f32 x)
{
    f32 estimate;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
}

// Exact unless `x` is tiny; NaN for a zero or infinity.
TW_FUNCTION f32 tw_refine_sqrt(f32 x, f32 inverse)
{
    f32 guess = x * inverse;
    return tw_fma_f32(tw_fma_f32(-guess, guess, x), 0.5f * inverse, guess);
}

TW_FUNCTION f32 tw_quick_sqrt_f32(f32 x)
{
    return tw_refine_sqrt(x, tw_estimate_inverse_sqrt(x));
}

TW_FUNCTION f32 tw_overlapping_sqrt_f32(f32 x, bool may_be_tiny)
{
    f32 scaled = TW_IS_TINY(x) ? x * 0x1p64f : x;
    f32 root = tw_quick_sqrt_f32(scaled);
    root = TW_IS_TINY(x) ? root * 0x1p-32f : root;
    return x == 2 * tw_abs_f32(x) ? x : root; // a zero, or infinity
}

// A root is never so large or small that it or its inverse is subnormal.
TW_FUNCTION f32 tw_inverse_sqrt_f32(f32 x, bool may_be_tiny)
{
    f32 scaled = TW_IS_TINY(x) ? x * 0x1p64f : x, inverse = tw_estimate_inverse_sqrt(scaled);
    f32 guess, root = tw_refine_sqrt(scaled, inverse);
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(root));
    f32 error = tw_fma_f32(-root, guess, 1.0f);
    inverse = error == error ? tw_fma_f32(guess, error, guess) : inverse;
    return TW_IS_TINY(x) ? inverse * 0x1p32f : inverse;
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

// One atomic sum for all the lanes that are here, which name one cell. The assembler does that only for a whole warp or
// a constant.
TW_FUNCTION u32 tw_atomic_take_i32(TW_GLOBAL any_u32 *cell, u32 count)
{
    u32 here, below, total = 0, before = 0, first = 0;
    asm volatile("activemask.b32 %0; mov.u32 %1, %%lanemask_lt;" : "=r"(here), "=r"(below));
    for (u32 bit = 0, more = 1; more; bit++, count >>= 1) {
        u32 set;
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; vote.sync.ballot.b32 %0, p, %4;"
                     "setp.gt.u32 p, %3, 1; vote.sync.ballot.b32 %1, p, %4; }"
                     : "=r"(set), "=r"(more)
                     : "r"(count & 1), "r"(count), "r"(here));
        total += tw_popcount_i32(set) << bit;
        before += tw_popcount_i32(set & below) << bit;
    }
    u32 leader = 31 - tw_clz_i32(here);
    if (tw_popcount_i32(below) == leader)
        first = tw_atomic_add_i32(cell, total);
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(first) : "r"(leader), "r"(here) : "memory");
    return first + before;
}
