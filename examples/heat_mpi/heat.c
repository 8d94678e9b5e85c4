// One time step of heat on a strip of a plate. The first and last rows and columns are read, but not written.
#include <twill/kernel.h>

TW_KERNEL void step(int rows, int columns, const float old[rows][columns], float next[rows][columns])
{
    int64_t x = tw_global_id(0) + 1, y = tw_global_id(1) + 1;
    float around = old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1];
    next[y][x] = old[y][x] + 0.2f * (around - 4 * old[y][x]);
}
