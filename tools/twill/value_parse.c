// Reads a VALUE of the command line:
//
//   value   = list | element | ("zeros" | "iota") ":" shape | "random:" shape [":" seed]
//   list    = "[" {list | element} "]"
//   element = scalar | "{" {element} "}"
//
// Commas part the items of a list or struct, and the last may have one after it.
#include "value.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    tw_arena *arena;
    const char *next;
    tw_value value;
    tw_text elements;
    bool rank_known;
} parser;

#define REFUSE(p, ...) tw_raise(tw_arena_context((p)->arena), TW_PROBLEM_ARGUMENT, __VA_ARGS__)
#define SPACES " \t\r\n"

static char peek(parser *p)
{
    p->next += strspn(p->next, SPACES);
    return *p->next;
}

static bool accept(parser *p, char c)
{
    if (peek(p) != c)
        return false;
    p->next++;
    return true;
}

static _Noreturn void expected(parser *p, const char *what)
{
    if (!peek(p))
        REFUSE(p, "expected %s at the end", what);
    REFUSE(p, "expected %s at '%.24s'", what, p->next);
}

// Moves on to item `index` of a list or struct. Returns false, having read `close`, if there is none.
static bool next_item(parser *p, size_t index, char close)
{
    if (index && peek(p) != close && !accept(p, ','))
        expected(p, close == ']' ? "',' or ']'" : "',' or '}'");
    return !accept(p, close);
}

static void parse_scalar(parser *p, tw_scalar scalar)
{
    peek(p);
    size_t length = strcspn(p->next, ",[]{}" SPACES);
    if (!length)
        expected(p, "a number");
    const char *text = tw_arena_copy(p->arena, p->next, length);
    uint64_t word;
    const char *complaint = tw_word_parse(scalar, text, &word);
    if (complaint && scalar.bit_width)
        REFUSE(p, "'%.40s' %s (wanted a bit-field of %u bits)", text, complaint, scalar.bit_width);
    if (complaint)
        REFUSE(p, "'%.40s' %s (wanted %s)", text, complaint, scalar.layout->name);
    tw_scalar_store(scalar, word);
    p->next += length;
}

// As in C, the members that are left out stay zero.
static void parse_element(parser *p, tw_scalar element)
{
    if (tw_layout_is_scalar(element.layout)) {
        parse_scalar(p, element);
        return;
    }
    char close = element.layout->kind == TW_LAYOUT_ARRAY && accept(p, '[') ? ']' : '}';
    if (close == '}' && !accept(p, '{'))
        expected(p, tw_arena_format(p->arena, "'{' to begin %s", element.layout->name));
    for (size_t i = 0; next_item(p, i, close); i++) {
        if (i == tw_layout_member_count(element.layout))
            REFUSE(p, "too many values for %s, which takes %zu", element.layout->name, i);
        parse_element(p, tw_layout_member(element, i));
    }
}

static void add_element(parser *p)
{
    tw_scalar element = {.layout = p->value.layout, .at = tw_arena_alloc(p->arena, 1, p->value.layout->size)};
    parse_element(p, element);
    tw_text_append(&p->elements, (const char *)element.at, element.layout->size);
}

// The first list to end at each depth sets the length of the others, and the first innermost one sets the rank.
static void parse_list(parser *p, int depth)
{
    if (depth == TW_ABI_MAX_RANK)
        REFUSE(p, "a list may nest only %d deep", TW_ABI_MAX_RANK);
    if (!p->rank_known) {
        p->value.rank = depth + 1;
        p->value.shape[depth] = -1;
        p->rank_known = peek(p) != '[';
    }
    size_t length = 0;
    for (; next_item(p, length, ']'); length++) {
        if (depth + 1 == p->value.rank && p->rank_known)
            add_element(p);
        else if (accept(p, '['))
            parse_list(p, depth + 1);
        else
            expected(p, "'[' to begin a row");
    }
    if (p->value.shape[depth] >= 0 && p->value.shape[depth] != (int64_t)length)
        REFUSE(p, "its rows differ in length: %" PRId64 " and %zu", p->value.shape[depth], length);
    p->value.shape[depth] = (int64_t)length;
}

int tw_integers_parse(const char *text, char separator, int64_t *integers, int capacity)
{
    for (int count = 0; count < capacity && isdigit((unsigned char)text[*text == '-']);) {
        char *end;
        errno = 0;
        integers[count++] = strtoll(text, &end, 10);
        if (errno || (*end && *end != separator))
            break;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static void allocate_shape(parser *p, const char *shape)
{
    p->value.rank = tw_integers_parse(shape, 'x', p->value.shape, TW_ABI_MAX_RANK);
    if (!p->value.rank || strchr(shape, '-'))
        REFUSE(p, "'%.40s' is not a shape, such as 100 or 3x4, of at most %d dimensions", shape, TW_ABI_MAX_RANK);
    tw_value_allocate(p->arena, &p->value);
}

static void store_index(tw_scalar scalar, void *data)
{
    size_t index = *(size_t *)data;
    switch (scalar.layout->kind) {
    case TW_LAYOUT_FLOAT: tw_scalar_store(scalar, tw_word_from_real(scalar.layout, (double)index)); break;
    case TW_LAYOUT_BOOL: tw_scalar_store(scalar, index != 0); break;
    default: tw_scalar_store(scalar, index);
    }
}

uint64_t tw_split_mix(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

// An integer takes any value of its type, and a floating value lies in [0, 1).
static void store_random(tw_scalar scalar, void *data)
{
    uint64_t bits = tw_split_mix(data);
    if (scalar.layout->kind == TW_LAYOUT_FLOAT) {
        int digits = scalar.layout->size == sizeof(float) ? FLT_MANT_DIG : DBL_MANT_DIG;
        bits = tw_word_from_real(scalar.layout, (double)(bits >> (64 - digits)) / (double)(UINT64_C(1) << digits));
    }
    tw_scalar_store(scalar, scalar.layout->kind == TW_LAYOUT_BOOL ? bits & 1 : bits);
}

static void generate_random(parser *p, char *shape)
{
    int64_t seed = 0;
    char *colon = strchr(shape, ':');
    if (colon && !tw_integers_parse(colon + 1, ':', &seed, 1))
        REFUSE(p, "the seed '%.40s' is not an integer", colon + 1);
    if (colon)
        *colon = '\0';
    allocate_shape(p, shape);
    uint64_t state = (uint64_t)seed;
    tw_value_each(&p->value, store_random, &state);
}

static void generate(parser *p, const char *text)
{
    char *shape = tw_arena_copy(p->arena, text, strlen(text));
    const char *kind = strsep(&shape, ":");
    if (strcmp(kind, "zeros") == 0) {
        allocate_shape(p, shape);
    } else if (strcmp(kind, "iota") == 0) {
        allocate_shape(p, shape);
        for (size_t i = 0; i < p->value.count; i++)
            tw_scalar_each(tw_value_element(&p->value, i), store_index, &i);
    } else if (strcmp(kind, "random") == 0) {
        generate_random(p, shape);
    } else {
        REFUSE(p, "'%.40s' is not zeros, iota or random", kind);
    }
}

tw_value tw_value_parse(tw_arena *arena, const tw_layout *layout, const char *text)
{
    parser p = {.arena = arena, .next = text, .value = {.layout = layout}, .elements = {.arena = arena}};
    if (isalpha((unsigned char)peek(&p)) && strchr(text, ':')) {
        generate(&p, p.next);
        return p.value;
    }
    tw_text_put(&p.elements, "");
    if (accept(&p, '['))
        parse_list(&p, 0);
    else
        add_element(&p);
    if (peek(&p))
        expected(&p, "nothing more");
    tw_value_measure(tw_arena_context(arena), &p.value);
    p.value.data = (unsigned char *)p.elements.data;
    return p.value;
}
