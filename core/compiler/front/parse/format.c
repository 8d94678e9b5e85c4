// Checks printf's format against its arguments, so that the host can trust both.
#include "compiler/front/parse/parser.h"

typedef struct {
    parser *p;
    c_expr **args;
    uint32_t count, next;
    const char *start, *cursor; // of the conversion at hand
} checker;

static const char *conversion(const checker *c)
{
    return tw_arena_copy(c->p->scratch, c->start, (size_t)(c->cursor - c->start));
}

// The next argument, promoted.
static c_expr **next_argument(checker *c, bool (*fits)(const c_type *), const char *wanted)
{
    if (c->next == c->count)
        REFUSE(c->p, c->args[0]->where, "printf has no argument for '%s'", conversion(c));
    c_expr **argument = &c->args[c->next++];
    *argument = tw_expr_promote(c->p, *argument);
    if (!fits((*argument)->type))
        REFUSE(c->p, (*argument)->where, "'%s' wants %s, got '%s'", conversion(c), wanted,
               TYPE_NAME(c->p, (*argument)->type));
    return argument;
}

static void take_integer(checker *c, c_type_kind kind)
{
    c_expr **argument = next_argument(c, is_integer, "an integer");
    *argument = tw_expr_convert(c->p, tw_expr_convert(c->p, *argument, tw_type_basic(kind)), tw_type_basic(TYPE_LONG));
}

static bool is_pointer(const c_type *type)
{
    return type->kind == TYPE_POINTER;
}

static bool is_text(const c_type *type)
{
    return is_pointer(type) && type->base->kind >= TYPE_CHAR && type->base->kind <= TYPE_UCHAR;
}

// Returns a width or a precision, or SYNTAX_PRECISION_GIVEN if an argument gives it.
static uint32_t read_amount(checker *c)
{
    if (*c->cursor == '*') {
        c->cursor++;
        take_integer(c, TYPE_INT);
        return SYNTAX_PRECISION_GIVEN;
    }
    int64_t amount = 0;
    for (; *c->cursor >= '0' && *c->cursor <= '9'; c->cursor++)
        amount = amount < INT32_MAX / 10 ? amount * 10 + (*c->cursor - '0') : INT32_MAX;
    return (uint32_t)amount;
}

static void take_string(checker *c, uint32_t precision)
{
    c_expr **argument = next_argument(c, is_text, "a string");
    *argument = tw_expr_new(c->p, EXPR_CONVERT, (*argument)->type, (*argument)->where, 1, argument);
    (*argument)->imm = precision;
}

// The signed type that a length modifier names.
static c_type_kind skip_length(checker *c)
{
    static const struct {
        char text[3];
        c_type_kind kind;
    } lengths[] = {{"hh", TYPE_SCHAR}, {"h", TYPE_SHORT}, {"ll", TYPE_LLONG}, {"l", TYPE_LONG},
                   {"j", TYPE_LLONG},  {"z", TYPE_LLONG}, {"t", TYPE_LLONG}};
    for (size_t i = 0; i < TW_COUNT(lengths); i++) {
        if (strncmp(c->cursor, lengths[i].text, strlen(lengths[i].text)) == 0) {
            c->cursor += strlen(lengths[i].text);
            return lengths[i].kind;
        }
    }
    return TYPE_INT;
}

// % {flag} [width] [. precision] [length] letter
static void check_conversion(checker *c)
{
    c->cursor += 1 + strspn(c->cursor + 1, "-+ #0");
    read_amount(c);
    uint32_t precision = INT32_MAX;
    if (*c->cursor == '.') {
        c->cursor++;
        precision = read_amount(c);
    }
    c_type_kind length = skip_length(c);
    char letter = *c->cursor ? *c->cursor++ : '?';
    if (strchr("diouxX", letter) || (letter == 'c' && length == TYPE_INT)) {
        take_integer(c, length + !strchr("dic", letter));
    } else if (strchr("fFeEgGaA", letter) && (length == TYPE_INT || length == TYPE_LONG)) {
        c_expr **argument = next_argument(c, is_floating, "a float or double");
        *argument = tw_expr_convert(c->p, *argument, tw_type_basic(TYPE_DOUBLE));
    } else if (letter == 's' && length == TYPE_INT) {
        take_string(c, precision);
    } else if (letter == 'p' && length == TYPE_INT) {
        c_expr **argument = next_argument(c, is_pointer, "a pointer");
        *argument = tw_expr_convert(c->p, *argument, tw_type_basic(TYPE_LONG));
    } else {
        REFUSE(c->p, c->args[0]->where, "'%s' is not a format that kernels can print", conversion(c));
    }
}

void tw_parse_check_format(parser *p, c_expr **args, uint32_t count)
{
    args[0] = tw_expr_value(p, args[0]);
    const c_expr *array = args[0]->kind == EXPR_DECAY && is_text(args[0]->type) ? args[0]->operands[0] : NULL;
    const c_variable *format = array && array->kind == EXPR_VARIABLE ? array->variable : NULL;
    if (!format || !(format->is_string || is_const(format->type)) || !format->initializer ||
        !format->initializer->image)
        REFUSE(p, args[0]->where, "printf's format must be a string literal, or a static const array");
    checker c = {p, args, count, 1, NULL, (const char *)format->initializer->image};
    while ((c.start = c.cursor = strchr(c.cursor, '%'))) {
        if (c.cursor[1] == '%')
            c.cursor += 2;
        else
            check_conversion(&c);
    }
    // As in C, arguments that are left over are evaluated and ignored.
    for (uint32_t i = c.next; i < count; i++)
        args[i] = tw_expr_cast(p, args[i], tw_type_basic(TYPE_VOID), args[i]->where);
}
