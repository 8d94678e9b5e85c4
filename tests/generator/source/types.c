// A module's types, and the random layout of its one struct.
#include "writer.h"

#include <string.h>

enum { FIRST_WIDE = 6, FIRST_REAL = 10 };

static const gen_type types[] = {
    {"bool", KIND_INTEGER, 1},      {"char", KIND_INTEGER, 8},      {"int8_t", KIND_INTEGER, 8},
    {"uint8_t", KIND_INTEGER, 8},   {"short", KIND_INTEGER, 16},    {"uint16_t", KIND_INTEGER, 16},
    {"int", KIND_INTEGER, 32},      {"unsigned", KIND_INTEGER, 32}, {"int64_t", KIND_INTEGER, 64},
    {"uint64_t", KIND_INTEGER, 64}, {"float", KIND_REAL, 32},       {"double", KIND_REAL, 64},
};

const gen_type gen_record_type = {"struct record", KIND_RECORD, 0};

const gen_type *gen_named_type(const char *name)
{
    const gen_type *type = types;
    while (strcmp(type->name, name) != 0)
        type++;
    return type;
}

static const gen_type *any_integer(gen_writer *w)
{
    return &types[gen_between(w, 0, FIRST_REAL - 1)];
}

const gen_type *gen_wide_type(gen_writer *w)
{
    return &types[gen_between(w, FIRST_WIDE, FIRST_REAL - 1)];
}

void gen_choose_types(gen_writer *w)
{
    w->integers[0] = gen_named_type("int");
    for (size_t i = 1; i < TW_COUNT(w->integers); i++)
        w->integers[i] = any_integer(w);
    w->real = &types[FIRST_REAL + gen_chance(w, 30)];
    w->hash = gen_named_type(gen_chance(w, 70) ? "unsigned" : "uint64_t");
    w->counter = gen_wide_type(w);
}

const gen_type *gen_integer_type(gen_writer *w)
{
    return gen_chance(w, 80) ? RANDOM_ITEM(&w->random, w->integers) : any_integer(w);
}

const gen_type *gen_real_type(gen_writer *w)
{
    return gen_chance(w, 80) ? w->real : &types[FIRST_REAL + gen_chance(w, 50)];
}

const gen_type *gen_scalar_type(gen_writer *w)
{
    return gen_chance(w, 75) ? gen_integer_type(w) : gen_real_type(w);
}

// ---- The struct ----

static void add_member(gen_writer *w, const char *text, const gen_type *type, unsigned flags, int extent)
{
    TW_PUSH(w->arena, w->members, (gen_place){text, type, flags | PLACE_NESTED, .extents = {extent}});
}

static void define_bit_fields(gen_writer *w)
{
    for (int count = gen_between(w, 1, 3); count; count--) {
        const gen_type *type = any_integer(w);
        const char *name = gen_name(w, 'm');
        if (gen_chance(w, 15))
            gen_line(w, "int : $(0,3);");
        gen_line(w, "%s %s : %d;", type->name, name, gen_between(w, 1, type->bits));
        add_member(w, name, type, PLACE_NO_ADDRESS | (type->bits == 64 ? PLACE_WIDE_BITS : 0), 0);
    }
}

// Its first member covers it, so an initialiser leaves no byte unspecified. It is only reached as a union.
static void define_union(gen_writer *w, const char *name)
{
    gen_line(w, "union { unsigned whole; uint8_t bytes[4]; short halves[2]; } %s;", name);
    add_member(w, gen_expand(w, "%s.whole", name), gen_named_type("unsigned"), PLACE_NO_ADDRESS, 0);
    add_member(w, gen_expand(w, "%s.bytes[@]", name), gen_named_type("uint8_t"), PLACE_NO_ADDRESS, 4);
    add_member(w, gen_expand(w, "%s.halves[@]", name), gen_named_type("short"), PLACE_NO_ADDRESS, 2);
}

static void define_member(gen_writer *w, unsigned flags)
{
    const gen_type *type = gen_scalar_type(w), *other = gen_scalar_type(w);
    const char *name = gen_name(w, 'm');
    int extent = gen_between(w, 1, 3);
    switch (gen_between(w, 0, 7)) {
    case 0: define_bit_fields(w); break;
    case 1: define_union(w, name); break;
    case 2:
        gen_line(w, "%s %s[%d];", type->name, name, extent);
        add_member(w, gen_expand(w, "%s[@]", name), type, flags, extent);
        break;
    case 3:
        gen_line(w, "struct { %s first; %s second; } %s;", type->name, other->name, name);
        add_member(w, gen_expand(w, "%s.first", name), type, flags, 0);
        add_member(w, gen_expand(w, "%s.second", name), other, flags, 0);
        break;
    default:
        gen_line(w, "%s%s %s;", gen_chance(w, 8) ? "_Alignas(16) " : "", type->name, name);
        add_member(w, name, type, flags, 0);
    }
}

void gen_define_record(gen_writer *w)
{
    bool packed = gen_chance(w, 15);
    gen_line(w, "struct %srecord {", packed ? "__attribute__((packed)) " : "");
    for (int count = gen_between(w, 1, 4); count; count--)
        define_member(w, packed ? PLACE_NO_ADDRESS : 0);
    gen_line(w, "};");
}
