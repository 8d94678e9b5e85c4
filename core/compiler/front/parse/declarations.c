// Declarations of variables, types and functions, and the definitions of functions.
#include "compiler/front/parse/parser.h"

// _Static_assert ( constant [, string] ) ;
bool tw_parse_static_assert(parser *p)
{
    if (!take(p, "_Static_assert"))
        return false;
    tw_location where = p->previous->where;
    tw_parse_expect(p, "(");
    bool holds = tw_parse_number(p, "a static assertion") != 0;
    const char *message = "";
    if (take(p, ",")) {
        if (p->token->kind != TOKEN_STRING)
            tw_parse_expected(p, "a string");
        message = tw_arena_format(p->scratch, ": %s", tw_parse_primary(p)->variable->initializer->image);
    }
    tw_parse_expect(p, ")");
    tw_parse_expect(p, ";");
    if (!holds)
        REFUSE(p, where, "static assertion failed%s", message);
    return true;
}

// ---- Variables and typedefs ----

// Makes a declaration evaluate those lengths in its type that no earlier one does.
static void own_lengths(parser *p, const c_variable *owner)
{
    for (const c_type *type = owner->type; type; type = type->base) {
        if (!type->length)
            continue;
        if (!p->function || owner->storage == STORAGE_STATIC)
            REFUSE(p, type->length->where, "the length of this array must be a constant");
        if (!type->length->owner) {
            type->length->owner = owner;
            type->length->slot = p->function->local_count++;
        }
    }
}

c_variable *tw_parse_new_variable(parser *p, const char *name, tw_location where, const c_type *type, c_storage storage)
{
    c_variable *variable = TW_NEW(p->arena, c_variable);
    *variable = (c_variable){.name = name, .where = where, .type = type, .storage = storage};
    if (storage == STORAGE_LOCAL)
        variable->slot = p->function->local_count++;
    else if (storage != STORAGE_TYPE)
        variable->slot = p->syntax->static_count++;
    own_lengths(p, variable);
    return variable;
}

static void append_declaration(parser *p, c_stmt *block, c_variable *variable, const tw_token *start)
{
    if (!block)
        return;
    c_stmt *s = tw_stmt_new(p, STMT_DECLARE, start);
    s->where = variable->where;
    s->variable = variable;
    TW_PUSH(p->arena, block->children, s);
}

static void declare_typedef(parser *p, c_stmt *block, const c_declarator *d)
{
    const c_type *type = d->type;
    if (type->record && !type->record->name)
        type->record->name = d->name;
    if (d->attributes.align) {
        if (d->attributes.align < POINTER_SIZE && tw_type_holds_pointers(type))
            REFUSE(p, d->where, "a type that holds a pointer cannot be aligned to less than %d", POINTER_SIZE);
        c_type *aligned = tw_arena_copy(p->arena, type, sizeof *type);
        aligned->align = d->attributes.align;
        type = aligned;
    }
    const c_binding *earlier = tw_parse_in_scope(p, &tw_parse_symbol(p, d->name)->ordinary);
    if (earlier && earlier->kind == BINDING_TYPE && tw_type_matches(earlier->type, type))
        return;
    tw_parse_bind(p, d->name, (c_binding){BINDING_TYPE, d->where, .type = type});
    if (tw_type_is_variably_modified(type))
        append_declaration(p, block, tw_parse_new_variable(p, d->name, d->where, type, STORAGE_TYPE), p->previous);
}

void tw_parse_require_const(parser *p, const char *name, const c_type *type, tw_location where)
{
    if (!is_const(type))
        REFUSE(p, where, "'%s' is a mutable static, which kernels cannot have; make it const%s, or pass a buffer", name,
               tw_type_element(type)->kind == TYPE_POINTER ? " (after the '*')" : "");
}

static c_storage storage_of(parser *p, const c_specifiers *s, const c_declarator *d)
{
    if (s->shared) {
        if (tw_type_holds_pointers(d->type))
            REFUSE(p, d->where, "group memory cannot hold a pointer; keep an index in '%s' instead", d->name);
        if (s->storage == KEYWORD_EXTERN)
            REFUSE(p, d->where, "group memory cannot be extern; size '%s' by a TW_SPECIALIZED parameter", d->name);
        if (at(p, "="))
            REFUSE(p, p->token->where, "group memory takes no initialiser; store to '%s' and call tw_barrier()",
                   d->name);
        return STORAGE_SHARED;
    }
    if (p->function && (!s->storage || s->storage == KEYWORD_AUTO))
        return STORAGE_LOCAL;
    // A header that is shared with the host may declare the host's variables, so long as nothing here uses them.
    if (s->storage != KEYWORD_EXTERN || at(p, "="))
        tw_parse_require_const(p, d->name, d->type, d->where);
    return STORAGE_STATIC;
}

// The static that a declaration declares again, or NULL.
static c_variable *earlier_static(parser *p, const c_specifiers *s, const c_declarator *d)
{
    const c_binding *earlier = tw_parse_symbol(p, d->name)->ordinary;
    while (earlier && earlier->scope)
        earlier = earlier->hidden;
    if (!earlier || earlier->kind != BINDING_VARIABLE || earlier->variable->storage != STORAGE_STATIC ||
        (p->scope && s->storage != KEYWORD_EXTERN))
        return NULL;
    c_variable *variable = earlier->variable;
    if (!tw_type_matches(variable->type, d->type) || is_const(variable->type) != is_const(d->type) ||
        tw_type_is_variably_modified(d->type) || (variable->initializer && at(p, "=")))
        tw_parse_refuse_again(p, d->name, d->where, earlier->where);
    if (!tw_type_is_complete(variable->type))
        variable->type = d->type;
    variable->is_extern &= s->storage == KEYWORD_EXTERN;
    return variable;
}

// Whether the lengths are fixed is known only once the whole function, and its callers, have been seen.
static void note_lengths(parser *p, const c_type *type)
{
    for (; type->kind == TYPE_ARRAY; type = type->base)
        if (type->length)
            TW_PUSH(p->arena, p->function->lengths, type->length->initializer->entries.items[0].value);
}

static void declare_variable(parser *p, c_stmt *block, const c_specifiers *s, const c_declarator *d)
{
    const tw_token *start = p->previous;
    c_storage storage = storage_of(p, s, d);
    c_variable *variable = storage == STORAGE_STATIC ? earlier_static(p, s, d) : NULL;
    bool is_new = !variable;
    if (is_new) {
        variable = tw_parse_new_variable(p, d->name, d->where, d->type, storage);
        variable->is_extern = s->storage == KEYWORD_EXTERN;
    }
    if (is_new || p->scope)
        tw_parse_bind(p, d->name, (c_binding){BINDING_VARIABLE, d->where, .variable = variable});
    if (d->attributes.align > variable->min_align)
        variable->min_align = d->attributes.align;
    if (take(p, "=")) {
        tw_parse_initializer(p, variable);
        variable->is_extern = false;
    }
    if (is_new && variable->is_extern)
        TW_PUSH(p->scratch, p->externs, variable);
    if (!variable->is_extern)
        tw_parse_require_complete(p, variable->type, d->where);
    if (tw_type_size(variable->type) > SYNTAX_MAX_SIZE)
        REFUSE(p, d->where, "'%s' is too large: the limit is %d bytes", d->name, SYNTAX_MAX_SIZE);
    if (storage == STORAGE_STATIC) {
        if (!variable->initializer)
            tw_parse_count_table(p, variable);
        return;
    }
    if (storage == STORAGE_SHARED)
        tw_parse_note_group_use(p, "TW_SHARED", s->shared->where);
    else if (!is_scalar(variable->type))
        variable->object_slot = p->syntax->static_count++;
    note_lengths(p, variable->type);
    append_declaration(p, block, variable, start);
}

// ---- Functions ----

static c_function *declare_function(parser *p, const c_specifiers *s, const c_declarator *d)
{
    c_symbol *symbol = tw_parse_symbol(p, d->name);
    c_function *function = symbol->function;
    bool agrees = function && tw_type_matches(function->type, d->type);
    // The user's own function takes over from one of Twill's, while a repeated prototype leaves that in place.
    if (function && function->where.source->built_in && (!agrees || at(p, "{") || s->storage == KEYWORD_STATIC)) {
        if (!d->where.source->built_in)
            function = NULL;
    } else if (function && (!agrees || (function->body && at(p, "{")))) {
        REFUSE(p, d->where, "'%s' is already %s, at %s:%u", d->name, agrees ? "defined" : "declared with another type",
               function->where.source->name, function->where.line);
    }
    if (!function) {
        function = symbol->function = TW_NEW(p->arena, c_function);
        *function = (c_function){.name = d->name, .where = d->where, .type = d->type};
    }
    if (function->type->prototype->is_open && !function->body)
        function->type = d->type;
    if (d->where.source->built_in && !function->body)
        function->where = d->where;
    function->is_kernel |= s->kernel != NULL;
    if (s->group && !function->body)
        function->group_where = s->group->where;
    const c_binding *earlier = tw_parse_in_scope(p, &symbol->ordinary);
    if (!earlier || earlier->kind != BINDING_FUNCTION || earlier->function != function)
        tw_parse_bind(p, d->name, (c_binding){BINDING_FUNCTION, d->where, .function = function});
    return function;
}

static void bind_parameters(parser *p, c_function *function)
{
    const c_prototype *prototype = function->type->prototype;
    function->local_count = (uint32_t)prototype->params.count;
    for (uint32_t i = 0; i < prototype->params.count; i++) {
        c_variable *param = prototype->params.items[i];
        if (!param->name)
            REFUSE(p, param->where, "this parameter needs a name");
        tw_parse_require_complete(p, param->type, param->where);
        param->slot = i;
        own_lengths(p, param);
        tw_parse_bind(p, param->name, (c_binding){BINDING_VARIABLE, param->where, .variable = param});
    }
}

static void define_function(parser *p, c_function *function, const c_specifiers *s, const c_declarator *d)
{
    if (p->scope)
        REFUSE(p, d->where, "a function cannot be defined inside another");
    if (s->type->kind == TYPE_FUNCTION)
        REFUSE(p, d->where, "a function's definition must list its parameters");
    if (d->type->prototype->is_variadic)
        REFUSE(p, d->where, "'%s' is variadic, which kernels and their helpers cannot be", d->name);
    if (d->type->prototype->is_open && function->type->prototype->params.count)
        tw_parse_refuse_again(p, d->name, d->where, function->where);
    if (d->type->base->kind != TYPE_VOID)
        tw_parse_require_complete(p, d->type->base, d->where);
    if (s->group && !function->is_kernel)
        REFUSE(p, s->group->where, "TW_GROUP belongs after TW_KERNEL");
    if (!s->group && function->group_where.source)
        REFUSE(p, d->where, "'%s' is declared with TW_GROUP, so its definition needs it too", d->name);
    function->type = d->type;
    function->where = d->where;
    p->function = function;
    tw_parse_open_scope(p);
    bind_parameters(p, function);
    if (function->is_kernel)
        tw_parse_kernel_signature(p, function, s->group);
    function->body = tw_parse_block(p);
    tw_parse_finish_labels(p);
    tw_parse_close_scope(p);
    p->function = NULL;
    TW_PUSH(p->scratch, p->functions, function);
}

// ---- Declarations ----

static void check_specifiers(parser *p, const c_specifiers *s, const c_declarator *d)
{
    bool is_typedef = s->storage == KEYWORD_TYPEDEF, is_function = d->type->kind == TYPE_FUNCTION;
    if (!d->name)
        tw_parse_expected(p, "a name");
    if (s->specialized)
        REFUSE(p, s->specialized->where, "TW_SPECIALIZED applies only to a kernel's parameters");
    if ((s->kernel || s->group) && (!is_function || is_typedef))
        REFUSE(p, d->where, "TW_KERNEL and TW_GROUP apply only to functions");
    if (s->shared && (is_function || is_typedef))
        REFUSE(p, s->shared->where, "TW_SHARED applies only to variables");
}

// declaration: specifiers [declarator [= initializer] {, declarator [= initializer]}] ;
//            | specifiers declarator block
void tw_parse_declaration(parser *p, c_stmt *block)
{
    c_specifiers s = tw_parse_specifiers(p);
    if (take(p, ";"))
        return;
    do {
        c_declarator d = tw_parse_declarator(p, &s);
        check_specifiers(p, &s, &d);
        if (s.storage == KEYWORD_TYPEDEF) {
            declare_typedef(p, block, &d);
        } else if (d.type->kind != TYPE_FUNCTION) {
            declare_variable(p, block, &s, &d);
        } else {
            c_function *function = declare_function(p, &s, &d);
            if (at(p, "{")) {
                define_function(p, function, &s, &d);
                return;
            }
        }
    } while (take(p, ","));
    tw_parse_expect(p, ";");
}
