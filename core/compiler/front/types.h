// C's types, with the host's LP64 layout. A type never changes once it is made, though its record may be completed.
#pragma once

#include "compiler/ir/ir.h"

// The integer types come in order of rank, and from TYPE_SCHAR on each unsigned one follows its signed one.
typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_SCHAR,
    TYPE_UCHAR,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_LLONG,
    TYPE_ULLONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD, // a struct or union; an enum has the kind of its integer type
    TYPE_FUNCTION,
} c_type_kind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2 };
enum { POINTER_SIZE = 8, UNKNOWN_COUNT = -1 };

typedef struct c_type c_type;
typedef struct c_variable c_variable;

typedef struct {
    const char *name; // NULL for an anonymous struct or union, and for an unnamed bit-field
    tw_location where;
    const c_type *type;
    int64_t offset;
    bool is_bit_field;
    uint8_t bit_offset, bit_width; // from bit 0 of the byte at `offset`
    bool packed;                   // as declared
    uint32_t min_align;            // likewise
} c_member;

// What a tag names: a struct, union or enum.
typedef struct {
    enum { RECORD_STRUCT, RECORD_UNION, RECORD_ENUM } kind;
    const char *name; // for messages: "struct particle", or a typedef's name; NULL if it has neither
    bool is_open, is_complete, holds_pointers, is_flexible, has_const_member;
    int64_t size;
    uint32_t align, depth;
    TW_LIST(c_member) members;
    const tw_layout *layout; // once a signature has needed it
} c_record;

typedef struct {
    TW_LIST(c_variable *) params;
    bool is_variadic;
    bool is_open; // declared with (), which says nothing about the parameters
} c_prototype;

struct c_type {
    c_type_kind kind;
    uint8_t qualifiers;           // those of an array are on its innermost element
    uint32_t align;               // if an attribute has set it, else 0
    uint32_t depth;               // of the pointers, arrays and records in it
    const c_type *base;           // what is pointed to, an array's element, or a function's result
    int64_t count;                // of an array; UNKNOWN_COUNT if it is left open or has a `length`
    c_variable *length;           // of an array whose count is no constant
    c_record *record;             // of a struct, union or enum
    const c_prototype *prototype; // of a function
};

// Of a kind up to TYPE_DOUBLE.
const c_type *tw_type_basic(c_type_kind kind);
c_type *tw_type_derive(tw_arena *arena, c_type_kind kind, const c_type *base);
const c_type *tw_type_array(tw_arena *arena, const c_type *element, int64_t count);
// The type with these qualifiers in place of its own.
const c_type *tw_type_qualify(tw_arena *arena, const c_type *type, unsigned qualifiers);
unsigned tw_type_qualifiers(const c_type *type);

// Of a type with no variable length. That of void is 1, and that of an open array 0.
int64_t tw_type_size(const c_type *type);
uint32_t tw_type_align(const c_type *type);
// What is left when all array dimensions are taken off, and how many those are.
const c_type *tw_type_element(const c_type *type);
uint32_t tw_type_rank(const c_type *type);

bool tw_type_is_complete(const c_type *type);
bool tw_type_has_variable_size(const c_type *type);
bool tw_type_is_variably_modified(const c_type *type); // behind pointers too
bool tw_type_holds_pointers(const c_type *type);
bool tw_type_is_unsigned(const c_type *type);
// By C's rules, but for the qualifiers of the two types themselves.
bool tw_type_matches(const c_type *a, const c_type *b);

// The type of an arithmetic value in the IR. Narrow integers are IR_I32, extended by their own sign.
ir_type tw_type_in_ir(const c_type *type);
ir_cell tw_type_cell(const c_type *type);

const char *tw_type_name(tw_arena *arena, const c_type *type);

static inline bool is_integer(const c_type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_ULLONG;
}

static inline bool is_floating(const c_type *type)
{
    return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE;
}

static inline bool is_arithmetic(const c_type *type)
{
    return is_integer(type) || is_floating(type);
}

static inline bool is_scalar(const c_type *type)
{
    return is_arithmetic(type) || type->kind == TYPE_POINTER;
}

static inline bool is_const(const c_type *type)
{
    return (tw_type_qualifiers(type) & QUALIFIER_CONST) != 0;
}

static inline int64_t round_up(int64_t value, int64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// The alignment of what lies `offset` bytes past an address that has `align`.
static inline uint32_t align_at(uint32_t align, int64_t offset)
{
    int64_t both = offset | align;
    return (uint32_t)(both & -both);
}
