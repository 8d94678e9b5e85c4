// Each integer type converts to every scalar type, and to a floating type with one rounding.
// run: --grid 67 whole=zeros:40x67 real=zeros:16x67 --print whole --print real
// and: edges=[0,1,2,3,7,8,31,32,33,63,64,65,127,128,255,256,32767,32768,65535,65536,2147483647,2147483648,
// and: 4294967295,4294967296,9223372036854775807,-9223372036854775808,-1,-2,-128,-32768,-2147483648,
// and: 81985529216486895,-6148914691236517206]
// digest: c64fd05f5a8a7487
// run: --grid 67 whole=zeros:40x67 real=zeros:16x67 --print whole --print real
// and: edges=[16777217,16777219,-16777217,2147483583,2147483584,4294967167,4294967168,9007199254740993,
// and: 9007199791611905,-9007199791611905,-9223371487098961919,-9223371487098961920,-1024,-1025,-549755813889]
// digest: 90560ebbc5d39fd5
// run: --grid 67 whole=zeros:40x67 real=zeros:16x67 --print whole --print real edges=random:67
// digest: e505a650c03ec596
#include <stdbool.h>
#include <twill/kernel.h>

#define CONVERT(T) \
    { \
        T a = (T)edges[x % count]; \
        whole[row++][x] = a; \
        whole[row++][x] = (bool)a + 2 * (int8_t)a + 512 * (int64_t)(uint8_t)a; \
        whole[row++][x] = (int16_t)a + 65536 * (int64_t)(uint16_t)a; \
        whole[row++][x] = (int32_t)a; \
        whole[row++][x] = (uint32_t)a; \
        real[real_row++][x] = (float)a; \
        real[real_row++][x] = (double)a; \
    }

TW_KERNEL void convert(int count, const int64_t edges[count], int64_t whole[40][67], double real[16][67])
{
    int x = tw_global_id(0), row = 0, real_row = 0;
    CONVERT(int8_t)
    CONVERT(uint8_t)
    CONVERT(int16_t)
    CONVERT(uint16_t)
    CONVERT(int32_t)
    CONVERT(uint32_t)
    CONVERT(int64_t)
    CONVERT(uint64_t)
}
