// Random kernels full of guards, clamps and loops, launched with views that are just too short and then just long
// enough. Optimised for each launch, a kernel must fault and store exactly as its literal translation does.
#include "launch_rig.h"
#include "seeded.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LENGTH = 1000, VIEW_SPACING = 16384 };

typedef struct {
    uint64_t seed;
    tw_text text;
    int variables; // v0, v1, ... are in scope
    bool has_group;
} writer;

static void write_pattern(writer *w, const char *pattern, int depth, bool in_loop);

// In a pattern, A is an atom, K a small constant, V a variable, E an expression, C a condition, M memory, T a type,
// X a new variable, B a block of statements, and L such a block in a loop.
static const char *const atoms[] = {"V", "V", "V", "V",   "V", "V",         "K",
                                    "K", "n", "m", "big", "u", "tw_len(a)", "tw_len(b)"};
static const char *const expressions[] = {
    "A",
    "A",
    "A",
    "A",
    "(E + A)",
    "(A + K)",
    "(A - K)",
    "(A - E)",
    "(E * K)",
    "(A * n)",
    "(V * m + E)",
    "(E / K)",
    "(E % A)",
    "(E / A)",
    "(E >> K)",
    "(E << 1)",
    "(E & K)",
    "(E & ~3)",
    "(E ^ A)",
    "(E | 1)",
    "(T)E",
    "(C ? E : E)",
    "least(E, E)",
    "most(E, A)",
    "abs(E)",
    "M",
    "(n - 1 - V)",
    "((V + n) % n)",
    "table[E]",
    "clamp(E, A)",
    "(V + 2147483640)",
    "(V * 1073741824)",
    "(unsigned char)E",
    "(V * 0xaaaaaaabu * 3)",
};
static const char *const conditions[] = {
    "V < A",  "V < A",     "E < E",    "E <= A",   "V > K", "V >= 0",          "E == A", "V != A",
    "V != 0", "V + A < n", "(C && C)", "(C || C)", "!(C)",  "(unsigned)E < A", "M > 3",
};
static const char *const memory[] = {"a[E]", "a[V]", "b[E]", "b[V]", "b[V + A]", "own[E]", "own[K]", "cells[E][V]"};
static const char *const types[] = {"int", "int", "int", "int64_t", "int64_t", "unsigned", "size_t", "short"};
static const char *const simple_statements[] = {
    "T X = E;", "T X = E;", "M += E;", "M = V;", "sum += M;", "sum = sum * 3 + E;", "V = E;", "V++;",
};
static const char *const compound_statements[] = {
    "if (C) B",
    "if (C) B",
    "if (C) B else B",
    "if (C) return;",
    "if (C) b[v0] = A; else b[v0] = V;",
    "{ a[v0] = A; b[v1] = K; if (C) { b[v1] = A; a[v0] = V; } else if (C) a[v0] = K; }",
    "{ int *p = C ? a + A : b; p[E] += 1; }",
    "{ struct { int *p; short s[2]; } h = {b + K, {1, 2}}; if (C) h.p = own; h.s[1] = E; h.p[K] = h.s[1]; }",
    "for (T X = 0; X < A; X++) L",
    "for (T X = 0; X < K; X++) L",
    "for (T X = A; X <= E; X += K) L",
    "for (T X = A; X < n; X += m) L",
    "for (T X = A; X >= 0; X--) L",
    "for (T X = A; X > 0; X /= 2) L",
    "for (T X = 1; X < A; X *= 2) L",
    "for (T X = 0; X != A; X++) L",
    "for (T X = A; X--;) L",
    "for (T X = 0; X < A && M > 0; X++) L",
    "for (int *p = a; p != a + n; p++) { sum += *p; L }",
    "{ T X = A; do L while (++X < A); }",
    "for (T X = 0; X < A; X++) { b[v0] += M; }",
};

static void write_block(writer *w, int depth, bool in_loop)
{
    int outer = w->variables;
    tw_text_put(&w->text, "{\n");
    for (int count = 1 + seeded_below(&w->seed, 3); count > 0; count--) {
        int before = w->variables;
        if (in_loop && seeded_below(&w->seed, 8) == 0) {
            write_pattern(w, seeded_below(&w->seed, 2) ? "if (C) break;" : "if (C) continue;", 2, true);
        } else if (depth > 0 && seeded_below(&w->seed, 3)) {
            write_pattern(w, RANDOM_ITEM(&w->seed, compound_statements), depth, in_loop);
            w->variables = before;
        } else {
            write_pattern(w, RANDOM_ITEM(&w->seed, simple_statements), 2, in_loop);
        }
        tw_text_put(&w->text, "\n");
    }
    tw_text_put(&w->text, "}");
    w->variables = outer;
}

static void write_pattern(writer *w, const char *pattern, int depth, bool in_loop)
{
    static const int constants[] = {1, 1, 2, 2, 3, 4, 7};
    int declared = w->variables;
    bool declares = strchr(pattern, 'X');
    for (const char *c = pattern; *c; c++) {
        // A new variable may be used once its declaration is over.
        if (declares && *c == ';' && w->variables == declared)
            w->variables++;
        int recent = seeded_below(&w->seed, seeded_below(&w->seed, 2) ? 2 : w->variables);
        switch (*c) {
        case 'A': write_pattern(w, RANDOM_ITEM(&w->seed, atoms), 0, false); break;
        case 'K': tw_text_format(&w->text, "%d", RANDOM_ITEM(&w->seed, constants)); break;
        case 'V': tw_text_format(&w->text, "v%d", w->variables - 1 - recent); break;
        case 'X': tw_text_format(&w->text, "v%d", declared); break;
        case 'T': tw_text_put(&w->text, RANDOM_ITEM(&w->seed, types)); break;
        case 'E': write_pattern(w, depth > 0 ? RANDOM_ITEM(&w->seed, expressions) : "A", depth - 1, false); break;
        case 'C': write_pattern(w, depth > 0 ? RANDOM_ITEM(&w->seed, conditions) : "V < A", depth - 1, false); break;
        case 'M': write_pattern(w, RANDOM_ITEM(&w->seed, memory), depth > 1 ? 1 : depth, false); break;
        case 'B':
        case 'L': write_block(w, depth - 1, in_loop || *c == 'L'); break;
        default: tw_text_append(&w->text, c, 1);
        }
    }
}

static void write_kernel(writer *w)
{
    tw_text_put(&w->text, "static const signed char table[8] = {3, 0, 2, 5, 1, 1, 4, 6};\n"
                          "static int least(int x, int y) { return x < y ? x : y; }\n"
                          "static int64_t most(int64_t x, int64_t y) { if (x > y) return x; return y; }\n"
                          "static int clamp(int x, int n) { return x < 0 ? 0 : x >= n ? n - 1 : x; }\n");
    w->has_group = seeded_below(&w->seed, 3) == 0;
    tw_text_format(&w->text,
                   "TW_KERNEL %s void k(int n, int m, int64_t big, unsigned u, int *a, int *b, int rows,\n"
                   "int cells[rows][12], int64_t *sums) {\nint64_t sum = 0;\nint own[8] = {1, 2};\n",
                   w->has_group ? "TW_GROUP(4)" : "");
    w->variables = 2;
    write_pattern(w, "T v0 = tw_global_id(0);\nT v1 = ", 0, false);
    tw_text_put(&w->text, w->has_group ? "tw_local_id(0);\n" : "tw_global_id(1);\n");
    write_block(w, 3, false);
    tw_text_put(&w->text, "\nsums[tw_global_id(0)] += sum + own[1];\n}");
}

static int64_t random_argument(uint64_t *seed)
{
    return seeded_below(seed, 8) ? seeded_below(seed, 10) : seeded_integer(seed);
}

static void choose_launch(launch_rig *rig, uint64_t *seed)
{
    static const int64_t strides[] = {1, 1, 1, 1, 2, -1, 0};
    int64_t values[4];
    for (size_t i = 0; i < TW_COUNT(values); i++)
        values[i] = random_argument(seed);
    int width = 1 + seeded_below(seed, 8), height = 1 + seeded_below(seed, 2);
    char settings[200];
    snprintf(settings, sizeof settings,
             "grid=%dx%d n=%" PRId64 " m=%" PRId64 " big=%" PRId64 " u=%" PRId64 " a=1 b=1 rows=12 cells=12x12 sums=8",
             width, height, values[0], values[1], values[2], values[3]);
    rig_set(rig, settings);
    static const char *const names[] = {"a", "b", "cells", "sums"};
    for (uint64_t i = 0; i < TW_COUNT(names); i++)
        rig_view(rig, names[i])->address = ((uint64_t)1 << TW_ABI_ADDRESS_SHIFT) + i * VIEW_SPACING + VIEW_SPACING / 2;
    rig_view(rig, "b")->dims[0].stride = RANDOM_ITEM(seed, strides);
    if (seeded_below(seed, 5) == 0)
        rig_view(rig, "b")->address = rig_view(rig, "a")->address + sizeof(int) * (uint64_t)seeded_below(seed, 3);
}

// Lengthens the view that a run overstepped: to just what it needs, or to one less. False if that cannot help.
static bool lengthen(launch_rig *rig, ir_run run)
{
    const tw_object *object = &rig->plan->info.objects[run.object];
    if (run.outcome != RUN_FAULTED || object->space != TW_SPACE_GLOBAL || object->name[1] || run.index < run.length ||
        run.index >= MAX_LENGTH)
        return false;
    rig_view(rig, object->name)->dims[0].length = run.index + (run.index == run.length);
    return true;
}

typedef struct {
    uint64_t seed;
    int launches, clean, proved; // those without a fault, and with fewer checks than any launch needs
} tally;

static int count_checks(const ir_function *function)
{
    int count = 0;
    IR_WALK(inst, &function->body)
        count += inst->op == IR_CHECK;
    return count;
}

static void try_kernel(tw_context *context, void *data)
{
    tally *t = data;
    writer w = {.seed = t->seed, .text.arena = context->arena};
    tw_text_format(&w.text, "// seed %" PRIu64 "\n", t->seed);
    write_kernel(&w);
    launch_rig rig;
    rig_open(&rig, w.text.data, t->seed % 8 == 0 ? (int)(t->seed / 8 % 2) : 2);
    rig.last_pass = t->seed % 2 ? tw_pass_stride : NULL;
    for (int launch = 0; launch < 4; launch++) {
        choose_launch(&rig, &w.seed);
        ir_run run = rig_compare(&rig);
        for (int step = 0; step < 40 && lengthen(&rig, run); step++)
            run = rig_compare(&rig);
        t->launches++;
        t->clean += run.outcome == RUN_ENDED;
        t->proved += count_checks(rig_variant(&rig)) + 1 < count_checks(rig.plan->function);
    }
    rig_close(&rig);
}

Test(proof, random_kernels_fault_and_store_as_their_literal_forms_do)
{
    tally t = {0};
    for (; t.seed < seeded_count(150); t.seed++) {
        tw_problem problem;
        tw_context *context = tw_stage_run(try_kernel, &t, &problem);
        cr_assert(context, "%s", problem.message);
        tw_context_free(context);
    }
    // Otherwise the kernels no longer try the proof.
    cr_expect_gt(t.clean, t.launches / 4);
    cr_expect_gt(t.proved, t.launches / 3);
}
