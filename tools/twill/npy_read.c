// Reads a .npy file. Its header is a Python dictionary, from which come the shape and the place of each scalar in an
// element. Those are paired in order with the scalars of the kernel's type, so the file's padding need not be the same.
#include "npy.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64, MAX_HEADER = 1 << 20 };

// A Python literal.
typedef struct literal {
    enum { STRING, INTEGER, TRUTH, SEQUENCE } kind; // a dictionary is a sequence of keys and values in turn
    const char *string;
    int64_t integer;
    TW_LIST(struct literal) parts;
} literal;

// A scalar in one of the file's elements.
typedef struct {
    char kind; // NumPy's letter
    size_t size, offset;
    bool swapped;
} slot;

typedef struct {
    tw_arena *arena;
    const char *next;
    const tw_layout *layout;
    size_t scalar_count; // of `layout`
    TW_LIST(slot) slots;
    size_t item_size;
    size_t cursor; // the slot that the next scalar pairs with
    const unsigned char *item;
} reader;

#define REFUSE(r, ...) tw_raise(tw_arena_context((r)->arena), TW_PROBLEM_ARGUMENT, __VA_ARGS__)

static void require(reader *r, bool holds, const char *part)
{
    if (!holds)
        REFUSE(r, "the .npy header is damaged: cannot read %s", part);
}

static bool accept(reader *r, const char *word)
{
    r->next += strspn(r->next, " \t\r\n");
    if (strncmp(r->next, word, strlen(word)) != 0)
        return false;
    r->next += strlen(word);
    return true;
}

static literal parse_literal(reader *r, int depth);

static literal parse_sequence(reader *r, const char *close, int depth)
{
    literal sequence = {.kind = SEQUENCE};
    require(r, depth < MAX_NESTING, "so deep a nesting");
    while (!accept(r, close)) {
        literal part = parse_literal(r, depth + 1);
        TW_PUSH(r->arena, sequence.parts, part);
        if (!accept(r, ","))
            accept(r, ":");
    }
    return sequence;
}

static literal parse_literal(reader *r, int depth)
{
    static const char *const brackets[][2] = {{"{", "}"}, {"[", "]"}, {"(", ")"}};
    for (size_t i = 0; i < TW_COUNT(brackets); i++)
        if (accept(r, brackets[i][0]))
            return parse_sequence(r, brackets[i][1], depth);
    if (accept(r, "True"))
        return (literal){.kind = TRUTH, .integer = 1};
    if (accept(r, "False"))
        return (literal){.kind = TRUTH};
    if (accept(r, "'") || accept(r, "\"")) {
        const char *start = r->next, *end = start;
        while (*end && *end != start[-1])
            end += *end == '\\' && end[1] ? 2 : 1;
        require(r, *end, "a string");
        r->next = end + 1;
        return (literal){.kind = STRING, .string = tw_arena_copy(r->arena, start, (size_t)(end - start))};
    }
    char *end;
    errno = 0;
    literal integer = {.kind = INTEGER, .integer = strtoll(r->next, &end, 10)};
    require(r, isdigit((unsigned char)*r->next) && !errno, "its dictionary");
    r->next = end + (*end == 'L'); // as Python 2 wrote them
    return integer;
}

static const literal *find_key(reader *r, const literal *dictionary, const char *key)
{
    for (size_t i = 0; i + 1 < dictionary->parts.count; i += 2)
        if (dictionary->parts.items[i].kind == STRING && strcmp(dictionary->parts.items[i].string, key) == 0)
            return &dictionary->parts.items[i + 1];
    REFUSE(r, "the .npy header is damaged: it has no '%s'", key);
}

static void read_shape(reader *r, const literal *shape, tw_value *value)
{
    require(r, shape->kind == SEQUENCE, "a shape");
    if (shape->parts.count > TW_ABI_MAX_RANK)
        REFUSE(r, "the file has %zu dimensions, and a view at most %d", shape->parts.count, TW_ABI_MAX_RANK);
    for (value->rank = 0; value->rank < (int)shape->parts.count; value->rank++) {
        require(r, shape->parts.items[value->rank].kind == INTEGER, "a shape");
        value->shape[value->rank] = shape->parts.items[value->rank].integer;
    }
    tw_value_measure(tw_arena_context(r->arena), value);
}

static void push_slot(reader *r, slot s)
{
    if (r->slots.count == r->scalar_count)
        REFUSE(r, "an element of the file holds more than the %zu scalar%s of %s", r->scalar_count,
               r->scalar_count == 1 ? "" : "s", r->layout->name);
    TW_PUSH(r->arena, r->slots, s);
}

static void grow_item(reader *r, size_t count, size_t size)
{
    size_t bytes;
    require(r, !__builtin_mul_overflow(count, size, &bytes) && bytes <= UINT32_MAX - r->item_size, "so large a dtype");
    r->item_size += bytes;
}

// A type such as "<f4". Raw bytes, "|V4", are padding.
static void add_scalar(reader *r, const char *type)
{
    const char *kind = type + strspn(type, "<>|=");
    int64_t size;
    if (!*kind || !strchr("biufcV", *kind) || !tw_integers_parse(kind + 1, ',', &size, 1) || size < 0)
        REFUSE(r, "the file's dtype '%.20s' is not a number (wanted %s)", type, r->layout->name);
    if (*kind != 'V')
        push_slot(r, (slot){*kind, (size_t)size, r->item_size, *type == '>'});
    grow_item(r, 1, (size_t)size);
}

static void add_type(reader *r, const literal *type);

// (name, type) or (name, type, shape)
static void add_field(reader *r, const literal *field)
{
    require(r, field->kind == SEQUENCE && field->parts.count >= 2, "a field");
    tw_value array = {.layout = r->layout, .count = 1};
    if (field->parts.count > 2)
        read_shape(r, &field->parts.items[2], &array);
    if (!array.count)
        return;
    size_t start = r->item_size, first = r->slots.count;
    add_type(r, &field->parts.items[1]);
    size_t size = r->item_size - start, count = r->slots.count - first;
    grow_item(r, array.count - 1, size);
    for (size_t i = 1; count && i < array.count; i++)
        for (size_t j = 0; j < count; j++) {
            slot copy = r->slots.items[first + j];
            copy.offset += i * size;
            push_slot(r, copy);
        }
}

static void add_type(reader *r, const literal *type)
{
    require(r, type->kind == STRING || type->kind == SEQUENCE, "the dtype");
    if (type->kind == STRING)
        add_scalar(r, type->string);
    for (size_t i = 0; i < type->parts.count; i++)
        add_field(r, &type->parts.items[i]);
}

static void count_scalar(tw_scalar scalar, void *data)
{
    (void)scalar;
    ((reader *)data)->scalar_count++;
}

static const char *numpy_name(tw_arena *arena, char kind, size_t size)
{
    const char *family = kind == 'i' ? "int" : kind == 'u' ? "uint" : kind == 'f' ? "float" : "complex";
    return kind == 'b' && size == 1 ? "bool" : tw_arena_format(arena, "%s%zu", family, 8 * size);
}

static void check_scalar(tw_scalar scalar, void *data)
{
    reader *r = data;
    slot s = r->slots.items[r->cursor++];
    char kind = tw_npy_kind(scalar.layout);
    if (s.kind == kind && s.size == scalar.layout->size)
        return;
    const char *found = numpy_name(r->arena, s.kind, s.size), *wanted = numpy_name(r->arena, kind, scalar.layout->size);
    if (tw_layout_is_scalar(r->layout))
        REFUSE(r, "the file's dtype is %s, but %s needs %s", found, r->layout->name, wanted);
    REFUSE(r, "scalar %zu of the file's dtype is %s, but %s needs %s", r->cursor, found, r->layout->name, wanted);
}

static void copy_scalar(tw_scalar scalar, void *data)
{
    reader *r = data;
    slot s = r->slots.items[r->cursor++];
    unsigned char bytes[sizeof(uint64_t)];
    for (size_t i = 0; i < s.size; i++)
        bytes[i] = r->item[s.offset + (s.swapped ? s.size - 1 - i : i)];
    uint64_t word = tw_scalar_load((tw_scalar){.layout = scalar.layout, .at = bytes});
    tw_scalar_store(scalar, word);
    if (tw_scalar_load(scalar) != word)
        REFUSE(r, "a value in the file does not fit a bit-field of %u bits", scalar.bit_width);
}

// Returns whether the file holds each element as raw bytes, the way in which unions and bit-fields are saved.
static bool read_dtype(reader *r, const literal *descr)
{
    tw_scalar sample = {.layout = r->layout, .at = tw_arena_alloc(r->arena, 1, r->layout->size)};
    tw_scalar_each(sample, count_scalar, r);
    add_type(r, descr);
    if (!r->slots.count && !tw_layout_is_scalar(r->layout) && r->item_size == r->layout->size)
        return true;
    if (r->slots.count != r->scalar_count || !r->item_size)
        REFUSE(r, "an element of the file holds %zu scalar%s, but %s has %zu", r->slots.count,
               r->slots.count == 1 ? "" : "s", r->layout->name, r->scalar_count);
    tw_scalar_each(sample, check_scalar, r);
    return false;
}

static void copy_elements(reader *r, tw_value *value, const unsigned char *items, bool fortran, bool raw)
{
    int64_t strides[TW_ABI_MAX_RANK] = {1};
    for (int d = 1; d < value->rank; d++)
        strides[d] = strides[d - 1] * value->shape[d - 1];
    tw_value_allocate(r->arena, value);
    for (size_t i = 0; i < value->count; i++) {
        r->item = items + (fortran ? (size_t)tw_value_offset(value, strides, i) : i) * r->item_size;
        r->cursor = 0;
        if (raw)
            memcpy(tw_value_element(value, i).at, r->item, r->item_size);
        else
            tw_scalar_each(tw_value_element(value, i), copy_scalar, r);
    }
}

// Leaves the header's text in `next`, and returns the offset of the data.
static size_t read_preamble(reader *r, const unsigned char *bytes, size_t size)
{
    const size_t magic_size = sizeof TW_NPY_MAGIC - 1, length_at = magic_size + 2;
    if (size < length_at || memcmp(bytes, TW_NPY_MAGIC, magic_size) != 0)
        REFUSE(r, size > 2 && memcmp(bytes, "PK", 2) == 0 ? "it is an archive (.npz): save one array with numpy.save"
                                                          : "it is not a .npy file");
    unsigned version = bytes[magic_size];
    if (version < 1 || version > 3)
        REFUSE(r, "it is a .npy file of version %u, and only 1 to 3 are known", version);
    size_t start = length_at + (version == 1 ? 2 : 4), length = 0;
    if (size >= start)
        memcpy(&length, bytes + length_at, start - length_at);
    if (size < start + length)
        REFUSE(r, "the file is too short: it ends inside its header");
    require(r, length <= MAX_HEADER, "so long a header");
    // The header's one line ending has become two bytes, so the data would be read one byte early.
    if (size > start + length && memcmp(bytes + start + length - 1, "\r\n", 2) == 0)
        REFUSE(r, "its line endings have been converted as if it were text; write or copy it as binary");
    r->next = tw_arena_copy(r->arena, bytes + start, length);
    return start + length;
}

tw_value tw_npy_decode(tw_arena *arena, const tw_layout *layout, unsigned char *bytes, size_t size)
{
    reader r = {.arena = arena, .layout = layout};
    size_t start = read_preamble(&r, bytes, size);
    literal header = parse_literal(&r, 0);
    tw_value value = {.layout = layout};
    read_shape(&r, find_key(&r, &header, "shape"), &value);
    const literal *order = find_key(&r, &header, "fortran_order");
    require(&r, order->kind == TRUTH, "fortran_order");
    bool raw = read_dtype(&r, find_key(&r, &header, "descr"));

    size_t needed;
    require(&r, !__builtin_mul_overflow(value.count, r.item_size, &needed), "so large a shape");
    if (size - start < needed)
        REFUSE(&r, "the file is too short: its shape needs %zu bytes of data, and it has %zu", needed, size - start);
    bool as_in_memory =
        raw || (tw_layout_is_scalar(layout) && r.item_size == layout->size && !r.slots.items[0].swapped);
    if (as_in_memory && !order->integer)
        value.data = bytes + start;
    else
        copy_elements(&r, &value, bytes + start, order->integer, raw);
    return value;
}
