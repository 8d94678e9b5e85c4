// The linear sum of each integer value.
#include "compiler/passes/proof/values.h"

#include "compiler/passes/proof/layout.h"

// Operands past the depth or the effort of one question count as unknown, which bounds the stack and the time.
enum { MAX_DEPTH = 48, MAX_EFFORT = 512, MAX_SCANNED_TABLE = 4096, ID_UNKNOWNS = 6 };

struct tw_remembered {
    tw_sum sum;
    uint32_t id;
};

void tw_values_init(tw_values *values, tw_arena *arena, const ir_function *function, tw_phi *phis, const bool *relevant)
{
    uint32_t count = function->inst_count;
    *values = (tw_values){.function = function,
                          .phis = phis,
                          .relevant = relevant,
                          .places = TW_NEW_ARRAY(arena, uint32_t, function->inst_count),
                          .remembered = TW_NEW_ARRAY(arena, struct tw_remembered, count)};
    tw_knowledge_init(&values->known, arena, count + ID_UNKNOWNS, count / 2 + 8);
}

tw_values_mark tw_values_save(const tw_values *values)
{
    return (tw_values_mark){values->known.used, values->remembered_count};
}

void tw_values_restore(tw_values *values, tw_values_mark mark)
{
    while (values->remembered_count > mark.remembered)
        values->places[values->remembered[--values->remembered_count].id] = 0;
    tw_knowledge_forget(&values->known, mark.known);
}

static int64_t largest_grid(const ir_kernel *kernel)
{
    return (int64_t)1 << (kernel->small_grid ? 30 : TW_ABI_ITEM_BITS);
}

void tw_values_start(tw_values *values, const void *args)
{
    const ir_kernel *kernel = &values->function->kernel;
    tw_values_restore(values, (tw_values_mark){0});
    values->args = args;
    for (int d = 0; d < 3; d++) {
        int64_t size = args ? ((const tw_abi_header *)args)->size[d] : largest_grid(kernel);
        int64_t last_group = size > 0 ? (size - 1) / kernel->group[d] : 0;
        values->group_ids[d] = tw_knowledge_add_unknown(&values->known, (tw_interval){0, last_group});
        values->local_ids[d] = tw_knowledge_add_unknown(&values->known, (tw_interval){0, kernel->group[d] - 1});
    }
}

bool tw_values_follow(const ir_inst *inst)
{
    if (!ir_is(inst, IR_ARITH))
        return false;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (ir_is_float(inst->args[i]->type))
            return false;
    return !ir_is_float(inst->type);
}

void tw_values_define(tw_values *values, const ir_inst *value, const tw_sum *sum)
{
    values->remembered[values->remembered_count++] = (struct tw_remembered){*sum, value->id};
    values->places[value->id] = values->remembered_count;
}

tw_interval tw_values_interval(tw_values *values, const ir_inst *value)
{
    return tw_knowledge_bounds(&values->known, tw_values_sum(values, value), interval_of_type(value->type));
}

bool tw_values_fits(const tw_values *values, const tw_sum *sum, tw_interval limits)
{
    return tw_knowledge_at_most(&values->known, sum, limits.high) &&
           tw_knowledge_at_least(&values->known, sum, limits.low);
}

static tw_sum unknown_in(tw_values *values, tw_interval interval)
{
    return tw_knowledge_add_unknown(&values->known, interval);
}

static bool is_length(const tw_signature *signature, uint64_t offset)
{
    for (size_t i = 0; signature && i < signature->param_count; i++) {
        const tw_param *param = &signature->params[i];
        for (int d = 0; d < param->rank; d++)
            if (offset == view_length_offset(param, d))
                return true;
    }
    return false;
}

static tw_sum argument(tw_values *values, const ir_inst *arg)
{
    if (values->args)
        return sum_of_constant((int64_t)tw_ir_cell_read(arg->access.cell, (const char *)values->args + arg->imm));
    tw_interval interval = tw_interval_of_cell(arg->access.cell);
    // Only facts make these narrower than 64 bits, and only where they are small.
    if (arg->imm < offsetof(tw_abi_header, origin))
        interval = interval_meet(interval, (tw_interval){0, largest_grid(&values->function->kernel)});
    else if (is_length(values->function->kernel.signature, arg->imm))
        interval.low = 0;
    return unknown_in(values, interval);
}

static tw_interval loaded_interval(const tw_values *values, const ir_inst *load)
{
    const tw_object *object = &values->function->objects.items[load->args[0]->imm];
    ir_cell cell = load->access.cell;
    uint32_t size = tw_ir_cell_size(cell);
    if (object->space != TW_SPACE_TABLE || object->size > MAX_SCANNED_TABLE || object->size < size ||
        object->align < size)
        return tw_interval_of_cell(cell);
    tw_interval interval = TW_EMPTY_INTERVAL;
    for (size_t at = 0; at + size <= object->size; at += size) {
        int64_t entry = (int64_t)tw_ir_cell_read(cell, (const char *)object->data + at);
        interval = interval_hull(interval, (tw_interval){entry, entry});
    }
    return interval;
}

static tw_sum id_sum(const tw_values *values, const ir_inst *id)
{
    const uint32_t *group = values->function->kernel.group;
    tw_sum sum = id->op == IR_GROUP_ID ? values->group_ids[id->imm] : values->local_ids[id->imm];
    if (id->op == IR_GLOBAL_ID) {
        tw_sum_combine(&sum, 1, &sum, group[id->imm], &values->group_ids[id->imm]);
    } else if (id->op == IR_LOCAL_INDEX) {
        tw_sum_combine(&sum, 1, &values->local_ids[0], group[0], &values->local_ids[1]);
        tw_sum_combine(&sum, 1, &sum, (int64_t)group[0] * group[1], &values->local_ids[2]);
    }
    return sum;
}

// Whether a mask of low bits sees only the sum's constant.
static bool masks_all_terms(const tw_sum *sum, const tw_sum *mask)
{
    if (mask->count || mask->constant < 0 || (mask->constant & (mask->constant + 1)))
        return false;
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->factors[i] & mask->constant)
            return false;
    return true;
}

// Finds a sum that equals the result if it fits the type, and otherwise differs from it by wrapping.
static bool unwrapped_sum(tw_values *values, const ir_inst *inst, const tw_sum *x, const tw_sum *y, tw_sum *sum)
{
    const tw_sum one = sum_of_constant(1);
    int64_t shift = (int64_t)y->constant & (inst->type == IR_I64 ? 63 : 31);
    switch (inst->op) {
    case IR_ADD: return tw_sum_combine(sum, 1, x, 1, y);
    case IR_SUB: return tw_sum_combine(sum, 1, x, -1, y);
    case IR_NEG: return tw_sum_combine(sum, -1, x, 0, &one);
    case IR_NOT: return tw_sum_combine(sum, -1, x, -1, &one);
    case IR_MUL:
        if (!y->count)
            return tw_sum_combine(sum, (int64_t)y->constant, x, 0, &one);
        return !x->count && tw_sum_combine(sum, (int64_t)x->constant, y, 0, &one);
    case IR_SHL: return !y->count && shift < 63 && tw_sum_combine(sum, (int64_t)1 << shift, x, 0, &one);
    case IR_AND: *sum = sum_of_constant(x->constant & y->constant); return masks_all_terms(x, y);
    case IR_TRUNC: *sum = *x; return true;
    case IR_ZEXT: *sum = *x; return tw_knowledge_at_least(&values->known, x, 0);
    default: return false;
    }
}

// Assumes that `x - factor * y` lies from 0 to `slack`.
static void relate(tw_values *values, const tw_sum *x, int64_t factor, const tw_sum *y, int64_t slack)
{
    tw_sum difference, limit = sum_of_constant(slack);
    if (!tw_sum_combine(&difference, 1, x, -factor, y))
        return;
    tw_knowledge_assume(&values->known, &difference);
    if (tw_sum_combine(&difference, 1, &limit, -1, &difference))
        tw_knowledge_assume(&values->known, &difference);
}

static void assume_ordered(tw_values *values, const tw_sum *less, const tw_sum *more)
{
    tw_sum difference;
    if (tw_sum_combine(&difference, 1, more, -1, less))
        tw_knowledge_assume(&values->known, &difference);
}

// Ties a new unknown to its operands, whose intervals are `a` and `b`.
static void relate_result(tw_values *values, const ir_inst *inst, const tw_sum *result, tw_interval a, tw_interval b)
{
    const tw_sum *x = tw_values_sum(values, inst->args[0]), *y = tw_values_sum(values, inst->args[1]);
    bool signs_agree = a.low >= 0 && b.low >= 0, by_constant = signs_agree && b.low == b.high;
    ir_op op = inst->op;
    if (op == IR_MIN || (op == IR_UMIN && signs_agree)) {
        assume_ordered(values, result, x);
        assume_ordered(values, result, y);
    } else if (op == IR_UMIN && (a.low >= 0 || b.low >= 0)) {
        assume_ordered(values, result, a.low >= 0 ? x : y);
    } else if (op == IR_MAX || (op == IR_UMAX && signs_agree)) {
        assume_ordered(values, x, result);
        assume_ordered(values, y, result);
    } else if ((op == IR_DIV || op == IR_UDIV) && by_constant && b.low > 0) {
        relate(values, x, b.low, result, b.low - 1);
    } else if ((op == IR_SHR || op == IR_SAR) && by_constant && b.low < 31) {
        relate(values, x, (int64_t)1 << b.low, result, ((int64_t)1 << b.low) - 1);
    } else if ((op == IR_AND || op == IR_REM || op == IR_UREM) && signs_agree) {
        assume_ordered(values, result, x);
    }
}

static tw_sum arithmetic(tw_values *values, const ir_inst *inst)
{
    const ir_inst *first = inst->args[0], *last = inst->args[inst->arg_count - 1];
    const tw_sum *x = tw_values_sum(values, first), *y = tw_values_sum(values, last);
    tw_sum sum;
    if (inst->op == IR_SEXT)
        return *x;
    if (unwrapped_sum(values, inst, x, y, &sum) && tw_values_fits(values, &sum, interval_of_type(inst->type)))
        return sum;
    tw_interval a = tw_values_interval(values, first), b = tw_values_interval(values, last);
    if (a.low == a.high && b.low == b.high) {
        uint64_t mask = first->type == IR_I64 ? UINT64_MAX : UINT32_MAX;
        uint64_t operands[3] = {(uint64_t)a.low & mask, (uint64_t)b.low & mask};
        uint64_t bits = tw_ir_eval(inst->op, inst->type, first->type, 0, operands);
        return sum_of_constant(inst->type == IR_I64 ? (int64_t)bits : (int32_t)(uint32_t)bits);
    }
    sum = unknown_in(values, tw_interval_eval(inst->op, inst->type, first->type, a, b));
    if (inst->arg_count == 2 && sum.count)
        relate_result(values, inst, &sum, a, b);
    return sum;
}

static tw_interval either_side(tw_values *values, const ir_inst *select, int depth);

// An unknown keeps the interval that it was given, so this works it out again from operands that are now better known.
static tw_interval fresh_interval(tw_values *values, const ir_inst *value, int depth)
{
    tw_interval old = tw_values_interval(values, value), fresh;
    if (depth == 0 || old.low == old.high || !tw_values_follow(value))
        return old;
    if (value->op == IR_SELECT) {
        fresh = either_side(values, value, depth - 1);
    } else {
        tw_interval x = fresh_interval(values, value->args[0], depth - 1);
        tw_interval y = value->arg_count > 1 ? fresh_interval(values, value->args[1], depth - 1) : x;
        fresh = tw_interval_eval(value->op, value->type, value->args[0]->type, x, y);
    }
    fresh = interval_meet(fresh, old);
    return fresh.low <= fresh.high ? fresh : old;
}

// Each side is bounded on the assumption that it is chosen.
static tw_interval either_side(tw_values *values, const ir_inst *select, int depth)
{
    tw_interval interval = TW_EMPTY_INTERVAL;
    for (unsigned side = 1; side <= 2; side++) {
        // Outside the assumption, so that a chain of selections works out each link once.
        tw_values_sum(values, select->args[side]);
        tw_values_mark mark = tw_values_save(values);
        if (tw_values_assume(values, select->args[0], side == 1))
            interval = interval_hull(interval, fresh_interval(values, select->args[side], depth));
        tw_values_restore(values, mark);
    }
    return interval.low <= interval.high ? interval : interval_of_type(select->type);
}

static tw_sum selection(tw_values *values, const ir_inst *select)
{
    enum { FRESH_DEPTH = 2 };
    tw_truth truth = tw_values_truth(values, select->args[0]);
    if (truth != TW_MAYBE)
        return *tw_values_sum(values, select->args[truth == TW_ALWAYS ? 1 : 2]);
    return unknown_in(values, either_side(values, select, FRESH_DEPTH));
}

static tw_sum work_out(tw_values *values, const ir_inst *value)
{
    tw_interval interval = interval_of_type(value->type);
    if (value->op == IR_CONST)
        return sum_of_constant(ir_const_value(value));
    if (!values->relevant[value->id])
        return unknown_in(values, interval);
    if (value->op == IR_ARG)
        return argument(values, value);
    if (value->op >= IR_GLOBAL_ID && value->op <= IR_LOCAL_INDEX)
        return id_sum(values, value);
    if (value->op == IR_LOAD) {
        interval = loaded_interval(values, value);
    } else if (value->op == IR_GET) {
        const tw_phi *phi = &values->phis[value->imm];
        if (phi->merged.low <= phi->merged.high)
            interval = phi->merged;
    } else if (value->type != IR_BOOL && values->depth < MAX_DEPTH && values->effort < MAX_EFFORT &&
               tw_values_follow(value)) {
        return value->op == IR_SELECT ? selection(values, value) : arithmetic(values, value);
    }
    return unknown_in(values, interval);
}

const tw_sum *tw_values_sum(tw_values *values, const ir_inst *value)
{
    if (!values->places[value->id]) {
        values->effort = values->depth ? values->effort + 1 : 0;
        values->depth++;
        tw_sum sum = work_out(values, value);
        values->depth--;
        tw_values_define(values, value, &sum);
    }
    return &values->remembered[values->places[value->id] - 1].sum;
}
