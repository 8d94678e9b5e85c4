// What C's conversions and operators mean, in terms of the IR's operations.
#include "compiler/front/syntax.h"

#include <string.h>

static size_t integer_steps(const c_type *from, const c_type *to, c_step *steps)
{
    int64_t from_size = tw_type_size(from), to_size = tw_type_size(to);
    bool from_unsigned = tw_type_is_unsigned(from), to_unsigned = tw_type_is_unsigned(to);
    size_t count = 0;
    if (from_size < 8 && to_size == 8)
        steps[count++] = (c_step){from->kind == TYPE_UINT ? IR_ZEXT : IR_SEXT, IR_I64, 0};
    if (from_size == 8 && to_size < 8)
        steps[count++] = (c_step){IR_TRUNC, IR_I32, 0};

    bool fits = from_unsigned == to_unsigned ? from_size <= to_size : from_unsigned && from_size < to_size;
    if (to_size >= 4 || fits)
        return count;
    uint32_t spare_bits = 32 - 8 * (uint32_t)to_size;
    if (to_unsigned) {
        steps[count++] = (c_step){IR_AND, IR_I32, UINT32_MAX >> spare_bits};
    } else {
        steps[count++] = (c_step){IR_SHL, IR_I32, spare_bits};
        steps[count++] = (c_step){IR_SAR, IR_I32, spare_bits};
    }
    return count;
}

static size_t saturating_steps(const c_type *to, c_step *steps)
{
    bool is_unsigned = tw_type_is_unsigned(to);
    if (tw_type_size(to) >= 4) {
        steps[0] = (c_step){is_unsigned ? IR_FTOU : IR_FTOI, tw_type_in_ir(to), 0};
        return 1;
    }
    uint32_t most = UINT32_MAX >> (32 - 8 * tw_type_size(to) + !is_unsigned);
    steps[0] = (c_step){IR_FTOI, IR_I32, 0};
    steps[1] = (c_step){IR_MAX, IR_I32, is_unsigned ? 0 : ~most};
    steps[2] = (c_step){IR_MIN, IR_I32, most};
    return 3;
}

size_t tw_conversion_steps(const c_type *from, const c_type *to, c_step steps[MAX_CONVERSION_STEPS])
{
    ir_type type = tw_type_in_ir(to);
    if (from->kind == to->kind)
        return 0;
    if (to->kind == TYPE_BOOL) {
        steps[0] = (c_step){IR_NE, IR_BOOL, 0};
    } else if (from->kind == TYPE_BOOL) {
        uint64_t one = is_floating(to) ? tw_ir_eval(IR_ITOF, type, IR_I32, 0, (uint64_t[3]){1}) : 1;
        steps[0] = (c_step){IR_SELECT, type, one};
    } else if (is_integer(to)) {
        return is_integer(from) ? integer_steps(from, to, steps) : saturating_steps(to, steps);
    } else if (is_integer(from)) {
        steps[0] = (c_step){tw_type_is_unsigned(from) && tw_type_size(from) >= 4 ? IR_UTOF : IR_ITOF, type, 0};
    } else {
        steps[0] = (c_step){IR_FCONV, type, 0};
    }
    return 1;
}

static uint64_t convert(const c_type *from, const c_type *to, uint64_t bits)
{
    c_step steps[MAX_CONVERSION_STEPS];
    size_t count = tw_conversion_steps(from, to, steps);
    ir_type type = tw_type_in_ir(from);
    for (const c_step *step = steps; step < steps + count; step++) {
        bits = tw_ir_eval(step->op, step->type, type, 0, (uint64_t[3]){bits, step->bits, 0});
        type = step->type;
    }
    return bits;
}

bool tw_constant_apply(const c_expr *e, const uint64_t operands[3], uint64_t *bits)
{
    const c_type *from = e->operands[0]->type;
    if (e->kind == EXPR_CONVERT) {
        *bits = convert(from, e->type, operands[0]);
        return true;
    }
    if (is_integer_division(e) && operands[1] == 0)
        return false;
    uint64_t ordered[3] = {0};
    for (uint32_t i = 0; i < e->count; i++)
        ordered[i] = operands[(i + e->is_rotated) % e->count];
    *bits = tw_ir_eval(e->op, tw_type_in_ir(e->type), tw_type_in_ir(from), e->imm, ordered);
    return true;
}

uint64_t tw_constant_read(const c_type *type, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)tw_type_size(type));
    return is_integer(type) ? convert(tw_type_basic(TYPE_ULLONG), type, bits) : bits;
}

int64_t tw_constant_integer(const c_type *type, uint64_t bits)
{
    return (int64_t)convert(type, tw_type_basic(TYPE_LONG), bits);
}
