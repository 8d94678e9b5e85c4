// The kinds of input that kernels.c makes.
#pragma once

typedef enum {
    BENCH_RANDOM,
    BENCH_SHORT,     // random, of 16 bits
    BENCH_FEW_ONES,  // floats, whose sums are exact in any order
    BENCH_FRACTIONS, // floats from 0 up to 1
    BENCH_RUNS,      // of 1 to 8 equal keys
    BENCH_SORTED,
    BENCH_SORTED_HALVES,
    BENCH_PERMUTATION,
} bench_input;
