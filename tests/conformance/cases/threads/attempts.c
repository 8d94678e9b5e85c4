// A GPU's thread whose items meet an edge or a fault runs them again one by one, and repeats nothing that shows.
// run: clamped --grid 2048,2048 height=2048 width=2048 in=random:4194304 out=zeros:4194304
// like: -O0
// run: turned --grid 1028,1021 in=random:1021x1028 out=zeros:1028x1021
// like: -O0
// run: counted --grid 131101 stray=-1 x=iota:131101 counts=iota:131101
// like: -O0
// run: counted --grid 131101 stray=70001 x=iota:131101 counts=zeros:131101
// fault: out of bounds | @stray | index 131101 | item (70001,0,0)
// run: compact --grid 131101 x=iota:131101 count=zeros:1 places=zeros:87402 wrong=zeros:1 --print count --print wrong
// expect: 87402
// expect: 0
#include <twill/kernel.h>

TW_KERNEL void clamped(int height, int width, const int *in, int *out)
{
    int x = (int)tw_global_id(0), row = (int)tw_global_id(1) * width;
    out[row + x] = in[row + (x > 0 ? x - 1 : 0)] - in[row + (x < width - 1 ? x + 1 : x)];
}

TW_KERNEL void turned(int rows, int columns, const int in[rows][columns], int out[columns][rows])
{
    int64_t x = tw_global_id(0), y = tw_global_id(1);
    out[x][y] = in[y][x];
}

TW_KERNEL void counted(int stray, const int *x, int *counts)
{
    int64_t i = tw_global_id(0);
    counts[i] += x[x[i] == stray ? tw_len(x) : x[i]]; // @stray
    counts[i] += x[x[i]];
}

// Some items take one or two places each from a counter. No place may be taken twice.
TW_KERNEL void compact(const int *x, int *count, int *places, int *wrong)
{
    int kind = x[tw_global_id(0)] % 9, wanted = kind < 2 ? 2 : kind < 4;
    if (wanted == 0)
        return;
    int first = tw_atomic_add(count, wanted);
    if (tw_atomic_add(&places[first], 1) || (wanted == 2 && tw_atomic_add(&places[first + 1], 1)))
        tw_atomic_add(wrong, 1);
}
