// Moving through the tokens, and the pragmas among them.
#include "compiler/front/parse/parser.h"

#include "support/utf8.h"

#include <stdlib.h>

enum { NO_BREAK_SPACE = 0xA0 };

static const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

// pack ( [N] ) | pack ( push [, N] ) | pack ( pop )
static void obey_pack(parser *p, const tw_token *pragma, const char *text)
{
    const char *rest;
    if (strcmp(text, "pop )") == 0) {
        if (!p->packs.count)
            REFUSE(p, pragma->where, "'#pragma pack(pop)' has no matching push");
        p->pack = p->packs.items[--p->packs.count];
        return;
    }
    if ((rest = after_prefix(text, "push "))) {
        TW_PUSH(p->scratch, p->packs, p->pack);
        if (strcmp(rest, ")") == 0)
            return;
        text = after_prefix(rest, ", ") ? rest + 2 : rest;
    }
    char *end;
    unsigned long pack = strtoul(text, &end, 0);
    if (strcmp(end + (*end == ' '), ")") != 0 || pack > 16 || (pack & (pack - 1)))
        REFUSE(p, pragma->where, "'#pragma pack' takes 1, 2, 4, 8, 16, push or pop");
    p->pack = (uint32_t)pack;
}

// A count that is no plain number is a hint that Twill cannot use.
static uint32_t unroll_count(const char *text)
{
    if (!*text)
        return UINT32_MAX;
    char *end;
    unsigned long count = strtoul(text + strspn(text, " ("), &end, 0);
    return end[strspn(end, "uUlL )")] || count > UINT32_MAX ? 0 : (uint32_t)count;
}

static void obey_pragma(parser *p, const tw_token *pragma)
{
    const char *rest;
    if ((rest = after_prefix(pragma->text, "STDC FP_CONTRACT "))) {
        if (strcmp(rest, "ON") != 0 && strcmp(rest, "OFF") != 0 && strcmp(rest, "DEFAULT") != 0)
            REFUSE(p, pragma->where, "'#pragma STDC FP_CONTRACT' takes ON, OFF or DEFAULT");
        p->fuses = strcmp(rest, "OFF") != 0;
    } else if ((rest = after_prefix(pragma->text, "pack ( "))) {
        obey_pack(p, pragma, rest);
    } else if ((rest = after_prefix(pragma->text, "unroll"))) {
        p->unroll = unroll_count(rest);
        p->unrolled = pragma + 1;
    }
}

// A character beyond ASCII may look like another or like none, so its code is given.
static _Noreturn void refuse_stray(parser *p, const tw_token *token)
{
    const char *text = token->text;
    uint32_t code = tw_utf8_decode(&text, text + strlen(text));
    if (code == TW_UTF8_INVALID)
        REFUSE(p, token->where, "stray byte 0x%02X in the program; save the file as UTF-8", (uint8_t)*token->text);
    if (code < ' ' || (code > '~' && code <= NO_BREAK_SPACE))
        REFUSE(p, token->where, "stray invisible character U+%04X in the program", code);
    if (code > '~')
        REFUSE(p, token->where, "stray '%s' (U+%04X) in the program", token->text, code);
    REFUSE(p, token->where, "stray '%s' in the program", token->text);
}

void tw_parse_seek(parser *p, const tw_token *token)
{
    for (; token->kind == TOKEN_PRAGMA; token++)
        obey_pragma(p, token);
    if (token->kind == TOKEN_OTHER)
        refuse_stray(p, token);
    p->token = token;
}

const tw_token *tw_parse_advance(parser *p)
{
    if (p->context->bytes > (size_t)SYNTAX_MAX_MEMORY_MIB << 20)
        REFUSE(p, p->token->where, "this file is too large: the limit is %d MiB once parsed", SYNTAX_MAX_MEMORY_MIB);
    p->previous = p->token;
    if (p->token->kind != TOKEN_END)
        tw_parse_seek(p, p->token + 1);
    return p->previous;
}

const tw_token *tw_parse_peek(const parser *p)
{
    const tw_token *next = p->token + (p->token->kind != TOKEN_END);
    while (next->kind == TOKEN_PRAGMA)
        next++;
    return next;
}

static _Noreturn void expected_at(parser *p, tw_location where, const char *what)
{
    if (p->token->kind == TOKEN_END)
        REFUSE(p, p->previous ? p->previous->where : where, "expected %s before the end of the file", what);
    REFUSE(p, where, "expected %s before '%s'", what, p->token->text);
}

void tw_parse_expected(parser *p, const char *what)
{
    expected_at(p, p->token->where, what);
}

const tw_token *tw_parse_expect(parser *p, const char *text)
{
    if (at(p, text))
        return tw_parse_advance(p);
    // What is missing at the end of a line is shown there, and not at the start of the next.
    tw_location where = p->token->where;
    if (p->previous && (p->previous->where.line != where.line || p->previous->where.source != where.source)) {
        where = p->previous->where;
        where.column += p->previous->length;
    }
    expected_at(p, where, tw_arena_format(p->scratch, "'%s'", text));
}

const tw_token *tw_parse_name(parser *p, const char *what)
{
    if (!tw_parse_is_identifier(p, p->token))
        tw_parse_expected(p, what);
    return tw_parse_advance(p);
}

void tw_parse_skip_parentheses(parser *p)
{
    tw_parse_expect(p, "(");
    for (size_t open = 1; open; tw_parse_advance(p)) {
        if (p->token->kind == TOKEN_END)
            tw_parse_expected(p, "')'");
        open += at(p, "(");
        open -= at(p, ")");
    }
}

void tw_parse_descend(parser *p)
{
    if (++p->nesting > SYNTAX_MAX_NESTING)
        REFUSE(p, p->token->where, "this is nested too deeply: the limit is %d", SYNTAX_MAX_NESTING);
}

void tw_parse_ascend(parser *p)
{
    p->nesting--;
}
