// saxpy.c: a kernel file is ordinary C11
#include <twill/kernel.h>

TW_KERNEL void saxpy(float a, const float *x, float *y)
{
    int64_t i = tw_global_id(0);
    y[i] += a * x[i];
}
