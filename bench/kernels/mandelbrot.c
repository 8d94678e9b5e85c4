// Counts the steps until each point escapes: a loop whose length differs from item to item.
#include <twill/kernel.h>

TW_KERNEL void mandelbrot(int height, int width, int limit, int steps[height][width])
{
    int x = tw_global_id(0), y = tw_global_id(1);
    float cr = -2.0f + 2.6f * x / width, ci = -1.2f + 2.4f * y / height;
    float zr = 0, zi = 0;
    int n = 0;
    while (n < limit && zr * zr + zi * zi <= 4.0f) {
        float t = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = t;
        n++;
    }
    steps[y][x] = n;
}
