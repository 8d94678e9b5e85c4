// Reckons what a kernel would cost in vectors and an item at a time, and notes what else bears on its gang's shape.
#include "compiler/passes/loops/loops.h"
#include "compiler/passes/optimise/rounds.h"
#include "compiler/passes/slope.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROUNDS = 16, // that a loop is taken to make
    DEEPEST_LOOP = 3,
    PLAIN_GAIN = 4,
    TRIAL_ROWS = 4,
    NEARBY = 16,
    DIVISION_COST = 12,
    MISPREDICTION = 10, // on average
    INSTRUCTIONS_A_CYCLE = 3,
};

typedef struct {
    const tw_variances *variances;
    uint32_t lanes;
    loops_profile profile;
    uint32_t *ready, *variables_ready; // see chain_length
} profiler;

// Where an instruction stands.
typedef struct {
    uint64_t rounds;      // that an item makes
    uint64_t gang_rounds; // that a gang makes, which waits for its slowest item
    uint32_t depth;       // in loops
    bool masked;
    bool is_plain; // directly in a loop that the C compiler can vectorise for one item
} setting;

static uint32_t cost_of(const ir_inst *inst)
{
    switch (inst->op) {
    case IR_GET:
    case IR_SET:
    case IR_BREAK: return 0;
    case IR_MATH: return LOOPS_MATH_SIZE;
    case IR_CHECK: return 3;
    default: return (ir_is_wide(inst->type) ? 2U : 1U) * (ir_is_slow(inst) ? DIVISION_COST : 1);
    }
}

// Whether the nearest access to a neighbouring cell, before or after, goes the same way, so that they will go together.
static bool joins_neighbours(const ir_inst *access)
{
    for (int forwards = 0; forwards < 2; forwards++) {
        const ir_inst *inst = access;
        for (int steps = 0; inst && steps < NEARBY; steps++) {
            inst = forwards ? inst->next : inst->prev;
            if (!inst || !ir_is(inst, IR_READS | IR_WRITES) || !tw_loops_are_neighbours(access, inst))
                continue;
            if (inst->op == access->op)
                return true;
            break;
        }
    }
    return false;
}

static uint32_t access_cost(const profiler *p, const ir_inst *access, bool masked)
{
    // Indices that follow from the ids can be computed as scalars; others have to be taken out of a vector.
    double slope = tw_slope_of(p->variances, access->args[1]);
    uint32_t by_lane = 2 * p->lanes, indexed = isfinite(slope) ? by_lane + p->lanes / 2 : 3 * p->lanes + 8;
    int64_t step = tw_variance_of(p->variances, access->args[1]).stride * access->access.scale;
    uint32_t cells = (uint32_t)llabs(step) / tw_ir_cell_size(access->access.cell);
    tw_access_pattern pattern = tw_variance_access(p->variances, access);
    if (access->op == IR_ATOMIC)
        return pattern == TW_ACCESS_SAME ? p->lanes : by_lane + p->lanes;
    if (tw_loops_walks(p->variances, access) && access->access.scale <= sizeof(uint32_t))
        return p->lanes;
    if (access->op == IR_LOAD && pattern == TW_ACCESS_SCATTERED && slope <= 2)
        return p->lanes;
    if ((pattern == TW_ACCESS_STRIDED || pattern == TW_ACCESS_SCATTERED) &&
        tw_ir_cell_size(access->access.cell) <= sizeof(uint32_t) && joins_neighbours(access))
        return p->lanes * 3 / 4;
    switch (pattern) {
    case TW_ACCESS_SAME:
    case TW_ACCESS_CONSECUTIVE: return 1;
    case TW_ACCESS_MOSTLY_REGULAR: return 3;
    case TW_ACCESS_STRIDED: return masked ? indexed : cells <= 4 ? 3 * cells : by_lane;
    default: return indexed + (tw_ir_cell_size(access->access.cell) < 4 ? p->lanes / 2 : 0);
    }
}

// An item at a time, a branch on what differs between items is often mispredicted, unless it only counts rounds.
static uint32_t item_cost_of(const profiler *p, const ir_inst *inst, uint32_t part_cost)
{
    const ir_inst *loop = inst->region->owner;
    if (inst->op == IR_IF && !(loop && loop->op == IR_LOOP && tw_counted_exit(loop) == inst))
        for (unsigned i = 0; i < inst->args[0]->arg_count; i++)
            if (tw_variance_of(p->variances, inst->args[0]->args[i]).kind == TW_STRIDE_NONE)
                return MISPREDICTION;
    // A floating division goes on beside the next rounds, unless those wait for it through memory.
    if (inst->op == IR_DIV && ir_is_float(inst->type) && loop && !tw_ir_region_has(inst->region, IR_WRITES))
        return part_cost / 3;
    return ir_is_slow(inst) ? part_cost : part_cost > 0;
}

static void profile_inst(profiler *p, const ir_inst *inst, setting at)
{
    loops_profile *profile = &p->profile;
    bool is_vector = inst->type == IR_VOID || tw_variance_of(p->variances, inst).kind != TW_STRIDE_EXACT;
    uint32_t cost = is_vector ? cost_of(inst) : 0;
    if (ir_is(inst, IR_READS | IR_WRITES)) {
        cost = access_cost(p, inst, at.masked);
        profile->walks |= tw_loops_walks(p->variances, inst) && inst->access.scale >= sizeof(uint32_t) &&
                          tw_variance_access(p->variances, inst) != TW_ACCESS_MOSTLY_REGULAR;
        profile->crosses |= cost >= 2 * p->lanes;
        // Stores that are far apart also keep more cache lines busy.
        cost += inst->op == IR_STORE && cost >= 2 * p->lanes ? p->lanes : 0;
        profile->has_edges |= tw_variance_access(p->variances, inst) == TW_ACCESS_MOSTLY_REGULAR;
        profile->packs |= inst->op == IR_STORE && tw_variance_packs(p->variances, inst);
        uint8_t axes = tw_variance_of(p->variances, inst->args[1]).axes & TW_AXES_IN_GANG;
        profile->rows_share |= at.depth && inst->op == IR_LOAD && axes == TW_AXIS_X;
    }
    profile->part_cost += at.gang_rounds * cost;
    profile->item_cost += (at.is_plain ? at.rounds / PLAIN_GAIN : at.rounds) * item_cost_of(p, inst, cost);
    profile->loaded += inst->op == IR_LOAD && is_vector ? 1U + ir_is_wide(inst->type) : 0;
    profile->has_slow_steps |= ir_is_slow(inst);
    profile->has_warps |= ir_is(inst, IR_WARP_WIDE);
}

// In cycles.
static uint32_t latency_of(const ir_inst *inst)
{
    if (inst->op == IR_MATH)
        return 2 * LOOPS_MATH_SIZE;
    if (ir_is(inst, IR_READS) || ir_is_slow(inst))
        return ir_is_wide(inst->type) ? 40 : 20;
    if (inst->op == IR_MUL && ir_is_integer(inst->type))
        return ir_is_wide(inst->type) ? 12 : 6;
    return ir_is_float(inst->type) && inst->op != IR_SELECT ? 4 : 1;
}

// The cycles that a round takes from the vectors that a loop carries to their next values. An entry of `ready` is 0 for
// what does not depend on them.
static uint32_t chain_length(profiler *p, const ir_inst *loop)
{
    uint32_t longest = 1;
    bool is_carried = true;
    IR_WALK(inst, loop->body) {
        uint32_t ready = 0;
        is_carried &= inst->op == IR_GET;
        for (unsigned i = 0; i < inst->arg_count; i++) {
            const ir_inst *arg = inst->args[i];
            if (arg->region && tw_ir_region_within(arg->region, loop->body) && p->ready[arg->id] > ready)
                ready = p->ready[arg->id];
        }
        if (inst->op == IR_SET) {
            p->variables_ready[inst->imm] =
                ready > p->variables_ready[inst->imm] ? ready : p->variables_ready[inst->imm];
            longest = ready > longest ? ready : longest;
        } else if (inst->op == IR_GET) {
            p->ready[inst->id] =
                is_carried ? tw_variance_of(p->variances, inst).kind != TW_STRIDE_EXACT : p->variables_ready[inst->imm];
        } else {
            p->ready[inst->id] = ready ? ready + latency_of(inst) : 0;
        }
    }
    return longest;
}

// `cost` is that of one round.
static void profile_loop(profiler *p, const ir_inst *loop, uint32_t depth, uint64_t cost)
{
    bool diverges = tw_variance_diverges(p->variances, loop);
    uint32_t carried = diverges ? 2 : 0; // a mask and a result
    IR_EACH_CARRIED(get, loop)
        if (tw_variance_of(p->variances, get).kind != TW_STRIDE_EXACT)
            carried += ir_is_wide(get->type) ? 2 : 1;
    loops_profile *profile = &p->profile;
    profile->has_loop = true;
    profile->has_divergent_loop |= diverges;
    if (depth < profile->carried_at || (depth == profile->carried_at && carried <= profile->carried))
        return;
    profile->carried = carried;
    profile->carried_at = depth;
    profile->side_by_side = (uint32_t)((chain_length(p, loop) * INSTRUCTIONS_A_CYCLE + cost) / (cost + 1));
}

static bool carries_float(const ir_inst *loop)
{
    IR_EACH_CARRIED(get, loop)
        if (ir_is_float(get->type))
            return true;
    return false;
}

// Whether it keeps the C compiler from vectorising.
static bool stays_scalar(const ir_inst *inst)
{
    bool is_extreme = (inst->op == IR_MIN || inst->op == IR_MAX) && ir_is_float(inst->type);
    return inst->op == IR_MATH || inst->op == IR_FTOI || inst->op == IR_CHECK || is_extreme;
}

static bool is_plain_loop(const profiler *p, const ir_inst *loop)
{
    int branches = 0, walks = 0;
    IR_EACH(inst, loop->body) {
        bool is_access = ir_is(inst, IR_READS | IR_WRITES);
        walks += tw_loops_walks(p->variances, inst);
        if (is_access ? !tw_loops_walks(p->variances, inst) && tw_variance_access(p->variances, inst) != TW_ACCESS_SAME
                      : stays_scalar(inst) || (ir_is(inst, IR_NESTS) && branches++))
            return false;
        const ir_inst *test = inst->op == IR_IF ? inst->args[0] : NULL;
        for (unsigned i = 0; test && ir_is(test, IR_COMPARES) && i < 2; i++)
            if (test->args[i]->op == IR_CONST && test->args[i]->imm < ROUNDS)
                return false;
    }
    return walks && !carries_float(loop);
}

static void profile_region(profiler *p, const ir_region *region, setting at)
{
    IR_EACH(inst, region) {
        profile_inst(p, inst, at);
        if (!ir_is(inst, IR_NESTS))
            continue;
        bool diverges = tw_variance_diverges(p->variances, inst);
        setting inside = at;
        inside.masked |= diverges;
        inside.is_plain = inst->op == IR_LOOP && is_plain_loop(p, inst);
        if (inst->op == IR_LOOP) {
            inside.depth++;
            inside.rounds *= at.depth < DEEPEST_LOOP ? ROUNDS : 1;
            // One item at a time, a sum waits for its own last round.
            p->profile.item_cost +=
                carries_float(inst) && !diverges ? inside.rounds * chain_length(p, inst) * 5 / 4 : 0;
            inside.gang_rounds *= at.depth >= DEEPEST_LOOP ? 1
                                  : !diverges              ? ROUNDS
                                  : at.masked              ? ROUNDS * 5 / 2
                                                           : ROUNDS * 3 / 2;
        }
        uint64_t before = p->profile.part_cost;
        if (!ir_is_for_edges(inst))
            profile_region(p, inst->body, inside);
        if (inst->op == IR_LOOP)
            profile_loop(p, inst, inside.depth, (p->profile.part_cost - before) / inside.gang_rounds);
        if (inst->orelse)
            profile_region(p, inst->orelse, inside);
    }
}

static loops_profile profile_as(const tw_pipeline *p, tw_gang_layout trial)
{
    tw_arena *arena = tw_arena_new(p->context);
    profiler profiler = {tw_variance_analyse(arena, p->function, &trial),
                         p->target->lanes < trial.width ? p->target->lanes : trial.width,
                         {0},
                         TW_NEW_ARRAY(arena, uint32_t, p->function->inst_count),
                         TW_NEW_ARRAY(arena, uint32_t, p->function->variables.count)};
    profile_region(&profiler, &p->function->body, (setting){.rounds = 1, .gang_rounds = 1});
    tw_arena_free(arena);
    return profiler.profile;
}

loops_profile tw_loops_profile(const tw_pipeline *p, int x_dimension, uint32_t width, bool has_rows)
{
    return profile_as(p, (tw_gang_layout){x_dimension, !x_dimension, width, has_rows ? TRIAL_ROWS : 1,
                                          .hopeful = !p->function->kernel.signature->has_group});
}

loops_profile tw_loops_profile_folded(const tw_pipeline *p, uint32_t width)
{
    return profile_as(p, (tw_gang_layout){0, 1, width, TRIAL_ROWS, .flat = true});
}
