// The operator of a reduction or a scan.
//
//   TW_OPERAND      the type that it works on
//   TW_OPERATOR     one of the macros below, or a user's function
//   TW_BUILT_IN     1 for the former, which commute and may be given their identity
//   TW_EXACT        1 if it works on integers, so that how they are grouped cannot change a result
//   TW_IN, TW_OUT   the types of the views
//   TW_MAP          optional: a user's function that elements pass through
#pragma once

#include "common.h"

typedef TW_OPERAND tw_operand;
typedef TW_IN tw_in;
typedef TW_OUT tw_out;

// Every result starts from the identity, so `a` is never a NaN in a minimum or a maximum, and `b` loses if it is one.
#define TW_SUM(a, b) ((a) + (b))
#define TW_PRODUCT(a, b) ((a) * (b))
#define TW_MIN(a, b) TW_LESSER(a, b)
#define TW_MAX(a, b) TW_GREATER(a, b)
#define TW_BIT_AND(a, b) ((a) & (b))
#define TW_BIT_OR(a, b) ((a) | (b))
#define TW_BIT_XOR(a, b) ((a) ^ (b))

static tw_operand tw_apply(tw_operand tw_a, tw_operand tw_b)
{
    return TW_OPERATOR(tw_a, tw_b);
}

static tw_operand tw_operand_of(tw_in tw_element)
{
#ifdef TW_MAP
    return TW_MAP(tw_element);
#else
    return tw_element;
#endif
}
