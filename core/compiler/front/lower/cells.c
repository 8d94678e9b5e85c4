// Loads and stores of numbers. Every access is naturally aligned, so a packed member or a bit-field moves in pieces.
#include "compiler/front/lower/lower.h"

// Some aligned bytes of a place, and the bits of its value that lie in them.
typedef struct {
    int64_t offset;
    uint32_t size;
    uint32_t low, width; // of those bits, in the piece
    uint32_t from;       // the first of them, in the value
} piece;

static uint32_t value_width(const c_place *place)
{
    return place->bit_field ? place->bit_field->bit_width : 8 * (uint32_t)tw_type_size(place->type);
}

// Moves on to the next piece; start from a zeroed one. The pieces touch no byte that the value does not.
static bool next_piece(const c_place *place, piece *p)
{
    p->offset += p->size;
    p->from += p->width;
    p->low = p->offset == 0 && place->bit_field ? place->bit_field->bit_offset : 0;
    uint32_t left = value_width(place) - p->from;
    if (left == 0)
        return false;
    p->size = align_at(align_at(place->align, p->offset), sizeof(uint32_t));
    while (8 * p->size >= p->low + left + 8)
        p->size /= 2;
    p->width = left < 8 * p->size - p->low ? left : 8 * p->size - p->low;
    return true;
}

static ir_access access_of(ir_cell cell)
{
    return (ir_access){.cell = cell, .scale = 1};
}

static ir_cell piece_cell(const piece *p)
{
    return p->size == 1 ? IR_CELL_U8 : p->size == 2 ? IR_CELL_U16 : IR_CELL_I32;
}

static ir_inst *load_cell(lowerer *l, const c_place *place, int64_t offset, ir_cell cell)
{
    return tw_ir_load(l->b, access_of(cell), place->object, op_const(l, IR_ADD, place->offset, offset));
}

static int64_t low_mask(uint32_t width)
{
    return width < 64 ? (int64_t)(((uint64_t)1 << width) - 1) : -1;
}

// The low `width` bits of an integer, as a value of the place's type.
static ir_inst *from_bits(lowerer *l, const c_place *place, ir_inst *bits)
{
    if (place->type->kind == TYPE_BOOL)
        return op_const(l, IR_NE, bits, 0);
    if (is_floating(place->type))
        return tw_ir_convert(l->b, IR_BITCAST, tw_type_in_ir(place->type), bits);
    int64_t spare = (ir_is_wide(bits->type) ? 64 : 32) - (int64_t)value_width(place);
    if (tw_type_is_unsigned(place->type))
        return spare ? op_const(l, IR_AND, bits, low_mask(value_width(place))) : bits;
    return op_const(l, IR_SAR, op_const(l, IR_SHL, bits, spare), spare);
}

static bool is_whole(const c_place *place)
{
    return !place->bit_field && place->align >= tw_type_size(place->type);
}

// So that a table may give an array its length.
static ir_inst *read_table(lowerer *l, const c_place *place)
{
    const tw_object *object = known_object(l, place->object);
    if (!object || object->space != TW_SPACE_TABLE || place->offset->op != IR_CONST || place->bit_field ||
        place->offset->imm >= object->size || object->size - place->offset->imm < (size_t)tw_type_size(place->type))
        return NULL;
    const char *bytes = (const char *)object->data + place->offset->imm;
    return tw_ir_const(l->b, tw_type_in_ir(place->type), tw_constant_read(place->type, bytes));
}

ir_inst *tw_lower_load_number(lowerer *l, const c_place *place)
{
    ir_inst *constant = read_table(l, place);
    if (constant)
        return constant;
    if (is_whole(place)) {
        ir_inst *number = load_cell(l, place, 0, tw_type_cell(place->type));
        return place->type->kind == TYPE_BOOL ? from_bits(l, place, number) : number;
    }
    bool is_wide = ir_is_wide(tw_type_in_ir(place->type));
    ir_inst *bits = tw_ir_int(l->b, is_wide ? IR_I64 : IR_I32, 0);
    for (piece p = {0}; next_piece(place, &p);) {
        ir_inst *part = op_const(l, IR_SHR, load_cell(l, place, p.offset, piece_cell(&p)), p.low);
        if (p.low + p.width < 8 * p.size)
            part = op_const(l, IR_AND, part, low_mask(p.width));
        part = is_wide ? tw_ir_convert(l->b, IR_ZEXT, IR_I64, part) : part;
        bits = tw_lower_op(l, IR_OR, bits, op_const(l, IR_SHL, part, p.from));
    }
    return from_bits(l, place, bits);
}

ir_inst *tw_lower_store_number(lowerer *l, const c_place *place, ir_inst *number)
{
    ir_inst *bits = number;
    if (place->type->kind == TYPE_BOOL)
        bits = tw_lower_convert(l, number, place->type, tw_type_basic(TYPE_INT));
    if (is_whole(place)) {
        tw_ir_store(l->b, access_of(tw_type_cell(place->type)), place->object, place->offset, bits);
        return number;
    }
    if (is_floating(place->type))
        bits = tw_ir_convert(l->b, IR_BITCAST, ir_is_wide(number->type) ? IR_I64 : IR_I32, number);
    for (piece p = {0}; next_piece(place, &p);) {
        ir_inst *part = op_const(l, IR_SHL, tw_ir_resize(l->b, IR_I32, op_const(l, IR_SHR, bits, p.from)), p.low);
        if (p.width < 8 * p.size) {
            int64_t mask = low_mask(p.low + p.width) & ~low_mask(p.low);
            ir_inst *others = op_const(l, IR_AND, load_cell(l, place, p.offset, piece_cell(&p)), ~mask);
            part = tw_lower_op(l, IR_OR, others, op_const(l, IR_AND, part, mask));
        }
        tw_ir_store(l->b, access_of(piece_cell(&p)), place->object, op_const(l, IR_ADD, place->offset, p.offset), part);
    }
    return place->bit_field ? from_bits(l, place, bits) : number;
}
