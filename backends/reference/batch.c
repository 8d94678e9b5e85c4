// Sets a machine up for a launch, and then for each batch of its items.
#include "backends/reference/examine.h"

#include <string.h>

static bool has_groups(const ref_program *program)
{
    return program->plan->signature->has_group;
}

ref_launch tw_ref_launch(const ref_program *program, const tw_dispatch *dispatch)
{
    ref_launch launch = {.program = program, .dispatch = dispatch};
    uint64_t items = 1;
    for (int d = 0; d < 3; d++) {
        launch.extent[d] = (uint64_t)dispatch->units[d] * program->plan->group[d];
        items *= launch.extent[d];
    }
    launch.batch_count = (items + program->width - 1) / program->width;
    return launch;
}

// ---- Items ----

static void split_index(uint64_t index, uint64_t width, uint64_t height, uint64_t id[3])
{
    id[0] = index % width;
    id[1] = index / width % height;
    id[2] = index / width / height;
}

static void group_id(const ref_launch *launch, uint64_t batch, uint64_t id[3])
{
    split_index(batch, (uint64_t)launch->dispatch->units[0], (uint64_t)launch->dispatch->units[1], id);
}

static void local_id(const ref_program *program, size_t lane, uint64_t id[3])
{
    split_index(lane, program->plan->group[0], program->plan->group[1], id);
}

void tw_ref_item_id(const ref_launch *launch, uint64_t batch, size_t lane, uint64_t id[3])
{
    const ref_program *program = launch->program;
    if (!has_groups(program)) {
        split_index(batch * program->width + lane, launch->extent[0], launch->extent[1], id);
        return;
    }
    uint64_t group[3];
    group_id(launch, batch, group);
    local_id(program, lane, id);
    for (int d = 0; d < 3; d++)
        id[d] += group[d] * program->plan->group[d];
}

uint64_t tw_ref_item_number(const ref_machine *m, size_t lane)
{
    uint64_t id[3];
    tw_ref_item_id(m->launch, m->batch, lane, id);
    return (id[2] * m->launch->extent[1] + id[1]) * m->launch->extent[0] + id[0];
}

static uint64_t item_leaf_value(const ref_machine *m, const ir_inst *leaf, size_t lane)
{
    uint64_t id[3];
    switch (leaf->op) {
    case IR_GLOBAL_ID: tw_ref_item_id(m->launch, m->batch, lane, id); break;
    case IR_GROUP_ID: group_id(m->launch, m->batch, id); break;
    case IR_LOCAL_ID: local_id(m->program, lane, id); break;
    default: return lane;
    }
    return id[leaf->imm];
}

// ---- The machine's memory ----

// The offsets of a machine's parts in its scratch memory. Each is a multiple of 8.
typedef struct {
    size_t registers, frames, objects, lanes, memory, end;
} layout;

static layout lay_out(const ref_program *program)
{
    size_t wide = program->wide_registers, narrow = program->launch_leaves.count;
    layout at = {.registers = sizeof(ref_machine)};
    at.frames = at.registers + (wide + narrow) * sizeof(ref_register);
    at.objects = at.frames + program->depth * sizeof(ref_frame);
    at.lanes = at.objects + program->plan->object_count * sizeof(ref_object);
    at.memory = at.lanes + (wide * program->width + narrow) * sizeof(uint64_t);
    at.end = at.memory + ref_memory_size(program, program->width);
    return at;
}

size_t tw_ref_machine_size(const ref_program *program)
{
    return lay_out(program).end;
}

static ref_object locate_view(const ref_launch *launch, uint32_t param)
{
    const char *args = launch->dispatch->args;
    const tw_abi_view *view = (const tw_abi_view *)(args + launch->program->plan->signature->params[param].offset);
    const tw_memory *memory = launch->dispatch->views[param];
    ref_object object = {.base = (char *)(uintptr_t)view->base, .address = view->address};
    if (memory) {
        object.low = (int64_t)(memory->address - view->base);
        object.high = object.low + (int64_t)memory->size;
    }
    return object;
}

static ref_object locate_object(const ref_machine *m, uint32_t index)
{
    const ref_program *program = m->program;
    const tw_object *object = &program->plan->objects[index];
    ref_object place = {.high = (int64_t)object->size, .address = tw_ir_object_address(index)};
    switch (object->space) {
    case TW_SPACE_NULL: break;
    case TW_SPACE_ARGS: place.base = m->launch->dispatch->args; break;
    case TW_SPACE_GLOBAL: return locate_view(m->launch, object->param);
    case TW_SPACE_TABLE: place.base = (char *)object->data; break;
    case TW_SPACE_SHARED: place.base = m->memory + program->placements[index].offset; break;
    case TW_SPACE_PRIVATE:
        place.base = m->memory + program->shared_size + program->placements[index].offset;
        place.lane_stride = program->private_size;
        break;
    }
    return place;
}

ref_machine *tw_ref_machine(const ref_launch *launch, void *scratch)
{
    const ref_program *program = launch->program;
    layout at = lay_out(program);
    char *bytes = scratch;
    ref_machine *m = scratch;
    *m = (ref_machine){.launch = launch,
                       .program = program,
                       .registers = (ref_register *)(bytes + at.registers),
                       .frames = (ref_frame *)(bytes + at.frames),
                       .objects = (ref_object *)(bytes + at.objects),
                       .memory = bytes + at.memory};
    for (uint32_t i = 0; i < program->plan->object_count; i++)
        m->objects[i] = locate_object(m, i);

    uint64_t *lanes = (uint64_t *)(bytes + at.lanes);
    for (size_t i = 0; i < program->wide_registers; i++, lanes += program->width)
        m->registers[i] = (ref_register){.lanes = lanes};
    for (size_t i = 0; i < program->launch_leaves.count; i++, lanes++) {
        const ir_inst *leaf = program->launch_leaves.items[i].inst;
        *lanes = leaf->op == IR_CONST ? leaf->imm
                                      : tw_ref_read_cell((char *)launch->dispatch->args + leaf->imm, leaf->access.cell);
        m->registers[program->launch_leaves.items[i].result] = (ref_register){.lanes = lanes};
    }
    return m;
}

// ---- A batch ----

static void set_item_leaves(ref_machine *m)
{
    for (size_t i = 0; i < m->program->item_leaves.count; i++) {
        ref_leaf leaf = m->program->item_leaves.items[i];
        ref_register *r = &m->registers[leaf.result];
        r->mask = 0;
        for (size_t lane = 0; lane < m->live_count; lane++) {
            r->lanes[lane] = item_leaf_value(m, leaf.inst, lane);
            if (r->lanes[lane] != r->lanes[0])
                r->mask = SIZE_MAX;
        }
    }
}

void tw_ref_run_batch(ref_machine *m, uint64_t batch)
{
    const ref_launch *launch = m->launch;
    size_t width = m->program->width;
    if (!has_groups(m->program) && tw_ref_faulted_below(launch, batch * width))
        return;
    uint64_t left = launch->extent[0] * launch->extent[1] * launch->extent[2] - batch * width;
    m->batch = batch;
    m->live_count = left < width ? left : width;
    m->word_count = (m->live_count + 63) / 64;
    memset(m->live.words, 0xFF, m->word_count * sizeof *m->live.words);
    m->live.words[m->word_count - 1] >>= m->word_count * 64 - m->live_count;
    set_item_leaves(m);
    // A kernel may not rely on these zeros, but they make the oracle's answer the same on every run.
    memset(m->memory, 0, ref_memory_size(m->program, m->live_count));
    if (m->examiner)
        tw_ref_examine_batch(m);
    tw_ref_run_steps(m);
}
