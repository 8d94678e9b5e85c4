// The kernels of the examples in this folder.
#include <math.h>
#include <twill/kernel.h>

// Adds a bias to each column, and keeps what is positive.
TW_KERNEL void activate(int rows, int columns, const float bias[columns], float values[rows][columns])
{
    int64_t column = tw_global_id(0), row = tw_global_id(1);
    values[row][column] = fmaxf(values[row][column] + bias[column], 0);
}
