// A group operation involves the items that reach that call in the same round, and items rejoin after each construct.
// run: sides --grid 5 in=[3,4,1,0,2] out=zeros:5x3 --print out
// expect: 4 9 5 0 10 5 4 4 5 0 0 5 0 7 5
// run: sides --grid 5 in=[0,0,0,0,0] out=zeros:5x3 --print out
// expect: 0 0 5 0 0 5 0 0 5 0 0 5 0 0 5
// run: tangle --grid 140 in=random:140 out=zeros:140
// like: reference
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(5) void sides(const int *in, int out[5][3])
{
    int me = tw_local_id(0), value = in[me];
    out[me][0] = value % 2 ? tw_group_sum(value) : tw_group_min(value);
    for (int round = 0; round < value; round++)
        out[me][1] += tw_group_sum(1);
    out[me][2] = tw_group_sum(1);
}

static uint32_t tally(uint32_t bits)
{
    if (bits & 1)
        return 3;
    uint32_t sum = tw_group_sum(bits & 255);
    if (bits & 2)
        return sum;
    return sum + tw_group_max(bits);
}

TW_KERNEL TW_GROUP(70) void tangle(const uint32_t *in, uint32_t *out)
{
    uint32_t bits = in[tw_global_id(0)] * 2654435761u >> 7, hash = 1;
    for (int outer = 0; outer < 3; outer++, bits = bits >> 3 | bits << 29) {
        if (bits % 5 == 0)
            continue;
        for (uint32_t inner = 0; inner < bits % 4; inner++) {
            hash = hash * 31 + tally(bits >> inner);
            if (hash % 7 == 0)
                goto next;
            if (hash % 23 == 0)
                goto done;
            if (outer == 2 && inner == 1)
                break;
        }
        hash += tw_group_sum(hash);
    next:
        hash ^= tw_group_any(hash % 64 == 0);
    }
done:
    out[tw_global_id(0)] = hash + tw_group_sum(1);
}
