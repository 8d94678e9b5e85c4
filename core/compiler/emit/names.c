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

// Neither a generated name nor one of the prelude's ends in an underscore.
static bool is_reserved(const tw_printer *p, const char *name)
{
    static const char *const predefined[] = {"asm",     "typeof",  "linux",         "unix",         "i386",
                                             "lane",    "true",    "false",         "nullptr",      "constexpr",
                                             "alignas", "alignof", "static_assert", "thread_local", "typeof_unqual",
                                             "vector",  "pixel"};
    if (name[strlen(name) - 1] == '_')
        return false;
    for (size_t i = 0; i < TW_COUNT(predefined); i++)
        if (!strcmp(name, predefined[i]))
            return true;
    return (strchr("abprv", name[0]) && is_digit(name[1])) || !strncmp(name, "tw_", 3) || !strncmp(name, "TW_", 3) ||
           strstr(name, "_twill") || tw_prelude_has(p->prelude, name);
}

// The local that stands for the user's variables of one name and type, or NULL if there are too many already.
static const char *shown_local(tw_printer *p, const char *name, const char *type)
{
    enum { MAX_SHOWN = 512 };
    size_t i = 0;
    while (i < p->shown.count && strcmp(name, p->shown.items[i].name) != 0)
        i++;
    if (i < p->shown.count ? strcmp(type, p->shown.items[i].type) != 0 : is_reserved(p, name))
        return shown_local(p, tw_arena_format(p->arena, "%s_", name), type);
    if (i == MAX_SHOWN)
        return NULL;
    if (i == p->shown.count) {
        TW_PUSH(p->arena, p->shown, ((struct tw_shown){name, type}));
        tw_text_format(&p->locals, "    %s %s;\n", type, name);
    }
    return name;
}

void tw_print_show(tw_printer *p, const ir_inst *show)
{
    const ir_inst *value = show->args[0];
    bool is_signed = ir_is_integer(value->type) && show->imm;
    const char *type = is_signed ? tw_ir_type_name(value->type) : tw_print_type(value->type, false);
    const char *local = shown_local(p, plain_name(p->arena, show->name), type);
    if (local)
        tw_print_line(p, "%s = %s;", local, tw_print_value(p, value));
}

const char *tw_print_variable(tw_printer *p, uint32_t variable)
{
    if (!p->variable_names[variable]) {
        const ir_variable *v = &p->function->variables.items[variable];
        p->variable_names[variable] = tw_arena_format(p->arena, "r%u", variable);
        tw_text_format(&p->locals, "    %s %s;\n", tw_print_type(v->type, v->vector), p->variable_names[variable]);
    }
    return p->variable_names[variable];
}
