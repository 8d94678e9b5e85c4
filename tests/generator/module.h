// A module is one generated file. Its kernel holds several independent bodies, of which the argument `only` picks one,
// since each kernel costs a run of a vendor's compiler. No body has a race, or reads what was never written.
#pragma once

#include "support/context.h"

#include <stdint.h>

typedef enum {
    FLAVOUR_PLAIN,  // the whole language, without groups
    FLAVOUR_GROUPS, // with barriers, group memory and collectives too
    FLAVOUR_EDGES,  // guards, loops and index arithmetic, for the proofs that drop checks
    FLAVOUR_COUNT
} gen_flavour;

// Every module's kernel has these parameters.
typedef enum {
    P_ONLY,
    P_N,
    P_M,
    P_K,
    P_U,
    P_BASE,
    P_SCALE,
    P_GIVEN,
    P_A,
    P_B,
    P_F,
    P_BYTES,
    P_RECORDS,
    P_ROWS,
    P_COLS,
    P_TABLE,
    P_SUMS,
    P_OUT,
    P_ALIAS,
    P_REALS,
    P_RESULTS,
    P_HEIGHT,
    P_WIDTH,
    P_IMAGE,
    P_COUNTERS,
    P_COUNT
} gen_param;

typedef struct {
    int64_t value; // of an integer, or the length of a pointer's view; an array's shape is the two values before it
    int step;      // along a view's last dimension
    int shift;     // elements by which a view starts later than an aligned one would
    bool transposed;
} gen_argument;

typedef struct {
    uint64_t seed; // of the data
    int64_t grid[3];
    gen_argument arguments[P_COUNT];
    bool aliased;   // `alias` is the same view as `out`
    bool may_fault; // else a fault is a failure, even if all devices agree on it
    // A bit for each argument whose value is to be lowered until the launch only just does not fault. It is then run
    // on both sides of that edge.
    uint32_t knobs;
} gen_launch;

typedef struct {
    uint64_t seed;
    gen_flavour flavour;
    const char *source; // what follows device/prelude.h. Each statement has its own lines
    int body_count;
    TW_LIST(gen_launch) launches; // in the order of their bodies
} gen_module;

// The same seed and count give the same module everywhere. A module with a large grid has fewer bodies than asked for.
gen_module gen_module_new(tw_arena *arena, uint64_t seed, int body_count);
