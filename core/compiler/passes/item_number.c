// The number by which fault and print records name an item.
#include "compiler/passes/passes.h"

ir_inst *tw_item_number(ir_builder *b, ir_inst *const global[3])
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
