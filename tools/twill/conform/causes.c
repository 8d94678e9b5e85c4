#include "causes.h"

#include "compiler/ir/ir.h"

static void note(tw_arena *arena, const char **cause, const char *what, const ir_inst *inst)
{
    if (*cause)
        return;
    const tw_location *at = &inst->where;
    *cause = at->source ? tw_arena_format(arena, "%s at %s:%u:%u", what, at->source->name, at->line, at->column) : what;
}

static void note_math(tw_arena *arena, tw_causes *causes, const ir_inst *inst)
{
    if (inst->imm == IR_MATH_FMOD || inst->imm == IR_MATH_REMAINDER || inst->imm == IR_MATH_LDEXP)
        return;
    const char *suffix = inst->type == IR_F32 ? "f" : "";
    note(arena, &causes->math, tw_arena_format(arena, "%s%s", tw_ir_maths[inst->imm].name, suffix), inst);
    causes->inexact_float |= inst->type == IR_F32;
}

static void note_atomic(tw_arena *arena, tw_causes *causes, const ir_inst *inst)
{
    if (inst->imm == IR_COMBINE_ADD && ir_is_float(inst->type)) {
        note(arena, &causes->float_atomic, "the floating atomic sum", inst);
        causes->inexact_float |= inst->type == IR_F32;
    }
    if (inst->imm >= IR_COMBINE_EXCHANGE)
        note(arena, &causes->ordered_atomic, "the atomic", inst);
}

tw_causes tw_causes_find(tw_arena *arena, const tw_plan_info *plan)
{
    bool fast_math = plan->literal->kernel.fast_math;
    tw_causes causes = {.fast_math = fast_math, .inexact_float = fast_math, .has_group = plan->signature->has_group};
    IR_WALK(inst, &plan->literal->body) {
        if (inst->op == IR_MATH)
            note_math(arena, &causes, inst);
        if (inst->op == IR_ATOMIC)
            note_atomic(arena, &causes, inst);
        for (size_t i = 0; i < inst->arg_count; i++)
            if (inst->args[i]->op == IR_ATOMIC)
                note(arena, &causes.ordered_atomic, "the value returned by the atomic", inst->args[i]);
    }
    return causes;
}
