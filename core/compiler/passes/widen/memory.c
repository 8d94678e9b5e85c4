// Loads and stores of a gang, each by the cheapest means that its pattern allows.
#include "compiler/passes/optimise/memory.h"
#include "compiler/passes/widen/access.h"

enum { LARGEST_ALIGN = 64, CACHE_LINE = 64, LOOK_BACK = 128 };

int32_t tw_gang_row_alignment(const gang *g, const ir_inst *access)
{
    tw_variance index = gang_variance(g, access->args[1]);
    size_t multiple = (size_t)access->access.scale << (index.zeros < 8 ? index.zeros : 8);
    multiple |= object_alignment(g, access) | LARGEST_ALIGN;
    return (int32_t)(multiple & -multiple);
}

ir_inst *tw_gang_emit_access(gang *g, const ir_inst *old, ir_op op, ir_inst *index, int32_t distance, ir_inst *value,
                             ir_inst *mask)
{
    ir_inst *args[4] = {tw_ir_mapped(&g->r, old->args[0]), index};
    ir_inst model = {.op = op, .arg_count = 2, .args = args, .access = old->access};
    model.type = value ? IR_VOID : tw_ir_cell_type(old->access.cell);
    model.vector = op == IR_VLOAD || op == IR_GATHER;
    model.access.offset += distance;
    if (op == IR_VLOAD || op == IR_VSTORE) {
        int32_t multiple = tw_gang_row_alignment(g, old) | model.access.offset;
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
        return tw_gang_emit_access(g, old, old->op, index, distance, value, NULL);
    uint32_t loaded = value ? 0 : tw_ir_variable(b, old->type);
    if (!value)
        tw_ir_set(b, loaded, tw_ir_const(b, old->type, 0));
    tw_ir_open_if(b, needed);
    ir_inst *access = tw_gang_emit_access(g, old, old->op, index, distance, value, NULL);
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

access_part tw_gang_access_part(gang *g, const ir_inst *old, uint32_t number, uint32_t rows)
{
    tw_access_pattern pattern = tw_variance_access(g->variances, old);
    access_part part = {.old = old, .number = number, .mask = needed_lanes(g, number, rows)};
    if (pattern == TW_ACCESS_CONSECUTIVE || pattern == TW_ACCESS_STRIDED) {
        part.base = tw_gang_base(g, old->args[1], number / g->shape.parts_x);
        part.distance = (int32_t)(number % g->shape.parts_x * g->lanes) * step_of(g, old);
    }
    return part;
}

// Whether all the items of the gang have loaded the cells of a store, so that those are in bounds.
static bool was_loaded_by_all(const gang *g, const ir_inst *store)
{
    const ir_inst *inst = store;
    for (int steps = 0; inst && steps < LOOK_BACK; steps++) {
        if (inst->op == IR_LOAD && g->ran_in_full[inst->id] && tw_places_equal(tw_place_of(inst), tw_place_of(store)))
            return true;
        inst = inst->prev ? inst->prev : inst->region->owner;
    }
    return false;
}

// No other thread stores to these cells, so idle lanes may store what theirs held. That is quicker than a mask.
static void store_blended(gang *g, access_part part)
{
    ir_builder *b = &g->r.b;
    // Only a private array has cells for an idle part, and only at an index that it shares with the others.
    tw_variance index = gang_variance(g, part.old->args[1]);
    bool tests =
        object_of(g, part.old)->space != TW_SPACE_PRIVATE || (index.axes & TW_AXIS_Y) || index.kind != TW_STRIDE_EXACT;
    if (tests)
        tw_ir_open_if(b, tw_gang_any(g, &part.mask, 1));
    ir_inst *held = tw_gang_emit_access(g, part.old, IR_VLOAD, part.base, part.distance, NULL, NULL);
    ir_inst *blend = tw_ir_ternary(b, IR_SELECT, part.mask, part.value, held);
    tw_gang_emit_access(g, part.old, IR_VSTORE, part.base, part.distance, blend, NULL);
    if (tests)
        tw_ir_close(b);
}

// A line of the cache that such stores fill only in part is many times slower than an ordinary one.
static bool may_stream(const gang *g, access_part part)
{
    const tw_object *object = object_of(g, part.old);
    int32_t row = step_of(g, part.old) * (int32_t)(g->lanes * g->shape.parts_x);
    bool fills_lines = gang_variance(g, part.old->args[1]).kind == TW_STRIDE_EXACT && row > 0 && row % CACHE_LINE == 0;
    return g->shape.streaming && part.value && !part.mask && !part.old->access.byte_step && fills_lines &&
           object->space == TW_SPACE_GLOBAL && object->unaliased && !g->is_read[part.old->args[0]->imm];
}

ir_inst *tw_gang_move_consecutive(gang *g, access_part part)
{
    ir_inst old = *part.old;
    const tw_object *object = object_of(g, &old);
    bool is_own = object->space == TW_SPACE_SHARED || object->space == TW_SPACE_PRIVATE;
    if (part.value && part.mask && g->on_cpu && g->lanes < GANG_MAX_LANES &&
        (is_own || (old.access.is_owned && step_of(g, &old) == cell_size(&old) && was_loaded_by_all(g, &old)))) {
        store_blended(g, part);
        return NULL;
    }
    old.access.streaming = may_stream(g, part);
    old.access.phase = old.access.streaming ? (uint8_t)(part.distance % CACHE_LINE) : 0;
    return tw_gang_emit_access(g, &old, part.value ? IR_VSTORE : IR_VLOAD, part.base, part.distance, part.value,
                               part.mask);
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
        return step == cell_size(part.old) ? tw_gang_move_consecutive(g, part) : access_strided(g, part);
    ir_inst *needed = part.mask ? tw_gang_any(g, &part.mask, 1) : NULL;
    return tw_gang_spread(g, emit_scalar(g, part.old, part.base, 0, NULL, needed));
}

static ir_inst *access_mostly_regular(gang *g, access_part part)
{
    ir_builder *b = &g->r.b;
    gang_guess guess = guess_part(g, &part);
    part.base = guess.first;
    uint32_t loaded = part.value ? 0 : tw_gang_new_variables(g, tw_ir_cell_type(part.old->access.cell), true, 1);
    tw_gang_open_if_usual(g, guess.holds);
    ir_inst *access = access_by_step(g, part);
    if (!part.value)
        tw_ir_set(b, loaded, access);
    tw_ir_else(b);
    access = tw_gang_move_scattered(g, part);
    if (!part.value)
        tw_ir_set(b, loaded, access);
    tw_ir_close(b);
    return part.value ? NULL : tw_ir_get(b, loaded);
}

static bool lies_in_own_word(const gang *g, const ir_inst *access)
{
    return cell_size(access) < WORD && step_of(g, access) == WORD && tw_gang_row_alignment(g, access) >= WORD &&
           access->access.offset % cell_size(access) == 0;
}

ir_inst *tw_gang_low_cell(gang *g, const ir_inst *load, ir_inst *words)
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
    ir_inst *words = tw_gang_emit_access(g, &word, IR_VLOAD, part.base, part.distance - within, NULL, part.mask);
    return tw_gang_low_cell(g, part.old, tw_ir_binary_int(&g->r.b, IR_SHR, words, 8 * within));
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
    ir_inst *words = tw_gang_emit_access(g, &word, IR_VLOAD, part.base, part.distance - early, NULL, NULL);
    words = tw_ir_binary(b, IR_SHR, tw_gang_permute(g, &words, from), tw_gang_pack(g, shifts));
    return tw_gang_low_cell(g, part.old, words);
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
        sources[i] =
            tw_gang_emit_access(g, part.old, IR_VLOAD, part.base, part.distance + (lowest + start) * size, NULL, NULL);
    }
    for (int32_t lane = 0; lane < lanes; lane++) {
        int32_t cell = lane * cells_apart - lowest, before_last = (vectors - 1) * lanes;
        from[lane] = (uint32_t)(cell < before_last ? cell : before_last + cell - last_start);
    }
    return tw_gang_permute(g, sources, from);
}

static ir_inst *access_strided(gang *g, access_part part)
{
    if (!part.value && lies_in_own_word(g, part.old))
        return load_from_words(g, part);
    if (part.mask)
        return tw_gang_move_scattered(g, part);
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
        return tw_gang_move_scattered(g, part);
    uint32_t from[GANG_MAX_LANES];
    for (uint32_t lane = 0; lane < g->lanes; lane++)
        from[lane] = g->lanes - 1 - lane;
    part.value = tw_gang_permute(g, &part.value, from);
    part.distance -= (int32_t)(g->lanes - 1) * cell_size(part.old);
    return tw_gang_move_consecutive(g, part);
}

ir_inst *tw_gang_move_part(gang *g, const ir_inst *old, uint32_t number, uint32_t rows, ir_inst *value)
{
    access_part part = tw_gang_access_part(g, old, number, rows);
    part.value = value;
    if (g->lanes == 1) {
        ir_inst *index = part.base ? part.base : tw_gang_part(g, old->args[1], number);
        return emit_scalar(g, old, index, part.distance, part.value, part.mask);
    }
    if (part.base)
        return access_by_step(g, part);
    ir_inst *picked = tw_gang_load_pattern(g, part);
    if (picked)
        return picked;
    bool is_mostly_regular = tw_variance_access(g->variances, old) == TW_ACCESS_MOSTLY_REGULAR;
    return (is_mostly_regular ? access_mostly_regular : tw_gang_move_scattered)(g, part);
}

ir_inst *tw_gang_access_words(gang *g, const ir_inst *old, uint32_t row, uint32_t vector, ir_inst *words)
{
    ir_inst word = *old;
    int32_t apart = step_of(g, old) / cell_size(old);
    word.access.cell = IR_CELL_I32;
    word.access.byte_step = (uint8_t)(apart > 1 ? apart : 0);
    ir_inst *base = tw_gang_base(g, old->args[1], row);
    return tw_gang_move_consecutive(
        g, (access_part){&word, 0, NULL, words, base, (int32_t)(vector * g->lanes * WORD) * apart});
}

void tw_gang_load(gang *g, const ir_inst *old)
{
    g->ran_in_full[old->id] = g->mask.full;
    if (!g->mask.full && tw_gang_moves_chunks(g, old)) {
        if (!g->is_loaded_early[old->id])
            tw_gang_load_chunks(g, old);
        g->is_loaded_early[old->id] = false;
        return;
    }
    tw_gang_load_packed(g, old);
    uint32_t rows = gang_rows(g, gang_variance(g, old));
    if (tw_variance_access(g->variances, old) != TW_ACCESS_SAME) {
        for (uint32_t part = 0; part < rows * g->shape.parts_x; part++)
            tw_gang_define_part(g, old, part, tw_gang_move_part(g, old, part, rows, NULL));
        return;
    }
    for (uint32_t row = 0; row < rows; row++) {
        ir_inst *index = tw_gang_base(g, old->args[1], row);
        tw_gang_define_base(g, old, row, emit_scalar(g, old, index, 0, NULL, row_is_active(g, row, rows)));
    }
}

ir_inst *tw_gang_reload(gang *g, const ir_inst *old, uint32_t part, uint32_t lane)
{
    if (old->op != IR_LOAD || g->lanes == 1 || tw_variance_access(g->variances, old) != TW_ACCESS_CONSECUTIVE ||
        !object_of(g, old)->unaliased || g->is_written[old->args[0]->imm])
        return NULL;
    ir_inst *first = tw_gang_base(g, old->args[1], part / g->shape.parts_x);
    return emit_scalar(g, old, first, (int32_t)(part % g->shape.parts_x * g->lanes + lane) * cell_size(old), NULL,
                       NULL);
}

void tw_gang_store_now(gang *g, const ir_inst *old)
{
    if (old->access.is_spare)
        return;
    tw_variance value = gang_variance(g, old->args[2]);
    value.axes |= gang_variance(g, old->args[1]).axes;
    uint32_t rows = gang_rows(g, value);
    g->r.b.where = old->where;
    if (!g->mask.full && tw_gang_moves_chunks(g, old)) {
        tw_gang_store_chunks(g, old, rows);
    } else if (tw_variance_access(g->variances, old) != TW_ACCESS_SAME) {
        for (uint32_t part = 0; part < rows * g->shape.parts_x; part++)
            tw_gang_move_part(g, old, part, rows, tw_gang_part(g, old->args[2], part));
    } else if (value.axes & TW_AXIS_X) {
        tw_gang_each_item(g, old);
    } else {
        for (uint32_t row = 0; row < rows; row++)
            emit_scalar(g, old, tw_gang_base(g, old->args[1], row), 0, tw_gang_base(g, old->args[2], row),
                        row_is_active(g, row, rows));
    }
}
