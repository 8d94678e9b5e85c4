// Control flow of a gang. Where items agree it stays as it is. Where they may not, each side runs under a mask, and
// items that break out wait at the end of their target for the others.
//
// Wherever control flows on, some item is active, and the mask variables hold g->mask. When the last active item
// leaves, control jumps to the end of g->waiting.
#include "compiler/passes/widen/gang.h"

enum {
    COPY_BUDGET = 2400,   // parts of instructions, for all of a gang's mask-free copies
    FEW_MASKS = 4,        // that a thread holds in its predicate registers
    CHEAPER_THAN_TEST = 6 // instructions that cost less to run for no item than to skip
};

static void widen_from(gang *g, const ir_inst *old);

static bool gains_if_full(const gang *g, const ir_inst *inst)
{
    if (ir_is(inst, IR_NESTS))
        return g->constructs[inst->id]->gains_if_full;
    if (!ir_is(inst, IR_READS | IR_WRITES))
        return false;
    tw_variance index = gang_variance(g, inst->args[1]);
    // With all lanes on, a histogram in the thread's own memory needs no loop over them.
    bool tallies =
        g->on_cpu && inst->op == IR_ATOMIC && g->r.old->objects.items[inst->args[0]->imm].space == TW_SPACE_SHARED;
    return (index.kind == TW_STRIDE_EXACT || tallies) && (index.axes & TW_AXES_IN_GANG);
}

static uint32_t size_of(const gang *g, const ir_inst *inst)
{
    return ir_is(inst, IR_NESTS) ? g->constructs[inst->id]->size + 1 : 1;
}

void tw_gang_survey(gang *g, const ir_region *region, gang_construct *around)
{
    IR_EACH(inst, region) {
        if (ir_is(inst, IR_NESTS)) {
            gang_construct *construct = g->constructs[inst->id] = TW_NEW(g->r.arena, gang_construct);
            tw_gang_survey(g, inst->body, construct);
            if (inst->orelse)
                tw_gang_survey(g, inst->orelse, construct);
        }
        const ir_inst *blender = inst->op == IR_GET ? tw_variance_blended_by(g->variances, inst->imm) : NULL;
        if (blender)
            TW_PUSH(g->r.arena, g->constructs[blender->id]->blended, (uint32_t)inst->imm);
        tw_gang_find_block(g, inst);
        around->size += size_of(g, inst);
        around->gains_if_full |= gains_if_full(g, inst);
    }
}

// Whether to make a mask-free copy of the code from `first` to the end of its region. If so, pays for it.
static bool buy_copy(gang *g, const ir_inst *first)
{
    uint32_t size = 0;
    bool gains = false;
    for (const ir_inst *inst = first; inst && size <= g->budget; inst = inst->next) {
        size += size_of(g, inst);
        gains |= gains_if_full(g, inst) && (g->parts > FEW_MASKS || !tw_gang_moves_chunks(g, inst));
    }
    if (!g->mask.full || !gains || size > g->budget)
        return false;
    g->budget -= size;
    return true;
}

static void set_mask(gang *g, gang_mask mask)
{
    g->mask = mask;
    tw_gang_mask_store(g, g->mask_variables, &mask);
}

static void reload_mask(gang *g)
{
    g->mask = tw_gang_mask_load(g, g->mask_variables);
}

// After a construct on whose every way out the mask variables are right.
static void rejoin(gang *g, const ir_inst *old, const gang_mask *entry)
{
    if (tw_variance_leaks(g->variances, old))
        reload_mask(g);
    else
        g->mask = *entry;
}

static void go_on_with(gang *g, gang_mask mask)
{
    ir_builder *b = &g->r.b;
    set_mask(g, mask);
    tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, tw_gang_any(g, mask.parts, g->parts)), g->waiting);
}

static const ir_region *side(const ir_inst *branch, bool truth)
{
    return truth ? branch->body : branch->orelse;
}

static bool always_leaves(const ir_region *region)
{
    return region->last && ir_is(region->last, IR_ENDS);
}

static ir_inst *holds_for_all(gang *g, const ir_inst *condition, bool truth)
{
    ir_inst *surely = tw_gang_surely(g, condition, truth);
    return surely ? surely : tw_ir_unary(&g->r.b, IR_NOT, tw_gang_any_where(g, &g->mask, condition, !truth));
}

static bool runs_for_no_item(const gang *g, const ir_region *region)
{
    int cost = 0;
    IR_EACH(inst, region) {
        bool is_free = inst->op == IR_SET || (inst->op == IR_BREAK && tw_variance_diverges(g->variances, inst->target));
        if (!is_free && (!ir_is(inst, IR_PURE) || ir_is_slow(inst) || ++cost > CHEAPER_THAN_TEST))
            return false;
    }
    return true;
}

static void run_masked(gang *g, const ir_region *region, gang_mask mask)
{
    ir_inst *outer = g->waiting;
    g->mask = mask;
    g->waiting = tw_ir_open(&g->r.b, IR_BLOCK, 0);
    widen_from(g, region->first);
    tw_ir_close(&g->r.b);
    g->waiting = outer;
}

// Runs one side of a divergent IF. Returns the items that come out at its end.
static gang_mask run_side(gang *g, const ir_region *region, gang_mask mask)
{
    if (!region->first)
        return mask;
    bool tested = !runs_for_no_item(g, region);
    set_mask(g, mask);
    if (tested)
        tw_ir_open_if(&g->r.b, tw_gang_any(g, mask.parts, g->parts));
    run_masked(g, region, mask);
    if (tested)
        tw_ir_close(&g->r.b);
    return tw_gang_mask_load(g, g->mask_variables);
}

// An IF with one side, which leaves: a fault, or the end of a loop. While no item takes it, that costs one test.
static void run_exit(gang *g, const ir_inst *old, bool truth)
{
    ir_builder *b = &g->r.b;
    const ir_inst *condition = old->args[0];
    gang_mask entry = g->mask;
    ir_inst *surely_not = tw_gang_surely(g, condition, !truth);
    // Giving up is never wrong, so a doubt is reason enough.
    const ir_inst *first = side(old, truth)->first;
    if (surely_not && entry.full && first->op == IR_BREAK && g->r.map[first->target->id] == g->attempt) {
        tw_ir_break_if(b, tw_ir_unary(b, IR_RARELY, tw_ir_unary(b, IR_NOT, surely_not)), g->attempt);
        return;
    }
    if (surely_not)
        tw_ir_open_if(b, tw_ir_unary(b, IR_NOT, surely_not));
    tw_ir_open_if(b, tw_ir_unary(b, IR_RARELY, tw_gang_any_where(g, &entry, condition, truth)));
    gang_mask leaving = tw_gang_mask_where(g, &entry, condition, truth);
    set_mask(g, leaving);
    run_masked(g, side(old, truth), leaving);
    if (tw_variance_leaks(g->variances, old))
        go_on_with(g, tw_gang_mask_where(g, &entry, condition, !truth));
    else
        set_mask(g, entry);
    tw_ir_close(b);
    if (surely_not)
        tw_ir_close(b);
    rejoin(g, old, &entry);
}

static void run_both_sides(gang *g, const ir_inst *old)
{
    bool taken = old->body->first != NULL;
    if (!side(old, !taken)->first && always_leaves(side(old, taken))) {
        run_exit(g, old, taken);
        return;
    }
    gang_mask entry = g->mask;
    gang_mask yes = run_side(g, old->body, tw_gang_mask_where(g, &entry, old->args[0], true));
    gang_mask no = run_side(g, old->orelse, tw_gang_mask_where(g, &entry, old->args[0], false));
    if (!tw_variance_leaks(g->variances, old))
        set_mask(g, entry);
    else if (always_leaves(old->body) || always_leaves(old->orelse))
        go_on_with(g, always_leaves(old->body) ? no : yes);
    else
        go_on_with(g, tw_gang_mask_union(g, &yes, &no));
}

// Tries the sides from `truth` down without masks, for gangs that agree after all.
static void run_divergent_if(gang *g, const ir_inst *old, int truth)
{
    if (truth < 0) {
        run_both_sides(g, old);
        return;
    }
    const ir_region *region = side(old, truth);
    // An empty side is worth a test of its own only if that needs no vectors.
    bool skips = !region->first && !runs_for_no_item(g, side(old, !truth)) && !always_leaves(side(old, !truth)) &&
                 !g->shape.compact && tw_gang_surely(g, old->args[0], truth);
    if (!skips && !buy_copy(g, region->first)) {
        run_divergent_if(g, old, truth - 1);
        return;
    }
    gang_mask entry = g->mask;
    tw_ir_open_if(&g->r.b, holds_for_all(g, old->args[0], truth));
    widen_from(g, region->first);
    tw_ir_else(&g->r.b);
    g->mask = entry;
    run_divergent_if(g, old, truth - 1);
    tw_ir_close(&g->r.b);
    rejoin(g, old, &entry);
}

static void run_uniform_if(gang *g, const ir_inst *old)
{
    gang_mask entry = g->mask;
    tw_ir_open_if(&g->r.b, tw_gang_base(g, old->args[0], 0));
    widen_from(g, old->body->first);
    tw_ir_else(&g->r.b);
    g->mask = entry;
    widen_from(g, old->orelse->first);
    tw_ir_close(&g->r.b);
    rejoin(g, old, &entry);
}

// Whether `old` is an IF by which some items leave as a matter of course, and if so the truth by which the others stay.
static bool is_early_exit(const gang *g, const ir_inst *old, bool *stays)
{
    if (old->op != IR_IF || !tw_variance_diverges(g->variances, old) || !tw_variance_leaks(g->variances, old) ||
        always_leaves(old->body) == always_leaves(old->orelse))
        return false;
    *stays = !always_leaves(old->body);
    IR_EACH(inst, side(old, !*stays))
        if (inst->op == IR_REPORT)
            return false;
    return true;
}

static void clear_blended(gang *g, const ir_inst *old)
{
    const gang_construct *construct = g->constructs[old->id];
    for (size_t i = 0; i < construct->blended.count; i++)
        tw_gang_clear_variable(g, construct->blended.items[i]);
}

// Returns whether it has widened the rest of the region too, once for gangs in which no item left and once for others.
static bool run_if(gang *g, const ir_inst *old)
{
    bool stays;
    if (!tw_variance_diverges(g->variances, old)) {
        run_uniform_if(g, old);
        return false;
    }
    if (!is_early_exit(g, old, &stays) || !buy_copy(g, old)) {
        run_divergent_if(g, old, true);
        return false;
    }
    gang_mask entry = g->mask;
    tw_ir_open_if(&g->r.b, holds_for_all(g, old->args[0], stays));
    widen_from(g, side(old, stays)->first);
    widen_from(g, old->next);
    tw_ir_else(&g->r.b);
    g->mask = entry;
    run_both_sides(g, old);
    widen_from(g, old->next);
    tw_ir_close(&g->r.b);
    return true;
}

static bool widen_one(gang *g, const ir_inst *old);

// Runs the rounds of a divergent loop in which all items are still there, if it tests before it has any effect.
static void run_full_rounds(gang *g, const ir_inst *loop)
{
    const ir_inst *test = loop->body->first;
    while (test && !ir_is(test, IR_EFFECT))
        test = test->next;
    bool stays;
    if (!test || !is_early_exit(g, test, &stays) || !buy_copy(g, loop->body->first))
        return;
    ir_builder *b = &g->r.b;
    ir_inst *rounds = tw_ir_open(b, IR_LOOP, 0);
    for (const ir_inst *inst = loop->body->first; inst != test; inst = inst->next)
        widen_one(g, inst);
    tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, holds_for_all(g, test->args[0], stays)), rounds);
    clear_blended(g, test);
    uint32_t budget = g->budget;
    g->budget = 0;
    widen_from(g, side(test, stays)->first);
    widen_from(g, test->next);
    g->budget = budget;
    if (!g->mask.full && !tw_ir_ended(b))
        tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, tw_gang_all(g, g->mask.parts, g->parts)), rounds);
    tw_ir_close(b);
}

// A BLOCK, LOOP or GANG.
static void run_target(gang *g, const ir_inst *old)
{
    ir_builder *b = &g->r.b;
    bool diverges = tw_variance_diverges(g->variances, old), leaks = tw_variance_leaks(g->variances, old);
    gang_construct *construct = g->constructs[old->id];
    gang_mask entry = g->mask, none = tw_gang_mask_none(g);
    construct->has_left = diverges && leaks;
    if (construct->has_left) {
        construct->left = tw_gang_new_variables(g, IR_BOOL, true, g->parts);
        tw_gang_mask_store(g, construct->left, &none);
    }

    ir_inst *outer = g->waiting;
    bool wraps_loop = old->op == IR_LOOP && diverges;
    g->r.map[old->id] = old->op == IR_LOOP && !diverges ? tw_ir_open(b, IR_LOOP, old->imm) : tw_ir_open(b, IR_BLOCK, 0);
    if (diverges)
        g->waiting = g->r.map[old->id];
    if (wraps_loop) {
        run_full_rounds(g, old);
        tw_ir_open(b, IR_LOOP, 0);
    }
    if (old->op == IR_LOOP && (diverges || leaks))
        reload_mask(g);
    widen_from(g, old->body->first);
    if (wraps_loop)
        tw_ir_close(b);
    tw_ir_close(b);
    g->waiting = outer;

    if (construct->has_left) {
        gang_mask stayed = tw_gang_mask_load(g, g->mask_variables), left = tw_gang_mask_load(g, construct->left);
        go_on_with(g, tw_gang_mask_union(g, &stayed, &left));
    } else if (leaks) {
        reload_mask(g);
    } else {
        set_mask(g, entry);
    }
}

static void run_break(gang *g, const ir_inst *old)
{
    const gang_construct *target = g->constructs[old->target->id];
    if (!tw_variance_diverges(g->variances, old->target)) {
        tw_ir_break(&g->r.b, g->r.map[old->target->id]);
        return;
    }
    if (target->has_left) {
        gang_mask left = tw_gang_mask_load(g, target->left);
        left = tw_gang_mask_union(g, &left, &g->mask);
        tw_gang_mask_store(g, target->left, &left);
    }
    set_mask(g, tw_gang_mask_none(g));
    tw_ir_break(&g->r.b, g->waiting);
}

// One item at the edge takes the whole gang with it.
static void test_for_edge(gang *g, const ir_inst *old)
{
    ir_inst *any = g->shape.compact ? tw_ir_int(&g->r.b, IR_BOOL, true)
                                    : tw_ir_unary(&g->r.b, IR_NOT, holds_for_all(g, old->args[0], false));
    tw_gang_define_base(g, old, 0, g->on_cpu || g->shape.compact ? any : tw_gang_emit(g, old, &any, false));
}

// Returns whether it has widened the rest of the region too.
static bool widen_one(gang *g, const ir_inst *old)
{
    tw_gang_release_stores(g, old);
    g->r.b.where = old->where;
    if (tw_gang_move_block(g, old))
        return false;
    if (ir_is(old, IR_NESTS))
        clear_blended(g, old);
    switch (old->op) {
    case IR_IF: return run_if(g, old);
    case IR_BLOCK:
    case IR_LOOP: run_target(g, old); break;
    case IR_BREAK: run_break(g, old); break;
    case IR_GANG_IS_REGULAR: tw_gang_test_assumptions(g, old); break;
    case IR_GANG_COMMITS: break;
    case IR_AT_EDGE: test_for_edge(g, old); break;
    case IR_GET: tw_gang_get(g, old); break;
    case IR_SET: tw_gang_set(g, old); break;
    case IR_LOAD: tw_gang_load(g, old); break;
    case IR_STORE: tw_gang_store(g, old); break;
    case IR_ATOMIC: tw_gang_atomic(g, old); break;
    case IR_REPORT:
    case IR_PRINT: tw_gang_each_item(g, old); break;
    case IR_RETURN:
    case IR_BARRIER:
    case IR_FENCE: tw_ir_copy(&g->r, old); break;
    default: (ir_is(old, IR_WARP_WIDE) ? tw_gang_warp : tw_gang_compute)(g, old);
    }
    return false;
}

static void widen_from(gang *g, const ir_inst *old)
{
    while (old && !tw_ir_ended(&g->r.b) && !widen_one(g, old))
        old = old->next;
    tw_gang_release_stores(g, NULL);
}

void tw_gang_run(gang *g, const ir_inst *old)
{
    g->shape = tw_gang_shape_of(old);
    g->parts = (uint32_t)g->shape.parts_x * g->shape.parts_y;
    g->budget = g->shape.compact ? 0 : COPY_BUDGET / g->parts;
    g->mask_variables = tw_gang_new_variables(g, IR_BOOL, true, g->parts);
    set_mask(g, (gang_mask){.full = true});
    run_target(g, old);
}
