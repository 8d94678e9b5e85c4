// Fault and print records, which name an item by its number; see abi.h.
#include "compiler/passes/passes.h"

static ir_inst *item_number(ir_builder *b, ir_inst *const global[3])
{
    ir_inst *number = global[2];
    for (int d = 1; d >= 0; d--) {
        int64_t group = b->function->kernel.group[d];
        ir_inst *groups =
            tw_ir_binary_int(b, IR_UDIV, tw_ir_binary_int(b, IR_ADD, tw_ir_grid_size(b, d), group - 1), group);
        number = tw_ir_binary(b, IR_ADD, tw_ir_binary(b, IR_MUL, number, tw_ir_binary_int(b, IR_MUL, groups, group)),
                              global[d]);
    }
    return number;
}

// A REPORT or PRINT of the operands from `first` on, after the item's number.
static void emit_record(ir_rewriter *r, ir_op op, const ir_inst *old, unsigned first, ir_inst *const global[3])
{
    size_t count = 1 + old->arg_count - first;
    ir_inst **args = TW_NEW_ARRAY(r->arena, ir_inst *, count);
    args[0] = item_number(&r->b, global);
    for (unsigned i = first; i < old->arg_count; i++)
        args[1 + i - first] = tw_ir_mapped(r, old->args[i]);
    tw_ir_op(&r->b, op, IR_VOID, old->imm, count, args);
}

void tw_copy_record(ir_rewriter *r, const ir_inst *record, ir_inst *const global[3])
{
    emit_record(r, record->op, record, 0, global);
}

bool tw_open_report(ir_rewriter *r, const ir_inst *check, ir_inst *const global[3])
{
    ir_inst *holds = tw_ir_mapped(r, check->args[0]);
    if (ir_is_const(holds, true))
        return false;
    tw_ir_open_if(&r->b, tw_ir_unary(&r->b, IR_NOT, holds));
    emit_record(r, IR_REPORT, check, 1, global);
    return true;
}
