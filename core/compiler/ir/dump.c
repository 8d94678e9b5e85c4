// The IR as text, for people.
#include "compiler/ir/ir.h"

#include <inttypes.h>

static const char *const spaces[] = {"null", "args", "global", "table", "shared", "private"};

static void dump_constant(tw_text *text, const ir_function *function, const ir_inst *constant)
{
    if (constant->type == IR_OBJ) {
        const char *name = function->objects.items[constant->imm].name;
        tw_text_format(text, "@%" PRIu64 ":%s", constant->imm, name ? name : "");
    } else if (constant->type == IR_BOOL) {
        tw_text_put(text, constant->imm ? "true" : "false");
    } else if (ir_is_float(constant->type)) {
        tw_text_format(text, "%s(0x%" PRIx64 ")", tw_ir_type_name(constant->type), constant->imm);
    } else {
        tw_text_format(text, "%" PRId64 "%s", ir_const_value(constant), constant->type == IR_I64 ? "L" : "");
    }
}

static void dump_argument(tw_text *text, const tw_signature *signature, const ir_inst *arg)
{
    const tw_param *param = NULL;
    for (size_t i = 0; signature && i < signature->param_count; i++)
        if (signature->params[i].offset <= arg->imm && (!param || signature->params[i].offset > param->offset))
            param = &signature->params[i];
    uint64_t offset = arg->imm - (param ? param->offset : 0), words = offset / sizeof(int64_t);
    if (!param)
        tw_text_format(text, words < 3 ? "size[%" PRIu64 "]" : "header[%" PRIu64 "]", words);
    else if (param->rank && offset >= sizeof(tw_abi_view))
        tw_text_format(text, "%s.%s[%" PRIu64 "]", param->name, words % 2 ? "stride" : "length", words / 2 - 1);
    else if (offset)
        tw_text_format(text, "%s.%" PRIu64, param->name, offset);
    else
        tw_text_format(text, "%s", param->name);
}

static void dump_operand(tw_text *text, const ir_function *function, const ir_inst *value)
{
    if (value->op == IR_CONST)
        dump_constant(text, function, value);
    else if (value->op == IR_ARG)
        dump_argument(text, function->kernel.signature, value);
    else if (ir_is(value, IR_LEAF))
        tw_text_format(text, "%s(%" PRIu64 ")", tw_ir_ops[value->op].name, value->imm);
    else
        tw_text_format(text, "%%%" PRIu32, value->id);
}

// What follows the opcode and comes before the operands.
static void dump_detail(tw_text *text, const ir_function *function, const ir_inst *inst)
{
    switch (inst->op) {
    case IR_MATH: tw_text_format(text, ".%s", tw_ir_maths[inst->imm].name); break;
    case IR_QUARTERS:
    case IR_HALVES: tw_text_format(text, ".%s", tw_ir_ops[inst->imm].name); break;
    case IR_ATOMIC:
    case IR_WARP_REDUCE:
    case IR_GROUP_REDUCE: tw_text_format(text, ".%s", tw_ir_combine_name((ir_combine)inst->imm)); break;
    case IR_WARP_SHUFFLE:
    case IR_GANG_ID: tw_text_format(text, ".%" PRIu64, inst->imm); break;
    case IR_GET:
    case IR_SET: {
        const char *name = function->variables.items[inst->imm].name;
        tw_text_format(text, " $%" PRIu64 "%s%s", inst->imm, name ? ":" : "", name ? name : "");
        break;
    }
    case IR_SHOW: tw_text_format(text, " %s =", inst->name); break;
    case IR_CHECK:
    case IR_REPORT:
    case IR_PRINT: tw_text_format(text, " site %" PRIu64 " (line %" PRIu32 ")", inst->imm, inst->where.line); break;
    case IR_BLOCK:
    case IR_LOOP:
    case IR_GANG: tw_text_format(text, " ^%" PRIu32, inst->id); break;
    case IR_BREAK: tw_text_format(text, " ^%" PRIu32, inst->target->id); break;
    case IR_PERMUTE:
        for (uint32_t lane = 0; lane < function->kernel.lanes; lane++)
            tw_text_format(text, ".%d", inst->pattern[lane]);
        break;
    default: break;
    }
    if (ir_is(inst, IR_READS | IR_WRITES))
        tw_text_format(text, ".%s [*%" PRIu32 "%+" PRId32 "]", tw_ir_cell_name(inst->access.cell), inst->access.scale,
                       inst->access.offset);
}

static void dump_region(tw_text *text, const ir_function *function, const ir_region *region)
{
    int indent = 2 * ((int)region->depth + 1);
    IR_EACH(inst, region) {
        tw_text_format(text, "%*s", indent, "");
        if (inst->type != IR_VOID)
            tw_text_format(text, "%%%" PRIu32 ": %s%s = ", inst->id, inst->vector ? "vector " : "",
                           tw_ir_type_name(inst->type));
        tw_text_put(text, tw_ir_ops[inst->op].name);
        dump_detail(text, function, inst);
        for (unsigned i = 0; i < inst->arg_count; i++) {
            tw_text_put(text, i ? ", " : " ");
            dump_operand(text, function, inst->args[i]);
        }
        if (ir_is(inst, IR_NESTS)) {
            tw_text_put(text, " {\n");
            dump_region(text, function, inst->body);
            if (inst->orelse && inst->orelse->first) {
                tw_text_format(text, "%*s} else {\n", indent, "");
                dump_region(text, function, inst->orelse);
            }
            tw_text_format(text, "%*s}", indent, "");
        }
        tw_text_put(text, "\n");
    }
}

void tw_ir_dump(tw_text *text, const ir_function *function)
{
    const ir_kernel *kernel = &function->kernel;
    tw_text_format(text, "kernel %s", kernel->signature ? kernel->signature->name : "");
    if (kernel->signature && kernel->signature->has_group)
        tw_text_format(text, " group(%" PRIu32 ", %" PRIu32 ", %" PRIu32 ")", kernel->group[0], kernel->group[1],
                       kernel->group[2]);
    tw_text_put(text, " {\n");
    bool *used = TW_NEW_ARRAY(text->arena, bool, function->objects.count);
    IR_WALK(inst, &function->body)
        if (ir_is(inst, IR_READS | IR_WRITES) && inst->args[0]->op == IR_CONST)
            used[inst->args[0]->imm] = true;
    for (size_t i = 0; i < function->objects.count; i++) {
        const tw_object *object = &function->objects.items[i];
        if (used[i])
            tw_text_format(text, "  @%zu:%s %s size %zu align %zu%s%s\n", i, object->name ? object->name : "",
                           spaces[object->space], object->size, object->align, object->small ? " small" : "",
                           object->unaliased ? " unaliased" : "");
    }
    dump_region(text, function, &function->body);
    tw_text_put(text, "}\n");
}
