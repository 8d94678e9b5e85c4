// Watches the calling thread's allocations, and fails one on request. The linker sends this program's calls of malloc
// and its kin here; those of the C library and of drivers go past.
#pragma once

#include <stddef.h>

// The allocation with that number, counted from 1, fails. With 0, none does.
void watch_allocations(size_t failing);

typedef struct {
    size_t asked, leaked;
} allocation_counts;

allocation_counts stop_watching_allocations(void);
