// What the files that lower a kernel's tree to IR share.
#pragma once

#include "compiler/front/syntax.h"
#include "compiler/ir/build.h"

// ---- Pointers ----
//
// A pointer carries its bounds. It names the bytes at `base + index * stride` of its object, and may be followed if it
// is valid and `index` is from 0 to `length - step`. Adding one adds `step` to `index`. It is in one of two forms:
//
// - it counts elements: `step` is 1, and `stride` is the distance between them, which in a view may be anything;
// - it counts bytes, once it has been cast or points to a member: `stride` is 1, and `step` is its element's size.
//
// Every operation keeps the bounds within the object, so the one check at an access is all that safety rests on.
// A pointer has the same parts whatever it names, and those that never vary fold away.
enum {
    PART_OBJECT,   // IR_OBJ
    PART_VALID,    // IR_BOOL: false if it was taken from a row or element that is out of bounds
    PART_WRITABLE, // IR_BOOL
    PART_ALIGNED,  // IR_BOOL: known to be aligned for its type, whatever its index
    PART_BY_ROWS,  // IR_BOOL: it points to the rows of a view, each of which bounds the pointers taken from it
    PART_BASE,     // the rest are IR_I64
    PART_STRIDE,
    PART_STEP,
    PART_LENGTH,
    PART_INDEX,
    PART_OUTER_INDEX, // what to report if it is not valid
    PART_OUTER_LENGTH,
    PART_DIMS, // for each dimension of the array that it points to, a length and then a stride
    MAX_PARTS = PART_DIMS + 2 * SYNTAX_MAX_RANK,
};

// Not changed once it has been handed on.
typedef struct {
    const c_type *element; // what it points to, less any array dimensions
    uint32_t rank;         // how many of those there are
    ir_inst *parts[];
} c_pointer;

static inline uint32_t part_count(uint32_t rank)
{
    return PART_DIMS + 2 * rank;
}

static inline ir_type part_type(uint32_t part)
{
    return part == PART_OBJECT ? IR_OBJ : part < PART_BASE ? IR_BOOL : IR_I64;
}

// ---- Places and values ----

typedef struct c_check c_check;

// What an lvalue names.
typedef struct {
    const c_type *type;
    struct c_home *variable; // of a scalar that is not in memory; nothing below applies to one
    ir_inst *object, *offset, *writable;
    uint32_t align; // that its address has
    const c_member *bit_field;
    ir_inst *const *dims;  // of an array that was reached through a pointer: as PART_DIMS
    const c_check *checks; // they wait for the access, since forming an address never faults
    tw_location where;
} c_place;

// Which member holds a value follows from its type. That of a struct is where it lies, checked already; whoever takes
// it must copy it before evaluating anything else.
typedef union {
    ir_inst *number;
    const c_pointer *pointer;
    c_place *record;
} c_value;

// Where a variable lives.
typedef struct c_home {
    enum { HOME_NONE, HOME_VALUE, HOME_VARIABLES, HOME_MEMORY } kind;
    c_value value;          // of one that never changes; in memory, a pointer to it
    uint32_t first;         // of its IR variables, one for each part
    const c_type *shape;    // of an object that calls share: its type, with its lengths fixed
    struct c_home *sibling; // and the same declaration in another shape
} c_home;

// One inlined call.
typedef struct {
    const c_function *function;
    c_home *locals;
    ir_inst **ends, **continues; // by c_stmt.slot: the construct to break out of
    ir_inst *exit;               // that a return breaks out of; NULL in the kernel itself
    bool has_returned;
    ir_inst *constant;    // the result, if the first return is sure to be reached and gives a constant
    const c_home *result; // NULL for void
} c_frame;

typedef struct {
    tw_context *context;
    tw_arena *scratch;
    const tw_syntax *syntax;
    ir_function *function;
    ir_builder *b;
    c_frame *frame;
    c_home *statics;
    ir_region *prologue; // runs before the kernel's body
    bool for_debugger;   // see tw_lower
    bool clears_shared;  // the prologue writes to group memory
    c_value old;         // for the next EXPR_OLD
    TW_LIST(const c_expr *) chain;
    TW_LIST(tw_site) sites;
    TW_LIST(ir_inst *) dense; // objects that must be dense, if they are views
    uint32_t depth;
    size_t work;
} lowerer;

#define REFUSE(l, ...) tw_raise_at((l)->context, (l)->b->where, __VA_ARGS__)

// ---- helpers.c ----

// Makes `where` the place of what is emitted next, unless it lies in one of Twill's own headers.
void tw_lower_locate(lowerer *l, tw_location where);
// Each step down the tree, and each piece of work that is not bounded by the size of the source.
void tw_lower_descend(lowerer *l);
void tw_lower_ascend(lowerer *l);
void tw_lower_spend(lowerer *l, size_t work);
uint32_t tw_lower_site(lowerer *l, tw_site_kind kind, const char *text);
// The last three serve the report, and may be NULL.
void tw_lower_check(lowerer *l, tw_site_kind kind, const char *text, ir_inst *holds, ir_inst *index, ir_inst *length,
                    ir_inst *object);
// As the builder's, but without the operations that change nothing, which address arithmetic is full of.
ir_inst *tw_lower_op(lowerer *l, ir_op op, ir_inst *x, ir_inst *y);
ir_inst *tw_lower_select(lowerer *l, ir_inst *condition, ir_inst *x, ir_inst *y);
ir_inst *tw_lower_convert(lowerer *l, ir_inst *x, const c_type *from, const c_type *to);

// A loop whose `index` counts from 0 to below `count`.
typedef struct {
    uint32_t variable;
    ir_inst *index;
} c_counter;

c_counter tw_lower_open_count(lowerer *l, ir_inst *count);
void tw_lower_close_count(lowerer *l, c_counter counter);

static inline ir_inst *long_const(lowerer *l, int64_t value)
{
    return tw_ir_int(l->b, IR_I64, value);
}

static inline ir_inst *bool_const(lowerer *l, bool value)
{
    return tw_ir_int(l->b, IR_BOOL, value);
}

static inline ir_inst *op_const(lowerer *l, ir_op op, ir_inst *x, int64_t y)
{
    return tw_lower_op(l, op, x, tw_ir_int(l->b, x->type, y));
}

// x + y * z
static inline ir_inst *add_scaled(lowerer *l, ir_inst *x, ir_inst *y, ir_inst *z)
{
    return tw_lower_op(l, IR_ADD, x, tw_lower_op(l, IR_MUL, y, z));
}

// What an IR_OBJ names, or NULL if that is chosen at run time. It lasts until the next object is added.
static inline tw_object *known_object(const lowerer *l, const ir_inst *object)
{
    return object->op == IR_CONST ? &l->function->objects.items[object->imm] : NULL;
}

// ---- pointers.c ----

// A null pointer, whose parts the caller may go on to set.
c_pointer *tw_pointer_new(lowerer *l, const c_type *pointee);
// False for a part that is the same in every pointer of that rank that the file can make, and so need not be stored.
bool tw_lower_part_varies(const lowerer *l, uint32_t rank, uint32_t part);
// To all of an object, which holds one `type` at `offset`.
c_pointer *tw_pointer_to_object(lowerer *l, uint32_t object, int64_t offset, const c_type *type);
const c_pointer *tw_pointer_add(lowerer *l, const c_pointer *p, ir_inst *count);
// From an array to its first element.
const c_pointer *tw_pointer_decay(lowerer *l, const c_pointer *p);
const c_pointer *tw_pointer_to_member(lowerer *l, const c_pointer *p, const c_member *member);
const c_pointer *tw_pointer_reinterpret(lowerer *l, const c_pointer *p, const c_type *pointee);
// The same pointer, for a pointee that differs in nothing that matters to memory.
const c_pointer *tw_pointer_retype(lowerer *l, const c_pointer *p, const c_type *pointee);
ir_inst *tw_pointer_offset(lowerer *l, const c_pointer *p); // in its object
ir_inst *tw_pointer_address(lowerer *l, const c_pointer *p);
ir_inst *tw_pointer_is_set(lowerer *l, const c_pointer *p);
ir_inst *tw_pointer_relate(lowerer *l, ir_op op, const c_pointer *p, const c_pointer *q);
ir_inst *tw_pointer_remaining(lowerer *l, const c_pointer *p);

// ---- places.c ----

c_place *tw_lower_place(lowerer *l, const c_expr *e);
const c_pointer *tw_lower_address(lowerer *l, const c_expr *place);
c_place *tw_place_through(lowerer *l, const c_pointer *p, const c_type *type);
// The start of an object, which needs no check.
c_place *tw_place_of_object(lowerer *l, ir_inst *object, const c_type *type);
// What lies a constant distance into a place.
c_place *tw_place_within(lowerer *l, const c_place *place, int64_t offset, const c_type *type);
// Makes an access fault unless the place is this well aligned, as one in a packed struct may not be.
void tw_place_require_alignment(lowerer *l, c_place *place, uint32_t align);
// Emits the checks that an access needs.
void tw_place_reach(lowerer *l, c_place *place, bool writes);
c_value tw_place_read(lowerer *l, c_place *place);
// Returns what the place then holds.
c_value tw_place_write(lowerer *l, c_place *place, c_value value);

// ---- cells.c, shadows.c and aggregates.c: memory, for places that have been reached ----

ir_inst *tw_lower_load_number(lowerer *l, const c_place *place);
ir_inst *tw_lower_store_number(lowerer *l, const c_place *place, ir_inst *number);

// The size of the shadow of an object that holds pointers.
int64_t tw_shadow_size(const lowerer *l, int64_t size);
const c_pointer *tw_shadow_load(lowerer *l, const c_place *place);
void tw_shadow_store(lowerer *l, const c_place *place, const c_pointer *p);
// For `size` bytes that are written at `to`: moves the pointers that they wholly cover from `from`, and makes null any
// other that they touch. `from` may be NULL.
void tw_shadow_transfer(lowerer *l, const c_place *to, const c_place *from, ir_inst *size);

void tw_lower_copy(lowerer *l, const c_place *to, const c_place *from);
void tw_lower_zero(lowerer *l, const c_place *place);
void tw_lower_null_pointers(lowerer *l, const c_place *place);

// ---- variables.c ----

// The elements of an array type.
ir_inst *tw_lower_count(lowerer *l, const c_type *array);
void tw_lower_lengths(lowerer *l, const c_variable *owner);
c_home *tw_lower_home(lowerer *l, const c_variable *variable);
// A home for a value that has no name.
c_home *tw_lower_temporary(lowerer *l, const c_type *type);
c_place *tw_home_place(lowerer *l, c_home *home, const c_type *type);
c_value tw_home_read(lowerer *l, const c_home *home, const c_type *type);
void tw_home_write(lowerer *l, const c_home *home, const c_type *type, c_value value);
void tw_home_clear(lowerer *l, const c_home *home, const c_type *type);
c_value tw_lower_zero_value(lowerer *l, const c_type *scalar);
// Whether nothing can write to a variable once it has its first value.
bool tw_lower_is_read_only(const lowerer *l, const c_variable *variable);
// The home of a variable whose first value is known.
c_home tw_lower_bind(lowerer *l, const c_variable *variable, c_value value);
// Gives a variable that a jump may skip its home, and zero.
void tw_lower_declare_early(lowerer *l, const c_variable *variable);
void tw_lower_declare(lowerer *l, const c_variable *variable);

// ---- expressions.c, calls.c, builtins.c, bytes.c and statements.c ----

c_value tw_lower_value(lowerer *l, const c_expr *e);
c_value tw_lower_call(lowerer *l, const c_expr *call);
c_frame *tw_lower_new_frame(lowerer *l, const c_function *function);
c_value tw_lower_builtin(lowerer *l, const c_expr *call);
c_value tw_lower_memcpy(lowerer *l, const c_expr *call); // and memset
void tw_lower_statement(lowerer *l, const c_stmt *s);
// The first `count` children of a block.
void tw_lower_block(lowerer *l, const c_stmt *block, size_t count);

// ---- density.c ----

// The views that `dense` may name, a bit for each parameter.
uint32_t tw_lower_dense_views(lowerer *l);
