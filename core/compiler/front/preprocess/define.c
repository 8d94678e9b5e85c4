// Turns #define lines and -D options into macros. In a stored body, # and ## have become flags on their operands.
#include "compiler/front/preprocess/preprocessor.h"

typedef struct {
    preprocessor *pp;
    const pp_token *next;
    pp_macro *macro;
    pp_tokens parameters, body;
} definition;

static bool accept(definition *d, const char *text)
{
    bool found = pp_is(d->next, text);
    d->next += found;
    return found;
}

static void check_name(preprocessor *pp, const pp_token *name)
{
    if (name->kind != TOKEN_NAME)
        tw_raise_at(pp->context, name->where, "expected a macro name");
    if (pp_is(name, "defined"))
        tw_raise_at(pp->context, name->where, "'defined' cannot be a macro name");
}

static void add_parameter(definition *d, const pp_token *name)
{
    if (name->symbol->parameter)
        tw_raise_at(d->pp->context, name->where, "duplicate macro parameter '%s'", name->symbol->text);
    if (d->parameters.count == PP_MAX_PARAMETERS)
        tw_raise_at(d->pp->context, name->where, "too many macro parameters: the limit is %d", PP_MAX_PARAMETERS);
    tw_pp_push(d->pp, &d->parameters, name);
    name->symbol->parameter = (uint16_t)d->parameters.count;
}

// parameters: [name {"," name} ["..." | "," "..."] | "..."] ")"
static void read_parameters(definition *d)
{
    if (accept(d, ")"))
        return;
    do {
        pp_token name = *d->next;
        if (pp_is(&name, "..."))
            name = tw_pp_token(d->pp, TOKEN_NAME, "__VA_ARGS__", name.where);
        else if (d->next++->kind != TOKEN_NAME)
            tw_raise_at(d->pp->context, name.where, "expected a parameter name");
        add_parameter(d, &name);
        d->macro->variadic = accept(d, "...");
    } while (!d->macro->variadic && accept(d, ","));
    if (!accept(d, ")"))
        tw_raise_at(d->pp->context, d->next->where, "expected ')' after the macro's parameters");
}

static void read_body(definition *d, const pp_token *end, bool is_optional);

static void read_optional(definition *d, pp_token optional)
{
    if (!accept(d, "("))
        tw_raise_at(d->pp->context, optional.where, "expected '(' after __VA_OPT__");
    const pp_token *close = d->next;
    for (size_t depth = 0; depth || !pp_is(close, ")"); close++) {
        if (close->kind == TOKEN_END)
            tw_raise_at(d->pp->context, optional.where, "unterminated __VA_OPT__");
        depth += pp_is(close, "(");
        depth -= pp_is(close, ")");
    }
    size_t index = d->body.count;
    optional.kind = PP_OPTIONAL;
    tw_pp_push(d->pp, &d->body, &optional);
    read_body(d, close, true);
    d->body.items[index].operand = (uint32_t)(d->body.count - index - 1);
    d->next++;
}

// operand: ["#"] (parameter | "__VA_OPT__" "(" body ")") | token
static void read_operand(definition *d, bool pasted, bool is_optional)
{
    const pp_token *first = d->next;
    bool stringified = d->macro->kind == MACRO_FUNCTION && accept(d, "#");
    pp_token token = *d->next++;
    token.spaced = first->spaced;
    token.stringified = stringified;
    token.pasted = pasted;
    if (token.symbol->parameter) {
        token.kind = PP_PARAMETER;
        token.operand = token.symbol->parameter - 1u;
    } else if (d->macro->variadic && pp_is(&token, "__VA_OPT__")) {
        if (is_optional)
            tw_raise_at(d->pp->context, token.where, "__VA_OPT__ cannot be nested");
        read_optional(d, token);
        return;
    } else if (stringified) {
        tw_raise_at(d->pp->context, first->where, "'#' must be followed by a macro parameter");
    } else if (pp_is(&token, "__VA_ARGS__") || pp_is(&token, "__VA_OPT__")) {
        tw_raise_at(d->pp->context, token.where, "%s needs a macro with '...'", token.symbol->text);
    }
    tw_pp_push(d->pp, &d->body, &token);
}

// body: [operand {["##"] operand}]
static void read_body(definition *d, const pp_token *end, bool is_optional)
{
    for (const pp_token *start = d->next; d->next < end;) {
        const pp_token *first = d->next;
        while (accept(d, "##"))
            if (first == start || d->next == end)
                tw_raise_at(d->pp->context, first->where, "'##' needs a token on each side");
        read_operand(d, d->next != first, is_optional);
    }
}

static bool mean_the_same(const pp_macro *a, const pp_macro *b)
{
    if (a->kind != b->kind || a->length != b->length || a->parameter_count != b->parameter_count ||
        a->variadic != b->variadic)
        return false;
    for (size_t i = 0; i < a->length; i++) {
        const pp_token *x = &a->body[i], *y = &b->body[i];
        if (x->kind != y->kind || x->operand != y->operand || x->stringified != y->stringified ||
            x->pasted != y->pasted || (x->kind != PP_PARAMETER && x->symbol != y->symbol))
            return false;
    }
    return true;
}

// Twill's own headers bring more macros than a file has asked for, so those may be replaced freely.
static void check_redefinition(preprocessor *pp, const pp_token *name, const pp_macro *macro)
{
    const pp_macro *old = name->symbol->macro;
    if (!old || !old->where.source || old->where.source->built_in || macro->where.source->built_in)
        return;
    if (!mean_the_same(old, macro))
        tw_raise_at(pp->context, name->where, "macro '%s' is redefined; it has another definition at %s:%u",
                    name->symbol->text, old->where.source->name, old->where.line);
}

void tw_pp_define(preprocessor *pp, const pp_token *line)
{
    check_name(pp, line);
    pp_macro *macro = TW_NEW(pp->scratch, pp_macro);
    macro->where = line->where;
    definition d = {pp, line + 1, macro, tw_pp_borrow(pp), tw_pp_borrow(pp)};
    if (!d.next->spaced && accept(&d, "(")) {
        macro->kind = MACRO_FUNCTION;
        read_parameters(&d);
    }
    const pp_token *end = d.next;
    while (end->kind != TOKEN_END)
        end++;
    read_body(&d, end, false);

    macro->parameter_count = d.parameters.count;
    macro->length = d.body.count;
    macro->body = tw_arena_copy(pp->scratch, d.body.items, d.body.count * sizeof *d.body.items);
    for (size_t i = 0; i < d.parameters.count; i++)
        d.parameters.items[i].symbol->parameter = 0;
    tw_pp_give_back(pp, d.body);
    tw_pp_give_back(pp, d.parameters);
    check_redefinition(pp, line, macro);
    line->symbol->macro = macro;
}

void tw_pp_undefine(preprocessor *pp, const pp_token *line)
{
    check_name(pp, line);
    line->symbol->macro = NULL;
}

struct pp_pushed {
    pp_macro *macro;
    struct pp_pushed *earlier;
};

// (push_macro | pop_macro) "(" string ")". As in gcc, a pop without a push does nothing.
void tw_pp_push_or_pop(preprocessor *pp, const pp_token *line)
{
    if (!pp_is(&line[1], "(") || line[2].kind != TOKEN_STRING || line[2].symbol->text[0] != '"')
        tw_raise_at(pp->context, line->where, "expected %s(\"NAME\")", line->symbol->text);
    pp_symbol *name = tw_pp_intern(pp, line[2].symbol->text + 1, line[2].symbol->length - 2);
    if (pp_is(line, "push_macro")) {
        name->pushed = tw_arena_copy(pp->scratch, &(struct pp_pushed){name->macro, name->pushed}, sizeof *name->pushed);
    } else if (name->pushed) {
        name->macro = name->pushed->macro;
        name->pushed = name->pushed->earlier;
    }
}

static bool is_macro_head(const pp_tokens *head)
{
    const pp_token *tokens = head->items;
    if (!head->count || tokens[0].kind != TOKEN_NAME)
        return false;
    size_t last = 0;
    if (head->count > 1 && pp_is(&tokens[1], "(") && !tokens[1].spaced)
        while (last < head->count && !pp_is(&tokens[last], ")"))
            last++;
    return last + 1 == head->count;
}

// The two sides of the '=' are cut into tokens apart from any file, so nothing in them can become a directive.
void tw_pp_define_option(preprocessor *pp, const char *option)
{
    tw_source *source = TW_NEW(pp->context->arena, tw_source);
    tw_pp_spend(pp, strlen(option), (tw_location){0});
    source->name = "<options>";
    source->text = tw_arena_format(pp->context->arena, "-D%s", option);
    source->size = strlen(source->text);
    tw_location where = {source, 1, 3};

    const char *equals = strchrnul(option, '=');
    pp_tokens line = tw_pp_borrow(pp);
    tw_pp_lex_text(pp, tw_arena_copy(pp->scratch, option, (size_t)(equals - option)), where, &line);
    if (!is_macro_head(&line))
        tw_raise_at(pp->context, where, "expected -DNAME, -DNAME=VALUE or -DNAME(PARAMETERS)=VALUE");
    line.items->symbol->macro = NULL; // the last option for a name holds
    tw_pp_lex_text(pp, tw_arena_format(pp->scratch, " %s", *equals ? equals + 1 : "1"), where, &line);
    pp_token end = tw_pp_token(pp, TOKEN_END, "", where);
    tw_pp_push(pp, &line, &end);
    tw_pp_define(pp, line.items);
    tw_pp_give_back(pp, line);
}

void tw_pp_define_dynamic_macros(preprocessor *pp)
{
    static const struct {
        const char *name;
        pp_macro macro;
    } dynamic[] = {
        {"__FILE__", {.kind = MACRO_FILE}},
        {"__LINE__", {.kind = MACRO_LINE}},
        {"__COUNTER__", {.kind = MACRO_COUNTER}},
        {"__has_include", {.kind = MACRO_OPERATOR}},
    };
    for (size_t i = 0; i < TW_COUNT(dynamic); i++)
        tw_pp_intern(pp, dynamic[i].name, strlen(dynamic[i].name))->macro =
            tw_arena_copy(pp->scratch, &dynamic[i].macro, sizeof(pp_macro));
}
