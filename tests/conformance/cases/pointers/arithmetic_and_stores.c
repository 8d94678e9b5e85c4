// Pointers walk, compare, subtract and swap, in variables and in private structs, and stores through them land.
// run: --grid 67 rows=random:67x8 others=random:67x8:1 out=zeros:67x5 --print rows --print others --print out
// digest: 578174b2ed2b2fb6
#include <stddef.h>
#include <twill/kernel.h>

struct cursor {
    int16_t *at, *end;
};

struct node {
    int value;
    struct node *next;
};

static int16_t *advance(struct cursor *c, int steps)
{
    int16_t *was = c->at;
    c->at = c->end - c->at > steps ? c->at + steps : c->end;
    return was;
}

static void swap(int16_t **a, int16_t **b)
{
    int16_t *held = *a;
    *a = *b;
    *b = held;
}

TW_KERNEL void walk(int16_t rows[67][8], int16_t others[67][8], int out[67][5])
{
    int i = tw_global_id(0), sum = 0;
    int16_t own[8] = {1, 2, 3}, *from = rows[i], *to = i % 3 ? others[i] : own;
    for (int pass = 0; pass < i % 4; pass++) {
        for (int16_t *p = from + 8, *q = to; p != from;)
            *q++ += *--p;
        swap(&from, &to);
    }
    out[i][0] = (from == rows[i]) + 2 * (to == own) + 4 * (from + 1 > from) + 8 * (from != to) + 16 * own[2];

    struct cursor c = {from, from + 8}, start = c;
    while (c.at < c.end)
        sum += *advance(&c, 1 + i % 3);
    out[i][1] = sum;
    out[i][2] = (c.at - start.at) * 100 + ((char *)&start.at[i % 8] - (char *)from);

    struct node nodes[3] = {{i, &nodes[2]}, {7, NULL}, {100, i & 1 ? &nodes[1] : NULL}};
    for (struct node *n = nodes; n; n = n->next)
        out[i][3] += n->value;

    int first = 1, second = 2, *target = i & 2 ? &first : &second;
    *target += 10;
    out[i][4] = 100 * first + second + "twill"[i % 6];
}
