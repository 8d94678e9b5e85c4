// The radix sort's kernels for a CPU, where each group is one item. TW_OFFSET is the type of the segments' offsets.
//
// One item sorts a range of up to `tile` keys. A longer one is first *split* into buckets by the highest digit in which
// its keys vary, in four launches with a group for each tile that starts in it. A bucket that is still too long is
// split in the next *round*, unless this is the last.
#include "radix_short.h"

#define TW_OPERANDS \
    uint64_t flip, int round, int64_t tile, tw_ledger *ledgers, tw_key *keys, tw_value *values, tw_key *spare_keys, \
        tw_value *spare_values
#define TW_SORTER \
    { \
        {keys, values}, {spare_keys, spare_values}, flip \
    }

static tw_range tw_tiles_starting_in(tw_range range, int64_t tile)
{
    return (tw_range){(range.first + tile - 1) / tile, (range.end + tile - 1) / tile};
}

// A group for each `stretch` of segments. With no offsets, all the keys are one. If there are `ledgers`, they are all
// zero.
TW_KERNEL TW_GROUP(1) void tw_sort_segments(TW_OPERANDS, TW_SPECIALIZED bool in_batches, int64_t stretch,
                                            const tw_offset *offsets)
{
    tw_sorter sorter = TW_SORTER;
    tw_batch batch = {0};
    int64_t end = TW_LESSER((tw_group_id(0) + 1) * stretch, TW_GREATER(tw_len(offsets) - 1, 1));
    for (int64_t s = tw_group_id(0) * stretch; s < end; s++) {
        if (in_batches && s >= batch.segments.end) {
            batch = tw_find_batch(&sorter, offsets, (tw_range){s, end});
            if (batch.keys.end - batch.keys.first >= TW_LEAST_BATCH) {
                tw_sort_batch(&sorter, offsets, batch);
                s = batch.segments.end - 1;
                continue;
            }
        }
        tw_range segment = tw_len(offsets) ? tw_segment_at(offsets, s, tw_len(keys)) : (tw_range){0, tw_len(keys)};
        if (segment.end - segment.first <= tile) {
            tw_sort_alone(&sorter, segment);
            continue;
        }
        tw_range tiles = tw_tiles_starting_in(segment, tile);
        for (int64_t t = tiles.first; t < tiles.end; t++)
            ledgers[t].splits[round] = segment;
    }
}

// ---- A round ----

typedef struct {
    tw_range whole, tiles; // of the split
    tw_range keys;         // that one tile stands for: its own, and for the first, those before it
} tw_part;

static tw_part tw_part_of(const tw_ledger *ledgers, int64_t number, int round, int64_t tile)
{
    tw_range whole = ledgers[number].splits[round], tiles = tw_tiles_starting_in(whole, tile);
    int64_t first = number == tiles.first ? whole.first : number * tile;
    return (tw_part){whole, tiles, {first, TW_LESSER((number + 1) * tile, whole.end)}};
}

// It has no descent if there is nothing to do.
static tw_spread tw_spread_of(const tw_ledger *ledgers, tw_range tiles)
{
    tw_spread all = {.least = UINT64_MAX};
    for (int64_t t = tiles.first; t < tiles.end; t++) {
        tw_spread own = ledgers[t].spread;
        all = (tw_spread){TW_LESSER(all.least, own.least), TW_GREATER(all.most, own.most),
                          all.has_descent | own.has_descent};
    }
    return all;
}

TW_KERNEL TW_GROUP(1) void tw_survey_parts(TW_OPERANDS)
{
    tw_part part = tw_part_of(ledgers, tw_group_id(0), round, tile);
    tw_range with_next = {part.keys.first, TW_LESSER(part.keys.end + 1, part.whole.end)};
    if (with_next.first < with_next.end)
        ledgers[tw_group_id(0)].spread = tw_survey(&(tw_sorter)TW_SORTER, with_next);
}

TW_KERNEL TW_GROUP(1) void tw_count_parts(TW_OPERANDS)
{
    tw_part part = tw_part_of(ledgers, tw_group_id(0), round, tile);
    tw_spread spread = tw_spread_of(ledgers, part.tiles);
    if (!spread.has_descent)
        return;
    tw_index counts[TW_DIGIT_VALUES];
    tw_count_digit(&(tw_sorter)TW_SORTER, part.keys, tw_prefix_for(spread, TW_DIGIT_BITS), counts);
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++)
        ledgers[tw_group_id(0)].counts[digit] = (int64_t)counts[digit];
}

// A key goes after all with lower digits, and after those with the same digit in earlier tiles.
TW_KERNEL TW_GROUP(1) void tw_deal_parts(TW_OPERANDS)
{
    tw_part part = tw_part_of(ledgers, tw_group_id(0), round, tile);
    tw_spread spread = tw_spread_of(ledgers, part.tiles);
    if (!spread.has_descent)
        return;
    tw_index places[TW_DIGIT_VALUES] = {0}, starts[TW_DIGIT_VALUES] = {0};
    for (int64_t t = part.tiles.first; t < part.tiles.end; t++) {
        for (int digit = 0; digit < TW_DIGIT_VALUES; digit++) {
            places[digit] = t == tw_group_id(0) ? starts[digit] : places[digit];
            starts[digit] += (tw_index)ledgers[t].counts[digit];
        }
    }
    tw_counts_to_places(starts, TW_DIGIT_BITS, part.whole.first);
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++) {
        places[digit] += starts[digit];
        ledgers[tw_group_id(0)].starts[digit] = (int64_t)starts[digit];
    }
    ledgers[tw_group_id(0)].starts[TW_DIGIT_VALUES] = part.whole.end;
    tw_sorter s = TW_SORTER;
    tw_deal(&s, s.spare, s.own, part.keys, tw_prefix_for(spread, TW_DIGIT_BITS), TW_DIGIT_BITS, places);
}

// A group for each share of a tile takes back and sorts the buckets that start in it. Of a bucket that is not to be
// sorted now, it takes back what lies in it.
TW_KERNEL TW_GROUP(1) void tw_sort_buckets(TW_OPERANDS, bool is_last_round)
{
    int64_t number = tw_group_id(0) / TW_SHARES_PER_TILE, share = tw_group_id(0) % TW_SHARES_PER_TILE;
    tw_part part = tw_part_of(ledgers, number, round, tile);
    tw_spread spread = tw_spread_of(ledgers, part.tiles);
    if (!spread.has_descent)
        return;
    tw_sorter s = TW_SORTER;
    bool is_done = tw_prefix_for(spread, TW_DIGIT_BITS).shift == 0;
    int64_t count = part.keys.end - part.keys.first;
    tw_range own = {part.keys.first + count * share / TW_SHARES_PER_TILE,
                    part.keys.first + count * (share + 1) / TW_SHARES_PER_TILE};
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++) {
        tw_range bucket = {ledgers[number].starts[digit], ledgers[number].starts[digit + 1]};
        bool waits = !is_done && !is_last_round && bucket.end - bucket.first > tile;
        if (waits && share == 0 && bucket.first <= number * tile && number * tile < bucket.end)
            ledgers[number].splits[round + 1] = bucket;
        if (waits || is_done) {
            tw_copy_back(&s, (tw_range){TW_GREATER(bucket.first, own.first), TW_LESSER(bucket.end, own.end)});
        } else if (own.first <= bucket.first && bucket.first < own.end) {
            tw_copy_back(&s, bucket);
            tw_sort_alone(&s, bucket);
        }
    }
}
