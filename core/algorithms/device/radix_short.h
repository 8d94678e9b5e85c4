// The part of radix_serial.c that sorts a *batch* of short segments which follow each other.
//
// Each round swaps the neighbours that are out of order, from the even places and then from the odd. It goes over the
// whole batch at once, in loops that a C compiler vectorises, and a *wall* before each segment keeps the keys in
// theirs.
#pragma once

#include "radix_alone.h"
#include "segments.h"

enum {
    TW_BATCH_KEYS = 1024,
    TW_LEAST_BATCH = 128, // fewer keys are sorted sooner a segment at a time
    TW_FEW_ROUNDS = 4,    // take less time than finding out whether they are needed
    TW_STRIP = 32,        // each half of a batch is padded to whole ones, so that no loop ends within a vector
    TW_HALF = TW_BATCH_KEYS / 2,
    TW_HALF_ROOM = TW_HALF + TW_STRIP,
    TW_TRACKS = TW_HAS_VALUES || !TW_RANK_KEEPS_KEY, // where each key began
    TW_SHORT = TW_LESSER(256 / (sizeof(tw_key) + TW_TRACKS * sizeof(uint32_t)), 128),
};

typedef struct {
    tw_range segments, keys;
    int64_t longest; // of the segments, which needs a round for each of its keys
} tw_batch;

TW_SHARED _Alignas(64) tw_key tw_line[TW_BATCH_KEYS]; // of ordinals, on their way in and out
// By the lowest bit of a place, and then the others.
TW_SHARED _Alignas(64) tw_key tw_ranks[2][TW_HALF_ROOM], tw_walls[2][TW_HALF_ROOM];
TW_SHARED _Alignas(64) uint32_t tw_origins[2][TW_TRACKS ? TW_HALF_ROOM : 1];

#define TW_AT(array, place) (array)[(place)&1][((place) & (TW_BATCH_KEYS - 1)) >> 1]

static void tw_swap_neighbours(int parity, int pairs)
{
    for (int k = 0; k < pairs; k++) {
        tw_key *left = &tw_ranks[parity][k], *right = &tw_ranks[!parity][k + parity];
        tw_key a = *left, b = *right, lesser = TW_LESSER(a, (tw_key)(b | tw_walls[!parity][k + parity]));
        *left = lesser;
        *right = a ^ b ^ lesser;
        if (TW_TRACKS) {
            uint32_t change = (tw_origins[parity][k] ^ tw_origins[!parity][k + parity]) & -(uint32_t)(lesser != a);
            tw_origins[parity][k] ^= change;
            tw_origins[!parity][k + parity] ^= change;
        }
    }
}

// Whether the line, which has the batch's `count` keys, only falls where a segment begins.
static bool tw_is_in_order(const tw_offset *offsets, tw_batch batch, int64_t count)
{
    uint32_t falls = 0;
    for (int64_t i = 0; i < TW_LESSER(count, TW_BATCH_KEYS) - 1; i++)
        falls += tw_line[i + 1] < tw_line[i];
    int64_t unexplained = falls;
    for (int64_t next = batch.segments.first + 1; 0 < unexplained && unexplained <= batch.segments.end - next; next++) {
        int64_t place = (int64_t)offsets[next] - batch.keys.first;
        if (offsets[next] != offsets[next - 1] && place < count)
            unexplained -= tw_line[place & (TW_BATCH_KEYS - 1)] < tw_line[(place - 1) & (TW_BATCH_KEYS - 1)];
    }
    return unexplained == 0;
}

static void tw_deal_line(int pairs)
{
    for (int k = 0; k < pairs; k++) {
#pragma unroll
        for (int parity = 0; parity < 2; parity++) {
            tw_ranks[parity][k] = tw_line[2 * k + parity];
            tw_walls[parity][k] = 0;
            if (TW_TRACKS)
                tw_origins[parity][k] = 2 * k + parity;
        }
    }
}

static void tw_store_batch(const tw_sorter *s, int64_t first, int64_t count, int pairs)
{
    if (TW_TRACKS) {
        for (int64_t i = 0; i < count; i++)
            tw_put_pair(s->spare, first + i, tw_pair_at(s->own, first + TW_AT(tw_origins, i)));
        tw_copy_back(s, (tw_range){first, first + count});
        return;
    }
    for (int k = 0; k < pairs; k++) {
        tw_line[2 * k] = tw_ranks[0][k];
        tw_line[2 * k + 1] = tw_ranks[1][k];
    }
    for (int64_t i = 0; i < TW_LESSER(count, tw_len(s->own.keys) - first); i++)
        s->own.keys[first + i] = tw_key_with(tw_line[i], s->flip);
}

// The batch that begins with the first of some segments. It is empty if that is long.
static tw_batch tw_find_batch(const tw_sorter *s, const tw_offset *offsets, tw_range segments)
{
    int64_t first = (int64_t)offsets[segments.first];
    tw_batch batch = {{segments.first, segments.first}, {first, first}};
    for (; batch.segments.end < segments.end; batch.segments.end++) {
        tw_range segment = tw_segment_at(offsets, batch.segments.end, tw_len(s->own.keys));
        if (segment.end - segment.first > TW_SHORT || segment.end - first >= TW_BATCH_KEYS)
            break;
        batch.longest = TW_GREATER(batch.longest, segment.end - segment.first);
        batch.keys.end = segment.end;
    }
    return batch;
}

static void tw_sort_batch(const tw_sorter *s, const tw_offset *offsets, tw_batch batch)
{
    tw_range keys = tw_clip_range(batch.keys, tw_len(s->own.keys));
    int64_t count = tw_tile_count(keys.end, keys.first, TW_BATCH_KEYS);
    int pairs = TW_LESSER((int)(count + 2 * TW_STRIP - 1) / (2 * TW_STRIP) * TW_STRIP, TW_HALF);
    for (int64_t i = 0; i < TW_LESSER(count, tw_len(s->own.keys) - keys.first); i++)
        tw_line[i] = tw_ordinal_at(s, keys.first + i);
    if (batch.longest > TW_FEW_ROUNDS && tw_is_in_order(offsets, batch, count))
        return;
    tw_deal_line(pairs);
    for (int64_t next = batch.segments.first + 1; next <= batch.segments.end; next++)
        TW_AT(tw_walls, (int64_t)offsets[next] - keys.first) = (tw_key)-1;
    for (int64_t rounds = 0; rounds < batch.longest; rounds += 2) {
        tw_swap_neighbours(0, pairs);
        tw_swap_neighbours(1, pairs);
    }
    tw_store_batch(s, keys.first, count, pairs);
}
