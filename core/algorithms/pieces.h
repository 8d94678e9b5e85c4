// The list of the pieces of long segments, which device/shapes.h describes.
#pragma once

#include "call.h"

typedef struct {
    tw_row tally, pieces; // TW_NONE if no segment can be long
} tw_piece_list;

// For segments of `count` elements in all, where those longer than `limit` are cut into pieces of at least `piece`. The
// tally is zero.
static inline tw_piece_list tw_call_piece_list(tw_call *call, int64_t count, int64_t limit, int64_t piece)
{
    tw_piece_list list = {tw_row_none(), tw_row_none()};
    if (count > limit) {
        list.pieces = tw_call_scratch(call, TW_ELEMENT(tw_piece), count / limit + count / piece);
        list.tally = tw_call_scratch(call, TW_ELEMENT(uint32_t), TW_TALLY_WORDS);
        tw_call_zero(call, list.tally);
    }
    return list;
}

// The groups that share out a list, which is most often empty.
static inline int64_t tw_groups_for_list(const tw_call *call, tw_piece_list list, int64_t per_unit)
{
    return tw_clamp(list.pieces.count, 0, tw_call_ok(call) ? call->device->compute_units * per_unit : 0);
}
