// Checks the IR's own rules: scopes, operand counts and types.
#include "compiler/ir/ir.h"

typedef struct {
    const ir_function *function;
    const char *pass;
    bool *in_scope; // by id
} verifier;

static _Noreturn void refuse(const verifier *v, const ir_inst *inst, const char *rule)
{
    tw_raise(tw_arena_context(v->function->arena), TW_PROBLEM_INTERNAL,
             "internal error: after %s, %%%u (%s, from line %u) breaks the rule that %s", v->pass, inst->id,
             tw_ir_ops[inst->op].name, inst->where.line, rule);
}

static void require(const verifier *v, const ir_inst *inst, bool holds, const char *rule)
{
    if (!holds)
        refuse(v, inst, rule);
}

static bool conversion_fits(ir_op op, ir_type from, ir_type to)
{
    switch (op) {
    case IR_SEXT:
    case IR_ZEXT: return from == IR_I32 && to == IR_I64;
    case IR_TRUNC: return from == IR_I64 && to == IR_I32;
    case IR_ITOF:
    case IR_UTOF: return ir_is_integer(from) && ir_is_float(to);
    case IR_FTOI:
    case IR_FTOU: return ir_is_float(from) && ir_is_integer(to);
    case IR_FCONV: return ir_is_float(from) && ir_is_float(to) && from != to;
    default: return ir_is_wide(from) == ir_is_wide(to) && ir_is_float(from) != ir_is_float(to);
    }
}

static void verify_arithmetic(const verifier *v, const ir_inst *inst)
{
    bool shifts = inst->op == IR_SHL || inst->op == IR_SHR || inst->op == IR_SAR;
    for (unsigned i = 0; i < inst->arg_count; i++)
        require(v, inst, inst->args[i]->vector == inst->vector || (shifts && i == 1 && inst->vector),
                "vectors and scalars do not mix");
    if (inst->op >= IR_SEXT && inst->op <= IR_BITCAST) {
        require(v, inst, conversion_fits(inst->op, inst->args[0]->type, inst->type), "a conversion has its own types");
        return;
    }
    ir_type common = ir_is(inst, IR_COMPARES) ? inst->args[0]->type : inst->type;
    require(v, inst, !ir_is(inst, IR_COMPARES) || inst->type == IR_BOOL, "a comparison gives a bool");
    for (unsigned i = 0; i < inst->arg_count; i++) {
        bool is_exponent = inst->op == IR_MATH && inst->imm == IR_MATH_LDEXP && i == 1;
        ir_type wanted = inst->op == IR_SELECT && i == 0 ? IR_BOOL : is_exponent ? IR_I32 : common;
        require(v, inst, inst->args[i]->type == wanted, "operands have the operation's type");
    }
}

static void verify_access(const verifier *v, const ir_inst *inst)
{
    require(v, inst, inst->arg_count >= 2 && inst->args[0]->type == IR_OBJ && ir_is_integer(inst->args[1]->type),
            "an access begins with an object and an index");
    require(v, inst, inst->args[1]->vector == (inst->op == IR_GATHER || inst->op == IR_SCATTER),
            "only gathers and scatters have a vector of indices");
    ir_type moved = ir_is(inst, IR_WRITES) ? inst->args[2]->type : inst->type;
    require(v, inst, moved == tw_ir_cell_type(inst->access.cell), "an access moves its cell's type");
}

static void verify_inst(const verifier *v, const ir_inst *inst)
{
    int operands = tw_ir_ops[inst->op].operands;
    require(v, inst, operands == IR_ANY_COUNT || operands == inst->arg_count, "the opcode sets the count of operands");
    require(v, inst, !ir_is(inst, IR_ENDS) || !inst->next, "nothing follows a break or return");
    for (unsigned i = 0; i < inst->arg_count; i++) {
        const ir_inst *arg = inst->args[i];
        if (!arg || arg->type == IR_VOID)
            refuse(v, inst, "an operand is a value");
        require(v, inst, arg->id < v->function->inst_count && (ir_is(arg, IR_LEAF) || v->in_scope[arg->id]),
                "an operand is in scope");
    }
    if (ir_is(inst, IR_ARITH)) {
        verify_arithmetic(v, inst);
    } else if (ir_is(inst, IR_READS | IR_WRITES)) {
        verify_access(v, inst);
    } else if (inst->op == IR_GET || inst->op == IR_SET) {
        require(v, inst, inst->imm < v->function->variables.count, "a variable exists");
        const ir_variable *variable = &v->function->variables.items[inst->imm];
        const ir_inst *value = inst->op == IR_GET ? inst : inst->args[0];
        require(v, inst, value->type == variable->type && value->vector == variable->vector, "a variable has one type");
    } else if (inst->op == IR_IF || inst->op == IR_CHECK) {
        require(v, inst, inst->args[0]->type == IR_BOOL && !inst->args[0]->vector, "a condition is one bool");
    } else if (inst->op == IR_BREAK) {
        const ir_inst *target = inst->target;
        require(v, inst,
                target && ir_is(target, IR_NESTS) && target->op != IR_IF &&
                    tw_ir_region_within(inst->region, target->body),
                "a break leaves a block or loop around it");
    }
}

static void verify_region(const verifier *v, const ir_region *region)
{
    IR_EACH(inst, region) {
        require(v, inst, inst->region == region, "an instruction knows its region");
        verify_inst(v, inst);
        if (ir_is(inst, IR_NESTS)) {
            verify_region(v, inst->body);
            if (inst->orelse)
                verify_region(v, inst->orelse);
        }
        v->in_scope[inst->id] = true;
    }
    IR_EACH(inst, region)
        v->in_scope[inst->id] = false;
}

void tw_ir_verify(const ir_function *function, const char *pass)
{
    tw_arena *arena = tw_arena_new(tw_arena_context(function->arena));
    verify_region(&(verifier){function, pass, TW_NEW_ARRAY(arena, bool, function->inst_count)}, &function->body);
    tw_arena_free(arena);
}
