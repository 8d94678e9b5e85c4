// Scales one vector and adds it to another: as fast as memory.
#include <twill/kernel.h>

TW_KERNEL void saxpy(float a, const float *x, float *y)
{
    int64_t i = tw_global_id(0);
    y[i] += a * x[i];
}
