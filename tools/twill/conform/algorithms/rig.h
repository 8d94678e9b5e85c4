// What the algorithms' checks share. A check that fails raises, which ends it.
#pragma once

#include "checks.h"
#include "device/span.h"

#include <string.h>
#include <twill/algorithm.h>

struct tw_rig {
    tw_scope *scope;
    tw_accel *accel, *witness;
    tw_stream *q;
    tw_depth depth;
    bool interprets; // and so is slow
    uint64_t random;
    int64_t sizes[64];
};

tw_rig new_rig(tw_scope *scope, tw_subject subject);

// Each ends with an entry that has no name.
extern const tw_check reduction_checks[], scan_checks[], sort_checks[], selection_checks[], other_checks[];
#define CHECK(function) \
    { \
#function, function \
    }

// ---- Assertions, where `d` is the rig ----

_Noreturn void fail_at(const tw_rig *d, const char *file, int line, const char *format, ...) TW_PRINTF_LIKE(4, 5);
void *require_made(const tw_rig *d, void *handle) __attribute__((returns_nonnull));
void require_fault(const tw_rig *d, const char *file, int line, const char *words);

#define OK(call) tw_require(d->scope, call)
#define MADE(call) require_made(d, call)
#define REQUIRE(condition) ((condition) ? (void)0 : fail_at(d, __FILE__, __LINE__, "%s is false", #condition))
// The next wait reports a fault, with a message that holds `words`.
#define FAULTS(words) require_fault(d, __FILE__, __LINE__, words)

// ---- Sizes and types ----

// Whether to try more than one case of each kernel.
bool is_thorough(const tw_rig *d);
// A size that only real devices get, and they only when wide; else `modest`.
int64_t large_size(const tw_rig *d, int64_t large, int64_t modest);
// Likewise, at any depth.
int64_t real_size(const tw_rig *d, int64_t real, int64_t modest);

// Sizes for a loop: 0, 1, 2, and each edge with its neighbours; or just the last edge plus 1, unless thorough.
// The result ends with -1, and lasts until the next call.
const int64_t *sizes_around(tw_rig *d, const int64_t *edges, size_t count);
#define EACH_SIZE(n, d, ...) \
    for (const int64_t *n##_at = sizes_around(d, (int64_t[]){__VA_ARGS__}, TW_COUNT(((int64_t[]){__VA_ARGS__}))); \
         ((n) = *n##_at) >= 0; n##_at++)

// Every scalar type. Those that come first differ the most.
extern const tw_element scalars[11];
// How many of them to try: `usual`, or all when wide, or 1 unless thorough.
size_t scalar_count(const tw_rig *d, size_t usual);

// ---- Arrays ----

// Zeroed. The caller frees it.
void *new_memory(const tw_rig *d, size_t size);

typedef enum { DENSE, BACKWARD, TRANSPOSED } layout; // a transposed one has an even count

// A view within a larger buffer, and the host's image of all of that buffer.
typedef struct {
    tw_rig *d;
    tw_buffer *buffer;
    tw_view view;
    int64_t count;
    char *image;
    size_t image_size;
} array;

// Its bytes are all 0x5a, on both sides.
array new_array(tw_rig *d, tw_element element, int64_t count, layout how);
#define NEW_ARRAY(d, T, count) new_array(d, TW_ELEMENT(T), count, DENSE)
// Copies the image to the device.
void upload(const array *a);
// Checks that the device holds the image, guards and gaps included, and frees the array.
void finish_at(array *a, const char *file, int line);
#define FINISH(a) finish_at(&(a), __FILE__, __LINE__)
// Makes the image what the device holds.
void download(array *a);

void *at(const array *a, int64_t i);
#define AT(T, a, i) (*(T *)at(&(a), i))
// A long double holds any scalar exactly. Integers wrap.
long double get(const array *a, int64_t i);
void set(array *a, int64_t i, long double value);

// These are sent already. Whole numbers from `low` up to `high`; any bits, with many ties and every special float;
// and spans that follow each other, with hashes below `hashes`.
array new_numbers(tw_rig *d, tw_element element, int64_t count, layout how, int64_t low, int64_t high);
array new_keys(tw_rig *d, tw_element element, int64_t count, layout how);
array new_spans(tw_rig *d, int64_t count, layout how, uint32_t hashes);
// Runs of equal int32_t of random lengths up to `longest`.
array new_runs(tw_rig *d, int64_t count, int64_t longest);
// Offsets of `segments` segments, some empty, from `first` to `end`.
array new_offsets(tw_rig *d, int64_t segments, int64_t first, int64_t end);
// Offsets from 3 of a segment of each length and of its neighbours, or just of one more unless thorough. The `lengths`
// end with 0. Empty segments lie between, so many that with `*count` elements in all, the average is `average` or less.
array new_offsets_around(tw_rig *d, const int64_t *lengths, int64_t average, int64_t *count);

uint64_t next_random(tw_rig *d, uint64_t limit);

// device/functions.c, with SCALE as 3.
tw_program *load_functions(const tw_rig *d);
tw_op *span_operator(const tw_rig *d);
tw_function *function_named(const tw_rig *d, const char *name);
extern const span no_span; // the identity of span_operator
