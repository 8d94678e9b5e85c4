// A cartoon filter in two passes. It uses only exact operations, so every device gives the same bytes.
#include "pixel.h"

#include <math.h>
#include <twill/kernel.h>

enum { RADIUS = 2, SHADES = 6 };

static int clamp(int index, int size)
{
    return index < 0 ? 0 : index >= size ? size - 1 : index;
}

// A bilateral blur: a neighbour counts for less the more its colour differs, so noise goes and edges stay.
TW_KERNEL void smooth(int height, int width, const struct pixel in[height][width], struct pixel out[height][width])
{
    int x = tw_global_id(0), y = tw_global_id(1);
    struct pixel centre = in[y][x];
    float r = 0, g = 0, b = 0, total = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            struct pixel p = in[clamp(y + dy, height)][clamp(x + dx, width)];
            float distance = abs(p.r - centre.r) + abs(p.g - centre.g) + abs(p.b - centre.b);
            float weight = 1 / (4000 + distance * distance);
            r += weight * p.r;
            g += weight * p.g;
            b += weight * p.b;
            total += weight;
        }
    out[y][x] = (struct pixel){r / total, g / total, b / total, centre.a};
}

static float brightness(struct pixel p)
{
    return (0.299f * p.r + 0.587f * p.g + 0.114f * p.b) / 255;
}

// Rounds the brightness to a few shades, and draws ink where the Sobel operator finds an edge.
TW_KERNEL void ink(int height, int width, const struct pixel in[height][width], struct pixel out[height][width])
{
    int x = tw_global_id(0), y = tw_global_id(1);
    float across = 0, down = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            float value = brightness(in[clamp(y + dy, height)][clamp(x + dx, width)]);
            across += dx * (2 - abs(dy)) * value;
            down += dy * (2 - abs(dx)) * value;
        }
    float paper = fminf(1, fmaxf(0, 1.8f - 5 * sqrtf(across * across + down * down)));

    struct pixel p = in[y][x];
    float shade = (floorf(brightness(p) * SHADES) + 0.7f) / SHADES;
    float gain = paper * shade / fmaxf(brightness(p), 0.05f);
    out[y][x] = (struct pixel){gain * p.r, gain * p.g, gain * p.b, p.a}; // a float saturates when it converts
}
