// Arrays whose elements are larger than their alignment are indexed rightly at every rank and with any strides.
// run: --grid 5,3 pixels=random:3x5 points=random:3x5:1 row=random:5:2 --print pixels --print points
// digest: 133c90dcaf57a6d1
// run: --grid 5,3 pixels=random:3x5 points=random:3x5:1 row=random:5:2 --print pixels --print points
// and: --transpose pixels --step points=2,-3 --step row=-2
// digest: 133c90dcaf57a6d1
#include <twill/kernel.h>

struct pixel {
    uint8_t red, green, blue;
};

struct point {
    double weight;
    int32_t x, y, z;
};

struct pair {
    int16_t first, second;
};

TW_KERNEL void mix(int h, int w, struct pixel pixels[h][w], struct point points[h][w], const struct pair row[w])
{
    int64_t x = tw_global_id(0), y = tw_global_id(1);
    points[y][x].z = pixels[y][x].green + row[x].second;
    pixels[y][x].blue = points[y][x].y & 0xff;
}
