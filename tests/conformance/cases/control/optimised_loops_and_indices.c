// A loop that makes no round touches nothing, a sum in memory is seen through an overlapping view, and an index whose
// parts wrap names the element that it wraps to.
// run: sums --grid 3 n=0 a=[] scale=[] out=[] --print n
// expect: 0
// run: sums --grid 3 n=2 a=[1,2] scale=[10] out=[1,2,3] --print out
// expect: 31 32 33
// run: sums --grid 1 n=3 a=[1,2,3] out=[1] scale=out --print out
// expect: 24
// run: sums --grid 3 n=3 a=[1,2] scale=[10] out=[1,2,3]
// fault: out of bounds | @sum | index 2 | length 2 | item (0,0,0)
// run: wraps --grid 3 quarter=1073741824 third=2863311531 out=zeros:9 --print out
// expect: 1 2 0 0 3 0 0 2 1
#include <twill/kernel.h>

TW_KERNEL void sums(int n, const int *a, const int *scale, int *out)
{
    int64_t i = tw_global_id(0);
    for (int j = 0; j < n; j++)
        out[i] += a[j] * *scale; // @sum
}

TW_KERNEL void wraps(int quarter, unsigned third, int *out)
{
    int i = tw_global_id(0);
    if (i == 1)
        out[4 * (quarter + i)] = 3;
    else {
        out[4 * (quarter + i)] = 1;
        out[3 * (third + i)] = 2;
    }
}
