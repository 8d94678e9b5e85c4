// Deciding conditions from what is known, and learning from them.
#include "compiler/passes/proof/values.h"

// The parts of one condition that are looked at, since they may be shared many times over.
enum { MAX_PARTS = 32 };

static tw_truth opposite(tw_truth truth)
{
    return truth == TW_MAYBE ? TW_MAYBE : truth == TW_ALWAYS ? TW_NEVER : TW_ALWAYS;
}

static bool not_negative(const tw_values *values, const tw_sum *sum)
{
    return tw_knowledge_at_least(&values->known, sum, 0);
}

// The least that y - x may be where an ordering holds.
static int least_gap(ir_op op)
{
    return op == IR_LT || op == IR_ULT;
}

tw_truth tw_values_compare(tw_values *values, ir_op op, const ir_inst *x, const ir_inst *y)
{
    const tw_sum *a = tw_values_sum(values, x), *b = tw_values_sum(values, y);
    const tw_knowledge *known = &values->known;
    tw_sum gap;
    if (!tw_sum_combine(&gap, 1, b, -1, a))
        return TW_MAYBE;
    if (op == IR_EQ || op == IR_NE) {
        bool differ = tw_knowledge_at_least(known, &gap, 1) || tw_knowledge_at_most(known, &gap, -1);
        tw_truth equal = differ ? TW_NEVER : tw_values_fits(values, &gap, (tw_interval){0, 0}) ? TW_ALWAYS : TW_MAYBE;
        return op == IR_EQ ? equal : opposite(equal);
    }
    // The signed order is the unsigned one where the lesser operand is not negative.
    bool is_signed = op == IR_LT || op == IR_LE;
    if (tw_knowledge_at_least(known, &gap, least_gap(op)))
        return is_signed || not_negative(values, a) ? TW_ALWAYS : TW_MAYBE;
    if (tw_knowledge_at_most(known, &gap, least_gap(op) - 1))
        return is_signed || not_negative(values, b) ? TW_NEVER : TW_MAYBE;
    return TW_MAYBE;
}

static bool compares_integers(const ir_inst *condition)
{
    return ir_is(condition, IR_COMPARES) && ir_is_integer(condition->args[0]->type);
}

static tw_truth truth_of(tw_values *values, const ir_inst *condition, int *parts)
{
    tw_interval noted = tw_values_interval(values, condition);
    if (noted.low == noted.high)
        return noted.low ? TW_ALWAYS : TW_NEVER;
    if (++*parts > MAX_PARTS)
        return TW_MAYBE;
    if (compares_integers(condition))
        return tw_values_compare(values, condition->op, condition->args[0], condition->args[1]);
    if (condition->op == IR_NOT)
        return opposite(truth_of(values, condition->args[0], parts));
    if (condition->op != IR_AND && condition->op != IR_OR)
        return TW_MAYBE;
    tw_truth decisive = condition->op == IR_OR ? TW_ALWAYS : TW_NEVER;
    tw_truth first = truth_of(values, condition->args[0], parts);
    if (first == decisive)
        return decisive;
    tw_truth second = truth_of(values, condition->args[1], parts);
    return second == decisive || second == first ? second : TW_MAYBE;
}

tw_truth tw_values_truth(tw_values *values, const ir_inst *condition)
{
    int parts = 0;
    return truth_of(values, condition, &parts);
}

// Assumes that y - x is at least `gap`.
static bool assume_gap(tw_values *values, const tw_sum *x, const tw_sum *y, int gap)
{
    tw_sum slack;
    if (!tw_sum_combine(&slack, 1, y, -1, x))
        return true;
    slack.constant -= gap;
    return tw_knowledge_assume(&values->known, &slack);
}

static bool assume_unequal(tw_values *values, const tw_sum *x, const tw_sum *y)
{
    tw_sum gap;
    if (!tw_sum_combine(&gap, 1, y, -1, x))
        return true;
    values->unequal = gap;
    if (tw_knowledge_at_least(&values->known, &gap, 0))
        return assume_gap(values, x, y, 1);
    return !tw_knowledge_at_most(&values->known, &gap, 0) || assume_gap(values, y, x, 1);
}

// The minimum or maximum that a value equals, or NULL.
static const ir_inst *extremum_of(tw_values *values, const ir_inst *value, ir_op op)
{
    const ir_inst *inner = value->op == IR_SEXT || value->op == IR_TRUNC ? value->args[0] : value;
    if (inner->op != op || !values->relevant[inner->id])
        return NULL;
    return inner == value || tw_values_compare(values, IR_EQ, value, inner) == TW_ALWAYS ? inner : NULL;
}

// As assume_gap. What is below a minimum is below both of its operands, which a question that does not mention the
// minimum would never find out; and likewise above a maximum.
static bool assume_nested(tw_values *values, const ir_inst *less, const ir_inst *more, int gap, int depth)
{
    bool is_possible = assume_gap(values, tw_values_sum(values, less), tw_values_sum(values, more), gap);
    const ir_inst *minimum = depth ? extremum_of(values, more, IR_MIN) : NULL;
    const ir_inst *maximum = depth && !minimum ? extremum_of(values, less, IR_MAX) : NULL;
    for (int i = 0; i < 2 && is_possible && (minimum || maximum); i++)
        is_possible =
            assume_nested(values, maximum ? maximum->args[i] : less, minimum ? minimum->args[i] : more, gap, depth - 1);
    return is_possible;
}

static bool assume_rising(tw_values *values, const ir_inst *less, const ir_inst *more, int gap)
{
    enum { EXTREMUM_DEPTH = 2 };
    return assume_nested(values, less, more, gap, EXTREMUM_DEPTH);
}

// Where `(x & 7) == 0`, x is at most the last multiple of 8 in its range.
static bool assume_multiple(tw_values *values, const ir_inst *masked, const ir_inst *other)
{
    if (masked->op != IR_AND || !values->relevant[masked->id] || masked->args[1]->op != IR_CONST ||
        !ir_is_const(other, 0))
        return true;
    int64_t mask = ir_const_value(masked->args[1]);
    if (mask <= 0 || (uint64_t)mask & ((uint64_t)mask + 1))
        return true;
    const tw_sum last = sum_of_constant(tw_values_interval(values, masked->args[0]).high & ~mask);
    return assume_gap(values, tw_values_sum(values, masked->args[0]), &last, 0);
}

static bool assume_comparison(tw_values *values, const ir_inst *comparison, bool holds)
{
    const ir_inst *less = comparison->args[!holds], *more = comparison->args[holds];
    const tw_sum *x = tw_values_sum(values, comparison->args[0]), *y = tw_values_sum(values, comparison->args[1]);
    ir_op op = comparison->op;
    if (op == IR_EQ || op == IR_NE) {
        if (holds != (op == IR_EQ))
            return assume_unequal(values, x, y);
        return assume_rising(values, less, more, 0) && assume_rising(values, more, less, 0) &&
               assume_multiple(values, comparison->args[0], comparison->args[1]);
    }
    const tw_sum zero = sum_of_constant(0);
    int gap = holds ? least_gap(op) : 1 - least_gap(op);
    if (op == IR_LT || op == IR_LE)
        return assume_rising(values, less, more, gap);
    return !not_negative(values, holds ? y : x) ||
           (assume_gap(values, &zero, holds ? x : y, 0) && assume_rising(values, less, more, gap));
}

static bool assume(tw_values *values, const ir_inst *condition, bool holds, int *parts);

// `a && b` with an access in `b` is a phi that one side of an IF sets to false. If it is true, the other side ran.
static bool assume_phi(tw_values *values, const tw_phi *phi, bool holds, int *parts)
{
    const ir_inst *choice = phi->set_count == 2 ? phi->sets[0]->region->owner : NULL;
    if (!choice || choice->op != IR_IF || phi->sets[1]->region != choice->orelse)
        return true;
    for (int side = 0; side < 2; side++)
        if (ir_is_const(phi->sets[1 - side]->args[0], !holds))
            return assume(values, choice->args[0], side == 0, parts) &&
                   assume(values, phi->sets[side]->args[0], holds, parts);
    return true;
}

// For a true OR or a false AND, which tells something only if one operand is ruled out.
static bool assume_either(tw_values *values, const ir_inst *condition, bool holds, int *parts)
{
    for (int side = 0; side < 2; side++)
        if (truth_of(values, condition->args[1 - side], parts) == (holds ? TW_NEVER : TW_ALWAYS))
            return assume(values, condition->args[side], holds, parts);
    return true;
}

static bool assume(tw_values *values, const ir_inst *condition, bool holds, int *parts)
{
    const tw_sum *noted = tw_values_sum(values, condition), wanted = sum_of_constant(holds);
    if (!assume_gap(values, holds ? &wanted : noted, holds ? noted : &wanted, 0))
        return false;
    if (++*parts > MAX_PARTS)
        return true;
    if (compares_integers(condition))
        return assume_comparison(values, condition, holds);
    switch (condition->op) {
    case IR_NOT: return assume(values, condition->args[0], !holds, parts);
    case IR_GET: return assume_phi(values, &values->phis[condition->imm], holds, parts);
    case IR_AND:
    case IR_OR:
        if (holds != (condition->op == IR_AND))
            return assume_either(values, condition, holds, parts);
        return assume(values, condition->args[0], holds, parts) && assume(values, condition->args[1], holds, parts);
    default: return true;
    }
}

bool tw_values_assume(tw_values *values, const ir_inst *condition, bool holds)
{
    int parts = 0;
    return assume(values, condition, holds, &parts);
}
