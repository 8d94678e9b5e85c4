// Finds which values all the items of a group or a warp share, and from that the skeleton and the deferred exits.
// Starts from "all the same, and nothing deferred", and widens until nothing changes.
#include "compiler/passes/groups/groups.h"

enum { LANE_BITS = 5, LANE_MASK = TW_ABI_WARP - 1, MAX_SEARCH_DEPTH = 6, SHORT_ROUNDS = 256 };

typedef struct {
    const ir_function *function;
    tw_convergence *insts;
    tw_phi *phis;
    bool *written;       // by object
    tw_spread tolerance; // of the whole function
    bool returns_are_free;
    bool changed;
} analysis;

static tw_spread wider(tw_spread a, tw_spread b)
{
    return a > b ? a : b;
}

static void widen(analysis *a, tw_spread *spread, tw_spread to)
{
    a->changed |= to > *spread;
    *spread = wider(*spread, to);
}

static void raise_flag(analysis *a, bool *flag)
{
    a->changed |= !*flag;
    *flag = true;
}

// ---- What does not change ----

static tw_spread id_spread(const ir_kernel *kernel, const ir_inst *leaf)
{
    if (leaf->op == IR_LOCAL_INDEX)
        return TW_VARIES;
    if ((leaf->op != IR_LOCAL_ID && leaf->op != IR_GLOBAL_ID) || kernel->group[leaf->imm] == 1)
        return TW_SAME_IN_GROUP;
    uint32_t faster_items = leaf->imm == 0   ? 1
                            : leaf->imm == 1 ? kernel->group[0]
                                             : kernel->group[0] * kernel->group[1];
    return faster_items % TW_ABI_WARP == 0 ? TW_SAME_IN_WARP : TW_VARIES;
}

static void note_phi(analysis *a, const ir_inst *get)
{
    const ir_inst *before = get->prev;
    if (before && before->op == IR_GET)
        a->phis[get->imm] = a->phis[before->imm];
    else
        a->phis[get->imm] = (tw_phi){.owner = before ? before : get->region->owner, .is_carried = !before};
}

static void note_meeting(analysis *a, const ir_inst *meeting, tw_spread tolerance)
{
    for (const ir_inst *inst = meeting; inst && a->insts[inst->id].tolerance > tolerance; inst = inst->region->owner)
        a->insts[inst->id].tolerance = tolerance;
    if (tolerance < a->tolerance)
        a->tolerance = tolerance;
}

static void survey(analysis *a, tw_arena *arena, bool native_warps)
{
    const ir_function *function = a->function;
    IR_WALK(inst, &function->body) {
        a->insts[inst->id].tolerance = TW_VARIES;
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (ir_is(inst->args[i], IR_LEAF))
                a->insts[inst->args[i]->id].spread = id_spread(&function->kernel, inst->args[i]);
        if (inst->op == IR_GET)
            note_phi(a, inst);
        if (ir_is(inst, IR_WRITES))
            a->written[inst->args[0]->imm] = true;
        if (ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE))
            note_meeting(a, inst, native_warps && ir_is(inst, IR_WARP_WIDE) ? TW_SAME_IN_WARP : TW_SAME_IN_GROUP);
    }
    uint64_t *values = TW_NEW_ARRAY(arena, uint64_t, function->inst_count);
    bool *known = TW_NEW_ARRAY(arena, bool, function->inst_count);
    IR_WALK(inst, &function->body)
        if (inst->op == IR_LOOP && a->insts[inst->id].tolerance != TW_VARIES)
            a->insts[inst->id].is_short = tw_loop_is_short(inst, SHORT_ROUNDS, values, known);
}

// ---- Values ----

static tw_spread spread_of(const analysis *a, const ir_inst *inst)
{
    return a->insts[inst->id].spread;
}

static bool has_lane_bits(const ir_inst *value, uint64_t bits)
{
    return value->op == IR_CONST && (value->imm & LANE_MASK) == bits;
}

static bool is_resize(const ir_inst *value)
{
    return value->op == IR_SEXT || value->op == IR_ZEXT || value->op == IR_TRUNC;
}

static bool shifts_past_lanes(const ir_inst *shift)
{
    return shift->args[1]->op == IR_CONST && shift->args[1]->imm % (shift->type == IR_I64 ? 64 : 32) >= LANE_BITS;
}

static bool is_whole_warps(const ir_inst *value)
{
    while (is_resize(value))
        value = value->args[0];
    return has_lane_bits(value, 0) || (value->op == IR_SHL && shifts_past_lanes(value)) ||
           (value->op == IR_MUL && (has_lane_bits(value->args[0], 0) || has_lane_bits(value->args[1], 0)));
}

// Whether the lanes of a warp differ only in the low five bits of a value.
static bool counts_lanes(const analysis *a, const ir_inst *value, int depth)
{
    const uint32_t *group = a->function->kernel.group;
    while (is_resize(value))
        value = value->args[0];
    if (value->op == IR_LOCAL_ID || value->op == IR_GLOBAL_ID)
        return value->imm == 0 && group[0] % TW_ABI_WARP == 0;
    if (value->op != IR_ADD || depth == MAX_SEARCH_DEPTH)
        return value->op == IR_LOCAL_INDEX;
    for (int i = 0; i < 2; i++)
        if (spread_of(a, value->args[i]) != TW_VARIES && is_whole_warps(value->args[i]))
            return counts_lanes(a, value->args[1 - i], depth + 1);
    return false;
}

// As do `id / 32` and `id < 64`.
static bool ignores_lane(const analysis *a, const ir_inst *inst)
{
    if (inst->arg_count != 2 || !ir_is_integer(inst->args[0]->type))
        return false;
    const ir_inst *x = inst->args[0], *y = inst->args[1];
    switch (inst->op) {
    case IR_SHR:
    case IR_SAR: return shifts_past_lanes(inst) && counts_lanes(a, x, 0);
    case IR_DIV: return has_lane_bits(y, 0) && ir_is(x, IR_LEAF) && counts_lanes(a, x, 0); // an id is never negative
    case IR_UDIV:
    case IR_AND: return has_lane_bits(y, 0) && counts_lanes(a, x, 0);
    case IR_LT:
    case IR_ULT:
        return (has_lane_bits(y, 0) && counts_lanes(a, x, 0)) || (has_lane_bits(x, LANE_MASK) && counts_lanes(a, y, 0));
    case IR_LE:
    case IR_ULE:
        return (has_lane_bits(x, 0) && counts_lanes(a, y, 0)) || (has_lane_bits(y, LANE_MASK) && counts_lanes(a, x, 0));
    default: return false;
    }
}

// Memory that may change gives no promise, since a kernel with a race must not hang.
static bool never_changes(const analysis *a, uint64_t index)
{
    const tw_object *object = &a->function->objects.items[index];
    return object->space == TW_SPACE_ARGS || object->space == TW_SPACE_TABLE ||
           (object->space == TW_SPACE_GLOBAL && object->unaliased && !a->written[index]);
}

// Whether a shuffle or broadcast reads from one item, which is there and active.
static bool has_one_source(const analysis *a, const ir_inst *inst, uint32_t items)
{
    return !a->insts[inst->id].masked && inst->args[1]->op == IR_CONST && inst->args[1]->imm < items;
}

static tw_spread phi_spread(const analysis *a, const tw_phi *phi)
{
    if (phi->is_carried)
        return phi->spread;
    const tw_convergence *owner = &a->insts[phi->owner->id];
    bool is_skipped = !owner->skeleton && (owner->masked || owner->leaks);
    return is_skipped || convergence_is_lost(owner) ? TW_VARIES : wider(phi->spread, owner->spread);
}

static tw_spread value_spread(const analysis *a, const ir_inst *inst)
{
    const uint32_t *group = a->function->kernel.group;
    tw_spread operands = TW_SAME_IN_GROUP;
    for (unsigned i = 0; i < inst->arg_count; i++)
        operands = wider(operands, spread_of(a, inst->args[i]));
    switch (inst->op) {
    case IR_GET: return phi_spread(a, &a->phis[inst->imm]);
    case IR_LOAD: return !a->insts[inst->id].masked && never_changes(a, inst->args[0]->imm) ? operands : TW_VARIES;
    case IR_GROUP_REDUCE: return TW_SAME_IN_GROUP;
    case IR_WARP_REDUCE:
    case IR_WARP_BALLOT: return TW_SAME_IN_WARP;
    case IR_GROUP_BROADCAST:
        return has_one_source(a, inst, group[0] * group[1] * group[2]) ? TW_SAME_IN_GROUP : TW_VARIES;
    case IR_WARP_SHUFFLE:
        return inst->imm == IR_SHUFFLE_INDEX && has_one_source(a, inst, TW_ABI_WARP) ? TW_SAME_IN_WARP : TW_VARIES;
    default:
        if (!ir_is(inst, IR_PURE))
            return TW_VARIES;
        return operands == TW_VARIES && ignores_lane(a, inst) ? TW_SAME_IN_WARP : operands;
    }
}

// ---- Control flow ----

static void visit_region(analysis *a, const ir_region *region, bool masked);

static void visit_construct(analysis *a, const ir_inst *inst)
{
    tw_convergence *construct = &a->insts[inst->id];
    bool masked = construct->masked;
    if (inst->op == IR_IF) {
        widen(a, &construct->spread, spread_of(a, inst->args[0]));
        masked |= convergence_is_lost(construct);
        visit_region(a, inst->orelse, masked);
    } else if (inst->op == IR_LOOP) {
        masked = convergence_masks_rounds(construct);
        // Each warp leaves once it has no active item.
        if (masked && construct->tolerance == TW_SAME_IN_WARP && !construct->is_short)
            widen(a, &construct->spread, TW_SAME_IN_WARP);
    }
    visit_region(a, inst->body, masked);
}

static void visit_region(analysis *a, const ir_region *region, bool masked)
{
    IR_EACH(inst, region) {
        tw_convergence *state = &a->insts[inst->id];
        if (masked)
            raise_flag(a, &state->masked);
        if (ir_is(inst, IR_NESTS))
            visit_construct(a, inst);
        else if (inst->op == IR_SET)
            widen(a, &a->phis[inst->imm].spread, spread_of(a, inst->args[0]));
        else if (inst->type != IR_VOID)
            widen(a, &state->spread, value_spread(a, inst));
        masked |= state->leaks;
    }
}

// `target` is NULL for a RETURN.
static void visit_exit(analysis *a, const ir_inst *exit, const ir_inst *target)
{
    tw_spread tolerance = target ? a->insts[target->id].tolerance : a->tolerance, spread = TW_SAME_IN_GROUP;
    for (const ir_inst *around = exit->region->owner; around != target; around = around->region->owner) {
        const tw_convergence *construct = &a->insts[around->id];
        bool is_outside_skeleton = tolerance != TW_VARIES && around->op != IR_IF && construct->tolerance == TW_VARIES;
        spread = is_outside_skeleton ? TW_VARIES : wider(spread, construct->spread);
    }
    bool deferred = spread > tolerance;
    if (target)
        widen(a, &a->insts[target->id].spread, deferred ? TW_VARIES : spread);
    if (tolerance == TW_VARIES)
        return;
    a->insts[exit->id].deferred = deferred;
    for (const ir_inst *inst = exit; inst != target; inst = inst->region->owner) {
        if (deferred)
            raise_flag(a, &a->insts[inst->id].leaks);
        else
            a->insts[inst->id].skeleton = true;
    }
}

static void find_skeleton(analysis *a)
{
    const ir_region *body = &a->function->body;
    const ir_inst *tail = NULL; // no meeting follows it
    IR_EACH(inst, body)
        if (a->insts[inst->id].tolerance != TW_VARIES)
            tail = inst->next;

    bool returns_are_free = a->returns_are_free;
    IR_WALK(inst, body) {
        a->insts[inst->id].skeleton = a->insts[inst->id].tolerance != TW_VARIES;
        returns_are_free |= inst == tail;
        if (inst->op == IR_BREAK)
            visit_exit(a, inst, inst->target);
        else if (inst->op == IR_RETURN && !returns_are_free)
            visit_exit(a, inst, NULL);
    }
}

tw_uniformity tw_find_uniformity(tw_arena *arena, const ir_function *function, bool native_warps, bool returns_are_free)
{
    analysis a = {.function = function,
                  .insts = TW_NEW_ARRAY(arena, tw_convergence, function->inst_count),
                  .phis = TW_NEW_ARRAY(arena, tw_phi, function->variables.count),
                  .written = TW_NEW_ARRAY(arena, bool, function->objects.count),
                  .tolerance = TW_VARIES,
                  .returns_are_free = returns_are_free};
    survey(&a, arena, native_warps);
    do {
        a.changed = false;
        find_skeleton(&a);
        visit_region(&a, &function->body, false);
    } while (a.changed);
    return (tw_uniformity){a.insts, a.phis};
}
