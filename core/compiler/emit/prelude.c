// Cuts a prelude into definitions, and prints those that some code needs.
#include "compiler/emit/prelude.h"

#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    const char *start, *end;
} span;

typedef struct {
    span text;
    bool printed;
} definition;

typedef struct {
    span name;
    definition *definition;
} entry;

struct tw_prelude {
    tw_arena *arena;
    entry *entries; // a hash table, at most half full
    size_t mask;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_name_byte(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\n");
}

static const char *next_line(const char *at)
{
    const char *end = line_end(at);
    return *end ? end + 1 : end;
}

static const char *string_end(const char *quote, const char *end)
{
    const char *at = quote + 1;
    while (at < end && *at != '"')
        at += *at == '\\' ? 2 : 1;
    return at + 1;
}

// The next name or number from `at`, outside comments and strings; empty if there is none.
static span next_word(const char *at, const char *end)
{
    while (at < end && !is_name_byte(*at))
        at = *at == '"' ? string_end(at, end) : at[0] == '/' && at[1] == '/' ? line_end(at) : at + 1;
    span word = {at, at};
    while (word.end < end && is_name_byte(*word.end))
        word.end++;
    return word;
}

static entry *find(const tw_prelude *prelude, span name)
{
    size_t length = (size_t)(name.end - name.start);
    for (size_t at = XXH3_64bits(name.start, length);; at++) {
        entry *e = &prelude->entries[at & prelude->mask];
        if (!e->definition ||
            ((size_t)(e->name.end - e->name.start) == length && memcmp(e->name.start, name.start, length) == 0))
            return e;
    }
}

// ---- Cutting ----

static const char *skip_parentheses(const char *at)
{
    int depth = 0;
    do {
        depth += (*at == '(') - (*at == ')');
    } while (*++at && depth > 0);
    return at;
}

static const char *last_line_of(const char *line)
{
    for (const char *end = line_end(line); *end && end > line && end[-1] == '\\'; end = line_end(line))
        line = end + 1;
    return line;
}

// The end of the directive or declaration that starts at `line`.
static const char *declaration_end(const char *line)
{
    if (*line == '#')
        return next_line(last_line_of(line));
    if (starts_with(line, "TW_DEFINE_"))
        return next_line(skip_parentheses(strchr(line, '(')));
    int depth = 0;
    for (const char *at = line; *at; at++) {
        if (starts_with(at, "//"))
            at = line_end(at) - 1;
        depth += (*at == '{') - (*at == '}');
        if (depth == 0 && (*at == ';' || starts_with(at, "}\n")))
            return next_line(at);
    }
    return line + strlen(line);
}

// The name that a directive or declaration defines; empty if it has none.
static span declared_name(span text)
{
    span word = next_word(text.start, text.end);
    if (starts_with(text.start, "#define") || starts_with(text.start, "TW_DEFINE_"))
        return next_word(word.end, text.end);
    span name = {text.start, text.start};
    if (*text.start == '#')
        return name;
    if (starts_with(text.start, "typedef") && memchr(text.start, '{', (size_t)(text.end - text.start)))
        word = next_word(memrchr(text.start, '}', (size_t)(text.end - text.start)), text.end);
    while (word.start < word.end) {
        const char *after = word.end;
        if (starts_with(word.start, "__attribute__"))
            after = skip_parentheses(after);
        else
            name = word;
        after += strspn(after, " \n");
        if (strchr("([=;", *after))
            break;
        word = next_word(after, text.end);
    }
    return name;
}

static void add_text(tw_prelude *prelude, const char *line)
{
    definition *current = NULL;
    int conditions = 0;
    while (*line) {
        if (*line == '\n' || starts_with(line, "//")) {
            line = next_line(line);
            continue;
        }
        if (conditions == 0) {
            current = TW_NEW(prelude->arena, definition);
            current->text.start = line;
        }
        conditions += starts_with(line, "#if") - starts_with(line, "#endif");
        current->text.end = declaration_end(line);
        span name = declared_name((span){line, current->text.end});
        entry *e = find(prelude, name);
        if (name.start < name.end && !e->definition)
            *e = (entry){name, current};
        line = current->text.end;
    }
}

tw_prelude *tw_prelude_new(tw_arena *arena, const char *const *texts, size_t count)
{
    size_t lines = 0, slots = 2;
    for (size_t i = 0; i < count; i++)
        for (const char *line = texts[i]; *line; line = next_line(line))
            lines++;
    while (slots < 2 * lines)
        slots *= 2;

    tw_prelude *prelude = TW_NEW(arena, tw_prelude);
    *prelude = (tw_prelude){.arena = arena, .entries = TW_NEW_ARRAY(arena, entry, slots), .mask = slots - 1};
    for (size_t i = 0; i < count; i++)
        add_text(prelude, texts[i]);
    return prelude;
}

// ---- Printing ----

bool tw_prelude_has(const tw_prelude *prelude, const char *name)
{
    return find(prelude, (span){name, name + strlen(name)})->definition != NULL;
}

static void print_needs(tw_prelude *prelude, tw_text *out, span code)
{
    for (span word = next_word(code.start, code.end); word.start < word.end; word = next_word(word.end, code.end)) {
        definition *needed = find(prelude, word)->definition;
        if (!needed || needed->printed)
            continue;
        needed->printed = true;
        print_needs(prelude, out, needed->text);
        tw_text_append(out, needed->text.start, (size_t)(needed->text.end - needed->text.start));
    }
}

void tw_prelude_print(tw_prelude *prelude, tw_text *out, const char *code)
{
    if (code)
        print_needs(prelude, out, (span){code, code + strlen(code)});
}
