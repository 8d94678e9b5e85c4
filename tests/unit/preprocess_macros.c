// Tokens, macros and conditions. The examples that are named after a clause are the C standard's own.
#include "preprocessed.h"

Test(preprocess, takes_the_longest_token)
{
    expect_tokens("a+++++b x<<=1 p->q ... .. 1.e+5f 0x1e+2 .5 1..2",
                  "a ++ ++ + b x <<= 1 p -> q ... . . 1.e+5f 0x1e+2 .5 1..2");
    expect_tokens("L'a' u8\"b\" u8'c' U\"\\\"\" a/**/b // c", "L'a' u8\"b\" u8 'c' U\"\\\"\" a b");
    expect_tokens("%:define cat(a, b) a %:%: b\n<: :> <% %> cat(x, y)", "[ ] { } xy");
}

Test(preprocess, equal_names_share_a_pointer_however_they_are_spelled)
{
    const tw_token *tokens = preprocess("größe gr\\u00F6\\U000000dfe grö\\\nße")->tokens.tokens;
    cr_expect_str_eq(tokens[0].text, "größe");
    cr_expect(tokens[0].text == tokens[1].text && tokens[0].text == tokens[2].text);
}

Test(preprocess, typographic_quotes_and_spaces_are_stray_characters)
{
    const tw_token *tokens = preprocess("a\u00A0“b")->tokens.tokens;
    cr_expect(tokens[1].kind == TOKEN_OTHER && tokens[2].kind == TOKEN_OTHER && tokens[3].kind == TOKEN_NAME);
}

Test(preprocess, rescans_as_in_c11_6_10_3_5_example_3)
{
    expect_tokens("#define x 3\n#define f(a) f(x * (a))\n#undef x\n#define x 2\n#define g f\n#define z z[0]\n"
                  "#define h g(~\n#define m(a) a(w)\n#define w 0,1\n#define t(a) a\n#define p() int\n"
                  "#define q(x) x\n#define r(x,y) x ## y\n#define str(x) # x\n"
                  "f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);\ng(x+(3,4)-w) | h 5) & m\n(f)^m(m);\n"
                  "p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) };\nchar c[2][6] = { str(hello), str() };",
                  "f ( 2 * ( y + 1 ) ) + f ( 2 * ( f ( 2 * ( z [ 0 ] ) ) ) ) % f ( 2 * ( 0 ) ) + t ( 1 ) ; "
                  "f ( 2 * ( 2 + ( 3 , 4 ) - 0 , 1 ) ) | f ( 2 * ( ~ 5 ) ) & f ( 2 * ( 0 , 1 ) ) ^ m ( 0 , 1 ) ; "
                  "int i [ ] = { 1 , 23 , 4 , 5 , } ; char c [ 2 ] [ 6 ] = { \"hello\" , \"\" } ;");
}

Test(preprocess, stringifies_and_pastes_as_in_c11_6_10_3_5_example_4)
{
    expect_tokens("#define str(s) # s\n#define xstr(s) str(s)\n"
                  "#define debug(s, t) printf(\"x\" # s \"= %d\", \\\n x ## s, x ## t)\n"
                  "#define INCFILE(n) vers ## n\n#define glue(a, b) a ## b\n#define xglue(a, b) glue(a, b)\n"
                  "#define HIGHLOW \"hello\"\n#define LOW LOW \", world\"\n"
                  "debug(1, 2)\nstr(strncmp(\"abc\\0d\", \"abc\", '\\4') // this goes away\n == 0) str(: @\\n)\n"
                  "xstr(INCFILE(2).h) glue(HIGH, LOW) xglue(HIGH, LOW)",
                  "printf ( \"x\" \"1\" \"= %d\" , x1 , x2 ) \"strncmp(\\\"abc\\\\0d\\\", \\\"abc\\\", '\\\\4') == 0\" "
                  "\": @\\n\" \"vers2.h\" \"hello\" \"hello\" \", world\"");
}

Test(preprocess, pastes_empty_arguments_as_in_c11_6_10_3_5_example_5)
{
    expect_tokens("#define t(x,y,z) x ## y ## z\nt(1,2,3), t(,4,5), t(6,,7), t(8,9,), t(10,,), t(,11,), t(,,12), t(,,)",
                  "123 , 45 , 67 , 89 , 10 , 11 , 12 ,");
}

Test(preprocess, a_pasted_operator_does_not_paste_as_in_c11_6_10_3_3)
{
    expect_tokens("#define hash_hash # ## #\n#define mkstr(a) # a\n#define in_between(a) mkstr(a)\n"
                  "#define join(c, d) in_between(c hash_hash d)\njoin(x, y)",
                  "\"x ## y\"");
}

Test(preprocess, a_name_inside_its_own_expansion_stays_for_good)
{
    expect_tokens("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g");
    expect_tokens("#define id(x) x\n#define open id(open\nopen) id(id)(1)", "open id ( 1 )");
    expect_tokens(
        "#define EMPTY\n#define later(m) m EMPTY\n#define scan(x) x\n#define A() 1\nlater(A)() scan(later(A)())",
        "A ( ) 1");
}

Test(preprocess, variable_arguments)
{
    expect_tokens("#define list(...) #__VA_ARGS__\nlist(The first,  second, and third.) list()",
                  "\"The first, second, and third.\" \"\"");
    expect_tokens("#define say(f, ...) p(f, ##__VA_ARGS__)\nsay(a) say(a,) say(a, b, c)",
                  "p ( a ) p ( a , ) p ( a , b , c )");
    expect_tokens("#define all(rest...) p(0, ##rest)\nall() all(1, 2)", "p ( 0 ) p ( 0 , 1 , 2 )");
    expect_tokens("#define tenth(a,b,c,d,e,f,g,h,i,j,...) j\ntenth(1,2,3,4,5,6,7,8,9,10,11,12)", "10");
}

Test(preprocess, optional_tokens_as_in_c23_6_10_5_1)
{
    expect_tokens("#define F(...) f(0 __VA_OPT__(,) __VA_ARGS__)\n#define EMP\nF(a,b) F() F(EMP)",
                  "f ( 0 , a , b ) f ( 0 ) f ( 0 )");
    expect_tokens("#define H2(X, Y, ...) __VA_OPT__(X ## Y,) __VA_ARGS__\nH2(a, b, c, d)", "ab , c , d");
    expect_tokens("#define H3(X, ...) #__VA_OPT__(X##X X##X)\nH3(, 0)", "\"\"");
    expect_tokens("#define H4(X, ...) __VA_OPT__(a X ## X) ## b\nH4(, 1)", "a b");
    expect_tokens("#define H5A(...) __VA_OPT__()/**/__VA_OPT__()\n#define H5B(X) a ## X ## b\n"
                  "#define H5C(X) H5B(X)\nH5C(H5A())",
                  "ab");
}

Test(preprocess, directives_inside_arguments)
{
    expect_tokens("#define one 1\n#define id(x) [x]\nid(a\n#if id\nb\n#elif one\nc\n#endif\n)", "[ a c ]");
}

Test(preprocess, line_file_and_counter)
{
    expect_tokens("#define here __FILE__:__LINE__\n\nhere __COUNTER__ __COUNTER__\n#line 70 \"a\\\\b.c\"\nhere\nhere",
                  "\"k.c\" : 3 0 1 \"a\\\\b.c\" : 70 \"a\\\\b.c\" : 71");
    expect_tokens("__TWILL__ __STDC_VERSION__", "1 201112L");
}

Test(preprocess, only_the_parsers_pragmas_come_through)
{
    expect_tokens(
        "#define N 4\n#pragma unroll N\n#pragma omp don't\n#warning it's fine\n#pragma STDC  FP_CONTRACT OFF\n"
        "#define DO(x) _Pragma(#x)\nDO(pack(push,1)) DO(message(\"a\")) z",
        "{unroll 4} {STDC FP_CONTRACT OFF} {pack ( push , 1 )} z");
}

Test(preprocess, a_pushed_macro_comes_back_at_its_pop)
{
    expect_tokens("#define PUSH _Pragma(\"push_macro(\\\"N\\\")\")\nPUSH\n#define N 1\nPUSH\n#undef N\n#define N 2\nN\n"
                  "#pragma pop_macro(\"N\")\nN\n#pragma pop_macro(\"N\")\nN\n#pragma pop_macro(\"N\")\nN",
                  "2 1 N N");
}

Test(preprocess, conditions_compute_in_64_bits)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7 && 7 - 2 - 1 == 4 && (1 | 2 ^ 3 & 4) == 3",
        "-1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0",
        "0xFFFFFFFF > -1 && 0xFFFFFFFFFFFFFFFF == -1 && 0x8000000000000000 > 0",
        "-7 / 2 == -3 && -7 % 2 == -1 && (-9223372036854775807 - 1) / -1 < 0",
        "1 << 40 == 1099511627776 && -8 >> 1 == -4 && 1 << 64 == 0",
        "1 || 1 / 0",
        "!(0 && 1 % 0) && (1 ? 2 : 1 / 0)",
        "'a' == 97 && '\\377' < 0 && !unknown",
        "defined __TWILL__ && defined(__LINE__) && !defined nothing && defined __has_include",
    };
    for (size_t i = 0; i < TW_COUNT(truths); i++) {
        char source[256];
        snprintf(source, sizeof source, "#if %s\nyes\n#else\nno\n#endif", truths[i]);
        expect_tokens(source, "yes");
    }
}

Test(preprocess, skipped_lines_may_hold_anything)
{
    expect_tokens(
        "#if 0\ndon't\n#if 1/0\n#else\n#bogus\n#endif\n/*\n#else\n*/ \"/*\"\n#elif 1\na\n#elif 1/0\nb\n#endif", "a");
}

Test(preprocess, an_option_is_one_definition_whatever_it_holds)
{
    const char *defines[] = {"ON", "N=1", "N=4", "SQ(a)=a*a", "NONE=", "LINES=1\n#error no", "SLASH=\\", "P=(1)"};
    tw_unit_input input = text_input("ON SQ(N) NONE LINES SLASH P");
    input.defines = defines;
    input.define_count = TW_COUNT(defines);
    cr_expect_str_eq(preprocess_input(input)->text, "1 4 * 4 1 # error no \\ ( 1 )");

    const char *wrong[] = {"", "=3", "1x", "A B=2", "F(a=1", "F(a)b=1"};
    input.define_count = 1;
    for (input.defines = wrong; input.defines < wrong + TW_COUNT(wrong); input.defines++)
        expect_problem(preprocess_input(input), "expected -DNAME");
    input.defines = (const char *[]){"A=/*"};
    expect_problem(preprocess_input(input), "unterminated comment\n-DA=/*");
}

Test(preprocess, a_macro_may_be_redefined_only_to_the_same)
{
    expect_tokens("#define A(x) (x + 1)\n#define A(x) (x /**/ + 1)\n#define __DATE__ 0\nA(__DATE__)", "( 0 + 1 )");
    expect_refusal("#define A 1\n#define A 2",
                   "k.c:2:9: error: macro 'A' is redefined; it has another definition at k.c:1");
}

Test(preprocess, mistakes_name_their_place_and_cause)
{
    static const char *const cases[][2] = {
        {"a /* b", "1:3: error: unterminated comment"},
        {"a = \"b;\n", "1:5: error: missing terminating \""},
        {"#if 1\n", "1:2: error: #if without #endif"},
        {"#endif", "#endif without #if"},
        {"#if 0\n#else\n#elif 1\n#endif", "3:2: error: #elif after #else"},
        {"#if\n#endif", "expected a value"},
        {"#if 1 2\n#endif", "expected an operator before '2'"},
        {"#if (1\n#endif", "expected ')'"},
        {"#if 1.5\n#endif", "only integers"},
        {"#if 1 / 0\n#endif", "1:7: error: division by zero"},
        {"#if sizeof(int)\n#endif", "'sizeof' is not a macro"},
        {"#if defined\n#endif", "'defined' needs a macro name"},
        {"#ifdef\n#endif", "#ifdef needs a macro name"},
        {"#defin A", "unknown directive '#defin'"},
        {"#define", "expected a macro name"},
        {"#define F(a, a)", "duplicate macro parameter 'a'"},
        {"#define F(a", "expected ')'"},
        {"#define F(", "expected a parameter name"},
        {"#define F(a) #", "'#' must be followed"},
        {"#define F(a) a ##", "'##' needs a token on each side"},
        {"#define F(a) __VA_ARGS__", "needs a macro with '...'"},
        {"#define F(...) __VA_OPT__((a)", "unterminated __VA_OPT__"},
        {"#define F(a, b)\n F(1)", "2:2: error: macro 'F' takes 2 arguments, but is given 1"},
        {"#define F()\nF(1)", "takes 0 arguments, but is given 1"},
        {"#define F(a)\nF((1)", "the arguments of macro 'F' have no ')'"},
        {"#define F(a, b) a ## b\nF(/, /)", "2:1: error: pasting '/' and '/' does not give a token"},
        {"#define F(a) #a\nF(\\)", "not a valid string"},
        {"#error N  isn't even", "1:2: error: #error N isn't even"},
        {"#line x", "#line needs a decimal number"},
        {"#include", "expected \"FILE\" or <FILE>"},
        {"_Pragma(1)", "_Pragma needs one string"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
}
