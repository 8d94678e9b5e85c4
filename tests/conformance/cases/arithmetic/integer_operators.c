// Each integer operator, on each type, for every pair of edge values.
// run: --grid 67,17 -DSIGNED=int32_t -DUNSIGNED=uint32_t out=zeros:42x17x67 --print out
// and: edges=[0,1,2,3,7,8,31,32,33,63,64,65,127,128,255,256,32767,32768,65535,65536,2147483647,2147483648,
// and: 4294967295,4294967296,9223372036854775807,-9223372036854775808,-1,-2,-128,-32768,-2147483648,
// and: 81985529216486895,-6148914691236517206]
// digest: 5d68737b736a0816
// run: --grid 67,17 -DSIGNED=int64_t -DUNSIGNED=uint64_t out=zeros:42x17x67 --print out
// and: edges=[0,1,2,3,7,8,31,32,33,63,64,65,127,128,255,256,32767,32768,65535,65536,2147483647,2147483648,
// and: 4294967295,4294967296,9223372036854775807,-9223372036854775808,-1,-2,-128,-32768,-2147483648,
// and: 81985529216486895,-6148914691236517206]
// digest: 199ae8d770a757b6
#include <twill/kernel.h>

#ifdef HOST_COMPILER
#define QUOTIENT(a, b) ((b) < 0 && (b) == -1 ? -(a) : (a) / (b))
#define REMAINDER(a, b) ((b) < 0 && (b) == -1 ? 0 : (a) % (b))
#define COUNT(a, b) ((b) & (8 * sizeof(+(a)) - 1))
#else
#define QUOTIENT(a, b) ((a) / (b))
#define REMAINDER(a, b) ((a) % (b))
#define COUNT(a, b) (b)
#endif

#define PUT(value) out[row++][y][x] = (value)
#define OPERATORS(T) \
    { \
        T a = (T)first, b = (T)second, c = a; \
        PUT(a + b), PUT(a - b), PUT(a *b), PUT(-a), PUT(~a); \
        PUT(b ? QUOTIENT(a, b) : 1), PUT(b ? REMAINDER(a, b) : 1); \
        PUT(a &b), PUT(a | b), PUT(a ^ b); \
        PUT(a << COUNT(a, b)), PUT(a >> COUNT(a, b)), PUT(a >> COUNT(a, places)); \
        PUT((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b)); \
        PUT(!a + 2 * (a && b) + 4 * (a || b)); \
        PUT((a + 1 > a) + 2 * (a - b < 0) + 4 * (a * 2 / 2 == a) + 8 * (-a < 0)); \
        PUT(a < b ? a : b), PUT(a < b ? b : a), PUT(a < 0 ? -a : a); \
        PUT(c++), PUT(--b + c); \
    }

TW_KERNEL void operate(int count, const int64_t edges[count], int64_t out[42][17][67])
{
    int x = tw_global_id(0), y = tw_global_id(1), pair = y * 67 + x, row = 0, places = count + 2;
    int64_t first = edges[pair % count], second = edges[pair / count % count];
    OPERATORS(SIGNED)
    OPERATORS(UNSIGNED)
}
