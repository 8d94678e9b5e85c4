// Three functions of math.h on each element.
#include <math.h>
#include <twill/kernel.h>

TW_KERNEL void math_map(const float *in, float *out)
{
    int64_t i = tw_global_id(0);
    float x = in[i];
    out[i] = expf(-x) + logf(1.0f + x) * sinf(x);
}
