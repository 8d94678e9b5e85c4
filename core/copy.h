// Copies within one accelerator, whatever the strides.
#pragma once

#include "stream.h"

// Queues or records a copy between regions that have the same number and size of elements, at least one, and that
// are on the stream's accelerator. The stream is not locked. A source may repeat an element by a stride of 0.
tw_status tw_copy_regions(tw_stream *stream, const tw_region *to, const tw_region *from);

// Whether a region is on the stream's accelerator. If not, the thread's latest failure says so.
bool tw_region_is_on(const tw_region *region, const tw_stream *stream, const char *call);

// Whether the spans of two regions that are not empty meet, also where two buffers wrap the same memory.
bool tw_regions_may_overlap(const tw_region *a, const tw_region *b);
