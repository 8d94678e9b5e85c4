// Finds the facts about views and the grid in an argument block, and turns them into constants and properties.
#include "compiler/passes/proof/layout.h"

#include "compiler/passes/proof/interval.h"

#include <string.h>

enum { VECTOR_BYTES = 16, ROWS = 8, SHORT_ROW = 128, TINY_ROW = 32, GRID_BYTES = 2, MAX_PITCHES = 4, PITCH_DEPTH = 7 };
enum { MANY_ROWS = 16, MANY_SHORT_ROWS = 128 };
#define SMALL ((int64_t)1 << 30)
#define FULL_PLANE ((int64_t)1 << 11)
#define LARGE_ITEMS ((int64_t)1 << 17)
#define HUGE_ITEMS ((int64_t)1 << 20)
#define VAST_ITEMS ((int64_t)1 << 22)
#define STREAMING_BYTES ((int64_t)32 << 20)

typedef struct {
    const tw_param *param;
    int64_t size, unit;                     // of an element, and of a stride
    int64_t known_strides[TW_ABI_MAX_RANK]; // of a dense array, from `first_known` on
    int first_known;
    uint8_t meaningful; // facts
    bool is_read, is_written, takes_atomics;
} view;

typedef struct {
    const ir_inst *arg;
    uint32_t multiple;
} pitch;

struct tw_layout_facts {
    const uint32_t *group;
    TW_LIST(view) views;
    pitch pitches[MAX_PITCHES];
    size_t pitch_count;
};

// The addresses that a view touches lie from `low` up to `high`.
typedef struct {
    tw_wide low, high;
} footprint;

static void find_known_strides(view *v, const tw_signature *signature, const void *args)
{
    uint32_t specialized = 0;
    for (size_t i = 0; i < signature->param_count; i++)
        specialized |= (uint32_t)signature->params[i].specialized << i;
    int d = v->param->rank - 1;
    v->known_strides[d] = v->size / v->unit;
    for (; d > 0; d--) {
        const tw_extent *extent = v->param->extents[d];
        int64_t length;
        if (!extent || (tw_extent_params(extent) & ~specialized) || !tw_extent_value(extent, args, &length) ||
            __builtin_mul_overflow(v->known_strides[d], length, &v->known_strides[d - 1]))
            break;
    }
    v->first_known = d;
}

static void note_use(const ir_function *function, const ir_inst *inst, view *views)
{
    const tw_signature *signature = function->kernel.signature;
    if (ir_is(inst, IR_READS | IR_WRITES)) {
        const tw_object *object = &function->objects.items[inst->args[0]->imm];
        if (object->space == TW_SPACE_GLOBAL) {
            views[object->param].is_read |= ir_is(inst, IR_READS);
            views[object->param].is_written |= ir_is(inst, IR_WRITES);
            views[object->param].takes_atomics |= inst->op == IR_ATOMIC && inst->imm < IR_COMBINE_EXCHANGE;
        }
    }
    for (unsigned i = 0; i < inst->arg_count; i++) {
        for (size_t p = 0; inst->args[i]->op == IR_ARG && p < signature->param_count; p++) {
            const tw_param *param = &signature->params[p];
            uint64_t offset = inst->args[i]->imm;
            if (offset >= view_length_offset(param, 0) && offset < view_length_offset(param, param->rank))
                views[p].meaningful = TW_VIEW_SMALL;
        }
    }
}

static void note_pitch(tw_layout_facts *layout, const ir_inst *factor, uint32_t multiple)
{
    const ir_inst *arg =
        factor->op == IR_SEXT || factor->op == IR_ZEXT || factor->op == IR_TRUNC ? factor->args[0] : factor;
    if (arg->op != IR_ARG || arg->imm < sizeof(tw_abi_header))
        return;
    for (size_t i = 0; i < layout->views.count; i++) {
        const tw_param *param = layout->views.items[i].param;
        if (arg->imm >= param->offset && arg->imm < view_length_offset(param, param->rank))
            return;
    }
    size_t at = 0;
    while (at < layout->pitch_count && layout->pitches[at].arg != arg)
        at++;
    if (at < MAX_PITCHES && multiple > layout->pitches[at].multiple) {
        layout->pitches[at] = (pitch){arg, multiple};
        layout->pitch_count += at == layout->pitch_count;
    }
}

static void find_pitches(tw_layout_facts *layout, const ir_inst *index, uint32_t multiple, int depth)
{
    ir_op op = index->op;
    if (depth == 0 || (op != IR_ADD && op != IR_SUB && op != IR_MUL && op != IR_SEXT && op != IR_ZEXT))
        return;
    for (unsigned i = 0; i < index->arg_count; i++) {
        if (op == IR_MUL && index->args[1]->op != IR_CONST && index->args[1 - i]->op != IR_ARG)
            note_pitch(layout, index->args[i], multiple);
        find_pitches(layout, index->args[i], multiple, depth - 1);
    }
}

tw_layout_facts *tw_layout_facts_new(tw_arena *arena, const ir_function *function, const void *args)
{
    const tw_signature *signature = function->kernel.signature;
    view views[TW_ABI_MAX_PARAMS] = {0};
    IR_WALK(inst, &function->body)
        note_use(function, inst, views);
    tw_layout_facts *layout = TW_NEW(arena, tw_layout_facts);
    layout->group = function->kernel.group;
    for (size_t i = 0; i < signature->param_count; i++) {
        view *v = &views[i];
        if (!v->meaningful && !v->is_read && !v->is_written)
            continue;
        v->param = &signature->params[i];
        v->size = v->param->layout->size ? (int64_t)v->param->layout->size : 1;
        v->unit = v->param->layout->align ? (int64_t)v->param->layout->align : 1;
        find_known_strides(v, signature, args);
        if (v->is_read || v->is_written)
            v->meaningful = TW_VIEW_DENSE | TW_VIEW_SMALL | TW_VIEW_ALIGNED | TW_VIEW_UNALIASED |
                            (v->first_known < v->param->rank - 1 ? TW_VIEW_PACKED : 0) |
                            (v->takes_atomics ? TW_VIEW_SHORT : 0);
        TW_PUSH(arena, layout->views, *v);
    }
    IR_WALK(inst, &function->body)
        if (ir_is(inst, IR_READS | IR_WRITES) && function->objects.items[inst->args[0]->imm].space == TW_SPACE_GLOBAL)
            find_pitches(layout, inst->args[1], VECTOR_BYTES / tw_ir_cell_size(inst->access.cell), PITCH_DEPTH);
    return layout;
}

size_t tw_layout_facts_words(const tw_layout_facts *layout)
{
    return (layout->views.count + GRID_BYTES) / 8 + 1;
}

// The byte of a view, or after the last view that of the pitches.
static void add_facts(uint64_t *facts, size_t index, unsigned found)
{
    facts[(index + GRID_BYTES) / 8] |= (uint64_t)found << (index + GRID_BYTES) % 8 * 8;
}

static unsigned facts_at(const uint64_t *facts, size_t index)
{
    return (uint8_t)(facts[(index + GRID_BYTES) / 8] >> (index + GRID_BYTES) % 8 * 8);
}

static bool is_small(tw_wide x, tw_wide limit)
{
    return x >= -limit && x <= limit;
}

static unsigned examine_view(const view *v, const tw_abi_view *given, footprint *touched)
{
    unsigned lost = given->address % VECTOR_BYTES ? TW_VIEW_ALIGNED : 0;
    tw_wide low = 0, high = 0;
    bool is_empty = false;
    for (int d = 0; d < v->param->rank; d++) {
        int64_t length = given->dims[d].length, stride = given->dims[d].stride;
        if (d >= v->first_known && stride != v->known_strides[d])
            lost |= d == v->param->rank - 1 ? TW_VIEW_DENSE : TW_VIEW_PACKED;
        if (d < v->first_known && (uint64_t)stride * (uint64_t)v->unit % VECTOR_BYTES)
            lost |= TW_VIEW_ALIGNED;
        if (length > SMALL || !is_small(stride, SMALL))
            lost |= TW_VIEW_SMALL;
        is_empty |= length == 0;
        *(stride < 0 ? &low : &high) += length ? (tw_wide)stride * (length - 1) : 0;
    }
    if (!is_small(low, SMALL) || !is_small(high + v->known_strides[v->param->rank - 1], SMALL))
        lost |= TW_VIEW_SMALL;
    if (low < 0 || high * v->unit + v->size > TW_SHORT_VIEW)
        lost |= TW_VIEW_SHORT;
    bool touches = !is_empty && (v->is_read || v->is_written);
    *touched = touches ? (footprint){given->address + low * v->unit, given->address + high * v->unit + v->size}
                       : (footprint){0, 0};
    return v->meaningful & ~lost;
}

static unsigned examine_grid(const tw_layout_facts *layout, const int64_t size[3])
{
    bool is_small_grid = true;
    int64_t items = 1;
    for (int d = 0; d < 3; d++) {
        int64_t group = layout->group[d];
        is_small_grid &= size[d] <= SMALL - group || size[d] <= SMALL / group * group;
        items = (items < VAST_ITEMS ? items : VAST_ITEMS) * (size[d] < VAST_ITEMS ? size[d] : VAST_ITEMS);
    }
    bool has_tiny_rows = size[0] <= TINY_ROW && size[1] >= ROWS && items >= LARGE_ITEMS;
    bool has_sparse_planes = items >= LARGE_ITEMS && (tw_wide)size[0] * size[1] < FULL_PLANE;
    bool has_few_rows =
        items >= LARGE_ITEMS && size[1] >= ROWS && size[1] < (size[0] <= SHORT_ROW ? MANY_SHORT_ROWS : MANY_ROWS);
    return (has_sparse_planes ? TW_FACT_SPARSE_PLANES : 0U) | (has_few_rows ? TW_FACT_FEW_ROWS : 0U) |
           (has_tiny_rows ? TW_FACT_TINY_ROWS : 0U) |
           (has_tiny_rows && size[1] <= TINY_ROW ? TW_FACT_TINY_PLANES : 0U) |
           (is_small_grid ? TW_FACT_SMALL_GRID : 0U) | (size[1] >= ROWS ? TW_FACT_HAS_ROWS : 0U) |
           (size[0] < ROWS && size[1] > size[0] ? TW_FACT_NARROW : 0U) | (items >= LARGE_ITEMS ? TW_FACT_LARGE : 0U) |
           (items >= HUGE_ITEMS ? TW_FACT_HUGE : 0U) | (items >= VAST_ITEMS ? TW_FACT_VAST : 0U) |
           (size[0] <= SHORT_ROW && size[1] >= ROWS ? TW_FACT_SHORT_ROWS : 0U);
}

void tw_layout_facts_prove(const tw_layout_facts *layout, const void *args, uint64_t *facts)
{
    const view *views = layout->views.items;
    footprint touched[TW_ABI_MAX_PARAMS];
    unsigned found[TW_ABI_MAX_PARAMS];
    tw_wide written = 0;
    for (size_t i = 0; i < layout->views.count; i++) {
        const tw_abi_view *given = (const tw_abi_view *)((const char *)args + views[i].param->offset);
        found[i] = examine_view(&views[i], given, &touched[i]);
        written += views[i].is_written ? touched[i].high - touched[i].low : 0;
        for (size_t j = 0; j < i; j++) {
            if ((views[i].is_written || views[j].is_written) && touched[i].low < touched[j].high &&
                touched[j].low < touched[i].high) {
                found[i] &= ~(unsigned)TW_VIEW_UNALIASED;
                found[j] &= ~(unsigned)TW_VIEW_UNALIASED;
            }
        }
    }
    memset(facts, 0, tw_layout_facts_words(layout) * sizeof *facts);
    facts[0] = examine_grid(layout, ((const tw_abi_header *)args)->size) |
               (written >= STREAMING_BYTES ? TW_FACT_STREAMING : 0U);
    for (size_t i = 0; i < layout->views.count; i++)
        add_facts(facts, i, found[i]);
    for (size_t i = 0; i < layout->pitch_count; i++) {
        uint8_t low_byte = ((const uint8_t *)args)[layout->pitches[i].arg->imm];
        add_facts(facts, layout->views.count, (low_byte & (layout->pitches[i].multiple - 1)) ? 0 : 1U << i);
    }
}

void tw_layout_facts_suppose(const tw_layout_facts *layout, unsigned grid, unsigned view, uint64_t *facts)
{
    memset(facts, 0, tw_layout_facts_words(layout) * sizeof *facts);
    facts[0] = grid;
    for (size_t i = 0; i < layout->views.count; i++)
        add_facts(facts, i, view & layout->views.items[i].meaningful);
    if (view & TW_VIEW_ALIGNED)
        add_facts(facts, layout->views.count, (1U << layout->pitch_count) - 1);
}

void tw_layout_facts_describe(const tw_layout_facts *layout, const uint64_t *facts, ir_function *function)
{
    function->kernel.small_grid = facts[0] & TW_FACT_SMALL_GRID;
    for (size_t o = 0; o < function->objects.count; o++) {
        tw_object *object = &function->objects.items[o];
        for (size_t i = 0; object->space == TW_SPACE_GLOBAL && i < layout->views.count; i++) {
            if (layout->views.items[i].param != &function->kernel.signature->params[object->param])
                continue;
            unsigned known = facts_at(facts, i);
            object->small = known & TW_VIEW_SMALL;
            object->is_short = known & TW_VIEW_SHORT;
            object->unaliased = known & TW_VIEW_UNALIASED;
            if ((known & TW_VIEW_ALIGNED) && object->align < VECTOR_BYTES)
                object->align = VECTOR_BYTES;
        }
    }
}

// The block is little-endian, so the low half of a word has the word's own offset.
static ir_inst *read_word(ir_builder *b, const ir_inst *arg, bool is_small_word)
{
    return tw_ir_arg(b, is_small_word ? IR_CELL_I32 : IR_CELL_I64, arg->imm);
}

// It changes nothing, but later passes see the multiple, a power of two.
static ir_inst *shown_as_multiple(ir_builder *b, ir_type type, ir_inst *value, uint32_t multiple)
{
    ir_inst *count = tw_ir_binary_int(b, IR_SAR, value, __builtin_ctz(multiple));
    return tw_ir_binary_int(b, IR_MUL, tw_ir_resize(b, type, count), multiple);
}

static ir_inst *stride_value(const view *v, int d, unsigned known, ir_builder *b, const ir_inst *arg)
{
    if (d >= v->first_known && (known & (d == v->param->rank - 1 ? TW_VIEW_DENSE : TW_VIEW_PACKED)))
        return tw_ir_int(b, IR_I64, v->known_strides[d]);
    ir_inst *stride = read_word(b, arg, known & TW_VIEW_SMALL);
    if (d >= v->first_known || !(known & TW_VIEW_ALIGNED) || v->unit >= VECTOR_BYTES)
        return tw_ir_resize(b, IR_I64, stride);
    return shown_as_multiple(b, IR_I64, stride, (uint32_t)(VECTOR_BYTES / v->unit));
}

ir_inst *tw_layout_facts_argument(const tw_layout_facts *layout, const uint64_t *facts, ir_builder *b,
                                  const ir_inst *arg)
{
    for (size_t i = 0; i < layout->pitch_count; i++)
        if (arg == layout->pitches[i].arg && (facts_at(facts, layout->views.count) >> i & 1))
            return shown_as_multiple(b, arg->type, tw_ir_arg(b, arg->access.cell, arg->imm),
                                     layout->pitches[i].multiple);
    if (arg->access.cell != IR_CELL_I64)
        return NULL;
    if (arg->imm < offsetof(tw_abi_header, origin))
        return tw_ir_resize(b, IR_I64, read_word(b, arg, facts[0] & TW_FACT_SMALL_GRID));
    for (size_t i = 0; i < layout->views.count; i++) {
        const view *v = &layout->views.items[i];
        for (int d = 0; d < v->param->rank; d++) {
            if (arg->imm == view_length_offset(v->param, d))
                return tw_ir_resize(b, IR_I64, read_word(b, arg, facts_at(facts, i) & TW_VIEW_SMALL));
            if (arg->imm == view_stride_offset(v->param, d))
                return stride_value(v, d, facts_at(facts, i), b, arg);
        }
    }
    return NULL;
}
