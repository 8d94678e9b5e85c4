// Expands macros. An expansion is a frame on a stack, read before whatever lies below it; its macro stays active, and
// so is not expanded again, until a token beyond the frame is asked for.
#include "compiler/front/preprocess/preprocessor.h"

#include <stdio.h>

static pp_frame *top_frame(preprocessor *pp)
{
    return &pp->frames.items[pp->frames.count - 1];
}

static void pop_frame(preprocessor *pp)
{
    pp_frame *frame = top_frame(pp);
    if (frame->macro)
        frame->macro->active = false;
    tw_pp_give_back(pp, frame->storage);
    pp->frames.count--;
}

static const pp_token *peek(preprocessor *pp)
{
    while (pp->frames.count && top_frame(pp)->next == top_frame(pp)->end)
        pop_frame(pp);
    if (pp->frames.count)
        return top_frame(pp)->next;
    if (!pp->has_lookahead)
        pp->lookahead = tw_pp_read_file(pp);
    pp->has_lookahead = true;
    return &pp->lookahead;
}

pp_token tw_pp_read_unexpanded(preprocessor *pp)
{
    pp_token token = *peek(pp);
    if (!pp->frames.count)
        pp->has_lookahead = false;
    else if (token.kind != TOKEN_END)
        top_frame(pp)->next++;
    if (token.kind == TOKEN_NAME && token.symbol->macro && token.symbol->macro->active)
        token.painted = true;
    token.spaced = token.spaced || pp->space_pending;
    pp->space_pending = false;
    return token;
}

void tw_pp_begin_list(preprocessor *pp, const pp_token *tokens, size_t count)
{
    TW_PUSH(pp->scratch, pp->frames, (pp_frame){.next = tokens, .end = tokens + count});
}

void tw_pp_end_list(preprocessor *pp)
{
    while (top_frame(pp)->macro)
        pop_frame(pp);
    pop_frame(pp);
}

void tw_pp_expand_list(preprocessor *pp, const pp_token *tokens, size_t count, pp_tokens *result)
{
    tw_pp_descend(pp, tokens->where);
    tw_pp_begin_list(pp, tokens, count);
    for (pp_token token; (token = tw_pp_read(pp)).kind != TOKEN_END;)
        tw_pp_push(pp, result, &token);
    tw_pp_end_list(pp);
    tw_pp_ascend(pp);
}

static void end_argument(preprocessor *pp, pp_tokens *arguments, tw_location where)
{
    pp_token end = tw_pp_token(pp, TOKEN_END, "", where);
    tw_pp_push(pp, arguments, &end);
}

// Reads from the opening parenthesis to the closing one. Returns the number of arguments, counting () as one.
static size_t read_arguments(preprocessor *pp, const pp_token *name, const pp_macro *macro, pp_tokens *arguments)
{
    tw_pp_read_unexpanded(pp);
    for (size_t count = 1, depth = 0;;) {
        pp_token token = tw_pp_read_unexpanded(pp);
        if (token.kind == TOKEN_END)
            tw_raise_at(pp->context, name->where, "the arguments of macro '%s' have no ')'", name->symbol->text);
        if (!depth && pp_is(&token, ")")) {
            end_argument(pp, arguments, token.where);
            return count;
        }
        if (!depth && pp_is(&token, ",") && !(macro->variadic && count == macro->parameter_count)) {
            end_argument(pp, arguments, token.where);
            count++;
            continue;
        }
        depth += pp_is(&token, "(");
        depth -= pp_is(&token, ")");
        tw_pp_push(pp, arguments, &token);
    }
}

static pp_tokens expand_call(preprocessor *pp, const pp_token *name, const pp_macro *macro)
{
    pp_tokens arguments = tw_pp_borrow(pp);
    size_t count = read_arguments(pp, name, macro, &arguments);
    size_t named = macro->parameter_count - macro->variadic;
    if (!named && arguments.count == 1)
        count = arguments.count = 0;
    if (count < named || count > macro->parameter_count)
        tw_raise_at(pp->context, name->where, "macro '%s' takes %s%zu argument%s, but is given %zu", name->symbol->text,
                    macro->variadic ? "at least " : "", named, named == 1 ? "" : "s", count);
    bool omits_variable = count < macro->parameter_count;
    if (omits_variable)
        end_argument(pp, &arguments, name->where);
    pp_tokens expansion = tw_pp_substitute(pp, name, macro, &arguments, omits_variable);
    tw_pp_give_back(pp, arguments);
    return expansion;
}

static void push_expansion(preprocessor *pp, const pp_token *name, pp_macro *macro)
{
    if (pp->frames.count >= PP_MAX_MACRO_DEPTH)
        tw_raise_at(pp->context, name->where, "macros are nested too deeply: the limit is %d", PP_MAX_MACRO_DEPTH);
    pp_tokens expansion = macro->kind == MACRO_FUNCTION ? expand_call(pp, name, macro)
                                                        : tw_pp_substitute(pp, name, macro, &(pp_tokens){0}, false);
    pp->space_pending = name->spaced;
    if (!expansion.count) {
        tw_pp_give_back(pp, expansion);
        return;
    }
    macro->active = true;
    TW_PUSH(pp->scratch, pp->frames, (pp_frame){expansion.items, expansion.items + expansion.count, macro, expansion});
}

static pp_token dynamic_value(preprocessor *pp, const pp_token *name, const pp_macro *macro)
{
    pp_token value;
    if (macro->kind == MACRO_FILE) {
        tw_text text = {.arena = pp->scratch};
        tw_text_put(&text, "\"");
        tw_pp_put_escaped(&text, name->where.source->name);
        tw_text_put(&text, "\"");
        tw_pp_spend(pp, text.length, name->where);
        value = tw_pp_token(pp, TOKEN_STRING, text.data, name->where);
    } else {
        char digits[16];
        snprintf(digits, sizeof digits, "%u", macro->kind == MACRO_LINE ? name->where.line : pp->counter++);
        tw_pp_spend(pp, sizeof digits, name->where);
        value = tw_pp_token(pp, TOKEN_NUMBER, digits, name->where);
    }
    value.spaced = name->spaced;
    return value;
}

pp_token tw_pp_read(preprocessor *pp)
{
    for (;;) {
        pp_token token = tw_pp_read_unexpanded(pp);
        pp_macro *macro = token.kind == TOKEN_NAME && !token.painted ? token.symbol->macro : NULL;
        if (!macro || macro->kind == MACRO_OPERATOR || (macro->kind == MACRO_FUNCTION && !pp_is(peek(pp), "(")))
            return token;
        if (macro->kind != MACRO_OBJECT && macro->kind != MACRO_FUNCTION)
            return dynamic_value(pp, &token, macro);
        push_expansion(pp, &token, macro);
    }
}
