// Gotos, switches that fall through or hold labels, and returns from deep within helpers.
// run: --grid 67 out=zeros:67x8 --print out
// digest: 4b238995eb7ba2bd
#include <twill/kernel.h>

static int crossing(int k)
{
    int trail = 0;
    if (k & 1)
        goto first;
    trail += 1;
    if (k & 2)
        goto second;
    trail += 10;
first:
    trail += 100;
    if (k & 4)
        goto third;
second:
    trail += 1000;
    int late;
    late = k;
    if (k & 8)
    inner:
        trail += late;
third:
unused:
    late = 5;
    return trail + late;
}

static int search(int k)
{
    int i, j;
    for (i = 0; i < 5; i++) {
        for (j = 0; j < 5; j++) {
            if (i * j == k)
                goto found;
            if (j > i)
                goto next_row;
        }
        k--;
    next_row:;
    }
    return -k;
found:
    return i * 10 + j;
}

static int arms(int k)
{
    int trail = 0;
    switch ((uint8_t)(k % 11)) {
        int scratch;
    case 0: trail += 1; __attribute__((fallthrough));
    default: trail += 10;
    case 1:
    case 2:
        scratch = k;
        if (scratch & 16)
            goto shared;
        trail += 100;
        break;
    case 3:
        if (k > 20)
            goto last;
        return 7;
    case 4: trail += 1000;
        shared:
    case 5:
        switch (k >> 4)
        case 1:
            trail += 5;
        trail += 10000;
        break;
    case 256 + 6: return -1;
    case 7:
    last:
        trail += 100000;
    }
    return trail;
}

#define LINK(n) else if (k == n) result = n * n;
#define LINKS(n) LINK(n) LINK(n + 1) LINK(n + 2) LINK(n + 3) LINK(n + 4) LINK(n + 5) LINK(n + 6) LINK(n + 7)

static int chain(int k)
{
    int result;
    if (k < 2)
        result = -1;
    LINKS(2) LINKS(10) LINKS(20) else if (k > 60) return 0;
    else result = k;
    return result;
}

static int loops(int k)
{
    int sum = 0, i = 0;
    do {
        if (k % 3 == 0)
            continue;
        if (k % 3 == 1)
            break;
        sum += 1000;
    } while (0);
    do {
        if (i & 1)
            continue;
        sum += i;
    } while (++i < k % 9);
#pragma unroll 2
    for (;; sum++) {
        switch (i--) {
        case 3: continue;
        case 0: return sum;
        }
        sum += 2;
    }
}

#define LARGER(a, b) \
    ({ \
        __typeof__(a) first = (a), second = (b); \
        first > second ? first : second; \
    })

static int leaves_an_expression(int k)
{
    return 1 + ({
               if (k % 5 == 0)
                   return -5;
               LARGER(k % 7, 3);
           });
}

TW_KERNEL void jump(int64_t out[67][8])
{
    int k = (int)tw_global_id(0);
    out[k][0] = crossing(k);
    out[k][1] = search(k % 20);
    out[k][2] = arms(k);
    out[k][3] = chain(k);
    out[k][4] = loops(k);
    out[k][5] = leaves_an_expression(k);
    if (k % 4 == 0)
        goto done;
    const int64_t *row = out[k];
    out[k][6] = row[0] + row[1];
done:
    out[k][7] = k;
}
