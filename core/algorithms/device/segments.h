// Segments, as a user's offsets of type TW_OFFSET give them.
#pragma once

#include "common.h"

typedef TW_OFFSET tw_offset;

static tw_range tw_segment_at(const tw_offset *offsets, int64_t segment, int64_t length)
{
    int64_t offset = (int64_t)offsets[segment], next_offset = (int64_t)offsets[segment + 1];
    assert(0 <= offset && offset <= next_offset && next_offset <= length);
    return (tw_range){offset, next_offset};
}
