// Makes a small loop issue the loads of several rounds at once, so that a thread waits for memory once for all of them,
// and those of neighbouring cells can be joined.
//
// The loop is unrolled, and ahead of the copies goes what is *early*: the loads of views that the loop does not change,
// and what they depend on. A load runs only if the tests before it pass. Of earlier rounds' tests, those that read no
// memory count, since any other only stands guard for its own round.
//
// Where items make the same number of rounds, a batch runs only if its early tests all pass, and the loop as it was
// follows, for the rounds left over. Where they do not, the copies keep all their exits and checks, in order. Where
// they make nearly the same, as in a loop that strides by the grid, such copies take only the rounds left over.
#include "compiler/passes/threads/batch.h"

#include "compiler/passes/groups/groups.h"
#include "compiler/passes/optimise/rounds.h"
#include "compiler/passes/widen.h"

enum {
    LARGEST_BODY = 64,
    USUAL_ROUNDS = 8,
    FEW_ROUNDS = 3, // for an inner loop, which may well be short
    LONGEST_STEP = 1 << 20,
    FEW_PARTS = 4,
    SHORT_ROUNDS = 16,
    CODE_BUDGET = 40, // instructions for each round that it would like to take
};

static timing timing_of(const batcher *t, const ir_inst *loop, const ir_inst *value)
{
    return value->region == loop->body ? t->timings[value->id] : EARLY;
}

// What a round leaves in the variable of a GET at its start, or NULL for any other GET.
static const ir_inst *next_value(const ir_inst *loop, const ir_inst *get)
{
    for (const ir_inst *set = loop->body->last; set && set->op == IR_SET; set = set->prev)
        if (set->imm == get->imm)
            return set->args[0];
    return NULL;
}

// A barrier in the loop also brings what other items stored before it.
static bool may_change(const batcher *t, const ir_inst *loop, const ir_inst *load)
{
    const tw_object *objects = t->r.old->objects.items;
    const ir_region *span = tw_ir_region_has(loop->body, IR_GROUP_WIDE) ? &t->r.old->body : loop->body;
    IR_WALK(inst, span)
        if (ir_is(inst, IR_WRITES) && ir_may_alias(&objects[inst->args[0]->imm], &objects[load->args[0]->imm]))
            return true;
    return false;
}

static timing find_timing(const batcher *t, const ir_inst *loop, const ir_inst *inst)
{
    if (inst->op == IR_GET)
        return t->timings[inst->id];
    bool is_early_load = inst->op == IR_LOAD && !may_change(t, loop, inst) &&
                         t->r.old->objects.items[inst->args[0]->imm].space == TW_SPACE_GLOBAL;
    if (!is_early_load && !ir_is(inst, IR_PURE))
        return LATE;
    timing result = is_early_load ? EARLY_FROM_MEMORY : EARLY;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        timing operand = timing_of(t, loop, inst->args[i]);
        if (operand == LATE)
            return LATE;
        result = operand > result ? operand : result;
    }
    return result;
}

// A variable is early if its next value is, without reading memory.
static void find_timings(batcher *t, const ir_inst *loop)
{
    IR_EACH(inst, loop->body)
        t->timings[inst->id] = inst->op == IR_GET && next_value(loop, inst) ? EARLY : LATE;
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH(inst, loop->body)
            t->timings[inst->id] = (uint8_t)find_timing(t, loop, inst);
        for (const ir_inst *get = loop->body->first; get && get->op == IR_GET; get = get->next) {
            if (t->timings[get->id] == EARLY && timing_of(t, loop, next_value(loop, get)) != EARLY) {
                t->timings[get->id] = LATE;
                changed = true;
            }
        }
    }
}

static bool is_exit(const ir_inst *inst)
{
    return ir_is_exit(inst) && !inst->orelse->first;
}

// Whether all the items of a group make the same rounds.
static bool is_in_step(const batcher *t, const ir_inst *loop)
{
    IR_WALK(inst, loop->body)
        if (inst->op == IR_CHECK)
            return false;
    return !tw_variance_of(t->variances, loop).axes;
}

// The instructions in a round; 0 if it is too large, may be left other than by its own tests, or waits for others
// except at a barrier that all reach.
static uint32_t plain_size(const batcher *t, const ir_inst *loop)
{
    uint32_t size = 0;
    IR_WALK(inst, loop->body) {
        const ir_inst *owner = inst->region->owner;
        bool is_own_test = inst->op == IR_CHECK ? owner == loop : is_exit(owner) && owner->region == loop->body;
        if (++size > LARGEST_BODY || inst->op == IR_LOOP || inst->op == IR_FENCE || inst->op == IR_PRINT ||
            (ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE) &&
             !(inst->op == IR_BARRIER && t->passes_barriers && is_in_step(t, loop))) ||
            ((inst->op == IR_CHECK || ir_is(inst, IR_ENDS)) && !is_own_test))
            return 0;
    }
    return size;
}

static bool is_test(const ir_inst *inst)
{
    return inst->op == IR_CHECK || is_exit(inst);
}

static bool loads_own_cells(const batcher *t, const ir_inst *loop)
{
    IR_EACH(inst, loop->body)
        if (inst->op == IR_LOAD && tw_variance_of(t->variances, inst).axes)
            return true;
    return false;
}

// The rounds to take at once; below 2 if it cannot be done or would gain nothing.
static uint32_t count_rounds(batcher *t, const ir_inst *loop, uint32_t most)
{
    // A pragma speaks for itself, and the vendor's compiler unrolls a short loop whole.
    uint32_t size = loop->imm ? 0 : plain_size(t, loop), loads = 0;
    if (!size ||
        tw_loop_is_short(loop, loads_own_cells(t, loop) ? SHORT_ROUNDS : 2 * SHORT_ROUNDS, t->values, t->known))
        return 0;
    find_timings(t, loop);
    IR_EACH(inst, loop->body) {
        timing when = is_test(inst) ? timing_of(t, loop, inst->args[0]) : EARLY;
        if (when == LATE || (when != EARLY && is_exit(inst)) || (inst->op == IR_CHECK && t->parts > 1))
            return 0;
        loads += is_early_load(t, inst);
    }
    uint32_t rounds = !loads ? 0 : t->parts > FEW_PARTS ? most / 2 : most;
    uint32_t most_loads = threads_least(MOST_LOADS, t->parts > FEW_PARTS ? most : t->parts > 1 ? 2 * most : 4 * most);
    while (rounds * size > most * CODE_BUDGET || rounds * loads > most_loads)
        rounds /= 2;
    return rounds;
}

static ir_inst *load_if(batcher *t, const ir_inst *load, ir_inst *condition)
{
    ir_builder *b = &t->r.b;
    if (ir_is_const(condition, true))
        return tw_ir_copy(&t->r, load);
    uint32_t value = tw_ir_variable(b, load->type);
    tw_ir_set(b, value, tw_ir_const(b, load->type, 0));
    tw_ir_open_if(b, condition);
    tw_ir_set(b, value, tw_ir_copy(&t->r, load));
    tw_ir_close(b);
    return tw_ir_get(b, value);
}

static ir_inst *and_passes(batcher *t, ir_inst *so_far, const ir_inst *test)
{
    ir_inst *condition = tw_ir_mapped(&t->r, test->args[0]);
    return tw_ir_binary(&t->r.b, IR_AND, so_far,
                        test->op == IR_CHECK ? condition : tw_ir_unary(&t->r.b, IR_NOT, condition));
}

static bool is_early_test(const batcher *t, const ir_inst *loop, const ir_inst *inst)
{
    return loop && inst->region == loop->body && is_test(inst) && timing_of(t, loop, inst->args[0]) == EARLY;
}

static bool is_ordering(const ir_inst *value)
{
    return ir_is(value, IR_COMPARES) && value->op != IR_EQ && value->op != IR_NE;
}

// The step of the counter in an exit such as `if (n <= i) break`, if that is a small constant; else 0.
static int64_t counted_step(const ir_inst *loop, const ir_inst *test)
{
    const ir_inst *over = test->args[0];
    if (!is_exit(test) || !is_ordering(over) || over->args[0]->region == loop->body ||
        !tw_is_carried(over->args[1], loop))
        return 0;
    int direction;
    const ir_inst *step = tw_carried_step(over->args[1], &direction);
    return step && step->op == IR_CONST && direction > 0 && step->imm <= LONGEST_STEP ? (int64_t)step->imm : 0;
}

// Whether such an exit, if this round passes it, is also passed by `more` after it.
static ir_inst *has_room(batcher *t, const ir_inst *loop, const ir_inst *exit, uint32_t more)
{
    ir_builder *b = &t->r.b;
    const ir_inst *over = exit->args[0];
    ir_inst *room = tw_ir_binary(b, IR_SUB, tw_ir_mapped(&t->r, over->args[0]), tw_ir_mapped(&t->r, over->args[1]));
    bool reaches_bound = over->op == IR_LT || over->op == IR_ULT;
    return tw_ir_binary(b, reaches_bound ? IR_ULE : IR_ULT, tw_ir_int(b, room->type, more * counted_step(loop, exit)),
                        room);
}

// Does what is early of one round, whose variables are mapped; without `loads`, only what reads no memory. `goes_on`
// is whether the early tests so far have passed.
static void start_round(batcher *t, const ir_inst *loop, uint32_t round, uint32_t rounds, ir_inst **goes_on,
                        ir_inst **loads)
{
    ir_inst *skips = tw_batch_skips(t, round);
    ir_inst *is_safe = tw_ir_binary(&t->r.b, IR_AND, *goes_on, tw_ir_unary(&t->r.b, IR_NOT, skips));
    IR_EACH(inst, loop->body) {
        t->r.b.where = inst->where;
        if (is_early_test(t, t->decided, inst))
            continue;
        bool is_counted = !loads && is_early_test(t, loop, inst) && counted_step(loop, inst);
        if (is_counted && round > 0)
            continue;
        if (is_counted)
            *goes_on = tw_ir_binary(&t->r.b, IR_AND, *goes_on, has_room(t, loop, inst, rounds - 1));
        if (is_early_test(t, loop, inst))
            *goes_on = tw_ir_binary(&t->r.b, IR_OR, skips, and_passes(t, *goes_on, inst));
        if (!loads && t->timings[inst->id] != EARLY)
            continue;
        if (t->faults && inst->op == IR_CHECK) {
            ir_inst *fails = tw_ir_unary(&t->r.b, IR_NOT, tw_ir_mapped(&t->r, inst->args[0]));
            t->faults = tw_ir_binary(&t->r.b, IR_OR, t->faults, tw_ir_binary(&t->r.b, IR_AND, is_safe, fails));
        }
        if (is_test(inst)) {
            is_safe = and_passes(t, is_safe, inst);
        } else if (loads && is_early_load(t, inst)) {
            t->r.map[inst->id] = *loads = *loads ? *loads : load_if(t, inst, is_safe);
            loads++;
        } else if (t->timings[inst->id] != LATE && inst->op != IR_GET) {
            tw_ir_rewrite_inst(&t->r, inst);
        }
    }
}

// Maps the early variables to their values in the next round, or in the first.
static void map_variables(batcher *t, const ir_inst *loop, bool is_first)
{
    ir_inst *values[LARGEST_BODY] = {0}, **value = values;
    for (const ir_inst *get = loop->body->first; get->op == IR_GET; get = get->next, value++)
        if (t->timings[get->id] == EARLY)
            *value = is_first ? tw_ir_copy(&t->r, get) : tw_ir_mapped(&t->r, next_value(loop, get));
    value = values;
    for (const ir_inst *get = loop->body->first; get->op == IR_GET; get = get->next)
        t->r.map[get->id] = *value++;
}

ir_inst *tw_batch_start(batcher *t, const ir_inst *loop, uint32_t rounds, ir_inst *(*loads)[MOST_LOADS])
{
    ir_inst *goes_on = tw_ir_int(&t->r.b, IR_BOOL, true);
    for (uint32_t round = 0; round < rounds; round++) {
        if (t->walker)
            t->r.map[t->walker->id] = tw_ir_binary_int(&t->r.b, IR_ADD, t->base, round);
        else
            map_variables(t, loop, round == 0);
        start_round(t, loop, round, rounds, &goes_on, loads ? loads[round] : NULL);
    }
    return goes_on;
}

void tw_batch_copy_round(batcher *t, const ir_inst *loop, ir_inst *const *loads)
{
    IR_EACH(inst, loop->body)
        if (is_early_load(t, inst))
            t->loaded[inst->id] = loads ? *loads++ : NULL;
    tw_ir_rewrite_region(&t->r, loop->body);
}

// With `whole`, a batch runs only if its early tests all pass.
static void batch(batcher *t, const ir_inst *loop, uint32_t rounds, bool whole)
{
    ir_builder *b = &t->r.b;
    ir_inst *loads[MOST_ROUNDS][MOST_LOADS] = {0};
    ir_inst *batches = t->r.map[loop->id] = tw_ir_open(b, IR_LOOP, 1);
    if (whole) {
        tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, tw_batch_start(t, loop, rounds, NULL)), batches);
        t->decided = loop;
    }
    if (rounds > 1)
        tw_batch_start(t, loop, rounds, loads);
    for (uint32_t round = 0; round < rounds; round++)
        tw_batch_copy_round(t, loop, loads[round]);
    tw_ir_close(b);
    t->decided = NULL;
}

static bool is_from_memory(const ir_inst *value, const ir_inst *loop, int depth)
{
    if (tw_is_carried(value, loop))
        value = tw_carried_first(value);
    if (!ir_is(value, IR_ARITH) || depth == 0)
        return value->op == IR_LOAD || value->op == IR_GET;
    for (unsigned i = 0; i < value->arg_count; i++)
        if (is_from_memory(value->args[i], loop, depth - 1))
            return true;
    return false;
}

// Whether its start and its bounds follow from ids and arguments, so that neighbours make about as many rounds.
static bool counts_by_ids(const ir_inst *loop)
{
    enum { DEPTH = 6 };
    IR_EACH(inst, loop->body)
        if (is_exit(inst) && is_from_memory(inst->args[0], loop, DEPTH))
            return false;
    return true;
}

// The rounds of a loop that counts up to a constant, if it starts near 0, as where a group's items fill a tile.
static uint64_t likely_rounds(const ir_inst *loop)
{
    IR_EACH(inst, loop->body) {
        uint64_t step = is_test(inst) ? (uint64_t)counted_step(loop, inst) : 0;
        if (step && inst->args[0]->args[0]->op == IR_CONST)
            return (inst->args[0]->args[0]->imm - 1) / step + 1;
    }
    return UINT64_MAX;
}

static bool is_inner(const ir_inst *loop)
{
    const ir_inst *around = loop->region->owner;
    while (around && around->op != IR_LOOP)
        around = around->region->owner;
    return around;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    batcher *t = (batcher *)r;
    if (t->loaded[old->id] || is_early_test(t, t->decided, old) || (t->faults && old->op == IR_CHECK))
        return t->loaded[old->id];
    uint32_t rounds = old->op == IR_LOOP ? count_rounds(t, old, USUAL_ROUNDS) : 0;
    if (rounds < 2)
        return tw_ir_copy(r, old);
    bool diverges = tw_variance_diverges(t->variances, old);
    uint64_t few = diverges ? likely_rounds(old) : UINT64_MAX;
    if (few < 2)
        return tw_ir_copy(r, old);
    t->changed = true;
    if (few <= rounds) {
        batch(t, old, (uint32_t)few, false);
        return NULL;
    }
    bool is_even = !diverges || counts_by_ids(old);
    if (!is_even && rounds == USUAL_ROUNDS && tw_batch_row(t, old))
        return NULL;
    // An item that strides through a row shares it with others, which leaves it few rounds.
    if (!is_even && rounds == USUAL_ROUNDS && !tw_counted_exit(old))
        rounds /= 2;
    uint32_t most = is_even && t->has_few_threads && few >= MOST_ROUNDS ? count_rounds(t, old, MOST_ROUNDS) : 0;
    if (most > rounds)
        batch(t, old, most, true);
    if (is_even)
        batch(t, old, rounds, true);
    if (!diverges && rounds > FEW_ROUNDS && is_inner(old))
        batch(t, old, FEW_ROUNDS, true);
    batch(t, old, diverges ? rounds : 1, false);
    return NULL;
}

ir_function *tw_threads_batch_loads(const tw_pipeline *p, uint32_t parts, tw_grid_hints hints)
{
    const ir_function *old = p->function;
    batcher t = {.parts = parts, .has_few_threads = !hints.large, .passes_barriers = !p->target->joins_need_barriers};
    tw_ir_rewrite_begin(&t.r, p->context, old, IR_FOLD_ALL, visit);
    t.r.b.function->kernel.is_roomy = (!hints.huge || parts == TW_GANG_MAX_PARTS) && !old->kernel.signature->has_group;
    t.variances = tw_variance_analyse(t.r.arena, old, &tw_any_neighbours);
    t.timings = TW_NEW_ARRAY(t.r.arena, uint8_t, old->inst_count);
    t.loaded = TW_NEW_ARRAY(t.r.arena, ir_inst *, old->inst_count);
    t.values = TW_NEW_ARRAY(t.r.arena, uint64_t, old->inst_count);
    t.known = TW_NEW_ARRAY(t.r.arena, bool, old->inst_count);
    tw_ir_rewrite_region(&t.r, &old->body);
    return tw_ir_rewrite_end_if(&t.r, t.changed);
}
