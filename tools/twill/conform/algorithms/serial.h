// The built-in operators, as a serial loop would apply them.
#pragma once

#include "rig.h"

#include <math.h>

static inline long double serial_identity(const tw_op *op, tw_element element)
{
    bool is_signed = element.kind == TW_ELEMENT_INT, is_float = element.kind == TW_ELEMENT_FLOAT;
    long double values = element.kind == TW_ELEMENT_BOOL ? 2 : ldexpl(1, 8 * (int)element.size);
    long double lowest = is_float ? -INFINITY : is_signed ? -values / 2 : 0;
    if (op == TW_MIN)
        return is_float ? INFINITY : lowest + values - 1;
    return op == TW_MAX ? lowest : op == TW_PRODUCT ? 1 : op == TW_BIT_AND ? -1 : 0;
}

static inline int64_t serial_bits(long double integer)
{
    return integer < 0 ? (int64_t)integer : (int64_t)(uint64_t)integer;
}

static inline long double serial_apply(const tw_op *op, long double a, long double b)
{
    if (op == TW_SUM || op == TW_PRODUCT)
        return op == TW_SUM ? a + b : a * b;
    if (op == TW_MIN || op == TW_MAX)
        return op == TW_MIN ? fminl(a, b) : fmaxl(a, b);
    int64_t x = serial_bits(a), y = serial_bits(b);
    return (long double)(op == TW_BIT_AND ? x & y : op == TW_BIT_OR ? x | y : x ^ y);
}

// Numbers whose results are exact in any order.
static inline array new_operands(tw_rig *d, const tw_op *op, tw_element element, int64_t count, layout how)
{
    int64_t low = element.kind == TW_ELEMENT_UINT ? 0 : -2;
    array a = new_numbers(d, element, count, how, op == TW_SUM ? low : 50 * low, op == TW_SUM ? 3 : 100);
    for (int64_t i = 0; i < count; i++) {
        if (op == TW_PRODUCT)
            set(&a, i, i % 4000 == 1 ? 3 : i % 7 == 0 && low ? -1 : 1);
        if (op == TW_BIT_AND)
            set(&a, i, (long double)(i % 4000 == 1 ? ~(1 << i % 7) : -1));
        if ((op == TW_MIN || op == TW_MAX) && get(&a, i) == 0)
            set(&a, i, element.kind == TW_ELEMENT_FLOAT ? NAN : 0);
        if ((op == TW_MIN || op == TW_MAX) && i == count - 2)
            set(&a, i, op == TW_MIN ? 60 * low : 120);
    }
    upload(&a);
    return a;
}
