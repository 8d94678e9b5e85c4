// Reductions of segments. What they choose here fixes the order of a floating sum, so for one it depends on the counts
// of elements and never on the device.
#include "function.h"
#include "pieces.h"

enum {
    // The average lengths from which a segment gets a row of items, and a whole team.
    ROW_SEGMENT = 64,
    TEAM_SEGMENT = 4096,
    // The longest that an item takes whole; that a group does, for each of its rows; and that a CPU's thread does.
    ITEM_LIMIT = 256,
    ROW_LIMIT = 8192,
    THREAD_LIMIT = 1 << 17,
    LEAST_STRETCH = 8192, // elements for a group of one item
    GROUPS_PER_UNIT = 32,
};

static void reduce_segments(tw_call *call, tw_recipe *recipe, tw_operator op, tw_row out, tw_row in, tw_row offsets)
{
    if (!tw_call_ok(call) || out.count == 0)
        return;
    tw_recipe_type(recipe, "TW_OFFSET", offsets.element);
    tw_program *program = tw_call_program(call, recipe);
    bool is_alone = !call->in_teams && tw_is_exact(op.operand);
    int64_t average = in.count / out.count;
    int rows = average < ROW_SEGMENT || op.operand.size > TW_TEAM_BYTES ? 0 : average < TEAM_SEGMENT ? 1 : TW_TEAM_ROWS;
    int64_t limit = is_alone ? THREAD_LIMIT : rows ? rows * ROW_LIMIT : ITEM_LIMIT;
    limit = in.count <= TW_LEAST_PIECE ? TW_LEAST_PIECE : limit; // which spares a small call three launches
    tw_piece_list list = tw_call_piece_list(call, in.count, limit, TW_LEAST_PIECE);
    int64_t stretch = tw_pieces(out.count, tw_lone_groups(call, in.count + out.count, LEAST_STRETCH));
#define OPERANDS &list.tally, &list.pieces, op.identity, &out, &in, &offsets
    if (is_alone)
        tw_call_launch(call, program, "tw_reduce_segments_alone", tw_pieces(out.count, stretch),
                       TW_CALL_ARGS(stretch, limit, OPERANDS));
    else if (rows)
        tw_call_launch(call, program, "tw_reduce_segments", out.count, TW_CALL_ARGS(rows, limit, OPERANDS));
    else
        tw_call_launch(call, program, "tw_reduce_short_segments", out.count, TW_CALL_ARGS(limit, OPERANDS));
    if (list.pieces.count == 0)
        return;
    tw_row partials = tw_call_scratch(call, op.operand, list.pieces.count);
    for (int joins = 0; joins < 2; joins++)
        tw_call_launch(call, program, "tw_reduce_pieces", tw_groups_for_list(call, list, GROUPS_PER_UNIT),
                       TW_CALL_ARGS(joins, &partials, OPERANDS));
}

tw_status(tw_reduce_segments)(tw_stream *stream, tw_view out_view, tw_view in_view, tw_view offsets_view,
                              const tw_op *op)
{
    tw_call call;
    tw_call_begin(&call, stream, __func__);
    tw_row in = tw_call_input(&call, &in_view, "'in'"), offsets = tw_call_input(&call, &offsets_view, "'offsets'");
    tw_row out = tw_call_output(&call, &out_view, "'out'");
    tw_want_count(&call, offsets, out.count + 1);
    tw_want_integers(&call, offsets, 0);
    tw_recipe recipe;
    tw_recipe_begin(&recipe, TW_DEVICE_FILE("reduce_segments.c"));
    reduce_segments(&call, &recipe, tw_use_operator(&call, &recipe, op, NULL, out, in), out, in, offsets);
    return tw_call_end(&call);
}
