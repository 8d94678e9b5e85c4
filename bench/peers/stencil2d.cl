KERNEL void stencil2d(int height, int width, IN(float) in, OUT(float) out, GRID)
{
    ITEM(x, x);
    ITEM(y, y);
    INDEX i = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        out[i] = in[i];
    else
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

#ifdef OPENMP
OPENMP(stencil2d, INT(0), INT(1), BUFFER(2), BUFFER(3))
#endif
