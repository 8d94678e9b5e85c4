// Where variables live, and their first values. A scalar whose address is never taken is IR variables, or just a value
// if it never changes; anything else is an object.
#include "compiler/front/lower/lower.h"

enum {
    MIN_OBJECT_ALIGN = 8, // so that whether a cast is aligned does not depend on where a backend puts the object
    LARGE_OBJECT = 1024,  // a helper's local of this size is one object for all calls, so that they do not add up
    FEW_ENTRIES = 64,     // an initialiser with more is copied from a table, if it is constant
};

// ---- Lengths ----

static const c_expr *first_value(const c_variable *variable)
{
    return variable->initializer->entries.items[0].value;
}

ir_inst *tw_lower_count(lowerer *l, const c_type *array)
{
    const c_variable *length = array->length;
    if (!length)
        return long_const(l, array->count == UNKNOWN_COUNT ? 0 : array->count);
    if (length->owner && l->frame->locals[length->slot].kind == HOME_VALUE)
        return l->frame->locals[length->slot].value.number;
    return tw_lower_value(l, first_value(length)).number;
}

void tw_lower_lengths(lowerer *l, const c_variable *owner)
{
    for (const c_type *type = owner->type; type; type = type->base)
        if (type->length && type->length->owner == owner)
            l->frame->locals[type->length->slot] =
                (c_home){HOME_VALUE, .value = tw_lower_value(l, first_value(type->length))};
}

// The type of an object, with its lengths as they come out for this kernel.
static const c_type *fix_lengths(lowerer *l, const c_variable *variable, const c_type *type)
{
    if (!tw_type_has_variable_size(type))
        return type;
    const ir_inst *length = tw_lower_count(l, type);
    const c_type *element = fix_lengths(l, variable, type->base);
    if (tw_ir_ended(l->b)) // a specialised value may have returned already, for having no use for the array
        return tw_type_array(l->scratch, element, 1);
    tw_lower_locate(l, type->length ? type->length->where : variable->where);
    if (length->op != IR_CONST)
        REFUSE(l, "the length of '%s' must be constant, or depend only on TW_SPECIALIZED parameters", variable->name);
    int64_t count = ir_const_value(length);
    if (count <= 0)
        REFUSE(l, "the length of '%s' must be positive, and is %lld", variable->name, (long long)count);
    if (count > SYNTAX_MAX_SIZE / tw_type_size(element))
        REFUSE(l, "'%s' is too large: the limit is %d bytes", variable->name, SYNTAX_MAX_SIZE);
    return tw_type_array(l->scratch, element, count);
}

// ---- Homes ----

static c_home in_object(lowerer *l, tw_object object, const c_type *type, bool writable)
{
    object.size = (size_t)tw_type_size(type);
    if (object.align < tw_type_align(type))
        object.align = tw_type_align(type);
    if (object.align < MIN_OBJECT_ALIGN)
        object.align = MIN_OBJECT_ALIGN;
    if (tw_type_holds_pointers(type)) {
        int64_t size = tw_shadow_size(l, tw_type_size(type));
        if (size > SYNTAX_MAX_SIZE)
            REFUSE(l, "'%s' holds too many pointers", object.name);
        object.shadow = tw_ir_add_object(l->function, (tw_object){.space = TW_SPACE_PRIVATE,
                                                                  .name = object.name,
                                                                  .size = (size_t)size,
                                                                  .align = MIN_OBJECT_ALIGN});
    }
    c_pointer *p = tw_pointer_to_object(l, tw_ir_add_object(l->function, object), 0, type);
    p->parts[PART_WRITABLE] = bool_const(l, writable);
    // Where a program may read any of its slots, all must hold something.
    if (object.shadow)
        tw_shadow_transfer(l, tw_place_of_object(l, p->parts[PART_OBJECT], type), NULL, p->parts[PART_STRIDE]);
    return (c_home){HOME_MEMORY, .value.pointer = p};
}

static c_home in_variables(lowerer *l, const c_type *type, const char *name)
{
    c_home home = {HOME_VARIABLES, .first = (uint32_t)l->function->variables.count};
    if (type->kind != TYPE_POINTER) {
        tw_ir_add_variable(l->function, (ir_variable){.type = tw_type_in_ir(type), .name = name});
        return home;
    }
    for (uint32_t part = 0; part < part_count(tw_type_rank(type->base)); part++)
        tw_ir_add_variable(l->function,
                           (ir_variable){.type = part_type(part), .name = part == PART_INDEX ? name : NULL});
    return home;
}

// The home that a declaration has been given for this type, or else an empty one to fill.
static c_home *home_with_shape(lowerer *l, uint32_t slot, const c_type *type)
{
    c_home *home = &l->statics[slot];
    for (; home->kind != HOME_NONE; home = home->sibling) {
        if (tw_type_matches(home->shape, type))
            return home;
        tw_lower_spend(l, 1);
    }
    home->shape = type;
    home->sibling = TW_NEW(l->scratch, c_home);
    return home;
}

static void give_object(lowerer *l, c_home *home, const c_variable *variable, tw_space space)
{
    tw_object object = {.space = space, .name = variable->name, .align = variable->min_align};
    home->value = in_object(l, object, home->shape, true).value;
    home->kind = HOME_MEMORY;
}

static c_home new_home(lowerer *l, const c_variable *variable, const c_type *type)
{
    if (is_scalar(type) && !variable->addresses)
        return in_variables(l, type, variable->name);
    bool is_reused = variable->object_slot && tw_type_size(type) >= LARGE_OBJECT && !tw_type_holds_pointers(type);
    c_home *home = is_reused ? home_with_shape(l, variable->object_slot, type) : &(c_home){.shape = type};
    if (home->kind == HOME_NONE)
        give_object(l, home, variable, TW_SPACE_PRIVATE);
    return *home;
}

c_home *tw_lower_temporary(lowerer *l, const c_type *type)
{
    static const c_variable scalar = {.name = NULL}, record = {.name = "temporary"};
    c_home *home = TW_NEW(l->scratch, c_home);
    *home = new_home(l, is_scalar(type) ? &scalar : &record, type);
    return home;
}

c_place *tw_home_place(lowerer *l, c_home *home, const c_type *type)
{
    if (home->kind == HOME_MEMORY)
        return tw_place_through(l, home->value.pointer, type);
    c_place *place = TW_NEW(l->scratch, c_place);
    *place = (c_place){.type = type, .variable = home};
    return place;
}

// For the first value, which even a read-only variable takes.
static c_place *whole_object(lowerer *l, const c_home *home, const c_type *type)
{
    c_place *place = tw_place_of_object(l, home->value.pointer->parts[PART_OBJECT], type);
    place->offset = home->value.pointer->parts[PART_BASE];
    return place;
}

c_value tw_home_read(lowerer *l, const c_home *home, const c_type *type)
{
    if (home->kind == HOME_MEMORY)
        return tw_place_read(l, whole_object(l, home, type));
    if (home->kind == HOME_VALUE)
        return home->value;
    if (type->kind != TYPE_POINTER)
        return (c_value){.number = tw_ir_get(l->b, home->first)};
    c_pointer *p = tw_pointer_new(l, type->base);
    for (uint32_t part = 0; part < part_count(p->rank); part++)
        if (tw_lower_part_varies(l, p->rank, part))
            p->parts[part] = tw_ir_get(l->b, home->first + part);
    return (c_value){.pointer = p};
}

// Calls are inlined, so a helper's variables take its name as a prefix, which keeps them apart from the kernel's.
static void show(lowerer *l, const char *name, const c_type *type, c_value value)
{
    if (!l->for_debugger || !name || type->kind == TYPE_POINTER)
        return;
    const c_function *function = l->frame->function;
    if (&function->signature != l->function->kernel.signature)
        name = tw_arena_format(l->context->arena, "%s_%s", function->name, name);
    tw_ir_emit(
        l->b,
        &(ir_inst){
            .op = IR_SHOW, .imm = !tw_type_is_unsigned(type), .arg_count = 1, .args = &value.number, .name = name});
}

void tw_home_write(lowerer *l, const c_home *home, const c_type *type, c_value value)
{
    if (home->kind == HOME_MEMORY) {
        tw_place_write(l, whole_object(l, home, type), value);
    } else if (type->kind != TYPE_POINTER) {
        tw_ir_set(l->b, home->first, value.number);
        show(l, l->function->variables.items[home->first].name, type, value);
    } else {
        for (uint32_t part = 0; part < part_count(value.pointer->rank); part++)
            if (tw_lower_part_varies(l, value.pointer->rank, part))
                tw_ir_set(l->b, home->first + part, value.pointer->parts[part]);
    }
}

c_value tw_lower_zero_value(lowerer *l, const c_type *type)
{
    if (type->kind == TYPE_POINTER)
        return (c_value){.pointer = tw_pointer_new(l, type->base)};
    return (c_value){.number = tw_ir_const(l->b, tw_type_in_ir(type), 0)};
}

void tw_home_clear(lowerer *l, const c_home *home, const c_type *type)
{
    if (is_scalar(type))
        tw_home_write(l, home, type, tw_lower_zero_value(l, type));
    else
        tw_lower_zero(l, whole_object(l, home, type));
}

// ---- Initialisers ----

static c_home *table_home(lowerer *l, const c_variable *variable)
{
    const c_initializer *initializer = variable->initializer;
    c_home *home = &l->statics[initializer ? initializer->table : variable->slot];
    if (home->kind == HOME_NONE) {
        size_t size = (size_t)tw_type_size(variable->type);
        const void *data = initializer ? initializer->image : tw_arena_alloc(l->context->arena, size, 1);
        tw_object table = {.space = TW_SPACE_TABLE, .name = variable->name, .align = variable->min_align, .data = data};
        *home = in_object(l, table, variable->type, false);
    }
    return home;
}

static void store_entry(lowerer *l, const c_place *whole, const c_entry *entry)
{
    c_place *part = tw_place_within(l, whole, entry->offset, entry->type);
    part->bit_field = entry->bit_field;
    if (!entry->value) {
        tw_lower_zero(l, part);
    } else if (entry->type->kind == TYPE_ARRAY) {
        const c_type *string = entry->value->type;
        part->type = string->count < entry->type->count ? string : entry->type;
        tw_lower_copy(l, part, whole_object(l, table_home(l, entry->value->variable), part->type));
    } else {
        tw_place_write(l, part, tw_lower_value(l, entry->value));
    }
}

static void initialize(lowerer *l, const c_home *home, const c_variable *variable)
{
    const c_initializer *initializer = variable->initializer;
    const c_type *type = variable->type;
    if (is_scalar(type)) {
        c_value value = tw_lower_value(l, first_value(variable));
        tw_lower_locate(l, variable->where);
        tw_home_write(l, home, type, value);
        return;
    }
    c_place *whole = whole_object(l, home, type);
    if (initializer->image && initializer->entries.count > FEW_ENTRIES) {
        tw_lower_copy(l, whole, whole_object(l, table_home(l, variable), type));
        return;
    }
    if (initializer->is_partial)
        tw_lower_zero(l, whole);
    for (size_t i = 0; i < initializer->entries.count; i++)
        store_entry(l, whole, &initializer->entries.items[i]);
}

// ---- Statics and group memory ----

// A table cannot hold pointers, so each item makes its own copy of one that does.
static void build_pointer_table(lowerer *l, c_home *home, const c_variable *variable)
{
    ir_region *region = l->b->region;
    l->b->region = l->prologue;
    tw_object object = {.space = TW_SPACE_PRIVATE, .name = variable->name, .align = variable->min_align};
    *home = in_object(l, object, variable->type, false);
    tw_home_clear(l, home, variable->type);
    if (variable->initializer)
        initialize(l, home, variable);
    l->b->region = region;
}

// One object serves every call of the function that declares it, as in CUDA, unless they give it different shapes.
static c_home *shared_home(lowerer *l, const c_variable *variable)
{
    const c_type *type = fix_lengths(l, variable, variable->type);
    c_home *home = home_with_shape(l, variable->slot, type);
    if (home->kind != HOME_NONE)
        return home;
    give_object(l, home, variable, TW_SPACE_SHARED);
    if (type->kind == TYPE_ARRAY)
        return home;

    ir_region *region = l->b->region;
    l->b->region = l->prologue;
    tw_ir_open_if(l->b, op_const(l, IR_EQ, tw_ir_leaf(l->b, IR_LOCAL_INDEX, 0), 0));
    tw_home_clear(l, home, type);
    tw_ir_close(l->b);
    l->clears_shared = true;
    l->b->region = region;
    return home;
}

c_home *tw_lower_home(lowerer *l, const c_variable *variable)
{
    if (variable->storage == STORAGE_SHARED)
        return shared_home(l, variable);
    if (variable->storage == STORAGE_STATIC && !tw_type_holds_pointers(variable->type))
        return table_home(l, variable);
    c_home *home = variable->storage == STORAGE_LOCAL ? &l->frame->locals[variable->slot] : &l->statics[variable->slot];
    if (home->kind == HOME_NONE && variable->storage == STORAGE_STATIC)
        build_pointer_table(l, home, variable);
    if (home->kind == HOME_NONE)
        REFUSE(l, "'%s' is used before it has a value", variable->name);
    return home;
}

// ---- Declarations ----

bool tw_lower_is_read_only(const lowerer *l, const c_variable *variable)
{
    return !variable->is_assigned && !variable->is_skipped && !variable->needs_zero &&
           (!variable->addresses || (variable->const_addresses >= variable->addresses && !l->syntax->drops_const));
}

c_home tw_lower_bind(lowerer *l, const c_variable *variable, c_value value)
{
    const c_type *type = variable->type;
    // Other numbers keep a variable, which gives them the user's name in printed IR.
    if (is_scalar(type) && !variable->addresses && tw_lower_is_read_only(l, variable) &&
        (type->kind == TYPE_POINTER || ir_is(value.number, IR_LEAF))) {
        show(l, variable->name, type, value);
        return (c_home){HOME_VALUE, .value = value};
    }
    c_home home = new_home(l, variable, type);
    tw_home_write(l, &home, type, value);
    return home;
}

// What a variable holds before it is written: zero, but in an array only its pointers are sure to be.
static void set_default(lowerer *l, const c_home *home, const c_type *type)
{
    if (type->kind == TYPE_ARRAY)
        tw_lower_null_pointers(l, whole_object(l, home, type));
    else
        tw_home_clear(l, home, type);
}

void tw_lower_declare_early(lowerer *l, const c_variable *variable)
{
    if (variable->storage != STORAGE_LOCAL)
        return;
    c_home *home = &l->frame->locals[variable->slot];
    *home = new_home(l, variable, variable->type);
    set_default(l, home, variable->type);
}

void tw_lower_declare(lowerer *l, const c_variable *variable)
{
    tw_lower_lengths(l, variable);
    if (variable->storage == STORAGE_SHARED)
        shared_home(l, variable);
    if (variable->storage != STORAGE_LOCAL)
        return;
    c_home *home = &l->frame->locals[variable->slot];
    const c_initializer *initializer = variable->initializer;
    if (initializer && initializer->image && tw_lower_is_read_only(l, variable)) {
        *home = *table_home(l, variable);
        return;
    }
    if (initializer && is_scalar(variable->type) && !variable->is_skipped && !variable->needs_zero) {
        c_value value = tw_lower_value(l, first_value(variable));
        tw_lower_locate(l, variable->where);
        *home = tw_lower_bind(l, variable, value);
        return;
    }
    const c_type *type = fix_lengths(l, variable, variable->type);
    if (!variable->is_skipped)
        *home = new_home(l, variable, type);
    if (variable->needs_zero || !initializer)
        set_default(l, home, type);
    if (initializer)
        initialize(l, home, variable);
}
