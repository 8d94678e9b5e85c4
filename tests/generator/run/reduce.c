// Shrinks a failing module by editing its text. An edit that breaks the module fails otherwise, and so is undone.
#include "run.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    tw_arena *arena;
    gen_module *module;
    bool (*still_fails)(const gen_module *, void *);
    void *data;
} reducer;

// Replaces the text from `start` up to `end`, if the module then still fails.
static bool try_edit(reducer *r, const char *start, const char *end, const char *replacement, size_t length)
{
    gen_module edited = *r->module;
    const char *source = edited.source;
    edited.source =
        tw_arena_format(r->arena, "%.*s%.*s%s", (int)(start - source), source, (int)length, replacement, end);
    if (!r->still_fails(&edited, r->data))
        return false;
    *r->module = edited;
    return true;
}

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

// The line that closes the block which `line` opens, or `line` itself.
static const char *closing_line(const char *line)
{
    for (int depth = 0;; line = next_line(line)) {
        depth += (next_line(line)[-2] == '{') - (line[strspn(line, " ")] == '}');
        if (depth <= 0)
            return line;
    }
}

// Tries without a statement, then with only the inside of a block. A function keeps its last return, without which its
// value would be unspecified.
static bool shrink_statement(reducer *r, const char *line)
{
    const char *text = line + strspn(line, " "), *inside = next_line(line);
    if (*text == '}' || strncmp(text, "return", strlen("return")) == 0)
        return false;
    const char *last = closing_line(line), *end = next_line(last);
    return try_edit(r, line, end, "", 0) ||
           (last != line && *line == ' ' && try_edit(r, line, end, inside, (size_t)(last - inside)));
}

static const char *end_of_brackets(const char *open)
{
    for (int depth = 0;; open++) {
        depth += (*open == '(' || *open == '[') - (*open == ')' || *open == ']');
        if (!depth)
            return open + 1;
    }
}

// Tries a name or a constant for an expression in parentheses or a call, then each such expression directly inside it.
static bool shrink_operand(reducer *r, const char *start)
{
    const char *open = start;
    while (isalnum((unsigned char)*open) || *open == '_')
        open++;
    if (*open != '(' || isalnum((unsigned char)start[-1]) || start[-1] == '_')
        return false;
    const char *end = end_of_brackets(open);
    bool is_cast = isalnum((unsigned char)*end) || *end == '(' || *end == '{';
    if (is_cast || end - open <= (ptrdiff_t)strlen("(0)"))
        return false;
    if (try_edit(r, start, end, "1", 1) || try_edit(r, start, end, "id", 2))
        return true;
    for (const char *inner = open + 1; inner < end; inner++) {
        if (*inner != '(' || isalnum((unsigned char)inner[-1]))
            continue;
        const char *inner_end = end_of_brackets(inner);
        if (try_edit(r, start, end, inner, (size_t)(inner_end - inner)))
            return true;
        inner = inner_end - 1;
    }
    return false;
}

static bool shrink_statements(reducer *r)
{
    bool shrunk = false;
    for (size_t at = strlen(r->module->source); at-- > 0;)
        if (r->module->source[at] && (!at || r->module->source[at - 1] == '\n'))
            shrunk |= shrink_statement(r, r->module->source + at);
    return shrunk;
}

static bool shrink_operands(reducer *r)
{
    bool shrunk = false;
    const char *source = r->module->source, *first = strstr(source, "tw_global_id");
    for (size_t at = first ? (size_t)(first - source) : 1; r->module->source[at]; at++)
        while (shrink_operand(r, r->module->source + at))
            shrunk = true;
    return shrunk;
}

// Outermost blocks go first, since a removal there saves the most trials.
static void shrink_blocks(reducer *r)
{
    for (size_t at = 0; r->module->source[at];) {
        const char *line = r->module->source + at, *last = closing_line(line);
        bool opens = last != line && line[strspn(line, " ")] != '}';
        if (!opens || !try_edit(r, line, next_line(last), "", 0))
            at += (size_t)(next_line(line) - line);
    }
}

void gen_reduce(tw_arena *arena, gen_module *module, bool (*still_fails)(const gen_module *, void *), void *data)
{
    reducer r = {arena, module, still_fails, data};
    shrink_blocks(&r);
    shrink_statements(&r);
    if (shrink_operands(&r))
        shrink_statements(&r);
}
