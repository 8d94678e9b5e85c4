// Replaces a private object that is accessed only at constant places by variables: one for each piece between the
// edges of its accesses. A piece holds a float if some access sees one there, and otherwise its bits, zero-extended.
#include "compiler/passes/optimise/memory.h"

typedef struct {
    bool is_edge;      // a piece starts here
    ir_type real;      // of an access that starts here
    uint32_t variable; // 1 + that of the piece, once it is needed
} byte_info;

typedef struct {
    ir_rewriter r;
    byte_info **bytes; // by object: one more than its size, or NULL if it stays
} splitter;

typedef struct {
    uint32_t variable, size;
    ir_type type;
} piece;

// One that does not is behind a check that fails.
static bool lies_within(const tw_object *object, tw_place place)
{
    return place.offset >= 0 && (uint64_t)place.offset + place.size <= object->size;
}

static bool find_pieces(tw_arena *arena, const ir_function *function, byte_info **bytes)
{
    bool *stays = TW_NEW_ARRAY(arena, bool, function->objects.count), any = false;
    IR_WALK(inst, &function->body)
        if (ir_is(inst, IR_READS | IR_WRITES))
            stays[inst->args[0]->imm] |=
                inst->args[1]->op != IR_CONST || accessed_object(function, inst)->space != TW_SPACE_PRIVATE;
    IR_WALK(inst, &function->body) {
        if (!ir_is(inst, IR_READS | IR_WRITES) || stays[inst->args[0]->imm])
            continue;
        const tw_object *object = accessed_object(function, inst);
        tw_place place = tw_place_of(inst);
        if (!bytes[place.object])
            bytes[place.object] = TW_NEW_ARRAY(arena, byte_info, object->size + 1);
        any = true;
        if (!lies_within(object, place))
            continue;
        byte_info *first = &bytes[place.object][place.offset];
        first->is_edge = first[place.size].is_edge = true;
        if (ir_is_float(tw_ir_cell_type(inst->access.cell)))
            first->real = tw_ir_cell_type(inst->access.cell);
    }
    return any;
}

static ir_type bits_type(uint32_t size)
{
    return size > sizeof(uint32_t) ? IR_I64 : IR_I32;
}

static piece piece_at(splitter *s, uint32_t object, int64_t offset)
{
    byte_info *first = &s->bytes[object][offset];
    piece result = {.size = 1};
    while (!first[result.size].is_edge)
        result.size++;
    bool is_real = first->real && tw_ir_cell_size(tw_ir_type_cell(first->real)) == result.size;
    result.type = is_real ? first->real : bits_type(result.size);
    if (!first->variable) {
        ir_function *function = s->r.b.function;
        ir_variable variable = {.type = result.type, .name = function->objects.items[object].name};
        first->variable = 1 + tw_ir_add_variable(function, variable);
    }
    result.variable = first->variable - 1;
    return result;
}

static ir_inst *reinterpret(ir_builder *b, ir_type type, ir_inst *value)
{
    return value->type == type ? value : tw_ir_convert(b, IR_BITCAST, type, value);
}

static ir_inst *load_pieces(splitter *s, tw_place place, ir_cell cell)
{
    ir_builder *b = &s->r.b;
    ir_inst *whole = tw_ir_const(b, bits_type(place.size), 0);
    for (uint32_t at = 0; at < place.size;) {
        piece part = piece_at(s, place.object, place.offset + at);
        ir_inst *bits = reinterpret(b, bits_type(part.size), tw_ir_get(b, part.variable));
        if (bits->type != whole->type)
            bits = tw_ir_convert(b, IR_ZEXT, IR_I64, bits);
        whole = tw_ir_binary(b, IR_OR, whole, tw_ir_binary_int(b, IR_SHL, bits, 8 * at));
        at += part.size;
    }
    return tw_value_as_loaded(b, cell, whole);
}

static void store_pieces(splitter *s, tw_place place, ir_inst *value)
{
    ir_builder *b = &s->r.b;
    ir_inst *whole = reinterpret(b, bits_type(place.size), value);
    for (uint32_t at = 0; at < place.size;) {
        piece part = piece_at(s, place.object, place.offset + at);
        ir_inst *bits = tw_ir_resize(b, bits_type(part.size), tw_ir_binary_int(b, IR_SHR, whole, 8 * at));
        bits = tw_ir_binary_int(b, IR_AND, bits, (int64_t)(UINT64_MAX >> (64 - 8 * part.size)));
        tw_ir_set(b, part.variable, reinterpret(b, part.type, bits));
        at += part.size;
    }
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    splitter *s = (splitter *)r;
    if (!ir_is(old, IR_READS | IR_WRITES) || !s->bytes[old->args[0]->imm])
        return tw_ir_copy(r, old);
    tw_place place = tw_place_of(old);
    bool happens = lies_within(accessed_object(r->old, old), place);
    if (old->op == IR_LOAD)
        return happens ? load_pieces(s, place, old->access.cell) : tw_ir_const(&r->b, old->type, 0);
    if (happens)
        store_pieces(s, place, tw_ir_mapped(r, old->args[2]));
    return NULL;
}

ir_function *tw_pass_split_objects(const tw_pipeline *p)
{
    tw_arena *arena = tw_arena_new(p->context);
    splitter s = {.bytes = TW_NEW_ARRAY(arena, byte_info *, p->function->objects.count)};
    bool any = find_pieces(arena, p->function, s.bytes);
    ir_function *result = any ? tw_ir_rewrite(&s.r, p->context, p->function, IR_FOLD_ALL, visit) : NULL;
    tw_arena_free(arena);
    return result;
}
