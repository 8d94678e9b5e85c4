// The values of numbers, characters and strings.
#include "preprocessed.h"

#include <fenv.h>

typedef struct {
    const tw_tokens *tokens;
    tw_literal value;
    tw_string_literal string;
} conversion;

static void convert_job(tw_context *context, void *data)
{
    conversion *c = data;
    if (c->tokens->tokens->kind == TOKEN_STRING)
        c->string = tw_literal_string(context, c->tokens->tokens, c->tokens->count - 1);
    else
        c->value = tw_literal_value(context, c->tokens->tokens);
}

// Expects the error `refusal`, or none if that is NULL.
static conversion convert(const char *spelling, const char *refusal)
{
    preprocessed *result = preprocess(spelling);
    conversion c = {.tokens = &result->tokens};
    tw_problem problem = {0};
    bool converted = tw_context_try(result->context, convert_job, &c, &problem);
    cr_assert(refusal ? strstr(problem.message, refusal) != NULL : converted, "%s: %s", spelling, problem.message);
    return c;
}

Test(literal, integers_take_the_first_type_that_fits)
{
    static const struct {
        const char *spelling;
        uint64_t bits;
        int size;
        bool is_unsigned, long_long;
    } cases[] = {
        {"0", 0, 4, false, false},
        {"017", 15, 4, false, false},
        {"0b101", 5, 4, false, false},
        {"2147483647", INT32_MAX, 4, false, false},
        {"2147483648", 0x80000000, 8, false, false},
        {"0x80000000", 0x80000000, 4, true, false},
        {"0x100000000", 0x100000000, 8, false, false},
        {"4294967296u", 0x100000000, 8, true, false},
        {"0xFFFFFFFFl", UINT32_MAX, 8, false, false},
        {"1LLu", 1, 8, true, true},
        {"18446744073709551615", UINT64_MAX, 8, true, false},
        {"'\\xff'", UINT64_MAX, 4, false, false},
        {"'ab'", 0x6162, 4, false, false},
        {"'\\''", 39, 4, false, false},
        {"L'é'", 0xE9, 4, false, false},
        {"u'\\u20AC'", 0x20AC, 2, true, false},
        {"U'\\xFFFFFFFF'", UINT32_MAX, 4, true, false},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_literal value = convert(cases[i].spelling, NULL).value;
        cr_expect(value.kind == LITERAL_INTEGER && value.bits == cases[i].bits && value.size == cases[i].size &&
                      value.is_unsigned == cases[i].is_unsigned && value.long_long == cases[i].long_long,
                  "%s", cases[i].spelling);
    }
}

Test(literal, floats_round_once_to_nearest_in_any_rounding_mode)
{
    static const struct {
        const char *spelling;
        uint64_t bits;
    } cases[] = {
        {"0.1f", 0x3DCCCCCD},
        {"0.7f", 0x3F333333},
        {"1.00000005960464477539062500000001f", 0x3F800001}, // through a double it would round down
        {"1e-45f", 1},
        {"1e39F", 0x7F800000},
        {"0x1.8p1f", 0x40400000},
        {"0.1", 0x3FB999999999999A},
        {"09.", 0x4022000000000000},
        {"0x1p-1074", 1},
    };
    static const int modes[] = {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t m = 0; m < TW_COUNT(modes); m++) {
        cr_assert_eq(fesetround(modes[m]), 0);
        for (size_t i = 0; i < TW_COUNT(cases); i++)
            cr_expect_eq(convert(cases[i].spelling, NULL).value.bits, cases[i].bits, "%s", cases[i].spelling);
        cr_expect_eq(fegetround(), modes[m]);
    }
    cr_expect_eq(convert("1.0L", NULL).value.kind, LITERAL_LONG_DOUBLE);
}

Test(literal, strings_are_joined_after_their_escapes_are_read)
{
    tw_string_literal plain = convert("\"\\x1\" \"2\\1011\\n\" u8\"\\u00e9\"", NULL).string;
    cr_assert(plain.count == 8 && plain.element_size == 1);
    cr_expect_str_eq(plain.data, "\0012A1\né");

    tw_string_literal wide = convert("\"é\" u\"😀\"", NULL).string;
    cr_assert(wide.count == 4 && wide.element_size == 2 && wide.is_unsigned);
    cr_expect_arr_eq(wide.data, ((uint16_t[]){0xE9, 0xD83D, 0xDE00, 0}), 8);
}

Test(literal, malformed_ones_are_refused)
{
    static const char *const numbers[] = {"0x", "1f", "1lL", "1uu", "0b2", "1e", "1e+f", "0x1.8", "1.2.3", "1.0ff"};
    for (size_t i = 0; i < TW_COUNT(numbers); i++)
        convert(numbers[i], "is not a valid number");
    convert("09", "octal");
    convert("18446744073709551616", "too large for any integer type");
    convert("''", "empty");
    convert("'abcde'", "too long");
    convert("'\\400'", "too large");
    convert("U\"\\x123456789\"", "too large");
    convert("\"\\q\"", "unknown escape sequence '\\q'");
    convert("\"\\uD800\"", "not a Unicode character");
    convert("L\"a\" u\"b\"", "different prefixes");
}
