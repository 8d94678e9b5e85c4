// Making views from views.
#include "view.h"

#include "buffer.h"
#include "element.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ALIGN = 256 }; // what backends promise of their memory

// Sets a failure, and is the invalid view.
#define REFUSE(...) (tw_fail(TW_ERR_ARGUMENT, __VA_ARGS__), (tw_view){0})

tw_phrase tw_shape_phrase(int64_t rank, const int64_t *shape)
{
    tw_phrase phrase = {"[]"};
    size_t used = 0;
    for (int64_t d = 0; d < rank; d++)
        used += (size_t)snprintf(phrase.text + used, sizeof phrase.text - used, "[%" PRId64 "]", shape[d]);
    return phrase;
}

static tw_status check_element(tw_element element, const char *call)
{
    bool is_scalar = element.kind != TW_ELEMENT_STRUCT;
    if (element.kind < TW_ELEMENT_BOOL || element.kind > TW_ELEMENT_STRUCT || element.size == 0 ||
        element.size > INT32_MAX || __builtin_popcount(element.align) != 1 || element.size % element.align != 0 ||
        (is_scalar && element.size != element.align))
        return tw_fail(TW_ERR_ARGUMENT, "%s: no C type is of kind %d, size %zu and alignment %u", call,
                       (int)element.kind, element.size, element.align);
    if (element.align > MAX_ALIGN)
        return tw_fail(TW_ERR_UNSUPPORTED, "%s: elements can be aligned to %d bytes at most, not %u", call, MAX_ALIGN,
                       element.align);
    return TW_OK;
}

void tw_view_pack(tw_view *view)
{
    int64_t stride = (int64_t)view->element.size;
    for (int64_t d = view->rank - 1; d >= 0; d--) {
        view->strides[d] = stride;
        stride *= view->shape[d] ? view->shape[d] : 1;
    }
}

tw_status tw_view_dense(tw_element element, int rank, const int64_t *shape, const char *call, tw_view *view)
{
    *view = (tw_view){.element = element};
    TW_TRY(check_element(element, call));
    if (rank < 1 || rank > TW_MAX_RANK || !shape)
        return tw_fail(TW_ERR_ARGUMENT, "%s: the rank must be 1 to %d, not %d", call, TW_MAX_RANK, shape ? rank : 0);
    int64_t size = (int64_t)element.size;
    for (int d = 0; d < rank; d++) {
        if (shape[d] < 0)
            return tw_fail(TW_ERR_ARGUMENT, "%s: the shape %s has a negative length", call,
                           tw_shape_phrase(rank, shape).text);
        if (__builtin_mul_overflow(size, shape[d] ? shape[d] : 1, &size))
            return tw_fail(TW_ERR_ARGUMENT, "%s: the size of the shape %s overflows", call,
                           tw_shape_phrase(rank, shape).text);
        view->shape[d] = shape[d];
    }
    view->rank = rank;
    tw_view_pack(view);
    return TW_OK;
}

bool tw_view_is_dense(const tw_view *view)
{
    int64_t stride = (int64_t)view->element.size;
    for (int64_t d = view->rank - 1; d >= 0; d--) {
        if (view->shape[d] != 1 && view->strides[d] != stride)
            return tw_view_elements(view) == 0;
        stride *= view->shape[d];
    }
    return true;
}

void tw_view_span(const tw_view *view, int64_t *begin, int64_t *end)
{
    *begin = view->offset;
    *end = view->offset + (int64_t)view->element.size;
    for (int64_t d = 0; d < view->rank; d++)
        *(view->strides[d] < 0 ? begin : end) += (view->shape[d] - 1) * view->strides[d];
}

static bool is_live(const tw_view *view, const char *call)
{
    if (tw_slot_find(view->buffer))
        return true;
    tw_refuse_buffer(view->buffer, call, "the view");
    return false;
}

static bool has_dim(const tw_view *view, int dim, const char *call)
{
    if (!is_live(view, call))
        return false;
    if (dim >= 0 && dim < view->rank)
        return true;
    tw_fail(TW_ERR_ARGUMENT, "%s: a view of rank %" PRId64 " has no dimension %d", call, view->rank, dim);
    return false;
}

// An empty view stays where it is, so that its offset never leaves the buffer.
static void start_at(tw_view *view, int dim, int64_t index)
{
    if (tw_view_elements(view) > 0)
        view->offset += index * view->strides[dim];
}

tw_view(tw_view_of)(const tw_buffer *buffer)
{
    tw_storage *storage = tw_slot_acquire(buffer);
    if (!storage) {
        tw_refuse_buffer(buffer, __func__, "the argument");
        return (tw_view){0};
    }
    tw_view view = storage->whole;
    tw_drop(&storage->resource);
    return view;
}

tw_view tw_view_none(void)
{
    return (tw_view){.buffer = TW_NONE_HANDLE};
}

tw_view(tw_view_slice)(tw_view view, int dim, int64_t start, int64_t count)
{
    if (!has_dim(&view, dim, __func__))
        return (tw_view){0};
    int64_t length = view.shape[dim];
    if (start < 0 || count < 0 || start > length || count > length - start)
        return REFUSE("%s: %" PRId64 " elements from %" PRId64 " do not lie within dimension %d, of length %" PRId64,
                      __func__, count, start, dim, length);
    view.shape[dim] = count;
    start_at(&view, dim, start);
    return view;
}

tw_view(tw_view_step)(tw_view view, int dim, int64_t step)
{
    if (!has_dim(&view, dim, __func__))
        return (tw_view){0};
    if (step == 0)
        return REFUSE("%s: the step is 0", __func__);
    int64_t length = view.shape[dim];
    if (length == 0)
        return view;
    if (step < 0)
        start_at(&view, dim, length - 1);
    int64_t steps = (length - 1) / step;
    view.shape[dim] = 1 + (steps < 0 ? -steps : steps);
    if (steps != 0)
        view.strides[dim] *= step;
    return view;
}

tw_view(tw_view_index)(tw_view view, int dim, int64_t index)
{
    if (!has_dim(&view, dim, __func__))
        return (tw_view){0};
    if (index < 0 || index >= view.shape[dim])
        return REFUSE("%s: index %" PRId64 " is out of bounds for dimension %d, of length %" PRId64, __func__, index,
                      dim, view.shape[dim]);
    start_at(&view, dim, index);
    view.rank--;
    for (int d = dim; d < view.rank; d++) {
        view.shape[d] = view.shape[d + 1];
        view.strides[d] = view.strides[d + 1];
    }
    view.shape[view.rank] = view.strides[view.rank] = 0;
    return view;
}

tw_view(tw_view_transpose)(tw_view view, int first, int second)
{
    if (!has_dim(&view, first, __func__) || !has_dim(&view, second, __func__))
        return (tw_view){0};
    tw_view result = view;
    result.shape[first] = view.shape[second];
    result.shape[second] = view.shape[first];
    result.strides[first] = view.strides[second];
    result.strides[second] = view.strides[first];
    return result;
}

// Finds strides by which `to` visits the elements of `from`, which has as many and is not empty. From the inside out,
// each new dimension is cut from a run of evenly spaced elements, which grows by old dimensions while it stays even.
static bool restride(const tw_view *from, tw_view *to)
{
    int64_t next = from->rank - 1, run = 1, stride = (int64_t)from->element.size;
    for (int64_t d = to->rank - 1; d >= 0; d--) {
        for (; run % to->shape[d] != 0; next--) {
            if (run == 1)
                stride = from->strides[next];
            else if (from->shape[next] != 1 && from->strides[next] != run * stride)
                return false;
            run *= from->shape[next];
        }
        to->strides[d] = stride;
        stride *= to->shape[d];
        run /= to->shape[d];
    }
    return true;
}

tw_view tw_view_reshape_to(tw_view view, int rank, const int64_t *shape)
{
    const char *call = "tw_view_reshape";
    tw_view result;
    if (!is_live(&view, call) || tw_view_dense(view.element, rank, shape, call, &result) != TW_OK)
        return (tw_view){0};
    int64_t count = tw_view_elements(&view);
    if (tw_view_elements(&result) != count)
        return REFUSE("%s: the shape %s has %" PRId64 " elements, but the view has %" PRId64, call,
                      tw_shape_phrase(rank, shape).text, tw_view_elements(&result), count);
    if (count > 0 && !restride(&view, &result))
        return REFUSE("%s: this strided view of shape %s cannot take the shape %s without a copy", call,
                      tw_shape_phrase(view.rank, view.shape).text, tw_shape_phrase(rank, shape).text);
    result.buffer = view.buffer;
    result.offset = view.offset;
    return result;
}

static bool is_aligned(const tw_view *view, uint64_t address)
{
    uint64_t bits = address + (uint64_t)view->offset;
    for (int64_t d = 0; d < view->rank; d++)
        bits |= view->shape[d] > 1 ? (uint64_t)view->strides[d] : 0;
    return bits % view->element.align == 0 || tw_view_elements(view) == 0;
}

tw_view tw_view_cast_to(tw_view view, tw_element element)
{
    const char *call = "tw_view_cast";
    tw_region region;
    if (check_element(element, call) != TW_OK || tw_region_open(&view, call, "the view", &region) != TW_OK)
        return (tw_view){0};
    uint64_t address = region.storage->memory.address;
    tw_region_close(&region);

    int64_t old_size = (int64_t)view.element.size, new_size = (int64_t)element.size, last = view.rank - 1;
    if (new_size != old_size) {
        if (last < 0 || (view.shape[last] > 1 && view.strides[last] != old_size))
            return REFUSE("%s: a cast to another size needs a dense last dimension", call);
        if (view.shape[last] * old_size % new_size != 0)
            return REFUSE("%s: the last dimension's %" PRId64 " bytes are no whole number of %s", call,
                          view.shape[last] * old_size, tw_element_phrase(element).text);
        view.shape[last] = view.shape[last] * old_size / new_size;
        view.strides[last] = new_size;
    }
    view.element = element;
    if (!is_aligned(&view, address))
        return REFUSE("%s: the view is misaligned for %s", call, tw_element_phrase(element).text);
    return view;
}

bool(tw_view_valid)(tw_view view)
{
    return tw_slot_find(view.buffer) != NULL;
}

int(tw_view_rank)(tw_view view)
{
    return is_live(&view, __func__) ? (int)view.rank : -1;
}

int64_t(tw_view_dim)(tw_view view, int dim)
{
    return has_dim(&view, dim, __func__) ? view.shape[dim] : -1;
}

int64_t(tw_view_count)(tw_view view)
{
    return is_live(&view, __func__) ? tw_view_elements(&view) : -1;
}
