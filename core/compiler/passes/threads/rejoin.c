// Puts a barrier after each construct that holds one.
//
// PoCL makes loops over the items out of the code between barriers. Where paths from different barriers meet, it takes
// a later branch to go the same way for all items, and so loses their stores. A barrier at the meeting place leaves it
// no such code. All the items of a group leave such a construct together, so they all reach the new barrier.
#include "compiler/passes/threads/threads.h"

typedef struct {
    ir_rewriter r;
    size_t barrier_count; // so far
} rejoiner;

static bool is_followed_by_barrier(const ir_inst *construct)
{
    const ir_inst *next = construct->next;
    while (next && next->op == IR_GET)
        next = next->next;
    return next && next->op == IR_BARRIER;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    rejoiner *self = (rejoiner *)r;
    size_t before = self->barrier_count;
    ir_inst *copy = tw_ir_copy(r, old);
    if (self->barrier_count > before && !is_followed_by_barrier(old))
        tw_ir_op(&r->b, IR_BARRIER, IR_VOID, 0, 0, NULL);
    self->barrier_count += old->op == IR_BARRIER;
    return copy;
}

ir_function *tw_pass_rejoin_at_barriers(const tw_pipeline *p)
{
    if (!tw_ir_region_has(&p->function->body, IR_GROUP_WIDE))
        return NULL;
    rejoiner self = {0};
    return tw_ir_rewrite(&self.r, p->context, p->function, IR_FOLD_CONSTANTS, visit);
}
