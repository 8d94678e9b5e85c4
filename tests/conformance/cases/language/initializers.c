// Initialisers: designators, left-out braces, strings, unions, bit-fields, compound literals and tables.
// run: --grid 3 out=zeros:3x96 --print out
// digest: 4268e608ff6a1ecf
#include <stddef.h>
#include <twill/kernel.h>

#define PUT(value) (*next++ = (int64_t)(value))

typedef struct {
    short x, y;
} point;

struct shape {
    char tag[4];
    point corners[2];
    union {
        int whole;
        unsigned char bytes[4];
    };
    struct {
        unsigned low : 3, : 2, high : 7;
        int sign : 4;
    } bits;
    double weight;
};

enum { FIRST = 2, SECOND, LAST = FIRST * 4 };

static const point origin = {-3, 4};
static const struct shape shapes[] = {
    {"abc", 1, 2, 3, 4, 0x01020304, 5, 100, -3, 2.5},
    [2] = {.corners[1].y = 9, 77, .bits.high = 3, -8, .tag = {"wxyz"}},
    {.corners = {{5, 6}, [0].y = 7}, .bytes = {[2] = 1}},
};
static const int sparse[] = {[LAST] = 1, [FIRST] = 2, 3, [SECOND + 2] = sizeof shapes / sizeof *shapes};
static const char *const names[] = {"zero",
                                    "one"
                                    "!",
                                    NULL, &"three"[1]};
static const struct link {
    const struct link *next;
    const int *value;
} ring[2] = {{ring + 1, sparse + 2}, {ring, &sparse[5]}};
static const int never_set[3];

static int64_t digest(const struct shape *s)
{
    int64_t sum = 0;
    for (int i = 0; i < 4; i++)
        sum = sum * 31 + s->tag[i] + 3 * s->bytes[i];
    for (int i = 0; i < 2; i++)
        sum = sum * 31 + s->corners[i].x * 7 + s->corners[i].y;
    return sum * 31 + s->bits.low + 8 * s->bits.high + 1024 * s->bits.sign + (int)(s->weight * 4);
}

static int sum_of(const int *values, int count)
{
    int sum = 0;
    while (count--)
        sum += *values++;
    return sum;
}

TW_KERNEL void initialize(int64_t out[3][96])
{
    int k = (int)tw_global_id(0);
    int64_t *next = out[k];
    for (int i = 0; i < 4; i++)
        PUT(digest(&shapes[i]));
    for (size_t i = 0; i < sizeof sparse / sizeof *sparse; i++)
        PUT(sparse[i]);
    PUT(names[k] ? names[k][3] : names[3][0]);
    PUT(*ring[k & 1].next->value + never_set[k] + origin.x);

    struct shape local = {"a", k, 2, {0}, .bits = {k, k + 1, -k}, k * 0.25};
    PUT(digest(&local));
    struct shape again[2] = {shapes[0], local, [0].corners[0] = {.y = 8}};
    PUT(again[0].corners[0].x + again[0].corners[0].y + digest(again + 1));

    int grid[][3] = {1, 2, 3, {k}, 7, [3][1] = k + 5, 6};
    PUT(sizeof grid);
    for (int i = 0; i < 12; i++)
        PUT(grid[i / 3][i % 3]);

    char word[8] = "hi\377", exact[2] = "ok",
         sized[] = {"long"
                    "er"};
    unsigned short wide[] = u"é€";
    word[k + 4] = 'x';
    for (int i = 0; i < 8; i++)
        PUT(word[i]);
    PUT(exact[1] + sizeof sized + sized[k] + wide[k]);

    for (int pass = 0; pass < 3; pass++) {
        int fresh[40] = {pass}, braced = {pass + 1};
        point *p = &(point){.y = (short)braced};
        fresh[k + 1]++;
        p->x += 10;
        PUT(sum_of(fresh, 40) * 1000 + p->x + p->y + sum_of((int[]){pass, k, 100}, 3));
    }
    point swapped = {1, (short)k};
    swapped = (point){swapped.y, swapped.x};
    PUT(swapped.x * 10 + swapped.y);

#define TEN(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9
    int copied[] = {TEN(0), TEN(10), TEN(20), TEN(30), TEN(40), TEN(50), TEN(60)};
    const float kept[] = {0.5f, 1.5f, 2.5f};
    copied[k] = 1000;
    PUT(sum_of(copied, 70) + kept[k] * 2);
}
