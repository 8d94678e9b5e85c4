// Copies and fills within one accelerator. None of them needs a compiler, though a device that has one is faster.
#include "copy.h"

#include "bundle_format.h"
#include "element.h"
#include "work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_RUNS = 32 }; // up to here, a driver's copies cost less than compiling a kernel

// The walk over two views of one shape, with dimensions merged wherever both views allow it.
static tw_copy_work plan_copy(const tw_region *to, const tw_region *from)
{
    tw_copy_work copy = {&to->storage->memory,
                         &from->storage->memory,
                         {.to_offset = to->view.offset, .from_offset = from->view.offset},
                         to->view.element.size};
    tw_walk *walk = &copy.walk;
    for (int64_t d = to->view.rank - 1; d >= 0; d--) {
        tw_walk_dim dim = {to->view.shape[d], to->view.strides[d], from->view.strides[d]};
        tw_walk_dim *inner = walk->rank > 0 ? &walk->dims[walk->rank - 1] : NULL;
        if (dim.length == 1)
            continue;
        if (!inner && dim.to_stride == (int64_t)copy.run && dim.from_stride == (int64_t)copy.run)
            copy.run *= (size_t)dim.length;
        else if (inner && dim.to_stride == inner->length * inner->to_stride &&
                 dim.from_stride == inner->length * inner->from_stride)
            inner->length *= dim.length;
        else
            walk->dims[walk->rank++] = dim;
    }
    return copy;
}

// The widest word, up to 8 bytes, to which every run of a copy is aligned.
static int64_t widest_word(const tw_copy_work *copy)
{
    const tw_walk *walk = &copy->walk;
    int64_t bits =
        8 | (int64_t)(copy->run | copy->to->address | copy->from->address) | walk->to_offset | walk->from_offset;
    for (int64_t d = 0; d < walk->rank; d++)
        bits |= walk->dims[d].to_stride | walk->dims[d].from_stride;
    return bits & -bits;
}

static tw_view all_words(const tw_region *region, int64_t word)
{
    return (tw_view){.buffer = region->view.buffer,
                     .element = {TW_ELEMENT_UINT, (uint32_t)word, (size_t)word},
                     .rank = 1,
                     .shape = {(int64_t)region->storage->memory.size / word},
                     .strides = {word}};
}

static tw_status copy_by_kernel(tw_stream *stream, const tw_copy_work *copy, const tw_region *to, const tw_region *from)
{
    int64_t word = widest_word(copy);
    tw_walk walk = {.to_offset = copy->walk.to_offset / word, .from_offset = copy->walk.from_offset / word};
    if ((int64_t)copy->run > word)
        walk.dims[walk.rank++] = (tw_walk_dim){(int64_t)copy->run / word, 1, 1};
    for (const tw_walk_dim *dim = copy->walk.dims; dim < copy->walk.dims + copy->walk.rank; dim++)
        walk.dims[walk.rank++] = (tw_walk_dim){dim->length, dim->to_stride / word, dim->from_stride / word};

    tw_program *program = tw_accel_program(stream->accel, TW_COPY_PATH, NULL);
    if (!program)
        return tw_failed();
    char name[] = "copy_N";
    name[strlen("copy_")] = (char)('0' + word);
    return tw_launch(stream, tw_program_kernel(program, name), TW_GRID((int64_t)tw_view_size(&to->view) / word),
                     TW_STRUCT(walk), all_words(to, word), all_words(from, word));
}

// The regions have one shape and do not overlap.
static tw_status copy_apart(tw_stream *stream, const tw_region *to, const tw_region *from)
{
    tw_work work = {TW_WORK_COPY, .copy = plan_copy(to, from)};
    if (!stream->accel->traits.host_memory && tw_view_size(&to->view) / work.copy.run > FEW_RUNS) {
        tw_failure earlier;
        tw_failure_save(&earlier);
        tw_status status = copy_by_kernel(stream, &work.copy, to, from);
        if (status != TW_ERR_UNAVAILABLE)
            return status;
        tw_failure_restore(&earlier);
    }
    return tw_work_submit_on(stream, &work, to->storage, from->storage);
}

bool tw_regions_may_overlap(const tw_region *a, const tw_region *b)
{
    const tw_memory *a_memory = &a->storage->memory, *b_memory = &b->storage->memory;
    if (!a_memory->address && a_memory->handle != b_memory->handle)
        return false;
    int64_t a_begin, a_end, b_begin, b_end, distance = (int64_t)(b_memory->address - a_memory->address);
    tw_view_span(&a->view, &a_begin, &a_end);
    tw_view_span(&b->view, &b_begin, &b_end);
    return a_begin < b_end + distance && b_begin + distance < a_end;
}

// A dense region in the shape of another view.
static tw_region reshaped(tw_region dense, const tw_view *like)
{
    dense.view.rank = like->rank;
    memcpy(dense.view.shape, like->shape, sizeof like->shape);
    tw_view_pack(&dense.view);
    return dense;
}

static tw_status copy_through_scratch(tw_stream *stream, const tw_region *to, const tw_region *from)
{
    tw_region scratch;
    TW_TRY(tw_region_scratch(stream, &from->view, &scratch));
    tw_status status = copy_apart(stream, &scratch, from);
    scratch = reshaped(scratch, &to->view);
    if (status == TW_OK)
        status = copy_apart(stream, to, &scratch);
    tw_region_close_scratch(&scratch);
    return status;
}

tw_status tw_copy_regions(tw_stream *stream, const tw_region *to, const tw_region *from)
{
    if (tw_regions_may_overlap(to, from))
        return copy_through_scratch(stream, to, from);
    tw_region target = *to, source = *from;
    if (tw_view_is_dense(&to->view))
        target = reshaped(target, &from->view);
    else if (tw_view_is_dense(&from->view))
        source = reshaped(source, &to->view);
    if (target.view.rank != source.view.rank ||
        memcmp(target.view.shape, source.view.shape, (size_t)target.view.rank * sizeof(int64_t)) != 0)
        return copy_through_scratch(stream, to, from);
    return copy_apart(stream, &target, &source);
}

bool tw_region_is_on(const tw_region *region, const tw_stream *stream, const char *call)
{
    if (region->storage->accel == stream->accel)
        return true;
    tw_fail(TW_ERR_ARGUMENT, "%s: the view belongs to another accelerator (%s) than the stream (%s)", call,
            region->storage->accel->info.selector, stream->accel->info.selector);
    return false;
}

// ---- Fills ----

// The size of the widest pattern that a backend can fill a dense view with, or 0 if the value has none.
static size_t pattern_size(const tw_region *to, const char *value)
{
    size_t size = to->view.element.size;
    for (size_t width = sizeof(uint64_t); width > 0; width /= 2)
        if ((size | to->storage->memory.address | (size_t)to->view.offset) % width == 0 &&
            memcmp(value, value + width, size - width) == 0)
            return width;
    return 0;
}

// Puts one value on the device by fills, since a graph cannot record a write.
static tw_status spell_out(tw_stream *stream, const tw_region *cell, const char *value)
{
    size_t size = cell->view.element.size;
    for (size_t at = 0, width = sizeof(uint64_t); at < size; at += width) {
        while (width > size - at)
            width /= 2;
        uint64_t pattern = 0;
        memcpy(&pattern, value + at, width);
        TW_TRY(tw_stream_fill(stream, cell->storage, at, width, pattern, width));
    }
    return TW_OK;
}

static tw_status fill_by_doubling(tw_stream *stream, const tw_region *to, const tw_region *cell)
{
    size_t size = tw_view_size(&to->view);
    const tw_memory *memory = &to->storage->memory;
    int64_t start = to->view.offset;
    tw_work work = {TW_WORK_COPY,
                    .copy = {memory, &cell->storage->memory, {.to_offset = start}, to->view.element.size}};
    TW_TRY(tw_work_submit_on(stream, &work, to->storage, cell->storage));
    for (size_t done = work.copy.run; done < size; done += work.copy.run) {
        tw_walk walk = {.to_offset = start + (int64_t)done, .from_offset = start};
        work.copy = (tw_copy_work){memory, memory, walk, done < size - done ? done : size - done};
        TW_TRY(tw_work_submit_on(stream, &work, to->storage, to->storage));
    }
    return TW_OK;
}

static tw_status fill_by_repeating(tw_stream *stream, const tw_region *to, const tw_region *cell)
{
    tw_region repeated = reshaped(*cell, &to->view);
    memset(repeated.view.strides, 0, sizeof repeated.view.strides);
    return copy_apart(stream, to, &repeated);
}

static tw_status fill_region(tw_stream *stream, const tw_region *to, const char *value)
{
    if (tw_view_elements(&to->view) == 0)
        return TW_OK;
    bool dense = tw_view_is_dense(&to->view);
    size_t width = dense ? pattern_size(to, value) : 0;
    if (width > 0) {
        uint64_t pattern = 0;
        memcpy(&pattern, value, width);
        return tw_stream_fill(stream, to->storage, (size_t)to->view.offset, tw_view_size(&to->view), pattern, width);
    }
    tw_region cell;
    TW_TRY(tw_region_scratch(stream, &(tw_view){.element = to->view.element}, &cell));
    tw_status status = spell_out(stream, &cell, value);
    if (status == TW_OK)
        status = dense ? fill_by_doubling(stream, to, &cell) : fill_by_repeating(stream, to, &cell);
    tw_region_close_scratch(&cell);
    return status;
}

static tw_status fill_with(tw_stream *stream, const tw_region *to, const tw_arg *value)
{
    tw_element element = to->view.element;
    char scalar[sizeof(uint64_t)];
    bool is_struct = element.kind == TW_ELEMENT_STRUCT;
    if (is_struct ? !tw_is_struct_of(value, element) : !tw_element_store(value, element, scalar))
        return tw_fail(TW_ERR_ARGUMENT, "tw_fill: the view wants %s, got %s", tw_element_phrase(element).text,
                       tw_arg_phrase(value).text);
    return fill_region(stream, to, is_struct ? value->as.record.data : scalar);
}

tw_status tw_fill_arg(tw_stream *stream, tw_view view, tw_arg value)
{
    const char *call = "tw_fill";
    if (!tw_usable(stream, call, "stream"))
        return tw_failed();
    tw_region to;
    TW_TRY(tw_region_open(&view, call, "the view", &to));
    tw_status status = tw_region_is_on(&to, stream, call) ? fill_with(stream, &to, &value) : tw_failed();
    tw_region_close(&to);
    return status;
}
