// Statements of the kernel in the shapes that passes look for, which random ones seldom take.
#include "writer.h"

static const char *own_field(gen_writer *w)
{
    return gen_expand(w, "out[id * %d + %d]", w->out_stride, gen_between(w, 0, w->out_stride - 1));
}

static void update_in_place(gen_writer *w)
{
    for (int count = gen_between(w, 1, 7); count; count--) {
        const char *target = gen_chance(w, 85) ? own_field(w) : "image[row][x]";
        if (gen_chance(w, 20))
            gen_line(w, "if ((%s ^ h) & $(1,2,7)) %s = $k;", target, target);
        else if (gen_chance(w, 30))
            gen_line(w, "h = h * 33 + %s;", target);
        else
            gen_line(w, "%s $(^=,^=,=) %s ^ (h >> $k);", target, own_field(w));
    }
}

// The views reach twice as far as the grid, and some more.
static void read_neighbours(gen_writer *w)
{
    const char *view = gen_expand(w, "$(a,a,b)"), *sum = gen_name(w, 'v');
    gen_line(w, "unsigned %s = 0;", sum);
    gen_line(w, "if (x > $(0,1,4) && x < width - $(0,1,3) && row > 0 $(,&& row < height - 1,&& x %% 4 != y %% 3)) {");
    for (int count = gen_between(w, 1, 5); count; count--)
        gen_line(w, "%s = %s * 3 + %s[(row $(,,+ 1,- 1)) * width + x $(,,+ 1,- 1,+ 2,+ 5)];", sum, sum, view);
    gen_line(w, gen_chance(w, 50) ? "image[row][x] = %s;" : "h += %s;", sum);
    gen_line(w, "}");
    gen_line(w, "h = h * 33 + %s;", sum);
}

static void iterate(gen_writer *w)
{
    const char *i = gen_name(w, 'i'), *v = gen_name(w, 'v');
    gen_line(w, "float %s = $r; $(int,int,int64_t,unsigned) %s = $(0,0,n,h & 7);", v, i);
    gen_line(w, "for (; %s < $(16,19,n + 9,3) $(,&& %s != 0); %s++) {", i, v, i);
    if (gen_chance(w, 50))
        gen_line(w, "%s = sqrtf(%s) * $(1.5f,0x1p-60f,0x1p60f,-1);", v, v);
    gen_line(w, "if (%s > $(9,1e6f,0x1p100f)) break;", v);
    gen_line(w, "%s = %s * $(1.5f,2,0.5f) $(,+ 0.25f);", v, v);
    gen_line(w, "}");
    gen_line(w, "h = h * 33 + float_bits(%s) + %s;", v, i);
}

static void read_block(gen_writer *w)
{
    int size = 4 << gen_between(w, 0, 2);
    for (int count = gen_between(w, 1, 4); count; count--) {
        gen_line(w, "h = h * 33 + b[x / %d * %d + $k] + b[x %% %d + $k];", size, size, size);
        gen_line(w,
                 "h += $(a,b)[(x $(>> 1,/ 4 * 2,^ 1,^ 6,| 2,& ~1,* 3 >> 2)) $(,+ x %% 2,- x %% 4 + 3) + $(0,n,row)];");
        gen_line(w, "h += b[x $(==,!=,<,>=) $(n,m,37) ? x + $k : x];");
    }
}

static void divide(gen_writer *w)
{
    gen_line(w, "h = h * 33 + float_bits((float)($W)$i / $(255.0f,3.0f,-7.0f,0.1f,1e-9f,16777215.0f));");
}

static void count_bits(gen_writer *w)
{
    const char *v = gen_name(w, 'v');
    gen_line(w, "for ($(unsigned,uint64_t,uint8_t) %s = $i; %s $(,!= 0,> 0); %s &= %s - 1) $(h++,h++,h += 3);", v, v, v,
             v);
}

static void test_bounds(gen_writer *w)
{
    const char *v = gen_name(w, 'v');
    gen_line(w, "$(int,int64_t) %s = x - $(3,m,y);", v);
    gen_line(w, "h = h * 33 + (%s >= 0 $(,&& h & 1) && %s < $(m,k,m - n,width,5));", v, v);
    gen_line(w, "if (%s < 0 $(,|| h & 2) || %s >= $(m,k,m - n,width,5)) h ^= $k;", v, v);
}

static void load_on_both_sides(gen_writer *w)
{
    const char *cell = gen_expand(w, w->only_writes ? "$(a,b)[id + $k]" : "$(a[id + 1],image[row][x],image[row][x])");
    gen_line(w, "if ((x ^ h) & $(1,2,7)) h += %s * 3 $(,+ b[x]);", cell);
    gen_line(w, "else { $(,,image[row][x] = h;) h ^= $(,b[x + 1] +) %s; }", cell);
}

static void scan_window(gen_writer *w)
{
    const char *i = gen_name(w, 'i'), *at = gen_name(w, 'v'), *radius = gen_expand(w, "$(n,n,m,9,n / 2)");
    const char *centre = gen_expand(w, "$(x,x,x + 1,2 * x,width - x,x + y,x + k)");
    bool is_offset = gen_chance(w, 50);
    if (is_offset)
        gen_line(w, "for (int %s = $(0,-%s); %s $(<,<=) %s; %s++) {", i, radius, i, radius, i);
    else
        gen_line(w, "for (int %s = x - %s; %s $(<,<=) x + %s; %s++) {", i, radius, i, radius, i);
    gen_line(w, "int %s = %s $(+,+,-,+ 2 *) %s;", at, is_offset ? centre : "0", i);
    if (gen_chance(w, 30))
        gen_line(w, "if (%s < $(0,0,1,m)) %s = $(0,0,-%s,%s + width);", at, at, at, at);
    if (gen_chance(w, 30))
        gen_line(w, "if (%s $(>=,>) $(width,width - 1,40)) %s = $(width - 1,%s - width);", at, at, at);
    gen_line(w, "if (%s $(,,+ 0u) $(<,<,<=) $(width,width,width - m,33) && %s $(>=,>) $(0,0,2)) h = h * 3 + b[%s];", at,
             at, at);
    if (gen_chance(w, 30))
        gen_line(w, "else h += 7;");
    gen_line(w, "}");
}

static void walk_row(gen_writer *w)
{
    const char *i = gen_name(w, 'i'), *end = gen_name(w, 'v');
    gen_line(
        w, "for ($(int,int,unsigned,int64_t) %s = id + (b[id] & 7), %s = %s + (b[id + 1] & $(3,15,31)); %s < %s; %s++)",
        i, end, i, i, end, i);
    gen_line(w, "h = h * 3 + $(a,b)[%s] $(,+ b[%s]) $(,+ a[b[%s] & 15],+ bytes[%s & 7]);", i, i, i, i);
}

void gen_idiom(gen_writer *w)
{
    static void (*const idioms[])(gen_writer *) = {scan_window, walk_row,        read_neighbours, iterate,
                                                   read_block,  divide,          count_bits,      load_on_both_sides,
                                                   test_bounds, update_in_place, update_in_place};
    idioms[random_below(&w->random, TW_COUNT(idioms) - (w->only_writes ? 2 : 0))](w);
}
