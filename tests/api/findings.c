// What the reference backend finds when it examines a launch, and what it must let pass.
#include "private.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

enum { ITEMS = 128, ELEMENTS = 256 };

typedef struct {
    char text[2048];
    size_t length;
} findings;

static void collect(void *context, const tw_finding *finding)
{
    findings *found = context;
    found->length +=
        (size_t)snprintf(found->text + found->length, sizeof found->text - found->length, "%s\n", finding->message);
    cr_assert_lt(found->length, sizeof found->text);
}

// The body begins on line 2. `later` is the same memory as `data`, from its second element on.
static findings examine(const char *group, const char *body)
{
    char source[2048];
    snprintf(
        source, sizeof source,
        "#include <twill/kernel.h>\nTW_KERNEL %s void k(int *data, int *later, int *out) { int i = tw_global_id(0);\n"
        "#line 2\n%s\n}\n",
        group, body);
    findings found = {0};
    tw_accel *accel = tw_accel_open("reference");
    tw_stream *stream = tw_accel_stream(accel);
    tw_program *program = tw_program_compile(accel, "k.c", source, NULL);
    tw_buffer *data = tw_buffer_new(accel, int, ELEMENTS), *out = tw_buffer_new(accel, int, ELEMENTS);
    cr_assert(!tw_stream_examine(stream, (tw_finding_sink){collect, &found}) &&
                  !tw_launch(stream, tw_program_kernel(program, "k"), TW_GRID(ITEMS), data,
                             tw_view_slice(data, 0, 1, ELEMENTS - 1), out) &&
                  !tw_sync(stream),
              "%s", tw_last_error()->message);
    tw_release(data);
    tw_release(out);
    tw_release(program);
    tw_release(accel);
    return found;
}

static void expect_in(const char *group, const char *body, const char *expected)
{
    findings found = examine(group, body);
    cr_expect(*expected ? strstr(found.text, expected) != NULL : !found.length, "%s\ngave: %s\nnot: %s", body,
              found.text, expected);
}

static void expect(const char *body, const char *expected)
{
    expect_in("", body, expected);
}

// In two groups of two warps, with `l` the local id and `s` group memory.
static void expect_in_groups(const char *body, const char *expected)
{
    char whole[1024];
    snprintf(whole, sizeof whole, "TW_SHARED int s[64]; int l = tw_local_id(0); %s", body);
    expect_in("TW_GROUP(64)", whole, expected);
}

Test(findings, a_race_names_both_lines_and_both_items_once)
{
    findings found = examine("", "data[i] = i;\nout[i] = data[i + 1];");
    cr_expect(strncmp(found.text, "k.c:3:", strlen("k.c:3:")) == 0, "%s", found.text);
    cr_expect(
        strstr(found.text, "data race on 'data' in kernel 'k': item (0,0,0) reads what item (1,0,0) writes at k.c:2:"),
        "%s", found.text);
    cr_expect_eq(strchr(found.text, '\n'), found.text + found.length - 1);
}

Test(findings, races_in_buffers)
{
    expect("out[i / 2] = i;", "item (1,0,0) writes what item (0,0,0) writes");
    expect("int v = data[0]; if (i == 0) data[0] = v + 1;", "item (0,0,0) writes what item (127,0,0) reads");
    expect("int v = data[0]; if (i == 127) data[0] = v + 1;", "item (127,0,0) writes what item (0,0,0) reads");
    expect("data[i] = 1; out[i] = later[i];", "data race on 'later'");
    expect("((char *)data)[i] = 1; out[i] = data[0];", "data race");
    expect("((char *)data)[i] = 1; out[i] = ((char *)data)[i] + data[200];", "");
    expect("data[i] += 1; out[i] = data[i];", "");
}

Test(findings, atomics_race_only_with_plain_accesses)
{
    expect("out[i] = tw_atomic_add(data, 1) + tw_atomic_load(data);", "");
    expect("out[i] = tw_atomic_load(data) + data[0];", "");
    expect("tw_atomic_add(data, 1); out[i] = data[0];", "item (0,0,0) reads what item (127,0,0) atomically updates");
    expect("if (i == 0) data[0] = 0; tw_atomic_add(data, 1);",
           "item (1,0,0) atomically updates what item (0,0,0) writes");
}

Test(findings, a_barrier_orders_its_own_group_alone)
{
    expect_in_groups("s[l] = l; out[i] = s[63 - l];", "data race on 's'");
    expect_in_groups("s[l] = l; tw_barrier(); out[i] = s[63 - l];", "");
    expect_in_groups("s[l] = l; tw_barrier(); s[l] = s[63 - l];", "with no barrier between them");
    expect_in_groups("data[i] = l; tw_barrier(); out[i] = data[i ^ 63];", "");
    expect_in_groups("data[i] = l; tw_barrier(); out[i] = data[i ^ 64];", "data race on 'data'");
    expect_in_groups("s[l] = l; if (l >= 32) return; tw_barrier(); out[i] = s[l + 32];", "");
}

Test(findings, a_warp_barrier_orders_its_own_warp_alone)
{
    expect_in_groups("s[l] = l; tw_warp_barrier(); out[i] = s[l ^ 31];", "");
    expect_in_groups("s[l] = l; tw_warp_barrier(); out[i] = s[l ^ 32];", "data race");
    expect_in_groups("s[l] = l; if (l < 16) { tw_warp_barrier(); out[i] = s[l + 16]; }", "data race");
}

Test(findings, a_fence_and_an_atomic_hand_data_to_another_group)
{
#define HAND_OVER(fence) \
    "data[i] = l; tw_barrier(); if (l == 0) { " fence " s[0] = tw_atomic_add(&data[200], 1); } tw_barrier();" \
    "if (s[0] == 1) out[l] = data[l] + data[l + 64];"
    expect_in_groups(HAND_OVER("tw_fence();"), "");
    expect_in_groups(HAND_OVER(""), "data race on 'data'");
}

Test(findings, divergent_barriers)
{
    expect_in_groups("if (l < 5) tw_barrier();",
                     "divergent barrier in kernel 'k': item (0,0,0) reaches it, but item (5,0,0)");
    expect_in_groups("for (int j = 0; j <= l % 2; j++) tw_barrier();", "item (1,0,0) reaches it, but item (0,0,0)");
    expect_in_groups("if (i < 64) tw_barrier(); if (l > 9) return; tw_barrier();", "");
}

Test(findings, reads_of_unwritten_memory)
{
    expect("int a[4]; a[i % 2] = 1; out[i] = a[0];",
           "read of unwritten memory in kernel 'k': item (1,0,0) reads 'a' at byte 0");
    expect_in_groups("if (i < 64) s[l] = 1; tw_barrier(); out[i] = s[3];", "item (64,0,0) reads 's' at byte 12");
    expect_in_groups("tw_atomic_add(&s[0], 1);", "read of unwritten memory");
    expect("int a[4] = {1}; struct { int b[2]; } zeroed; out[i] = a[i % 4] + zeroed.b[i % 2];", "");
}

Test(findings, padding_and_neighbouring_bit_fields_need_not_be_written)
{
    expect("struct { char c; double d; } a[2], b; a[1].c = 1; a[1].d = i; b = a[1]; out[i] = b.c;", "");
    expect("struct { unsigned low : 3, high : 9; } a[2]; a[i % 2].high = i; out[i] = a[i % 2].high;", "");
}

Test(findings, a_copy_passes_on_what_is_unwritten)
{
#define COPIED "struct { int x, y; } a[2], b; a[1].x = i; b = a[1];"
    expect(COPIED "out[i] = b.x;", "");
    expect(COPIED "out[i] = b.y;", "item (0,0,0) reads 'b' at byte 4");
    expect("int a[8], b[8]; a[i % 8] = 1; memcpy(b, a, sizeof a); out[i] = b[i % 8];", "");
    expect_in_groups("s[l] = data[i]; int a[1]; a[0] = s[l]; out[i] = a[0];", "");
}

Test(findings, other_backends_cannot_examine)
{
    tw_accel *accel = tw_accel_open("cpu");
    cr_expect_eq(tw_stream_examine(tw_accel_stream(accel), (tw_finding_sink){.report = collect}), TW_ERR_UNSUPPORTED);
    tw_release(accel);
}
