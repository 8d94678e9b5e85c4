// Finds what the tests and counters of a nest of loops are in the interior, and what that needs of the atoms.
#include "compiler/passes/interior/interior.h"
#include "compiler/passes/optimise/rounds.h"

#include <stdlib.h>

enum {
    HEAVIEST = 7, // times SMALL, with half as much again for a constant, fits an IR_I32
    DEEPEST_SUM = 8,
    LARGEST_NEST = 250,
};

// ---- Sums ----

static bool has_counter(const tw_sum *sum)
{
    return sum->count && sum->unknowns[sum->count - 1] >= MOST_ATOMS;
}

// The multiples of SMALL that it may reach.
static int64_t weight_of(const survey *s, const tw_sum *sum)
{
    int64_t weight = sum->constant < -SMALL / 2 || sum->constant > SMALL / 2 ? HEAVIEST + 1 : 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        uint32_t unknown = sum->unknowns[i];
        weight += llabs(sum->factors[i]) * (unknown < MOST_ATOMS ? 1 : s->counters[unknown - MOST_ATOMS].weight);
    }
    return weight;
}

static bool combine(const survey *s, tw_sum *result, int64_t a, const tw_sum *x, int64_t b, const tw_sum *y)
{
    return tw_sum_combine(result, a, x, b, y) && weight_of(s, result) <= HEAVIEST;
}

// Makes it the least that it is in any round.
static bool take_least(const survey *s, tw_sum *sum)
{
    while (has_counter(sum)) {
        int64_t factor = sum->factors[--sum->count];
        const counter *c = &s->counters[sum->unknowns[sum->count] - MOST_ATOMS];
        if (!combine(s, sum, 1, sum, factor, factor > 0 ? &c->first : &c->last))
            return false;
    }
    return true;
}

static bool differs_between_items(const splitter *t, tw_sum sum)
{
    bool differs = false;
    for (uint32_t i = 0; take_least(&t->s, &sum) && i < sum.count; i++)
        differs |= is_own(t, sum.unknowns[i]);
    return differs;
}

// Adds to the test that `low + gap <= high` in all rounds.
static bool require(survey *s, const tw_sum *low, int64_t gap, const tw_sum *high)
{
    tw_sum *need = &s->needs[s->count.needs];
    if (s->count.needs == MOST_NEEDS || !combine(s, need, 1, high, -1, low) || !take_least(s, need))
        return false;
    need->constant -= gap;
    s->count.needs++;
    return true;
}

static bool require_natural(survey *s, const tw_sum *sum)
{
    return require(s, &(tw_sum){0}, 0, sum);
}

// ---- What values are in the interior ----

// Edges are few only where neighbouring items have neighbouring coordinates, and those span the grid.
static bool take_as_atom(splitter *t, const ir_inst *value, tw_sum *sum)
{
    survey *s = &t->s;
    uint32_t atom = 0;
    while (atom < s->count.atoms && s->atoms[atom] != value)
        atom++;
    bool is_inside = value->region && tw_ir_region_within(value->region, s->nest->body);
    bool is_regular = tw_variance_of(t->variances, value).kind == TW_STRIDE_EXACT && value->op != IR_LOCAL_ID;
    if (is_inside || !is_regular || atom == MOST_ATOMS)
        return false;
    s->atoms[atom] = value;
    s->count.atoms += atom == s->count.atoms;
    *sum = sum_of_unknown(atom);
    return true;
}

static bool sum_of(splitter *t, const ir_inst *value, int depth, tw_sum *sum);

// A bit for each, though some may share one.
static uint64_t arguments_of(const ir_inst *value, int depth)
{
    uint64_t found = value->op == IR_ARG ? (uint64_t)1 << value->imm / sizeof(uint32_t) % 64 : 0;
    for (unsigned i = 0; ir_is(value, IR_ARITH) && depth > 0 && i < value->arg_count; i++)
        found |= arguments_of(value->args[i], depth - 1);
    return found;
}

static uint64_t arguments_in(const survey *s, const tw_sum *sum)
{
    uint64_t found = 0;
    for (const uint32_t *unknown = sum->unknowns; unknown < sum->unknowns + sum->count; unknown++)
        found |= *unknown < MOST_ATOMS ? arguments_of(s->atoms[*unknown], DEEPEST_SUM / 2)
                                       : s->counters[*unknown - MOST_ATOMS].arguments;
    return found;
}

// Such a value, as `n` is in `for (k = 0; k < n; k++) if (x + k < n)`, is no upper edge that few items come near.
static bool sizes_a_loop(const survey *s, const tw_sum *edge)
{
    for (uint32_t i = 0; i < s->count.counters; i++)
        if (s->counters[i].arguments & arguments_in(s, edge))
            return true;
    return false;
}

// Which of two sums is a coordinate, where the other is an edge; else -1.
static int find_coordinate(const splitter *t, const tw_sum sides[2])
{
    int side = differs_between_items(t, sides[1]);
    bool is_edge = !differs_between_items(t, sides[!side]) && !has_counter(&sides[!side]);
    return is_edge && differs_between_items(t, sides[side]) ? side : -1;
}

// Requires the `lower` side to lie at least `gap` below the other. `side` is the coordinate.
static bool keep_within(survey *s, const tw_sum sides[2], int side, int lower, int64_t gap)
{
    return !(lower == side && sizes_a_loop(s, &sides[!side])) && require(s, &sides[lower], gap, &sides[!lower]);
}

static bool sums_of_operands(splitter *t, const ir_inst *inst, int depth, tw_sum sides[2])
{
    return sum_of(t, inst->args[0], depth, &sides[0]) && sum_of(t, inst->args[1], depth, &sides[1]);
}

// Each gives an entry of `outcomes`, or 0.
static uint8_t settle_comparison(splitter *t, const ir_inst *test, int depth, tw_sum *coordinate)
{
    tw_sum sides[2];
    bool is_unsigned = test->op == IR_ULT || test->op == IR_ULE, is_strict = test->op == IR_LT || test->op == IR_ULT;
    int side = t->usual[test->id] && test->op >= IR_LT && test->op <= IR_ULE && sums_of_operands(t, test, depth, sides)
                   ? find_coordinate(t, sides)
                   : -1;
    if (side < 0 || (is_unsigned && !(require_natural(&t->s, &sides[0]) && require_natural(&t->s, &sides[1]))))
        return 0;
    *coordinate = sides[side];
    bool truth = t->usual[test->id] - 1;
    return keep_within(&t->s, sides, side, !truth, truth == is_strict) ? 1 + truth : 0;
}

// A coordinate that wraps around is the unsigned minimum of itself and itself plus or minus the size.
static uint8_t settle_wrap(splitter *t, const tw_sum sides[2], tw_sum *coordinate)
{
    int side = sides[1].count < sides[0].count;
    tw_sum size, zero = {0};
    *coordinate = sides[side];
    if (!combine(&t->s, &size, 1, &sides[!side], -1, coordinate) || size.count != 1 || has_counter(&size) ||
        sizes_a_loop(&t->s, &size) || !differs_between_items(t, *coordinate) || !require_natural(&t->s, coordinate))
        return 0;
    bool holds = size.factors[0] > 0 ? require_natural(&t->s, &size) : require(&t->s, &sides[!side], 1, &zero);
    return holds ? (uint8_t)(1 + side) : 0;
}

// As in `abs(i - k)`, which is no mirrored coordinate.
static bool is_distance(const splitter *t, const tw_sum *sum)
{
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->factors[i] < 0 && (sum->unknowns[i] >= MOST_ATOMS || is_own(t, sum->unknowns[i])))
            return true;
    return false;
}

static uint8_t settle_clamp(splitter *t, const ir_inst *clamp, int depth, tw_sum *coordinate)
{
    if (clamp->op == IR_ABS)
        return sum_of(t, clamp->args[0], depth, coordinate) && differs_between_items(t, *coordinate) &&
               !is_distance(t, coordinate) && require_natural(&t->s, coordinate);
    tw_sum sides[2];
    if (clamp->op < IR_MIN || clamp->op > IR_UMAX || !sums_of_operands(t, clamp, depth, sides))
        return 0;
    int side = find_coordinate(t, sides);
    if (side < 0)
        return clamp->op == IR_UMIN ? settle_wrap(t, sides, coordinate) : 0;
    int lower = side ^ (clamp->op == IR_MAX || clamp->op == IR_UMAX);
    if (clamp->op >= IR_UMIN && !require_natural(&t->s, &sides[lower]))
        return 0;
    *coordinate = sides[side];
    return keep_within(&t->s, sides, side, lower, 0) ? (uint8_t)(1 + side) : 0;
}

static bool take_apart(splitter *t, const ir_inst *value, int depth, tw_sum *sum)
{
    tw_sum other = {0};
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
        return sum_of(t, value->args[0], depth, sum) && sum_of(t, value->args[1], depth, &other) &&
               combine(&t->s, sum, 1, sum, value->op == IR_ADD ? 1 : -1, &other);
    case IR_NEG: return sum_of(t, value->args[0], depth, sum) && combine(&t->s, sum, -1, sum, 0, &other);
    case IR_MUL:
        return value->args[1]->op == IR_CONST && sum_of(t, value->args[0], depth, sum) && has_counter(sum) &&
               combine(&t->s, sum, ir_const_value(value->args[1]), sum, 0, &other);
    case IR_SELECT: {
        uint8_t outcome = settle_comparison(t, value->args[0], depth, &other);
        return outcome && sum_of(t, value->args[3 - outcome], depth, sum);
    }
    default: return settle_clamp(t, value, depth, sum);
    }
}

static bool sum_of(splitter *t, const ir_inst *value, int depth, tw_sum *sum)
{
    survey *s = &t->s;
    if (value->type != IR_I32)
        return false;
    if (value->op == IR_CONST) {
        *sum = sum_of_constant(ir_const_value(value));
        return weight_of(s, sum) == 0;
    }
    for (uint32_t i = 0; i < s->count.counters; i++) {
        if (s->counters[i].get == value) {
            *sum = sum_of_unknown(MOST_ATOMS + i);
            return true;
        }
    }
    struct counts before = s->count;
    if (depth > 0 && take_apart(t, value, depth - 1, sum))
        return true;
    s->count = before;
    return take_as_atom(t, value, sum);
}

// ---- The survey of a nest ----

// `exit` is the loop's first effect. It must be `if (bound <= counter) break`, or the like, after so many rounds as all
// items share.
static bool take_counter(splitter *t, const ir_inst *loop, const ir_inst *exit)
{
    survey *s = &t->s;
    const ir_inst *test = ir_is_exit(exit) ? exit->args[0] : NULL;
    if (!test || test->op < IR_LT || test->op > IR_ULE || s->count.counters == MOST_COUNTERS)
        return false;
    counter c = {.get = test->args[1]};
    recount again = {c.get, test, .first = {0}};
    if (!tw_is_carried(c.get, loop) || !tw_counts_rounds(c.get, loop) ||
        !sum_of(t, tw_carried_first(c.get), DEEPEST_SUM, &c.first) || !sum_of(t, test->args[0], DEEPEST_SUM, &c.last) ||
        (test->op >= IR_ULT && !(require_natural(s, &c.first) && require_natural(s, &c.last))))
        return false;
    c.last.constant -= test->op == IR_LE || test->op == IR_ULE;
    if (!combine(s, &again.rounds, 1, &c.last, -1, &c.first) || differs_between_items(t, again.rounds))
        return false;
    c.weight = 1 + (weight_of(s, &c.first) > weight_of(s, &c.last) ? weight_of(s, &c.first) : weight_of(s, &c.last));
    c.arguments = arguments_in(s, &again.rounds);
    if (differs_between_items(t, c.first) && !has_counter(&c.first) && !has_counter(&again.rounds)) {
        again.first = c.first;
        again.rounds.constant++;
        t->recounts[loop->id] = tw_arena_copy(t->r.arena, &again, sizeof again);
        s->gains = true;
    }
    s->counters[s->count.counters++] = c;
    return true;
}

static uint8_t settle(splitter *t, const ir_inst *inst)
{
    tw_sum coordinate;
    uint8_t outcome = (inst->type == IR_BOOL ? settle_comparison : settle_clamp)(t, inst, DEEPEST_SUM, &coordinate);
    return outcome && has_counter(&coordinate) ? outcome : 0;
}

static void survey_region(splitter *t, const ir_region *region)
{
    survey *s = &t->s;
    uint32_t counters = s->count.counters;
    bool awaits_exit = region->owner->op == IR_LOOP;
    if (awaits_exit)
        t->recounts[region->owner->id] = NULL;
    IR_EACH(inst, region) {
        if (ir_is(inst, IR_NESTS))
            survey_region(t, inst->body);
        if (inst->op == IR_IF)
            survey_region(t, inst->orelse);
        struct counts before = s->count;
        t->outcomes[inst->id] = ir_is(inst, IR_ARITH) ? settle(t, inst) : 0;
        s->gains |= t->outcomes[inst->id] != 0;
        if (!t->outcomes[inst->id] && !(awaits_exit && ir_is(inst, IR_EFFECT) && take_counter(t, region->owner, inst)))
            s->count = before;
        awaits_exit &= !ir_is(inst, IR_EFFECT);
    }
    s->count.counters = counters;
}

bool tw_interior_survey(splitter *t, const ir_inst *loop)
{
    uint32_t size = 0;
    IR_WALK(inst, loop->body)
        if (++size > LARGEST_NEST || ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE))
            return false;
    t->s.nest = loop;
    t->s.count = (struct counts){0};
    t->s.gains = false;
    survey_region(t, loop->body);
    return t->s.gains && tw_ir_region_has(loop->body, IR_READS);
}

// ---- What is usual ----

static void expect(splitter *t, const ir_inst *condition, bool truth, int depth)
{
    if (condition->op == IR_NOT)
        expect(t, condition->args[0], !truth, depth);
    for (int i = 0; depth > 0 && condition->op == (truth ? IR_AND : IR_OR) && i < 2; i++)
        expect(t, condition->args[i], truth, depth - 1);
    if (ir_is(condition, IR_COMPARES))
        t->usual[condition->id] = 1 + truth;
}

static bool is_compared(const splitter *t, const ir_inst *value, const ir_inst *test)
{
    return ir_is(test, IR_COMPARES) && (value == test->args[0] || value == test->args[1]) &&
           tw_variance_of(t->variances, value).axes;
}

void tw_interior_guess(splitter *t)
{
    IR_WALK(inst, &t->r.old->body) {
        if (inst->op != IR_IF && inst->op != IR_SELECT)
            continue;
        const ir_inst *test = inst->args[0];
        bool selects = inst->op == IR_SELECT;
        bool yes = selects ? is_compared(t, inst->args[1], test) : tw_ir_region_has(inst->body, IR_READS);
        bool no = selects ? is_compared(t, inst->args[2], test)
                          : tw_ir_region_has(inst->orelse, IR_READS) || ir_is_exit(inst);
        if (yes != no)
            expect(t, test, yes, DEEPEST_SUM);
    }
}
