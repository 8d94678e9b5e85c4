// Bit-fields and packed members read, write and promote as on the host, in private memory and in buffers.
// run: --grid 5 items=zeros:5 out=zeros:5x40 --print items --print out
// digest: b0ca7e67ea6344ba
#include <stdbool.h>
#include <stddef.h>
#include <twill/kernel.h>

#define PUT(value) (*next++ = (int64_t)(value))

enum mode { OFF, ON, AUTO };

struct flags {
    bool set : 1;
    enum mode mode : 2;
    signed char small : 3;
    unsigned straddle : 29;
    int : 0;
    unsigned full : 32;
    int64_t wide : 47;
    uint64_t tiny : 5;
};

struct __attribute__((packed)) tight {
    uint8_t lead : 3;
    int64_t nine_bytes : 63;
    uint16_t half;
    double real;
    struct flags flags;
    int32_t row[3];
};

#pragma pack(push, 2)
typedef struct {
    char tag;
    float x;
    unsigned a : 20, b : 20;
    int64_t big;
} even;
#pragma pack(pop)

typedef uint32_t __attribute__((aligned(1))) loose_word;

TW_KERNEL void pack(struct tight *items, int64_t out[5][40])
{
    int k = (int)tw_global_id(0);
    int64_t *next = out[k];
    PUT(sizeof(struct flags) * 10000 + sizeof(struct tight) * 100 + sizeof(even));
    PUT(offsetof(struct tight, row[1]) * 100 + offsetof(even, big) * 10 + _Alignof(even));

    struct flags f = {k, (enum mode)(k % 3), (signed char)(k + 2), 0x1fffffffu - k, 0, -k, 31};
    PUT(f.set + 2 * f.mode);
    PUT(f.small);
    PUT(f.straddle - 0x20000000 < 0);
    PUT(f.full - 1 < 0);
    PUT(f.tiny - 32 < 0);
    PUT(f.small = (signed char)(k * 3));
    PUT(f.tiny++);
    PUT(f.tiny -= k);
    PUT(f.straddle += 3);
    PUT(f.wide *= 0x123456789ab);
    PUT(--f.full);
    PUT(f.set = k & 2);

    struct tight *t = &items[k];
    t->nine_bytes = -0x123456789abcdef * k;
    t->lead = (uint8_t)(k + 6);
    t->half = (uint16_t)(k * 30000);
    t->real = k + 0.125;
    t->flags = f;
    for (int i = 0; i < 3; i++)
        t->row[(i + k) % 3] = -100000 * i - k;
    t->real *= 2;
    t->nine_bytes ^= 1;
    struct tight copy = *t;
    PUT(copy.nine_bytes);
    PUT(copy.lead + copy.half);
    PUT(copy.real * 8);
    PUT(copy.flags.wide + copy.flags.straddle + copy.flags.small);
    PUT(copy.row[k % 3]);

    even pair[2] = {{1, 2.5f, 0xfffff, 7, -9}};
    pair[1] = pair[0];
    pair[k & 1].b += 0xffffe;
    pair[k & 1].x += k;
    pair[k & 1].big <<= 0;
    for (int i = 0; i < 2; i++)
        PUT(pair[i].a + (int64_t)pair[i].b * 3 + pair[i].x * 2 + pair[i].big);

    uint8_t bytes[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    *(loose_word *)(bytes + k) += 0x80808080;
    PUT(*(const loose_word *)(bytes + 3));
}
