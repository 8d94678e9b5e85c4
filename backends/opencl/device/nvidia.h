// What NVIDIA's OpenCL compiler reaches only through inline PTX.

#define tw_fence() asm volatile("membar.gl;" ::: "memory")
#define tw_warp_barrier() asm volatile("bar.warp.sync -1;" ::: "memory")

// `edge` is the last lane that the mode may read from.
#define TW_DEFINE_SHUFFLE(name, mode, edge) \
    TW_FUNCTION u32 name(u32 x, u32 n) \
    { \
        u32 result; \
        asm volatile("shfl.sync." mode ".b32 %0, %1, %2, " edge ", -1;" : "=r"(result) : "r"(x), "r"(n)); \
        return result; \
    }
TW_DEFINE_SHUFFLE(tw_shuffle_index, "idx", "31")
TW_DEFINE_SHUFFLE(tw_shuffle_up, "up", "0")
TW_DEFINE_SHUFFLE(tw_shuffle_down, "down", "31")
TW_DEFINE_SHUFFLE(tw_shuffle_xor, "bfly", "31")

#define TW_DEFINE_ATOMIC_ADD(name, F, registers) \
    TW_FUNCTION F name(__global F *cell, F value) \
    { \
        F old; \
        asm volatile("atom.global.add." #F " %0, [%1], %2;" \
                     : "=" registers(old) \
                     : "l"(cell), registers(value) \
                     : "memory"); \
        return old; \
    }
TW_DEFINE_ATOMIC_ADD(tw_atomic_add_f32_global, f32, "f")
TW_DEFINE_ATOMIC_ADD(tw_atomic_add_f64_global, f64, "d")
