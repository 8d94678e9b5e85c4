// The grammar of operators.
#include "compiler/front/parse/parser.h"

static c_expr *parse_unary(parser *p);

static c_expr *increment(parser *p, c_expr *target, const tw_token *op)
{
    c_expr *one = tw_expr_integer(p, TYPE_INT, 1, op->where);
    return tw_expr_assign(p, target, op->text + 1, one, op->where);
}

// postfix: primary {[ expression ] | ( arguments ) | . name | -> name | ++ | --}
static c_expr *parse_suffixes(parser *p, c_expr *e)
{
    uint32_t nesting = p->nesting;
    for (;; tw_parse_descend(p)) {
        const tw_token *op = p->token;
        if (take(p, "[")) {
            tw_parse_descend(p);
            e = tw_expr_subscript(p, e, tw_parse_expression(p));
            tw_parse_ascend(p);
            tw_parse_expect(p, "]");
        } else if (at(p, "(")) {
            e = tw_parse_call(p, e);
        } else if (take(p, ".")) {
            e = tw_expr_member(p, e, tw_parse_name(p, "the name of a member"));
        } else if (take(p, "->")) {
            e = tw_expr_deref(p, e, e->where);
            e = tw_expr_member(p, e, tw_parse_name(p, "the name of a member"));
        } else if (take(p, "++") || take(p, "--")) {
            e = increment(p, e, op);
            e->kind = EXPR_POSTFIX;
        } else {
            p->nesting = nesting;
            return e;
        }
    }
}

static bool at_type_in_parentheses(parser *p)
{
    return at(p, "(") && tw_parse_starts_type(p, tw_parse_peek(p));
}

static const c_type *parse_type_in_parentheses(parser *p)
{
    tw_parse_advance(p);
    const c_type *type = tw_parse_type_name(p);
    tw_parse_expect(p, ")");
    return type;
}

// (sizeof | _Alignof) (( type-name ) | unary)
static c_expr *parse_measure(parser *p)
{
    const tw_token *op = tw_parse_advance(p);
    const c_type *type = at_type_in_parentheses(p) ? parse_type_in_parentheses(p) : NULL;
    uint32_t min_align = 0;
    if (!type || at(p, "{")) {
        p->unevaluated++;
        const c_expr *e = type ? parse_suffixes(p, tw_parse_compound_literal(p, type, op->where)) : parse_unary(p);
        p->unevaluated--;
        if (e->kind == EXPR_FUNCTION || (e->kind == EXPR_MEMBER && e->member->is_bit_field))
            REFUSE(p, op->where, "'%s' cannot be applied to a function or a bit-field", op->text);
        type = e->type;
        min_align = e->kind == EXPR_VARIABLE ? e->variable->min_align : 0;
    }
    tw_parse_require_complete(p, type, op->where);
    if (token_is(op, "sizeof"))
        return tw_expr_size(p, type, op->where);
    return tw_expr_integer(p, TYPE_ULONG, min_align > tw_type_align(type) ? min_align : tw_type_align(type), op->where);
}

// unary: postfix | (++ | -- | & | * | + | - | ~ | !) unary | measure | ( type-name ) (unary | initializer suffixes)
static c_expr *parse_unary(parser *p)
{
    const tw_token *op = p->token;
    c_expr *e;
    tw_parse_descend(p);
    if (take(p, "++") || take(p, "--")) {
        e = increment(p, parse_unary(p), op);
    } else if (take(p, "&")) {
        e = tw_expr_address(p, EXPR_ADDRESS, parse_unary(p), op->where);
    } else if (take(p, "*")) {
        e = tw_expr_deref(p, parse_unary(p), op->where);
    } else if (take(p, "+") || take(p, "-") || take(p, "~") || take(p, "!")) {
        e = tw_expr_unary(p, op->text[0], parse_unary(p), op->where);
    } else if (at(p, "sizeof") || at(p, "_Alignof") || at(p, "__alignof__") || at(p, "__alignof")) {
        e = parse_measure(p);
    } else if (take(p, "__extension__")) {
        e = parse_unary(p);
    } else if (at_type_in_parentheses(p)) {
        const c_type *type = parse_type_in_parentheses(p);
        e = at(p, "{") ? parse_suffixes(p, tw_parse_compound_literal(p, type, op->where))
                       : tw_expr_cast(p, parse_unary(p), type, op->where);
    } else {
        e = parse_suffixes(p, tw_parse_primary(p));
    }
    tw_parse_ascend(p);
    return e;
}

// binary: unary {operator unary}, with operators that bind more tightly than `above`
static c_expr *parse_binary(parser *p, int above)
{
    c_expr *left = parse_unary(p);
    for (int precedence; (precedence = tw_expr_precedence(p->token->text)) > above;) {
        const tw_token *op = tw_parse_advance(p);
        tw_parse_descend(p);
        left = tw_expr_binary(p, op->text, left, parse_binary(p, precedence), op->where);
        tw_parse_ascend(p);
    }
    return left;
}

// conditional: binary [? expression : conditional]
static c_expr *parse_conditional(parser *p)
{
    c_expr *e = parse_binary(p, 0);
    if (!take(p, "?"))
        return e;
    tw_location where = p->previous->where;
    tw_parse_descend(p);
    c_expr *first = tw_parse_expression(p);
    tw_parse_expect(p, ":");
    e = tw_expr_choice(p, e, first, parse_conditional(p), where);
    tw_parse_ascend(p);
    return e;
}

// assignment: conditional [assignment-operator assignment]
c_expr *tw_parse_assignment(parser *p)
{
    c_expr *e = parse_conditional(p);
    // The comparisons have been taken, so any other punctuator that ends in '=' assigns.
    if (p->token->kind != TOKEN_PUNCT || p->token->text[p->token->length - 1] != '=')
        return e;
    const tw_token *op = tw_parse_advance(p);
    const char *operation = op->length > 1 ? tw_arena_copy(p->scratch, op->text, op->length - 1) : NULL;
    tw_parse_descend(p);
    e = tw_expr_assign(p, e, operation, tw_parse_assignment(p), op->where);
    tw_parse_ascend(p);
    return e;
}

// expression: assignment {, assignment}
c_expr *tw_parse_expression(parser *p)
{
    c_expr *e = tw_parse_assignment(p);
    while (take(p, ",")) {
        c_expr *first = tw_expr_value(p, e), *second = tw_expr_value(p, tw_parse_assignment(p));
        e = tw_expr_new(p, EXPR_COMMA, second->type, first->where, 2, (c_expr *[]){first, second});
    }
    return e;
}

c_expr *tw_parse_constant(parser *p, const char *what)
{
    tw_location where = p->token->where;
    c_expr *e = tw_expr_value(p, parse_conditional(p));
    if (!is_integer(e->type) || !e->is_constant)
        REFUSE(p, where, "%s must be an integer constant", what);
    return e;
}

int64_t tw_parse_number(parser *p, const char *what)
{
    const c_expr *e = tw_parse_constant(p, what);
    int64_t number = tw_constant_integer(e->type, e->bits);
    return number < 0 && tw_type_is_unsigned(e->type) ? INT64_MAX : number;
}
