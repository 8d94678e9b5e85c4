// Turns an IF whose sides only compute a little into SELECTs, which makes `&&`, `||`, `?:` and clamps straight code.
// Keeps normal form.
#include "compiler/passes/optimise/optimise.h"

enum { NEVER = TW_MAX_SPECULATION + 1 };

typedef struct {
    ir_rewriter r;
    bool *is_flat; // by old id
    bool any;
    ir_inst **phis; // by variable: its value after the latest flattened IF
} flattener;

uint32_t tw_speculation_cost(const ir_inst *inst)
{
    // In vector code an IF is there to skip work.
    if (inst->vector || (inst->arg_count && inst->args[0]->vector))
        return NEVER;
    switch (inst->op) {
    case IR_GET:
    case IR_SET:
    case IR_SEXT:
    case IR_ZEXT:
    case IR_TRUNC:
    case IR_BITCAST: return 0;
    case IR_DIV:
    case IR_UDIV:
    case IR_REM:
    case IR_UREM: return ir_is_float(inst->type) ? 10 : inst->args[1]->op == IR_CONST ? 5 : NEVER;
    case IR_SQRT: return 10;
    case IR_MATH: return NEVER;
    default: return ir_is(inst, IR_PURE) ? 1 : NEVER;
    }
}

// Returns the cost of running the region without branches.
static uint32_t choose(flattener *f, const ir_region *region)
{
    uint32_t total = 0;
    IR_EACH(inst, region) {
        uint32_t cost = tw_speculation_cost(inst);
        if (inst->op == IR_IF) {
            cost = choose(f, inst->body) + choose(f, inst->orelse) + 1;
            f->is_flat[inst->id] = cost <= TW_MAX_SPECULATION;
            f->any |= cost <= TW_MAX_SPECULATION;
        } else if (ir_is(inst, IR_NESTS)) {
            choose(f, inst->body);
        }
        total = total + cost < NEVER ? total + cost : NEVER;
    }
    return total;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    flattener *f = (flattener *)r;
    if (old->op == IR_GET && f->phis[old->imm])
        return f->phis[old->imm];
    if (old->op == IR_IF && f->is_flat[old->id]) {
        tw_ir_rewrite_region(r, old->body);
        tw_ir_rewrite_region(r, old->orelse);
        return NULL;
    }
    const ir_inst *owner = old->op == IR_SET ? old->region->owner : NULL;
    if (!owner || !f->is_flat[owner->id])
        return tw_ir_copy(r, old);
    ir_inst *value = tw_ir_mapped(r, old->args[0]), **phi = &f->phis[old->imm];
    *phi = *phi ? tw_ir_ternary(&r->b, IR_SELECT, tw_ir_mapped(r, owner->args[0]), *phi, value) : value;
    return NULL;
}

ir_function *tw_pass_flatten(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    tw_arena *arena = tw_arena_new(p->context);
    flattener f = {.is_flat = TW_NEW_ARRAY(arena, bool, old->inst_count),
                   .phis = TW_NEW_ARRAY(arena, ir_inst *, old->variables.count)};
    choose(&f, &old->body);
    ir_function *result = f.any ? tw_ir_rewrite(&f.r, p->context, old, IR_FOLD_ALL, visit) : NULL;
    tw_arena_free(arena);
    return result;
}
