// Fuzzes the parser and lowering, and the passes that every kernel goes through before its first launch.
#include "fuzz.h"

enum { SPECIALIZED_VALUE = 4 };

static void plan_kernel(const tw_unit *unit, const tw_signature *kernel)
{
    _Alignas(max_align_t) unsigned char args[TW_ABI_MAX_ARGS_SIZE] = {0};
    for (const tw_param *param = kernel->params; param < kernel->params + kernel->param_count; param++)
        if (param->specialized)
            args[param->offset] = param->layout->kind == TW_LAYOUT_BOOL ? 1 : SPECIALIZED_VALUE;
    tw_problem problem;
    tw_plan_free(tw_plan_new(unit, kernel, args, &problem));
    fuzz_judge(&problem);
}

void fuzz_one(tw_context *context, fuzz_input input)
{
    tw_unit_input source = fuzz_source(context->arena, input);
    tw_problem problem;
    tw_unit *unit = tw_unit_new(&source, &problem);
    fuzz_judge(&problem);
    for (size_t i = 0; unit && i < tw_unit_kernel_count(unit); i++)
        plan_kernel(unit, tw_unit_kernel(unit, i));
    tw_unit_free(unit);
}
