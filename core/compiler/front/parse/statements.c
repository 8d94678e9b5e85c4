// Statements and blocks.
#include "compiler/front/parse/parser.h"

static c_stmt *parse_statement(parser *p);

c_stmt *tw_stmt_new(parser *p, c_stmt_kind kind, const tw_token *start)
{
    c_stmt *s = TW_NEW(p->arena, c_stmt);
    *s = (c_stmt){.kind = kind, .where = start->where, .start = start};
    if (kind == STMT_WHILE || kind == STMT_DO || kind == STMT_SWITCH || kind == STMT_LABEL)
        s->slot = p->function->target_count++;
    return s;
}

static void append_statement(parser *p, c_stmt *block)
{
    c_stmt *s = parse_statement(p);
    TW_PUSH(p->arena, block->children, s);
}

static bool at_declaration(parser *p)
{
    if (take(p, "__extension__") || !tw_parse_is_identifier(p, p->token))
        return tw_parse_starts_type(p, p->token);
    // Two names in a row can only be a declaration, whose type may be unknown.
    return tw_parse_starts_type(p, p->token) || tw_parse_is_identifier(p, tw_parse_peek(p));
}

// __attribute__((fallthrough)) ; and the like
static bool skip_attribute_statement(parser *p)
{
    const tw_token *start = p->token;
    if (tw_parse_keyword(p, start) != KEYWORD_ATTRIBUTE)
        return false;
    tw_parse_attributes(p, &(c_attributes){0});
    if (take(p, ";"))
        return true;
    tw_parse_seek(p, start);
    return false;
}

// block: { {label | declaration | statement} }
static void parse_items(parser *p, c_stmt *block)
{
    bool fuses = p->fuses;
    tw_parse_expect(p, "{");
    while (!at(p, "}")) {
        if (p->token->kind == TOKEN_END)
            REFUSE(p, block->where, "this '{' is never closed");
        if (tw_parse_label(p, block) || tw_parse_static_assert(p) || skip_attribute_statement(p))
            continue;
        if (at_declaration(p))
            tw_parse_declaration(p, block);
        else
            append_statement(p, block);
    }
    p->fuses = fuses;
    tw_parse_advance(p);
    tw_parse_finish_block(p, block);
}

c_stmt *tw_parse_block(parser *p)
{
    c_stmt *block = tw_stmt_new(p, STMT_BLOCK, p->token);
    parse_items(p, block);
    return block;
}

// The statement that another one governs, as the block `block`, which gives its labels a place to stand.
static c_stmt *parse_governed(parser *p, c_stmt *block)
{
    tw_parse_open_scope(p);
    if (at(p, "{")) {
        parse_items(p, block);
    } else {
        while (tw_parse_label(p, block))
            continue;
        append_statement(p, block);
        tw_parse_finish_block(p, block);
    }
    tw_parse_close_scope(p);
    return block;
}

static c_stmt *parse_body(parser *p)
{
    return parse_governed(p, tw_stmt_new(p, STMT_BLOCK, p->token));
}

c_expr *tw_parse_statement_expression(parser *p, tw_location where)
{
    if (!p->function)
        REFUSE(p, where, "a statement expression can only stand in a function");
    c_stmt *block = parse_body(p);
    const c_stmt *last = block->children.count ? block->children.items[block->children.count - 1] : NULL;
    c_expr *value = last && last->kind == STMT_EXPRESSION ? (c_expr *)last->value : NULL;
    if (value && tw_type_is_variably_modified(value->type))
        REFUSE(p, value->where, "a statement expression cannot give '%s'", TYPE_NAME(p, value->type));
    block->children.count -= value != NULL;
    c_expr *e =
        tw_expr_new(p, EXPR_BLOCK, value ? value->type : tw_type_basic(TYPE_VOID), where, value != NULL, &value);
    e->block = block;
    return e;
}

static const c_expr *parse_condition(parser *p)
{
    tw_parse_expect(p, "(");
    const c_expr *condition = tw_expr_condition(p, tw_parse_expression(p));
    tw_parse_expect(p, ")");
    return condition;
}

// if ( expression ) statement {else if ( expression ) statement} [else statement]
static c_stmt *parse_if(parser *p)
{
    c_stmt *first = NULL;
    for (c_stmt **link = &first;; link = &(*link)->orelse) {
        if (!at(p, "if")) {
            *link = parse_body(p);
            return first;
        }
        c_stmt *s = *link = tw_stmt_new(p, STMT_IF, tw_parse_advance(p));
        s->value = parse_condition(p);
        s->body = parse_body(p);
        if (!take(p, "else"))
            return first;
    }
}

static c_stmt *new_loop(parser *p, c_stmt_kind kind)
{
    c_stmt *loop = tw_stmt_new(p, kind, p->token);
    loop->unroll = p->unrolled == p->token ? p->unroll : 0;
    tw_parse_advance(p);
    return loop;
}

static void parse_loop_body(parser *p, c_stmt *loop)
{
    c_stmt *outer_loop = p->loop, *outer_breakable = p->breakable;
    p->loop = p->breakable = loop;
    loop->body = parse_body(p);
    p->loop = outer_loop;
    p->breakable = outer_breakable;
}

// while ( expression ) statement
static c_stmt *parse_while(parser *p)
{
    c_stmt *loop = new_loop(p, STMT_WHILE);
    loop->value = parse_condition(p);
    parse_loop_body(p, loop);
    return loop;
}

// do statement while ( expression ) ;
static c_stmt *parse_do(parser *p)
{
    c_stmt *loop = new_loop(p, STMT_DO);
    parse_loop_body(p, loop);
    tw_parse_expect(p, "while");
    loop->value = parse_condition(p);
    tw_parse_expect(p, ";");
    return loop;
}

// [expression] ;
static c_stmt *parse_expression_statement(parser *p)
{
    c_stmt *s = tw_stmt_new(p, at(p, ";") ? STMT_BLOCK : STMT_EXPRESSION, p->token);
    if (s->kind == STMT_EXPRESSION)
        s->value = tw_expr_value(p, tw_parse_expression(p));
    tw_parse_expect(p, ";");
    return s;
}

// for ( (declaration | [expression] ;) [expression] ; [expression] ) statement
static c_stmt *parse_for(parser *p)
{
    c_stmt *block = tw_stmt_new(p, STMT_BLOCK, p->token), *loop = new_loop(p, STMT_WHILE);
    tw_parse_expect(p, "(");
    if (at_declaration(p)) {
        tw_parse_declaration(p, block);
    } else {
        c_stmt *start = parse_expression_statement(p);
        TW_PUSH(p->arena, block->children, start);
    }
    loop->value = at(p, ";") ? NULL : tw_expr_condition(p, tw_parse_expression(p));
    tw_parse_expect(p, ";");
    loop->step = at(p, ")") ? NULL : tw_expr_value(p, tw_parse_expression(p));
    tw_parse_expect(p, ")");
    parse_loop_body(p, loop);
    TW_PUSH(p->arena, block->children, loop);
    return block;
}

// switch ( expression ) statement
static c_stmt *parse_switch(parser *p)
{
    c_stmt *s = tw_stmt_new(p, STMT_SWITCH, tw_parse_advance(p));
    tw_parse_expect(p, "(");
    s->value = tw_expr_promote(p, tw_parse_expression(p));
    if (!is_integer(s->value->type))
        REFUSE(p, s->value->where, "a switch wants an integer, got '%s'", TYPE_NAME(p, s->value->type));
    tw_parse_expect(p, ")");
    c_stmt *outer_selection = p->selection, *outer_breakable = p->breakable;
    p->selection = p->breakable = s;
    s->body = tw_stmt_new(p, STMT_BLOCK, p->token);
    parse_governed(p, s->body);
    p->selection = outer_selection;
    p->breakable = outer_breakable;
    return s;
}

// (break | continue) ;
static c_stmt *parse_leave(parser *p)
{
    bool continues = at(p, "continue");
    c_stmt *s = tw_stmt_new(p, continues ? STMT_CONTINUE : STMT_BREAK, tw_parse_advance(p));
    c_stmt *target = continues ? p->loop : p->breakable;
    if (!target)
        REFUSE(p, s->where, "%s", continues ? "'continue' is not in a loop" : "'break' is not in a loop or switch");
    target->is_continued |= continues;
    s->target = target;
    tw_parse_expect(p, ";");
    return s;
}

// return [expression] ;
static c_stmt *parse_return(parser *p)
{
    c_stmt *s = tw_stmt_new(p, STMT_RETURN, tw_parse_advance(p));
    c_function *function = p->function;
    const c_type *type = function->type->base;
    c_expr *value = at(p, ";") ? NULL : tw_expr_value(p, tw_parse_expression(p));
    if (type->kind == TYPE_VOID && value && value->type->kind != TYPE_VOID)
        REFUSE(p, value->where, "'%s' is void, so it cannot return a value", function->name);
    if (type->kind != TYPE_VOID && !value)
        REFUSE(p, s->where, "'%s' must return '%s'", function->name, TYPE_NAME(p, type));
    s->value = type->kind == TYPE_VOID ? value : tw_expr_coerce(p, value, type, "the result");
    function->return_count++;
    tw_parse_expect(p, ";");
    return s;
}

// What a condition or the head of a `for` declares ends with its statement.
static c_stmt *parse_in_own_scope(parser *p, c_stmt *(*parse)(parser *))
{
    tw_parse_open_scope(p);
    c_stmt *s = parse(p);
    tw_parse_close_scope(p);
    return s;
}

static c_stmt *parse_statement(parser *p)
{
    static const struct {
        const char *opener;
        c_stmt *(*parse)(parser *);
    } forms[] = {{"{", parse_body},       {"if", parse_if},         {"for", parse_for},     {"while", parse_while},
                 {"do", parse_do},        {"switch", parse_switch}, {"break", parse_leave}, {"continue", parse_leave},
                 {"goto", tw_parse_goto}, {"return", parse_return}};
    c_stmt *(*parse)(parser *) = NULL;
    for (size_t i = 0; i < TW_COUNT(forms); i++)
        if (at(p, forms[i].opener))
            parse = forms[i].parse;
    tw_parse_descend(p);
    c_stmt *s = parse ? parse_in_own_scope(p, parse) : parse_expression_statement(p);
    tw_parse_ascend(p);
    return s;
}
