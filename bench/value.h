// A kernel's argument as the peers take it. Every member starts at the union's own address.
#pragma once

enum { BENCH_MAX_ARGS = 6 };

typedef union {
    int i;
    float f;
    void *pointer;
} bench_value;
