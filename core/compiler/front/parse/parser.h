// What the files of the parser share. It descends recursively, and checks types as it builds the tree.
#pragma once

#include "compiler/front/syntax.h"

#include <string.h>

typedef enum {
    KEYWORD_NONE,
    KEYWORD_OTHER, // one that cannot begin a declaration
    // Counted, to tell which basic type they spell.
    KEYWORD_VOID,
    KEYWORD_BOOL,
    KEYWORD_CHAR,
    KEYWORD_SHORT,
    KEYWORD_INT,
    KEYWORD_LONG,
    KEYWORD_FLOAT,
    KEYWORD_DOUBLE,
    KEYWORD_SIGNED,
    KEYWORD_UNSIGNED,

    KEYWORD_STRUCT,
    KEYWORD_UNION,
    KEYWORD_ENUM,
    KEYWORD_TYPEOF,
    KEYWORD_CONST,
    KEYWORD_VOLATILE,
    KEYWORD_RESTRICT,
    KEYWORD_ATTRIBUTE,
    KEYWORD_ALIGNAS,
    KEYWORD_TYPEDEF,
    KEYWORD_EXTERN,
    KEYWORD_STATIC,
    KEYWORD_AUTO, // `register` too
    KEYWORD_HINT, // `inline` and the like, which change nothing
    KEYWORD_KERNEL,
    KEYWORD_GROUP,
    KEYWORD_SHARED,
    KEYWORD_SPECIALIZED,
    KEYWORD_REFUSED,
} c_keyword;

// What a name means in one scope.
typedef struct c_binding {
    enum { BINDING_VARIABLE, BINDING_FUNCTION, BINDING_TYPE, BINDING_CONSTANT } kind; // a tag is a BINDING_TYPE
    tw_location where;
    union {
        c_variable *variable;
        c_function *function;
        const c_type *type;
        c_expr *constant;
    };
    uint32_t scope;
    struct c_binding **home, *hidden; // where it is found, and what was found there before
} c_binding;

typedef struct {
    c_keyword keyword;
    c_binding *ordinary, *tag;
    c_function *function; // which all declarations of the name share, in any scope
} c_symbol;

typedef struct {
    struct c_map_entry *entries;
    size_t capacity, count;
} c_map;

typedef struct {
    uint32_t align; // 0 for none
    bool packed;
} c_attributes;

typedef struct {
    const c_type *type;
    c_keyword storage; // KEYWORD_NONE, or one from KEYWORD_TYPEDEF to KEYWORD_AUTO
    c_attributes attributes;
    const tw_token *kernel, *group, *shared, *specialized; // each where it stands, or NULL
} c_specifiers;

typedef struct {
    const char *name; // NULL if it is abstract
    tw_location where;
    const c_type *type;
    c_attributes attributes; // those of the specifiers included
} c_declarator;

typedef struct c_label c_label;

typedef struct {
    tw_context *context;
    tw_arena *arena;   // for the tree
    tw_arena *scratch; // for what only the parser needs
    tw_syntax *syntax;

    const tw_token *token, *previous;
    uint32_t nesting;

    c_map map;
    TW_LIST(c_binding *) bindings; // of all open scopes
    uint32_t scope;                // 0 at file scope
    TW_LIST(c_function *) functions;
    TW_LIST(c_variable *) externs;
    int64_t table_bytes;

    // Set by pragmas.
    bool fuses;
    uint32_t pack;
    TW_LIST(uint32_t) packs;
    uint32_t unroll;
    const tw_token *unrolled; // the token that `unroll` stands before

    // Within a function.
    c_function *function;
    c_stmt *loop, *breakable, *selection; // the innermost loop, loop or switch, and switch
    TW_LIST(c_label *) labels;
    uint32_t unevaluated; // operands of sizeof and its kin around the cursor
} parser;

#define REFUSE(p, where, ...) tw_raise_at((p)->context, where, __VA_ARGS__)
#define TYPE_NAME(p, type) tw_type_name((p)->scratch, type)

// ---- cursor.c ----

// Moves to `token`, or past it to the first that is no pragma, obeying those.
void tw_parse_seek(parser *p, const tw_token *token);
// Returns the token that it passed.
const tw_token *tw_parse_advance(parser *p);
const tw_token *tw_parse_peek(const parser *p);
const tw_token *tw_parse_expect(parser *p, const char *text);
_Noreturn void tw_parse_expected(parser *p, const char *what);
// An identifier; `what` says in an error what it would name.
const tw_token *tw_parse_name(parser *p, const char *what);
// From an opening parenthesis to just past its match.
void tw_parse_skip_parentheses(parser *p);
// Each step down a rule that can hold itself.
void tw_parse_descend(parser *p);
void tw_parse_ascend(parser *p);

static inline bool token_is(const tw_token *token, const char *text)
{
    return token->text[0] == text[0] && strcmp(token->text, text) == 0;
}

static inline bool at(const parser *p, const char *text)
{
    return token_is(p->token, text);
}

static inline bool take(parser *p, const char *text)
{
    return at(p, text) && tw_parse_advance(p);
}

// ---- scopes.c ----

// The parser's one map, whose keys are pairs. A missing value is NULL. The slot lasts until the next call.
void **tw_parse_map(parser *p, const void *owner, uint64_t key);
c_symbol *tw_parse_symbol(parser *p, const char *name);
c_keyword tw_parse_keyword(parser *p, const tw_token *token);
bool tw_parse_is_identifier(parser *p, const tw_token *token);
void tw_parse_open_scope(parser *p);
void tw_parse_close_scope(parser *p);
// The binding at `home`, if the innermost scope made it.
c_binding *tw_parse_in_scope(const parser *p, c_binding *const *home);
void tw_parse_bind_at(parser *p, c_binding **home, c_binding binding);
// Binds an ordinary name, which the scope must not have yet.
void tw_parse_bind(parser *p, const char *name, c_binding binding);
_Noreturn void tw_parse_refuse_again(parser *p, const char *name, tw_location where, tw_location first);

// ---- specifiers.c, records.c and declarators.c ----

bool tw_parse_starts_type(parser *p, const tw_token *token);
c_specifiers tw_parse_specifiers(parser *p);
// Refuses a storage class, and Twill's own specifiers; `what` is the thing that cannot have one.
c_specifiers tw_parse_plain_specifiers(parser *p, const char *what);
unsigned tw_parse_qualifiers(parser *p);
void tw_parse_attributes(parser *p, c_attributes *attributes);
const c_type *tw_parse_tagged(parser *p);
// The member called `name`, or the anonymous one that holds it.
const c_member *tw_parse_member(parser *p, const c_type *record, const tw_token *name);
c_declarator tw_parse_declarator(parser *p, const c_specifiers *specifiers);
const c_type *tw_parse_type_name(parser *p);
const c_type *tw_parse_pointer_to(parser *p, const c_type *type, tw_location where);
const c_type *tw_parse_array_of(parser *p, const c_type *element, int64_t count, tw_location where);
void tw_parse_require_complete(parser *p, const c_type *type, tw_location where);

// ---- declarations.c and initializers.c ----

// Appends what it declares to `block`, which is NULL at file scope.
void tw_parse_declaration(parser *p, c_stmt *block);
bool tw_parse_static_assert(parser *p);
c_variable *tw_parse_new_variable(parser *p, const char *name, tw_location where, const c_type *type,
                                  c_storage storage);
void tw_parse_require_const(parser *p, const char *name, const c_type *type, tw_location where);
// Also completes the type of an open array.
void tw_parse_initializer(parser *p, c_variable *variable);
c_variable *tw_parse_string_variable(parser *p, const c_type *type, const void *data, tw_location where);
// Counts a static's bytes toward the limit.
void tw_parse_count_table(parser *p, const c_variable *variable);

// ---- expressions.c and primaries.c: the grammar. What they return may still be a place. ----

c_expr *tw_parse_expression(parser *p);
c_expr *tw_parse_assignment(parser *p);
// An integer constant expression; `what` names it in an error.
c_expr *tw_parse_constant(parser *p, const char *what);
// Likewise, as a number; an unsigned one stops at INT64_MAX.
int64_t tw_parse_number(parser *p, const char *what);
c_expr *tw_parse_primary(parser *p);
c_expr *tw_parse_compound_literal(parser *p, const c_type *type, tw_location where);

// ---- conversions.c, places.c and operators.c: the typing rules ----

c_expr *tw_expr_new(parser *p, c_expr_kind kind, const c_type *type, tw_location where, uint32_t count,
                    c_expr *const *operands);
c_expr *tw_expr_integer(parser *p, c_type_kind kind, int64_t value, tw_location where);
c_expr *tw_expr_constant(parser *p, const c_type *type, uint64_t bits, tw_location where);
// Marks a new EXPR_OP or EXPR_CONVERT as constant, if it is.
c_expr *tw_expr_fold(c_expr *e);
// Loads a place, or lets an array decay. The functions below do so for their operands.
c_expr *tw_expr_value(parser *p, c_expr *e);
c_expr *tw_expr_promote(parser *p, c_expr *e);
const c_type *tw_expr_common_type(const c_expr *promoted, const c_expr *other);
c_expr *tw_expr_condition(parser *p, c_expr *e);
// Unchecked: for conversions that are known to be allowed.
c_expr *tw_expr_convert(parser *p, c_expr *e, const c_type *type);
// As if by assignment; `what` names the destination in an error.
c_expr *tw_expr_coerce(parser *p, c_expr *e, const c_type *type, const char *what);
c_expr *tw_expr_cast(parser *p, c_expr *e, const c_type *type, tw_location where);
// The type that two operands convert to, of which one at least is a pointer.
const c_type *tw_expr_common_pointer(parser *p, const c_expr *a, const c_expr *b, tw_location where);

c_expr *tw_expr_variable(parser *p, c_variable *variable, tw_location where);
c_expr *tw_expr_deref(parser *p, c_expr *e, tw_location where);
c_expr *tw_expr_subscript(parser *p, c_expr *e, c_expr *index);
c_expr *tw_expr_member(parser *p, c_expr *e, const tw_token *name);
// Of a place; `kind` is EXPR_ADDRESS or EXPR_DECAY.
c_expr *tw_expr_address(parser *p, c_expr_kind kind, c_expr *e, tw_location where);
// The variable that a place is or lies in, or NULL.
c_variable *tw_expr_root(const c_expr *e);
// The bit-field that an expression is, or whose value it gives; else NULL.
const c_member *tw_expr_bit_field(const c_expr *e);
// `op` is the operator before the `=`, or NULL.
c_expr *tw_expr_assign(parser *p, c_expr *target, const char *op, c_expr *value, tw_location where);
c_expr *tw_expr_size(parser *p, const c_type *type, tw_location where);
c_expr *tw_expr_count(parser *p, const c_type *array, tw_location where);

// How tightly a binary operator binds, from 1 up; 0 for any other text.
int tw_expr_precedence(const char *op);
c_expr *tw_expr_binary(parser *p, const char *op, c_expr *a, c_expr *b, tw_location where);
c_expr *tw_expr_unary(parser *p, char op, c_expr *e, tw_location where);
c_expr *tw_expr_choice(parser *p, c_expr *condition, c_expr *a, c_expr *b, tw_location where);
c_expr *tw_expr_op(parser *p, ir_op op, const c_type *type, tw_location where, uint32_t count, c_expr *const *operands);

// ---- calls.c, builtins.c and format.c ----

// The cursor is at the opening parenthesis.
c_expr *tw_parse_call(parser *p, const c_expr *callee);
// Names that begin with tw_ or __builtin_, which need no declaration.
const c_builtin *tw_parse_find_builtin(parser *p, const char *name);
// The functions that Twill's headers declare and do not define.
const c_builtin *tw_parse_find_library(parser *p, const char *name);
c_expr *tw_expr_builtin(parser *p, const c_builtin *builtin, tw_location where, c_expr **args, uint32_t count);
// Checks the arguments of printf, and converts those after the format to long, double or a string.
void tw_parse_check_format(parser *p, c_expr **args, uint32_t count);
void tw_parse_note_group_use(parser *p, const char *what, tw_location where);

// ---- advice.c ----

// The end of a message about a name that nothing declares, such as "; include <math.h>". It may be empty.
const char *tw_parse_advice(parser *p, const char *name);
// Explains why a function that nothing defines cannot be called.
_Noreturn void tw_parse_refuse_undefined(parser *p, const char *name, tw_location where, bool is_declared);

// ---- statements.c and labels.c ----

c_stmt *tw_stmt_new(parser *p, c_stmt_kind kind, const tw_token *start);
// The braces and what is between them, in the current scope.
c_stmt *tw_parse_block(parser *p);
c_expr *tw_parse_statement_expression(parser *p, tw_location where);
// A label, case or default. Returns whether there was one at the cursor.
bool tw_parse_label(parser *p, c_stmt *block);
c_stmt *tw_parse_goto(parser *p);
// Works out the stretches that gotos leave, and the declarations that they and cases skip.
void tw_parse_finish_block(parser *p, c_stmt *block);
void tw_parse_finish_labels(parser *p);

// ---- signature.c ----

// The parameters are in scope. `group` is where TW_GROUP stands, or NULL.
void tw_parse_kernel_signature(parser *p, c_function *kernel, const tw_token *group);
tw_helper tw_parse_describe_helper(parser *p, const c_function *function);
