// Classes of characters in C source, whatever the locale.
#pragma once

#include "support/utf8.h"

enum { NOT_A_DIGIT = 16 };

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool is_letter(char c)
{
    return to_lower(c) >= 'a' && to_lower(c) <= 'z';
}

// Of a hexadecimal digit, else NOT_A_DIGIT.
static inline unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    return is_letter(c) && to_lower(c) <= 'f' ? (unsigned)(to_lower(c) - 'a' + 10) : NOT_A_DIGIT;
}

// Takes \uXXXX or \UXXXXXXXX from the backslash at `*cursor`. Returns TW_UTF8_INVALID for anything else.
static inline uint32_t take_universal_name(const char **cursor)
{
    const char *text = *cursor + 1;
    if (to_lower(*text) != 'u')
        return TW_UTF8_INVALID;
    uint32_t code = 0;
    for (int left = *text++ == 'u' ? 4 : 8; left > 0; left--, text++) {
        if (digit_value(*text) == NOT_A_DIGIT)
            return TW_UTF8_INVALID;
        code = code << 4 | digit_value(*text);
    }
    *cursor = text;
    return tw_is_code_point(code) ? code : TW_UTF8_INVALID;
}
