// Turns warp operations into those of the hardware; see tw_pass_expand_warps.
#include "compiler/emit/dialect.h"
#include "compiler/passes/groups/groups.h"
#include "compiler/passes/optimise/optimise.h"
#include "compiler/passes/threads/threads.h"

typedef struct {
    ir_rewriter r;
    bool has_reduce;
} expander;

static ir_inst *shuffle_words(ir_builder *b, ir_shuffle kind, ir_inst *value, ir_inst *n)
{
    if (ir_is_float(value->type)) {
        ir_inst *bits = tw_ir_convert(b, IR_BITCAST, ir_is_wide(value->type) ? IR_I64 : IR_I32, value);
        return tw_ir_convert(b, IR_BITCAST, value->type, shuffle_words(b, kind, bits, n));
    }
    if (value->type == IR_I32)
        return tw_ir_op(b, IR_WARP_SHUFFLE, IR_I32, kind, 2, (ir_inst *[]){value, n});
    ir_inst *low = shuffle_words(b, kind, tw_ir_resize(b, IR_I32, value), n);
    ir_inst *high = shuffle_words(b, kind, tw_ir_resize(b, IR_I32, tw_ir_binary_int(b, IR_SHR, value, 32)), n);
    high = tw_ir_binary_int(b, IR_SHL, tw_ir_convert(b, IR_ZEXT, IR_I64, high), 32);
    return tw_ir_binary(b, IR_OR, high, tw_ir_convert(b, IR_ZEXT, IR_I64, low));
}

// The hardware reads only the low five bits of `n`.
static ir_inst *shuffle(ir_builder *b, ir_shuffle kind, ir_inst *value, ir_inst *n)
{
    if (n->op == IR_CONST && n->imm < TW_ABI_WARP)
        return shuffle_words(b, kind, value, n);
    ir_inst *lane = tw_ir_binary_int(b, IR_AND, tw_ir_leaf(b, IR_THREAD_ID, 0), TW_ABI_WARP - 1);
    ir_inst *source = tw_shuffle_source(b, kind, lane, n);
    source = tw_ir_ternary(b, IR_SELECT, tw_ir_binary_int(b, IR_ULT, source, TW_ABI_WARP), source, lane);
    return shuffle_words(b, IR_SHUFFLE_INDEX, value, source);
}

static ir_inst *reduce(ir_builder *b, ir_combine combine, ir_inst *value)
{
    for (int distance = TW_ABI_WARP / 2; distance > 0; distance /= 2)
        value = tw_ir_binary(b, tw_ir_combine_op(combine), value,
                             shuffle_words(b, IR_SHUFFLE_XOR, value, tw_ir_int(b, IR_I32, distance)));
    return value;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    if (old->op == IR_WARP_SHUFFLE)
        return shuffle(&r->b, (ir_shuffle)old->imm, tw_ir_mapped(r, old->args[0]), tw_ir_mapped(r, old->args[1]));
    if (old->op == IR_WARP_REDUCE && !(((expander *)r)->has_reduce && old->type == IR_I32))
        return reduce(&r->b, (ir_combine)old->imm, tw_ir_mapped(r, old->args[0]));
    return tw_ir_copy(r, old);
}

ir_function *tw_pass_expand_warps(const tw_pipeline *p)
{
    if (!tw_ir_region_has(&p->function->body, IR_WARP_WIDE))
        return NULL;
    expander e = {.has_reduce = p->target->dialect->has_warp_reduce};
    return tw_ir_rewrite(&e.r, p->context, p->function, pipeline_folding(p), visit);
}
