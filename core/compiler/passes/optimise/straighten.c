// Takes out BREAKs: those that go where control would go anyway, and early exits from a BLOCK, after which the rest
// becomes an else. A LOOP that never goes round again becomes a BLOCK. Needs nothing.
#include "compiler/passes/optimise/optimise.h"

// Vendors' compilers limit nesting, so a long run of early exits stays as it is.
enum { MAX_DEPTH = 40 };

// Each function takes a `tail`, a depth in the old function: running off the end of the region at hand also leaves
// every BLOCK around it whose body is at least that deep. At 0 it returns.
enum { NO_TAIL = INT32_MAX };

static void copy_from(ir_rewriter *r, const ir_inst *first, uint32_t tail);

static bool runs_once(const ir_inst *construct)
{
    return construct->op != IR_LOOP || region_ends(construct->body);
}

static bool is_needless_jump(const ir_inst *inst, uint32_t tail)
{
    if (inst->op == IR_BREAK)
        return runs_once(inst->target) && inst->target->body->depth >= tail;
    return inst->op == IR_RETURN && tail == 0;
}

static bool exits_early(const ir_region *side, uint32_t tail)
{
    return side->last && side->last->op == IR_BREAK && is_needless_jump(side->last, tail);
}

static uint32_t tail_within(const ir_inst *construct, uint32_t tail)
{
    return !construct->next || is_needless_jump(construct->next, tail) ? tail : NO_TAIL;
}

static bool is_empty(const ir_region *side, uint32_t tail)
{
    return !side->first || is_needless_jump(side->first, tail);
}

// Returns whether it has also copied the rest of the IF's region.
static bool copy_if(ir_rewriter *r, const ir_inst *old, uint32_t tail)
{
    ir_inst *condition = tw_ir_mapped(r, old->args[0]);
    const ir_region *first = old->body, *second = old->orelse;
    uint32_t inner = tail_within(old, tail);
    bool takes_rest = inner == NO_TAIL && r->b.region->depth < MAX_DEPTH && exits_early(first, tail);
    if (takes_rest ? is_empty(first, tail) : is_empty(first, inner) && !is_empty(second, inner)) {
        tw_ir_open_if(&r->b, tw_ir_unary(&r->b, IR_NOT, condition));
    } else {
        tw_ir_open_if(&r->b, condition);
        copy_from(r, first->first, takes_rest ? tail : inner);
        tw_ir_else(&r->b);
    }
    copy_from(r, second->first, inner);
    if (takes_rest)
        copy_from(r, old->next, tail);
    tw_ir_close(&r->b);
    return takes_rest;
}

static void copy_block(ir_rewriter *r, const ir_inst *old, uint32_t tail)
{
    uint32_t outer = old->op == IR_GANG ? NO_TAIL : tail_within(old, tail);
    r->map[old->id] = old->op == IR_GANG ? tw_ir_open(&r->b, IR_GANG, old->imm) : tw_ir_open(&r->b, IR_BLOCK, 0);
    copy_from(r, old->body->first, outer == NO_TAIL ? old->body->depth : outer);
    tw_ir_close(&r->b);
}

static void copy_loop(ir_rewriter *r, const ir_inst *old)
{
    r->map[old->id] = tw_ir_open(&r->b, IR_LOOP, old->imm);
    copy_from(r, old->body->first, NO_TAIL);
    tw_ir_close(&r->b);
}

static void copy_from(ir_rewriter *r, const ir_inst *first, uint32_t tail)
{
    for (const ir_inst *old = first; old && !tw_ir_ended(&r->b) && !is_needless_jump(old, tail); old = old->next) {
        r->b.where = old->where;
        if (!ir_is(old, IR_NESTS)) {
            tw_ir_rewrite_inst(r, old);
        } else if (old->op == IR_IF) {
            if (copy_if(r, old, tail))
                return;
        } else if (runs_once(old)) {
            copy_block(r, old, tail);
        } else {
            copy_loop(r, old);
        }
    }
}

// Whether there may be anything to do.
static bool has_detours(const ir_function *function)
{
    IR_WALK(inst, &function->body) {
        if (inst->op == IR_BLOCK || (inst->op == IR_BREAK && runs_once(inst->target)))
            return true;
        if (inst->op == IR_IF && !inst->body->first)
            return true;
        if (inst->op == IR_RETURN && (!inst->region->owner || !inst->region->owner->next))
            return true;
    }
    return false;
}

ir_function *tw_pass_straighten(const tw_pipeline *p)
{
    if (!has_detours(p->function))
        return NULL;
    ir_rewriter r;
    tw_ir_rewrite_begin(&r, p->context, p->function, IR_FOLD_CONSTANTS, NULL);
    copy_from(&r, p->function->body.first, 0);
    return tw_ir_rewrite_end(&r);
}
