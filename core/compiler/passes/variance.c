// Finds how values differ between the items of a gang, and where items part ways. Starts from "all the same", and
// widens until nothing changes.
#include "compiler/passes/variance.h"

#include "compiler/passes/optimise/rounds.h"
#include "compiler/passes/widen.h"

#include <stdlib.h>

enum {
    ALL_AXES = TW_AXES_IN_GANG | TW_AXIS_GANGS,
    ALL_ZEROS = 64,
    LONGEST_STRIDE = 1 << 20,
    CLOSE_CELLS = 4,
    DEEPEST_INDEX = 16,
    DEEPEST_BOUND = 8,
};

typedef struct {
    tw_variance variance;
    bool is_set;
    const ir_inst *get, *blended_by;
} variable_state;

typedef struct {
    tw_variance variance; // of a construct, only `axes`: those along which items part ways in it
    bool leaks, feeds_index, foreseeable, assumed, parallel;
} inst_state;

struct tw_variances {
    const ir_function *function;
    bool is_mapped;
    tw_gang_layout layout; // unless it is mapped
    inst_state *insts;
    variable_state *variables;
    const ir_inst *assuming; // the latest GANG_IS_REGULAR
    bool may_give_up;        // no GANG_COMMITS has followed it
    uint32_t width, height;  // of the gang being walked
    bool changed;
};

static const tw_variance anything = {.axes = ALL_AXES, .kind = TW_STRIDE_NONE};

static uint8_t low_zeros(uint64_t bits)
{
    return bits ? (uint8_t)__builtin_ctzll(bits) : ALL_ZEROS;
}

static uint8_t fewer(unsigned a, unsigned b)
{
    return (uint8_t)(a < b ? a : b);
}

static tw_variance id_variance(const tw_variances *v, const ir_inst *id)
{
    const tw_gang_layout *layout = &v->layout;
    const ir_kernel *kernel = &v->function->kernel;
    uint8_t zeros = low_zeros(layout->width), rows = layout->height > 1 ? TW_AXIS_Y : 0;
    uint8_t along = layout->width > 1 ? TW_AXIS_X : 0;
    if (id->op == IR_LOCAL_INDEX && !layout->flat && kernel->group[1] * kernel->group[2] > 1)
        zeros = fewer(zeros, low_zeros(kernel->group[0]));
    if (id->op == IR_LOCAL_INDEX)
        return (tw_variance){along | rows | TW_AXIS_GANGS, TW_STRIDE_EXACT, zeros, true, along};
    int dimension = (int)id->imm;
    if (kernel->signature->has_group && kernel->group[dimension] == 1)
        return (tw_variance){0};
    if (layout->flat && kernel->group[1] * kernel->group[2] > 1)
        return (tw_variance){.axes = ALL_AXES, .kind = TW_STRIDE_LIKELY, .stride = dimension == 0};
    along |= layout->flat ? rows : 0;
    if (dimension != layout->x_dimension)
        return (tw_variance){.axes = (dimension == layout->y_dimension ? rows : 0) | TW_AXIS_GANGS};
    if (id->op == IR_GLOBAL_ID && kernel->signature->has_group)
        zeros = fewer(zeros, low_zeros(kernel->group[0]));
    return (tw_variance){along | TW_AXIS_GANGS, TW_STRIDE_EXACT, zeros, true, along & TW_AXIS_X};
}

tw_variance tw_variance_of(const tw_variances *v, const ir_inst *value)
{
    switch (value->op) {
    case IR_CONST: return (tw_variance){.zeros = low_zeros(value->imm)};
    case IR_GLOBAL_ID:
    case IR_LOCAL_ID:
    case IR_LOCAL_INDEX: return id_variance(v, value);
    default: return v->insts[value->id].variance;
    }
}

// What is known of a value that is one or the other, for all items alike.
static tw_variance either(tw_variance a, tw_variance b)
{
    tw_variance both = {a.axes | b.axes, a.kind > b.kind ? a.kind : b.kind, fewer(a.zeros, b.zeros), false, a.stride};
    if (a.stride != b.stride) {
        both.stride = a.stride ? a.stride : b.stride;
        both.kind = (a.stride && b.stride) || both.kind == TW_STRIDE_NONE ? TW_STRIDE_NONE : TW_STRIDE_LIKELY;
    }
    return both;
}

// The same, after items along `axes` have made choices of their own.
static tw_variance chosen(tw_variance value, uint8_t axes)
{
    value.axes |= axes;
    if ((axes & TW_AXIS_X) && value.kind == TW_STRIDE_EXACT)
        value.kind = TW_STRIDE_LIKELY;
    return value;
}

// Keeps the invariants of tw_variance.
static tw_variance settle(tw_variance value, ir_type type)
{
    if (type == IR_I32)
        value.stride = (int32_t)(uint32_t)value.stride;
    if (!(value.axes & TW_AXIS_X))
        value.kind = TW_STRIDE_EXACT, value.stride = 0;
    else if (!ir_is_integer(type) || value.stride > LONGEST_STRIDE || value.stride < -LONGEST_STRIDE)
        value.kind = TW_STRIDE_NONE;
    else if (value.kind == TW_STRIDE_EXACT && value.stride == 0)
        value.axes &= (uint8_t)~TW_AXIS_X;
    if (value.kind == TW_STRIDE_NONE)
        value.stride = 0;
    if (value.kind != TW_STRIDE_EXACT)
        value.zeros = 0, value.whole = false;
    return value;
}

static tw_variance scaled(tw_variance a, uint64_t factor)
{
    return (tw_variance){a.axes, a.kind, fewer(a.zeros + low_zeros(factor), ALL_ZEROS), false,
                         (int64_t)((uint64_t)a.stride * factor)};
}

// The low bits in which the items of a row differ, if they agree in all the others; else 0.
static uint64_t differing_bits(const tw_variances *v, tw_variance a)
{
    if (a.kind != TW_STRIDE_EXACT || a.stride <= 0 || v->width < 2)
        return 0;
    int bits = 64 - __builtin_clzll((uint64_t)a.stride * (v->width - 1));
    return bits <= a.zeros && bits < 31 ? ((uint64_t)1 << bits) - 1 : 0;
}

// AND, OR, XOR and right shifts by a constant. So `id / 32` is the same along a row, and `id % 32` is consecutive.
static bool bitwise_variance(const tw_variances *v, const ir_inst *inst, tw_variance a, tw_variance *result)
{
    uint64_t differing = differing_bits(v, a), constant = inst->args[1]->imm;
    if (!differing || inst->args[1]->op != IR_CONST)
        return false;
    bool shifts = inst->op == IR_SHR || inst->op == IR_SAR;
    uint64_t touched = inst->op == IR_AND ? ~constant : constant;
    bool drops = shifts ? differing >> constant % (inst->type == IR_I64 ? 64 : 32) == 0
                        : inst->op == IR_AND && (constant & differing) == 0;
    if (drops)
        *result = (tw_variance){.axes = a.axes & (uint8_t)~TW_AXIS_X, .zeros = shifts ? 0 : low_zeros(constant)};
    else
        *result = (tw_variance){a.axes, a.kind, low_zeros(~differing), a.whole && inst->op == IR_AND, a.stride};
    // All rows begin with the same low bits.
    if (inst->op == IR_AND && a.zeros < ALL_ZEROS && constant >> a.zeros == 0)
        result->axes &= TW_AXIS_X;
    return drops || (!shifts && (touched & differing) == 0);
}

static tw_variance integer_variance(const tw_variances *v, const ir_inst *inst, uint8_t axes)
{
    tw_variance a = tw_variance_of(v, inst->args[0]), b = tw_variance_of(v, inst->args[inst->arg_count > 1]);
    tw_variance result = {.axes = axes, .kind = a.kind > b.kind ? a.kind : b.kind};
    const ir_inst *last = inst->args[inst->arg_count - 1];
    bool by_same = !(b.axes & TW_AXIS_X), flat = !a.stride && !b.stride;
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
        result.zeros = fewer(a.zeros, b.zeros);
        result.stride = inst->op == IR_ADD ? a.stride + b.stride : a.stride - b.stride;
        return result;
    case IR_NEG: return scaled(a, UINT64_MAX);
    case IR_MUL:
        if (last->op == IR_CONST || inst->args[0]->op == IR_CONST)
            return last->op == IR_CONST ? scaled(a, last->imm) : scaled(b, inst->args[0]->imm);
        result.zeros = fewer(a.zeros + b.zeros, ALL_ZEROS);
        break;
    case IR_SHL:
        if (last->op == IR_CONST)
            return scaled(a, (uint64_t)1 << last->imm % (inst->type == IR_I64 ? 64 : 32));
        break;
    case IR_TRUNC: a.whole &= v->function->kernel.small_grid; return a;
    case IR_SEXT:
    case IR_ZEXT: return a.whole ? a : chosen(a, a.axes);
    case IR_ABS: return chosen(a.stride < 0 ? scaled(a, UINT64_MAX) : a, axes);
    case IR_MIN:
    case IR_MAX:
    case IR_UMIN:
    case IR_UMAX: return chosen(either(a, b), axes);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHR:
    case IR_SAR:
    case IR_REM:
    case IR_UREM:
    case IR_DIV:
    case IR_UDIV:
    case IR_MULHI:
    case IR_UMULHI: {
        bool bitwise = inst->op >= IR_AND && inst->op <= IR_SAR;
        if (bitwise && bitwise_variance(v, inst, a, &result))
            return result;
        // A remainder mostly keeps the stride, and a quotient is mostly the same. Vectors also gain by guessing that
        // flipping a bit keeps it, as in sorting networks, and that a mask does, on whichever side it stands.
        bool has_vectors = v->is_mapped && v->function->kernel.lanes > 1;
        if (has_vectors && bitwise && ir_is(inst, IR_COMMUTES) && !(a.axes & TW_AXIS_X)) {
            tw_variance level = a;
            a = b, b = level, by_same = true;
        }
        bool flips = inst->op == IR_OR || inst->op == IR_XOR;
        bool keeps = inst->op == IR_AND || inst->op == IR_REM || inst->op == IR_UREM ||
                     (flips && has_vectors && last->op != IR_CONST);
        bool guessable = by_same && a.kind != TW_STRIDE_NONE && (flat || !flips || keeps);
        return (tw_variance){.axes = axes,
                             .kind = guessable ? TW_STRIDE_LIKELY : TW_STRIDE_NONE,
                             .zeros = inst->op != IR_AND  ? 0
                                      : a.zeros > b.zeros ? a.zeros
                                                          : b.zeros,
                             .stride = keeps ? a.stride : 0};
    }
    default: break;
    }
    result.kind = flat && result.kind != TW_STRIDE_NONE ? TW_STRIDE_LIKELY : TW_STRIDE_NONE;
    return result;
}

static tw_variance select_variance(const tw_variances *v, const ir_inst *select)
{
    tw_variance yes = tw_variance_of(v, select->args[1]), no = tw_variance_of(v, select->args[2]);
    uint8_t axes = tw_variance_of(v, select->args[0]).axes;
    // An index that is mirrored at an edge mostly rises.
    if ((axes & TW_AXIS_X) && yes.stride && yes.stride == -no.stride)
        yes.stride = no.stride = llabs(yes.stride);
    return chosen(either(yes, no), axes);
}

static tw_variance value_variance(const tw_variances *v, const ir_inst *inst)
{
    uint8_t axes = 0;
    for (unsigned i = 0; i < inst->arg_count; i++)
        axes |= tw_variance_of(v, inst->args[i]).axes;
    tw_variance opaque = {.axes = axes, .kind = TW_STRIDE_NONE};
    if (ir_is(inst, IR_WARP_WIDE) && v->is_mapped && v->function->kernel.lanes == 1)
        return anything;
    switch (inst->op) {
    case IR_GANG_ID:
        if (inst->imm == 0 && v->width > 1)
            return (tw_variance){TW_AXIS_X, TW_STRIDE_EXACT, ALL_ZEROS, true, 1};
        return (tw_variance){.axes = inst->imm == 1 && v->height > 1 ? TW_AXIS_Y : 0};
    case IR_GET: return v->variables[inst->imm].variance;
    case IR_LOAD:
        return !v->is_mapped && v->function->objects.items[inst->args[0]->imm].space == TW_SPACE_PRIVATE ? anything
                                                                                                         : opaque;
    case IR_GANG_IS_REGULAR:
    case IR_GROUP_REDUCE: return (tw_variance){0};
    case IR_AT_EDGE:
    case IR_WARP_REDUCE:
    case IR_WARP_BALLOT: return (tw_variance){.axes = TW_AXIS_GANGS};
    case IR_WARP_SHUFFLE: {
        bool broadcasts =
            inst->imm == IR_SHUFFLE_INDEX && inst->args[1]->op == IR_CONST && inst->args[1]->imm < TW_ABI_WARP;
        return broadcasts ? (tw_variance){.axes = TW_AXIS_GANGS} : anything;
    }
    case IR_SELECT: return select_variance(v, inst);
    default:
        if (!ir_is(inst, IR_PURE))
            return anything;
        return ir_is_integer(inst->type) && inst->arg_count && ir_is_integer(inst->args[0]->type)
                   ? integer_variance(v, inst, axes)
                   : opaque;
    }
}

// Whether a value that is likely to have its stride will have it in nearly all gangs, and its row's ends can tell.
static bool is_safe_bet(const tw_variances *v, const ir_inst *inst)
{
    const inst_state *state = &v->insts[inst->id];
    const ir_inst *const *args = (const ir_inst *const *)inst->args;
    bool selects = inst->op == IR_SELECT;
    for (unsigned i = selects; i < inst->arg_count; i++)
        if (tw_variance_of(v, args[i]).kind != TW_STRIDE_EXACT)
            return false;
    if (selects) {
        if (!ir_is(args[0], IR_COMPARES))
            return false;
        tw_variance left = tw_variance_of(v, args[0]->args[0]), right = tw_variance_of(v, args[0]->args[1]);
        if (left.kind != TW_STRIDE_EXACT || right.kind != TW_STRIDE_EXACT || !left.stride == !right.stride)
            return false;
    }
    if (selects || inst->op == IR_ABS || (inst->op >= IR_MIN && inst->op <= IR_UMAX))
        return state->feeds_index && state->variance.stride;
    // A constant divisor or mask may well be so small that it breaks every row.
    bool divides = (inst->op >= IR_DIV && inst->op <= IR_UREM) || (inst->op == IR_AND && state->feeds_index);
    bool is_long = divides && (args[1]->op != IR_CONST || args[1]->imm >= 8 * v->width - 1);
    return inst->op == IR_SEXT ||
           (is_long && tw_variance_of(v, args[0]).stride + tw_variance_of(v, args[1]).stride == 1);
}

// Whether it compares two values that rise together, as in `for (i = x - r; i < x + r; i++)`.
static bool compares_parallels(const tw_variances *v, const ir_inst *inst)
{
    if (!ir_is(inst, IR_COMPARES))
        return false;
    tw_variance left = tw_variance_of(v, inst->args[0]), right = tw_variance_of(v, inst->args[1]);
    return left.kind == TW_STRIDE_EXACT && right.kind == TW_STRIDE_EXACT && left.stride && left.stride == right.stride;
}

static void note_value(tw_variances *v, const ir_inst *inst)
{
    inst_state *state = &v->insts[inst->id];
    state->variance = settle(value_variance(v, inst), inst->type);
    if (inst->op == IR_GANG_IS_REGULAR)
        v->assuming = inst, v->may_give_up = true;
    bool is_regular = v->assuming && tw_ir_region_within(inst->region, v->assuming->region);
    state->parallel = ((is_regular && v->may_give_up) || v->layout.hopeful) && compares_parallels(v, inst);
    if (state->parallel)
        state->variance = (tw_variance){.axes = state->variance.axes & (uint8_t)~TW_AXIS_X};
    if (!is_regular) {
        state->foreseeable = true;
        return;
    }
    state->foreseeable = ir_is(inst, IR_PURE) || inst->op == IR_GANG_ID;
    for (unsigned i = 0; i < inst->arg_count; i++)
        state->foreseeable &= ir_is(inst->args[i], IR_LEAF) || v->insts[inst->args[i]->id].foreseeable;
    state->assumed = state->foreseeable && state->variance.kind == TW_STRIDE_LIKELY && is_safe_bet(v, inst);
    if (state->assumed) {
        state->variance.kind = TW_STRIDE_EXACT;
        state->variance = settle(state->variance, inst->type);
    }
}

static void note_feeds_index(tw_variances *v, const ir_inst *value, int depth)
{
    if (!ir_is(value, IR_ARITH) || v->insts[value->id].feeds_index || depth == DEEPEST_INDEX)
        return;
    v->insts[value->id].feeds_index = true;
    for (unsigned i = 0; i < value->arg_count; i++)
        note_feeds_index(v, value->args[i], depth + 1);
}

static bool follows_column(const ir_inst *value, int depth)
{
    for (unsigned i = 0; ir_is(value, IR_ARITH) && depth > 0 && i < value->arg_count; i++)
        if (follows_column(value->args[i], depth - 1))
            return true;
    return value->op == IR_GANG_ID && value->imm == 0;
}

// The bounds of a loop over an item's neighbourhood count as indices.
static void note_window(tw_variances *v, const ir_inst *compare)
{
    for (int side = 0; compare->region->owner && side < 2; side++) {
        const ir_inst *counter = compare->args[side], *bound = compare->args[!side];
        if (compare->region->owner->op == IR_LOOP && tw_is_carried(counter, compare->region->owner) &&
            follows_column(bound, DEEPEST_BOUND) && follows_column(tw_carried_first(counter), DEEPEST_BOUND)) {
            note_feeds_index(v, tw_carried_first(counter), 0);
            note_feeds_index(v, bound, 0);
        }
    }
}

// A gang runs under one set of masks, so parting along either of its axes counts as both.
static void part_ways(tw_variances *v, const ir_inst *construct, uint8_t axes)
{
    uint8_t *known = &v->insts[construct->id].variance.axes;
    axes = *known | (axes & TW_AXES_IN_GANG ? ALL_AXES : axes);
    v->changed |= axes != *known && construct->op != IR_IF;
    *known = axes;
}

static void note_break(tw_variances *v, const ir_inst *inst)
{
    // An item that breaks out of its gang takes all the others along.
    for (const ir_inst *around = inst->region->owner; around != inst->target; around = around->region->owner)
        if (around->op == IR_GANG)
            return;
    uint8_t axes = 0;
    for (const ir_inst *around = inst->region->owner; around != inst->target; around = around->region->owner) {
        axes |= v->insts[around->id].variance.axes;
        v->insts[around->id].leaks |= (axes & TW_AXES_IN_GANG) != 0;
    }
    part_ways(v, inst->target, axes);
}

static void note_set(tw_variances *v, const ir_inst *set)
{
    variable_state *variable = &v->variables[set->imm];
    if (!variable->get)
        return;
    uint8_t axes = 0;
    const ir_inst *outermost = NULL;
    for (const ir_region *region = set->region; region->depth > variable->get->region->depth;
         region = outermost->region) {
        outermost = region->owner;
        axes |= v->insts[outermost->id].variance.axes;
    }
    if (axes & TW_AXES_IN_GANG)
        variable->blended_by = outermost;

    tw_variance before = variable->variance, value = tw_variance_of(v, set->args[0]);
    value = settle(chosen(either(variable->is_set ? before : value, value), axes), set->args[0]->type);
    v->changed |= value.axes != before.axes || value.kind != before.kind || value.zeros != before.zeros ||
                  value.stride != before.stride;
    variable->variance = value;
    variable->is_set = true;
}

static void walk(tw_variances *v)
{
    IR_WALK(inst, &v->function->body) {
        if (inst->op == IR_GANG) {
            tw_gang_shape shape = tw_gang_shape_of(inst);
            v->width = v->function->kernel.lanes * shape.parts_x;
            v->height = shape.parts_y;
        } else if (inst->op == IR_IF) {
            part_ways(v, inst, tw_variance_of(v, inst->args[0]).axes);
        } else if (inst->op == IR_GANG_COMMITS) {
            v->may_give_up = false;
        } else if (inst->op == IR_BREAK) {
            note_break(v, inst);
        } else if (inst->op == IR_SET) {
            note_set(v, inst);
        } else if (inst->type != IR_VOID) {
            note_value(v, inst);
        }
    }
}

const tw_variances *tw_variance_analyse(tw_arena *arena, const ir_function *function, const tw_gang_layout *layout)
{
    tw_variances *v = TW_NEW(arena, tw_variances);
    *v = (tw_variances){.function = function,
                        .is_mapped = !layout,
                        .layout = layout ? *layout : (tw_gang_layout){0},
                        .insts = TW_NEW_ARRAY(arena, inst_state, function->inst_count),
                        .variables = TW_NEW_ARRAY(arena, variable_state, function->variables.count),
                        .width = layout ? layout->width : 1,
                        .changed = true};
    IR_WALK(inst, &function->body) {
        if (inst->op == IR_GET)
            v->variables[inst->imm].get = inst;
        if (ir_is(inst, IR_READS | IR_WRITES))
            note_feeds_index(v, inst->args[1], 0);
        if (ir_is(inst, IR_COMPARES))
            note_window(v, inst);
    }
    while (v->changed) {
        v->changed = false;
        v->assuming = NULL;
        walk(v);
    }
    return v;
}

tw_variance tw_variance_of_variable(const tw_variances *v, uint64_t variable)
{
    return v->variables[variable].variance;
}

bool tw_variance_is_read(const tw_variances *v, uint64_t variable)
{
    return v->variables[variable].get != NULL;
}

bool tw_variance_is_foreseeable(const tw_variances *v, const ir_inst *value)
{
    return v->insts[value->id].foreseeable;
}

bool tw_variance_is_assumed(const tw_variances *v, const ir_inst *value)
{
    return v->insts[value->id].assumed;
}

bool tw_variance_is_parallel(const tw_variances *v, const ir_inst *value)
{
    return v->insts[value->id].parallel;
}

bool tw_variance_diverges(const tw_variances *v, const ir_inst *construct)
{
    return (v->insts[construct->id].variance.axes & TW_AXES_IN_GANG) != 0;
}

bool tw_variance_leaks(const tw_variances *v, const ir_inst *construct)
{
    return v->insts[construct->id].leaks;
}

const ir_inst *tw_variance_blended_by(const tw_variances *v, uint64_t variable)
{
    return v->variables[variable].blended_by;
}

tw_access_pattern tw_variance_access(const tw_variances *v, const ir_inst *access)
{
    tw_variance index = tw_variance_of(v, access->args[1]);
    if (!(index.axes & TW_AXIS_X))
        return TW_ACCESS_SAME;
    // A row's distance from its first cell must fit an ir_access's offset.
    int64_t step = index.stride * access->access.scale, offset = access->access.offset;
    if (step > LONGEST_STRIDE || step < -LONGEST_STRIDE || offset > INT32_MAX / 2 || offset < INT32_MIN / 2)
        return TW_ACCESS_SCATTERED;
    bool consecutive = step == tw_ir_cell_size(access->access.cell);
    if (index.kind == TW_STRIDE_EXACT)
        return consecutive ? TW_ACCESS_CONSECUTIVE : TW_ACCESS_STRIDED;
    bool close = index.kind == TW_STRIDE_LIKELY && step >= (access->op != IR_LOAD) &&
                 step <= (int64_t)CLOSE_CELLS * tw_ir_cell_size(access->access.cell);
    return close ? TW_ACCESS_MOSTLY_REGULAR : TW_ACCESS_SCATTERED;
}

bool tw_variance_packs(const tw_variances *v, const ir_inst *access)
{
    int64_t step = tw_variance_of(v, access->args[1]).stride * access->access.scale;
    int64_t size = tw_ir_cell_size(access->access.cell), most = size == 1 && access->op == IR_LOAD ? CLOSE_CELLS : size;
    return size < 4 && step >= size && step <= most && tw_variance_access(v, access) != TW_ACCESS_SCATTERED;
}
