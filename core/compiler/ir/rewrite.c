// Copying a function through a builder.
#include "compiler/ir/rewrite.h"

void tw_ir_rewrite_begin(ir_rewriter *r, tw_context *context, const ir_function *old, ir_folding folding,
                         ir_visitor *visit)
{
    ir_function *function = tw_ir_function_new(context, old->kernel.signature);
    function->kernel = old->kernel;
    function->objects.items =
        tw_arena_copy(function->arena, old->objects.items, old->objects.count * sizeof(tw_object));
    function->objects.count = function->objects.capacity = old->objects.count;
    function->variables.items =
        tw_arena_copy(function->arena, old->variables.items, old->variables.count * sizeof(ir_variable));
    function->variables.count = function->variables.capacity = old->variables.count;

    r->b = tw_ir_builder(function, folding);
    r->old = old;
    r->visit = visit ? visit : tw_ir_copy;
    r->arena = tw_arena_new(context);
    r->map = TW_NEW_ARRAY(r->arena, ir_inst *, old->inst_count);
}

ir_inst *tw_ir_rewrite_inst(ir_rewriter *r, const ir_inst *old)
{
    r->b.where = old->where;
    ir_inst *value = r->visit(r, old);
    // A construct keeps what its visitor mapped it to for its BREAKs.
    if (!ir_is(old, IR_NESTS))
        r->map[old->id] = value;
    return value;
}

void tw_ir_rewrite_region(ir_rewriter *r, const ir_region *region)
{
    IR_EACH(old, region) {
        if (tw_ir_ended(&r->b))
            return;
        tw_ir_rewrite_inst(r, old);
    }
}

ir_function *tw_ir_rewrite_end(ir_rewriter *r)
{
    tw_arena_free(r->arena);
    return r->b.function;
}

ir_function *tw_ir_rewrite_end_if(ir_rewriter *r, bool changed)
{
    ir_function *result = tw_ir_rewrite_end(r);
    if (changed)
        return result;
    tw_ir_function_free(result);
    return NULL;
}

ir_function *tw_ir_rewrite(ir_rewriter *r, tw_context *context, const ir_function *old, ir_folding folding,
                           ir_visitor *visit)
{
    tw_ir_rewrite_begin(r, context, old, folding, visit);
    tw_ir_rewrite_region(r, &old->body);
    return tw_ir_rewrite_end(r);
}

ir_inst *tw_ir_mapped(ir_rewriter *r, const ir_inst *old)
{
    return ir_is(old, IR_LEAF) ? r->visit(r, old) : r->map[old->id];
}

static void copy_if(ir_rewriter *r, const ir_inst *old)
{
    ir_inst *condition = tw_ir_mapped(r, old->args[0]);
    if (condition->op == IR_CONST) {
        tw_ir_rewrite_region(r, condition->imm ? old->body : old->orelse);
        return;
    }
    r->map[old->id] = tw_ir_open_if(&r->b, condition);
    tw_ir_rewrite_region(r, old->body);
    tw_ir_else(&r->b);
    tw_ir_rewrite_region(r, old->orelse);
    tw_ir_close(&r->b);
}

ir_inst *tw_ir_copy(ir_rewriter *r, const ir_inst *old)
{
    if (old->op == IR_IF) {
        copy_if(r, old);
        return NULL;
    }
    if (ir_is(old, IR_NESTS)) {
        r->map[old->id] = tw_ir_open(&r->b, old->op, old->imm);
        tw_ir_rewrite_region(r, old->body);
        tw_ir_close(&r->b);
        return NULL;
    }
    ir_inst *few[4];
    ir_inst model = *old;
    model.args = old->arg_count <= TW_COUNT(few) ? few : TW_NEW_ARRAY(r->arena, ir_inst *, old->arg_count);
    for (unsigned i = 0; i < old->arg_count; i++)
        model.args[i] = tw_ir_mapped(r, old->args[i]);
    if (old->op == IR_BREAK)
        model.target = r->map[old->target->id];
    return tw_ir_emit(&r->b, &model);
}
