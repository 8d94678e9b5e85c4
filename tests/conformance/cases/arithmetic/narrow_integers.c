// Types narrower than int are promoted for each operator and wrap when they are assigned, and mixed operands take the
// usual conversions.
// run: --grid 67,17 out=zeros:57x17x67 --print out
// and: edges=[0,1,2,3,7,8,31,32,33,63,64,65,127,128,255,256,32767,32768,65535,65536,2147483647,2147483648,
// and: 4294967295,4294967296,9223372036854775807,-9223372036854775808,-1,-2,-128,-32768,-2147483648,
// and: 81985529216486895,-6148914691236517206]
// digest: 23d44642fbd2b5b9
#include <stdbool.h>
#include <twill/kernel.h>

#ifdef HOST_COMPILER
#define COUNT(b) ((b)&31)
#else
#define COUNT(b) (b)
#endif

#define PUT(value) out[row++][y][x] = (value)
#define OPERATORS(T) \
    { \
        T a = (T)first, b = (T)second, c = a; \
        PUT(a *b - a + ~b), PUT(b ? a / b * 65536 + a % b : -a); \
        PUT(a << COUNT(b) ^ a >> COUNT(b)); \
        PUT((a < b) + 2 * (a == b) + 4 * (a + b > 127) + 8 * (~a == b) + 16 * (a - b < 0)); \
        PUT(c += b), PUT(c *= a), PUT(c -= 200), PUT(c <<= COUNT(b)); \
        c = a, c >>= 1, c ^= b, c |= 16, c &= ~a; \
        PUT(c); \
        a++, b--; \
        PUT(a * 65536 + b); \
    }

TW_KERNEL void promote(int count, const int64_t edges[count], int32_t out[57][17][67])
{
    int x = tw_global_id(0), y = tw_global_id(1), pair = y * 67 + x, row = 0;
    int64_t first = edges[pair % count], second = edges[pair / count % count];
    OPERATORS(bool)
    OPERATORS(char)
    OPERATORS(uint8_t)
    OPERATORS(int16_t)
    OPERATORS(uint16_t)

    int32_t i = (int32_t)first;
    uint32_t u = (uint32_t)second;
    PUT((i < u) + 2 * (first < u) + 4 * (i < (uint64_t)second) + 8 * ((int8_t)i == u));
    PUT((i + u + (int64_t)0) >> 16), PUT((first + u) >> 16), PUT(u ? i / u : 0);
    PUT((u & 1 ? i : u) > 0), PUT((i * (int64_t)u) >> 32), PUT((uint16_t)i * (uint16_t)u / 4);
}
