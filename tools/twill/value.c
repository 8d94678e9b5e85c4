#include "value.h"

#include <inttypes.h>

void tw_value_measure(tw_context *context, tw_value *value)
{
    // Empty dimensions are left out of the check, so that every product of dimensions fits.
    size_t bytes = value->layout->size ? value->layout->size : 1;
    value->count = 1;
    for (int d = 0; d < value->rank; d++) {
        size_t length = (size_t)value->shape[d];
        if (length && (__builtin_mul_overflow(bytes, length, &bytes) || bytes >> TW_ABI_ADDRESS_SHIFT))
            tw_raise(context, TW_PROBLEM_ARGUMENT, "its shape is larger than any memory");
        value->count *= length;
    }
}

void tw_value_allocate(tw_arena *arena, tw_value *value)
{
    tw_value_measure(tw_arena_context(arena), value);
    value->data = tw_arena_alloc(arena, value->count, value->layout->size);
}

size_t tw_value_size(const tw_value *value)
{
    return value->count * value->layout->size;
}

tw_scalar tw_value_element(const tw_value *value, size_t index)
{
    return (tw_scalar){.layout = value->layout, .at = value->data + index * value->layout->size};
}

void tw_value_each(const tw_value *value, void (*visit)(tw_scalar, void *), void *data)
{
    for (size_t i = 0; i < value->count; i++)
        tw_scalar_each(tw_value_element(value, i), visit, data);
}

int64_t tw_value_offset(const tw_value *value, const int64_t *strides, size_t index)
{
    int64_t offset = 0, rest = (int64_t)index;
    for (int d = value->rank; d-- > 0; rest /= value->shape[d])
        offset += rest % value->shape[d] * strides[d];
    return offset;
}

const char *tw_value_subscripts(tw_arena *arena, const tw_value *value, size_t index)
{
    const char *text = "";
    int64_t rest = (int64_t)index;
    for (int d = value->rank; d-- > 0; rest /= value->shape[d])
        text = tw_arena_format(arena, "[%" PRId64 "]%s", rest % value->shape[d], text);
    return text;
}

void tw_element_format(tw_text *text, tw_scalar element)
{
    if (tw_layout_is_scalar(element.layout)) {
        char digits[TW_SCALAR_TEXT_SIZE];
        tw_text_put(text, tw_word_format(element.layout, tw_scalar_load(element), digits));
        return;
    }
    tw_text_put(text, "{");
    for (size_t i = 0; i < tw_layout_member_count(element.layout); i++) {
        tw_text_put(text, i ? "," : "");
        tw_element_format(text, tw_layout_member(element, i));
    }
    tw_text_put(text, "}");
}

void tw_value_print(tw_arena *arena, FILE *file, const tw_value *value)
{
    size_t row = value->rank ? (size_t)value->shape[value->rank - 1] : 1;
    tw_text text = {.arena = arena};
    for (size_t i = 0; i < value->count; i++) {
        text.length = 0;
        tw_element_format(&text, tw_value_element(value, i));
        fputs(text.data, file);
        fputc((i + 1) % row ? ' ' : '\n', file);
    }
}
