// Rewrites each access's offset in bytes as `index * scale + offset`, with the index a sum of terms in one order, so
// that neighbouring accesses share it. Keeps normal form.
//
// In a small object the index becomes IR_I32. The arithmetic may wrap on the way, since an access that happens is in
// bounds: the true index is then small, and any index with the same low 32 bits is the true one. For the same reason
// the scale is a power of two that divides the 64-bit terms. A factor in the user's 32-bit arithmetic has to stay
// there.
#include "compiler/passes/optimise/optimise.h"

enum { MAX_TERMS = 12, MAX_STEPS = 64, MAX_OFFSET = 1 << 28 };

typedef struct {
    ir_inst *value;
    uint64_t factor;
    uint32_t rank; // terms that change less often come first
} term;

// All of it wraps in the width of `type`.
typedef struct {
    ir_type type;
    term terms[MAX_TERMS];
    int count, steps;
    uint64_t constant;
} linear_sum;

static uint32_t rank_of(const ir_inst *value, int depth)
{
    if (!value->region)
        return value->op != IR_CONST && value->op != IR_ARG;
    if (depth == 0 || !ir_is(value, IR_PURE))
        return 2 + value->region->depth;
    uint32_t rank = 0;
    for (unsigned i = 0; i < value->arg_count; i++) {
        uint32_t operand = rank_of(value->args[i], depth - 1);
        rank = operand > rank ? operand : rank;
    }
    return rank;
}

static void add_term(linear_sum *sum, ir_inst *value, uint64_t factor)
{
    enum { RANK_DEPTH = 4 };
    for (int i = 0; i < sum->count; i++) {
        if (sum->terms[i].value == value) {
            sum->terms[i].factor += factor;
            return;
        }
    }
    term new = {value, factor, rank_of(value, RANK_DEPTH)};
    int at = sum->count++;
    for (; at > 0; at--) {
        const term *before = &sum->terms[at - 1];
        if (before->rank < new.rank || (before->rank == new.rank && before->value->id < value->id))
            break;
        sum->terms[at] = *before;
    }
    sum->terms[at] = new;
}

// Takes constant factors off a value, and multiplies `factor` by them.
static ir_inst *without_factors(ir_inst *value, uint64_t *factor)
{
    while ((value->op == IR_MUL || value->op == IR_SHL) && value->args[1]->op == IR_CONST) {
        const ir_inst *constant = value->args[1];
        *factor *=
            value->op == IR_MUL ? constant->imm : (uint64_t)1 << constant->imm % (value->type == IR_I64 ? 64 : 32);
        value = value->args[0];
    }
    return value;
}

static ir_inst *in_type(ir_builder *b, const linear_sum *sum, ir_inst *value)
{
    return tw_ir_resize(b, sum->type, value);
}

// Adds `value * factor`, leaving room for `reserved` more terms. A 32-bit sum takes the low half of a 64-bit value.
static void add_value(ir_builder *b, linear_sum *sum, ir_inst *value, uint64_t factor, int reserved)
{
    value = without_factors(value, &factor);
    ir_inst **args = value->args;
    bool may_split = ++sum->steps < MAX_STEPS && sum->count + reserved + 2 <= MAX_TERMS;
    bool resizes = value->op == IR_SEXT || value->op == IR_ZEXT || value->op == IR_TRUNC;
    if (value->op == IR_CONST) {
        sum->constant += value->imm * factor;
    } else if (may_split && (value->op == IR_ADD || value->op == IR_SUB)) {
        add_value(b, sum, args[0], factor, reserved + 1);
        add_value(b, sum, args[1], value->op == IR_ADD ? factor : -factor, reserved);
    } else if (may_split && (value->op == IR_NEG || (resizes && sum->type == IR_I32))) {
        add_value(b, sum, args[0], resizes ? factor : -factor, reserved);
    } else if (value->op == IR_MUL) {
        ir_inst *x = in_type(b, sum, without_factors(args[0], &factor));
        ir_inst *y = in_type(b, sum, without_factors(args[1], &factor));
        add_term(sum, tw_ir_binary(b, IR_MUL, x, y), factor);
    } else {
        add_term(sum, in_type(b, sum, value), factor);
    }
}

static int64_t with_sign(const linear_sum *sum, uint64_t bits)
{
    return sum->type == IR_I32 ? (int32_t)(uint32_t)bits : (int64_t)bits;
}

static ir_inst *build_sum(ir_builder *b, const linear_sum *sum)
{
    ir_inst *total = tw_ir_const(b, sum->type, 0);
    for (int i = 0; i < sum->count; i++) {
        const term *t = &sum->terms[i];
        bool subtracts = with_sign(sum, t->factor) < 0;
        ir_inst *part = tw_ir_binary_int(b, IR_MUL, t->value, (int64_t)(subtracts ? -t->factor : t->factor));
        total = tw_ir_binary(b, subtracts ? IR_SUB : IR_ADD, total, part);
    }
    return tw_ir_binary_int(b, IR_ADD, total, (int64_t)sum->constant);
}

static bool is_small_offset(int64_t offset)
{
    return offset >= -MAX_OFFSET && offset <= MAX_OFFSET;
}

// The least scale at which every index in the object is within 2^30 of 0, or 0 if there is none.
static uint32_t narrow_scale(const ir_function *function, const tw_object *object)
{
    if (object->space != TW_SPACE_GLOBAL)
        return object->size <= (size_t)1 << 30;
    size_t unit = function->kernel.signature->params[object->param].layout->align;
    return object->small ? (unit ? (uint32_t)unit : 1) : 0;
}

// Divides the sum by a scale of at most `wanted`, and moves what it can of the constant to the offset.
static void extract_scale(ir_builder *b, linear_sum *sum, const tw_object *object, uint32_t wanted, ir_access *access)
{
    uint64_t all_factors = wanted;
    for (int i = 0; i < sum->count; i++)
        all_factors |= sum->terms[i].factor;
    int shift = __builtin_ctzll(all_factors);
    uint32_t size = tw_ir_cell_size(access->cell);
    uint64_t offset = is_small_offset((int64_t)sum->constant) ? sum->constant : sum->constant % wanted;
    sum->constant -= offset;
    if ((uint32_t)1 << shift < size && object->align >= size && offset % size == 0) {
        // The terms do not show it, but the access is aligned.
        shift = __builtin_ctz(size);
        ir_inst *cells = tw_ir_binary_int(b, IR_SAR, build_sum(b, sum), shift);
        *sum = (linear_sum){.type = IR_I64, .terms = {{cells, 1, 0}}, .count = 1};
    } else {
        for (int i = 0; i < sum->count; i++)
            sum->terms[i].factor = (uint64_t)((int64_t)sum->terms[i].factor >> shift);
        sum->constant = (uint64_t)((int64_t)sum->constant >> shift);
    }
    access->scale = (uint32_t)1 << shift;
    access->offset = (int32_t)(int64_t)offset;
}

static ir_inst *narrow_index(ir_builder *b, const linear_sum *wide, ir_access *access)
{
    linear_sum sum = {.type = IR_I32, .constant = wide->constant};
    for (int i = 0; i < wide->count; i++)
        add_value(b, &sum, wide->terms[i].value, wide->terms[i].factor, wide->count - 1 - i);
    int64_t offset = access->offset + with_sign(&sum, sum.constant) * access->scale;
    if (is_small_offset(offset)) {
        access->offset = (int32_t)offset;
        sum.constant = 0;
    }
    return build_sum(b, &sum);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    if (!ir_is(old, IR_READS | IR_WRITES))
        return tw_ir_copy(r, old);
    ir_builder *b = &r->b;
    ir_inst *args[4] = {tw_ir_mapped(r, old->args[0]), tw_ir_mapped(r, old->args[1])}, model = *old;
    for (unsigned i = 2; i < old->arg_count; i++)
        args[i] = tw_ir_mapped(r, old->args[i]);
    model.args = args;

    if (old->args[1]->type == IR_I32) {
        // It is narrow already, but unrolling or widening may have put constants into it since.
        args[1] = narrow_index(b, &(linear_sum){.terms = {{args[1], 1, 0}}, .count = 1}, &model.access);
        return tw_ir_emit(b, &model);
    }
    const tw_object *object = accessed_object(r->old, old);
    uint32_t size = tw_ir_cell_size(old->access.cell), least = narrow_scale(r->old, object);
    linear_sum sum = {.type = IR_I64, .constant = (uint64_t)(int64_t)old->access.offset};
    add_value(b, &sum, tw_ir_mapped(r, old->args[1]), old->access.scale, 0);
    extract_scale(b, &sum, object, least > size ? least : size, &model.access);
    bool narrows = least && model.access.scale >= least;
    args[1] = narrows ? narrow_index(b, &sum, &model.access) : build_sum(b, &sum);
    return tw_ir_emit(b, &model);
}

ir_function *tw_pass_addresses(const tw_pipeline *p)
{
    ir_rewriter r;
    ir_function *result = tw_ir_rewrite(&r, p->context, p->function, IR_FOLD_ALL, visit);
    tw_remove_dead(result);
    return result;
}
