// In a large grid a GPU's thread takes several items and joins their accesses, which changes no result.
// run: narrow --grid 1048583 bytes=random:3145749 halves=random:1048583 out=zeros:1048583
// like: -O0
// run: narrow --grid 131079 bytes=random:393237 halves=random:131079 out=zeros:131079 --shift bytes=1
// like: -O0
// run: fields --grid 131075 all=random:131075 again=zeros:131075
// like: -O0
// run: gather --grid 131075 stray=131075 table=random:256 keys=random:131075 out=zeros:131075
// like: -O0
// run: gather --grid 131075 stray=70001 table=random:256 keys=random:131075 out=zeros:131075
// fault: out of bounds | @look | index 256 | item (70001,0,0)
#include <twill/kernel.h>

TW_KERNEL void narrow(const int8_t *bytes, int16_t *halves, uint8_t *out)
{
    int64_t i = tw_global_id(0);
    halves[i] = (int16_t)(halves[i] / 3 + bytes[3 * i] * bytes[3 * i + 2]);
    out[i] = (uint8_t)(halves[i] >> 9 ^ bytes[3 * i + 1]);
}

typedef struct {
    double mass;
    uint16_t age;
    int8_t charge, spin;
    float heat;
} record;

// A load must not move above a store to its own cell, nor a store below a load of it.
TW_KERNEL void fields(record *all, uint32_t *again)
{
    int64_t i = tw_global_id(0);
    record *own = &all[i];
    own->age = (uint16_t)(own->age + own->charge);
    own->spin = (int8_t)(own->spin * 3);
    again[i] = ((const uint32_t *)own)[2];
    own->charge = (int8_t)~own->charge;
    own->heat = (float)(again[i] % 1000);
    own->mass = own->heat + own->spin;
}

TW_KERNEL void gather(int64_t stray, const float *table, const uint8_t *keys, float *out)
{
    int64_t i = tw_global_id(0);
    if (keys[i] % 16 == 0 && i < stray)
        return;
    out[i] = table[i >= stray ? 256 : keys[i]]; // @look
}
