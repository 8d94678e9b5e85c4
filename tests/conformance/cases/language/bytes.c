// memcpy and memset, of any size and at any alignment, between buffers, tables and private memory.
// run: --grid 9 raw=iota:9x40 out=zeros:9x12 --print raw --print out
// digest: ba2fb37b821e2e0d
#include <twill/kernel.h>

#define PUT(value) (*next++ = (int64_t)(value))

struct header {
    uint16_t kind, flags;
    float scale;
    int64_t stamp;
};

static const double halves[] = {0.5, 1.5, 2.5};

static void swap(void *a, void *b, size_t size)
{
    char held[16];
    memcpy(held, a, size);
    memcpy(a, b, size);
    memcpy(b, held, size);
}

TW_KERNEL void move(uint8_t raw[9][40], int64_t out[9][12])
{
    int k = (int)tw_global_id(0);
    int64_t *next = out[k];

    float real = k + 0.5f;
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    PUT(bits);
    uint64_t word = 0;
    memcpy(&word, raw[k] + k, (size_t)k);
    PUT(word);
    memcpy(&word, &halves[k % 3], 8);
    PUT(word);

    struct header h, g = {1, 2, 3, -4};
    memcpy(&h, raw[k] + 1, sizeof h);
    swap(&h, &g, sizeof h);
    PUT(g.kind + g.flags + g.stamp + h.scale);
    memcpy(raw[k] + 20 + k % 4, &h, sizeof h);

    int32_t many[50];
    PUT(memset(many, 0x100 + k, sizeof many) == many);
    memset(many + 1, -1, (size_t)k);
    memset((char *)many + 190, 0, 7);
    for (int i = 0; i < 3; i++)
        PUT(many[i] + (int64_t)many[47 + i] * 3);
    float zeros[3] = {1, 2, 3};
    memset(zeros, 0, 2 * sizeof *zeros);
    PUT(zeros[k % 3]);
}
