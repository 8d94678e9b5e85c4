// What the host sees of a kernel: its parameters, their layouts, and their places in the argument block.
#include "compiler/front/parse/parser.h"

static const tw_layout *layout_of(parser *p, const c_type *type);

static void describe_fields(parser *p, tw_layout *layout, const c_record *record)
{
    tw_field *fields = TW_NEW_ARRAY(p->arena, tw_field, record->members.count);
    layout->kind = record->kind == RECORD_UNION ? TW_LAYOUT_UNION : TW_LAYOUT_STRUCT;
    layout->fields = fields;
    for (const c_member *m = record->members.items; m < record->members.items + record->members.count; m++)
        if (m->name || !m->is_bit_field)
            fields[layout->count++] =
                (tw_field){m->name, layout_of(p, m->type), (size_t)m->offset, m->bit_offset, m->bit_width};
}

static const tw_layout *layout_of(parser *p, const c_type *type)
{
    bool is_plain_record = type->kind == TYPE_RECORD && !type->align;
    if (is_plain_record && type->record->layout)
        return type->record->layout;
    tw_layout *layout = TW_NEW(p->arena, tw_layout);
    type = tw_type_qualify(p->arena, type, 0);
    layout->name = tw_type_name(p->arena, type);
    layout->size = (size_t)tw_type_size(type);
    layout->align = tw_type_align(type);
    if (is_plain_record) {
        describe_fields(p, layout, type->record);
        type->record->layout = layout;
    } else if (type->kind == TYPE_RECORD) {
        const tw_layout *plain = layout_of(p, &(c_type){.kind = TYPE_RECORD, .record = type->record});
        *layout = *plain;
        layout->align = type->align;
    } else if (type->kind == TYPE_ARRAY) {
        layout->kind = TW_LAYOUT_ARRAY;
        layout->element = layout_of(p, type->base);
        layout->count = layout->size / layout->element->size;
    } else if (is_integer(type) && type->kind != TYPE_BOOL) {
        bool is_unsigned = tw_type_is_unsigned(type);
        layout->kind = is_unsigned ? TW_LAYOUT_UINT : TW_LAYOUT_INT;
        layout->name = tw_arena_format(p->arena, "%sint%zu_t", is_unsigned ? "u" : "", 8 * layout->size);
    } else {
        layout->kind = is_floating(type) ? TW_LAYOUT_FLOAT : is_integer(type) ? TW_LAYOUT_BOOL : TW_LAYOUT_VOID;
    }
    return layout;
}

static const tw_extent *extent_of(parser *p, const c_type *array, tw_location where)
{
    if (array->kind != TYPE_ARRAY || !tw_type_is_complete(array))
        return NULL;
    return tw_extent_new(p->context, array->length ? array->length->initializer->entries.items[0].value
                                                   : tw_expr_count(p, array, where));
}

// Returns the size of its tw_abi_view.
static size_t describe_view(parser *p, tw_param *param, const c_variable *variable)
{
    const c_type *element = tw_type_element(variable->type->base);
    if (element->kind != TYPE_VOID)
        tw_parse_require_complete(p, element, variable->where);
    if (tw_type_holds_pointers(element))
        REFUSE(p, variable->where, "a buffer cannot hold pointers; keep indices in '%s' instead", variable->name);
    if (tw_type_size(element) % tw_type_align(element))
        REFUSE(p, variable->where, "the elements of '%s' cannot be aligned to more than their size", variable->name);
    param->rank = 1 + (int)tw_type_rank(variable->type->base);
    if (param->rank > TW_ABI_MAX_RANK)
        REFUSE(p, variable->where, "'%s' has too many dimensions: the limit is %d", variable->name, TW_ABI_MAX_RANK);
    const c_type *dimension = variable->declared_type;
    for (int d = 0; d < param->rank; d++, dimension = dimension->base)
        param->extents[d] = extent_of(p, dimension, variable->where);
    param->kind = param->rank == 1 && !param->extents[0] ? TW_PARAM_POINTER : TW_PARAM_ARRAY;
    param->layout = layout_of(p, element);
    param->is_const = is_const(element);
    return sizeof(tw_abi_view) + (size_t)param->rank * sizeof(((tw_abi_view *)NULL)->dims[0]);
}

static void describe_parameter(parser *p, tw_signature *signature, tw_param *param, c_variable *variable)
{
    const c_type *type = variable->type;
    *param = (tw_param){.name = variable->name, .specialized = variable->is_specialized};
    if (variable->is_specialized && !is_arithmetic(type))
        REFUSE(p, variable->where, "only a scalar can be TW_SPECIALIZED, and '%s' is none", variable->name);
    size_t size;
    uint32_t align = sizeof(uint64_t);
    if (type->kind == TYPE_POINTER) {
        size = describe_view(p, param, variable);
    } else {
        if (tw_type_holds_pointers(type))
            REFUSE(p, variable->where, "a struct argument cannot hold a pointer, as '%s' does; pass that on its own",
                   variable->name);
        param->kind = type->kind == TYPE_RECORD ? TW_PARAM_STRUCT : TW_PARAM_SCALAR;
        param->layout = layout_of(p, type);
        size = param->layout->size;
        if (param->kind == TW_PARAM_SCALAR)
            align = (uint32_t)size;
        else if (param->layout->align > align)
            align = tw_type_align(type);
    }
    param->offset = (size_t)round_up((int64_t)signature->args_size, align);
    signature->args_size = param->offset + size;
    if (signature->args_size > TW_ABI_MAX_ARGS_SIZE)
        REFUSE(p, variable->where, "with '%s' the arguments take more than the limit of %d bytes; pass it in a buffer",
               variable->name, TW_ABI_MAX_ARGS_SIZE);
    variable->param = param;
}

// TW_GROUP ( assignment [, assignment [, assignment]] )
static void parse_group(parser *p, c_function *kernel, const tw_token *group)
{
    const tw_token *resume = p->token;
    uint32_t specialized = 0;
    for (size_t i = 0; i < kernel->signature.param_count; i++)
        specialized |= (uint32_t)kernel->signature.params[i].specialized << i;
    tw_parse_seek(p, group + 1);
    tw_parse_expect(p, "(");
    size_t count = 0;
    do {
        tw_location where = p->token->where;
        c_expr *size = tw_expr_value(p, tw_parse_assignment(p));
        if (count == TW_COUNT(kernel->group) || !is_integer(size->type))
            REFUSE(p, where, "TW_GROUP takes one, two or three integers");
        kernel->group[count] = tw_extent_new(p->context, tw_expr_convert(p, size, tw_type_basic(TYPE_LONG)));
        uint32_t used = tw_extent_params(kernel->group[count++]);
        if (used & ~specialized)
            REFUSE(p, where, "the size of a group must be constant or specialised; declare '%s' TW_SPECIALIZED",
                   kernel->signature.params[__builtin_ctz(used & ~specialized)].name);
    } while (take(p, ","));
    tw_parse_expect(p, ")");
    tw_parse_seek(p, resume);
}

void tw_parse_kernel_signature(parser *p, c_function *kernel, const tw_token *group)
{
    const c_prototype *prototype = kernel->type->prototype;
    if (kernel->type->base->kind != TYPE_VOID)
        REFUSE(p, kernel->where, "a kernel must return void; write its result to a buffer");
    if (prototype->params.count > TW_ABI_MAX_PARAMS)
        REFUSE(p, prototype->params.items[TW_ABI_MAX_PARAMS]->where,
               "this kernel has too many parameters: the limit is %d; group some in a struct", TW_ABI_MAX_PARAMS);
    tw_param *params = TW_NEW_ARRAY(p->arena, tw_param, prototype->params.count);
    tw_signature *signature = &kernel->signature;
    *signature = (tw_signature){.name = kernel->name,
                                .where = kernel->where,
                                .params = params,
                                .param_count = prototype->params.count,
                                .args_size = sizeof(tw_abi_header),
                                .has_group = group != NULL};
    for (size_t i = 0; i < signature->param_count; i++)
        describe_parameter(p, signature, &params[i], prototype->params.items[i]);
    signature->args_size = (size_t)round_up((int64_t)signature->args_size, sizeof(uint64_t));
    if (group)
        parse_group(p, kernel, group);
    uint32_t sizes[3];
    tw_group_sizes(p->context, kernel, NULL, sizes);
    TW_PUSH(p->arena, p->syntax->kernels, kernel);
}

static const tw_layout *layout_of_value(parser *p, const c_type *type)
{
    bool is_value = is_arithmetic(type) || (type->kind == TYPE_RECORD && !tw_type_holds_pointers(type));
    return is_value ? layout_of(p, type) : NULL;
}

tw_helper tw_parse_describe_helper(parser *p, const c_function *function)
{
    const c_prototype *prototype = function->type->prototype;
    tw_helper helper = {.name = function->name,
                        .result = layout_of_value(p, function->type->base),
                        .param_count = prototype->params.count,
                        .needs_group = function->group_use != NULL};
    for (size_t i = 0; i < helper.param_count && i < TW_HELPER_PARAMS; i++)
        helper.params[i] = layout_of_value(p, prototype->params.items[i]->type);
    return helper;
}
