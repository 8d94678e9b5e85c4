// Moves an IF into the one before it, where that one decides it on one side: `if (a && b[i]) f` becomes
// `if (a) if (b[i]) f`. Then `f` can reuse the load, and needs no mask in a gang where `a` holds for all. Needs normal
// form, and does not keep it.
#include "compiler/passes/optimise/optimise.h"

enum { LARGEST_COPY = 8 };

typedef struct {
    ir_rewriter r;
    bool *is_moved; // by old id
    bool changed;
} nester;

// The constant that a side of an IF leaves in a variable, or NULL.
static const ir_inst *constant_left(const ir_region *side, uint64_t variable)
{
    for (const ir_inst *set = side->last; set && set->op == IR_SET; set = set->prev)
        if (set->imm == variable)
            return set->args[0]->op == IR_CONST ? set->args[0] : NULL;
    return NULL;
}

static bool is_short(const ir_region *side)
{
    int size = 0;
    IR_EACH(inst, side)
        if (++size > LARGEST_COPY || (inst->op != IR_SET && inst->op != IR_BREAK && !ir_is(inst, IR_PURE)))
            return false;
    return true;
}

// The IF after `first` that one side of `first` decides in favour of a short side of its own, or NULL.
static const ir_inst *find_second(const ir_inst *first)
{
    const ir_inst *second = first->next;
    while (second && (second->op == IR_GET || second->op == IR_NOT))
        second = second->next;
    if (!second || second->op != IR_IF)
        return NULL;
    bool negates = second->args[0]->op == IR_NOT;
    const ir_inst *get = negates ? second->args[0]->args[0] : second->args[0];
    const ir_inst *constant = NULL;
    for (int side = 0; get->op == IR_GET && !constant && side < 2; side++)
        constant = constant_left(side ? first->body : first->orelse, get->imm);
    return constant && is_short((constant->imm != 0) != negates ? second->body : second->orelse) ? second : NULL;
}

static void copy_side(nester *n, const ir_region *side, const ir_inst *second)
{
    ir_rewriter *r = &n->r;
    tw_ir_rewrite_region(r, side);
    if (tw_ir_ended(&r->b))
        return;
    for (const ir_inst *inst = side->owner->next; inst != second; inst = inst->next) {
        const ir_inst *constant = inst->op == IR_GET ? constant_left(side, inst->imm) : NULL;
        r->map[inst->id] = constant ? tw_ir_mapped(r, constant) : tw_ir_copy(r, inst);
    }
    r->b.where = second->where;
    tw_ir_copy(r, second);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    nester *n = (nester *)r;
    if (n->is_moved[old->id])
        return NULL;
    const ir_inst *second = old->op == IR_IF ? find_second(old) : NULL;
    if (!second)
        return tw_ir_copy(r, old);
    tw_ir_open_if(&r->b, tw_ir_mapped(r, old->args[0]));
    copy_side(n, old->body, second);
    tw_ir_else(&r->b);
    copy_side(n, old->orelse, second);
    tw_ir_close(&r->b);
    n->is_moved[second->id] = n->changed = true;
    return NULL;
}

ir_function *tw_pass_nest(const tw_pipeline *p)
{
    nester n = {0};
    tw_ir_rewrite_begin(&n.r, p->context, p->function, IR_FOLD_CONSTANTS, visit);
    n.is_moved = TW_NEW_ARRAY(n.r.arena, bool, p->function->inst_count);
    tw_ir_rewrite_region(&n.r, &p->function->body);
    return tw_ir_rewrite_end_if(&n.r, n.changed);
}
