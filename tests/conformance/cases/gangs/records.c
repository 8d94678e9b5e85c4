// Neighbouring items read and write the fields of their own records, whole or in part, and nothing beside them.
// run: --grid 131101 pairs=random:262202 triples=random:393303 pixels=random:524404 wide=random:262202
// and: some=random:393303 back=zeros:131101 --print pairs --print triples --print pixels --print wide --print some
// and: --print back
// digest: 479ef46ddeffb1d8
#include <twill/kernel.h>

TW_KERNEL void fields(unsigned *pairs, uint16_t *triples, uint8_t *pixels, uint64_t *wide, unsigned *some,
                      unsigned *back)
{
    int64_t i = tw_global_id(0);
    unsigned first = pairs[2 * i], second = pairs[2 * i + 1];
    pairs[2 * i + 1] = first;
    pairs[2 * i] = second + (first ^ second) * (first >> 3) * (second >> 5);
    uint16_t *triple = &triples[3 * i];
    triple[0] += triple[2];
    triple[1] ^= triple[0];
    triple[2] = first;
    uint8_t *pixel = &pixels[4 * i], red = pixel[0];
    pixel[0] = pixel[2];
    pixel[1] += (int8_t)pixel[3] >> 1;
    pixel[2] = red;
    pixel[3] = second;
    uint64_t low = wide[2 * i];
    wide[2 * i] = wide[2 * i + 1];
    wide[2 * i + 1] = low + 1;
    some[3 * i + 2] = some[3 * i];
    // Enough arithmetic to be worth vectors.
    for (unsigned round = 0; round < 40; round++)
        first = (first ^ first >> 7) * 2654435761u + round;
    back[tw_global_size(0) - 1 - i] = first;
}
