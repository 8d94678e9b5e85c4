// An operator gives the same when an operand is a constant, which invites shifts, reciprocals and identities.
// run: --grid 67 out=zeros:80x67 --print out
// and: edges=[0,1,2,3,7,8,31,32,33,63,64,65,127,128,255,256,32767,32768,65535,65536,2147483647,2147483648,
// and: 4294967295,4294967296,9223372036854775807,-9223372036854775808,-1,-2,-128,-32768,-2147483648,
// and: 81985529216486895,-6148914691236517206]
// digest: 1a697c71601f1a21
#include <twill/kernel.h>

#ifdef HOST_COMPILER
#define OVER_MINUS_ONE(a) ((a) < 0 || (a) - (a)-1 < 0 ? -(a) : (a) / -1)
#define COUNT(a, n) ((n) & (8 * sizeof(a) - 1))
#else
#define OVER_MINUS_ONE(a) ((a) / -1)
#define COUNT(a, n) (n)
#endif

#define PUT(value) out[row++][x] = (value)
#define OPERATORS(T) \
    { \
        T a = (T)edges[x % count]; \
        PUT(a / 2), PUT(a / 7), PUT(a / 10), PUT(a / -8), PUT(a / 1000003), PUT(OVER_MINUS_ONE(a)); \
        PUT(a % 2), PUT(a % 7), PUT(a % 256), PUT(a % -3), PUT(a / INT32_MIN); \
        PUT(a * 8 + a * -1 + a * 0 + a % 1), PUT(a * 4 / 4), PUT(a * 3 + 5 - a); \
        PUT(a << COUNT(a, 33)), PUT(a >> COUNT(a, 64)), PUT(a >> COUNT(a, -1)), PUT(a << 3 >> 3); \
        PUT((a & 0xff0) >> 4 | (a ^ a) | (a & ~a)); \
        PUT((a + 5 < 5) + 2 * (a - 1 < a) + 4 * (a >= 0) + 8 * (a <= INT32_MAX) + 16 * ((a & 7) < 8) + \
            32 * (a * 2 == 0)); \
    }

TW_KERNEL void with_constants(int count, const int64_t edges[count], int64_t out[80][67])
{
    int x = tw_global_id(0), row = 0;
    OPERATORS(int32_t)
    OPERATORS(uint32_t)
    OPERATORS(int64_t)
    OPERATORS(uint64_t)
}
