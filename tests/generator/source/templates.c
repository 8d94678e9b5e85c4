// Fills the holes of templates; see writer.h.
#include "writer.h"

#include <string.h>

static const char *put_choice(gen_writer *w, tw_text *result, const char *list)
{
    const char *end = strchr(list, ')');
    size_t count = 1;
    for (const char *c = list; c < end; c++)
        count += *c == ',';
    for (size_t skipped = random_below(&w->random, count); skipped; skipped--)
        list = strchr(list, ',') + 1;
    tw_text_append(result, list, strcspn(list, ",)"));
    return end;
}

static const char *fill_hole(gen_writer *w, char letter)
{
    switch (letter) {
    case 'i': return gen_integer(w);
    case 'r': return gen_real(w);
    case 'c': return gen_condition(w);
    case 'u': return gen_uniform(w);
    case 'd': return gen_divisor(w);
    case 'T': return gen_integer_type(w)->name;
    case 'W': return gen_wide_type(w)->name;
    case 'F': return gen_real_type(w)->name;
    case 'k': return tw_arena_format(w->arena, "%d", gen_between(w, 1, gen_chance(w, 70) ? 4 : 15));
    case 'e': return gen_edge_index(w);
    case 'v': return gen_edge_leaf(w);
    case 'g': return gen_edge_guard(w);
    default: tw_raise(tw_arena_context(w->arena), TW_PROBLEM_INTERNAL, "a template has the unknown hole $%c", letter);
    }
}

TW_PRINTF_LIKE(2, 0) static const char *expand(gen_writer *w, const char *format, va_list arguments)
{
    tw_text template = {.arena = w->arena}, result = {.arena = w->arena};
    tw_text_vformat(&template, format, arguments);
    for (const char *c = template.data;; c++) {
        size_t plain = strcspn(c, "$");
        tw_text_append(&result, c, plain);
        c += plain;
        if (!*c)
            return result.data;
        if (*++c == '(')
            c = put_choice(w, &result, c + 1);
        else
            tw_text_put(&result, fill_hole(w, *c));
    }
}

const char *gen_expand(gen_writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = expand(w, format, arguments);
    va_end(arguments);
    return text;
}

void gen_line(gen_writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = expand(w, format, arguments);
    va_end(arguments);
    w->indent -= text[0] == '}';
    tw_text_format(w->text, "%*s%s\n", 4 * w->indent, "", text);
    w->indent += text[strlen(text) - 1] == '{';
}

const char *gen_apply(gen_writer *w, const gen_rule *rules, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += rules[i].weight;
    for (size_t drawn = random_below(&w->random, total); drawn >= rules->weight; rules++)
        drawn -= rules->weight;
    w->depth--;
    const char *text = gen_expand(w, "%s", rules->template);
    w->depth++;
    return text;
}

const char *gen_name(gen_writer *w, char letter)
{
    return tw_arena_format(w->arena, "%c%d", letter, ++w->name_count);
}
