// What holds of a loop's phis in every round. One with a constant step is a counter: its first value plus its step
// times the number of rounds so far, if it never wraps. That ties counters to each other, and keeps their remainders.
// Any other gets an interval.
#include "compiler/passes/proof/walk.h"

#include "compiler/passes/optimise/rounds.h"

typedef struct {
    const ir_inst *get, *first, *next;
    const ir_inst *step; // or NULL; the same in every round
    int direction;       // of the step: 1 or -1

    bool may_count;     // supposed
    tw_interval beyond; // supposed: holds it, together with its first value; either end may be absent

    // In the latest walk:
    bool counts;
    int64_t stride;
    int strides_ahead; // supposed not to wrap from its value
    tw_interval supposed, at_end;
} carried_value;

struct tw_loop {
    TW_LIST(carried_value) values;
    TW_LIST(const ir_inst *) limits; // what its exits compare with
    bool tests_last;                 // so the next value of a counter is needed before the test has bounded it

    int64_t last_round; // supposed. No loop lives to make INT64_MAX rounds
    bool has_guessed;

    // In the latest walk:
    tw_sum round;
    int64_t guess; // the first round in which a test for equality would end it
    int64_t last_round_seen;
};

static void find_limits(tw_arena *arena, tw_loop *result, const ir_inst *loop)
{
    IR_EACH(inst, loop->body) {
        const ir_inst *test = ir_is_exit(inst) ? inst->args[0] : NULL;
        for (unsigned i = 0; test && ir_is(test, IR_COMPARES) && i < test->arg_count; i++)
            if (ir_is_integer(test->args[i]->type) && tw_is_invariant(test->args[i], loop))
                TW_PUSH(arena, result->limits, test->args[i]);
    }
}

tw_loop *tw_loop_new(tw_arena *arena, const tw_values *values, const ir_inst *loop)
{
    tw_loop *result = TW_NEW(arena, tw_loop);
    IR_EACH_CARRIED(get, loop) {
        if (!values->relevant[get->id] || !ir_is_integer(get->type) || !tw_carried_next(get))
            continue;
        carried_value value = {.get = get, .first = tw_carried_first(get), .next = tw_carried_next(get)};
        value.step = tw_carried_step(get, &value.direction);
        TW_PUSH(arena, result->values, value);
    }
    const ir_inst *last = loop->body->last;
    while (last && last->op == IR_SET)
        last = last->prev;
    result->tests_last = last && ir_is_exit(last);
    find_limits(arena, result, loop);
    return result->values.count ? result : NULL;
}

void tw_loop_reset(tw_loop *loop, bool bold)
{
    loop->last_round = INT64_MAX;
    loop->has_guessed = false;
    for (size_t i = 0; i < loop->values.count; i++) {
        carried_value *value = &loop->values.items[i];
        value->may_count = bold && value->step;
        value->beyond = bold ? TW_EMPTY_INTERVAL : interval_of_type(value->get->type);
    }
}

// Finds how far a counter is from wrapping after some more strides, as a sum that is not negative until it does.
static tw_sum headroom(const carried_value *value, const tw_sum *counter, int strides)
{
    tw_interval limits = interval_of_type(value->get->type);
    int64_t sign = value->stride < 0 ? -1 : 1;
    tw_sum edge = sum_of_constant((sign < 0 ? limits.low : limits.high) - (tw_wide)strides * value->stride), room;
    return tw_sum_combine(&room, sign, &edge, -sign, counter) ? room : sum_of_constant(-1);
}

static bool has_headroom(const tw_values *values, const carried_value *value, const tw_sum *counter, int strides)
{
    tw_sum room = headroom(value, counter, strides);
    return tw_knowledge_at_least(&values->known, &room, 0);
}

static bool define_counter(const tw_loop *loop, carried_value *value, tw_values *values, tw_walk_phase phase)
{
    const tw_sum *step = tw_values_sum(values, value->step), *first = tw_values_sum(values, value->first);
    tw_sum counter;
    if (step->count || step->constant == INT64_MIN)
        return false;
    value->stride = value->direction * (int64_t)step->constant;
    if (!tw_sum_combine(&counter, 1, first, value->stride, &loop->round))
        return false;
    if (phase == TW_WALK_SUPPOSING)
        value->strides_ahead = loop->tests_last && has_headroom(values, value, first, 1);
    tw_values_define(values, value->get, &counter);
    if (value->strides_ahead) {
        tw_sum room = headroom(value, &counter, 1);
        tw_knowledge_assume(&values->known, &room);
    }
    return true;
}

void tw_loop_enter(tw_loop *loop, tw_values *values, tw_walk_phase phase)
{
    // Inequalities bound an unknown by earlier ones, so the round must come after these.
    for (size_t i = 0; i < loop->limits.count; i++)
        tw_values_sum(values, loop->limits.items[i]);
    for (size_t i = 0; i < loop->values.count; i++)
        tw_values_sum(values, loop->values.items[i].first);
    bool supposing = phase == TW_WALK_SUPPOSING;
    int64_t last_round = supposing ? loop->last_round : loop->last_round_seen;
    loop->round = tw_knowledge_add_unknown(&values->known, (tw_interval){0, last_round});
    loop->guess = INT64_MAX;
    if (supposing)
        loop->last_round_seen = 0;
    for (size_t i = 0; i < loop->values.count; i++) {
        carried_value *value = &loop->values.items[i];
        value->counts = (supposing ? value->may_count : value->counts) && define_counter(loop, value, values, phase);
        if (!value->counts) {
            tw_interval first = tw_values_interval(values, value->first);
            value->supposed = interval_hull(first, supposing ? value->beyond : value->at_end);
            tw_sum unknown = tw_knowledge_add_unknown(&values->known, value->supposed);
            tw_values_define(values, value->get, &unknown);
        }
        if (supposing)
            value->at_end = TW_EMPTY_INTERVAL;
    }
}

void tw_loop_pass_exit(tw_loop *loop, const tw_values *values)
{
    const tw_sum *gap = &values->unequal;
    if (gap->count != 1 || !loop->round.count || gap->unknowns[0] != loop->round.unknowns[0])
        return;
    tw_wide round = -gap->constant / gap->factors[0];
    if (round >= 0 && round < loop->guess)
        loop->guess = (int64_t)round;
}

// An end that has moved goes straight to a round number, so that few walks are needed.
static bool confirm_interval(carried_value *value)
{
    tw_interval whole = interval_of_type(value->get->type), found = value->at_end;
    if (found.low < value->supposed.low)
        value->beyond.low = found.low >= 0 ? 0 : found.low == -1 ? -1 : whole.low;
    if (found.high > value->supposed.high)
        value->beyond.high = whole.high;
    return interval_within(found, value->supposed);
}

static bool keeps_counting(const carried_value *value, tw_values *values)
{
    return has_headroom(values, value, tw_values_sum(values, value->get), value->strides_ahead + 1);
}

// A loop that runs until two values are equal bounds its counters only if its rounds are known to stop there.
static bool confirm_rounds(tw_loop *loop, tw_values *values)
{
    int64_t latest = tw_knowledge_bounds(&values->known, &loop->round, (tw_interval){0, INT64_MAX - 1}).high;
    loop->last_round_seen = latest + 1;
    if (latest >= loop->last_round) {
        loop->last_round = INT64_MAX;
        return false;
    }
    if (loop->has_guessed || loop->guess > latest)
        return true;
    loop->last_round = loop->guess;
    loop->has_guessed = true;
    return false;
}

bool tw_loop_confirm(tw_loop *loop, tw_values *values)
{
    if (!confirm_rounds(loop, values))
        return false;
    bool confirmed = true;
    for (size_t i = 0; i < loop->values.count; i++) {
        carried_value *value = &loop->values.items[i];
        value->at_end = tw_values_interval(values, value->next);
        if (!value->counts) {
            confirmed &= confirm_interval(value);
        } else if (!keeps_counting(value, values)) {
            value->may_count = confirmed = false;
            value->beyond = interval_of_type(value->get->type);
        }
    }
    return confirmed;
}
