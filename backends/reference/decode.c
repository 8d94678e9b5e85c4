// Flattens the IR into steps, and gives each value a register that is used again once the value is dead.
#include "backends/reference/program.h"

#include "compiler/stages.h"

#include <stdalign.h>

enum { MAX_BATCH = 256, BATCH_PRIVATE_BYTES = 1 << 20, LAUNCH_LEAF = 1 << 30 };

typedef struct {
    uint32_t result;
    bool has_register;
    uint32_t uses;
    const ir_inst *last_user;                // in the value's own region: the user, or the construct that holds it
    uint32_t load_step;                      // of a LOAD
    const ir_inst *first_dying, *next_dying; // a list of the values whose last user this is
} value_info;

typedef struct {
    ref_program *program;
    tw_arena *arena;
    value_info *values;
    TW_LIST(uint32_t) free_registers;
} decoder;

static void find_last_users(decoder *d, const ir_function *function)
{
    IR_WALK(inst, &function->body) {
        d->values[inst->id].last_user = inst;
        for (unsigned i = 0; i < inst->arg_count; i++) {
            const ir_inst *operand = inst->args[i], *user = inst;
            while (operand->region && user->region != operand->region)
                user = user->region->owner;
            d->values[operand->id].last_user = user;
            d->values[operand->id].uses++;
        }
    }
    IR_WALK(inst, &function->body) {
        value_info *value = &d->values[inst->id], *user = &d->values[value->last_user->id];
        if (inst->type != IR_VOID) {
            value->next_dying = user->first_dying;
            user->first_dying = inst;
        }
    }
}

// Launch leaves are marked until the number of wide registers, which they follow, is known.
static uint32_t register_of(decoder *d, const ir_inst *inst)
{
    ref_program *program = d->program;
    value_info *value = &d->values[inst->id];
    if (value->has_register)
        return value->result;
    value->has_register = true;
    if (inst->op == IR_CONST || inst->op == IR_ARG) {
        value->result = LAUNCH_LEAF + (uint32_t)program->launch_leaves.count;
        TW_PUSH(program->context->arena, program->launch_leaves, (ref_leaf){inst, value->result});
    } else if (ir_is(inst, IR_LEAF)) {
        value->result = program->wide_registers++;
        TW_PUSH(program->context->arena, program->item_leaves, (ref_leaf){inst, value->result});
    } else {
        value->result =
            d->free_registers.count ? d->free_registers.items[--d->free_registers.count] : program->wide_registers++;
    }
    return value->result;
}

static uint32_t add_step(decoder *d, ref_step step)
{
    TW_PUSH(d->program->context->arena, d->program->steps, step);
    return (uint32_t)d->program->steps.count - 1;
}

// Finds store(p, load(p) & constant | bits), which does not depend on the bits that it keeps having been written.
static void note_merge(decoder *d, const ir_inst *store)
{
    const ir_inst *merged = store->args[2];
    for (unsigned i = 0; merged->op == IR_OR && i < 2; i++) {
        const ir_inst *kept = merged->args[i];
        if (kept->op != IR_AND || kept->args[1]->op != IR_CONST)
            continue;
        const ir_inst *load = kept->args[0];
        if (load->op == IR_LOAD && d->values[load->id].uses == 1 && load->args[0] == store->args[0] &&
            load->args[1] == store->args[1])
            d->program->steps.items[d->values[load->id].load_step].only_merged = true;
    }
}

static bool is_copy(const decoder *d, const ir_inst *store)
{
    const ir_inst *object = store->args[0], *value = store->args[2];
    return object->op == IR_CONST && d->program->plan->objects[object->imm].space != TW_SPACE_GLOBAL &&
           value->op == IR_LOAD && d->values[value->id].uses == 1 &&
           tw_ir_cell_size(value->access.cell) == tw_ir_cell_size(store->access.cell);
}

static uint32_t add_instruction(decoder *d, const ir_inst *inst)
{
    uint32_t *operands = TW_NEW_ARRAY(d->program->context->arena, uint32_t, inst->arg_count);
    for (unsigned i = 0; i < inst->arg_count; i++)
        operands[i] = register_of(d, inst->args[i]);
    uint32_t result = inst->type == IR_VOID ? 0 : register_of(d, inst);
    if (inst->op == IR_STORE)
        note_merge(d, inst);
    bool copies = inst->op == IR_STORE && is_copy(d, inst);
    if (copies)
        d->program->steps.items[d->values[inst->args[2]->id].load_step].only_copies = true;
    return d->values[inst->id].load_step =
               add_step(d, (ref_step){.inst = inst, .operands = operands, .result = result, .only_copies = copies});
}

static void decode_region(decoder *d, const ir_region *region);

static void decode_construct(decoder *d, const ir_inst *inst, uint32_t opening)
{
    decode_region(d, inst->body);
    if (inst->op == IR_LOOP) {
        add_step(d, (ref_step){STEP_REPEAT, inst, .jump = opening + 1});
        return;
    }
    if (inst->op == IR_IF) {
        uint32_t middle = add_step(d, (ref_step){STEP_ELSE, .inst = inst});
        decode_region(d, inst->orelse);
        d->program->steps.items[opening].jump = middle;
        d->program->steps.items[middle].jump = (uint32_t)d->program->steps.count;
    }
    add_step(d, (ref_step){STEP_CLOSE, .inst = inst});
}

// Until the region's end is known, the steps that may need it are chained through `region_end`.
static void decode_region(decoder *d, const ir_region *region)
{
    ref_program *program = d->program;
    if (region->depth > program->depth)
        program->depth = region->depth;
    uint32_t chain = UINT32_MAX;
    IR_EACH(inst, region) {
        uint32_t step = add_instruction(d, inst);
        if (ir_is(inst, IR_NESTS))
            decode_construct(d, inst, step);
        program->steps.items[program->steps.count - 1].region_end = chain;
        chain = (uint32_t)program->steps.count - 1;
        for (const ir_inst *dead = d->values[inst->id].first_dying; dead; dead = d->values[dead->id].next_dying)
            TW_PUSH(d->arena, d->free_registers, d->values[dead->id].result);
    }
    while (chain != UINT32_MAX) {
        ref_step *step = &program->steps.items[chain];
        chain = step->region_end;
        step->region_end = (uint32_t)program->steps.count;
    }
}

static void number_launch_leaves(ref_program *program)
{
    uint32_t shift = LAUNCH_LEAF - program->wide_registers;
    for (size_t i = 0; i < program->launch_leaves.count; i++)
        program->launch_leaves.items[i].result -= shift;
    for (size_t i = 0; i < program->steps.count; i++) {
        const ref_step *step = &program->steps.items[i];
        for (unsigned j = 0; step->kind == STEP_INSTRUCTION && j < step->inst->arg_count; j++)
            if (step->operands[j] >= LAUNCH_LEAF)
                step->operands[j] -= shift;
    }
}

static void place_objects(ref_program *program)
{
    const tw_plan_info *plan = program->plan;
    program->placements = TW_NEW_ARRAY(program->context->arena, ref_placement, plan->object_count);
    for (size_t i = 0; i < plan->object_count; i++) {
        const tw_object *object = &plan->objects[i];
        program->placements[object->shadow].is_shadow = true;
        if (object->space != TW_SPACE_SHARED && object->space != TW_SPACE_PRIVATE)
            continue;
        size_t *used = object->space == TW_SPACE_SHARED ? &program->shared_size : &program->private_size;
        program->placements[i].offset = *used;
        *used += (object->size + alignof(uint64_t) - 1) & ~(alignof(uint64_t) - 1);
    }
}

static uint32_t batch_width(const ref_program *program)
{
    const tw_plan_info *plan = program->plan;
    if (plan->signature->has_group)
        return plan->group[0] * plan->group[1] * plan->group[2];
    uint32_t width = MAX_BATCH;
    while (width > 1 && width * program->private_size > BATCH_PRIVATE_BYTES)
        width /= 2;
    return width;
}

static void decode(tw_context *context, void *data)
{
    ref_program **result = data, *program = tw_arena_copy(context->arena, *result, sizeof *program);
    const ir_function *function = program->plan->literal;
    program->context = context;
    decoder d = {.program = program, .arena = tw_arena_new(context)};
    d.values = TW_NEW_ARRAY(d.arena, value_info, function->inst_count);
    program->wide_registers = (uint32_t)function->variables.count;
    find_last_users(&d, function);
    decode_region(&d, &function->body);
    tw_arena_free(d.arena);
    number_launch_leaves(program);
    place_objects(program);
    program->width = batch_width(program);
    *result = program;
}

ref_program *tw_ref_decode(const tw_plan_info *plan, tw_problem *problem)
{
    ref_program *program = &(ref_program){.plan = plan};
    return tw_stage_run(decode, &program, problem) ? program : NULL;
}
