// Turns each CHECK into an IF around a REPORT and a RETURN. Keeps normal form.
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    if (old->op != IR_CHECK)
        return tw_ir_copy(r, old);
    ir_inst *holds = tw_ir_mapped(r, old->args[0]);
    if (ir_is_const(holds, true))
        return NULL;
    ir_inst *details[] = {tw_ir_mapped(r, old->args[1]), tw_ir_mapped(r, old->args[2]), tw_ir_mapped(r, old->args[3])};
    tw_ir_open_if(&r->b, tw_ir_unary(&r->b, IR_NOT, holds));
    tw_ir_op(&r->b, IR_REPORT, IR_VOID, old->imm, TW_COUNT(details), details);
    tw_ir_return(&r->b);
    tw_ir_close(&r->b);
    return NULL;
}

ir_function *tw_pass_lower_checks(const tw_pipeline *p)
{
    IR_WALK(inst, &p->function->body)
        if (inst->op == IR_CHECK)
            return tw_ir_rewrite(&(ir_rewriter){0}, p->context, p->function, IR_FOLD_CONSTANTS, visit);
    return NULL;
}
