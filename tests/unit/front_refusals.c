// What the front end refuses, where its caret goes, and what it must not refuse.
#include "parsed.h"

#define IN_KERNEL(body) "TW_KERNEL void k(int n, float *x, const int *in) {\n" body "\n}"
#define IN_GROUP(body) "TW_KERNEL TW_GROUP(G) void k(TW_SPECIALIZED int G, float *x) {\n" body "\n}"

Test(front_refusals, a_message_shows_the_line_and_a_caret)
{
    cr_expect_str_eq(parse_source(IN_KERNEL("\tx[0] = y + 1;"))->problem.message,
                     "k.c:2:9: error: 'y' is not declared\n\tx[0] = y + 1;\n\t       ^");
}

Test(front_refusals, what_the_language_leaves_out)
{
    expect_parse_refusal("int f(int n) { return n ? @f(n - 1) : 0; }", "'f' is recursive");
    expect_parse_refusal("int g(int);\nint f(int n) { return g(n); }\nint g(int n) { return @f(n); }", "recursive");
    expect_parse_refusal("int (@*callback)(int);", "function pointers");
    expect_parse_refusal("void apply(int @f(int));", "function pointers");
    expect_parse_refusal("int f(void); int g(void) { return !@f; }", "function pointers");
    expect_parse_refusal("int @sum(int n, ...) { return n; }", "variadic");
    expect_parse_refusal(IN_KERNEL("back: n--; if (n) @goto back;"), "backward");
    expect_parse_refusal(IN_KERNEL("@goto in; if (n) { in: n++; }"), "into a nested block");
    expect_parse_refusal(IN_KERNEL("{ @goto other; } { other:; }"), "into a nested block");
    expect_parse_refusal(IN_KERNEL("switch (n) { case 0: do { @case 1: n--; } while (n); }"), "nested statement");
    expect_parse_refusal(IN_KERNEL("x = @malloc(4);"), "cannot allocate");
    expect_parse_refusal("void *malloc(size_t);" IN_KERNEL("x = @malloc(4);"), "cannot allocate");
    expect_parse_refusal("@long double wide;", "long double");
    expect_parse_refusal(IN_KERNEL("x[0] = @1.0L;"), "long double");
    expect_parse_refusal("const float @_Complex z;", "_Complex");
    expect_parse_refusal("int @counter;", "mutable static");
    expect_parse_refusal("extern int unused, used;" IN_KERNEL("n = @used;"), "mutable static");
    expect_parse_refusal("static const char *@names[] = {0};", "after the '*'");
    expect_parse_refusal(IN_KERNEL("x = @(float *)n;"), "integer cannot be cast to a pointer");
    expect_parse_refusal(IN_KERNEL("x = @n;"), "an integer cannot become a pointer");
    expect_parse_refusal("typedef float v4 __attribute__((@vector_size(16)));", "vector_size");
}

Test(front_refusals, pointers_live_only_in_private_memory)
{
    expect_parse_refusal("TW_KERNEL void k(float **@rows) {}", "a buffer cannot hold pointers");
    expect_parse_refusal("struct s { int *p[2]; }; TW_KERNEL void k(struct s @a) {}", "struct argument");
    expect_parse_refusal("struct s { int *p; }; union u { long n; struct s @s; };", "union cannot hold a pointer");
    expect_parse_refusal("struct __attribute__((packed)) s { char c; int *@p; };", "packed");
    expect_parse_refusal(IN_GROUP("TW_SHARED float *@rows[4];"), "group memory cannot hold a pointer");
    expect_parse_refusal(IN_KERNEL("**@(float **)x = 1;"), "a buffer cannot hold pointers");
    expect_lower_refusal(IN_KERNEL("long words[2] = {n}; *@*(float **)words = 1;"), 0, "'words' cannot hold a pointer");
}

Test(front_refusals, lengths_of_local_arrays)
{
    expect_parse_refusal(IN_KERNEL("float a[@n];"), "'n', which is not TW_SPECIALIZED");
    expect_parse_refusal(IN_KERNEL("int m = 4; float a[@m]; m++;"), "'m', which may change");
    expect_parse_refusal(IN_GROUP("float a[@tw_local_id(0)];"), "only at run time");
    expect_parse_refusal("void f(int m) { const int twice = 2 * m; float a[twice]; }" IN_KERNEL("f(@n);"), "'n'");
    expect_parse_refusal(IN_GROUP("float a[G] = @{0};"), "takes no initialiser");
    expect_parse_refusal(IN_GROUP("goto end; float @a[G]; end:;"), "jumps past 'a'");
    expect_parse_refusal(IN_KERNEL("float a[@-1];"), "must be positive");
    expect_lower_refusal(IN_GROUP("float a[G @- 4];"), 4, "must be positive, and is 0");
    expect_lower_refusal(IN_GROUP("float a[G][@G][G][G];"), 1000, "too large");
    expect_accepted("int least(int a, int b) { if (a < b) return a; return b; }" IN_GROUP(
        "TW_SHARED float a[least(G, 8)][tw_local_size(0)]; if (G > 4) { float b[G - 4]; }"));
}

Test(front_refusals, kernels_and_groups)
{
    expect_parse_refusal("TW_KERNEL int @k(void) { return 0; }", "must return void");
    expect_parse_refusal("TW_KERNEL void k(TW_SPECIALIZED float *@x) {}", "only a scalar");
    expect_parse_refusal("TW_KERNEL TW_GROUP(@n) void k(int n) {}", "declare 'n' TW_SPECIALIZED");
    expect_parse_refusal("TW_KERNEL @TW_GROUP(32, 33) void k(void) {}", "32 x 33 x 1 items is too large");
    expect_parse_refusal("TW_KERNEL @TW_GROUP(0) void k(void) {}", "must be positive");
    expect_parse_refusal("TW_KERNEL TW_GROUP(1, 1, 1, @1) void k(void) {}", "one, two or three");
    expect_parse_refusal("TW_KERNEL TW_GROUP(8) void k(void); void @k(void) {}", "its definition needs it too");
    expect_parse_refusal("@TW_GROUP(8) void k(void) {}", "after TW_KERNEL");
    expect_lower_refusal("TW_KERNEL @TW_GROUP(G, G) void k(TW_SPECIALIZED long G) {}", 1L << 32, "too large");
    expect_parse_refusal("void wait(void) { @tw_barrier(); }" IN_KERNEL("wait();"), "'tw_barrier' needs a group");
    expect_parse_refusal(IN_KERNEL("@TW_SHARED int a[4];"), "needs a group");
    expect_parse_refusal(IN_GROUP("TW_SHARED int a @= 0;"), "takes no initialiser");
    expect_parse_refusal("TW_KERNEL void k(const int *n, float a[@n[0]]) {}", "the host computes this size");
}

Test(front_refusals, built_ins_check_their_arguments)
{
    expect_parse_refusal(IN_KERNEL("tw_global_id(@3);"), "0, 1 or 2");
    expect_parse_refusal(IN_KERNEL("@tw_global_id();"), "takes 1 argument, but is given 0");
    expect_parse_refusal(IN_KERNEL("tw_atomic_or(@x, 1);"), "32- or 64-bit integer, got 'float *'");
    expect_parse_refusal(IN_KERNEL("tw_atomic_add(@in, 1);"), "may write through");
    expect_parse_refusal(IN_KERNEL("short s; tw_atomic_add(@&s, 1);"), "got 'short *'");
    expect_parse_refusal(IN_KERNEL("tw_len(@n);"), "a pointer or an array");
    expect_parse_refusal(IN_GROUP("tw_warp_sum(@x);"), "wants a number");
    expect_parse_refusal(IN_KERNEL("@sqrtf(2);"), "include <math.h>");
    expect_parse_refusal(IN_KERNEL("printf(\"%d\", @x[0]);"), "'%d' wants an integer, got 'float'");
    expect_parse_refusal(IN_KERNEL("printf(@\"%*.*f\", n, n);"), "no argument for '%*.*f'");
    expect_parse_refusal(IN_KERNEL("printf(@\"%n\", &n);"), "'%n' is not a format");
    expect_parse_refusal(IN_KERNEL("printf(@\"50%\");"), "is not a format");
}

Test(front_refusals, mistakes_in_plain_c)
{
    expect_parse_refusal(IN_KERNEL("n = 1@\nn = 2;"), "expected ';' before 'n'");
    expect_parse_refusal("void f(void) @{ if (1) { }", "never closed");
    expect_parse_refusal(IN_KERNEL("@uint y;"), "unknown type 'uint'");
    expect_parse_refusal(IN_KERNEL("@bool b;"), "include <stdbool.h>");
    expect_parse_refusal("struct s { int a; } @int b;", "is a ';' missing?");
    expect_parse_refusal("unsigned @float f;", "cannot be combined");
    expect_parse_refusal(IN_KERNEL("int @n;"), "'n' is already declared, at k.c:1");
    expect_parse_refusal("int f(int); int @f(float);", "declared with another type");
    expect_parse_refusal("int f(int);" IN_KERNEL("@f(1);"), "declared but never defined");
    expect_parse_refusal("void f(int *p) {}" IN_KERNEL("f(@x);"), "argument 1 of 'f' wants 'int *', got 'float *'");
    expect_parse_refusal(IN_KERNEL("in[0] @= 1;"), "read-only");
    expect_parse_refusal(IN_KERNEL("n + 1 @= 2;"), "not something that can be assigned");
    expect_parse_refusal(IN_KERNEL("n = x[0] @% 2;"), "'%' cannot be applied to 'float' and 'int'");
    expect_parse_refusal(IN_KERNEL("x[@1.0] = 0;"), "subscript must be an integer");
    expect_parse_refusal("struct s { int a; }; int f(struct s *p) { return p.@a; }", "use '->'");
    expect_parse_refusal("struct s { int a; }; int f(struct s *p) { return p->@b; }", "'struct s' has no member 'b'");
    expect_parse_refusal("struct s { int a; struct { int @a; }; };", "already a member");
    expect_parse_refusal("struct s { struct s @inner; };", "size of 'struct s' is not known");
    expect_parse_refusal("struct s { int a : @33; };", "from 1 to 32");
    expect_parse_refusal("const int a[2] = {1, 2, @3};", "too many values for 'const int[2]'");
    expect_parse_refusal("const int a[2] = {@[2] = 1};", "out of bounds");
    expect_parse_refusal("const char s[2] = @\"abc\";", "too long");
    expect_parse_refusal(IN_KERNEL("static const int a = @n;"), "must be constant");
    expect_parse_refusal("const int a = 1 @/ 0;", "must be constant");
    expect_parse_refusal(IN_KERNEL("switch (n) { case 1: @case 0x100000001: ; }"), "already has this case");
    expect_parse_refusal(IN_KERNEL("switch (n) { @continue; }"), "not in a loop");
    expect_parse_refusal(IN_KERNEL("goto @nowhere;"), "no label 'nowhere'");
    expect_parse_refusal("@_Static_assert(sizeof(long) == 4, \"ILP32\");", "failed: ILP32");
    expect_parse_refusal(IN_KERNEL("@_Generic(n, float: 1);"), "no choice for 'int'");
    expect_parse_refusal(IN_KERNEL("n @\\ 2;"), "stray");
    expect_parse_refusal(IN_KERNEL("n @\u2212 2;"), "(U+2212)");
    expect_parse_refusal(IN_KERNEL("int@\u00A0a;"), "invisible character U+00A0");
    expect_parse_refusal(IN_KERNEL("@\033[0m"), "invisible character U+001B");
    expect_parse_refusal(IN_KERNEL("int gr@\xF6;"), "byte 0xF6 in the program; save the file as UTF-8");
    expect_parse_refusal(IN_KERNEL("@n\u200B = 1;"), "invisible character U+200B");
    expect_parse_refusal("\n@\uFEFFint a;", "invisible character U+FEFF");
}

Test(front_refusals, an_undeclared_name_comes_with_advice)
{
    expect_parse_refusal(IN_KERNEL("x[0] = @M_PI;"), "'M_PI' is not declared; include <math.h>");
    expect_parse_refusal(IN_KERNEL("x[0] = @FLT_MAX;"), "include <float.h>");
    expect_parse_refusal(IN_KERNEL("x[@threadIdx.x] = 0;"), "use tw_local_id");
    expect_parse_refusal(IN_KERNEL("@atomicAdd(x, 1);"), "tw_atomic_add");
    expect_parse_refusal("@__global__ void k(float *x) {}",
                         "unknown type '__global__'; a kernel is marked with TW_KERNEL");
    expect_parse_refusal("float sqrtf(float);" IN_KERNEL("x[0] = @sqrtf(2);"), "never defined; include <math.h>");
}

Test(front_refusals, what_is_left_of_cuda_comes_with_advice)
{
    expect_parse_refusal("@__constant__ int taps[3];", "a static const table, or a parameter");
    expect_parse_refusal("static @__forceinline__ int f(void);", "leave it out");
    expect_parse_refusal(IN_KERNEL("n = @warpSize;"), "32 items");
    expect_parse_refusal(IN_KERNEL("n = @__syncthreads_count(n);"), "tw_group_sum");
    expect_parse_refusal(IN_KERNEL("n = @__ballot_sync(~0u, n);"), "tw_warp_ballot");
    expect_parse_refusal(IN_KERNEL("n = @__reduce_add_sync(~0u, n);"), "tw_warp_sum");
    expect_parse_refusal(IN_KERNEL("n = @__ffs(n);"), "__builtin_ctz");
    expect_parse_refusal(IN_KERNEL("n = @__float2uint_rd(x[0]);"), "floorf");
    expect_parse_refusal(IN_KERNEL("n = @make_int2(1, 2).x;"), "compound literal");
}

Test(front_refusals, what_is_left_of_cxx_comes_with_advice)
{
    expect_parse_refusal("@template <int N> int f(void);", "TW_SPECIALIZED");
    expect_parse_refusal("@constexpr int n = 4;", "enum");
    expect_parse_refusal(IN_KERNEL("n = @static_cast<int>(x[0]);"), "(type)value");
    expect_parse_refusal("struct box { int n; }; int f(@box *b);", "write 'struct box' or add a typedef");
    expect_parse_refusal("enum side { LEFT };" IN_KERNEL("@side s = LEFT;"), "write 'enum side'");
    expect_parse_refusal(IN_KERNEL("float @&first = x[0];"), "no references");
    expect_parse_refusal("int f(const int @&n);", "no references");
}

Test(front_refusals, twill_reserves_no_plain_name)
{
    expect_accepted("static int round(int x) { return x; } static const int sin = 1, typeof = 2, y1 = 3;"
                    "static float abs(float x) { return x; }" IN_KERNEL("int exp = round(sin); x[0] = abs(exp);"));
    expect_accepted("#define x 1\n#define name 2\n#include <math.h>\n#undef x\n"
                    "float sqrtf(float); double round(double); static float fdimf(float a) { return a; }"
                    "int printf(const char *, ...);" IN_KERNEL("x[0] = sqrtf(round(n)) + fdimf(1); printf(\"\");"));
}

Test(front_refusals, what_a_condition_declares_ends_with_its_statement)
{
    expect_accepted(
        "enum { N = 1 }; void f(int n) { if (sizeof(enum { N = 2 })) n = N; while (n < sizeof(enum { N = 3 })) "
        "n++; switch (sizeof(enum { N = 4 })) { case N:; } _Static_assert(N == 1, \"\"); }");
}

Test(front_refusals, constants_fold_as_they_would_run)
{
    expect_accepted("#include <math.h>\n#include <limits.h>\n"
                    "#define A 1.000244140625f\n"
                    "_Static_assert(A * A - 1.00048828125f == 0x1p-24f && (float)(A * A) - 1.00048828125f == 0, \"\");"
                    "_Static_assert(INT_MIN / -1 == INT_MIN && 1 << 33 == 2 && (uint8_t)300.0 == 255, \"\");"
                    "_Static_assert((int)NAN == 0 && sqrtf(4) == 2 && __builtin_clzll(0) == 64, \"\");"
                    "_Static_assert((0 && 1 / 0) == 0 && (1 ? 2 : 1 / 0) == 2 && __builtin_bswap16(1) == 256, \"\");"
                    "void f(void) {\n#pragma STDC FP_CONTRACT OFF\n"
                    "_Static_assert(A * A - 1.00048828125f == 0, \"\"); }"
                    "_Static_assert(A * A - 1.00048828125f != 0, \"the pragma ends with its block\");");
}
