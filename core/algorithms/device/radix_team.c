// The radix sort's kernels for a GPU. A team sorts its tile by one digit in group memory, so that it writes the keys
// with each digit side by side. Each item holds up to TW_PER_ITEM keys, and keeps the books for the digit with its
// number.
//
//   TW_CHAINED   1 for what radix_chained.h describes
//   TW_STRETCH   the tiles that a team takes in turn, and that share a count for each digit; 1 if chained
#include "radix.h"

enum { TW_TILE = TW_PER_ITEM * TW_TEAM_ITEMS };
enum { TW_WORD_DIGITS = 32 / TW_DIGIT_BITS, TW_DIGIT_WORDS = (TW_PER_ITEM - 1) / TW_WORD_DIGITS + 1 };
_Static_assert((int)TW_TEAM_ITEMS == (int)TW_DIGIT_VALUES, "an item for each digit");

// The sorted tile: first its keys, and then its values. It is an array so that nothing sets it to zero.
TW_SHARED union {
    tw_key keys[TW_TILE];
    tw_value values[TW_HAS_VALUES ? TW_TILE : 1];
} tw_sorted[1];
// By warp and digit: how many keys there are, and later where the next goes in the sorted tile.
TW_SHARED uint32_t tw_places[TW_TEAM_ROWS][TW_DIGIT_VALUES];
// By digit: a key's place in the output, less its place in the sorted tile.
TW_SHARED tw_index tw_shifts[TW_DIGIT_VALUES];

typedef struct {
    int64_t first, length; // of all the tiles
    int count, held;       // keys of the tile, and of each item
    uint64_t flip;
    tw_key keys[TW_PER_ITEM]; // a filler past `count`: for sorting, a last key, which stays last
    tw_value values[TW_PER_ITEM];
    uint32_t digits[TW_DIGIT_WORDS]; // of the keys, packed
    uint32_t places[TW_PER_ITEM];    // in the sorted tile
} tw_share;

#define TW_EACH_HELD(k, share) _Pragma("unroll") for (int k = 0; k < TW_PER_ITEM; k++) if (k < (share)->held)

static unsigned tw_item(void)
{
    return (unsigned)tw_local_id(0);
}

// The place in the tile of an item's `k`th key. Each warp has a stretch of its own, which keeps the sort stable.
static int tw_striped(const tw_share *share, int k)
{
    return (int)(tw_item() / TW_LANES * (unsigned)share->held * TW_LANES + tw_item() % TW_LANES) + k * TW_LANES;
}

// The tile must have a key.
static void tw_load_share(tw_share *share, int64_t tile, int64_t length, uint64_t flip, const tw_key *keys,
                          tw_key filler)
{
    share->first = tile * TW_TILE;
    share->count = (int)TW_LESSER(length - share->first, TW_TILE);
    share->length = length;
    share->flip = flip;
    TW_EACH_HELD(k, share)
        share->keys[k] = tw_striped(share, k) < share->count ? keys[share->first + tw_striped(share, k)] : filler;
}

static void tw_load_values(tw_share *share, const tw_value *values)
{
    TW_EACH_HELD(k, share)
        share->values[k] = TW_HAS_VALUES && tw_striped(share, k) < share->count
                               ? values[share->first + tw_striped(share, k)]
                               : (tw_value){0};
}

static void tw_store_share(const tw_share *share, tw_key *keys, tw_value *values)
{
    TW_EACH_HELD(k, share) {
        if (tw_striped(share, k) < share->count) {
            keys[share->first + tw_striped(share, k)] = share->keys[k];
            if (TW_HAS_VALUES)
                values[share->first + tw_striped(share, k)] = share->values[k];
        }
    }
}

// ---- Sorting a tile by one digit ----

// The tile's keys with this item's digit.
static uint32_t tw_count_share(tw_share *share, int place)
{
    uint32_t *own = tw_places[tw_item() / TW_LANES];
#pragma unroll
    for (int digit = 0; digit < TW_DIGIT_VALUES; digit += TW_LANES)
        own[digit + tw_item() % TW_LANES] = 0;
    tw_warp_barrier();
    uint32_t digits[TW_DIGIT_WORDS] = {0};
    TW_EACH_HELD(k, share) {
        uint32_t digit = tw_digit(share->keys[k], place, share->flip);
        digits[k / TW_WORD_DIGITS] += digit << k % TW_WORD_DIGITS * TW_DIGIT_BITS;
        tw_atomic_add(&own[digit], 1u);
    }
    // The shuffle hides them from the vendor's compiler, which would keep each digit and its address in registers too.
#pragma unroll
    for (int word = 0; word < TW_DIGIT_WORDS; word++)
        share->digits[word] = tw_warp_shuffle(digits[word], tw_item() % TW_LANES);
    tw_barrier();
    uint32_t count = 0;
#pragma unroll
    for (int warp = 0; warp < TW_TEAM_ROWS; warp++)
        count += tw_places[warp][tw_item()];
    return count;
}

// The lanes whose digits have the same four bits from `lowest` as this one's. Each lane works that out for the value of
// its own number, which needs no choice that depends on a key, and is then asked by those with that value.
static uint32_t tw_half_peers(uint32_t digit, int lowest)
{
    uint32_t peers = ~0u;
#pragma unroll
    for (int bit = 0; bit < TW_DIGIT_BITS / 2; bit++)
        peers &= tw_warp_ballot(digit & 1u << (lowest + bit)) ^ ((tw_item() >> bit & 1) - 1);
    return tw_warp_shuffle(peers, (digit >> lowest) % TW_LANES);
}

static uint32_t tw_take_place(uint32_t digit)
{
    uint32_t *next = &tw_places[tw_item() / TW_LANES][digit];
    uint32_t peers = tw_half_peers(digit, 0) & tw_half_peers(digit, TW_DIGIT_BITS / 2);
    uint32_t up_to_own = (2u << tw_item() % TW_LANES) - 1;
    uint32_t end = *next + (uint32_t)__builtin_popcount(peers & up_to_own);
    tw_warp_barrier();
    if (peers <= up_to_own)
        *next = end;
    tw_warp_barrier();
    return tw_within_tile(end - 1, TW_TILE);
}

// Follows tw_count_share. Gives where this item's digit starts in the sorted tile, which is whole after a barrier.
static uint32_t tw_sort_share(tw_share *share, uint32_t count)
{
    uint32_t start = tw_group_scan(count) - count, next = start;
#pragma unroll
    for (int warp = 0; warp < TW_TEAM_ROWS; warp++) {
        uint32_t in_warp = tw_places[warp][tw_item()];
        tw_places[warp][tw_item()] = next;
        next += in_warp;
    }
    tw_barrier();
    TW_EACH_HELD(k, share) {
        share->places[k] =
            tw_take_place((share->digits[k / TW_WORD_DIGITS] >> k % TW_WORD_DIGITS * TW_DIGIT_BITS) % TW_DIGIT_VALUES);
        tw_sorted->keys[share->places[k]] = share->keys[k];
    }
    return start;
}

// Once all have read the sorted keys, it puts the values in their places.
static void tw_sort_values(const tw_share *share)
{
    tw_barrier();
    TW_EACH_HELD(k, share)
        tw_sorted->values[tw_within_tile(share->places[k], TW_TILE)] = share->values[k];
    tw_barrier();
}

static void tw_store_sorted(tw_share *share, int place, tw_index shift, tw_side out, const tw_value *values)
{
    tw_shifts[tw_item()] = shift;
    tw_barrier();
    tw_index targets[TW_PER_ITEM];
    TW_EACH_HELD(k, share) {
        int at = k * TW_TEAM_ITEMS + (int)tw_item();
        tw_key key = tw_sorted->keys[at];
        tw_index to = tw_shifts[tw_digit(key, place, share->flip)] + (tw_index)at;
        targets[k] = TW_LESSER(to, (tw_index)(share->length - 1)); // see tw_within
        if (at < share->count)
            out.keys[targets[k]] = key;
    }
    if (!TW_HAS_VALUES)
        return;
    tw_load_values(share, values); // only now, into the registers that the keys had
    tw_sort_values(share);
    TW_EACH_HELD(k, share) {
        int at = k * TW_TEAM_ITEMS + (int)tw_item();
        if (at < share->count)
            out.values[targets[k]] = tw_sorted->values[at];
    }
}

static void tw_sort_held(int held, uint64_t flip, tw_key *keys, tw_value *values)
{
    tw_share share = {.held = held};
    tw_load_share(&share, 0, tw_pairs_length(keys, values), flip, keys, tw_last_key(flip));
    tw_load_values(&share, values);
#pragma unroll 1
    for (int place = 0; place < TW_DIGITS; place++) {
        tw_sort_share(&share, tw_count_share(&share, place));
        tw_barrier();
        TW_EACH_HELD(k, &share)
            share.keys[k] = tw_sorted->keys[tw_striped(&share, k)];
        if (TW_HAS_VALUES) {
            tw_sort_values(&share);
            TW_EACH_HELD(k, &share)
                share.values[k] = tw_sorted->values[tw_striped(&share, k)];
        }
    }
    tw_store_share(&share, keys, values);
}

// A whole sort, of at most one tile. A lone team spends much of its time on fetching code, and most where it jumps. So
// each item holds one of a few numbers of keys, which each have their own straight code.
TW_KERNEL TW_GROUP(TW_TEAM_ITEMS) void tw_sort_tile(uint64_t flip, tw_key *keys, tw_value *values)
{
    enum { FEW = 4, MORE = 16 };
    int64_t count = tw_pairs_length(keys, values);
    if (count < 1)
        return;
    if (TW_PER_ITEM > FEW && count <= FEW * TW_TEAM_ITEMS)
        tw_sort_held(FEW, flip, keys, values);
    else if (TW_PER_ITEM > MORE && count <= MORE * TW_TEAM_ITEMS)
        tw_sort_held(MORE, flip, keys, values);
    else
        tw_sort_held(TW_PER_ITEM, flip, keys, values);
}

// ---- A pass ----

// Adds to the counts of a key's `digits` digits from `place` on, which each have a row of tw_places.
static void tw_count_key(tw_key key, uint64_t flip, int place, int digits, uint32_t times)
{
#pragma unroll
    for (int row = 0; row < digits; row++)
        tw_atomic_add(&tw_places[row][tw_digit(key, place + row, flip)], times);
}

// Counts this group's share of the stretches, and gives the bits that vary in this item's keys.
static tw_key tw_count_tiles(const tw_key *keys, uint64_t flip, int place, int digits)
{
    for (int row = 0; row < digits; row++)
        tw_places[row][tw_item()] = 0;
    tw_barrier();
    tw_key sample = keys[0], differences = 0;
    for (int64_t tile = tw_group_id(0) * TW_STRETCH; tile <= (tw_len(keys) - 1) / TW_TILE;
         tile += (tile + 1) % TW_STRETCH ? 1 : 1 + (tw_group_count(0) - 1) * TW_STRETCH) {
        tw_share share = {.held = TW_PER_ITEM};
        tw_load_share(&share, tile, tw_len(keys), flip, keys, sample);
        TW_EACH_HELD(k, &share) {
            differences |= tw_ordinal(share.keys[k], flip) ^ tw_ordinal(sample, flip);
            tw_count_key(share.keys[k], flip, place, digits, 1);
        }
        if (share.count < TW_TILE && tw_item() == 0) // takes the fillers back
            tw_count_key(sample, flip, place, digits, (uint32_t)(share.count - TW_TILE));
    }
    tw_barrier();
    return differences;
}

static tw_index *tw_count_at(tw_index *counts, int64_t index)
{
    return &counts[tw_within(index, tw_len(counts))];
}

// Unless chained, `counts` has a total for each digit, and then a row of teams for each.
static int64_t tw_digit_row(int64_t digit, int64_t teams)
{
    return TW_DIGIT_VALUES + digit * teams;
}

// Or, if teams are so few that tw_sum_counts does not run, it has just a row of digits for each team.
static bool tw_are_summed(const tw_index *counts)
{
    return tw_len(counts) > tw_group_count(0) * TW_DIGIT_VALUES;
}

static tw_index *tw_own_count(tw_index *counts, int64_t team)
{
    return tw_count_at(counts, tw_are_summed(counts) ? tw_digit_row(tw_item(), tw_group_count(0)) + team
                                                     : team * TW_DIGIT_VALUES + tw_item());
}

TW_KERNEL TW_GROUP(TW_TEAM_ITEMS) void tw_count_digits(int pass, uint64_t flip, const uint32_t *varying,
                                                       uint32_t *found_varying, tw_index *counts, const tw_key *keys)
{
    int duty = tw_duty(pass, varying);
    if (duty < 0 || tw_len(counts) < 1 || tw_len(keys) < 1)
        return;
    tw_note_varying(found_varying, tw_count_tiles(keys, flip, duty, 1));
    *tw_own_count(counts, tw_group_id(0)) = tw_places[0][tw_item()];
}

// A group for each digit replaces its counts by those of the teams before each, and writes their total.
TW_KERNEL TW_GROUP(TW_TEAM_ITEMS) void tw_sum_counts(int64_t teams, tw_index *counts)
{
    enum { OWN = 8 };
    if (tw_len(counts) < 1)
        return;
    int64_t row = tw_digit_row(tw_group_id(0), teams);
    tw_index total = 0;
    for (int64_t done = 0; done < teams; done += OWN * TW_TEAM_ITEMS) {
        int64_t first = done + tw_item() * OWN;
        tw_index own[OWN], sum = 0;
#pragma unroll
        for (int k = 0; k < OWN; k++)
            sum += own[k] = first + k < teams ? *tw_count_at(counts, row + first + k) : 0;
        tw_index before = total + tw_group_scan(sum) - sum;
        total += tw_group_sum(sum);
#pragma unroll
        for (int k = 0; k < OWN; before += own[k++])
            if (first + k < teams)
                *tw_count_at(counts, row + first + k) = before;
    }
    if (tw_item() == 0)
        *tw_count_at(counts, tw_group_id(0)) = total;
}

// Where the keys with this item's digit start, given their total.
static tw_index tw_digit_start(tw_index total)
{
    return tw_group_scan(total) - total;
}

// Where this team's keys with this item's digit go, unless chained.
static tw_index tw_counted_target(tw_index *counts)
{
    enum { AT_ONCE = 16 };
    tw_index total = 0, before = 0;
    if (tw_are_summed(counts)) {
        total = *tw_count_at(counts, tw_item());
        before = *tw_own_count(counts, tw_group_id(0));
    } else {
        for (int first = 0; first < tw_group_count(0); first += AT_ONCE) {
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                tw_index count = *tw_own_count(counts, first + k);
                total += first + k < tw_group_count(0) ? count : 0;
                before += first + k < tw_group_id(0) ? count : 0;
            }
        }
    }
    return tw_digit_start(total) + before;
}

#include "radix_chained.h"

TW_KERNEL TW_GROUP(TW_TEAM_ITEMS) void tw_move_keys(int pass, uint64_t flip, const uint32_t *varying, tw_index *counts,
                                                    tw_key *out_keys, tw_value *out_values, const tw_key *keys,
                                                    const tw_value *values)
{
    int duty = tw_duty(pass, varying);
    int64_t length = TW_LESSER(tw_pairs_length(keys, values), tw_pairs_length(out_keys, out_values));
    if (duty == TW_IDLE || tw_len(counts) < 1)
        return;
    tw_index target = 0;
    for (int taken = 0; taken < TW_STRETCH; taken++) {
        int64_t tile = tw_group_id(0) * TW_STRETCH + taken;
        if (tile * TW_TILE >= length)
            return;
        tw_share share = {.held = TW_PER_ITEM};
        tw_load_share(&share, tile, length, flip, keys, tw_last_key(flip));
        if (duty == TW_COPY) {
            tw_load_values(&share, values);
            tw_store_share(&share, out_keys, out_values);
            continue;
        }
        uint32_t count = tw_count_share(&share, duty);
        if (taken == 0)
            target = TW_CHAINED ? tw_post_count(counts, pass, duty, count) : tw_counted_target(counts);
        uint32_t start = tw_sort_share(&share, count);
        if (TW_CHAINED) {
            target += tw_look_back(counts, pass);
            tw_post(counts, pass, TW_END_POSTED, target + count);
        }
        tw_store_sorted(&share, duty, target - start, (tw_side){out_keys, out_values}, values);
        target += count;
    }
}

// Keys of one digit with no values need not move. This writes each tile from what tw_count_all_digits has counted.
TW_KERNEL TW_GROUP(TW_TEAM_ITEMS) void tw_spell_counts(uint64_t flip, tw_index *counts, tw_key *keys)
{
    if (tw_len(counts) < 1)
        return;
    tw_shifts[tw_item()] = tw_digit_start(*tw_count_at(counts, tw_item()));
    tw_barrier();
    int64_t end = TW_LESSER((tw_group_id(0) + 1) * TW_TILE, tw_len(keys));
    uint32_t digit = 0;
    for (int64_t i = tw_group_id(0) * TW_TILE + tw_item(); i < end; i += TW_TEAM_ITEMS) {
        if (digit + 1 < TW_DIGIT_VALUES && tw_shifts[digit + 1] <= (tw_index)i) {
            digit = 0;
#pragma unroll
            for (uint32_t step = TW_DIGIT_VALUES / 2; step > 0; step /= 2)
                digit += tw_shifts[digit + step] <= (tw_index)i ? step : 0;
        }
        keys[i] = tw_ordinal((tw_key)digit, flip);
    }
}
