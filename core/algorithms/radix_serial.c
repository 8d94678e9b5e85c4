// The driver of the radix sort in which each group is one item; device/radix_serial.c says how its rounds work.
#include "device/ledger.h"
#include "sorters.h"

enum {
    LEAST_TILE = 1 << 13,
    LEAST_TILE_SIZE = 64 << 10, // bytes
    LEAST_STRETCH = 1 << 9,     // keys in the segments that one group takes
    TILES_PER_UNIT = 4,
    ROUND_KEYS = 1 << 16, // so many make it worth the launches of one more round, which most sorts leave idle
};

_Static_assert(LEAST_TILE_SIZE >= 15 * sizeof(tw_ledger), "the ledgers take little scratch");

void tw_radix_sort_serially(tw_call *call, tw_recipe *recipe, uint64_t flip, tw_pairs pairs, tw_row offsets)
{
    int64_t count = pairs.keys.count;
    int64_t least = tw_clamp(LEAST_TILE_SIZE / (int64_t)(pairs.keys.element.size + pairs.values.element.size),
                             LEAST_TILE, INT64_MAX);
    int64_t tile = tw_clamp(tw_pieces(count, (int64_t)call->device->compute_units * TILES_PER_UNIT), least, INT64_MAX);
    if (pairs.expected && pairs.expected <= tile)
        tile = count; // so that no round is compiled or launched
    int64_t tiles = tw_pieces(count, tile);
    int64_t rounds = tiles > 1 ? tw_clamp(count / ROUND_KEYS + 1, 1, TW_MOST_ROUNDS) : 0;
    bool has_segments = !tw_row_is_none(offsets);
    bool in_batches = has_segments && !pairs.expected && call->device->max_shared_size >= TW_PORTABLE_SHARED_SIZE;
    int64_t segments = has_segments ? offsets.count - 1 : 1,
            stretch = tw_pieces(segments, tw_lone_groups(call, count + segments, LEAST_STRETCH));
    recipe->path = TW_DEVICE_FILE("radix_serial.c");
    tw_recipe_type(recipe, "TW_INDEX", tw_index_element(count));
    tw_recipe_type(recipe, "TW_OFFSET", has_segments ? offsets.element : TW_ELEMENT(int32_t));
    tw_program *program = tw_call_program(call, recipe);

    tw_pairs spare = tw_spare_pairs(call, pairs);
    tw_row ledgers = rounds ? tw_call_scratch(call, TW_ELEMENT(tw_ledger), tiles) : tw_row_none();
    if (rounds)
        TW_STEP(call, tw_fill(call->stream, tw_view_cast(tw_row_view(ledgers), uint64_t), 0));
#define OPERANDS(round) flip, round, tile, &ledgers, &pairs.keys, &pairs.values, &spare.keys, &spare.values
    tw_call_launch(call, program, "tw_sort_segments", tw_pieces(segments, stretch),
                   TW_CALL_ARGS(OPERANDS(0), in_batches, stretch, &offsets));
    for (int round = 0; round < rounds; round++) {
        tw_call_launch(call, program, "tw_survey_parts", tiles, TW_CALL_ARGS(OPERANDS(round)));
        tw_call_launch(call, program, "tw_count_parts", tiles, TW_CALL_ARGS(OPERANDS(round)));
        tw_call_launch(call, program, "tw_deal_parts", tiles, TW_CALL_ARGS(OPERANDS(round)));
        tw_call_launch(call, program, "tw_sort_buckets", tiles * TW_SHARES_PER_TILE,
                       TW_CALL_ARGS(OPERANDS(round), round + 1 == rounds));
    }
}
