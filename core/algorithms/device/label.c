// Labels by which a stable sort gathers elements into their segments again. TW_INDEX holds any index, and TW_KEY is
// the unsigned integer that holds an offset's bits.
#define TW_OFFSET TW_KEY

#include "order.h"
#include "segments.h"

// An element's label is where its segment starts, or where it was itself if it lies in none. There is an item for each
// element and for each segment, to check its offsets.
TW_KERNEL void tw_label_segments(TW_INDEX *labels, const TW_INDEX *origins, const tw_offset *offsets)
{
    int64_t i = tw_global_id(0);
    if (i < tw_len(offsets) - 1)
        tw_segment_at(offsets, i, tw_len(origins));
    if (i >= tw_len(origins))
        return;
    TW_INDEX origin = origins[i];
    int64_t begun = tw_search(offsets, (tw_offset)TW_LESSER(origin, (tw_offset)-1), true, 0);
    labels[i] = begun > 0 && begun < tw_len(offsets) ? (TW_INDEX)offsets[begun - 1] : origin;
}
