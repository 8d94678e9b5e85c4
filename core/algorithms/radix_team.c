// The driver of the radix sort in teams; device/radix.h says how its passes work.
#include "sorters.h"

enum {
    MOST_PER_ITEM = 32,            // beyond this, registers run out
    STATIC_SHARED_SIZE = 48 << 10, // more would leave room for too few teams
    // Of a team's group memory: its counts, and what group operations take with warps in hardware and without.
    BOOKS_SIZE = 10 << 10,
    MEETINGS_SIZE = 1 << 10,
    EMULATED_MEETINGS_SIZE = 8 << 10,
    COUNTING_TEAMS_PER_UNIT = 6,
    FEW_TEAMS_PER_UNIT = 2, // whose counts each team adds up for itself, sooner than a launch would
    POST_STATES = 4,
};

typedef struct {
    tw_program *program;
    uint64_t flip;
    tw_pairs sides[2]; // the user's and the spare
    tw_element index;
    int64_t tiles, teams;
    int digits, passes;
} sort;

static int keys_per_item(const tw_device_traits *device, tw_pairs pairs)
{
    size_t room = device->max_shared_size < STATIC_SHARED_SIZE ? device->max_shared_size : STATIC_SHARED_SIZE;
    room -= device->target.has_warps ? BOOKS_SIZE + MEETINGS_SIZE : BOOKS_SIZE + EMULATED_MEETINGS_SIZE;
    size_t key_size = pairs.keys.element.size, value_size = pairs.values.element.size;
    return (int)tw_clamp((int64_t)(room / TW_TEAM_ITEMS / (key_size > value_size ? key_size : value_size)), 1,
                         MOST_PER_ITEM);
}

// Enough that the team's counts take little scratch beside its pairs.
static int64_t tiles_per_team(tw_pairs pairs, int64_t tile, tw_element index)
{
    enum { LEAST_RATIO = 13 };
    size_t pair_size = pairs.keys.element.size + pairs.values.element.size;
    return tw_pieces(LEAST_RATIO * TW_DIGIT_VALUES * (int64_t)index.size, tile * (int64_t)pair_size);
}

static void move_keys(tw_call *call, const sort *s, int pass, tw_row varying, tw_row counts)
{
    tw_pairs from = s->sides[pass % 2], to = s->sides[1 - pass % 2];
    tw_call_launch(call, s->program, "tw_move_keys", s->teams,
                   TW_CALL_ARGS(pass, s->flip, &varying, &counts, &to.keys, &to.values, &from.keys, &from.values));
}

// Each pass counts and then moves.
static void sort_in_steps(tw_call *call, const sort *s)
{
    // The first pass finds the varying bits, and each kernel only reads or only writes a row. So the second half,
    // padded to the alignment of the first, is what the first pass reads and what the others write.
    enum { HALF = 2 * TW_VARYING_WORDS };
    tw_row words = tw_call_scratch(call, TW_ELEMENT(uint32_t), 2 * HALF);
    tw_row varying = tw_row_slice(words, 0, TW_VARYING_WORDS), unused = tw_row_slice(words, HALF, TW_VARYING_WORDS);
    bool sums = s->teams > (int64_t)call->device->compute_units * FEW_TEAMS_PER_UNIT;
    tw_row counts = tw_call_scratch(call, s->index, TW_DIGIT_VALUES * (s->teams + sums));
    tw_call_zero(call, words);
    for (int pass = 0; pass < s->passes; pass++) {
        tw_call_launch(call, s->program, "tw_count_digits", s->teams,
                       TW_CALL_ARGS(pass, s->flip, pass ? &varying : &unused, pass ? &unused : &varying, &counts,
                                    &s->sides[pass % 2].keys));
        if (sums)
            tw_call_launch(call, s->program, "tw_sum_counts", TW_DIGIT_VALUES, TW_CALL_ARGS(s->teams, &counts));
        move_keys(call, s, pass, varying, counts);
    }
}

// Gives the counts of all digits, followed by `more` rows of zeros, and the varying bits.
static tw_row count_all_digits(tw_call *call, const sort *s, int64_t more, tw_row *varying)
{
    int64_t length = (s->digits + more) * TW_DIGIT_VALUES;
    tw_row all = tw_call_scratch(call, s->index, length + TW_VARYING_WORDS), counts = tw_row_slice(all, 0, length);
    *varying =
        tw_row_within(all, length * all.stride, (tw_row){.element = TW_ELEMENT(uint32_t), .count = TW_VARYING_WORDS});
    tw_call_zero(call, all);
    int64_t teams = tw_clamp(s->teams, 1, (int64_t)call->device->compute_units * COUNTING_TEAMS_PER_UNIT);
    tw_call_launch(call, s->program, "tw_count_all_digits", teams,
                   TW_CALL_ARGS(s->flip, varying, &counts, &s->sides[0].keys));
    return counts;
}

// One launch counts all digits, and each pass only moves.
static void sort_chained(tw_call *call, const sort *s)
{
    tw_row varying, counts = count_all_digits(call, s, s->teams, &varying);
    for (int pass = 0; pass < s->passes; pass++)
        move_keys(call, s, pass, varying, counts);
}

static void sort_by_counting(tw_call *call, const sort *s)
{
    tw_row varying, counts = count_all_digits(call, s, 0, &varying);
    tw_call_launch(call, s->program, "tw_spell_counts", s->tiles, TW_CALL_ARGS(s->flip, &counts, &s->sides[0].keys));
}

void tw_radix_sort_in_teams(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs)
{
    int64_t count = pairs.keys.count;
    sort s = {.flip = flip, .sides[0] = pairs, .index = tw_index_element(POST_STATES * count)};
    s.digits = 8 * (int)pairs.keys.element.size / TW_DIGIT_BITS;
    s.passes = s.digits + s.digits % 2;
    int per_item = keys_per_item(call->device, pairs);
    int64_t tile = (int64_t)per_item * TW_TEAM_ITEMS;
    bool only_counts = s.digits == 1 && tw_row_is_none(pairs.values) &&
                       (s.index.size == sizeof(uint32_t) || call->device->has_atomics64);
    int64_t stretch = only_counts ? 1 : tiles_per_team(pairs, tile, s.index);
    bool is_chained = call->may_chain && stretch == 1;
    s.tiles = tw_pieces(count, tile);
    s.teams = tw_pieces(s.tiles, stretch);
    recipe->path = TW_DEVICE_FILE("radix_team.c");
    tw_recipe_number(recipe, "TW_PER_ITEM", (unsigned)per_item);
    tw_recipe_number(recipe, "TW_CHAINED", is_chained);
    tw_recipe_number(recipe, "TW_STRETCH", (unsigned)stretch);
    tw_recipe_type(recipe, "TW_INDEX", s.index);
    s.program = tw_call_program(call, recipe);
    if (s.tiles == 1) {
        tw_call_launch(call, s.program, "tw_sort_tile", 1, TW_CALL_ARGS(flip, &pairs.keys, &pairs.values));
        return;
    }
    if (only_counts) {
        sort_by_counting(call, &s);
        return;
    }
    s.sides[1] = tw_spare_pairs(call, pairs);
    if (is_chained)
        sort_chained(call, &s);
    else
        sort_in_steps(call, &s);
}
