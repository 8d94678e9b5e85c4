// Declares variables, arrays and pointers, all of them initialised.
#include "writer.h"

static void declare_variable(gen_writer *w, const gen_type *type)
{
    const char *name = gen_name(w, 'v');
    gen_line(w, "%s %s = %s;", type->name, name, gen_value(w, type));
    gen_add_place(w, (gen_place){name, type, .flags = PLACE_WRITABLE});
}

static void declare_array(gen_writer *w, const gen_type *type)
{
    const char *name = gen_name(w, 'a');
    int rows = gen_chance(w, 20) ? gen_between(w, 2, 3) : 0, count = gen_between(w, 2, rows ? 3 : 6);
    w->depth--;
    const char *first = gen_value(w, type);
    const char *second = gen_value(w, type);
    w->depth++;
    if (rows) {
        gen_line(w, "%s %s[%d][%d] = {{%s}, [1][1] = %s};", type->name, name, rows, count, first, second);
        gen_add_place(w, (gen_place){gen_expand(w, "%s[@][@]", name), type, PLACE_WRITABLE, .extents = {rows, count}});
    } else {
        gen_line(w, "%s %s[%d] = {%s, %s};", type->name, name, count, first, second);
        gen_add_place(w, (gen_place){gen_expand(w, "%s[@]", name), type, PLACE_WRITABLE, .extents = {count}});
    }
}

// Returns the lvalue that holds the pointer: a variable, a member or an element.
static const char *declare_holder(gen_writer *w, const char *type, const char *value)
{
    const char *name = gen_name(w, 'p');
    switch (gen_between(w, 0, 5)) {
    case 0:
        gen_line(w, "struct { int tag; %s *at; } %s_ = {1, %s}, %s = %s_;", type, name, value, name, name);
        return gen_expand(w, "%s.at", name);
    case 1:
        gen_line(w, "%s *%s[2] = {%s}; %s[1] = %s[0];", type, name, value, name, name);
        return gen_expand(w, "%s[$(0,1,id & 1,y & 1)]", name);
    default: gen_line(w, "%s *%s = %s;", type, name, value); return name;
    }
}

static void declare_pointer(gen_writer *w)
{
    size_t count = w->places.count;
    gen_place place = {.flags = PLACE_UNCHECKED | (gen_chance(w, 50) ? PLACE_WRITABLE : 0),
                       .backward = gen_chance(w, 20)};
    gen_place first = gen_find_address(w, place, count);
    if (!first.text)
        return;
    place.type = first.type;
    place.extents[0] = first.extents[0];
    if (!(first.flags & (PLACE_UNCHECKED | PLACE_NESTED)) && gen_chance(w, 50))
        place.flags &= ~(unsigned)PLACE_UNCHECKED;
    const char *second = gen_chance(w, 70) ? gen_find_address(w, place, count).text : NULL;
    const char *value = second ? gen_expand(w, "$c ? %s : %s", first.text, second) : first.text;
    const char *type = gen_expand(w, "%s%s", place.flags & PLACE_WRITABLE ? "" : "const ", place.type->name);
    place.pointer = declare_holder(w, type, value);
    place.outlived_by = count;
    if (place.backward)
        place.text = gen_expand(w, "%s[-(int)@]", place.pointer);
    else
        place.text = gen_expand(w, gen_chance(w, 70) ? "%s[@]" : "(*(%s + @))", place.pointer);
    gen_add_place(w, place);
}

void gen_retarget_pointer(gen_writer *w)
{
    for (size_t i = w->places.count; i-- > 0;) {
        gen_place place = w->places.items[i];
        const char *address = place.pointer ? gen_find_address(w, place, place.outlived_by).text : NULL;
        if (address) {
            gen_line(w, "%s = %s;", place.pointer, address);
            return;
        }
    }
}

// A helper that writes through its pointer is called only here, where nothing else is evaluated beside it.
static void declare_result(gen_writer *w)
{
    const gen_helper *helper = &w->helpers.items[random_below(&w->random, w->helpers.count)];
    const char *call = gen_call(w, helper);
    if (!call)
        return;
    const char *name = gen_name(w, 'v');
    gen_line(w, "%s %s = %s;", helper->result->name, name, call);
    gen_add_place(w, (gen_place){name, helper->result, .flags = PLACE_WRITABLE});
}

void gen_declare(gen_writer *w)
{
    const gen_type *type = gen_chance(w, 15) ? &gen_record_type : gen_scalar_type(w);
    int drawn = gen_between(w, 0, 9);
    if (drawn < 2)
        declare_array(w, type);
    else if (drawn < 4)
        declare_pointer(w);
    else if (drawn < 6 && w->helpers.count)
        declare_result(w);
    else
        declare_variable(w, type);
}

void gen_observe(gen_writer *w, gen_place place)
{
    const char *text = gen_fill_indices(w, place);
    if (place.type->kind == KIND_RECORD) {
        place = w->members.items[random_below(&w->random, w->members.count)];
        text = gen_expand(w, "%s.%s", text, gen_fill_indices(w, place));
    }
    if (place.type->kind == KIND_REAL)
        gen_line(w, "h = h * 33 + fold(%s_bits(%s));", place.type->name, text);
    else
        gen_line(w, place.type->bits == 64 ? "h = h * 33 + fold((%s)%s);" : "h = h * 33 + (%s)%s;", place.type->name,
                 text);
}
