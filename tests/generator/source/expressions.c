// Random expressions. Each is a primary or stands in parentheses. No result depends on the sign or payload of a NaN.
#include "writer.h"

#include <string.h>

static bool stops_here(gen_writer *w)
{
    return w->depth <= 0 || gen_chance(w, 20);
}

static const char *integer_constant(gen_writer *w)
{
    static const char *const edges[] = {
        "0",
        "1",
        "(-1)",
        "127",
        "128",
        "255",
        "32767",
        "65536",
        "31",
        "32",
        "63u",
        "INT32_MAX",
        "INT32_MIN",
        "UINT32_MAX",
        "0x80000000",
        "INT64_MAX",
        "INT64_MIN",
        "UINT64_MAX",
        "'a'",
        "(-7l)",
        "0x9e3779b9",
        "0x100000001",
        "sizeof(struct record)",
    };
    return gen_chance(w, 50) ? gen_expand(w, "$k$(,,,u,l,ul)") : RANDOM_ITEM(&w->random, edges);
}

static const char *integer_leaf(gen_writer *w)
{
    gen_place place = w->depth < -2 || gen_chance(w, 20) ? (gen_place){0} : gen_find(w, KIND_INTEGER, 0);
    if (!place.text)
        return integer_constant(w);
    return place.flags & PLACE_WIDE_BITS ? gen_expand(w, "((%s)%s)", place.type->name, place.text) : place.text;
}

const char *gen_call(gen_writer *w, const gen_helper *helper)
{
    w->depth--;
    gen_place wanted = {.type = helper->pointee, .flags = PLACE_UNCHECKED | (helper->writes ? PLACE_WRITABLE : 0)};
    wanted.extents[0] = 1;
    const char *address = gen_find_address(w, wanted, w->places.count).text;
    const char *call =
        address ? gen_expand(w, "%s($i, $r, %s, %s)", helper->name, address, gen_value(w, &gen_record_type)) : NULL;
    w->depth++;
    return call;
}

// Something that only some modules have, or NULL.
static const char *special_value(gen_writer *w, int kind)
{
    if (w->flavour == FLAVOUR_GROUPS && gen_chance(w, 10))
        return gen_collective(w, kind == KIND_REAL);
    if (!w->helpers.count || !gen_chance(w, 10))
        return NULL;
    const gen_helper *helper = &w->helpers.items[random_below(&w->random, w->helpers.count)];
    return (int)helper->result->kind == kind && !helper->writes ? gen_call(w, helper) : NULL;
}

const char *gen_integer(gen_writer *w)
{
    static const gen_rule rules[] = {
        {24, "($i $(+,+,-,*) $i)"},
        {12, "($i $(&,|,^) $i)"},
        {4, "SHIFT($i, $(<<,>>), $i)"},
        {4, "($i $(<<,>>) $k)"},
        {6, "$(DIVIDE,REMAINDER)($i, $d)"},
        {10, "(($T)$i)"},
        {6, "($c ? $i : $i)"},
        {3, "$c"},
        {4, "($(~,-) $i)"},
        {5, "TO($T, $r)"},
        {2, "$(LEAST,MOST)($u, $(x,y,id,h))"},
        {1, "abs((int)$i)"},
        {1, "HIGH($W, $i, $i)"},
        {2, "__builtin_$(popcount,popcountll,clz,clzll,ctz,ctzll)($i)"},
        {1, "__builtin_bswap$(16,32,64)($i)"},
    };
    if (stops_here(w))
        return integer_leaf(w);
    const char *special = special_value(w, KIND_INTEGER);
    return special ? special : GEN_APPLY(w, rules);
}

const char *gen_divisor(gen_writer *w)
{
    static const gen_rule rules[] = {
        {3, "($i | 1)"}, {3, "$k$(,u,l)"}, {1, "$(-1,-3,1000,-8,641u,INT32_MIN)"}, {1, "($u | 2)"}};
    return w->may_fault && gen_chance(w, 30) ? gen_expand(w, "($i & 255)") : gen_expand(w, "(%s)", GEN_APPLY(w, rules));
}

const char *gen_real(gen_writer *w)
{
    // The cast keeps a product from being fused with a sum around it.
    static const gen_rule rules[] = {
        {12, "($r $(+,-) $r)"},
        {6, "(($F)($r * $r))"},
        {3, "($r / $r)"},
        {3, "FUSE_LEFT($F, $r, $r, $(+,-), $r)"},
        {3, "FUSE_RIGHT($F, $r, $(+,-), $r, $r)"},
        {5, "(($F)$i)"},
        {2, "(($F)$r)"},
        {2, "($r $(+,-) $i)"},
        {3, "($c ? $r : $r)"},
        {2, "(- $r)"},
        {4, "$(fabs,sqrt,floor,ceil,trunc,rint,round)$(f,f,)($r)"},
        {3, "$(fmin,fmax)$(f,f,)($r, $r)"},
    };
    static const gen_rule constants[] = {{6, "$k.$(0,5,25,1)$(f,f,)"},
                                         {2, "($(0.0f,-0.0f,1.0f,-1.0f,0.0,1e-40f,3e38f,0x1p31f,-0x1p63,1e10))"},
                                         {1, "($(NAN,INFINITY,-INFINITY,0.5f))"}};
    if (stops_here(w)) {
        gen_place place = w->depth < -2 || gen_chance(w, 20) ? (gen_place){0} : gen_find(w, KIND_REAL, 0);
        return place.text ? place.text : GEN_APPLY(w, constants);
    }
    const char *special = special_value(w, KIND_REAL);
    return special ? special : GEN_APPLY(w, rules);
}

const char *gen_condition(gen_writer *w)
{
    static const gen_rule simple[] = {
        {3, "(($(id,x,y,h) $(&,%) $k) $(==,!=) 0)"}, {2, "($(x,id,y) $(<,>=) $u)"}, {1, "($u > $k)"}, {3, "($i & 1)"}};
    static const gen_rule rules[] = {
        {8, "($i $(<,<=,>,>=,<,>,==,!=) $i)"},
        {3, "($r $(<,<=,>,>=,==,!=) $r)"},
        {4, "($c $(&&,||) $c)"},
        {1, "(!$c)"},
    };
    return w->depth <= 0 || gen_chance(w, 35) ? GEN_APPLY(w, simple) : GEN_APPLY(w, rules);
}

const char *gen_uniform(gen_writer *w)
{
    static const gen_rule rules[] = {{1, "($u $(+,-,*,^) $u)"}};
    if (w->depth > 0 && gen_chance(w, 25))
        return GEN_APPLY(w, rules);
    gen_place place = gen_find(w, KIND_INTEGER, PLACE_UNIFORM);
    return place.text ? place.text : gen_expand(w, "$k");
}

static const char *record_literal(gen_writer *w)
{
    gen_place member = w->members.items[random_below(&w->random, w->members.count)];
    // An initialiser of part of a union would leave the rest of it unspecified.
    if (strchr(member.text, '@'))
        return "((struct record){0})";
    w->depth--;
    const char *value = gen_value(w, member.type);
    w->depth++;
    return gen_expand(w, "((struct record){.%s = %s})", member.text, value);
}

const char *gen_value(gen_writer *w, const gen_type *type)
{
    if (type->kind != KIND_RECORD)
        return type->kind == KIND_INTEGER || gen_chance(w, 10) ? gen_integer(w) : gen_real(w);
    const char *record = gen_chance(w, 75) ? gen_find(w, KIND_RECORD, 0).text : NULL;
    if (!record)
        return record_literal(w);
    const char *other = w->depth > 0 && gen_chance(w, 20) ? gen_find(w, KIND_RECORD, 0).text : NULL;
    return other ? gen_expand(w, "($c ? %s : %s)", record, other) : record;
}
