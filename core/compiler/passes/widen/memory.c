// Loads and stores of a gang, each by the cheapest means that its pattern allows.
#include "compiler/passes/widen/gang.h"

#include <stdlib.h>

enum { WORD = 4, LARGEST_ALIGN = 64 };

static const tw_object *object_of(const gang *g, const ir_inst *access)
{
    return &g->r.old->objects.items[access->args[0]->imm];
}

static int32_t cell_size(const ir_inst *access)
{
    return (int32_t)tw_ir_cell_size(access->access.cell);
}

// The bytes from one item's cell to the next one's.
static int32_t step_of(const gang *g, const ir_inst *access)
{
    return (int32_t)(gang_variance(g, access->args[1]).stride * access->access.scale);
}

// What the address of a row's first cell is a multiple of, leaving aside the access's offset.
static int32_t row_alignment(const gang *g, const ir_inst *access)
{
    tw_variance index = gang_variance(g, access->args[1]);
    size_t multiple = (size_t)access->access.scale << (index.zeros < 8 ? index.zeros : 8);
    multiple |= object_of(g, access)->align | LARGEST_ALIGN;
    return (int32_t)(multiple & -multiple);
}

// An instruction like `old`, but `distance` bytes further on. A store has a `value`; a load has none.
static ir_inst *emit_access(gang *g, const ir_inst *old, ir_op op, ir_inst *index, int32_t distance, ir_inst *value,
                            ir_inst *mask)
{
    ir_inst *args[4] = {tw_ir_mapped(&g->r, old->args[0]), index};
    ir_inst model = {.op = op, .arg_count = 2, .args = args, .access = old->access};
    model.type = value ? IR_VOID : tw_ir_cell_type(old->access.cell);
    model.vector = op == IR_VLOAD || op == IR_GATHER;
    model.access.offset += distance;
    if (op == IR_VLOAD || op == IR_VSTORE) {
        int32_t multiple = row_alignment(g, old) | model.access.offset;
        model.access.align = (uint16_t)(multiple & -multiple);
    }
    if (value)
        args[model.arg_count++] = value;
    if (mask)
        args[model.arg_count++] = mask;
    return tw_ir_emit(&g->r.b, &model);
}

// A scalar access that happens only if `needed`, where that is not NULL.
static ir_inst *emit_scalar(gang *g, const ir_inst *old, ir_inst *index, int32_t distance, ir_inst *value,
                            ir_inst *needed)
{
    ir_builder *b = &g->r.b;
    if (!needed)
        return emit_access(g, old, old->op, index, distance, value, NULL);
    uint32_t loaded = value ? 0 : tw_ir_variable(b, old->type);
    if (!value)
        tw_ir_set(b, loaded, tw_ir_const(b, old->type, 0));
    tw_ir_open_if(b, needed);
    ir_inst *access = emit_access(g, old, old->op, index, distance, value, NULL);
    if (!value)
        tw_ir_set(b, loaded, access);
    tw_ir_close(b);
    return value ? NULL : tw_ir_get(b, loaded);
}

// Whether any item of a row is active, or NULL if one must be.
static ir_inst *row_is_active(gang *g, uint32_t row, uint32_t rows)
{
    return g->mask.full || rows == 1 ? NULL : tw_gang_any(g, &g->mask.parts[row * g->shape.parts_x], g->shape.parts_x);
}

// The lanes that need a part of an access that has `rows` different rows, or NULL for all.
static ir_inst *needed_lanes(gang *g, uint32_t part, uint32_t rows)
{
    if (g->mask.full)
        return NULL;
    ir_inst *mask = g->mask.parts[part];
    for (part += g->shape.parts_x; rows < g->shape.parts_y && part < g->parts; part += g->shape.parts_x)
        mask = tw_ir_binary(&g->r.b, IR_OR, mask, g->mask.parts[part]);
    return mask;
}

// One part of an access whose items each have a cell of their own.
typedef struct {
    const ir_inst *old;
    uint32_t number;
    ir_inst *mask;
    ir_inst *value;   // of a store
    ir_inst *base;    // where the stride is exact: the index of the row's first item
    int32_t distance; // and the bytes from that item's cell to this part's first
} access_part;

static access_part part_of(gang *g, const ir_inst *old, uint32_t number, uint32_t rows)
{
    tw_access_pattern pattern = tw_variance_access(g->variances, old);
    access_part part = {.old = old, .number = number, .mask = needed_lanes(g, number, rows)};
    if (old->op == IR_STORE)
        part.value = tw_gang_part(g, old->args[2], number);
    if (pattern == TW_ACCESS_CONSECUTIVE || pattern == TW_ACCESS_STRIDED) {
        part.base = tw_gang_base(g, old->args[1], number / g->shape.parts_x);
        part.distance = (int32_t)(number % g->shape.parts_x * g->lanes) * step_of(g, old);
    }
    return part;
}

static ir_inst *access_scattered(gang *g, access_part part)
{
    ir_inst *index = tw_gang_part(g, part.old->args[1], part.number);
    // Without the instruction, a masked gather would branch for each lane. Some item of the gang does read the object,
    // so its first cell is there for the others.
    int64_t offset = part.old->access.offset, scale = part.old->access.scale;
    if (part.mask && !part.value && g->on_cpu && g->lanes < GANG_MAX_LANES && offset % scale == 0) {
        ir_inst *first = tw_gang_spread(g, tw_ir_int(&g->r.b, index->type, -offset / scale));
        index = tw_ir_ternary(&g->r.b, IR_SELECT, part.mask, index, first);
        part.mask = NULL;
    }
    return emit_access(g, part.old, part.value ? IR_SCATTER : IR_GATHER, index, 0, part.value, part.mask);
}

static ir_inst *access_consecutive(gang *g, access_part part)
{
    ir_inst old = *part.old;
    const tw_object *object = object_of(g, &old);
    old.access.streaming = part.value && !part.mask && g->shape.streaming && object->space == TW_SPACE_GLOBAL &&
                           object->unaliased && !g->is_read[old.args[0]->imm];
    return emit_access(g, &old, part.value ? IR_VSTORE : IR_VLOAD, part.base, part.distance, part.value, part.mask);
}

// The first item's index, and whether the others follow from it by the likely stride.
static gang_guess guess_part(gang *g, access_part *part)
{
    ir_builder *b = &g->r.b;
    const ir_inst *old_index = part->old->args[1];
    if (g->guess_depths[old_index->id]) {
        part->distance = (int32_t)(part->number % g->shape.parts_x * g->lanes) * step_of(g, part->old);
        return tw_gang_guess(g, old_index, part->number / g->shape.parts_x);
    }
    ir_inst *index = tw_gang_part(g, old_index, part->number), *first = tw_ir_binary_int(b, IR_EXTRACT, index, 0);
    ir_inst *steps = tw_gang_steps(g, index->type, 0, gang_variance(g, old_index).stride);
    ir_inst *strays = tw_ir_binary(b, IR_NE, index, tw_ir_binary(b, IR_ADD, tw_gang_spread(g, first), steps));
    strays = part->mask ? tw_ir_binary(b, IR_AND, strays, part->mask) : strays;
    return (gang_guess){first, tw_ir_unary(b, IR_NOT, tw_gang_any(g, &strays, 1))};
}

static ir_inst *access_strided(gang *g, access_part part);

static ir_inst *access_by_step(gang *g, access_part part)
{
    int32_t step = step_of(g, part.old);
    if (step)
        return step == cell_size(part.old) ? access_consecutive(g, part) : access_strided(g, part);
    ir_inst *needed = part.mask ? tw_gang_any(g, &part.mask, 1) : NULL;
    return tw_gang_spread(g, emit_scalar(g, part.old, part.base, 0, NULL, needed));
}

static ir_inst *access_mostly_regular(gang *g, access_part part)
{
    ir_builder *b = &g->r.b;
    gang_guess guess = guess_part(g, &part);
    part.base = guess.first;
    uint32_t loaded = part.value ? 0 : tw_gang_new_variables(g, part.old->type, true, 1);
    tw_ir_open_if(b, tw_ir_unary(b, IR_NOT, tw_ir_unary(b, IR_RARELY, tw_ir_unary(b, IR_NOT, guess.holds))));
    ir_inst *access = access_by_step(g, part);
    if (!part.value)
        tw_ir_set(b, loaded, access);
    tw_ir_else(b);
    access = access_scattered(g, part);
    if (!part.value)
        tw_ir_set(b, loaded, access);
    tw_ir_close(b);
    return part.value ? NULL : tw_ir_get(b, loaded);
}

static ir_inst *access_lane_by_lane(gang *g, access_part part)
{
    ir_inst *lanes[GANG_MAX_LANES];
    for (uint32_t lane = 0; lane < g->lanes; lane++) {
        ir_inst *value = part.value ? tw_ir_binary_int(&g->r.b, IR_EXTRACT, part.value, lane) : NULL;
        lanes[lane] =
            emit_scalar(g, part.old, part.base, part.distance + (int32_t)lane * step_of(g, part.old), value, NULL);
    }
    return part.value ? NULL : tw_gang_pack(g, lanes);
}

static bool lies_in_own_word(const gang *g, const ir_inst *access)
{
    return cell_size(access) < WORD && step_of(g, access) == WORD && row_alignment(g, access) >= WORD;
}

// Extends the narrow cell in the low bits of each word.
static ir_inst *low_cell(gang *g, const ir_inst *load, ir_inst *words)
{
    ir_builder *b = &g->r.b;
    int32_t bits = 8 * cell_size(load);
    if (load->access.cell == IR_CELL_I8 || load->access.cell == IR_CELL_I16)
        return tw_ir_binary_int(b, IR_SAR, tw_ir_binary_int(b, IR_SHL, words, 32 - bits), 32 - bits);
    return tw_ir_binary_int(b, IR_AND, words, (1 << bits) - 1);
}

// A narrow cell in each item's aligned word, as the channels of a pixel are. The rest of a word is always readable.
static ir_inst *load_from_words(gang *g, access_part part)
{
    ir_inst word = *part.old;
    int32_t within = word.access.offset & (WORD - 1);
    word.access.cell = IR_CELL_I32;
    ir_inst *words = emit_access(g, &word, IR_VLOAD, part.base, part.distance - within, NULL, part.mask);
    return low_cell(g, part.old, tw_ir_binary_int(&g->r.b, IR_SHR, words, 8 * within));
}

// Narrow cells at most a word apart, out of one vector of unaligned words that lies within the row's span.
static ir_inst *load_from_span(gang *g, access_part part, int32_t slack)
{
    ir_builder *b = &g->r.b;
    ir_inst word = *part.old, *shifts[GANG_MAX_LANES];
    int32_t early = part.distance > slack ? part.distance - slack : 0, step = step_of(g, &word);
    uint32_t from[GANG_MAX_LANES];
    for (int32_t lane = 0; lane < (int32_t)g->lanes; lane++) {
        from[lane] = (uint32_t)(early + lane * step) / WORD;
        shifts[lane] = tw_ir_int(b, IR_I32, (early + lane * step) % WORD * 8);
    }
    word.access.cell = IR_CELL_I32;
    ir_inst *words = emit_access(g, &word, IR_VLOAD, part.base, part.distance - early, NULL, NULL);
    words = tw_ir_binary(b, IR_SHR, tw_gang_permute(g, &words, from), tw_gang_pack(g, shifts));
    return low_cell(g, part.old, words);
}

// Loads the whole span from the first cell to the last, and picks the lanes out.
static ir_inst *load_and_pick(gang *g, access_part part, int32_t cells_apart)
{
    int32_t lanes = (int32_t)g->lanes, size = cell_size(part.old), vectors = abs(cells_apart);
    int32_t lowest = cells_apart < 0 ? cells_apart * (lanes - 1) : 0, last_start = (vectors - 1) * (lanes - 1);
    ir_inst *sources[GANG_MAX_INTERLEAVED];
    uint32_t from[GANG_MAX_LANES];
    for (int32_t i = 0; i < vectors; i++) {
        int32_t start = i < vectors - 1 ? i * lanes : last_start;
        sources[i] = emit_access(g, part.old, IR_VLOAD, part.base, part.distance + (lowest + start) * size, NULL, NULL);
    }
    for (int32_t lane = 0; lane < lanes; lane++) {
        int32_t cell = lane * cells_apart - lowest, before_last = (vectors - 1) * lanes;
        from[lane] = (uint32_t)(cell < before_last ? cell : before_last + cell - last_start);
    }
    return tw_gang_permute(g, sources, from);
}

// The cells from one item's to the next one's, if that is few; else 0.
static int32_t few_cells_apart(const gang *g, const ir_inst *access)
{
    int32_t step = step_of(g, access), size = cell_size(access);
    return step % size == 0 && abs(step / size) <= GANG_MAX_INTERLEAVED ? step / size : 0;
}

static ir_inst *access_strided(gang *g, access_part part)
{
    if (!part.value && lies_in_own_word(g, part.old))
        return load_from_words(g, part);
    if (part.mask)
        return access_scattered(g, part);
    int32_t apart = few_cells_apart(g, part.old);
    int32_t step = step_of(g, part.old), size = cell_size(part.old), lanes = (int32_t)g->lanes;
    int32_t slack = (lanes * g->shape.parts_x - 1) * step + size - lanes * WORD;
    bool whole_row =
        gang_variance(g, part.old->args[1]).kind == TW_STRIDE_EXACT || g->guess_depths[part.old->args[1]->id];
    if (!part.value && g->on_cpu && whole_row && size < WORD && apart > 0 && step <= WORD && slack >= 0)
        return load_from_span(g, part, slack);
    if (!part.value && apart)
        return load_and_pick(g, part, apart);
    if (apart != -1)
        return access_lane_by_lane(g, part);
    uint32_t from[GANG_MAX_LANES];
    for (uint32_t lane = 0; lane < g->lanes; lane++)
        from[lane] = g->lanes - 1 - lane;
    part.value = tw_gang_permute(g, &part.value, from);
    part.distance -= (int32_t)(g->lanes - 1) * cell_size(part.old);
    return access_consecutive(g, part);
}

static ir_inst *access_part_of(gang *g, const ir_inst *old, uint32_t number, uint32_t rows)
{
    access_part part = part_of(g, old, number, rows);
    if (g->lanes == 1) {
        ir_inst *index = part.base ? part.base : tw_gang_part(g, old->args[1], number);
        return emit_scalar(g, old, index, part.distance, part.value, part.mask);
    }
    switch (tw_variance_access(g->variances, old)) {
    case TW_ACCESS_CONSECUTIVE:
    case TW_ACCESS_STRIDED: return access_by_step(g, part);
    case TW_ACCESS_MOSTLY_REGULAR: return access_mostly_regular(g, part);
    default: return access_scattered(g, part);
    }
}

ir_inst *tw_gang_access_words(gang *g, const ir_inst *old, uint32_t row, uint32_t vector, ir_inst *words)
{
    ir_inst word = *old;
    int32_t apart = step_of(g, old) / cell_size(old);
    word.access.cell = IR_CELL_I32;
    word.access.byte_step = (uint8_t)(apart > 1 ? apart : 0);
    ir_inst *base = tw_gang_base(g, old->args[1], row);
    return access_consecutive(g,
                              (access_part){&word, 0, NULL, words, base, (int32_t)(vector * g->lanes * WORD) * apart});
}

void tw_gang_load(gang *g, const ir_inst *old)
{
    tw_gang_load_packed(g, old);
    uint32_t rows = gang_rows(g, gang_variance(g, old));
    if (tw_variance_access(g->variances, old) != TW_ACCESS_SAME) {
        for (uint32_t part = 0; part < rows * g->shape.parts_x; part++)
            tw_gang_define_part(g, old, part, access_part_of(g, old, part, rows));
        return;
    }
    for (uint32_t row = 0; row < rows; row++) {
        ir_inst *index = tw_gang_base(g, old->args[1], row);
        tw_gang_define_base(g, old, row, emit_scalar(g, old, index, 0, NULL, row_is_active(g, row, rows)));
    }
}

static void store_now(gang *g, const ir_inst *old)
{
    tw_variance value = gang_variance(g, old->args[2]);
    value.axes |= gang_variance(g, old->args[1]).axes;
    uint32_t rows = gang_rows(g, value);
    g->r.b.where = old->where;
    if (tw_variance_access(g->variances, old) != TW_ACCESS_SAME) {
        for (uint32_t part = 0; part < rows * g->shape.parts_x; part++)
            access_part_of(g, old, part, rows);
    } else if (value.axes & TW_AXIS_X) {
        tw_gang_each_item(g, old);
    } else {
        for (uint32_t row = 0; row < rows; row++)
            emit_scalar(g, old, tw_gang_base(g, old->args[1], row), 0, tw_gang_base(g, old->args[2], row),
                        row_is_active(g, row, rows));
    }
}

// Whether an access touches another cell of the same records as the held stores do.
static bool is_neighbour(const gang *g, const ir_inst *access)
{
    for (uint32_t i = 0; i < g->held_count; i++) {
        const ir_inst *held = g->held[i];
        int64_t apart = llabs((int64_t)access->access.offset - held->access.offset);
        if (access->args[0] != held->args[0] || access->args[1] != held->args[1] ||
            access->access.scale != held->access.scale || cell_size(access) != cell_size(held) || apart == 0 ||
            apart >= step_of(g, held))
            return false;
    }
    return true;
}

static ir_inst *stored_bits(gang *g, const ir_inst *store, uint32_t part)
{
    ir_inst *value = tw_gang_part(g, store->args[2], part);
    if (!ir_is_float(value->type))
        return value;
    return tw_ir_convert(&g->r.b, IR_BITCAST, ir_is_wide(value->type) ? IR_I64 : IR_I32, value);
}

static void store_as_words(gang *g, ir_inst *first, access_part part, ir_inst *const *fields)
{
    ir_builder *b = &g->r.b;
    int32_t bits = 8 * cell_size(first);
    ir_inst *words = NULL;
    for (uint32_t i = 0; i < g->held_count; i++) {
        ir_inst *field = tw_ir_binary_int(b, IR_AND, fields[i], (1 << bits) - 1);
        words = i ? tw_ir_binary(b, IR_OR, words, tw_ir_binary_int(b, IR_SHL, field, bits * (int32_t)i)) : field;
    }
    ir_inst word = *first;
    word.access.cell = IR_CELL_I32;
    access_consecutive(g, (access_part){&word, part.number, NULL, words, part.base, part.distance});
}

// The held stores fill whole records, so together they write consecutive cells.
static void store_records(gang *g)
{
    uint32_t count = g->held_count;
    ir_inst first = *g->held[0];
    for (uint32_t i = 1; i < count; i++)
        first = g->held[i]->access.offset < first.access.offset ? *g->held[i] : first;
    for (uint32_t number = 0; number < g->parts; number++) {
        access_part part = part_of(g, &first, number, g->shape.parts_y);
        ir_inst *fields[GANG_MAX_INTERLEAVED] = {0};
        for (uint32_t i = 0; i < count; i++)
            fields[(g->held[i]->access.offset - first.access.offset) / cell_size(&first)] =
                stored_bits(g, g->held[i], number);
        if (lies_in_own_word(g, &first) && first.access.offset % WORD == 0) {
            store_as_words(g, &first, part, fields);
            continue;
        }
        ir_inst record = first;
        record.access.cell = cell_size(&first) < WORD    ? first.access.cell
                             : cell_size(&first) == WORD ? IR_CELL_I32
                                                         : IR_CELL_I64;
        part.old = &record;
        for (uint32_t vector = 0; vector < count; vector++, part.distance += (int32_t)g->lanes * cell_size(&first)) {
            uint32_t from[GANG_MAX_LANES];
            for (uint32_t lane = 0, cell = vector * g->lanes; lane < g->lanes; lane++, cell++)
                from[lane] = cell % count * g->lanes + cell / count;
            part.value = tw_gang_permute(g, fields, from);
            access_consecutive(g, part);
        }
    }
    g->held_count = 0;
}

static bool may_be_held(const gang *g, const ir_inst *store)
{
    return g->mask.full && g->lanes > 1 && tw_variance_access(g->variances, store) == TW_ACCESS_STRIDED &&
           few_cells_apart(g, store) > 1;
}

void tw_gang_store(gang *g, const ir_inst *old)
{
    if (tw_gang_store_packed(g, old))
        return;
    if (!may_be_held(g, old)) {
        store_now(g, old);
        return;
    }
    g->held[g->held_count++] = old;
    if ((int32_t)g->held_count == few_cells_apart(g, old))
        store_records(g);
}

static bool may_go_first(const gang *g, const ir_inst *next)
{
    if (next->op != IR_LOAD && next->op != IR_STORE)
        return ir_is(next, IR_PURE);
    const tw_object *held = object_of(g, g->held[0]), *other = object_of(g, next);
    if (held == other)
        return is_neighbour(g, next) && (next->op == IR_LOAD || may_be_held(g, next));
    return next->op == IR_LOAD && !ir_may_alias(held, other);
}

void tw_gang_release_stores(gang *g, const ir_inst *next)
{
    if (!g->held_count || (next && may_go_first(g, next)))
        return;
    for (uint32_t i = 0; i < g->held_count; i++)
        store_now(g, g->held[i]);
    g->held_count = 0;
}
