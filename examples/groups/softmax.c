// The softmax of each row, with a group for each row. The grid is 128 by the number of rows.
//
//   twill run softmax.c --grid 128,2 'in=[[0,0],[1000,-inf]]' out=zeros:2x2 --print out
#include <math.h>
#include <twill/kernel.h>

enum { ITEMS = 128 };

TW_KERNEL TW_GROUP(ITEMS) void softmax(int rows, int cols, const float in[rows][cols], float out[rows][cols])
{
    int64_t row = tw_global_id(1);
    int first = tw_local_id(0);

    // Taking away the row's largest value keeps expf from overflowing.
    float largest = -INFINITY;
    for (int col = first; col < cols; col += ITEMS)
        largest = fmaxf(largest, in[row][col]);
    largest = tw_group_max(largest);

    float total = 0;
    for (int col = first; col < cols; col += ITEMS)
        total += out[row][col] = expf(in[row][col] - largest);
    total = tw_group_sum(total);

    for (int col = first; col < cols; col += ITEMS)
        out[row][col] /= total;
}
