// Transposes through a padded tile, so that both the reads and the writes run along rows.
#include <twill/kernel.h>

#define TILE 32
#define ROWS 8

TW_KERNEL TW_GROUP(TILE, ROWS) void transpose(int n, const float in[n][n], float out[n][n])
{
    TW_SHARED float tile[TILE][TILE + 1];
    int x = tw_local_id(0), y = tw_local_id(1);
    int left = tw_group_id(0) * TILE, top = tw_group_id(1) * TILE;
    for (int j = 0; j < TILE; j += ROWS)
        if (top + y + j < n && left + x < n)
            tile[y + j][x] = in[top + y + j][left + x];
    tw_barrier();
    for (int j = 0; j < TILE; j += ROWS)
        if (left + y + j < n && top + x < n)
            out[left + y + j][top + x] = tile[x][y + j];
}
