// The first few keys in an order.
#include "sorters.h"

enum {
    // Fewer keys are sorted in the time of the launches that would narrow them, on a CPU and on a GPU.
    LEAST_KEYS = 1 << 10,
    LEAST_TEAM_KEYS = 1 << 16,
    LEAST_BLOCK = 4,
    MOST_BLOCK = 256,
    MOST_TEAM_BLOCK = 1 << 14,
    STRETCH = 1 << 14, // keys for each group
    TEAM_STRETCH = 1 << 12,
};

static tw_row new_origins(tw_call *call, tw_row indices, int64_t count)
{
    return tw_row_is_none(indices) ? indices : tw_call_scratch(call, indices.element, count);
}

static tw_element offset_element(int64_t most)
{
    return most <= INT32_MAX ? TW_ELEMENT(int32_t) : TW_ELEMENT(int64_t);
}

// Either output may be TW_NONE.
static void copy_first(tw_call *call, tw_row out, tw_row indices, tw_row keys, tw_row origins)
{
    tw_call_copy(call, out, tw_row_slice(keys, 0, out.count));
    tw_call_copy(call, indices, tw_row_slice(origins, 0, indices.count));
}

// It sorts the keys, which are scratch.
static void take_from_all(tw_call *call, tw_row out, tw_row indices, tw_row keys, const tw_function *order)
{
    tw_row origins = new_origins(call, indices, keys.count);
    if (!tw_row_is_none(origins))
        TW_STEP(call, tw_sequence(call->stream, tw_row_view(origins), 0, 1));
    TW_STEP(call, tw_sort_by(call->stream, tw_row_view(keys), tw_row_view(origins), order));
    copy_first(call, out, indices, keys, origins);
}

// Keys cut into blocks; see device/top.c.
typedef struct {
    tw_program *program;
    uint64_t flip;
    int64_t block;
    tw_row keys, bests;
    const tw_function *order, *order_of_bests;
} blocks;

static blocks find_bests(tw_call *call, tw_recipe *recipe, uint64_t flip, int64_t block, tw_row indices, tw_row keys,
                         const tw_function *order)
{
    int64_t stretch = call->in_teams ? tw_clamp(TEAM_STRETCH / block, 1, TW_TEAM_ITEMS) : STRETCH / block;
    tw_element index = tw_index_element(keys.count);
    tw_row words = tw_keys_for(order, keys), bests = tw_call_scratch(call, words.element, keys.count / block);
    tw_recipe_type(recipe, "TW_INDEX", index);
    tw_recipe_type(recipe, "TW_OUT", tw_row_is_none(indices) ? index : tw_row_as_words(indices).element);
    tw_recipe_type(recipe, "TW_OFFSET", offset_element(keys.count));
    tw_program *program = tw_call_program(call, recipe);
    tw_call_launch(call, program, "tw_find_bests", tw_pieces(bests.count, stretch),
                   TW_CALL_ARGS(flip, block, stretch, &bests, &words));
    return (blocks){program, flip, block, words, bests, order, tw_is_built_in(order) ? TW_ASCENDING : order};
}

static void take_from_best_blocks(tw_call *call, const blocks *b, tw_row out, tw_row indices)
{
    tw_row chosen = tw_call_scratch(call, tw_index_element(b->keys.count), out.count);
    tw_row candidates = tw_call_scratch(call, out.element, out.count * b->block + b->keys.count % b->block);
    tw_row origins = new_origins(call, indices, candidates.count);
    take_from_all(call, tw_row_none(), chosen, b->bests, b->order_of_bests);
    TW_STEP(call, tw_sort(call->stream, tw_row_view(chosen))); // so that equal keys keep their order
    tw_row candidate_words = tw_keys_for(b->order, candidates), origin_words = tw_row_as_words(origins);
    tw_call_launch(call, b->program, "tw_collect_blocks", chosen.count + 1,
                   TW_CALL_ARGS(b->block, &candidate_words, &origin_words, &b->keys, &chosen));
    TW_STEP(call, tw_sort_by(call->stream, tw_row_view(candidates), tw_row_view(origins), b->order));
    copy_first(call, out, indices, candidates, origins);
}

// The bests are fewer than the keys, so the calls within this one end. Only the device knows how many candidates there
// are, so they are sorted as a segment. At most they are the keys of k - 1 blocks whose bests come before the kth,
// those after the last whole block, and k that tie with it.
static void take_from_best_keys(tw_call *call, const blocks *b, tw_row out, tw_row indices)
{
    tw_row leaders = tw_call_scratch(call, b->bests.element, out.count);
    tw_row candidates = tw_call_scratch(call, out.element, (out.count + 2) * (b->block + 2));
    tw_row origins = new_origins(call, indices, candidates.count);
    tw_row ends = tw_call_scratch(call, offset_element(b->keys.count), 2);
    TW_STEP(call, tw_top_k(call->stream, tw_row_view(leaders), TW_NONE, tw_row_view(b->bests), b->order_of_bests));
    tw_row candidate_words = tw_keys_for(b->order, candidates), origin_words = tw_row_as_words(origins);
    tw_call_launch(
        call, b->program, "tw_collect_keys", 1,
        TW_CALL_ARGS(b->flip, b->block, &ends, &candidate_words, &origin_words, &b->keys, &b->bests, &leaders));
    tw_sort_together(call, (tw_pairs){.keys = candidates, .values = origins, .expected = out.count}, ends, b->order);
    copy_first(call, out, indices, candidates, origins);
}

// A power of two that leaves about as many blocks as candidates.
static int64_t block_for(int64_t count, int64_t wanted, int64_t most)
{
    int64_t block = 1;
    while (block < most && 2 * block * block <= count / wanted)
        block *= 2;
    return block;
}

tw_status(tw_top_k)(tw_stream *stream, tw_view out_view, tw_view indices_view, tw_view keys_view,
                    const tw_function *order)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_row keys = tw_call_input(&call, &keys_view, "'keys'"), out = tw_call_output(&call, &out_view, "'out'");
    tw_row indices = tw_call_optional_output(&call, &indices_view, "'indices'");
    if (out.count > keys.count)
        tw_call_refuse(&call, "'out' wants %lld keys, but there are only %lld", (long long)out.count,
                       (long long)keys.count);
    tw_want_same_type(&call, out, keys);
    tw_want_count(&call, indices, out.count);
    tw_want_integers(&call, indices, keys.count ? keys.count - 1 : 0);
    tw_recipe recipe;
    tw_recipe_begin(&recipe, TW_DEVICE_FILE("top.c"));
    uint64_t flip = tw_use_order(&call, &recipe, order, keys);
    if (!tw_call_ok(&call) || out.count == 0)
        return tw_call_end(&call);
    int64_t block = block_for(keys.count, out.count, call.in_teams ? MOST_TEAM_BLOCK : MOST_BLOCK);
    if (block < LEAST_BLOCK || keys.count < (call.in_teams ? LEAST_TEAM_KEYS : LEAST_KEYS)) {
        take_from_all(&call, out, indices, tw_call_copy_of(&call, keys), order);
    } else {
        blocks b = find_bests(&call, &recipe, flip, block, indices, keys, order);
        (call.in_teams ? take_from_best_blocks : take_from_best_keys)(&call, &b, out, indices);
    }
    return tw_call_end(&call);
}
