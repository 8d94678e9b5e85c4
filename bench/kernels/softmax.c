// The softmax of each row, by one group.
#include <math.h>
#include <twill/kernel.h>

#define GROUP 256

TW_KERNEL TW_GROUP(GROUP) void softmax(int rows, int columns, const float in[rows][columns], float out[rows][columns])
{
    int64_t row = tw_group_id(1);
    int item = tw_local_id(0);
    float largest = -INFINITY, sum = 0;
    for (int j = item; j < columns; j += GROUP)
        largest = fmaxf(largest, in[row][j]);
    largest = tw_group_max(largest);
    for (int j = item; j < columns; j += GROUP)
        sum += expf(in[row][j] - largest);
    sum = tw_group_sum(sum);
    for (int j = item; j < columns; j += GROUP)
        out[row][j] = expf(in[row][j] - largest) / sum;
}
