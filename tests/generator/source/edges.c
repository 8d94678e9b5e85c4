// Bodies that are aimed at the proofs that drop checks: a few accesses, under guards and loops, at indices that can be
// bounded from the grid and the arguments, or nearly so. `base` moves the indices, so that a launch can put the least
// at 0; see gen_launch.knobs.
#include "writer.h"

const char *gen_edge_leaf(gen_writer *w)
{
    if (w->places.count && gen_chance(w, 50))
        return gen_pick(w, w->places.count, false).text;
    static const gen_rule leaves[] = {
        {8, "$(x,x,x,y,y,z)"},
        {4, "((int)$(x,x,y))"},
        {1, "((unsigned)x)"},
        {6, "$(n,m)"},
        {3, "$(k,u)"},
        {4, "$k"},
        {1, "id"},
        {1, "tw_global_size($(0,1))"},
    };
    return GEN_APPLY(w, leaves);
}

const char *gen_edge_index(gen_writer *w)
{
    static const gen_rule rules[] = {
        {14, "($e $(+,+,-) $e)"},
        {5, "($e $(+,-) $k)"},
        {4, "($v * $(n,m,cols) + $e)"},
        {3, "($e * $(2,3,4,-1,-2))"},
        {1, "($v * $v)"},
        {4, "(($(int,int,unsigned,int64_t,uint64_t,short,uint8_t,int8_t))$e)"},
        {3, "($e $(/,%) $(2,3,4,7,-3,8u))"},
        {2, "$(DIVIDE,REMAINDER)($e, $v)"},
        {3, "($e $(>>,<<) $(1,2,3))"},
        {3, "($e $(&,&,|,^) $(1,3,7,15,~3,n))"},
        {5, "$(LEAST,MOST)($e, $v)"},
        {2, "LEAST(MOST($e, 0), ($(n,m) - 1))"},
        {3, "($g ? $e : $e)"},
        {1, "($(-,~) $e)"},
        {1, "abs((int)$e)"},
        {1, "((int)($e * $(65536,0x40000000,0x7fffffff)) $(/ 65536,>> 28))"},
        {1, "((int)$e + $(INT32_MAX - 2,INT32_MIN) - $(INT32_MAX,INT32_MIN))"},
        {1, "(bytes[$v & 31] $(,& 7,% 5))"},
        {1, "TO(int, ((float)$e * 0.75f))"},
    };
    return w->depth <= 0 || gen_chance(w, 25) ? gen_edge_leaf(w) : GEN_APPLY(w, rules);
}

const char *gen_edge_guard(gen_writer *w)
{
    static const gen_rule simple[] = {
        {10, "($v $(<,<,<=,>,>=,>=,==,!=) $v)"},
        {4, "($e $(<,<=,>,>=) $e)"},
        {2, "($v $(>,>=,<) 0)"},
        {2, "((unsigned)$v < (unsigned)$v)"},
        {2, "($v + base $(<,<=,+ 1 <) tw_len(a))"},
    };
    static const gen_rule compound[] = {{4, "($g $(&&,&&,||,&,|) $g)"}, {1, "(!$g)"}};
    return w->depth > 0 && gen_chance(w, 30) ? GEN_APPLY(w, compound) : GEN_APPLY(w, simple);
}

static void access(gen_writer *w)
{
    static const gen_rule rules[] = {
        {12, "h = h * 33 + a[$e + base];"},
        {3, "h = h * 33 + a[base + $v] + a[base + $v $(+,-) 1];"},
        {2, "h = h * 33 + (a + base)[$e];"},
        {2, "h = h * 33 + *(a + $e + base - $v);"},
        {1, "h = h * 33 + a[(int)($e + base)];"},
        {2, "h = h * 33 + ($g ? a : a + 1)[$e + base];"},
        {2, "h = h * 33 + ($g ? a[$e + base] : 0);"},
        {2, "h = h * 33 + b[$e];"},
        {2, "h = h * 33 + table[$v][$e];"},
        {1, "h = h * 33 + lookup[$e];"},
        {2, "tw_atomic_add(&counters[$e + base], 1);"},
        {1, "(void)a[$e + base];"},
        {1, "assert($g || $g);"},
    };
    w->depth++;
    gen_line(w, "%s", GEN_APPLY(w, rules));
}

// Cells that a gang may fetch together: neighbours, a line of them, or a few that lie close.
static void access_several(gen_writer *w)
{
    const char *view = gen_expand(w, "$(a,a,b,bytes)"), *i = gen_name(w, 'i');
    static const gen_rule starts[] = {
        {3, "$e"},
        {2, "$(x,id) * $(n,m,2,3,4,5,6) + $v"},
        {2, "$(x,id) $(/ 2,/ 3 * 2,>> 1,^ n,% 7,& 12) + $v"},
        {1, "b[$v & 31] & $(3,15,28)"},
    };
    gen_line(w, "$(int,int,int64_t) %s = $(,,2 *,4 *) (%s) + %s;", i, GEN_APPLY(w, starts),
             *view == 'a' ? "base" : "0");
    for (int count = gen_between(w, 1, 4), cell = 0; count; count--, cell += gen_chance(w, 85) ? 1 : 2)
        gen_line(w, "h = h * 33 + %s[%s + %d];", view, i, cell);
}

static const char *declare_index(gen_writer *w, unsigned flags)
{
    const char *name = gen_name(w, 'j');
    gen_add_place(w, (gen_place){name, w->integers[0], .flags = flags});
    return name;
}

static void edge_block(gen_writer *w, bool in_loop);

// The fuel ends a loop whose bounds are wild.
static void edge_loop(gen_writer *w)
{
    const char *type = gen_expand(w, "$(int,int,int,int64_t,unsigned,uint8_t,short)");
    const char *start = gen_expand(w, gen_chance(w, 50) ? "$(0,0,1,-1)" : "$e"), *end = gen_edge_index(w);
    const char *i = declare_index(w, 0);
    int form = gen_between(w, -2, 9);
    if (form < 0) {
        const char *centre = gen_expand(w, "(int)(x $(,,,+ k,+ INT32_MAX - 40))");
        gen_line(w,
                 "for (int %s = MOST((int)(%s - $(1u,2u,n + 0u)), $(0,INT32_MIN)); %s $(<,<=) LEAST((int)(%s + $(2u,m "
                 "+ 0u)), $(40,INT32_MAX - 1)); %s++) {",
                 i, centre, i, centre, i);
        gen_line(w, "if (fuel-- <= 0) break;");
    } else if (form < 3) {
        gen_line(w, "for (int %s = $(0,0,1,-1,-2); %s $(<,<=) $(n,m,2,5,x,y); %s$(++,++, += 2, += 3)) {", i, i, i);
    } else if (form < 4) {
        gen_line(w, "for (int %s = $(n,m,n - 1,4); %s $(>,>=) $(0,1,-n); %s$(--, -= 2)) {", i, i, i);
    } else if (form < 8) {
        gen_line(w, "for (%s %s = %s; %s $(<,<,<=,!=) %s && fuel-- > 0; %s$(++,++, += 2, += n, *= 2)) {", type, i,
                 start, i, end, i);
    } else {
        gen_line(w, "for (%s %s = %s; %s $(>,>=,!=) %s && fuel-- > 0; %s$(--, -= 3, >>= 1)) {", type, i, end, i, start,
                 i);
    }
    edge_block(w, true);
    w->places.count--;
    gen_line(w, "}");
}

static void edge_branch(gen_writer *w, bool in_loop)
{
    gen_line(w, "if $g {");
    edge_block(w, in_loop);
    if (gen_chance(w, 30)) {
        gen_line(w, "} else {");
        edge_block(w, in_loop);
    }
    gen_line(w, "}");
}

static void change_index(gen_writer *w)
{
    const char *name = gen_find(w, KIND_INTEGER, PLACE_WRITABLE).text;
    if (name && gen_chance(w, 50))
        gen_line(w, "if (%s $(<,>,>=) $v) %s = $e;", name, name);
    else if (name)
        gen_line(w, "%s $(+=,+=,-=,=) $v;", name);
}

static void edge_block(gen_writer *w, bool in_loop)
{
    size_t outer = w->places.count;
    bool has_access = false;
    w->nesting++;
    for (int count = gen_between(w, 1, 4); count && w->statements_left-- > 0; count--) {
        w->depth = gen_between(w, 1, 2);
        int drawn = gen_between(w, 0, 11);
        if (drawn < 3) {
            const char *value = gen_edge_index(w);
            gen_line(w, "$(int,int,int64_t,int64_t,unsigned) %s = %s;", declare_index(w, PLACE_WRITABLE), value);
        } else if (drawn < 5) {
            gen_line(w, "if $g %s;", in_loop ? "$(break,continue,continue)" : "return");
        } else if (drawn < 7 && w->places.count) {
            change_index(w);
        } else if (w->nesting < 4) {
            has_access = true;
            if (drawn < 10)
                edge_loop(w);
            else
                edge_branch(w, in_loop);
        }
    }
    w->depth = gen_between(w, 0, 2);
    if (!has_access || gen_chance(w, 30))
        (gen_chance(w, 30) ? access_several : access)(w);
    w->nesting--;
    w->places.count = outer;
}

void gen_edge_body(gen_writer *w)
{
    w->places.count = 0;
    w->statements_left = gen_between(w, 1, 6);
    edge_block(w, false);
}
