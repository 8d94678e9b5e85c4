// Pointers in private memory. Their eight bytes there hold only an address, for whoever reads them as bytes. Their
// parts lie in a slot of the object's shadow, which nothing but these functions can reach, so no program can forge one.
#include "compiler/front/lower/lower.h"

// A slot has a word for each part, and last a tag that tells what the pointer points to. To need fewer of them, a
// pointer that is not valid is stored as one of no length. Its step is stored less one, so that a slot of zeros is
// null.
enum { WORD = 8 };

static uint32_t tag_word(const lowerer *l)
{
    return part_count(l->syntax->pointee_rank);
}

static bool is_stored(const lowerer *l, uint32_t rank, uint32_t part)
{
    return part != PART_VALID && part != PART_OUTER_INDEX && part != PART_OUTER_LENGTH &&
           tw_lower_part_varies(l, rank, part);
}

int64_t tw_shadow_size(const lowerer *l, int64_t size)
{
    return round_up(size, POINTER_SIZE) / POINTER_SIZE * (tag_word(l) + 1) * WORD;
}

typedef struct {
    ir_inst *shadow, *offset;
} slot;

static ir_inst *shadow_of(lowerer *l, ir_inst *object)
{
    const tw_object *known = known_object(l, object);
    return known ? tw_ir_int(l->b, IR_OBJ, known->shadow) : tw_ir_unary(l->b, IR_SHADOW, object);
}

static slot slot_at(lowerer *l, ir_inst *shadow, ir_inst *offset)
{
    return (slot){shadow, op_const(l, IR_MUL, offset, tw_shadow_size(l, POINTER_SIZE) / POINTER_SIZE)};
}

static ir_inst *exists(lowerer *l, ir_inst *shadow)
{
    return op_const(l, IR_NE, shadow, IR_NULL_OBJECT);
}

static ir_access word_access(uint32_t word)
{
    return (ir_access){.cell = tw_ir_type_cell(part_type(word)), .scale = 1};
}

static ir_inst *load_word(lowerer *l, slot s, uint32_t word)
{
    ir_inst *value = tw_ir_load(l->b, word_access(word), s.shadow, op_const(l, IR_ADD, s.offset, word * WORD));
    return part_type(word) == IR_BOOL ? op_const(l, IR_NE, value, 0) : value;
}

static void store_word(lowerer *l, slot s, uint32_t word, ir_inst *value)
{
    if (value->type == IR_BOOL)
        value = tw_lower_convert(l, value, tw_type_basic(TYPE_BOOL), tw_type_basic(TYPE_INT));
    tw_ir_store(l->b, word_access(word), s.shadow, op_const(l, IR_ADD, s.offset, word * WORD), value);
}

// All that the safety of following a pointer takes from its type.
static ir_inst *tag_of(lowerer *l, const c_pointer *p)
{
    return long_const(l, tw_type_size(p->element) << 32 | tw_type_align(p->element) << 8 | p->rank);
}

// The slot of a pointer that is read or written. Its shadow is NULL if the access is sure to fault.
static slot reach_slot(lowerer *l, const c_place *place)
{
    const tw_object *object = known_object(l, place->object);
    if (object && object->space == TW_SPACE_NULL)
        return (slot){0};
    if (object && !object->shadow)
        REFUSE(l, "'%s' cannot hold a pointer: only private variables that are declared to can", object->name);
    ir_inst *shadow = shadow_of(l, place->object);
    if (l->syntax->puns_pointers)
        tw_lower_check(l, TW_SITE_BOUNDS, NULL, exists(l, shadow), NULL, NULL, place->object);
    return slot_at(l, shadow, place->offset);
}

const c_pointer *tw_shadow_load(lowerer *l, const c_place *place)
{
    c_pointer *p = tw_pointer_new(l, place->type->base);
    slot s = reach_slot(l, place);
    if (!s.shadow)
        return p;
    for (uint32_t part = 0; part < part_count(p->rank); part++)
        if (is_stored(l, p->rank, part))
            p->parts[part] = part == PART_STEP ? op_const(l, IR_ADD, load_word(l, s, part), 1) : load_word(l, s, part);
    if (l->syntax->puns_pointers)
        p->parts[PART_VALID] = tw_lower_op(l, IR_EQ, load_word(l, s, tag_word(l)), tag_of(l, p));
    return p;
}

static ir_inst *stored_form(lowerer *l, const c_pointer *p, uint32_t part)
{
    if (part == PART_LENGTH)
        return tw_lower_select(l, p->parts[PART_VALID], p->parts[part], long_const(l, 0));
    return part == PART_STEP ? op_const(l, IR_SUB, p->parts[part], 1) : p->parts[part];
}

void tw_shadow_store(lowerer *l, const c_place *place, const c_pointer *p)
{
    slot s = reach_slot(l, place);
    if (!s.shadow)
        return;
    for (uint32_t part = 0; part < part_count(p->rank); part++)
        if (is_stored(l, p->rank, part))
            store_word(l, s, part, stored_form(l, p, part));
    if (l->syntax->puns_pointers) {
        store_word(l, s, tag_word(l), tag_of(l, p));
        tw_ir_store(l->b, (ir_access){.cell = IR_CELL_I64, .scale = 1}, place->object, place->offset,
                    tw_pointer_address(l, p));
    }
}

static void fill_slot(lowerer *l, slot to, const slot *from)
{
    for (uint32_t word = 0; word <= tag_word(l); word++)
        if (is_stored(l, l->syntax->pointee_rank, word))
            store_word(l, to, word, from ? load_word(l, *from, word) : tw_ir_int(l->b, part_type(word), 0));
}

// Fills the slot of the pointer at `offset` of the destination.
static void transfer_slot(lowerer *l, const c_place *to, const c_place *from, ir_inst *size, ir_inst *offset)
{
    slot target = slot_at(l, shadow_of(l, to->object), offset);
    ir_inst *source = from ? shadow_of(l, from->object) : NULL;
    if (!source || ir_is_const(source, IR_NULL_OBJECT)) {
        fill_slot(l, target, NULL);
        return;
    }
    ir_inst *distance = tw_lower_op(l, IR_SUB, offset, to->offset);
    ir_inst *source_offset = tw_lower_op(l, IR_ADD, from->offset, distance);
    ir_inst *conditions[] = {tw_lower_op(l, IR_LE, long_const(l, 0), distance),
                             tw_lower_op(l, IR_LE, op_const(l, IR_ADD, distance, POINTER_SIZE), size),
                             op_const(l, IR_EQ, op_const(l, IR_AND, source_offset, POINTER_SIZE - 1), 0)};
    ir_inst *moves = exists(l, source);
    for (size_t i = 0; i < TW_COUNT(conditions); i++)
        moves = tw_lower_op(l, IR_AND, moves, conditions[i]);
    slot source_slot = slot_at(l, source, source_offset);
    tw_ir_open_if(l->b, moves);
    fill_slot(l, target, &source_slot);
    tw_ir_else(l->b);
    fill_slot(l, target, NULL);
    tw_ir_close(l->b);
}

void tw_shadow_transfer(lowerer *l, const c_place *to, const c_place *from, ir_inst *size)
{
    if (!l->syntax->puns_pointers)
        return;
    ir_inst *applies = tw_lower_op(l, IR_AND, exists(l, shadow_of(l, to->object)), op_const(l, IR_NE, size, 0));
    if (ir_is_const(applies, false))
        return;
    tw_ir_open_if(l->b, applies);
    ir_inst *start = op_const(l, IR_AND, to->offset, -POINTER_SIZE);
    ir_inst *end = op_const(l, IR_ADD, tw_lower_op(l, IR_ADD, to->offset, size), POINTER_SIZE - 1);
    c_counter counter = tw_lower_open_count(l, op_const(l, IR_DIV, tw_lower_op(l, IR_SUB, end, start), POINTER_SIZE));
    transfer_slot(l, to, from, size, add_scaled(l, start, counter.index, long_const(l, POINTER_SIZE)));
    tw_lower_close_count(l, counter);
    tw_ir_close(l->b);
}
