// Takes out what no effect depends on. It marks what is needed, starting from the effects, and removes the rest.
#include "compiler/passes/optimise/optimise.h"

// Instructions that are needed only if something else is: the SETs of a variable, the BREAKs of a construct, and the
// stores to a private or group object. Each kind is a set of chains through `next_waiting`.
typedef struct {
    tw_arena *arena;
    const ir_function *function;
    bool *needed;                 // by id
    const ir_inst **next_waiting; // by id
    const ir_inst **sets;         // by variable
    const ir_inst **breaks;       // by id
    const ir_inst **stores;       // by object
    TW_LIST(const ir_inst *) work;
} marker;

static void need(marker *m, const ir_inst *inst)
{
    if (!m->needed[inst->id] && inst->region) {
        m->needed[inst->id] = true;
        TW_PUSH(m->arena, m->work, inst);
    }
}

static void need_chain(marker *m, const ir_inst **chain)
{
    for (const ir_inst *inst = *chain; inst; inst = m->next_waiting[inst->id])
        need(m, inst);
    *chain = NULL;
}

static const ir_inst **chain_for(const marker *m, const ir_inst *inst)
{
    if (inst->op == IR_SET)
        return &m->sets[inst->imm];
    if (inst->op == IR_BREAK)
        return &m->breaks[inst->target->id];
    if (!ir_is(inst, IR_WRITES) || inst->op == IR_ATOMIC || inst->args[0]->op != IR_CONST)
        return NULL;
    tw_space space = accessed_object(m->function, inst)->space;
    return space == TW_SPACE_PRIVATE || space == TW_SPACE_SHARED ? &m->stores[inst->args[0]->imm] : NULL;
}

static void need_stores(marker *m, const ir_inst *object)
{
    if (object->op == IR_CONST) {
        need_chain(m, &m->stores[object->imm]);
    } else {
        for (size_t i = 0; i < m->function->objects.count; i++)
            need_chain(m, &m->stores[i]);
    }
}

static void mark(marker *m)
{
    IR_WALK(inst, &m->function->body) {
        const ir_inst **chain = chain_for(m, inst);
        if (chain) {
            m->next_waiting[inst->id] = *chain;
            *chain = inst;
        } else if (ir_is(inst, IR_EFFECT) && !ir_is(inst, IR_NESTS)) {
            need(m, inst);
        }
    }
    // What follows a loop without an exit may rely on never being reached.
    IR_WALK(inst, &m->function->body)
        if (inst->op == IR_LOOP && !m->breaks[inst->id])
            need(m, inst);
    while (m->work.count) {
        const ir_inst *inst = m->work.items[--m->work.count];
        for (unsigned i = 0; i < inst->arg_count; i++)
            need(m, inst->args[i]);
        if (inst->region->owner)
            need(m, inst->region->owner);
        if (inst->op == IR_GET)
            need_chain(m, &m->sets[inst->imm]);
        else if (ir_is(inst, IR_NESTS))
            need_chain(m, &m->breaks[inst->id]);
        else if (ir_is(inst, IR_READS))
            need_stores(m, inst->args[0]);
    }
}

static void sweep(const marker *m, ir_region *region)
{
    IR_EACH(inst, region) {
        if (!m->needed[inst->id]) {
            tw_ir_remove(inst);
        } else if (ir_is(inst, IR_NESTS)) {
            sweep(m, inst->body);
            if (inst->orelse)
                sweep(m, inst->orelse);
        }
    }
}

static void renumber_variables(tw_arena *arena, ir_function *function)
{
    size_t count = function->variables.count;
    const ir_variable *old = tw_arena_copy(arena, function->variables.items, count * sizeof *old);
    uint32_t *numbers = TW_NEW_ARRAY(arena, uint32_t, count); // 1 + the new one
    function->variables.count = 0;
    IR_WALK(inst, &function->body) {
        if (inst->op != IR_GET && inst->op != IR_SET)
            continue;
        if (!numbers[inst->imm])
            numbers[inst->imm] = 1 + tw_ir_add_variable(function, old[inst->imm]);
        inst->imm = numbers[inst->imm] - 1;
    }
}

void tw_remove_dead(ir_function *function)
{
    tw_arena *arena = tw_arena_new(tw_arena_context(function->arena));
    marker m = {.arena = arena,
                .function = function,
                .needed = TW_NEW_ARRAY(arena, bool, function->inst_count),
                .next_waiting = TW_NEW_ARRAY(arena, const ir_inst *, function->inst_count),
                .sets = TW_NEW_ARRAY(arena, const ir_inst *, function->variables.count),
                .breaks = TW_NEW_ARRAY(arena, const ir_inst *, function->inst_count),
                .stores = TW_NEW_ARRAY(arena, const ir_inst *, function->objects.count)};
    mark(&m);
    sweep(&m, &function->body);
    renumber_variables(arena, function);
    tw_arena_free(arena);
}
