// Mixes two images of bytes and brightens the result, without overflow.
#include <twill/kernel.h>

TW_KERNEL void blend(int weight, const uint8_t *a, const uint8_t *b, uint8_t *out)
{
    int64_t i = tw_global_id(0);
    int value = ((a[i] * weight + b[i] * (256 - weight)) >> 8) + 20;
    out[i] = value > 255 ? 255 : value;
}
