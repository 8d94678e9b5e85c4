// The IR: one kernel, every call inlined, as nested regions of typed instructions. ops.h lists the opcodes.
//
// An instruction is its value, and is in scope in the rest of its region and the regions nested there. A value leaves
// a region, or passes to a loop's next round, only through a variable (IR_SET and IR_GET). Integers narrower than 32
// bits exist only in memory, and there are no pointers: an access names an object and an index.
//
// A function is in *normal form* when each variable has one GET, which either stands among the GETs directly after a
// BLOCK, LOOP or IF, and is set on every way out of it; or stands among the first GETs of a LOOP's body, and is set
// before the loop and at the end of the body. Such a variable is a phi. tw_pass_promote gives normal form.
//
// Passes do not edit a function: they build a new one, with build.h and rewrite.h.
#pragma once

#include "compiler/compiler.h"
#include "compiler/ir/ops.h"

typedef enum {
#define X(NAME, name, operands, flags) IR_##NAME,
    IR_OPS(X)
#undef X
        IR_OP_COUNT
} ir_op;

typedef enum {
#define X(NAME, name, operands) IR_MATH_##NAME,
    IR_MATHS(X)
#undef X
        IR_MATH_COUNT
} ir_math;

typedef struct {
    const char *name;
    int operands;
    unsigned flags;
} ir_op_info;

extern const ir_op_info tw_ir_ops[IR_OP_COUNT], tw_ir_maths[IR_MATH_COUNT];

// IR_OBJ is an index into ir_function.objects. tw_pass_resolve_objects leaves it only in constants and in the operand
// of a check, which it may also make an IR_I32.
typedef enum { IR_VOID, IR_BOOL, IR_I32, IR_I64, IR_F32, IR_F64, IR_OBJ, IR_TYPE_COUNT } ir_type;

// What an access moves. The narrow ones extend to IR_I32, and a store keeps the low bits. IR_CELL_OBJ takes 4 bytes.
typedef enum {
    IR_CELL_I8,
    IR_CELL_U8,
    IR_CELL_I16,
    IR_CELL_U16,
    IR_CELL_I32,
    IR_CELL_I64,
    IR_CELL_F32,
    IR_CELL_F64,
    IR_CELL_OBJ,
    IR_CELL_COUNT
} ir_cell;

// MIN and MAX are signed or floating, as IR_MIN and IR_MAX. Those from EXCHANGE on are for atomics alone.
typedef enum {
    IR_COMBINE_ADD,
    IR_COMBINE_MIN,
    IR_COMBINE_MAX,
    IR_COMBINE_UMIN,
    IR_COMBINE_UMAX,
    IR_COMBINE_AND,
    IR_COMBINE_OR,
    IR_COMBINE_XOR,
    IR_COMBINE_EXCHANGE,
    IR_COMBINE_CAS,
    IR_COMBINE_LOAD,
    IR_COMBINE_STORE,
    IR_COMBINE_COUNT
} ir_combine;

// Such a root of an IR_F32 need be right only if it comes out as at least this; then it may take fewer steps.
enum { IR_SQRT_QUICK = 1 };
#define IR_LEAST_QUICK_ROOT 0x1p-50

// Lane l reads lane n, l - n, l + n or l ^ n.
typedef enum { IR_SHUFFLE_INDEX, IR_SHUFFLE_UP, IR_SHUFFLE_DOWN, IR_SHUFFLE_XOR } ir_shuffle;

// The cell lies `index * scale + offset` bytes from the object's start, which for a view is its element 0. The index is
// signed, IR_I64 or IR_I32. The front end gives IR_I64, a scale of 1 and no offset.
typedef struct {
    ir_cell cell;
    uint32_t scale;
    int32_t offset;
    uint16_t align; // of a VLOAD or VSTORE: what lane 0 is known to have, if more than its cell's size
    // Of a VLOAD of words with no mask, on a CPU: if not 0, the loaded bytes lie this many apart, from 2 to 4.
    // Of such a VSTORE, 3: it leaves out the high byte of each word, and closes the gaps.
    uint8_t byte_step;
    // Of a GATHER or SCATTER of floats with no mask, on a CPU: each four lanes are the 16 bytes at the index in the
    // `imm`th of them.
    bool in_blocks;
    bool streaming; // of a VSTORE: nothing reads it soon, so it may bypass the cache
    uint8_t phase;  // of such a VSTORE: if it lies so many bytes into a cache line, its gang fills the line
    bool is_owned;  // of a STORE: no other item stores to its cell
    bool is_spare;  // of such a STORE: the cell has that value already, so it is needed only to fill a block
} ir_access;

typedef struct ir_inst ir_inst;

typedef struct {
    ir_inst *first, *last;
    ir_inst *owner; // NULL for a function's body
    uint32_t depth;
} ir_region;

struct ir_inst {
    ir_op op;
    ir_type type;
    uint32_t id; // below ir_function.inst_count, for side tables
    uint16_t arg_count;
    bool vector; // of the value
    ir_inst **args;
    uint64_t imm;
    tw_location where;
    ir_inst *prev, *next;
    ir_region *region; // NULL for a leaf
    union {
        struct {
            ir_region *body, *orelse; // only an IF has `orelse`, and always
        };
        ir_inst *target;
        ir_access access;
        const uint8_t *pattern;
        const char *name; // it must outlive the function
    };
};

typedef struct {
    ir_type type;
    bool vector;
    const char *name; // the user's, or NULL; it must outlive the function
} ir_variable;

enum { IR_NULL_OBJECT, IR_ARGS_OBJECT };

// On a CPU, this many bytes before and after a group or private object are the thread's own too.
enum { IR_SCRATCH_MARGIN = 64 };

// What passes hand on from one function to the next.
typedef struct {
    const tw_signature *signature;
    uint32_t group[3];
    uint32_t needs_dense; // see tw_plan_info
    const tw_site *sites; // in the arena of the context that lowered the kernel
    size_t site_count;
    bool fast_math;
    bool small_grid; // the grid, rounded up, is at most 2^30 along each dimension
    // Once items are mapped; see tw_code.
    uint32_t tile[3], threads;
    uint32_t lanes;
    uint64_t unit_cost;
    bool is_roomy;
} ir_kernel;

struct ir_function {
    tw_arena *arena; // its own
    ir_kernel kernel;
    ir_region body; // running off its end returns
    uint32_t inst_count;
    TW_LIST(ir_variable) variables;
    // An object keeps its index through every pass, used or not. Names and data must outlive the function.
    TW_LIST(tw_object) objects;
};

// Empty, but for the null object and the argument block.
ir_function *tw_ir_function_new(tw_context *context, const tw_signature *signature);
void tw_ir_function_free(ir_function *function);
uint32_t tw_ir_add_variable(ir_function *function, ir_variable variable);
uint32_t tw_ir_add_object(ir_function *function, tw_object object);

// Each instruction of one region.
#define IR_EACH(inst, region) for (ir_inst *inst = (region)->first; inst; inst = inst->next)
// Each instruction of a region and of those nested in it, in the order of the text.
#define IR_WALK(inst, region) for (ir_inst *inst = (region)->first; inst; inst = tw_ir_walk_next(inst, region))
ir_inst *tw_ir_walk_next(const ir_inst *inst, const ir_region *root);

// Takes an instruction out of its region. Nothing that stays may use it.
void tw_ir_remove(ir_inst *inst);

// Whether `inner` is `outer` or is nested in it.
bool tw_ir_region_within(const ir_region *inner, const ir_region *outer);
// Whether anything in the region, at any depth, has one of the opcode flags.
bool tw_ir_region_has(const ir_region *region, unsigned flags);

static inline bool ir_is(const ir_inst *inst, unsigned flags)
{
    return (tw_ir_ops[inst->op].flags & flags) != 0;
}

// Whether it is an IF whose first side ends in a BREAK or RETURN.
static inline bool ir_is_exit(const ir_inst *inst)
{
    return inst->op == IR_IF && inst->body->last && ir_is(inst->body->last, IR_ENDS);
}

// Whether it is an IF whose first side only a few items need.
static inline bool ir_is_for_edges(const ir_inst *inst)
{
    return inst->op == IR_IF && inst->args[0]->op == IR_AT_EDGE;
}

// Whether it is arithmetic that takes many times as long as a sum.
static inline bool ir_is_slow(const ir_inst *inst)
{
    return inst->op == IR_MATH || inst->op == IR_SQRT || (inst->op >= IR_DIV && inst->op <= IR_UREM);
}

static inline bool ir_is_float(ir_type type)
{
    return type == IR_F32 || type == IR_F64;
}

static inline bool ir_is_integer(ir_type type)
{
    return type == IR_I32 || type == IR_I64;
}

static inline bool ir_is_wide(ir_type type)
{
    return type == IR_I64 || type == IR_F64;
}

// Whether an atomic's operands may be combined with each other before they meet its cell.
static inline bool ir_combines_in_any_order(const ir_function *function, const ir_inst *atomic)
{
    bool rounds = atomic->imm == IR_COMBINE_ADD && ir_is_float(atomic->args[2]->type);
    return atomic->imm < IR_COMBINE_EXCHANGE && (!rounds || function->kernel.fast_math);
}

// Whether two accesses differ at most in their offsets and cells.
static inline bool ir_share_index(const ir_inst *a, const ir_inst *b)
{
    return a->args[0] == b->args[0] && a->args[1] == b->args[1] && a->access.scale == b->access.scale;
}

// Whether it may overlap another object.
static inline bool ir_is_aliased(const tw_object *object)
{
    return object->space == TW_SPACE_GLOBAL && !object->unaliased;
}

static inline bool ir_may_alias(const tw_object *a, const tw_object *b)
{
    return a == b || (ir_is_aliased(a) && ir_is_aliased(b));
}

// By object: whether an access with one of the opcode flags may touch it, also through another that overlaps it.
bool *tw_ir_touched_objects(tw_arena *arena, const ir_function *function, unsigned flags);

// For cells of a size: two vectors of words, one vector of narrow cells, or 0 where there is no LOOKUP.
static inline int64_t ir_lookup_span(uint32_t lanes, uint32_t size)
{
    return lanes < 8 || size > 4 ? 0 : (int64_t)lanes * (size == 4 ? 8 : 4);
}

// The value of an integer constant, sign-extended.
static inline int64_t ir_const_value(const ir_inst *constant)
{
    return constant->type == IR_I32 ? (int32_t)(uint32_t)constant->imm : (int64_t)constant->imm;
}

// The value of a floating constant.
double tw_ir_const_real(const ir_inst *constant);

static inline bool ir_is_const(const ir_inst *inst, int64_t value)
{
    return inst->op == IR_CONST && ir_const_value(inst) == value;
}

const char *tw_ir_type_name(ir_type type); // "i32"
const char *tw_ir_cell_name(ir_cell cell); // "u8"
const char *tw_ir_combine_name(ir_combine combine);
uint32_t tw_ir_cell_size(ir_cell cell);
ir_type tw_ir_cell_type(ir_cell cell);
// What a cell holds, extended to 64 bits by its sign if it is a signed integer.
uint64_t tw_ir_cell_read(ir_cell cell, const void *memory);
ir_cell tw_ir_type_cell(ir_type type); // IR_CELL_U8 for IR_BOOL
// The opcode and the bits of the identity of a combination before IR_COMBINE_EXCHANGE.
ir_op tw_ir_combine_op(ir_combine combine);
uint64_t tw_ir_combine_identity(ir_combine combine, ir_type type);
// IR_ADDRESS of an object that is no view.
uint64_t tw_ir_object_address(uint32_t object);

// The one definition of what IR_ARITH operations mean, for folding and for the reference backend. Values are bits,
// zero-extended. `from` is the type of operand 0. Needs the default floating-point mode.
uint64_t tw_ir_eval(ir_op op, ir_type type, ir_type from, uint64_t imm, const uint64_t args[3]);

// Lane l is values[l & mask].
typedef struct {
    const uint64_t *values;
    size_t mask;
} ir_batch_operand;

// Sets results[l] to tw_ir_eval of `inst` for each of the listed lanes. All three operands must be readable.
void tw_ir_eval_batch(const ir_inst *inst, uint64_t *results, const ir_batch_operand operands[3], const uint16_t *lanes,
                      size_t count);

void tw_ir_dump(tw_text *text, const ir_function *function);
// Raises TW_PROBLEM_INTERNAL, naming `pass`, if scopes, types or operand counts are wrong.
void tw_ir_verify(const ir_function *function, const char *pass);
