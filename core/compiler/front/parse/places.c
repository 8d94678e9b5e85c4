// The typing rules of places, of their addresses, and of assignment.
#include "compiler/front/parse/parser.h"

static c_expr *new_place(parser *p, c_expr_kind kind, const c_type *type, c_expr *base, c_expr *index)
{
    c_expr *e = tw_expr_new(p, kind, type, base->where, index ? 2 : 1, (c_expr *[]){base, index});
    e->is_lvalue = kind == EXPR_DEREF || base->is_lvalue;
    return e;
}

c_expr *tw_expr_variable(parser *p, c_variable *variable, tw_location where)
{
    c_expr *e = tw_expr_new(p, EXPR_VARIABLE, variable->type, where, 0, NULL);
    e->is_lvalue = true;
    e->variable = variable;
    if (p->unevaluated)
        return e;
    if (variable->is_extern)
        tw_parse_require_const(p, variable->name, variable->type, where);
    variable->is_used = true;
    variable->needs_zero |= variable->is_initializing;
    if (variable->storage == STORAGE_SHARED)
        tw_parse_note_group_use(p, "TW_SHARED", where);
    return e;
}

c_expr *tw_expr_deref(parser *p, c_expr *e, tw_location where)
{
    e = tw_expr_value(p, e);
    if (e->type->kind != TYPE_POINTER)
        REFUSE(p, where, "expected a pointer, got '%s'", TYPE_NAME(p, e->type));
    c_expr *place = new_place(p, EXPR_DEREF, e->type->base, e, NULL);
    place->where = where;
    return place;
}

static bool is_array(const c_expr *e)
{
    return e->kind != EXPR_FUNCTION && e->type->kind == TYPE_ARRAY;
}

c_expr *tw_expr_subscript(parser *p, c_expr *e, c_expr *index)
{
    if (is_array(index) && !is_array(e))
        return tw_expr_subscript(p, index, e);
    // An array of open length has no dimension to check against, so its pointer's bounds apply.
    bool has_dimension = is_array(e) && tw_type_is_complete(e->type);
    e = has_dimension ? e : tw_expr_value(p, e);
    index = tw_expr_value(p, index);
    if (!has_dimension && e->type->kind != TYPE_POINTER && index->type->kind != TYPE_POINTER)
        REFUSE(p, e->where, "'%s' is no array or pointer, so it takes no subscript", TYPE_NAME(p, e->type));
    if (!is_integer(index->type) && !is_integer(e->type))
        REFUSE(p, index->where, "a subscript must be an integer, not '%s'", TYPE_NAME(p, index->type));
    if (!has_dimension)
        return tw_expr_deref(p, tw_expr_binary(p, "+", e, index, e->where), e->where);
    return new_place(p, EXPR_ELEMENT, e->type->base, e, tw_expr_convert(p, index, tw_type_basic(TYPE_LONG)));
}

c_expr *tw_expr_member(parser *p, c_expr *e, const tw_token *name)
{
    if (e->kind == EXPR_FUNCTION)
        e = tw_expr_value(p, e);
    do {
        const c_member *member = tw_parse_member(p, e->type, name);
        unsigned qualifiers = tw_type_qualifiers(e->type) | tw_type_qualifiers(member->type);
        e = new_place(p, EXPR_MEMBER, tw_type_qualify(p->arena, member->type, qualifiers), e, NULL);
        e->member = member;
    } while (!e->member->name);
    return e;
}

c_variable *tw_expr_root(const c_expr *e)
{
    while (e->kind == EXPR_ELEMENT || e->kind == EXPR_MEMBER)
        e = e->operands[0];
    return e->kind == EXPR_VARIABLE || e->kind == EXPR_LITERAL ? e->variable : NULL;
}

const c_member *tw_expr_bit_field(const c_expr *e)
{
    if (e->kind == EXPR_LOAD || (e->kind >= EXPR_ASSIGN && e->kind <= EXPR_POSTFIX))
        e = e->operands[0];
    if (e->kind == EXPR_OLD)
        return e->member;
    return e->kind == EXPR_MEMBER && e->member->is_bit_field ? e->member : NULL;
}

static void note_address(parser *p, const c_expr *place)
{
    c_variable *variable = tw_expr_root(place);
    if (variable) {
        variable->addresses++;
        variable->const_addresses += is_const(place->type);
        p->syntax->exposes_literals |= variable->storage == STORAGE_STATIC && !is_const(place->type);
    }
    // A pointer to a member may move on to the member's neighbours.
    const c_expr *outer = place;
    while (outer->kind == EXPR_ELEMENT)
        outer = outer->operands[0];
    if (outer->kind == EXPR_MEMBER) {
        p->syntax->reinterprets = true;
        p->syntax->puns_pointers |= tw_type_holds_pointers(place->type);
    }
}

c_expr *tw_expr_address(parser *p, c_expr_kind kind, c_expr *e, tw_location where)
{
    if (e->kind == EXPR_FUNCTION)
        e = tw_expr_value(p, e);
    if (kind == EXPR_ADDRESS && !e->is_lvalue)
        REFUSE(p, where, "this value is not in memory, so it has no address");
    if (tw_expr_bit_field(e))
        REFUSE(p, where, "a bit-field has no address");
    if (!p->unevaluated)
        note_address(p, e);
    const c_type *type = tw_parse_pointer_to(p, kind == EXPR_DECAY ? e->type->base : e->type, where);
    return tw_expr_new(p, kind, type, where, 1, &e);
}

static void require_writable(parser *p, const c_expr *target, tw_location where)
{
    if (!target->is_lvalue)
        REFUSE(p, where, "this is not something that can be assigned to");
    if (target->type->kind == TYPE_ARRAY)
        REFUSE(p, where, "an array cannot be assigned to; use a loop or memcpy");
    tw_parse_require_complete(p, target->type, where);
    c_variable *variable = tw_expr_root(target);
    if (is_const(target->type) || (target->type->record && target->type->record->has_const_member) ||
        (variable && variable->storage == STORAGE_STATIC)) {
        if (variable)
            REFUSE(p, where, "'%s' is read-only here, so it cannot be assigned to", variable->name);
        REFUSE(p, where, "this '%s' is read-only, so it cannot be assigned to", TYPE_NAME(p, target->type));
    }
    if (variable && !p->unevaluated)
        variable->is_assigned = true;
}

c_expr *tw_expr_assign(parser *p, c_expr *target, const char *op, c_expr *value, tw_location where)
{
    require_writable(p, target, where);
    const c_type *type = tw_type_qualify(p->arena, target->type, 0);
    if (op) {
        c_expr *old = tw_expr_new(p, EXPR_OLD, type, target->where, 0, NULL);
        old->member = tw_expr_bit_field(target);
        value = tw_expr_binary(p, op, old, value, where);
    }
    value = tw_expr_coerce(p, value, type, "the assignment");
    return tw_expr_new(p, op ? EXPR_UPDATE : EXPR_ASSIGN, type, target->where, 2, (c_expr *[]){target, value});
}

c_expr *tw_expr_count(parser *p, const c_type *array, tw_location where)
{
    if (!array->length)
        return tw_expr_integer(p, TYPE_LONG, array->count, where);
    c_expr *e = tw_expr_new(p, EXPR_COUNT, tw_type_basic(TYPE_LONG), where, 0, NULL);
    e->measured = array;
    return e;
}

c_expr *tw_expr_size(parser *p, const c_type *type, tw_location where)
{
    if (!tw_type_has_variable_size(type))
        return tw_expr_integer(p, TYPE_ULONG, tw_type_size(type), where);
    return tw_expr_binary(p, "*", tw_expr_count(p, type, where), tw_expr_size(p, type->base, where), where);
}
