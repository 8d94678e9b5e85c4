// A kernel whose consecutive items lie along y gives the same answers, and names the same faulting item.
// run: --grid 21,100 in=random:21x100 out=zeros:21x100 --print out
// digest: 557fadcea8777282
// run: --grid 3,100 in=random:3x100 out=zeros:3x100 --print out
// digest: 76c37d5429ee717c
// run: --grid 22,101 in=random:21x100 out=zeros:21x100
// fault: out of bounds | @load | index 21 | item (21,0,0)
#include <twill/kernel.h>

TW_KERNEL void across(int rows, int columns, const unsigned in[rows][columns], unsigned out[rows][columns])
{
    int64_t row = tw_global_id(0), column = tw_global_id(1);
    unsigned value = in[row][column]; // @load
    out[row][column] = value * 3 + row + (column ? in[row][column - 1] : 0);
}
