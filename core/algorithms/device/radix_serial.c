// The radix sort's kernels for a CPU, where one item takes a long tile.
#include "radix.h"

TW_KERNEL TW_GROUP(1) void tw_count_digits(TW_COUNT_OPERANDS)
{
    int duty = tw_duty(pass, varying);
    if (duty < 0)
        return;
    int64_t first = tw_group_id(0) * tile, end = TW_LESSER(first + tile, tw_len(keys));
    tw_index own[TW_DIGIT_VALUES] = {0};
    tw_key sample = tw_ordinal(keys[0], flip), differences = 0;
    for (int64_t i = first; i < end; i++) {
        differences |= tw_ordinal(keys[i], flip) ^ sample;
        own[tw_digit(keys[i], duty, flip)]++;
    }
    tw_note_varying(found_varying, differences);
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++)
        counts[digit * tw_group_count(0) + tw_group_id(0)] = own[digit];
}

TW_KERNEL TW_GROUP(1) void tw_move_keys(TW_MOVE_OPERANDS)
{
    int duty = tw_duty(pass, varying);
    if (duty == TW_IDLE)
        return;
    int64_t first = tw_group_id(0) * tile, end = TW_LESSER(first + tile, tw_len(keys));
    tw_index places[TW_DIGIT_VALUES];
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++)
        places[digit] = counts[digit * tw_group_count(0) + tw_group_id(0)];
    for (int64_t i = first; i < end; i++) {
        tw_key key = keys[i];
        int64_t place = duty == TW_COPY ? i : (int64_t)places[tw_digit(key, duty, flip)]++;
        out_keys[place] = key;
        if (TW_HAS_VALUES)
            out_values[place] = values[i];
    }
}
