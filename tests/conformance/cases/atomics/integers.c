// Each atomic keeps the width and the sign of its type, whether all items share a cell or each has its own.
// run: --grid 331 values=random:331 i32=zeros:8x5 u32=random:8x5 i64=zeros:8x5 u64=random:8x5
// and: --print i32 --print u32 --print i64 --print u64
// digest: ae2649cd41ddd366
// run: --grid 3 values=[4294967295,1,-4294967296] i32=zeros:8x5 u32=zeros:8x5 i64=zeros:8x5 u64=zeros:8x5
// and: --print i32 --print u32 --print i64 --print u64
// digest: 035612880473687e
#include <twill/kernel.h>

#define COMBINE(T, cells) \
    { \
        T v = (T)values[i]; \
        tw_atomic_add(&cells[0][0], v); \
        tw_atomic_add(&cells[0][1 + i % 4], 1); \
        tw_atomic_min(&cells[1][i % 5], v); \
        tw_atomic_max(&cells[2][i % 5], v); \
        tw_atomic_and(&cells[3][i % 5], ~((T)1 << ((v & 1) * 20 + i % 11))); \
        if (i % 50 == 0) \
            tw_atomic_or(&cells[4][0], v); \
        tw_atomic_xor(&cells[5][i % 2], v); \
        if (i < 5) { \
            T old = tw_atomic_exchange(&cells[6][i], v); \
            T seen = tw_atomic_cas(&cells[6][i], i % 2 ? v : v ^ (T)1 << (8 * sizeof v - 1), old + 7); \
            tw_atomic_store(&cells[7][i], seen - 3 * tw_atomic_load(&cells[6][i])); \
        } \
    }

TW_KERNEL void combine(const int64_t *values, int32_t i32[8][5], uint32_t u32[8][5], int64_t i64[8][5],
                       uint64_t u64[8][5])
{
    int i = tw_global_id(0);
    COMBINE(int32_t, i32)
    COMBINE(uint32_t, u32)
    COMBINE(int64_t, i64)
    COMBINE(uint64_t, u64)
}
