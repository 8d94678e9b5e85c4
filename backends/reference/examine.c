#include "backends/reference/examine.h"

#include "backends/reference/races.h"

#include <inttypes.h>
#include <string.h>

// What tells one finding from another. Code that was inlined twice has two steps, but one place.
typedef struct {
    int kind;
    tw_location where, other;
} finding_key;

struct ref_examiner {
    tw_arena *arena;
    tw_finding_sink sink;
    ref_races *races;
    uint8_t *written;  // a flag for each byte of the machine's memory
    uint64_t *carried; // for each lane of each wide register that holds a copy, the flags of its source
    uint8_t *reported; // for each step, a bit for each kind of finding
    TW_LIST(finding_key) findings;
};

ref_examiner *tw_ref_examiner(tw_context *context, const ref_machine *m, tw_finding_sink sink)
{
    ref_examiner *e = TW_NEW(context->arena, ref_examiner);
    e->arena = context->arena;
    e->sink = sink;
    e->races = tw_ref_races(e->arena, m);
    e->written = TW_NEW_ARRAY(e->arena, uint8_t, ref_memory_size(m->program, m->program->width));
    e->carried = TW_NEW_ARRAY(e->arena, uint64_t, (size_t)m->program->wide_registers * m->program->width);
    e->reported = TW_NEW_ARRAY(e->arena, uint8_t, m->program->steps.count);
    return e;
}

void tw_ref_examine_batch(const ref_machine *m)
{
    memset(m->examiner->written, 0, ref_memory_size(m->program, m->program->width));
    tw_ref_races_begin_batch(m->examiner->races);
}

// ---- Reports ----

static bool same_line(tw_location a, tw_location b)
{
    return a.source == b.source && a.line == b.line;
}

static bool same_finding(finding_key a, finding_key b)
{
    return a.kind == b.kind && ((same_line(a.where, b.where) && same_line(a.other, b.other)) ||
                                (same_line(a.where, b.other) && same_line(a.other, b.where)));
}

// A step has one finding of a kind, and so does a pair of lines.
static bool is_new(const ref_machine *m, const ref_step *step, int kind, tw_location other)
{
    ref_examiner *e = m->examiner;
    uint8_t *reported = &e->reported[step - m->program->steps.items];
    if (*reported >> kind & 1)
        return false;
    *reported |= (uint8_t)(1 << kind);
    finding_key key = {kind, step->inst->where, other};
    for (size_t i = 0; i < e->findings.count; i++)
        if (same_finding(e->findings.items[i], key))
            return false;
    TW_PUSH(e->arena, e->findings, key);
    return true;
}

static const char *place_text(const ref_machine *m, tw_location where)
{
    if (!where.source)
        where = m->program->plan->signature->where;
    return tw_arena_format(m->examiner->arena, "%s:%u:%u", where.source->name, where.line, where.column);
}

static const char *item_text(const ref_machine *m, uint64_t batch, size_t lane)
{
    uint64_t id[3];
    tw_ref_item_id(m->launch, batch, lane, id);
    return tw_arena_format(m->examiner->arena, "item (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", id[0], id[1], id[2]);
}

static const char *object_name(const ref_machine *m, uint32_t object)
{
    const char *name = m->program->plan->objects[object].name;
    return name ? name : "an unnamed object";
}

static void report(const ref_machine *m, const ref_step *step, tw_finding finding, const char *detail)
{
    ref_examiner *e = m->examiner;
    finding.message = tw_arena_format(e->arena, "%s: %s in kernel '%s': %s", place_text(m, step->inst->where),
                                      finding.message, m->program->plan->signature->name, detail);
    e->sink.report(e->sink.context, &finding);
}

static const char *access_text(ref_access access)
{
    if (access.is_atomic)
        return access.writes ? "atomically updates" : "atomically reads";
    return access.writes ? "writes" : "reads";
}

static void report_race(const ref_machine *m, const ref_step *step, uint32_t object, ref_access own, ref_access rival)
{
    tw_arena *arena = m->examiner->arena;
    tw_location other = m->program->steps.items[rival.step].inst->where;
    if (!is_new(m, step, TW_FINDING_RACE, other))
        return;
    bool could_meet = m->program->plan->signature->has_group && own.batch == rival.batch;
    report(m, step, (tw_finding){TW_FINDING_RACE, tw_arena_format(arena, "data race on '%s'", object_name(m, object))},
           tw_arena_format(arena, "%s %s what %s %s at %s%s", item_text(m, own.batch, own.lane), access_text(own),
                           item_text(m, rival.batch, rival.lane), access_text(rival), place_text(m, other),
                           could_meet ? ", with no barrier between them" : ""));
}

static void report_unwritten(const ref_machine *m, const ref_step *step, size_t lane, uint32_t object, const char *cell)
{
    if (!is_new(m, step, TW_FINDING_UNWRITTEN_READ, step->inst->where))
        return;
    const ref_object *place = &m->objects[object];
    report(m, step, (tw_finding){TW_FINDING_UNWRITTEN_READ, "read of unwritten memory"},
           tw_arena_format(m->examiner->arena, "%s reads '%s' at byte %td", item_text(m, m->batch, lane),
                           object_name(m, object), cell - (place->base + lane * place->lane_stride)));
}

static void report_divergence(const ref_machine *m, const ref_step *step)
{
    if (!is_new(m, step, TW_FINDING_DIVERGENT_BARRIER, step->inst->where))
        return;
    size_t absent = 0;
    while (!ref_has_lane(&m->live, absent) || ref_has_lane(&m->active, absent))
        absent++;
    report(m, step, (tw_finding){TW_FINDING_DIVERGENT_BARRIER, "divergent barrier"},
           tw_arena_format(m->examiner->arena, "%s reaches it, but %s, which has not returned, does not",
                           item_text(m, m->batch, m->active_list[0]), item_text(m, m->batch, absent)));
}

// ---- What the machine does ----

// A copy is no use of a value, since a struct may be copied when only some of it has been written. It passes the flags
// on instead. `written` is NULL for memory that always counts as written.
static void carry_written(const ref_machine *m, const ref_step *step, size_t lane, uint8_t *written, uint32_t size)
{
    bool loads = step->inst->op == IR_LOAD;
    uint64_t *carried =
        &m->examiner->carried[(size_t)(loads ? step->result : step->operands[2]) * m->program->width + lane];
    if (loads)
        memset(carried, 1, sizeof *carried);
    if (written)
        memcpy(loads ? (void *)carried : written, loads ? (void *)written : carried, size);
}

// A cell with any written byte passes, since bit-fields and unions are read together with their neighbours.
static void track_written(const ref_machine *m, const ref_step *step, size_t lane, uint32_t object, const char *cell,
                          uint32_t size)
{
    const ir_inst *inst = step->inst;
    uint8_t *written = m->examiner->written + (cell - m->memory);
    bool only_writes = inst->op == IR_STORE || (inst->op == IR_ATOMIC && inst->imm == IR_COMBINE_STORE);
    if (!only_writes && !step->only_merged && !memchr(written, 1, size))
        report_unwritten(m, step, lane, object, cell);
    if (inst->op != IR_LOAD)
        memset(written, 1, size);
}

void tw_ref_examine_access(const ref_machine *m, const ref_step *step, size_t lane, uint32_t object, const char *cell,
                           uint32_t size)
{
    const ir_inst *inst = step->inst;
    tw_space space = m->program->plan->objects[object].space;
    if (space == TW_SPACE_SHARED || space == TW_SPACE_GLOBAL) {
        ref_access own = {
            .batch = m->batch & (((uint64_t)1 << TW_ABI_ITEM_BITS) - 1),
            .lane = lane % TW_ABI_MAX_GROUP_ITEMS,
            .writes = inst->op == IR_STORE || (inst->op == IR_ATOMIC && inst->imm != IR_COMBINE_LOAD),
            .is_atomic = inst->op == IR_ATOMIC,
            .step = (uint32_t)(step - m->program->steps.items),
        };
        ref_access rival = tw_ref_races_note(m->examiner->races, own, object, cell, size);
        if (rival.time)
            report_race(m, step, object, own, rival);
    }
    bool is_tracked =
        (space == TW_SPACE_SHARED || space == TW_SPACE_PRIVATE) && !m->program->placements[object].is_shadow;
    if (step->only_copies)
        carry_written(m, step, lane, is_tracked ? m->examiner->written + (cell - m->memory) : NULL, size);
    else if (is_tracked)
        track_written(m, step, lane, object, cell, size);
}

void tw_ref_examine_ordering(const ref_machine *m, const ref_step *step)
{
    if (step->inst->op == IR_BARRIER && m->active_count != m->live_count)
        report_divergence(m, step);
    tw_ref_races_order(m->examiner->races, m, step->inst->op);
}
