// A loop whose bounds come from memory, as over a row of a sparse matrix, keeps the checks of its counter. One test
// ahead of it can tell that all its rounds pass them, and run a copy without them.
#include "compiler/passes/loops/loops.h"
#include "compiler/passes/optimise/rounds.h"

typedef struct {
    ir_rewriter r;
    bool *is_tested; // by the old id of a check
    bool drops;      // the copy without those is being made
    bool changed;
} versioner;

static ir_inst *unsigned_wide(ir_builder *b, ir_inst *x)
{
    return x->type == IR_I64 ? x : tw_ir_convert(b, IR_ZEXT, IR_I64, x);
}

// Whether a check holds in each of so many rounds, or NULL if that cannot be told before them.
static ir_inst *test_ahead(ir_rewriter *r, const ir_inst *check, const ir_inst *loop, ir_inst *rounds)
{
    const ir_inst *test = check->args[0];
    if (test->op != IR_ULT || !tw_counts_rounds(test->args[0], loop) || !tw_is_invariant(test->args[1], loop))
        return NULL;
    ir_inst *first = tw_first_round_value(r, test->args[0], loop),
            *length = tw_first_round_value(r, test->args[1], loop);
    if (!first || !length)
        return NULL;
    ir_builder *b = &r->b;
    ir_inst *room = unsigned_wide(b, tw_ir_binary(b, IR_SUB, length, first));
    return tw_ir_binary(b, IR_AND, tw_ir_binary(b, IR_ULT, first, length), tw_ir_binary(b, IR_ULE, rounds, room));
}

static ir_inst *test_checks(versioner *v, const ir_inst *loop, const ir_inst *exit)
{
    ir_builder *b = &v->r.b;
    const ir_inst *bound = exit->args[0]->args[0], *counter = exit->args[0]->args[1];
    ir_inst *rounds =
        tw_ir_binary(b, IR_SUB, tw_ir_mapped(&v->r, bound), tw_ir_mapped(&v->r, tw_carried_first(counter)));
    ir_inst *all = NULL;
    IR_WALK(inst, loop->body) {
        // On the way out, the counter is already past its last round.
        bool is_in_round = inst->op == IR_CHECK && !tw_ir_region_within(inst->region, exit->body);
        ir_inst *holds = is_in_round ? test_ahead(&v->r, inst, loop, unsigned_wide(b, rounds)) : NULL;
        v->is_tested[inst->id] = holds;
        if (holds)
            all = all ? tw_ir_binary(b, IR_AND, all, holds) : holds;
    }
    return all;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    versioner *v = (versioner *)r;
    if (v->drops && v->is_tested[old->id])
        return NULL;
    const ir_inst *exit = old->op == IR_LOOP ? tw_short_loop_exit(old) : NULL;
    ir_inst *holds = exit ? test_checks(v, old, exit) : NULL;
    if (!holds)
        return tw_ir_copy(r, old);
    tw_ir_open_if(&r->b, tw_ir_unary(&r->b, IR_RARELY, tw_ir_unary(&r->b, IR_NOT, holds)));
    tw_ir_copy(r, old);
    tw_ir_else(&r->b);
    v->drops = v->changed = true;
    tw_ir_copy(r, old);
    v->drops = false;
    tw_ir_close(&r->b);
    return NULL;
}

ir_function *tw_loops_make_versions(const tw_pipeline *p)
{
    versioner v = {0};
    tw_ir_rewrite_begin(&v.r, p->context, p->function, IR_FOLD_ALL, visit);
    v.is_tested = TW_NEW_ARRAY(v.r.arena, bool, p->function->inst_count);
    tw_ir_rewrite_region(&v.r, &p->function->body);
    return tw_ir_rewrite_end_if(&v.r, v.changed);
}
