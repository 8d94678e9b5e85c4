// Views may overlap, restrict or not: an item sees through one what it stored through another.
// run: --grid 2 a=[1,2,3,4] b=a out=zeros:2 --print a --print out
// expect: 21 2 23 4  11121 31323
// run: --grid 2 a=[1,2,3,4] b=a[1:4] out=zeros:2 --print a --print out
// expect: 11 12 13 14  20211 40413
// run: --grid 2 a=[1,2,3,4] b=[5,6,7,8] out=zeros:2 --print a --print b --print out
// expect: 11 2 13 4  15 6 17 8  50511 70713
// run: --grid 67 a=random:134 b=a out=zeros:67 --print a --print out
// digest: 142d4e2a57e2cdaf
#include <twill/kernel.h>

TW_KERNEL void interfere(int *restrict a, int *restrict b, int *out)
{
    int64_t i = 2 * tw_global_id(0);
    int before = b[i];
    a[i] += 10;
    int after = b[i];
    b[i] = after + 10;
    out[i / 2] = 10000 * before + 100 * after + a[i];
}
