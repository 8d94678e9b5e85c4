// Single PTX instructions that mean just what the IR does, for any dialect that NVIDIA compiles. They are written as
// assembly since the compiler's own functions promise less, and it folds them by what they promise.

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
