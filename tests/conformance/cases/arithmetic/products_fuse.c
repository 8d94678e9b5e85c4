// A product that is directly an operand of a sum is fused with it, and no other is. With a = 1 + 2^-13, the square is
// 1 + 2^-12 + 2^-26, and rounding it to a float loses the last term. So each result, times 2^26, is 1 only if fused.
// run: --grid 67 a=1.0001220703125 fixed=1.0001220703125 rounded=1.000244140625 out=zeros:14x67 --print out
// expect: 1*67 -1*67 1*67 1*67 1*67 -1*67 1*67 1*67 0*67 0*67 0*67 0*67 0*67 1*67
#include <math.h>
#include <twill/kernel.h>

#define PUT(value) out[row++][x] = 0x1p26f * (value)

static float square(float a)
{
    return a * a;
}

static float unfused(float a, float c)
{
#pragma STDC FP_CONTRACT OFF
    return a * a - c;
}

TW_KERNEL void fuse(float a, TW_SPECIALIZED float fixed, float rounded, float out[14][67])
{
    int x = tw_global_id(0), row = 0;
    float own = a + out[0][x], up = -rounded, down = rounded, stored;
    PUT(own * own - rounded);
    PUT(rounded - own * own);
    PUT(-rounded + (own * a));
    PUT(own * own - own * own); // of two products, the left
    PUT(up += own * own);
    PUT(down -= own * own);
    PUT(fixed * fixed - 1.000244140625f);
    PUT(1.0001220703125f * 1.0001220703125f - rounded);

    PUT((stored = own * own) - rounded);
    PUT((float)(own * own) - rounded);
    PUT(square(own) - rounded);
    PUT(square(fixed) - 1.000244140625f);
    PUT(unfused(own, rounded));
    PUT(fmaf(own, own, -stored));
}
