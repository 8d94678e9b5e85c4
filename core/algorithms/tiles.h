// Runs the kernels of device/tiles.h over `count` elements, at least one. `args` are the operands, after one that is
// left for the driver to fill.
#pragma once

#include "recipe.h"

// With `needs_total`, the total of all elements is known before any is stored.
void tw_tiles_scan(tw_call *call, tw_recipe *recipe, int64_t count, bool needs_total, tw_arg *args, size_t arg_count);

// Stores nothing, and gives a row that holds the total.
tw_row tw_tiles_total(tw_call *call, tw_recipe *recipe, int64_t count, tw_arg *args, size_t arg_count);
