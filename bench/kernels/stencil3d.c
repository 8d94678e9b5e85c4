// The 7-point Laplacian of a cube, and 0 on its faces.
#include <twill/kernel.h>

TW_KERNEL void stencil3d(int n, const float in[n][n][n], float out[n][n][n])
{
    int x = tw_global_id(0), y = tw_global_id(1), z = tw_global_id(2);
    float value = 0;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1)
        value = in[z][y][x - 1] + in[z][y][x + 1] + in[z][y - 1][x] + in[z][y + 1][x] + in[z - 1][y][x] +
                in[z + 1][y][x] - 6 * in[z][y][x];
    out[z][y][x] = value;
}
