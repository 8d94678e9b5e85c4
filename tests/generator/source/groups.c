// Collectives, barriers and group memory.
//
// An item writes only its own slot of `tile`, and reads another's only between two barriers that both take part in.
// Where items may have parted, it finds such a partner by asking the others for their numbers.
#include "writer.h"

const char *gen_collective(gen_writer *w, bool is_real)
{
    static const gen_rule integers[] = {
        {6, "tw_$(warp,group)_$(sum,min,max,scan)(($W)$i)"},
        {2, "((int)tw_$(warp,group)_$(any,all)($c))"},
        {1, "tw_warp_ballot($c)"},
        {3, "tw_warp_shuffle$(,_up,_down,_xor)(($W)$i, $(1,2,5,16,31,n))"},
        {2, "tw_warp_shuffle$(,_up,_down,_xor)(($W)$i, (int)($i & 63) - 2)"},
        {2, "tw_group_broadcast(($W)$i, $(0,1,n,m))"},
        {1, "tw_group_broadcast(($W)$i, (int)($i & 127))"},
    };
    static const gen_rule reals[] = {
        {6, "tw_$(warp,group)_$(sum,sum,min,max,scan)(($F)$r)"},
        {2, "tw_warp_shuffle$(,_up,_down,_xor)(($F)$r, $(1,3,8,n))"},
        {1, "tw_group_broadcast(($F)$r, $(0,n))"},
    };
    return is_real ? GEN_APPLY(w, reals) : GEN_APPLY(w, integers);
}

void gen_begin_group_body(gen_writer *w)
{
    gen_line(w, "tile[own] = a[id]; slots[own] = $i; if (own == 0) tally = 0; tw_barrier();");
}

// One line, so that reducing a failure keeps or drops it whole.
static void exchange(gen_writer *w)
{
    bool in_warp = gen_chance(w, 30);
    const char *barrier = in_warp ? "tw_warp_barrier();" : "tw_barrier();", *partner, *name = gen_name(w, 'v');
    if (in_warp)
        partner = "tw_warp_shuffle_$(up,down,xor)(own, $k)";
    else if (w->divergent)
        partner = "tw_group_broadcast(own, (int)((unsigned)$i % MEMBERS))";
    else
        partner = gen_chance(w, 30) ? "(unsigned)$i % MEMBERS" : "($(own + 1,own * 2,MEMBERS - 1 - own,n)) % MEMBERS";
    const gen_type *type = w->integers[1];
    gen_line(w, "tile[own] = $i; %s %s %s = tile[%s]; %s", barrier, type->name, name, partner, barrier);
    gen_add_place(w, (gen_place){name, type, .flags = PLACE_WRITABLE});
}

static void reduce_as_tree(gen_writer *w)
{
    gen_line(w, "tile[own] = $i; tw_barrier(); for (int s = SPAN / 2; s > 0; s /= 2) { "
                "if (own < s && own + s < MEMBERS) tile[own] $(+,^)= tile[own + s]; tw_barrier(); } "
                "h += tile[0]; tw_barrier();");
}

void gen_group_statement(gen_writer *w)
{
    int drawn = gen_between(w, 0, 9);
    if (drawn == 0)
        gen_line(w, "tw_$(,,warp_)barrier();");
    else if (w->helper || drawn < 4)
        gen_line(w, "h = h * 33 + %s;", gen_collective(w, false));
    else if (drawn == 4 && !w->divergent)
        reduce_as_tree(w);
    else if (drawn == 5 && !w->divergent)
        gen_line(w, "tw_atomic_$(add,max,or)(&tally, (unsigned)$i); tw_barrier(); h += tally; tw_barrier();");
    else
        exchange(w);
}
