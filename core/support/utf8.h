// UTF-8, whatever the locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TW_UTF8_MAX = 4, TW_UTF8_INVALID = 0x110000 };

static inline bool tw_utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static inline bool tw_is_code_point(uint32_t code)
{
    return code < TW_UTF8_INVALID && (code < 0xD800 || code > 0xDFFF);
}

// Takes one character from `*cursor`, which is below `end`. A malformed byte is taken alone, as TW_UTF8_INVALID.
uint32_t tw_utf8_decode(const char **cursor, const char *end);

// Returns the number of bytes written.
size_t tw_utf8_encode(char bytes[TW_UTF8_MAX], uint32_t code);

// The size of the byte order mark that `text` begins with, or 0.
size_t tw_utf8_mark_size(const char *text, size_t size);

typedef struct {
    uint32_t first, last;
} tw_code_range;

bool tw_code_in_ranges(uint32_t code, const tw_code_range *ranges, size_t count);
