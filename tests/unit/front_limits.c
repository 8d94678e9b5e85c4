// Long sources are accepted, and deep or explosive ones are refused, all on a small stack.
#include "parsed.h"

#include <pthread.h>
#include <string.h>

#define KERNEL "TW_KERNEL void k(int n, int *x) { "

enum { STACK_SIZE = 128 << 10 };

static void *lower_in_thread(void *source)
{
    return (void *)lower_source(source, 0);
}

static const char *message_for(const char *source)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    cr_assert(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0);
    cr_assert(pthread_create(&thread, &attributes, lower_in_thread, (void *)source) == 0);
    cr_assert(pthread_join(thread, &result) == 0);
    pthread_attr_destroy(&attributes);
    const tw_problem *problem = &((const parsed *)result)->problem;
    return problem->kind == TW_PROBLEM_NONE ? "accepted" : problem->message;
}

typedef struct {
    const char *before, *open, *middle, *close, *after;
} pattern;

static void expect_outcome(pattern p, int count, const char *outcome)
{
    const char *message = message_for(repeated_source(p.before, p.open, p.middle, p.close, p.after, count));
    cr_expect(strstr(message, outcome), "%d of '%s%s': wanted %s, got %s", count, p.open, p.close, outcome, message);
}

Test(front_limits, length_is_not_depth)
{
    static const pattern patterns[] = {
        {KERNEL "*x = n", " + n * $", "", "", "; }"},
        {KERNEL "*x = n", " && n > $", "", "", "; }"},
        {KERNEL "n++", ", n++", "", "", "; }"},
        {KERNEL, "if (n == $) *x = $; else ", ";", "", "}"},
        {KERNEL "switch (n) {", "case $: *x += $;", "", "", "} }"},
        {KERNEL, "if (n == $) goto after$; ++*x; after$: ", "", "", "}"},
        {KERNEL, "int v$ = n;", "", "*x += v$;", "}"},
        {"struct s {", "int m$;", "};" KERNEL "struct s s;", "s.m$++;", "}"},
        {"const int t[] = {", "$,", "};", "", KERNEL "*x = t[n]; }"},
    };
    for (size_t i = 0; i < TW_COUNT(patterns); i++)
        expect_outcome(patterns[i], 5000, "accepted");
}

Test(front_limits, nesting_stops_at_a_limit)
{
    static const pattern patterns[] = {
        {KERNEL "*x = ", "(", "n", ")", "; }"},
        {KERNEL "*x = ", "n + (", "n", ")", "; }"},
        {KERNEL "*x = ", "-~", "n", "", "; }"},
        {KERNEL "*x = ", "x[", "n", "]", "; }"},
        {KERNEL "*x = ", "abs(", "n", ")", "; }"},
        {KERNEL "*x = ", "n ? $ : ", "n", "", "; }"},
        {KERNEL, "n = ", "n", "", "; }"},
        {KERNEL, "({ n++; ", "", "});", "}"},
        {KERNEL, "{", "", "}", "}"},
        {KERNEL, "while (n--) ", ";", "", "}"},
        {KERNEL, "switch (n) { case 1: ", ";", "}", "}"},
        {KERNEL "int v = ", "{", "1", "}", "; }"},
        {KERNEL "int ", "(*", "v", ")", "; }"},
        {KERNEL, "struct { ", "int v;", "} m;", "}"},
        {KERNEL, "__typeof__(", "int", ")", " v; }"},
        {"struct s { struct s *p; };" KERNEL "struct s s; s.p", "->p", "", "", "; }"},
        {"typedef int t0;", "typedef struct { t$ m; } t`;", "", "", KERNEL "}"},
        {"int f0(int n) { return n; }", "int f`(int n) { return f$(n); }", "", "", KERNEL "*x = f80(n); }"},
    };
    for (size_t i = 0; i < TW_COUNT(patterns); i++) {
        expect_outcome(patterns[i], 80, "accepted");
        expect_outcome(patterns[i], 3000, "nested too deeply: the limit is 256");
    }
}

Test(front_limits, inlining_stops_at_a_limit)
{
    expect_outcome((pattern){"void f0(void) {}", "void f`(void) { f$(); f$(); }", "", "", KERNEL "f60(); }"}, 60,
                   "too large once its calls are inlined");
    expect_outcome((pattern){"int f0(int n) { return n; }", "int f`(int n) { while (n) if (n) return 1 + f$(n); }", "",
                             "", KERNEL "f250(n); }"},
                   250, "nested too deeply once calls are inlined");
}

Test(front_limits, sizes_stop_at_a_limit)
{
    expect_parse_refusal(KERNEL "int @a[1 << 29]; }", "too large");
    expect_parse_refusal("int a@[1L << 62][4];", "too large");
    expect_parse_refusal("struct s { char a[1 << 30], @b[1 << 30]; };", "too large");
    expect_parse_refusal("const char @a[] = {[500000000] = 1};", "too much constant data");
    expect_parse_refusal("struct s { char a[9000]; }; TW_KERNEL void k(struct s @big) {}", "pass it in a buffer");
    expect_parse_refusal("@_Alignas(512) const int a;", "at most 256");
    expect_outcome((pattern){"TW_KERNEL void k(", "int p$, ", "int last) {}", "", ""}, 32, "the limit is 32");
    expect_accepted("TW_KERNEL void k(char view[1L << 33]) { view[1L << 32] = 1; }");
}
