// Builds one expansion of a macro: replaces its parameters, and applies #, ## and __VA_OPT__.
#include "compiler/front/preprocess/preprocessor.h"

enum { FEW_PARAMETERS = 8 };

typedef struct {
    const pp_token *written; // followed by a TOKEN_END
    size_t count;
    pp_tokens expanded; // made on first use
    bool is_expanded;
} argument;

typedef struct {
    preprocessor *pp;
    const pp_macro *macro;
    tw_location where;
    argument *arguments;
    bool omits_variable;
    pp_tokens result;
} substitution;

static const pp_tokens *expanded_argument(substitution *s, size_t index)
{
    argument *a = &s->arguments[index];
    if (!a->is_expanded) {
        a->expanded = tw_pp_borrow(s->pp);
        tw_pp_expand_list(s->pp, a->written, a->count + 1, &a->expanded);
        a->is_expanded = true;
    }
    return &a->expanded;
}

static void put_all(substitution *s, const pp_token *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tw_pp_push(s->pp, &s->result, &tokens[i]);
}

void tw_pp_put_escaped(tw_text *result, const char *text)
{
    for (; *text; text++) {
        if (*text == '\\' || *text == '"' || *text == '\n')
            tw_text_put(result, "\\");
        tw_text_append(result, *text == '\n' ? "n" : text, 1);
    }
}

// Replaces the result's tokens from `start` on with one string.
static void stringify(substitution *s, size_t start)
{
    tw_text text = {.arena = s->pp->scratch};
    tw_text_put(&text, "\"");
    for (size_t i = start; i < s->result.count; i++) {
        const pp_token *token = &s->result.items[i];
        if (token->kind == PP_PLACEMARKER)
            continue;
        tw_pp_spend(s->pp, token->symbol->length, s->where);
        if (token->spaced && text.length > 1)
            tw_text_put(&text, " ");
        if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER)
            tw_pp_put_escaped(&text, token->symbol->text);
        else
            tw_text_put(&text, token->symbol->text);
    }
    tw_text_put(&text, "\"");
    s->result.count = start;
    tw_pp_lex_text(s->pp, text.data, s->where, &s->result);
    if (s->result.count != start + 1 || s->result.items[start].kind != TOKEN_STRING)
        tw_raise_at(s->pp->context, s->where, "'#' gives %s, which is not a valid string", text.data);
}

static pp_token join(substitution *s, const pp_token *left, const pp_token *right)
{
    if (left->kind == PP_PLACEMARKER || right->kind == PP_PLACEMARKER)
        return left->kind == PP_PLACEMARKER ? *right : *left;
    size_t length = (size_t)left->symbol->length + right->symbol->length;
    tw_pp_spend(s->pp, length, s->where);
    char *text = tw_arena_alloc(s->pp->scratch, length + 1, 1);
    memcpy(mempcpy(text, left->symbol->text, left->symbol->length), right->symbol->text, right->symbol->length);

    pp_tokens tokens = tw_pp_borrow(s->pp);
    bool is_comment = text[0] == '/' && (text[1] == '/' || text[1] == '*');
    if (!is_comment)
        tw_pp_lex_text(s->pp, text, s->where, &tokens);
    if (tokens.count != 1)
        tw_raise_at(s->pp->context, s->where, "pasting '%s' and '%s' does not give a token", left->symbol->text,
                    right->symbol->text);
    pp_token joined = tokens.items[0];
    tw_pp_give_back(s->pp, tokens);
    return joined;
}

// Joins the result's token at `index` to the one before it.
static void paste(substitution *s, size_t index)
{
    pp_token *right = &s->result.items[index], *left = right - 1;
    bool spaced = left->spaced;
    *left = join(s, left, right);
    left->spaced = spaced;
    memmove(right, right + 1, (--s->result.count - index) * sizeof *right);
}

static void put_body(substitution *s, const pp_token *token, const pp_token *end);

// Leaves at least one token, which is a placemarker if the operand is empty.
static void put_operand(substitution *s, const pp_token *token, bool is_pasted)
{
    size_t start = s->result.count;
    pp_token own = {.kind = token->kind, .symbol = token->symbol, .where = s->where};
    if (token->kind == PP_OPTIONAL) {
        if (expanded_argument(s, s->macro->parameter_count - 1)->count)
            put_body(s, token + 1, token + 1 + token->operand);
    } else if (token->kind != PP_PARAMETER) {
        put_all(s, &own, 1);
    } else if (is_pasted || token->stringified) {
        put_all(s, s->arguments[token->operand].written, s->arguments[token->operand].count);
    } else {
        const pp_tokens *expanded = expanded_argument(s, token->operand);
        put_all(s, expanded->items, expanded->count);
    }
    if (token->stringified)
        stringify(s, start);
    if (s->result.count == start) {
        own.kind = PP_PLACEMARKER;
        put_all(s, &own, 1);
    }
    s->result.items[start].spaced = token->spaced;
}

// Whether `token` is the right side of GNU's `, ## __VA_ARGS__`, which pastes nothing.
static bool follows_optional_comma(const substitution *s, const pp_token *token)
{
    return token->pasted && !token->stringified && token->kind == PP_PARAMETER && s->macro->variadic &&
           token->operand == s->macro->parameter_count - 1 && pp_is(token - 1, ",");
}

static void put_body(substitution *s, const pp_token *token, const pp_token *end)
{
    for (const pp_token *next; token < end; token = next) {
        next = token + 1 + (token->kind == PP_OPTIONAL ? token->operand : 0);
        size_t start = s->result.count;
        put_operand(s, token, token->pasted || (next < end && next->pasted));
        if (!follows_optional_comma(s, token)) {
            if (token->pasted)
                paste(s, start);
        } else if (s->omits_variable) {
            s->result.items[start - 1].kind = PP_PLACEMARKER;
        }
    }
}

static void drop_placemarkers(pp_tokens *list)
{
    size_t count = 0;
    bool spaced = false;
    for (size_t i = 0; i < list->count; i++) {
        pp_token token = list->items[i];
        token.spaced = i > 0 && (token.spaced || spaced);
        spaced = token.kind == PP_PLACEMARKER && token.spaced;
        if (token.kind != PP_PLACEMARKER)
            list->items[count++] = token;
    }
    list->count = count;
}

pp_tokens tw_pp_substitute(preprocessor *pp, const pp_token *name, const pp_macro *macro, const pp_tokens *arguments,
                           bool omits_variable)
{
    argument few[FEW_PARAMETERS] = {0};
    size_t count = macro->parameter_count;
    tw_arena *arena = count > FEW_PARAMETERS ? tw_arena_new(pp->context) : NULL;
    substitution s = {
        pp, macro, name->where, arena ? TW_NEW_ARRAY(arena, argument, count) : few, omits_variable, tw_pp_borrow(pp)};
    const pp_token *next = arguments->items;
    for (size_t i = 0; i < count; i++, next++) {
        s.arguments[i] = (argument){.written = next};
        for (; next->kind != TOKEN_END; next++)
            s.arguments[i].count++;
    }
    put_body(&s, macro->body, macro->body + macro->length);
    drop_placemarkers(&s.result);
    for (size_t i = 0; i < count; i++)
        tw_pp_give_back(pp, s.arguments[i].expanded);
    if (arena)
        tw_arena_free(arena);
    return s.result;
}
