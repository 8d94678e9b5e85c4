// One call of an algorithm: its checked views, its scratch memory and its launches.
//
// A call remembers its first failure, and all that takes a call does nothing after one. So a driver reads as a plain
// list of steps, and only has to stop before it computes with a row, which a failed step leaves zeroed.
#pragma once

#include "device/shapes.h"
#include "element.h"
#include "stream.h"

#include <twill/algorithm.h>

// A view as the kernels take it: of rank 1, or TW_NONE. It is a third of a tw_view, since drivers pass it by value.
typedef struct {
    tw_buffer *buffer;
    tw_element element;
    int64_t offset, stride; // in bytes
    int64_t count;
    const char *name; // of the user's argument
} tw_row;

enum { TW_CALL_VIEWS = 8, TW_CALL_SCRATCH = 16 };

typedef struct {
    tw_stream *stream;
    const char *name;
    tw_status status;
    const tw_device_traits *device;
    bool in_teams;  // see device/shapes.h
    bool may_chain; // a team may wait for one with a lower number

    struct {
        tw_region region;
        tw_buffer *stand_in; // for an output: scratch that is copied to it at the end, or NULL
    } views[TW_CALL_VIEWS];
    size_t view_count;
    tw_buffer *scratch[TW_CALL_SCRATCH];
    size_t scratch_count;
} tw_call;

void tw_call_begin(tw_call *call, tw_stream *stream, const char *name);
tw_status tw_call_end(tw_call *call);

static inline bool tw_call_ok(const tw_call *call)
{
    return call->status == TW_OK;
}

// Runs a step that returns a status, unless the call has failed.
#define TW_STEP(call, step) ((void)(tw_call_ok(call) && ((call)->status = (step))))

// Refuses the call, unless it has failed already.
void tw_call_refuse(tw_call *call, const char *format, ...) TW_PRINTF_LIKE(2, 3);

// ---- Rows ----

// Take a call's inputs before its outputs. An output that overlaps an earlier view gets a stand-in.
tw_row tw_call_input(tw_call *call, const tw_view *view, const char *name);
tw_row tw_call_output(tw_call *call, const tw_view *view, const char *name);
// Likewise, for kernels that can write each element over the same one of `input`.
tw_row tw_call_output_over(tw_call *call, const tw_view *view, const char *name, tw_row input);
// Likewise, or TW_NONE.
tw_row tw_call_optional_output(tw_call *call, const tw_view *view, const char *name);

// Rows that last until the call ends: of unspecified elements, and a copy. Given TW_NONE, `like` gives TW_NONE.
tw_row tw_call_scratch(tw_call *call, tw_element element, int64_t count);
tw_row tw_call_scratch_like(tw_call *call, tw_row row);
tw_row tw_call_copy_of(tw_call *call, tw_row row);

// Does nothing for TW_NONE.
void tw_call_copy(tw_call *call, tw_row to, tw_row from);
void tw_call_zero(tw_call *call, tw_row integers);

static inline tw_row tw_row_none(void)
{
    return (tw_row){.buffer = TW_NONE_HANDLE};
}

static inline tw_view tw_row_view(tw_row row)
{
    return (tw_view){row.buffer, row.element, row.offset, 1, {row.count}, {row.stride}};
}

static inline tw_row tw_row_slice(tw_row row, int64_t start, int64_t count)
{
    row.offset += start * row.stride;
    row.count = count;
    return row;
}

// A dense row with the element and the count of `like`, from a byte of some scratch.
static inline tw_row tw_row_within(tw_row scratch, int64_t offset, tw_row like)
{
    return (tw_row){scratch.buffer, like.element, offset, (int64_t)like.element.size, like.count, scratch.name};
}

static inline bool tw_row_is_none(tw_row row)
{
    return row.buffer == TW_NONE_HANDLE;
}

static inline tw_element tw_unsigned_element(size_t size)
{
    return (tw_element){TW_ELEMENT_UINT, (uint32_t)size, size};
}

// Whether kernels can compute with an element, which they cannot with a long double.
static inline bool tw_is_scalar(tw_element element)
{
    return element.kind != TW_ELEMENT_STRUCT && element.size <= sizeof(uint64_t);
}

// Whether an unsigned integer could stand for an element.
static inline bool tw_is_word(tw_element element)
{
    return element.size == element.align && element.size <= sizeof(uint64_t);
}

// The same row as unsigned integers, where it holds words, so that all types of one size share their kernels. A long
// double becomes a struct.
static inline tw_row tw_row_as_words(tw_row row)
{
    if (tw_is_word(row.element))
        row.element.kind = TW_ELEMENT_UINT;
    else if (!tw_is_scalar(row.element))
        row.element.kind = TW_ELEMENT_STRUCT;
    return row;
}

// The narrower of uint32_t and uint64_t that holds `most`.
static inline tw_element tw_index_element(int64_t most)
{
    return tw_unsigned_element(most <= UINT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t));
}

static inline int64_t tw_pieces(int64_t count, int64_t piece)
{
    return (count + piece - 1) / piece;
}

static inline int64_t tw_clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

// How many groups of one item should share `work`, so that each has at least `least` and all threads end together.
static inline int64_t tw_lone_groups(const tw_call *call, int64_t work, int64_t least)
{
    enum { GROUPS_PER_UNIT = 32 };
    return tw_clamp(work / least, 1, tw_call_ok(call) ? (int64_t)call->device->compute_units * GROUPS_PER_UNIT : 1);
}

// ---- Preconditions: each refuses the call unless it holds ----

void tw_want_count(tw_call *call, tw_row row, int64_t count);
void tw_want_scalars(tw_call *call, tw_row row);
// Integers that can hold `most`.
void tw_want_integers(tw_call *call, tw_row row, int64_t most);
// One integer that can hold `most`.
void tw_want_counter(tw_call *call, tw_row row, int64_t most);
void tw_want_same_type(tw_call *call, tw_row row, tw_row other);

// ---- Launches ----

// A tw_arg in two words, since building a launch's arguments as tw_args would take as long as the launch.
typedef struct {
    uint16_t kind, align; // the latter and the size are those of a struct
    uint32_t size;
    union {
        uint64_t bits;
        double real;
        const void *data;
        const tw_row *row;
    };
} tw_call_arg;

static inline tw_call_arg tw_pass_int(int64_t value)
{
    return (tw_call_arg){TW_ARG_INT, .bits = (uint64_t)value};
}

static inline tw_call_arg tw_pass_uint(uint64_t value)
{
    return (tw_call_arg){TW_ARG_UINT, .bits = value};
}

static inline tw_call_arg tw_pass_double(double value)
{
    return (tw_call_arg){TW_ARG_DOUBLE, .real = value};
}

// NULL stands for TW_NONE.
static inline tw_call_arg tw_pass_row(const tw_row *row)
{
    return (tw_call_arg){TW_ARG_VIEW, .row = row};
}

static inline tw_call_arg tw_pass_same(tw_call_arg arg)
{
    return arg;
}

// What stores as the element at `bytes`. It borrows a struct.
tw_call_arg tw_pass_element(const void *bytes, tw_element element);

#define TW_PASS(x) \
    _Generic((x), tw_row *: tw_pass_row, const tw_row *: tw_pass_row, void *: tw_pass_row, tw_call_arg: tw_pass_same, double: tw_pass_double, uint64_t: tw_pass_uint, default: tw_pass_int)(x)
// An array of numbers, addresses of rows and tw_call_args, and its length.
#define TW_CALL_ARGS(...) (tw_call_arg[]){TW_EACH(TW_PASS, __VA_ARGS__)}, TW_HOW_MANY(__VA_ARGS__)

// `count` is of groups for a kernel that has them, else of items.
void tw_call_launch(tw_call *call, tw_program *program, const char *kernel, int64_t count, const tw_call_arg *args,
                    size_t arg_count);
