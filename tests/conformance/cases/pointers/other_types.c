// Memory may be read and written as any type, by a cast, a union or memcpy, and an item sees its own stores.
// run: --grid 67 words=random:67x4 out=zeros:67x6 --print words --print out
// digest: 74f92b75f635adcf
// run: --grid 67 words=random:67x4 out=zeros:67x6 --step words=1,2
// refuse: 'words'
#include <twill/kernel.h>

static uint32_t after_stores(uint32_t *restrict word, float *real, uint8_t *byte)
{
    *word = 1;
    *real = 2.0f;
    byte[0] = 3;
    return *word;
}

struct halves {
    uint16_t low, high;
};

TW_KERNEL void reinterpret(uint32_t words[67][4], uint32_t out[67][6])
{
    int i = tw_global_id(0);
    uint32_t *mine = words[i];
    uint8_t *bytes = (uint8_t *)mine;
    out[i][0] = bytes[i % 16] + ((int16_t *)mine)[i % 8] + (uint32_t)(((uint64_t *)mine)[i % 2] >> 20);

    uint32_t unaligned;
    memcpy(&unaligned, bytes + i % 13, sizeof unaligned);
    out[i][1] = unaligned;

    union {
        double real;
        uint32_t parts[2];
        struct halves halves[2];
    } u = {i + 0.1};
    u.halves[i % 2].low ^= 0xffff;
    out[i][2] = u.parts[0] ^ u.parts[1];

    uint64_t own[3] = {0};
    memset(own, i, 5 + i % 11);
    memcpy((char *)own + 15, mine, i % 10);
    out[i][3] = own[0] ^ own[1] >> 24 ^ own[2];

    void *untyped = &mine[1];
    out[i][4] = ((struct halves *)untyped)->high;
    out[i][5] = after_stores(&mine[3], (float *)&mine[3], bytes + 12);
    memset(bytes + 1, 0xee, i % 7);
}
