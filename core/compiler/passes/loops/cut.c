// A kernel with a group: runs its spine once for each group, and each segment as a loop over the group's gangs.
// What one segment hands to another waits in the thread's scratch memory.
#include "compiler/passes/loops/loops.h"
#include "compiler/passes/loops/segments.h"

typedef struct {
    loops_items items;
    const tw_variances *variances;
    const segment_place *places;
    uint32_t count, gangs;     // of a group
    uint32_t *value_stores;    // by old id: the object that keeps it, or 0
    uint32_t *variable_stores; // by old variable, likewise
    uint32_t *made_in;         // by old id: the pass over gangs in which its new value is in scope
    uint32_t pass;
    ir_inst *group; // the construct that a group leaves when it returns
} cutter;

// Where a value is kept: a cell for each item, or where that is enough, one for each row, each gang or the group.
typedef struct {
    uint32_t *object;
    tw_variance variance;
    ir_type type;
} store;

static store store_of_variable(cutter *c, uint64_t variable)
{
    return (store){&c->variable_stores[variable], tw_variance_of_variable(c->variances, variable),
                   c->items.r.old->variables.items[variable].type};
}

static store store_of(cutter *c, const ir_inst *old)
{
    if (c->places[old->id].home == HOME_VARIABLE)
        return store_of_variable(c, old->imm);
    return (store){&c->value_stores[old->id], tw_variance_of(c->variances, old), old->type};
}

// A bool is as wide as a mask's lane.
static ir_access store_access(store s)
{
    ir_cell cell = s.type == IR_BOOL ? IR_CELL_I32 : tw_ir_type_cell(s.type);
    return (ir_access){.cell = cell, .scale = tw_ir_cell_size(cell)};
}

static uint32_t cells_a_gang(const cutter *c, store s)
{
    const tw_gang_layout *layout = &c->items.plan->layout;
    return (s.variance.kind == TW_STRIDE_EXACT ? 1 : layout->width) *
           (s.variance.axes & TW_AXIS_Y ? layout->height : 1);
}

static ir_inst *store_object(cutter *c, store s)
{
    ir_builder *b = &c->items.r.b;
    size_t size = store_access(s).scale, cells = s.variance.axes ? cells_a_gang(c, s) * c->gangs : 1;
    if (!*s.object)
        *s.object = tw_ir_add_object(
            b->function,
            (tw_object){.space = TW_SPACE_PRIVATE, .name = "kept", .size = cells * size, .align = size, .small = true});
    return tw_ir_int(b, IR_OBJ, *s.object);
}

static ir_inst *own_cell(cutter *c, store s)
{
    loops_items *items = &c->items;
    ir_builder *b = &items->r.b;
    bool by_row = s.variance.axes & TW_AXIS_Y;
    ir_inst *cell = tw_ir_binary_int(b, IR_MUL, items->gang_number, s.variance.axes ? cells_a_gang(c, s) : 0);
    if (s.variance.kind != TW_STRIDE_EXACT)
        return tw_ir_binary(b, IR_ADD, cell, by_row ? items->slot : items->column);
    return by_row ? tw_ir_binary(b, IR_ADD, cell, items->row) : cell;
}

// Between a strided value and that of its row's first item.
static ir_inst *shift_by_column(cutter *c, store s, ir_op op, ir_inst *value)
{
    ir_builder *b = &c->items.r.b;
    if (s.variance.kind != TW_STRIDE_EXACT || !s.variance.stride)
        return value;
    return tw_ir_binary(b, op, value,
                        tw_ir_binary_int(b, IR_MUL, tw_ir_resize(b, s.type, c->items.column), s.variance.stride));
}

static void keep(cutter *c, store s, ir_inst *value)
{
    ir_builder *b = &c->items.r.b;
    if (s.type == IR_BOOL)
        value = tw_ir_ternary(b, IR_SELECT, value, tw_ir_int(b, IR_I32, -1), tw_ir_int(b, IR_I32, 0));
    tw_ir_store(b, store_access(s), store_object(c, s), own_cell(c, s), shift_by_column(c, s, IR_SUB, value));
}

static ir_inst *fetch_cell(cutter *c, store s, ir_inst *cell)
{
    ir_builder *b = &c->items.r.b;
    ir_inst *value = tw_ir_load(b, store_access(s), store_object(c, s), cell);
    return s.type == IR_BOOL ? tw_ir_binary_int(b, IR_NE, value, 0) : value;
}

static bool is_on_spine(const cutter *c, const ir_inst *old)
{
    segment_home home = c->places[old->id].home;
    return ir_is(old, IR_LEAF) || home == HOME_SPINE ||
           (home == HOME_VARIABLE && !tw_variance_of(c->variances, old).axes);
}

// A value that all items agree on, for the spine. If that cannot be seen while compiling, the first item speaks for
// all.
static ir_inst *agreed(cutter *c, const ir_inst *old)
{
    if (is_on_spine(c, old))
        return tw_ir_mapped(&c->items.r, old);
    return fetch_cell(c, store_of(c, old), tw_ir_int(&c->items.r.b, IR_I32, 0));
}

// Brings the operands that come from outside the segment into scope.
static void bring_operands(cutter *c, const ir_inst *user)
{
    ir_rewriter *r = &c->items.r;
    for (unsigned i = 0; i < user->arg_count; i++) {
        const ir_inst *old = user->args[i];
        const segment_place *place = &c->places[old->id];
        bool is_nested = place->home == HOME_SEGMENT && !place->segment;
        if (is_nested || is_on_spine(c, old) || c->made_in[old->id] == c->pass)
            continue;
        c->made_in[old->id] = c->pass;
        if (place->home == HOME_ANYWHERE) {
            bring_operands(c, old);
            tw_ir_rewrite_inst(r, old);
        } else {
            store s = store_of(c, old);
            r->map[old->id] = shift_by_column(c, s, IR_ADD, fetch_cell(c, s, own_cell(c, s)));
        }
    }
}

static void bring_nested_operands(cutter *c, const ir_region *region)
{
    IR_WALK(inst, region)
        bring_operands(c, inst);
}

static void run_in_gang(cutter *c, const ir_inst *old)
{
    bring_operands(c, old);
    if (ir_is(old, IR_NESTS))
        bring_nested_operands(c, old->body);
    if (old->op == IR_IF)
        bring_nested_operands(c, old->orelse);
    ir_inst *value = tw_ir_rewrite_inst(&c->items.r, old);
    c->made_in[old->id] = c->pass;
    if (c->places[old->id].kept)
        keep(c, store_of(c, old), value);
}

static uint32_t count_spans(uint32_t size, uint32_t span)
{
    return (size + span - 1) / span;
}

static void set_ids(cutter *c)
{
    loops_items *items = &c->items;
    ir_builder *b = &items->r.b;
    const tw_gang_layout *layout = &items->plan->layout;
    const uint32_t *size = b->function->kernel.group;
    ir_inst *rest = items->gang_number, *own[] = {items->column, items->row, NULL};
    uint32_t spans[] = {layout->width, layout->height, 1};
    ir_inst *flat_row = tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, rest, layout->height), items->row);
    if (layout->flat) {
        rest = items->local_index =
            tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, flat_row, layout->width), items->column);
        own[0] = own[1] = NULL;
        spans[0] = spans[1] = 1;
    }
    for (int d = 0; d < 3; d++) {
        if (size[d] == 1)
            continue;
        bool is_last = d == 2 || size[2] * (d ? 1 : size[1]) == 1;
        ir_inst *step = is_last ? rest : tw_ir_binary_int(b, IR_UREM, rest, count_spans(size[d], spans[d]));
        rest = is_last ? tw_ir_int(b, IR_I32, 0) : tw_ir_binary_int(b, IR_UDIV, rest, count_spans(size[d], spans[d]));
        items->local[d] = own[d] ? tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, step, spans[d]), own[d]) : step;
        // Summed in this order, the part that differs along a row keeps its exact stride.
        ir_inst *first = tw_ir_binary_int(b, IR_MUL, items->group[d], size[d]);
        bool by_column = d == 0 && (!layout->flat || is_last);
        ir_inst *before =
            by_column ? tw_ir_binary_int(b, IR_MUL, layout->flat ? flat_row : step, layout->width) : items->local[d];
        items->global[d] = tw_ir_binary(b, IR_ADD, first, tw_ir_resize(b, IR_I64, before));
        if (by_column)
            items->global[d] = tw_ir_binary(b, IR_ADD, items->global[d], tw_ir_resize(b, IR_I64, items->column));
    }
    if (items->plan->lanes == 1)
        items->local_index = items->gang_number;
    if (layout->flat || items->plan->lanes == 1)
        return;
    ir_inst *row = tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, items->local[2], size[1]), items->local[1]);
    items->local_index = tw_ir_binary(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, row, size[0]), items->local[0]);
}

static bool sets(const cutter *c, const ir_inst *inst, bool on_spine)
{
    return inst->op == IR_SET && c->places[inst->id].home == HOME_VARIABLE &&
           !tw_variance_of_variable(c->variances, inst->imm).axes == on_spine;
}

// Whether each row of the group ends with idle lanes.
static bool pads_rows(const ir_kernel *kernel, const tw_gang_layout *layout)
{
    return !layout->flat && kernel->group[0] % layout->width;
}

static ir_inst *is_in_group(cutter *c)
{
    ir_builder *b = &c->items.r.b;
    const ir_kernel *kernel = &b->function->kernel;
    ir_inst *inside = tw_ir_binary_int(b, IR_LT, c->items.local_index, c->count);
    if (!pads_rows(kernel, &c->items.plan->layout))
        return inside;
    ir_inst *in_row = tw_ir_binary_int(b, IR_LT, c->items.local[0], kernel->group[0]);
    bool pads_warp = c->count != kernel->group[0] * kernel->group[1] * kernel->group[2];
    return pads_warp ? tw_ir_binary(b, IR_AND, inside, in_row) : in_row;
}

static void run_gangs(cutter *c, const ir_inst *first, const ir_inst *end)
{
    loops_items *items = &c->items;
    ir_builder *b = &items->r.b;
    const tw_gang_layout *layout = &items->plan->layout;
    ir_range gangs = {.value = tw_ir_int(b, IR_I32, 0)};
    if (c->gangs > 1)
        gangs = tw_ir_open_range(b, gangs.value, tw_ir_int(b, IR_I32, c->gangs), 1);
    items->gang_number = gangs.value;
    tw_loops_open_gang(items, items->plan->shape);
    set_ids(c);
    bool ragged = c->count != c->gangs * layout->width * layout->height;
    if (ragged)
        tw_ir_open_if(b, is_in_group(c));

    c->pass++;
    for (const ir_inst *inst = first; inst != end; inst = inst->next) {
        if (c->places[inst->id].home == HOME_SEGMENT)
            run_in_gang(c, inst);
        else if (sets(c, inst, false))
            bring_operands(c, inst);
    }
    // Only now, since one variable's new value may be another's old one.
    for (const ir_inst *inst = first; inst != end; inst = inst->next)
        if (sets(c, inst, false))
            keep(c, store_of_variable(c, inst->imm), tw_ir_mapped(&items->r, inst->args[0]));

    if (ragged)
        tw_ir_close(b);
    tw_ir_close(b);
    tw_ir_close_range(b, gangs);
}

static void run_segment(cutter *c, const ir_inst *first, const ir_inst *end)
{
    bool has_work = false;
    for (const ir_inst *inst = first; inst != end; inst = inst->next) {
        if (inst->op != IR_SET && is_on_spine(c, inst))
            tw_ir_rewrite_inst(&c->items.r, inst);
        has_work |= c->places[inst->id].home == HOME_SEGMENT || sets(c, inst, false);
    }
    if (has_work)
        run_gangs(c, first, end);
    for (const ir_inst *inst = first; inst != end; inst = inst->next)
        if (sets(c, inst, true))
            tw_ir_set(&c->items.r.b, (uint32_t)inst->imm, agreed(c, inst->args[0]));
}

static void run_spine(cutter *c, const ir_region *region);

static void run_boundary(cutter *c, const ir_inst *old)
{
    ir_rewriter *r = &c->items.r;
    r->b.where = old->where;
    if (ir_is(old, IR_NESTS)) {
        r->map[old->id] =
            old->op == IR_IF ? tw_ir_open_if(&r->b, agreed(c, old->args[0])) : tw_ir_open(&r->b, old->op, 1);
        run_spine(c, old->body);
        if (old->op == IR_IF) {
            tw_ir_else(&r->b);
            run_spine(c, old->orelse);
        }
        tw_ir_close(&r->b);
    } else if (old->op != IR_BARRIER) {
        tw_ir_break(&r->b, old->op == IR_RETURN ? c->group : r->map[old->target->id]);
    }
}

static void run_spine(cutter *c, const ir_region *region)
{
    const ir_inst *first = region->first;
    IR_EACH(inst, region) {
        if (segment_ends_at(c->places, inst)) {
            run_segment(c, first, inst);
            run_boundary(c, inst);
            first = inst->next;
        }
    }
    run_segment(c, first, NULL);
}

ir_function *tw_loops_cut(const tw_pipeline *p, const loops_plan *plan, uint32_t count)
{
    const ir_function *old = p->function;
    const tw_gang_layout *layout = &plan->layout;
    uint32_t row = pads_rows(&old->kernel, layout) ? old->kernel.group[0] : count;
    uint32_t gang_rows = count_spans(row, layout->width) * count_spans(count, row);
    cutter c = {.count = count, .gangs = count_spans(gang_rows, layout->height)};
    tw_loops_begin(&c.items, p, plan, c.gangs, tw_loops_visit);
    tw_arena *arena = c.items.r.arena;
    c.variances = tw_variance_analyse(arena, old, &plan->layout);
    c.places = tw_segments_find(arena, old, c.variances);
    c.value_stores = TW_NEW_ARRAY(arena, uint32_t, old->inst_count);
    c.variable_stores = TW_NEW_ARRAY(arena, uint32_t, old->variables.count);
    c.made_in = TW_NEW_ARRAY(arena, uint32_t, old->inst_count);

    ir_builder *b = &c.items.r.b;
    ir_kernel *kernel = &b->function->kernel;
    kernel->unit_cost = plan->gang_cost * c.gangs;
    kernel->threads = 1;
    ir_range units = {.value = tw_ir_leaf(b, IR_UNIT_ID, 0)};
    if (p->target->model == TW_TARGET_LOOPS)
        units = tw_ir_open_range(b, units.value, tw_ir_leaf(b, IR_UNIT_END, 0), 1);
    for (unsigned d = 0; d < 3; d++) {
        kernel->tile[d] = kernel->group[d];
        c.items.group[d] = d ? tw_ir_leaf(b, IR_UNIT_ID, d) : units.value;
        // These stand where the group is one item deep, on the spine too.
        c.items.global[d] = c.items.group[d];
        c.items.local[d] = tw_ir_int(b, IR_I32, 0);
    }
    c.group = tw_ir_open(b, IR_BLOCK, 0);
    run_spine(&c, &old->body);
    tw_ir_close(b);
    tw_ir_close_range(b, units);
    return tw_ir_rewrite_end(&c.items.r);
}
