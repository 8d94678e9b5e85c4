// Neighbours in two dimensions, clamped at the edges, are the same through dense, strided and transposed views.
// run: --grid 131,19 in=random:19x131 out=zeros:19x131 --print out
// digest: 34af9a818c22e373
// run: --grid 131,19 in=random:19x131 out=zeros:19x131 --print out --step in=2,1 --step out=-1,1 --shift in=1
// digest: 34af9a818c22e373
// run: --grid 131,19 in=random:19x131 out=zeros:19x131 --print out --transpose in --step out=1,-3
// digest: 34af9a818c22e373
// run: --grid 515,259 in=random:259x515 out=zeros:259x515 --print out
// digest: 6148b49a7b6fbedd
// run: --grid 1,1 in=[[7]] out=[[0]] --print out
// expect: 49
// run: --grid 131,20 in=random:19x131 out=zeros:19x131
// fault: out of bounds | @centre | index 19 | length 19 | item (0,19,0)
#include <twill/kernel.h>

static int clamp(int value, int size)
{
    return value < 0 ? 0 : value >= size ? size - 1 : value;
}

TW_KERNEL void blend(int rows, int cols, const int in[rows][cols], int out[rows][cols])
{
    int x = tw_global_id(0), y = tw_global_id(1);
    int sum = in[y][x]; // @centre
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += (3 * dy + dx + 1) * in[clamp(y + dy, rows)][clamp(x + dx, cols)];
    if (x > 0 && x < cols - 1)
        sum ^= in[y][x - 1] - in[y][x + 1];
    out[y][x] = sum - 3 * in[y][x];
}
