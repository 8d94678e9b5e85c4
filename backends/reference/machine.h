// The interpreter. A machine runs one batch of items at a time, in lockstep: each step is done for all the lanes that
// have reached it before the next step begins.
#pragma once

#include "backend.h"
#include "backends/reference/program.h"

#include <stdatomic.h>

// A bit for each lane.
typedef struct {
    uint64_t words[TW_ABI_MAX_GROUP_ITEMS / 64];
} ref_lanes;

// Lane l holds lanes[l & mask]. A mask of 0 keeps a value that all lanes share once, and it is then computed once.
typedef struct {
    uint64_t *lanes;
    size_t mask;
} ref_register;

// A construct that is being run.
typedef struct {
    ref_lanes waiting;   // to go on after it
    ref_lanes otherwise; // to run an IF's second region
} ref_frame;

// Lane l finds the object's start at base + l * lane_stride, and may reach from `low` up to `high` bytes past it.
typedef struct {
    char *base;
    size_t lane_stride;
    int64_t low, high;
    uint64_t address; // as IR_ADDRESS gives it
} ref_object;

// What the machines of one launch share.
typedef struct {
    const ref_program *program;
    const tw_dispatch *dispatch;
    uint64_t extent[3]; // the grid, rounded up to whole groups
    uint64_t batch_count;
    // An access that left its object although no check stopped it, which is a bug in the compiler.
    _Atomic(const ir_inst *) *escaped;
} ref_launch;

typedef struct ref_examiner ref_examiner;

typedef struct {
    const ref_launch *launch;
    const ref_program *program;
    ref_examiner *examiner; // NULL in an ordinary run
    ref_register *registers;
    ref_frame *frames; // by the depth of the construct's own region
    ref_object *objects;
    char *memory; // the group's, and then each item's

    uint64_t batch;
    size_t word_count; // in use, of a ref_lanes
    ref_lanes live;    // those that have neither returned nor faulted
    ref_lanes active;
    bool has_faulted; // any lane of this batch
    size_t live_count, active_count;
    uint16_t active_list[TW_ABI_MAX_GROUP_ITEMS];
} ref_machine;

// Visits the active lanes in order.
#define REF_EACH_LANE(lane, machine) \
    for (size_t at_ = 0, count_ = (machine)->active_count, lane; \
         at_ < count_ && ((lane) = (machine)->active_list[at_], true); at_++)

static inline bool ref_has_lane(const ref_lanes *lanes, size_t lane)
{
    return lanes->words[lane / 64] >> lane % 64 & 1;
}

static inline uint64_t ref_value(ref_register r, size_t lane)
{
    return r.lanes[lane & r.mask];
}

static inline ref_register ref_operand(const ref_machine *m, const ref_step *step, size_t index)
{
    return m->registers[step->operands[index]];
}

// Where to write a step's value: one for each lane, or only the first if it is uniform.
static inline uint64_t *ref_result(ref_machine *m, const ref_step *step, bool is_uniform)
{
    m->registers[step->result].mask = is_uniform ? 0 : SIZE_MAX;
    return m->registers[step->result].lanes;
}

// ---- batch.c ----

ref_launch tw_ref_launch(const ref_program *program, const tw_dispatch *dispatch);
size_t tw_ref_machine_size(const ref_program *program);
// Lays a machine out in `scratch`, which has tw_ref_machine_size bytes.
ref_machine *tw_ref_machine(const ref_launch *launch, void *scratch);
void tw_ref_run_batch(ref_machine *m, uint64_t batch);
void tw_ref_item_id(const ref_launch *launch, uint64_t batch, size_t lane, uint64_t id[3]);
// As abi.h numbers items.
uint64_t tw_ref_item_number(const ref_machine *m, size_t lane);

// ---- control.c ----

// Runs the program for the live lanes.
void tw_ref_run_steps(ref_machine *m);

// ---- access.c ----

uint64_t tw_ref_read_cell(const void *memory, ir_cell cell);
// A LOAD, STORE or ATOMIC.
void tw_ref_access(ref_machine *m, const ref_step *step);

// ---- collective.c ----

// Any operation across a warp or a group, but a barrier.
void tw_ref_collective(ref_machine *m, const ref_step *step);

// ---- status.c ----

void tw_ref_fault(const ref_machine *m, const ref_step *check, size_t lane);
void tw_ref_print(const ref_machine *m, const ref_step *step);
// Whether this launch has already recorded a fault of an item below `number`.
bool tw_ref_faulted_below(const ref_launch *launch, uint64_t number);
