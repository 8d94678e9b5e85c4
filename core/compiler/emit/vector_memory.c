// Loads and stores of vectors, and gathers and scatters. A lane that is masked off stores nothing, and cannot fault.
#include "compiler/emit/vector.h"

// NULL if every lane takes part.
static const ir_inst *mask_of(const ir_inst *access)
{
    size_t position = ir_is(access, IR_WRITES) ? 3 : 2;
    return access->arg_count > position ? access->args[position] : NULL;
}

static bool has_wide_cells(const ir_inst *access)
{
    return tw_ir_cell_size(access->access.cell) == 8;
}

// The prelude moves floats as integers, and has one store for cells of either sign.
static const char *cell_name(const ir_inst *access)
{
    bool stores = ir_is(access, IR_WRITES);
    switch (tw_ir_cell_size(access->access.cell)) {
    case 1: return stores ? "u8" : tw_ir_cell_name(access->access.cell);
    case 2: return stores ? "u16" : tw_ir_cell_name(access->access.cell);
    case 4: return "i32";
    default: return "i64";
    }
}

static const char *stored_bits(tw_printer *p, const ir_inst *store, tw_part part)
{
    return tw_arena_format(p->arena, "(%s)%s", has_wide_cells(store) ? "hu64" : "vu32",
                           tw_print_part(p, store->args[2], part));
}

typedef const char *part_printer(tw_printer *p, const ir_inst *access, tw_part part);

// `call` gives the bits that a part loads, or the statement that stores it.
static void print_calls(tw_printer *p, const ir_inst *access, part_printer *call, bool halves)
{
    const char *first = call(p, access, halves ? TW_PART_LOW : TW_PART_WHOLE);
    const char *second = halves ? call(p, access, TW_PART_HIGH) : NULL;
    if (ir_is(access, IR_WRITES)) {
        tw_print_line(p, "%s;", first);
        if (second)
            tw_print_line(p, "%s;", second);
        return;
    }
    const char *native = tw_print_native_type(access->type);
    if (!halves)
        tw_print_define(p, access, "(%s)%s", native, first);
    else if (has_wide_cells(access))
        tw_print_define(p, access, "(%s){(%s)%s, (%s)%s}", tw_print_type(access->type, true), native, first, native,
                        second);
    else
        tw_print_define(p, access, "(%s)tw_vjoin(%s, %s)", native, first, second);
}

// ---- Consecutive cells ----

static const char *consecutive(tw_printer *p, const ir_inst *access, tw_part part)
{
    const ir_inst *mask = mask_of(access);
    const char *cells = tw_print_pointer(p, access, "u8", NULL);
    if (part == TW_PART_HIGH)
        cells = tw_arena_format(p->arena, "%s + %u", cells, p->function->kernel.lanes * 4);
    if (access->access.byte_step && access->op == IR_VSTORE)
        return tw_arena_format(p->arena, "tw_vstore_triples(%s, %s)", cells, stored_bits(p, access, part));
    if (access->access.byte_step)
        return tw_arena_format(p->arena, "tw_vload_spaced(%s, %u)", cells, access->access.byte_step);
    if (access->op == IR_VSTORE && access->access.streaming && !mask && tw_ir_cell_size(access->access.cell) >= 4 &&
        tw_prelude_has(p->prelude, "tw_vstream"))
        return tw_arena_format(p->arena, "tw_vstream(%s, (vu32)%s, %u)", cells, tw_print_part(p, access->args[2], part),
                               access->access.phase + (part == TW_PART_HIGH ? p->function->kernel.lanes * 4 : 0));

    tw_text call = {.arena = p->arena};
    tw_text_format(&call, "tw_%s%s_%s(%s", tw_ir_ops[access->op].name, mask ? "_masked" : "", cell_name(access), cells);
    if (access->op == IR_VSTORE)
        tw_text_format(&call, ", %s", stored_bits(p, access, part));
    if (mask)
        tw_text_format(&call, ", %s", tw_print_part(p, mask, part));
    tw_text_put(&call, ")");
    return call.data;
}

static const char *lookup(tw_printer *p, const ir_inst *access, tw_part part)
{
    return tw_arena_format(p->arena, "tw_vlookup_%s(%s, %s * %uu)", cell_name(access),
                           tw_print_pointer(p, access, "u8", NULL), tw_print_part(p, access->args[2], part),
                           access->access.scale / tw_ir_cell_size(access->access.cell));
}

// ---- Scattered cells, by the processor's own instructions ----

static bool has_native_scale(const ir_inst *access)
{
    uint32_t scale = access->access.scale;
    return scale == 1 || scale == 2 || scale == 4 || scale == 8;
}

// Any other scale is multiplied into the indices, which may then need 64 bits.
static bool has_wide_indices(const ir_inst *access)
{
    return access->args[1]->type == IR_I64 || !has_native_scale(access);
}

static const char *native_name(tw_printer *p, const ir_inst *access)
{
    return tw_arena_format(p->arena, "tw_v%s_%s_%s", tw_ir_ops[access->op].name, cell_name(access),
                           has_wide_indices(access) ? "i64" : "i32");
}

static const char *indices_and_scale(tw_printer *p, const ir_inst *access, tw_part part)
{
    const char *indices = tw_print_part(p, access->args[1], part);
    uint32_t scale = access->access.scale;
    if (has_native_scale(access))
        return tw_arena_format(p->arena, "%s, %u", indices, scale);
    if (access->args[1]->type == IR_I64)
        return tw_arena_format(p->arena, "%s * %uu, 1", indices, scale);
    if (scale > INT32_MAX)
        return tw_arena_format(p->arena, "tw_vsext_i64_i32(%s) * %uu, 1", indices, scale);
    return tw_arena_format(p->arena, "tw_vmul32(tw_vzext_i64_i32(%s), tw_vsplat_i64(%u)), 1", indices, scale);
}

static const char *scattered(tw_printer *p, const ir_inst *access, tw_part part)
{
    const ir_inst *mask = mask_of(access);
    const char *all = part == TW_PART_WHOLE ? "TW_ALL_LANES" : "TW_ALL_HALF";
    tw_text call = {.arena = p->arena};
    tw_text_format(&call, "%s(%s, %s, %s", native_name(p, access), tw_print_pointer(p, access, "u8", "0"),
                   indices_and_scale(p, access, part), mask ? tw_print_part(p, mask, part) : all);
    if (access->op == IR_SCATTER)
        tw_text_format(&call, ", %s", stored_bits(p, access, part));
    tw_text_put(&call, ")");
    return call.data;
}

// ---- Scattered cells, a lane at a time ----

enum { LOOK_BACK = 32 };

static bool spills(tw_printer *p, const ir_inst *access)
{
    if (tw_print_is_unreachable(p, access))
        return false;
    return access->access.in_blocks ? access->args[1]->op != IR_PACK
                                    : !tw_prelude_has(p->prelude, native_name(p, access));
}

// The first of the nearby accesses that take their indices from one copy in memory.
static const ir_inst *spiller_of(tw_printer *p, const ir_inst *access)
{
    const ir_inst *inst = access->prev;
    for (int steps = 0; inst && steps < LOOK_BACK; inst = inst->prev, steps++) {
        if ((inst->op == IR_GATHER || inst->op == IR_SCATTER) && inst->args[1] == access->args[1] && spills(p, inst))
            return spiller_of(p, inst);
    }
    return access;
}

static const char *index_of_lane(tw_printer *p, const ir_inst *access, const char *lane)
{
    return tw_arena_format(p->arena, "tw_index%u.at[%s]", spiller_of(p, access)->id, lane);
}

static const char *cell_of_lane(tw_printer *p, const ir_inst *access, const char *lane)
{
    const char *index = index_of_lane(p, access, lane);
    return tw_arena_format(p->arena, "*%s", tw_print_pointer(p, access, tw_print_cell(access->access.cell), index));
}

static const char *active_lanes(tw_printer *p, const ir_inst *access)
{
    return tw_arena_format(p->arena, "tw_vbits(%s)", tw_print_value(p, mask_of(access)));
}

static void spill_indices(tw_printer *p, const ir_inst *access)
{
    if (spiller_of(p, access) == access) {
        tw_print_lanes(p, tw_arena_format(p->arena, "tw_index%u", access->id), access->args[1]);
        tw_print_line(p, "TW_SPILL(tw_index%u);", access->id);
    }
}

// With every lane on, the cells go straight into a register.
static void print_gather_by_lane(tw_printer *p, const ir_inst *gather)
{
    const char *result = tw_print_value(p, gather), *cells[TW_MAX_LANES] = {0};
    for (uint32_t l = 0; l < p->function->kernel.lanes; l++)
        cells[l] = cell_of_lane(p, gather, tw_arena_format(p->arena, "%u", l));
    tw_print_declare(p, gather);
    spill_indices(p, gather);
    if (mask_of(gather)) {
        tw_print_line(p, "if (%s != TW_ALL_LANES) {", active_lanes(p, gather));
        tw_print_line(p, "tw_lanes_%s tw_cells = {0};", tw_print_type(gather->type, true));
        tw_print_line(p, "TW_EACH_BIT(tw_l, %s) tw_cells.at[tw_l] = %s;", active_lanes(p, gather),
                      cell_of_lane(p, gather, "tw_l"));
        tw_print_line(p, "%s = tw_cells.all;", result);
        tw_print_line(p, "} else");
    }
    tw_print_line(p, "%s = %s;", result, tw_print_pack(p, gather->type, cells));
}

static void print_scatter_by_lane(tw_printer *p, const ir_inst *scatter)
{
    spill_indices(p, scatter);
    tw_print_line(p, "{");
    tw_print_lanes(p, "tw_cells", scatter->args[2]);
    tw_print_line(p, "TW_SPILL(tw_cells);");
    if (mask_of(scatter))
        tw_print_line(p, "TW_EACH_BIT(tw_l, %s)", active_lanes(p, scatter));
    else
        tw_print_line(p, "TW_EACH_LANE(tw_l)");
    tw_print_line(p, "%s = tw_cells.at[tw_l];", cell_of_lane(p, scatter, "tw_l"));
    tw_print_line(p, "}");
}

static void print_blocks(tw_printer *p, const ir_inst *access)
{
    bool loads = access->op == IR_GATHER;
    const ir_inst *indices = access->args[1];
    tw_text places = {.arena = p->arena};
    for (uint32_t block = 0; block < TW_MAX_LANES / 4; block++) {
        uint32_t lane = (4 * block + (uint32_t)access->imm) % p->function->kernel.lanes;
        const char *index = indices->op == IR_PACK ? tw_print_value(p, indices->args[lane])
                                                   : index_of_lane(p, access, tw_arena_format(p->arena, "%u", lane));
        tw_text_format(&places, "%s%s", places.length ? ", " : "", tw_print_pointer(p, access, "u8", index));
    }
    if (indices->op != IR_PACK)
        spill_indices(p, access);
    if (loads)
        tw_print_define(p, access, "(vf32)tw_vload_blocks(%s)", places.data);
    else
        tw_print_line(p, "tw_vstore_blocks(%s, (vu32)%s);", places.data, tw_print_value(p, access->args[2]));
}

void tw_print_vector_access(tw_printer *p, const ir_inst *access)
{
    if (tw_print_is_unreachable(p, access)) {
        if (access->type != IR_VOID)
            tw_print_define(p, access, "(%s){0}", tw_print_type(access->type, true));
    } else if (access->op == IR_VLOAD || access->op == IR_VSTORE) {
        print_calls(p, access, consecutive, has_wide_cells(access));
    } else if (access->op == IR_LOOKUP) {
        print_calls(p, access, lookup, false);
    } else if (access->access.in_blocks) {
        print_blocks(p, access);
    } else if (tw_prelude_has(p->prelude, native_name(p, access))) {
        print_calls(p, access, scattered, has_wide_cells(access) || has_wide_indices(access));
    } else if (access->op == IR_GATHER) {
        print_gather_by_lane(p, access);
    } else {
        print_scatter_by_lane(p, access);
    }
}
