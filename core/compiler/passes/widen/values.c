// Values and variables of a gang: their forms, and arithmetic on them.
#include "compiler/passes/widen/gang.h"

static bool is_shared(tw_variance variance)
{
    return !(variance.axes & TW_AXES_IN_GANG);
}

static ir_inst **form(gang *g, const ir_inst *old)
{
    if (!g->forms[old->id])
        g->forms[old->id] = TW_NEW_ARRAY(g->r.arena, ir_inst *, g->parts);
    return g->forms[old->id];
}

ir_inst *tw_gang_base(gang *g, const ir_inst *old, uint32_t row)
{
    tw_variance variance = gang_variance(g, old);
    return is_shared(variance) ? tw_ir_mapped(&g->r, old) : form(g, old)[row % gang_rows(g, variance)];
}

void tw_gang_define_base(gang *g, const ir_inst *old, uint32_t row, ir_inst *value)
{
    *(is_shared(gang_variance(g, old)) ? &g->r.map[old->id] : &form(g, old)[row]) = value;
}

ir_inst *tw_gang_part(gang *g, const ir_inst *old, uint32_t part)
{
    tw_variance variance = gang_variance(g, old);
    if (g->guess_depths[old->id])
        return tw_gang_compute_part(g, old, part);
    if (variance.kind != TW_STRIDE_EXACT)
        return form(g, old)[part % (gang_rows(g, variance) * g->shape.parts_x)];
    ir_inst *base = tw_gang_spread(g, tw_gang_base(g, old, part / g->shape.parts_x));
    if (!variance.stride)
        return base;
    int64_t first = (int64_t)(part % g->shape.parts_x * g->lanes) * variance.stride;
    return tw_ir_binary(&g->r.b, IR_ADD, base, tw_gang_steps(g, old->type, first, variance.stride));
}

void tw_gang_define_part(gang *g, const ir_inst *old, uint32_t part, ir_inst *value)
{
    form(g, old)[part] = value;
}

ir_inst *tw_gang_spread(gang *g, ir_inst *scalar)
{
    return g->lanes > 1 ? tw_ir_unary(&g->r.b, IR_SPLAT, scalar) : scalar;
}

ir_inst *tw_gang_pack(gang *g, ir_inst **lanes)
{
    ir_inst model = {
        .op = IR_PACK, .type = lanes[0]->type, .vector = true, .arg_count = (uint16_t)g->lanes, .args = lanes};
    return g->lanes > 1 ? tw_ir_emit(&g->r.b, &model) : lanes[0];
}

ir_inst *tw_gang_steps(gang *g, ir_type type, int64_t first, int64_t stride)
{
    ir_inst *lanes[GANG_MAX_LANES] = {tw_ir_int(&g->r.b, type, first)};
    for (uint32_t lane = 1; lane < g->lanes; lane++)
        lanes[lane] = tw_ir_int(&g->r.b, type, first + lane * stride);
    return tw_gang_pack(g, lanes);
}

static ir_inst *permute_two(gang *g, ir_inst *a, ir_inst *b, const uint8_t *pattern)
{
    bool keeps_a = true;
    for (uint32_t lane = 0; lane < g->lanes; lane++)
        keeps_a &= pattern[lane] == lane;
    ir_inst model = {.op = IR_PERMUTE, .type = a->type, .vector = true, .arg_count = 2, .pattern = pattern};
    model.args = (ir_inst *[]){a, b};
    return keeps_a ? a : tw_ir_emit(&g->r.b, &model);
}

ir_inst *tw_gang_permute(gang *g, ir_inst *const *sources, const uint32_t *from)
{
    // `pattern` says where in `result` each placed lane is. Each further source costs one permutation.
    uint32_t lanes = g->lanes, placed = 0;
    uint8_t pattern[GANG_MAX_LANES] = {0};
    ir_inst *result = NULL;
    for (uint32_t next = 0; next < lanes; next++) {
        if (placed >> next & 1)
            continue;
        uint32_t source = from[next] / lanes;
        for (uint32_t lane = next; lane < lanes; lane++) {
            if (from[lane] / lanes == source) {
                pattern[lane] = (uint8_t)(from[lane] % lanes + (result ? lanes : 0));
                placed |= 1u << lane;
            }
        }
        if (!result) {
            result = sources[source];
            continue;
        }
        result = permute_two(g, result, sources[source], pattern);
        for (uint32_t lane = 0; lane < lanes; lane++)
            pattern[lane] = (uint8_t)lane;
    }
    return result ? permute_two(g, result, result, pattern) : NULL;
}

ir_inst *tw_gang_within_lanes(gang *g, ir_op pieces, ir_op op, ir_inst *x, ir_inst *y)
{
    ir_inst *args[] = {x, y};
    return tw_ir_emit(
        &g->r.b, &(ir_inst){.op = pieces, .type = IR_I32, .vector = true, .imm = op, .arg_count = 2, .args = args});
}

ir_inst *tw_gang_emit(gang *g, const ir_inst *old, ir_inst **args, bool vector)
{
    ir_inst model = *old;
    model.args = args;
    model.vector = vector;
    return tw_ir_emit(&g->r.b, &model);
}

static ir_inst *compute_base(gang *g, const ir_inst *old, uint32_t row)
{
    if (old->op == IR_GANG_ID)
        return tw_ir_int(&g->r.b, IR_I32, row);
    if (tw_variance_is_parallel(g->variances, old))
        tw_gang_test_parallel(g, old, row);
    if (tw_variance_is_assumed(g->variances, old))
        return tw_gang_assumed_base(g, old, row);
    ir_inst *args[3];
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i] = tw_gang_base(g, old->args[i], row);
    return tw_gang_emit(g, old, args, false);
}

void tw_gang_compute(gang *g, const ir_inst *old)
{
    tw_variance variance = gang_variance(g, old);
    if (variance.kind == TW_STRIDE_EXACT) {
        for (uint32_t row = 0; row < gang_rows(g, variance); row++)
            tw_gang_define_base(g, old, row, compute_base(g, old, row));
        return;
    }
    if (tw_gang_note_guess(g, old))
        return;
    for (uint32_t part = 0; part < gang_rows(g, variance) * g->shape.parts_x; part++)
        tw_gang_define_part(g, old, part, tw_gang_compute_part(g, old, part));
}

uint32_t tw_gang_new_variables(gang *g, ir_type type, bool of_parts, uint32_t count)
{
    uint32_t first = (uint32_t)g->r.b.function->variables.count;
    for (uint32_t i = 0; i < count; i++)
        tw_ir_add_variable(g->r.b.function, (ir_variable){.type = type, .vector = of_parts && g->lanes > 1});
    return first;
}

// The new variables for an old one: a scalar for each row, or a part for each part.
typedef struct {
    uint32_t first, count;
    bool of_parts;
} variable_form;

static variable_form form_of_variable(gang *g, uint64_t old)
{
    tw_variance variance = tw_variance_of_variable(g->variances, old);
    bool of_parts = variance.kind != TW_STRIDE_EXACT;
    uint32_t count = gang_rows(g, variance) * (of_parts ? g->shape.parts_x : 1);
    if (!g->variables[old])
        g->variables[old] = 1 + tw_gang_new_variables(g, g->r.old->variables.items[old].type, of_parts, count);
    return (variable_form){g->variables[old] - 1, count, of_parts};
}

void tw_gang_get(gang *g, const ir_inst *old)
{
    variable_form variable = form_of_variable(g, old->imm);
    for (uint32_t i = 0; i < variable.count; i++)
        (variable.of_parts ? tw_gang_define_part : tw_gang_define_base)(g, old, i,
                                                                        tw_ir_get(&g->r.b, variable.first + i));
}

void tw_gang_set(gang *g, const ir_inst *old)
{
    ir_builder *b = &g->r.b;
    if (!tw_variance_is_read(g->variances, old->imm))
        return;
    variable_form variable = form_of_variable(g, old->imm);
    bool blends = !g->mask.full && tw_variance_blended_by(g->variances, old->imm);
    for (uint32_t i = 0; i < variable.count; i++) {
        ir_inst *value = (variable.of_parts ? tw_gang_part : tw_gang_base)(g, old->args[0], i);
        if (blends)
            value = tw_ir_ternary(b, IR_SELECT, g->mask.parts[i], value, tw_ir_get(b, variable.first + i));
        tw_ir_set(b, variable.first + i, value);
    }
}

void tw_gang_clear_variable(gang *g, uint32_t old_variable)
{
    variable_form variable = form_of_variable(g, old_variable);
    ir_inst *zero = tw_gang_spread(g, tw_ir_const(&g->r.b, g->r.old->variables.items[old_variable].type, 0));
    for (uint32_t i = 0; i < variable.count; i++)
        tw_ir_set(&g->r.b, variable.first + i, zero);
}
