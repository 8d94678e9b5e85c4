// What batch.c shares with rows.c.
#pragma once

#include "compiler/passes/threads/threads.h"
#include "compiler/passes/variance.h"

enum {
    MOST_ROUNDS = 32, // for a grid so small that other threads cannot fill the wait
    MOST_LOADS = 64,
};

typedef enum { LATE, EARLY, EARLY_FROM_MEMORY } timing;

typedef struct {
    ir_rewriter r;
    const tw_variances *variances;
    uint8_t *timings; // by id, for the loop at hand
    ir_inst **loaded; // by id: the early loads' values in the round being copied
    uint64_t *values; // for tw_loop_is_short
    bool *known;
    uint32_t parts;
    bool has_few_threads;
    bool passes_barriers;   // the driver can be trusted with many of them in a loop
    const ir_inst *decided; // the loop being copied, if its early tests are known to pass
    // While a batch of a row is made, and otherwise NULL:
    const ir_inst *walker; // the loop's counter
    ir_inst *base, *first; // its values in the batch's first round, and in the first that is not skipped
    ir_inst *faults;       // whether a check in the batch fails; its copies have none
    bool changed;
} batcher;

static inline bool is_early_load(const batcher *t, const ir_inst *inst)
{
    return inst->op == IR_LOAD && t->timings[inst->id] != LATE;
}

// ---- batch.c ----

// Does what is early of the rounds, and returns whether all the early tests pass. `loads` gets each round's early loads
// in order, except those that it has already. Without it, nothing reads memory.
ir_inst *tw_batch_start(batcher *t, const ir_inst *loop, uint32_t rounds, ir_inst *(*loads)[MOST_LOADS]);
// With its early loads done, unless `loads` is NULL.
void tw_batch_copy_round(batcher *t, const ir_inst *loop, ir_inst *const *loads);

// ---- rows.c ----

// Copies a loop whose timings have been found, and returns true, if it walks a row.
bool tw_batch_row(batcher *t, const ir_inst *loop);
// Whether a round of the batch being made lies before the row.
ir_inst *tw_batch_skips(batcher *t, uint32_t round);
