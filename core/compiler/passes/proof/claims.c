// What each claim is good for: dropping a check, a branch or a division, or computing in 32 bits or without a sign.
#include "compiler/passes/proof/claims.h"

static bool is_extremum(ir_op op)
{
    return op == IR_MIN || op == IR_MAX || op == IR_UMIN || op == IR_UMAX;
}

static bool shifts_within_32_bits(const ir_inst *shift)
{
    return shift->args[1]->op == IR_CONST && shift->args[1]->imm < 32;
}

static bool masks_low_bits(const ir_inst *inst)
{
    const ir_inst *mask = inst->op == IR_AND && ir_is_integer(inst->type) ? inst->args[1] : NULL;
    return mask && mask->op == IR_CONST && ir_const_value(mask) > 0 && (mask->imm & (mask->imm + 1)) == 0;
}

// As `(i + 1) % n` does. A plain `i % width` is more likely to split an index into row and column.
static bool may_wrap_a_neighbour(const ir_inst *inst)
{
    if ((inst->op != IR_REM && inst->op != IR_UREM) || inst->args[1]->op == IR_CONST)
        return false;
    const ir_inst *dividend = inst->args[0]->op == IR_SEXT ? inst->args[0]->args[0] : inst->args[0];
    return dividend->op == IR_ADD || dividend->op == IR_SUB;
}

static uint8_t useful_widths(const ir_inst *inst)
{
    if (inst->op == IR_GET)
        return inst->type == IR_I64 ? TW_CLAIM_FITS : 0;
    if (!ir_is(inst, IR_ARITH) || !ir_is_integer(inst->args[0]->type))
        return 0;
    uint8_t fits = inst->args[0]->type == IR_I64 ? TW_CLAIM_FITS | TW_CLAIM_FITS_UNSIGNED : 0;
    switch (inst->op) {
    case IR_DIV:
    case IR_REM:
    case IR_UTOF:
    case IR_ZEXT: return fits | TW_CLAIM_NOT_NEGATIVE;
    case IR_SHR:
    case IR_SAR: return shifts_within_32_bits(inst) ? fits : 0;
    case IR_ABS:
    case IR_ITOF: return fits & TW_CLAIM_FITS;
    case IR_UDIV:
    case IR_UREM: return fits;
    default: return is_extremum(inst->op) || ir_is(inst, IR_COMPARES) ? fits : 0;
    }
}

uint8_t tw_claims_useful(const ir_inst *inst, int level)
{
    if (inst->op == IR_CHECK)
        return level >= 2 ? TW_CLAIM_TRUE : 0;
    if (inst->op == IR_IF || inst->op == IR_SELECT)
        return TW_CLAIMS_OF_TRUTH;
    if (masks_low_bits(inst))
        return TW_CLAIM_TRUE;
    if (may_wrap_a_neighbour(inst))
        return useful_widths(inst) | TW_CLAIMS_OF_WRAPS;
    bool decides = (is_extremum(inst->op) || ir_is(inst, IR_COMPARES)) && ir_is_integer(inst->args[0]->type);
    return (uint8_t)(useful_widths(inst) | (decides && level >= 2 ? TW_CLAIMS_OF_TRUTH : 0));
}

static ir_inst *apply_truth(ir_rewriter *r, const ir_inst *old, bool holds)
{
    switch (old->op) {
    case IR_CHECK: return NULL;
    case IR_IF: tw_ir_rewrite_region(r, holds ? old->body : old->orelse); return NULL;
    case IR_SELECT: return tw_ir_mapped(r, old->args[holds ? 1 : 2]);
    case IR_AND:
    case IR_MIN:
    case IR_UMIN: return tw_ir_mapped(r, old->args[!holds]);
    case IR_MAX:
    case IR_UMAX: return tw_ir_mapped(r, old->args[holds]);
    default: return tw_ir_const(&r->b, IR_BOOL, holds);
    }
}

static ir_op without_sign(ir_op op)
{
    switch (op) {
    case IR_DIV: return IR_UDIV;
    case IR_REM: return IR_UREM;
    case IR_MIN: return IR_UMIN;
    case IR_MAX: return IR_UMAX;
    case IR_SAR: return IR_SHR;
    case IR_LT: return IR_ULT;
    case IR_LE: return IR_ULE;
    default: return op;
    }
}

// The cheapest operation that is the same on operands that are not negative.
static ir_op cheapest(ir_op op)
{
    switch (op) {
    case IR_DIV:
    case IR_REM: return without_sign(op);
    case IR_ULT: return IR_LT;
    case IR_ULE: return IR_LE;
    case IR_UTOF: return IR_ITOF;
    case IR_ZEXT: return IR_SEXT;
    default: return op;
    }
}

// Sign extension keeps the unsigned order too, but not these.
static bool needs_zero_extension(ir_op op)
{
    return op == IR_UDIV || op == IR_UREM || op == IR_SHR || op == IR_UTOF;
}

// An index that wraps around an edge needs only to have the divisor taken off, where that leaves it unsigned and less.
static ir_inst *emit_claimed(ir_builder *b, const ir_inst *model, uint8_t claims)
{
    if (!(claims & TW_CLAIMS_OF_WRAPS))
        return tw_ir_emit(b, model);
    ir_inst *rest = model->args[0];
    for (int wraps = claims & TW_CLAIM_WRAPS_ONCE ? 1 : 2; wraps > 0; wraps--)
        rest = tw_ir_binary(b, IR_UMIN, rest, tw_ir_binary(b, IR_SUB, rest, model->args[1]));
    return rest;
}

static ir_inst *apply_widths(ir_rewriter *r, const ir_inst *old, uint8_t claims)
{
    ir_builder *b = &r->b;
    ir_inst *args[2] = {NULL}, model = *old;
    model.args = args;
    ir_op extension = IR_OP_COUNT;
    bool lacks_sign = claims & (TW_CLAIM_NOT_NEGATIVE | TW_CLAIM_FITS_UNSIGNED);
    if (lacks_sign)
        model.op = cheapest(old->op);
    if ((claims & TW_CLAIM_FITS) && (!needs_zero_extension(old->op) || lacks_sign)) {
        extension = IR_SEXT;
    } else if (claims & TW_CLAIM_FITS_UNSIGNED) {
        extension = IR_ZEXT;
        model.op = without_sign(old->op);
    }
    for (unsigned i = 0; i < old->arg_count; i++) {
        args[i] = tw_ir_mapped(r, old->args[i]);
        if (extension != IR_OP_COUNT)
            args[i] = tw_ir_resize(b, IR_I32, args[i]);
    }
    if (extension == IR_OP_COUNT || old->type != IR_I64)
        return emit_claimed(b, &model, claims);
    model.type = IR_I32;
    return tw_ir_convert(b, extension, IR_I64, emit_claimed(b, &model, claims));
}

ir_inst *tw_claims_apply(ir_rewriter *r, const ir_inst *old, uint8_t claims)
{
    if (claims == 0 || claims == TW_CLAIM_UNREACHED)
        return tw_ir_copy(r, old);
    if (claims & TW_CLAIMS_OF_TRUTH)
        return apply_truth(r, old, claims & TW_CLAIM_TRUE);
    if (old->op == IR_GET)
        return tw_ir_resize(&r->b, IR_I64, tw_ir_resize(&r->b, IR_I32, tw_ir_copy(r, old)));
    return apply_widths(r, old, claims);
}

typedef struct {
    ir_rewriter r;
    const uint8_t *claims;
} applier;

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    return tw_claims_apply(r, old, ((applier *)r)->claims[old->id]);
}

ir_function *tw_pass_apply_ranges(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    tw_arena *arena = tw_arena_new(p->context);
    uint8_t *wanted = TW_NEW_ARRAY(arena, uint8_t, old->inst_count);
    IR_WALK(inst, &old->body)
        wanted[inst->id] = tw_claims_useful(inst, p->level);
    applier a = {.claims = tw_ranges_prove(tw_ranges_new(arena, old, wanted), NULL)};
    bool any = false;
    IR_WALK(inst, &old->body)
        any |= (a.claims[inst->id] & ~TW_CLAIM_UNREACHED) != 0;
    ir_function *result = any ? tw_ir_rewrite(&a.r, p->context, old, IR_FOLD_ALL, visit) : NULL;
    tw_arena_free(arena);
    return result;
}
