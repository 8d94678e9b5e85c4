// The matrix product through tiles in group memory.
#include <twill/kernel.h>

#define TILE 16

TW_KERNEL TW_GROUP(TILE, TILE) void matmul_tiled(int n, const float a[n][n], const float b[n][n], float c[n][n])
{
    TW_SHARED float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = tw_local_id(0), y = tw_local_id(1);
    int column = tw_global_id(0), row = tw_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row][start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[start + y][column] : 0;
        tw_barrier();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        tw_barrier();
    }
    if (row < n && column < n)
        c[row][column] = sum;
}
