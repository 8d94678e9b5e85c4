// Where lowering starts: a kernel's parameters, and then its body.
#include "compiler/front/lower/lower.h"

// The length of a dimension. The host has checked it against the extent, so where that is fixed it is a constant here.
static ir_inst *view_length(lowerer *l, const tw_param *param, int dimension, size_t offset, const void *args)
{
    const tw_signature *signature = l->function->kernel.signature;
    const tw_extent *extent = param->extents[dimension];
    bool is_fixed = extent != NULL;
    for (size_t i = 0; is_fixed && i < signature->param_count; i++)
        is_fixed = signature->params[i].specialized || !(tw_extent_params(extent) >> i & 1);
    int64_t length;
    if (is_fixed && tw_extent_value(extent, args, &length) && length >= 0)
        return long_const(l, length);
    return tw_ir_arg(l->b, IR_CELL_I64, offset);
}

static const c_pointer *view_pointer(lowerer *l, const c_variable *variable, const void *args)
{
    const tw_param *param = variable->param;
    tw_object object = {
        .space = TW_SPACE_GLOBAL, .name = param->name, .align = param->layout->align, .param = variable->slot};
    c_pointer *p = tw_pointer_new(l, variable->type->base);
    p->parts[PART_OBJECT] = tw_ir_int(l->b, IR_OBJ, tw_ir_add_object(l->function, object));
    p->parts[PART_BY_ROWS] = bool_const(l, p->rank > 0);
    for (int d = 0; d < param->rank; d++) {
        size_t length_offset = param->offset + offsetof(tw_abi_view, dims) + (size_t)d * 2 * sizeof(int64_t);
        ir_inst *stride = tw_ir_arg(l->b, IR_CELL_I64, length_offset + sizeof(int64_t));
        uint32_t inner = d ? part_count((uint32_t)d - 1) : 0;
        p->parts[d ? inner : PART_LENGTH] = view_length(l, param, d, length_offset, args);
        p->parts[d ? inner + 1 : PART_STRIDE] = op_const(l, IR_MUL, stride, (int64_t)object.align);
    }
    return p;
}

static ir_inst *scalar_argument(lowerer *l, const c_variable *variable, const void *args)
{
    const c_type *type = variable->type;
    if (variable->is_specialized)
        return tw_ir_const(l->b, tw_type_in_ir(type),
                           tw_constant_read(type, (const char *)args + variable->param->offset));
    ir_inst *value = tw_ir_arg(l->b, tw_type_cell(type), variable->param->offset);
    return type->kind == TYPE_BOOL ? op_const(l, IR_NE, value, 0) : value;
}

static c_home bind_parameter(lowerer *l, const c_variable *variable, const void *args)
{
    tw_lower_locate(l, variable->where);
    tw_lower_lengths(l, variable);
    if (variable->type->kind == TYPE_POINTER)
        return tw_lower_bind(l, variable, (c_value){.pointer = view_pointer(l, variable, args)});
    if (variable->type->kind != TYPE_RECORD)
        return tw_lower_bind(l, variable, (c_value){.number = scalar_argument(l, variable, args)});

    c_pointer *p = tw_pointer_to_object(l, IR_ARGS_OBJECT, (int64_t)variable->param->offset, variable->type);
    p->parts[PART_WRITABLE] = bool_const(l, false);
    if (tw_lower_is_read_only(l, variable))
        return (c_home){HOME_MEMORY, .value.pointer = p};
    return tw_lower_bind(l, variable, tw_place_read(l, tw_place_through(l, p, variable->type)));
}

static void finish_prologue(lowerer *l)
{
    l->b->region = l->prologue;
    if (l->clears_shared)
        tw_ir_op(l->b, IR_BARRIER, IR_VOID, 0, 0, NULL);
    if (!l->prologue->first)
        tw_ir_remove(l->prologue->owner);
}

ir_function *tw_lower(tw_context *context, const tw_syntax *syntax, const tw_signature *signature, const void *args,
                      bool for_debugger)
{
    const c_function *kernel = (const c_function *)((const char *)signature - offsetof(c_function, signature));
    ir_function *function = tw_ir_function_new(context, signature);
    ir_builder builder = tw_ir_builder(function, IR_FOLD_CONSTANTS);
    lowerer *l = &(lowerer){.context = context,
                            .scratch = tw_arena_new(context),
                            .syntax = syntax,
                            .function = function,
                            .b = &builder,
                            .for_debugger = for_debugger};
    tw_group_sizes(context, kernel, args, function->kernel.group);
    tw_lower_locate(l, kernel->where);
    l->statics = TW_NEW_ARRAY(l->scratch, c_home, syntax->static_count);
    l->frame = tw_lower_new_frame(l, kernel);
    l->prologue = tw_ir_open(l->b, IR_BLOCK, 0)->body;
    tw_ir_close(l->b);

    for (size_t i = 0; i < signature->param_count; i++)
        l->frame->locals[i] = bind_parameter(l, kernel->type->prototype->params.items[i], args);
    tw_lower_statement(l, kernel->body);
    finish_prologue(l);

    function->kernel.needs_dense = tw_lower_dense_views(l);
    function->kernel.sites = l->sites.items;
    function->kernel.site_count = l->sites.count;
    tw_arena_free(l->scratch);
    return function;
}
