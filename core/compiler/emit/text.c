// Lines of the entry's body, and the #line directives that tie them to the user's lines.
#include "compiler/emit/printer.h"

#include <string.h>

// Clang takes 256 nested brackets, and a preprocessor line should stay short.
enum { MAX_BRACED_DEPTH = 48, STRING_LINE_BYTES = 64, MAX_LINE_NUMBER = INT32_MAX };

bool tw_print_is_flat(const tw_printer *p)
{
    return p->depth >= MAX_BRACED_DEPTH;
}

static void put_escaped(tw_text *text, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char c = bytes[i];
        // A question mark could begin a trigraph.
        if (c >= ' ' && c <= '~' && !strchr("\"\\?", c))
            tw_text_append(text, (const char *)&c, 1);
        else
            tw_text_append(
                text, (char[]){'\\', (char)('0' + (c >> 6)), (char)('0' + (c >> 3 & 7)), (char)('0' + (c & 7))}, 4);
    }
}

void tw_print_string(tw_text *text, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    tw_text_put(text, "\"");
    for (size_t at = 0; at < size; at += STRING_LINE_BYTES) {
        if (at)
            tw_text_put(text, "\"\n    \"");
        put_escaped(text, bytes + at, size - at < STRING_LINE_BYTES ? size - at : STRING_LINE_BYTES);
    }
    tw_text_put(text, "\"");
}

// Compilers copy the name into assembly, not all of them with care, so what could end a string there is left out.
static void put_file_name(tw_text *text, const char *name)
{
    tw_text_put(text, " \"");
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        put_escaped(text, *c < ' ' || *c == '"' || *c == '\\' ? (const unsigned char *)"_" : c, 1);
    tw_text_put(text, "\"");
}

void tw_print_location(tw_printer *p, tw_text *text)
{
    tw_location where = p->where;
    bool same_file = where.source == p->counted.source;
    if (where.source && where.line >= 1 && where.line <= MAX_LINE_NUMBER &&
        !(same_file && where.line == p->counted.line)) {
        tw_text_format(text, "#line %u", where.line);
        if (!same_file)
            put_file_name(text, where.source->name);
        tw_text_put(text, "\n");
        p->counted = where;
    }
    p->counted.line++;
}

static void begin_line(tw_printer *p)
{
    tw_print_location(p, &p->body);
    tw_text_format(&p->body, "%*s", 4 + 2 * (int)(tw_print_is_flat(p) ? MAX_BRACED_DEPTH : p->depth), "");
}

void tw_print_line(tw_printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_line(p);
    tw_text_vformat(&p->body, format, arguments);
    tw_text_put(&p->body, "\n");
    va_end(arguments);
}

void tw_print_declare(tw_printer *p, const ir_inst *inst)
{
    const char *type = tw_print_type(inst->type, inst->vector), *name = tw_print_value(p, inst);
    if (p->dialect->declares_at_top)
        tw_text_format(&p->locals, "    %s %s;\n", type, name);
    else
        tw_print_line(p, "%s %s;", type, name);
}

void tw_print_define(tw_printer *p, const ir_inst *inst, const char *format, ...)
{
    // In C++ a jump may pass a declaration only if it has no initialiser.
    bool apart = tw_print_is_flat(p) || p->dialect->declares_at_top;
    if (apart)
        tw_print_declare(p, inst);
    begin_line(p);
    if (!apart)
        tw_text_format(&p->body, "%s ", tw_print_type(inst->type, inst->vector));
    tw_text_format(&p->body, "%s = ", tw_print_value(p, inst));
    va_list arguments;
    va_start(arguments, format);
    tw_text_vformat(&p->body, format, arguments);
    va_end(arguments);
    tw_text_put(&p->body, ";\n");
}
