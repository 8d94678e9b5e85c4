// A value that goes through an integer loses the sign of its zero, and one that goes through float its last digits.
// gcc 12 forgets both.
// run: alone --grid 9 f=[-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5] signs=zeros:9 --print signs
// expect: 0*9
// run: together --grid 9 f=[-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5,-0.5] signs=zeros:9 --print signs
// expect: 0*9
// run: pair --grid 1 x=[0.1,0.7] --print x
// expect: 0.10000000149011612 0.699999988079071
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

TW_KERNEL TW_GROUP(1) void pair(double x[2])
{
    double first = (float)x[0], second = (float)x[1];
    x[0] = first;
    x[1] = second;
}
