// Warp operations in a gang of one warp, as permutations of its parts.
#include "compiler/passes/widen/gang.h"

static void ballot(gang *g, const ir_inst *old)
{
    ir_builder *b = &g->r.b;
    ir_inst *bits = tw_ir_int(b, IR_I32, 0);
    for (uint32_t part = 0; part < g->parts; part++) {
        ir_inst *own = tw_gang_bits(g, tw_gang_part(g, old->args[0], part));
        bits = tw_ir_binary(b, IR_OR, bits, tw_ir_binary_int(b, IR_SHL, own, part * g->lanes));
    }
    tw_gang_define_base(g, old, 0, bits);
}

static uint32_t source_lane(ir_shuffle how, uint32_t lane, uint32_t n)
{
    uint32_t source = how == IR_SHUFFLE_INDEX  ? n
                      : how == IR_SHUFFLE_UP   ? lane - n
                      : how == IR_SHUFFLE_DOWN ? lane + n
                                               : lane ^ n;
    return source < TW_ABI_WARP ? source : lane;
}

static void shuffle_by_constant(gang *g, const ir_inst *old, ir_inst *const *parts)
{
    uint32_t n = (uint32_t)old->args[1]->imm;
    if (gang_variance(g, old).kind == TW_STRIDE_EXACT) {
        tw_gang_define_base(g, old, 0, tw_ir_binary_int(&g->r.b, IR_EXTRACT, parts[n / g->lanes], n % g->lanes));
        return;
    }
    for (uint32_t part = 0; part < g->parts; part++) {
        uint32_t from[GANG_MAX_LANES];
        for (uint32_t lane = 0; lane < g->lanes; lane++)
            from[lane] = source_lane((ir_shuffle)old->imm, part * g->lanes + lane, n);
        tw_gang_define_part(g, old, part, tw_gang_permute(g, parts, from));
    }
}

// All items name one lane, whose cell takes a single load.
static void broadcast_cell(gang *g, const ir_inst *old, ir_inst *const *parts, ir_inst *object, ir_access access)
{
    ir_builder *b = &g->r.b;
    ir_inst *source = tw_gang_base(g, old->args[1], 0);
    ir_inst *cell = tw_ir_load(b, access, object, tw_ir_binary_int(b, IR_AND, source, TW_ABI_WARP - 1));
    ir_inst *exists = tw_gang_spread(g, tw_ir_binary_int(b, IR_ULT, source, TW_ABI_WARP));
    for (uint32_t part = 0; part < g->parts; part++)
        tw_gang_define_part(g, old, part, tw_ir_ternary(b, IR_SELECT, exists, tw_gang_spread(g, cell), parts[part]));
}

static void shuffle_through_memory(gang *g, const ir_inst *old, ir_inst *const *parts)
{
    static const ir_op ops[] = {[IR_SHUFFLE_UP] = IR_SUB, [IR_SHUFFLE_DOWN] = IR_ADD, [IR_SHUFFLE_XOR] = IR_XOR};
    ir_builder *b = &g->r.b;
    if (!g->exchange)
        g->exchange = tw_ir_add_object(b->function, (tw_object){.space = TW_SPACE_PRIVATE,
                                                                .name = "exchange",
                                                                .size = TW_ABI_WARP * sizeof(uint64_t),
                                                                .align = sizeof(uint64_t),
                                                                .small = true});
    ir_cell cell = tw_ir_type_cell(old->type);
    ir_access access = {.cell = cell, .scale = tw_ir_cell_size(cell)};
    ir_inst *object = tw_ir_int(b, IR_OBJ, g->exchange);
    for (uint32_t part = 0; part < g->parts; part++) {
        ir_inst *args[] = {object, tw_ir_int(b, IR_I32, part * g->lanes), parts[part]};
        tw_ir_emit(b, &(ir_inst){.op = IR_VSTORE, .arg_count = 3, .args = args, .access = access});
    }
    if (old->imm == IR_SHUFFLE_INDEX && !(gang_variance(g, old->args[1]).axes & TW_AXES_IN_GANG)) {
        broadcast_cell(g, old, parts, object, access);
        return;
    }
    for (uint32_t part = 0; part < g->parts; part++) {
        ir_inst *own = tw_gang_steps(g, IR_I32, part * g->lanes, 1), *source = tw_gang_part(g, old->args[1], part);
        if (old->imm != IR_SHUFFLE_INDEX)
            source = tw_ir_binary(b, ops[old->imm], own, source);
        ir_inst *args[] = {object,
                           tw_ir_ternary(b, IR_SELECT, tw_ir_binary_int(b, IR_ULT, source, TW_ABI_WARP), source, own)};
        ir_inst gather = {
            .op = IR_GATHER, .type = old->type, .vector = true, .arg_count = 2, .args = args, .access = access};
        tw_gang_define_part(g, old, part, tw_ir_emit(b, &gather));
    }
}

// Each part is a lane of another warp, so the operation stays, once for each.
static void repeat_for_parts(gang *g, const ir_inst *old)
{
    for (uint32_t part = 0; part < (old->arg_count ? g->parts : 1); part++) {
        ir_inst *args[2] = {0};
        for (unsigned i = 0; i < old->arg_count; i++)
            args[i] = tw_gang_part(g, old->args[i], part);
        tw_gang_define_part(g, old, part, tw_gang_emit(g, old, args, false));
    }
}

void tw_gang_warp(gang *g, const ir_inst *old)
{
    if (g->lanes == 1) {
        repeat_for_parts(g, old);
        return;
    }
    if (old->op == IR_WARP_BARRIER)
        return;
    ir_inst *parts[TW_GANG_MAX_PARTS] = {0};
    for (uint32_t part = 0; part < g->parts; part++)
        parts[part] = tw_gang_part(g, old->args[0], part);
    if (old->op == IR_WARP_BALLOT)
        ballot(g, old);
    else if (old->op == IR_WARP_REDUCE)
        tw_gang_define_base(g, old, 0, tw_gang_reduce(g, tw_ir_combine_op((ir_combine)old->imm), parts, g->parts));
    else if (old->args[1]->op == IR_CONST)
        shuffle_by_constant(g, old, parts);
    else
        shuffle_through_memory(g, old, parts);
}
