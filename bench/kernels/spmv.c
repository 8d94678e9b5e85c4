// A sparse matrix in compressed rows times a vector. Its indices come from memory, so their checks stay.
#include <twill/kernel.h>

TW_KERNEL void spmv(const int *row_start, const int *columns, const float *values, const float *x, float *y)
{
    int64_t row = tw_global_id(0);
    float sum = 0;
    for (int j = row_start[row]; j < row_start[row + 1]; j++)
        sum += values[j] * x[columns[j]];
    y[row] = sum;
}
