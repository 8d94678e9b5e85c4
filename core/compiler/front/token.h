// What the preprocessor hands to the parser.
#pragma once

#include "compiler/compiler.h"
#include "compiler/source.h"

typedef enum {
    TOKEN_END,
    TOKEN_NAME,      // keywords too; UTF-8, with universal character names already decoded
    TOKEN_NUMBER,    // a preprocessing number, unconverted
    TOKEN_CHARACTER, // as spelled, with its prefix and quotes
    TOKEN_STRING,    // likewise; neighbours are not joined
    TOKEN_PUNCT,     // digraphs are respelled
    TOKEN_PRAGMA,    // a pragma that means something to the parser; see tw_preprocess
    TOKEN_OTHER,     // a stray character
} tw_token_kind;

typedef struct {
    tw_token_kind kind;
    uint32_t length;
    const char *text;  // ends in a zero byte; equal names and punctuators share one pointer
    tw_location where; // in the user's own text: a macro's argument where written, its body where it was invoked
} tw_token;

// A file that the preprocessor read, Twill's own headers aside.
typedef struct {
    const char *path;
    const tw_source *source;
} tw_dependency;

typedef struct {
    const tw_token *tokens; // the last is TOKEN_END
    size_t count;
    const tw_dependency *dependencies;
    size_t dependency_count;
} tw_tokens;

// Twill's own headers are <twill/kernel.h> and the files in front/device/, and __TWILL__ is defined as 1.
// Of the pragmas, "STDC FP_CONTRACT ...", "pack(...)" and "unroll ..." come through, each as one TOKEN_PRAGMA whose
// text is the pragma's tokens joined by single spaces; "once", "push_macro" and "pop_macro" are obeyed, and the others
// are dropped.
tw_tokens tw_preprocess(tw_context *context, const tw_unit_input *input);

// The value of a literal, for #if and for the parser alike. Each raises on a malformed one.
typedef struct {
    enum { LITERAL_INTEGER, LITERAL_FLOAT, LITERAL_DOUBLE, LITERAL_LONG_DOUBLE } kind;
    uint64_t bits;    // the integer, sign-extended, or the bits of the correctly rounded float or double
    uint8_t size;     // of an integer's type by C's rules, in bytes
    bool is_unsigned; // likewise
    bool long_long;   // likewise: long long, not long
} tw_literal;

// Of a TOKEN_NUMBER or a TOKEN_CHARACTER.
tw_literal tw_literal_value(tw_context *context, const tw_token *token);

// Joins `count` neighbouring TOKEN_STRINGs. Returns their elements, a final zero included.
typedef struct {
    const void *data;
    size_t count;
    uint8_t element_size;
    bool is_unsigned;
} tw_string_literal;

tw_string_literal tw_literal_string(tw_context *context, const tw_token *tokens, size_t count);
