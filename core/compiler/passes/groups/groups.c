// The steps of tw_lower_groups.
#include "compiler/passes/groups/groups.h"

typedef struct {
    bool any;
    bool needs_whole_warps;
    bool needs_every_item; // even one that has returned must lend its registers
} meeting_kinds;

static meeting_kinds find_meetings(const ir_function *function, bool native_warps)
{
    meeting_kinds kinds = {0};
    IR_WALK(inst, &function->body) {
        if (!ir_is(inst, IR_GROUP_WIDE | IR_WARP_WIDE))
            continue;
        bool only_waits = inst->op == IR_BARRIER || (inst->op == IR_WARP_BARRIER && !native_warps);
        bool only_votes = native_warps && (inst->op == IR_WARP_BARRIER || inst->op == IR_WARP_BALLOT);
        kinds.any = true;
        kinds.needs_whole_warps |= !only_waits;
        kinds.needs_every_item |= !only_waits && !only_votes;
    }
    return kinds;
}

// Those that pad the last warp are items that return at once.
static ir_function *return_from_padding(const tw_pipeline *p, uint32_t items)
{
    ir_rewriter r;
    tw_ir_rewrite_begin(&r, p->context, p->function, IR_FOLD_CONSTANTS, NULL);
    tw_ir_open_if(&r.b,
                  tw_ir_binary(&r.b, IR_ULE, tw_ir_int(&r.b, IR_I32, items), tw_ir_leaf(&r.b, IR_LOCAL_INDEX, 0)));
    tw_ir_return(&r.b);
    tw_ir_close(&r.b);
    tw_ir_rewrite_region(&r, &p->function->body);
    return tw_ir_rewrite_end(&r);
}

uint32_t tw_lower_groups(tw_pipeline *p, tw_group_lowering how)
{
    const uint32_t *group = p->function->kernel.group;
    uint32_t items = group[0] * group[1] * group[2];
    meeting_kinds kinds = find_meetings(p->function, how.native_warps);
    if (!kinds.any)
        return items;
    if (kinds.needs_whole_warps && items % TW_ABI_WARP) {
        tw_pipeline_take(p, return_from_padding(p, items), "return_from_padding");
        items += TW_ABI_WARP - items % TW_ABI_WARP;
    }
    TW_RUN(p, tw_pass_promote);

    tw_arena *arena = tw_arena_new(p->context);
    tw_uniformity uniformity =
        tw_find_uniformity(arena, p->function, how.native_warps, how.exits_arrive && !kinds.needs_every_item);
    tw_pipeline_take(p, tw_converge(p, &uniformity, how.native_warps, items), "tw_converge");
    tw_arena_free(arena);
    tw_tidy(p);
    return items;
}
