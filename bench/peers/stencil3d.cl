KERNEL void stencil3d(int n, IN(float) in, OUT(float) out, GRID)
{
    ITEM(x, x);
    ITEM(y, y);
    ITEM(z, z);
    INDEX i = (z * n + y) * n + x;
    float value = 0;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1)
        value = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
    out[i] = value;
}

#ifdef OPENMP
OPENMP(stencil3d, INT(0), BUFFER(1), BUFFER(2))
#endif
