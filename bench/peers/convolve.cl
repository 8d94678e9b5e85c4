HELPER INDEX within(INDEX i, int n)
{
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

KERNEL void convolve(int height, int width, IN(float) weights, IN(float) in, OUT(float) out, GRID)
{
    ITEM(x, x);
    ITEM(y, y);
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[(dy + 2) * 5 + dx + 2] * in[within(y + dy, height) * width + within(x + dx, width)];
    out[y * width + x] = sum;
}

#ifdef OPENMP
OPENMP(convolve, INT(0), INT(1), BUFFER(2), BUFFER(3), BUFFER(4))
#endif
