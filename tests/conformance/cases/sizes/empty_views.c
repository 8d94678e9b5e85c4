// An empty view is a valid argument of length 0, which is not a null pointer, and whose every element is out of bounds.
// run: --grid 2 in=zeros:0 table=zeros:0x3 touch=0 out=[5,6] --print out --print in
// expect: 5 6
// run: --grid 2 in=none table=zeros:2x0 touch=0 out=[5,6] --print out
// expect: 1005 1006
// run: --grid 2 in=[1,2,3] table=zeros:1x1 touch=1 out=[5,6] --print out
// expect: 311 312
// run: --grid 2 out=[5,6] in=out[2:2] table=zeros:1x1 touch=0 --print out
// expect: 5 6
// run: --grid 2 in=zeros:0 table=zeros:0x3 touch=1 out=[5,6]
// fault: out of bounds | @touch | index 0 | length 0
// run: --grid 2 in=zeros:0 table=zeros:2x0 touch=1 out=[5,6]
// fault: out of bounds | @touch | index 0 | length 0
#include <twill/kernel.h>

TW_KERNEL void total(const int *in, int rows, int cols, const int table[rows][cols], int touch, int *out)
{
    int sum = 1000 * !in + 100 * tw_len(in);
    for (int64_t j = 0; j < tw_len(in); j++)
        sum += in[j];
    if (touch)
        sum += table[0][0]; // @touch
    out[tw_global_id(0)] += sum;
}
