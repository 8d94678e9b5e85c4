// Views may overlap, restrict or not: an item sees through one what it stored through another.
// run: --grid 2 a=[1,2,3,4] b=a out=zeros:2 --print a --print out
// expect: 21 2 23 4  231 253
// run: --grid 2 a=[1,2,3,4] b=a[1:4] out=zeros:2 --print a --print out
// expect: 11 12 13 14  32 54
// run: --grid 2 a=[1,2,3,4] b=[5,6,7,8] out=zeros:2 --print a --print b --print out
// expect: 11 2 13 4  15 6 17 8  65 87
// run: --grid 67 a=random:134 b=a out=zeros:67 --print a --print out
// digest: 0
#include <twill/kernel.h>

TW_KERNEL void interfere(int *restrict a, int *restrict b, int *out)
{
    int64_t i = 2 * tw_global_id(0);
    int before = b[i];
    a[i] += 10;
    int after = b[i];
    b[i] = after + 10;
    out[i / 2] = 10 * before + (after != before ? 10 * a[i] + after : a[i] + before - a[i] + 10);
}
