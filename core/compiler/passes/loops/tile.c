// A kernel without a group: covers each unit with whole gangs, and the grid's ragged edges with masked vectors.
// A whole gang that gives up runs again as an edge does.
#include "compiler/passes/attempt.h"
#include "compiler/passes/loops/loops.h"

typedef struct {
    loops_items items;
    tw_attempt attempt;
    bool overlaps; // the last gang of a row or column repeats some items of the one before, rather than be an edge
} tiler;

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    return tw_attempt_visit(&((tiler *)r)->attempt, r, old) ? NULL : tw_loops_visit(r, old);
}

// A place in the grid, along the gang's axes.
typedef struct {
    ir_inst *x, *y;
} place;

static void open_gang(loops_items *items, tw_gang_shape shape, place first)
{
    ir_builder *b = &items->r.b;
    const tw_gang_layout *layout = &items->plan->layout;
    tw_loops_open_gang(items, shape);
    items->global[layout->x_dimension] = tw_ir_binary(b, IR_ADD, first.x, tw_ir_resize(b, IR_I64, items->column));
    items->global[layout->y_dimension] = tw_ir_binary(b, IR_ADD, first.y, tw_ir_resize(b, IR_I64, items->row));
    items->global[2] = tw_ir_leaf(b, IR_UNIT_ID, 2);
}

// Runs the kernel, and closes the innermost construct.
static void run_and_close(loops_items *items)
{
    tw_ir_rewrite_region(&items->r, &items->r.old->body);
    items->r.b.where = (tw_location){0};
    tw_ir_close(&items->r.b);
}

// Where a stretch of `length` items from `first` ends, within the grid.
static ir_inst *clipped_end(ir_builder *b, ir_inst *first, uint32_t length, int dimension)
{
    return tw_ir_binary(b, IR_MIN, tw_ir_binary_int(b, IR_ADD, first, length), tw_ir_grid_size(b, dimension));
}

// Steps through a stretch. One that takes a single step needs no loop, since no unit begins outside the grid.
static ir_range open_stretch(ir_builder *b, ir_inst *first, uint32_t length, uint32_t step, int dimension)
{
    if (length == step)
        return (ir_range){.value = first};
    return tw_ir_open_range(b, first, clipped_end(b, first, length, dimension), step);
}

static void run_masked(loops_items *items, place first)
{
    ir_builder *b = &items->r.b;
    ir_inst *end = clipped_end(b, first.x, items->plan->lanes, items->plan->layout.x_dimension);
    ir_inst *columns = tw_ir_resize(b, IR_I32, tw_ir_binary(b, IR_SUB, end, first.x));
    open_gang(items, (tw_gang_shape){1, 1, .compact = true}, first);
    tw_ir_open_if(b, tw_ir_binary(b, IR_LT, items->column, columns));
    run_and_close(items);
    tw_ir_close(b);
}

// Opens a block, and leaves it if the gang is `whole` and runs to its end. The caller goes on with what runs otherwise.
static void open_attempt(tiler *t, tw_gang_shape shape, place first, ir_inst *whole)
{
    ir_builder *b = &t->items.r.b;
    ir_inst *done = tw_ir_open(b, IR_BLOCK, 0), *attempt = tw_ir_open(b, IR_BLOCK, 0);
    tw_ir_break_if(b, tw_ir_unary(b, IR_NOT, whole), attempt);
    open_gang(&t->items, shape, first);
    tw_attempt_begin(&t->attempt, b, attempt, true);
    run_and_close(&t->items);
    t->attempt.construct = NULL;
    tw_ir_break(b, done);
    tw_ir_close(b);
}

static void run_edge(tiler *t, place first)
{
    ir_builder *b = &t->items.r.b;
    const loops_plan *plan = t->items.plan;
    const tw_gang_layout *layout = &plan->layout;
    ir_range y = open_stretch(b, first.y, layout->height, 1, layout->y_dimension);
    ir_range x = open_stretch(b, first.x, layout->width, plan->lanes, layout->x_dimension);
    place vector = {x.value, y.value};
    if (plan->retries) {
        ir_inst *end = tw_ir_binary_int(b, IR_ADD, x.value, plan->lanes);
        open_attempt(t, (tw_gang_shape){1, 1, .compact = true}, vector,
                     tw_ir_binary(b, IR_LE, end, tw_ir_grid_size(b, layout->x_dimension)));
    }
    run_masked(&t->items, vector);
    if (plan->retries)
        tw_ir_close(b);
    tw_ir_close_range(b, x);
    tw_ir_close_range(b, y);
}

// Whether a whole gang fits along one dimension, if need be by starting earlier.
static ir_inst *fit(tiler *t, ir_inst **first, uint32_t length, int dimension)
{
    ir_builder *b = &t->items.r.b;
    ir_inst *size = tw_ir_grid_size(b, dimension);
    if (!t->overlaps)
        return tw_ir_binary(b, IR_LE, tw_ir_binary_int(b, IR_ADD, *first, length), size);
    *first = tw_ir_binary(b, IR_MIN, *first, tw_ir_binary_int(b, IR_MAX, tw_ir_binary_int(b, IR_SUB, size, length), 0));
    return tw_ir_binary(b, IR_LE, tw_ir_int(b, IR_I64, length), size);
}

static void run_place(tiler *t, place first)
{
    loops_items *items = &t->items;
    ir_builder *b = &items->r.b;
    const loops_plan *plan = items->plan;
    if (plan->lanes == 1) {
        open_gang(items, plan->shape, first);
        run_and_close(items);
        return;
    }
    if (plan->shape.compact) {
        run_edge(t, first);
        return;
    }
    // The edge starts as early as the gang, which may give up with a repeated item's final store still to come.
    ir_inst *whole = fit(t, &first.x, plan->layout.width, plan->layout.x_dimension);
    if (plan->layout.height > 1)
        whole = tw_ir_binary(b, IR_AND, whole, fit(t, &first.y, plan->layout.height, plan->layout.y_dimension));
    open_attempt(t, plan->shape, first, whole);
    run_edge(t, first);
    tw_ir_close(b);
}

ir_function *tw_loops_tile(const tw_pipeline *p, const loops_plan *plan)
{
    tiler t = {0};
    tw_loops_begin(&t.items, p, plan, 1, visit);
    t.attempt = tw_attempt_plan(t.items.r.arena, p->function);
    t.overlaps = plan->shuns_edges && !t.attempt.ever_commits;
    ir_builder *b = &t.items.r.b;
    ir_kernel *kernel = &b->function->kernel;
    int along = plan->layout.x_dimension, across = plan->layout.y_dimension;
    kernel->tile[along] = plan->layout.width * plan->gangs_x;
    kernel->tile[across] = plan->layout.height * plan->gangs_y;
    kernel->tile[2] = 1;
    kernel->unit_cost = plan->gang_cost * plan->gangs_x * plan->gangs_y;
    t.items.gang_number = tw_ir_int(b, IR_I32, 0);

    ir_range units = tw_ir_open_range(b, tw_ir_leaf(b, IR_UNIT_ID, 0), tw_ir_leaf(b, IR_UNIT_END, 0), 1);
    ir_inst *corner[] = {tw_ir_binary_int(b, IR_MUL, units.value, kernel->tile[0]),
                         tw_ir_binary_int(b, IR_MUL, tw_ir_leaf(b, IR_UNIT_ID, 1), kernel->tile[1])};
    ir_range y = open_stretch(b, corner[across], kernel->tile[across], plan->layout.height, across);
    ir_range x = open_stretch(b, corner[along], kernel->tile[along], plan->layout.width, along);
    run_place(&t, (place){x.value, y.value});
    tw_ir_close_range(b, x);
    tw_ir_close_range(b, y);
    tw_ir_close_range(b, units);
    return tw_ir_rewrite_end(&t.items.r);
}
