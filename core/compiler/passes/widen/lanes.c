// What a gang does one item at a time: atomics, reports, and stores of different values to one cell.
#include "compiler/passes/widen/gang.h"

// An item of the gang. Its part is known while compiling, unless `which_part` is not NULL.
typedef struct {
    uint32_t part;
    ir_inst *which_part, *lane;
} item;

// What is done for each item. Returns the item's result, or NULL.
typedef ir_inst *item_action(gang *g, const ir_inst *old, item at, uint32_t variable);

static ir_inst *pick(gang *g, ir_inst *const *values, item at)
{
    ir_builder *b = &g->r.b;
    ir_inst *value = values[at.part];
    for (uint32_t part = 1; at.which_part && part < g->parts; part++) {
        if (values[part] == values[part - 1])
            continue;
        ir_inst *reached = tw_ir_binary(b, IR_ULE, tw_ir_int(b, IR_I32, part), at.which_part);
        value = tw_ir_ternary(b, IR_SELECT, value->vector ? tw_gang_spread(g, reached) : reached, values[part], value);
    }
    return value;
}

static ir_inst *value_in(gang *g, const ir_inst *old, item at)
{
    ir_builder *b = &g->r.b;
    tw_variance variance = gang_variance(g, old);
    bool is_exact = variance.kind == TW_STRIDE_EXACT;
    if (!is_exact && (old->op == IR_SEXT || old->op == IR_ZEXT))
        return tw_ir_convert(b, old->op, old->type, value_in(g, old->args[0], at));
    bool is_known = !at.which_part && at.lane->op == IR_CONST;
    ir_inst *loaded = is_known ? tw_gang_reload(g, old, at.part, (uint32_t)at.lane->imm) : NULL;
    if (loaded)
        return loaded;
    ir_inst *values[TW_GANG_MAX_PARTS] = {0};
    for (uint32_t part = at.part; part < (at.which_part ? g->parts : at.part + 1); part++)
        values[part] = is_exact ? tw_gang_base(g, old, part / g->shape.parts_x) : tw_gang_part(g, old, part);
    ir_inst *value = pick(g, values, at);
    if (!is_exact)
        return value->vector ? tw_ir_binary(b, IR_EXTRACT, value, at.lane) : value;
    if (!variance.stride)
        return value;
    ir_inst *part = at.which_part ? at.which_part : tw_ir_int(b, IR_I32, at.part);
    ir_inst *column = tw_ir_binary_int(b, IR_MUL, tw_ir_binary_int(b, IR_UREM, part, g->shape.parts_x), g->lanes);
    ir_inst *steps = tw_ir_binary_int(b, IR_MUL, tw_ir_binary(b, IR_ADD, column, at.lane), variance.stride);
    return tw_ir_binary(b, IR_ADD, value, tw_ir_resize(b, old->type, steps));
}

static ir_inst *run_itself(gang *g, const ir_inst *old, item at, uint32_t variable)
{
    (void)variable;
    ir_inst **args = TW_NEW_ARRAY(g->r.arena, ir_inst *, old->arg_count);
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i] = value_in(g, old->args[i], at);
    return tw_gang_emit(g, old, args, false);
}

// Opens a loop over the set bits of `bits`, and gives the lane.
static ir_inst *open_lanes(gang *g, ir_inst *bits)
{
    ir_builder *b = &g->r.b;
    uint32_t remaining = tw_ir_variable(b, IR_I32);
    tw_ir_set(b, remaining, bits);
    ir_inst *loop = tw_ir_open(b, IR_LOOP, 1);
    bits = tw_ir_get(b, remaining);
    tw_ir_break_if(b, tw_ir_binary_int(b, IR_EQ, bits, 0), loop);
    tw_ir_set(b, remaining, tw_ir_binary(b, IR_AND, bits, tw_ir_binary_int(b, IR_SUB, bits, 1)));
    return tw_ir_unary(b, IR_CTZ, bits);
}

static item first_item(gang *g, ir_inst *const *bits)
{
    ir_builder *b = &g->r.b;
    ir_inst *first = NULL;
    for (uint32_t word = (g->parts * g->lanes - 1) / 64 + 1, per_word = 64 / g->lanes; word-- > 0;) {
        ir_inst *all = tw_ir_int(b, IR_I64, 0);
        for (uint32_t part = word * per_word; part < g->parts && part < (word + 1) * per_word; part++)
            all = tw_ir_binary(
                b, IR_OR, all,
                tw_ir_binary_int(b, IR_SHL, tw_ir_convert(b, IR_ZEXT, IR_I64, bits[part]), part % per_word * g->lanes));
        ir_inst *lowest = tw_ir_binary_int(b, IR_ADD, tw_ir_resize(b, IR_I32, tw_ir_unary(b, IR_CTZ, all)), 64 * word);
        first = first ? tw_ir_ternary(b, IR_SELECT, tw_ir_binary_int(b, IR_NE, all, 0), lowest, first) : lowest;
    }
    if (g->parts == 1)
        return (item){.lane = first};
    return (item){0, tw_ir_binary_int(b, IR_UDIV, first, g->lanes), tw_ir_binary_int(b, IR_UREM, first, g->lanes)};
}

// The least code, for what is rare and gives no value.
static void each_item_compactly(gang *g, const ir_inst *old)
{
    ir_builder *b = &g->r.b;
    ir_inst *bits[TW_GANG_MAX_PARTS] = {0};
    for (uint32_t part = 0; part < g->parts; part++)
        bits[part] = tw_gang_bits(g, tw_gang_mask_part(g, &g->mask, part));
    item at = {0};
    // Of the items that store to one cell together, any one may be taken to come last.
    bool one_is_enough = old->op == IR_STORE ? !(gang_variance(g, old->args[1]).axes & TW_AXES_IN_GANG)
                                             : old->op == IR_REPORT && !(g->shape.turned && g->shape.parts_y > 1);
    if (one_is_enough) {
        run_itself(g, old, first_item(g, bits), 0);
        return;
    }
    if (g->parts > 1)
        at.which_part = open_lanes(g, tw_ir_const(b, IR_I32, ((uint64_t)1 << g->parts) - 1));
    at.lane = open_lanes(g, pick(g, bits, at));
    run_itself(g, old, at, 0);
    tw_ir_close(b);
    if (g->parts > 1)
        tw_ir_close(b);
}

// Returns the results as a part, if `keeps` them.
static ir_inst *each_lane(gang *g, const ir_inst *old, uint32_t part, item_action *act, uint32_t variable, bool keeps)
{
    ir_builder *b = &g->r.b;
    if (g->mask.full) {
        ir_inst *lanes[GANG_MAX_LANES] = {0};
        for (uint32_t lane = 0; lane < g->lanes; lane++)
            lanes[lane] = act(g, old, (item){part, NULL, tw_ir_int(b, IR_I32, lane)}, variable);
        return keeps ? tw_gang_pack(g, lanes) : NULL;
    }
    uint32_t results = keeps ? tw_gang_new_variables(g, old->type, true, 1) : 0;
    if (keeps)
        tw_ir_set(b, results, tw_gang_spread(g, tw_ir_const(b, old->type, 0)));
    item at = {part, NULL, tw_ir_int(b, IR_I32, 0)};
    if (g->lanes > 1)
        at.lane = open_lanes(g, tw_gang_bits(g, g->mask.parts[part]));
    else
        tw_ir_open_if(b, g->mask.parts[part]);
    ir_inst *result = act(g, old, at, variable);
    if (keeps)
        tw_ir_set(b, results,
                  g->lanes > 1 ? tw_ir_ternary(b, IR_INSERT, tw_ir_get(b, results), at.lane, result) : result);
    tw_ir_close(b);
    return keeps ? tw_ir_get(b, results) : NULL;
}

void tw_gang_each_item(gang *g, const ir_inst *old)
{
    if (old->op != IR_ATOMIC) {
        each_item_compactly(g, old);
        return;
    }
    for (uint32_t part = 0; part < g->parts; part++)
        tw_gang_define_part(g, old, part, each_lane(g, old, part, run_itself, 0, g->is_used[old->id]));
}

ir_inst *tw_gang_reduce(gang *g, ir_op op, ir_inst **parts, uint32_t count)
{
    ir_builder *b = &g->r.b;
    for (; count > 1; count = (count + 1) / 2)
        for (uint32_t part = 0; part < count / 2; part++)
            parts[part] = tw_ir_binary(b, op, parts[part], parts[part + (count + 1) / 2]);
    for (uint32_t distance = g->lanes / 2; distance; distance /= 2) {
        uint32_t from[GANG_MAX_LANES];
        for (uint32_t lane = 0; lane < g->lanes; lane++)
            from[lane] = lane ^ distance;
        parts[0] = tw_ir_binary(b, op, parts[0], tw_gang_permute(g, parts, from));
    }
    return g->lanes > 1 ? tw_ir_binary_int(b, IR_EXTRACT, parts[0], 0) : parts[0];
}

// Combines the item's operand into `variable`, and gives what that held before.
static ir_inst *accumulate(gang *g, const ir_inst *old, item at, uint32_t variable)
{
    ir_builder *b = &g->r.b;
    ir_inst *before = tw_ir_get(b, variable);
    ir_op op = tw_ir_combine_op((ir_combine)old->imm);
    tw_ir_set(b, variable, tw_ir_binary(b, op, before, value_in(g, old->args[2], at)));
    return before;
}

static void accumulate_all(gang *g, const ir_inst *old, uint32_t variable)
{
    for (uint32_t part = 0; part < g->parts; part++)
        tw_gang_define_part(g, old, part, each_lane(g, old, part, accumulate, variable, g->is_used[old->id]));
}

static ir_inst *one_atomic(gang *g, const ir_inst *old, ir_combine combine, ir_inst *value, ir_inst *expected)
{
    ir_inst model = *old;
    model.imm = combine;
    model.arg_count = expected ? 4 : 3;
    ir_inst *args[] = {tw_ir_mapped(&g->r, old->args[0]), tw_ir_mapped(&g->r, old->args[1]), value, expected};
    return tw_gang_emit(g, &model, args, false);
}

// The order of the operands does not matter, so the gang combines its own first.
static void atomic_in_any_order(gang *g, const ir_inst *old)
{
    ir_builder *b = &g->r.b;
    ir_combine combine = (ir_combine)old->imm;
    ir_op op = tw_ir_combine_op(combine);
    ir_type type = old->args[2]->type;
    ir_inst *identity = tw_ir_const(b, type, tw_ir_combine_identity(combine, type));
    if (g->is_used[old->id]) {
        uint32_t total = tw_ir_variable(b, type);
        tw_ir_set(b, total, identity);
        accumulate_all(g, old, total);
        ir_inst *before = tw_gang_spread(g, one_atomic(g, old, combine, tw_ir_get(b, total), NULL));
        for (uint32_t part = 0; part < g->parts; part++)
            tw_gang_define_part(g, old, part, tw_ir_binary(b, op, before, tw_gang_part(g, old, part)));
        return;
    }
    ir_inst *parts[TW_GANG_MAX_PARTS] = {0};
    for (uint32_t part = 0; part < g->parts; part++) {
        parts[part] = tw_gang_part(g, old->args[2], part);
        if (!g->mask.full)
            parts[part] = tw_ir_ternary(b, IR_SELECT, g->mask.parts[part], parts[part], tw_gang_spread(g, identity));
    }
    one_atomic(g, old, combine, tw_gang_reduce(g, op, parts, g->parts), NULL);
}

// Adds the items' floats to the cell one after another, as separate atomics might, and publishes only the last sum.
static void atomic_float_sum(gang *g, const ir_inst *old)
{
    ir_builder *b = &g->r.b;
    ir_type type = old->args[2]->type, bits = ir_is_wide(type) ? IR_I64 : IR_I32;
    uint32_t seen = tw_ir_variable(b, type), sum = tw_ir_variable(b, type);
    tw_ir_set(b, seen, one_atomic(g, old, IR_COMBINE_LOAD, tw_ir_const(b, type, 0), NULL));
    ir_inst *loop = tw_ir_open(b, IR_LOOP, 1);
    ir_inst *expected = tw_ir_get(b, seen);
    tw_ir_set(b, sum, expected);
    accumulate_all(g, old, sum);
    ir_inst *found = one_atomic(g, old, IR_COMBINE_CAS, tw_ir_get(b, sum), expected);
    ir_inst *swapped =
        tw_ir_binary(b, IR_EQ, tw_ir_convert(b, IR_BITCAST, bits, found), tw_ir_convert(b, IR_BITCAST, bits, expected));
    tw_ir_break_if(b, swapped, loop);
    tw_ir_set(b, seen, found);
    tw_ir_close(b);
}

void tw_gang_atomic(gang *g, const ir_inst *old)
{
    bool one_cell = !(gang_variance(g, old->args[1]).axes & TW_AXES_IN_GANG) && old->imm < IR_COMBINE_EXCHANGE;
    if (one_cell && ir_combines_in_any_order(g->r.old, old))
        atomic_in_any_order(g, old);
    else if (one_cell && g->on_cpu && !g->is_used[old->id])
        atomic_float_sum(g, old);
    else
        tw_gang_each_item(g, old);
}
