// A 5 by 5 filter on a flat image, with coordinates clamped at the edges.
#include <twill/kernel.h>

static int within(int i, int n)
{
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

TW_KERNEL void convolve(int height, int width, const float *weights, const float *in, float *out)
{
    int x = tw_global_id(0), y = tw_global_id(1);
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[(dy + 2) * 5 + dx + 2] * in[within(y + dy, height) * width + within(x + dx, width)];
    out[y * width + x] = sum;
}
