// Computes in 32 bits where only the low half of a 64-bit value is wanted. The low half of a sum, a product or a
// selection depends only on the operands' low halves, so this needs no proof. Keeps normal form.
#include "compiler/passes/optimise/optimise.h"

// A value that is also needed whole is computed twice only if it is a short piece of index arithmetic.
enum { MAX_HEIGHT = 6, MAX_FACTOR = 1 << 24 };

typedef struct {
    bool needed_whole;
    uint8_t height;             // of the arithmetic that computing it twice would repeat
    const ir_inst *earlier_set; // of a SET: the one before, of the same variable
    ir_inst *low;               // in the new function, or NULL
} value_info;

typedef struct {
    ir_rewriter r;
    value_info *values; // by old id
    bool *is_narrowed;  // by variable
} narrower;

// Whether the low half of an IR_I64 result needs only those of its operands.
static bool passes_low_half(const ir_inst *inst)
{
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_NOT:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SELECT:
    case IR_GET: return inst->type == IR_I64;
    case IR_SHL: return inst->type == IR_I64 && inst->args[1]->op == IR_CONST && inst->args[1]->imm < 32;
    default: return false;
    }
}

static uint8_t height_of(const value_info *values, const ir_inst *inst)
{
    if (!passes_low_half(inst) || inst->op == IR_GET)
        return 0;
    const ir_inst *last = inst->args[inst->arg_count - 1];
    bool scrambles = inst->op == IR_XOR ||
                     (inst->op == IR_MUL && last->op == IR_CONST && last->imm + MAX_FACTOR > 2 * (uint64_t)MAX_FACTOR);
    int height = scrambles ? MAX_HEIGHT : 0;
    for (unsigned i = 0; i < inst->arg_count; i++)
        height = values[inst->args[i]->id].height > height ? values[inst->args[i]->id].height : height;
    return (uint8_t)(height < MAX_HEIGHT ? height + 1 : MAX_HEIGHT + 1);
}

typedef TW_LIST(const ir_inst *) inst_list;

static void need_operands(tw_arena *arena, value_info *values, inst_list *work, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (passes_low_half(inst->args[i]) && !values[inst->args[i]->id].needed_whole) {
            values[inst->args[i]->id].needed_whole = true;
            TW_PUSH(arena, *work, inst->args[i]);
        }
    }
}

// Returns whether anything can be narrowed.
static bool find_needs(tw_arena *arena, const ir_function *function, narrower *n)
{
    const ir_inst **last_sets = TW_NEW_ARRAY(arena, const ir_inst *, function->variables.count);
    inst_list work = {0};
    bool any = false;
    IR_WALK(inst, &function->body) {
        n->values[inst->id].height = height_of(n->values, inst);
        if (inst->op == IR_SET) {
            n->values[inst->id].earlier_set = last_sets[inst->imm];
            last_sets[inst->imm] = inst;
        } else if (inst->op == IR_TRUNC) {
            any |= passes_low_half(inst->args[0]);
        } else if (!passes_low_half(inst)) {
            need_operands(arena, n->values, &work, inst);
        }
    }
    while (work.count) {
        const ir_inst *inst = work.items[--work.count];
        need_operands(arena, n->values, &work, inst);
        for (const ir_inst *set = inst->op == IR_GET ? last_sets[inst->imm] : NULL; set;
             set = n->values[set->id].earlier_set)
            need_operands(arena, n->values, &work, set);
    }
    IR_WALK(inst, &function->body)
        if (inst->op == IR_GET && inst->type == IR_I64)
            n->is_narrowed[inst->imm] = !n->values[inst->id].needed_whole;
    return any;
}

static ir_inst *low_half(narrower *n, const ir_inst *old)
{
    if (n->values[old->id].low)
        return n->values[old->id].low;
    ir_inst *value = tw_ir_mapped(&n->r, old);
    return value->type == IR_I64 ? tw_ir_resize(&n->r.b, IR_I32, value) : value;
}

static ir_inst *compute_low_half(narrower *n, const ir_inst *old)
{
    ir_inst *args[3], model = *old;
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i] = low_half(n, old->args[i]);
    model.args = args;
    model.type = IR_I32;
    return tw_ir_emit(&n->r.b, &model);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    narrower *n = (narrower *)r;
    value_info *info = &n->values[old->id];
    if (old->op == IR_TRUNC)
        return low_half(n, old->args[0]);
    if (old->op == IR_SET && n->is_narrowed[old->imm]) {
        tw_ir_set(&r->b, (uint32_t)old->imm, low_half(n, old->args[0]));
        return NULL;
    }
    if (!passes_low_half(old))
        return tw_ir_copy(r, old);
    if (!info->needed_whole || (old->op != IR_GET && info->height <= MAX_HEIGHT))
        info->low = compute_low_half(n, old);
    return info->needed_whole ? tw_ir_copy(r, old) : NULL;
}

ir_function *tw_pass_narrow(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    tw_arena *arena = tw_arena_new(p->context);
    narrower n = {.values = TW_NEW_ARRAY(arena, value_info, old->inst_count),
                  .is_narrowed = TW_NEW_ARRAY(arena, bool, old->variables.count)};
    ir_function *result = NULL;
    if (find_needs(arena, old, &n)) {
        tw_ir_rewrite_begin(&n.r, p->context, old, IR_FOLD_ALL, visit);
        for (size_t i = 0; i < old->variables.count; i++)
            if (n.is_narrowed[i])
                n.r.b.function->variables.items[i].type = IR_I32;
        tw_ir_rewrite_region(&n.r, &old->body);
        result = tw_ir_rewrite_end(&n.r);
        tw_remove_dead(result);
    }
    tw_arena_free(arena);
    return result;
}
