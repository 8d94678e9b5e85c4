// Reads the files token by token, obeying the lines that begin with #.
#include "compiler/front/preprocess/preprocessor.h"

#include <stdlib.h>

// Makes the rest of a directive's line, after its first `skipped` tokens, what tw_pp_read yields.
static void begin_operands(preprocessor *pp, const pp_tokens *line, size_t skipped)
{
    tw_pp_begin_list(pp, line->items + skipped, line->count - skipped);
}

// Appends the tokens up to a TOKEN_END, spaced as they were written or each apart from the last.
static void put_tokens(preprocessor *pp, tw_text *text, const pp_token *tokens, bool all_apart)
{
    tw_text_put(text, "");
    for (const pp_token *token = tokens; token->kind != TOKEN_END; token++) {
        tw_pp_spend(pp, token->symbol->length, token->where);
        if (text->length && (all_apart || token->spaced))
            tw_text_put(text, " ");
        tw_text_put(text, token->symbol->text);
    }
}

// ---- Conditions ----

static bool opens_condition(const pp_token *name)
{
    return pp_is(name, "if") || pp_is(name, "ifdef") || pp_is(name, "ifndef");
}

static bool continues_condition(const pp_token *name)
{
    return pp_is(name, "else") || pp_is(name, "elif") || pp_is(name, "elifdef") || pp_is(name, "elifndef");
}

static bool branch_holds(preprocessor *pp, const pp_tokens *line)
{
    const pp_token *name = line->items, *operand = name + 1;
    if (pp_is(name, "else"))
        return true;
    if (pp_is(name, "if") || pp_is(name, "elif")) {
        begin_operands(pp, line, 1);
        bool holds = tw_pp_condition(pp);
        tw_pp_end_list(pp);
        return holds;
    }
    if (operand->kind != TOKEN_NAME)
        tw_raise_at(pp->context, operand->where, "#%s needs a macro name", name->symbol->text);
    return (operand->symbol->macro != NULL) == (pp_is(name, "ifdef") || pp_is(name, "elifdef"));
}

static pp_condition *innermost_condition(preprocessor *pp, const pp_token *name)
{
    if (pp->conditions.count == pp_current(pp)->outer_conditions)
        tw_raise_at(pp->context, name->where, "#%s without #if", name->symbol->text);
    return &pp->conditions.items[pp->conditions.count - 1];
}

// Each of these three returns whether the lines that follow are to be read.
static bool open_condition(preprocessor *pp, const pp_tokens *line)
{
    pp_condition condition = {.where = line->items->where, .taken = branch_holds(pp, line)};
    if (pp_is(line->items, "ifndef") && !pp_current(pp)->has_begun)
        condition.guard = line->items[1].symbol;
    TW_PUSH(pp->scratch, pp->conditions, condition);
    return condition.taken;
}

static bool continue_condition(preprocessor *pp, const pp_tokens *line)
{
    const pp_token *name = line->items;
    pp_condition *condition = innermost_condition(pp, name);
    if (condition->has_else)
        tw_raise_at(pp->context, name->where, "#%s after #else", name->symbol->text);
    condition->has_else = pp_is(name, "else");
    condition->guard = NULL;
    if (condition->taken)
        return false;
    condition->taken = branch_holds(pp, line);
    return condition->taken;
}

static bool close_condition(preprocessor *pp, const pp_tokens *line)
{
    pp_symbol *guard = innermost_condition(pp, line->items)->guard;
    if (guard && tw_pp_at_end(pp, &pp_current(pp)->lexer))
        pp_current(pp)->file->guard = guard;
    pp->conditions.count--;
    return true;
}

// Passes over lines up to the branch that is taken, the #endif, or the end of the file.
static void skip_branches(preprocessor *pp, pp_tokens *line)
{
    pp_lexer *lexer = &pp_current(pp)->lexer;
    size_t depth = 0;
    for (bool resumed = false; !resumed && tw_pp_skip_to_directive(pp, lexer);) {
        tw_pp_lex(pp, lexer);
        line->count = 0;
        tw_pp_lex_line(pp, lexer, line);
        if (opens_condition(line->items))
            depth++;
        else if (depth)
            depth -= pp_is(line->items, "endif");
        else if (continues_condition(line->items))
            resumed = continue_condition(pp, line);
        else if (pp_is(line->items, "endif"))
            resumed = close_condition(pp, line);
    }
}

// ---- Other directives ----

pp_header tw_pp_read_header(preprocessor *pp)
{
    pp_token token = tw_pp_read(pp);
    pp_header header = {.angled = token.symbol->text[0] == '<', .where = token.where};
    tw_text name = {.arena = pp->scratch};
    if (token.kind == PP_HEADER_NAME || (token.kind == TOKEN_STRING && token.symbol->text[0] == '"')) {
        tw_pp_spend(pp, token.symbol->length, token.where);
        tw_text_append(&name, token.symbol->text + 1, token.symbol->length - 2);
    } else if (pp_is(&token, "<")) {
        for (token = tw_pp_read(pp); !pp_is(&token, ">"); token = tw_pp_read(pp)) {
            if (token.kind == TOKEN_END)
                tw_raise_at(pp->context, header.where, "this '<' has no '>'");
            tw_pp_spend(pp, token.symbol->length, token.where);
            tw_text_format(&name, "%s%s", token.spaced && name.length ? " " : "", token.symbol->text);
        }
    }
    if (!name.length)
        tw_raise_at(pp->context, header.where, "expected \"FILE\" or <FILE>");
    header.name = name.data;
    return header;
}

static void include(preprocessor *pp, const pp_tokens *line)
{
    begin_operands(pp, line, 1);
    pp_header header = tw_pp_read_header(pp);
    tw_pp_end_list(pp);
    tw_pp_include(pp, header);
}

// `skipped` is 0 for the form without the word "line", which compilers write into preprocessed files.
static void set_line(preprocessor *pp, const pp_tokens *line, size_t skipped)
{
    begin_operands(pp, line, skipped);
    pp_token number = tw_pp_read(pp), name = tw_pp_read(pp);
    tw_pp_end_list(pp);
    const char *digits = number.symbol->text;
    unsigned long long value = strtoull(digits, NULL, 10);
    if (number.kind != TOKEN_NUMBER || digits[strspn(digits, "0123456789")] || value > INT32_MAX)
        tw_raise_at(pp->context, number.where, "#line needs a decimal number up to %d", INT32_MAX);

    pp_lexer *lexer = &pp_current(pp)->lexer;
    tw_source *source = tw_arena_copy(pp->context->arena, lexer->source, sizeof *source);
    source->line_shift = (int32_t)((int64_t)value - lexer->line - 1);
    if (name.kind == TOKEN_STRING && name.symbol->text[0] == '"') {
        tw_pp_spend(pp, name.symbol->length, name.where);
        tw_token string = pp_export(&name);
        source->name = tw_literal_string(pp->context, &string, 1).data;
    } else if (name.kind != TOKEN_END) {
        tw_raise_at(pp->context, name.where, "expected a file name in quotes");
    }
    lexer->source = source;
}

static _Noreturn void report_error(preprocessor *pp, const pp_token *name)
{
    tw_text text = {.arena = pp->scratch};
    put_tokens(pp, &text, name, false);
    tw_raise_at(pp->context, name->where, "#%s", text.data);
}

bool tw_pp_pragma(preprocessor *pp, const pp_tokens *line, pp_token *result)
{
    const pp_token *first = line->items;
    if (pp_is(first, "once"))
        pp_current(pp)->file->identity->file = pp_current(pp)->file;
    if (pp_is(first, "push_macro") || pp_is(first, "pop_macro"))
        tw_pp_push_or_pop(pp, first);
    bool is_unroll = pp_is(first, "unroll");
    if (!is_unroll && !pp_is(first, "pack") && !(pp_is(first, "STDC") && pp_is(first + 1, "FP_CONTRACT")))
        return false;

    // Only a count to unroll by may be a macro: the host's compiler expands none in the others.
    pp_tokens expanded = tw_pp_borrow(pp);
    if (is_unroll) {
        tw_pp_push(pp, &expanded, first);
        tw_pp_expand_list(pp, first + 1, line->count - 1, &expanded);
        tw_pp_push(pp, &expanded, &line->items[line->count - 1]);
    }
    tw_text text = {.arena = pp->scratch};
    put_tokens(pp, &text, is_unroll ? expanded.items : first, true);
    tw_pp_give_back(pp, expanded);
    *result = tw_pp_token(pp, TOKEN_PRAGMA, text.data, first->where);
    return true;
}

// Returns true, with `result` set, if the directive leaves a token for the parser.
static bool obey(preprocessor *pp, pp_tokens *line, pp_token *result)
{
    const pp_token *name = line->items;
    bool reads_on = true;
    if (pp_is(name, "define"))
        tw_pp_define(pp, name + 1);
    else if (pp_is(name, "undef"))
        tw_pp_undefine(pp, name + 1);
    else if (opens_condition(name))
        reads_on = open_condition(pp, line);
    else if (continues_condition(name))
        reads_on = continue_condition(pp, line);
    else if (pp_is(name, "endif"))
        reads_on = close_condition(pp, line);
    else if (pp_is(name, "include"))
        include(pp, line);
    else if (pp_is(name, "line") || name->kind == TOKEN_NUMBER)
        set_line(pp, line, name->kind == TOKEN_NUMBER ? 0 : 1);
    else if (pp_is(name, "error"))
        report_error(pp, name);
    else if (pp_is(name, "pragma"))
        return tw_pp_pragma(pp, &(pp_tokens){.items = line->items + 1, .count = line->count - 1}, result);
    else if (name->kind != TOKEN_END && !pp_is(name, "warning") && !pp_is(name, "ident"))
        tw_raise_at(pp->context, name->where, "unknown directive '#%s'", name->symbol->text);
    if (!reads_on)
        skip_branches(pp, line);
    return false;
}

pp_token tw_pp_read_file(preprocessor *pp)
{
    for (;;) {
        size_t depth = pp->inclusions.count - 1;
        pp_inclusion *inclusion = pp_current(pp);
        pp_token token = tw_pp_lex(pp, &inclusion->lexer);
        bool has_token = true;
        if (token.kind == TOKEN_END) {
            if (pp->conditions.count > inclusion->outer_conditions)
                tw_raise_at(pp->context, pp->conditions.items[pp->conditions.count - 1].where, "#if without #endif");
            has_token = depth == 0;
            pp->inclusions.count -= depth > 0;
        } else if (token.starts_line && pp_is(&token, "#")) {
            pp_tokens line = tw_pp_borrow(pp);
            tw_pp_lex_line(pp, &inclusion->lexer, &line);
            has_token = obey(pp, &line, &token);
            tw_pp_give_back(pp, line);
        }
        pp->inclusions.items[depth].has_begun = true;
        if (has_token)
            return token;
    }
}
