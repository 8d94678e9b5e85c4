#include "placement.h"

#include <string.h>

enum {
    GUARD_ELEMENTS = 256, // wider than any gang's store, and it leaves the view as well aligned as its buffer
    GUARD_BYTE = 0xa5,
    MAX_STEP = 1 << 20,
};

typedef struct {
    int64_t steps[TW_MAX_RANK];
    int64_t shift;
    bool transposed;
} arrangement;

static arrangement read_arrangement(tw_arena *arena, const tw_request *request, const tw_argument *argument)
{
    const char *name = argument->param->name;
    const char *steps = tw_settings_find(&request->options[TW_OPTION_STEP], name);
    const char *shift = tw_settings_find(&request->options[TW_OPTION_SHIFT], name);
    arrangement a = {.transposed = tw_settings_find(&request->options[TW_OPTION_TRANSPOSE], name) != NULL};
    int rank = argument->value.rank;
    if (steps && tw_integers_parse(steps, ',', a.steps, rank) != rank)
        TW_REFUSE(arena, "--step %s wants %d step%s, one for each dimension", name, rank, rank == 1 ? "" : "s");
    for (int d = 0; d < rank; d++) {
        if (!steps)
            a.steps[d] = 1;
        if (!a.steps[d] || a.steps[d] > MAX_STEP || a.steps[d] < -MAX_STEP)
            TW_REFUSE(arena, "--step %s wants steps from -%d to %d, other than 0", name, MAX_STEP, MAX_STEP);
    }
    if (shift && (!tw_integers_parse(shift, ',', &a.shift, 1) || a.shift < 0 || a.shift > MAX_STEP))
        TW_REFUSE(arena, "--shift %s wants a count of elements from 0 to %d", name, MAX_STEP);
    return a;
}

// The dense array of which the arranged view takes some elements.
static tw_value storage_for(tw_arena *arena, const tw_value *value, const arrangement *a)
{
    tw_value storage = {.layout = value->layout, .rank = value->rank};
    for (int d = 0; d < value->rank; d++) {
        int64_t *length = &storage.shape[a->transposed ? value->rank - 1 - d : d];
        if (__builtin_mul_overflow(value->shape[d], a->steps[d] < 0 ? -a->steps[d] : a->steps[d], length))
            *length = INT64_MAX;
    }
    tw_value_measure(tw_arena_context(arena), &storage);
    return storage;
}

static tw_view arrange(tw_view view, const tw_value *storage, const arrangement *a)
{
    view = tw_view_reshape_to(view, storage->rank, storage->shape);
    for (int d = 0; a->transposed && d < storage->rank / 2; d++)
        view = tw_view_transpose(view, d, storage->rank - 1 - d);
    for (int d = 0; d < storage->rank; d++)
        view = tw_view_step(view, d, a->steps[d]);
    return view;
}

static unsigned char *in_image(const tw_placement *p, size_t index)
{
    return p->image + p->view.offset + tw_value_offset(&p->argument->value, p->view.strides, index);
}

tw_placement tw_placement_new(tw_scope *scope, tw_accel *accel, const tw_request *request, const tw_argument *argument,
                              bool guarded)
{
    const tw_value *value = &argument->value;
    arrangement a = read_arrangement(scope->arena, request, argument);
    tw_value storage = storage_for(scope->arena, value, &a);
    int64_t guard = guarded ? GUARD_ELEMENTS : 0, count = (int64_t)storage.count + a.shift + 2 * guard;

    tw_placement p = {.argument = argument, .image = value->data, .size = (size_t)count * value->layout->size};
    p.buffer = tw_scope_own(scope, tw_buffer_new_shaped(accel, tw_layout_element(value->layout), 1, &count));
    p.view = arrange(tw_view_slice(p.buffer, 0, guard + a.shift, storage.count), &storage, &a);
    tw_require_handle(scope, p.view.buffer);

    bool dense = p.size == tw_value_size(value) && !a.transposed;
    for (int d = 0; d < value->rank; d++)
        dense &= a.steps[d] == 1;
    if (dense)
        return p;
    p.image = memset(tw_arena_alloc(scope->arena, 1, p.size), GUARD_BYTE, p.size);
    for (size_t i = 0; i < value->count; i++)
        memcpy(in_image(&p, i), tw_value_element(value, i).at, value->layout->size);
    return p;
}

void tw_placement_upload(tw_scope *scope, tw_stream *stream, const tw_placement *p)
{
    tw_require(scope, tw_write_bytes(stream, p->buffer, p->image, p->size));
}

bool tw_placement_download(tw_scope *scope, tw_stream *stream, const tw_placement *p)
{
    const tw_value *value = &p->argument->value;
    tw_require(scope, tw_read_bytes(stream, p->image, p->buffer, p->size));
    if (p->image == value->data)
        return true;
    for (size_t i = 0; i < value->count; i++) {
        unsigned char *element = in_image(p, i);
        memcpy(tw_value_element(value, i).at, element, value->layout->size);
        memset(element, GUARD_BYTE, value->layout->size);
    }
    for (size_t i = 0; i < p->size; i++)
        if (p->image[i] != GUARD_BYTE)
            return false;
    return true;
}
