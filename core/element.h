// Element types, and the rules by which an argument becomes a value of one.
#pragma once

#include "view.h"

static inline bool tw_same_element(tw_element a, tw_element b)
{
    return a.kind == b.kind && a.size == b.size && a.align == b.align;
}

static inline bool tw_is_struct_of(const tw_arg *arg, tw_element element)
{
    return arg->kind == TW_ARG_STRUCT && arg->as.record.data && arg->as.record.size == element.size &&
           arg->as.record.align == element.align;
}

// Stores a scalar or a struct as an element of that type. False if it is not fit to be one.
// The result does not depend on the caller's floating-point mode, and raises none of its flags.
bool tw_element_store(const tw_arg *arg, tw_element element, void *to);

tw_phrase tw_element_phrase(tw_element element);               // "int32_t"
tw_phrase tw_scalar_phrase(tw_element element, uint64_t bits); // "-3", "0x18p-4": exact, in any locale
tw_phrase tw_arg_phrase(const tw_arg *arg);                    // "the integer 300"
