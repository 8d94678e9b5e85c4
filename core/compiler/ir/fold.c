// Rules that simplify one instruction as it is built.
#include "compiler/ir/build.h"

ir_inst *tw_ir_fold(ir_builder *b, ir_inst *model)
{
    (void)b;
    if (model->op == IR_SELECT && model->args[1] == model->args[2])
        return model->args[1];
    return NULL;
}
