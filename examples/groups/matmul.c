// A tiled matrix product. A group copies a tile of each operand into group memory, and all its items read them there.
//
//   twill run matmul.c --grid 2,2 'a=[[1,2,3],[4,5,6]]' b=iota:3x2 c=zeros:2x2 --print c
#include <twill/kernel.h>

enum { TILE = 16 };

TW_KERNEL TW_GROUP(TILE, TILE) void matmul(int m, int k, int n, const float a[m][k], const float b[k][n], float c[m][n])
{
    TW_SHARED float a_tile[TILE][TILE];
    TW_SHARED float b_tile[TILE][TILE];
    int x = tw_local_id(0), y = tw_local_id(1);
    int64_t col = tw_global_id(0), row = tw_global_id(1);

    // The grid is rounded up to whole groups. Items beyond the matrix still help to fill the tiles.
    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row][start + x] : 0;
        b_tile[y][x] = start + y < k && col < n ? b[start + y][col] : 0;
        tw_barrier();
        for (int j = 0; j < TILE; j++)
            sum += a_tile[y][j] * b_tile[j][x];
        tw_barrier(); // before the next pass overwrites the tiles
    }
    if (row < m && col < n)
        c[row][col] = sum;
}
