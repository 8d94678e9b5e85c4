// Host memory for buffers. `handle` is the start of the allocation, which lies a little before `address`, or NULL for
// memory that was wrapped.
#include "backends/host/host.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ALIGNMENT = 256, PAGE = 4096, HUGE_PAGE = 2 << 20, STAGGERS = 16, LEAST_STAGGERED = 4 * PAGE };

// Buffers that began at the same place in their pages would fight over the same cache sets at every index, and loads
// from one would wait for stores to another. So each starts five sixteenths of a page further on than the last, and,
// where huge pages keep more bits of an address, two pages more.
static size_t next_stagger(size_t size)
{
    static atomic_uint turn;
    if (size < LEAST_STAGGERED)
        return 0;
    size_t step = atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed) % STAGGERS;
    return step * 5 * ALIGNMENT % PAGE + (size >= HUGE_PAGE ? step * 2 * PAGE : 0);
}

// A mapping has room to spare, for its data to start in a huge page of its own. What is never touched costs nothing.
static size_t mapping_size(size_t size)
{
    return size + (size_t)2 * HUGE_PAGE;
}

static void *map_huge(size_t size, uintptr_t *start)
{
    if (mapping_size(size) < size)
        return NULL;
    void *mapping = mmap(NULL, mapping_size(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    *start = ((uintptr_t)mapping + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    // Only advice, and not for the tail, which would take a whole huge page.
    madvise((void *)*start, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return mapping;
}

tw_status tw_host_memory_new(tw_device *device, size_t size, tw_memory *memory)
{
    (void)device;
    size_t stagger = next_stagger(size);
    void *allocation = NULL;
    uintptr_t start = 0;
    if (size >= HUGE_PAGE)
        allocation = map_huge(size, &start);
    else if (posix_memalign(&allocation, size < LEAST_STAGGERED ? ALIGNMENT : PAGE, stagger + size) == 0)
        start = (uintptr_t)allocation;
    if (!start)
        return tw_fail(TW_ERR_MEMORY, "out of memory: the host cannot give %zu bytes", size);
    *memory = (tw_memory){.handle = allocation, .address = start + stagger, .size = size, .zeroed = size >= HUGE_PAGE};
    return TW_OK;
}

tw_status tw_host_memory_wrap(tw_device *device, void *native, size_t size, tw_memory *memory)
{
    (void)device;
    *memory = (tw_memory){.address = (uintptr_t)native, .size = size};
    return TW_OK;
}

void tw_host_memory_free(tw_device *device, tw_memory *memory)
{
    (void)device;
    if (memory->handle && memory->size >= HUGE_PAGE)
        munmap(memory->handle, mapping_size(memory->size));
    else
        free(memory->handle);
}
