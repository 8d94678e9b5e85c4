// The names of types, values and variables, and literals.
//
// A generated name is a letter and a number, or begins with tw_. A user's name appears only where it cannot be taken
// for one of those, or for anything that the language or the prelude defines.
#include "compiler/emit/printer.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 100 };

const char *tw_print_type(ir_type type, bool vector)
{
    static const char *const names[IR_TYPE_COUNT] = {
        [IR_VOID] = "vvoid", [IR_BOOL] = "vbool", [IR_I32] = "vu32", [IR_I64] = "vu64",
        [IR_F32] = "vf32",   [IR_F64] = "vf64",   [IR_OBJ] = "vu32",
    };
    return names[type] + !vector;
}

const char *tw_print_cell(ir_cell cell)
{
    static const char *const names[IR_CELL_COUNT] = {
        [IR_CELL_I8] = "any_i8",   [IR_CELL_U8] = "any_u8",   [IR_CELL_I16] = "any_i16",
        [IR_CELL_U16] = "any_u16", [IR_CELL_I32] = "any_u32", [IR_CELL_I64] = "any_u64",
        [IR_CELL_F32] = "any_f32", [IR_CELL_F64] = "any_f64", [IR_CELL_OBJ] = "any_u32",
    };
    return names[cell];
}

// ---- Literals ----

// Made from the bits, since printf's %a follows the locale.
static const char *float_literal(tw_printer *p, ir_type type, uint64_t bits)
{
    const bool wide = type == IR_F64;
    const unsigned fraction_bits = wide ? 52 : 23;
    const int most_exponent = wide ? 2047 : 255;
    uint64_t fraction = bits & ((UINT64_C(1) << fraction_bits) - 1);
    int exponent = (int)(bits >> fraction_bits) & most_exponent;
    if (exponent == most_exponent || (exponent == 0 && fraction != 0))
        return tw_arena_format(p->arena, "tw_%s_from(0x%" PRIx64 "u%s)", tw_ir_type_name(type), bits, wide ? "l" : "");

    int digits = wide ? 13 : 6;
    for (fraction <<= !wide; digits > 1 && fraction % 16 == 0; digits--)
        fraction /= 16;
    const char *magnitude = tw_arena_format(p->arena, "0x%d.%0*" PRIx64 "p%d%s", exponent != 0, digits, fraction,
                                            exponent ? exponent - most_exponent / 2 : 0, wide ? "" : "f");
    return bits >> (wide ? 63 : 31) ? tw_arena_format(p->arena, "(-%s)", magnitude) : magnitude;
}

static const char *literal(tw_printer *p, const ir_inst *constant)
{
    if (ir_is_float(constant->type))
        return float_literal(p, constant->type, constant->imm);
    if (constant->type == IR_BOOL)
        return constant->imm ? "1" : "0";
    const char *suffix = constant->type == IR_I64 ? "ul" : "u";
    return tw_arena_format(p->arena, constant->imm < 1u << 20 ? "%" PRIu64 "%s" : "0x%" PRIx64 "%s", constant->imm,
                           suffix);
}

// ---- Values ----

const char *tw_print_arg(tw_printer *p, ir_cell cell, size_t offset)
{
    const char *name = tw_arena_format(p->arena, "a%zu_%s", offset, tw_ir_cell_name(cell));
    if (!(p->args_read[offset] >> cell & 1)) {
        p->args_read[offset] |= (uint16_t)(1u << cell);
        tw_text_format(&p->locals, "    %s %s = *(%sconst %s *)(tw_args + %zu);\n",
                       tw_print_type(tw_ir_cell_type(cell), false), name, tw_print_qualifier(p, IR_ARGS_OBJECT),
                       tw_print_cell(cell), offset);
    }
    return name;
}

static const char *unit_id(tw_printer *p, uint64_t dimension)
{
    char axis = "xyz"[dimension];
    if (p->target->model == TW_TARGET_LOOPS)
        return tw_arena_format(p->arena, "tw_unit_%c", axis);
    size_t origin = offsetof(tw_abi_header, origin) + dimension * sizeof(int64_t);
    return tw_arena_format(p->arena, "(%s + TW_BLOCK_%c)", tw_print_arg(p, IR_CELL_I64, origin), axis - 'x' + 'X');
}

const char *tw_print_value(tw_printer *p, const ir_inst *value)
{
    switch (value->op) {
    case IR_CONST: return literal(p, value);
    case IR_ARG: return tw_print_arg(p, value->access.cell, value->imm);
    case IR_UNIT_ID: return unit_id(p, value->imm);
    case IR_UNIT_END: return "tw_unit_end";
    case IR_THREAD_ID: return "TW_THREAD";
    default:
        if (ir_is(value, IR_LEAF))
            tw_print_refuse(p, value);
        return tw_arena_format(p->arena, "v%u", value->id);
    }
}

// ---- The user's names ----

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Begins with a letter, and has only letters, digits and underscores.
static char *plain_name(tw_arena *arena, const char *name)
{
    char *plain = tw_arena_format(arena, "%s%.*s", is_letter(name[0]) ? "" : "u", MAX_NAME_LENGTH, name);
    for (char *c = plain; *c; c++)
        if (!is_letter(*c) && !is_digit(*c))
            *c = '_';
    return plain;
}

const char *tw_print_entry_name(tw_arena *arena, const char *kernel)
{
    return tw_arena_format(arena, "%s_twill", plain_name(arena, kernel));
}

static bool is_free_name(const tw_printer *p, const char *name)
{
    static const char *const predefined[] = {"asm",     "typeof",  "linux",         "unix",         "i386",
                                             "lane",    "true",    "false",         "nullptr",      "constexpr",
                                             "alignas", "alignof", "static_assert", "thread_local", "typeof_unqual",
                                             "vector",  "pixel"};
    if ((strchr("abprv", name[0]) && is_digit(name[1])) || !strncmp(name, "tw_", 3) || !strncmp(name, "TW_", 3) ||
        strstr(name, "_twill") || tw_prelude_has(p->prelude, name))
        return false;
    for (size_t i = 0; i < TW_COUNT(predefined); i++)
        if (!strcmp(name, predefined[i]))
            return false;
    for (size_t i = 0; i < p->user_names.count; i++)
        if (!strcmp(name, p->user_names.items[i]))
            return false;
    return true;
}

static const char *variable_name(tw_printer *p, uint32_t variable)
{
    enum { MAX_USER_NAMES = 512 };
    const char *wanted = p->function->variables.items[variable].name;
    if (!wanted || p->code->level > 0)
        return tw_arena_format(p->arena, "r%u", variable);
    const char *plain = plain_name(p->arena, wanted);
    if (!p->dialect->keeps_user_names || p->user_names.count >= MAX_USER_NAMES || !is_free_name(p, plain))
        return tw_arena_format(p->arena, "r%u_%s", variable, plain);
    TW_PUSH(p->arena, p->user_names, plain);
    return plain;
}

const char *tw_print_variable(tw_printer *p, uint32_t variable)
{
    if (!p->variable_names[variable]) {
        const ir_variable *v = &p->function->variables.items[variable];
        p->variable_names[variable] = variable_name(p, variable);
        tw_text_format(&p->locals, "    %s %s;\n", tw_print_type(v->type, v->vector), p->variable_names[variable]);
    }
    return p->variable_names[variable];
}
