// Regions, control flow, and a statement for each instruction.
#include "compiler/emit/printer.h"

_Noreturn void tw_print_refuse(const tw_printer *p, const ir_inst *inst)
{
    tw_raise(tw_arena_context(p->arena), TW_PROBLEM_INTERNAL, "'%s' reached the printer for %s, in kernel '%s'",
             tw_ir_ops[inst->op].name, p->target->name, p->function->kernel.signature->name);
}

static void locate(tw_printer *p, const ir_inst *inst)
{
    if (inst->where.source && !inst->where.source->built_in)
        p->where = inst->where;
}

// ---- Control flow. Construct N ends at the label bN. ----

static void print_nested(tw_printer *p, const ir_region *region)
{
    p->depth++;
    tw_print_region(p, region);
    p->depth--;
}

static void print_flat_construct(tw_printer *p, const ir_inst *construct)
{
    uint32_t id = construct->id;
    if (construct->op == IR_IF)
        tw_print_line(p, "if (!%s) goto b%u_else;", tw_print_value(p, construct->args[0]), id);
    if (construct->op == IR_LOOP)
        tw_print_line(p, "b%u_again:;", id);
    print_nested(p, construct->body);
    if (construct->op == IR_LOOP)
        tw_print_line(p, "goto b%u_again;", id);
    if (construct->op == IR_IF) {
        tw_print_line(p, "goto b%u; b%u_else:;", id, id);
        print_nested(p, construct->orelse);
    }
    tw_print_line(p, "b%u:;", id);
}

static void print_if(tw_printer *p, const ir_inst *construct)
{
    const char *condition = tw_print_value(p, construct->args[0]);
    bool has_body = construct->body->first != NULL;
    tw_print_line(p, "if (%s%s) {", has_body ? "" : "!", condition);
    print_nested(p, has_body ? construct->body : construct->orelse);
    if (has_body && construct->orelse->first) {
        tw_print_line(p, "} else {");
        print_nested(p, construct->orelse);
    }
    tw_print_line(p, "}");
}

static bool computes_floats(const ir_region *region)
{
    IR_WALK(inst, region)
        if (ir_is(inst, IR_ARITH) && ir_is_float(inst->type))
            return true;
    return false;
}

static void print_construct(tw_printer *p, const ir_inst *construct)
{
    if (tw_print_is_flat(p)) {
        print_flat_construct(p, construct);
    } else if (construct->op == IR_IF) {
        print_if(p, construct);
    } else {
        if (construct->op == IR_LOOP && tw_prelude_has(p->prelude, "TW_KEEP_ORDER") && computes_floats(construct->body))
            tw_print_line(p, "TW_KEEP_ORDER");
        if (construct->op == IR_LOOP && construct->imm && p->target->is_gpu)
            tw_print_line(p, construct->imm == UINT32_MAX ? "#pragma unroll" : "#pragma unroll %u",
                          (unsigned)construct->imm);
        tw_print_line(p, construct->op == IR_LOOP ? "for (;;) {" : "{");
        print_nested(p, construct->body);
        tw_print_line(p, "} b%u:;", construct->id);
    }
}

// ---- Records for the host ----

// The first arguments of tw_report and tw_print_begin.
static const char *record_start(tw_printer *p, const ir_inst *inst)
{
    const char *status = "tw_status";
    if (!p->dialect->has_handles)
        status = tw_arena_format(p->arena, "(u64 *)tw_global_at(%s)",
                                 tw_print_arg(p, IR_CELL_I64, offsetof(tw_abi_header, status)));
    return tw_arena_format(p->arena, "%s, %s, %s, %uu", status,
                           tw_print_arg(p, IR_CELL_I64, offsetof(tw_abi_header, ticket)),
                           tw_print_value(p, inst->args[0]), (unsigned)inst->imm);
}

static void print_report(tw_printer *p, const ir_inst *report)
{
    if (report->arg_count != 4)
        tw_print_refuse(p, report);
    tw_print_line(p, "tw_report(%s, %s, %s, %s);", record_start(p, report), tw_print_value(p, report->args[3]),
                  tw_print_value(p, report->args[1]), tw_print_value(p, report->args[2]));
}

static void print_print(tw_printer *p, const ir_inst *print)
{
    tw_text stores = {.arena = p->arena};
    tw_text_put(&stores, "");
    for (unsigned i = 1; i < print->arg_count; i++)
        tw_text_format(&stores, " tw_values[%u] = %s;", i - 1, tw_print_value(p, print->args[i]));
    tw_print_line(p, "{ TW_GLOBAL u64 *tw_values = tw_print_begin(%s, %uu); if (tw_values) {%s } }",
                  record_start(p, print), print->arg_count - 1u, stores.data);
}

// ---- The rest ----

static void print_object_property(tw_printer *p, const ir_inst *inst)
{
    if (inst->args[0]->op != IR_CONST)
        tw_print_refuse(p, inst);
    uint32_t index = (uint32_t)inst->args[0]->imm;
    const tw_object *object = &p->function->objects.items[index];
    if (inst->op == IR_SHADOW) {
        tw_print_define(p, inst, "%uu", object->shadow);
    } else if (object->space == TW_SPACE_GLOBAL) {
        size_t view = p->function->kernel.signature->params[object->param].offset;
        tw_print_define(p, inst, "%s", tw_print_arg(p, IR_CELL_I64, view + offsetof(tw_abi_view, address)));
    } else {
        tw_print_define(p, inst, "%lluul", (unsigned long long)tw_ir_object_address(index));
    }
}

// The word that a condition compares with zero, or else the condition.
static const ir_inst *tested_word(const ir_inst *condition)
{
    bool tests_word = condition->op == IR_NE && condition->args[0]->type == IR_I32 &&
                      condition->args[1]->op == IR_CONST && condition->args[1]->imm == 0;
    return tests_word ? condition->args[0] : condition;
}

// By now a shuffle moves an IR_I32, and its `n` is below 32.
static void print_warp_operation(tw_printer *p, const ir_inst *inst)
{
    static const char *const shuffles[] = {"index", "up", "down", "xor"};
    const char *x = tw_print_value(p, inst->args[0]);
    if (inst->op == IR_WARP_BALLOT)
        tw_print_define(p, inst, "tw_ballot(%s)", tw_print_value(p, tested_word(inst->args[0])));
    else if (inst->op == IR_WARP_REDUCE)
        tw_print_define(p, inst, "tw_warp_reduce_%s(%s)", tw_ir_combine_name((ir_combine)inst->imm), x);
    else
        tw_print_define(p, inst, "tw_shuffle_%s(%s, %s)", shuffles[inst->imm], x, tw_print_value(p, inst->args[1]));
}

static void print_arith(tw_printer *p, const ir_inst *inst)
{
    const char *operands[3] = {0};
    for (unsigned i = 0; i < inst->arg_count && i < TW_COUNT(operands); i++)
        operands[i] = tw_print_value(p, inst->args[i]);
    tw_print_define(p, inst, "%s", tw_print_arith(p, inst, operands));
}

static bool has_vectors(const ir_inst *inst)
{
    bool found = inst->vector;
    for (unsigned i = 0; i < inst->arg_count; i++)
        found |= inst->args[i]->vector;
    return found && inst->op != IR_GET && inst->op != IR_SET;
}

static void print_scalar(tw_printer *p, const ir_inst *inst)
{
    switch (inst->op) {
    case IR_GET: tw_print_define(p, inst, "%s", tw_print_variable(p, (uint32_t)inst->imm)); break;
    case IR_SET:
        tw_print_line(p, "%s = %s;", tw_print_variable(p, (uint32_t)inst->imm), tw_print_value(p, inst->args[0]));
        break;
    case IR_BLOCK:
    case IR_LOOP:
    case IR_IF: print_construct(p, inst); break;
    case IR_BREAK: tw_print_line(p, "goto b%u;", inst->target->id); break;
    case IR_RETURN: tw_print_line(p, "return;"); break;
    case IR_AT_EDGE: tw_print_define(p, inst, "tw_any_at_hand(%s)", tw_print_value(p, inst->args[0])); break;
    case IR_RARELY: tw_print_define(p, inst, "TW_RARELY(%s)", tw_print_value(p, inst->args[0])); break;
    case IR_LOAD: tw_print_load(p, inst); break;
    case IR_STORE: tw_print_store(p, inst); break;
    case IR_ATOMIC: tw_print_atomic(p, inst); break;
    case IR_FENCE:
    case IR_BARRIER:
    case IR_WARP_BARRIER: tw_print_line(p, "tw_%s();", tw_ir_ops[inst->op].name); break;
    case IR_WARP_BALLOT:
    case IR_WARP_REDUCE:
    case IR_WARP_SHUFFLE: print_warp_operation(p, inst); break;
    case IR_REPORT: print_report(p, inst); break;
    case IR_PRINT: print_print(p, inst); break;
    case IR_SHOW: tw_print_show(p, inst); break;
    case IR_SHADOW:
    case IR_ADDRESS: print_object_property(p, inst); break;
    default:
        if (!ir_is(inst, IR_ARITH))
            tw_print_refuse(p, inst);
        print_arith(p, inst);
    }
}

void tw_print_region(tw_printer *p, const ir_region *region)
{
    IR_EACH(inst, region) {
        locate(p, inst);
        if (!has_vectors(inst))
            print_scalar(p, inst);
        else if (p->dialect->print_vector)
            p->dialect->print_vector(p, inst);
        else
            tw_print_refuse(p, inst);
    }
}
