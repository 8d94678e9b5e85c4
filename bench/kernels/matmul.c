// The plain matrix product: an item for each element of the result.
#include <twill/kernel.h>

TW_KERNEL void matmul(int n, const float a[n][n], const float b[n][n], float c[n][n])
{
    int64_t column = tw_global_id(0), row = tw_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row][k] * b[k][column];
    c[row][column] = sum;
}
