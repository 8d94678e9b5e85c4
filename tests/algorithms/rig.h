// What the algorithms' tests share. Each compares an algorithm with a serial loop, at sizes around the tiles' edges.
//
// With TWILL_TEST_WIDE=1, as on a machine with a GPU and many cores, they try more types, layouts and sizes.
#pragma once

#include "api/fixture.h"
#include "kernels/span.h"

#include <twill/algorithm.h>

// Run `body` on the reference backend while it passes for a GPU, with and without forward progress, so that any
// machine tests the kernels for teams. The reference also looks for races there.
void as_gpu(bool has_progress, void (*body)(device *));

#define ALGORITHM_TEST(suite, name) \
    static void suite##_##name(device *d); \
    TEST_ON(cpu, suite, name) \
    TEST_ON(cuda, suite, name) \
    TEST_ON(opencl, suite, name) \
    Test(suite, name##_in_teams, .timeout = 300) \
    { \
        as_gpu(false, suite##_##name); \
    } \
    Test(suite, name##_in_chained_teams, .timeout = 300) \
    { \
        as_gpu(true, suite##_##name); \
    } \
    static void suite##_##name(device *d)

bool is_wide(void);
// Whether to try more than one case of each kernel: not where each would cost a second of compiling, unless wide.
bool is_thorough(const device *d);
// A size that only real devices get, and they only when wide; else `modest`.
int64_t large_size(const device *d, int64_t large, int64_t modest);

// Sizes for a loop: 0, 1, 2, and each edge with its neighbours; or just the last edge plus 1, unless thorough.
// The result ends with -1, and lasts until the next call.
const int64_t *sizes_around(const device *d, const int64_t *edges, size_t count);
#define EACH_SIZE(n, d, ...) \
    for (const int64_t *n##_at = sizes_around(d, (int64_t[]){__VA_ARGS__}, LENGTH(((int64_t[]){__VA_ARGS__}))); \
         ((n) = *n##_at) >= 0; n##_at++)

// Every scalar type. Those that come first differ the most.
extern const tw_element scalars[11];
// How many of them to try: `usual`, or all when wide, or 1 unless thorough.
size_t scalar_count(const device *d, size_t usual);

// ---- Arrays ----

typedef enum { DENSE, BACKWARD, TRANSPOSED } layout; // a transposed one has an even count

// A view within a larger buffer, and the host's image of all of that buffer.
typedef struct {
    device *d;
    tw_buffer *buffer;
    tw_view view;
    int64_t count;
    char *image;
    size_t image_size;
} array;

// Its bytes are all 0x5a, on both sides.
array new_array(device *d, tw_element element, int64_t count, layout how);
#define NEW_ARRAY(d, T, count) new_array(d, TW_ELEMENT(T), count, DENSE)
// Copies the image to the device.
void send(const array *a);
// Checks that the device holds the image, guards and gaps included, and frees the array.
void finish_at(array *a, int line);
#define FINISH(a) finish_at(&(a), __LINE__)
// Makes the image what the device holds.
void fetch(array *a);

void *at(const array *a, int64_t i);
#define AT(T, a, i) (*(T *)at(&(a), i))
// A long double holds any scalar exactly. Integers wrap.
long double get(const array *a, int64_t i);
void set(array *a, int64_t i, long double value);

// These are sent already. Whole numbers from `low` up to `high`; any bits, with many ties and every special float;
// and spans that follow each other, with hashes below `hashes`.
array new_numbers(device *d, tw_element element, int64_t count, layout how, int64_t low, int64_t high);
array new_keys(device *d, tw_element element, int64_t count, layout how);
array new_spans(device *d, int64_t count, layout how, uint32_t hashes);
// Runs of equal int32_t of random lengths up to `longest`.
array new_runs(device *d, int64_t count, int64_t longest);
// Offsets of `segments` segments, some empty, from `first` to `end`.
array new_offsets(device *d, int64_t segments, int64_t first, int64_t end);

uint64_t next_random(uint64_t limit);

// kernels/functions.c, with SCALE as 3.
tw_program *load_functions(const device *d);
tw_op *span_operator(const device *d);
tw_function *function_named(const device *d, const char *name);
extern const span no_span; // the identity of span_operator
