// How each value differs between the items of a gang: a block of neighbouring items, `width` along its x axis and
// `height` along its y axis, that run in lockstep. Needs normal form.
#pragma once

#include "compiler/ir/ir.h"

enum {
    TW_AXIS_X = 1,
    TW_AXIS_Y = 2,
    TW_AXIS_GANGS = 4, // from one gang of a group to the next
    TW_AXES_IN_GANG = TW_AXIS_X | TW_AXIS_Y,
};

typedef enum {
    TW_STRIDE_EXACT,  // each item along x has `stride` more than the one before, wrapping; 0 if it does not differ
    TW_STRIDE_LIKELY, // so it is in most gangs, as with a clamped or wrapped index
    TW_STRIDE_NONE,
} tw_stride_kind;

// Zero is a value that all items share.
typedef struct {
    uint8_t axes;  // along which it may differ
    uint8_t kind;  // a tw_stride_kind
    uint8_t zeros; // of an exact integer: the low bits that are zero in the first item of a row
    bool whole;    // of an exact integer: it is an id, so never negative, and does not wrap within a gang
    int64_t stride;
} tw_variance;

// How the ids of a function that is not mapped yet fall into gangs.
typedef struct {
    int x_dimension, y_dimension; // of the grid
    uint32_t width, height;
    bool flat;    // a row is consecutive items of a group, and may span several of the group's own rows; the next
                  // row follows it. Only a group of one dimension has several
    bool hopeful; // for a guess at the cost: takes every gang to be regular; see tw_variance_is_parallel
} tw_gang_layout;

// For asking what differs between neighbouring items, before a gang has been chosen.
static const tw_gang_layout tw_any_neighbours = {.y_dimension = 1, .width = TW_ABI_WARP, .height = TW_ABI_WARP};

typedef struct tw_variances tw_variances;

// `layout` is NULL once the function is mapped: then only GANG_ID differs between items.
const tw_variances *tw_variance_analyse(tw_arena *arena, const ir_function *function, const tw_gang_layout *layout);

tw_variance tw_variance_of(const tw_variances *variances, const ir_inst *value);
tw_variance tw_variance_of_variable(const tw_variances *variances, uint64_t variable);
bool tw_variance_is_read(const tw_variances *variances, uint64_t variable);

// In a gang that has a GANG_IS_REGULAR: whether a value follows from ids and from what lies outside the gang; and
// whether it is one whose likely stride is taken to be exact, which GANG_IS_REGULAR must then test.
bool tw_variance_is_foreseeable(const tw_variances *variances, const ir_inst *value);
bool tw_variance_is_assumed(const tw_variances *variances, const ir_inst *value);
// Whether it is a comparison of two values with one stride, taken to be the same along a row. That holds unless either
// wraps there, and then the gang must leave as it would for GANG_IS_REGULAR.
bool tw_variance_is_parallel(const tw_variances *variances, const ir_inst *value);

// Whether items of one gang may take different sides of an IF, or different ways out of a BLOCK, LOOP or GANG.
bool tw_variance_diverges(const tw_variances *variances, const ir_inst *construct);
// Whether some items of a gang may break out of the construct to one around it, while others stay.
bool tw_variance_leaks(const tw_variances *variances, const ir_inst *construct);
// The construct after which a variable is read, if items may set it there at different times; else NULL.
const ir_inst *tw_variance_blended_by(const tw_variances *variances, uint64_t variable);

typedef enum {
    TW_ACCESS_SAME,           // a row of items touches one cell
    TW_ACCESS_CONSECUTIVE,    // cells one after another
    TW_ACCESS_STRIDED,        // cells a constant distance apart
    TW_ACCESS_MOSTLY_REGULAR, // one of the above in most gangs, with the cells close together
    TW_ACCESS_SCATTERED,
} tw_access_pattern;

// Of a LOAD, STORE or ATOMIC.
tw_access_pattern tw_variance_access(const tw_variances *variances, const ir_inst *access);
// Whether a row's cells are narrow, and so close that they can be moved packed into words, at least in most gangs.
bool tw_variance_packs(const tw_variances *variances, const ir_inst *access);
