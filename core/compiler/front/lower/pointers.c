// Making pointers from other pointers, and comparing them. lower.h describes their parts.
#include "compiler/front/lower/lower.h"

#include <string.h>

// No object has this many elements, and a count below it can be scaled by any real element's size without wrapping.
static const int64_t FAR = (int64_t)1 << 40;

static c_pointer *allocate(lowerer *l, const c_type *element, uint32_t rank)
{
    c_pointer *p = tw_arena_alloc(l->scratch, 1, sizeof *p + part_count(rank) * sizeof *p->parts);
    p->element = element;
    p->rank = rank;
    return p;
}

// With the first `dropped` of its dimensions left out.
static c_pointer *clone(lowerer *l, const c_pointer *p, uint32_t dropped)
{
    c_pointer *copy = allocate(l, p->element, p->rank - dropped);
    memcpy(copy->parts, p->parts, PART_DIMS * sizeof *p->parts);
    memcpy(copy->parts + PART_DIMS, p->parts + part_count(dropped), 2 * copy->rank * sizeof *p->parts);
    return copy;
}

c_pointer *tw_pointer_new(lowerer *l, const c_type *pointee)
{
    c_pointer *p = allocate(l, tw_type_element(pointee), tw_type_rank(pointee));
    ir_inst *zero = long_const(l, 0);
    for (uint32_t part = PART_BASE; part < part_count(p->rank); part++)
        p->parts[part] = zero;
    p->parts[PART_OBJECT] = tw_ir_int(l->b, IR_OBJ, IR_NULL_OBJECT);
    p->parts[PART_VALID] = p->parts[PART_WRITABLE] = p->parts[PART_ALIGNED] = bool_const(l, true);
    p->parts[PART_BY_ROWS] = bool_const(l, false);
    p->parts[PART_STEP] = long_const(l, 1);
    return p;
}

bool tw_lower_part_varies(const lowerer *l, uint32_t rank, uint32_t part)
{
    if (part == PART_STEP || part == PART_ALIGNED)
        return l->syntax->reinterprets;
    if (part == PART_WRITABLE)
        return l->syntax->drops_const || l->syntax->exposes_literals;
    return part != PART_BY_ROWS || rank > 0;
}

// Writes the dimensions of a dense `type` at `dims`, and returns its size. One that no object could hold is empty.
static ir_inst *measure(lowerer *l, const c_type *type, ir_inst **dims)
{
    if (type->kind != TYPE_ARRAY)
        return long_const(l, tw_type_size(type));
    ir_inst *count = tw_lower_count(l, type), *stride = measure(l, type->base, dims + 2);
    ir_inst *most = tw_lower_op(l, IR_UDIV, long_const(l, (int64_t)1 << TW_ABI_ADDRESS_SHIFT), stride);
    dims[0] = tw_lower_select(l, tw_lower_op(l, IR_ULE, count, most), count, long_const(l, 0));
    dims[1] = stride;
    return tw_lower_op(l, IR_MUL, dims[0], stride);
}

c_pointer *tw_pointer_to_object(lowerer *l, uint32_t object, int64_t offset, const c_type *type)
{
    c_pointer *p = tw_pointer_new(l, type);
    p->parts[PART_OBJECT] = tw_ir_int(l->b, IR_OBJ, object);
    p->parts[PART_BASE] = long_const(l, offset);
    p->parts[PART_STRIDE] = measure(l, type, p->parts + PART_DIMS);
    p->parts[PART_LENGTH] = long_const(l, 1);
    return p;
}

static ir_inst *counts_elements(lowerer *l, const c_pointer *p)
{
    return op_const(l, IR_EQ, p->parts[PART_STEP], 1);
}

// Of what it points to, were that dense.
static ir_inst *pointee_size(lowerer *l, const c_pointer *p)
{
    ir_inst *size = long_const(l, tw_type_size(p->element));
    for (uint32_t d = 0; d < p->rank; d++)
        size = tw_lower_op(l, IR_MUL, size, p->parts[part_count(d)]);
    return size;
}

// Makes `p` invalid unless `holds`. The first reason is the one that a fault reports.
static void require(lowerer *l, c_pointer *p, ir_inst *holds, ir_inst *index, ir_inst *length)
{
    if (ir_is_const(holds, true))
        return;
    ir_inst *valid = p->parts[PART_VALID];
    p->parts[PART_OUTER_INDEX] = tw_lower_select(l, valid, index, p->parts[PART_OUTER_INDEX]);
    p->parts[PART_OUTER_LENGTH] = tw_lower_select(l, valid, length, p->parts[PART_OUTER_LENGTH]);
    p->parts[PART_VALID] = tw_lower_op(l, IR_AND, valid, holds);
}

// Whether a count can be scaled. One that wrapped would still be checked, but might pass by chance.
static ir_inst *is_near(lowerer *l, ir_inst *count)
{
    if (count->op == IR_SEXT || count->op == IR_ZEXT || count->op == IR_GLOBAL_ID || count->op == IR_GROUP_ID)
        return bool_const(l, true);
    ir_inst *above = tw_lower_op(l, IR_LT, long_const(l, -FAR), count);
    return tw_lower_op(l, IR_AND, above, op_const(l, IR_LT, count, FAR));
}

const c_pointer *tw_pointer_add(lowerer *l, const c_pointer *p, ir_inst *count)
{
    if (ir_is_const(count, 0))
        return p;
    c_pointer *sum = clone(l, p, 0);
    ir_inst *step = p->parts[PART_STEP];
    sum->parts[PART_INDEX] = add_scaled(l, p->parts[PART_INDEX], count, step);
    if (!ir_is_const(step, 1))
        require(l, sum, tw_lower_op(l, IR_OR, counts_elements(l, p), is_near(l, count)), count,
                tw_lower_op(l, IR_DIV, p->parts[PART_LENGTH], step));
    return sum;
}

ir_inst *tw_pointer_offset(lowerer *l, const c_pointer *p)
{
    return add_scaled(l, p->parts[PART_BASE], p->parts[PART_INDEX], p->parts[PART_STRIDE]);
}

// Makes `inner` point into what `p` points to, which has `count` units. It keeps the bounds of `p` if `keeps_bounds`,
// and is otherwise confined to that one element.
static void point_into(lowerer *l, c_pointer *inner, const c_pointer *p, ir_inst *count, ir_inst *keeps_bounds)
{
    ir_inst *index = p->parts[PART_INDEX], *length = p->parts[PART_LENGTH];
    if (ir_is_const(keeps_bounds, false)) {
        require(l, inner, tw_lower_op(l, IR_ULT, index, length), index, length);
        inner->parts[PART_BASE] = tw_pointer_offset(l, p);
        inner->parts[PART_INDEX] = long_const(l, 0);
        inner->parts[PART_LENGTH] = count;
        return;
    }
    ir_inst *scale = tw_lower_select(l, counts_elements(l, p), count, long_const(l, 1));
    ir_inst *holds = ir_is_const(scale, 1) ? bool_const(l, true) : is_near(l, index);
    inner->parts[PART_INDEX] = tw_lower_op(l, IR_MUL, index, scale);
    inner->parts[PART_LENGTH] = tw_lower_op(l, IR_MUL, length, scale);
    if (keeps_bounds->op != IR_CONST) {
        holds = tw_lower_op(l, IR_AND, keeps_bounds, holds);
        holds = tw_lower_op(l, IR_OR, tw_lower_op(l, IR_ULT, index, length), holds);
        inner->parts[PART_BASE] = tw_lower_select(l, keeps_bounds, p->parts[PART_BASE], tw_pointer_offset(l, p));
        inner->parts[PART_INDEX] = tw_lower_select(l, keeps_bounds, inner->parts[PART_INDEX], long_const(l, 0));
        inner->parts[PART_LENGTH] = tw_lower_select(l, keeps_bounds, inner->parts[PART_LENGTH], count);
    }
    require(l, inner, holds, index, length);
}

const c_pointer *tw_pointer_decay(lowerer *l, const c_pointer *p)
{
    c_pointer *first = clone(l, p, 1);
    ir_inst *count = p->parts[PART_DIMS], *stride = p->parts[PART_DIMS + 1], *one = long_const(l, 1);
    point_into(l, first, p, count, tw_ir_unary(l->b, IR_NOT, p->parts[PART_BY_ROWS]));
    ir_inst *by_elements = counts_elements(l, p);
    first->parts[PART_STRIDE] = tw_lower_select(l, by_elements, stride, one);
    first->parts[PART_STEP] = tw_lower_select(l, by_elements, one, stride);
    if (!first->rank)
        first->parts[PART_BY_ROWS] = bool_const(l, false);
    return first;
}

// A pointer to `pointee` that counts the bytes of what `p` bounds.
static c_pointer *count_bytes(lowerer *l, const c_pointer *p, const c_type *pointee, ir_inst *keeps_bounds)
{
    c_pointer *bytes = allocate(l, tw_type_element(pointee), tw_type_rank(pointee));
    memcpy(bytes->parts, p->parts, PART_DIMS * sizeof *p->parts);
    point_into(l, bytes, p, pointee_size(l, p), keeps_bounds);
    bytes->parts[PART_STRIDE] = long_const(l, 1);
    bytes->parts[PART_STEP] = measure(l, pointee, bytes->parts + PART_DIMS);
    bytes->parts[PART_BY_ROWS] = bool_const(l, false);
    return bytes;
}

static void lower_alignment(lowerer *l, c_pointer *p, uint32_t known)
{
    if (known < tw_type_align(p->element))
        p->parts[PART_ALIGNED] = bool_const(l, false);
}

const c_pointer *tw_pointer_to_member(lowerer *l, const c_pointer *p, const c_member *member)
{
    // The gaps of a strided view are not the kernel's, so there a member's pointer stays within its element.
    ir_inst *is_dense = tw_lower_op(l, IR_EQ, p->parts[PART_STRIDE], pointee_size(l, p));
    is_dense = tw_lower_op(l, IR_OR, is_dense, op_const(l, IR_NE, p->parts[PART_STEP], 1));
    c_pointer *inner = count_bytes(l, p, member->type, is_dense);
    inner->parts[PART_INDEX] = op_const(l, IR_ADD, inner->parts[PART_INDEX], member->offset);
    lower_alignment(l, inner, align_at(tw_type_align(p->element), member->offset));
    return inner;
}

const c_pointer *tw_pointer_reinterpret(lowerer *l, const c_pointer *p, const c_type *pointee)
{
    TW_PUSH(l->scratch, l->dense, p->parts[PART_OBJECT]);
    c_pointer *other = count_bytes(l, p, pointee, bool_const(l, true));
    lower_alignment(l, other, tw_type_align(p->element));
    return other;
}

const c_pointer *tw_pointer_retype(lowerer *l, const c_pointer *p, const c_type *pointee)
{
    c_pointer *same = clone(l, p, 0);
    same->element = tw_type_element(pointee);
    return same;
}

ir_inst *tw_pointer_address(lowerer *l, const c_pointer *p)
{
    return tw_lower_op(l, IR_ADD, tw_ir_unary(l->b, IR_ADDRESS, p->parts[PART_OBJECT]), tw_pointer_offset(l, p));
}

ir_inst *tw_pointer_is_set(lowerer *l, const c_pointer *p)
{
    const tw_object *object = known_object(l, p->parts[PART_OBJECT]);
    if (object && object->space != TW_SPACE_GLOBAL)
        return bool_const(l, object->space != TW_SPACE_NULL);
    return op_const(l, IR_NE, tw_ir_unary(l->b, IR_ADDRESS, p->parts[PART_OBJECT]), 0);
}

static bool is_null(const c_pointer *p)
{
    return ir_is_const(p->parts[PART_OBJECT], IR_NULL_OBJECT);
}

ir_inst *tw_pointer_relate(lowerer *l, ir_op op, const c_pointer *p, const c_pointer *q)
{
    if ((op == IR_EQ || op == IR_NE) && (is_null(p) || is_null(q))) {
        ir_inst *is_set = tw_pointer_is_set(l, is_null(p) ? q : p);
        return op == IR_NE ? is_set : tw_ir_unary(l->b, IR_NOT, is_set);
    }
    // Pointers into one view go by their indices, so that its elements are in order even where it runs backward.
    ir_inst *alike = bool_const(l, true);
    static const uint32_t frame[] = {PART_OBJECT, PART_BASE, PART_STRIDE};
    for (size_t i = 0; i < TW_COUNT(frame); i++)
        alike = tw_lower_op(l, IR_AND, alike, tw_lower_op(l, IR_EQ, p->parts[frame[i]], q->parts[frame[i]]));
    ir_inst *by_index = tw_lower_op(l, op, p->parts[PART_INDEX], q->parts[PART_INDEX]);
    if (op == IR_SUB)
        by_index = tw_lower_op(l, IR_DIV, by_index, p->parts[PART_STEP]);
    if (ir_is_const(alike, true))
        return by_index;
    ir_inst *first = tw_pointer_address(l, p);
    ir_inst *by_address = tw_lower_op(l, op, first, tw_pointer_address(l, q));
    if (op == IR_SUB)
        by_address =
            tw_lower_op(l, IR_DIV, by_address, tw_lower_op(l, IR_MUL, p->parts[PART_STRIDE], p->parts[PART_STEP]));
    return tw_lower_select(l, alike, by_index, by_address);
}

ir_inst *tw_pointer_remaining(lowerer *l, const c_pointer *p)
{
    ir_inst *units = tw_lower_op(l, IR_SUB, p->parts[PART_LENGTH], p->parts[PART_INDEX]);
    if (!ir_is_const(p->parts[PART_INDEX], 0))
        units = op_const(l, IR_MAX, units, 0);
    return tw_lower_select(l, p->parts[PART_VALID], tw_lower_op(l, IR_DIV, units, p->parts[PART_STEP]),
                           long_const(l, 0));
}
