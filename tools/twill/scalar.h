// The scalars inside a value of any layout: finding, loading, storing, reading and printing them.
#pragma once

#include "compiler/compiler.h"

// A scalar or a bit-field in the host's memory.
typedef struct {
    const tw_layout *layout;
    unsigned char *at;
    unsigned bit_offset, bit_width; // as in tw_field
} tw_scalar;

enum { TW_SCALAR_TEXT_SIZE = 64 };

bool tw_layout_is_scalar(const tw_layout *layout);
// The members that an initialiser in braces would fill: all of a struct or array, and the first of a union.
size_t tw_layout_member_count(const tw_layout *layout);
// A member of `whole`, which may be an aggregate in its turn.
tw_scalar tw_layout_member(tw_scalar whole, size_t index);
// Visits the scalars of `whole` in the order of an initialiser, so never padding.
void tw_scalar_each(tw_scalar whole, void (*visit)(tw_scalar, void *), void *data);

// A word is an integer extended by its sign, a bool as 0 or 1, or the bits of a float or double.
uint64_t tw_scalar_load(tw_scalar scalar);
void tw_scalar_store(tw_scalar scalar, uint64_t word);
// Like tw_scalar_load, but every NaN gives one word, so that equal words mean equal results.
uint64_t tw_scalar_canonical(tw_scalar scalar);
// The value of a floating scalar's word, and the reverse.
double tw_word_to_real(const tw_layout *layout, uint64_t word);
uint64_t tw_word_from_real(const tw_layout *layout, double real);

// Reads all of `text` as a word of the scalar's type. Returns NULL, or what is wrong, to follow the text in a message.
const char *tw_word_parse(tw_scalar scalar, const char *text, uint64_t *word);
// Text that tw_word_parse reads back exactly. Returns `text`.
const char *tw_word_format(const tw_layout *layout, uint64_t word, char text[TW_SCALAR_TEXT_SIZE]);
