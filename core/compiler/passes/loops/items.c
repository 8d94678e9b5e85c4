// Puts the code of one item into a gang: its ids, its private memory, and the ways in which it ends.
#include "compiler/passes/loops/loops.h"

enum { NEAR_OFFSET = 1 << 20 };

static uint32_t gang_items(const loops_items *items)
{
    return items->plan->layout.width * items->plan->layout.height;
}

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

void tw_loops_begin(loops_items *items, const tw_pipeline *p, const loops_plan *plan, uint32_t gangs, ir_visitor *visit)
{
    const ir_function *old = p->function;
    tw_ir_rewrite_begin(&items->r, p->context, old, p->level ? IR_FOLD_ALL : IR_FOLD_CONSTANTS, visit);
    ir_function *function = items->r.b.function;
    function->kernel.lanes = plan->lanes;
    items->plan = plan;
    items->granules = TW_NEW_ARRAY(items->r.arena, uint32_t, old->objects.count);
    if (gangs * gang_items(items) == 1)
        return;
    IR_WALK(inst, &old->body) {
        if (!ir_is(inst, IR_READS | IR_WRITES) || old->objects.items[inst->args[0]->imm].space != TW_SPACE_PRIVATE)
            continue;
        uint32_t *granule = &items->granules[inst->args[0]->imm], size = tw_ir_cell_size(inst->access.cell);
        *granule = size > *granule ? size : *granule;
    }
    for (size_t i = 0; i < old->objects.count; i++) {
        tw_object *object = &function->objects.items[i];
        if (items->granules[i]) {
            object->size = round_up(object->size, items->granules[i]) * gangs * gang_items(items);
            object->align = object->align > items->granules[i] ? object->align : items->granules[i];
        }
    }
}

void tw_loops_open_gang(loops_items *items, tw_gang_shape shape)
{
    ir_builder *b = &items->r.b;
    bool is_gang = items->plan->lanes > 1;
    items->gang = is_gang ? tw_ir_open(b, IR_GANG, tw_gang_shape_bits(shape)) : tw_ir_open(b, IR_BLOCK, 0);
    items->column = is_gang ? tw_ir_leaf(b, IR_GANG_ID, 0) : tw_ir_int(b, IR_I32, 0);
    items->row = shape.parts_y > 1 ? tw_ir_leaf(b, IR_GANG_ID, 1) : tw_ir_int(b, IR_I32, 0);
    items->slot =
        tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, items->row, items->plan->layout.width), items->column);
}

// The items' copies of an object are interleaved in granules, so that one index in all items is a vector access.
static ir_inst *access_private(loops_items *items, const ir_inst *old, uint32_t granule)
{
    ir_builder *b = &items->r.b;
    ir_inst *args[4] = {0}, model = *old;
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i] = tw_ir_mapped(&items->r, old->args[i]);
    int32_t count = (int32_t)gang_items(items), within = (int32_t)granule - 1, offset = old->access.offset;
    size_t granules = round_up(items->r.old->objects.items[old->args[0]->imm].size, granule) / granule;
    ir_inst *index = tw_ir_mapped(&items->r, old->args[1]), *own = tw_ir_resize(b, index->type, items->gang_number);
    own = tw_ir_binary_int(b, IR_MUL, own, (int64_t)granules * count);
    own = tw_ir_binary(b, IR_ADD, own, tw_ir_resize(b, index->type, items->slot));

    if (old->access.scale % granule == 0 && offset < NEAR_OFFSET && offset > -NEAR_OFFSET) {
        index = tw_ir_binary_int(b, IR_MUL, index, (int64_t)(old->access.scale / granule) * count);
        model.access.scale = granule;
        model.access.offset = (offset & ~within) * count + (offset & within);
    } else {
        ir_inst *bytes = tw_ir_binary_int(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, index, old->access.scale), offset);
        index = tw_ir_binary_int(b, IR_MUL, tw_ir_binary_int(b, IR_AND, bytes, ~within), count);
        index = tw_ir_binary(b, IR_ADD, index, tw_ir_binary_int(b, IR_AND, bytes, within));
        own = tw_ir_binary_int(b, IR_MUL, own, granule);
        model.access.scale = 1;
        model.access.offset = 0;
    }
    args[1] = tw_ir_binary(b, IR_ADD, index, own);
    model.args = args;
    return tw_ir_emit(b, &model);
}

// In a kernel with a group, a fault ends the thread's work, which keeps the masks full.
static void check(loops_items *items, const ir_inst *old)
{
    ir_builder *b = &items->r.b;
    if (!tw_open_report(&items->r, old, items->global))
        return;
    if (b->function->kernel.signature->has_group)
        tw_ir_return(b);
    else
        tw_ir_break(b, items->gang);
    tw_ir_close(b);
}

ir_inst *tw_loops_visit(ir_rewriter *r, const ir_inst *old)
{
    loops_items *items = (loops_items *)r;
    switch (old->op) {
    case IR_GLOBAL_ID: return items->global[old->imm];
    case IR_GROUP_ID: return items->group[old->imm];
    case IR_LOCAL_ID: return items->local[old->imm];
    case IR_LOCAL_INDEX: return items->local_index;
    case IR_RETURN: tw_ir_break(&r->b, items->gang); return NULL;
    case IR_CHECK: check(items, old); return NULL;
    case IR_REPORT:
    case IR_PRINT: tw_copy_record(r, old, items->global); return NULL;
    case IR_STORE:
        if (old->access.is_spare && items->plan->lanes == 1)
            return NULL;
        break;
    default: break;
    }
    uint32_t granule = ir_is(old, IR_READS | IR_WRITES) ? items->granules[old->args[0]->imm] : 0;
    return granule ? access_private(items, old, granule) : tw_ir_copy(r, old);
}
