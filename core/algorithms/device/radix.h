// The passes of the radix sort in teams. It sorts by the lowest digit first, and skips digits that all keys share.
//
//   TW_INDEX   an unsigned type that holds four times any index
//
// The host cannot know which digits vary, so it queues a *pass* for each, from the keys to a spare copy and back in
// turn. The device gives each pass its duty, so that an even number of them move the keys.
#pragma once

#include "pairs.h"

typedef TW_INDEX tw_index;

enum { TW_DIGITS = 8 * sizeof(tw_key) / TW_DIGIT_BITS };

// A duty is one of these, or the place of the digit to sort by.
enum { TW_IDLE = -2, TW_COPY = -1 };

static int tw_duty(int pass, const uint32_t *varying)
{
    if (tw_len(varying) < TW_VARYING_WORDS)
        return TW_IDLE;
    uint64_t bits = varying[0] | (uint64_t)varying[1] << 32;
    int duty = pass == 0 ? 0 : TW_IDLE, passes = 1;
#pragma unroll
    for (int place = 1; place < TW_DIGITS; place++) {
        bool varies = (bits >> place * TW_DIGIT_BITS) % TW_DIGIT_VALUES;
        duty = varies && passes == pass ? place : duty;
        passes += varies;
    }
    return pass == passes && passes % 2 ? TW_COPY : duty;
}

static uint32_t tw_digit(tw_key key, int place, uint64_t flip)
{
    return (uint32_t)(tw_ordinal(key, flip) >> place * TW_DIGIT_BITS) % TW_DIGIT_VALUES;
}

// Notes the bits in which ordinals differ from the first key's. Soon no item has any to add.
static void tw_note_varying(uint32_t *varying, tw_key differences)
{
    for (int word = 0; word < TW_VARYING_WORDS; word++) {
        uint32_t bits = (uint32_t)((uint64_t)differences >> 32 * word);
        if (word < tw_len(varying) && bits && bits & ~tw_atomic_load(&varying[word]))
            tw_atomic_or(&varying[word], bits);
    }
}
