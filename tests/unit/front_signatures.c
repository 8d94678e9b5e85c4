// What the host learns of a kernel: layouts, the argument block, extents, and which views must be dense.
#include "parsed.h"

#include <stdalign.h>
#include <string.h>

// Declares a type both here and in a kernel, and compares Twill's layout with that of the host's compiler.
#define SAME_LAYOUT(last, ...) \
    do { \
        typedef __VA_ARGS__ host; \
        const tw_layout *layout = layout_of(#__VA_ARGS__); \
        cr_expect(layout->size == sizeof(host) && layout->align == alignof(host), "%s", #__VA_ARGS__); \
        host value; \
        memset(&value, 0, sizeof value); \
        value.last = 1; \
        expect_first_bit(layout, &value, #__VA_ARGS__); \
    } while (0)

static const tw_layout *layout_of(const char *type)
{
    const parsed *result = parse_source(repeated_source("typedef ", "", type, "", " T; TW_KERNEL void k(T *p) {}", 0));
    cr_assert(result->kernel, "%s", result->problem.message);
    return result->kernel->params[0].layout;
}

// `value` is zero but for its last field, an integer that is 1.
static void expect_first_bit(const tw_layout *layout, const void *value, const char *type)
{
    const tw_field *last = &layout->fields[layout->count - 1];
    cr_expect(((const unsigned char *)value)[last->offset] == 1 << last->bit_offset, "%s", type);
}

// clang-format off
Test(front_signatures, layouts_are_the_hosts)
{
    SAME_LAYOUT(z, struct { char a; double b; short c[3]; int z; });
    SAME_LAYOUT(z, struct { char a; _Alignas(8) char z; });
    SAME_LAYOUT(z, struct { char a; struct { long b; char c; } inner; char z; });
    SAME_LAYOUT(z, union { char a[9]; int z; });
    SAME_LAYOUT(z, union { char a; unsigned z : 9; });
    SAME_LAYOUT(z, struct { unsigned a : 30, z : 3; });
    SAME_LAYOUT(z, struct { char a; unsigned long z : 57; });
    SAME_LAYOUT(z, struct { char a : 7; unsigned short b : 9; unsigned char z : 2; });
    SAME_LAYOUT(z, struct { char a; long : 0; char z; });
    SAME_LAYOUT(z, struct { char a; int : 9; _Bool z : 1; });
    SAME_LAYOUT(z, struct __attribute__((packed)) { char a : 3; long b : 63; unsigned z : 7; });
    SAME_LAYOUT(z, struct { char a; int b; short z; } __attribute__((packed, aligned(4))));
    SAME_LAYOUT(z, struct { char a; int b __attribute__((packed)); short z; });
    SAME_LAYOUT(z, struct __attribute__((packed)) { char a; int z __attribute__((aligned(2))); });
    SAME_LAYOUT(z, struct { char a; enum __attribute__((packed)) { SMALL = 300 } b; char z; });
}
// clang-format on

static const tw_signature *signature_of(const char *source)
{
    const parsed *result = parse_source(source);
    cr_assert(result->kernel, "%s", result->problem.message);
    return result->kernel;
}

Test(front_signatures, parameters_lie_in_order_after_the_header)
{
    const tw_signature *kernel = signature_of(
        "typedef struct { char c; } small; TW_KERNEL TW_GROUP(2) void mixed(_Bool a, TW_SPECIALIZED short b, small s,"
        "const uint8_t open[], float (*rows)[3], double d, long cube[2][b][4], char last) {}");
    static const struct {
        int kind, rank;
        size_t offset;
        const char *type;
    } wanted[] = {{TW_PARAM_SCALAR, 0, 0, "bool"},     {TW_PARAM_SCALAR, 0, 2, "int16_t"},
                  {TW_PARAM_STRUCT, 0, 8, "small"},    {TW_PARAM_POINTER, 1, 16, "uint8_t"},
                  {TW_PARAM_ARRAY, 2, 48, "float"},    {TW_PARAM_SCALAR, 0, 96, "double"},
                  {TW_PARAM_ARRAY, 3, 104, "int64_t"}, {TW_PARAM_SCALAR, 0, 168, "int8_t"}};
    cr_assert(kernel->param_count == TW_COUNT(wanted));
    for (size_t i = 0; i < TW_COUNT(wanted); i++) {
        const tw_param *param = &kernel->params[i];
        cr_expect((int)param->kind == wanted[i].kind && param->rank == wanted[i].rank, "%s", param->name);
        cr_expect(param->offset == sizeof(tw_abi_header) + wanted[i].offset, "%s", param->name);
        cr_expect(param->specialized == (i == 1) && param->is_const == (i == 3), "%s", param->name);
        cr_expect_str_eq(param->layout->name, wanted[i].type);
    }
    cr_expect(kernel->args_size == sizeof(tw_abi_header) + 176 && kernel->has_group);
    cr_expect(!kernel->params[4].extents[0] && kernel->params[4].extents[1]);
}

Test(front_signatures, extents_are_computed_as_a_kernel_would)
{
    const tw_signature *kernel =
        signature_of("struct size { char pad; int dims[2]; }; TW_KERNEL void k(int8_t n, struct size s, float *x,"
                     "float a[(uint8_t)n][n < 0 ? -n : 1][s.dims[1] / (n + 3)][tw_len(x) + 1][(int)(n * -1.5f)]) {}");
    alignas(8) char args[512] = {0};
    args[kernel->params[0].offset] = -5;
    memcpy(args + kernel->params[1].offset + 8, &(int){-14}, sizeof(int));
    memcpy(args + kernel->params[2].offset + sizeof(tw_abi_view), &(int64_t){40}, sizeof(int64_t));
    const tw_extent *const *extents = kernel->params[3].extents;
    static const int64_t values[] = {251, 5, 7, 41, 7};
    static const uint32_t params[] = {1, 1, 3, 4, 1};
    int64_t value;
    for (size_t d = 0; d < TW_COUNT(values); d++)
        cr_expect(tw_extent_value(extents[d], args, &value) && value == values[d] &&
                      tw_extent_params(extents[d]) == params[d],
                  "extent %zu", d);
    args[kernel->params[0].offset] = -3;
    cr_expect(!tw_extent_value(extents[2], args, &value));
}

static uint32_t dense_views(const char *body)
{
    const char *head = "struct s { float x[2]; }; TW_KERNEL void k(float *a, float *b, float *c, struct s *d, int n) {";
    const parsed *result = lower_source(repeated_source(head, "", body, "", "}", 0), 0);
    cr_assert(result->function, "%s", result->problem.message);
    return result->function->kernel.needs_dense;
}

Test(front_signatures, only_views_that_are_reinterpreted_must_be_dense)
{
    cr_expect(dense_views("*(float *)(const float *)a = *b; float *member = d[n].x; *member = 1;") == 0);
    cr_expect(dense_views("*(int *)b = *a;") == 2);
    cr_expect(dense_views("memcpy(a, d, 4); *b = 0;") == 9);
    cr_expect(dense_views("float *p = n ? a : c, *q = b; *(int *)p = *q;") == 5);
    cr_expect(dense_views("float *p = a, *q = a; while (n--) { *(int *)p = 0; p = q; q = c; }") == 5);
    cr_expect(dense_views("float *some[] = {b, c}, *others[] = {a}; *(int *)some[n] = *others[n];") == 6);
}

static size_t count_objects(const char *source, tw_space space)
{
    const parsed *result = lower_source(source, 0);
    cr_assert(result->function, "%s", result->problem.message);
    size_t count = 0;
    for (size_t i = 0; i < result->function->objects.count; i++)
        count += result->function->objects.items[i].space == space;
    return count;
}

Test(front_signatures, what_is_never_written_is_not_copied_for_each_item)
{
#define WITH(body) \
    "struct s { int v[9]; }; int get(const struct s *s, int i) { return s->v[i]; }" \
    "TW_KERNEL void k(struct s s, int i, int *out) { int t[] = {3, 1, 4};" body "}"
    cr_expect(count_objects(WITH("*out = s.v[i] + get(&s, i) + t[i];"), TW_SPACE_PRIVATE) == 0);
    cr_expect(count_objects(WITH("s.v[i]++;"), TW_SPACE_PRIVATE) == 1);
    cr_expect(count_objects(WITH("int *p = t, *q = s.v;"), TW_SPACE_PRIVATE) == 2);
}

Test(front_signatures, calls_of_a_helper_share_its_group_memory)
{
    cr_expect(count_objects("void f(int n) { TW_SHARED int a[n]; }"
                            "TW_KERNEL TW_GROUP(4) void k(void) { f(4); f(8); f(4); }",
                            TW_SPACE_SHARED) == 2);
}

Test(front_signatures, calls_of_a_helper_do_not_add_up_its_large_arrays)
{
    cr_expect(count_objects("int f(int i) { int a[2000]; a[i] = 1; return a[0]; }"
                            "TW_KERNEL void k(int i) { f(f(i)); f(i); }",
                            TW_SPACE_PRIVATE) == 1);
}
