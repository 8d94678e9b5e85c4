// Ids, atomics, group and warp operations, printf and assert.
#include "compiler/front/lower/lower.h"

static const char *string_text(const c_expr *decayed)
{
    return (const char *)decayed->operands[0]->variable->initializer->image;
}

// ---- Geometry ----

static ir_inst *along(lowerer *l, const c_builtin *builtin, int dimension)
{
    int64_t group = l->function->kernel.group[dimension];
    switch (builtin->kind) {
    case BUILTIN_GLOBAL_SIZE: return tw_ir_grid_size(l->b, dimension);
    case BUILTIN_LOCAL_SIZE: return long_const(l, group);
    case BUILTIN_GROUP_COUNT:
        return op_const(l, IR_UDIV, op_const(l, IR_ADD, tw_ir_grid_size(l->b, dimension), group - 1), group);
    default: return tw_ir_resize(l->b, IR_I64, tw_ir_leaf(l->b, builtin->op, (uint64_t)dimension));
    }
}

static ir_inst *lower_geometry(lowerer *l, const c_builtin *builtin, ir_inst *dimension)
{
    ir_inst *count = long_const(l, 3);
    tw_lower_check(l, TW_SITE_BOUNDS, builtin->name, tw_lower_op(l, IR_ULT, dimension, count), dimension, count, NULL);
    if (dimension->op == IR_CONST)
        return along(l, builtin, (int)(dimension->imm % 3));
    ir_inst *value = along(l, builtin, 0);
    for (int d = 1; d < 3; d++) {
        ir_inst *other = along(l, builtin, d);
        value = tw_lower_select(l, op_const(l, IR_EQ, dimension, d), other, value);
    }
    return value;
}

// ---- Atomics and collectives ----

static ir_combine combine_for(const c_builtin *builtin, const c_type *type)
{
    if (tw_type_is_unsigned(type) && (builtin->imm == IR_COMBINE_MIN || builtin->imm == IR_COMBINE_MAX))
        return builtin->imm == IR_COMBINE_MIN ? IR_COMBINE_UMIN : IR_COMBINE_UMAX;
    return (ir_combine)builtin->imm;
}

// `&a[i][j]` names a place here, so that each subscript is checked as it is in `a[i][j] += v`.
static c_place *atomic_target(lowerer *l, const c_expr *pointer, const c_type *type)
{
    c_place *place = pointer->kind == EXPR_ADDRESS ? tw_lower_place(l, pointer->operands[0])
                                                   : tw_place_through(l, tw_lower_value(l, pointer).pointer, type);
    tw_lower_locate(l, pointer->where);
    place->where = l->b->where;
    tw_place_require_alignment(l, place, tw_type_align(type));
    return place;
}

static ir_inst *lower_atomic(lowerer *l, const c_expr *call)
{
    const c_type *type = tw_type_basic(call->operands[0]->type->base->kind);
    c_place *place = atomic_target(l, call->operands[0], type);
    ir_inst *first = (call->count > 1 ? tw_lower_value(l, call->operands[1]) : tw_lower_zero_value(l, type)).number;
    ir_inst *operand = call->count > 2 ? tw_lower_value(l, call->operands[2]).number : first;

    ir_combine combine = combine_for(call->builtin, type);
    tw_place_reach(l, place, combine != IR_COMBINE_LOAD);
    if (ir_is_const(place->writable, false))
        return tw_lower_load_number(l, place);
    ir_inst *args[] = {place->object, place->offset, operand, first};
    return tw_ir_emit(l->b, &(ir_inst){.op = IR_ATOMIC,
                                       .type = operand->type,
                                       .imm = combine,
                                       .arg_count = combine == IR_COMBINE_CAS ? 4 : 3,
                                       .args = args,
                                       .access = {.cell = tw_type_cell(type), .scale = 1}});
}

// All hold where none fails.
static ir_inst *lower_vote(lowerer *l, const c_builtin *builtin, ir_inst *truth)
{
    bool wants_all = builtin->imm == IR_COMBINE_AND;
    ir_inst *vote = wants_all ? tw_ir_unary(l->b, IR_NOT, truth) : truth;
    if (builtin->op == IR_GROUP_REDUCE)
        vote = tw_lower_convert(l, vote, tw_type_basic(TYPE_BOOL), tw_type_basic(TYPE_INT));
    ir_inst *any = tw_ir_op(l->b, builtin->op, IR_I32, builtin->op == IR_GROUP_REDUCE ? IR_COMBINE_OR : 0, 1, &vote);
    return op_const(l, wants_all ? IR_EQ : IR_NE, any, 0);
}

static ir_inst *lower_effect(lowerer *l, const c_expr *call, const c_value *values)
{
    const c_builtin *builtin = call->builtin;
    ir_type type = call->type->kind == TYPE_VOID ? IR_VOID : tw_type_in_ir(call->type);
    uint64_t imm = builtin->kind == BUILTIN_REDUCE ? combine_for(builtin, call->type) : builtin->imm;
    return tw_ir_op(l->b, builtin->op, type, imm, call->count, (ir_inst *[]){values[0].number, values[1].number});
}

// ---- printf and assert ----

static void print_word(lowerer *l, uint32_t site, ir_inst *word)
{
    tw_ir_op(l->b, IR_PRINT, IR_VOID, site, 1, &word);
}

// The value for a string of at most `limit` characters; see tw_site.
static ir_inst *send_string(lowerer *l, const c_pointer *p, ir_inst *limit)
{
    uint32_t site = tw_lower_site(l, TW_SITE_PRINT, ""), unsent = tw_ir_variable(l->b, IR_I64);
    uint32_t is_long = tw_ir_variable(l->b, IR_BOOL);
    tw_ir_set(l->b, unsent, long_const(l, 0));
    tw_ir_set(l->b, is_long, bool_const(l, false));
    c_counter counter = tw_lower_open_count(l, limit);
    c_place *place = tw_place_through(l, tw_pointer_add(l, p, counter.index), tw_type_basic(TYPE_UCHAR));
    ir_inst *character = tw_ir_resize(l->b, IR_I64, tw_place_read(l, place).number);
    tw_ir_break_if(l->b, op_const(l, IR_EQ, character, 0), counter.index->region->owner);

    ir_inst *bit = op_const(l, IR_AND, op_const(l, IR_MUL, counter.index, 8), 63);
    ir_inst *word = tw_lower_op(l, IR_OR, tw_ir_get(l->b, unsent), tw_lower_op(l, IR_SHL, character, bit));
    tw_ir_set(l->b, unsent, word);
    tw_ir_open_if(l->b, op_const(l, IR_EQ, bit, 56));
    print_word(l, site, word);
    tw_ir_set(l->b, unsent, long_const(l, 0));
    tw_ir_set(l->b, is_long, bool_const(l, true));
    tw_ir_close(l->b);
    tw_lower_close_count(l, counter);

    tw_ir_open_if(l->b, tw_ir_get(l->b, is_long));
    print_word(l, site, tw_ir_get(l->b, unsent));
    tw_ir_set(l->b, unsent, long_const(l, -1));
    tw_ir_close(l->b);
    return tw_ir_get(l->b, unsent);
}

// `before` is the value of the argument before the string.
static ir_inst *string_limit(lowerer *l, const c_expr *string, c_value before)
{
    if (string->imm != SYNTAX_PRECISION_GIVEN)
        return long_const(l, string->imm);
    return op_const(l, IR_UMIN, before.number, INT32_MAX); // a negative precision is none
}

static ir_inst *lower_printf(lowerer *l, const c_expr *call)
{
    c_value *values = TW_NEW_ARRAY(l->scratch, c_value, call->count);
    for (uint32_t i = 1; i < call->count; i++)
        values[i] = tw_lower_value(l, call->operands[i]);

    ir_inst **words = TW_NEW_ARRAY(l->scratch, ir_inst *, call->count);
    uint32_t count = 0;
    for (uint32_t i = 1; i < call->count; i++) {
        const c_expr *argument = call->operands[i];
        tw_lower_locate(l, argument->where);
        if (argument->type->kind == TYPE_POINTER)
            words[count++] = send_string(l, values[i].pointer, string_limit(l, argument, values[i - 1]));
        else if (is_floating(argument->type))
            words[count++] = tw_ir_convert(l->b, IR_BITCAST, IR_I64, values[i].number);
        else if (argument->type->kind != TYPE_VOID)
            words[count++] = values[i].number;
    }
    tw_lower_locate(l, call->where);
    uint32_t site = tw_lower_site(l, TW_SITE_PRINT, string_text(call->operands[0]));
    tw_ir_op(l->b, IR_PRINT, IR_VOID, site, count, words);
    return tw_ir_int(l->b, IR_I32, 0);
}

static void lower_assert(lowerer *l, const c_expr *call)
{
    ir_inst *holds = tw_lower_value(l, call->operands[0]).number;
    tw_lower_locate(l, call->where);
    tw_lower_check(l, TW_SITE_ASSERT, string_text(call->operands[1]), holds, NULL, NULL, NULL);
}

// ---- Calls ----

static ir_inst *lower_on_values(lowerer *l, const c_expr *call)
{
    const c_builtin *builtin = call->builtin;
    c_value values[2] = {0};
    for (uint32_t i = 0; i < call->count; i++)
        values[i] = tw_lower_value(l, call->operands[i]);
    tw_lower_locate(l, call->where);
    switch (builtin->kind) {
    case BUILTIN_LANE: return op_const(l, IR_AND, tw_ir_leaf(l->b, IR_LOCAL_INDEX, 0), TW_ABI_WARP - 1);
    case BUILTIN_LEN: return tw_pointer_remaining(l, values[0].pointer);
    case BUILTIN_VOTE: return lower_vote(l, builtin, values[0].number);
    case BUILTIN_EFFECT:
    case BUILTIN_REDUCE: return lower_effect(l, call, values);
    default: return lower_geometry(l, builtin, values[0].number);
    }
}

c_value tw_lower_builtin(lowerer *l, const c_expr *call)
{
    switch (call->builtin->kind) {
    case BUILTIN_MEMCPY:
    case BUILTIN_MEMSET: return tw_lower_memcpy(l, call);
    case BUILTIN_ATOMIC: return (c_value){.number = lower_atomic(l, call)};
    case BUILTIN_PRINTF: return (c_value){.number = lower_printf(l, call)};
    case BUILTIN_ASSERT: lower_assert(l, call); return (c_value){0};
    default: return (c_value){.number = lower_on_values(l, call)};
    }
}
