// Finds the objects that each IR_OBJ value may name, and gives every access one constant object, by a chain of IFs
// where there are several. Objects that are still chosen at run time become IR_I32.
#include "compiler/passes/optimise/optimise.h"

// In rising order. Sets only grow, and those of equal values share their items.
typedef struct {
    const uint32_t *items;
    size_t count;
} object_set;

typedef struct {
    ir_rewriter r;
    tw_arena *arena;
    const ir_function *function;
    uint32_t *indices;     // 0, 1, 2, ..., for the sets of one object
    object_set *values;    // by id
    object_set *variables; // by variable
    object_set *contents;  // by object: what is stored in it
    bool grew;
} resolver;

static object_set only(const resolver *s, uint64_t object)
{
    return (object_set){&s->indices[object], 1};
}

static object_set objects_of(const resolver *s, const ir_inst *value)
{
    return value->op == IR_CONST ? only(s, value->imm) : s->values[value->id];
}

// Returns the size of the union, and writes it to `out` unless that is NULL.
static size_t unite(uint32_t *out, object_set a, object_set b)
{
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a.count || j < b.count; count++) {
        uint32_t least = j == b.count || (i < a.count && a.items[i] < b.items[j]) ? a.items[i] : b.items[j];
        i += i < a.count && a.items[i] == least;
        j += j < b.count && b.items[j] == least;
        if (out)
            out[count] = least;
    }
    return count;
}

static void include(resolver *s, object_set *set, object_set more)
{
    size_t count = set->items == more.items ? set->count : unite(NULL, *set, more);
    if (count == set->count)
        return;
    s->grew = true;
    if (count == more.count) {
        *set = more;
        return;
    }
    uint32_t *items = TW_NEW_ARRAY(s->arena, uint32_t, count);
    unite(items, *set, more);
    *set = (object_set){items, count};
}

static void propagate(resolver *s, const ir_inst *inst)
{
    object_set *result = &s->values[inst->id];
    if (inst->op == IR_SET && inst->args[0]->type == IR_OBJ) {
        include(s, &s->variables[inst->imm], objects_of(s, inst->args[0]));
    } else if (inst->op == IR_STORE && inst->access.cell == IR_CELL_OBJ) {
        object_set holders = objects_of(s, inst->args[0]);
        for (size_t i = 0; i < holders.count; i++)
            include(s, &s->contents[holders.items[i]], objects_of(s, inst->args[2]));
    } else if (inst->type != IR_OBJ) {
        return;
    } else if (inst->op == IR_GET) {
        include(s, result, s->variables[inst->imm]);
    } else if (inst->op == IR_SELECT) {
        include(s, result, objects_of(s, inst->args[1]));
        include(s, result, objects_of(s, inst->args[2]));
    } else {
        object_set from = objects_of(s, inst->args[0]);
        for (size_t i = 0; i < from.count; i++) {
            uint32_t object = from.items[i];
            include(s, result,
                    inst->op == IR_SHADOW ? only(s, s->function->objects.items[object].shadow) : s->contents[object]);
        }
    }
}

static void find_sets(resolver *s)
{
    const ir_function *function = s->function;
    s->indices = TW_NEW_ARRAY(s->arena, uint32_t, function->objects.count);
    s->values = TW_NEW_ARRAY(s->arena, object_set, function->inst_count);
    s->variables = TW_NEW_ARRAY(s->arena, object_set, function->variables.count);
    s->contents = TW_NEW_ARRAY(s->arena, object_set, function->objects.count);
    for (uint32_t object = 0; object < function->objects.count; object++) {
        s->indices[object] = object;
        s->contents[object] = only(s, IR_NULL_OBJECT);
    }
    do {
        s->grew = false;
        IR_WALK(inst, &function->body)
            propagate(s, inst);
    } while (s->grew);
}

static ir_inst *names(resolver *s, const ir_inst *old, uint32_t object)
{
    return tw_ir_binary_int(&s->r.b, IR_EQ, tw_ir_mapped(&s->r, old), object);
}

static ir_inst *property_of(resolver *s, ir_op op, uint32_t index)
{
    const tw_object *object = &s->function->objects.items[index];
    if (op == IR_SHADOW)
        return tw_ir_const(&s->r.b, IR_I32, object->shadow);
    if (object->space != TW_SPACE_GLOBAL)
        return tw_ir_const(&s->r.b, IR_I64, tw_ir_object_address(index));
    size_t view = s->function->kernel.signature->params[object->param].offset;
    return tw_ir_arg(&s->r.b, IR_CELL_I64, view + offsetof(tw_abi_view, address));
}

static ir_inst *resolve_property(resolver *s, const ir_inst *old)
{
    object_set set = objects_of(s, old->args[0]);
    ir_inst *value = property_of(s, old->op, set.count ? set.items[0] : IR_NULL_OBJECT);
    for (size_t i = 1; i < set.count; i++) {
        ir_inst *chosen = names(s, old->args[0], set.items[i]);
        value = tw_ir_ternary(&s->r.b, IR_SELECT, chosen, property_of(s, old->op, set.items[i]), value);
    }
    return value;
}

// No other item can see a private object, and no target has atomics for one.
static ir_inst *plain_atomic(ir_builder *b, const ir_inst *atomic)
{
    ir_inst **args = atomic->args, *value = args[2];
    ir_inst *before = tw_ir_load(b, atomic->access, args[0], args[1]);
    ir_combine combine = (ir_combine)atomic->imm;
    if (combine == IR_COMBINE_CAS) {
        ir_inst *found = before, *expected = args[3];
        if (ir_is_float(found->type)) {
            ir_type bits = ir_is_wide(found->type) ? IR_I64 : IR_I32;
            found = tw_ir_convert(b, IR_BITCAST, bits, found);
            expected = tw_ir_convert(b, IR_BITCAST, bits, expected);
        }
        value = tw_ir_ternary(b, IR_SELECT, tw_ir_binary(b, IR_EQ, found, expected), value, before);
    } else if (combine < IR_COMBINE_EXCHANGE) {
        value = tw_ir_binary(b, tw_ir_combine_op(combine), before, value);
    }
    if (combine != IR_COMBINE_LOAD)
        tw_ir_store(b, atomic->access, args[0], args[1], value);
    return before;
}

static ir_inst *access_one(resolver *s, const ir_inst *old, uint32_t object)
{
    ir_builder *b = &s->r.b;
    ir_inst *args[4] = {tw_ir_const(b, IR_OBJ, object)}, model = *old;
    for (unsigned i = 1; i < old->arg_count; i++)
        args[i] = tw_ir_mapped(&s->r, old->args[i]);
    model.args = args;
    if (model.type == IR_OBJ)
        model.type = IR_I32;
    if (model.access.cell == IR_CELL_OBJ)
        model.access.cell = IR_CELL_I32;
    tw_space space = s->function->objects.items[object].space;
    if (old->op != IR_ATOMIC || space == TW_SPACE_GLOBAL || space == TW_SPACE_SHARED)
        return tw_ir_emit(b, &model);
    return plain_atomic(b, &model);
}

// The others are behind a check that fails.
static bool can_reach(const resolver *s, const ir_inst *access, uint32_t object)
{
    tw_space space = s->function->objects.items[object].space;
    bool writes = access->op == IR_STORE || (access->op == IR_ATOMIC && access->imm != IR_COMBINE_LOAD);
    return space != TW_SPACE_NULL && !(writes && (space == TW_SPACE_ARGS || space == TW_SPACE_TABLE));
}

static ir_inst *resolve_access(resolver *s, const ir_inst *old)
{
    ir_builder *b = &s->r.b;
    object_set set = objects_of(s, old->args[0]);
    size_t reached = 0;
    uint32_t last = IR_NULL_OBJECT;
    for (size_t i = 0; i < set.count; i++) {
        if (can_reach(s, old, set.items[i])) {
            last = set.items[i];
            reached++;
        }
    }
    if (reached == 1)
        return access_one(s, old, last);
    ir_type type = old->type == IR_OBJ ? IR_I32 : old->type;
    if (reached == 0)
        return type == IR_VOID ? NULL : tw_ir_const(b, type, 0);

    uint32_t result = type == IR_VOID ? 0 : tw_ir_variable(b, type);
    ir_inst *block = tw_ir_open(b, IR_BLOCK, 0);
    for (size_t i = 0; i < set.count; i++) {
        uint32_t object = set.items[i];
        if (!can_reach(s, old, object))
            continue;
        if (object != last)
            tw_ir_open_if(b, names(s, old->args[0], object));
        ir_inst *value = access_one(s, old, object);
        if (type != IR_VOID)
            tw_ir_set(b, result, value);
        if (object != last) {
            tw_ir_break(b, block);
            tw_ir_close(b);
        }
    }
    tw_ir_close(b);
    return type == IR_VOID ? NULL : tw_ir_get(b, result);
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    resolver *s = (resolver *)r;
    if (ir_is(old, IR_READS | IR_WRITES))
        return resolve_access(s, old);
    if (old->op == IR_SHADOW || old->op == IR_ADDRESS)
        return resolve_property(s, old);
    if (old->type != IR_OBJ)
        return tw_ir_copy(r, old);
    object_set set = objects_of(s, old);
    if (set.count == 1)
        return tw_ir_const(&r->b, IR_I32, set.items[0]);
    if (old->op == IR_GET)
        return tw_ir_get(&r->b, (uint32_t)old->imm);
    ir_inst *condition = tw_ir_mapped(r, old->args[0]), *chosen = tw_ir_mapped(r, old->args[1]);
    return tw_ir_ternary(&r->b, IR_SELECT, condition, chosen, tw_ir_mapped(r, old->args[2]));
}

ir_function *tw_pass_resolve_objects(const tw_pipeline *p)
{
    resolver s = {.arena = tw_arena_new(p->context), .function = p->function};
    find_sets(&s);
    tw_ir_rewrite_begin(&s.r, p->context, p->function, pipeline_folding(p), visit);
    ir_function *function = s.r.b.function;
    for (size_t i = 0; i < function->variables.count; i++)
        if (function->variables.items[i].type == IR_OBJ)
            function->variables.items[i].type = IR_I32;
    tw_ir_rewrite_region(&s.r, &p->function->body);
    tw_arena_free(s.arena);
    return tw_ir_rewrite_end(&s.r);
}
