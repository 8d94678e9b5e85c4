// Rounds of multiplying, rotating and shifting on 32-bit keys.
#include <twill/kernel.h>

TW_KERNEL void hash(int rounds, const uint32_t *keys, uint32_t *out)
{
    int64_t i = tw_global_id(0);
    uint32_t h = keys[i];
    for (int round = 0; round < rounds; round++) {
        h = (h ^ h >> 16) * 0x85ebca6bu;
        h = (h << 13 | h >> 19) + round;
        h = (h ^ h >> 13) * 0xc2b2ae35u;
    }
    out[i] = h;
}
