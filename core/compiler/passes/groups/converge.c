// Rewrites control flow so that items reach each meeting together; groups.h has the terms. Needs normal form, and does
// not leave it. Where no item can be inactive, it adds nothing.
#include "compiler/passes/groups/groups.h"

// A group's vote costs a barrier, so a loop that only needs one to notice that no item is left takes it seldom.
enum { ROUNDS_PER_VOTE = 1024 };

typedef struct {
    ir_rewriter r;
    const tw_uniformity *uniformity;
    tw_meetings meetings;
    uint32_t active;      // a variable
    uint32_t idle_rounds; // a variable: of such loops, since a vote last found an active item
    uint32_t *waiting;    // by the id of a target of deferred exits: a variable, true of the items that took one
    bool *guarded;        // by id: only active items run it
    ir_inst *guard;       // the BLOCK that those are being put in
} converger;

static const tw_convergence *state_of(const converger *c, const ir_inst *inst)
{
    return &c->uniformity->insts[inst->id];
}

static ir_inst *truth(converger *c, bool value)
{
    return tw_ir_const(&c->r.b, IR_BOOL, value);
}

static ir_inst *active_at(converger *c, const ir_inst *inst)
{
    return state_of(c, inst)->masked ? tw_ir_get(&c->r.b, c->active) : truth(c, true);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    converger *c = (converger *)r;
    if (!ir_is(old, IR_ENDS) || !state_of(c, old)->deferred)
        return tw_ir_copy(r, old);
    tw_ir_set(&r->b, c->active, truth(c, false));
    if (old->op == IR_BREAK)
        tw_ir_set(&r->b, c->waiting[old->target->id], truth(c, true));
    tw_ir_break(&r->b, c->guard);
    return NULL;
}

// ---- Between the bones of the skeleton ----

// Whether all items may do a GET or SET. They must, if the skeleton is to depend on it.
static bool is_skeleton_phi(const converger *c, const ir_inst *access)
{
    const tw_phi *phi = &c->uniformity->phis[access->imm];
    if (!phi->owner)
        return false;
    const tw_convergence *owner = state_of(c, phi->owner);
    return owner->skeleton && (access->op == IR_GET || phi->is_carried || !convergence_is_lost(owner));
}

static bool needs_guard(const converger *c, const ir_inst *inst)
{
    if (inst->op == IR_GET || inst->op == IR_SET)
        return !is_skeleton_phi(c, inst);
    bool guarded = !ir_is(inst, IR_PURE);
    for (unsigned i = 0; i < inst->arg_count; i++)
        guarded |= c->guarded[inst->args[i]->id];
    return guarded;
}

// The guarded instructions from `first` up to `end`. Their values leave through variables, and are zero in the items
// that did not compute them.
static void put_guarded(converger *c, const ir_inst *first, const ir_inst *end)
{
    ir_builder *b = &c->r.b;
    uint32_t first_variable = (uint32_t)b->function->variables.count, variable = first_variable;
    for (const ir_inst *inst = first; inst != end; inst = inst->next)
        if (c->guarded[inst->id] && inst->type != IR_VOID)
            tw_ir_set(b, tw_ir_variable(b, inst->type), tw_ir_const(b, inst->type, 0));

    c->guard = tw_ir_open(b, IR_BLOCK, 0);
    tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, active_at(c, first)), c->guard);
    for (const ir_inst *inst = first; inst != end && !tw_ir_ended(b); inst = inst->next) {
        ir_inst *value = c->guarded[inst->id] ? tw_ir_rewrite_inst(&c->r, inst) : NULL;
        if (c->guarded[inst->id] && inst->type != IR_VOID)
            tw_ir_set(b, variable++, value);
    }
    tw_ir_close(b);

    variable = first_variable;
    for (const ir_inst *inst = first; inst != end; inst = inst->next) {
        if (c->guarded[inst->id] && inst->type != IR_VOID)
            c->r.map[inst->id] = tw_ir_get(b, variable++);
        c->guarded[inst->id] = false;
    }
}

// From `first` to the skeleton's next instruction, which it returns. What all items can compute comes first, so that
// later passes still see through it; then the rest, under one guard; then the skeleton's SETs.
static const ir_inst *put_masked(converger *c, const ir_inst *first)
{
    const ir_inst *end = first;
    bool any_guarded = false;
    for (; end && !state_of(c, end)->skeleton; end = end->next) {
        any_guarded |= c->guarded[end->id] = needs_guard(c, end);
        if (!c->guarded[end->id] && end->op != IR_SET)
            tw_ir_rewrite_inst(&c->r, end);
    }
    if (any_guarded)
        put_guarded(c, first, end);
    for (const ir_inst *inst = first; inst != end; inst = inst->next)
        if (inst->op == IR_SET && is_skeleton_phi(c, inst))
            tw_ir_rewrite_inst(&c->r, inst);
    return end;
}

static const ir_inst *put_up_to_skeleton(converger *c, const ir_inst *inst)
{
    for (; inst && !state_of(c, inst)->skeleton && !tw_ir_ended(&c->r.b); inst = inst->next) {
        if (state_of(c, inst)->masked || state_of(c, inst)->leaks)
            return put_masked(c, inst);
        tw_ir_rewrite_inst(&c->r, inst);
    }
    return inst;
}

// ---- The skeleton ----

static void put_from(converger *c, const ir_inst *inst);

static void put_meeting(converger *c, const ir_inst *old)
{
    ir_inst *operands[2] = {0};
    for (unsigned i = 0; i < old->arg_count; i++)
        operands[i] = tw_ir_mapped(&c->r, old->args[i]);
    bool index_is_uniform = old->arg_count == 2 && state_of(c, old->args[1])->spread == TW_SAME_IN_GROUP;
    c->r.map[old->id] = tw_meet(&c->meetings, old, operands, active_at(c, old), index_is_uniform);
}

static void put_uniform_if(converger *c, const ir_inst *old)
{
    tw_ir_open_if(&c->r.b, tw_ir_mapped(&c->r, old->args[0]));
    put_from(c, old->body->first);
    tw_ir_else(&c->r.b);
    put_from(c, old->orelse->first);
    tw_ir_close(&c->r.b);
}

// Returns who is still active at the side's end. A warp's vote is cheap enough to skip a side that none of it takes.
static ir_inst *put_side(converger *c, const ir_region *side, ir_inst *active)
{
    ir_builder *b = &c->r.b;
    bool votes = state_of(c, side->owner)->tolerance == TW_SAME_IN_WARP && tw_ir_region_has(side, IR_WARP_WIDE);
    tw_ir_set(b, c->active, active);
    if (votes)
        tw_ir_open_if(b, tw_vote(&c->meetings, TW_SAME_IN_WARP, active));
    put_from(c, side->first);
    if (votes)
        tw_ir_close(b);
    return tw_ir_get(b, c->active);
}

static void put_both_sides(converger *c, const ir_inst *old, ir_inst *active)
{
    ir_builder *b = &c->r.b;
    ir_inst *condition = tw_ir_mapped(&c->r, old->args[0]);
    ir_inst *others = tw_ir_binary(b, IR_AND, active, tw_ir_unary(b, IR_NOT, condition));
    ir_inst *from_body = put_side(c, old->body, tw_ir_binary(b, IR_AND, active, condition));
    tw_ir_set(b, c->active, tw_ir_binary(b, IR_OR, from_body, put_side(c, old->orelse, others)));
}

static void leave_if_none_is_active(converger *c, const ir_inst *loop)
{
    ir_builder *b = &c->r.b;
    ir_inst *any = tw_vote(&c->meetings, state_of(c, loop)->tolerance, tw_ir_get(b, c->active));
    tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, any), c->r.map[loop->id]);
}

// A loop that is the same for all items may still be one that only a fault or a return would end.
static void put_vote(converger *c, const ir_inst *loop)
{
    ir_builder *b = &c->r.b;
    const tw_convergence *state = state_of(c, loop);
    if (!convergence_masks_rounds(state) || (state->is_short && !convergence_is_lost(state)))
        return;
    if (convergence_is_lost(state) || state->tolerance == TW_SAME_IN_WARP) {
        leave_if_none_is_active(c, loop);
        return;
    }
    // The count stays high after a vote that ends the loop, so the loops around it end at once too.
    ir_inst *rounds = tw_ir_binary_int(b, IR_ADD, tw_ir_get(b, c->idle_rounds), 1);
    tw_ir_set(b, c->idle_rounds, rounds);
    tw_ir_open_if(b, tw_ir_binary(b, IR_ULE, tw_ir_int(b, IR_I32, ROUNDS_PER_VOTE), rounds));
    leave_if_none_is_active(c, loop);
    tw_ir_set(b, c->idle_rounds, tw_ir_int(b, IR_I32, 0));
    tw_ir_close(b);
}

static void put_block_or_loop(converger *c, const ir_inst *old)
{
    ir_builder *b = &c->r.b;
    uint32_t waiting = c->waiting[old->id] = tw_ir_variable(b, IR_BOOL);
    tw_ir_set(b, waiting, truth(c, false));
    c->r.map[old->id] = tw_ir_open(b, old->op, old->imm);
    // The vote follows the loop's own test, so that no round runs for nobody.
    const ir_inst *rest = put_up_to_skeleton(c, old->body->first);
    if (old->op == IR_LOOP)
        put_vote(c, old);
    put_from(c, rest);
    tw_ir_close(b);
    if (convergence_is_lost(state_of(c, old)))
        tw_ir_set(b, c->active, tw_ir_binary(b, IR_OR, tw_ir_get(b, c->active), tw_ir_get(b, waiting)));
}

static void put_construct(converger *c, const ir_inst *old)
{
    ir_builder *b = &c->r.b;
    const tw_convergence *state = state_of(c, old);
    // An inactive item may pass by every SET of a phi.
    for (const ir_inst *get = old->next; get && get->op == IR_GET; get = get->next)
        tw_ir_set(b, (uint32_t)get->imm, tw_ir_const(b, get->type, 0));

    ir_inst *active = active_at(c, old);
    if (old->op != IR_IF)
        put_block_or_loop(c, old);
    else if (convergence_is_lost(state))
        put_both_sides(c, old, active);
    else
        put_uniform_if(c, old);
    if (!state->leaks)
        tw_ir_set(b, c->active, active);
}

static void put_from(converger *c, const ir_inst *inst)
{
    while ((inst = put_up_to_skeleton(c, inst)) && !tw_ir_ended(&c->r.b)) {
        c->r.b.where = inst->where;
        if (ir_is(inst, IR_NESTS))
            put_construct(c, inst);
        else if (ir_is(inst, IR_ENDS))
            tw_ir_copy(&c->r, inst);
        else
            put_meeting(c, inst);
        inst = inst->next;
    }
}

ir_function *tw_converge(const tw_pipeline *p, const tw_uniformity *uniformity, bool native_warps, uint32_t items)
{
    const ir_function *old = p->function;
    converger c = {.uniformity = uniformity};
    ir_builder *b = &c.r.b;
    tw_ir_rewrite_begin(&c.r, p->context, old, IR_FOLD_CONSTANTS, visit);
    c.waiting = TW_NEW_ARRAY(c.r.arena, uint32_t, old->inst_count);
    c.guarded = TW_NEW_ARRAY(c.r.arena, bool, old->inst_count);
    c.meetings = tw_meetings_begin(b, native_warps, items);
    c.meetings.warps_are_gangs = p->target->model == TW_TARGET_LOOPS;
    c.active = tw_ir_variable(b, IR_BOOL);
    c.idle_rounds = tw_ir_variable(b, IR_I32);
    tw_ir_set(b, c.active, truth(&c, true));
    tw_ir_set(b, c.idle_rounds, tw_ir_int(b, IR_I32, 0));
    put_from(&c, old->body.first);
    return tw_ir_rewrite_end(&c.r);
}
