// Chooses the shape of a block, and how many items each of its threads takes.
//
// Several items give a thread more loads in flight, wider accesses, and loads that its items share. They cost registers,
// compile time and threads, so a small grid, a large kernel or a loop that items leave at different times gets one.
#include "compiler/passes/threads/threads.h"
#include "compiler/passes/variance.h"

#include <stdlib.h>

enum {
    BLOCK_THREADS = 128,
    LEAST_THREADS = 64, // a multiprocessor holds only so many blocks
    CODE_BUDGET = 1600, // instructions of all the parts of a gang
    REGISTER_BUDGET = 128,
    WIDEST_SPAN = 64, // bytes of one view that the adjacent items of a thread may cover
    MATH_SIZE = 24,
    LOOP_WEIGHT = 16,
    TRIAL_WIDTH = 16,
    TRIAL_ROWS = 4,
};

// What a kernel looks like when one dimension runs along the warp.
typedef struct {
    uint32_t size, registers; // of one item, leaving out what a gang shares
    uint64_t scattered;       // accesses to views that a warp cannot make at once, those in loops weighted
    uint32_t memory_accesses;
    bool has_loop, has_warps;
    bool needs_own_thread;
    bool rows_share, columns_share; // a loop loads a cell for a whole column, or a whole row
    // Of the accesses whose cells follow each other:
    uint32_t finest;         // the least power of two in the bytes from one item to the next
    uint32_t most_adjacent;  // items, before a thread's accesses cover too wide a span
    bool is_aligned;         // those of adjacent items begin at a multiple of 16 bytes
} profile;

typedef struct {
    const ir_function *function;
    const tw_variances *variances;
    profile profile;
    uint32_t *born, *dies; // by id: positions in the text
    uint32_t position;
} profiler;

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t power_of_two_within(uint32_t most)
{
    return most > 1 ? 1u << (31 - __builtin_clz(most)) : 1;
}

// ---- Profiling ----

static void profile_access(profiler *p, const ir_inst *access, bool in_loop)
{
    profile *profile = &p->profile;
    const tw_object *object = &p->function->objects.items[access->args[0]->imm];
    tw_variance index = tw_variance_of(p->variances, access->args[1]);
    uint64_t step = (uint64_t)llabs(index.stride) * access->access.scale;
    profile->needs_own_thread |= object->space == TW_SPACE_PRIVATE;
    if (in_loop && access->op == IR_LOAD) {
        profile->rows_share |= !(index.axes & TW_AXIS_Y);
        profile->columns_share |= !(index.axes & TW_AXIS_X);
    }
    if (!(index.axes & TW_AXES_IN_GANG))
        return;
    profile->memory_accesses += object->space == TW_SPACE_GLOBAL;
    if (index.kind == TW_STRIDE_NONE || step > WIDEST_SPAN) {
        profile->scattered += object->space != TW_SPACE_GLOBAL ? 0 : in_loop ? LOOP_WEIGHT : 1;
    } else if (step) {
        uint64_t multiples = (uint64_t)access->access.scale << smaller(index.zeros, 8) |
                             (object->space == TW_SPACE_SHARED ? 0 : object->align);
        profile->is_aligned &= index.kind == TW_STRIDE_EXACT && access->op != IR_ATOMIC && multiples % THREADS_WIDEST_ACCESS == 0;
        profile->finest = smaller(profile->finest, (uint32_t)(step & -step));
        // The cache serves a warp's strided loads, but each strided store goes out on its own.
        uint32_t span = ir_is(access, IR_WRITES) ? THREADS_WIDEST_ACCESS : WIDEST_SPAN;
        profile->most_adjacent = smaller(profile->most_adjacent, span / (uint32_t)step);
    }
}

// A value that a loop reads, but does not make, lives until the loop's end.
static void keep_alive(profiler *p, const ir_region *body, uint32_t start)
{
    IR_WALK(inst, body)
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (p->born[inst->args[i]->id] <= start)
                p->dies[inst->args[i]->id] = p->position;
}

static void profile_region(profiler *p, const ir_region *region, bool in_loop)
{
    profile *profile = &p->profile;
    IR_EACH(inst, region) {
        p->born[inst->id] = p->dies[inst->id] = ++p->position;
        for (unsigned i = 0; i < inst->arg_count; i++)
            p->dies[inst->args[i]->id] = p->position;
        if (inst->op != IR_GET && inst->op != IR_SET && (inst->type == IR_VOID || tw_variance_of(p->variances, inst).kind != TW_STRIDE_EXACT))
            profile->size += inst->op == IR_MATH || (ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE) && inst->arg_count) ? MATH_SIZE : 1;
        profile->has_warps |= ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE) && inst->op != IR_BARRIER;
        profile->needs_own_thread |= inst->op == IR_PRINT || inst->op == IR_FENCE;
        if (ir_is(inst, IR_READS | IR_WRITES))
            profile_access(p, inst, in_loop);
        if (!ir_is(inst, IR_NESTS))
            continue;
        profile_region(p, inst->body, in_loop || inst->op == IR_LOOP);
        if (inst->op == IR_IF)
            profile_region(p, inst->orelse, in_loop);
        if (inst->op == IR_LOOP) {
            profile->has_loop = true;
            profile->needs_own_thread |= tw_variance_diverges(p->variances, inst);
            keep_alive(p, inst->body, p->born[inst->id]);
        }
    }
}

// The most that are alive at once, of the values that each item needs a register of its own for.
static uint32_t count_registers(const profiler *p, tw_arena *arena)
{
    int32_t *changes = TW_NEW_ARRAY(arena, int32_t, p->position + 1), alive = 0, most = 0;
    IR_WALK(inst, &p->function->body) {
        if (inst->type == IR_VOID || inst->type == IR_BOOL || tw_variance_of(p->variances, inst).kind == TW_STRIDE_EXACT)
            continue;
        changes[p->born[inst->id]] += 1 + ir_is_wide(inst->type);
        changes[p->dies[inst->id]] -= 1 + ir_is_wide(inst->type);
    }
    for (uint32_t i = 0; i <= p->position; i++) {
        alive += changes[i];
        most = alive > most ? alive : most;
    }
    return (uint32_t)most;
}

static profile profile_along(const tw_pipeline *pipeline, int dimension)
{
    const ir_function *function = pipeline->function;
    tw_arena *arena = tw_arena_new(pipeline->context);
    tw_gang_layout trial = {dimension, !dimension, TRIAL_WIDTH, TRIAL_ROWS, false};
    profiler p = {.function = function,
                  .variances = tw_variance_analyse(arena, function, &trial),
                  .profile = {.finest = THREADS_WIDEST_ACCESS, .most_adjacent = THREADS_WIDEST_ACCESS, .is_aligned = true},
                  .born = TW_NEW_ARRAY(arena, uint32_t, function->inst_count),
                  .dies = TW_NEW_ARRAY(arena, uint32_t, function->inst_count)};
    profile_region(&p, &function->body, false);
    p.profile.registers = count_registers(&p, arena);
    tw_arena_free(arena);
    return p.profile;
}

// ---- Choosing ----

// A power of two.
static uint32_t most_parts(const tw_pipeline *p, const profile *profile, tw_grid_hints hints)
{
    if (p->level == 0 || !p->target->is_gpu || profile->needs_own_thread || !profile->memory_accesses)
        return 1;
    bool shares = profile->rows_share || profile->columns_share;
    uint32_t most = hints.vast ? 16 : hints.huge ? 8 : !hints.large ? 1 : shares ? 4 : 2;
    most = smaller(most, smaller(CODE_BUDGET / (profile->size + 1), REGISTER_BUDGET / (profile->registers + 1)));
    return power_of_two_within(most);
}

// As many as make the narrowest access 16 bytes; 0 if adjacent items would only scatter a warp's accesses.
static uint32_t adjacent_parts(const profile *profile)
{
    uint32_t parts = smaller(THREADS_WIDEST_ACCESS / profile->finest, power_of_two_within(profile->most_adjacent));
    return profile->is_aligned && parts > 1 ? parts : 0;
}

static threads_plan fit_grid(const tw_pipeline *p, const profile *profile, tw_grid_hints hints, int along)
{
    uint32_t most = most_parts(p, profile, hints), adjacent = adjacent_parts(profile);
    bool has_rows = along ? !hints.narrow : hints.has_rows;
    uint32_t columns = adjacent ? adjacent : has_rows && !profile->columns_share ? 1 : 4;
    uint32_t rows = !has_rows ? 1 : profile->rows_share || columns == 1 ? 4 : 2;
    while (columns * rows > most)
        *(rows >= columns || (rows > 1 && !profile->rows_share) ? &rows : &columns) /= 2;

    uint32_t threads = power_of_two_within(smaller(hints.large ? BLOCK_THREADS : LEAST_THREADS, p->target->max_threads));
    if (hints.large && columns * rows == 1 && !profile->has_loop) threads = 256;
    uint32_t width = smaller(threads, has_rows ? TW_ABI_WARP : threads);
    if (hints.narrow && !along)
        width = 1;
    threads_plan plan = {.splits[2] = {1, 1, false}, .along = along, .threads = threads};
    plan.splits[along] = (threads_split){width, columns, adjacent != 0};
    plan.splits[!along] = (threads_split){threads / width, rows, true};
    return plan;
}

// Returns the parts that it has given the dimension.
static uint32_t split_dimension(threads_split *split, uint32_t most, bool adjacent)
{
    uint32_t parts = smaller(most, split->threads & -split->threads);
    *split = (threads_split){split->threads / parts, parts, adjacent};
    return parts;
}

// The slowest dimension is split, so that the items of a thread have one lane in different warps.
static threads_plan fit_group(const tw_pipeline *p, const profile *profile, tw_grid_hints hints)
{
    const uint32_t *size = p->function->kernel.group;
    uint32_t items = size[0] * size[1] * size[2], warps = items / TW_ABI_WARP;
    threads_plan plan = {.splits = {{size[0], 1, false}, {size[1], 1, false}, {size[2], 1, false}}};
    if (items % TW_ABI_WARP || (profile->has_warps && !p->target->has_warps))
        return plan;
    int slowest = size[2] > 1 ? 2 : size[1] > 1;
    uint32_t most = smaller(smaller(most_parts(p, profile, hints), warps & -warps), power_of_two_within(items / LEAST_THREADS));
    split_dimension(&plan.splits[slowest], smaller(most, 4), false);
    return plan;
}

threads_plan tw_threads_choose(const tw_pipeline *p, tw_grid_hints hints)
{
    profile straight = profile_along(p, 0);
    if (p->function->kernel.signature->has_group)
        return fit_group(p, &straight, hints);
    if (hints.has_rows) {
        profile turned = profile_along(p, 1);
        if (hints.narrow ? turned.scattered <= straight.scattered : 2 * turned.scattered < straight.scattered)
            return fit_grid(p, &turned, hints, 1);
    }
    return fit_grid(p, &straight, hints, 0);
}
