// A whole gang of a kernel without a group is an *attempt*. If its indices turn out irregular, or a check fails before
// it has done anything that cannot be done twice, it gives up, and its items run again in a slower way. So checks cost
// it no masks and no reports.
#pragma once

#include "compiler/ir/rewrite.h"

typedef struct {
    // By id: whether an item must not carry out the instruction twice, or it is the outermost loop around such a one.
    const bool *commits;
    bool ever_commits;
    const ir_region *mark; // where the latest GANG_COMMITS stands, or NULL
    ir_inst *construct;    // what the gang leaves to give up; NULL outside an attempt
} tw_attempt;

tw_attempt tw_attempt_plan(tw_arena *arena, const ir_function *function);
// At the start of a GANG's body. If it `guesses`, the gang takes likely strides for exact, and tests that first.
void tw_attempt_begin(tw_attempt *attempt, ir_builder *b, ir_inst *construct, bool guesses);
// Before each instruction of the kernel is copied. Returns whether it is a check that needs nothing more.
bool tw_attempt_visit(tw_attempt *attempt, ir_rewriter *r, const ir_inst *old);
