// The functions on bits, at the edge values; counting the zeros of 0 gives the width.
// run: --grid 67,17 out=zeros:15x17x67 --print out
// and: edges=[0,1,2,3,7,8,31,32,33,63,64,65,127,128,255,256,32767,32768,65535,65536,2147483647,2147483648,
// and: 4294967295,4294967296,9223372036854775807,-9223372036854775808,-1,-2,-128,-32768,-2147483648,
// and: 81985529216486895,-6148914691236517206]
// digest: 2f8d8e926a576652
#include <twill/kernel.h>

#ifdef HOST_COMPILER
#define ZEROS(function, a) ((a) ? function(a) : 8 * (int)sizeof(a))
#define tw_mul_high(a, b) (__typeof__(a))((unsigned __int128)(a) * (b) >> 8 * sizeof(a))
#else
#define ZEROS(function, a) function(a)
#endif

#define PUT(value) out[row++][y][x] = (value)

TW_KERNEL void bits(int count, const int64_t edges[count], int64_t out[15][17][67])
{
    int x = tw_global_id(0), y = tw_global_id(1), pair = y * 67 + x, row = 0;
    uint64_t a = edges[pair % count], b = edges[pair / count % count], wide = a & b;
    uint32_t narrow = wide;
    PUT(__builtin_popcount(narrow)), PUT(__builtin_popcountll(wide));
    PUT(ZEROS(__builtin_clz, narrow)), PUT(ZEROS(__builtin_clzll, wide));
    PUT(ZEROS(__builtin_ctz, narrow)), PUT(ZEROS(__builtin_ctzll, wide));
    PUT(__builtin_bswap16(narrow)), PUT(__builtin_bswap32(narrow)), PUT(__builtin_bswap64(wide));
    PUT(tw_mul_high((int32_t)a, (int32_t)b)), PUT(tw_mul_high((uint32_t)a, (uint32_t)b));
    PUT(tw_mul_high((int64_t)a, (int64_t)b)), PUT(tw_mul_high(a, b));
    PUT(abs((int32_t)a | 1)), PUT(llabs((int64_t)a | 1));
}
