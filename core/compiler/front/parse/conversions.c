// New nodes, constants, and the conversions between types.
#include "compiler/front/parse/parser.h"

c_expr *tw_expr_new(parser *p, c_expr_kind kind, const c_type *type, tw_location where, uint32_t count,
                    c_expr *const *operands)
{
    c_expr *e = tw_arena_alloc(p->arena, 1, sizeof *e + count * sizeof *operands);
    e->kind = kind;
    e->type = type;
    e->where = where;
    e->count = count;
    for (uint32_t i = 0; i < count; i++)
        e->operands[i] = operands[i];
    return e;
}

static c_expr *wrap(parser *p, c_expr_kind kind, const c_type *type, c_expr *e)
{
    return tw_expr_new(p, kind, type, e->where, 1, &e);
}

c_expr *tw_expr_constant(parser *p, const c_type *type, uint64_t bits, tw_location where)
{
    c_expr *e = tw_expr_new(p, EXPR_CONSTANT, type, where, 0, NULL);
    e->is_constant = true;
    e->bits = bits;
    return e;
}

c_expr *tw_expr_integer(parser *p, c_type_kind kind, int64_t value, tw_location where)
{
    const c_type *type = tw_type_basic(kind);
    return tw_expr_constant(p, type, tw_constant_read(type, &value), where);
}

c_expr *tw_expr_fold(c_expr *e)
{
    uint64_t operands[3] = {0};
    for (uint32_t i = 0; i < e->count; i++) {
        if (!e->operands[i]->is_constant)
            return e;
        operands[i] = e->operands[i]->bits;
    }
    if (is_arithmetic(e->type) && !(e->kind == EXPR_OP && e->op == IR_MATH))
        e->is_constant = tw_constant_apply(e, operands, &e->bits);
    return e;
}

// A const scalar or an element of a const table stands for its constant value, which is more than C promises.
static bool read_constant(const c_expr *place, uint64_t *bits)
{
    int64_t offset = 0;
    const c_expr *e = place;
    for (; e->kind != EXPR_VARIABLE; e = e->operands[0]) {
        if (e->kind == EXPR_MEMBER && !e->member->is_bit_field)
            offset += e->member->offset;
        else if (e->kind == EXPR_ELEMENT && e->operands[1]->is_constant && e->operands[0]->type->count > 0 &&
                 e->operands[1]->bits < (uint64_t)e->operands[0]->type->count)
            offset += (int64_t)e->operands[1]->bits * tw_type_size(e->type);
        else
            return false;
    }
    const c_initializer *initializer = e->variable->initializer;
    if (!initializer || !is_arithmetic(place->type) || !(is_const(e->type) || e->variable->is_string))
        return false;
    if (initializer->image) {
        *bits = tw_constant_read(place->type, initializer->image + offset);
        return true;
    }
    if (e != place)
        return false;
    *bits = initializer->entries.items[0].value->bits;
    return initializer->entries.items[0].value->is_constant;
}

c_expr *tw_expr_value(parser *p, c_expr *e)
{
    if (e->kind == EXPR_FUNCTION)
        REFUSE(p, e->where, "'%s' can only be called: function pointers are not supported in kernels",
               e->function->name);
    if (e->kind < EXPR_VARIABLE || e->kind > EXPR_MEMBER)
        return e;
    if (e->type->kind == TYPE_ARRAY)
        return tw_expr_address(p, EXPR_DECAY, e, e->where);
    tw_parse_require_complete(p, e->type, e->where);
    c_expr *load = wrap(p, EXPR_LOAD, tw_type_qualify(p->arena, e->type, 0), e);
    load->is_constant = read_constant(e, &load->bits);
    return load;
}

// ---- Pointers ----

static bool is_null(const c_expr *e)
{
    return (e->kind == EXPR_NULL && e->type->base->kind == TYPE_VOID) ||
           (e->is_constant && is_integer(e->type) && e->bits == 0);
}

// Whether two pointers see memory alike: the same type, or integers that differ only in sign or name.
static bool point_alike(const c_type *a, const c_type *b)
{
    return tw_type_matches(a, b) || (is_integer(a) && is_integer(b) && a->kind != TYPE_BOOL && b->kind != TYPE_BOOL &&
                                     tw_type_size(a) == tw_type_size(b));
}

static bool may_hold_pointers(const c_type *type)
{
    return tw_type_holds_pointers(type) || (type->kind == TYPE_RECORD && !type->record->is_complete);
}

static c_expr *convert_pointer(parser *p, c_expr *e, const c_type *type, bool reshapes)
{
    const c_type *from = e->type->base, *to = type->base;
    if (e->kind == EXPR_NULL)
        return tw_expr_new(p, EXPR_NULL, type, e->where, 0, NULL);
    if (is_const(from) && !is_const(to))
        p->syntax->drops_const = true;
    if (!is_const(from) && is_const(to) && (e->kind == EXPR_ADDRESS || e->kind == EXPR_DECAY)) {
        c_variable *variable = tw_expr_root(e->operands[0]);
        if (variable && !p->unevaluated)
            variable->const_addresses++;
    }
    if (point_alike(from, to) && tw_type_align(to) <= tw_type_align(from) && !reshapes)
        return wrap(p, EXPR_CONVERT, type, e);
    p->syntax->reinterprets = true;
    p->syntax->puns_pointers |= may_hold_pointers(from) || may_hold_pointers(to);
    return wrap(p, EXPR_REINTERPRET, type, e);
}

const c_type *tw_expr_common_pointer(parser *p, const c_expr *a, const c_expr *b, tw_location where)
{
    if (is_null(b) && a->type->kind == TYPE_POINTER)
        return a->type;
    if (is_null(a) && b->type->kind == TYPE_POINTER)
        return b->type;
    const c_type *x = a->type->base, *y = b->type->base;
    if (a->type->kind != b->type->kind || !(point_alike(x, y) || x->kind == TYPE_VOID || y->kind == TYPE_VOID))
        REFUSE(p, where, "'%s' and '%s' do not go together without a cast", TYPE_NAME(p, a->type),
               TYPE_NAME(p, b->type));
    const c_type *base = y->kind == TYPE_VOID || tw_type_align(y) < tw_type_align(x) ? y : x;
    base = tw_type_qualify(p->arena, base, tw_type_qualifiers(x) | tw_type_qualifiers(y));
    return tw_parse_pointer_to(p, base, where);
}

// The value of `(size_t)&((T *)0)->member`, which is offsetof as older code spells it.
static bool offset_from_null(const c_expr *e, int64_t *offset)
{
    if (e->kind == EXPR_ADDRESS) {
        for (e = e->operands[0]; e->kind == EXPR_MEMBER; e = e->operands[0])
            *offset += e->member->offset;
        return e->kind == EXPR_DEREF && e->operands[0]->kind == EXPR_NULL;
    }
    return e->kind == EXPR_NULL;
}

// ---- Conversions ----

c_expr *tw_expr_convert(parser *p, c_expr *e, const c_type *type)
{
    e = tw_expr_value(p, e);
    type = tw_type_qualify(p->arena, type, 0);
    if (type->kind == TYPE_POINTER)
        return is_null(e) ? tw_expr_new(p, EXPR_NULL, type, e->where, 0, NULL) : convert_pointer(p, e, type, false);
    if (e->type->kind == type->kind)
        return e;
    int64_t offset = 0;
    if (is_integer(type) && type->kind != TYPE_BOOL && offset_from_null(e, &offset))
        return tw_expr_integer(p, type->kind, offset, e->where);
    // A truth value that was made an int comes back as it was.
    if (type->kind == TYPE_BOOL && e->kind == EXPR_CONVERT && e->operands[0]->type->kind == TYPE_BOOL)
        return e->operands[0];
    return tw_expr_fold(wrap(p, EXPR_CONVERT, type, e));
}

c_expr *tw_expr_promote(parser *p, c_expr *e)
{
    e = tw_expr_value(p, e);
    if (!is_integer(e->type))
        return e;
    const c_member *field = tw_expr_bit_field(e);
    c_type_kind kind = e->type->kind;
    if (kind < TYPE_INT || (field && field->bit_width < 32))
        kind = TYPE_INT;
    else if (field && field->bit_width == 32)
        kind = tw_type_is_unsigned(e->type) ? TYPE_UINT : TYPE_INT;
    return tw_expr_convert(p, e, tw_type_basic(kind));
}

const c_type *tw_expr_common_type(const c_expr *promoted, const c_expr *other)
{
    c_type_kind a = promoted->type->kind, b = other->type->kind;
    c_type_kind higher = a > b ? a : b, lower = a > b ? b : a;
    // Only here does the higher rank lack some of the lower's values.
    return tw_type_basic(higher == TYPE_LLONG && lower == TYPE_ULONG ? TYPE_ULLONG : higher);
}

c_expr *tw_expr_condition(parser *p, c_expr *e)
{
    e = tw_expr_value(p, e);
    if (!is_scalar(e->type))
        REFUSE(p, e->where, "a condition must be a number or a pointer, not '%s'", TYPE_NAME(p, e->type));
    return tw_expr_convert(p, e, tw_type_basic(TYPE_BOOL));
}

// Why a value cannot be assigned to a type, which may be an empty reason; NULL if it can.
static const char *objection(const c_expr *e, const c_type *to)
{
    const c_type *from = e->type;
    if (to->kind != TYPE_POINTER) {
        bool fits = to->kind == TYPE_BOOL ? is_scalar(from)
                    : is_arithmetic(to)   ? is_arithmetic(from)
                                          : to->kind == TYPE_RECORD && tw_type_matches(from, to);
        return fits ? NULL : "";
    }
    if (is_null(e))
        return NULL;
    if (from->kind != TYPE_POINTER)
        return is_integer(from) ? "; an integer cannot become a pointer in a kernel" : "";
    return point_alike(from->base, to->base) || from->base->kind == TYPE_VOID || to->base->kind == TYPE_VOID ? NULL
                                                                                                             : "";
}

c_expr *tw_expr_coerce(parser *p, c_expr *e, const c_type *type, const char *what)
{
    e = tw_expr_value(p, e);
    const char *reason = objection(e, type);
    if (reason)
        REFUSE(p, e->where, "%s wants '%s', got '%s'%s", what, TYPE_NAME(p, tw_type_qualify(p->scratch, type, 0)),
               TYPE_NAME(p, e->type), reason);
    return tw_expr_convert(p, e, type);
}

static c_expr *cast_to_pointer(parser *p, c_expr *e, const c_type *type, tw_location where)
{
    if (is_null(e))
        return tw_expr_convert(p, e, type);
    if (is_integer(e->type))
        REFUSE(p, where, "an integer cannot be cast to a pointer in a kernel; pass a buffer and index it");
    const c_variable *source = e->kind == EXPR_LOAD ? tw_expr_root(e->operands[0]) : NULL;
    if (source && source->param && !source->is_assigned && tw_type_holds_pointers(type->base))
        REFUSE(p, where, "a buffer cannot hold pointers; keep indices in '%s' instead", source->name);
    return convert_pointer(p, e, type, tw_type_has_variable_size(type->base));
}

c_expr *tw_expr_cast(parser *p, c_expr *e, const c_type *type, tw_location where)
{
    e = tw_expr_value(p, e);
    type = tw_type_qualify(p->arena, type, 0);
    bool has_pointer = type->kind == TYPE_POINTER || e->type->kind == TYPE_POINTER;
    bool converts =
        is_scalar(type) && is_scalar(e->type) && !(has_pointer && (is_floating(type) || is_floating(e->type)));
    if (!converts && type->kind != TYPE_VOID && !(type->kind == TYPE_RECORD && tw_type_matches(type, e->type)))
        REFUSE(p, where, "'%s' cannot be cast to '%s'", TYPE_NAME(p, e->type), TYPE_NAME(p, type));
    c_expr *result;
    if (type->kind == TYPE_POINTER)
        result = cast_to_pointer(p, e, type, where);
    else if (has_pointer)
        result = tw_expr_convert(p, e, type);
    else // a node even where the types agree, since a cast keeps a product from fusing
        result = tw_expr_fold(wrap(p, EXPR_CONVERT, type, e));
    result->where = where;
    return result;
}
