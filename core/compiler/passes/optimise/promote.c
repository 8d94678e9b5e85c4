// Turns variables into values, and leaves one phi wherever different values meet.
// Needs nothing. Leaves normal form, no dead code, no BLOCK without a BREAK, and no else after a side that ends.
#include "compiler/passes/optimise/optimise.h"

// What one walk over the old function tells.
typedef struct {
    uint32_t end;                 // the position in the text of the last instruction in it
    uint32_t first_set, past_set; // its SETs, in survey.sets
    bool is_target;
} construct_extent;

typedef struct {
    construct_extent *constructs; // by id
    uint32_t *last_get;           // by variable: a position
    TW_LIST(const ir_inst *) sets;
    uint32_t position;
} survey;

typedef struct {
    uint32_t variable;
    ir_inst *value;
} binding;

// One way out of a construct, with the variables that have changed since its start.
typedef struct {
    ir_region *region;
    ir_inst *before; // the BREAK, or NULL at the region's end
    TW_LIST(binding) changes;
} way_out;

typedef struct {
    size_t mark; // the length of the trail at its start
    uint32_t end;
    TW_LIST(way_out) ways_out;
} open_construct;

typedef struct {
    ir_inst *value;   // NULL unless it is set on every path to here
    size_t logged_at; // 1 + its latest place in the trail
    uint32_t carried; // by how many of the open loops
    ir_inst **merged; // while a construct is being left: the value on each way out
} variable_state;

typedef struct {
    binding was;
    size_t was_logged_at;
} trail_entry;

typedef struct {
    ir_rewriter r;
    const survey *survey;
    variable_state *variables;
    TW_LIST(trail_entry) trail; // undoes assignments
    size_t scope_mark;          // where the innermost construct's part of the trail begins
    open_construct **targets;   // by old id
    bool *starts_zero;          // by variable
    bool unreachable;
    bool met_unset; // a GET found no value, so the result is wrong
    bool idle_phi;  // a loop carries a value that never changes
} promoter;

static void survey_region(tw_arena *arena, survey *s, const ir_region *region)
{
    IR_EACH(inst, region) {
        s->position++;
        if (inst->op == IR_GET) {
            s->last_get[inst->imm] = s->position;
        } else if (inst->op == IR_SET) {
            TW_PUSH(arena, s->sets, inst);
        } else if (inst->op == IR_BREAK) {
            s->constructs[inst->target->id].is_target = true;
        } else if (ir_is(inst, IR_NESTS)) {
            construct_extent *extent = &s->constructs[inst->id];
            extent->first_set = (uint32_t)s->sets.count;
            survey_region(arena, s, inst->body);
            if (inst->orelse)
                survey_region(arena, s, inst->orelse);
            extent->past_set = (uint32_t)s->sets.count;
            extent->end = s->position;
        }
    }
}

static void assign(promoter *p, uint32_t variable, ir_inst *value)
{
    variable_state *state = &p->variables[variable];
    if (state->logged_at <= p->scope_mark) {
        TW_PUSH(p->r.arena, p->trail, (trail_entry){{variable, state->value}, state->logged_at});
        state->logged_at = p->trail.count;
    }
    state->value = value;
}

static void undo(promoter *p, size_t mark)
{
    while (p->trail.count > mark) {
        const trail_entry *entry = &p->trail.items[--p->trail.count];
        p->variables[entry->was.variable].value = entry->was.value;
        p->variables[entry->was.variable].logged_at = entry->was_logged_at;
    }
}

static ir_inst *zero_for(promoter *p, uint32_t variable)
{
    const ir_variable *old = &p->r.old->variables.items[variable];
    ir_inst *zero = tw_ir_const(&p->r.b, old->type, 0);
    return old->vector ? tw_ir_unary(&p->r.b, IR_SPLAT, zero) : zero;
}

// Only the conditions that guard them may show that a SET comes before a GET. Such a variable gets a value at the
// start of the function, in the next attempt.
static ir_inst *current(promoter *p, uint32_t variable)
{
    if (p->variables[variable].value)
        return p->variables[variable].value;
    p->starts_zero[variable] = p->met_unset = true;
    return zero_for(p, variable);
}

static uint32_t new_phi(promoter *p, uint32_t variable)
{
    return tw_ir_add_variable(p->r.b.function, p->r.old->variables.items[variable]);
}

static void note_way_out(promoter *p, open_construct *construct, ir_inst *before)
{
    way_out way = {.region = p->r.b.region, .before = before};
    for (size_t i = construct->mark; i < p->trail.count; i++) {
        uint32_t variable = p->trail.items[i].was.variable;
        const variable_state *state = &p->variables[variable];
        bool is_read = state->carried || p->survey->last_get[variable] > construct->end;
        if (is_read && state->logged_at == i + 1)
            TW_PUSH(p->r.arena, way.changes, (binding){variable, state->value});
    }
    TW_PUSH(p->r.arena, construct->ways_out, way);
}

static ir_inst *merge_values(promoter *p, const open_construct *construct, uint32_t variable, ir_inst **values)
{
    size_t count = construct->ways_out.count;
    bool all_equal = true;
    for (size_t i = 0; i < count; i++) {
        if (!values[i])
            return NULL;
        all_equal &= values[i] == values[0];
    }
    if (all_equal && (!values[0]->region || values[0]->region->depth <= p->r.b.region->depth))
        return values[0];
    uint32_t phi = new_phi(p, variable);
    for (size_t i = 0; i < count; i++) {
        const way_out *way = &construct->ways_out.items[i];
        tw_ir_insert_set(&p->r.b, way->region, way->before, phi, values[i]);
    }
    return tw_ir_get(&p->r.b, phi);
}

// Called after the construct is closed, and its assignments are undone.
static void merge(promoter *p, const open_construct *construct)
{
    size_t count = construct->ways_out.count;
    TW_LIST(uint32_t) changed = {0};
    for (size_t i = 0; i < count; i++) {
        const way_out *way = &construct->ways_out.items[i];
        for (size_t j = 0; j < way->changes.count; j++) {
            binding change = way->changes.items[j];
            variable_state *state = &p->variables[change.variable];
            if (!state->merged) {
                state->merged = TW_NEW_ARRAY(p->r.arena, ir_inst *, count);
                for (size_t k = 0; k < count; k++)
                    state->merged[k] = state->value;
                TW_PUSH(p->r.arena, changed, change.variable);
            }
            state->merged[i] = change.value;
        }
    }
    for (size_t i = 0; i < changed.count; i++) {
        uint32_t variable = changed.items[i];
        assign(p, variable, merge_values(p, construct, variable, p->variables[variable].merged));
        p->variables[variable].merged = NULL;
    }
    p->unreachable = count == 0;
}

static void promote_region(promoter *p, const ir_region *region)
{
    for (const ir_inst *old = region->first; old && !p->unreachable; old = old->next)
        tw_ir_rewrite_inst(&p->r, old);
}

static open_construct start_construct(const promoter *p, const ir_inst *old)
{
    return (open_construct){.mark = p->trail.count, .end = p->survey->constructs[old->id].end};
}

// Visits a region whose end is a way out of the construct.
static void promote_side(promoter *p, open_construct *construct, const ir_region *region)
{
    size_t outer_mark = p->scope_mark;
    p->scope_mark = construct->mark;
    promote_region(p, region);
    if (!p->unreachable)
        note_way_out(p, construct, NULL);
    p->unreachable = false;
    undo(p, construct->mark);
    p->scope_mark = outer_mark;
}

static void promote_if(promoter *p, const ir_inst *old)
{
    ir_builder *b = &p->r.b;
    ir_inst *condition = tw_ir_mapped(&p->r, old->args[0]);
    const ir_region *first = old->body, *second = old->orelse;
    if (condition->op == IR_CONST) {
        promote_region(p, condition->imm ? first : second);
        return;
    }
    if (region_ends(second) && !region_ends(first)) {
        condition = tw_ir_unary(b, IR_NOT, condition);
        first = old->orelse;
        second = old->body;
    }
    open_construct construct = start_construct(p, old);
    tw_ir_open_if(b, condition);
    promote_side(p, &construct, first);
    if (!construct.ways_out.count) {
        tw_ir_close(b);
        promote_region(p, second);
        return;
    }
    tw_ir_else(b);
    promote_side(p, &construct, second);
    tw_ir_close(b);
    b->where = old->where;
    merge(p, &construct);
}

static void promote_block(promoter *p, const ir_inst *old)
{
    if (old->op == IR_BLOCK && !p->survey->constructs[old->id].is_target) {
        promote_region(p, old->body);
        return;
    }
    open_construct construct = start_construct(p, old);
    p->targets[old->id] = &construct;
    p->r.map[old->id] = tw_ir_open(&p->r.b, old->op, old->imm);
    promote_side(p, &construct, old->body);
    tw_ir_close(&p->r.b);
    p->targets[old->id] = NULL;
    p->r.b.where = old->where;
    merge(p, &construct);
}

typedef struct {
    uint32_t variable, phi;
    ir_inst *first, *get;
} carried_value;

typedef TW_LIST(carried_value) carried_values;

static bool keeps_value(const ir_inst *set, const ir_inst *loop)
{
    const ir_inst *value = set->args[0];
    return value->op == IR_GET && value->imm == set->imm && tw_ir_region_within(value->region, loop->body);
}

// Sets a phi for each variable that has a value before the loop and may change in it.
static carried_values start_carrying(promoter *p, const ir_inst *loop)
{
    const construct_extent *extent = &p->survey->constructs[loop->id];
    carried_values carried = {0};
    ir_inst *seen = NULL;
    for (uint32_t i = extent->first_set; i < extent->past_set; i++) {
        const ir_inst *set = p->survey->sets.items[i];
        uint32_t variable = (uint32_t)set->imm;
        variable_state *state = &p->variables[variable];
        if (!state->value || state->merged || keeps_value(set, loop))
            continue;
        state->merged = &seen;
        carried_value value = {variable, new_phi(p, variable), state->value, NULL};
        tw_ir_set(&p->r.b, value.phi, value.first);
        TW_PUSH(p->r.arena, carried, value);
    }
    for (size_t i = 0; i < carried.count; i++)
        p->variables[carried.items[i].variable].merged = NULL;
    return carried;
}

static void carry_round(promoter *p, carried_values carried)
{
    for (size_t i = 0; i < carried.count; i++) {
        const carried_value *value = &carried.items[i];
        ir_inst *next = p->variables[value->variable].value;
        bool is_idle = next == value->first || next == value->get;
        p->idle_phi |= is_idle;
        tw_ir_set(&p->r.b, value->phi, is_idle ? value->get : next);
    }
}

static void promote_loop(promoter *p, const ir_inst *old)
{
    ir_builder *b = &p->r.b;
    carried_values carried = start_carrying(p, old);
    open_construct construct = start_construct(p, old);
    size_t outer_mark = p->scope_mark;
    p->scope_mark = construct.mark;
    p->targets[old->id] = &construct;
    p->r.map[old->id] = tw_ir_open(b, IR_LOOP, old->imm);
    for (size_t i = 0; i < carried.count; i++) {
        carried_value *value = &carried.items[i];
        value->get = tw_ir_get(b, value->phi);
        assign(p, value->variable, value->get);
        p->variables[value->variable].carried++;
    }
    promote_region(p, old->body);
    if (!p->unreachable)
        carry_round(p, carried);
    else
        p->idle_phi |= carried.count > 0;
    for (size_t i = 0; i < carried.count; i++)
        p->variables[carried.items[i].variable].carried--;
    undo(p, construct.mark);
    p->scope_mark = outer_mark;
    p->targets[old->id] = NULL;
    tw_ir_close(b);
    b->where = old->where;
    merge(p, &construct);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    promoter *p = (promoter *)r;
    switch (old->op) {
    case IR_GET: return current(p, (uint32_t)old->imm);
    case IR_SET: assign(p, (uint32_t)old->imm, tw_ir_mapped(r, old->args[0])); return NULL;
    case IR_IF: promote_if(p, old); return NULL;
    case IR_BLOCK:
    case IR_GANG: promote_block(p, old); return NULL;
    case IR_LOOP: promote_loop(p, old); return NULL;
    case IR_BREAK:
        note_way_out(p, p->targets[old->target->id], tw_ir_copy(r, old));
        p->unreachable = true;
        return NULL;
    case IR_RETURN: p->unreachable = true; return tw_ir_copy(r, old);
    default: return tw_ir_copy(r, old);
    }
}

// Returns NULL after it has added to `starts_zero`.
static ir_function *attempt(const tw_pipeline *pipeline, const ir_function *old, const survey *s, bool *starts_zero,
                            bool *idle_phi)
{
    promoter p = {.survey = s, .starts_zero = starts_zero};
    tw_ir_rewrite_begin(&p.r, pipeline->context, old, pipeline_folding(pipeline), visit);
    p.r.b.function->variables.count = 0;
    p.variables = TW_NEW_ARRAY(p.r.arena, variable_state, old->variables.count);
    p.targets = TW_NEW_ARRAY(p.r.arena, open_construct *, old->inst_count);
    for (uint32_t variable = 0; variable < old->variables.count; variable++)
        if (starts_zero[variable])
            p.variables[variable].value = zero_for(&p, variable);
    promote_region(&p, &old->body);
    ir_function *result = tw_ir_rewrite_end(&p.r);
    *idle_phi = p.idle_phi;
    if (!p.met_unset)
        return result;
    tw_ir_function_free(result);
    return NULL;
}

static ir_function *promote(const tw_pipeline *pipeline, const ir_function *old, bool *idle_phi)
{
    tw_arena *arena = tw_arena_new(pipeline->context);
    survey s = {.constructs = TW_NEW_ARRAY(arena, construct_extent, old->inst_count),
                .last_get = TW_NEW_ARRAY(arena, uint32_t, old->variables.count)};
    survey_region(arena, &s, &old->body);
    bool *starts_zero = TW_NEW_ARRAY(arena, bool, old->variables.count);
    ir_function *result = NULL;
    while (!result)
        result = attempt(pipeline, old, &s, starts_zero, idle_phi);
    tw_arena_free(arena);
    tw_remove_dead(result);
    return result;
}

ir_function *tw_pass_promote(const tw_pipeline *p)
{
    // Taking out one idle phi may leave that of the loop around it idle.
    enum { MAX_ROUNDS = 8 };
    bool idle_phi;
    ir_function *result = promote(p, p->function, &idle_phi);
    for (int round = 1; idle_phi && round < MAX_ROUNDS; round++) {
        ir_function *next = promote(p, result, &idle_phi);
        tw_ir_function_free(result);
        result = next;
    }
    return result;
}
