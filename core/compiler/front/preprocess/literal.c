// The values of numbers, characters and strings.
#include "compiler/front/preprocess/characters.h"
#include "compiler/front/token.h"

#include <fenv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

// ---- Numbers ----

static unsigned number_base(const char *text)
{
    if (text[0] != '0')
        return 10;
    return to_lower(text[1]) == 'x' ? 16 : to_lower(text[1]) == 'b' ? 2 : 8;
}

static _Noreturn void refuse_number(tw_context *context, const tw_token *token)
{
    tw_raise_at(context, token->where, "'%s' is not a valid number", token->text);
}

// suffix: ["u"] ["l" | "ll"], in either order. Returns the number of l's.
static int read_integer_suffix(tw_context *context, const tw_token *token, const char *text, bool *is_unsigned)
{
    *is_unsigned = to_lower(*text) == 'u';
    text += *is_unsigned;
    int longs = to_lower(*text) != 'l' ? 0 : text[1] == text[0] ? 2 : 1;
    text += longs;
    if (!*is_unsigned && to_lower(*text) == 'u') {
        *is_unsigned = true;
        text++;
    }
    if (*text)
        refuse_number(context, token);
    return longs;
}

static tw_literal integer_value(tw_context *context, const tw_token *token)
{
    unsigned base = number_base(token->text);
    const char *text = token->text + (base == 16 || base == 2 ? 2 : 0);
    if (digit_value(*text) >= base)
        refuse_number(context, token);
    tw_literal literal = {.kind = LITERAL_INTEGER};
    for (; digit_value(*text) < base; text++)
        if (__builtin_mul_overflow(literal.bits, base, &literal.bits) ||
            __builtin_add_overflow(literal.bits, digit_value(*text), &literal.bits))
            tw_raise_at(context, token->where, "%s is too large for any integer type", token->text);
    if (base == 8 && is_digit(*text))
        tw_raise_at(context, token->where, "'%s' begins with 0, so it is octal and cannot hold the digit %c",
                    token->text, *text);

    int longs = read_integer_suffix(context, token, text, &literal.is_unsigned);
    uint64_t int_limit = literal.is_unsigned || base != 10 ? UINT32_MAX : INT32_MAX;
    literal.size = longs || literal.bits > int_limit ? 8 : 4;
    literal.is_unsigned = literal.is_unsigned || literal.bits >> (8 * literal.size - 1);
    literal.long_long = longs == 2;
    return literal;
}

// Returns the end of the digits. strtod obeys the locale and the rounding mode, so both are set for it.
static const char *convert_floating(tw_context *context, const char *text, tw_literal *literal)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        tw_raise(context, TW_PROBLEM_MEMORY, "out of host memory while compiling");
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    char *end;
    if (literal->kind == LITERAL_FLOAT) {
        float value = strtof_l(text, &end, plain);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        literal->bits = bits;
    } else {
        double value = strtod_l(text, &end, plain);
        memcpy(&literal->bits, &value, sizeof value);
    }
    fesetenv(&callers);
    freelocale(plain);
    return end;
}

static tw_literal floating_value(tw_context *context, const tw_token *token)
{
    char last = to_lower(token->text[token->length - 1]);
    tw_literal literal = {.kind = last == 'f' ? LITERAL_FLOAT : last == 'l' ? LITERAL_LONG_DOUBLE : LITERAL_DOUBLE};
    const char *end = convert_floating(context, token->text, &literal);
    bool lacks_exponent = number_base(token->text) == 16 && !strpbrk(token->text, "pP");
    if (lacks_exponent || end != token->text + token->length - (literal.kind != LITERAL_DOUBLE))
        refuse_number(context, token);
    return literal;
}

// ---- Characters and strings ----

// Collects the elements of a character constant or of neighbouring strings.
typedef struct {
    tw_context *context;
    const tw_token *token;
    uint8_t element_size;
    unsigned char *data; // little-endian
    size_t count;
} elements;

// The letter of a literal's prefix, with '8' for u8, or 0 for none.
static char prefix_of(const tw_token *token)
{
    return (char)(!is_letter(token->text[0]) ? 0 : token->text[1] == '8' ? '8' : token->text[0]);
}

static elements new_elements(tw_context *context, char prefix, size_t capacity)
{
    uint8_t size = prefix == 'L' || prefix == 'U' ? 4 : prefix == 'u' ? 2 : 1;
    return (elements){context, .element_size = size, .data = tw_arena_alloc(context->arena, capacity, size)};
}

static void put_element(elements *e, uint64_t value)
{
    if (value >> 8 * e->element_size)
        tw_raise_at(e->context, e->token->where, "an escape sequence is too large for its character type");
    for (unsigned i = 0; i < e->element_size; i++)
        e->data[e->count * e->element_size + i] = (unsigned char)(value >> 8 * i);
    e->count++;
}

// Encodes a character as UTF-8, UTF-16 or UTF-32.
static void put_code(elements *e, uint32_t code)
{
    if (code == TW_UTF8_INVALID)
        tw_raise_at(e->context, e->token->where, "this literal holds something that is not a Unicode character");
    if (e->element_size == 1) {
        e->count += tw_utf8_encode((char *)e->data + e->count, code);
    } else if (e->element_size == 2 && code > 0xFFFF) {
        put_element(e, 0xD800 + ((code - 0x10000) >> 10));
        put_element(e, 0xDC00 + (code & 0x3FF));
    } else {
        put_element(e, code);
    }
}

// Takes the escape sequence at `text`, and returns its end.
static const char *put_escape(elements *e, const char *text)
{
    static const char letters[] = "abefnrtv\\'\"?", meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    if (to_lower(text[1]) == 'u') {
        put_code(e, take_universal_name(&text));
        return text;
    }
    const char *letter = strchr(letters, text[1]);
    if (letter) {
        put_element(e, (uint64_t)meanings[letter - letters]);
        return text + 2;
    }
    unsigned base = text[1] == 'x' ? 16 : 8;
    const char *digits = text + (base == 16 ? 2 : 1), *end = digits;
    uint64_t value = 0;
    for (; digit_value(*end) < base && value <= UINT32_MAX && (base == 16 || end < digits + 3); end++)
        value = value * base + digit_value(*end);
    if (end == digits)
        tw_raise_at(e->context, e->token->where, "unknown escape sequence '\\%c'", text[1]);
    put_element(e, value);
    return end;
}

static void put_contents(elements *e, const tw_token *token)
{
    e->token = token;
    const char *end = token->text + token->length - 1;
    for (const char *text = strpbrk(token->text, "\"'") + 1; text < end;) {
        if (*text == '\\')
            text = put_escape(e, text);
        else if (e->element_size == 1)
            put_element(e, (unsigned char)*text++);
        else
            put_code(e, tw_utf8_decode(&text, end));
    }
}

// A plain constant of several characters has the first in its highest byte, as with gcc and clang.
static tw_literal character_value(tw_context *context, const tw_token *token)
{
    char prefix = prefix_of(token);
    elements e = new_elements(context, prefix, token->length);
    put_contents(&e, token);
    if (!e.count || e.count > (prefix ? 1 : 4))
        tw_raise_at(context, token->where, "this character constant is %s", e.count ? "too long" : "empty");
    uint32_t value = 0;
    for (size_t i = 0; i < e.count * e.element_size; i++)
        value = prefix ? value | (uint32_t)e.data[i] << 8 * i : value << 8 | e.data[i];
    if (to_lower(prefix) == 'u')
        return (tw_literal){.kind = LITERAL_INTEGER, .bits = value, .size = e.element_size, .is_unsigned = true};
    int64_t extended = !prefix && e.count == 1 ? (int8_t)value : (int32_t)value;
    return (tw_literal){.kind = LITERAL_INTEGER, .bits = (uint64_t)extended, .size = 4};
}

tw_literal tw_literal_value(tw_context *context, const tw_token *token)
{
    if (token->kind == TOKEN_CHARACTER)
        return character_value(context, token);
    bool is_floating = strpbrk(token->text, number_base(token->text) == 16 ? ".pP" : ".eE") != NULL;
    return is_floating ? floating_value(context, token) : integer_value(context, token);
}

tw_string_literal tw_literal_string(tw_context *context, const tw_token *tokens, size_t count)
{
    char prefix = 0;
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++) {
        char own = prefix_of(&tokens[i]);
        if (own && prefix && own != prefix)
            tw_raise_at(context, tokens[i].where, "strings with different prefixes cannot be joined");
        if (own)
            prefix = own;
        capacity += tokens[i].length;
    }
    elements e = new_elements(context, prefix, capacity);
    for (size_t i = 0; i < count; i++)
        put_contents(&e, &tokens[i]);
    return (tw_string_literal){e.data, e.count + 1, e.element_size, to_lower(prefix) == 'u'};
}
