// The arithmetic of views. A valid view lies within its buffer, so none of it can overflow.
#pragma once

#include "failure.h"

// The buffer of TW_NONE: neither NULL nor odd.
#define TW_NONE_HANDLE ((tw_buffer *)2)

// A dense view of no buffer yet, if the element and the shape are fit for one.
tw_status tw_view_dense(tw_element element, int rank, const int64_t *shape, const char *call, tw_view *view);

// Gives a view the strides of C order.
void tw_view_pack(tw_view *view);

static inline int64_t tw_view_elements(const tw_view *view)
{
    int64_t count = 1;
    for (int64_t d = 0; d < view->rank; d++)
        count *= view->shape[d];
    return count;
}

static inline size_t tw_view_size(const tw_view *view)
{
    return (size_t)tw_view_elements(view) * view->element.size;
}

// Whether its elements follow each other in C order with no gaps.
bool tw_view_is_dense(const tw_view *view);

// The bytes from the lowest element of a view that is not empty, up to the end of its highest.
void tw_view_span(const tw_view *view, int64_t *begin, int64_t *end);

// Text for a message.
typedef struct {
    char text[160];
} tw_phrase;

tw_phrase tw_shape_phrase(int64_t rank, const int64_t *shape); // "[3][4]"
