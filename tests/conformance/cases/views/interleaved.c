// Elements of every size, taken at small strides, backwards, as fields and by index, leave their neighbours alone.
// run: --grid 131 rgb=random:393 samples=random:262 points=random:131 order=random:131 wide=random:131 grey=zeros:131
// and: --print rgb --print samples --print points --print wide --print grey
// digest: 99cd575af49f8cf3
// run: --grid 128 rgb=random:384 samples=random:256 points=random:128 order=random:128 wide=random:128 grey=zeros:128
// and: --print rgb --print samples --print points --print wide --print grey
// digest: 4cc885f468a23704
// run: --grid 131139 rgb=random:393417 samples=random:262278 points=random:131139 order=random:131139
// and: wide=random:131139 grey=zeros:131139 --print rgb --print samples --print points --print wide --print grey
// digest: 4e03f5430888c634
#include <twill/kernel.h>

struct point {
    float x, y, z;
    int16_t tag;
};

TW_KERNEL void shuffle(uint8_t *rgb, int16_t *samples, struct point *points, const uint32_t *order, double *wide,
                       int8_t *grey)
{
    int64_t i = tw_global_id(0), n = tw_global_size(0);
    uint8_t red = rgb[3 * i], green = rgb[3 * i + 1], blue = rgb[3 * i + 2];
    rgb[3 * i] = blue;
    rgb[3 * i + 2] = red + 200 > 255 ? 255 : red + 200;
    if (green & 1)
        grey[i] = (77 * red + 150 * green + 29 * blue) >> 8;

    samples[2 * i + 1] -= samples[2 * i] >> 1;
    points[i].y = points[i].x - points[i].z;
    points[i].tag += order[order[i] % n] >> 20;
    wide[n - 1 - i] /= order[i / 2] | 1;
}
