// Strided copies on a device, one word an item. The pointers span whole buffers, and the walk counts in words.
#include "walk.h"

#include <twill/kernel.h>

#define DEFINE_COPY(name, word) \
    TW_KERNEL void name(tw_walk walk, word to[], const word from[]) \
    { \
        find_word(&walk); \
        to[walk.to_offset] = from[walk.from_offset]; \
    }

static void find_word(tw_walk *walk)
{
    uint64_t rest = (uint64_t)tw_global_id(0);
#pragma unroll
    for (int d = 0; d < TW_WALK_RANK; d++) {
        if (d < walk->rank) {
            uint64_t length = (uint64_t)walk->dims[d].length;
            uint64_t outer = d == walk->rank - 1 ? 0 : rest / length;
            int64_t index = (int64_t)(rest - outer * length);
            walk->to_offset += index * walk->dims[d].to_stride;
            walk->from_offset += index * walk->dims[d].from_stride;
            rest = outer;
        }
    }
}

DEFINE_COPY(copy_1, uint8_t)
DEFINE_COPY(copy_2, uint16_t)
DEFINE_COPY(copy_4, uint32_t)
DEFINE_COPY(copy_8, uint64_t)
