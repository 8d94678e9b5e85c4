// Batches for a loop that *walks* a row whose bounds come from memory, as in a sparse matrix. The counter is a multiple
// of 4 at a batch's start, so that the row is loaded in aligned chunks, and the first batch skips the rounds before the
// row. The loop as it was takes over near the end of a view, and where a check would fail.
#include "compiler/passes/optimise/rounds.h"
#include "compiler/passes/proof/layout.h"
#include "compiler/passes/threads/batch.h"

enum { CHUNK = 4, MOST_REGISTERS = 48, LONGEST_BATCH = 16 };

// The view that a load reads at the counter, cell after cell, or NULL.
static const tw_param *walked_view(const batcher *t, const ir_inst *inst, const ir_inst *counter)
{
    if (!is_early_load(t, inst) || inst->args[1] != counter)
        return NULL;
    const tw_object *object = &t->r.old->objects.items[inst->args[0]->imm];
    const tw_param *view = &t->r.old->kernel.signature->params[object->param];
    size_t size = tw_ir_cell_size(inst->access.cell);
    bool is_plain = view->rank == 1 && view->layout->size == size && view->layout->align == size;
    return is_plain && inst->access.scale == size && !inst->access.offset && object->align >= THREADS_WIDEST_ACCESS
               ? view
               : NULL;
}

// The exit of a loop that walks a row, and has no other early variable than its counter; else NULL.
static const ir_inst *walk_exit(const batcher *t, const ir_inst *loop)
{
    const ir_inst *exit = tw_counted_exit(loop), *counter = exit ? exit->args[0]->args[1] : NULL;
    bool walks = false;
    IR_EACH(inst, loop->body) {
        if (inst->op == IR_GET && inst != counter && t->timings[inst->id] != LATE)
            return NULL;
        walks |= walked_view(t, inst, counter) != NULL;
    }
    return walks ? exit : NULL;
}

// Whether the views that it walks have no room for a batch, which loads cells beyond the row.
static ir_inst *lacks_room(batcher *t, const ir_inst *loop, uint32_t rounds)
{
    ir_builder *b = &t->r.b;
    ir_inst *starts = tw_ir_int(b, IR_I64, INT32_MAX - MOST_ROUNDS);
    IR_EACH(inst, loop->body) {
        const tw_param *view = walked_view(t, inst, t->walker);
        if (!view)
            continue;
        ir_inst *is_dense = tw_ir_binary_int(b, IR_EQ, tw_ir_arg(b, IR_CELL_I64, view_stride_offset(view, 0)), 1);
        ir_inst *own = tw_ir_binary_int(b, IR_SUB, tw_ir_arg(b, IR_CELL_I64, view_length_offset(view, 0)), rounds - 1);
        starts = tw_ir_binary(b, IR_MIN, starts, tw_ir_ternary(b, IR_SELECT, is_dense, own, tw_ir_int(b, IR_I64, 0)));
    }
    return tw_ir_binary(b, IR_ULE, tw_ir_resize(b, t->base->type, tw_ir_binary_int(b, IR_MAX, starts, 0)), t->base);
}

// Makes the loads of the walked views for the rounds from `round` on, if the row gets there.
static void load_chunk(batcher *t, const ir_inst *exit, uint32_t round, ir_inst *(*loads)[MOST_LOADS])
{
    ir_builder *b = &t->r.b;
    const ir_inst *over = exit->args[0];
    ir_inst *start = tw_ir_binary_int(b, IR_ADD, t->base, round);
    ir_inst *is_needed = tw_ir_unary(b, IR_NOT, tw_ir_binary(b, over->op, tw_ir_mapped(&t->r, over->args[0]), start));
    size_t place = 0;
    IR_EACH(inst, exit->region) {
        if (walked_view(t, inst, t->walker)) {
            uint32_t cells[CHUNK];
            for (uint32_t i = 0; i < CHUNK; i++)
                tw_ir_set(b, cells[i] = tw_ir_variable(b, inst->type), tw_ir_const(b, inst->type, 0));
            tw_ir_open_if(b, is_needed);
            for (uint32_t i = 0; i < CHUNK; i++) {
                t->r.map[t->walker->id] = tw_ir_binary_int(b, IR_ADD, t->base, round + i);
                tw_ir_set(b, cells[i], tw_ir_copy(&t->r, inst));
            }
            tw_ir_close(b);
            for (uint32_t i = 0; i < CHUNK; i++)
                loads[round + i][place] = tw_ir_get(b, cells[i]);
        }
        place += is_early_load(t, inst);
    }
}

ir_inst *tw_batch_skips(batcher *t, uint32_t round)
{
    ir_builder *b = &t->r.b;
    if (!t->walker || round >= CHUNK - 1)
        return tw_ir_int(b, IR_BOOL, false);
    return tw_ir_binary(b, IR_ULT, tw_ir_int(b, t->first->type, round),
                        tw_ir_binary_int(b, IR_AND, t->first, CHUNK - 1));
}

static uint32_t count_rounds(const batcher *t, const ir_inst *loop)
{
    uint32_t registers = 0;
    IR_EACH(inst, loop->body)
        registers += is_early_load(t, inst) ? 1U + ir_is_wide(inst->type) : 0;
    return registers * LONGEST_BATCH <= MOST_REGISTERS ? LONGEST_BATCH : LONGEST_BATCH / 2;
}

static void run_batches(batcher *t, const ir_inst *loop, const ir_inst *exit)
{
    ir_builder *b = &t->r.b;
    uint32_t rounds = count_rounds(t, loop);
    ir_inst *loads[LONGEST_BATCH][MOST_LOADS] = {0}, *batches = tw_ir_open(b, IR_LOOP, 1);
    t->walker = exit->args[0]->args[1];
    t->first = tw_ir_copy(&t->r, t->walker);
    t->base = tw_ir_binary_int(b, IR_AND, t->first, -CHUNK);
    t->faults = tw_ir_int(b, IR_BOOL, false);
    tw_ir_break_if(b, lacks_room(t, loop, rounds), batches);
    for (uint32_t round = 0; round < rounds; round += CHUNK)
        load_chunk(t, exit, round, loads);
    tw_batch_start(t, loop, rounds, loads);
    tw_ir_break_if(b, t->faults, batches);
    for (uint32_t round = 0; round < rounds; round++) {
        tw_ir_open_if(b, tw_ir_unary(b, IR_NOT, tw_batch_skips(t, round)));
        tw_batch_copy_round(t, loop, loads[round]);
        tw_ir_close(b);
    }
    tw_ir_close(b);
    t->walker = t->faults = NULL;
}

bool tw_batch_row(batcher *t, const ir_inst *loop)
{
    const ir_inst *exit = walk_exit(t, loop);
    if (!exit)
        return false;
    t->r.map[loop->id] = tw_ir_open(&t->r.b, IR_BLOCK, 0);
    run_batches(t, loop, exit);
    tw_ir_open(&t->r.b, IR_LOOP, 1);
    tw_batch_copy_round(t, loop, NULL);
    tw_ir_close(&t->r.b);
    tw_ir_close(&t->r.b);
    return true;
}
