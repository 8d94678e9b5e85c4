// Turns interleaved red, green and blue bytes into grey ones.
#include <twill/kernel.h>

TW_KERNEL void grey(const uint8_t *rgb, uint8_t *out)
{
    int64_t i = tw_global_id(0);
    out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
