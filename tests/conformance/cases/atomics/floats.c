// Floating atomics order negative values properly, and lose no addend. The sums are exact, so any order gives them.
// run: --grid 4 values=[-2.5,-8,-0.25,-4] single=[0.5,-3,-100,1,6] twice=[1e10,-9,-inf,1,6] --print single --print twice
// expect: -14.25 -8 -0.25 -2.5 7  9999999985.25 -9 -0.25 -2.5 7
// run: --grid 3 values=[3,-1,1e-3] single=[inf,0,0,1,5] twice=[-inf,inf,-1,2,6] --print single --print twice
// expect: inf -1 3 3 5  -inf -1 3 3 8
// run: --grid 1000 values=iota:1000 single=zeros:5 twice=zeros:5 --print single --print twice
// expect: 499500 0 999 0 0  499500 0 999 0 0
#include <twill/kernel.h>

#define COMBINE(cells) \
    tw_atomic_add(&cells[0], v); \
    tw_atomic_min(&cells[1], v); \
    tw_atomic_max(&cells[2], v); \
    if (tw_global_id(0) == 0) \
        tw_atomic_cas(&cells[4], 6, 6 + tw_atomic_exchange(&cells[3], v));

TW_KERNEL void combine(const float *values, float *single, double *twice)
{
    float v = values[tw_global_id(0)];
    COMBINE(single)
    COMBINE(twice)
}
