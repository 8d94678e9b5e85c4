// A loop over an item's neighbourhood tests or clamps its coordinates in each round, though only items near an edge
// need that. Such a nest of loops gets a second copy for the *interior*, in which those tests have their usual outcome,
// and loops such as `for (i = x - r; i <= x + r; i++)` make the same rounds in all items. One test ahead chooses the
// copy.
//
// Values are taken as sums of *atoms*, which come from outside the nest, and of counters, which lie between two such
// sums. The test also finds the atoms small, so that no sum wraps. What is usual is a guess, and only speed depends on
// it.
#pragma once

#include "compiler/passes/passes.h"
#include "compiler/passes/proof/linear.h"
#include "compiler/passes/variance.h"

enum { SMALL = 1 << 28, MOST_ATOMS = 16, MOST_COUNTERS = 4, MOST_NEEDS = 24 };

typedef struct {
    const ir_inst *get;
    tw_sum first, last;
    int64_t weight;
    uint64_t arguments; // that its rounds depend on
} counter;

// A sum's unknowns are the atoms' numbers, and after MOST_ATOMS those of the counters, outermost first.
typedef struct {
    const ir_inst *nest;
    const ir_inst *atoms[MOST_ATOMS];
    counter counters[MOST_COUNTERS]; // of the loops whose tests have been passed
    tw_sum needs[MOST_NEEDS];        // sums of atoms that must not be negative
    struct counts {
        uint32_t atoms, counters, needs;
    } count;
    bool gains;
} survey;

// A loop whose rounds are counted from 0 instead.
typedef struct {
    const ir_inst *get, *test;
    tw_sum first, rounds;
} recount;

typedef struct {
    ir_rewriter r;
    const tw_variances *variances;
    survey s;
    // By old id. What a comparison is in the interior, as 1 + its truth; or 1 + the operand that a clamp is.
    uint8_t *outcomes;
    uint8_t *usual; // likewise, what a comparison is guessed to be away from the edges
    recount **recounts;
    enum { OUTSIDE, AT_EDGE, IN_INTERIOR } place;
    bool changed;
} splitter;

static inline bool is_own(const splitter *t, uint32_t atom)
{
    return tw_variance_of(t->variances, t->s.atoms[atom]).axes;
}

// Fills `usual`: a guard lets its loads happen, and a choice leaves a coordinate as it is.
void tw_interior_guess(splitter *t);
// Returns whether the loop gains by a second copy. If so, the splitter describes that.
bool tw_interior_survey(splitter *t, const ir_inst *loop);
