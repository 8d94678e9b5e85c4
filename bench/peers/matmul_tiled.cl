#ifdef HAS_GROUPS
KERNEL GROUP(16, 16) void matmul_tiled(int n, IN(float) a, IN(float) b, OUT(float) c, GRID)
{
    SHARED float a_tile[16][16], b_tile[16][16];
    INDEX x = LOCAL_ID(x), y = LOCAL_ID(y);
    INDEX column = GLOBAL_ID(x), row = GLOBAL_ID(y);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        BARRIER();
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        BARRIER();
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}
#endif
