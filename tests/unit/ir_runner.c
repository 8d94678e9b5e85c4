// A small interpreter of scalar IR.
#include "ir_runner.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 3000 };

typedef struct {
    const ir_function *function;
    const char *args;
    const ir_memory *views;
    const int64_t *item;
    uint64_t *values, *variables;
    char **private_memory;
    const ir_inst *leaving; // the BREAK, RETURN or failure that is under way
    int rounds;
    ir_run run;
} runner;

static uint64_t in_type(ir_type type, uint64_t bits)
{
    return ir_is_wide(type) ? bits : (uint32_t)bits;
}

static uint64_t value_of(const runner *r, const ir_inst *value)
{
    const uint32_t *group = r->function->kernel.group;
    const int64_t *item = r->item;
    switch (value->op) {
    case IR_CONST: return value->imm;
    case IR_ARG: return in_type(value->type, tw_ir_cell_read(value->access.cell, r->args + value->imm));
    case IR_GLOBAL_ID: return (uint64_t)item[value->imm];
    case IR_GROUP_ID: return (uint64_t)(item[value->imm] / group[value->imm]);
    case IR_LOCAL_ID: return (uint64_t)(item[value->imm] % group[value->imm]);
    case IR_LOCAL_INDEX:
        return (uint64_t)(item[0] % group[0] + group[0] * (item[1] % group[1] + group[1] * (item[2] % group[2])));
    default: return r->values[value->id];
    }
}

static ir_memory memory_of(runner *r, uint64_t index)
{
    const tw_object *object = &r->function->objects.items[index];
    if (object->space == TW_SPACE_GLOBAL)
        return r->views[object->param];
    if (object->space == TW_SPACE_ARGS || object->space == TW_SPACE_TABLE)
        return (ir_memory){(char *)(object->data ? object->data : r->args), 0, (int64_t)object->size};
    if (!r->private_memory[index])
        r->private_memory[index] = calloc(object->size + 1, 1);
    return (ir_memory){r->private_memory[index], 0, (int64_t)object->size};
}

static uint64_t access_memory(runner *r, const ir_inst *inst)
{
    ir_memory memory = memory_of(r, value_of(r, inst->args[0]));
    uint64_t index = value_of(r, inst->args[1]);
    if (inst->args[1]->type == IR_I32)
        index = (uint64_t)(int64_t)(int32_t)index;
    int64_t at = (int64_t)(index * inst->access.scale + (uint64_t)(int64_t)inst->access.offset);
    uint32_t size = tw_ir_cell_size(inst->access.cell);
    if (at < memory.low || at > memory.high - size) {
        r->run = (ir_run){.outcome = RUN_STRAYED, .index = at};
        r->leaving = inst;
        return 0;
    }
    if (inst->op == IR_LOAD)
        return in_type(inst->type, tw_ir_cell_read(inst->access.cell, memory.start + at));
    uint64_t bits = value_of(r, inst->args[2]);
    memcpy(memory.start + at, &bits, size);
    return 0;
}

static uint64_t address_of(const runner *r, uint64_t index)
{
    const tw_object *object = &r->function->objects.items[index];
    if (object->space != TW_SPACE_GLOBAL)
        return tw_ir_object_address((uint32_t)index);
    return ((const tw_abi_view *)(r->args + r->function->kernel.signature->params[object->param].offset))->address;
}

static void run_region(runner *r, const ir_region *region);

static void run_construct(runner *r, const ir_inst *construct)
{
    bool takes_else = construct->op == IR_IF && !value_of(r, construct->args[0]);
    do {
        run_region(r, takes_else ? construct->orelse : construct->body);
        if (construct->op == IR_LOOP && !r->leaving && ++r->rounds > MAX_ROUNDS) {
            r->run.outcome = RUN_TOO_LONG;
            r->leaving = construct;
        }
    } while (construct->op == IR_LOOP && !r->leaving);
    if (r->leaving && r->leaving->op == IR_BREAK && r->leaving->target == construct)
        r->leaving = NULL;
}

static uint64_t run_inst(runner *r, const ir_inst *inst)
{
    uint64_t x[4] = {0};
    for (unsigned i = 0; i < inst->arg_count && i < TW_COUNT(x); i++)
        x[i] = value_of(r, inst->args[i]);
    if (ir_is(inst, IR_ARITH))
        return tw_ir_eval(inst->op, inst->type, inst->args[0]->type, inst->imm, x);
    switch (inst->op) {
    case IR_LOAD:
    case IR_STORE: return access_memory(r, inst);
    case IR_SHADOW: return r->function->objects.items[x[0]].shadow;
    case IR_ADDRESS: return address_of(r, x[0]);
    case IR_GET: return r->variables[inst->imm];
    case IR_SET: r->variables[inst->imm] = x[0]; break;
    case IR_SHOW: break;
    case IR_BLOCK:
    case IR_LOOP:
    case IR_IF: run_construct(r, inst); break;
    case IR_BREAK:
    case IR_RETURN: r->leaving = inst; break;
    case IR_CHECK:
        if (!x[0]) {
            r->run = (ir_run){RUN_FAULTED, inst->imm, x[3], (int64_t)x[1], (int64_t)x[2]};
            r->leaving = inst;
        }
        break;
    default: cr_assert_fail("cannot run %s", tw_ir_ops[inst->op].name);
    }
    return 0;
}

static void run_region(runner *r, const ir_region *region)
{
    for (const ir_inst *inst = region->first; inst && !r->leaving; inst = inst->next)
        r->values[inst->id] = run_inst(r, inst);
}

ir_run ir_run_item(const ir_function *function, const void *args, const ir_memory *views, const int64_t item[3])
{
    uint64_t *values = calloc(function->inst_count + function->variables.count + 1, sizeof *values);
    char **private_memory = calloc(function->objects.count, sizeof *private_memory);
    if (!values || !private_memory)
        abort();
    runner r = {function, args, views, item, values, values + function->inst_count, private_memory, NULL, 0, {0}};
    run_region(&r, &function->body);
    for (size_t i = 0; i < function->objects.count; i++)
        free(private_memory[i]);
    free(private_memory);
    free(values);
    return r.run;
}
