// A floating value truncates to an integer, saturates at the range of the target type, and gives 0 if it is a NaN.
// A double rounds to the nearest float.
// run: --grid 67 whole=zeros:20x67 narrowed=zeros:67 --print whole --print narrowed
// and: edges=[0,-0,0.9,-0.9,1,-1,-1.5,127,127.9,128,-128,-128.9,-129,255,255.9,256,32767.5,32768,-32768.5,-32769,65535.5,
// and: 65536,2147483520,2147483647,2147483647.9,2147483648,-2147483648,-2147483648.9,-2147483649,-2147483904,4294967040,
// and: 4294967295,4294967295.9,4294967296,9223371487098961920,9223372036854774784,9223372036854775808,
// and: -9223372036854775808,-9223372036854777856,18446742974197923840,18446744073709549568,18446744073709551616,1e300,
// and: -1e300,inf,-inf,nan,5e-324,1e-45,7e-46,7.1e-46,1e-40,3.4028235677973362e38,3.4028235677973366e38,
// and: 1.0000000596046448,1.000000059604645,1.0000001788139343]
// digest: 54a599ff779e89c8
#include <stdbool.h>
#include <twill/kernel.h>

#ifdef HOST_COMPILER
#define TO(T, least, most, a) \
    ((a) != (a) ? 0 : (a) <= (long double)(least) ? (T)(least) : (a) >= (long double)(most) ? (T)(most) : (T)(a))
#define TIMES_THREE(n, a) (n = TO(int16_t, INT16_MIN, INT16_MAX, n * (a)))
#else
#define TO(T, least, most, a) ((T)(a))
#define TIMES_THREE(n, a) (n *= (a))
#endif

#define PUT(value) whole[row++][x] = (value)
#define CONVERT(a) \
    { \
        int16_t three = 3; \
        PUT((bool)(a)), PUT(TIMES_THREE(three, a)); \
        PUT(TO(int8_t, INT8_MIN, INT8_MAX, a)), PUT(TO(uint8_t, 0, UINT8_MAX, a)); \
        PUT(TO(int16_t, INT16_MIN, INT16_MAX, a)), PUT(TO(uint16_t, 0, UINT16_MAX, a)); \
        PUT(TO(int32_t, INT32_MIN, INT32_MAX, a)), PUT(TO(uint32_t, 0, UINT32_MAX, a)); \
        PUT(TO(int64_t, INT64_MIN, INT64_MAX, a)), PUT(TO(uint64_t, 0, UINT64_MAX, a)); \
    }

TW_KERNEL void convert(int count, const double edges[count], int64_t whole[20][67], double narrowed[67])
{
    int x = tw_global_id(0), row = 0;
    double wide = edges[x % count];
    float narrow = (float)wide;
    CONVERT(wide)
    CONVERT(narrow)
    narrowed[x] = narrow;
}
