// A step of heat flow on a plate whose edges keep their temperature.
#include <twill/kernel.h>

TW_KERNEL void stencil2d(int height, int width, const float in[height][width], float out[height][width])
{
    int64_t x = tw_global_id(0), y = tw_global_id(1);
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        out[y][x] = in[y][x];
    else
        out[y][x] = 0.2f * (in[y][x] + in[y][x - 1] + in[y][x + 1] + in[y - 1][x] + in[y + 1][x]);
}
