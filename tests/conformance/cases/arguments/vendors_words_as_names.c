// Words that CUDA, OpenCL or C++ keep for themselves are ordinary names in C, as are those of headers that
// kernel.h does not promise.
// run: __kernel --grid 2 local=[1,2] virtual=10 blockIdx={3,4} --print local
// expect: 38 1039
#include <math.h>
#include <twill/kernel.h>

typedef struct {
    int global, public;
} int2;

enum { warpSize = 5, true_type, div = (int)M_PI, rand, remove, strlen };

static int clamp(int2 this, int delete)
{
    return this.global * this.public + delete;
}

TW_KERNEL void __kernel(int *local, int virtual, int2 blockIdx)
{
    int constant = tw_global_id(0), uchar = warpSize, and = true_type, half = rand, get_local_id = 1000;
    if (!constant)
        goto try;
    local[constant] += get_local_id;
    try : local
        [constant] += clamp(blockIdx, virtual) + uchar + and+half;
}
