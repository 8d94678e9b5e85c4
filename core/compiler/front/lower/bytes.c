// memcpy and memset. They check their whole range first, and then move the widest units that their arguments' types
// allow.
#include "compiler/front/lower/lower.h"

enum { UNROLLED_UNITS = 32 };

// The destination or the source.
typedef struct {
    const c_pointer *bytes; // as void *
    const c_type *element;  // what the argument pointed to before that
    c_place *place;
} side;

typedef struct {
    side to, from; // memset has no `from`
    ir_inst *fill; // but a byte, repeated to fill 64 bits
    ir_inst *size;
} transfer;

static side lower_side(lowerer *l, const c_expr *argument)
{
    const c_expr *typed = argument->kind == EXPR_REINTERPRET ? argument->operands[0] : argument;
    const c_pointer *bytes = tw_lower_value(l, argument).pointer;
    TW_PUSH(l->scratch, l->dense, bytes->parts[PART_OBJECT]);
    return (side){.bytes = bytes, .element = tw_type_element(typed->type->base)};
}

// Reports the first element that is out of bounds. No bytes are within any bounds.
static void check_range(lowerer *l, side *s, ir_inst *size, bool writes)
{
    ir_inst *const *parts = s->bytes->parts, *object = parts[PART_OBJECT], *is_empty = op_const(l, IR_EQ, size, 0);
    ir_inst *index = parts[PART_INDEX], *length = parts[PART_LENGTH];
    tw_lower_check(l, TW_SITE_BOUNDS, NULL, tw_lower_op(l, IR_OR, is_empty, parts[PART_VALID]), parts[PART_OUTER_INDEX],
                   parts[PART_OUTER_LENGTH], object);
    ir_inst *starts_within = tw_lower_op(l, IR_ULE, index, length);
    ir_inst *ends_within = tw_lower_op(l, IR_ULE, size, tw_lower_op(l, IR_SUB, length, index));
    ir_inst *holds = tw_lower_op(l, IR_OR, is_empty, tw_lower_op(l, IR_AND, starts_within, ends_within));
    int64_t unit = tw_type_size(s->element);
    tw_lower_check(l, TW_SITE_BOUNDS, NULL, holds,
                   op_const(l, IR_DIV, tw_lower_select(l, starts_within, length, index), unit),
                   op_const(l, IR_DIV, length, unit), object);
    if (writes)
        tw_lower_check(l, TW_SITE_BOUNDS, NULL, tw_lower_op(l, IR_OR, is_empty, parts[PART_WRITABLE]), NULL, NULL,
                       object);
    s->place = tw_place_of_object(l, object, tw_type_basic(TYPE_UCHAR));
    s->place->offset = tw_pointer_offset(l, s->bytes);
}

static uint32_t side_align(const side *s)
{
    return s->bytes ? align_at(tw_type_align(s->element), sizeof(uint64_t)) : 1;
}

// The unit at `offset`. It is a float where the memory holds those, so that it can stay in the same register.
static c_place *unit_at(lowerer *l, const side *s, ir_inst *offset, uint32_t size, bool is_aligned)
{
    static const c_type_kind kinds[] = {[1] = TYPE_UCHAR, [2] = TYPE_USHORT, [4] = TYPE_UINT, [8] = TYPE_ULONG};
    bool is_float = is_floating(s->element) && tw_type_size(s->element) == size;
    c_place *place = tw_place_within(l, s->place, 0, tw_type_basic(is_float ? s->element->kind : kinds[size]));
    place->offset = tw_lower_op(l, IR_ADD, place->offset, offset);
    place->align = is_aligned ? align_at(side_align(s), size) : 1;
    return place;
}

static void move_unit(lowerer *l, const transfer *t, ir_inst *offset, uint32_t size, bool is_aligned)
{
    c_place *to = unit_at(l, &t->to, offset, size, is_aligned);
    ir_inst *value = t->fill ? tw_ir_resize(l->b, size == 8 ? IR_I64 : IR_I32, t->fill)
                             : tw_lower_load_number(l, unit_at(l, &t->from, offset, size, is_aligned));
    if (value->type != tw_type_in_ir(to->type))
        value = tw_ir_convert(l->b, IR_BITCAST, tw_type_in_ir(to->type), value);
    tw_lower_store_number(l, to, value);
}

static void move_units(lowerer *l, const transfer *t, ir_inst *start, ir_inst *count, uint32_t size, bool is_aligned)
{
    if (count->op == IR_CONST && count->imm <= (is_aligned ? UNROLLED_UNITS : 0)) {
        for (uint64_t i = 0; i < count->imm; i++)
            move_unit(l, t, op_const(l, IR_ADD, start, (int64_t)(i * size)), size, is_aligned);
        return;
    }
    c_counter counter = tw_lower_open_count(l, count);
    move_unit(l, t, add_scaled(l, start, counter.index, long_const(l, size)), size, is_aligned);
    tw_lower_close_count(l, counter);
}

static void move_aligned(lowerer *l, const transfer *t)
{
    uint32_t unit = side_align(&t->to) > side_align(&t->from) ? side_align(&t->to) : side_align(&t->from);
    move_units(l, t, long_const(l, 0), op_const(l, IR_SHR, t->size, __builtin_ctz(unit)), unit, true);
    move_units(l, t, op_const(l, IR_AND, t->size, -(int64_t)unit), op_const(l, IR_AND, t->size, unit - 1), 1, true);
}

static void move_all(lowerer *l, const transfer *t)
{
    ir_inst *is_aligned = bool_const(l, true);
    const side *sides[] = {&t->to, &t->from};
    for (size_t i = 0; i < TW_COUNT(sides); i++)
        if (side_align(sides[i]) > 1)
            is_aligned = tw_lower_op(l, IR_AND, is_aligned, sides[i]->bytes->parts[PART_ALIGNED]);
    if (ir_is_const(is_aligned, true)) {
        move_aligned(l, t);
        return;
    }
    tw_ir_open_if(l->b, is_aligned);
    move_aligned(l, t);
    tw_ir_else(l->b);
    move_units(l, t, long_const(l, 0), t->size, 1, false);
    tw_ir_close(l->b);
}

c_value tw_lower_memcpy(lowerer *l, const c_expr *call)
{
    transfer *t = TW_NEW(l->scratch, transfer);
    t->to = lower_side(l, call->operands[0]);
    if (call->builtin->kind == BUILTIN_MEMCPY) {
        t->from = lower_side(l, call->operands[1]);
    } else {
        ir_inst *byte = op_const(l, IR_AND, tw_lower_value(l, call->operands[1]).number, UINT8_MAX);
        t->fill = op_const(l, IR_MUL, tw_ir_resize(l->b, IR_I64, byte), INT64_C(0x0101010101010101));
    }
    t->size = tw_lower_value(l, call->operands[2]).number;
    tw_lower_locate(l, call->where);
    if (!t->fill)
        check_range(l, &t->from, t->size, false);
    check_range(l, &t->to, t->size, true);
    if (!ir_is_const(t->to.bytes->parts[PART_WRITABLE], false)) {
        move_all(l, t);
        tw_shadow_transfer(l, t->to.place, t->from.place, t->size);
    }
    return (c_value){.pointer = t->to.bytes};
}
