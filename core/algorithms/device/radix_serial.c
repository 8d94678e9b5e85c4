// The radix sort's kernels for a CPU, where one item takes a long tile. `counts` has a row of digits for each tile.
#include "radix.h"

// Keys with the same digit often follow each other, and one counter would make each wait for the one before.
enum { TW_COUNTERS = 4 };

TW_KERNEL TW_GROUP(1) void tw_count_digits(TW_COUNT_OPERANDS)
{
    int duty = tw_duty(pass, varying);
    if (duty < 0)
        return;
    int64_t first = tw_group_id(0) * tile, end = TW_LESSER(first + tile, tw_len(keys));
    uint32_t own[TW_COUNTERS][TW_DIGIT_VALUES] = {{0}};
    tw_key sample = tw_ordinal(keys[0], flip), differences = 0;
    for (; first <= end - TW_COUNTERS; first += TW_COUNTERS) {
#pragma unroll
        for (int k = 0; k < TW_COUNTERS; k++) {
            differences |= tw_ordinal(keys[first + k], flip) ^ sample;
            own[k][tw_digit(keys[first + k], duty, flip)]++;
        }
    }
    for (; first < end; first++) {
        differences |= tw_ordinal(keys[first], flip) ^ sample;
        own[0][tw_digit(keys[first], duty, flip)]++;
    }
    tw_note_varying(found_varying, differences);
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++)
        counts[tw_group_id(0) * TW_DIGIT_VALUES + digit] =
            own[0][digit] + own[1][digit] + own[2][digit] + own[3][digit];
}

// Where this tile's first key with each digit goes: after all lower digits, and the same digit in earlier tiles.
static void tw_find_places(tw_index *places, const tw_index *counts)
{
    tw_index start = 0;
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++) {
        for (int64_t tile = 0; tile < tw_group_id(0); tile++)
            start += counts[tile * TW_DIGIT_VALUES + digit];
        places[digit] = start;
        for (int64_t tile = tw_group_id(0); tile < tw_group_count(0); tile++)
            start += counts[tile * TW_DIGIT_VALUES + digit];
    }
}

TW_KERNEL TW_GROUP(1) void tw_move_keys(TW_MOVE_OPERANDS)
{
    int duty = tw_duty(pass, varying);
    int64_t first = tw_group_id(0) * tile, end = TW_LESSER(first + tile, tw_pairs_length(keys, values));
    for (int64_t i = first; duty == TW_COPY && i < end; i++) {
        out_keys[i] = keys[i];
        if (TW_HAS_VALUES)
            out_values[i] = values[i];
    }
    if (duty < 0)
        return;
    tw_index places[TW_DIGIT_VALUES];
    tw_find_places(places, counts);
#pragma unroll 4
    for (int64_t i = first; i < end; i++) {
        tw_key key = keys[i];
        tw_index place = places[tw_digit(key, duty, flip)]++;
        out_keys[place] = key;
        if (TW_HAS_VALUES)
            out_values[place] = values[i];
    }
}
