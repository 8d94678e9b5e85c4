// From arguments to values. Floating-point conversions are done in integers, which no mode of the caller's affects.
#include "element.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int fraction_bits, exponent_bits;
} float_format;

static const float_format binary32 = {23, 8}, binary64 = {52, 11};

// A finite one is `digits` times 2 to the `exponent`.
typedef struct {
    enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
    bool negative;
    uint64_t digits;
    int exponent;
} number;

static uint64_t bit(int position)
{
    return (uint64_t)1 << position;
}

// The exponent of a subnormal's last digit.
static int lowest_exponent(float_format format)
{
    return 2 - (int)bit(format.exponent_bits - 1) - format.fraction_bits;
}

static number decode(uint64_t bits, float_format format)
{
    uint64_t fraction = bits & (bit(format.fraction_bits) - 1), all_ones = bit(format.exponent_bits) - 1;
    uint64_t biased = bits >> format.fraction_bits & all_ones;
    number n = {FINITE, bits >> (format.fraction_bits + format.exponent_bits), fraction, lowest_exponent(format)};
    if (biased == all_ones) {
        n.kind = fraction ? NOT_A_NUMBER : INFINITE;
    } else if (biased > 0) {
        n.digits |= bit(format.fraction_bits);
        n.exponent += (int)biased - 1;
    }
    return n;
}

// To nearest, ties to even. Only digits of 53 bits or fewer come with a shift of 64 or more.
static uint64_t shift_right_rounding(uint64_t digits, int shift)
{
    if (shift <= 0)
        return digits << -shift;
    if (shift >= 64)
        return 0;
    uint64_t kept = digits >> shift, lost = digits & (bit(shift) - 1), half = bit(shift - 1);
    return kept + (lost > half || (lost == half && kept % 2 == 1));
}

static uint64_t encode(number n, float_format format)
{
    uint64_t sign = n.negative ? bit(format.fraction_bits + format.exponent_bits) : 0;
    uint64_t infinity = (bit(format.exponent_bits) - 1) << format.fraction_bits;
    if (n.kind != FINITE)
        return sign | infinity | (n.kind == NOT_A_NUMBER ? bit(format.fraction_bits - 1) : 0);
    if (n.digits == 0)
        return sign;
    int lowest = lowest_exponent(format);
    int last = n.exponent + (63 - __builtin_clzll(n.digits)) - format.fraction_bits;
    last = last < lowest ? lowest : last;
    // The leading digit, and any carry from rounding, add to the exponent's field.
    uint64_t bits =
        ((uint64_t)(last - lowest) << format.fraction_bits) + shift_right_rounding(n.digits, last - n.exponent);
    return sign | (bits < infinity ? bits : infinity);
}

static bool to_float(const tw_arg *arg, size_t size, uint64_t *bits)
{
    if (size != sizeof(float) && size != sizeof(double))
        return false;
    float_format format = size == sizeof(float) ? binary32 : binary64;
    if (arg->kind == TW_ARG_FLOAT) {
        uint32_t narrow;
        memcpy(&narrow, &arg->as.f, sizeof narrow);
        *bits = size == sizeof(float) ? narrow : encode(decode(narrow, binary32), format);
    } else if (arg->kind == TW_ARG_DOUBLE) {
        *bits = size == sizeof(double) ? arg->as.u : encode(decode(arg->as.u, binary64), format);
    } else {
        bool negative = arg->kind == TW_ARG_INT && arg->as.i < 0;
        *bits = encode((number){FINITE, negative, negative ? -arg->as.u : arg->as.u, 0}, format);
    }
    return true;
}

static bool to_integer(const tw_arg *arg, tw_element element, uint64_t *bits)
{
    if (arg->kind != TW_ARG_INT && arg->kind != TW_ARG_UINT)
        return false;
    *bits = arg->as.u;
    bool is_signed = element.kind == TW_ELEMENT_INT;
    uint64_t largest = element.kind == TW_ELEMENT_BOOL ? 1 : UINT64_MAX >> (64 - 8 * element.size + is_signed);
    if (arg->kind == TW_ARG_INT && arg->as.i < 0)
        return is_signed && ~arg->as.u <= largest;
    return arg->as.u <= largest;
}

bool tw_element_store(const tw_arg *arg, tw_element element, void *to)
{
    if (element.kind == TW_ELEMENT_STRUCT) {
        if (!tw_is_struct_of(arg, element))
            return false;
        memcpy(to, arg->as.record.data, element.size);
        return true;
    }
    uint64_t bits = 0;
    if (arg->kind < TW_ARG_INT || arg->kind > TW_ARG_DOUBLE || element.size > sizeof bits)
        return false;
    if (!(element.kind == TW_ELEMENT_FLOAT ? to_float(arg, element.size, &bits) : to_integer(arg, element, &bits)))
        return false;
    memcpy(to, &bits, element.size); // its low bytes come first
    return true;
}

tw_phrase tw_element_phrase(tw_element element)
{
    tw_phrase phrase;
    if (element.kind == TW_ELEMENT_BOOL)
        return (tw_phrase){"bool"};
    if (element.kind == TW_ELEMENT_FLOAT && element.size == sizeof(float))
        return (tw_phrase){"float"};
    if (element.kind == TW_ELEMENT_FLOAT && element.size == sizeof(double))
        return (tw_phrase){"double"};
    if (element.kind == TW_ELEMENT_FLOAT)
        snprintf(phrase.text, sizeof phrase.text, "a floating type of %zu bytes", element.size);
    else if (element.kind == TW_ELEMENT_INT || element.kind == TW_ELEMENT_UINT)
        snprintf(phrase.text, sizeof phrase.text, "%sint%zu_t", element.kind == TW_ELEMENT_UINT ? "u" : "",
                 8 * element.size);
    else
        snprintf(phrase.text, sizeof phrase.text, "a struct of size %zu and alignment %u", element.size, element.align);
    return phrase;
}

tw_phrase tw_scalar_phrase(tw_element element, uint64_t bits)
{
    tw_phrase phrase;
    int unused = 64 - 8 * (int)element.size;
    number n = {FINITE, false, bits, 0};
    if (element.kind == TW_ELEMENT_FLOAT)
        n = decode(bits, element.size == sizeof(float) ? binary32 : binary64);
    else if (element.kind == TW_ELEMENT_INT && (int64_t)(bits << unused) < 0)
        n = (number){FINITE, true, -(bits << unused) >> unused, 0};
    for (; n.exponent < 0 && n.digits % 2 == 0; n.digits /= 2)
        n.exponent++;
    const char *sign = n.negative ? "-" : "";
    if (n.kind != FINITE)
        snprintf(phrase.text, sizeof phrase.text, "%s%s", sign, n.kind == INFINITE ? "inf" : "nan");
    else if (n.exponent == 0)
        snprintf(phrase.text, sizeof phrase.text, "%s%" PRIu64, sign, n.digits);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s0x%" PRIx64 "p%d", sign, n.digits, n.exponent);
    return phrase;
}

tw_phrase tw_arg_phrase(const tw_arg *arg)
{
    tw_phrase phrase = {"an argument of no known kind"};
    switch (arg->kind) {
    case TW_ARG_INT: snprintf(phrase.text, sizeof phrase.text, "the integer %" PRId64, arg->as.i); break;
    case TW_ARG_UINT: snprintf(phrase.text, sizeof phrase.text, "the integer %" PRIu64, arg->as.u); break;
    case TW_ARG_FLOAT:
    case TW_ARG_DOUBLE: return (tw_phrase){"a floating value"};
    case TW_ARG_STRUCT:
        return tw_element_phrase((tw_element){TW_ELEMENT_STRUCT, (uint32_t)arg->as.record.align, arg->as.record.size});
    case TW_ARG_BUFFER: return (tw_phrase){"a buffer"};
    case TW_ARG_VIEW: return (tw_phrase){"a view"};
    }
    return phrase;
}
