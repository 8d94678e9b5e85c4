// Accesses whose items' cells lie apart, or where nothing is known of them. Before it settles for a gather or scatter,
// this looks for cells at even distances, whose places need no vectors, and for cells that one or two vectors cover.
#include "compiler/passes/slope.h"
#include "compiler/passes/widen/access.h"

enum { DEEPEST_INDEX = 6 };

// A row of a value that is `first + column * pitch`, wrapping. Both are NULL if it is not known to be.
typedef struct {
    ir_inst *first, *pitch;
} line;

static line line_of(gang *g, const ir_inst *old, uint32_t row, int depth)
{
    ir_builder *b = &g->r.b;
    tw_variance variance = gang_variance(g, old);
    if (variance.kind == TW_STRIDE_EXACT)
        return (line){tw_gang_base(g, old, row), tw_ir_int(b, old->type, variance.stride)};
    bool adds = old->op == IR_ADD || old->op == IR_SUB, scales = old->op == IR_MUL || old->op == IR_SHL;
    if (depth == 0 || (!adds && !scales))
        return (line){0};
    bool swaps = old->op == IR_MUL && !(gang_variance(g, old->args[0]).axes & TW_AXIS_X);
    if (scales && (gang_variance(g, old->args[!swaps]).axes & TW_AXIS_X))
        return (line){0};
    line x = line_of(g, old->args[swaps], row, depth - 1), y = line_of(g, old->args[!swaps], row, depth - 1);
    if (!x.first || !y.first)
        return (line){0};
    return (line){tw_ir_binary(b, old->op, x.first, y.first),
                  tw_ir_binary(b, old->op, x.pitch, adds ? y.pitch : y.first)};
}

// Gives each lane's index as an IR_I64 scalar, if they lie on a line. Two indices in a small object differ by less than
// 2^31, so that line does not wrap.
static bool find_places(gang *g, const access_part *part, ir_inst **places)
{
    ir_builder *b = &g->r.b;
    const ir_inst *index = part->old->args[1];
    if (!g->mask.full || !g->on_cpu || (index->type == IR_I32 && !is_in_small_object(g, part->old)))
        return false;
    line row = line_of(g, index, part->number / g->shape.parts_x, DEEPEST_INDEX);
    for (uint32_t lane = 0; row.first && lane < g->lanes; lane++) {
        int64_t column = part->number % g->shape.parts_x * g->lanes + lane;
        places[lane] = tw_ir_binary(b, IR_ADD, tw_ir_resize(b, IR_I64, row.first),
                                    tw_ir_binary_int(b, IR_MUL, tw_ir_resize(b, IR_I64, row.pitch), column));
    }
    return row.first;
}

static ir_inst *move_lane_by_lane(gang *g, access_part part, ir_inst *const *places)
{
    ir_inst *lanes[GANG_MAX_LANES] = {0};
    for (uint32_t lane = 0; lane < g->lanes; lane++) {
        ir_inst *value = part.value ? tw_ir_binary_int(&g->r.b, IR_EXTRACT, part.value, lane) : NULL;
        int32_t distance = places ? 0 : part.distance + (int32_t)lane * step_of(g, part.old);
        lanes[lane] =
            tw_gang_emit_access(g, part.old, part.old->op, places ? places[lane] : part.base, distance, value, NULL);
    }
    return part.value ? NULL : tw_gang_pack(g, lanes);
}

// The least index whose cell does not lie before element 0. If any item of the gang reads the object, it can be read.
static int64_t least_index(const ir_inst *access)
{
    int64_t offset = access->access.offset, scale = access->access.scale;
    return offset > 0 ? -(offset / scale) : (scale - 1 - offset) / scale;
}

ir_inst *tw_gang_indices(gang *g, access_part *part)
{
    ir_inst *places[GANG_MAX_LANES] = {0};
    if (part->old->access.in_blocks && find_places(g, part, places))
        return tw_gang_pack(g, places);
    ir_inst *index = tw_gang_part(g, part->old->args[1], part->number);
    // Without the instruction, a masked gather would branch for each lane.
    bool has_instruction = g->lanes == GANG_MAX_LANES && cell_size(part->old) >= WORD && !part->old->access.in_blocks;
    if (!part->mask || part->old->op != IR_LOAD || !g->on_cpu || has_instruction)
        return index;
    ir_inst *idle = tw_gang_spread(g, tw_ir_int(&g->r.b, index->type, least_index(part->old)));
    index = tw_ir_ternary(&g->r.b, IR_SELECT, part->mask, index, idle);
    part->mask = NULL;
    return index;
}

// The greatest distance between the indices of a LOOKUP, or 0 if the access can make none.
static int64_t lookup_reach(const gang *g, const ir_inst *access)
{
    int64_t size = cell_size(access), scale = access->access.scale;
    if (access->op != IR_LOAD || access->args[1]->type != IR_I32 || !is_in_small_object(g, access) || scale % size)
        return 0;
    return (ir_lookup_span(g->lanes, (uint32_t)size) - size) / scale;
}

static ir_inst *look_up(gang *g, access_part part, ir_inst *first, ir_inst *distances)
{
    ir_inst *args[] = {tw_ir_mapped(&g->r, part.old->args[0]), first, distances};
    ir_inst model = {.op = IR_LOOKUP, .vector = true, .arg_count = 3, .args = args, .access = part.old->access};
    model.type = tw_ir_cell_type(model.access.cell);
    return tw_ir_emit(&g->r.b, &model);
}

// Whole words are quicker to gather than narrow cells, and the rest of an aligned word is always readable.
static ir_inst *gather_from_words(gang *g, const ir_inst *load, ir_inst *index)
{
    ir_builder *b = &g->r.b;
    ir_inst word = *load;
    word.access = (ir_access){.cell = IR_CELL_I32, .scale = WORD};
    ir_inst *bytes =
        tw_ir_binary_int(b, IR_ADD, tw_ir_binary_int(b, IR_MUL, index, load->access.scale), load->access.offset);
    ir_inst *words = tw_gang_emit_access(g, &word, IR_GATHER, tw_ir_binary_int(b, IR_SAR, bytes, 2), 0, NULL, NULL);
    return tw_gang_low_cell(g, load, tw_ir_binary(b, IR_SHR, words, tw_ir_binary_int(b, IR_SHL, bytes, 3)));
}

// A joined pair of bytes may straddle two words, and the bytes of a small object of records may not fit 32 bits.
static bool lies_in_a_word(const gang *g, const ir_inst *load)
{
    int32_t size = cell_size(load);
    return g->on_cpu && size < WORD && load->args[1]->type == IR_I32 && is_in_small_object(g, load) &&
           object_alignment(g, load) >= WORD && load->access.scale == (uint32_t)size && load->access.offset % size == 0;
}

static ir_inst *gather(gang *g, access_part part)
{
    ir_builder *b = &g->r.b;
    bool skips_idle = part.mask && !part.value && g->parts > 1;
    uint32_t loaded = skips_idle ? tw_gang_new_variables(g, tw_ir_cell_type(part.old->access.cell), true, 1) : 0;
    if (skips_idle) {
        tw_ir_set(b, loaded, tw_gang_spread(g, tw_ir_const(b, tw_ir_cell_type(part.old->access.cell), 0)));
        tw_ir_open_if(b, tw_gang_any(g, &part.mask, 1));
    }
    ir_inst *index = tw_gang_indices(g, &part);
    ir_inst *access =
        !part.value && lies_in_a_word(g, part.old)
            ? gather_from_words(g, part.old, index)
            : tw_gang_emit_access(g, part.old, part.value ? IR_SCATTER : IR_GATHER, index, 0, part.value, part.mask);
    if (!skips_idle)
        return access;
    tw_ir_set(b, loaded, access);
    tw_ir_close(b);
    return tw_ir_get(b, loaded);
}

// Each lane's index less `first`, and 0 in an idle lane.
static ir_inst *distances_from(gang *g, access_part part, ir_inst *first)
{
    ir_builder *b = &g->r.b;
    ir_inst *index = tw_gang_part(g, part.old->args[1], part.number);
    index = tw_ir_binary(b, IR_SUB, index, tw_gang_spread(g, first));
    return part.mask ? tw_ir_ternary(b, IR_SELECT, part.mask, index, tw_gang_spread(g, tw_ir_int(b, IR_I32, 0)))
                     : index;
}

static ir_inst *look_up_or_gather(gang *g, access_part part, int64_t reach)
{
    ir_builder *b = &g->r.b;
    ir_inst *index = tw_gang_part(g, part.old->args[1], part.number);
    ir_inst *ends[2];
    for (uint32_t end = 0; end < 2; end++) {
        uint32_t from[GANG_MAX_LANES];
        for (uint32_t lane = 0; lane < g->lanes; lane++)
            from[lane] = end * (g->lanes - 1);
        ends[end] = tw_gang_permute(g, &index, from);
    }
    ir_inst *least = tw_ir_binary(b, IR_MIN, ends[0], ends[1]), *distances = tw_ir_binary(b, IR_SUB, index, least);
    ir_inst *near = tw_ir_binary_int(b, IR_ULE, distances, reach);
    uint32_t loaded = tw_gang_new_variables(g, tw_ir_cell_type(part.old->access.cell), true, 1);
    tw_gang_open_if_usual(g, tw_gang_all(g, &near, 1));
    tw_ir_set(b, loaded, look_up(g, part, tw_ir_binary_int(b, IR_EXTRACT, least, 0), distances));
    tw_ir_else(b);
    tw_ir_set(b, loaded, gather(g, part));
    tw_ir_close(b);
    return tw_ir_get(b, loaded);
}

static bool is_short_table(const gang *g, const ir_inst *access)
{
    tw_interval range = g->ranges[access->args[1]->id];
    int64_t reach = lookup_reach(g, access);
    return reach > 0 && range.low >= least_index(access) && range.low <= range.high && range.high - range.low <= reach;
}

bool tw_gang_looks_up(const gang *g, const ir_inst *access)
{
    int64_t reach = lookup_reach(g, access);
    return is_short_table(g, access) ||
           (reach > 0 && g->mask.full && tw_variance_access(g->variances, access) != TW_ACCESS_STRIDED &&
            tw_slope_of(g->variances, access->args[1]) * (g->lanes - 1) <= (double)reach);
}

ir_inst *tw_gang_move_scattered(gang *g, access_part part)
{
    ir_inst *places[GANG_MAX_LANES] = {0};
    if (is_short_table(g, part.old)) {
        ir_inst *first = tw_ir_int(&g->r.b, IR_I32, g->ranges[part.old->args[1]->id].low);
        return look_up(g, part, first, distances_from(g, part, first));
    }
    if (!part.mask && tw_variance_access(g->variances, part.old) == TW_ACCESS_STRIDED)
        return move_lane_by_lane(g, part, NULL);
    // The widest vectors come with instructions that do as well.
    if ((g->lanes < GANG_MAX_LANES || cell_size(part.old) < WORD) && find_places(g, &part, places))
        return move_lane_by_lane(g, part, places);
    return tw_gang_looks_up(g, part.old) ? look_up_or_gather(g, part, lookup_reach(g, part.old)) : gather(g, part);
}
