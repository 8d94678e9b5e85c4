// Claims about the instructions of a function in normal form: finding which of them hold, and making use of them.
// A set of claims is a byte for each id.
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

// Each holds whenever the instruction is reached.
enum {
    // Of the condition of a CHECK, IF or SELECT, or of a comparison. Of a minimum or maximum: that the first operand
    // is the lesser, or that the second is. Of an AND with a mask of low bits: that it changes nothing.
    TW_CLAIM_TRUE = 1 << 0,
    TW_CLAIM_FALSE = 1 << 1,
    // Of the operands, but for the count of a shift; or of the value of a GET.
    TW_CLAIM_NOT_NEGATIVE = 1 << 2,
    TW_CLAIM_FITS = 1 << 3,          // within 2^31 - 1 of 0, so that even a quotient fits
    TW_CLAIM_FITS_UNSIGNED = 1 << 4, // from 0 to 2^32 - 1
    // Of a remainder: the dividend is not negative, and is below twice or three times the divisor.
    TW_CLAIM_WRAPS_ONCE = 1 << 5,
    TW_CLAIM_WRAPS_TWICE = 1 << 6,
    TW_CLAIM_UNREACHED = 1 << 7, // stands for every claim

    TW_CLAIMS_OF_TRUTH = TW_CLAIM_TRUE | TW_CLAIM_FALSE,
    TW_CLAIMS_OF_WIDTH = TW_CLAIM_NOT_NEGATIVE | TW_CLAIM_FITS | TW_CLAIM_FITS_UNSIGNED,
    TW_CLAIMS_OF_WRAPS = TW_CLAIM_WRAPS_ONCE | TW_CLAIM_WRAPS_TWICE,
};

// ---- claims.c ----

// The claims that would make an instruction cheaper. Below level 2, none that could drop a check.
uint8_t tw_claims_useful(const ir_inst *inst, int level);
// What a rewriter's visitor does with an instruction of which `claims` hold.
ir_inst *tw_claims_apply(ir_rewriter *r, const ir_inst *old, uint8_t claims);
// Applies the claims that hold in every launch. Leaves code that tw_pass_promote brings back to normal form.
tw_pass tw_pass_apply_ranges;

// ---- ranges.c ----

typedef struct tw_ranges tw_ranges;

// `wanted` and the function must outlive it.
tw_ranges *tw_ranges_new(tw_arena *arena, const ir_function *function, const uint8_t *wanted);
// The IR_ARGs on which its answers depend, beside the grid's size.
const ir_inst *const *tw_ranges_arguments(const tw_ranges *ranges, size_t *count);

// The wanted claims that hold in the launch with the argument block `args`, or in every launch if that is NULL. The
// answer lasts until the next. Allocates nothing.
const uint8_t *tw_ranges_prove(tw_ranges *ranges, const void *args);
// No proof, but what would hold if all of the code could be reached.
const uint8_t *tw_ranges_guess(tw_ranges *ranges, const void *args);
