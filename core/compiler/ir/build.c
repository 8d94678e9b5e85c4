// Appending instructions, with constant folding and the reuse of equal values.
#include "compiler/ir/build.h"

#include <string.h>

// Pure instructions by what they compute. Of equal ones it holds the latest, which is the only one that can be in
// scope.
struct ir_value_table {
    ir_inst **slots;
    size_t mask, count;
};

enum { FIRST_SLOTS = 128 };

ir_builder tw_ir_builder(ir_function *function, ir_folding folding)
{
    struct ir_value_table *values = TW_NEW(function->arena, struct ir_value_table);
    values->slots = TW_NEW_ARRAY(function->arena, ir_inst *, FIRST_SLOTS);
    values->mask = FIRST_SLOTS - 1;
    return (ir_builder){.function = function, .region = &function->body, .folding = folding, .values = values};
}

static uint64_t hash_value(const ir_inst *inst)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uint64_t)inst->op << 8 | inst->type) * odd;
    hash = (hash ^ inst->imm ^ inst->imm >> 32) * odd;
    for (unsigned i = 0; i < inst->arg_count; i++)
        hash = (hash ^ inst->args[i]->id) * odd;
    return hash >> 32;
}

static bool same_value(const ir_function *function, const ir_inst *a, const ir_inst *b)
{
    if (a->op != b->op || a->type != b->type || a->imm != b->imm || a->arg_count != b->arg_count)
        return false;
    for (unsigned i = 0; i < a->arg_count; i++)
        if (a->args[i] != b->args[i])
            return false;
    if (a->op == IR_PERMUTE)
        return memcmp(a->pattern, b->pattern, function->kernel.lanes) == 0;
    return a->op != IR_ARG || a->access.cell == b->access.cell;
}

static ir_inst **find_slot(const ir_builder *b, const ir_inst *model)
{
    struct ir_value_table *table = b->values;
    size_t at = hash_value(model) & table->mask;
    while (table->slots[at] && !same_value(b->function, table->slots[at], model))
        at = (at + 1) & table->mask;
    return &table->slots[at];
}

static void grow_table(ir_builder *b)
{
    struct ir_value_table *table = b->values;
    ir_inst **old = table->slots;
    size_t size = table->mask + 1;
    table->slots = TW_NEW_ARRAY(b->function->arena, ir_inst *, 4 * size);
    table->mask = 4 * size - 1;
    for (size_t i = 0; i < size; i++)
        if (old[i])
            *find_slot(b, old[i]) = old[i];
}

static ir_inst *allocate(ir_builder *b, const ir_inst *model)
{
    ir_function *function = b->function;
    size_t args_size = model->arg_count * sizeof(ir_inst *);
    ir_inst *inst = tw_arena_alloc(function->arena, 1, sizeof *inst + args_size);
    *inst = *model;
    inst->id = function->inst_count++;
    inst->args = (ir_inst **)(inst + 1);
    if (args_size)
        memcpy(inst->args, model->args, args_size);
    if (model->op == IR_PERMUTE)
        inst->pattern = tw_arena_copy(function->arena, model->pattern, function->kernel.lanes);
    inst->where = b->where;
    inst->prev = inst->next = NULL;
    inst->region = NULL;
    return inst;
}

static void link_before(ir_region *region, ir_inst *before, ir_inst *inst)
{
    inst->next = before;
    inst->prev = before ? before->prev : region->last;
    *(inst->prev ? &inst->prev->next : &region->first) = inst;
    *(before ? &before->prev : &region->last) = inst;
}

static ir_inst *append(ir_builder *b, const ir_inst *model)
{
    ir_inst *inst = allocate(b, model);
    if (ir_is(inst, IR_LEAF))
        return inst;
    inst->region = b->region;
    if (!tw_ir_ended(b))
        link_before(b->region, NULL, inst);
    return inst;
}

static ir_inst *append_once(ir_builder *b, const ir_inst *model)
{
    if (2 * b->values->count > b->values->mask)
        grow_table(b);
    ir_inst **slot = find_slot(b, model);
    if (*slot && (!(*slot)->region || tw_ir_region_within(b->region, (*slot)->region)))
        return *slot;
    b->values->count += !*slot;
    return *slot = append(b, model);
}

static ir_inst *fold_constants(ir_builder *b, const ir_inst *model)
{
    if (!model->arg_count || !ir_is(model, IR_ARITH) || model->op == IR_MATH)
        return NULL;
    if (model->op == IR_SELECT && model->arg_count == 3 && model->args[0]->op == IR_CONST)
        return model->args[model->args[0]->imm ? 1 : 2];
    uint64_t values[3] = {0};
    for (unsigned i = 0; i < model->arg_count; i++) {
        if (model->args[i]->op != IR_CONST)
            return NULL;
        values[i] = model->args[i]->imm;
    }
    return tw_ir_const(b, model->type, tw_ir_eval(model->op, model->type, model->args[0]->type, model->imm, values));
}

ir_inst *tw_ir_emit(ir_builder *b, const ir_inst *model)
{
    if (ir_is(model, IR_LEAF))
        return append_once(b, model);
    ir_inst *simpler = fold_constants(b, model);
    if (simpler)
        return simpler;
    ir_inst *args[16];
    if (b->folding == IR_FOLD_CONSTANTS || model->arg_count > TW_COUNT(args))
        return append(b, model);

    ir_inst copy = *model;
    for (unsigned i = 0; i < model->arg_count; i++)
        args[i] = model->args[i];
    copy.args = args;
    simpler = tw_ir_fold(b, &copy);
    if (simpler)
        return simpler;
    return ir_is(&copy, IR_PURE) ? append_once(b, &copy) : append(b, &copy);
}

ir_inst *tw_ir_const(ir_builder *b, ir_type type, uint64_t bits)
{
    uint64_t kept = type == IR_BOOL ? bits != 0 : ir_is_wide(type) ? bits : (uint32_t)bits;
    return append_once(b, &(ir_inst){.op = IR_CONST, .type = type, .imm = kept});
}

ir_inst *tw_ir_int(ir_builder *b, ir_type type, int64_t value)
{
    return tw_ir_const(b, type, (uint64_t)value);
}

ir_inst *tw_ir_float(ir_builder *b, ir_type type, double value)
{
    uint64_t bits[3] = {0};
    memcpy(bits, &value, sizeof value);
    return tw_ir_const(b, type, tw_ir_eval(IR_FCONV, type, IR_F64, 0, bits));
}

ir_inst *tw_ir_leaf(ir_builder *b, ir_op op, uint64_t imm)
{
    bool narrow = op == IR_LOCAL_ID || op == IR_LOCAL_INDEX || op == IR_THREAD_ID || op == IR_GANG_ID;
    return tw_ir_op(b, op, narrow ? IR_I32 : IR_I64, imm, 0, NULL);
}

ir_inst *tw_ir_arg(ir_builder *b, ir_cell cell, size_t offset)
{
    return tw_ir_emit(b, &(ir_inst){.op = IR_ARG, .type = tw_ir_cell_type(cell), .imm = offset, .access.cell = cell});
}

ir_inst *tw_ir_grid_size(ir_builder *b, int dimension)
{
    return tw_ir_arg(b, IR_CELL_I64, offsetof(tw_abi_header, size) + (size_t)dimension * sizeof(int64_t));
}

static ir_inst *arithmetic(ir_builder *b, ir_op op, ir_type type, uint16_t count, ir_inst **args)
{
    return tw_ir_emit(b,
                      &(ir_inst){.op = op, .type = type, .vector = args[0]->vector, .arg_count = count, .args = args});
}

ir_inst *tw_ir_unary(ir_builder *b, ir_op op, ir_inst *x)
{
    if (op == IR_SPLAT)
        return tw_ir_emit(b, &(ir_inst){.op = op, .type = x->type, .vector = true, .arg_count = 1, .args = &x});
    if (op == IR_MASK_BITS || op == IR_ADDRESS)
        return tw_ir_op(b, op, op == IR_ADDRESS ? IR_I64 : IR_I32, 0, 1, &x);
    return arithmetic(b, op, x->type, 1, &x);
}

ir_inst *tw_ir_binary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y)
{
    if (op == IR_EXTRACT)
        return tw_ir_op(b, op, x->type, 0, 2, (ir_inst *[]){x, y});
    return arithmetic(b, op, tw_ir_ops[op].flags & IR_COMPARES ? IR_BOOL : x->type, 2, (ir_inst *[]){x, y});
}

ir_inst *tw_ir_binary_int(ir_builder *b, ir_op op, ir_inst *x, int64_t y)
{
    bool takes_scalar = op == IR_SHL || op == IR_SHR || op == IR_SAR || op == IR_EXTRACT;
    ir_inst *constant = tw_ir_int(b, op == IR_EXTRACT ? IR_I32 : x->type, y);
    return tw_ir_binary(b, op, x, x->vector && !takes_scalar ? tw_ir_unary(b, IR_SPLAT, constant) : constant);
}

ir_inst *tw_ir_ternary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y, ir_inst *z)
{
    return arithmetic(b, op, z->type, 3, (ir_inst *[]){x, y, z});
}

ir_inst *tw_ir_convert(ir_builder *b, ir_op op, ir_type type, ir_inst *x)
{
    return arithmetic(b, op, type, 1, &x);
}

ir_inst *tw_ir_resize(ir_builder *b, ir_type type, ir_inst *x)
{
    return x->type == type ? x : tw_ir_convert(b, type == IR_I64 ? IR_SEXT : IR_TRUNC, type, x);
}

ir_inst *tw_ir_op(ir_builder *b, ir_op op, ir_type type, uint64_t imm, size_t count, ir_inst *const *args)
{
    return tw_ir_emit(
        b, &(ir_inst){.op = op, .type = type, .imm = imm, .arg_count = (uint16_t)count, .args = (ir_inst **)args});
}

ir_inst *tw_ir_load(ir_builder *b, ir_access access, ir_inst *object, ir_inst *index)
{
    ir_inst *args[] = {object, index};
    ir_type type = tw_ir_cell_type(access.cell);
    return tw_ir_emit(b, &(ir_inst){.op = IR_LOAD, .type = type, .arg_count = 2, .args = args, .access = access});
}

void tw_ir_store(ir_builder *b, ir_access access, ir_inst *object, ir_inst *index, ir_inst *value)
{
    ir_inst *args[] = {object, index, value};
    tw_ir_emit(b, &(ir_inst){.op = IR_STORE, .arg_count = 3, .args = args, .access = access});
}

uint32_t tw_ir_variable(ir_builder *b, ir_type type)
{
    return tw_ir_add_variable(b->function, (ir_variable){.type = type});
}

ir_inst *tw_ir_get(ir_builder *b, uint32_t variable)
{
    const ir_variable *v = &b->function->variables.items[variable];
    return append(b, &(ir_inst){.op = IR_GET, .type = v->type, .vector = v->vector, .imm = variable});
}

void tw_ir_set(ir_builder *b, uint32_t variable, ir_inst *value)
{
    append(b, &(ir_inst){.op = IR_SET, .imm = variable, .arg_count = 1, .args = &value});
}

void tw_ir_insert_set(ir_builder *b, ir_region *region, ir_inst *before, uint32_t variable, ir_inst *value)
{
    ir_inst *set = allocate(b, &(ir_inst){.op = IR_SET, .imm = variable, .arg_count = 1, .args = &value});
    set->region = region;
    const ir_inst *neighbour = before ? before : region->last;
    if (neighbour)
        set->where = neighbour->where;
    link_before(region, before, set);
}

static ir_region *new_region(ir_builder *b, ir_inst *owner)
{
    ir_region *region = TW_NEW(b->function->arena, ir_region);
    *region = (ir_region){.owner = owner, .depth = b->region->depth + 1};
    return region;
}

ir_inst *tw_ir_open(ir_builder *b, ir_op op, uint64_t imm)
{
    ir_inst *construct = append(b, &(ir_inst){.op = op, .imm = imm});
    b->region = construct->body = new_region(b, construct);
    construct->orelse = NULL;
    return construct;
}

ir_inst *tw_ir_open_if(ir_builder *b, ir_inst *condition)
{
    ir_inst *construct = append(b, &(ir_inst){.op = IR_IF, .arg_count = 1, .args = &condition});
    construct->orelse = new_region(b, construct);
    b->region = construct->body = new_region(b, construct);
    return construct;
}

void tw_ir_else(ir_builder *b)
{
    b->region = b->region->owner->orelse;
}

void tw_ir_close(ir_builder *b)
{
    b->region = b->region->owner->region;
}

void tw_ir_break(ir_builder *b, ir_inst *target)
{
    append(b, &(ir_inst){.op = IR_BREAK, .target = target});
}

void tw_ir_break_if(ir_builder *b, ir_inst *condition, ir_inst *target)
{
    if (condition->op == IR_CONST) {
        if (condition->imm)
            tw_ir_break(b, target);
        return;
    }
    tw_ir_open_if(b, condition);
    tw_ir_break(b, target);
    tw_ir_close(b);
}

void tw_ir_return(ir_builder *b)
{
    append(b, &(ir_inst){.op = IR_RETURN});
}

bool tw_ir_ended(const ir_builder *b)
{
    return b->region->last && ir_is(b->region->last, IR_ENDS);
}

ir_range tw_ir_open_range(ir_builder *b, ir_inst *from, ir_inst *to, int64_t step)
{
    ir_range range = {.variable = tw_ir_variable(b, from->type), .step = step};
    tw_ir_set(b, range.variable, from);
    ir_inst *loop = tw_ir_open(b, IR_LOOP, 1);
    range.value = tw_ir_get(b, range.variable);
    tw_ir_break_if(b, tw_ir_binary(b, IR_LE, to, range.value), loop);
    return range;
}

void tw_ir_close_range(ir_builder *b, ir_range range)
{
    if (!range.step)
        return;
    tw_ir_set(b, range.variable, tw_ir_binary_int(b, IR_ADD, range.value, range.step));
    tw_ir_close(b);
}
