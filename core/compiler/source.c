// Errors that show the user's line, with a caret under the place.
#include "compiler/source.h"

#include "support/utf8.h"

#include <stdio.h>

// A long line is clipped to so many characters on either side of the caret.
enum { SHOWN_BEFORE = 100, SHOWN_AFTER = 60, MAX_REASON = 1024 };

typedef struct {
    const char *start, *end;
} span;

// Returns an empty span if the file has no such line.
static span find_line(tw_location where)
{
    const tw_source *source = where.source;
    const char *cursor = source->text + tw_utf8_mark_size(source->text, source->size);
    const char *end = source->text + source->size;
    for (int64_t line = (int64_t)where.line - source->line_shift; line > 1 && cursor < end; cursor++)
        line -= *cursor == '\n' || (*cursor == '\r' && (cursor + 1 == end || cursor[1] != '\n'));
    span line = {cursor, cursor};
    while (line.end < end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    return line;
}

// The cells that a character takes on a terminal. wcwidth would answer by the caller's locale.
static int cell_count(uint32_t code)
{
    static const tw_code_range combining[] = {{0x300, 0x36F},   {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF},
                                              {0x200B, 0x200D}, {0x20D0, 0x20FF}, {0xFE00, 0xFE0F}};
    static const tw_code_range wide[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},
                                         {0xFE30, 0xFE6F}, {0xFF00, 0xFF60}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};
    if (tw_code_in_ranges(code, combining, TW_COUNT(combining)))
        return 0;
    return tw_code_in_ranges(code, wide, TW_COUNT(wide)) ? 2 : 1;
}

static bool is_printable(uint32_t code)
{
    return code == '\t' || (code >= ' ' && code < 0x7F) || (code >= 0xA0 && code != TW_UTF8_INVALID);
}

static void put_excerpt(tw_text *message, span line, uint32_t caret_column)
{
    tw_text indent = {.arena = message->arena};
    uint32_t first = caret_column > SHOWN_BEFORE ? caret_column - SHOWN_BEFORE : 1;
    tw_text_put(message, first > 1 ? "\n..." : "\n");
    tw_text_put(&indent, first > 1 ? "\n   " : "\n");
    const char *cursor = line.start;
    for (uint32_t column = 1; cursor < line.end && column <= caret_column + SHOWN_AFTER; column++) {
        const char *start = cursor;
        uint32_t code = tw_utf8_decode(&cursor, line.end);
        if (column < first)
            continue;
        if (is_printable(code))
            tw_text_append(message, start, (size_t)(cursor - start));
        else
            tw_text_put(message, "?");
        if (column < caret_column)
            tw_text_append(&indent, code == '\t' ? "\t" : "  ", (size_t)cell_count(code));
    }
    tw_text_format(message, "%s%s^", cursor < line.end ? "..." : "", indent.data);
}

void tw_raise_at(tw_context *context, tw_location where, const char *format, ...)
{
    char reason[MAX_REASON];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (!where.source)
        tw_raise(context, TW_PROBLEM_SOURCE, "error: %s", reason);

    const tw_source *header = where.source->built_in && where.source->included_at.source ? where.source : NULL;
    if (header)
        where = header->included_at;
    tw_text message = {.arena = context->arena};
    tw_text_format(&message, "%s:%u:%u: error: %s", where.source->name, where.line, where.column, reason);
    if (header)
        tw_text_format(&message, " (inside <%s>)", header->name);
    span line = where.source->text ? find_line(where) : (span){0};
    if (line.start != line.end)
        put_excerpt(&message, line, where.column);
    tw_raise(context, TW_PROBLEM_SOURCE, "%s", message.data);
}
