// Operations across a warp or a group, in exactly the order that ops.h gives them.
#include "backends/reference/machine.h"

enum { WARP = TW_ABI_WARP, MAX_WARPS = TW_ABI_MAX_GROUP_ITEMS / TW_ABI_WARP };

_Static_assert((int)MAX_WARPS == (int)WARP, "a group combines its warps as a warp does its lanes");

typedef struct {
    ir_op op;
    ir_type type;
    uint64_t identity;
} combination;

static uint64_t combine(combination how, uint64_t a, uint64_t b)
{
    return tw_ir_eval(how.op, how.type, how.type, 0, (uint64_t[3]){a, b});
}

// Leaves the result in values[0]. All lanes of the butterfly come to the same one, so only lane 0's part is done.
static void reduce_warp(combination how, uint64_t values[WARP])
{
    for (size_t distance = WARP / 2; distance; distance /= 2)
        for (size_t lane = 0; lane < distance; lane++)
            values[lane] = combine(how, values[lane], values[lane ^ distance]);
}

static void scan_warp(combination how, uint64_t values[WARP])
{
    for (size_t distance = 1; distance < WARP; distance *= 2)
        for (size_t lane = WARP - 1; lane >= distance; lane--)
            values[lane] = combine(how, values[lane], values[lane - distance]);
}

static void reduce_or_scan(ref_machine *m, const ref_step *step)
{
    const ir_inst *inst = step->inst;
    bool is_scan = inst->op == IR_WARP_SCAN || inst->op == IR_GROUP_SCAN, is_group = ir_is(inst, IR_GROUP_WIDE);
    ir_combine kind = is_scan ? IR_COMBINE_ADD : (ir_combine)inst->imm;
    combination how = {tw_ir_combine_op(kind), inst->type, tw_ir_combine_identity(kind, inst->type)};
    void (*const across_warp)(combination, uint64_t *) = is_scan ? scan_warp : reduce_warp;

    uint64_t values[MAX_WARPS][WARP], totals[MAX_WARPS];
    for (size_t warp = 0; warp < MAX_WARPS; warp++) {
        totals[warp] = how.identity;
        if (warp * WARP >= m->program->width)
            continue;
        for (size_t lane = warp * WARP; lane < (warp + 1) * WARP; lane++)
            values[warp][lane % WARP] =
                ref_has_lane(&m->active, lane) ? ref_value(ref_operand(m, step, 0), lane) : how.identity;
        across_warp(how, values[warp]);
        totals[warp] = values[warp][is_scan ? WARP - 1 : 0];
    }
    if (is_group)
        across_warp(how, totals);

    uint64_t *result = ref_result(m, step, false);
    REF_EACH_LANE(lane, m) {
        size_t warp = lane / WARP;
        if (!is_scan)
            result[lane] = totals[is_group ? 0 : warp];
        else if (is_group && warp > 0)
            result[lane] = combine(how, values[warp][lane % WARP], totals[warp - 1]);
        else
            result[lane] = values[warp][lane % WARP];
    }
}

static void ballot(ref_machine *m, const ref_step *step)
{
    uint64_t votes[MAX_WARPS] = {0}, *result = ref_result(m, step, false);
    REF_EACH_LANE(lane, m)
        votes[lane / WARP] |= ref_value(ref_operand(m, step, 0), lane) << lane % WARP;
    REF_EACH_LANE(lane, m)
        result[lane] = votes[lane / WARP];
}

// Returns SIZE_MAX for a source outside the warp.
static size_t shuffle_source(ir_shuffle kind, size_t lane, uint32_t n)
{
    uint32_t own = lane % WARP;
    uint32_t source = kind == IR_SHUFFLE_INDEX  ? n
                      : kind == IR_SHUFFLE_UP   ? own - n
                      : kind == IR_SHUFFLE_DOWN ? own + n
                                                : own ^ n;
    return source < WARP ? lane - own + source : SIZE_MAX;
}

static void exchange(ref_machine *m, const ref_step *step)
{
    uint64_t *result = ref_result(m, step, false);
    REF_EACH_LANE(lane, m) {
        uint32_t n = (uint32_t)ref_value(ref_operand(m, step, 1), lane);
        size_t source = step->inst->op == IR_GROUP_BROADCAST ? n : shuffle_source((ir_shuffle)step->inst->imm, lane, n);
        bool takes_part = source < m->program->width && ref_has_lane(&m->active, source);
        result[lane] = ref_value(ref_operand(m, step, 0), takes_part ? source : lane);
    }
}

void tw_ref_collective(ref_machine *m, const ref_step *step)
{
    switch (step->inst->op) {
    case IR_WARP_BALLOT: ballot(m, step); break;
    case IR_WARP_SHUFFLE:
    case IR_GROUP_BROADCAST: exchange(m, step); break;
    default: reduce_or_scan(m, step);
    }
}
