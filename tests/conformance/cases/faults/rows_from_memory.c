// A loop whose bounds come from memory faults in the round in which it leaves a view, and not if it stops at the end.
// With so many gathers, a CPU without AVX-512 runs an item at a time.
// run: --grid 3 starts=[0,2,2,5] columns=[0,1,2,1,0] a=[1,1,1,2,3] b=zeros:5 x=[1,10,100] y=zeros:3 --print y
// expect: 11 0 123
// run: --grid 3 starts=[9,0,-3,-3] columns=[0] a=[1] b=[0] x=[1] y=iota:3 --print y
// expect: 0 0 0
// run: --grid 3 starts=[0,2,2,6] columns=[0,1,2,1,0] a=iota:6 b=zeros:6 x=[1,10,100] y=zeros:3
// fault: out of bounds | @column | item (2,0,0) | index 5
// run: --grid 2 starts=[-1,2,3] columns=[0,1,2] a=iota:3 b=zeros:3 x=[1,10,100] y=zeros:2
// fault: out of bounds | @column | item (0,0,0) | index -1
// run: --grid 1 starts=[1,2147483647] columns=[0,1,2] a=iota:3 b=zeros:3 x=[1,10,100] y=zeros:1
// fault: out of bounds | @column | index 3
// run: --grid 1 starts=[0,4] columns=[0,3,2] a=iota:3 b=zeros:3 x=[1,10,100] y=zeros:1
// fault: out of bounds | @element | index 3
// run: --grid 1 starts=[0,3] columns=[0,1,2] a=iota:3 b=zeros:3 x=[1,10,-100] y=zeros:1
// fault: out of bounds | @after | index 3
#include <twill/kernel.h>

TW_KERNEL void sums(const int *starts, const int *columns, const int *a, const int *b, const int *x, int *y)
{
    int row = tw_global_id(0), sum = 0;
    for (int j = starts[row], end = starts[row + 1];; j++) {
        if (j >= end) {
            if (sum < 0)
                sum += columns[j]; // @after
            break;
        }
        int column = columns[j]; // @column
        sum += a[j] * x[column] + b[j]; // @element
    }
    y[row] = sum;
}
