#include "scalar.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool tw_layout_is_scalar(const tw_layout *layout)
{
    return layout->kind <= TW_LAYOUT_FLOAT;
}

size_t tw_layout_member_count(const tw_layout *layout)
{
    return layout->kind == TW_LAYOUT_UNION && layout->count ? 1 : layout->count;
}

tw_scalar tw_layout_member(tw_scalar whole, size_t index)
{
    if (whole.layout->kind == TW_LAYOUT_ARRAY)
        return (tw_scalar){.layout = whole.layout->element, .at = whole.at + index * whole.layout->element->size};
    const tw_field *field = &whole.layout->fields[index];
    return (tw_scalar){field->layout, whole.at + field->offset, field->bit_offset, field->bit_width};
}

void tw_scalar_each(tw_scalar whole, void (*visit)(tw_scalar, void *), void *data)
{
    if (tw_layout_is_scalar(whole.layout))
        visit(whole, data);
    else
        for (size_t i = 0; i < tw_layout_member_count(whole.layout); i++)
            tw_scalar_each(tw_layout_member(whole, i), visit, data);
}

static unsigned width_of(tw_scalar scalar)
{
    if (scalar.bit_width)
        return scalar.bit_width;
    return 8 * (unsigned)scalar.layout->size;
}

uint64_t tw_scalar_load(tw_scalar scalar)
{
    uint64_t word = 0;
    if (!scalar.bit_width)
        memcpy(&word, scalar.at, scalar.layout->size);
    for (unsigned i = 0, bit = scalar.bit_offset; i < scalar.bit_width; i++, bit++)
        word |= (uint64_t)(scalar.at[bit / 8] >> bit % 8 & 1) << i;
    if (scalar.layout->kind == TW_LAYOUT_BOOL)
        return word != 0;
    uint64_t sign = scalar.layout->kind == TW_LAYOUT_INT ? UINT64_C(1) << (width_of(scalar) - 1) % 64 : 0;
    return (word ^ sign) - sign;
}

void tw_scalar_store(tw_scalar scalar, uint64_t word)
{
    if (!scalar.bit_width)
        memcpy(scalar.at, &word, scalar.layout->size);
    for (unsigned i = 0, bit = scalar.bit_offset; i < scalar.bit_width; i++, bit++)
        scalar.at[bit / 8] = (unsigned char)((scalar.at[bit / 8] & ~(1u << bit % 8)) | (word >> i & 1) << bit % 8);
}

uint64_t tw_scalar_canonical(tw_scalar scalar)
{
    uint64_t word = tw_scalar_load(scalar);
    if (scalar.layout->kind == TW_LAYOUT_FLOAT && isnan(tw_word_to_real(scalar.layout, word)))
        return tw_word_from_real(scalar.layout, NAN);
    return word;
}

typedef union {
    uint64_t word;
    double as_double;
    float as_float;
} real_bits;

double tw_word_to_real(const tw_layout *layout, uint64_t word)
{
    real_bits bits = {.word = word};
    return layout->size == sizeof(float) ? bits.as_float : bits.as_double;
}

uint64_t tw_word_from_real(const tw_layout *layout, double real)
{
    real_bits bits = {.word = 0};
    if (layout->size == sizeof(float))
        bits.as_float = (float)real;
    else
        bits.as_double = real;
    return bits.word;
}

// A float is rounded once, straight from the text.
static double read_real(const tw_layout *layout, const char *text, char **end)
{
    return layout->size == sizeof(float) ? strtof(text, end) : strtod(text, end);
}

static const char *parse_real(const tw_layout *layout, const char *text, uint64_t *word)
{
    char *end;
    errno = 0;
    double real = read_real(layout, text, &end);
    if (end == text || *end)
        return "is not a number";
    if (errno == ERANGE && isinf(real))
        return "does not fit";
    *word = tw_word_from_real(layout, real);
    return NULL;
}

static const char *parse_integer(tw_scalar scalar, const char *text, uint64_t *word)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*digits) || *end) {
        (void)strtod(text, &end);
        return end == text || *end ? "is not a number" : "is not an integer";
    }
    bool is_signed = scalar.layout->kind == TW_LAYOUT_INT;
    unsigned value_bits = scalar.layout->kind == TW_LAYOUT_BOOL ? 1 : width_of(scalar) - is_signed;
    uint64_t largest = value_bits >= 64 ? UINT64_MAX : (UINT64_C(1) << value_bits) - 1;
    uint64_t limit = !negative ? largest : is_signed ? largest + 1 : 0;
    if (errno == ERANGE || magnitude > limit)
        return "does not fit";
    *word = negative ? -magnitude : magnitude;
    return NULL;
}

const char *tw_word_parse(tw_scalar scalar, const char *text, uint64_t *word)
{
    if (strcasecmp(text, "true") == 0)
        text = "1";
    else if (strcasecmp(text, "false") == 0)
        text = "0";
    if (scalar.layout->kind == TW_LAYOUT_FLOAT)
        return parse_real(scalar.layout, text, word);
    return parse_integer(scalar, text, word);
}

static void format_real(const tw_layout *layout, double real, char text[TW_SCALAR_TEXT_SIZE])
{
    if (isnan(real)) {
        strcpy(text, "nan");
    } else if (fabs(real) < 1e15 && real == floor(real)) {
        snprintf(text, TW_SCALAR_TEXT_SIZE, "%.0f", real);
    } else {
        for (int digits = layout->size == sizeof(float) ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
            snprintf(text, TW_SCALAR_TEXT_SIZE, "%.*g", digits, real);
            if (read_real(layout, text, NULL) == real)
                break;
        }
    }
}

const char *tw_word_format(const tw_layout *layout, uint64_t word, char text[TW_SCALAR_TEXT_SIZE])
{
    if (layout->kind == TW_LAYOUT_FLOAT)
        format_real(layout, tw_word_to_real(layout, word), text);
    else if (layout->kind == TW_LAYOUT_INT)
        snprintf(text, TW_SCALAR_TEXT_SIZE, "%" PRId64, (int64_t)word);
    else
        snprintf(text, TW_SCALAR_TEXT_SIZE, "%" PRIu64, word);
    return text;
}
