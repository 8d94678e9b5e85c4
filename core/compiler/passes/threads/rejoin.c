// Adds barriers on both sides of each place where paths with barriers meet: at the end of a construct that holds one,
// and after it.
//
// PoCL makes loops over the items out of the code between barriers. If such code runs into or out of a meeting place,
// and items part ways in it, PoCL loses their values and stores. All the items of a group go through such a construct
// together, so they all reach the new barriers.
#include "compiler/passes/threads/threads.h"

// Moving values between variables needs no barrier of its own.
static bool is_move(const ir_inst *inst)
{
    return inst->op == IR_GET || inst->op == IR_SET;
}

static bool holds_barrier(const ir_inst *inst)
{
    return inst && ir_is(inst, IR_NESTS) &&
           (tw_ir_region_has(inst->body, IR_GROUP_WIDE) ||
            (inst->orelse && tw_ir_region_has(inst->orelse, IR_GROUP_WIDE)));
}

static bool needs_barrier_after(const ir_inst *inst)
{
    if (is_move(inst) || ir_is(inst, IR_GROUP_WIDE | IR_ENDS))
        return false;
    const ir_inst *next = inst->next;
    while (next && is_move(next))
        next = next->next;
    if (next && next->op == IR_BARRIER)
        return false;
    bool ends_region = !next || ir_is(next, IR_ENDS);
    return holds_barrier(inst) || (ends_region && holds_barrier(inst->region->owner));
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    ir_inst *copy = tw_ir_copy(r, old);
    if (old->region && needs_barrier_after(old))
        tw_ir_op(&r->b, IR_BARRIER, IR_VOID, 0, 0, NULL);
    return copy;
}

ir_function *tw_pass_rejoin_at_barriers(const tw_pipeline *p)
{
    if (!tw_ir_region_has(&p->function->body, IR_GROUP_WIDE))
        return NULL;
    ir_rewriter r;
    return tw_ir_rewrite(&r, p->context, p->function, IR_FOLD_CONSTANTS, visit);
}
