// An index that is rounded to a block, or flipped within one, is in bounds only if the view holds whole blocks.
// run: rounded --grid 16 x=iota:16 y=zeros:16 --print y
// expect: 22 21 20 19 18 17 16 15 46 45 44 43 42 41 40 39
// run: rounded --grid 17 x=iota:23 y=zeros:17
// fault: out of bounds | @remainder | index 23 | item (16,0,0)
// run: flipped --grid 17 x=iota:23 y=zeros:17
// fault: out of bounds | @flipped | index 23 | item (16,0,0)
// run: pairs --grid 12 x=iota:12 --print x
// expect: 3 1 2 3 11 5 6 7 19 9 10 11
// run: pairs --grid 13 x=iota:15
// fault: out of bounds | @pairs | index 15 | item (12,0,0)
#include <twill/kernel.h>

TW_KERNEL void rounded(const int *x, int *y)
{
    int i = (int)tw_global_id(0);
    y[i] = x[i - i % 8 + 7] + x[i - (i & 7) + 7] + 1; // @remainder
    y[i] += x[i ^ 7];
}

TW_KERNEL void flipped(const int *x, int *y)
{
    int i = (int)tw_global_id(0);
    y[i] = x[i ^ 7]; // @flipped
}

TW_KERNEL void pairs(int *x)
{
    int i = (int)tw_global_id(0);
    if (i % 4 == 0)
        x[i] += x[i + 3]; // @pairs
}
