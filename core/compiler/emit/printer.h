// What the files of the printer share. Strings that these functions return last as long as the printer.
//
// In printed code an integer is unsigned, so that it wraps. The types of values are bool, u32, u64, f32 and f64, with
// i32 and i64 for casts; those of vectors are vbool, vu32, vu64, vf32 and vf64.
#pragma once

#include "compiler/emit/dialect.h"
#include "compiler/emit/prelude.h"

struct tw_shown {
    const char *name, *type;
};

struct tw_printer {
    tw_arena *arena;
    const ir_function *function;
    const tw_target *target;
    const tw_dialect *dialect;
    tw_code *code;
    tw_prelude *prelude;
    tw_text globals; // at file scope, between the prelude and the entry
    tw_text locals;  // at the top of the entry
    tw_text body;

    struct tw_object_use *objects;  // by object
    uint16_t *args_read;            // by offset in the argument block: a bit for each ir_cell that has a local
    const char **variable_names;    // by variable; NULL until it is declared
    TW_LIST(struct tw_shown) shown; // the locals that have the user's names
    bool loads_what_changes;        // from a view that the launch may write to
    uint32_t depth;                 // of the constructs around the next line
    tw_location where;              // the user's line for the next line of the body
    tw_location counted;            // the line that the vendor's compiler will take it for
};

// ---- text.c ----

// Starts a line of `text`, with a #line directive if it needs one to count as `p->where`.
void tw_print_location(tw_printer *p, tw_text *text);
// One line of the body.
void tw_print_line(tw_printer *p, const char *format, ...) TW_PRINTF_LIKE(2, 3);
// Declares the value of `inst`, and gives it that of an expression.
void tw_print_define(tw_printer *p, const ir_inst *inst, const char *format, ...) TW_PRINTF_LIKE(3, 4);
// Declares the value of `inst`, for the lines that follow to assign to.
void tw_print_declare(tw_printer *p, const ir_inst *inst);
// Whether the next line lies so deep that its constructs are labels and jumps, without braces.
bool tw_print_is_flat(const tw_printer *p);
// A string literal that holds the bytes.
void tw_print_string(tw_text *text, const void *data, size_t size);

// ---- names.c ----

const char *tw_print_type(ir_type type, bool vector);
// The type through which a cell is read and written, which may alias any other: "any_f32".
const char *tw_print_cell(ir_cell cell);
// A name or a literal, which is safe as the operand of any operator.
const char *tw_print_value(tw_printer *p, const ir_inst *value);
// The value at an offset of the argument block.
const char *tw_print_arg(tw_printer *p, ir_cell cell, size_t offset);
const char *tw_print_variable(tw_printer *p, uint32_t variable);
// Assigns to a local that has the user's name, and that only a debugger reads.
void tw_print_show(tw_printer *p, const ir_inst *show);
const char *tw_print_entry_name(tw_arena *arena, const char *kernel);

// ---- scalar.c ----

// The operator that means `op` on printed scalars, or NULL.
const char *tw_print_operator(ir_op op, ir_type operands);
// The expression for an IR_ARITH instruction, as if it were a scalar with the given operands.
const char *tw_print_arith(tw_printer *p, const ir_inst *inst, const char *const *operands);
// Likewise for an opcode whose operands and result have one type, but for shifts, NEG and NOT.
const char *tw_print_operation(tw_printer *p, ir_op op, ir_type type, const char *const *operands);

// ---- objects.c ----

// Places the objects that the function uses, and sets the code's sizes and tables.
void tw_print_objects(tw_printer *p);
// What an access names.
const tw_object *tw_print_object(const tw_printer *p, const ir_inst *access);
// See tw_dialect.qualifiers; never NULL.
const char *tw_print_qualifier(const tw_printer *p, uint32_t object);
// The parameters of the entry, for the views, of a dialect with handles.
void tw_print_handles(tw_printer *p, tw_text *parameters);
// A pointer to `type`, in the right space, at the cell of an access; `index` is NULL for the access's own scalar index,
// or an expression of its index's type.
const char *tw_print_pointer(tw_printer *p, const ir_inst *access, const char *type, const char *index);

// ---- memory.c ----

// Whether an access follows a check that cannot hold.
bool tw_print_is_unreachable(const tw_printer *p, const ir_inst *access);
void tw_print_load(tw_printer *p, const ir_inst *load);
void tw_print_store(tw_printer *p, const ir_inst *store);
void tw_print_atomic(tw_printer *p, const ir_inst *atomic);
// tw_dialect.print_vector for a THREADS target.
void tw_print_words(tw_printer *p, const ir_inst *inst);

// ---- statements.c ----

void tw_print_region(tw_printer *p, const ir_region *region);
// Raises TW_PROBLEM_INTERNAL for an instruction that should have been lowered.
_Noreturn void tw_print_refuse(const tw_printer *p, const ir_inst *inst);

// ---- vector.c: tw_dialect.print_vector, for a prelude with native vectors ----

void tw_print_vector(tw_printer *p, const ir_inst *inst);
