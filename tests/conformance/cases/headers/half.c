// Conversions to 16 bits round to nearest, ties to even, at each edge of the formats.
// run: --grid 12 x=[1,-2.5,65504,65519.9,65520,6.1035156e-5,5.9604645e-8,2.9802322e-8,3e-8,-0,-inf,nan]
// and: half=zeros:12 brain=zeros:12 wrong=[0] --print half --print brain
// expect: 15360 49408 31743 31743 31744 1024 1 0 1 32768 64512 32256
// expect: 16256 49184 18304 18304 18304 14464 13184 13056 13057 32768 65408 32704
// run: --grid 4 x=[1.00390625,1.01171875,3.4e38,1e-40] half=zeros:4 brain=zeros:4 wrong=[0] --print brain
// expect: 16256 16258 32640 1
//
// Every finite value comes back as it was, and the floats between it and the next go to the nearer or the even one.
// run: --grid 32640 x=none half=none brain=none wrong=[0] --print wrong
// expect: 0
#include <math.h>
#include <twill/kernel.h>
#include <twill/kernel_half.h>

#define COUNT_WRONG(type, bits_of_lower) \
    do { \
        uint16_t low = (bits_of_lower), high = low + 1, even = low % 2 ? high : low; \
        float lower = type##_to_float((type){low}), higher = type##_to_float((type){high}); \
        uint32_t middle = tw_float_to_bits(lower + (higher - lower) / 2); \
        count += type##_from_float(-lower).bits != (low | 0x8000) || !(lower < higher); \
        if (!isinf(higher)) \
            for (int side = -1; side <= 1; side++) \
                count += type##_from_float(tw_float_from_bits(middle + side)).bits != (side < 0 ? low \
                                                                                       : side   ? high \
                                                                                                : even); \
    } while (0)

TW_KERNEL void convert(const float *x, uint16_t *half, uint16_t *brain, int *wrong)
{
    int64_t i = tw_global_id(0);
    if (x) {
        half[i] = tw_half_from_float(x[i]).bits;
        brain[i] = tw_bfloat16_from_float(x[i]).bits;
        return;
    }
    int count = 0;
    COUNT_WRONG(tw_half, i % 0x7c00);
    COUNT_WRONG(tw_bfloat16, i);
    if (count)
        tw_atomic_add(wrong, count);
}
