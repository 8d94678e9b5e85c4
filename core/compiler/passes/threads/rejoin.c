// Adds barriers on both sides of each place where paths with barriers meet: at the end of a construct that holds one,
// and after it. The end of a kernel that may return ahead of a barrier is such a place too.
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

// The first of the function's own instructions that follow all barriers, if a return comes ahead of any of those.
static const ir_inst *tail_after_return(const ir_region *body)
{
    const ir_inst *tail = NULL;
    IR_EACH(inst, body)
        if (inst->op == IR_BARRIER || holds_barrier(inst))
            tail = inst->next;
    while (tail && is_move(tail))
        tail = tail->next;
    IR_WALK(inst, body) {
        if (inst == tail)
            return NULL;
        if (inst->op == IR_RETURN)
            return tail;
    }
    return NULL;
}

typedef struct {
    ir_rewriter r;
    const ir_inst *tail;
    ir_inst *tail_block; // which its returns leave instead, for the last barrier
} joiner;

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    joiner *j = (joiner *)r;
    if (old == j->tail)
        j->tail_block = tw_ir_open(&r->b, IR_BLOCK, 0);
    if (old->op == IR_RETURN && j->tail_block) {
        tw_ir_break(&r->b, j->tail_block);
        return NULL;
    }
    ir_inst *copy = tw_ir_copy(r, old);
    if (old->region && needs_barrier_after(old))
        tw_ir_op(&r->b, IR_BARRIER, IR_VOID, 0, 0, NULL);
    return copy;
}

ir_function *tw_pass_rejoin_at_barriers(const tw_pipeline *p)
{
    if (!tw_ir_region_has(&p->function->body, IR_GROUP_WIDE))
        return NULL;
    joiner j = {.tail = tail_after_return(&p->function->body)};
    tw_ir_rewrite_begin(&j.r, p->context, p->function, IR_FOLD_CONSTANTS, visit);
    tw_ir_rewrite_region(&j.r, &p->function->body);
    if (j.tail_block) {
        tw_ir_close(&j.r.b);
        tw_ir_op(&j.r.b, IR_BARRIER, IR_VOID, 0, 0, NULL);
    }
    return tw_ir_rewrite_end(&j.r);
}
