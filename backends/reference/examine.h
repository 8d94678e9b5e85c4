// Watches a launch for races, divergent barriers and reads of unwritten memory. Its batches run one after another.
#pragma once

#include "backends/reference/machine.h"

// Raises when memory has run out, as do the functions below.
ref_examiner *tw_ref_examiner(tw_context *context, const ref_machine *m, tw_finding_sink sink);

// The machine calls these before a batch, before each lane's access, and at a barrier or a fence.
void tw_ref_examine_batch(const ref_machine *m);
void tw_ref_examine_access(const ref_machine *m, const ref_step *step, size_t lane, uint32_t object, const char *cell,
                           uint32_t size);
void tw_ref_examine_ordering(const ref_machine *m, const ref_step *step);
