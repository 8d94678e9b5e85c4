// Writes the header of a .npy file that describes a value just as it lies in memory, padding included.
#include "npy.h"

#include <inttypes.h>

char tw_npy_kind(const tw_layout *layout)
{
    static const char letters[TW_LAYOUT_VOID + 1] = {
        [TW_LAYOUT_BOOL] = 'b', [TW_LAYOUT_INT] = 'i', [TW_LAYOUT_UINT] = 'u', [TW_LAYOUT_FLOAT] = 'f'};
    return letters[layout->kind];
}

// NumPy has no unions and no bit-fields, so a type that holds any is saved as raw bytes.
static bool numpy_can_describe(const tw_layout *layout)
{
    if (layout->kind == TW_LAYOUT_ARRAY)
        return numpy_can_describe(layout->element);
    for (size_t i = 0; layout->kind == TW_LAYOUT_STRUCT && i < layout->count; i++)
        if (layout->fields[i].bit_width || !numpy_can_describe(layout->fields[i].layout))
            return false;
    return layout->kind != TW_LAYOUT_UNION;
}

static void put_type(tw_text *text, const tw_layout *layout);

static void put_padding(tw_text *text, size_t size)
{
    if (size)
        tw_text_format(text, "('', '|V%zu'), ", size);
}

static void put_field(tw_text *text, const char *name, const tw_layout *layout)
{
    tw_text shape = {.arena = text->arena};
    for (; layout->kind == TW_LAYOUT_ARRAY; layout = layout->element)
        tw_text_format(&shape, "%zu, ", layout->count);
    tw_text_format(text, "('%s', ", name);
    put_type(text, layout);
    if (shape.length)
        tw_text_format(text, ", (%s)", shape.data);
    tw_text_put(text, "), ");
}

static void put_type(tw_text *text, const tw_layout *layout)
{
    if (tw_layout_is_scalar(layout)) {
        tw_text_format(text, "'%c%c%zu'", layout->size == 1 ? '|' : '<', tw_npy_kind(layout), layout->size);
        return;
    }
    tw_text_put(text, "[");
    size_t end = 0;
    for (size_t i = 0; i < layout->count; i++) {
        const tw_field *field = &layout->fields[i];
        put_padding(text, field->offset - end);
        put_field(text, field->name ? field->name : tw_arena_format(text->arena, "#%zu", i), field->layout);
        end = field->offset + field->layout->size;
    }
    put_padding(text, layout->size - end);
    tw_text_put(text, "]");
}

static tw_text dictionary_of(tw_arena *arena, const tw_value *value)
{
    tw_text text = {.arena = arena};
    tw_text_put(&text, "{'descr': ");
    if (value->layout->kind != TW_LAYOUT_ARRAY && numpy_can_describe(value->layout))
        put_type(&text, value->layout);
    else
        tw_text_format(&text, "'|V%zu'", value->layout->size);
    tw_text_put(&text, ", 'fortran_order': False, 'shape': (");
    for (int d = 0; d < value->rank; d++)
        tw_text_format(&text, "%s%" PRId64, d ? ", " : "", value->shape[d]);
    tw_text_put(&text, value->rank == 1 ? ",), }" : "), }");
    return text;
}

tw_text tw_npy_header(tw_arena *arena, const tw_value *value)
{
    enum { DATA_ALIGNMENT = 64 };
    tw_text dictionary = dictionary_of(arena, value), header = {.arena = arena};
    // Version 1, which every reader knows, has neither UTF-8 nor long headers.
    bool plain = dictionary.length < UINT16_MAX - DATA_ALIGNMENT;
    for (size_t i = 0; i < dictionary.length; i++)
        plain &= (unsigned char)dictionary.data[i] < 0x80;
    size_t length_size = plain ? 2 : 4;

    tw_text_put(&header, TW_NPY_MAGIC);
    tw_text_append(&header, plain ? "\1\0" : "\3\0", 2);
    while ((header.length + length_size + dictionary.length + 1) % DATA_ALIGNMENT)
        tw_text_put(&dictionary, " ");
    tw_text_put(&dictionary, "\n");
    tw_text_append(&header, (const char *)&dictionary.length, length_size);
    tw_text_append(&header, dictionary.data, dictionary.length);
    return header;
}
