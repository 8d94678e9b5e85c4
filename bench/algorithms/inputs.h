// The kinds of input that kernels.c makes.
#pragma once

typedef enum {
    BENCH_RANDOM,
    BENCH_SHORT,     // random, of 16 bits
    BENCH_FEW_ONES,  // floats, whose sums are exact in any order
    BENCH_FRACTIONS, // floats from 0 up to 1
    BENCH_BELL,      // floats from -1 to 1, most of them near 0
    BENCH_RUNS,      // of 1 to 8 equal keys
    BENCH_LONG_RUNS, // of up to 2000
    BENCH_FEW_KEYS,  // 16 random ones
    BENCH_SKEWED,    // random, shifted right by a random count
    BENCH_SORTED,
    BENCH_SORTED_HALVES,
    BENCH_PERMUTATION,
} bench_input;

typedef enum {
    BENCH_MEDIUM, // segments of 1024 on average
    BENCH_TINY,   // of 8
    BENCH_UNEVEN, // of 1024, but most are short and the last few hold most of the elements
} bench_segments;
