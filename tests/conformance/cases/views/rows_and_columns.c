// A matrix product reads along rows and down columns, with loads that a row or a column of items has in common.
// run: --grid 67,19 a=random:19x5 b=random:5x67:1 c=zeros:19x67 flipped=zeros:67x19 --print c --print flipped
// digest: 93cb267f50f5fb0a
// run: --grid 67,19 a=random:19x5 b=random:5x67:1 c=zeros:19x67 flipped=zeros:67x19 --print c --print flipped
// and: --transpose b --transpose flipped
// digest: 93cb267f50f5fb0a
// run: --grid 2,2 a=zeros:2x0 b=zeros:0x2 c=[[1,1],[1,1]] flipped=[[1,1],[1,1]] --print c
// expect: 0 0 0 0
#include <math.h>
#include <twill/kernel.h>

TW_KERNEL void multiply(int m, int k, int n, const float a[m][k], const float b[k][n], float c[m][n],
                        float flipped[n][m])
{
    int64_t col = tw_global_id(0), row = tw_global_id(1);
    float sum = 0;
    for (int j = 0; j < k; j++)
        sum = fmaf(a[row][j], b[j][col], sum);
    c[row][col] = sum;
    flipped[col][row] = -sum;
}
