// Pointers in private structs and arrays, behind void *, and moved by memcpy, still name what they named.
// run: --grid 4 out=zeros:4x24 --print out
// digest: f9fac93a7aec0152
#include <stddef.h>
#include <twill/kernel.h>

#define PUT(value) (*next++ = (int64_t)(value))

typedef struct node {
    int value;
    struct node *next;
} node;

typedef struct {
    const int *items;
    int count;
} span;

typedef struct {
    float mass;
    struct place {
        float x, y, z;
    } at;
} body;

static const int primes[] = {2, 3, 5, 7, 11, 13};

static span tail(span s, int skipped)
{
    s.items += skipped;
    s.count -= skipped;
    return s;
}

static int total(void *context)
{
    const span *s = context;
    int sum = 0;
    for (const int *p = s->items + s->count; p != s->items;)
        sum += *--p;
    return sum;
}

static void insert(node **list, node *n)
{
    while (*list && (*list)->value < n->value)
        list = &(*list)->next;
    n->next = *list;
    *list = n;
}

static float mass_of(const struct place *at)
{
    return ((const body *)((const char *)at - offsetof(body, at)))->mass;
}

TW_KERNEL void follow(int64_t out[4][24])
{
    int k = (int)tw_global_id(0);
    int64_t *next = out[k];

    node pool[4], *head = NULL;
    for (int i = 0; i < 4; i++) {
        pool[i].value = (i * 3 + k) % 4 * 10 + i;
        insert(&head, &pool[i]);
    }
    for (const node *n = head; n; n = n->next)
        PUT(n->value * 10 + (n - pool));

    int mine[3] = {100, 200, k};
    span spans[3] = {{primes, 6}, {mine, 3}};
    spans[2] = tail(spans[k & 1], 1);
    PUT(total(&spans[2]));
    PUT(tail(k > 1 ? spans[0] : spans[1], 2).items[0]);

    span moved[3];
    memcpy(moved, spans, sizeof spans);
    memset(&spans[1], 0, sizeof spans[1]);
    PUT(total(moved + 1) + (spans[1].items == NULL) + 2 * !spans[0].items);

    int a = 1, b = 2, *pair[2] = {&a, &b}, **chosen = pair + (k & 1);
    int *other = *chosen;
    *chosen = pair[!(k & 1)];
    **chosen += 10;
    *other *= 3;
    PUT(a * 100 + b + (pair[0] == pair[1]));

    body bodies[2] = {{1, {2, 3, 4}}, {5, {6, 7, 8}}};
    const float *flat = &bodies[0].mass;
    PUT(flat[k + 3] * 10 + mass_of(&bodies[k & 1].at));

    int table[3][4];
    for (int *p = &table[0][0], i = 0; p < &table[2][4]; p++)
        *p = i++;
    int(*rows[2])[4] = {table, table + 1};
    PUT(rows[k & 1][1][k] + (*rows[1])[0] + (rows[1] - rows[0]) + (1 + table)[0][k] + k[mine - 1 + 1 - k]);
}
