// One item's radix sort of a range. TW_INDEX is an unsigned type that holds any index.
//
// It sorts by a *prefix* of the keys, with just enough bits that few keys share one, and then sorts again each run of
// keys that do and are out of order. So the work depends little on how wide the keys are. The prefix of a range that
// fits the cache takes two passes, the lower digit first. That of a longer one is one digit, whose runs then fit.
#pragma once

#include "ledger.h"
#include "pairs.h"

typedef TW_INDEX tw_index;

enum {
    TW_INSERTED = 4, // the most keys that are sorted by insertion,
    TW_RANKED = 16,  // and by comparing all with all
    TW_CACHED = (1 << 19) / (sizeof(tw_key) + TW_HAS_VALUES * sizeof(tw_value)),
    TW_SPARE_BITS = 5, // of a prefix, beyond those that it takes to number the keys
    TW_WIDEST_DIGIT = 10,
    TW_BLOCK = 256,                    // an even number of keys, whose prefixes are found at once
    TW_MOST_PREFIXES = sizeof(tw_key), // within each other, since each takes 8 bits or more
};

typedef struct {
    tw_side own, spare;
    uint64_t flip;
} tw_sorter;

// The bits of an ordinal's distance from `least`, from `shift` up.
typedef struct {
    tw_key least;
    int shift;
} tw_prefix;

typedef tw_index tw_places[1 << TW_WIDEST_DIGIT];

// The same range, in a form that shows the compiler that it is in bounds.
static tw_range tw_clip(const tw_sorter *s, tw_range range)
{
    int64_t length =
        TW_LESSER(tw_pairs_length(s->own.keys, s->own.values), tw_pairs_length(s->spare.keys, s->spare.values));
    return (tw_range){TW_GREATER(range.first, 0), TW_LESSER(TW_GREATER(range.end, 0), length)};
}

static tw_key tw_ordinal_at(const tw_sorter *s, int64_t i)
{
    return tw_ordinal(s->own.keys[i], s->flip);
}

static int tw_bit_count(uint64_t number)
{
    return 64 - __builtin_clzll(number);
}

static void tw_copy_back(const tw_sorter *s, tw_range range)
{
    range = tw_clip(s, range);
    for (int64_t i = range.first; i < range.end; i++)
        s->own.keys[i] = s->spare.keys[i];
    for (int64_t i = range.first; TW_HAS_VALUES && i < range.end; i++)
        s->own.values[i] = s->spare.values[i];
}

// ---- A few keys ----

static void tw_insert_each(const tw_sorter *s, tw_range range)
{
    for (int64_t next = range.first + 1; next < range.end; next++) {
        tw_pair pair = tw_pair_at(s->own, next);
        int64_t at = next;
        for (; at > range.first && tw_precedes(pair.key, s->own.keys[at - 1], s->flip); at--)
            tw_put_pair(s->own, at, tw_pair_at(s->own, at - 1));
        tw_put_pair(s->own, at, pair);
    }
}

// Counts the keys that come before each, which takes a few vector operations and no branch that depends on a key.
static void tw_rank_each(const tw_sorter *s, tw_range range)
{
    int count = (int)TW_LESSER(range.end - range.first, TW_RANKED);
    tw_key keys[TW_RANKED], ordinals[TW_RANKED];
    tw_value values[TW_RANKED];
    tw_side copy = {keys, values};
    for (int i = 0; i < TW_RANKED; i++)
        ordinals[i] = (tw_key)-1;
    for (int i = 0; i < count; i++) {
        tw_put_pair(copy, i, tw_pair_at(s->own, range.first + i));
        ordinals[i] = tw_ordinal(keys[i], s->flip);
    }
    for (int i = 0; i < count; i++) {
        tw_key rank = 0;
#pragma unroll 1
        for (int other = 0; other < TW_RANKED; other++)
            rank += (ordinals[other] < ordinals[i]) | ((ordinals[other] == ordinals[i]) & (other < i));
        tw_put_pair(s->own, range.first + (int64_t)rank, tw_pair_at(copy, i));
    }
}

// ---- Sorting by a prefix ----

static tw_spread tw_survey(const tw_sorter *s, tw_range range)
{
    tw_key least = tw_ordinal_at(s, range.first), most = least, descents = 0;
    range = tw_clip(s, range);
    for (int64_t i = range.first; i < range.end - 1; i++) {
        tw_key ordinal = tw_ordinal_at(s, i + 1);
        least = TW_LESSER(least, ordinal);
        most = TW_GREATER(most, ordinal);
        descents |= ordinal < tw_ordinal_at(s, i);
    }
    return (tw_spread){least, most, descents};
}

static tw_prefix tw_prefix_for(tw_spread spread, int bits)
{
    return (tw_prefix){(tw_key)spread.least, TW_GREATER(tw_bit_count(spread.most - spread.least) - bits, 0)};
}

static uint32_t tw_prefix_of(const tw_sorter *s, tw_key key, tw_prefix prefix)
{
    return (uint32_t)((tw_key)(tw_ordinal(key, s->flip) - prefix.least) >> prefix.shift);
}

// The prefixes of a range's first block, in a loop that a C compiler can vectorise. Gives their number.
static int tw_find_prefixes(const tw_sorter *s, const tw_key *keys, tw_range range, tw_prefix prefix,
                            uint32_t *prefixes)
{
    int count = tw_tile_count(range.end, range.first, TW_BLOCK);
    for (int64_t i = 0; i < TW_LESSER(count, tw_len(keys) - range.first); i++)
        prefixes[i] = tw_prefix_of(s, keys[range.first + i], prefix);
    return count;
}

static uint32_t tw_digit_mask(int bits)
{
    return ((1u << bits) - 1) % (1 << TW_WIDEST_DIGIT);
}

static void tw_clear(tw_index *counts, int bits)
{
    for (uint32_t digit = 0; digit <= tw_digit_mask(bits); digit++)
        counts[digit] = 0;
}

// Counts the prefixes' lowest `bits`, and as many of those above them.
static void tw_count_two_digits(const tw_sorter *s, tw_range range, tw_prefix prefix, int bits, tw_index *low,
                                tw_index *high)
{
    tw_clear(low, bits);
    tw_clear(high, bits);
    for (range = tw_clip(s, range); range.first < range.end; range.first += TW_BLOCK) {
        uint32_t prefixes[TW_BLOCK];
        int count = tw_find_prefixes(s, s->own.keys, range, prefix, prefixes);
        for (int k = 0; k < count; k++) {
            uint32_t digits = prefixes[k];
            low[digits & tw_digit_mask(bits)]++;
            high[digits >> bits & tw_digit_mask(bits)]++;
        }
    }
}

// Keys with the same digit often follow each other, and one counter would make each wait for the one before.
static void tw_count_digit(const tw_sorter *s, tw_range range, tw_prefix prefix, tw_index *counts)
{
    enum { COUNTERS = 4 };
    tw_index own[COUNTERS][TW_DIGIT_VALUES] = {{0}};
    range = tw_clip(s, range);
    for (; range.first <= range.end - COUNTERS; range.first += COUNTERS)
#pragma unroll
        for (int k = 0; k < COUNTERS; k++)
            own[k][tw_prefix_of(s, s->own.keys[range.first + k], prefix) % TW_DIGIT_VALUES]++;
    for (; range.first < range.end; range.first++)
        own[0][tw_prefix_of(s, s->own.keys[range.first], prefix) % TW_DIGIT_VALUES]++;
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit++)
        counts[digit] = own[0][digit] + own[1][digit] + own[2][digit] + own[3][digit];
}

static void tw_counts_to_places(tw_index *counts, int bits, int64_t first)
{
    tw_index place = (tw_index)first;
    for (uint32_t digit = 0; digit <= tw_digit_mask(bits); digit++) {
        tw_index count = counts[digit];
        counts[digit] = place;
        place += count;
    }
}

// Moves each key to the next place for its prefix's lowest `bits`. It takes two at once, for the same reason.
static void tw_deal(const tw_sorter *s, tw_side to, tw_side from, tw_range range, tw_prefix prefix, int bits,
                    tw_index *places)
{
    range = tw_clip(s, range);
    for (int64_t first = range.first; first < range.end - 1; first += TW_BLOCK) {
        uint32_t prefixes[TW_BLOCK];
        int count = tw_find_prefixes(s, from.keys, (tw_range){first, range.end}, prefix, prefixes);
        for (int64_t k = 0; k < TW_LESSER(count, range.end - first) - 1; k += 2) {
            tw_pair a = tw_pair_at(from, first + k), b = tw_pair_at(from, first + k + 1);
            uint32_t a_digit = prefixes[k] & tw_digit_mask(bits), b_digit = prefixes[k + 1] & tw_digit_mask(bits);
            tw_index a_place = places[a_digit], b_place = places[b_digit] + (a_digit == b_digit);
            places[a_digit] = a_place + 1;
            places[b_digit] = b_place + 1;
            tw_put_pair(to, (int64_t)a_place, a);
            tw_put_pair(to, (int64_t)b_place, b);
        }
    }
    if ((range.end - range.first) % 2 > 0) {
        tw_pair last = tw_pair_at(from, range.end - 1);
        tw_put_pair(to, (int64_t)places[tw_prefix_of(s, last.key, prefix) & tw_digit_mask(bits)], last);
    }
}

static tw_prefix tw_sort_by_prefix(const tw_sorter *s, tw_range range, tw_spread spread)
{
    int64_t count = range.end - range.first;
    int varying = tw_bit_count(spread.most - spread.least), numbering = tw_bit_count((uint64_t)count - 1);
    bool takes_one = count > TW_CACHED || (varying <= TW_DIGIT_BITS && count >= TW_DIGIT_VALUES);
    int wanted = varying <= numbering + 2 * TW_SPARE_BITS ? varying : numbering + TW_SPARE_BITS;
    int bits = takes_one ? TW_DIGIT_BITS : TW_LESSER((wanted + 1) / 2, TW_WIDEST_DIGIT);
    tw_prefix prefix = tw_prefix_for(spread, takes_one ? bits : 2 * bits);
    tw_places low, high;
    if (takes_one)
        tw_count_digit(s, range, prefix, low);
    else
        tw_count_two_digits(s, range, prefix, bits, low, high);
    tw_counts_to_places(low, bits, range.first);
    tw_deal(s, s->spare, s->own, range, prefix, bits, low);
    if (takes_one) {
        tw_copy_back(s, range);
    } else {
        tw_counts_to_places(high, bits, range.first);
        tw_deal(s, s->own, s->spare, range, (tw_prefix){prefix.least, prefix.shift + bits}, bits, high);
    }
    return prefix;
}

// ---- Sorting what a prefix has left ----

typedef struct {
    tw_range rest;
    tw_prefix prefix;
} tw_review;

// Takes the next run of keys that share a prefix and are out of order. It is empty if there is none.
static tw_range tw_next_disorder(const tw_sorter *s, tw_review *review)
{
    tw_range rest = tw_clip(s, review->rest), run = {rest.end, rest.end};
    tw_prefix prefix = review->prefix;
    tw_key latest = 0;
    for (int64_t i = rest.first; i < rest.end; i++) {
        tw_key ordinal = tw_ordinal_at(s, i);
        if (ordinal < latest) {
            run = (tw_range){i - 1, i + 1};
            break;
        }
        latest = ordinal;
    }
    if (run.first < run.end) {
        uint32_t shared = tw_prefix_of(s, s->own.keys[run.first], prefix);
        while (run.first > rest.first && tw_prefix_of(s, s->own.keys[run.first - 1], prefix) == shared)
            run.first--;
        while (run.end < rest.end && tw_prefix_of(s, s->own.keys[run.end], prefix) == shared)
            run.end++;
    }
    review->rest.first = run.end;
    return run;
}

// It may change the same range of the spare side.
static void tw_sort_alone(const tw_sorter *s, tw_range range)
{
    tw_review reviews[TW_MOST_PREFIXES];
    for (int open = 0;;) {
        if (range.end - range.first <= TW_INSERTED) {
            tw_insert_each(s, range);
        } else if (range.end - range.first <= TW_RANKED) {
            tw_rank_each(s, range);
        } else {
            tw_spread spread = tw_survey(s, range);
            tw_prefix prefix = spread.has_descent ? tw_sort_by_prefix(s, range, spread) : (tw_prefix){0};
            if (prefix.shift > 0)
                reviews[open++] = (tw_review){range, prefix};
        }
        if (open == 0)
            return;
        range = tw_next_disorder(s, &reviews[open - 1]);
        open -= range.first == range.end;
    }
}
