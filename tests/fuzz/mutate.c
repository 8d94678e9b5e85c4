// Mutates C source by words and lines. libFuzzer's own changes to bytes seldom leave a program that parses.
#include "support/context.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

typedef struct {
    char *text;
    size_t size, capacity;
    unsigned seed;
} draft;

typedef struct {
    size_t start, end;
} span;

// Words that may stand in each other's places.
static const char *const families[] = {
    "char|short|int|long|unsigned|float|double|_Bool|void|uint8_t|int64_t|int *|const char *|void *|struct { int a; }",
    "0|1|-1|2|3|31|32|64|255|0x7fffffff|0x80000000|0x7fffffffffffffff|0.5f|1e300|'a'|\"ab\"|NULL|(int[]){1, 2}",
    "+|-|*|/|%|<<|>>|&|^|<|>=|==|!=|&&|,|=|+=|/=|<<=|? 1 :",
    "if|while|switch|sizeof",
    "break|continue|return|tw_barrier()",
    "const|static|volatile|typedef|TW_SHARED|_Alignas(16)",
    "struct|union|enum",
};

// Ways to surround a word or a line.
static const char *const surroundings[][2] = {
    {"(&", ")"},
    {"(*", ")"},
    {"", "[1]"},
    {"", "++"},
    {"!", ""},
    {"(char *)", ""},
    {"(long)", ""},
    {"(void)", ""},
    {"sizeof ", ""},
    {"({ ", "; })"},
    {"(0, ", ")"},
    {"(0 ? 0 : ", ")"},
    {"", " : 3"},
    {"{", "}"},
    {"__typeof__(", ")"},
    {"for (;;) {", "}"},
    {"do {", "} while (0);"},
    {"if (0) {", "}"},
    {"goto past;", "past:;"},
    {"({ return; ", "; })"},
    {"({ break; ", "; })"},
    {"switch (1) { default: ", "}"},
};

static size_t below(draft *d, size_t count)
{
    return (size_t)rand_r(&d->seed) % count;
}

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool in_operator(char c)
{
    return c && strchr("+-*/%<>&|^=!", c);
}

static bool in_line(char c)
{
    return c != '\n';
}

// A run of characters that all belong; empty if a few tries find none.
static span pick(draft *d, bool (*belongs)(char))
{
    size_t at = below(d, d->size);
    for (int tries = 0; tries < 32 && !belongs(d->text[at]); tries++)
        at = below(d, d->size);
    span s = {at, at};
    while (s.start && belongs(d->text[s.start - 1]))
        s.start--;
    while (s.end < d->size && belongs(d->text[s.end]))
        s.end++;
    return s;
}

static void replace(draft *d, span s, const char *text, size_t length)
{
    char copy[256];
    size_t size = d->size - (s.end - s.start) + length;
    if (length > sizeof copy || size > d->capacity)
        return;
    memcpy(copy, text, length);
    memmove(d->text + s.start + length, d->text + s.end, d->size - s.end);
    memcpy(d->text + s.start, copy, length);
    d->size = size;
}

static void copy_over(draft *d, span to, span from)
{
    replace(d, to, d->text + from.start, from.end - from.start);
}

static void surround(draft *d, span s)
{
    const char *const *sides = surroundings[below(d, TW_COUNT(surroundings))];
    replace(d, (span){s.end, s.end}, sides[1], strlen(sides[1]));
    replace(d, (span){s.start, s.start}, sides[0], strlen(sides[0]));
}

static bool has_member(const char *family, const char *word, size_t length)
{
    for (const char *member = family; member; member = strchr(member, '|')) {
        member += *member == '|';
        if (strcspn(member, "|") == length && memcmp(member, word, length) == 0)
            return true;
    }
    return false;
}

// A word of no family gives way to another word of the source.
static void substitute(draft *d, span s)
{
    for (size_t i = 0; i < TW_COUNT(families); i++) {
        if (!has_member(families[i], d->text + s.start, s.end - s.start))
            continue;
        const char *member = families[i] + below(d, strlen(families[i]));
        while (member > families[i] && member[-1] != '|')
            member--;
        replace(d, s, member, strcspn(member, "|"));
        return;
    }
    copy_over(d, s, pick(d, in_word));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    draft d = {(char *)data, size, capacity, seed};
    if (!size)
        return LLVMFuzzerMutate(data, size, capacity);
    span word = pick(&d, in_word), line = pick(&d, in_line);
    switch (below(&d, 10)) {
    case 0: return LLVMFuzzerMutate(data, size, capacity);
    case 1: replace(&d, line, "", 0); break;
    case 2: copy_over(&d, (span){line.end, line.end}, pick(&d, in_line)); break;
    case 3: surround(&d, line); break;
    case 4:
    case 5: surround(&d, word); break;
    case 6: substitute(&d, pick(&d, in_operator)); break;
    default: substitute(&d, word);
    }
    return d.size;
}
