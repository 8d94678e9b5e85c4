// A store changes just the bytes that it covers, and a load sees it, however two cells of a union overlap: neither, one
// within the other at its start or its end, or both the same.
// run: --grid 1 at=1 view=random:2 seen=zeros:32 --print seen --print view
// digest: 5b3c05f1a2bfb2c9
#include <twill/kernel.h>

union cells {
    uint64_t whole;
    uint32_t word[2];
    uint8_t byte[8];
};

// The load of `a` must not take the value just stored there, and the store to `a` is not dead, if `b` overlaps it.
#define PAIR(a, b) \
    u->a = next += step; \
    u->b = next += step; \
    *seen++ = u->a; \
    u->a = next += step; \
    *seen++ = u->b; \
    u->a = next += step;
#define WITH_EACH(a) PAIR(a, whole) PAIR(a, word[0]) PAIR(a, word[1]) PAIR(a, byte[3])

TW_KERNEL void overlap(int at, union cells *view, uint64_t *seen)
{
    union cells *u = &view[at];
    uint64_t next = 0, step = 0x0123456789abcdef;
    WITH_EACH(whole)
    WITH_EACH(word[0])
    WITH_EACH(word[1])
    WITH_EACH(byte[3])
}
