// Which views must be dense: those that a pointer may name where it is cast, or given to memcpy or memset.
// It follows objects through the finished function, without regard to the order of its instructions.
#include "compiler/front/lower/lower.h"

// Each round carries a view once more around the loops. Past this many, any view may be anywhere.
enum { MAX_ROUNDS = 8 };

// Sets of views, a bit for each parameter.
typedef struct {
    const ir_function *function;
    uint32_t *in_values, *in_variables;
    uint32_t *in_shadows, in_any_shadow, in_unknown_shadow;
    bool grew;
} flow;

static uint32_t views_of(const flow *f, const ir_inst *object)
{
    if (object->op != IR_CONST)
        return f->in_values[object->id];
    const tw_object *known = &f->function->objects.items[object->imm];
    return known->space == TW_SPACE_GLOBAL ? (uint32_t)1 << known->param : 0;
}

static void add_views(flow *f, uint32_t *set, uint32_t views)
{
    f->grew |= (views & ~*set) != 0;
    *set |= views;
}

static void follow(flow *f, const ir_inst *inst)
{
    if (inst->op == IR_SET && inst->args[0]->type == IR_OBJ) {
        add_views(f, &f->in_variables[inst->imm], views_of(f, inst->args[0]));
    } else if (inst->op == IR_STORE && inst->access.cell == IR_CELL_OBJ) {
        const ir_inst *shadow = inst->args[0];
        uint32_t views = views_of(f, inst->args[2]);
        add_views(f, shadow->op == IR_CONST ? &f->in_shadows[shadow->imm] : &f->in_unknown_shadow, views);
        add_views(f, &f->in_any_shadow, views);
    } else if (inst->op == IR_GET && inst->type == IR_OBJ) {
        f->in_values[inst->id] = f->in_variables[inst->imm];
    } else if (inst->op == IR_LOAD && inst->type == IR_OBJ) {
        const ir_inst *shadow = inst->args[0];
        f->in_values[inst->id] =
            shadow->op == IR_CONST ? f->in_shadows[shadow->imm] | f->in_unknown_shadow : f->in_any_shadow;
    }
}

static bool settle(flow *f, tw_arena *arena)
{
    const ir_function *function = f->function;
    f->in_values = TW_NEW_ARRAY(arena, uint32_t, function->inst_count);
    f->in_variables = TW_NEW_ARRAY(arena, uint32_t, function->variables.count);
    f->in_shadows = TW_NEW_ARRAY(arena, uint32_t, function->objects.count);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        f->grew = false;
        IR_WALK(inst, &function->body)
            follow(f, inst);
        if (!f->grew)
            return true;
    }
    return false;
}

static uint32_t all_views(const tw_signature *signature)
{
    uint32_t views = 0;
    for (size_t i = 0; i < signature->param_count; i++)
        views |= (uint32_t)(signature->params[i].rank > 0) << i;
    return views;
}

uint32_t tw_lower_dense_views(lowerer *l)
{
    flow f = {.function = l->function};
    uint32_t views = 0;
    for (size_t i = 0; i < l->dense.count; i++) {
        if (l->dense.items[i]->op != IR_CONST && !f.in_values && !settle(&f, l->scratch))
            return all_views(l->function->kernel.signature);
        views |= views_of(&f, l->dense.items[i]);
    }
    return views;
}
