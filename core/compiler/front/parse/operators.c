// The typing rules of operators, and the fusing of products into sums.
#include "compiler/front/parse/parser.h"

typedef struct {
    char text[3];
    uint8_t precedence;
    enum { ON_NUMBERS, ON_INTEGERS, SHIFTS, COMPARES, JOINS } kind;
    ir_op op, unsigned_op;
    bool is_rotated;
} binary_operator;

static const binary_operator operators[] = {
    {"||", 1, JOINS, IR_OR, IR_OR, false},         {"&&", 2, JOINS, IR_AND, IR_AND, false},
    {"|", 3, ON_INTEGERS, IR_OR, IR_OR, false},    {"^", 4, ON_INTEGERS, IR_XOR, IR_XOR, false},
    {"&", 5, ON_INTEGERS, IR_AND, IR_AND, false},  {"==", 6, COMPARES, IR_EQ, IR_EQ, false},
    {"!=", 6, COMPARES, IR_NE, IR_NE, false},      {"<", 7, COMPARES, IR_LT, IR_ULT, false},
    {"<=", 7, COMPARES, IR_LE, IR_ULE, false},     {">", 7, COMPARES, IR_LT, IR_ULT, true},
    {">=", 7, COMPARES, IR_LE, IR_ULE, true},      {"<<", 8, SHIFTS, IR_SHL, IR_SHL, false},
    {">>", 8, SHIFTS, IR_SAR, IR_SHR, false},      {"+", 9, ON_NUMBERS, IR_ADD, IR_ADD, false},
    {"-", 9, ON_NUMBERS, IR_SUB, IR_SUB, false},   {"*", 10, ON_NUMBERS, IR_MUL, IR_MUL, false},
    {"/", 10, ON_NUMBERS, IR_DIV, IR_UDIV, false}, {"%", 10, ON_INTEGERS, IR_REM, IR_UREM, false},
};

static const binary_operator *find_operator(const char *text)
{
    for (const binary_operator *o = operators; o < operators + TW_COUNT(operators); o++)
        if (o->text[0] == text[0] && strcmp(o->text, text) == 0)
            return o;
    return NULL;
}

int tw_expr_precedence(const char *op)
{
    const binary_operator *o = find_operator(op);
    return o ? o->precedence : 0;
}

static c_expr *new_op(parser *p, ir_op op, const c_type *type, tw_location where, uint32_t count,
                      c_expr *const *operands)
{
    c_expr *e = tw_expr_new(p, EXPR_OP, type, where, count, operands);
    e->op = op;
    return e;
}

c_expr *tw_expr_op(parser *p, ir_op op, const c_type *type, tw_location where, uint32_t count, c_expr *const *operands)
{
    return tw_expr_fold(new_op(p, op, type, where, count, operands));
}

static c_expr *as_int(parser *p, c_expr *truth)
{
    return tw_expr_convert(p, truth, tw_type_basic(TYPE_INT));
}

static c_expr *negate(parser *p, c_expr *e)
{
    return tw_expr_op(p, IR_NEG, e->type, e->where, 1, &e);
}

static bool is_product(const c_expr *e)
{
    return e->kind == EXPR_OP && e->op == IR_MUL && is_floating(e->type);
}

// `a` plus or minus `b`, of which one is a product.
static c_expr *fuse(parser *p, bool subtracts, c_expr *a, c_expr *b, tw_location where)
{
    if (is_product(a)) {
        c_expr *addend = subtracts ? negate(p, b) : b;
        return tw_expr_op(p, IR_FMA, a->type, where, 3, (c_expr *[]){a->operands[0], a->operands[1], addend});
    }
    c_expr *factor = subtracts ? negate(p, b->operands[0]) : b->operands[0];
    c_expr *e = new_op(p, IR_FMA, a->type, where, 3, (c_expr *[]){a, factor, b->operands[1]});
    e->is_rotated = true;
    return tw_expr_fold(e);
}

static c_expr *on_numbers(parser *p, const binary_operator *o, c_expr *a, c_expr *b, tw_location where)
{
    a = tw_expr_promote(p, a);
    b = tw_expr_promote(p, b);
    const c_type *type = o->kind == SHIFTS ? tw_type_basic(a->type->kind) : tw_expr_common_type(a, b);
    a = tw_expr_convert(p, a, type);
    b = tw_expr_convert(p, b, type);
    if (p->fuses && (o->op == IR_ADD || o->op == IR_SUB) && (is_product(a) || is_product(b)))
        return fuse(p, o->op == IR_SUB, a, b, where);
    ir_op op = tw_type_is_unsigned(type) ? o->unsigned_op : o->op;
    c_expr *e = new_op(p, op, o->kind == COMPARES ? tw_type_basic(TYPE_BOOL) : type, where, 2, (c_expr *[]){a, b});
    e->is_rotated = o->is_rotated;
    tw_expr_fold(e);
    return o->kind == COMPARES ? as_int(p, e) : e;
}

static c_expr *join(parser *p, bool is_and, c_expr *a, c_expr *b, tw_location where)
{
    a = tw_expr_condition(p, a);
    b = tw_expr_condition(p, b);
    c_expr *e = tw_expr_new(p, is_and ? EXPR_AND : EXPR_OR, a->type, where, 2, (c_expr *[]){a, b});
    if (a->is_constant) {
        const c_expr *decisive = (a->bits != 0) == is_and ? b : a;
        e->is_constant = decisive->is_constant;
        e->bits = decisive->bits;
    }
    return as_int(p, e);
}

static void require_element_size(parser *p, const c_expr *pointer, tw_location where)
{
    if (pointer->type->base->kind != TYPE_VOID)
        tw_parse_require_complete(p, pointer->type->base, where);
}

static c_expr *offset(parser *p, bool subtracts, c_expr *a, c_expr *b, tw_location where)
{
    bool is_rotated = b->type->kind == TYPE_POINTER;
    c_expr *pointer = is_rotated ? b : a, *count = tw_expr_convert(p, is_rotated ? a : b, tw_type_basic(TYPE_LONG));
    require_element_size(p, pointer, where);
    count = subtracts ? negate(p, count) : count;
    c_expr *operands[] = {is_rotated ? count : pointer, is_rotated ? pointer : count};
    c_expr *e = tw_expr_new(p, EXPR_OFFSET, pointer->type, where, 2, operands);
    e->is_rotated = is_rotated;
    return e;
}

static c_expr *relate(parser *p, const binary_operator *o, c_expr *a, c_expr *b, tw_location where)
{
    // Pointers compare by address whatever their types, so only a null constant is converted.
    if (o->op == IR_SUB || a->type->kind != b->type->kind) {
        const c_type *common = tw_expr_common_pointer(p, a, b, where);
        a = a->type->kind == TYPE_POINTER ? a : tw_expr_convert(p, a, common);
        b = b->type->kind == TYPE_POINTER ? b : tw_expr_convert(p, b, common);
    }
    if (o->op == IR_SUB)
        require_element_size(p, a, where);
    const c_type *type = tw_type_basic(o->op == IR_SUB ? TYPE_LONG : TYPE_BOOL);
    c_expr *e = tw_expr_new(p, EXPR_RELATE, type, where, 2, (c_expr *[]){a, b});
    e->op = o->op;
    e->is_rotated = o->is_rotated;
    return o->op == IR_SUB ? e : as_int(p, e);
}

c_expr *tw_expr_binary(parser *p, const char *op, c_expr *a, c_expr *b, tw_location where)
{
    const binary_operator *o = find_operator(op);
    if (o->kind == JOINS)
        return join(p, o->op == IR_AND, a, b, where);
    a = tw_expr_value(p, a);
    b = tw_expr_value(p, b);
    bool (*takes)(const c_type *) = o->kind == ON_INTEGERS || o->kind == SHIFTS ? is_integer : is_arithmetic;
    if (takes(a->type) && takes(b->type))
        return on_numbers(p, o, a, b, where);

    bool a_points = a->type->kind == TYPE_POINTER, b_points = b->type->kind == TYPE_POINTER;
    if (a_points && is_integer(b->type) && (o->op == IR_ADD || o->op == IR_SUB))
        return offset(p, o->op == IR_SUB, a, b, where);
    if (b_points && is_integer(a->type) && o->op == IR_ADD)
        return offset(p, false, a, b, where);
    if (o->kind == COMPARES ? a_points || b_points : o->op == IR_SUB && a_points && b_points)
        return relate(p, o, a, b, where);
    REFUSE(p, where, "'%s' cannot be applied to '%s' and '%s'", op, TYPE_NAME(p, a->type), TYPE_NAME(p, b->type));
}

c_expr *tw_expr_unary(parser *p, char op, c_expr *e, tw_location where)
{
    if (op == '!') {
        e = tw_expr_condition(p, e);
        return as_int(p, tw_expr_op(p, IR_NOT, e->type, where, 1, &e));
    }
    e = tw_expr_promote(p, e);
    if (!(op == '~' ? is_integer : is_arithmetic)(e->type))
        REFUSE(p, where, "'%c' cannot be applied to '%s'", op, TYPE_NAME(p, e->type));
    if (op == '+')
        return tw_expr_cast(p, e, e->type, where);
    return tw_expr_op(p, op == '-' ? IR_NEG : IR_NOT, e->type, where, 1, &e);
}

static const c_type *choice_type(parser *p, const c_expr *a, const c_expr *b, tw_location where)
{
    if (is_arithmetic(a->type) && is_arithmetic(b->type))
        return tw_expr_common_type(a, b);
    if (a->type->kind == TYPE_VOID || b->type->kind == TYPE_VOID)
        return tw_type_basic(TYPE_VOID);
    if (a->type->kind == TYPE_POINTER || b->type->kind == TYPE_POINTER)
        return tw_expr_common_pointer(p, a, b, where);
    if (!tw_type_matches(a->type, b->type))
        REFUSE(p, where, "the two sides of this '?' are '%s' and '%s'", TYPE_NAME(p, a->type), TYPE_NAME(p, b->type));
    return a->type;
}

c_expr *tw_expr_choice(parser *p, c_expr *condition, c_expr *a, c_expr *b, tw_location where)
{
    condition = tw_expr_condition(p, condition);
    a = tw_expr_promote(p, a);
    b = tw_expr_promote(p, b);
    const c_type *type = choice_type(p, a, b, where);
    c_expr *operands[] = {condition, tw_expr_convert(p, a, type), tw_expr_convert(p, b, type)};
    c_expr *e = tw_expr_new(p, EXPR_CHOICE, type, where, 3, operands);
    if (condition->is_constant) {
        const c_expr *chosen = operands[condition->bits ? 1 : 2];
        e->is_constant = chosen->is_constant;
        e->bits = chosen->bits;
    }
    return e;
}
