// Kernels with every kind of parameter.
#include "types.h"

#include <stdbool.h>
#include <twill/kernel.h>

TW_KERNEL void scalars(int64_t *out, bool flag, int8_t tiny, uint16_t small, enum shade shade, uint64_t large,
                       float real, struct padded padded, const int32_t *optional)
{
    int64_t values[] = {flag,
                        tiny,
                        small,
                        shade,
                        (int64_t)large,
                        (int64_t)(real * 4),
                        padded.tag,
                        (int64_t)padded.weight,
                        optional ? optional[0] : -1};
    for (int i = 0; i < 9; i++)
        out[i] = values[i];
}

#define FIVE(p) int p##0, int p##1, int p##2, int p##3, int p##4
#define FOLD(p) (p##0 + 2 * p##1 + 3 * p##2 + 4 * p##3 + 5 * p##4)

TW_KERNEL void thirty_two(FIVE(a), FIVE(b), FIVE(c), FIVE(d), FIVE(e), FIVE(f), int last, int32_t *out)
{
    int32_t values[] = {FOLD(a), FOLD(b), FOLD(c), FOLD(d), FOLD(e), FOLD(f), last};
    for (int i = 0; i < 7; i++)
        out[i] = values[i];
}

TW_KERNEL void number(int rows, int columns, int32_t table[rows][columns])
{
    int64_t column = tw_global_id(0), row = tw_global_id(1);
    table[row][column] = (int32_t)(10 * row + column);
}

TW_KERNEL void move(struct body *bodies)
{
    bodies[tw_global_id(0)].id += 1;
}

TW_KERNEL void first_byte(const int32_t *words, int32_t *out)
{
    *out = *(const uint8_t *)words;
}

TW_KERNEL void store_then_load(int32_t *to, const int32_t *from, int32_t *seen)
{
    int32_t before = from[0];
    to[1] = 50;
    *seen = before + from[0];
}

TW_KERNEL void ratio(int parts, int32_t values[12 / parts])
{
    values[0] = parts;
}

TW_KERNEL void unusual(int32_t *out, const enum shade *shades, const struct tight *tights, struct aligned one,
                       const struct aligned *many, const long long *longs, const char *text)
{
    int32_t values[] = {shades[1], tights[1].value, one.value, many[1].value, (int32_t)longs[1], text[1]};
    for (int i = 0; i < 6; i++)
        out[i] = values[i];
}
