// Chooses among the things in scope, and indexes them: in range, or in a body that may fault, now and then just
// outside.
#include "writer.h"

#include <string.h>

enum { ATTEMPTS = 24, POINTER_REACH = 4 };

void gen_add_place(gen_writer *w, gen_place place)
{
    TW_PUSH(w->arena, w->places, place);
}

static const char *counter_below(gen_writer *w, int extent)
{
    for (size_t i = w->places.count; i-- > 0;)
        if (w->places.items[i].bound && w->places.items[i].bound <= extent)
            return w->places.items[i].text;
    return NULL;
}

static const char *index_below(gen_writer *w, int extent, bool may_fault)
{
    static const gen_rule on_grid[] = {
        {6, "id"},
        {3, "id + $k"},
        {2, "2 * id + $(0,1)"},
        {1, "items - 1 - id"},
        {2, "$(x,y,z) + $k"},
        {1, "(int)id"},
        {1, "id / $k"},
        {1, "$k"},
        {1, "n"},
        {3, "(unsigned)$i % 32"},
    };
    const char *counter = counter_below(w, extent == EXTENT_VIEW ? 16 : extent);
    if (extent == EXTENT_VIEW && may_fault && gen_chance(w, 15))
        return gen_expand(w, "$(id - 1,2 * id + 50,1 - x)");
    if (extent == EXTENT_VIEW)
        return counter && gen_chance(w, 40) ? gen_expand(w, "$(id,x,y,n) + %s", counter) : GEN_APPLY(w, on_grid);
    if (counter && gen_chance(w, 60))
        return counter;
    if (w->depth < 0 || gen_chance(w, 40))
        return gen_expand(w, "%d", gen_between(w, 0, extent - 1));
    w->depth--;
    const char *index;
    if (may_fault && gen_chance(w, 20))
        index = gen_expand(w, "((int)((unsigned)$i %% %d) - $(0,1))", extent + 1);
    else
        index = gen_expand(w, "(($(unsigned,uint8_t,uint64_t))$i %% %d)", extent);
    w->depth++;
    return index;
}

// Replaces the first @.
static gen_place with_index(gen_writer *w, gen_place place, const char *index)
{
    const char *hole = strchr(place.text, '@');
    place.text = tw_arena_format(w->arena, "%.*s%s%s", (int)(hole - place.text), place.text, index, hole + 1);
    place.extents[0] = place.extents[1];
    place.extents[1] = 0;
    return place;
}

static gen_place with_random_index(gen_writer *w, gen_place place)
{
    return with_index(w, place, index_below(w, place.extents[0], w->may_fault && !(place.flags & PLACE_UNCHECKED)));
}

const char *gen_fill_indices(gen_writer *w, gen_place place)
{
    while (place.extents[0])
        place = with_random_index(w, place);
    return place.text;
}

// Later places are likelier, so that values flow from one statement to the next.
gen_place gen_pick(gen_writer *w, size_t count, bool whole_records)
{
    size_t recent = count < 6 || gen_chance(w, 50) ? count : 6;
    gen_place place = w->places.items[count - 1 - random_below(&w->random, recent)];
    if (place.type->kind != KIND_RECORD || whole_records)
        return place;
    gen_place member = w->members.items[random_below(&w->random, w->members.count)];
    member.text = tw_arena_format(w->arena, "%s.%s", gen_fill_indices(w, place), member.text);
    member.flags |= place.flags & (PLACE_WRITABLE | PLACE_NO_ADDRESS);
    return member;
}

gen_place gen_find(gen_writer *w, int kind, unsigned flags)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        w->depth--;
        gen_place place = gen_pick(w, w->places.count, kind == KIND_RECORD || flags & PLACE_UNIFORM);
        w->depth++;
        if ((int)place.type->kind == kind && (place.flags & flags) == flags) {
            place.text = gen_fill_indices(w, place);
            place.extents[0] = place.extents[1] = 0;
            return place;
        }
    }
    return (gen_place){0};
}

static int reach_of(gen_place place)
{
    return place.extents[0] == EXTENT_VIEW ? POINTER_REACH : place.extents[0] && !place.backward ? place.extents[0] : 1;
}

static bool can_stand_for(gen_place found, gen_place wanted)
{
    bool stays_checked = wanted.flags & PLACE_UNCHECKED || !(found.flags & (PLACE_UNCHECKED | PLACE_NESTED));
    return !(found.flags & PLACE_NO_ADDRESS) && (!wanted.type || found.type == wanted.type) && stays_checked &&
           (found.flags & wanted.flags & PLACE_WRITABLE) == (wanted.flags & PLACE_WRITABLE) &&
           reach_of(found) >= wanted.extents[0];
}

gen_place gen_find_address(gen_writer *w, gen_place wanted, size_t count)
{
    // Forming a pointer is not checked, so an index that left its row would not fault.
    bool may_fault = w->may_fault;
    w->may_fault = false;
    gen_place result = {0};
    for (int attempt = 0; attempt < ATTEMPTS && !result.text; attempt++) {
        gen_place found = gen_pick(w, count, wanted.type ? wanted.type->kind == KIND_RECORD : gen_chance(w, 40));
        if (found.extents[1]) {
            found = with_random_index(w, found);
            found.flags |= PLACE_NESTED;
        }
        if (!can_stand_for(found, wanted))
            continue;
        int reach = wanted.extents[0] ? wanted.extents[0] : reach_of(found);
        if (found.extents[0] > 0 && reach > 1)
            found = with_index(w, found, "0");
        result = (gen_place){.type = found.type, .flags = found.flags, .extents = {reach}};
        result.text =
            tw_arena_format(w->arena, "&%s + %d", gen_fill_indices(w, found), wanted.backward ? reach - 1 : 0);
    }
    w->may_fault = may_fault;
    return result;
}
