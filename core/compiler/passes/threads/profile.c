// Measures a kernel for tw_threads_choose.
#include "compiler/passes/threads/profile.h"

#include "compiler/passes/variance.h"

#include <stdlib.h>

enum {
    WIDEST_SPAN = 64, // bytes of one view that the loads of a thread's adjacent items may cover
    MATH_SIZE = 24,
    LOOP_WEIGHT = 8,
    SEARCH_DEPTH = 3,
    TRIAL_WIDTH = 16,
    TRIAL_ROWS = 4,
};

typedef struct {
    const ir_function *function;
    const tw_variances *variances;
    threads_profile profile;
    uint32_t *born, *dies; // by id: positions in the text
    uint32_t position;
    bool may_guess;
} profiler;

// Where an instruction stands.
typedef struct {
    const ir_inst *loop; // the innermost, or NULL
    bool is_conditional; // in that loop, only some items run it
    bool is_guarded;     // likewise, or some have left before it
} setting;

static bool is_own(const profiler *p, const ir_inst *value)
{
    return tw_variance_of(p->variances, value).kind != TW_STRIDE_EXACT;
}

static bool is_aligned(const tw_object *object, const ir_inst *access, tw_variance index)
{
    uint64_t multiples = (uint64_t)access->access.scale << threads_least(index.zeros, 8) | threads_alignment(object);
    return index.kind == TW_STRIDE_EXACT && access->op != IR_ATOMIC && multiples % THREADS_WIDEST_ACCESS == 0;
}

// Whether an index counts the rounds of its loop, as opposed to jumping about by what the loop reads.
static bool counts_rounds(const ir_inst *index, const ir_inst *loop)
{
    while (index->op == IR_ADD || index->op == IR_SEXT)
        index = index->args[index->op == IR_ADD && index->args[1]->region == loop->body];
    return index->op == IR_GET && index->region == loop->body;
}

static void profile_view_access(profiler *p, const ir_inst *access, setting where, uint64_t step)
{
    threads_profile *profile = &p->profile;
    tw_variance index = tw_variance_of(p->variances, access->args[1]);
    uint32_t weight = where.loop ? LOOP_WEIGHT : 1;
    profile->accesses += weight;
    profile->stores += ir_is(access, IR_WRITES) ? weight : 0;
    profile->has_guarded_loads |= access->op == IR_LOAD && where.is_guarded;
    profile->has_masked_loop |= where.loop && where.is_conditional && index.kind != TW_STRIDE_EXACT;
    profile->accesses_in_loop |= where.loop != NULL;
    profile->stores_in_loop |= where.loop && ir_is(access, IR_WRITES);
    if (index.kind == TW_STRIDE_NONE || step > WIDEST_SPAN) {
        profile->scattered += weight;
        profile->scattered_stores += ir_is(access, IR_WRITES) ? weight : 0;
        profile->walks_own_memory |= where.loop && counts_rounds(access->args[1], where.loop);
    } else if (step) {
        // The cache serves a warp's strided loads, but each strided store goes out on its own.
        uint32_t span = ir_is(access, IR_WRITES) ? THREADS_WIDEST_ACCESS : WIDEST_SPAN;
        bool is_clamped = index.kind == TW_STRIDE_LIKELY && access->op == IR_LOAD && !where.loop && p->may_guess;
        profile->has_clamps |= is_clamped;
        profile->is_aligned &=
            is_clamped || is_aligned(&p->function->objects.items[access->args[0]->imm], access, index);
        profile->finest = threads_least(profile->finest, (uint32_t)(step & -step));
        profile->widest = step > profile->widest ? (uint32_t)step : profile->widest;
        profile->most_adjacent = threads_least(profile->most_adjacent, span / (uint32_t)step);
    }
}

static void profile_access(profiler *p, const ir_inst *access, setting where)
{
    threads_profile *profile = &p->profile;
    const tw_object *object = &p->function->objects.items[access->args[0]->imm];
    tw_variance index = tw_variance_of(p->variances, access->args[1]);
    uint8_t axes = index.axes & TW_AXES_IN_GANG;
    uint64_t step = (uint64_t)llabs(index.stride) * access->access.scale;
    profile->needs_own_thread |= object->space == TW_SPACE_PRIVATE;
    if (where.loop && access->op == IR_LOAD) {
        profile->rows_share |= axes == TW_AXIS_X;
        profile->columns_share |= axes == TW_AXIS_Y;
    }
    if (object->space == TW_SPACE_GLOBAL && axes)
        profile_view_access(p, access, where, step);
    // Adjacent items that cannot join their accesses to group memory meet in its banks.
    if (object->space == TW_SPACE_SHARED && step && where.loop && !where.is_conditional)
        profile->is_aligned &= is_aligned(object, access, index);
}

static uint32_t size_of(const profiler *p, const ir_inst *inst)
{
    if (inst->op == IR_GET || inst->op == IR_SET || (inst->type != IR_VOID && !is_own(p, inst)))
        return 0;
    if (inst->op == IR_MATH)
        return inst->type == IR_F64 ? 3 * MATH_SIZE : MATH_SIZE;
    return ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE) && inst->arg_count ? MATH_SIZE : 1;
}

static bool is_loaded_in(const ir_inst *value, const ir_inst *loop, int depth)
{
    for (unsigned i = 0; ir_is(value, IR_ARITH) && depth > 0 && i < value->arg_count; i++)
        if (is_loaded_in(value->args[i], loop, depth - 1))
            return true;
    return value->op == IR_LOAD && value->region == loop->body;
}

static void profile_region(profiler *p, const ir_region *region, setting where);

static void profile_loop(profiler *p, const ir_inst *loop)
{
    profile_region(p, loop->body, (setting){.loop = loop});
    p->profile.has_loop = true;
    p->profile.has_divergent_loop |= tw_variance_diverges(p->variances, loop);
    IR_EACH(inst, loop->body)
        p->profile.searches |= ir_is_exit(inst) && is_loaded_in(inst->args[0], loop, SEARCH_DEPTH);
    // A value that a loop reads, but does not make, lives until the loop's end.
    IR_WALK(inst, loop->body)
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (p->born[inst->args[i]->id] <= p->born[loop->id])
                p->dies[inst->args[i]->id] = p->position;
}

static void profile_region(profiler *p, const ir_region *region, setting where)
{
    threads_profile *profile = &p->profile;
    IR_EACH(inst, region) {
        p->born[inst->id] = p->dies[inst->id] = ++p->position;
        for (unsigned i = 0; i < inst->arg_count; i++)
            p->dies[inst->args[i]->id] = p->position;
        profile->size += size_of(p, inst);
        profile->has_warps |= ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE) && inst->op != IR_BARRIER;
        profile->has_masked_loop |= where.loop && where.is_conditional && ir_is_slow(inst);
        profile->has_checks |= inst->op == IR_CHECK;
        profile->needs_own_thread |= inst->op == IR_PRINT || inst->op == IR_FENCE;
        if (ir_is(inst, IR_READS | IR_WRITES)) {
            profile_access(p, inst, where);
        } else if (inst->op == IR_LOOP) {
            profile_loop(p, inst);
        } else if (ir_is(inst, IR_NESTS)) {
            bool diverges = tw_variance_diverges(p->variances, inst);
            setting inside = {where.loop, where.is_conditional || diverges, where.is_guarded || diverges};
            where.is_guarded |= diverges && ir_is_exit(inst);
            if (!ir_is_for_edges(inst))
                profile_region(p, inst->body, inside);
            if (inst->orelse)
                profile_region(p, inst->orelse, inside);
        }
    }
}

// The most that are alive at once, of the values that each item needs a register of its own for.
static uint32_t count_registers(const profiler *p, tw_arena *arena)
{
    int32_t *changes = TW_NEW_ARRAY(arena, int32_t, p->position + 1), alive = 0, most = 0;
    IR_WALK(inst, &p->function->body) {
        if (inst->type != IR_VOID && inst->type != IR_BOOL && is_own(p, inst)) {
            changes[p->born[inst->id]] += 1 + ir_is_wide(inst->type);
            changes[p->dies[inst->id]] -= 1 + ir_is_wide(inst->type);
        }
    }
    for (uint32_t i = 0; i <= p->position; i++) {
        alive += changes[i];
        most = alive > most ? alive : most;
    }
    return (uint32_t)most;
}

threads_profile tw_threads_profile(const tw_pipeline *pipeline, int along, bool may_guess)
{
    const ir_function *function = pipeline->function;
    tw_arena *arena = tw_arena_new(pipeline->context);
    tw_gang_layout trial = {along, !along, TRIAL_WIDTH, TRIAL_ROWS, false, false};
    profiler p = {
        .function = function,
        .may_guess = may_guess && !function->kernel.signature->has_group,
        .variances = tw_variance_analyse(arena, function, &trial),
        .profile = {.finest = THREADS_WIDEST_ACCESS, .most_adjacent = THREADS_WIDEST_ACCESS, .is_aligned = true},
        .born = TW_NEW_ARRAY(arena, uint32_t, function->inst_count),
        .dies = TW_NEW_ARRAY(arena, uint32_t, function->inst_count),
    };
    profile_region(&p, &function->body, (setting){0});
    p.profile.registers = count_registers(&p, arena);
    p.profile.needs_own_thread |= p.profile.has_divergent_loop || !p.profile.accesses;
    tw_arena_free(arena);
    return p.profile;
}
