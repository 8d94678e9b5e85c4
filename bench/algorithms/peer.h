// What the algorithms' benchmark and its peers share. Each peer is a shared object with one function.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    BENCH_REDUCE, // of floats, as is the next
    BENCH_SCAN,
    BENCH_SORT,
    BENCH_SORT_PAIRS,
    BENCH_SORT_FLOATS,
    BENCH_SORT_64_BITS, // of half as many keys
    BENCH_SCAN_INTEGERS,
    BENCH_REDUCE_OWN, // by an operator that the library does not know, as is the next
    BENCH_SCAN_OWN,
    BENCH_ARGMAX,
    BENCH_REDUCE_SEGMENTS,
    BENCH_REDUCE_BY_KEY,
    BENCH_REDUCE_FLOATS_BY_KEY, // `a` is both keys and values
    BENCH_SCAN_BY_KEY,
    BENCH_MERGE_SORT,
    BENCH_SORT_SEGMENTS,
    BENCH_TOP_K,
    BENCH_MERGE,
    BENCH_LOWER_BOUND,
    BENCH_SELECT,
    BENCH_PARTITION,
    BENCH_UNIQUE,
    BENCH_RUN_LENGTHS,
    BENCH_HISTOGRAM,
    BENCH_GATHER,
    BENCH_SCATTER,
    BENCH_SEQUENCE,
} bench_algorithm;

enum { BENCH_BINS = 256, BENCH_TOP = 100 };

// `a`, `b`, `out` and `more` have `n` elements. For a sort, `out` and `more` begin as copies of `a` and `b`, and must
// end with the result; for the others they begin as zeros.
typedef struct {
    int64_t n, segments;
    const uint32_t *a, *b;
    const int32_t *offsets;
    uint32_t *out, *more;
    int64_t *count;
    bool is_checked; // the outputs of this call will be compared
} bench_operands;

#ifdef __cplusplus
extern "C"
#endif
    // Runs an algorithm and waits for it. False if the peer has none such.
    bool
    bench_peer_run(bench_algorithm algorithm, const bench_operands *operands);
