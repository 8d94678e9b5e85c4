// Copying and clearing structs and arrays. Each member moves as its own type, so that later passes can keep it in a
// register.
#include "compiler/front/lower/lower.h"

enum {
    BATCH = 32,          // values that a copy loads before it stores them
    UNROLLED_SIZE = 128, // an array with more bytes than this takes a loop
};

typedef struct {
    lowerer *l;
    enum { COPY, ZERO, NULL_POINTERS } job;
    size_t held;
    struct held {
        c_place *to;
        c_value value;
    } * batch;
} mover;

// The same part of the destination and, in a copy, of the source.
typedef struct {
    c_place *to, *from;
} pair;

static void move(mover *m, pair p);

static void flush(mover *m)
{
    for (size_t i = 0; i < m->held; i++)
        tw_place_write(m->l, m->batch[i].to, m->batch[i].value);
    m->held = 0;
}

static pair part_of(mover *m, pair p, int64_t offset, const c_type *type)
{
    return (pair){tw_place_within(m->l, p.to, offset, type),
                  p.from ? tw_place_within(m->l, p.from, offset, type) : NULL};
}

static void move_scalar(mover *m, pair p)
{
    lowerer *l = m->l;
    const c_type *type = p.to->type;
    if (type->kind == TYPE_BOOL) // its byte moves as it is
        p = part_of(m, p, 0, type = tw_type_basic(TYPE_UCHAR));
    if (m->job != COPY) {
        tw_place_write(l, p.to, tw_lower_zero_value(l, type));
        return;
    }
    if (m->held == BATCH)
        flush(m);
    m->batch[m->held].to = p.to;
    m->batch[m->held++].value = tw_place_read(l, p.from);
}

// Bytes that have no one type: padding, bit-fields and unions.
static void move_bytes(mover *m, pair p, int64_t start, int64_t end)
{
    static const c_type_kind kinds[] = {[1] = TYPE_UCHAR, [2] = TYPE_USHORT, [4] = TYPE_UINT, [8] = TYPE_ULONG};
    while (start < end) {
        int64_t size = align_at(align_at(tw_type_align(p.to->type), start), sizeof(uint64_t));
        while (size > end - start)
            size /= 2;
        int64_t count = align_at(tw_type_align(p.to->type), sizeof(uint64_t)) == size ? (end - start) / size : 1;
        move(m, part_of(m, p, start, tw_type_array(m->l->scratch, tw_type_basic(kinds[size]), count)));
        start += count * size;
    }
}

static void move_struct(mover *m, pair p)
{
    const c_record *record = p.to->type->record;
    int64_t done = 0; // the bytes before this have been seen to
    for (const c_member *member = record->members.items; member < record->members.items + record->members.count;
         member++) {
        if (m->job == ZERO && !member->is_bit_field)
            move_bytes(m, p, done, member->offset);
        if (!member->is_bit_field) {
            move(m, part_of(m, p, member->offset, member->type));
            done = member->offset + tw_type_size(member->type);
        } else if (m->job == COPY && member->name) {
            int64_t end = member->offset + (member->bit_offset + member->bit_width + 7) / 8;
            move_bytes(m, p, member->offset > done ? member->offset : done, end);
            done = end;
        }
    }
    if (m->job == ZERO)
        move_bytes(m, p, done, record->size);
}

// From the first element of an array to another.
static void move_along(lowerer *l, c_place *element, ir_inst *index)
{
    int64_t size = tw_type_size(element->type);
    element->offset = add_scaled(l, element->offset, index, long_const(l, size));
    element->align = align_at(element->align, size);
}

static void move_array(mover *m, pair p)
{
    lowerer *l = m->l;
    const c_type *element = tw_type_element(p.to->type);
    int64_t size = tw_type_size(element), count = tw_type_size(p.to->type) / size;
    if (count * size <= UNROLLED_SIZE || count == 1) {
        for (int64_t i = 0; i < count; i++)
            move(m, part_of(m, p, i * size, element));
        return;
    }
    flush(m);
    c_counter counter = tw_lower_open_count(l, long_const(l, count));
    pair one = part_of(m, p, 0, element);
    move_along(l, one.to, counter.index);
    if (one.from)
        move_along(l, one.from, counter.index);
    move(m, one);
    flush(m);
    tw_lower_close_count(l, counter);
}

static void move(mover *m, pair p)
{
    const c_type *type = p.to->type;
    if (m->job == NULL_POINTERS && !tw_type_holds_pointers(type))
        return;
    tw_lower_descend(m->l);
    if (type->kind == TYPE_ARRAY)
        move_array(m, p);
    else if (type->kind != TYPE_RECORD)
        move_scalar(m, p);
    else if (type->record->kind == RECORD_UNION)
        move_bytes(m, p, 0, type->record->size);
    else
        move_struct(m, p);
    tw_lower_ascend(m->l);
}

static void run(mover m, const c_place *to, const c_place *from)
{
    pair whole = part_of(&m, (pair){(c_place *)to, (c_place *)from}, 0, to->type);
    whole.to->writable = bool_const(m.l, true);
    move(&m, whole);
    flush(&m);
}

void tw_lower_copy(lowerer *l, const c_place *to, const c_place *from)
{
    run((mover){l, COPY, 0, (struct held[BATCH]){{0}}}, to, from);
}

void tw_lower_zero(lowerer *l, const c_place *place)
{
    run((mover){.l = l, .job = ZERO}, place, NULL);
}

void tw_lower_null_pointers(lowerer *l, const c_place *place)
{
    run((mover){.l = l, .job = NULL_POINTERS}, place, NULL);
}
