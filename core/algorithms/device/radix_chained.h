// The part of radix_team.c that needs one launch for a pass, on a device where a group may wait for those that started
// before it. `counts` then has a row for each digit's place, with the counts of all keys, and a row of posts for each
// tile.
//
// A team first posts how many of its keys have each digit, and later where they end in the output. It learns that by
// adding earlier tiles' counts until it meets an end. A post's two low bits say which it is. They count on from pass
// to pass, so the ends of one pass read as not yet posted in the next.
#pragma once

enum { TW_NOT_POSTED, TW_COUNT_POSTED, TW_END_POSTED, TW_STATES = 4 };
enum { TW_WINDOW = 4 }; // posts that an item loads at once

// `counts` and `varying` are all zero at first.
TW_KERNEL TW_GROUP(TW_TEAM_ITEMS) void tw_count_all_digits(uint64_t flip, uint32_t *varying, tw_index *counts,
                                                           const tw_key *keys)
{
    if (tw_len(counts) < 1 || tw_len(keys) < 1)
        return;
    tw_note_varying(varying, tw_count_tiles(keys, flip, 0, TW_DIGITS));
    for (int place = 0; place < TW_DIGITS; place++)
        if (tw_places[place][tw_item()])
            tw_atomic_add(tw_count_at(counts, place * TW_DIGIT_VALUES + tw_item()),
                          (tw_index)tw_places[place][tw_item()]);
}

static tw_index *tw_post_of(tw_index *counts, int tile)
{
    return tw_count_at(counts, (TW_DIGITS + (int64_t)tile) * TW_DIGIT_VALUES + tw_item());
}

static void tw_post(tw_index *counts, int pass, int state, tw_index number)
{
    tw_index tag = (tw_index)(pass * TW_END_POSTED + state) % TW_STATES;
    tw_atomic_store(tw_post_of(counts, (int)tw_group_id(0)), number * TW_STATES + tag);
}

static tw_index tw_state(tw_index post, int pass)
{
    return (post - (tw_index)(pass * TW_END_POSTED)) % TW_STATES;
}

// Where the keys with this item's digit end in the tile before. The first tile posts only ends.
static tw_index tw_look_back(tw_index *counts, int pass)
{
    tw_index end = 0;
    bool is_found = false;
    for (int tile = (int)tw_group_id(0) - 1; tile >= 0 && !is_found; tile -= TW_WINDOW) {
        tw_index posts[TW_WINDOW];
#pragma unroll
        for (int k = 0; k < TW_WINDOW; k++)
            posts[k] = tw_atomic_load(tw_post_of(counts, tile - k));
#pragma unroll
        for (int k = 0; k < TW_WINDOW; k++) {
            if (is_found)
                continue;
            while (tw_state(posts[k], pass) == TW_NOT_POSTED)
                posts[k] = tw_atomic_load(tw_post_of(counts, tile - k));
            end += posts[k] / TW_STATES;
            is_found = tw_state(posts[k], pass) == TW_END_POSTED;
        }
    }
    return end;
}

// Gives where the keys with this item's digit start in the output, in the first tile, and else 0.
static tw_index tw_post_count(tw_index *counts, int pass, int place, uint32_t count)
{
    tw_index start =
        tw_group_id(0) == 0 ? tw_digit_start(*tw_count_at(counts, place * TW_DIGIT_VALUES + tw_item())) : 0;
    tw_post(counts, pass, tw_group_id(0) == 0 ? TW_END_POSTED : TW_COUNT_POSTED, start + count);
    return start;
}
