// Primary expressions: names, literals, _Generic and offsetof.
#include "compiler/front/parse/parser.h"

static c_expr *parse_literal(parser *p)
{
    const tw_token *token = tw_parse_advance(p);
    tw_literal literal = tw_literal_value(p->context, token);
    if (literal.kind == LITERAL_LONG_DOUBLE)
        REFUSE(p, token->where, "'long double' is not supported in kernels; drop the suffix L");
    if (literal.kind != LITERAL_INTEGER) {
        const c_type *type = tw_type_basic(literal.kind == LITERAL_FLOAT ? TYPE_FLOAT : TYPE_DOUBLE);
        return tw_expr_constant(p, type, literal.bits, token->where);
    }
    c_type_kind kind = literal.size == 2 ? TYPE_SHORT : literal.size == 4 ? TYPE_INT : TYPE_LONG;
    kind = literal.long_long ? TYPE_LLONG : kind;
    return tw_expr_integer(p, kind + literal.is_unsigned, (int64_t)literal.bits, token->where);
}

static c_expr *string_of(parser *p, tw_string_literal string, tw_location where)
{
    c_type_kind kind = string.element_size == 1 ? TYPE_CHAR : string.element_size == 2 ? TYPE_SHORT : TYPE_INT;
    const c_type *element = tw_type_basic(kind + (kind != TYPE_CHAR && string.is_unsigned));
    const c_type *type = tw_parse_array_of(p, element, (int64_t)string.count, where);
    return tw_expr_variable(p, tw_parse_string_variable(p, type, string.data, where), where);
}

static c_expr *parse_string(parser *p)
{
    const tw_token *first = p->token;
    size_t count = 0;
    for (; p->token == first + count && p->token->kind == TOKEN_STRING; count++)
        tw_parse_advance(p);
    return string_of(p, tw_literal_string(p->context, first, count), first->where);
}

// _Generic ( assignment , association {, association} )
// association: (type-name | default) : assignment
static c_expr *parse_generic(parser *p, tw_location where)
{
    tw_parse_expect(p, "(");
    p->unevaluated++;
    const c_type *type = tw_expr_value(p, tw_parse_assignment(p))->type;
    p->unevaluated--;
    c_expr *chosen = NULL, *fallback = NULL;
    while (take(p, ",")) {
        tw_location here = p->token->where;
        const c_type *candidate = take(p, "default") ? NULL : tw_parse_type_name(p);
        bool matches = candidate && !tw_type_qualifiers(candidate) && tw_type_matches(candidate, type);
        c_expr **slot = matches ? &chosen : !candidate ? &fallback : NULL;
        if (slot && *slot)
            REFUSE(p, here, "this _Generic already has a choice for '%s'", matches ? TYPE_NAME(p, type) : "default");
        tw_parse_expect(p, ":");
        bool is_dropped = !slot || chosen;
        p->unevaluated += is_dropped;
        c_expr *e = tw_parse_assignment(p);
        p->unevaluated -= is_dropped;
        if (slot)
            *slot = e;
    }
    tw_parse_expect(p, ")");
    if (!chosen && !fallback)
        REFUSE(p, where, "this _Generic has no choice for '%s'", TYPE_NAME(p, type));
    return chosen ? chosen : fallback;
}

// __builtin_offsetof ( type-name , name {. name | [ constant ]} )
static c_expr *parse_offsetof(parser *p, tw_location where)
{
    tw_parse_expect(p, "(");
    const c_type *type = tw_parse_type_name(p);
    tw_parse_expect(p, ",");
    uint64_t offset = 0;
    do {
        const tw_token *name = tw_parse_name(p, "the name of a member");
        for (const c_member *member = NULL; !member || !member->name; type = member->type) {
            member = tw_parse_member(p, type, name);
            if (member->is_bit_field)
                REFUSE(p, name->where, "a bit-field has no offset");
            offset += (uint64_t)member->offset;
        }
        while (type->kind == TYPE_ARRAY && take(p, "[")) {
            type = type->base;
            offset += (uint64_t)tw_parse_number(p, "an index in offsetof") * (uint64_t)tw_type_size(type);
            tw_parse_expect(p, "]");
        }
    } while (take(p, "."));
    tw_parse_expect(p, ")");
    return tw_expr_integer(p, TYPE_ULONG, (int64_t)offset, where);
}

static c_expr *function_named(parser *p, c_function *function, tw_location where)
{
    c_expr *e = tw_expr_new(p, EXPR_FUNCTION, function->type, where, 0, NULL);
    e->function = function;
    return e;
}

static c_expr *parse_undeclared(parser *p, const tw_token *name)
{
    if (token_is(name, "__builtin_offsetof"))
        return parse_offsetof(p, name->where);
    if (p->function && (token_is(name, "__func__") || token_is(name, "__FUNCTION__"))) {
        const char *text = p->function->name;
        return string_of(p, (tw_string_literal){text, strlen(text) + 1, 1, false}, name->where);
    }
    const c_builtin *builtin = tw_parse_find_builtin(p, name->text);
    if (builtin) {
        c_function *function = TW_NEW(p->scratch, c_function);
        *function = (c_function){.name = name->text, .builtin = builtin};
        return function_named(p, function, name->where);
    }
    if (at(p, "("))
        tw_parse_refuse_undefined(p, name->text, name->where, false);
    REFUSE(p, name->where, "'%s' is not declared%s", name->text, tw_parse_advice(p, name->text));
}

static c_expr *parse_name(parser *p)
{
    const tw_token *name = tw_parse_name(p, "an expression");
    const c_binding *binding = tw_parse_symbol(p, name->text)->ordinary;
    if (!binding)
        return parse_undeclared(p, name);
    switch (binding->kind) {
    case BINDING_VARIABLE: return tw_expr_variable(p, binding->variable, name->where);
    case BINDING_FUNCTION: return function_named(p, binding->function, name->where);
    case BINDING_CONSTANT: return tw_expr_constant(p, binding->constant->type, binding->constant->bits, name->where);
    default: REFUSE(p, name->where, "expected an expression, but '%s' is a type", name->text);
    }
}

// primary: name | number | character | string | ( expression ) | ( block ) | generic
c_expr *tw_parse_primary(parser *p)
{
    tw_location where = p->token->where;
    if (p->token->kind == TOKEN_NUMBER || p->token->kind == TOKEN_CHARACTER)
        return parse_literal(p);
    if (p->token->kind == TOKEN_STRING)
        return parse_string(p);
    if (take(p, "_Generic"))
        return parse_generic(p, where);
    if (!take(p, "("))
        return parse_name(p);
    c_expr *e = at(p, "{") ? tw_parse_statement_expression(p, where) : tw_parse_expression(p);
    tw_parse_expect(p, ")");
    return e;
}

c_expr *tw_parse_compound_literal(parser *p, const c_type *type, tw_location where)
{
    if (tw_type_is_variably_modified(type) || tw_type_size(type) > SYNTAX_MAX_SIZE)
        REFUSE(p, where, "a compound literal cannot have the type '%s'", TYPE_NAME(p, type));
    c_storage storage = p->function ? STORAGE_LOCAL : STORAGE_STATIC;
    c_variable *variable = tw_parse_new_variable(p, "compound literal", where, type, storage);
    tw_parse_initializer(p, variable);
    c_expr *e = tw_expr_variable(p, variable, where);
    if (storage == STORAGE_LOCAL)
        e->kind = EXPR_LITERAL;
    return e;
}
