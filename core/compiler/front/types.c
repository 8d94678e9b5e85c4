// Making, measuring, comparing and naming types.
#include "compiler/front/syntax.h"

#include <inttypes.h>

static const struct {
    c_type type;
    const char *name;
    uint8_t size;
    bool is_unsigned;
    ir_cell cell;
} basics[] = {
#define BASIC(KIND, name, size, is_unsigned, CELL) [KIND] = {{.kind = (KIND)}, name, size, is_unsigned, IR_CELL_##CELL}
    BASIC(TYPE_VOID, "void", 1, false, U8),
    BASIC(TYPE_BOOL, "bool", 1, true, U8),
    BASIC(TYPE_CHAR, "char", 1, false, I8),
    BASIC(TYPE_SCHAR, "signed char", 1, false, I8),
    BASIC(TYPE_UCHAR, "unsigned char", 1, true, U8),
    BASIC(TYPE_SHORT, "short", 2, false, I16),
    BASIC(TYPE_USHORT, "unsigned short", 2, true, U16),
    BASIC(TYPE_INT, "int", 4, false, I32),
    BASIC(TYPE_UINT, "unsigned int", 4, true, I32),
    BASIC(TYPE_LONG, "long", 8, false, I64),
    BASIC(TYPE_ULONG, "unsigned long", 8, true, I64),
    BASIC(TYPE_LLONG, "long long", 8, false, I64),
    BASIC(TYPE_ULLONG, "unsigned long long", 8, true, I64),
    BASIC(TYPE_FLOAT, "float", 4, false, F32),
    BASIC(TYPE_DOUBLE, "double", 8, false, F64),
    BASIC(TYPE_POINTER, NULL, POINTER_SIZE, true, I64),
    BASIC(TYPE_FUNCTION, NULL, 1, false, U8),
#undef BASIC
};

const c_type *tw_type_basic(c_type_kind kind)
{
    return &basics[kind].type;
}

c_type *tw_type_derive(tw_arena *arena, c_type_kind kind, const c_type *base)
{
    c_type *type = TW_NEW(arena, c_type);
    uint32_t depth = base->record ? base->record->depth : base->depth;
    *type = (c_type){.kind = kind, .depth = depth + 1, .base = base, .count = UNKNOWN_COUNT};
    return type;
}

const c_type *tw_type_array(tw_arena *arena, const c_type *element, int64_t count)
{
    c_type *type = tw_type_derive(arena, TYPE_ARRAY, element);
    type->count = count;
    return type;
}

const c_type *tw_type_qualify(tw_arena *arena, const c_type *type, unsigned qualifiers)
{
    if (tw_type_qualifiers(type) == qualifiers)
        return type;
    if (type->kind <= TYPE_DOUBLE && !qualifiers && !type->record && !type->align)
        return tw_type_basic(type->kind);
    c_type *copy = TW_NEW(arena, c_type);
    *copy = *type;
    if (type->kind == TYPE_ARRAY)
        copy->base = tw_type_qualify(arena, type->base, qualifiers);
    else
        copy->qualifiers = (uint8_t)qualifiers;
    return copy;
}

unsigned tw_type_qualifiers(const c_type *type)
{
    return tw_type_element(type)->qualifiers;
}

int64_t tw_type_size(const c_type *type)
{
    int64_t count = 1;
    for (; type->kind == TYPE_ARRAY; type = type->base)
        count *= type->count == UNKNOWN_COUNT ? 0 : type->count;
    return count * (type->kind == TYPE_RECORD ? type->record->size : basics[type->kind].size);
}

uint32_t tw_type_align(const c_type *type)
{
    while (type->kind == TYPE_ARRAY && !type->align)
        type = type->base;
    if (type->align)
        return type->align;
    return type->kind == TYPE_RECORD ? type->record->align : basics[type->kind].size;
}

const c_type *tw_type_element(const c_type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type;
}

uint32_t tw_type_rank(const c_type *type)
{
    uint32_t rank = 0;
    for (; type->kind == TYPE_ARRAY; type = type->base)
        rank++;
    return rank;
}

bool tw_type_is_complete(const c_type *type)
{
    switch (type->kind) {
    case TYPE_VOID:
    case TYPE_FUNCTION: return false;
    case TYPE_ARRAY: return type->count != UNKNOWN_COUNT || type->length;
    case TYPE_RECORD: return type->record->is_complete;
    default: return true;
    }
}

bool tw_type_has_variable_size(const c_type *type)
{
    while (type->kind == TYPE_ARRAY && !type->length)
        type = type->base;
    return type->length;
}

bool tw_type_is_variably_modified(const c_type *type)
{
    while (type->base && !type->length)
        type = type->base;
    return type->length;
}

bool tw_type_holds_pointers(const c_type *type)
{
    type = tw_type_element(type);
    return type->kind == TYPE_POINTER || (type->kind == TYPE_RECORD && type->record->holds_pointers);
}

bool tw_type_is_unsigned(const c_type *type)
{
    return basics[type->kind].is_unsigned;
}

static bool prototypes_match(const c_prototype *a, const c_prototype *b)
{
    if (a->is_open || b->is_open)
        return true;
    if (a->params.count != b->params.count || a->is_variadic != b->is_variadic)
        return false;
    for (size_t i = 0; i < a->params.count; i++)
        if (!tw_type_matches(a->params.items[i]->type, b->params.items[i]->type))
            return false;
    return true;
}

bool tw_type_matches(const c_type *a, const c_type *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_POINTER:
        return tw_type_qualifiers(a->base) == tw_type_qualifiers(b->base) && tw_type_matches(a->base, b->base) &&
               tw_type_align(a->base) == tw_type_align(b->base);
    case TYPE_ARRAY:
        return (a->count == b->count || a->count == UNKNOWN_COUNT || b->count == UNKNOWN_COUNT) &&
               tw_type_matches(a->base, b->base);
    case TYPE_FUNCTION: return tw_type_matches(a->base, b->base) && prototypes_match(a->prototype, b->prototype);
    default: return a->record == b->record || !a->record || !b->record; // an enum matches its integer type
    }
}

ir_type tw_type_in_ir(const c_type *type)
{
    return type->kind == TYPE_BOOL ? IR_BOOL : tw_ir_cell_type(tw_type_cell(type));
}

ir_cell tw_type_cell(const c_type *type)
{
    return basics[type->kind].cell;
}

static const char *base_name(const c_type *type)
{
    static const char *const unnamed[] = {"unnamed struct", "unnamed union", "unnamed enum"};
    if (!type->record)
        return basics[type->kind].name;
    return type->record->name ? type->record->name : unnamed[type->record->kind];
}

const char *tw_type_name(tw_arena *arena, const c_type *type)
{
    const char *declarator = "";
    for (; type->kind >= TYPE_POINTER && type->kind != TYPE_RECORD; type = type->base) {
        if (type->kind == TYPE_POINTER) {
            declarator = tw_arena_format(arena, "*%s%s", is_const(type) ? "const " : "", declarator);
            continue;
        }
        if (declarator[0] == '*')
            declarator = tw_arena_format(arena, "(%s)", declarator);
        if (type->kind == TYPE_FUNCTION)
            declarator = tw_arena_format(arena, "%s()", declarator);
        else if (type->count != UNKNOWN_COUNT)
            declarator = tw_arena_format(arena, "%s[%" PRId64 "]", declarator, type->count);
        else
            declarator = tw_arena_format(arena, "%s[%s]", declarator, type->length ? "*" : "");
    }
    const char *gap = declarator[0] && declarator[0] != '[' ? " " : "";
    return tw_arena_format(arena, "%s%s%s%s", is_const(type) ? "const " : "", base_name(type), gap, declarator);
}
