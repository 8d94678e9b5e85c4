// The VALUEs of the command line.
#include "expect.h"
#include "layouts.h"

#include <math.h>

typedef struct {
    const tw_layout *layout;
    const char *text;
} input;

static tw_value parse(tw_arena *arena, const void *data)
{
    const input *in = data;
    return tw_value_parse(arena, in->layout, in->text);
}

static const char *parsed(const tw_layout *layout, const char *text)
{
    return outcome_of(parse, &(input){layout, text});
}

Test(values, integers_must_fit)
{
    cr_expect_str_eq(parsed(i8, "[-128,127,+5,010,0x7f,-0,true]"), "7: -128 127 5 10 127 0 1");
    cr_expect_str_eq(parsed(i64, "-9223372036854775808"), ": -9223372036854775808");
    cr_expect_str_eq(parsed(u64, "18446744073709551615"), ": 18446744073709551615");
    cr_expect_str_eq(parsed(i8, "128"), "'128' does not fit (wanted int8_t)");
    EXPECT_MENTIONS(parsed(i8, "-129"), "does not fit");
    EXPECT_MENTIONS(parsed(u8, "-1"), "does not fit");
    EXPECT_MENTIONS(parsed(u64, "18446744073709551616"), "does not fit");
    EXPECT_MENTIONS(parsed(boolean, "2"), "does not fit");
}

Test(values, an_integer_takes_no_floating_value)
{
    static const char *const floating[] = {"1.5", "2.0", "1e3", "nan", "-inf"};
    for (size_t i = 0; i < TW_COUNT(floating); i++)
        EXPECT_MENTIONS(parsed(i32, floating[i]), "is not an integer");
    EXPECT_MENTIONS(parsed(i32, "12abc"), "is not a number");
    EXPECT_MENTIONS(parsed(i32, "--1"), "is not a number");
}

Test(values, floats_print_as_briefly_as_reads_back)
{
    cr_expect_str_eq(parsed(f32, "[0.1,-0,nan,-nan,-inf,1e6,16777217,1e-45,3.4028235e38,0x1.8p1]"),
                     "10: 0.1 -0 nan nan -inf 1000000 16777216 1.4013e-45 3.4028235e+38 3");
    cr_expect_str_eq(parsed(f64, "[0.1,0.30000000000000004,1e15]"), "3: 0.1 0.30000000000000004 1e+15");
    cr_expect_str_eq(parsed(f32, "16777217.000000001"), ": 16777218", "a float is rounded only once");
    EXPECT_MENTIONS(parsed(f32, "1e39"), "does not fit");
}

Test(values, every_float_reads_back_exactly)
{
    const tw_layout *layouts[] = {f32, f64};
    uint64_t bits = 1;
    for (int i = 0; i < 20000; i++) {
        const tw_layout *layout = layouts[i % 2];
        bits = bits * 6364136223846793005u + 1442695040888963407u;
        uint64_t word = bits >> (64 - 8 * layout->size), back = 0;
        char text[TW_SCALAR_TEXT_SIZE];
        const char *complaint = tw_word_parse((tw_scalar){.layout = layout}, tw_word_format(layout, word, text), &back);
        if (complaint || (back != word && !isnan(tw_word_to_real(layout, word))))
            cr_assert_fail("%s does not read back", text);
    }
}

Test(values, lists_nest)
{
    cr_expect_str_eq(parsed(i32, " [ [1, 2, 3],\n[4,5,6,], ] "), "2x3: 1 2 3 4 5 6");
    cr_expect_str_eq(parsed(i32, "[]"), "0:");
    cr_expect_str_eq(parsed(i32, "[[],[]]"), "2x0:");
    cr_expect_str_eq(parsed(i32, "[[[[[[7]]]]]]"), "1x1x1x1x1x1: 7");
    EXPECT_MENTIONS(parsed(i32, "[[[[[[[7]]]]]]]"), "only 6 deep");
    EXPECT_MENTIONS(parsed(i32, "[[1,2],[3]]"), "rows differ in length: 2 and 1");
    EXPECT_MENTIONS(parsed(i32, "[[1],2]"), "expected '[' to begin a row at '2]'");
    EXPECT_MENTIONS(parsed(i32, "[1,[2]]"), "expected a number at '[2]]'");
    EXPECT_MENTIONS(parsed(i32, "[1 2]"), "expected ',' or ']' at '2]'");
    EXPECT_MENTIONS(parsed(i32, "[1,2"), "at the end");
    EXPECT_MENTIONS(parsed(i32, "1,2"), "expected nothing more");
    EXPECT_MENTIONS(parsed(i32, ""), "expected a number");
}

Test(values, structs_fill_as_initialisers_do)
{
    cr_expect_str_eq(parsed(sample, "[{1,{2.5,3},-4},{5,[6]},{}]"), "3: {1,{2.5,3},-4} {5,{6,0},0} {0,{0,0},0}");
    cr_expect_str_eq(parsed(flags, "{-4,2047}"), ": {-4,2047}");
    EXPECT_MENTIONS(parsed(flags, "{4,0}"), "a bit-field of 3 bits");
    EXPECT_MENTIONS(parsed(sample, "{1,{2,3},4,5}"), "too many values for struct sample, which takes 3");
    EXPECT_MENTIONS(parsed(sample, "1"), "'{' to begin struct sample");
}

static tw_value parse_as_the_host_would(tw_arena *arena, const void *data)
{
    tw_value value = tw_value_parse(arena, flags, data);
    const struct flags *host = (const struct flags *)value.data;
    cr_expect(host->low == -3 && host->high == 1025);
    return value;
}

Test(values, bit_fields_lie_as_the_hosts_do)
{
    cr_expect_str_eq(outcome_of(parse_as_the_host_would, "{-3,1025}"), ": {-3,1025}");
}

Test(values, generators_take_any_rank)
{
    cr_expect_str_eq(parsed(f32, "zeros:3"), "3: 0 0 0");
    cr_expect_str_eq(parsed(f64, "iota:2x1x2"), "2x1x2: 0 1 2 3");
    cr_expect_str_eq(parsed(u8, "zeros:0x5"), "0x5:");
    cr_expect_str_eq(parsed(sample, "iota:2"), "2: {0,{0,0},0} {1,{1,1},1}");
    // The published first outputs of SplitMix64 from this seed.
    cr_expect_str_eq(parsed(u64, "random:2:1234567"), "2: 6457827717110365317 3203168211198807973");
    EXPECT_MENTIONS(parsed(u8, "zeros:-1"), "is not a shape");
    EXPECT_MENTIONS(parsed(u8, "zeros:2x"), "is not a shape");
    EXPECT_MENTIONS(parsed(u8, "zeros:1x1x1x1x1x1x1"), "at most 6");
    EXPECT_MENTIONS(parsed(u8, "zeros:4294967296x4294967296"), "larger than any memory");
    EXPECT_MENTIONS(parsed(u8, "ones:3"), "not zeros, iota or random");
}
