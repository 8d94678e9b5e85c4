// Loads, stores and atomics.
#include "backends/reference/examine.h"

#include <string.h>

// Memory is little-endian, so a narrow cell is the first bytes of its value.
static uint64_t read_bytes(const void *memory, uint32_t size)
{
    uint64_t bits = 0;
    switch (size) {
    case 1: memcpy(&bits, memory, 1); break;
    case 2: memcpy(&bits, memory, 2); break;
    case 4: memcpy(&bits, memory, 4); break;
    default: memcpy(&bits, memory, 8);
    }
    return bits;
}

static uint64_t extend(uint64_t bits, ir_cell cell)
{
    uint64_t sign = cell == IR_CELL_I8 ? 0x80 : cell == IR_CELL_I16 ? 0x8000 : 0;
    return sign ? (uint32_t)((bits ^ sign) - sign) : bits;
}

uint64_t tw_ref_read_cell(const void *memory, ir_cell cell)
{
    return extend(read_bytes(memory, tw_ir_cell_size(cell)), cell);
}

static uint64_t combine(const ir_inst *atomic, uint64_t old, uint64_t value, uint64_t expected)
{
    switch (atomic->imm) {
    case IR_COMBINE_CAS: return old == expected ? value : old;
    case IR_COMBINE_EXCHANGE:
    case IR_COMBINE_STORE: return value;
    default: break;
    }
    ir_type type = tw_ir_cell_type(atomic->access.cell);
    return tw_ir_eval(tw_ir_combine_op((ir_combine)atomic->imm), type, type, 0, (uint64_t[3]){old, value});
}

// On failure, updates `*old` to what the memory holds.
static bool replace(void *memory, uint32_t size, uint64_t *old, uint64_t value)
{
    if (size == sizeof(uint64_t))
        return atomic_compare_exchange_weak((_Atomic uint64_t *)memory, old, value);
    uint32_t narrow = (uint32_t)*old;
    bool replaced = atomic_compare_exchange_weak((_Atomic uint32_t *)memory, &narrow, (uint32_t)value);
    *old = narrow;
    return replaced;
}

static uint64_t run_atomic(const ref_machine *m, const ref_step *step, size_t lane, void *memory, uint32_t size)
{
    const ir_inst *inst = step->inst;
    uint64_t value = ref_value(ref_operand(m, step, 2), lane);
    uint64_t expected = ref_value(ref_operand(m, step, inst->arg_count - 1u), lane);
    uint64_t old =
        size == sizeof(uint64_t) ? atomic_load((_Atomic uint64_t *)memory) : atomic_load((_Atomic uint32_t *)memory);
    while (inst->imm != IR_COMBINE_LOAD && !replace(memory, size, &old, combine(inst, old, value, expected)))
        ;
    return old;
}

// Returns NULL for a place outside the object. The oracle does not take the compiler's checks on trust.
static char *find_cell(const ref_machine *m, uint64_t object, int64_t offset, uint32_t size, size_t lane)
{
    const ref_object *place = &m->objects[object < m->program->plan->object_count ? object : IR_NULL_OBJECT];
    if (offset < place->low || offset > place->high - size)
        return NULL;
    return place->base + lane * place->lane_stride + offset;
}

void tw_ref_access(ref_machine *m, const ref_step *step)
{
    const ir_inst *inst = step->inst;
    ir_access access = inst->access;
    uint32_t size = tw_ir_cell_size(access.cell);
    ref_register objects = ref_operand(m, step, 0), indices = ref_operand(m, step, 1);
    bool is_narrow = inst->args[1]->type == IR_I32;
    uint64_t *result = inst->type == IR_VOID ? NULL : ref_result(m, step, false);
    REF_EACH_LANE(lane, m) {
        uint64_t object = ref_value(objects, lane), index = ref_value(indices, lane), value = 0;
        if (is_narrow)
            index = (uint64_t)(int32_t)index;
        char *cell = find_cell(m, object, (int64_t)(index * access.scale + (uint64_t)access.offset), size, lane);
        if (cell && m->examiner)
            tw_ref_examine_access(m, step, lane, (uint32_t)object, cell, size);
        if (!cell)
            atomic_store(m->launch->escaped, inst);
        else if (inst->op == IR_LOAD)
            value = extend(read_bytes(cell, size), access.cell);
        else if (inst->op == IR_STORE)
            memcpy(cell, &(uint64_t){ref_value(ref_operand(m, step, 2), lane)}, size);
        else
            value = run_atomic(m, step, lane, cell, size);
        if (result)
            result[lane] = value;
    }
}
