// Expressions of a kernel's parameters that the host evaluates: the extents of arrays, and the sizes of a group.
#include "compiler/front/syntax.h"

#include <fenv.h>
#include <string.h>

struct tw_extent {
    const c_expr *value;
    uint32_t params;
    bool uses_floats;
    // Each launch evaluates its arrays' extents, and most only read an int, or an integer of 64 bits, at `offset`.
    enum { COMPUTES, READS_INT, READS_LONG } form;
    size_t offset;
};

// The kernel's parameter that a place is or lies in, with the place's offset in the argument block; else NULL.
static const c_variable *locate(const c_expr *place, size_t *offset)
{
    for (*offset = 0; place->kind != EXPR_VARIABLE; place = place->operands[0]) {
        if (place->kind == EXPR_MEMBER && !place->member->is_bit_field)
            *offset += (size_t)place->member->offset;
        else if (place->kind == EXPR_ELEMENT && place->operands[1]->is_constant &&
                 (int64_t)place->operands[1]->bits >= 0 &&
                 (int64_t)place->operands[1]->bits < place->operands[0]->type->count)
            *offset += place->operands[1]->bits * (size_t)tw_type_size(place->type);
        else
            return NULL;
    }
    if (!place->variable->param)
        return NULL;
    *offset += place->variable->param->offset;
    return place->variable;
}

// Likewise, for an expression that does nothing but read the argument block.
static const c_variable *locate_read(const c_expr *e, size_t *offset)
{
    if (e->kind == EXPR_LOAD && is_arithmetic(e->type))
        return locate(e->operands[0], offset);
    if (e->kind != EXPR_BUILTIN || e->builtin->kind != BUILTIN_LEN || e->operands[0]->kind != EXPR_LOAD)
        return NULL;
    const c_variable *view = locate(e->operands[0]->operands[0], offset);
    *offset += offsetof(tw_abi_view, dims);
    return view;
}

static void survey(tw_context *context, tw_extent *extent, const c_expr *e, unsigned depth)
{
    if (e->is_constant && is_integer(e->type))
        return;
    extent->uses_floats |= is_floating(e->type);
    size_t offset;
    const c_variable *param = locate_read(e, &offset);
    if (param)
        extent->params |= (uint32_t)1 << param->slot;
    if (param || e->is_constant)
        return;
    bool computes = e->kind == EXPR_CONVERT || e->kind == EXPR_AND || e->kind == EXPR_OR || e->kind == EXPR_CHOICE ||
                    (e->kind == EXPR_OP && e->op != IR_MATH);
    if (!computes || !is_arithmetic(e->type))
        tw_raise_at(context, e->where,
                    "the host computes this size at launch, so it can only be arithmetic on constants and on the "
                    "kernel's parameters");
    if (depth == SYNTAX_MAX_NESTING)
        tw_raise_at(context, e->where, "this size is nested too deeply: the limit is %d", SYNTAX_MAX_NESTING);
    for (uint32_t i = 0; i < e->count; i++)
        survey(context, extent, e->operands[i], depth + 1);
}

const tw_extent *tw_extent_new(tw_context *context, const c_expr *value)
{
    tw_extent *extent = TW_NEW(context->arena, tw_extent);
    extent->value = value;
    survey(context, extent, value, 0);
    const c_expr *read = value->kind == EXPR_CONVERT ? value->operands[0] : value;
    if (is_integer(read->type) && locate_read(read, &extent->offset))
        extent->form = read->type->kind == TYPE_INT ? READS_INT : tw_type_size(read->type) == 8 ? READS_LONG : COMPUTES;
    return extent;
}

static bool evaluate(const c_expr *e, const char *args, uint64_t *bits)
{
    size_t offset;
    if (e->is_constant) {
        *bits = e->bits;
        return true;
    }
    if (locate_read(e, &offset)) {
        *bits = tw_constant_read(e->type, args + offset);
        return true;
    }
    if (!evaluate(e->operands[0], args, bits))
        return false;
    switch (e->kind) {
    case EXPR_AND: return !*bits || evaluate(e->operands[1], args, bits);
    case EXPR_OR: return *bits || evaluate(e->operands[1], args, bits);
    case EXPR_CHOICE: return evaluate(e->operands[*bits ? 1 : 2], args, bits);
    default: break;
    }
    uint64_t operands[3] = {*bits};
    for (uint32_t i = 1; i < e->count; i++)
        if (!evaluate(e->operands[i], args, &operands[i]))
            return false;
    return tw_constant_apply(e, operands, bits);
}

static bool compute(const tw_extent *extent, const void *args, int64_t *value)
{
    fenv_t callers;
    bool uses_floats = extent->uses_floats;
    if (uses_floats) {
        fegetenv(&callers);
        fesetenv(FE_DFL_ENV);
    }
    uint64_t bits = 0;
    bool defined = evaluate(extent->value, args, &bits);
    if (uses_floats)
        fesetenv(&callers);
    *value = (int64_t)bits;
    return defined;
}

bool tw_extent_value(const tw_extent *extent, const void *args, int64_t *value)
{
    int32_t narrow;
    switch (extent->form) {
    case READS_INT:
        memcpy(&narrow, (const char *)args + extent->offset, sizeof narrow);
        *value = narrow;
        return true;
    case READS_LONG: memcpy(value, (const char *)args + extent->offset, sizeof *value); return true;
    default: return compute(extent, args, value);
    }
}

uint32_t tw_extent_params(const tw_extent *extent)
{
    return extent->params;
}

void tw_group_sizes(tw_context *context, const c_function *kernel, const void *args, uint32_t sizes[3])
{
    long long given[3], items = 1;
    for (int d = 0; d < 3; d++) {
        const tw_extent *extent = kernel->group[d];
        int64_t size = 1;
        if (extent && (args || !extent->params) && !compute(extent, args, &size))
            tw_raise_at(context, kernel->group_where, "the size of this group divides by zero");
        if (size < 1)
            tw_raise_at(context, kernel->group_where, "the size of a group must be positive, and this is %lld",
                        (long long)size);
        given[d] = size;
        items *= size > TW_ABI_MAX_GROUP_ITEMS ? TW_ABI_MAX_GROUP_ITEMS + 1 : size;
        sizes[d] = (uint32_t)size;
    }
    if (items > TW_ABI_MAX_GROUP_ITEMS)
        tw_raise_at(context, kernel->group_where, "a group of %lld x %lld x %lld items is too large: the limit is %d",
                    given[0], given[1], given[2], TW_ABI_MAX_GROUP_ITEMS);
}
