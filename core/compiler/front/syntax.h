// The typed tree that parse/ builds and lower/ reads. Every conversion in it is explicit.
#pragma once

#include "compiler/front/front.h"
#include "compiler/front/types.h"

enum {
    SYNTAX_MAX_NESTING = 256,     // of blocks, expressions, initialisers and types, each as written
    SYNTAX_MAX_CALL_DEPTH = 256,  // of helpers that call helpers
    SYNTAX_MAX_SIZE = 1 << 30,    // of a type
    SYNTAX_MAX_TABLE_MIB = 128,   // of a file's constant data together
    SYNTAX_MAX_ALIGN = 256,       // as much of an address as a kernel can see
    SYNTAX_MAX_RANK = 12,         // of an array
    SYNTAX_MAX_ARGUMENTS = 256,   // of a call
    SYNTAX_MAX_MEMORY_MIB = 384,  // for a file's tokens and tree
    SYNTAX_MAX_INLINED = 1 << 21, // instructions, or steps of lowering, in a kernel with every call inlined
};

typedef struct c_expr c_expr;
typedef struct c_stmt c_stmt;
typedef struct c_function c_function;

// ---- Variables ----

// One value of an initialiser. An array's value is a string, and no value means zero.
typedef struct {
    int64_t offset;
    const c_type *type;
    const c_member *bit_field;
    const c_expr *value;
} c_entry;

// What it leaves out is zero, and a later entry overrides an earlier one.
typedef struct {
    TW_LIST(c_entry) entries;
    bool is_partial;      // its entries may leave some bytes of an aggregate out
    const uint8_t *image; // the object's bytes, where all are known and it is worth holding them
    uint32_t table;       // with `image`: its place among the file's statics
} c_initializer;

typedef enum {
    STORAGE_LOCAL,  // a parameter too, and the length of an array type
    STORAGE_STATIC, // read only
    STORAGE_SHARED,
    STORAGE_TYPE, // a typedef, which only evaluates the lengths in its type
} c_storage;

struct c_variable {
    const char *name;
    tw_location where;
    const c_type *type;
    const c_type *declared_type; // of a parameter: before an array became a pointer
    c_storage storage;
    uint32_t slot;        // among its function's locals, or else the file's statics
    uint32_t object_slot; // of an aggregate that a block declares: a place among the statics too; else 0
    uint32_t min_align;
    const c_initializer *initializer;
    const c_variable *owner; // of a length: the declaration that evaluates it; with none, each use does
    const tw_param *param;   // of a kernel's parameter
    bool is_string, is_specialized, is_extern;

    // What the function does with it.
    bool is_used, is_assigned;
    uint32_t addresses, const_addresses; // places that take its address; those that at once make that const
    bool is_initializing, needs_zero;    // its own initialiser mentions it
    bool is_skipped;                     // a goto or switch may jump past its declaration
    bool sizes_array;                    // the length of an array depends on it
};

// ---- Expressions ----

typedef enum {
    EXPR_CONSTANT,
    EXPR_NULL,
    EXPR_FUNCTION, // `function`; only a call takes it

    // Places. An ELEMENT or MEMBER of a value that is no lvalue is none either.
    EXPR_VARIABLE, // `variable`
    EXPR_LITERAL,  // `variable`, which is declared here
    EXPR_DEREF,    // (pointer)
    EXPR_ELEMENT,  // (array, long)
    EXPR_MEMBER,   // (record) and `member`

    EXPR_LOAD,    // (place)
    EXPR_ADDRESS, // (place)
    EXPR_DECAY,   // (array)
    EXPR_ASSIGN,  // (place, value)
    EXPR_UPDATE,  // (place, value), where the first thing that the value evaluates is an EXPR_OLD
    EXPR_POSTFIX, // likewise, but gives the old value
    EXPR_OLD,
    EXPR_CALL,    // `function`, with its arguments
    EXPR_BUILTIN, // `builtin`, likewise
    EXPR_BLOCK,   // `block`, a statement expression; then its value as an operand, if it has one
    EXPR_COUNT,   // the elements of `measured`, an array type of variable length

    // These begin by evaluating operand 0, so a long chain of them needs no recursion.
    EXPR_OP,          // `op`, with `imm`
    EXPR_CONVERT,     // between any two types that a cast may convert
    EXPR_REINTERPRET, // (pointer): the same bytes as another type
    EXPR_OFFSET,      // (pointer, long)
    EXPR_RELATE,      // (pointer, pointer): `op` is IR_EQ, IR_NE, IR_LT, IR_LE or IR_SUB
    EXPR_AND,
    EXPR_OR,
    EXPR_COMMA,
    EXPR_CHOICE,
} c_expr_kind;

typedef enum {
    BUILTIN_OP, // `op` with `imm`; it becomes an EXPR_OP
    BUILTIN_BSWAP16,
    BUILTIN_EXPECT,
    BUILTIN_INFINITY,
    BUILTIN_NAN,
    BUILTIN_ID, // `op` is the leaf
    BUILTIN_GLOBAL_SIZE,
    BUILTIN_LOCAL_SIZE,
    BUILTIN_GROUP_COUNT,
    BUILTIN_LANE,
    BUILTIN_LEN,
    BUILTIN_ATOMIC, // `imm` is the ir_combine, as for signed values
    BUILTIN_EFFECT, // `op` with `imm`, on the arguments as they are
    BUILTIN_REDUCE, // likewise, but `imm` is as for signed values
    BUILTIN_VOTE,   // likewise, on truth values
    BUILTIN_MEMCPY,
    BUILTIN_MEMSET,
    BUILTIN_PRINTF,
    BUILTIN_ASSERT,
} c_builtin_kind;

typedef struct {
    const char *name;
    const char *shape; // a letter for the result, then one for each parameter; see parse/builtins.c
    c_builtin_kind kind;
    ir_op op;
    uint32_t imm;
    bool needs_group;
} c_builtin;

// printf's argument for %s is an EXPR_CONVERT whose `imm` is the most characters to read; or this, for `%.*s`.
#define SYNTAX_PRECISION_GIVEN UINT32_MAX

struct c_expr {
    c_expr_kind kind;
    bool is_lvalue;
    bool is_constant; // `bits` is its value, as the IR holds one; nothing in it needs evaluating
    bool is_rotated;  // operand 0 is evaluated first, but is the operation's last
    const c_type *type;
    tw_location where;
    uint64_t bits;
    union {
        struct {
            ir_op op;
            uint32_t imm;
        };
        c_variable *variable;
        const c_member *member;
        c_function *function;
        const c_builtin *builtin;
        const c_stmt *block;
        const c_type *measured;
    };
    uint32_t count;
    c_expr *operands[]; // evaluated in order
};

// ---- Statements ----

typedef enum {
    STMT_EXPRESSION, // `value`
    STMT_DECLARE,    // `variable`
    STMT_BLOCK,      // `children`
    STMT_IF,         // `value`, `body` and `orelse`
    STMT_WHILE,      // `value` and `step`, either of which may be NULL, and `body`
    STMT_DO,         // `body` and `value`
    STMT_SWITCH,     // `value`, and `body`, a block
    STMT_CASE,       // `value`, NULL for default; like a label, it stands alone among the children of a block
    STMT_LABEL,
    STMT_BREAK,    // to the end of `target`; also a goto, whose target is its label
    STMT_CONTINUE, // `target`
    STMT_RETURN,   // `value`, or NULL
} c_stmt_kind;

struct c_stmt {
    c_stmt_kind kind;
    tw_location where;
    const tw_token *start;
    const c_expr *value, *step;
    c_variable *variable;
    c_stmt *body, *orelse;
    const c_stmt *target;
    TW_LIST(c_stmt *) children;
    uint32_t slot; // of a loop, switch or label: among its function's targets
    uint32_t unroll;
    bool is_continued;
    // The stretches of a block that gotos leave nest properly. Of the labels whose stretch starts with this statement,
    // `opens` is the last, and `inner` leads from each to the one before.
    const c_stmt *opens, *inner;
    bool is_reached; // of a label: some goto names it
};

// ---- Functions and files ----

struct c_function {
    const char *name;
    tw_location where;
    const c_type *type;
    const c_builtin *builtin;
    const c_stmt *body;
    uint32_t local_count, target_count, return_count;
    bool is_kernel;
    const tw_extent *group[3]; // of a kernel with TW_GROUP; NULL stands for 1
    tw_location group_where;
    tw_signature signature;

    // For the checks of parse/program.c.
    TW_LIST(const c_expr *) calls;
    TW_LIST(const c_expr *) lengths; // of its arrays
    tw_location group_use_where;     // of something in it, or in what it calls, that needs a group
    const char *group_use;
    enum { CHECK_PENDING, CHECK_RUNNING, CHECK_DONE } check;
    uint32_t call_depth;
};

struct tw_syntax {
    TW_LIST(c_function *) kernels;
    TW_LIST(tw_helper) helpers;
    uint32_t static_count;
    uint32_t pointee_rank; // the most dimensions that any pointer points to
    // What the file does anywhere. Lowering leaves out the precautions that it does not need.
    bool reinterprets;     // it casts pointers, or points to members
    bool puns_pointers;    // it may reach a stored pointer's bytes as another type
    bool drops_const;      // a pointer to const may become one that is not
    bool exposes_literals; // it points to a string or other static literal, which is read-only but not const
};

// ---- constant.c: arithmetic, for the parser, for launches and for lowering alike ----

// An operation on the value so far and, if it takes two operands, `bits`. IR_SELECT chooses `bits` or zero.
typedef struct {
    ir_op op;
    ir_type type;
    uint64_t bits;
} c_step;

enum { MAX_CONVERSION_STEPS = 3 };

// The operations that convert one arithmetic type to another. Returns their count.
size_t tw_conversion_steps(const c_type *from, const c_type *to, c_step steps[MAX_CONVERSION_STEPS]);

// The value of an EXPR_OP or EXPR_CONVERT, given those of its operands. False if it divides by zero.
bool tw_constant_apply(const c_expr *e, const uint64_t operands[3], uint64_t *bits);
// The value of the arithmetic object at `bytes`.
uint64_t tw_constant_read(const c_type *type, const void *bytes);
// The number that the bits of an integer stand for, wrapped to 64 bits.
int64_t tw_constant_integer(const c_type *type, uint64_t bits);

static inline bool is_integer_division(const c_expr *e)
{
    return e->kind == EXPR_OP && e->op >= IR_DIV && e->op <= IR_UREM && is_integer(e->type);
}

// ---- extent.c ----

// `value` is a long. Raises unless it is arithmetic on a kernel's parameters, which must all have their tw_param.
const tw_extent *tw_extent_new(tw_context *context, const c_expr *value);
// Raises if the kernel's group is empty or too large. Without `args`, a specialised size counts as 1.
void tw_group_sizes(tw_context *context, const c_function *kernel, const void *args, uint32_t sizes[3]);
