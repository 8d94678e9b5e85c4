#ifdef HAS_GROUPS
KERNEL GROUP(32, 8) void transpose(int n, IN(float) in, OUT(float) out, GRID)
{
    SHARED float tile[32][33];
    INDEX x = LOCAL_ID(x), y = LOCAL_ID(y);
    INDEX left = GROUP_ID(x) * 32, top = GROUP_ID(y) * 32;
    for (int j = 0; j < 32; j += 8)
        if (top + y + j < n && left + x < n)
            tile[y + j][x] = in[(top + y + j) * n + left + x];
    BARRIER();
    for (int j = 0; j < 32; j += 8)
        if (left + y + j < n && top + x < n)
            out[(left + y + j) * n + top + x] = tile[x][y + j];
}
#endif
