// Lvalues: where they lie, and the checks that come before an access.
#include "compiler/front/lower/lower.h"

struct c_check {
    tw_site_kind kind;
    const char *name;
    ir_inst *holds, *index, *length;
    const c_check *earlier;
};

static void defer_check(lowerer *l, c_place *place, c_check check)
{
    if (ir_is_const(check.holds, true))
        return;
    check.earlier = place->checks;
    place->checks = tw_arena_copy(l->scratch, &check, sizeof check);
}

static void emit_checks(lowerer *l, const c_check *check, ir_inst *object)
{
    if (!check)
        return;
    emit_checks(l, check->earlier, object);
    tw_lower_check(l, check->kind, check->name, check->holds, check->index, check->length, object);
}

c_place *tw_place_of_object(lowerer *l, ir_inst *object, const c_type *type)
{
    c_place *place = TW_NEW(l->scratch, c_place);
    *place = (c_place){.type = type,
                       .object = object,
                       .offset = long_const(l, 0),
                       .writable = bool_const(l, true),
                       .align = tw_type_align(type),
                       .where = l->b->where};
    return place;
}

c_place *tw_place_within(lowerer *l, const c_place *place, int64_t offset, const c_type *type)
{
    c_place *part = tw_arena_copy(l->scratch, place, sizeof *place);
    part->type = type;
    part->offset = op_const(l, IR_ADD, place->offset, offset);
    part->align = align_at(place->align, offset);
    part->dims = NULL;
    return part;
}

// A pointer that counts bytes needs room for a whole element, and reports in elements.
static c_check bounds_check(lowerer *l, const c_pointer *p)
{
    ir_inst *index = p->parts[PART_INDEX], *length = p->parts[PART_LENGTH], *step = p->parts[PART_STEP];
    if (ir_is_const(step, 1))
        return (c_check){.holds = tw_lower_op(l, IR_ULT, index, length), .index = index, .length = length};
    ir_inst *slack = op_const(l, IR_SUB, step, 1);
    ir_inst *room = op_const(l, IR_MAX, tw_lower_op(l, IR_SUB, length, slack), 0);
    ir_inst *limit = tw_lower_select(l, op_const(l, IR_EQ, step, 1), length, room);
    ir_inst *rounded_down =
        tw_lower_op(l, IR_SUB, index, tw_lower_op(l, IR_AND, op_const(l, IR_SAR, index, 63), slack));
    return (c_check){.holds = tw_lower_op(l, IR_ULT, index, limit),
                     .index = tw_lower_op(l, IR_DIV, rounded_down, step),
                     .length = tw_lower_op(l, IR_DIV, length, step)};
}

c_place *tw_place_through(lowerer *l, const c_pointer *p, const c_type *type)
{
    c_place *place = tw_place_of_object(l, p->parts[PART_OBJECT], type);
    place->offset = tw_pointer_offset(l, p);
    place->writable = p->parts[PART_WRITABLE];
    place->align = tw_type_align(p->element);
    place->dims = p->parts + PART_DIMS;
    defer_check(l, place,
                (c_check){.holds = p->parts[PART_VALID],
                          .index = p->parts[PART_OUTER_INDEX],
                          .length = p->parts[PART_OUTER_LENGTH]});
    c_check check = bounds_check(l, p);
    defer_check(l, place, check);
    if (place->align > 1 && !ir_is_const(p->parts[PART_ALIGNED], true)) {
        ir_inst *low_bits = op_const(l, IR_AND, tw_pointer_address(l, p), place->align - 1);
        check.kind = TW_SITE_ALIGN;
        check.holds = tw_lower_op(l, IR_OR, p->parts[PART_ALIGNED], op_const(l, IR_EQ, low_bits, 0));
        defer_check(l, place, check);
    }
    return place;
}

void tw_place_require_alignment(lowerer *l, c_place *place, uint32_t align)
{
    if (place->align >= align)
        return;
    ir_inst *address = tw_lower_op(l, IR_ADD, tw_ir_unary(l->b, IR_ADDRESS, place->object), place->offset);
    ir_inst *holds = op_const(l, IR_EQ, op_const(l, IR_AND, address, align - 1), 0);
    defer_check(l, place, (c_check){.kind = TW_SITE_ALIGN, .holds = holds});
    place->align = align;
}

// The member that an array is, or is a row of; else NULL, so that a fault names the object.
static const char *array_name(const c_expr *array)
{
    while (array->kind == EXPR_ELEMENT)
        array = array->operands[0];
    return array->kind == EXPR_MEMBER ? array->member->name : NULL;
}

static c_place *lower_element(lowerer *l, const c_expr *e)
{
    c_place *place = tw_lower_place(l, e->operands[0]);
    ir_inst *index = tw_lower_value(l, e->operands[1]).number;
    ir_inst *length = place->dims ? place->dims[0] : long_const(l, place->type->count);
    ir_inst *stride = place->dims ? place->dims[1] : long_const(l, tw_type_size(e->type));
    ir_inst *holds = tw_lower_op(l, IR_ULT, index, length);
    defer_check(l, place, (c_check){.name = array_name(e), .holds = holds, .index = index, .length = length});
    place->type = e->type;
    place->offset = add_scaled(l, place->offset, index, stride);
    place->align = align_at(place->align, tw_type_align(tw_type_element(e->type)));
    place->dims = place->dims ? place->dims + 2 : NULL;
    return place;
}

static c_place *lower_member(lowerer *l, const c_expr *e)
{
    c_place *place = tw_place_within(l, tw_lower_place(l, e->operands[0]), e->member->offset, e->type);
    place->bit_field = e->member->is_bit_field ? e->member : NULL;
    return place;
}

static c_home *home_of(lowerer *l, const c_expr *e)
{
    if (e->kind == EXPR_LITERAL)
        tw_lower_declare(l, e->variable);
    if (e->kind == EXPR_LITERAL || e->kind == EXPR_VARIABLE)
        return tw_lower_home(l, e->variable);
    // A struct that is no lvalue. What follows may change the place that it came from, so it gets one of its own.
    c_value value = tw_lower_value(l, e);
    c_home *home = tw_lower_temporary(l, e->type);
    tw_home_write(l, home, e->type, value);
    return home;
}

c_place *tw_lower_place(lowerer *l, const c_expr *e)
{
    c_place *place;
    tw_lower_descend(l);
    if (e->kind == EXPR_ELEMENT) {
        place = lower_element(l, e);
    } else if (e->kind == EXPR_MEMBER) {
        place = lower_member(l, e);
    } else {
        place = e->kind == EXPR_DEREF ? tw_place_through(l, tw_lower_value(l, e->operands[0]).pointer, e->type)
                                      : tw_home_place(l, home_of(l, e), e->type);
        tw_lower_locate(l, e->where);
        place->where = l->b->where;
    }
    tw_lower_ascend(l);
    return place;
}

const c_pointer *tw_lower_address(lowerer *l, const c_expr *e)
{
    const c_pointer *p;
    tw_lower_descend(l);
    if (e->kind == EXPR_DEREF) {
        p = tw_lower_value(l, e->operands[0]).pointer;
    } else if (e->kind == EXPR_ELEMENT) {
        p = tw_pointer_decay(l, tw_lower_address(l, e->operands[0]));
        p = tw_pointer_add(l, p, tw_lower_value(l, e->operands[1]).number);
    } else if (e->kind == EXPR_MEMBER) {
        p = tw_pointer_to_member(l, tw_lower_address(l, e->operands[0]), e->member);
    } else {
        p = home_of(l, e)->value.pointer;
    }
    tw_lower_ascend(l);
    return p;
}

void tw_place_reach(lowerer *l, c_place *place, bool writes)
{
    tw_lower_locate(l, place->where);
    emit_checks(l, place->checks, place->object);
    place->checks = NULL;
    // Read-only memory has no element that can be written.
    if (writes)
        tw_lower_check(l, TW_SITE_BOUNDS, NULL, place->writable, NULL, NULL, place->object);
}

c_value tw_place_read(lowerer *l, c_place *place)
{
    if (place->variable)
        return tw_home_read(l, place->variable, place->type);
    tw_place_reach(l, place, false);
    if (place->type->kind == TYPE_RECORD)
        return (c_value){.record = place};
    if (place->type->kind == TYPE_POINTER)
        return (c_value){.pointer = tw_shadow_load(l, place)};
    return (c_value){.number = tw_lower_load_number(l, place)};
}

c_value tw_place_write(lowerer *l, c_place *place, c_value value)
{
    if (place->variable) {
        tw_home_write(l, place->variable, place->type, value);
        return value;
    }
    tw_place_reach(l, place, true);
    if (ir_is_const(place->writable, false))
        return value;
    if (place->type->kind == TYPE_RECORD)
        tw_lower_copy(l, place, value.record);
    else if (place->type->kind == TYPE_POINTER)
        tw_shadow_store(l, place, value.pointer);
    else
        value.number = tw_lower_store_number(l, place, value.number);
    return place->type->kind == TYPE_RECORD ? (c_value){.record = place} : value;
}
