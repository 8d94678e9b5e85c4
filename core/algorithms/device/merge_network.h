// The part of merge_serial.h that merges more than half a tile of ordinals by a bitonic network, in loops that a C
// compiler vectorises. That is not stable, so it is only for keys with no values that are the same if their ordinals
// are.
#pragma once

// Orders the two halves pair by pair and interleaves them, which makes all the network's rounds alike.
static void tw_shuffle_halves(tw_key *out, const tw_key *in)
{
    for (int i = 0; i < TW_TILE / 2; i++) {
        tw_key a = in[i], b = in[TW_TILE / 2 + i];
        out[2 * i] = TW_LESSER(a, b);
        out[2 * i + 1] = TW_GREATER(a, b);
    }
}

// Stages a run from one end of the tile, and tells whether its ordinals would give its keys back.
static bool tw_stage_ordinals(const tw_key *keys, tw_range run, bool falls, uint64_t flip)
{
    run = tw_clip_range(run, tw_len(keys));
    tw_key lost = 0;
    for (int64_t i = 0; i < TW_LESSER(TW_LESSER(run.end - run.first, tw_len(keys) - run.first), TW_TILE); i++) {
        tw_key key = keys[run.first + i], ordinal = tw_ordinal(key, flip);
        tw_keys[0][falls ? TW_TILE - 1 - i : i] = ordinal;
        lost |= key ^ tw_key_with(ordinal, flip);
    }
    return !lost;
}

// It gives false if the merge is not for it, and has then written nothing to `out`.
static bool tw_merge_by_network(tw_key *out, int64_t to, tw_run a, tw_run b, uint64_t flip)
{
    int64_t count = (a.end - a.first) + (b.end - b.first);
    if (count <= TW_TILE / 2 || to < 0 || !tw_stage_ordinals(a.keys, (tw_range){a.first, a.end}, false, flip) ||
        !tw_stage_ordinals(b.keys, (tw_range){b.first, b.end}, true, flip))
        return false;
    for (int64_t i = TW_GREATER(a.end - a.first, 0); i < TW_TILE - TW_GREATER(b.end - b.first, 0); i++)
        tw_keys[0][i] = (tw_key)-1;
    for (int width = 1; width < TW_TILE; width *= 4) {
        tw_shuffle_halves(tw_keys[1], tw_keys[0]);
        tw_shuffle_halves(tw_keys[0], tw_keys[1]);
    }
    for (int64_t i = 0; i < TW_LESSER(TW_LESSER(count, tw_len(out) - to), TW_TILE); i++)
        out[to + i] = tw_key_with(tw_keys[0][i], flip);
    return true;
}
