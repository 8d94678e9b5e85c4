// An integer has no negative zero, so neither has a fraction that went through one. gcc 12 forgets that.
// run: alone --grid 9 f=[-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5] signs=zeros:9 --print signs
// expect: 0*9
// run: together --grid 9 f=[-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5] signs=zeros:9 --print signs
// expect: 0*9
#include <math.h>
#include <twill/kernel.h>

#define THROUGH(type) (copysignf(1, (float)(type)x) < 0) + (copysign(1, (double)(type)(x * 0.1)) < 0)

static int count_signs(float x)
{
    return THROUGH(int8_t) + THROUGH(int16_t) + THROUGH(int32_t) + THROUGH(uint32_t) + THROUGH(int64_t);
}

TW_KERNEL TW_GROUP(1) void alone(const float *f, int *signs)
{
    signs[tw_global_id(0)] = count_signs(f[tw_global_id(0)]);
}

TW_KERNEL void together(const float *f, int *signs)
{
    signs[tw_global_id(0)] = count_signs(f[tw_global_id(0)]);
}
