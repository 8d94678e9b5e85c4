// Makes the two copies of a nest of loops, and the test that chooses between them.
#include "compiler/passes/interior/interior.h"

#include <stdlib.h>

enum { SHARED_TERMS = 1, OWN_TERMS = 2 };

// The constant is a shared term.
static ir_inst *emit_sum(splitter *t, const tw_sum *sum, unsigned terms, int64_t sign)
{
    ir_builder *b = &t->r.b;
    ir_inst *total = tw_ir_int(b, IR_I32, 0);
    for (uint32_t i = 0; i < sum->count; i++) {
        ir_inst *atom = tw_ir_mapped(&t->r, t->s.atoms[sum->unknowns[i]]);
        int64_t factor = sign * sum->factors[i];
        if (terms & (is_own(t, sum->unknowns[i]) ? OWN_TERMS : SHARED_TERMS))
            total =
                tw_ir_binary(b, factor > 0 ? IR_ADD : IR_SUB, total, tw_ir_binary_int(b, IR_MUL, atom, llabs(factor)));
    }
    return tw_ir_binary_int(b, IR_ADD, total, terms & SHARED_TERMS ? sign * (int64_t)sum->constant : 0);
}

// What differs between items must lie between two values that do not.
typedef struct {
    ir_inst *value, *low, *high;
} span;

static void narrow_span(ir_builder *b, span *spans, ir_inst *value, ir_inst *low, ir_inst *high)
{
    while (spans->value && spans->value != value)
        spans++;
    spans->value = value;
    if (low)
        spans->low = spans->low ? tw_ir_binary(b, IR_MAX, spans->low, low) : low;
    if (high)
        spans->high = spans->high ? tw_ir_binary(b, IR_MIN, spans->high, high) : high;
}

static ir_inst *is_at_edge(splitter *t)
{
    ir_builder *b = &t->r.b;
    span spans[MOST_ATOMS + MOST_NEEDS + 1] = {0};
    for (uint32_t i = 0; i < t->s.count.atoms; i++)
        narrow_span(b, spans, tw_ir_mapped(&t->r, t->s.atoms[i]), tw_ir_int(b, IR_I32, -SMALL),
                    tw_ir_int(b, IR_I32, SMALL));
    for (const tw_sum *need = t->s.needs; need < t->s.needs + t->s.count.needs; need++) {
        int64_t sign = 1;
        for (uint32_t i = 0; i < need->count; i++)
            sign = !is_own(t, need->unknowns[i]) ? sign : need->factors[i] > 0 ? 1 : -1;
        ir_inst *limit = emit_sum(t, need, SHARED_TERMS, -sign);
        narrow_span(b, spans, emit_sum(t, need, OWN_TERMS, sign), sign > 0 ? limit : NULL, sign > 0 ? NULL : limit);
    }
    // The atoms that all items share go first, so that a gang tests them once.
    ir_inst *outside = tw_ir_int(b, IR_BOOL, false);
    for (int own = 0; own < 2; own++) {
        for (uint32_t i = 0; spans[i].value; i++) {
            if (own != (i >= t->s.count.atoms || is_own(t, i)))
                continue;
            ir_inst *below = tw_ir_binary(b, IR_LT, spans[i].value, spans[i].low ? spans[i].low : spans[i].value);
            ir_inst *above = tw_ir_binary(b, IR_LT, spans[i].high ? spans[i].high : spans[i].value, spans[i].value);
            outside = tw_ir_binary(b, IR_OR, outside, tw_ir_binary(b, IR_OR, below, above));
        }
    }
    return tw_ir_op(b, IR_AT_EDGE, IR_BOOL, 0, 1, &outside);
}

static void copy_recounted(splitter *t, const ir_inst *loop, const recount *again)
{
    ir_builder *b = &t->r.b;
    ir_inst *first = emit_sum(t, &again->first, SHARED_TERMS | OWN_TERMS, 1);
    ir_inst *rounds = emit_sum(t, &again->rounds, SHARED_TERMS, 1);
    uint32_t variable = tw_ir_variable(b, IR_I32);
    tw_ir_set(b, variable, tw_ir_int(b, IR_I32, 0));
    t->r.map[loop->id] = tw_ir_open(b, IR_LOOP, loop->imm);
    ir_inst *round = tw_ir_get(b, variable);
    IR_EACH(inst, loop->body) {
        if (inst == again->get)
            t->r.map[inst->id] = tw_ir_binary(b, IR_ADD, first, round);
        else if (inst == again->test)
            t->r.map[inst->id] = tw_ir_binary(b, IR_LE, rounds, round);
        else
            tw_ir_rewrite_inst(&t->r, inst);
    }
    tw_ir_set(b, variable, tw_ir_binary_int(b, IR_ADD, round, 1));
    tw_ir_close(b);
}

static ir_inst *visit_in_interior(splitter *t, const ir_inst *old)
{
    uint8_t outcome = old->region ? t->outcomes[old->id] : 0;
    if (outcome)
        return old->type == IR_BOOL ? tw_ir_int(&t->r.b, IR_BOOL, outcome - 1)
                                    : tw_ir_mapped(&t->r, old->args[outcome - 1]);
    if (old->op != IR_LOOP || !t->recounts[old->id])
        return tw_ir_copy(&t->r, old);
    copy_recounted(t, old, t->recounts[old->id]);
    return NULL;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    splitter *t = (splitter *)r;
    if (t->place == IN_INTERIOR)
        return visit_in_interior(t, old);
    // Unrolled, the edge's copy would take registers that few items need.
    if (old->op == IR_LOOP && t->place == AT_EDGE) {
        ir_inst rolled = *old;
        rolled.imm = 1;
        return tw_ir_copy(r, &rolled);
    }
    if (old->op != IR_LOOP || !tw_interior_survey(t, old))
        return tw_ir_copy(r, old);
    tw_ir_open_if(&r->b, is_at_edge(t));
    t->place = AT_EDGE;
    visit(r, old);
    tw_ir_else(&r->b);
    t->place = IN_INTERIOR;
    visit(r, old);
    t->place = OUTSIDE;
    tw_ir_close(&r->b);
    t->changed = true;
    return NULL;
}

ir_function *tw_pass_split_interior(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    splitter t = {0};
    tw_ir_rewrite_begin(&t.r, p->context, old, IR_FOLD_ALL, visit);
    t.variances = tw_variance_analyse(t.r.arena, old, &tw_any_neighbours);
    t.outcomes = TW_NEW_ARRAY(t.r.arena, uint8_t, old->inst_count);
    t.usual = TW_NEW_ARRAY(t.r.arena, uint8_t, old->inst_count);
    t.recounts = TW_NEW_ARRAY(t.r.arena, recount *, old->inst_count);
    tw_interior_guess(&t);
    tw_ir_rewrite_region(&t.r, &old->body);
    return tw_ir_rewrite_end_if(&t.r, t.changed);
}
