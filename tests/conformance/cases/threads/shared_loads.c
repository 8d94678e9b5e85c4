// The items of one GPU thread share loads, in rows, columns or groups, also where the grid's edge cuts through them.
// run: smooth --grid 1028,1021 in=random:1021x1028 out=zeros:1021x1028
// like: -O0
// run: smooth --grid 387,342 in=random:342x387 out=zeros:342x387
// like: -O0
// run: across --grid 401,333 in=iota:401x333 stray=-5 out=zeros:401x333
// like: -O0
// run: across --grid 401,333 in=iota:401x333 stray=667 out=zeros:401x333
// fault: assertion | @across | item (2,1,0)
// run: product --grid 404,331 a=random:331x12 b=random:12x404 c=zeros:331x404
// like: -O0
// run: tiled --grid 528,256 a=random:256x16 b=random:16x528 c=zeros:256x528
// like: -O0
// run: ranks --grid 131100 in=random:131100 out=zeros:131100
// like: -O0
#include <assert.h>
#include <twill/kernel.h>

TW_KERNEL void smooth(int height, int width, const int in[height][width], int out[height][width])
{
    int x = (int)tw_global_id(0), y = (int)tw_global_id(1);
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[y][x] = in[y][x - 1] / 4 - in[y][x + 1] / 8 + (in[y - 1][x] ^ in[y + 1][x]) / 2;
}

// Memory runs along the grid's y.
TW_KERNEL void across(int rows, int columns, const int in[rows][columns], int stray, int out[rows][columns])
{
    int64_t x = tw_global_id(0), y = tw_global_id(1);
    assert(in[x][y] != stray && in[x][y] != stray - 332); // @across
    out[x][y] = in[x][y] ^ (int)x;
}

TW_KERNEL void product(int n, int k, int m, const float a[n][k], const float b[k][m], float c[n][m])
{
    int64_t column = tw_global_id(0), row = tw_global_id(1);
    float sum = 0;
    for (int i = 0; i < k - 1; i++)
        sum += a[row][i] * b[i][column];
    c[row][column] = sum;
}

TW_KERNEL TW_GROUP(16, 16) void tiled(int n, int m, const float a[n][16], const float b[16][m], float c[n][m])
{
    TW_SHARED float left[16][16], right[16][16];
    int x = tw_local_id(0), y = tw_local_id(1);
    left[y][x] = a[tw_global_id(1)][x];
    right[y][x] = b[y][tw_global_id(0)];
    tw_barrier();
    float sum = 0;
    for (int i = 0; i < 16; i++)
        sum += left[y][i] * right[i][x];
    c[tw_global_id(1)][tw_global_id(0)] = sum;
}

TW_KERNEL TW_GROUP(256) void ranks(int64_t n, const uint32_t in[n], uint32_t out[n])
{
    int64_t i = tw_global_id(0);
    if (i >= n)
        return;
    uint32_t value = in[i];
    if (value % 7 == 0)
        return;
    if (tw_local_id(0) >= 64)
        value += tw_warp_shuffle_xor(value, 1);
    out[i] = tw_group_scan(value);
}
