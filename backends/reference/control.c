// Runs the steps of one batch. Lanes that part at a branch wait in its frame, and go on together after its end.
#include "backends/reference/examine.h"

#include <string.h>

// ---- Sets of lanes ----

static void copy_lanes(const ref_machine *m, ref_lanes *to, const ref_lanes *from)
{
    for (size_t w = 0; w < m->word_count; w++)
        to->words[w] = from->words[w];
}

static void add_lanes(const ref_machine *m, ref_lanes *to, const ref_lanes *more)
{
    for (size_t w = 0; w < m->word_count; w++)
        to->words[w] |= more->words[w];
}

static void remove_lanes(const ref_machine *m, ref_lanes *from, const ref_lanes *gone)
{
    for (size_t w = 0; w < m->word_count; w++)
        from->words[w] &= ~gone->words[w];
}

static bool is_empty(const ref_machine *m, const ref_lanes *lanes)
{
    uint64_t any = 0;
    for (size_t w = 0; w < m->word_count; w++)
        any |= lanes->words[w];
    return !any;
}

static const ref_lanes no_lanes;

static void list_active_lanes(ref_machine *m)
{
    size_t count = 0;
    for (size_t w = 0; w < m->word_count; w++)
        for (uint64_t bits = m->active.words[w]; bits; bits &= bits - 1)
            m->active_list[count++] = (uint16_t)(w * 64 + (size_t)__builtin_ctzll(bits));
    m->active_count = count;
}

// Returns whether there are any. If not, the old list stays, since the same lanes are likely to be wanted next.
static bool activate(ref_machine *m, const ref_lanes *lanes)
{
    if (is_empty(m, lanes))
        return false;
    if (memcmp(lanes, &m->active, m->word_count * sizeof *lanes->words) != 0) {
        copy_lanes(m, &m->active, lanes);
        list_active_lanes(m);
    }
    return true;
}

// Parts the active lanes by a condition.
static void part(const ref_machine *m, ref_register condition, ref_lanes *yes, ref_lanes *no)
{
    copy_lanes(m, yes, !condition.mask && condition.lanes[0] ? &m->active : &no_lanes);
    if (condition.mask)
        REF_EACH_LANE(lane, m)
            yes->words[lane / 64] |= condition.lanes[lane] << lane % 64;
    copy_lanes(m, no, &m->active);
    remove_lanes(m, no, yes);
}

// ---- Values ----

static void compute(ref_machine *m, const ref_step *step)
{
    const ir_inst *inst = step->inst;
    ir_batch_operand operands[3];
    bool is_uniform = true;
    for (unsigned i = 0; i < TW_COUNT(operands); i++) {
        ref_register r = ref_operand(m, step, i < inst->arg_count ? i : 0);
        operands[i] = (ir_batch_operand){r.lanes, r.mask};
        is_uniform = is_uniform && !r.mask;
    }
    static const uint16_t first_lane = 0;
    tw_ir_eval_batch(inst, ref_result(m, step, is_uniform), operands, is_uniform ? &first_lane : m->active_list,
                     is_uniform ? 1 : m->active_count);
}

static void describe_object(ref_machine *m, const ref_step *step)
{
    const tw_plan_info *plan = m->program->plan;
    ref_register objects = ref_operand(m, step, 0);
    uint64_t *result = ref_result(m, step, !objects.mask);
    REF_EACH_LANE(lane, m) {
        uint64_t object = ref_value(objects, lane) < plan->object_count ? ref_value(objects, lane) : IR_NULL_OBJECT;
        result[lane & objects.mask] =
            step->inst->op == IR_SHADOW ? plan->objects[object].shadow : m->objects[object].address;
    }
}

static void copy_value(const ref_machine *m, ref_register *to, ref_register from)
{
    to->mask = from.mask;
    if (!from.mask)
        to->lanes[0] = from.lanes[0];
    else if (m->active_count == m->program->width)
        memcpy(to->lanes, from.lanes, m->active_count * sizeof *to->lanes);
    else
        REF_EACH_LANE(lane, m)
            to->lanes[lane] = from.lanes[lane];
}

// Live lanes that are not active keep their values.
static void set_variable(ref_machine *m, ref_register *variable, ref_register value)
{
    if (m->active_count == m->live_count) {
        copy_value(m, variable, value);
        return;
    }
    if (!variable->mask) {
        for (size_t lane = 1; lane < m->program->width; lane++)
            variable->lanes[lane] = variable->lanes[0];
        variable->mask = SIZE_MAX;
    }
    REF_EACH_LANE(lane, m)
        variable->lanes[lane] = ref_value(value, lane);
}

// A step that leaves the same lanes active.
static void run_plain(ref_machine *m, const ref_step *step)
{
    const ir_inst *inst = step->inst;
    switch (inst->op) {
    case IR_GET: copy_value(m, &m->registers[step->result], m->registers[inst->imm]); break;
    case IR_SET: set_variable(m, &m->registers[inst->imm], ref_operand(m, step, 0)); break;
    case IR_SHADOW:
    case IR_ADDRESS: describe_object(m, step); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: tw_ref_access(m, step); break;
    case IR_PRINT: tw_ref_print(m, step); break;
    case IR_SHOW: break;
    case IR_FENCE:
    case IR_BARRIER:
    case IR_WARP_BARRIER:
        // Lockstep, and atomics that are sequentially consistent, already give the order that these ask for.
        if (m->examiner)
            tw_ref_examine_ordering(m, step);
        break;
    default: (ir_is(inst, IR_ARITH) ? compute : tw_ref_collective)(m, step);
    }
}

// ---- Control: each function returns whether any lane goes on to the next step ----

static bool check(ref_machine *m, const ref_step *step)
{
    ref_lanes passed, failed;
    part(m, ref_operand(m, step, 0), &passed, &failed);
    if (is_empty(m, &failed))
        return true;
    REF_EACH_LANE(lane, m) {
        if (ref_has_lane(&failed, lane)) {
            tw_ref_fault(m, step, lane);
            m->live_count--;
        }
    }
    remove_lanes(m, &m->live, &failed);
    m->has_faulted = true;
    return activate(m, &passed);
}

static ref_frame *frame_of(const ref_machine *m, const ir_inst *construct)
{
    return &m->frames[construct->region->depth];
}

static bool open_construct(ref_machine *m, const ref_step *step)
{
    ref_frame *frame = frame_of(m, step->inst);
    copy_lanes(m, &frame->waiting, &no_lanes);
    if (step->inst->op != IR_IF)
        return true;
    ref_lanes taken;
    part(m, ref_operand(m, step, 0), &taken, &frame->otherwise);
    return activate(m, &taken);
}

static bool run_instruction(ref_machine *m, const ref_step *step)
{
    switch (step->inst->op) {
    case IR_BLOCK:
    case IR_LOOP:
    case IR_IF: return open_construct(m, step);
    case IR_BREAK: add_lanes(m, &frame_of(m, step->inst->target)->waiting, &m->active); return false;
    case IR_RETURN:
        remove_lanes(m, &m->live, &m->active);
        m->live_count -= m->active_count;
        return false;
    case IR_CHECK: return check(m, step);
    default: run_plain(m, step); return true;
    }
}

// `arrived` says whether the active lanes ran off the end of the region.
static bool end_region(ref_machine *m, const ref_step *step, bool arrived)
{
    ref_frame *frame = frame_of(m, step->inst);
    if (arrived)
        add_lanes(m, &frame->waiting, &m->active);
    return activate(m, step->kind == STEP_ELSE ? &frame->otherwise : &frame->waiting);
}

void tw_ref_run_steps(ref_machine *m)
{
    const ref_step *steps = m->program->steps.items;
    copy_lanes(m, &m->active, &m->live);
    list_active_lanes(m);
    m->has_faulted = false;
    bool goes_on = true;
    for (size_t at = 0; at < m->program->steps.count;) {
        const ref_step *step = &steps[at];
        // A group stops where it next meets after a fault, or it might wait for ever for what that item was to do.
        if (m->has_faulted && step->kind == STEP_INSTRUCTION && ir_is(step->inst, IR_GROUP_WIDE | IR_WARP_WIDE))
            return;
        if (step->kind == STEP_REPEAT && goes_on) {
            at = step->jump;
            continue;
        }
        bool is_instruction = step->kind == STEP_INSTRUCTION;
        goes_on = is_instruction ? run_instruction(m, step) : end_region(m, step, goes_on);
        if (goes_on)
            at++;
        else
            at = step->kind == STEP_ELSE || (is_instruction && step->inst->op == IR_IF) ? step->jump : step->region_end;
    }
}
