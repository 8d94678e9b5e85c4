// A group of one dimension that cuts its ids into rows and columns, one whose rows do not fill their vectors, and indices
// that are mirrored at an edge.
// run: product --grid 768,2 n=48 a=random:48x48 b=random:48x48 c=zeros:32x48
// like: -O0
// run: product --grid 768,2 n=48 a=random:48x48 b=random:48x48 c=zeros:31x48
// fault: out of bounds | @product | index 31 | length 31
// run: eighths --grid 150 in=random:192 out=zeros:192
// like: -O0
// run: mirrored --grid 100,9 in=random:9x100 out=zeros:9x100
// like: -O0
// run: halo --grid 36,12,3 in=random:3x12x36 out=zeros:3x12x36
// like: -O0
#include <stdlib.h>
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(256) void product(int n, int rows, const int a[n][n], const int b[n][n], int c[rows][n])
{
    TW_SHARED int left[16][16], right[16][16];
    int x = (int)tw_local_id(0) % 16, y = (int)tw_local_id(0) / 16;
    int column = (int)tw_group_id(0) * 16 + x, row = (int)tw_group_id(1) * 16 + y, sum = (int)tw_global_id(0);
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row][start + x];
        right[y][x] = b[start + y][column];
        tw_barrier();
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        tw_barrier();
    }
    c[row][column] = sum; // @product
}

TW_KERNEL TW_GROUP(96) void eighths(const int *in, int *out)
{
    TW_SHARED int tile[12][8];
    int64_t i = tw_global_id(0);
    int x = (int)(i & 7), y = (int)tw_local_id(0) >> 3, own[3] = {in[i], x, y}, sum = 0;
    tile[y][x] = own[0];
    tw_barrier();
    if (i >= tw_global_size(0))
        return;
    for (int k = 0; k < 12; k++)
        sum = sum * 3 + tile[k][x] * tile[y][k & 7];
    out[i] = sum + own[(unsigned)sum % 3];
}

TW_KERNEL TW_GROUP(18, 6, 3) void halo(const int in[3][12][36], int out[3][12][36])
{
    TW_SHARED int tile[3][6][18];
    int64_t x = tw_local_id(0), y = tw_local_id(1), z = tw_local_id(2);
    int own = tile[z][y][x] = in[z][tw_global_id(1)][tw_global_id(0)];
    tw_barrier();
    own += tw_group_broadcast(own, (int)(x + y)) + (x > 0 ? tile[z][y][x - 1] : 0) - tile[2 - z][5 - y][17 - x];
    out[z][tw_global_id(1)][tw_global_id(0)] = own;
}

static int mirror(int i, int n)
{
    i = abs(i);
    return i >= n ? 2 * n - 2 - i : i;
}

TW_KERNEL void mirrored(int height, int width, const int in[height][width], int out[height][width])
{
    int x = (int)tw_global_id(0), y = (int)tw_global_id(1);
    out[y][x] = in[y][mirror(x - 3, width)] - in[mirror(y + 2, height)][mirror(x + 40, width)] + 3 * in[y][abs(50 - x)];
}
