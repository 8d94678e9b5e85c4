#include "support/utf8.h"

#include <string.h>

// The least code that needs 1, 2, 3 and 4 bytes.
static const uint32_t least_code[TW_UTF8_MAX] = {0, 0x80, 0x800, 0x10000};

uint32_t tw_utf8_decode(const char **cursor, const char *end)
{
    uint32_t lead = (unsigned char)*(*cursor)++;
    if (lead < 0x80)
        return lead;
    int extra = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    if (!extra || lead >= 0xF8 || end - *cursor < extra)
        return TW_UTF8_INVALID;
    uint32_t code = lead & (0x3Fu >> extra);
    for (int i = 0; i < extra; i++) {
        if (!tw_utf8_continues((*cursor)[i]))
            return TW_UTF8_INVALID;
        code = code << 6 | ((unsigned char)(*cursor)[i] & 0x3Fu);
    }
    if (code < least_code[extra] || !tw_is_code_point(code))
        return TW_UTF8_INVALID;
    *cursor += extra;
    return code;
}

size_t tw_utf8_encode(char bytes[TW_UTF8_MAX], uint32_t code)
{
    static const uint32_t leads[TW_UTF8_MAX] = {0, 0xC0, 0xE0, 0xF0};
    size_t size = 1;
    while (size < TW_UTF8_MAX && code >= least_code[size])
        size++;
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(leads[size - 1] | code);
    return size;
}

size_t tw_utf8_mark_size(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

bool tw_code_in_ranges(uint32_t code, const tw_code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}
