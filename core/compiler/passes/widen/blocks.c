// Four accesses to neighbouring 32-bit cells of each item, where the items' own cells lie apart: the fields of a
// record, or a stretch of a row. Each item moves its 16 bytes at once, and transposing sorts them into a vector for
// each cell.
#include "compiler/passes/widen/gang.h"

enum { CELLS = TW_GANG_BLOCK_CELLS, CELL_SIZE = 4, LOOK_AHEAD = 64 };

struct gang_block {
    const ir_inst *cells[CELLS];
    const ir_inst *leader; // the first of the loads, or the last of the stores: the block moves where that stands
};

static bool could_join(const gang *g, const ir_inst *inst)
{
    if ((inst->op != IR_LOAD && inst->op != IR_STORE) || g->blocks[inst->id])
        return false;
    tw_access_pattern pattern = tw_variance_access(g->variances, inst);
    return tw_ir_cell_size(inst->access.cell) == CELL_SIZE &&
           (pattern == TW_ACCESS_STRIDED || pattern == TW_ACCESS_SCATTERED);
}

// Fills `near` with the accesses from three cells below `first` to three above, as far on as they may change places.
static void find_near(const gang *g, const ir_inst *first, const ir_inst **near)
{
    int count = 0;
    for (const ir_inst *inst = first; inst && count < LOOK_AHEAD; inst = inst->next, count++) {
        if (ir_is(inst, IR_PURE))
            continue;
        if (inst->op != first->op)
            return;
        int64_t distance = (int64_t)inst->access.offset - first->access.offset, cell = distance / CELL_SIZE + CELLS - 1;
        bool joins = could_join(g, inst) && inst->args[0] == first->args[0] && inst->args[1] == first->args[1] &&
                     inst->access.scale == first->access.scale && distance % CELL_SIZE == 0 && cell >= 0 &&
                     cell < 2 * CELLS - 1 && !near[cell];
        if (joins)
            near[cell] = inst;
        else if (inst->op == IR_STORE)
            return;
    }
}

void tw_gang_find_block(gang *g, const ir_inst *first)
{
    const ir_inst *near[2 * CELLS - 1] = {0};
    if (!g->on_cpu || !could_join(g, first))
        return;
    find_near(g, first, near);
    for (const ir_inst **cells = near; cells < near + CELLS; cells++) {
        if (!cells[0] || !cells[1] || !cells[2] || !cells[3])
            continue;
        gang_block *block = TW_NEW(g->r.arena, gang_block);
        for (int i = 0; i < CELLS; i++) {
            block->cells[i] = cells[i];
            g->blocks[cells[i]->id] = block;
        }
        block->leader = first;
        for (int i = 0; first->op == IR_STORE && i < CELLS; i++)
            block->leader = cells[i]->id > block->leader->id ? cells[i] : block->leader;
        return;
    }
}

// Within each block, takes `run` lanes from `a` and `b` by turns, starting at lane `first` of each.
static ir_inst *interleave(gang *g, ir_inst *a, ir_inst *b, uint32_t first, uint32_t run)
{
    uint32_t from[GANG_MAX_LANES];
    for (uint32_t lane = 0; lane < g->lanes; lane++) {
        uint32_t within = lane % CELLS;
        from[lane] = within / run % 2 * g->lanes + lane - within + first + (run == 1 ? within / 2 : within % 2);
    }
    return tw_gang_permute(g, (ir_inst *[]){a, b}, from);
}

static void transpose(gang *g, ir_inst **v)
{
    ir_inst *pairs[] = {interleave(g, v[0], v[1], 0, 1), interleave(g, v[0], v[1], 2, 1),
                        interleave(g, v[2], v[3], 0, 1), interleave(g, v[2], v[3], 2, 1)};
    for (uint32_t i = 0; i < CELLS; i++)
        v[i] = interleave(g, pairs[i / 2], pairs[2 + i / 2], i % 2 * 2, 2);
}

static ir_inst *as_type(gang *g, ir_type type, ir_inst *value)
{
    return value->type == type ? value : tw_ir_convert(&g->r.b, IR_BITCAST, type, value);
}

static void move_part(gang *g, const gang_block *block, uint32_t part)
{
    const ir_inst *lowest = block->cells[0];
    bool loads = lowest->op == IR_LOAD;
    ir_inst *vectors[CELLS] = {0},
            *args[] = {tw_ir_mapped(&g->r, lowest->args[0]), tw_gang_part(g, lowest->args[1], part), NULL};
    ir_inst model = {.op = loads ? IR_GATHER : IR_SCATTER,
                     .type = loads ? IR_F32 : IR_VOID,
                     .vector = loads,
                     .arg_count = loads ? 2 : 3,
                     .args = args,
                     .access = lowest->access};
    model.access.cell = IR_CELL_F32;
    model.access.in_blocks = true;
    for (int i = 0; !loads && i < CELLS; i++)
        vectors[i] = as_type(g, IR_F32, tw_gang_part(g, block->cells[i]->args[2], part));
    if (!loads)
        transpose(g, vectors);
    for (model.imm = 0; model.imm < CELLS; model.imm++) {
        args[2] = vectors[model.imm];
        vectors[model.imm] = tw_ir_emit(&g->r.b, &model);
    }
    if (loads)
        transpose(g, vectors);
    for (int i = 0; loads && i < CELLS; i++)
        tw_gang_define_part(g, block->cells[i], part, as_type(g, block->cells[i]->type, vectors[i]));
}

bool tw_gang_move_block(gang *g, const ir_inst *old)
{
    const gang_block *block = g->blocks[old->id];
    if (!block || !g->mask.full)
        return false;
    tw_gang_release_stores(g, NULL);
    uint32_t rows = old->op == IR_LOAD ? gang_rows(g, gang_variance(g, old)) : g->shape.parts_y;
    for (uint32_t part = 0; old == block->leader && part < rows * g->shape.parts_x; part++)
        move_part(g, block, part);
    return true;
}
