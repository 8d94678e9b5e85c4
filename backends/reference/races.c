#include "backends/reference/races.h"

enum { PAGE_BYTES = 512, WIDEST_GRAIN = 8 };

// What is remembered of some bytes that have only ever been accessed together: the latest plain write, and two of the
// reads and atomics since. Those are by different items where there were such, so any later write differs from one.
typedef struct {
    ref_access write, latest, earlier;
} history;

typedef struct {
    history *histories;
    unsigned grain_bits; // each history is for 2^grain_bits bytes
} page;

// Memory that several items can reach.
typedef struct {
    uintptr_t start;
    page *pages;
    bool per_batch; // group memory, which no two batches share
} area;

// The times from `begin` up to `end` lie before a fence of their batch.
typedef struct {
    uint32_t begin, end;
} interval;

struct ref_races {
    tw_arena *arena;
    area *areas; // by object; without pages where there can be no race
    uint32_t time, batch_began;
    bool batch_has_atomic;
    TW_LIST(interval) fenced;
    // When each lane last passed a group's barrier, and any barrier.
    uint32_t group_barrier[TW_ABI_MAX_GROUP_ITEMS], any_barrier[TW_ABI_MAX_GROUP_ITEMS];
};

// ---- Areas ----

static area new_area(tw_arena *arena, uintptr_t start, size_t size, bool per_batch)
{
    return (area){start & ~(uintptr_t)(PAGE_BYTES - 1), TW_NEW_ARRAY(arena, page, size / PAGE_BYTES + 2), per_batch};
}

// Views that overlap, even through others, share one area. None is made for memory that the kernel only reads.
static void add_view_areas(ref_races *races, const ref_machine *m, area by_param[TW_ABI_MAX_PARAMS])
{
    const tw_memory *const *views = m->launch->dispatch->views;
    size_t count = m->program->plan->signature->param_count;
    for (size_t first = 0; first < count; first++) {
        if (!views[first] || by_param[first].pages || !(m->program->plan->writes >> first & 1))
            continue;
        uint64_t start = views[first]->address, end = start + views[first]->size;
        uint32_t members = 0;
        for (size_t round = 0; round < count; round++) {
            for (size_t i = 0; i < count; i++) {
                if (!views[i] || views[i]->address >= end || views[i]->address + views[i]->size <= start)
                    continue;
                members |= (uint32_t)1 << i;
                start = views[i]->address < start ? views[i]->address : start;
                end = views[i]->address + views[i]->size > end ? views[i]->address + views[i]->size : end;
            }
        }
        area shared = new_area(races->arena, start, end - start, false);
        for (size_t i = 0; i < count; i++)
            if (members >> i & 1)
                by_param[i] = shared;
    }
}

ref_races *tw_ref_races(tw_arena *arena, const ref_machine *m)
{
    const tw_plan_info *plan = m->program->plan;
    ref_races *races = TW_NEW(arena, ref_races);
    races->arena = arena;
    races->areas = TW_NEW_ARRAY(arena, area, plan->object_count);
    area by_param[TW_ABI_MAX_PARAMS] = {0};
    add_view_areas(races, m, by_param);
    for (size_t i = 0; i < plan->object_count; i++) {
        if (plan->objects[i].space == TW_SPACE_GLOBAL)
            races->areas[i] = by_param[plan->objects[i].param];
        else if (plan->objects[i].space == TW_SPACE_SHARED)
            races->areas[i] = new_area(arena, (uintptr_t)m->objects[i].base, plan->objects[i].size, true);
    }
    return races;
}

// Makes the page's grain no wider than 2^grain_bits.
static void refine(tw_arena *arena, page *p, unsigned grain_bits)
{
    if (p->histories && p->grain_bits <= grain_bits)
        return;
    size_t count = (size_t)PAGE_BYTES >> grain_bits;
    history *histories = TW_NEW_ARRAY(arena, history, count);
    for (size_t i = 0; p->histories && i < count; i++)
        histories[i] = p->histories[i >> (p->grain_bits - grain_bits)];
    *p = (page){histories, grain_bits};
}

// ---- Order ----

void tw_ref_races_begin_batch(ref_races *races)
{
    races->batch_began = ++races->time;
    races->batch_has_atomic = false;
}

// A lane that has returned or faulted counts as arrived.
static void pass_barrier(ref_races *races, const ref_machine *m, bool is_group)
{
    uint32_t warps = is_group ? UINT32_MAX : 0;
    REF_EACH_LANE(lane, m)
        warps |= (uint32_t)1 << lane / TW_ABI_WARP;
    for (size_t lane = 0; lane < m->program->width; lane++) {
        if (!(warps >> lane / TW_ABI_WARP & 1) || (ref_has_lane(&m->live, lane) && !ref_has_lane(&m->active, lane)))
            continue;
        races->any_barrier[lane] = races->time;
        if (is_group)
            races->group_barrier[lane] = races->time;
    }
}

void tw_ref_races_order(ref_races *races, const ref_machine *m, ir_op op)
{
    races->time++;
    if (op != IR_FENCE) {
        pass_barrier(races, m, op == IR_BARRIER);
        return;
    }
    if (races->fenced.count && races->fenced.items[races->fenced.count - 1].begin == races->batch_began)
        races->fenced.count--;
    TW_PUSH(races->arena, races->fenced, (interval){races->batch_began, races->time});
}

static bool is_fenced(const ref_races *races, uint32_t time)
{
    size_t low = 0, high = races->fenced.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (races->fenced.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < races->fenced.count && races->fenced.items[low].begin <= time;
}

static bool comes_before(const ref_races *races, const area *a, const ref_access *old, const ref_access *now)
{
    if (!old->time || (old->batch != now->batch && a->per_batch))
        return true;
    if (old->batch == now->batch) {
        bool same_warp = old->lane / TW_ABI_WARP == now->lane / TW_ABI_WARP;
        const uint32_t *passed = same_warp ? races->any_barrier : races->group_barrier;
        if (old->lane == now->lane || (passed[old->lane] > old->time && passed[now->lane] > old->time))
            return true;
    }
    return races->batch_has_atomic && is_fenced(races, old->time);
}

// ---- Accesses ----

static bool conflicts(const ref_access *a, const ref_access *b)
{
    return (a->writes || b->writes) && !(a->is_atomic && b->is_atomic);
}

static void note(const ref_races *races, const area *a, history *h, const ref_access *now, ref_access *rival)
{
    const ref_access *const known[] = {&h->latest, &h->earlier, &h->write};
    for (size_t i = 0; i < TW_COUNT(known); i++)
        if (conflicts(known[i], now) && !comes_before(races, a, known[i], now))
            *rival = *known[i];
    if (now->writes && !now->is_atomic) {
        *h = (history){.write = *now};
        return;
    }
    bool adds_nothing = h->latest.writes <= now->writes && comes_before(races, a, &h->latest, now);
    if (!adds_nothing && comes_before(races, a, &h->earlier, now))
        h->earlier = h->latest;
    h->latest = *now;
}

ref_access tw_ref_races_note(ref_races *races, ref_access access, uint32_t object, const char *cell, uint32_t size)
{
    const area *a = &races->areas[object];
    ref_access rival = {0};
    access.time = races->time;
    races->batch_has_atomic |= access.is_atomic;
    if (!a->pages)
        return rival;
    size_t offset = (uintptr_t)cell - a->start, end = offset + size;
    unsigned grain_bits = (unsigned)__builtin_ctzll(offset | size | WIDEST_GRAIN);
    while (offset < end) {
        page *p = &a->pages[offset / PAGE_BYTES];
        refine(races->arena, p, grain_bits);
        note(races, a, &p->histories[offset % PAGE_BYTES >> p->grain_bits], &access, &rival);
        offset += (size_t)1 << p->grain_bits;
    }
    return rival;
}
