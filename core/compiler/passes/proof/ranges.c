// Walks the part of a function that some claims depend on, assuming each guard and each earlier check on the way, and
// tests the claims. With a launch's arguments, nearly every index is a linear sum of ids and loop rounds.
#include "compiler/passes/proof/claims.h"
#include "compiler/passes/proof/walk.h"
#include "support/thread.h"

// After this many refuted walks, nothing is supposed of any loop.
enum { MAX_WALKS = 12 };
// The walk recurses, and runs at a launch, on whatever stack the caller has.
enum { STACK_FOR_VALUES = 64 << 10, STACK_PER_REGION = 1 << 10 };

typedef TW_LIST(const ir_inst *) inst_list;

struct tw_ranges {
    tw_values values;
    const uint8_t *wanted;
    uint8_t *claims;
    bool *relevant;  // by id
    tw_loop **loops; // by id
    TW_LIST(tw_loop *) all_loops;
    inst_list goals, arguments;
    size_t depth; // of the deepest region

    const void *args;
    tw_walk_phase phase;
    bool guessing, refuted;
};

// ---- The slice ----

typedef struct {
    tw_arena *arena;
    tw_ranges *ranges;
    inst_list *sets; // by variable
    inst_list work;
} slicer;

static void include(slicer *s, const ir_inst *inst)
{
    if (inst && !s->ranges->relevant[inst->id]) {
        s->ranges->relevant[inst->id] = true;
        TW_PUSH(s->arena, s->work, inst);
    }
}

// What tells something about the rest of a region.
static void include_guards(slicer *s, const ir_region *region)
{
    IR_EACH(inst, region)
        if (inst->op == IR_CHECK || ir_is_exit(inst))
            include(s, inst);
}

static void include_sources(slicer *s, const ir_inst *inst)
{
    if (inst->op == IR_ARG && ir_is_integer(inst->type))
        TW_PUSH(s->arena, s->ranges->arguments, inst);
    if (inst->op == IR_GET)
        for (size_t i = 0; i < s->sets[inst->imm].count; i++)
            include(s, s->sets[inst->imm].items[i]);
    // Values are worked out when they are asked for; only these need the walk to reach them.
    if (inst->op == IR_SET || ir_is(inst, IR_NESTS) || s->ranges->wanted[inst->id])
        include(s, inst->region->owner);
    if (ir_is(inst, IR_NESTS))
        include_guards(s, inst->body);
    if (inst->op == IR_IF)
        include_guards(s, inst->orelse);
    bool has_subject = inst->op == IR_SET || inst->op == IR_IF || inst->op == IR_CHECK || inst->op == IR_SELECT;
    unsigned count = tw_values_follow(inst) ? inst->arg_count : has_subject;
    for (unsigned i = 0; i < count; i++)
        include(s, inst->args[i]);
}

static void find_slice(tw_arena *arena, tw_ranges *ranges, const ir_function *function, tw_phi *phis)
{
    slicer s = {arena, ranges, TW_NEW_ARRAY(arena, inst_list, function->variables.count), {0}};
    IR_WALK(inst, &function->body) {
        if (inst->region->depth > ranges->depth)
            ranges->depth = inst->region->depth;
        if (inst->op == IR_GET) {
            phis[inst->imm].get = inst;
        } else if (inst->op == IR_SET) {
            tw_phi *phi = &phis[inst->imm];
            if (phi->set_count < TW_COUNT(phi->sets))
                phi->sets[phi->set_count] = inst;
            phi->set_count++;
            TW_PUSH(arena, s.sets[inst->imm], inst);
        }
        if (ranges->wanted[inst->id]) {
            TW_PUSH(arena, ranges->goals, inst);
            include(&s, inst);
        }
    }
    if (ranges->goals.count)
        include_guards(&s, &function->body);
    while (s.work.count)
        include_sources(&s, s.work.items[--s.work.count]);
}

tw_ranges *tw_ranges_new(tw_arena *arena, const ir_function *function, const uint8_t *wanted)
{
    tw_ranges *ranges = TW_NEW(arena, tw_ranges);
    *ranges = (tw_ranges){.wanted = wanted,
                          .claims = TW_NEW_ARRAY(arena, uint8_t, function->inst_count),
                          .relevant = TW_NEW_ARRAY(arena, bool, function->inst_count),
                          .loops = TW_NEW_ARRAY(arena, tw_loop *, function->inst_count)};
    tw_phi *phis = TW_NEW_ARRAY(arena, tw_phi, function->variables.count);
    find_slice(arena, ranges, function, phis);
    if (!ranges->goals.count)
        return ranges;
    tw_values_init(&ranges->values, arena, function, phis, ranges->relevant);
    IR_WALK(inst, &function->body) {
        if (inst->op == IR_LOOP && (ranges->loops[inst->id] = tw_loop_new(arena, &ranges->values, inst)))
            TW_PUSH(arena, ranges->all_loops, ranges->loops[inst->id]);
    }
    return ranges;
}

const ir_inst *const *tw_ranges_arguments(const tw_ranges *ranges, size_t *count)
{
    *count = ranges->arguments.count;
    return ranges->arguments.items;
}

// ---- Testing claims ----

static uint8_t truth_claims(tw_values *values, const ir_inst *inst)
{
    tw_truth truth;
    if (inst->op == IR_CHECK || inst->op == IR_IF || inst->op == IR_SELECT) {
        truth = tw_values_truth(values, inst->args[0]);
    } else if (ir_is(inst, IR_COMPARES)) {
        truth = tw_values_truth(values, inst);
    } else if (inst->op == IR_AND) {
        truth = tw_values_compare(values, IR_ULE, inst->args[0], inst->args[1]);
    } else {
        ir_op order = inst->op == IR_MIN || inst->op == IR_MAX ? IR_LE : IR_ULE;
        truth = tw_values_compare(values, order, inst->args[0], inst->args[1]) == TW_ALWAYS   ? TW_ALWAYS
                : tw_values_compare(values, order, inst->args[1], inst->args[0]) == TW_ALWAYS ? TW_NEVER
                                                                                              : TW_MAYBE;
    }
    return truth == TW_ALWAYS ? TW_CLAIM_TRUE : truth == TW_NEVER ? TW_CLAIM_FALSE : 0;
}

static uint8_t width_claims(tw_values *values, const ir_inst *inst)
{
    tw_interval all = tw_values_interval(values, inst->op == IR_GET ? inst : inst->args[0]);
    if (inst->arg_count == 2 && inst->op != IR_SHR && inst->op != IR_SAR)
        all = interval_hull(all, tw_values_interval(values, inst->args[1]));
    return (all.low >= 0 ? TW_CLAIM_NOT_NEGATIVE : 0) |
           (interval_within(all, (tw_interval){-INT32_MAX, INT32_MAX}) ? TW_CLAIM_FITS : 0) |
           (interval_within(all, (tw_interval){0, UINT32_MAX}) ? TW_CLAIM_FITS_UNSIGNED : 0);
}

static uint8_t wrap_claims(tw_values *values, const ir_inst *remainder)
{
    const tw_sum *dividend = tw_values_sum(values, remainder->args[0]);
    const tw_sum *divisor = tw_values_sum(values, remainder->args[1]);
    uint8_t found = 0;
    for (int times = 2; times <= 3 && tw_knowledge_at_least(&values->known, dividend, 0); times++) {
        tw_sum excess;
        if (tw_sum_combine(&excess, 1, dividend, -times, divisor) && tw_knowledge_at_most(&values->known, &excess, -1))
            found |= times == 2 ? TW_CLAIM_WRAPS_ONCE : TW_CLAIM_WRAPS_TWICE;
    }
    return found;
}

static void test_claims(tw_ranges *ranges, const ir_inst *inst)
{
    uint8_t wanted = ranges->wanted[inst->id], found = 0;
    if (wanted & TW_CLAIMS_OF_TRUTH)
        found |= truth_claims(&ranges->values, inst);
    if (wanted & TW_CLAIMS_OF_WRAPS)
        found |= wrap_claims(&ranges->values, inst);
    if (wanted & TW_CLAIMS_OF_WIDTH)
        found |= width_claims(&ranges->values, inst);
    ranges->claims[inst->id] = found & wanted;
}

// ---- The walk. Each function returns whether what follows can be reached. ----

static bool walk_region(tw_ranges *ranges, const ir_region *region);

static bool assume(tw_ranges *ranges, const ir_inst *condition, bool holds)
{
    return tw_values_assume(&ranges->values, condition, holds) || ranges->guessing;
}

static bool walk_side(tw_ranges *ranges, const ir_inst *choice, bool holds)
{
    return assume(ranges, choice->args[0], holds) && walk_region(ranges, holds ? choice->body : choice->orelse);
}

static bool walk_past_exit(tw_ranges *ranges, const ir_inst *exit)
{
    ranges->values.unequal.count = 0;
    if (!assume(ranges, exit->args[0], false))
        return false;
    const ir_inst *around = exit->region->owner;
    if (around && ranges->loops[around->id])
        tw_loop_pass_exit(ranges->loops[around->id], &ranges->values);
    return walk_region(ranges, exit->orelse);
}

static bool walk_if(tw_ranges *ranges, const ir_inst *choice)
{
    tw_values_mark mark = tw_values_save(&ranges->values);
    bool leaves_body = walk_side(ranges, choice, true);
    tw_values_restore(&ranges->values, mark);
    if (!leaves_body)
        return walk_past_exit(ranges, choice);
    bool leaves_else = walk_side(ranges, choice, false);
    tw_values_restore(&ranges->values, mark);
    return leaves_else || assume(ranges, choice->args[0], true);
}

static void walk_block_or_loop(tw_ranges *ranges, const ir_inst *construct)
{
    tw_values_mark mark = tw_values_save(&ranges->values);
    tw_loop *loop = ranges->loops[construct->id];
    if (loop)
        tw_loop_enter(loop, &ranges->values, ranges->phase);
    if (walk_region(ranges, construct->body) && loop && ranges->phase == TW_WALK_SUPPOSING)
        ranges->refuted |= !tw_loop_confirm(loop, &ranges->values);
    tw_values_restore(&ranges->values, mark);
}

static void merge_into_phi(tw_values *values, const ir_inst *set)
{
    tw_phi *phi = &values->phis[set->imm];
    if (!phi_is_carried(phi) && !ir_is_float(set->args[0]->type))
        phi->merged = interval_hull(phi->merged, tw_values_interval(values, set->args[0]));
}

static bool walk_region(tw_ranges *ranges, const ir_region *region)
{
    IR_EACH(inst, region) {
        if (!ranges->relevant[inst->id])
            continue;
        if (ranges->wanted[inst->id])
            test_claims(ranges, inst);
        if (inst->op == IR_SET) {
            merge_into_phi(&ranges->values, inst);
        } else if (inst->op == IR_CHECK) {
            if (!ranges->claims[inst->id] && !assume(ranges, inst->args[0], true))
                return false;
        } else if (inst->op == IR_IF) {
            if (!walk_if(ranges, inst))
                return false;
        } else if (ir_is(inst, IR_NESTS)) {
            walk_block_or_loop(ranges, inst);
        }
    }
    return !region->last || !ir_is(region->last, IR_ENDS);
}

// Returns whether all that it supposed was confirmed.
static bool walk_function(tw_ranges *ranges, tw_walk_phase phase)
{
    const ir_function *function = ranges->values.function;
    for (size_t i = 0; i < ranges->goals.count; i++)
        ranges->claims[ranges->goals.items[i]->id] = TW_CLAIM_UNREACHED;
    for (size_t i = 0; i < function->variables.count; i++)
        ranges->values.phis[i].merged = TW_EMPTY_INTERVAL;
    ranges->phase = phase;
    ranges->refuted = false;
    tw_values_start(&ranges->values, ranges->args);
    walk_region(ranges, &function->body);
    return !ranges->refuted;
}

static void reset_loops(tw_ranges *ranges, bool bold)
{
    for (size_t i = 0; i < ranges->all_loops.count; i++)
        tw_loop_reset(ranges->all_loops.items[i], bold);
}

static bool all_hold(const tw_ranges *ranges)
{
    for (size_t i = 0; i < ranges->goals.count; i++) {
        uint32_t id = ranges->goals.items[i]->id;
        if (ranges->claims[id] != ranges->wanted[id] && ranges->claims[id] != TW_CLAIM_UNREACHED)
            return false;
    }
    return true;
}

static void *walk_until_confirmed(void *data)
{
    tw_ranges *ranges = data;
    reset_loops(ranges, true);
    for (int walks = 1; !walk_function(ranges, TW_WALK_SUPPOSING); walks++)
        if (walks >= MAX_WALKS)
            reset_loops(ranges, false);
    if (ranges->all_loops.count && !all_hold(ranges))
        walk_function(ranges, TW_WALK_TIGHTENING);
    return NULL;
}

static const uint8_t *find_claims(tw_ranges *ranges, const void *args, bool guessing)
{
    ranges->args = args;
    ranges->guessing = guessing;
    if (ranges->goals.count)
        tw_call_with_stack(STACK_FOR_VALUES + ranges->depth * STACK_PER_REGION, walk_until_confirmed, ranges);
    return ranges->claims;
}

const uint8_t *tw_ranges_prove(tw_ranges *ranges, const void *args)
{
    return find_claims(ranges, args, false);
}

const uint8_t *tw_ranges_guess(tw_ranges *ranges, const void *args)
{
    return find_claims(ranges, args, true);
}
