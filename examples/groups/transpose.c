// A transpose through group memory, so that neighbouring items both read and write neighbouring elements.
// The grid is the input's columns by its rows.
//
//   twill run transpose.c --grid 3,2 in=iota:2x3 out=zeros:3x2 --print out
#include <twill/kernel.h>

enum { TILE = 16 };

TW_KERNEL TW_GROUP(TILE, TILE) void transpose(int rows, int cols, const float in[rows][cols], float out[cols][rows])
{
    TW_SHARED float tile[TILE][TILE + 1]; // the spare column spreads a column over a GPU's memory banks
    int x = tw_local_id(0), y = tw_local_id(1);
    int64_t left = tw_group_id(0) * TILE, top = tw_group_id(1) * TILE;

    if (top + y < rows && left + x < cols)
        tile[y][x] = in[top + y][left + x];
    tw_barrier();
    if (left + y < cols && top + x < rows)
        out[left + y][top + x] = tile[x][y];
}
