// Loops over a neighbourhood give the same away from an edge as at it, with any radius and any way to treat the edge.
// run: edges --grid 150,70 height=70 width=150 radius=3 in=random:10500 out=zeros:10500x4 --print out
// digest: b75ef2b56dbb773d
// run: edges --grid 150,70 height=70 width=150 radius=-1 in=random:10500 out=zeros:10500x4 --print out
// digest: c85a584491df955a
// run: edges --grid 531,251 height=251 width=531 radius=1 in=random:133281 out=zeros:133281x4 --print out
// digest: e82dab501af2d473
// run: taps --grid 140001 shift=0 count=9 in=random:140001 out=zeros:140001 --print out
// digest: 4622c44103784a6c
// run: taps --grid 300 shift=2147483500 count=9 in=random:300 out=zeros:300
// like: reference
// run: taps --grid 300 shift=-2147483640 count=20 in=random:300 out=zeros:300
// like: reference
// run: moving --grid 200 count=7 in=iota:205 out=zeros:200
// fault: out of bounds | @moving | index 205 | item (199,0,0)
#include <twill/kernel.h>

static int clamp(int i, int n)
{
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

static int mirror(int i, int n)
{
    i = i < 0 ? -i : i;
    return i >= n ? 2 * n - 2 - i : i;
}

TW_KERNEL void edges(int height, int width, int radius, const unsigned *in, unsigned out[height * width][4])
{
    int x = (int)tw_global_id(0), y = (int)tw_global_id(1);
    unsigned guarded = 0, bent = 0, wrapped = 0, clipped = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x - radius; i <= x + radius; i++)
            if (j >= 0 && j < height && (unsigned)i < (unsigned)width)
                guarded = guarded * 3 + in[j * width + i];
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            bent = bent * 3 + in[clamp(y + 2 * dy, height) * width + mirror(x + dx, width)];
    for (int dx = -radius; dx <= radius; dx++)
        wrapped = wrapped * 3 + in[y * width + (x + dx + width) % width];
    for (int i = clamp(x - radius, width), last = clamp(x + radius, width); i <= last; i++)
        clipped = clipped * 3 + in[y * width + i];
    unsigned *own = out[y * width + x];
    own[0] = guarded, own[1] = bent, own[2] = wrapped, own[3] = clipped;
}

// The sums in the tests may wrap.
TW_KERNEL void taps(int shift, int count, const unsigned *in, unsigned *out)
{
    int x = (int)tw_global_id(0);
    unsigned sum = 0;
    for (int k = 0; k < count; k++)
        if (x + shift - k >= 0)
            sum = sum * 3 + in[x] + (unsigned)k;
        else
            sum += in[k];
    out[x] = sum;
}

TW_KERNEL void moving(int count, const int *in, int *out)
{
    int x = (int)tw_global_id(0), sum = 0;
    for (int j = x; j < x + count; j++)
        sum += in[j]; // @moving
    out[x] = sum;
}
