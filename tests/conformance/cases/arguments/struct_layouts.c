// Structs lie as the host's compiler lays them out, as arguments after any other and as elements of buffers.
// run: --grid 67 lead=3 tail={-5,7} bits={-3,21,1,-100000,1099511627775,-2} between=-9 tight={250,-70000,0.5,-4,513}
// and: nest={1,[{10,1},{20,2}],{-6,[1,2,3]},0.25} aligned={8,9} either={1065353216}
// and: tails=random:67 bitses=random:67 tights=random:67 nests=random:67 aligneds=random:67 sizes=zeros:12
// and: --print tails --print bitses --print tights --print nests --print aligneds --print sizes
// digest: 1631654c61979073
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <twill/kernel.h>

struct tail {
    int64_t wide;
    uint8_t last;
};

struct bits {
    int small : 3;
    unsigned medium : 7;
    bool flag : 1;
    int straddling : 30;
    int : 0;
    uint64_t wide : 40;
    int8_t last : 2;
};

struct __attribute__((packed)) tight {
    uint8_t tag;
    int32_t count;
    double weight;
    int low : 5;
    unsigned high : 13;
};

struct nest {
    char head;
    struct tail pair[2];
    struct {
        int16_t scale;
        uint8_t bytes[3];
    };
    float ratio;
};

struct aligned {
    char first;
    alignas(16) int16_t second;
};

union either {
    uint32_t bits;
    float real;
};

TW_KERNEL void mix(uint8_t lead, struct tail tail, struct bits bits, int16_t between, struct tight tight,
                   struct nest nest, struct aligned aligned, union either either, struct tail *tails,
                   struct bits *bitses, struct tight *tights, struct nest *nests, struct aligned *aligneds, int *sizes)
{
    int64_t i = tw_global_id(0);
    tails[i] = (struct tail){tails[i].wide ^ tail.wide * between, tails[i].last + tail.last + lead};

    struct bits *b = &bitses[i];
    b->small += bits.small;
    b->medium *= bits.medium;
    b->flag = b->flag != bits.flag;
    b->straddling -= bits.straddling;
    b->wide ^= bits.wide >> i % 8;
    b->last = bits.last + (b->small < 0);

    struct tight t = tights[i];
    tights[i] = (struct tight){t.tag ^ tight.tag, t.count + tight.count, t.weight / tight.weight, t.low ^ tight.low,
                               t.high + tight.high};

    nest.head += nests[i].bytes[i % 3]; // an item changes only its own copy
    nest.pair[i % 2] = nests[i].pair[1 - i % 2];
    nest.scale *= nests[i].scale;
    nest.ratio += nests[i].ratio / either.real;
    nests[i] = nest;

    aligneds[i].first += aligned.second;
    aligneds[i].second -= aligned.first;

    const int layout[] = {sizeof tail,
                          sizeof bits,
                          sizeof tight,
                          sizeof nest,
                          sizeof aligned,
                          sizeof either,
                          alignof(struct bits),
                          alignof(struct tight),
                          alignof(struct aligned),
                          offsetof(struct tight, weight),
                          offsetof(struct nest, ratio),
                          offsetof(struct aligned, second)};
    if (i < 12)
        sizes[i] = layout[i];
}
