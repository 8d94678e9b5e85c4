// Moves out of a loop what is the same in every round: computations, checks and loads. A place that the loop also
// stores to lives in a variable meanwhile.
//
// A check or an access moves only from the loop's *opening*: the part of its body that the first round is sure to run
// once it has passed the test at the top. That test is made once more before the loop, and guards what has moved.
#include "compiler/passes/optimise/memory.h"
#include "compiler/passes/optimise/rounds.h"

// Each candidate is compared with every access of the loop.
enum { MAX_CANDIDATES = 32 };

typedef struct {
    const ir_inst *load;
    uint32_t variable;
} delayed_store;

// What becomes of an old instruction.
typedef struct {
    bool has_moved;
    uint32_t variable; // of an access: 1 + the variable that stands for its place
    bool is_delayed;   // of a store: it happens once, after the loop
} fate;

typedef struct {
    ir_rewriter r;
    const bool *contended;
    fate *fates; // by old id
    bool changed;
} hoister;

typedef struct {
    const ir_inst *loop;
    ir_inst *runs;       // whether the first round gets as far as the instruction at hand
    bool has_effects;    // before that instruction
    bool synchronises;   // anywhere
    bool leaves_by_exit; // and never by a fault, a RETURN or a BREAK from something around it
    int candidates;
    TW_LIST(delayed_store) delayed;
} loop_plan;

static bool is_outside(const hoister *h, const ir_inst *value, const ir_inst *loop)
{
    return !value->region || h->fates[value->id].has_moved || !tw_ir_region_within(value->region, loop->body);
}

static bool operands_are_outside(const hoister *h, const ir_inst *inst, const ir_inst *loop)
{
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (!is_outside(h, inst->args[i], loop))
            return false;
    return true;
}

static void move_out(hoister *h, const ir_inst *inst)
{
    tw_ir_rewrite_inst(&h->r, inst);
    h->fates[inst->id].has_moved = h->changed = true;
}

static void hoist_computation(hoister *h, const ir_inst *inst, const ir_inst *loop)
{
    if (ir_is(inst, IR_PURE) && !h->fates[inst->id].has_moved && (!ir_is_slow(inst) || inst->region == loop->body) &&
        operands_are_outside(h, inst, loop))
        move_out(h, inst);
}

// Whether control may leave a construct other than by its end.
static bool may_jump_out(const ir_inst *construct)
{
    for (const ir_region *side = construct->body; side; side = side == construct->body ? construct->orelse : NULL)
        IR_WALK(inst, side)
            if (inst->op == IR_CHECK || inst->op == IR_RETURN ||
                (inst->op == IR_BREAK && inst->target->region->depth < construct->region->depth))
                return true;
    return false;
}

static bool ends_opening(const ir_inst *inst)
{
    return inst->op == IR_CHECK || ir_is(inst, IR_ENDS) || (ir_is(inst, IR_NESTS) && may_jump_out(inst));
}

static bool stores_in_opening(const ir_inst *load)
{
    for (const ir_inst *inst = load; inst && !ends_opening(inst); inst = inst->next)
        if (inst->op == IR_STORE && tw_places_equal(tw_place_of(inst), tw_place_of(load)))
            return true;
    return false;
}

typedef struct {
    bool stored, stored_in_part, read_in_part;
} place_uses;

static place_uses find_uses(const hoister *h, const ir_inst *loop, tw_place place)
{
    place_uses uses = {0};
    IR_WALK(inst, loop->body) {
        if (!ir_is(inst, IR_READS | IR_WRITES) || !tw_places_may_meet(h->r.old, tw_place_of(inst), place))
            continue;
        if (tw_places_equal(tw_place_of(inst), place))
            uses.stored |= ir_is(inst, IR_WRITES);
        else
            *(ir_is(inst, IR_WRITES) ? &uses.stored_in_part : &uses.read_in_part) = true;
    }
    return uses;
}

// It is no branch of the user's, so it has no place in the source.
static void open_guard(ir_builder *b, const loop_plan *plan)
{
    tw_ir_open_if(b, plan->runs)->where = (tw_location){0};
}

static void hoist_load(hoister *h, loop_plan *plan, const ir_inst *load)
{
    ir_builder *b = &h->r.b;
    tw_place place = tw_place_of(load);
    if ((plan->synchronises && h->contended[place.object]) || ++plan->candidates > MAX_CANDIDATES)
        return;
    place_uses uses = find_uses(h, plan->loop, place);
    if (uses.stored_in_part)
        return;
    uint32_t variable = tw_ir_variable(b, load->type);
    tw_ir_set(b, variable, tw_ir_const(b, load->type, 0));
    open_guard(b, plan);
    tw_ir_set(b, variable, tw_ir_copy(&h->r, load));
    tw_ir_close(b);
    h->changed = true;
    if (!uses.stored) {
        h->r.map[load->id] = tw_ir_get(b, variable);
        h->fates[load->id].has_moved = true;
        return;
    }
    bool delays = plan->leaves_by_exit && !uses.read_in_part && stores_in_opening(load);
    IR_WALK(inst, plan->loop->body)
        if ((inst->op == IR_LOAD || inst->op == IR_STORE) && tw_places_equal(tw_place_of(inst), place))
            h->fates[inst->id] = (fate){.variable = variable + 1, .is_delayed = delays};
    if (delays)
        TW_PUSH(h->r.arena, plan->delayed, (delayed_store){load, variable});
}

// Returns whether the opening goes on after it.
static bool hoist_from_opening(hoister *h, loop_plan *plan, const ir_inst *inst)
{
    ir_builder *b = &h->r.b;
    const fate *fate = &h->fates[inst->id];
    bool may_move = !fate->has_moved && !fate->variable && operands_are_outside(h, inst, plan->loop);
    b->where = inst->where;
    if (inst->op == IR_LOAD && may_move) {
        hoist_load(h, plan, inst);
    } else if (inst->op == IR_CHECK && may_move && !plan->has_effects) {
        open_guard(b, plan);
        move_out(h, inst);
        tw_ir_close(b);
    } else if (ir_is_exit(inst) && !inst->orelse->first) {
        ir_inst *leaves = tw_first_round_value(&h->r, inst->args[0], plan->loop);
        if (!leaves || plan->delayed.count)
            return false;
        plan->runs = tw_ir_binary(b, IR_AND, plan->runs, tw_ir_unary(b, IR_NOT, leaves));
    } else {
        plan->has_effects |= ir_is(inst, IR_EFFECT) && inst->op != IR_SET;
        return !ends_opening(inst);
    }
    return true;
}

static loop_plan hoist_from(hoister *h, const ir_inst *loop)
{
    loop_plan plan = {.loop = loop, .runs = tw_ir_const(&h->r.b, IR_BOOL, true), .leaves_by_exit = !may_jump_out(loop)};
    // Across a barrier, a value may cost more to keep than to compute again.
    if (tw_ir_region_has(loop->body, IR_GROUP_WIDE))
        return plan;
    IR_WALK(inst, loop->body)
        plan.synchronises |= synchronises(inst);
    bool in_opening = true;
    IR_WALK(inst, loop->body) {
        hoist_computation(h, inst, loop);
        if (in_opening && inst->region == loop->body)
            in_opening = hoist_from_opening(h, &plan, inst);
    }
    return plan;
}

static void copy_loop(hoister *h, const ir_inst *loop)
{
    ir_builder *b = &h->r.b;
    loop_plan plan = hoist_from(h, loop);
    b->where = loop->where;
    tw_ir_copy(&h->r, loop);
    for (size_t i = 0; i < plan.delayed.count; i++) {
        const ir_inst *load = plan.delayed.items[i].load;
        b->where = load->where;
        open_guard(b, &plan);
        tw_ir_store(b, load->access, tw_ir_mapped(&h->r, load->args[0]), tw_ir_mapped(&h->r, load->args[1]),
                    tw_ir_get(b, plan.delayed.items[i].variable));
        tw_ir_close(b);
    }
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    hoister *h = (hoister *)r;
    fate fate = h->fates[old->id];
    if (fate.has_moved)
        return r->map[old->id];
    if (fate.variable && old->op == IR_LOAD)
        return tw_value_as_loaded(&r->b, old->access.cell, tw_ir_get(&r->b, fate.variable - 1));
    if (fate.variable) {
        ir_cell cell = tw_ir_type_cell(r->b.function->variables.items[fate.variable - 1].type);
        tw_ir_set(&r->b, fate.variable - 1, tw_value_as_loaded(&r->b, cell, tw_ir_mapped(r, old->args[2])));
        if (fate.is_delayed)
            return NULL;
    }
    if (old->op != IR_LOOP)
        return tw_ir_copy(r, old);
    copy_loop(h, old);
    return NULL;
}

static bool has_loop(const ir_function *function)
{
    IR_WALK(inst, &function->body)
        if (inst->op == IR_LOOP)
            return true;
    return false;
}

ir_function *tw_pass_hoist(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    if (!has_loop(old))
        return NULL;
    hoister h = {0};
    tw_ir_rewrite_begin(&h.r, p->context, old, IR_FOLD_ALL, visit);
    h.contended = tw_find_contended_objects(h.r.arena, old);
    h.fates = TW_NEW_ARRAY(h.r.arena, fate, old->inst_count);
    tw_ir_rewrite_region(&h.r, &old->body);
    return tw_ir_rewrite_end_if(&h.r, h.changed);
}
