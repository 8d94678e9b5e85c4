// How a sample's bin is found among bins of equal width. The host and the kernel of histogram.c share it.
#pragma once

#include <stdint.h>

// Integers from `first` to `first + span` are in some bin, and lie `lead` further from the first bin's start than from
// `first`. Their bin is that distance times the bins for each unit, a number with 128 binary places.
typedef struct {
    uint64_t first, span, lead;
    uint64_t whole, fraction, fine_fraction;
} tw_integer_bins;
