// Items that each walk along a row of their own, or take a whole record, get what they would get one at a time.
// run: --grid 43 a=random:43x23 b=random:43x23 c=random:43x23 cells=random:43x6 out=zeros:43 first=0
// and: --print b --print c --print cells --print out
// digest: ab7aef88beed282f
// run: --grid 32 a=random:32x8 b=random:32x8 c=random:32x8 cells=random:32x6 out=zeros:32 first=5
// and: --print b --print c --print cells --print out
// digest: 9758a65b7fa26f10
// run: --grid 32 a=random:32x8 b=a c=random:32x8 cells=random:32x6 out=zeros:32 first=1
// like: reference
#include <math.h>
#include <twill/kernel.h>

TW_KERNEL void rows(int n, int m, int first, const unsigned a[n][m], unsigned b[n][m], unsigned c[n][m],
                    float cells[n][6], float out[n])
{
    int i = tw_global_id(0);
    float sum = 0;
    for (int k = first; k < m; k++) {
        sum = sum / 2 + sqrtf(a[i][k] >> 8);
        b[i][k] += (unsigned)sum;
    }
    for (int k = 1; k < m; k++) {
        sum = sum / 2 + sqrtf(c[i][k - 1] >> 8);
        c[i][k] ^= (unsigned)sum;
    }
    float *mine = cells[i * 7 % n], x = mine[2], y = mine[1], z = mine[4], w = mine[3];
    mine[5] = x - y;
    mine[2] = z;
    mine[4] = w / 4;
    mine[3] = y;
    out[i] = sum;
}
