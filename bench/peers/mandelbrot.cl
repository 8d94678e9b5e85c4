KERNEL void mandelbrot(int height, int width, int limit, OUT(int) steps, GRID)
{
    ITEM(column, x);
    ITEM(row, y);
    int x = column, y = row;
    float cr = -2.0f + 2.6f * x / width, ci = -1.2f + 2.4f * y / height;
    float zr = 0, zi = 0;
    int n = 0;
    while (n < limit && zr * zr + zi * zi <= 4.0f) {
        float t = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = t;
        n++;
    }
    steps[row * width + column] = n;
}

#ifdef OPENMP
OPENMP(mandelbrot, INT(0), INT(1), INT(2), BUFFER(3))
#endif
