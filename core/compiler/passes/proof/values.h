// What is known of integer and bool values at one place in a function. A value becomes a linear sum when it is first
// asked for, so that it gains from every condition assumed by then. A sum always equals its value, taken as signed:
// a result that may have wrapped is a new unknown.
#pragma once

#include "compiler/passes/proof/linear.h"

typedef enum { TW_NEVER, TW_ALWAYS, TW_MAYBE } tw_truth;

// A variable of a function in normal form.
typedef struct {
    const ir_inst *get;
    const ir_inst *sets[2]; // the first two, in the order of the text
    uint32_t set_count;
    tw_interval merged; // of the values that it has been set to so far, unless a loop carries it
} tw_phi;

// A loop's phi is set before the loop, and then at the end of the body that gets it.
static inline bool phi_is_carried(const tw_phi *phi)
{
    return phi->set_count && phi->get->region->depth > phi->sets[0]->region->depth;
}

typedef struct {
    tw_knowledge_mark known;
    uint32_t remembered;
} tw_values_mark;

typedef struct {
    const ir_function *function;
    const void *args;     // the launch's argument block, or NULL for any launch
    tw_phi *phis;         // by variable
    const bool *relevant; // by id: nothing is found out about the others, so no other argument is read
    tw_knowledge known;
    tw_sum group_ids[3], local_ids[3]; // without groups, each item is one
    uint32_t *places;                  // by id: 1 + its place in `remembered`
    struct tw_remembered *remembered;
    uint32_t remembered_count;
    int depth, effort; // of the question at hand
    tw_sum unequal;    // the latest that was assumed not to be 0
} tw_values;

// There is room for one unknown for each instruction, which the caller may add for those that it defines or that are
// no values.
void tw_values_init(tw_values *values, tw_arena *arena, const ir_function *function, tw_phi *phis,
                    const bool *relevant);
// Forgets everything.
void tw_values_start(tw_values *values, const void *args);
tw_values_mark tw_values_save(const tw_values *values);
void tw_values_restore(tw_values *values, tw_values_mark mark);

// Whether these functions look into an instruction's operands.
bool tw_values_follow(const ir_inst *inst);

// The result lasts until a tw_values_restore to before this call.
const tw_sum *tw_values_sum(tw_values *values, const ir_inst *value);
// Gives a value its sum, before anything has asked for it.
void tw_values_define(tw_values *values, const ir_inst *value, const tw_sum *sum);
tw_interval tw_values_interval(tw_values *values, const ir_inst *value);
bool tw_values_fits(const tw_values *values, const tw_sum *sum, tw_interval limits);

// ---- conditions.c ----

tw_truth tw_values_truth(tw_values *values, const ir_inst *condition);
tw_truth tw_values_compare(tw_values *values, ir_op op, const ir_inst *x, const ir_inst *y);
// Returns false if the condition cannot have that value here.
bool tw_values_assume(tw_values *values, const ir_inst *condition, bool holds);
