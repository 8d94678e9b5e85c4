// Declaration specifiers and attributes.
#include "compiler/front/parse/parser.h"

enum { LARGEST_ALIGN = 16 }; // what `aligned` means without a number

static const c_type *typedef_named(parser *p, const tw_token *token)
{
    if (token->kind != TOKEN_NAME)
        return NULL;
    const c_binding *binding = tw_parse_symbol(p, token->text)->ordinary;
    return binding && binding->kind == BINDING_TYPE ? binding->type : NULL;
}

// GNU C's `typeof` is no keyword of C11, so it is one only where the user has not declared it.
static bool is_plain_typeof(parser *p, const tw_token *token)
{
    return token_is(token, "typeof") && token_is(token + 1, "(") && !tw_parse_symbol(p, token->text)->ordinary;
}

bool tw_parse_starts_type(parser *p, const tw_token *token)
{
    return tw_parse_keyword(p, token) > KEYWORD_OTHER || typedef_named(p, token) || is_plain_typeof(p, token);
}

static void raise_align(parser *p, c_attributes *attributes, int64_t align, tw_location where)
{
    if (align < 0 || align > SYNTAX_MAX_ALIGN || (align & (align - 1)))
        REFUSE(p, where, "an alignment must be a power of two, and at most %d", SYNTAX_MAX_ALIGN);
    if (align > attributes->align)
        attributes->align = (uint32_t)align;
}

static bool attribute_is(const tw_token *token, const char *name)
{
    size_t length = strlen(name);
    return token_is(token, name) || (token->length == length + 4 && strncmp(token->text, "__", 2) == 0 &&
                                     strncmp(token->text + 2, name, length) == 0);
}

// attribute: name [( tokens )]
static void parse_attribute(parser *p, c_attributes *attributes)
{
    // Ignoring one of these would change what the program means. Any other is a hint.
    static const char *const refused[] = {"vector_size", "ext_vector_type",     "mode",      "cleanup",
                                          "alias",       "transparent_union",   "ms_struct", "constructor",
                                          "destructor",  "scalar_storage_order"};
    if (p->token->kind != TOKEN_NAME)
        tw_parse_expected(p, "an attribute");
    const tw_token *name = tw_parse_advance(p);
    for (size_t i = 0; i < TW_COUNT(refused); i++)
        if (attribute_is(name, refused[i]))
            REFUSE(p, name->where, "the attribute '%s' is not supported in kernels", refused[i]);
    attributes->packed |= attribute_is(name, "packed");
    if (attribute_is(name, "aligned")) {
        bool has_number = take(p, "(");
        raise_align(p, attributes, has_number ? tw_parse_number(p, "an alignment") : LARGEST_ALIGN, name->where);
        if (has_number)
            tw_parse_expect(p, ")");
    } else if (at(p, "(")) {
        tw_parse_skip_parentheses(p);
    }
}

// { __attribute__ (( [attribute] {, [attribute]} )) }
void tw_parse_attributes(parser *p, c_attributes *attributes)
{
    while (tw_parse_keyword(p, p->token) == KEYWORD_ATTRIBUTE) {
        tw_parse_advance(p);
        tw_parse_expect(p, "(");
        tw_parse_expect(p, "(");
        do {
            if (!at(p, ",") && !at(p, ")"))
                parse_attribute(p, attributes);
        } while (take(p, ","));
        tw_parse_expect(p, ")");
        tw_parse_expect(p, ")");
    }
}

// _Alignas ( type-name | constant )
static void parse_alignas(parser *p, c_attributes *attributes)
{
    tw_location where = tw_parse_advance(p)->where;
    tw_parse_expect(p, "(");
    if (tw_parse_starts_type(p, p->token)) {
        const c_type *type = tw_parse_type_name(p);
        tw_parse_require_complete(p, type, where);
        raise_align(p, attributes, tw_type_align(type), where);
    } else {
        raise_align(p, attributes, tw_parse_number(p, "an alignment"), where);
    }
    tw_parse_expect(p, ")");
}

// name , constant-expression )
static const c_type *parse_part_of_function(parser *p)
{
    const tw_token *name = tw_parse_advance(p);
    const c_binding *binding = name->kind == TOKEN_NAME ? tw_parse_symbol(p, name->text)->ordinary : NULL;
    tw_parse_expect(p, ",");
    size_t position = (size_t)tw_parse_number(p, "a parameter's number");
    tw_parse_expect(p, ")");
    const c_type *type = binding && binding->kind == BINDING_FUNCTION ? binding->function->type : NULL;
    if (!type || position > type->prototype->params.count)
        REFUSE(p, name->where, "'%s' is no function with that many parameters", name->text);
    return tw_type_qualify(p->arena, position ? type->prototype->params.items[position - 1]->type : type->base, 0);
}

// typeof ( type-name | expression ), or __twill_type ( ... ), for which see tw_unit_input.sequel
static const c_type *parse_typeof(parser *p)
{
    bool is_of_function = token_is(tw_parse_advance(p), "__twill_type");
    tw_parse_expect(p, "(");
    if (is_of_function)
        return parse_part_of_function(p);
    p->unevaluated++;
    const c_type *type = tw_parse_starts_type(p, p->token) ? tw_parse_type_name(p) : tw_parse_expression(p)->type;
    p->unevaluated--;
    if (!type)
        REFUSE(p, p->previous->where, "a built-in function has no type");
    tw_parse_expect(p, ")");
    return type;
}

unsigned tw_parse_qualifiers(parser *p)
{
    for (unsigned qualifiers = 0;; tw_parse_advance(p)) {
        switch (tw_parse_keyword(p, p->token)) {
        case KEYWORD_CONST: qualifiers |= QUALIFIER_CONST; break;
        case KEYWORD_VOLATILE: qualifiers |= QUALIFIER_VOLATILE; break;
        case KEYWORD_RESTRICT: break;
        default: return qualifiers;
        }
    }
}

// The keywords of a basic type are added up, with a few bits for the count of each.
#define ONE(NAME) (1u << 3 * (KEYWORD_##NAME - KEYWORD_VOID))

// The type that the keywords so far spell. Every start of a valid list is itself valid.
static const c_type *basic_type(parser *p, unsigned words, tw_location where)
{
    unsigned sign = words & 7 * (ONE(SIGNED) | ONE(UNSIGNED));
    c_type_kind kind = TYPE_POINTER;
    switch (words - sign) {
    case ONE(VOID): kind = TYPE_VOID; break;
    case ONE(BOOL): kind = TYPE_BOOL; break;
    case ONE(FLOAT): kind = TYPE_FLOAT; break;
    case ONE(DOUBLE): kind = TYPE_DOUBLE; break;
    case ONE(CHAR): kind = sign ? TYPE_SCHAR : TYPE_CHAR; break;
    case ONE(SHORT):
    case ONE(SHORT) + ONE(INT): kind = TYPE_SHORT; break;
    case 0:
    case ONE(INT): kind = TYPE_INT; break;
    case ONE(LONG):
    case ONE(LONG) + ONE(INT): kind = TYPE_LONG; break;
    case 2 * ONE(LONG):
    case 2 * ONE(LONG) + ONE(INT): kind = TYPE_LLONG; break;
    case ONE(LONG) + ONE(DOUBLE): REFUSE(p, where, "'long double' is not supported in kernels; use 'double'");
    default: break;
    }
    bool takes_sign = kind >= TYPE_SCHAR && kind <= TYPE_LLONG && (sign == ONE(SIGNED) || sign == ONE(UNSIGNED));
    if (kind == TYPE_POINTER || (sign && !takes_sign))
        REFUSE(p, p->token->where, "'%s' cannot be combined with the type before it", p->token->text);
    return tw_type_basic(kind + (sign == ONE(UNSIGNED)));
}

static _Noreturn void refuse_missing_type(parser *p)
{
    bool names_a_function = token_is(tw_parse_peek(p), "(") && !*tw_parse_advice(p, p->token->text);
    if (tw_parse_is_identifier(p, p->token) && !names_a_function)
        REFUSE(p, p->token->where, "unknown type '%s'%s", p->token->text, tw_parse_advice(p, p->token->text));
    tw_parse_expected(p, "a type");
}

// Takes a specifier that is no part of the type, if one is at the cursor.
static bool parse_modifier(parser *p, c_specifiers *s, c_keyword keyword)
{
    switch (keyword) {
    case KEYWORD_ATTRIBUTE: tw_parse_attributes(p, &s->attributes); return true;
    case KEYWORD_ALIGNAS: parse_alignas(p, &s->attributes); return true;
    case KEYWORD_TYPEDEF:
    case KEYWORD_EXTERN:
    case KEYWORD_STATIC:
    case KEYWORD_AUTO:
        if (s->storage)
            REFUSE(p, p->token->where, "a declaration can have only one storage class");
        s->storage = keyword;
        break;
    case KEYWORD_HINT: break;
    case KEYWORD_KERNEL: s->kernel = p->token; break;
    case KEYWORD_SHARED: s->shared = p->token; break;
    case KEYWORD_SPECIALIZED: s->specialized = p->token; break;
    case KEYWORD_GROUP:
        if (s->group)
            REFUSE(p, p->token->where, "a kernel can have only one TW_GROUP");
        // Its sizes may name the parameters, so they are parsed after those.
        s->group = tw_parse_advance(p);
        tw_parse_skip_parentheses(p);
        return true;
    case KEYWORD_REFUSED:
        REFUSE(p, p->token->where, "'%s' is not supported in kernels%s", p->token->text,
               at(p, "_Atomic") ? "; use tw_atomic_add and its kin on a plain object" : "");
    default: return false;
    }
    tw_parse_advance(p);
    return true;
}

c_specifiers tw_parse_specifiers(parser *p)
{
    c_specifiers s = {0};
    unsigned words = 0, qualifiers = 0;
    tw_location first_word = {0};
    tw_parse_descend(p);
    for (;;) {
        qualifiers |= tw_parse_qualifiers(p);
        c_keyword keyword = tw_parse_keyword(p, p->token);
        if (parse_modifier(p, &s, keyword))
            continue;
        bool is_word = keyword >= KEYWORD_VOID && keyword <= KEYWORD_UNSIGNED;
        if (keyword <= KEYWORD_OTHER && (s.type || !tw_parse_starts_type(p, p->token)))
            break;
        if (s.type && !(is_word && words))
            REFUSE(p, p->token->where, "'%s' follows another type; is a ';' missing?", p->token->text);
        if (is_word) {
            first_word = words ? first_word : p->token->where;
            words += ONE(VOID) << 3 * (keyword - KEYWORD_VOID);
            s.type = basic_type(p, words, first_word);
            tw_parse_advance(p);
        } else if (keyword >= KEYWORD_STRUCT && keyword <= KEYWORD_ENUM) {
            s.type = tw_parse_tagged(p);
        } else {
            s.type = typedef_named(p, p->token) ? typedef_named(p, tw_parse_advance(p)) : parse_typeof(p);
        }
    }
    tw_parse_ascend(p);
    if (!s.type)
        refuse_missing_type(p);
    s.type = tw_type_qualify(p->arena, s.type, tw_type_qualifiers(s.type) | qualifiers);
    return s;
}

c_specifiers tw_parse_plain_specifiers(parser *p, const char *what)
{
    tw_location where = p->token->where;
    c_specifiers s = tw_parse_specifiers(p);
    if (s.storage || s.kernel || s.group || s.shared || s.specialized)
        REFUSE(p, where, "%s cannot have a storage class or a TW_ specifier", what);
    return s;
}
