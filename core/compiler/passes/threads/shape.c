// Chooses the shape of a block, and how many items each of its threads takes. The numbers were measured on an H100
// and an H200.
//
// Several items give a thread more loads in flight, wider accesses, and loads that its items share. They cost
// registers, compile time and threads, so a small grid or a large kernel gets one.
#include "compiler/passes/threads/profile.h"

enum {
    TINY_SIDE = 16,     // of a block, in items, along a dimension that has few
    WIDE_ROW = 128,     // of a block, in threads
    CODE_BUDGET = 1600, // instructions of all the parts of a gang
    REGISTER_BUDGET = 128,
    BUSY_SIZE = 64,       // an item this large spends about as long on arithmetic as on memory
    HEAVY_SIZE = 200,     // an item this large is bound by its arithmetic
    STENCIL_ACCESSES = 5, // an item with these is likely to read its neighbours' cells
    MANY_ACCESSES = 16,   // an item with these keeps memory busy by itself
    LIGHT_REGISTERS = 16  // an item with no more leaves room for the largest block
};

// How one thread's items lie.
typedef struct {
    uint32_t columns, rows;
    bool adjacent;
} gang_choice;

static uint32_t power_of_two_within(uint32_t most)
{
    return most > 1 ? 1u << (31 - __builtin_clz(most)) : 1;
}

static bool shares_loads(const threads_profile *profile)
{
    return profile->rows_share || profile->columns_share;
}

// A power of two.
static uint32_t most_parts(const tw_pipeline *p, const threads_profile *profile, tw_grid_hints hints)
{
    if (!threads_are_tuned(p) || profile->needs_own_thread || !hints.large)
        return 1;
    // More items would only crowd each other's lines out of the cache.
    if (profile->walks_own_memory && !hints.has_rows)
        return 1;
    // Masks in a loop cost each round more than the items gain, unless they share loads.
    if (profile->has_masked_loop && !(hints.has_rows && shares_loads(profile)))
        return 1;
    uint32_t most = hints.vast ? 16 : hints.huge ? 8 : 2;
    if (shares_loads(profile))
        most *= 2;
    else if (profile->size >= HEAVY_SIZE)
        most = 1;
    else if (profile->accesses >= MANY_ACCESSES)
        most = hints.vast ? 4 : 2;
    most = threads_least(most, CODE_BUDGET / (profile->size + 1));
    return power_of_two_within(threads_least(most, REGISTER_BUDGET / (profile->registers + 1)));
}

// As many as make the narrowest access 16 bytes; 1 if adjacent items would only scatter a warp's accesses.
static uint32_t adjacent_parts(const threads_profile *profile)
{
    if (!profile->is_aligned)
        return 1;
    return threads_least(THREADS_WIDEST_ACCESS / profile->finest, power_of_two_within(profile->most_adjacent));
}

// ---- Without a group ----

static gang_choice choose_gang(const threads_profile *profile, bool has_rows, uint32_t most)
{
    uint32_t adjacent = adjacent_parts(profile);
    // Enough for 16 bytes of each view, or as near as is worth it. A long record is enough by itself.
    uint32_t apart =
        !profile->widest && !profile->has_loop
            ? 1
            : threads_least(power_of_two_within(THREADS_WIDEST_ACCESS / (profile->widest ? profile->widest : 4)), 8);
    gang_choice gang = {adjacent > 1 ? adjacent : apart, 1, adjacent > 1};
    if (has_rows && profile->rows_share && profile->columns_share)
        gang = (gang_choice){4, 8, gang.adjacent};
    else if (has_rows && shares_loads(profile))
        gang = (gang_choice){profile->columns_share ? 4 : gang.columns, profile->rows_share ? 4 : 1, gang.adjacent};
    else if (has_rows && !gang.adjacent)
        gang = (gang_choice){1, apart, false}; // the rows of a stencil share loads
    else if (has_rows && profile->accesses >= STENCIL_ACCESSES && profile->stores == 1 && !profile->has_guarded_loads)
        gang.rows = 2;
    else if (profile->size >= BUSY_SIZE && gang.columns <= 4)
        gang.columns *= 2; // more loads are in flight while it computes
    while (gang.columns * gang.rows > most)
        *(gang.rows >= gang.columns ? &gang.rows : &gang.columns) /= 2;
    return gang;
}

static uint32_t choose_threads(const tw_target *target, const threads_profile *profile, tw_grid_hints hints,
                               uint32_t parts)
{
    // Smaller blocks reach more multiprocessors, each with a cache of its own.
    if (!hints.large || !target->is_gpu)
        return target->is_gpu && profile->accesses_in_loop ? TW_ABI_WARP : 64;
    // Each thread needs lines of the cache to itself, and those of a block that ends together evict each other least.
    if (target->has_warps && profile->walks_own_memory && profile->has_divergent_loop && !profile->searches &&
        !profile->stores_in_loop && profile->registers <= LIGHT_REGISTERS)
        return 1024;
    // Blocks start no faster than one a cycle, which bounds a grid of short items.
    return parts <= 2 && (!profile->has_divergent_loop || hints.huge) ? 256 : 128;
}

// The threads along a row of a block that has several.
static uint32_t choose_width(const threads_profile *profile, tw_grid_hints hints, gang_choice gang)
{
    // Items that are near each other tend to make the same number of rounds.
    if (profile->has_divergent_loop && !profile->accesses_in_loop)
        return 8;
    // A block shares the sectors at both ends of an unaligned row with other blocks.
    if (!profile->is_aligned && !profile->has_loop && hints.large && !hints.short_rows)
        return WIDE_ROW;
    return gang.adjacent && gang.columns > 2 ? 16 : TW_ABI_WARP;
}

// A block's tallies save the more, the more atomics it makes. Those that follow long work cost nothing anyway.
static bool gains_by_tallies(const tw_pipeline *p, const threads_profile *profile, tw_grid_hints hints)
{
    bool are_frequent = profile->has_loop ? profile->stores_in_loop : profile->size < HEAVY_SIZE;
    return threads_are_tuned(p) && hints.large && !hints.sparse_planes && are_frequent && tw_has_tallies(p);
}

static threads_plan fit_grid(const tw_pipeline *p, const threads_profile *profile, tw_grid_hints hints, int along)
{
    bool has_rows = along ? !hints.narrow : hints.has_rows;
    bool tallies = gains_by_tallies(p, profile, hints);
    uint32_t most = most_parts(p, profile, hints);
    gang_choice gang = choose_gang(profile, has_rows, most);
    if (tallies && !hints.few_rows && 2 * gang.columns * gang.rows <= most)
        *(has_rows ? &gang.rows : &gang.columns) *= 2;
    uint32_t threads = choose_threads(p->target, profile, hints, gang.columns * gang.rows);
    // Other drivers than NVIDIA's may refuse a kernel so large a block. With few rows, half the largest would be idle.
    if (tallies && p->target->is_nvidia)
        threads = profile->registers <= LIGHT_REGISTERS && !hints.few_rows ? 1024 : 512;
    threads = power_of_two_within(threads_least(threads, p->target->max_threads));
    uint32_t width = has_rows ? choose_width(profile, hints, gang) : threads;
    if (tallies && has_rows && !hints.short_rows)
        width = WIDE_ROW;
    if (hints.narrow && !along)
        width = 2, gang = (gang_choice){1, 1, false};
    width = threads_least(width, threads);
    bool is_tiny = hints.tiny_rows && !along;
    if (is_tiny) {
        gang.columns = threads_least(gang.columns, 4);
        width = threads_least(width, TINY_SIDE / gang.columns);
    }
    uint32_t height = threads >> __builtin_ctz(width), depth = 1;
    for (; is_tiny && hints.tiny_planes && height * gang.rows > TINY_SIDE && height > 1; height /= 2)
        depth *= 2;
    threads_plan plan = {
        .splits[2] = {depth, 1, false}, .along = along, .threads = threads, .has_long_items = profile->has_loop};
    plan.tallies = tallies;
    plan.guesses = profile->has_clamps && gang.adjacent;
    plan.splits[along] = (threads_split){width, gang.columns, gang.adjacent};
    plan.splits[!along] = (threads_split){height, gang.rows, true};
    return plan;
}

// Whether some accesses run along x, and all the others along y.
static bool transposes(const threads_profile *straight, const threads_profile *turned)
{
    return straight->scattered && turned->scattered && straight->scattered + turned->scattered == straight->accesses &&
           !straight->has_loop;
}

// A thread takes a square of items, so that its accesses along both dimensions are wide. Its stores run `along`.
static threads_plan fit_transpose(const tw_pipeline *p, const threads_profile *profile, tw_grid_hints hints, int along)
{
    uint32_t most = most_parts(p, profile, hints), side = most >= 16 ? 4 : most >= 4 ? 2 : 1, width = 4;
    // The fields of records would not join.
    if (profile->stores > 1)
        side = 1, width = 16;
    threads_plan plan = {.splits[2] = {1, 1, false}, .along = along, .threads = 128};
    plan.splits[along] = (threads_split){width, side, true};
    plan.splits[!along] = (threads_split){plan.threads / width, side, true};
    return plan;
}

// ---- With a group ----

// Returns the parts that it has given the dimension.
static uint32_t split_dimension(threads_split *split, uint32_t most, bool adjacent)
{
    split->adjacent = adjacent;
    while (split->parts < most && split->threads % 2 == 0) {
        split->threads /= 2;
        split->parts *= 2;
    }
    return split->parts;
}

// A warp operation needs a thread's items to have one lane in different warps: only the slowest dimension may be
// split then, and not into adjacent items.
static threads_plan fit_group(const tw_pipeline *p, const threads_profile *profile, tw_grid_hints hints)
{
    const uint32_t *size = p->function->kernel.group;
    uint32_t items = size[0] * size[1] * size[2], warps = items / TW_ABI_WARP;
    threads_plan plan = {.splits = {{size[0], 1, false}, {size[1], 1, false}, {size[2], 1, false}}};
    int slowest = size[2] > 1 ? 2 : size[1] > 1;
    bool shares = slowest > 0 && shares_loads(profile);
    bool gains = shares || (profile->accesses <= 4 && !profile->has_checks);
    if (!gains || items % TW_ABI_WARP || (profile->has_warps && !p->target->has_warps))
        return plan;
    // The blocks are as many whatever their threads, so fewer items pay for a gang that shares.
    hints.huge |= shares && hints.large;
    uint32_t most = threads_least(most_parts(p, profile, hints), warps & -warps);
    if (shares) {
        most >>= __builtin_ctz(split_dimension(&plan.splits[slowest], threads_least(most, 4), false));
        if (profile->columns_share && !profile->has_warps)
            split_dimension(&plan.splits[0], threads_least(most, 2), true);
    } else {
        // A multiprocessor holds only so many blocks, so each keeps two warps.
        most = threads_least(threads_least(most, 4), power_of_two_within(warps / 2));
        split_dimension(&plan.splits[slowest], most,
                        slowest == 0 && !profile->has_warps && adjacent_parts(profile) >= most);
    }
    return plan;
}

threads_plan tw_threads_choose(const tw_pipeline *p, tw_grid_hints hints)
{
    threads_profile straight = tw_threads_profile(p, 0, hints.vast);
    if (p->function->kernel.signature->has_group)
        return fit_group(p, &straight, hints);
    if (hints.has_rows) {
        threads_profile turned = tw_threads_profile(p, 1, hints.vast);
        if (hints.narrow ? turned.scattered <= straight.scattered : 2 * turned.scattered < straight.scattered)
            return fit_grid(p, &turned, hints, 1);
        if (transposes(&straight, &turned) && !hints.narrow && threads_are_tuned(p))
            return fit_transpose(p, &straight, hints, turned.scattered_stores < straight.scattered_stores);
    }
    return fit_grid(p, &straight, hints, 0);
}
