#include "compiler/passes/loops/segments.h"

enum { CHEAP_TO_REPEAT = 4 }; // vector instructions

typedef struct {
    const ir_function *function;
    const tw_variances *variances;
    segment_place *places;
    uint32_t *repeat_costs; // by id, of HOME_ANYWHERE
    bool *in_segment;       // by variable: it is read or set inside a construct that is not of the spine
    uint32_t segment;
} divider;

static bool on_spine(const divider *d, const ir_inst *construct)
{
    return !construct || d->places[construct->id].home == HOME_SPINE;
}

// Returns whether that is news.
static bool put_on_spine(divider *d, const ir_inst *inst)
{
    bool changed = !on_spine(d, inst);
    for (; !on_spine(d, inst); inst = inst->region->owner)
        d->places[inst->id].home = HOME_SPINE;
    return changed;
}

static void find_spine(divider *d)
{
    const ir_region *body = &d->function->body;
    IR_WALK(inst, body)
        if (inst->op == IR_BARRIER)
            put_on_spine(d, inst);
    const ir_inst *last_stretch = body->last;
    while (last_stretch && !on_spine(d, last_stretch))
        last_stretch = last_stretch->prev;
    if (!last_stretch)
        return;
    for (const ir_inst *inst = body->first; inst != last_stretch->next; inst = tw_ir_walk_next(inst, body))
        if (inst->op == IR_RETURN)
            put_on_spine(d, inst);
    for (bool changed = true; changed;) {
        changed = false;
        IR_WALK(inst, body)
            if (inst->op == IR_BREAK && on_spine(d, inst->target))
                changed |= put_on_spine(d, inst);
    }
}

static segment_home home_of_value(divider *d, const ir_inst *inst, bool after_effects)
{
    tw_variance variance = tw_variance_of(d->variances, inst);
    bool from_spine = !variance.axes, repeatable = ir_is(inst, IR_PURE) && !d->places[inst->id].steers;
    uint32_t cost = variance.kind != TW_STRIDE_EXACT;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        const ir_inst *arg = inst->args[i];
        const segment_place *place = &d->places[arg->id];
        bool shared = !tw_variance_of(d->variances, arg).axes;
        bool ready = ir_is(arg, IR_LEAF) || place->home == HOME_SPINE || (place->home == HOME_VARIABLE && shared);
        from_spine &= ready && shared;
        repeatable &= ready || place->home == HOME_ANYWHERE;
        cost += d->repeat_costs[arg->id];
    }
    if (from_spine && (ir_is(inst, IR_PURE) || (inst->op == IR_LOAD && !after_effects)))
        return HOME_SPINE;
    if (!repeatable || cost > CHEAP_TO_REPEAT || inst->op == IR_MATH)
        return HOME_SEGMENT;
    d->repeat_costs[inst->id] = cost;
    return HOME_ANYWHERE;
}

static void note_uses(divider *d, const ir_inst *user, bool by_spine)
{
    for (unsigned i = 0; i < user->arg_count; i++) {
        segment_place *place = &d->places[user->args[i]->id];
        place->kept |= place->segment && (by_spine || place->segment != d->segment);
    }
}

static void note_nested_uses(divider *d, const ir_region *region)
{
    IR_WALK(inst, region)
        note_uses(d, inst, false);
}

static void divide(divider *d, const ir_region *region)
{
    bool after_effects = false;
    d->segment++;
    IR_EACH(inst, region) {
        segment_place *place = &d->places[inst->id];
        if (place->home == HOME_SPINE) {
            note_uses(d, inst, true);
            if (ir_is(inst, IR_NESTS))
                divide(d, inst->body);
            if (inst->op == IR_IF)
                divide(d, inst->orelse);
            after_effects = false;
            d->segment++;
        } else if ((inst->op == IR_GET || inst->op == IR_SET) && !d->in_segment[inst->imm]) {
            place->home = HOME_VARIABLE;
            note_uses(d, inst, !tw_variance_of_variable(d->variances, inst->imm).axes);
        } else {
            place->home = home_of_value(d, inst, after_effects);
            place->segment = place->home == HOME_SEGMENT ? d->segment : 0;
            after_effects |= ir_is(inst, IR_EFFECT);
            note_uses(d, inst, false);
            if (ir_is(inst, IR_NESTS))
                note_nested_uses(d, inst->body);
            if (inst->op == IR_IF)
                note_nested_uses(d, inst->orelse);
        }
    }
}

const segment_place *tw_segments_find(tw_arena *arena, const ir_function *function, const tw_variances *variances)
{
    divider d = {.function = function,
                 .variances = variances,
                 .places = TW_NEW_ARRAY(arena, segment_place, function->inst_count),
                 .repeat_costs = TW_NEW_ARRAY(arena, uint32_t, function->inst_count),
                 .in_segment = TW_NEW_ARRAY(arena, bool, function->variables.count)};
    find_spine(&d);
    IR_WALK(inst, &function->body) {
        if ((inst->op == IR_GET || inst->op == IR_SET) && !on_spine(&d, inst->region->owner))
            d.in_segment[inst->imm] = true;
        if (inst->op == IR_IF && on_spine(&d, inst))
            d.places[inst->args[0]->id].steers = true;
    }
    divide(&d, &function->body);
    return d.places;
}
