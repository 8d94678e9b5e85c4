// Declarators, parameter lists and type names.
#include "compiler/front/parse/parser.h"

// One step from a type to a pointer, array or function. A list holds them in the order in which they apply.
typedef struct derivation {
    c_type_kind kind;
    tw_location where;
    unsigned qualifiers;
    c_expr *length; // NULL for none
    const c_prototype *prototype;
    struct derivation *next;
} derivation;

void tw_parse_require_complete(parser *p, const c_type *type, tw_location where)
{
    if (type->kind == TYPE_FUNCTION)
        REFUSE(p, where, "a function is not an object");
    if (!tw_type_is_complete(type))
        REFUSE(p, where, "the size of '%s' is not known", TYPE_NAME(p, type));
}

static c_type *derive(parser *p, c_type_kind kind, const c_type *base, tw_location where)
{
    c_type *type = tw_type_derive(p->arena, kind, base);
    if (type->depth > SYNTAX_MAX_NESTING)
        REFUSE(p, where, "this type is nested too deeply: the limit is %d", SYNTAX_MAX_NESTING);
    return type;
}

const c_type *tw_parse_pointer_to(parser *p, const c_type *type, tw_location where)
{
    if (type->kind == TYPE_FUNCTION)
        REFUSE(p, where, "function pointers are not supported in kernels; use a switch or a macro");
    if (type->kind == TYPE_ARRAY)
        tw_parse_require_complete(p, type, where);
    if (tw_type_rank(type) > p->syntax->pointee_rank)
        p->syntax->pointee_rank = tw_type_rank(type);
    return derive(p, TYPE_POINTER, type, where);
}

static c_type *new_array(parser *p, const c_type *element, int64_t count, tw_location where)
{
    tw_parse_require_complete(p, element, where);
    if (tw_type_rank(element) == SYNTAX_MAX_RANK)
        REFUSE(p, where, "this array has too many dimensions: the limit is %d", SYNTAX_MAX_RANK);
    int64_t size = tw_type_size(element);
    if (size % tw_type_align(element))
        REFUSE(p, where, "an array's element cannot be aligned to more than its size");
    // A parameter's first extent may be as large as a view. What makes objects checks their sizes.
    if (size > SYNTAX_MAX_SIZE || (size && count > ((int64_t)1 << TW_ABI_ADDRESS_SHIFT) / size))
        REFUSE(p, where, "this array is too large: the limit is %d bytes", SYNTAX_MAX_SIZE);
    c_type *type = derive(p, TYPE_ARRAY, element, where);
    type->count = count;
    return type;
}

const c_type *tw_parse_array_of(parser *p, const c_type *element, int64_t count, tw_location where)
{
    return new_array(p, element, count, where);
}

static const c_type *apply_array(parser *p, const c_type *element, const derivation *d)
{
    if (!d->length)
        return new_array(p, element, UNKNOWN_COUNT, d->where);
    if (d->length->is_constant) {
        int64_t count = (int64_t)d->length->bits;
        if (count <= 0)
            REFUSE(p, d->length->where, "the length of an array must be positive, and this is %lld", (long long)count);
        return new_array(p, element, count, d->where);
    }
    c_initializer *initializer = TW_NEW(p->arena, c_initializer);
    TW_PUSH(p->arena, initializer->entries, (c_entry){.type = d->length->type, .value = d->length});
    c_type *type = new_array(p, element, UNKNOWN_COUNT, d->where);
    type->length = TW_NEW(p->arena, c_variable);
    *type->length = (c_variable){.where = d->length->where, .type = d->length->type, .initializer = initializer};
    return type;
}

static const c_type *apply(parser *p, const c_type *type, const derivation *d)
{
    if (d->kind == TYPE_POINTER)
        return tw_type_qualify(p->arena, tw_parse_pointer_to(p, type, d->where), d->qualifiers);
    if (d->kind == TYPE_ARRAY)
        return apply_array(p, type, d);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION || tw_type_is_variably_modified(type))
        REFUSE(p, d->where, "a function cannot return '%s'", TYPE_NAME(p, type));
    c_type *function = derive(p, TYPE_FUNCTION, tw_type_qualify(p->arena, type, 0), d->where);
    function->prototype = d->prototype;
    return function;
}

// parameter: specifiers declarator
static c_variable *parse_parameter(parser *p)
{
    c_specifiers s = tw_parse_specifiers(p);
    c_declarator d = tw_parse_declarator(p, &s);
    if (s.kernel || s.group || s.shared || (s.storage && s.storage != KEYWORD_AUTO))
        REFUSE(p, d.where, "%s",
               s.shared ? "TW_SHARED declares group memory; a parameter takes it as a plain pointer"
                        : "a parameter cannot have this specifier");
    if (d.type->kind == TYPE_VOID)
        REFUSE(p, d.where, "a parameter cannot be void");
    c_variable *param = TW_NEW(p->arena, c_variable);
    *param = (c_variable){.name = d.name,
                          .where = d.where,
                          .type = d.type,
                          .declared_type = d.type,
                          .is_specialized = s.specialized != NULL};
    if (d.type->kind == TYPE_ARRAY || d.type->kind == TYPE_FUNCTION)
        param->type = tw_parse_pointer_to(p, d.type->kind == TYPE_ARRAY ? d.type->base : d.type, d.where);
    if (d.name)
        tw_parse_bind(p, d.name, (c_binding){BINDING_VARIABLE, d.where, .variable = param});
    return param;
}

// ( [void | parameter {, parameter} [, ...]] ), after the opening parenthesis
static const c_prototype *parse_parameters(parser *p)
{
    c_prototype *prototype = TW_NEW(p->arena, c_prototype);
    prototype->is_open = at(p, ")");
    if (at(p, "void") && token_is(tw_parse_peek(p), ")"))
        tw_parse_advance(p);
    if (take(p, ")"))
        return prototype;
    tw_parse_open_scope(p);
    do {
        prototype->is_variadic = take(p, "...");
        if (prototype->is_variadic)
            break;
        if (prototype->params.count == SYNTAX_MAX_ARGUMENTS)
            REFUSE(p, p->token->where, "too many parameters: the limit is %d", SYNTAX_MAX_ARGUMENTS);
        c_variable *param = parse_parameter(p);
        TW_PUSH(p->arena, prototype->params, param);
    } while (take(p, ","));
    tw_parse_close_scope(p);
    tw_parse_expect(p, ")");
    return prototype;
}

// [ {static | qualifier} [assignment | *] ], after the opening bracket
static c_expr *parse_length(parser *p)
{
    do
        tw_parse_qualifiers(p);
    while (take(p, "static"));
    c_expr *length = NULL;
    if (at(p, "*") && token_is(tw_parse_peek(p), "]")) {
        length = tw_expr_integer(p, TYPE_LONG, 0, tw_parse_advance(p)->where);
        length->is_constant = false;
    } else if (!at(p, "]")) {
        length = tw_expr_value(p, tw_parse_assignment(p));
        if (!is_integer(length->type))
            REFUSE(p, length->where, "the length of an array must be an integer, not '%s'", TYPE_NAME(p, length->type));
        length = tw_expr_convert(p, length, tw_type_basic(TYPE_LONG));
    }
    tw_parse_expect(p, "]");
    return length;
}

static derivation *new_derivation(parser *p, c_type_kind kind)
{
    derivation *d = TW_NEW(p->scratch, derivation);
    *d = (derivation){.kind = kind, .where = tw_parse_advance(p)->where};
    return d;
}

// declarator: {* qualifiers} [name | ( declarator )] {[ length ] | ( parameters )}
static derivation *parse_derivations(parser *p, c_declarator *result)
{
    derivation *first = NULL, **rest = &first;
    tw_parse_descend(p);
    for (tw_parse_attributes(p, &result->attributes); at(p, "*"); rest = &(*rest)->next) {
        *rest = new_derivation(p, TYPE_POINTER);
        (*rest)->qualifiers = tw_parse_qualifiers(p);
        tw_parse_attributes(p, &result->attributes);
        (*rest)->qualifiers |= tw_parse_qualifiers(p);
    }
    if (at(p, "&"))
        REFUSE(p, p->token->where, "C has no references; use a pointer");
    const tw_token *next = tw_parse_peek(p);
    if (tw_parse_is_identifier(p, p->token)) {
        result->where = p->token->where;
        result->name = tw_parse_advance(p)->text;
    } else if (at(p, "(") && !token_is(next, ")") && !tw_parse_starts_type(p, next)) {
        tw_parse_advance(p);
        *rest = parse_derivations(p, result);
        tw_parse_expect(p, ")");
    }
    while (at(p, "[") || at(p, "(")) {
        derivation *suffix = new_derivation(p, at(p, "[") ? TYPE_ARRAY : TYPE_FUNCTION);
        if (suffix->kind == TYPE_ARRAY)
            suffix->length = parse_length(p);
        else
            suffix->prototype = parse_parameters(p);
        suffix->next = *rest;
        *rest = suffix;
    }
    tw_parse_ascend(p);
    return first;
}

c_declarator tw_parse_declarator(parser *p, const c_specifiers *specifiers)
{
    c_declarator result = {.where = p->token->where, .type = specifiers->type, .attributes = specifiers->attributes};
    for (const derivation *d = parse_derivations(p, &result); d; d = d->next)
        result.type = apply(p, result.type, d);
    tw_parse_attributes(p, &result.attributes);
    return result;
}

const c_type *tw_parse_type_name(parser *p)
{
    c_specifiers specifiers = tw_parse_plain_specifiers(p, "a type name");
    c_declarator d = tw_parse_declarator(p, &specifiers);
    if (d.name)
        REFUSE(p, d.where, "expected ')' before '%s'", d.name);
    return d.type;
}
